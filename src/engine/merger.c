/* A tournament tree of losers. Each node holds the player that lost there, and node 0 the winner:
 *
 *              [0] 1         When the winner's run moves on from 1 to 6, only its path is played again:
 *              [1] 2         6 meets 5 at node 2 and stays there; 5 meets 2 at node 1 and stays there;
 *         [2] 5     [3] 4    2 is the new winner.
 *         1   5     2   4
 *
 * A node is one 64-bit number: the start of the key, above the player's number. So nearly every match is one
 * comparison, and needs no branch. Each player has its next node ready at its leaf, so that a match never waits for a
 * record to be decoded.
 *
 * Keys that are merged at about the same time share their first bytes, the *stem*, so nodes hold those that follow.
 * A key with another stem is *far*, and loses every match. When a far key wins, the tree is built again on its stem.
 * The stem grows when many nodes tie, and shrinks when it serves too few records.
 *
 * Under a job's own comparator, a node says only whether its key repeats that of the record that last beat it (an
 * offset-value code with one column). One that does holds its tail, and beats any that does not, so the comparator is
 * called only when two new keys meet. */
#include "engine/merger.h"

#include "base/limits.h"

enum { MOST_WINDOW = 256 << 10 };

/* For a stem to be kept, it must serve so many records for each player, and at most one in so many may tie. */
enum { LEAST_SERVED = 8, TOLERATED_TIES = 32, SURELY_IN_NODE = 5 /* bytes */ };

constexpr uint64_t FAR = UINT64_C(1) << 63;
constexpr uint64_t NEW_KEY = UINT64_C(1) << 62;

typedef struct kf_player {
    const char *record, *next, *after_next, *end; /* `next` may be the `end` of the block; `record` is null at last */
    kf_cursor *cursor;
} player;

size_t kf_merger_window(const kf_sorted_run *run) {
    return run->file ? KF_MAX(run->largest_block, KF_LEAST_WINDOW) : 0;
}

bool kf_merger_init(kf_merger *merger, const kf_order *order, void *worker, const kf_sorted_run *runs, size_t count,
                    size_t memory, kf_error *error) {
    *merger = (kf_merger){
        .order = order, .worker = worker, .cursor_count = count, .part_size = kf_part_size(order), .patience = 1};
    merger->is_plain = !merger->part_size && !order->combine;
    size_t needed = 0, spilled = 0, dealt = 0;
    for (size_t i = 0; i < count; i++) {
        needed += kf_merger_window(&runs[i]);
        spilled += runs[i].file != nullptr;
        dealt += runs[i].splitters != nullptr;
    }
    size_t extra = spilled && memory > needed ? KF_MIN((memory - needed) / spilled, MOST_WINDOW) : 0;
    if (!(merger->cursors = KF_NEW(kf_cursor, count, error)) || !(merger->players = KF_NEW(player, count, error)) ||
        !(merger->tree = KF_NEW(uint64_t, 4 * count + 1, error)) ||
        (spilled && !kf_pages_init(&merger->windows, needed + spilled * extra + KF_SLACK, error)))
        return false;
    merger->buckets = (kf_buckets){order, merger->cursors + count - dealt, dealt};
    kf_cursor *next_sorted = merger->cursors, *next_dealt = merger->buckets.cursors;
    for (size_t i = 0, offset = 0; i < count; i++) {
        kf_cursor *cursor = runs[i].splitters ? next_dealt++ : next_sorted++;
        cursor->run = &runs[i];
        if (runs[i].file) {
            cursor->window = merger->windows.data + offset;
            offset += cursor->window_capacity = kf_merger_window(&runs[i]) + extra;
        }
    }
    return true;
}

void kf_merger_release(kf_merger *merger) {
    kf_free(merger->cursors);
    kf_free(merger->players);
    kf_free(merger->tree);
    kf_buckets_release(&merger->buckets);
    kf_pages_release(&merger->windows);
    kf_buffer_release(&merger->combined);
    kf_buffer_release(&merger->stem);
    kf_buffer_release(&merger->last_key);
    *merger = (kf_merger){};
}

/* What nodes are made from, as a copy that stays in registers. */
typedef struct {
    uint64_t numbers; /* the bits of a node that hold the player's */
    kf_text stem;
    uint64_t stem_start, stem_mask; /* of its first eight bytes */
} node_format;

KF_INLINE node_format format_of(const kf_merger *merger) {
    kf_text stem = {merger->stem.data, merger->depth};
    uint64_t mask = stem.size < 8 ? (UINT64_C(1) << 8 * stem.size) - 1 : UINT64_MAX;
    return (node_format){merger->leaves - 1, stem, stem.size ? kf_load64(stem.data) : 0, mask};
}

