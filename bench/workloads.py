"""What the benchmark runs, and each workload's targets."""

from dataclasses import dataclass, replace
from enum import Enum

from bench import inputs
from bench.inputs import Input
from bench.peers import ROADS_WANTED, WIDE_VALUE, ZONE

MIB = 2**20
MAX_SERIAL_SHARE = 0.05  # of the time, for any one phase, in the workloads that run with --counters

# The likely winner goes first, so that the others can be cut off early.
CLICKHOUSE_FIRST = ("clickhouse", "polars", "duckdb")
POLARS_FIRST = ("polars", "clickhouse", "duckdb")
DUCKDB_FIRST = ("duckdb", "clickhouse", "polars")
DUCKDB_COMMAND = ("duckdb-cli",)


class Ratio(Enum):
    """How a workload's time is set against its rival's, which is a peer or a baseline."""

    SPEEDUP = "speed-up"
    PER_BYTE = "cost per byte"
    PER_ROW = "cost per row"


class Check(Enum):
    """What a workload's answer is compared with."""

    PEERS = "the answer of every peer that finished"
    BASELINE = "the baseline's bytes"
    RANKED = "the input's rows, by year and falling value"
    SORTED = "the input's rows, by year, falling value and time"


@dataclass(frozen=True)
class Workload:
    name: str
    title: str
    source: Input
    command: str  # under the build folder, and without the input
    job: str = ""  # the peers' query
    target: float = 0  # the least speed-up or the greatest cost; 0 for none
    memory: int = 0  # the most bytes resident; 0 for no target
    peers: tuple[str, ...] = CLICKHOUSE_FIRST
    baseline: Workload | None = None  # the rival, in place of peers
    ratio: Ratio = Ratio.SPEEDUP
    check: Check = Check.PEERS
    piped: bool = False
    kernels: str = ""  # KEYFOLD_CPU
    huge: bool = False  # timed once, and its input not kept

    @property
    def writes_parts(self) -> bool:
        return self.command.startswith("examples/")


HOTTEST = "keyfold top --per year --one-per day"
EXTREMES = "keyfold stats --stat min,mean,max"
MEANS = "keyfold stats --per 15m --stat mean"
SORT = "keyfold sort --per year --order value:desc,time"
SORT_256M = f"{SORT} --memory 256M"
BY_TIME = "keyfold sort --order time"
ROLES = "-k 1 -t 2 -v 3"

# fmt: off
HEADLINE = [
    Workload("hottest", "Ten hottest days a year, 40M rows",
             inputs.TEMPERATURES, HOTTEST, "hottest", 10, 32 * MIB),
    Workload("names", "min, mean, max of `name;value`, 80M rows, 400 names",
             inputs.NAMES, EXTREMES, "names", 10, 32 * MIB, POLARS_FIRST),
    Workload("roads", "15-minute means, 32M rows nearly in time order, 1.1M windows",
             inputs.ROADS, MEANS, "means", 6, 192 * MIB, POLARS_FIRST),
    Workload("roads-random", "15-minute means, 32M rows in random order, 10M windows",
             inputs.ROADS_RANDOM, MEANS, "means", 5, 1024 * MIB),
    Workload("stations", "Top 3 per station and year, 9 quoted columns, 8M rows",
             inputs.STATIONS, "keyfold top -k STATION -t DATE -v TMAX --per year -n 3",
             "stations", 5, 64 * MIB, DUCKDB_FIRST),
    Workload("sort", "Sort 40M rows by year, value down, time",
             inputs.TEMPERATURES, SORT, "sort", 5, 1_800_000_000),
    Workload("sort-256m", "The same sort under `--memory 256M`",
             inputs.TEMPERATURES, SORT_256M, "sort", 4, 256 * MIB),
    Workload("gzip", "Hottest days from one gzip file, 40M rows",
             inputs.TEMPERATURES_GZIP, HOTTEST, "hottest", 2, 64 * MIB),
    Workload("nine-rows", "Nine rows, start to exit",
             inputs.NINE_ROWS, HOTTEST, "hottest", 10, peers=DUCKDB_COMMAND),
]

