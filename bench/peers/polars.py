"""Polars's queries. Times are read as text and then parsed: a Datetime schema is 5 times slower."""

import sys
from collections.abc import Callable
from functools import partial

import polars as pl
from polars import Expr, LazyFrame

from bench.peers import ROADS_WANTED, STDIN, WIDE_COLUMNS, WIDE_VALUE, ZONE, Runner

Source = str | bytes
TIME_FORMAT = "%Y-%m-%d %H:%M:%S"
k, t, v, w, p = map(pl.col, "ktvwp")
QUARTER = t.cast(pl.Int64) // 900_000
DEGREES = v.str.strip_suffix("°C").cast(pl.Float64)


def scan(source: Source, separator: str, **schema: type[pl.DataType]) -> LazyFrame:
    return pl.scan_csv(source, has_header=False, separator=separator, quote_char=None, schema=schema)


def temperatures(source: Source) -> LazyFrame:
    time = pl.col("stamp").str.to_datetime(TIME_FORMAT, time_unit="ms", cache=False)
    return scan(source, "\t", stamp=pl.String, v=pl.String).with_columns(t=time)


def roads(source: Source, values: int = 1, value: int = 0) -> LazyFrame:
    columns = {"v" if i == value else f"v{i}": pl.Float64 for i in range(values)}
    rows = scan(source, ",", k=pl.Int32, t=pl.String, **columns)
    return rows.with_columns(t.str.to_datetime(TIME_FORMAT, time_unit="ms"))


def place(value: Expr, time: Expr = t) -> Expr:
    return (value * -1000).round().cast(pl.Int64) * 2**33 + time.dt.epoch("s") + 2**32


def as_time(seconds: Expr) -> Expr:
    return (seconds * 1000).cast(pl.Datetime("ms"))


PLACE_TIME = as_time(p % 2**33 - 2**32)