/* Far nodes differ in their high bits too, so that they never tie. */
KF_INLINE uint64_t far_node(size_t number) {
    return FAR | number << 32 | number;
}

/* Bytes past a key's end can only order equal keys, since no key is a prefix of another. */
KF_INLINE uint64_t stem_node(node_format format, kf_pair pair, size_t number) {
    if (KF_UNLIKELY((kf_load64(pair.key) ^ format.stem_start) & format.stem_mask) ||
        (KF_UNLIKELY(format.stem.size > 8) && !kf_key_starts_with(kf_pair_key(pair), format.stem)))
        return far_node(number);
    return (__builtin_bswap64(kf_load64(pair.key + format.stem.size)) >> 1 & ~format.numbers) | number;
}

KF_INLINE uint64_t coded_node(node_format format, kf_pair pair, kf_text before, size_t number) {
    kf_text key = kf_key_without_tail(kf_pair_key(pair));
    bool repeats = before.data && key.size == before.size && kf_key_starts_with(key, before);
    return (repeats ? __builtin_bswap64(kf_load64(key.data + key.size + 1)) >> 2 & ~format.numbers : NEW_KEY) | number;
}

KF_INLINE kf_text key_at(const char *record) {
    return kf_pair_key(kf_pair_at(record));
}

KF_INLINE kf_text key_to_repeat(const char *record) {
    return kf_key_without_tail(key_at(record));
}

KF_INLINE void move_on(node_format format, player *runner, uint64_t *next_node, size_t number, bool is_coded) {
    const char *record = runner->record = runner->next, *next = runner->next = runner->after_next;
    __builtin_prefetch(next + 128);
    if (KF_UNLIKELY(next == runner->end))
        return;
    kf_pair pair = kf_pair_at(next);
    runner->after_next = kf_pair_end(pair);
    *next_node = is_coded ? coded_node(format, pair, key_to_repeat(record), number) : stem_node(format, pair, number);
}

/* Makes a player's nodes afresh, and returns that of its record. */
static uint64_t take_place(const kf_merger *merger, size_t number, kf_text before) {
    player *runner = &merger->players[number];
    if (number >= merger->player_count || !runner->record)
        return far_node(number);
    kf_pair pair = kf_pair_at(runner->next = runner->record);
    runner->after_next = kf_pair_end(pair);
    move_on(format_of(merger), runner, &merger->tree[merger->leaves + number], number, merger->order->compare);
    return merger->order->compare ? coded_node(format_of(merger), pair, before, number)
                                  : stem_node(format_of(merger), pair, number);
}

static void enter_block(player *runner) {
    runner->record = runner->cursor->at == runner->cursor->end ? nullptr : runner->cursor->at;
    runner->cursor->at = runner->end = runner->cursor->end;
}

/* Notes where the keys differ, for the stem's sake. */
static bool is_lower(kf_merger *merger, kf_text a, kf_text b) {
    size_t at = merger->depth, size = KF_MIN(a.size, b.size);
    while (at < size && kf_load64(a.data + at) == kf_load64(b.data + at))
        at += 8;
    if (at >= size || (at += (size_t)__builtin_ctzll(kf_load64(a.data + at) ^ kf_load64(b.data + at)) / 8) >= size)
        return false;
    merger->ties++;
    merger->tie_depth = at;
    return (uint8_t)a.data[at] < (uint8_t)b.data[at];
}

static uint64_t play_by_keys(kf_merger *merger, uint64_t *node, uint64_t challenger) {
    uint64_t holder = *node, numbers = merger->leaves - 1;
    const player *players = merger->players;
    kf_text a = key_at(players[holder & numbers].record), b = key_at(players[challenger & numbers].record);
    bool holder_wins = merger->order->compare ? kf_order_compare(merger->order, a, b) < 0 : is_lower(merger, a, b);
    uint64_t winner = holder_wins ? holder : challenger;
    *node = holder_wins ? challenger : holder;
    if (merger->order->compare)
        *node = coded_node(format_of(merger), kf_pair_at(players[*node & numbers].record),
                           kf_key_without_tail(holder_wins ? a : b), *node & numbers);
    return winner;
}

/* Leaves the loser in the node. */
KF_INLINE uint64_t play(kf_merger *merger, uint64_t *node, uint64_t challenger, uint64_t numbers) {
    uint64_t holder = *node, difference = holder ^ challenger;
    if (KF_UNLIKELY(difference <= numbers))
        return play_by_keys(merger, node, challenger);
    uint64_t winner = KF_MIN(holder, challenger);
    *node = winner ^ difference;
    return winner;
}

static uint64_t build(kf_merger *merger, size_t node) {
    if (node >= merger->leaves)
        return take_place(merger, node - merger->leaves, (kf_text){});
    merger->tree[node] = build(merger, 2 * node);
    return play(merger, &merger->tree[node], build(merger, 2 * node + 1), merger->leaves - 1);
}