EXAMPLES = [
    Workload("example-hottest", "`examples/hottest.c`, 40M rows, against the peers' sort",
             inputs.TEMPERATURES, "examples/hottest", "sort", 1, check=Check.RANKED),
    Workload("example-road-speed", "`examples/road_speed.c`, 32M rows, against the peers' means",
             inputs.ROADS, "examples/road_speed", "means"),
]

ANALYSIS = [replace(workload, target=3) for workload in [
    Workload("percentiles", "Median and p85 per road and hour, 32M rows",
             inputs.ROADS, "keyfold stats --per hour --stat median,p85", "percentiles-hourly",
             peers=DUCKDB_FIRST),
    Workload("profile", "Weekday by quarter-hour profile, 500 roads, 32M rows",
             inputs.ROADS_MONTH, "keyfold stats -k 1,@weekday,@clock:15m -t 2 -v 3 --stat mean",
             "profile", peers=POLARS_FIRST),
    Workload("overlapping", "Hourly means every 15 minutes, 32M rows",
             inputs.ROADS, "keyfold stats --per 1h --every 15m --stat mean", "overlapping"),
    Workload("sessions", "Sessions split by 2-minute pauses, 32M rows",
             inputs.ROADS, "keyfold stats --session 2m --stat count,mean", "sessions",
             peers=POLARS_FIRST),
    Workload("zoned", "15-minute means in a zone, across a clock change, 32M rows",
             inputs.ROADS, f"{MEANS} --input-tz UTC --tz {ZONE}", "means-zoned"),
    Workload("five-values", "min, mean, max of five columns per 15 minutes, 21M rows",
             inputs.ROADS_FIVE, f"{EXTREMES} -k 1 -t 2 -v 3,4,5,6,7 --per 15m", "five",
             peers=POLARS_FIRST),
]]

CLEAN = Workload("clean", "A plain file of 8M speeds, for comparison", inputs.TRAFFIC, f"{MEANS} {ROLES}", "means")

CLIFFS = [replace(workload, target=2) for workload in [
    CLEAN,
    Workload("keys-10k", "10,000 keys", inputs.NAMES_10K, EXTREMES, "names"),
    Workload("keys-10m", "10M keys", inputs.NAMES_10M, EXTREMES, "names"),
    Workload("long-keys", "100-byte keys that share a prefix",
             inputs.NAMES_LONG, EXTREMES, "names"),
    Workload("wide", "120 columns",
             inputs.TRAFFIC_WIDE, f"{MEANS} -k 1 -t 2 -v {WIDE_VALUE}", "means-wide",
             peers=POLARS_FIRST),
    Workload("sorted-top", "Hottest days, input in time order",
             inputs.WEATHER_SORTED, HOTTEST, "hottest"),
    Workload("reversed-top", "Hottest days, input reversed",
             inputs.WEATHER_REVERSED, HOTTEST, "hottest"),
    Workload("sorted-sort", "Sort of sorted input",
             inputs.WEATHER_SORTED, BY_TIME, "sort-by-time"),
    Workload("reversed-sort", "Sort of reversed input",
             inputs.WEATHER_REVERSED, BY_TIME, "sort-by-time"),
    Workload("rising", "Top 10 of rising values",
             inputs.WEATHER_RISING, "keyfold top --per year", "top"),
    Workload("top-100000", "`-n 100000` per decade",
             inputs.WEATHER, "keyfold top --per 10y -n 100000", "top-many", peers=POLARS_FIRST),
    Workload("skewed-median", "Median and p85, one group with 90% of the rows",
             inputs.TRAFFIC_SKEWED, "keyfold stats --stat median,p85", "percentiles",
             peers=POLARS_FIRST),
    Workload("small-medians", "Median and p85 of 2.5M small groups, in random order",
             inputs.TRAFFIC_SPARSE, "keyfold stats --per hour --stat median,p85",
             "percentiles-hourly"),
    Workload("small-spreads", "Standard deviation of 2.5M small groups",
             inputs.TRAFFIC_SPARSE, "keyfold stats --per hour --stat stddev", "spreads-hourly"),
    Workload("small-tops", "The highest reading of 2.5M small groups",
             inputs.TRAFFIC_SPARSE, "keyfold top --per hour -n 1", "top-hourly"),
    Workload("skewed-sort", "Sort, one group with 90% of the rows",
             inputs.TRAFFIC_SKEWED, "keyfold sort --order value:desc,time", "sort-roads"),
    Workload("small-files", "10,000 small files", inputs.TRAFFIC_FILES, MEANS, "means"),
    Workload("gzip-files", "200 gzip files", inputs.WEATHER_GZIPS, HOTTEST, "hottest"),
    Workload("zstd", "One zstd file", inputs.WEATHER_ZSTD, HOTTEST, "hottest"),
    Workload("pipe", "A pipe from `cat`", inputs.TRAFFIC, MEANS, "means", piped=True),
    Workload("where-key", "`--where` on the key, keeping 3 roads of 2,000", inputs.TRAFFIC,
             f"{MEANS} --where 1={'|'.join(map(str, ROADS_WANTED))}", "means-of-roads"),
    Workload("where-value", "`--where` on the value",
             inputs.TRAFFIC, f"{MEANS} --where 3<30", "means-of-slow"),
    Workload("10mb", "A 10 MB file", inputs.TRAFFIC_10MB, MEANS, "means", peers=POLARS_FIRST),
    Workload("json", "JSON output", inputs.TRAFFIC, f"{MEANS} --format jsonl", "means-json"),
]]

