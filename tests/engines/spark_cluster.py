"""A real standalone master with two workers, which listen on loopback only."""

import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pyspark

LOOPBACK = "127.0.0.1"
SPARK_HOME = Path(pyspark.__file__).parent

SETTINGS = f"""
spark.driver.host {LOOPBACK}
spark.driver.bindAddress {LOOPBACK}
spark.ui.enabled false
spark.ui.showConsoleProgress false
spark.master.rest.enabled false
spark.sql.shuffle.partitions 2
spark.log.level ERROR
"""
# Two cores run five JVMs, which spend less on compiling this way.
JAVA_OPTIONS = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"


def configure(folder: Path) -> None:
    """Makes every Spark that this process starts keep to loopback and to `folder`."""
    extra = (
        f"spark.driver.extraJavaOptions {JAVA_OPTIONS}\nspark.executor.extraJavaOptions {JAVA_OPTIONS}\n"
        f"spark.sql.warehouse.dir {folder}/warehouse\n"
    )
    (folder / "spark-defaults.conf").write_text(SETTINGS + extra)
    os.environ.update(
        SPARK_HOME=str(SPARK_HOME),
        SPARK_CONF_DIR=str(folder),
        SPARK_LOCAL_DIRS=str(folder),
        SPARK_LOCAL_IP=LOOPBACK,
        SPARK_LOCAL_HOSTNAME=LOOPBACK,
        SPARK_DAEMON_JAVA_OPTS=f"{JAVA_OPTIONS} -Dspark.master.rest.enabled=false",
        PYSPARK_PYTHON=sys.executable,
    )


class Cluster:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.processes: list[subprocess.Popen[bytes]] = []
        self.address = ""

    def start(self) -> None:
        self._start("master", "master.Master")
        self.address = self._await("master", r"Starting Spark master at (spark://\S+)")
        for name in ("worker-1", "worker-2"):
            work = str(self.folder / name)
            self._start(name, "worker.Worker", "--cores", "1", "--memory", "2g", "--work-dir", work, self.address)
        for name in ("worker-1", "worker-2"):
            self._await(name, "(Successfully registered with master)")

    def stop(self) -> None:
        for process in reversed(self.processes):
            os.killpg(process.pid, signal.SIGKILL)  # its own group, which holds its executors
            process.wait()

    def log(self, name: str) -> str:
        return (self.folder / f"{name}.log").read_text(errors="replace")

    def _start(self, name: str, kind: str, *flags: str) -> None:
        # A master and a worker cannot do without their status page. It too is on loopback, on a free port.
        command = [str(SPARK_HOME / "bin/spark-class"), f"org.apache.spark.deploy.{kind}"]
        command += ["--host", LOOPBACK, "--port", "0", "--webui-port", "0", *flags]
        with (self.folder / f"{name}.log").open("wb") as log:
            self.processes.append(subprocess.Popen(command, stdout=log, stderr=log, start_new_session=True))

    def _await(self, name: str, pattern: str) -> str:
        deadline = time.monotonic() + 300
        while time.monotonic() < deadline and all(process.poll() is None for process in self.processes):
            if found := re.search(pattern, self.log(name)):
                return found[1]
            time.sleep(0.2)
        raise RuntimeError(f"{name} did not start:\n{self.log(name)}")