/* Drops the players that are done, and takes the stem from the lowest key. */
static bool build_tree(kf_merger *merger, size_t depth, kf_error *error) {
    size_t count = 0;
    kf_text lowest = {};
    for (const player *each = merger->players; each < merger->players + merger->player_count; each++) {
        if (!each->record)
            continue;
        kf_text key = key_at(each->record);
        if (!count || kf_key_is_below(key, lowest))
            lowest = key;
        merger->players[count++] = *each;
    }
    merger->player_count = count;
    merger->wanted_depth = depth;
    merger->depth = KF_MIN(depth, lowest.size);
    merger->served = merger->ties = 0;
    for (merger->leaves = 1; merger->leaves < count;)
        merger->leaves *= 2;
    if (merger->depth && !kf_key_remember(&merger->stem, (kf_text){lowest.data, merger->depth}, error))
        return false;
    merger->tree[0] = build(merger, 1);
    return true;
}

static bool renew_stem(kf_merger *merger, kf_error *error) {
    if (merger->tree[0] >= FAR) {
        bool was_brief = merger->served < LEAST_SERVED * merger->leaves && merger->depth;
        merger->patience = was_brief ? KF_MIN(2 * merger->patience, UINT16_MAX) : (merger->patience + 1) / 2;
        return build_tree(merger, was_brief ? merger->depth * 3 / 4 : merger->wanted_depth, error);
    }
    return merger->ties < merger->patience * merger->leaves || merger->ties * TOLERATED_TIES < merger->served ||
           build_tree(merger, KF_MAX(merger->depth + 1 + SURELY_IN_NODE, merger->tie_depth) - SURELY_IN_NODE, error);
}

KF_INLINE uint64_t replay(kf_merger *merger, uint64_t *tree, uint64_t numbers, size_t number, uint64_t winner) {
    for (size_t node = (numbers + 1 + number) / 2; node; node /= 2)
        winner = play(merger, &tree[node], winner, numbers);
    return winner;
}

KF_INLINE void merge_some(kf_merger *merger, bool is_coded) {
    const node_format format = format_of(merger);
    player *players = merger->players;
    uint64_t *tree = merger->tree, *next_nodes = tree + merger->leaves, winner = tree[0];
    size_t count = 0;
    while (count < KF_MERGED_AT_ONCE && winner < FAR) {
        size_t number = winner & format.numbers;
        player *runner = &players[number];
        merger->winners[count++] = runner->record;
        if (KF_UNLIKELY(runner->next == runner->end)) {
            merger->stalled = runner;
            break;
        }
        winner = next_nodes[number];
        move_on(format, runner, &next_nodes[number], number, is_coded);
        winner = replay(merger, tree, format.numbers, number, winner);
    }
    tree[0] = winner;
    merger->winner_count = count;
    merger->served += count;
}

static bool restart(kf_merger *merger, player *stalled, kf_error *error) {
    size_t number = (size_t)(stalled - merger->players);
    if ((merger->order->compare && !kf_key_remember(&merger->last_key, key_to_repeat(stalled->record), error)) ||
        !kf_cursor_next_block(stalled->cursor, error))
        return false;
    enter_block(stalled);
    uint64_t node = take_place(merger, number, kf_buffer_text(&merger->last_key));
    merger->tree[0] = replay(merger, merger->tree, merger->leaves - 1, number, node);
    return true;
}

/* Afterwards there is a winner to take, unless none is left. */
KF_HOT static bool find_winners(kf_merger *merger, kf_error *error) {
    player *stalled = merger->stalled;
    if (merger->winners_taken < merger->winner_count || !merger->player_count)
        return true;
    merger->winners_taken = merger->winner_count = 0;
    merger->stalled = nullptr;
    if ((stalled && !restart(merger, stalled, error)) || !renew_stem(merger, error))
        return false;
    if (merger->order->compare)
        merge_some(merger, true);
    else
        merge_some(merger, false);
    return true;
}

/* Stops when either side runs out, since its records last only until it is refilled. */
static size_t interleave(kf_merger *merger) {
    kf_buckets *buckets = &merger->buckets;
    size_t count = 0;
    while (count < KF_MERGED_AT_ONCE && buckets->at < buckets->end && merger->winners_taken < merger->winner_count) {
        const char *winner = merger->winners[merger->winners_taken];
        const char *dealt = kf_entry_record(buckets->records.data, *buckets->at);
        bool is_first = kf_key_is_below(key_at(winner), key_at(dealt));
        merger->merged[count++] = is_first ? winner : dealt;
        merger->winners_taken += is_first;
        buckets->at += !is_first;
    }
    return count;
}

