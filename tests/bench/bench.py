"""The benchmark of docs/performance.md. `./dev bench` builds what it needs and starts it.

A missed target is only reported. A wrong result ends it with the status 1.
"""

import argparse
import csv
import os
import re
import resource
import shlex
import subprocess
import sys
import time
from datetime import datetime, timedelta
from pathlib import Path

import peers
from measure import Bench, Command, Usage, digest_of

JOB = shlex.split(
    "--id id --key user --event-time event_time --arrival-time arrival_time --window session:30m --delay 30s "
    "--policy restate --grace 1h --after-grace divert --figure events=count --figure 'total=sum(amount)'"
)
# It has a zone, a filter and a grace, of which the fit is told nothing.
HIDDEN_JOB = shlex.split(
    "--key type --window tumbling:1h --report-zone Asia/Tokyo --delay 30s --policy restate --grace 1h "
    "--select 'type!=search' --figure events=count --figure 'total=sum(amount)'"
)
EXPORTS = {"earlier": "2026-06-02T12:30:00Z", "later": "2026-06-02T23:30:00Z"}
PARTS = ["duckdb", "flink", "json", "growth", "shapes", "records", "fit", "job", "sweep", "slices"]
PARTS += ["history", "incident", "threads", "faults", "large", "window", "questions"]


def report(what: str, value: float, target: float, detail: object, *, at_least: bool = False) -> None:
    holds = value >= target if at_least else value <= target
    bound = f"{'>=' if at_least else '<='} {target:g}"
    print(f"{what:<44} {value:>8.3f}  {bound:<9}{'holds' if holds else 'MISSED':<8}{detail}", flush=True)


def require(what: str, *, holds: bool) -> None:
    print(f"{what:<64}{'holds' if holds else 'WRONG'}", flush=True)
    if not holds:
        sys.exit(1)


def write_export(ledger: Path, taken: str, path: Path) -> None:
    """What a dashboard in Tokyo showed of a ledger at that time."""
    rows = {}
    with ledger.open(newline="") as file:
        for line in csv.DictReader(file):
            if line["row"] != "end" and datetime.fromisoformat(line["at"]) <= datetime.fromisoformat(taken):
                hour = datetime.fromisoformat(line["window_start"]) + timedelta(hours=9)
                rows[f"{hour:%Y-%m-%d %H:%M},{line['key']}"] = f"{line['events']},{line['total']}"
    path.write_text("Hour,Type,Events,Total\n" + "".join(f"{place},{values}\n" for place, values in rows.items()))


