"""Times the ten hottest days of each year on Hadoop and on Spark: keyfold, and each engine's own way.

Each contender also runs on a file of one row. That is the empty job, whose time is the engine's start-up.
"""

import argparse
import csv
import json
import os
import subprocess
import tempfile
import time
from decimal import Decimal
from pathlib import Path

HERE = Path(__file__).resolve().parent
KEYFOLD = (HERE.parent.parent / os.environ.get("KEYFOLD_BUILD", "build") / "keyfold").resolve()
QUESTION = ["top", "--quiet", "--per", "year", "--one-per", "day"]
RIVALS = {"keyfold-hadoop": "mapreduce", "keyfold-spark": "spark-sql"}
CONTENDERS = [*RIVALS.values(), *RIVALS]

type Answer = list[tuple[str, str, str, Decimal]]


def run(*command: object) -> str:
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(f"{command} failed:\n{done.stderr}")
    return done.stdout


def command_of(contender: str, scratch: Path) -> list[object]:
    """What the input and output are appended to."""
    if contender == "mapreduce":
        classes = scratch / "classes"
        run("hadoop", "com.sun.tools.javac.Main", "-d", classes, HERE / "HottestDays.java")
        run("jar", "cf", scratch / "job.jar", "-C", classes, ".")
        return ["hadoop", "jar", scratch / "job.jar", "HottestDays"]
    if contender == "spark-sql":
        return ["spark-submit", HERE / "hottest_days.py"]
    return [KEYFOLD, *QUESTION, "--parts", 3, "--engine", contender.removeprefix("keyfold-")]


def answer_in(text: str) -> Answer:
    rows = [row for row in csv.reader(text.splitlines()) if row[0] != "year"]
    return sorted((year, rank, when, Decimal(value)) for year, rank, when, value in rows)


def measure(contender: str, command: list[object], source: Path) -> float:
    target = f"hdfs:///{contender}-{time.monotonic_ns()}"
    start = time.monotonic()
    run(*command, f"hdfs:///{source.name}", *(["-o"] if contender in RIVALS else []), target)
    seconds = time.monotonic() - start
    if answer_in(run("hadoop", "fs", "-cat", f"{target}/part-*")) != answer_in(run(KEYFOLD, *QUESTION, source)):
        raise SystemExit(f"{contender} gave a wrong answer")
    return seconds


def report(times: dict[str, list[float]]) -> None:
    print("| Job | Whole | Empty | Difference | Ratio of differences | Ratio of wholes |\n|---|---|---|---|---|---|")
    for contender, (whole, empty) in times.items():
        ratios = "|"
        if RIVALS.get(contender) in times:
            rival_whole, rival_empty = times[RIVALS[contender]]
            ratios = f"{(rival_whole - rival_empty) / (whole - empty):.1f}x | {rival_whole / whole:.1f}x"
        print(f"| {contender} | {whole:.1f} s | {empty:.1f} s | {whole - empty:.1f} s | {ratios} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("temperatures", type=Path)
    parser.add_argument("--only", action="append", choices=CONTENDERS)
    parser.add_argument("--results", type=Path, help="keep the times in this file, with those of earlier runs")
    options = parser.parse_args()
    times = json.loads(options.results.read_text()) if options.results and options.results.exists() else {}

    with tempfile.TemporaryDirectory() as scratch:
        one_row = Path(scratch, "one-row.txt")
        with options.temperatures.open("rb") as file:
            one_row.write_bytes(file.readline())
        run("hadoop", "fs", "-put", options.temperatures, one_row, "/")
        for contender in options.only or CONTENDERS:
            command = command_of(contender, Path(scratch))
            # The first job also warms the daemons up, which must not count as an empty job's cost.
            empty = min(measure(contender, command, one_row) for _ in range(2))
            times[contender] = [measure(contender, command, options.temperatures), empty]
    if options.results:
        options.results.write_text(json.dumps(times))
    report(times)


if __name__ == "__main__":
    main()
