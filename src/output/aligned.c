#include "output/aligned.h"

#include "output/escape.h"

/* A cell wider than WIDEST sticks out, so that one long text does not pad every other row. */
enum { PAGE_ROWS = 10000, PAGE_BYTES = 512 << 10, WIDEST = 60, GUTTER = 2 };

/* Numbers line up where their whole part ends. Text has nothing on the left of that line. */
typedef struct kf_column_width {
    size_t left, right;
} width;

static width measure(kf_text visible, bool is_number) {
    size_t all = kf_visible_width(visible);
    if (!is_number)
        return (width){0, all};
    size_t whole = visible.size && (visible.data[0] == '-' || visible.data[0] == '+');
    while (whole < visible.size && kf_is_digit(visible.data[whole]))
        whole++;
    return whole ? (width){whole, all - whole} : (width){all, 0};
}

static bool is_number(const kf_aligned *table, size_t column) {
    return kf_cell_is_number(table->columns.items[column].kind);
}

static void add_repeated(kf_buffer *out, char byte, size_t count) {
    char *room = kf_buffer_room(out, count);
    if (room)
        kf_buffer_end_at(out, (char *)memset(room, byte, count) + count);
}

static size_t lack(size_t wanted, size_t had) {
    return wanted > had ? wanted - had : 0;
}

static void end_line(kf_buffer *line) {
    while (line->size && line->data[line->size - 1] == ' ')
        line->size--;
    kf_buffer_add_byte(line, '\n');
}

/* Widens the column to hold its name. */
static void add_name(kf_aligned *table, size_t column) {
    kf_buffer name = {};
    kf_escape_visible(&name, kf_text_of(table->columns.items[column].name));
    width *room = &table->widths[column];
    size_t size = kf_visible_width(kf_buffer_text(&name));
    *(is_number(table, column) ? &room->left : &room->right) += lack(KF_MIN(size, WIDEST), room->left + room->right);
    size_t spare = lack(room->left + room->right, size);
    add_repeated(&table->line, ' ', is_number(table, column) ? spare : 0);
    kf_buffer_printf(&table->line, table->is_bold ? "\033[1m%.*s\033[0m" : "%.*s", (int)name.size,
                     kf_buffer_text(&name).data);
    add_repeated(&table->line, ' ', (is_number(table, column) ? 0 : spare) + GUTTER);
    table->line.failed |= name.failed;
    kf_buffer_release(&name);
}

static void add_header(kf_aligned *table) {
    for (size_t i = 0; i < table->columns.count; i++)
        add_name(table, i);
    end_line(&table->line);
    for (size_t i = 0; i < table->columns.count; i++) {
        add_repeated(&table->line, '-', table->widths[i].left + table->widths[i].right);
        add_repeated(&table->line, ' ', GUTTER);
    }
    end_line(&table->line);
}

static void add_row(kf_aligned *table, kf_text *page) {
    kf_text cell;
    for (size_t i = 0; i < table->columns.count && kf_text_split(page, '\t', &cell); i++) {
        width size = measure(cell, is_number(table, i));
        add_repeated(&table->line, ' ', lack(table->widths[i].left, size.left));
        kf_buffer_add_text(&table->line, cell);
        add_repeated(&table->line, ' ', lack(table->widths[i].right, size.right) + GUTTER);
    }
    end_line(&table->line);
}

static bool write_line(kf_aligned *table, kf_destination *destination, kf_error *error) {
    kf_text line = kf_buffer_text(&table->line);
    table->line.size = 0;
    return kf_buffer_check(&table->line, error) && kf_destination_write(destination, line, error);
}

static bool write_page(kf_aligned *table, kf_destination *destination, kf_error *error) {
    if (table->has_header && !table->has_begun)
        add_header(table);
    table->has_begun = true;
    bool ok = write_line(table, destination, error);
    for (kf_text page = kf_buffer_text(&table->page); ok && table->page_rows; table->page_rows--) {
        add_row(table, &page);
        ok = write_line(table, destination, error);
    }
    table->page.size = 0;
    return ok;
}

bool kf_aligned_init(kf_aligned *table, kf_error *error) {
    table->widths = KF_NEW(width, table->columns.count, error);
    return table->widths != nullptr;
}

bool kf_aligned_add(kf_aligned *table, const kf_cell *row, kf_destination *destination, kf_error *error) {
    kf_buffer *page = &table->page;
    for (size_t i = 0; i < table->columns.count; i++) {
        size_t start = page->size;
        kf_escape_visible(page, row[i].text);
        width size = measure((kf_text){kf_buffer_text(page).data + start, page->size - start}, is_number(table, i));
        width *room = &table->widths[i];
        *room = (width){KF_MAX(room->left, KF_MIN(size.left, WIDEST)), KF_MAX(room->right, KF_MIN(size.right, WIDEST))};
        kf_buffer_add_byte(page, '\t');
    }
    bool is_full = ++table->page_rows == PAGE_ROWS || page->size >= PAGE_BYTES;
    return kf_buffer_check(page, error) && (!is_full || write_page(table, destination, error));
}

bool kf_aligned_finish(kf_aligned *table, kf_destination *destination, kf_error *error) {
    bool ok = write_page(table, destination, error);
    table->has_begun = false;
    memset(table->widths, 0, table->columns.count * sizeof *table->widths);
    return ok;
}

void kf_aligned_release(kf_aligned *table) {
    kf_free(table->widths);
    kf_buffer_release(&table->page);
    kf_buffer_release(&table->line);
}
