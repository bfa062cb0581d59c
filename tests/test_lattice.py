"""Dense series, whose totals `stats` keeps in a lattice and prints a page at a time, and inputs that leave it."""

import json
import random
import statistics
from decimal import ROUND_HALF_UP, Decimal

import pytest

from test_large import assert_rows, clock, grouped, plain, summary

KEYS, MINUTES = 60, 700
FIRST = -300  # so that pages lie on both sides of 1970
OPTIONS = ("-k", "k", "-t", "t", "-v", "a,b", "--per", "1m")


def places(shape: str, draw: random.Random) -> list[tuple[int, int]]:
    """Each row's key and minute."""
    dense = [(key, minute) for minute in range(FIRST, FIRST + MINUTES) for key in range(KEYS)]
    if shape == "by key":
        return sorted(dense)
    if shape == "random":
        return draw.choices(dense, k=len(dense))
    if shape == "keys keep arriving":
        return [(draw.randrange(1 + number // 100), minute) for number, (_, minute) in enumerate(dense)]
    if shape.startswith("thinly spread"):
        return [(draw.randrange(300 + number // 500), draw.randrange(-3000, 3000)) for number in range(90_000)]
    if shape == "dense, scattered, dense":
        return dense + [(draw.randrange(KEYS), draw.randrange(-(10**6), 10**6)) for _ in range(40_000)] + dense
    return dense


def as_text(rows) -> str:
    return "k,t,a,b\n" + "".join(f"s{k:03},{clock(60 * minute)},{plain(a)},{plain(b)}\n" for k, minute, a, b in rows)


def readings(shape: str) -> list[tuple[int, int, int, int | None]]:
    draw = random.Random(1)
    rows = [
        (k, minute, draw.randrange(-500, 500) * 100, None if draw.random() < 0.2 else draw.randrange(50) * 1000)
        for k, minute in places(shape, draw)
    ]
    if shape == "more places, then a wide value":
        rows[15_000] = (3, 0, 1, None)
        rows[30_000] = (3, 0, 100, 12345678901234567_000)
    if shape == "thinly spread, then large":
        rows[60_000:] = [(k, minute, a * 10**7, b) for k, minute, a, b in rows[60_000:]]
    if shape == "huge sums":
        rows = [(k, minute // 50, (10**15 - 1 - k) * 1000, b) for k, minute, _, b in rows]
    return rows


def columns_by_group(rows) -> list[tuple[str, list[int], list[int]]]:
    return [
        (f"s{k:03},{clock(60 * minute)}", [a for a, _ in pairs], [b for _, b in pairs if b is not None])
        for (k, minute), pairs in grouped(((k, minute), (a, b)) for k, minute, a, b in rows)
    ]


def records(result) -> int:
    return int(dict(map(str.split, result.stderr.splitlines()))["records"])


@pytest.mark.parametrize(
    "shape",
    [
        "by time",
        "by key",
        "random",
        "keys keep arriving",
        "dense, scattered, dense",
        "more places, then a wide value",
        "huge sums",
        "thinly spread",
        "thinly spread, then large",
    ],
)
def test_totals_whatever_the_shape(keyfold, shape):
    rows = readings(shape)
    text, groups = as_text(rows), columns_by_group(rows)
    totals = [f"{name},{summary(a)},{summary(b)}" for name, a, b in groups]
    sums = [f"{name},{plain(sum(a))},{plain(sum(b) if b else None)}" for name, a, b in groups]
    for resources, stress in (("--threads", 1), ""), (("--memory", "32M"), ""), (("--threads", 2), "20000"):
        for stats, expected in ("count,sum,min,max", totals), ("sum", sums):
            result = keyfold.ok(
                "stats", *OPTIONS, "--stat", stats, *resources, stdin=text, env={"KEYFOLD_STRESS": stress}
            )
            assert_rows(result, expected)


def quartiles(values: list[int]) -> str:
    """count,p25,median,max"""
    if not values:
        return "0,,,"
    cuts = statistics.quantiles(map(Decimal, values), method="inclusive")
    return f"{len(values)},{cuts[0] / 1000:.5f},{cuts[1] / 1000:.5f},{plain(max(values))}"


@pytest.mark.parametrize(
    "shape", ["random", "more places, then a wide value", "huge sums", "thinly spread, then large"]
)
def test_percentiles_of_a_page(keyfold, shape):
    """Its values arrive mixed. Under stress they do not fit in memory, and are put in order in several layers."""
    rows = readings(shape)
    expected = [f"{name},{quartiles(a)},{quartiles(b)}" for name, a, b in columns_by_group(rows)]
    for stress in "", "2000":
        options = ("--stat", "count,p25,median,max", "--decimals", 5, "--threads", 2)
        result = keyfold.ok("stats", *OPTIONS, *options, stdin=as_text(rows), env={"KEYFOLD_STRESS": stress})
        assert_rows(result, expected)


def witnesses(readings: list[tuple[int, int | None]]) -> str:
    """first,last,max-time,above:0,stddev of seconds and values in input order"""
    timed = sorted((reading for reading in readings if reading[1] is not None), key=lambda reading: reading[0])
    values = [value for _, value in timed]
    if not values:
        return ",,,0,"
    spread = statistics.stdev(map(Decimal, values)) / 1000 if len(values) > 1 else None
    rounded = "" if spread is None else spread.quantize(Decimal("0.001"), ROUND_HALF_UP)
    hottest = clock(max(timed, key=lambda reading: reading[1])[0])
    return f"{plain(values[0])},{plain(values[-1])},{hottest},{sum(value > 0 for value in values)},{rounded}"


@pytest.mark.parametrize("shape", ["random", "more places, then a wide value", "thinly spread, then large"])
def test_states_are_fed_listed_readings(keyfold, shape):
    """Readings of one minute tie, so their positions matter."""
    rows = readings(shape)
    expected = [
        f"s{k:03},{clock(start)},{witnesses([a for a, _ in pairs])},{witnesses([b for _, b in pairs])}"
        for (k, start), pairs in grouped(((k, m // 3 * 180), ((60 * m, a), (60 * m, b))) for k, m, a, b in rows)
    ]
    for stress in "", "20000":
        options = (*OPTIONS[:-1], "3m", "--stat", "first,last,max-time,above:0,stddev", "--threads", 2)
        assert_rows(keyfold.ok("stats", *options, stdin=as_text(rows), env={"KEYFOLD_STRESS": stress}), expected)


@pytest.mark.parametrize("least", [2, 5])
def test_pages_as_json_with_a_least_count(keyfold, least):
    rows = readings("random")
    expected = [
        [*name.split(","), *(max(values) / 1000 if len(values) >= least else None for values in (a, b))]
        for name, a, b in columns_by_group(rows)
        if len(a) >= least
    ]
    options = ("--stat", "max", "--min-count", least, "--format", "json")
    printed = json.loads(keyfold.ok("stats", *OPTIONS, *options, stdin=as_text(rows)).stdout)
    assert [[key, time.replace("T", " "), a, b] for key, time, a, b in map(dict.values, printed)] == expected


def test_dense_series_make_a_record_for_each_page(keyfold):
    result = keyfold.ok("stats", *OPTIONS, "--threads", 1, "--counters", "-q", stdin=as_text(readings("by time")))
    assert records(result) <= 2 * KEYS * (MINUTES // 256 + 2)


def test_a_period_that_is_numbered_many_times(keyfold):
    """Seconds a Fibonacci number apart collide in the table, which then gives each row of the last a new number."""
    times = [832_040 * step for step in range(40)]
    times += [times[0]] * 1000 + [times[-1]] * 600
    text = "k,t,v\n" + "".join(f"a,{clock(time)},1\n" for time in times)
    expected = [f"a,{clock(time)},{summary(values)}" for time, values in grouped((time, 1000) for time in times)]
    assert_rows(keyfold.ok("stats", "--per", "1s", "--stat", "count,sum,min,max", stdin=text), expected)


def test_two_thousand_keys_are_combined_in_little_memory(keyfold):
    text = as_text((k, minute, 1000, 1000) for minute in range(60) for k in range(2000))
    options = ("-k", "k", "-v", "a", "--per", "hour", "--memory", "32M", "--threads", 2, "--counters", "-q")
    assert records(keyfold.ok("stats", *options, stdin=text)) <= 3 * 2000
