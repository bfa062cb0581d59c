"""Paths that only large or odd inputs reach, each compared with a direct computation.

Values are whole thousandths here, so that the expected results need only integers.
"""

import functools
import random
from collections import defaultdict
from datetime import datetime, timedelta
from decimal import Decimal

import pytest

ROWS = 200_000
EPOCH = datetime(1970, 1, 1)
RESOURCES = pytest.mark.parametrize(
    "resources", [("--threads", 1), ("--threads", 2, "--memory", "32M")], ids=["roomy", "tight"]
)


@functools.cache
def clock(seconds: int) -> str:
    return str(EPOCH + timedelta(seconds=seconds))


@functools.cache
def plain(thousandths: int | None) -> str:
    return "" if thousandths is None else f"{Decimal(thousandths).scaleb(-3).normalize():f}"


def summary(values: list[int]) -> str:
    """count,sum,min,max"""
    return f"{len(values)},{plain(sum(values))},{plain(min(values))},{plain(max(values))}" if values else "0,,,"


def grouped(pairs) -> list:
    groups = defaultdict(list)
    for group, item in pairs:
        groups[group].append(item)
    return sorted(groups.items())


def assert_rows(result, expected: list[str]) -> None:
    """Shows only the first difference: a diff of so many rows would take minutes."""
    rows = result.stdout.splitlines()[1:]
    for number, (row, wanted) in enumerate(zip(rows, expected, strict=False)):
        assert row == wanted, f"row {number}"
    assert len(rows) == len(expected)


@pytest.fixture(scope="module")
def scattered(tmp_path_factory):
    """Nearly a group for each row, on both sides of 1970. Late on, `a` gains places and `b` has a wide value."""
    draw = random.Random(1)
    rows = []
    for number in range(ROWS):
        a = draw.randrange(-500, 500) * (100 if number < ROWS * 0.6 else 1)
        b = None if draw.random() < 0.1 else draw.randrange(50) * 1000
        rows.append((draw.randrange(40), draw.randrange(-20_000, 20_000) * 30, a, b))
    rows[int(ROWS * 0.85)] = (7, 0, 1, 12345678901234567_000)
    path = tmp_path_factory.mktemp("large") / "scattered.csv"
    path.write_text("k,t,a,b\n" + "".join(f"{k},{clock(t)},{plain(a)},{plain(b)}\n" for k, t, a, b in rows))
    return path, rows


