"""DuckDB's queries."""

import duckdb

from bench.peers import ROADS_WANTED, WIDE_COLUMNS, WIDE_VALUE, ZONE, Runner, quoted

PLAIN = "header=false, quote='', escape=''"


def scan(columns: str, delimiter: str = ",", dialect: str = PLAIN) -> str:
    schema = ", ".join("{}: '{}'".format(*column.split()) for column in columns.split(","))
    return (
        f"read_csv($source, auto_detect=false, strict_mode=false, delim='{delimiter}', {dialect}, columns={{{schema}}})"
    )


def roads(values: int = 1, value: int = 0) -> str:
    names = ["v" if i == value else f"v{i}" for i in range(values)]
    return scan("k INT, t TIMESTAMP, " + ", ".join(f"{name} DOUBLE" for name in names))


def place(value: str, time: str) -> str:
    return f"(-{value} * 1000)::BIGINT * {2**33} + epoch_ms({time}) // 1000 + {2**32}"


TEMPERATURES = scan("t TIMESTAMP, v VARCHAR", "\t")
DEGREES = "v[:-3]::DOUBLE"
PLACE = place(DEGREES, "t")
PLACE_TIME = f"epoch_ms(((p & {2**33 - 1}) - {2**32}) * 1000)"
STATIONS = scan(
    "k VARCHAR, n VARCHAR, a VARCHAR, o VARCHAR, e VARCHAR, t DATE, r VARCHAR, v DOUBLE, m VARCHAR",
    dialect="header=true, quote='\"', escape='\"'",
)
QUARTER = "epoch_ms(t) // 900000"


def top(n: int, groups: str, places: str, time: str = PLACE_TIME) -> str:
    return f"""
        SELECT {groups}, rank, {time}, -(p >> 33) / 1000 FROM (
            SELECT {groups}, unnest(range(1, len(best) + 1)) AS rank, unnest(best) AS p FROM (
                SELECT {groups}, min(p, {n}) AS best FROM ({places}) GROUP BY ALL
                ORDER BY {groups}))"""


def means(source: str = roads(), where: str = "true", window: str = "epoch_ms(w * 900000)") -> str:
    return f"""
        SELECT k, {window} AS start, round(m, 3) AS mean FROM (
            SELECT k, {QUARTER} AS w, avg(v) AS m FROM {source} WHERE {where} GROUP BY ALL)
        ORDER BY k, w"""


def percentiles(groups: str) -> str:
    return f"""
        SELECT * EXCLUDE q, round(q[1], 3), round(q[2], 3) FROM (
            SELECT {groups}, quantile_cont(v, [0.5, 0.85]) AS q FROM {roads()} GROUP BY ALL)
        ORDER BY ALL"""


NAMES = f"""
    SELECT k, min(v), round(avg(v), 3), max(v) FROM {scan("k VARCHAR, v DOUBLE", ";")}
    GROUP BY k ORDER BY k"""
FIVE = ", ".join(f"min({v}), round(avg({v}), 3), max({v})" for v in ["v", "v1", "v2", "v3", "v4"])