FORMS = [
    Workload(f"form-{form}", title, inputs.traffic_form(form), CLEAN.command, target=target,
             baseline=CLEAN, ratio=Ratio.PER_BYTE, check=Check.BASELINE)
    for form, title, target in [
        ("crlf", "CRLF", 1.5),
        ("quoted", "Every field quoted", 1.5),
        ("day-first", "Day-first dates", 1.5),
        ("compact", "Compact dates", 1.5),
        ("comma", "Decimal commas", 1.5),
        ("missing", "5% missing values", 1.5),
        ("twelve-hour", "AM and PM", 1.5),
        ("seven-places", "Values with seven decimals", 1.5),
        ("unpadded", "Unpadded dates", 3),
        ("long", "17-digit values", 3),
    ]
]

LARGE = [
    Workload("sort-10gb", "Sort 400M rows under `--memory 256M`",
             inputs.TEMPERATURES_10GB, SORT_256M, target=1.5, memory=256 * MIB,
             baseline=next(workload for workload in HEADLINE if workload.name == "sort-256m"),
             ratio=Ratio.PER_ROW, check=Check.SORTED, huge=True),
]
# fmt: on


def on_two_threads(workload: Workload) -> Workload:
    one = replace(workload, name="1 thread", command=f"{workload.command} --threads 1")
    return Workload(
        f"threads-{workload.name}",
        workload.title,
        workload.source,
        f"{workload.command} --threads 2 --counters",
        target=1.8,
        baseline=one,
        check=Check.BASELINE,
    )


def on_avx2(workload: Workload) -> Workload:
    target = round(workload.target * 0.6, 1)
    return replace(workload, name=f"avx2-{workload.name}", target=target, kernels="avx2")


GROUPS = {
    "headline": HEADLINE,
    "avx2": [on_avx2(workload) for workload in HEADLINE],
    "examples": EXAMPLES,
    "threads": [on_two_threads(workload) for workload in HEADLINE[:6]],
    "analysis": ANALYSIS,
    "cliffs": CLIFFS,
    "forms": FORMS,
    # Last, because it pushes every other input out of the page cache.
    "large": LARGE,
}
