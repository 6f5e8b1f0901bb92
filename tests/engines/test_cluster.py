"""`tideline run --spark` on a standalone master with two workers."""

import os
import shlex
import unittest
from pathlib import Path

from spark_cluster import Cluster
from support import WORKER, SparkTest, lines_of, tideline

EVENTS = int(os.environ.get("TIDELINE_TEST_EVENTS", "1000000"))
SIMULATION = ["--partition-count", "4", "--fault", "offline", "--fault", "retries", "--fault", "silent-partition"]
COMMON = ["--key", "user", "--figure", "events=count", "--figure", "revenue=sum(amount)", "--delay", "30s"]
SESSIONS = [*COMMON, "--window", "session:30m", "--policy", "restate", "--grace", "1h"]
TUMBLING = [*COMMON, "--window", "tumbling:10m", "--partition", "partition", "--figure", "kinds=distinct(type)"]

# Stands in for the worker. The first to reach the last stage kills its own executor, which takes with it half of the
# sorted ranges and of the shards.
KILLER = """
if [ "$1" = replay ] && mkdir {marker} 2>/dev/null; then
    process=$$
    until grep -qa 'CoarseGrainedExecutor[B]ackend' /proc/$process/cmdline; do
        process=$(sed -n 's/^PPid:\\s*//p' /proc/$process/status)
        [ "$process" -gt 1 ] || exit 1
    done
    kill -KILL "$process"
    exit 1
fi
exec {worker} "$@"
"""
# Its output is whole, so only its exit status tells of the failure.
FAILING = """
{worker} "$@" || exit
[ "$1" != replay ] || exit 3
"""


class ClusterTest(SparkTest):
    cluster: Cluster
    log: Path

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        cls.cluster = Cluster(cls.folder)
        cls.addClassCleanup(cls.cluster.stop)
        cls.cluster.start()
        cls.log = cls.folder / "log.csv"
        tideline("simulate", "--events", str(EVENTS), *SIMULATION, "--out", cls.log)
        tideline("run", cls.log, *SESSIONS, "--out", cls.folder / "sessions")

    def worker_script(self, text: str) -> str:
        script = self.folder / f"{self._testMethodName}.sh"
        marker = shlex.quote(str(self.folder / "killed"))
        script.write_text("#!/bin/sh" + text.format(worker=shlex.quote(str(WORKER)), marker=marker))
        script.chmod(0o755)
        return str(script)

    def on_cluster(self, flags: list[str], worker: str = "") -> Path:
        out = self.folder / self._testMethodName
        tideline("run", self.log, *flags, "--spark", self.cluster.address, "--shards", "4", "--out", out, worker=worker)
        return out

    def test_sessions(self) -> None:
        parts = self.on_cluster(SESSIONS)
        self.assert_same_run(parts, self.folder / "sessions")
        changes = {line.split(b",")[3] for line in lines_of(parts / "ledger.csv")}
        self.assertEqual(changes, {b"change", b"publish", b"restate", b"retract", b"final"})
        self.assertEqual(len(list(parts.glob("ledger.csv/part-*"))), 4)
        for worker in ("worker-1", "worker-2"):
            self.assertIn("Asked to launch executor", self.cluster.log(worker))
        tideline("diff", parts, self.folder / "sessions")

    def test_keyed_tumbling_windows_with_partitions(self) -> None:
        tideline("run", self.log, *TUMBLING, "--out", self.folder / "tumbling")
        parts = self.on_cluster(TUMBLING)
        self.assert_same_run(parts, self.folder / "tumbling")
        self.assertTrue(lines_of(parts / "repair.jsonl"))

    def test_a_killed_executor_changes_nothing(self) -> None:
        parts = self.on_cluster(SESSIONS, worker=self.worker_script(KILLER))
        self.assertIn("exitStatus 137", self.cluster.log("worker-1") + self.cluster.log("worker-2"))
        self.assert_same_run(parts, self.folder / "sessions")

    def test_a_failing_worker_fails_the_job(self) -> None:
        log, out = self.folder / "small.csv", self.folder / "failing" / "run"
        out.parent.mkdir()
        tideline("simulate", "--events", "500", "--out", log)
        flags = [*SESSIONS, "--spark", self.cluster.address, "--out", str(out)]
        done = tideline("run", log, *flags, check=False, worker=self.worker_script(FAILING))
        self.assertEqual(done.returncode, 2)
        self.assertIn("PIPE_FUNCTION_EXITED", done.stderr)
        self.assertIn("nothing was written", done.stderr)
        self.assertEqual(list(out.parent.iterdir()), [])


if __name__ == "__main__":
    unittest.main()
