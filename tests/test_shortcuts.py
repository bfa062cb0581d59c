"""Quick ways that a mapper takes on ordinary data, and inputs that make it leave them."""

import random

import pytest

from test_large import assert_rows, clock, grouped

DAY = 86_400


@pytest.mark.parametrize("stat", ["count,sum", "count,sum,min,max"])
@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("size", [2**19 - 1, 2**19, 2**31, 70_000])
def test_sums_beyond_32_bits(keyfold, size, sign, stat):
    rows = [("a", 3)] * 5000 + [("a" if number % 10 else "b", sign * (size - number % 7)) for number in range(50_000)]
    text = "k,v\n" + "".join(f"{key},{value}\n" for key, value in rows)
    expected = [
        ",".join(map(str, [key, len(values), sum(values), min(values), max(values)][: 1 + len(stat.split(","))]))
        for key, values in grouped(rows)
    ]
    assert_rows(keyfold.ok("stats", "--stat", stat, "--threads", 1, stdin=text), expected)


@pytest.mark.parametrize(
    "late",
    [["07", "007", "0", "00"], ["99999999", "100000000"], ["7a", "-7", "+7", "7.0", ":"], ["54426", "99999", "400001"]],
)
@pytest.mark.parametrize("first", [1, 400_000])
def test_numbered_keys(keyfold, kernel_sets, first, late):
    draw = random.Random(5)
    usual = [str(first + number) for number in range(30)]
    keys = draw.choices(usual, k=10_000) + draw.choices(usual + late, k=10_000)
    rows = [(key, number % 100) for number, key in enumerate(keys)]
    text = "k,v\n" + "".join(f"{key},{value}\n" for key, value in rows)
    for kernels in kernel_sets:
        options = ("-k", "k", "-v", "v", "--stat", "sum", "--threads", 1)
        result = keyfold.ok("stats", *options, stdin=text, env={"KEYFOLD_CPU": kernels})
        assert sorted(result.rows[1:]) == [[key, str(sum(values))] for key, values in grouped(rows)]


@pytest.mark.parametrize("options", [(), ("--ties",), ("--lowest",), ("--lowest", "--ties")])
@pytest.mark.parametrize("spread", [20, 5000])
def test_best_days_among_many(keyfold, spread, options):
    """The years differ in level, the first has few days, and one reading is too wide for a floor."""
    draw = random.Random(6)
    sign = 1 if "--lowest" in options else -1
    times = [draw.randrange(-3 * DAY, 1400 * DAY) // 3600 * 3600 for _ in range(60_000)]
    rows = [(time, draw.randrange(spread) + time // (365 * DAY) % 2 * -spread) for time in times]
    rows[40_000] = (400 * DAY, -sign * 10**17)
    days = grouped((time // DAY, (sign * value, time)) for time, value in rows)
    expected = []
    for year, best in grouped((clock(day * DAY)[:4], min(readings)) for day, readings in days):
        ranks: dict[int, int] = {}
        for place, (value, time) in enumerate(sorted(best), 1):
            rank = ranks.setdefault(value, place) if "--ties" in options else place
            if rank <= 10:
                expected.append(f"{year},{rank},{clock(time)},{sign * value}")
    text = "t,v\n" + "".join(f"{clock(time)},{value}\n" for time, value in rows)
    assert_rows(keyfold.ok("top", "--per", "year", "--one-per", "day", "--missing", "", *options, stdin=text), expected)


def test_keys_of_rows_that_have_been_put_in_time_order(keyfold):
    """Their text is not a chunk's, and a kernel reads before it; the sanitized build checks that it may."""
    text = "k,t,v\n" + "".join(f"{number % 2},{clock(number // 4)},1\n" for number in range(10_000))
    assert_rows(keyfold.ok("stats", "--dedupe", "first", "--stat", "sum", stdin=text), ["0,2500", "1,2500"])


def test_rare_huge_values_do_not_end_combining(keyfold):
    values = [10**14 if number % 10_000 == 0 else number % 100 for number in range(200_000)]
    text = "k,v\n" + "".join(f"k{number % 500},{value}\n" for number, value in enumerate(values))
    result = keyfold.ok("stats", "--stat", "count", "--threads", 1, "--counters", "--quiet", stdin=text)
    assert [row[1] for row in result.rows[1:]] == ["400"] * 500
    assert dict(map(str.split, result.stderr.splitlines()))["records"] == "500"


@pytest.mark.parametrize("width", [1, 40, 900])
def test_keys_without_periods_are_printed_several_at_a_time(keyfold, width):
    """Whole stretches of keys have too few readings to be printed, and long keys end a stretch early."""
    rows = [
        (f"{number:04}".rjust(width + 4, "k"), number * reading)
        for number in range(700)
        for reading in range(1, 2 if 100 < number < 300 or number % 5 == 0 else 4)
    ]
    text = "k,v,w\n" + "".join(f"{key},{value},{-value}\n" for key, value in rows)
    expected = [
        f"{key},{sum(values)},{max(values)},{-sum(values)},{-min(values)}"
        for key, values in grouped(rows)
        if len(values) > 1
    ]
    options = ("-k", "k", "-v", "v,w", "--stat", "sum,max", "--min-count", 2, "--missing", "")
    assert_rows(keyfold.ok("stats", *options, stdin=text), expected)


@pytest.mark.parametrize("threads", [1, 2])
def test_the_first_key_whose_sum_is_too_large_is_blamed(keyfold, threads):
    large = 9 * 10**17
    rows = [(key, large if key == 20 else 1, large if key == 10 else 1) for key in range(100)] * 2
    text = "k,a,b\n" + "".join(f"{key},{a},{b}\n" for key, a, b in rows)
    result = keyfold("stats", "-k", "k", "-v", "a,b", "--stat", "sum", "--threads", threads, stdin=text)
    assert result.status == 1
    assert "column b: the sum is too large" in result.stderr
