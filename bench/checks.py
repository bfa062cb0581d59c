"""Checks that answers agree."""

import filecmp
import hashlib
import json
import subprocess
from pathlib import Path
from typing import NamedTuple

import duckdb

from bench.peers import quoted
from bench.programs import program
from bench.timing import Failure
from bench.workloads import Workload

# The peers compute these columns in floating point, so their third decimal may be one off.
ROUNDED = ("mean", "median", "p85", "stddev")
LAST_DIGIT = 0.0011


class Digest(NamedTuple):
    """What digest.c prints."""

    rows: int
    hash: int
    misplaced: int
    late: int


def digest(path: Path) -> Digest:
    with path.open("rb") as file:
        done = subprocess.run([program("digest")], stdin=file, capture_output=True, check=False)
    if done.returncode != 0:
        raise Failure(f"{path.name}: {done.stderr.decode().strip()}")
    return Digest(*map(int, done.stdout.split()))


def parts(answer: Path) -> list[Path]:
    return sorted(answer.glob("part-*")) if answer.is_dir() else [answer]


def check_order(source: Path, answer: Path, by_time: bool) -> None:
    """The answer holds the input's temperature rows, and each part of it is in order."""
    wanted = digest(source)
    got = Digest(*map(sum, zip(Digest(0, 0, 0, 0), *map(digest, parts(answer)), strict=True)))
    if (got.rows, got.hash % 2**64) != (wanted.rows, wanted.hash):
        raise Failure(f"the answer's {got.rows} rows are not the input's {wanted.rows}")
    if disorder := got.misplaced + by_time * got.late:
        raise Failure(f"{disorder} rows are out of order")


def checksum(path: Path) -> bytes:
    total = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(2**20):
            total.update(block)
    return total.digest()


def first_line(path: Path) -> str:
    with path.open(encoding="utf-8") as file:
        return file.readline().rstrip("\n")


def table(answer: Path, columns: int, header: bool) -> str:
    """A query for an answer's fields as text, named c0, c1 and so on."""
    paths = [part for part in parts(answer) if part.stat().st_size]
    if not paths:
        raise Failure(f"{answer.name} is empty")
    line = first_line(paths[0])
    listed = f"[{', '.join(quoted(str(path)) for path in paths)}]"
    if line.startswith("{"):
        fields = [f"json ->> {quoted(name)} AS c{i}" for i, name in enumerate(json.loads(line))]
        return f"SELECT {', '.join(fields)} FROM read_ndjson_objects({listed})"
    schema = ", ".join(f"c{i}: 'VARCHAR'" for i in range(columns))
    delimiter = "\t" if "\t" in line else ","
    return (
        f"SELECT * FROM read_csv({listed}, auto_detect=false, header={header},"
        f" delim='{delimiter}', quote='\"', columns={{{schema}}})"
    )


def same_field(i: int, name: str) -> str:
    """True for two spellings of one number, or of one time and offset (+01, +0100, +01:00)."""
    a, b = f"a.c{i}", f"b.c{i}"
    tolerance = LAST_DIGIT if name.endswith(ROUNDED) else 0
    return f"""CASE WHEN {a} IS NOT DISTINCT FROM {b} THEN true
        WHEN {a} LIKE '%+__:00' THEN {b} IN ({a}[:-4], {a}[:-4] || '00')
        ELSE abs(try_cast({a} AS DOUBLE) - try_cast({b} AS DOUBLE)) <= {tolerance} END"""


def column_names(workload: Workload, answer: Path) -> list[str]:
    if workload.writes_parts:
        return ["road", "window", "mean"]
    line = first_line(answer)
    return list(json.loads(line)) if line.startswith("{") else line.split(",")


def check_against(workload: Workload, answer: Path, peer: str, peers_answer: Path) -> None:
    """keyfold's answer has the peer's rows in the peer's order. A sort's has the same bytes."""
    if workload.job.startswith("sort"):
        if not filecmp.cmp(answer, peers_answer, shallow=False):
            raise Failure(f"the answer's bytes differ from those of {peer}")
        return
    names = column_names(workload, answer)
    ours = table(answer, len(names), header=not workload.writes_parts)
    if workload.writes_parts:
        ours += " ORDER BY c0::INT, c1"
    theirs = table(peers_answer, len(names), header=False)
    same = " AND ".join(same_field(i, name) for i, name in enumerate(names))
    query = f"""SELECT a.*, b.* FROM ({ours}) a POSITIONAL JOIN ({theirs}) b
        WHERE ({same}) IS NOT true LIMIT 1"""
    try:
        with duckdb.connect() as connection:
            connection.execute("SET enable_progress_bar = false")
            row = connection.execute(query).fetchone()
    except duckdb.Error as error:
        raise Failure(f"cannot compare the answer with that of {peer}: {error}") from error
    if row:
        raise Failure(f"keyfold has {row[: len(names)]} where {peer} has {row[len(names) :]}")