static size_t take_dealt(kf_merger *merger) {
    const kf_sort_entry *entries = merger->buckets.at;
    const char *records = merger->buckets.records.data;
    size_t count = KF_MIN(KF_MERGED_AT_ONCE, (size_t)(merger->buckets.end - entries));
    for (size_t i = 0; i < count; i++) {
        merger->merged[i] = kf_entry_record(records, entries[i]);
        if (i < KF_LOOKAHEAD)
            kf_prefetch_record(merger->merged[i]);
    }
    merger->buckets.at += count;
    return count;
}

static size_t take_winners(kf_merger *merger) {
    size_t count = merger->winner_count - merger->winners_taken;
    memcpy(merger->merged, merger->winners + merger->winners_taken, count * sizeof *merger->merged);
    merger->winners_taken += count;
    return count;
}

/* Afterwards there is a merged record to take, unless none is left. */
static bool refill(kf_merger *merger, kf_error *error) {
    if (merger->taken < merger->merged_count)
        return true;
    merger->taken = merger->merged_count = 0;
    if (!find_winners(merger, error) || !kf_buckets_refill(&merger->buckets, error))
        return false;
    merger->merged_count = merger->buckets.at == merger->buckets.end       ? take_winners(merger)
                           : merger->winners_taken == merger->winner_count ? take_dealt(merger)
                                                                           : interleave(merger);
    return true;
}

KF_INLINE void present(kf_merger *merger, kf_pair pair) {
    merger->key = (kf_text){pair.key + merger->part_size, pair.key_size - merger->part_size};
    merger->value = (kf_text){pair.key + pair.key_size, pair.value_size};
    merger->is_paused = merger->part_size && kf_key_part(merger->order, pair.key) != merger->part;
    merger->has_record = !merger->is_paused;
}

/* Folds a record and all that follow with its key into one. */
static bool combine_from(kf_merger *merger, kf_pair pair, kf_error *error) {
    kf_buffer *record = &merger->combined;
    size_t key_size = pair.key_size;
    record->size = 0;
    kf_buffer_add_text(record, kf_text_between(pair.key, kf_pair_end(pair)));
    for (; kf_buffer_check(record, error) && refill(merger, error); merger->taken++) {
        kf_text both = kf_buffer_text(record);
        kf_text key = {both.data, key_size}, value = {both.data + key_size, both.size - key_size};
        if (merger->merged_count)
            pair = kf_pair_at(merger->merged[merger->taken]);
        if (!merger->merged_count || !kf_text_equal(kf_pair_key(pair), key)) {
            present(merger, (kf_pair){key.data, (uint32_t)key.size, (uint32_t)value.size});
            return true;
        }
        if (!merger->order->combine(merger->worker, kf_key_within_part(merger->order, key), value,
                                    (kf_text){pair.key + key_size, pair.value_size}, &value, error))
            return false;
        record->size = key_size;
        kf_buffer_add_text(record, value);
    }
    return false;
}

bool kf_merger_advance_slowly(kf_merger *merger, kf_error *error) {
    if (!refill(merger, error))
        return false;
    if (!merger->merged_count)
        merger->has_record = merger->is_paused = false;
    else if (merger->order->combine)
        return combine_from(merger, kf_pair_at(merger->merged[merger->taken++]), error);
    else
        present(merger, kf_pair_at(merger->merged[merger->taken++]));
    return true;
}

bool kf_merger_open(kf_merger *merger, kf_text low, kf_text high, kf_error *error) {
    merger->player_count = merger->cursor_count - merger->buckets.cursor_count;
    for (size_t i = 0; i < merger->player_count; i++) {
        merger->players[i].cursor = &merger->cursors[i];
        if (!kf_cursor_open(&merger->cursors[i], merger->order, low, high, error))
            return false;
        enter_block(&merger->players[i]);
    }
    kf_buckets_open(&merger->buckets, low, high);
    merger->winners_taken = merger->winner_count = merger->taken = merger->merged_count = 0;
    merger->stalled = nullptr;
    if (!build_tree(merger, merger->wanted_depth, error) || !kf_merger_advance_slowly(merger, error))
        return false;
    (void)kf_merger_resume(merger);
    return true;
}

void kf_merger_discard_earlier(kf_merger *merger, bool makes_holes) {
    for (kf_cursor *cursor = merger->cursors; cursor < merger->cursors + merger->cursor_count; cursor++)
        kf_cursor_discard_earlier(cursor, makes_holes);
}

bool kf_merger_resume(kf_merger *merger) {
    if (!merger->is_paused)
        return false;
    merger->part = kf_key_part(merger->order, merger->key.data - merger->part_size);
    merger->is_paused = false;
    return merger->has_record = true;
}
