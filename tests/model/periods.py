"""Grids of periods and overlapping windows. A period is known by the instant at which it starts."""

import re
from bisect import bisect_left
from dataclasses import dataclass, replace
from math import floor, gcd

from .clock import DAY, HOUR, LARGEST_CHANGE, Time, Zone, add_months, civil

NAMED = {"year": "12mo", "quarter": "3mo", "month": "1mo", "week": "7d", "day": "1d", "hour": "1h"}
UNITS = {"s": (0, 1), "m": (0, 60), "h": (0, HOUR), "d": (0, DAY), "mo": (1, 0), "y": (12, 0)}
FIRST_MONDAY = 4 * DAY


@dataclass(frozen=True)
class Length:
    """Months or seconds, never both."""

    months: int = 0
    seconds: int = 0

    @staticmethod
    def parse(text: str) -> Length:
        count, unit = re.fullmatch(r"(-?\d+)(\w+)", NAMED.get(text, text)).groups()
        return Length(*(int(count) * size for size in UNITS[unit]))

    @property
    def whole_days(self) -> bool:
        return self.seconds % DAY == 0

    @property
    def longest(self) -> int:
        return self.months * 31 * DAY + self.seconds

    def after(self, wall: int, times: int = 1) -> int:
        return (add_months(wall, self.months * times) if self.months else wall) + self.seconds * times


@dataclass(frozen=True)
class Grid:
    """Periods that follow one another. On the wall clock they start at origin + i * length + shift."""

    zone: Zone
    length: Length
    origin: int = 0
    shift: int = 0
    anchor: int | None = None  # the instant that an aligned grid starts at

    @staticmethod
    def parse(text: str, zone: Zone, offset: str | None, anchor: int | None = None) -> Grid:
        if anchor is not None:
            return Grid(zone, Length.parse(text), zone.wall(anchor), anchor=anchor)
        origin, shift = FIRST_MONDAY if text == "week" else 0, Length.parse(offset or "0s")
        return Grid(zone, Length.parse(text), add_months(origin, shift.months), shift.seconds)

    def point(self, wall: int, months_later: int = 0) -> int:
        """The last grid point at or before a wall time. A grid of months can go on from there without drifting."""
        wall -= self.shift
        if self.length.months:
            here, origin = civil(wall), civil(self.origin)
            steps = (12 * (here.year - origin.year) + here.month - origin.month) // self.length.months
            steps -= self.length.after(self.origin, steps) > wall
        else:
            steps = (wall - self.origin) // self.length.seconds
        months = self.length.months * steps + months_later
        return add_months(self.origin, months) + self.length.seconds * steps + self.shift

    def reaching(self, wall: int) -> int:
        """When the clock first reaches a point. The anchor counts even if it is the second to show its wall time."""
        return self.anchor if self.anchor is not None and wall == self.origin else self.zone.first_reaching(wall)

    def start(self, time: Time) -> int:
        """The start of the period that holds a time."""
        zone, instant = self.zone, floor(time)
        if self.length.whole_days:
            point = self.point(zone.highest_wall(instant))
            return self.reaching(point if self.reaching(point) <= instant else self.point(point - 1))
        start = self.point(zone.wall(instant)) - zone.offset(instant)
        if not (changes := zone.changes(start, instant)):
            return start
        jumped_over_a_point = self.point(zone.wall(changes[-1])) > zone.wall(changes[-1] - 1)
        return changes[-1] if jumped_over_a_point else self.start(changes[-1] - 1)

    def following(self, start: int) -> int:
        later = range(start, start + self.length.longest + LARGEST_CHANGE)
        return start + bisect_left(later, True, key=lambda instant: self.start(instant) > start)

    end = following

    def holding(self, time: Time) -> list[int]:
        return [self.start(time)]

    def starts(self, first: int, last: int) -> list[int]:
        """The starts in [first, last]."""
        found, start = [], self.start(last)
        while start >= first:
            found.append(start)
            start = self.start(start - 1)
        return found[::-1]


@dataclass(frozen=True)
class Windows:
    """Windows of one length, one at each start of a grid."""

    grid: Grid
    length: Length

    def end(self, start: int) -> int:
        zone, piece = self.grid.zone, gcd(self.length.seconds, self.grid.length.seconds or DAY)
        pieces = replace(self.grid, length=Length(seconds=piece))
        if not self.length.whole_days and HOUR % piece == 0:
            end = start + self.length.seconds
            return end if pieces.start(end) == end else pieces.end(pieces.start(end))
        if self.length.months and self.grid.length.months:
            return self.grid.reaching(self.grid.point(zone.wall(start), self.length.months))
        wall = self.grid.point(zone.wall(start))
        if zone.highest_wall(start) > zone.wall(start) and not self.grid.length.whole_days:
            wall = pieces.point(zone.highest_wall(start)) + piece
        return (
            pieces.reaching(self.length.after(wall))
            if pieces.length.whole_days
            else zone.first_reaching(self.length.after(wall))
        )

    def holding(self, time: Time) -> list[int]:
        found, start = [], self.grid.start(time)
        while time < self.end(start):
            found.append(start)
            start = self.grid.start(start - 1)
        return found[::-1]

    def following(self, start: int) -> int:
        return self.grid.following(start)

    def starts(self, first: int, last: int) -> list[int]:
        return self.grid.starts(first, last)


def calendar_label(name: str, wall: int) -> str:
    date = civil(wall).date()
    if name == "quarter":
        return f"{date.year:04}-Q{(date.month + 2) // 3}"
    return date.isoformat()[: {"year": 4, "month": 7}.get(name, 10)]