class Parts:
    def __init__(self, bench: Bench, build: Path, events: int) -> None:
        self.bench = bench
        self.build = build
        self.events = events

    def run(self, log: Path, *flags: str) -> Command:
        return [self.build / "tideline", "run", log, "--out", "run", *JOB, *flags]

    def usual(self) -> Command:
        return self.run(self.bench.log(self.events))

    def memory(self, what: str, usage: Usage, log: Path, events: int, windows: int = 0) -> None:
        """The whole log is mapped and resident at the peak, so its size is taken off."""
        own = usage.peak_bytes - log.stat().st_size
        report(f"{what}: bytes an event", own / events, 100 + 200 * windows / events, f"{own / 1e6:,.0f} MB")

    def duckdb(self) -> None:
        log = self.bench.log(self.events)
        theirs, ours = self.bench.side_by_side(peers.duckdb(log), self.run(log))
        report(
            "run / DuckDB", ours.wall / theirs.wall, 0.5, f"{ours}; DuckDB {theirs}, {theirs.peak_bytes / 1e6:.0f} MB"
        )
        self.memory("run", ours, log, self.events)
        differing = peers.sessions_that_differ(log, self.bench.scratch / "run/settled.csv")
        require("the settled sessions equal DuckDB's", holds=differing == 0)

    def flink(self) -> None:
        log = self.bench.log(self.events)
        widths = sorted({1, 2, len(os.sched_getaffinity(0))})
        jobs = [peers.flink(log, self.bench.folder / "classes", width) for width in widths]
        # It takes a minute, and its noise is small beside the ratio.
        ours, *theirs = self.bench.side_by_side(self.run(log), *jobs, rounds=max(1, self.bench.rounds // 3))
        width, best = min(zip(widths, theirs, strict=True), key=lambda tried: tried[1].wall)
        detail = f"{ours}; Flink {best}, {best.peak_bytes / 1e6:.0f} MB, parallelism {width}"
        report("Flink / run", best.wall / ours.wall, 10, detail, at_least=True)

    def json(self) -> None:
        usual, lines = self.bench.side_by_side(self.usual(), self.run(self.bench.log(self.events, form="jsonl")))
        report("JSON Lines / CSV", lines.wall / usual.wall, 2, lines)

    def growth(self) -> None:
        usual, tenth = self.bench.side_by_side(self.usual(), self.run(self.bench.log(self.events // 10)))
        report("all events / a tenth", usual.wall / tenth.wall, 15, f"a tenth: {tenth}")

    def shapes(self) -> None:
        """Nothing is taken off for the larger output, which is stricter than the targets are."""
        for what, shape, flags, target in [
            ("one key has half the events", "hot-key", [], 2),
            ("endless grace", "usual", ["--grace", "endless"], 2),
            ("every key different", "all-keys", [], 6),
            ("all events late", "all-late", [], 6),
            ("event times reversed", "reversed", [], 6),
        ]:
            log = self.bench.log(self.events, shape)
            usual, hard = self.bench.side_by_side(self.usual(), self.run(log, *flags), rounds=min(self.bench.rounds, 3))
            written = f"{hard}; writes {hard.output_bytes / 1e6:,.0f} MB, usually {usual.output_bytes / 1e6:,.0f}"
            report(f"{what} / usual", hard.wall / usual.wall, target, written)
            if shape == "all-keys":
                self.memory(what, hard, log, self.events, windows=self.events)

    def records(self) -> None:
        """Sessions cannot take amendments, so both runs have hourly windows."""
        hourly = [word.replace("session:30m", "tumbling:1h") for word in JOB]
        run: Command = [self.build / "tideline", "run", "--out", "run", *hourly]
        plain, amended = self.bench.side_by_side(
            [*run, self.bench.log(self.events)], [*run, self.bench.log(self.events, "amended"), "--record", "id"]
        )
        report("a tenth are amendments / plain", amended.wall / plain.wall, 2, f"{amended}; plain {plain}")
        report("the same, peak memory", amended.peak_bytes / plain.peak_bytes, 2, f"{amended.peak_bytes / 1e6:,.0f} MB")

    def fitting(self, log: Path, production: Command) -> Command:
        """Takes two exports of a run, and gives the command that fits them."""
        self.bench.once(production)
        published: list[str] = []
        for name, taken in EXPORTS.items():
            write_export(self.bench.scratch / "run/ledger.csv", taken, self.bench.folder / f"{name}.csv")
            published += ["--published", f"{self.bench.folder / name}.csv@{taken}"]
        return [self.build / "tideline", "match", log, "--fit", *published]

    def fit(self) -> None:
        log = self.bench.log(self.events // 10)
        run: Command = [self.build / "tideline", "run", log, "--out", "run", *HIDDEN_JOB]
        one, fit = self.bench.side_by_side(run, self.fitting(log, run))
        report("fitting two exports / run, a tenth of events", fit.wall / one.wall, 10, f"{fit}; run {one}")

    def history(self) -> None:
        log = self.bench.log(self.events)
        restarts = []
        for tenth in range(1, 11):
            at = self.events * tenth // 11
            restarts += ["--restart", f"at=#{at},checkpoint=#{at - self.events // 1440}"]
        usual, restarted = self.bench.side_by_side(self.usual(), self.run(log, *restarts))
        report("ten restarts / none", restarted.wall / usual.wall, 1.3, f"{restarted}; none {usual}")
        batch = shlex.split(
            "--key user --window tumbling:1h --figure 'total=sum(amount)' --engine batch --lookback endless --out run"
        )
        run: Command = [self.build / "tideline", "run", log, *batch, "--recompute-every"]
        seldom, often = self.bench.side_by_side([*run, "1h"], [*run, "1m"])
        report("a batch job each minute / each hour", often.wall / seldom.wall, 2, f"{often}; each hour {seldom}")

    def incident(self) -> None:
        """The same job loses its state. Then its exports are spoilt, so that nothing gives them."""
        log = self.bench.log(self.events // 10)
        run: Command = [self.build / "tideline", "run", log, "--out", "run", *HIDDEN_JOB]
        fit = self.fitting(log, [*run, "--restart", "at=2026-06-02T15:40:00Z,state=lost"])
        one, found = self.bench.side_by_side(run, fit)
        report("finding a restart / run, a tenth", found.wall / one.wall, 30, f"{found}; run {one}")
        for name in EXPORTS:
            path = self.bench.folder / f"{name}.csv"
            lines = path.read_text().splitlines()
            lines[1::3] = [re.sub(r",\d+,(?=[^,]*$)", ",77,", line) for line in lines[1::3]]
            path.write_text("\n".join(lines))
        # It has to end with the status of "no match".
        one, none = self.bench.side_by_side(run, ["sh", "-c", '"$@"; test $? = 1', "sh", *fit])
        report("no match / run, a tenth", none.wall / one.wall, 60, f"{none}; run {one}")

    def job(self) -> None:
        script = self.bench.folder / "job.sql"
        script.write_text(
            "CREATE TABLE e (`user` STRING, type STRING, amount DECIMAL(9, 2), event_time TIMESTAMP(3),"
            " WATERMARK FOR event_time AS event_time - INTERVAL '30' SECOND);"
            " SELECT `user`, COUNT(*) AS events, SUM(amount) AS total"
            " FROM SESSION(TABLE e PARTITION BY `user`, DESCRIPTOR(event_time), INTERVAL '30' MINUTE)"
            " WHERE type <> 'search' GROUP BY `user`, window_start, window_end"
        )
        flags = shlex.split(
            "--key user --window session:30m --delay 30s --policy drop --select 'type!=search' "
            "--figure events=count --figure 'total=sum(amount)'"
        )
        run: Command = [self.build / "tideline", "run", self.bench.log(self.events), "--out", "run"]
        typed, pasted = self.bench.side_by_side([*run, *flags], [*run, "--job", script])
        report("a job / the same as flags", pasted.wall / typed.wall, 1.1, f"{pasted}; flags {typed}")

    def sweep(self) -> None:
        log = self.bench.log(self.events // 10)
        sweep: Command = [self.build / "tideline", "sweep", log, *JOB]
        # No setting meets these, so the search also looks for what to relax, which is its slowest case.
        limits = shlex.split("--target 99.5 --max-wait 5m --max-final 6h --max-changed 5 --max-open 10000")
        # The log as recorded meets these and some rehearsals do not, so remedies are replayed too.
        met = shlex.split("--target 98 --max-wait 8h --max-final 8h --max-changed 5 --max-open 10000")
        rehearse: Command = [*sweep, *met, "--rehearse", "--partition", "type"]
        one, *others = self.bench.side_by_side(self.run(log), sweep, [*sweep, *limits], rehearse)
        cases = [("sweep", 15), ("sweep under all limits", 15), ("five rehearsals", 8)]
        for (what, target), usage in zip(cases, others, strict=True):
            report(f"{what} / run, a tenth", usage.wall / one.wall, target, f"{usage}; run {one}")

    def slices(self) -> None:
        """Five types put many events into each window, and the users give many windows."""
        question = shlex.split("--of total --from start --to settled")

        def explain(events: int, key: str, window: str) -> Command:
            job = [{"user": key, "session:30m": window}.get(word, word) for word in JOB]
            return [self.build / "tideline", "explain", self.bench.log(events), *job, *question]

        for key in ("type", "user"):
            plain, steps, few = self.bench.side_by_side(
                explain(self.events // 10, key, "tumbling:10m"),
                explain(self.events // 10, key, "cumulate:1d/10m"),
                explain(self.events // 100, key, "cumulate:1d/10m"),
            )
            report(f"explain by {key}: cumulate / tumbling", steps.wall / plain.wall, 5, f"{steps}; tumbling {plain}")
            report("the same, a tenth / a hundredth of events", steps.wall / few.wall, 15, f"a hundredth: {few}")

    def threads(self) -> None:
        digests = set()
        for count in (1, 2, 7):
            usage = self.bench.once(["env", f"TIDELINE_THREADS={count}", *self.usual()])
            digests.add(digest_of(self.bench.scratch))
            print(f"{f'run with TIDELINE_THREADS={count}':<70}{usage}", flush=True)
        require("the run folders are the same, byte for byte", holds=len(digests) == 1)

    def faults(self) -> None:
        command = self.run(self.bench.log(self.events // 10))
        scratch = self.bench.scratch
        usage = self.bench.once(command)
        whole = digest_of(scratch)
        outcomes = []
        for step in range(1, 21):
            self.bench.clear()
            with subprocess.Popen(command, cwd=scratch, stdout=subprocess.DEVNULL) as child:
                time.sleep(usage.wall * step / 18)
                child.kill()
            outcomes.append(digest_of(scratch / "run") if (scratch / "run").exists() else None)
        what = f"20 kills leave no folder ({outcomes.count(None)}) or the whole one"
        require(what, holds=None in outcomes and set(outcomes) <= {None, whole})

        self.bench.clear()
        size = int(usage.output_bytes) // 4
        full = subprocess.run(
            command,
            cwd=scratch,
            capture_output=True,
            check=False,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
        )
        require("a write that fails midway leaves nothing", holds=full.returncode == 2 and not any(scratch.iterdir()))

    def large(self) -> None:
        events = 5 * self.events
        log = self.bench.log(events)
        usual, large = self.bench.side_by_side(self.usual(), self.run(log), rounds=1)
        print(f"{f'{events:,} events / usual':<44}{large.wall / usual.wall:>8.2f}{'':<18}{large}", flush=True)
        self.memory(f"{events:,} events", large, log, events)

    def in_window(self, command: Command, targets: dict[str, float], *steps: str) -> None:
        """A `run` comes before and after, since the window takes minutes and the machine's pace drifts."""
        scenario = self.bench.folder / "job.tideline.json"
        scenario.unlink(missing_ok=True)
        before = self.bench.once([*command, "--save-scenario", scenario])
        display = ["xvfb-run", "-a", "-s", "-screen 0 1600x1000x24"]
        printed = subprocess.check_output([*display, self.build / "tests/scrub_bench", scenario, *steps], text=True)
        print(printed, end="")
        run = (before.wall + self.bench.once(command).wall) / 2
        amounts = dict.fromkeys(re.findall(r"^(the amounts, .*):", printed, re.MULTILINE), 0.025)
        for what, target in (targets | amounts).items():
            (millis,) = re.findall(rf"{what}: (?:median )?(\d+) ms", printed)
            report(f"{what} / run", int(millis) / 1000 / run, target, f"run {run:.2f} s")

    def window(self) -> None:
        targets = {
            "open, the first picture": 0.25,
            "a changed delay, the keys in view": 0.05,
            "a changed delay, with the other policies": 0.5,
        }
        self.in_window(self.usual(), targets)

    def questions(self) -> None:
        """Figures that do not add up, and jobs that take a second replay to explain."""
        for figure in ("mean(amount)", "distinct(type)", "max(amount)"):
            print(figure, flush=True)
            self.in_window([*self.usual(), "--figure", f"last={figure}"], {}, "first")
        for flags in (["--at-end", "hold"], ["--restart", "at=2026-06-02T00:30:00Z,checkpoint=2026-06-02T00:29:00Z"]):
            print(*flags, flush=True)
            self.in_window([*self.usual(), *flags], {}, "first")


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"by default all: {', '.join(PARTS)}")
    parser.add_argument("--events", type=int, default=10_000_000)
    parser.add_argument("--rounds", type=int, default=5, help="how many runs a median is taken from")
    parser.add_argument("--build", type=Path, default=Path(__file__).parents[2] / "build")
    parser.add_argument("--folder", type=Path, help="for the logs, 15 GB in all; by default bench in the build folder")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {', '.join(sorted(unknown))}")
    if options.events < 1000 or options.rounds < 1:
        parser.error("it needs 1000 events or more, and a round or more")

    build = options.build.resolve()
    bench = Bench((options.folder or build / "bench").resolve(), build / "tests/make_log", options.rounds)
    print(f"{options.events:,} events, {len(os.sched_getaffinity(0))} cores, load {os.getloadavg()[0]:.1f}", flush=True)
    for part in options.parts or PARTS:
        getattr(Parts(bench, build, options.events), part)()
    bench.clear()


if __name__ == "__main__":
    main()
