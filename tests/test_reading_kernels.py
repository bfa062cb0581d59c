"""Spellings that the kernels take over from the general parsers give Python's values, in files long enough for that."""

from datetime import UTC, datetime, timedelta
from decimal import Decimal
from random import Random

import pytest

ROWS = 3000
EPOCH = datetime(1970, 1, 1)


def ticks(time: datetime, unit: timedelta) -> Decimal:
    return Decimal((time - EPOCH) // timedelta(microseconds=1)) / (unit // timedelta(microseconds=1))


TIMES = {
    "seconds": (False, lambda time: f"{ticks(time, timedelta(seconds=1))}"),
    "seconds with a fraction": (True, lambda time: f"{ticks(time, timedelta(seconds=1))}"),
    "milliseconds": (True, lambda time: f"{ticks(time, timedelta(milliseconds=1))}"),
    "halves of the day": (False, lambda time: f"{time:%m/%d/%Y %I:%M:%S %p}"),
    "names of months": (False, lambda time: f"{time:%d-%b-%Y %H:%M:%S}"),
    "both, unpadded": (False, lambda time: f"{time:%B %-d %Y %-I:%M:%S %p}"),
}


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("name", TIMES)
def test_times(keyfold, kernel_sets, name, line_end):
    has_fraction, spell = TIMES[name]
    random = Random(1)
    times = [
        datetime(2002, 1, 1)
        + timedelta(seconds=random.randrange(10**9), milliseconds=has_fraction * random.randrange(1000))
        for _ in range(ROWS)
    ]
    times[2000:2000] = [datetime(1969, 12, 31, 12), datetime(1971, 5, 31), datetime(2024, 2, 29, 0, 30)]
    text = f"value,timestamp{line_end}" + "".join(f"{row},{spell(time)}{line_end}" for row, time in enumerate(times))
    for kernels in kernel_sets:
        arguments = ["top", "--no-key", "-v", "value", "-t", "timestamp", "--lowest", "-n", len(times), "-"]
        rows = keyfold.ok(*arguments, stdin=text, env={"KEYFOLD_CPU": kernels}).rows[1:]
        assert [datetime.fromisoformat(row[1]).replace(tzinfo=None) for row in rows] == times
        assert all(datetime.fromisoformat(row[1]).tzinfo in (None, UTC) for row in rows)


@pytest.mark.parametrize("bad", ["05/14/2016 13:00:00 AM", "05/14/2016 12:60:00 AM", "13/14/2016 01:00:00 AM"])
def test_an_impossible_time_among_its_like_is_refused(keyfold, bad):
    good = "05/14/2016 11:00:00 AM,1\n" * 500
    result = keyfold("top", "--date-order", "mdy", "-", stdin=f"time,value\n{good}{bad},2\n{good}")
    assert (result.status, result.stdout) == (1, "")
    assert "502" in result.stderr and bad in result.stderr


def test_a_listed_marker_among_epoch_times_is_missing(keyfold):
    good = "1700000000,1\n" * 500
    text = f"time,value\n{good}9999999999,5\n{good}"
    result = keyfold.ok(
        "stats", "-t", "1", "--per", "year", "--stat", "sum", "--missing", "9999999999", "-", stdin=text
    )
    assert result.rows[1:] == [["2023", "1000"]]


def test_zeros_at_the_end_change_nothing(keyfold):
    """The first row asks for ten places, at which the last is too long for a word."""
    rows = "a,1.5000000000\n" + "a,2.25\n" * ROWS + "a,123456789.0000000000\n"
    result = keyfold.ok("stats", "--stat", "min,sum,max", "--missing", "", "-", stdin=rows)
    assert result.rows[1:] == [["a", "1.5", "123463540.5", "123456789"]]


@pytest.mark.parametrize(("whole", "places"), [(14, 0), (15, 0), (8, 6), (4, 10), (2, 12), (9, 9)])
def test_long_numbers(keyfold, kernel_sets, whole, places):
    random = Random(whole)
    numbers = [
        Decimal(random.randrange(-(10 ** (whole + cut)), 10 ** (whole + cut))).scaleb(-cut)
        for cut in random.choices(range(places + 1), k=ROWS)
    ]
    text = "key,value\n" + "".join(f"{row},{number:f}\n" for row, number in enumerate(numbers))
    for kernels in kernel_sets:
        arguments = ["stats", "-k", "key", "-v", "value", "--stat", "min", "--missing", "", "-"]
        rows = keyfold.ok(*arguments, stdin=text, env={"KEYFOLD_CPU": kernels}).rows[1:]
        assert [Decimal(row[1]) for row in rows] == numbers


@pytest.mark.parametrize("delimiter", [",", " "])
@pytest.mark.parametrize("gap", ["", "\n"], ids=["regular", "with empty rows"])
@pytest.mark.parametrize("quote", ["", '"'], ids=["plain", "quoted"])
def test_rows_that_suddenly_get_short_overflow_no_batch(keyfold, kernel_sets, delimiter, gap, quote):
    """A scan then finds more rows than a batch holds, and the rest are left for the next."""
    stretch = [f"{quote}{'k' * 20}{quote}{delimiter}3\n"] * 3700 + [f"a{delimiter}1\n", f"b{delimiter}2\n{gap}"] * 9000
    text = f"key{delimiter}value\n" + "".join(stretch) * 3
    for kernels in kernel_sets:
        rows = keyfold.ok("stats", "--stat", "count,sum", "-", stdin=text, env={"KEYFOLD_CPU": kernels}).rows[1:]
        assert rows == [["a", "27000", "27000"], ["b", "27000", "54000"], ["k" * 20, "11100", "33300"]]
