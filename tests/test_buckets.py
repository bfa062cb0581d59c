"""Sorts whose buffers are dealt into buckets, also where later rows do not fit the first rows' splitters."""

import random

import pytest

from test_large import assert_rows, clock, grouped

ROWS = 60_000
STEM = "a long shared start/"


def make_keys(shape: str, draw: random.Random) -> list[str]:
    def word(letters: str = "abcdefgh", size: int = 6) -> str:
        return "".join(draw.choices(letters, k=size))

    half = range(ROWS // 2)
    shapes = {
        "random": lambda: [word() for _ in range(ROWS)],
        "random, then one bucket": lambda: [word() for _ in half] + ["dddd" + word() for _ in half],
        "a stem, then others": lambda: (
            [STEM + word() for _ in half] + [STEM[: draw.randrange(25)] + word() for _ in half]
        ),
        "alike for over eight bytes": lambda: [word("abc", 1) + STEM + word() for _ in range(ROWS)],
        "few and short": lambda: [word("ab", draw.randrange(1, 4)) for _ in range(ROWS)],
        "the highest bytes": lambda: [word("\U0010ffff\x02", draw.randrange(1, 5)) for _ in range(ROWS)],
    }
    return shapes[shape]()


@pytest.mark.parametrize("stress", [2000, 100_000])
@pytest.mark.parametrize(
    "shape",
    [
        "random",
        "random, then one bucket",
        "a stem, then others",
        "alike for over eight bytes",
        "few and short",
        "the highest bytes",
    ],
)
def test_any_spread_of_keys(keyfold, shape, stress):
    draw = random.Random(3)
    rows = [(key, draw.randrange(100), number) for number, key in enumerate(make_keys(shape, draw))]
    text = "k,v,n\n" + "".join(f"{key},{value},{number}\n" for key, value, number in rows)

    def run(*arguments):
        return keyfold.ok(*arguments, "--threads", 2, stdin=text, env={"KEYFOLD_STRESS": str(stress)})

    ranked = sorted(rows, key=lambda row: row[0].encode(), reverse=True)
    assert_rows(run("sort", "--no-key", "--order", "k:desc"), [f"{k},{v},{n}" for k, v, n in ranked])
    groups = grouped((key, value) for key, value, _ in rows)
    assert_rows(run("stats", "-k", "k", "-v", "v", "--stat", "sum"), [f"{k},{sum(values)}" for k, values in groups])


@pytest.fixture(scope="module")
def many_rows(tmp_path_factory):
    """Enough to fill several buffers of their real size. The last rows are in order, and all later than the others."""
    draw = random.Random(4)
    seconds = [draw.randrange(-20_000, 20_000) * 3600 for _ in range(500_000)]
    seconds += [(20_000 + number // 20) * 3600 for number in range(200_000)]
    lines = [f"{clock(time)},{number}" for number, time in enumerate(seconds)]
    path = tmp_path_factory.mktemp("buckets") / "many.csv"
    path.write_text("t,n\n" + "\n".join(lines))
    return path, sorted(lines, key=lambda line: line[:19])


@pytest.mark.parametrize("resources", [("--threads", 1), ("--threads", 3), ("--threads", 2, "--memory", "48M")])
def test_buffers_of_their_real_size(keyfold, many_rows, resources):
    assert_rows(keyfold.ok("sort", *resources, many_rows[0]), many_rows[1])


def test_times_from_the_first_year_to_the_last(keyfold):
    times = ["0001-01-01 00:00:00+14:00", "1969-12-31 23:59:59.5Z", "1970-01-01 00:00:00Z", "1970-01-01 00:00:00.25Z"]
    times += ["1970-01-01 00:00:00.5Z", "9999-12-31 23:59:59.9-12:00"]
    text = "t,v\n" + "".join(f"{time},1\n" for time in [*times[3:], "", *times[:3]])
    for order, expected in (("time", times), ("time:desc", times[::-1])):
        assert_rows(keyfold.ok("sort", "--order", order, stdin=text), [f"{time},1" for time in [*expected, ""]])
