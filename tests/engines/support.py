"""What the tests on real Spark share."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import spark_cluster

ROOT = Path(__file__).parents[2]
BUILD = Path(os.environ.get("TIDELINE_BUILD", ROOT / "build")).absolute()
WORKER = BUILD / "tideline-worker"


def tideline(*words: str | Path, check: bool = True, worker: str = "") -> subprocess.CompletedProcess[str]:
    environment = {"TIDELINE_WORKER": worker} if worker else {}
    done = subprocess.run(
        [BUILD / "tideline", *words], capture_output=True, text=True, env=os.environ | environment, check=False
    )
    if check and done.returncode != 0:
        raise AssertionError(f"tideline {words} exited with {done.returncode}:\n{done.stderr[-6000:]}")
    return done


def lines_of(table: Path) -> list[bytes]:
    """A table's lines in sorted order, whether it is one file or parts. Each part of a CSV table has the header."""
    parts = sorted(table.glob("part-*")) if table.is_dir() else [table]
    lines = [part.read_bytes().split(b"\n")[:-1] for part in parts if part.stat().st_size > 0]
    if table.suffix != ".csv":
        return sorted(line for part in lines for line in part)
    return sorted({part[0] for part in lines}) + sorted(line for part in lines for line in part[1:])


class SparkTest(unittest.TestCase):
    folder: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory(prefix="tideline-test-")))

    def assert_same_run(self, parts: Path, single: Path, *, skip: str = "") -> None:
        names = sorted(file.name for file in single.iterdir())
        self.assertEqual(sorted(file.name for file in parts.glob("[!.]*")), names)
        for name in set(names) - {"manifest.json", skip}:
            ours, theirs = lines_of(parts / name), lines_of(single / name)
            self.assertIsNone(
                next((pair for pair in zip(ours, theirs, strict=False) if pair[0] != pair[1]), None), name
            )
            self.assertEqual(len(ours), len(theirs), name)
        manifests = [json.loads((run / "manifest.json").read_text()) for run in (parts, single)]
        for section in ("counts", "settled", "pipeline"):
            self.assertEqual(manifests[0][section], manifests[1][section])


# One JVM serves every test in this process, so its settings must outlast them all.
SETTINGS_FOLDER = tempfile.TemporaryDirectory(prefix="tideline-spark-")
spark_cluster.configure(Path(SETTINGS_FOLDER.name))