QUERIES = {
    "hottest": top(
        10,
        "y",
        f"""SELECT year(d) AS y, p FROM (
                SELECT t::DATE AS d, min({PLACE}) AS p FROM {TEMPERATURES} GROUP BY d)""",
    ),
    "top": top(10, "y", f"SELECT year(t) AS y, {PLACE} AS p FROM {TEMPERATURES}"),
    "top-many": top(100_000, "y", f"SELECT date_trunc('decade', t) AS y, {PLACE} AS p FROM {TEMPERATURES}"),
    "stations": top(
        3,
        "k, y",
        f"SELECT k, year(t) AS y, {place('v', 't')} AS p FROM {STATIONS} WHERE v IS NOT NULL",
        time=f"{PLACE_TIME}::DATE",
    ),
    "names": NAMES,
    "means": means(),
    "means-json": means(),
    "means-wide": means(roads(WIDE_COLUMNS - 2, WIDE_VALUE - 3)),
    "means-of-roads": means(where=f"k IN {ROADS_WANTED}"),
    "means-of-slow": means(where="v < 30"),
    "means-zoned": means(window="to_timestamp(w * 900)"),
    "five": f"""
        SELECT k, epoch_ms(w * 900000), * EXCLUDE (k, w) FROM (
            SELECT k, {QUARTER} AS w, {FIVE} FROM {roads(5)} GROUP BY k, w)
        ORDER BY k, w""",
    "percentiles": percentiles("k"),
    "percentiles-hourly": percentiles("k, date_trunc('hour', t)"),
    "spreads-hourly": f"""
        SELECT k, date_trunc('hour', t), round(stddev_samp(v), 3) FROM {roads()}
        GROUP BY ALL ORDER BY ALL""",
    "top-hourly": f"""
        SELECT k, w, 1, {PLACE_TIME}, -(p >> 33) / 1000 FROM (
            SELECT k, date_trunc('hour', t) AS w, min({place("v", "t")}) AS p FROM {roads()} GROUP BY ALL)
        ORDER BY k, w""",
    "profile": f"""
        SELECT k, w // 96 + 1, strftime(epoch_ms(w * 900000), '%H:%M'), round(m, 3) FROM (
            SELECT k, ({QUARTER} + 288) % 672 AS w, avg(v) AS m FROM {roads()} GROUP BY ALL)
        ORDER BY k, w""",
    "overlapping": f"""
        SELECT k, epoch_ms((w - back) * 900000), round(sum(s) / sum(n), 3)
        FROM (SELECT k, {QUARTER} AS w, sum(v) AS s, count(*) AS n FROM {roads()} GROUP BY ALL),
            range(4) AS shifts(back)
        GROUP BY k, w - back ORDER BY k, w - back""",
    # No session ends within a slot as long as the pause, so the windows run over slots, not rows.
    "sessions": f"""
        WITH slots AS (
            SELECT k, min(t) AS a, max(t) AS b, count(*) AS n, sum(v) AS s FROM {roads()}
            GROUP BY k, epoch_ms(t) // 120000),
        marked AS (
            SELECT *, a > lag(b) OVER (PARTITION BY k ORDER BY a) + INTERVAL 2 MINUTE AS opens
            FROM slots),
        numbered AS (
            SELECT *, sum(coalesce(opens, true)::INT)
                OVER (PARTITION BY k ORDER BY a ROWS UNBOUNDED PRECEDING) AS session
            FROM marked)
        SELECT k, min(a), max(b), sum(n), round(sum(s) / sum(n), 3) FROM numbered
        GROUP BY k, session ORDER BY k, session""",
    "sort": f"""
        SELECT t, d || '°C' FROM (
            SELECT t, v[:-3]::DECIMAL(4, 1) AS d FROM {TEMPERATURES}
            ORDER BY year(t)::SMALLINT, d DESC, t)""",
    "sort-by-time": f"SELECT * FROM {TEMPERATURES} ORDER BY t",
    "sort-roads": f"SELECT * FROM {roads()} ORDER BY k, v DESC, t",
}
CSV = "HEADER false"
TABS = f"{CSV}, DELIMITER '\t'"
FORMATS = {"sort": TABS, "sort-by-time": TABS, "means-json": "FORMAT json"}


def statement(job: str, source: str, output: str) -> str:
    query = QUERIES[job].replace("$source", quoted(source))
    zone = f"SET TimeZone = '{ZONE}';" if job == "means-zoned" else ""
    return f"{zone} COPY ({query}) TO {quoted(output)} ({FORMATS.get(job, CSV)})"


def connect() -> Runner:
    connection = duckdb.connect()
    connection.execute("SET enable_progress_bar = false")
    return lambda job, source, output: connection.execute(statement(job, source, output))
