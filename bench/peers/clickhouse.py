"""ClickHouse's queries, run through chdb.

Cutting fields out of whole lines is quicker than its CSV reader, so most queries do that.
"""

from collections.abc import Callable
from typing import Any

from chdb.session import Session

from bench.peers import ROADS_WANTED, WIDE_VALUE, ZONE, Runner, quoted

SETTINGS = """
    storage_file_read_method = 'pread', session_timezone = 'UTC',
    date_time_input_format = 'basic', cast_string_to_date_time_mode = 'basic',
    input_format_csv_trim_whitespaces = 0, input_format_csv_detect_header = 0,
    input_format_csv_empty_as_default = 0, input_format_null_as_default = 0,
    input_format_defaults_for_omitted_fields = 0, format_csv_null_representation = ''"""

LINES = "file($source, LineAsString)"
TEMPERATURES = f"""(
    SELECT line, toDateTime64(substring(line, 1, 19), 0) AS t,
        toFloat32(substring(line, 21, length(line) - 23)) AS v
    FROM {LINES})"""
PRECISE_TEMPERATURES = TEMPERATURES.replace("Float32", "Float64")
ROADS = f"""(
    WITH position(line, ',') AS comma
    SELECT line, toUInt32(substring(line, 1, comma - 1)) AS k,
        toDateTime(substring(line, comma + 1, 19)) AS t, toFloat32(substring(line, comma + 21)) AS v
    FROM {LINES})"""
WIDE = f"""(
    WITH splitByChar(',', line, {WIDE_VALUE}) AS fields
    SELECT toUInt32(fields[1]) AS k, toDateTime(fields[2]) AS t,
        toFloat64(fields[{WIDE_VALUE}]) AS v
    FROM {LINES})"""
# Its reader takes no "" for a missing number.
STATIONS = """(
    SELECT STATION AS k, DATE AS t, toFloat64OrZero(TMAX) AS v
    FROM file($source, CSVWithNames, 'STATION String, DATE Date32, TMAX String')
    WHERE TMAX != '')"""
FIVE_COLUMNS = "k UInt32, t DateTime, " + ", ".join(f"v{i} Float64" for i in range(5))
FIVE = ", ".join(f"min(v{i}), round(avg(v{i}), 3), max(v{i})" for i in range(5))
YEAR = "toUInt16(substring(line, 1, 4))"
QUARTER = "intDiv(toUInt32(t), 900)"
HOUR = "intDiv(toUInt32(t), 3600)"


def place(seconds: str = "toInt64(t)") -> str:
    return f"toInt64(round(v * -1000)) * {2**33} + {seconds} + {2**32}"


PLACE_TIME = f"toDateTime64(toInt64(bitAnd(p, {2**33 - 1})) - {2**32}, 0)"


def top(n: int, groups: str, places: str, time: str = PLACE_TIME, labels: str = "") -> str:
    return f"""
        SELECT {labels or groups}, rank, {time}, -bitShiftRight(p, 33) / 1000 FROM (
            SELECT {groups}, groupArraySorted({n})(p) AS best FROM ({places})
            GROUP BY {groups} ORDER BY {groups})
        ARRAY JOIN best AS p, arrayEnumerate(best) AS rank"""


def by_road(slot: str, aggregates: str, source: str = ROADS) -> str:
    """Columns k, w and the aggregates, in order; road and slot are grouped as one integer."""
    return f"""(
        SELECT bitShiftRight(g, 32) AS k, toUInt32(g) AS w, * EXCEPT g FROM (
            SELECT bitShiftLeft(toUInt64(k), 32) + {slot} AS g, {aggregates} FROM {source}
            GROUP BY g ORDER BY g))"""


def means(source: str = ROADS, labels: str = "toDateTime(w * 900)", slot: str = QUARTER) -> str:
    return f"SELECT k, {labels}, mean FROM {by_road(slot, 'round(avg(v), 3) AS mean', source)}"


QUANTILES = "quantilesExactInclusive(0.5, 0.85)(v) AS q"

