"""The same job for DuckDB and for Flink. Both come from the conda environment whose programs are first on PATH."""

import shutil
import subprocess
from pathlib import Path

from measure import Command

SETTLED_SESSIONS = """
WITH events AS (
    SELECT "user", event_time, amount FROM read_csv({log}, header = true, auto_detect = false, columns = {{
        'id': 'VARCHAR', 'user': 'VARCHAR', 'event_time': 'TIMESTAMP', 'arrival_time': 'VARCHAR',
        'type': 'VARCHAR', 'amount': 'DECIMAL(18, 2)'}})
), marked AS (
    SELECT *, CASE WHEN event_time - LAG(event_time) OVER (PARTITION BY "user" ORDER BY event_time)
        <= INTERVAL 30 MINUTE THEN 0 ELSE 1 END AS opens
    FROM events
), numbered AS (
    SELECT *, SUM(opens) OVER (PARTITION BY "user" ORDER BY event_time) AS session FROM marked
)
SELECT "user" AS key, MIN(event_time) AS window_start, MAX(event_time) + INTERVAL 30 MINUTE AS window_end,
    COUNT(*) AS events, SUM(amount) AS total
FROM numbered GROUP BY "user", session
"""


def literal(path: Path) -> str:
    return "'" + str(path).replace("'", "''") + "'"


def duckdb(log: Path) -> Command:
    return ["duckdb", "-c", f"COPY ({SETTLED_SESSIONS.format(log=literal(log))}) TO 'settled.csv'"]


def sessions_that_differ(log: Path, settled: Path) -> int:
    """How many sessions are in DuckDB's answer or in `settled`, but not in both."""
    query = f"""
        CREATE TABLE theirs AS {SETTLED_SESSIONS.format(log=literal(log))};
        CREATE TABLE ours AS SELECT key, window_start::TIMESTAMP, window_end::TIMESTAMP, events::BIGINT,
            total::DECIMAL(38, 2) FROM read_csv({literal(settled)}, all_varchar = true);
        SELECT COUNT(*) FROM ((FROM ours EXCEPT ALL FROM theirs) UNION ALL (FROM theirs EXCEPT ALL FROM ours))
    """
    return int(subprocess.check_output(["duckdb", "-noheader", "-csv", "-c", query]))


def flink(log: Path, classes: Path, parallelism: int) -> Command:
    prefix = Path(shutil.which("duckdb") or "").parent.parent
    libraries = next(prefix.glob("lib/python*/site-packages/pyflink/lib"), None)
    if libraries is None:
        raise SystemExit(f"apache-flink-libraries is not installed in {prefix}")
    jars = ":".join(str(jar) for jar in sorted(libraries.glob("*.jar")))
    source = Path(__file__).with_name("FlinkSessions.java")
    subprocess.run(["javac", "-proc:none", "-cp", jars, "-d", classes, source], check=True)
    opens = "--add-opens=java.base/java.util=ALL-UNNAMED"
    return ["java", opens, "-cp", f"{jars}:{classes}", "FlinkSessions", log, str(parallelism)]