def top(n: int, groups: list[str], places: LazyFrame, time: Expr = PLACE_TIME) -> LazyFrame:
    best = places.group_by(groups).agg(p.bottom_k(n)).sort(groups)
    ranked = best.with_columns(p.list.sort(), rank=pl.int_ranges(1, p.list.len() + 1))
    value = (-(p // 2**33) / 1000).round(3)
    return ranked.explode("p", "rank").select(*groups, "rank", time=time, value=value)


def hottest(source: Source) -> LazyFrame:
    days = temperatures(source).select(t.dt.date(), p=place(DEGREES)).group_by(t).min()
    return top(10, ["y"], days.select(p, y=t.dt.year()))


def top_temperatures(n: int, period: Expr, source: Source) -> LazyFrame:
    return top(n, ["y"], temperatures(source).select(y=period, p=place(DEGREES)))


def top_many(source: Source) -> LazyFrame:
    ranked = top_temperatures(100_000, t.dt.year() // 10, source)
    return ranked.with_columns(y=pl.datetime(pl.col("y") * 10, 1, 1))


def stations(source: Source) -> LazyFrame:
    names = ["STATION", "NAME", "LATITUDE", "LONGITUDE", "ELEVATION", "DATE", "PRCP", "TMAX", "TMIN"]
    schema = dict.fromkeys(names, pl.String()) | {"DATE": pl.Date(), "TMAX": pl.Float64()}
    rows = pl.scan_csv(source, schema=schema).select(k="STATION", t="DATE", v="TMAX").drop_nulls()
    return top(3, ["k", "y"], rows.select(k, y=t.dt.year(), p=place(v)), PLACE_TIME.dt.date())


def summary(column: str) -> list[Expr]:
    value = pl.col(column)
    parts = [value.min(), value.mean().round(3), value.max()]
    return [part.alias(f"{column}_{i}") for i, part in enumerate(parts)]


def names(source: Source) -> LazyFrame:
    return scan(source, ";", k=pl.String, v=pl.Float64).group_by(k).agg(summary("v")).sort(k)


def by_road(rows: LazyFrame, slot: Expr, *aggregates: Expr) -> LazyFrame:
    """Columns k, w and the aggregates, in order; road and slot are grouped as one integer."""
    g = pl.col("g")
    groups = rows.group_by(g=k.cast(pl.Int64) * 2**32 + slot).agg(aggregates).sort(g)
    return groups.select((g // 2**32).alias("k"), (g % 2**32).alias("w"), pl.exclude("g"))


def quarters(rows: LazyFrame, *aggregates: Expr) -> LazyFrame:
    return by_road(rows, QUARTER, *aggregates).with_columns(as_time(w * 900))


def means(rows: LazyFrame) -> LazyFrame:
    return quarters(rows, v.mean().round(3))


def means_zoned(source: Source) -> LazyFrame:
    return means(roads(source)).with_columns(w.dt.convert_time_zone(ZONE))


def five(source: Source) -> LazyFrame:
    columns = ["v", "v1", "v2", "v3", "v4"]
    return quarters(roads(source, 5), *(part for column in columns for part in summary(column)))


QUANTILES = [v.median().round(3), v.quantile(0.85, "linear").round(3).alias("p85")]


def hourly(source: Source, *aggregates: Expr) -> LazyFrame:
    return by_road(roads(source), QUARTER // 4, *aggregates).with_columns(as_time(w * 3600))


def top_hourly(source: Source) -> LazyFrame:
    best = hourly(source, place(v).min().alias("p"))
    return best.select(k, w, rank=1, time=PLACE_TIME, value=(-(p // 2**33) / 1000).round(3))


def profile(source: Source) -> LazyFrame:
    slots = by_road(roads(source), (QUARTER + 288) % 672, v.mean().round(3))
    return slots.select(k, w // 96 + 1, as_time(w * 900).dt.time().alias("clock"), v)


def overlapping(source: Source) -> LazyFrame:
    pieces = by_road(roads(source), QUARTER, v.sum(), pl.len())
    spread = pieces.with_columns(pl.int_ranges(w - 3, w + 1)).explode("w")
    windows = by_road(spread, w, v.sum(), pl.col("len").sum())
    return windows.select(k, as_time(w * 900), (v / pl.col("len")).round(3))


def sessions(source: Source) -> LazyFrame:
    rows = roads(source).sort(k.cast(pl.Int64) * 2**44 + t.cast(pl.Int64))
    opens = (t.diff() > pl.duration(minutes=2)) | (k.diff() != 0)
    numbered = rows.with_columns(session=opens.fill_null(True).cum_sum().set_sorted())
    groups = numbered.group_by("session", maintain_order=True)
    folded = groups.agg(k.first(), start=t.min(), end=t.max(), n=pl.len(), m=v.mean().round(3))
    return folded.drop("session")


def sort(source: Source) -> LazyFrame:
    order = t.dt.year().cast(pl.Int64) * 2**51 + place(DEGREES)
    return temperatures(source).sort(order).select("stamp", v)


QUERIES: dict[str, Callable[[Source], LazyFrame]] = {
    "hottest": hottest,
    "top": partial(top_temperatures, 10, t.dt.year()),
    "top-many": top_many,
    "stations": stations,
    "names": names,
    "means": lambda source: means(roads(source)),
    "means-json": lambda source: means(roads(source)),
    "means-wide": lambda source: means(roads(source, WIDE_COLUMNS - 2, WIDE_VALUE - 3)),
    "means-of-roads": lambda source: means(roads(source).filter(k.is_in(ROADS_WANTED))),
    "means-of-slow": lambda source: means(roads(source).filter(v < 30)),
    "means-zoned": means_zoned,
    "five": five,
    "percentiles": lambda source: roads(source).group_by(k).agg(QUANTILES).sort(k),
    "percentiles-hourly": lambda source: hourly(source, *QUANTILES),
    "spreads-hourly": lambda source: hourly(source, v.std().round(3)),
    "top-hourly": top_hourly,
    "profile": profile,
    "overlapping": overlapping,
    "sessions": sessions,
    "sort": sort,
    "sort-by-time": lambda source: temperatures(source).sort(t).select("stamp", v),
    "sort-roads": lambda source: roads(source).sort(k.cast(pl.Int64) * 2**51 + place(v)),
}


def run(job: str, source: str, output: str) -> None:
    answer = QUERIES[job](sys.stdin.buffer.read() if source == STDIN else source)
    if job == "means-json":
        answer.sink_ndjson(output)
        return
    answer.sink_csv(
        output,
        include_header=False,
        separator="\t" if job in ("sort", "sort-by-time") else ",",
        datetime_format=TIME_FORMAT + ("%:z" if job == "means-zoned" else ""),
        time_format="%H:%M",
    )


def connect() -> Runner:
    pl.LazyFrame({"k": [1]}).group_by(k).len().collect()  # starts its threads
    return run