QUERIES = {
    # The day and the time of day stay text, the latter as the low half of a wider place.
    "hottest": f"""
        SELECT y, row_number() OVER (PARTITION BY y ORDER BY degrees DESC, d) AS rank,
            concat(d, ' ', reinterpretAsString(byteSwap(toUInt64(p)))),
            (10000 - toInt64(bitShiftRight(p, 64))) / 10 AS degrees
        FROM (
            SELECT toFixedString(substring(line, 1, 10), 10) AS d, substring(d, 1, 4) AS y,
                min(bitShiftLeft(toUInt128(toUInt32(10000.5 - v * 10)), 64)
                    + byteSwap(reinterpretAsUInt64(substring(line, 12, 8)))) AS p
            FROM {TEMPERATURES} GROUP BY d)
        QUALIFY rank <= 10 ORDER BY y, rank""",
    "top": top(10, "y", f"SELECT {YEAR} AS y, {place()} AS p FROM {PRECISE_TEMPERATURES}"),
    "top-many": top(
        100_000,
        "y",
        f"SELECT intDiv({YEAR}, 10) AS y, {place()} AS p FROM {TEMPERATURES}",
        labels="makeDateTime64(y * 10, 1, 1, 0, 0, 0, 0, 0)",
    ),
    "stations": top(
        3,
        "k, y",
        f"SELECT k, toYear(t) AS y, {place('toInt32(t) * 86400')} AS p FROM {STATIONS}",
        time=f"toDate32({PLACE_TIME})",
    ),
    "names": f"""
        WITH position(line, ';') AS mark, toFloat32(substring(line, mark + 1)) AS v
        SELECT substring(line, 1, mark - 1) AS k, round(min(v), 1), round(avg(v), 3),
            round(max(v), 1)
        FROM {LINES} GROUP BY k ORDER BY k""",
    "means": means(),
    "means-json": means(labels="toDateTime(w * 900) AS start"),
    "means-wide": means(WIDE),
    "means-of-roads": means(f"{ROADS} WHERE k IN {ROADS_WANTED}"),
    "means-of-slow": means(f"{ROADS} WHERE v < 30"),
    "means-zoned": means(labels=f"formatDateTime(toDateTime(w * 900), '%F %T%z', '{ZONE}')"),
    "five": f"""
        SELECT k, toDateTime(w * 900), * EXCEPT (k, w)
        FROM {by_road(QUARTER, FIVE, f"file($source, CSV, '{FIVE_COLUMNS}')")}""",
    "percentiles": f"""
        SELECT k, round(q[1], 3), round(q[2], 3)
        FROM (SELECT k, {QUANTILES} FROM {ROADS} GROUP BY k ORDER BY k)""",
    "percentiles-hourly": f"""
        SELECT k, toDateTime(w * 3600), round(q[1], 3), round(q[2], 3)
        FROM {by_road(HOUR, QUANTILES)}""",
    "spreads-hourly": f"""
        SELECT k, toDateTime(w * 3600), if(isNaN(s), NULL, round(s, 3))
        FROM {by_road(HOUR, "stddevSamp(toFloat64(v)) AS s")}""",
    "top-hourly": f"""
        SELECT k, toDateTime(w * 3600), 1, {PLACE_TIME}, -bitShiftRight(p, 33) / 1000
        FROM {by_road(HOUR, f"min({place()}) AS p")}""",
    "profile": means(
        labels="intDiv(w, 96) + 1, formatDateTime(toDateTime(w * 900), '%R')",
        slot=f"({QUARTER} + 288) % 672",
    ),
    "overlapping": f"""
        SELECT k, toDateTime(start * 900), round(sum(s) / sum(n), 3) FROM (
            SELECT k, {QUARTER} AS w, sum(v) AS s, count() AS n FROM {ROADS} GROUP BY k, w)
        ARRAY JOIN range(toUInt32(w - 3), w + 1) AS start GROUP BY k, start ORDER BY k, start""",
    "sessions": f"""
        SELECT k, toDateTime(bitShiftRight(s[1], 32)), toDateTime(bitShiftRight(s[-1], 32)),
            length(s), round(arrayAvg(x -> reinterpretAsFloat32(toUInt32(x)), s), 3)
        FROM (
            SELECT k, arraySort(groupArray(
                bitShiftLeft(toUInt64(t), 32) + reinterpretAsUInt32(v))) AS readings
            FROM {ROADS} GROUP BY k ORDER BY k)
        ARRAY JOIN arraySplit((x, pause) -> pause > 120, readings,
            arrayDifference(arrayMap(x -> bitShiftRight(x, 32), readings))) AS s""",
    "sort": f"SELECT line FROM {TEMPERATURES} ORDER BY toInt64({YEAR}) * {2**51} + {place()}",
    "sort-by-time": f"SELECT line FROM {TEMPERATURES} ORDER BY toInt64(t)",
    "sort-roads": f"SELECT line FROM {ROADS} ORDER BY toInt64(k) * {2**51} + {place()}",
}


def statement(job: str, source: str, output: str) -> str:
    form = "LineAsString" if job.startswith("sort") else "JSONEachRow" if "json" in job else "CSV"
    query = QUERIES[job].replace("$source", quoted(source))
    blocks = "SETTINGS max_block_size = 1000000" if job.startswith("sort") else ""
    return f"{query} {blocks} INTO OUTFILE {quoted(output)} FORMAT {form}"


def connect() -> Runner:
    start: Callable[[], Any] = Session  # chdb has no type annotations
    session = start()
    session.query(f"SET {SETTINGS}")
    return lambda job, source, output: session.query(statement(job, source, output))
