"""Results as text, Markdown and JSON."""

import json
import os
import platform
import re
from datetime import date
from importlib.metadata import version
from pathlib import Path

from bench.runner import Result
from bench.timing import Timing
from bench.workloads import MIB, Ratio

PEER_NAMES = {
    "clickhouse": "ClickHouse",
    "duckdb": "DuckDB",
    "duckdb-cli": "DuckDB",
    "polars": "Polars",
}
LINE = "{:<20} {:>9} {:>9} {:>9}  {:<20} {:>6} {:>6}  {}"
HEADING = LINE.format("workload", "keyfold", "memory", "at most", "against", "ratio", "target", "")


def cpu_field(name: str) -> str:
    found = re.search(rf"^{name}\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return found[1] if found else ""


def has_avx512() -> bool:
    return "avx512_vbmi2" in cpu_field("flags").split()


def setting(scale: float, seed: int) -> str:
    """The machine, the peers' versions and the inputs, in a sentence or two."""
    vectors = "AVX-512" if has_avx512() else "AVX2" if "avx2" in cpu_field("flags") else ""
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    machine = [
        f"{len(os.sched_getaffinity(0))} cores of {cpu_field('model name') or platform.machine()}",
        *([f"with {vectors}"] if vectors else []),
    ]
    return (
        f"Measured on {date.today()}: {' '.join(machine)}, {memory:.0f} GiB of memory. "
        f"DuckDB {version('duckdb')}, ClickHouse from chdb-core {version('chdb-core')}, "
        f"Polars {version('polars')}. Seed {seed}, scale {scale:g}."
    )


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.1f} ms" if seconds < 0.1 else f"{seconds:.2f} s"


def size(memory: int) -> str:
    return f"{memory / MIB:.0f} MiB" if memory else ""


def rival(timing: Timing) -> str:
    cut_off = timing.tool in PEER_NAMES and not timing.answer
    name = PEER_NAMES.get(timing.tool, timing.tool)
    return f"{name} {'>' if cut_off else ''}{duration(timing.seconds)}"


def verdict(result: Result) -> str:
    if result.error:
        return "FAILED"
    if result.misses:
        return f"missed ({', '.join(result.misses)})"
    return "met" if result.ratio and result.workload.target else ""


def cells(result: Result) -> list[str]:
    workload, ours = result.workload, result.keyfold
    bound = "≥" if workload.ratio is Ratio.SPEEDUP else "≤"
    return [
        duration(ours.seconds) if ours else "",
        size(ours.memory) if ours else "",
        size(workload.memory),
        rival(result.rivals[0]) if result.rivals else "",
        f"{result.ratio:.2f}x" if result.ratio else "",
        f"{bound}{workload.target:g}x" if workload.target else "",
        verdict(result),
    ]


def disk_note(result: Result) -> str:
    if not result.keyfold or not result.ratio_without_disk:
        return ""
    return (
        f"Of that time, {duration(result.keyfold.disk_seconds)} was spent waiting for the disk. "
        f"Without it, the cost per row is {result.ratio_without_disk:.2f}x, to which the target applies."
    )


def serial_note(result: Result) -> str:
    share = result.keyfold.serial_share if result.keyfold else None
    return "" if share is None else f"{share:.0%} in the longest serial phase"


def text(result: Result) -> str:
    peers = [f"{rival(peer)} {size(peer.memory)}".strip() for peer in result.rivals if peer.tool in PEER_NAMES]
    notes = [", ".join(peers), serial_note(result), disk_note(result), result.error]
    line = LINE.format(result.workload.name, *cells(result)).rstrip()
    return "\n    ".join([line, *filter(None, notes)])


def markdown(results: list[Result]) -> str:
    last = results[-1].workload
    against = "Baseline" if last.baseline else "Fastest peer"
    ratio = last.ratio.value.capitalize()
    header = ["Name", "Workload", "keyfold", "Memory", "At most", against, ratio, "Target", "Result", "Note"]
    body = [[f"`{each.workload.name}`", each.workload.title, *cells(each), serial_note(each)] for each in results]
    shown = [i for i in range(len(header)) if any(row[i] for row in body)]
    rows = [header, ["---"] * len(header), *body]
    table = "\n".join(f"| {' | '.join(row[i] for i in shown)} |" for row in rows)
    return "\n\n".join([table, *filter(None, map(disk_note, results))])


def weakest(results: list[Result]) -> str:
    leads = [(each.ratio, each.workload) for each in results if each.ratio and not each.workload.baseline]
    smallest = sorted(leads, key=lambda lead: lead[0])[:5]
    lines = [f"- {ratio:.2f}x: {workload.title} (`{workload.name}`)" for ratio, workload in smallest]
    missed = ", ".join(f"`{each.workload.name}`" for each in results if each.misses) or "none"
    return "\n".join(["The lowest speed-ups over the fastest peer:", "", *lines, "", f"Missed targets: {missed}."])


def fill_page(page: Path, sections: dict[str, str]) -> None:
    """Replaces what stands between each <!-- NAME --> and the next <!-- end -->."""

    def fill(found: re.Match[str]) -> str:
        name = found[1]
        return f"<!-- {name} -->\n{sections[name]}\n<!-- end -->" if name in sections else found[0]

    marked = re.compile(r"<!-- (\w+) -->\n.*?<!-- end -->", re.DOTALL)
    page.write_text(marked.sub(fill, page.read_text(encoding="utf-8")), encoding="utf-8")


def write_json(path: Path, where: str, groups: dict[str, list[Result]]) -> None:
    def timing(each: Timing) -> dict[str, object]:
        return {
            "tool": each.tool,
            "seconds": each.seconds,
            "peak_bytes": each.memory or None,
            "disk_seconds": round(each.disk_seconds, 2),
            "serial_share": each.serial_share,
            "cut_off": not each.memory,
        }

    results = [
        {
            "group": group,
            "name": result.workload.name,
            "command": result.workload.command,
            "keyfold": result.keyfold and timing(result.keyfold),
            "rivals": [timing(each) for each in result.rivals],
            "measure": result.workload.ratio.value,
            "ratio": result.ratio,
            "ratio_without_disk": result.ratio_without_disk,
            "target": result.workload.target or None,
            "memory_target": result.workload.memory or None,
            "missed": result.misses,
            "error": result.error or None,
        }
        for group, members in groups.items()
        for result in members
    ]
    path.write_text(json.dumps({"setting": where, "results": results}, indent=1) + "\n")
