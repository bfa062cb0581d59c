"""The benchmark's inputs, made by generate.c and kept between runs."""

import hashlib
import shutil
import subprocess
from collections.abc import Callable
from compression import gzip, zstd
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from bench.programs import program

COMPRESSORS: dict[str, Callable[..., Any]] = {
    ".gz": partial(gzip.open, compresslevel=6),
    ".zst": zstd.open,
}


@dataclass(frozen=True)
class Input:
    name: str
    recipe: str  # generate.c's shape and settings
    rows: int
    keys: int = 0  # only where the number of keys shrinks with the rows
    files: int = 1
    compression: str = ""
    scales: bool = True

    def packed(self, name: str, files: int = 1, compression: str = "") -> Input:
        """The same rows, cut into a folder of files or compressed."""
        return replace(self, name=name, files=files, compression=compression)


@dataclass(frozen=True)
class Store:
    """A folder of inputs, each made when it is first asked for."""

    folder: Path
    scale: float
    seed: int

    def rows(self, source: Input) -> int:
        return self._scaled(source.rows) if source.scales else source.rows

    def path(self, source: Input) -> Path:
        arguments = [*source.recipe.split(), f"rows={self.rows(source)}", f"seed={self.seed}"]
        if source.keys:
            arguments.append(f"keys={self._scaled(source.keys)}")
        # A changed recipe gets a new name, so that a stale file is never timed.
        stamp = hashlib.sha256(repr((arguments, source.files)).encode()).hexdigest()[:6]
        suffix = f".csv{source.compression}" if source.files == 1 else ""
        path = self.folder / f"{source.name}-{stamp}{suffix}"
        if not path.exists():
            self._make(source, arguments, path)
        return path

    def _scaled(self, count: int) -> int:
        return max(2, round(count * self.scale))

    def _make(self, source: Input, arguments: list[str], path: Path) -> None:
        print(f"generating {path}", flush=True)
        draft = path.with_name(f"{path.name}.draft")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(parents=True)
        whole = draft / "whole"
        with whole.open("wb") as file:
            subprocess.run([program("generate"), *arguments], stdout=file, check=True)
        if source.files == 1:
            _compress(whole, source.compression).rename(path)
            draft.rmdir()
            return
        pieces = f"--number=l/{self._scaled(source.files)}"
        split = ["split", pieces, "-d", "--additional-suffix=.csv", str(whole), f"{draft}/"]
        subprocess.run(split, check=True)
        whole.unlink()
        for piece in list(draft.iterdir()):
            _compress(piece, source.compression)
        draft.rename(path)


def _compress(plain: Path, compression: str) -> Path:
    if not compression:
        return plain
    packed = plain.with_name(plain.name + compression)
    with plain.open("rb") as reader, COMPRESSORS[compression](packed, "wb") as writer:
        shutil.copyfileobj(reader, writer)
    plain.unlink()
    return packed


# About 1 GB each.
TEMPERATURES = Input("temperatures", "temperatures", 40_000_000)
TEMPERATURES_GZIP = TEMPERATURES.packed("temperatures", compression=".gz")
NAMES = Input("names", "names keys=400", 80_000_000)
ROADS = Input("roads", "roads keys=2000 order=nearly", 32_000_000)
ROADS_RANDOM = Input("roads-random", "roads keys=20000 pace=12", 32_000_000)
ROADS_MONTH = Input("roads-month", "roads keys=500 pace=96 order=nearly", 32_000_000)
ROADS_FIVE = Input("roads-five", "roads keys=2000 order=nearly columns=5", 21_000_000)
STATIONS = Input("stations", "stations", 8_000_000)

# About 250 MB each.
WEATHER = Input("weather", "temperatures", 9_000_000)
WEATHER_SORTED = Input("weather-sorted", "temperatures order=sorted", 9_000_000)
WEATHER_REVERSED = Input("weather-reversed", "temperatures order=reversed", 9_000_000)
WEATHER_RISING = Input("weather-rising", "temperatures order=sorted rising=1", 8_000_000)
WEATHER_GZIPS = WEATHER.packed("weather-gzips", files=200, compression=".gz")
WEATHER_ZSTD = WEATHER.packed("weather", compression=".zst")
NAMES_10K = Input("names-10k", "names keys=10000", 15_000_000)
NAMES_10M = Input("names-10m", "ids", 18_000_000, keys=10_000_000)
NAMES_LONG = Input("names-long", "names keys=5000 width=100", 2_400_000)
TRAFFIC = Input("traffic", ROADS.recipe, 8_000_000)
TRAFFIC_FILES = TRAFFIC.packed("traffic-files", files=10_000)
TRAFFIC_WIDE = Input("traffic-wide", "roads keys=200 order=nearly columns=118", 420_000)
TRAFFIC_SPARSE = Input("traffic-sparse", "roads keys=20000 pace=3", 8_000_000)
TRAFFIC_SKEWED = Input("traffic-skewed", "roads keys=2000 pace=1 skew=90", 8_000_000)

NINE_ROWS = Input("nine-rows", "temperatures", 9, scales=False)
TRAFFIC_10MB = Input("traffic-10mb", ROADS.recipe, 340_000, scales=False)
TEMPERATURES_10GB = Input("temperatures-10gb", "temperatures", 400_000_000)


def traffic_form(form: str) -> Input:
    """TRAFFIC's readings, spelt another way."""
    return replace(TRAFFIC, name=f"traffic-{form}", recipe=f"{TRAFFIC.recipe} form={form}")