@pytest.fixture(scope="module")
def by_minute(scattered) -> list[str]:
    return [
        f"{k},{clock(start)},{summary([a for a, _ in pairs])},{summary([b for _, b in pairs if b is not None])}"
        for (k, start), pairs in grouped(((k, t // 60 * 60), (a, b)) for k, t, a, b in scattered[1])
    ]


@RESOURCES
def test_as_many_groups_as_rows(keyfold, scattered, by_minute, resources):
    options = ("-k", "k", "-v", "a,b", "--per", "1m", "--stat", "count,sum,min,max")
    assert_rows(keyfold.ok("stats", *options, *resources, scattered[0]), by_minute)


def test_overlapping_windows_from_each_keys_first_reading(keyfold, scattered):
    path, rows = scattered
    first = {k: min(times) for k, times in grouped((k, t) for k, t, _, _ in rows)}
    pieces = ((k, t - (t - first[k]) % 60, a) for k, t, a, _ in rows)
    windows = grouped(((k, start), a) for k, piece, a in pieces for start in (piece - 60, piece))
    options = ("-k", "k", "-v", "a", "--per", "2m", "--every", "1m", "--align", "first", "--stat", "count,sum")
    expected = [f"{k},{clock(start)},{len(values)},{plain(sum(values))}" for (k, start), values in windows]
    assert_rows(keyfold.ok("stats", *options, path), expected)


def test_filling_across_pages(keyfold, scattered):
    path, rows = scattered
    sums = {minute: sum(values) for minute, values in grouped((t // 10, a) for _, t, a, _ in rows)}
    expected = [f"{clock(10 * period)},{plain(sums.get(period, 0))}" for period in range(min(sums), max(sums) + 1)]
    options = ("--no-key", "-v", "a", "--per", "10s", "--fill", "0", "--stat", "sum")
    assert_rows(keyfold.ok("stats", *options, path), expected)


def test_sessions_of_rows_in_random_order(keyfold, scattered):
    path, rows = scattered
    expected = []
    for k, readings in grouped((k, (t, a)) for k, t, a, _ in rows):
        sessions: list[list[tuple[int, int]]] = []
        for t, a in sorted(readings):
            if not sessions or t - sessions[-1][-1][0] > 600:
                sessions.append([])
            sessions[-1].append((t, a))
        expected += [f"{k},{clock(s[0][0])},{clock(s[-1][0])},{summary([a for _, a in s])}" for s in sessions]
    options = ("-k", "k", "-v", "a", "--session", "10m", "--stat", "count,sum,min,max")
    assert_rows(keyfold.ok("stats", *options, path), expected)


@RESOURCES
def test_top_with_many_ties(keyfold, scattered, resources):
    path, rows = scattered
    expected = []
    for k, readings in grouped((k, (-b, t)) for k, t, _, b in rows if b is not None):
        ranks: dict[int, int] = {}
        for place, (negated, t) in enumerate(sorted(readings), 1):
            if ranks.setdefault(negated, place) <= 150:
                expected.append(f"{k},{ranks[negated]},{clock(t)},{plain(-negated)}")
    assert_rows(keyfold.ok("top", "-k", "k", "-v", "b", "-n", 150, "--ties", *resources, path), expected)


def test_sort_that_spills(keyfold, scattered):
    path, rows = scattered
    lines = path.read_text().splitlines()[1:]
    order = sorted(range(ROWS), key=lambda number: (rows[number][0], -rows[number][2]))
    result = keyfold.ok("sort", "-k", "k", "--order", "a:desc", "--memory", "32M", "--threads", 2, path)
    assert_rows(result, [lines[number] for number in order])


def test_comparators_across_many_runs(example, scattered, tmp_path):
    readings = [(t * 400, a) for _, t, a, _ in scattered[1][:50_000]]
    lines = [f"{clock(t)}\t{plain(a)}" for t, a in readings]
    order = sorted(range(len(lines)), key=lambda number: (lines[number][:4], -readings[number][1]))
    expected = [f"{lines[number][:4]}\t{plain(readings[number][1])}\t{lines[number]}" for number in order]
    example("hottest").ok("-", "-o", tmp_path / "out", stdin="\n".join(lines), env={"KEYFOLD_STRESS": "20000"})
    for part in range(3):
        written = (tmp_path / "out" / f"part-r-0000{part}").read_text().splitlines()
        assert written == [line for line in expected if int(line[:4]) * 127 % 3 == part]


def test_partial_sums_beyond_64_bits(keyfold):
    big = 999_999_999_999_998
    result = keyfold.ok("stats", "--stat", "sum", "-", stdin="k,v\n" + f"a,{big}\n" * 30_000 + f"a,-{big}\n" * 29_999)
    assert_rows(result, [f"a,{big}"])


def test_rows_as_long_as_the_limit(keyfold):
    lines = [f"{number % 3},{-number},".ljust(2**20 - number % 2 * 300_000, "x") for number in range(24)]
    options = ("-k", "k", "--order", "v", "--memory", "32M")
    result = keyfold.ok("sort", *options, "-", stdin="k,v,note\n" + "\n".join(lines))
    order = sorted(range(24), key=lambda number: (number % 3, -number))
    assert [hash(row) for row in result.stdout.splitlines()[1:]] == [hash(lines[number]) for number in order]


@pytest.mark.parametrize(
    ("row", "marker", "options"),
    [
        ("1900-01-01,7", "1900-01-01", ()),
        ('"1900-01-01 00:00",7', "1900-01-01 00:00", ()),
        ("1900-01-01,00:00,7", "1900-01-01", ()),
        ("2020-01-01,99°C", "99°C", ()),
        ('2020-01-01,"99 km/h"', "99 km/h", ()),
        ("19000101,7", "19000101", ("--time", 1, "--value", 2)),
    ],
)
def test_a_marker_shaped_like_the_other_rows_is_missing_anywhere(keyfold, kernel_sets, row, marker, options):
    usual = row.replace("1900", "2020").replace("99", "17")
    text = "\n".join([usual, row, usual, row, row, usual] * 10)
    for kernels in kernel_sets:
        arguments = ("stats", "--per", "year", "--stat", "count", "--missing", marker, *options, "-")
        assert_rows(keyfold.ok(*arguments, stdin=text, env={"KEYFOLD_CPU": kernels}), ["2020,30"])


def test_a_marker_for_values_does_not_take_an_hour_for_missing(keyfold):
    text = "y,m,d,h,v\n2020,1,1,0,5\n2020,1,1,1,0\n2020,1,2,0,6\n2020,1,3,99,7\n"
    options = ("-t", "y,m,d,h", "-v", "v", "--per", "year", "--stat", "sum", "--missing", "0,99")
    assert_rows(keyfold.ok("stats", *options, "-", stdin=text), ["2020,11"])


@pytest.mark.parametrize("order", [(0, 1, 2), (0, 2, 1), (2, 1, 0)])
def test_sessions_of_a_month_do_not_depend_on_input_order(keyfold, order):
    times = ["2021-01-30 23:00:00", "2021-01-31 01:00:00", "2021-02-28 12:00:00"]
    text = "".join(f"{times[number]},1\n" for number in order)
    result = keyfold.ok("stats", "--session", "1mo", "--stat", "count", "-", stdin=text)
    assert_rows(result, [f"{times[0]},{times[1]},2", f"{times[2]},{times[2]},1"])


@pytest.mark.parametrize("stress", ["", "3000", "60000"])
def test_merging_keys_whose_shared_start_grows_and_shrinks(keyfold, stress):
    """Long stretches of keys with a long stem, between keys that are shorter than it or that each have their own."""
    draw = random.Random(2)
    keys = [
        f"{letter}{letter * length}{number}"
        for letter, length in zip("acegikm", (200, 0, 7, 16, 300, 15, 40), strict=True)
        for number in range(1500)
    ]
    keys += [letter * length for letter in "abcdi" for length in range(1, 60)]
    keys += [f"f{number:03}{'x' * 30}{last}" for number in range(300) for last in range(3)]
    rows = list(enumerate(draw.choices(keys, k=30_000)))
    text = "n,k\n" + "".join(f"{number},{key}\n" for number, key in rows)
    env = {"KEYFOLD_STRESS": stress}
    result = keyfold.ok("sort", "-k", "k", "--order", "n:desc", "--threads", 2, stdin=text, env=env)
    groups = grouped((key, number) for number, key in rows)
    assert_rows(result, [f"{number},{key}" for key, numbers in groups for number in reversed(numbers)])
    result = keyfold.ok("stats", "-k", "k", "-v", "n", "--stat", "sum", "--threads", 2, stdin=text, env=env)
    assert_rows(result, [f"{key},{sum(numbers)}" for key, numbers in groups])


def test_keys_around_the_size_of_a_short_text(keyfold, kernel_sets):
    """The table pads a short text with its size, which a key's own bytes must not be taken for."""
    sizes = (0, 1, 2, 14, 15, 16, 17, 29, 30, 31, 32, 33, 64)
    keys = sorted({("k" * size).ljust(full, chr(size or 1)) for size in sizes for full in sizes if size != 32})
    rows = [(key, number) for number, key in enumerate(keys)] * 100
    text = "k,v\n" + "".join(f"{key},{number}\n" for key, number in rows)
    for kernels in kernel_sets:
        options = ("-k", "k", "-v", "v", "--stat", "count,min,max", "--delimiter", ",", "--header")
        result = keyfold.ok("stats", *options, stdin=text, env={"KEYFOLD_CPU": kernels})
        assert result.rows[1:] == [[key, "100", str(number), str(number)] for number, key in enumerate(keys)]


@pytest.mark.parametrize("ties", [False, True])
def test_top_of_groups_that_are_too_small_to_combine(keyfold, ties):
    """Rows bypass the slots after the first round, and are still doing so when one large group arrives."""
    draw = random.Random(1)
    places = [(draw.randrange(300), draw.randrange(10**6)) for _ in range(ROWS // 2)] + [(7, 5)] * 5000
    rows = [(key, second, draw.randrange(-3, 3) * 500, number) for number, (key, second) in enumerate(places)]
    text = "k,t,v,n\n" + "".join(f"s{k:03},{clock(t)},{plain(v)},{n}\n" for k, t, v, n in rows)
    expected = []
    for (k, start), group in grouped(((k, t - t % 60), (v, t, n)) for k, t, v, n in rows):
        least = min(group)[0]
        lowest = [reading for reading in sorted(group) if reading[0] == least]
        expected += [f"s{k:03},{clock(start)},1,{clock(t)},{plain(v)},{n}" for v, t, n in lowest[: None if ties else 1]]
    options = ("-k", "k", "-v", "v", "--per", "1m", "-n", 1, "--lowest", "--keep", "n", *["--ties"] * ties)
    assert_rows(keyfold.ok("top", *options, "--threads", 1, stdin=text), expected)
