"""Times whole processes, and keeps the generated logs."""

import hashlib
import os
import shutil
import statistics
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Usage:
    wall: float
    cpu: float
    peak_bytes: float
    output_bytes: float
    # The wall times of the rounds that it is the median of.
    walls: Sequence[float] = ()

    def __str__(self) -> str:
        spread = f" ({min(self.walls):.2f} to {max(self.walls):.2f})" if len(self.walls) > 1 else ""
        return f"{self.wall:.2f} s{spread}, {self.cpu:.2f} s of CPU"


def files_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file())


def digest_of(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in files_in(folder):
        with path.open("rb") as file:
            digest.update(path.name.encode() + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


class Bench:
    """Commands run in an empty folder, `scratch`, which keeps what the last one wrote."""

    def __init__(self, folder: Path, make_log: Path, rounds: int) -> None:
        self.folder = folder
        self.scratch = folder / "scratch"
        self.make_log = make_log
        self.rounds = rounds

    def log(self, events: int, shape: str = "usual", form: str = "csv") -> Path:
        """Made once, and read through so that it starts in the page cache."""
        path = self.folder / f"{shape}-{events}.{form}"
        if not path.exists():
            self.folder.mkdir(parents=True, exist_ok=True)
            partial = path.with_suffix(".partial")
            with partial.open("wb") as file:
                subprocess.run([self.make_log, str(events), shape, form], stdout=file, check=True)
                os.fsync(file.fileno())
            partial.rename(path)
        with path.open("rb") as log:
            while log.read(1 << 24):
                pass
        return path

    def clear(self) -> None:
        shutil.rmtree(self.scratch, ignore_errors=True)
        self.scratch.mkdir(parents=True)

    def once(self, command: Command) -> Usage:
        self.clear()
        started = time.perf_counter()
        child = subprocess.Popen(command, cwd=self.scratch, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
        _, status, used = os.wait4(child.pid, 0)
        wall = time.perf_counter() - started
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode != 0:
            raise subprocess.CalledProcessError(child.returncode, command)
        written = sum(path.stat().st_size for path in files_in(self.scratch))
        return Usage(wall, used.ru_utime + used.ru_stime, used.ru_maxrss * 1024, written)

    def side_by_side(self, *commands: Command, rounds: int | None = None) -> list[Usage]:
        """The medians of each command. They take turns, so that a noisy spell falls on all alike."""
        turns = [[self.once(command) for command in commands] for _ in range(rounds or self.rounds)]
        return [
            Usage(
                statistics.median(run.wall for run in runs),
                statistics.median(run.cpu for run in runs),
                statistics.median(run.peak_bytes for run in runs),
                statistics.median(run.output_bytes for run in runs),
                [run.wall for run in runs],
            )
            for runs in zip(*turns, strict=True)
        ]
