"""Starts the roles by hand and carries their frames, to try many small cases quickly. This tests no engine."""

import random
import struct
import subprocess
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

HEADER = struct.Struct(">IcII")
RANGE = struct.Struct(">QQ")


class RoleError(Exception):
    """A role ended with FAILURE. The text is its status, message and hint."""


@dataclass(frozen=True)
class Frame:
    kind: bytes
    number: int
    body: bytes

    def packed(self):
        return HEADER.pack(5, self.kind, self.number, len(self.body)) + self.body


def unpacked(stream):
    while stream:
        _, kind, number, size = HEADER.unpack_from(stream)
        yield Frame(kind, number, stream[HEADER.size : HEADER.size + size])
        stream = stream[HEADER.size + size :]


class Job:
    """A planned job on shared paths."""

    def __init__(self, program, arguments, folder: Path):
        self.program, self.folder = program, folder
        folder.mkdir()
        (folder / "bundle").mkdir()
        (folder / "bundle/zoneinfo").symlink_to("/usr/share/zoneinfo")
        words = [Path.cwd(), "", program.path, *arguments, "--engine", "hadoop"]
        (folder / "arguments").write_text("".join(f"{word}\0" for word in words))
        *self.inputs, parts = self.play("plan")
        self.parts = max(parts.number, 1)

    def play(self, role, frames=()):
        done = subprocess.run(
            [self.program.path, "--cluster-role", role, self.folder],
            input=b"".join(frame.packed() for frame in frames),
            capture_output=True,
            check=True,
        )
        *output, verdict = unpacked(done.stdout)
        if verdict.kind != b"E":
            raise RoleError(verdict.body.decode())
        return output

    def ranges(self, split):
        for source in self.inputs:
            first_row, size = RANGE.unpack_from(source.body)
            starts = range(first_row, size, split) if source.body[RANGE.size] and first_row < size else [first_row]
            for start, end in pairwise([*starts, size]):
                yield Frame(b"R", source.number, RANGE.pack(start, end))

    def map(self, split):
        return [*self.play("map", [share]) for share in self.ranges(split)]

    def reduce(self, part, frames):
        output = self.play("reduce", [frame for frame in frames if frame.number == part])
        return b"".join(frame.body for frame in output if frame.kind == b"D")

    def run(self, split):
        frames = self.map(split)
        random.Random(split).shuffle(frames)
        return [self.reduce(part, frames) for part in range(self.parts)]
