"""Times whole processes side by side, and prints ratios against their targets.

A suite is a module in suites/ with a function `run(bench: Bench) -> None`.
"""

import csv
import os
import resource
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
Command = Sequence[object]


def read_table(path: Path) -> list[dict[str, str]]:
    with open(path) as table:
        return list(csv.DictReader(table, delimiter="\t"))


@dataclass(frozen=True)
class Cost:
    cpu: float  # user and system seconds
    wall: float
    megabytes: float  # peak resident memory

    def scaled(self, factor: float) -> "Cost":
        """The cost of a whole job, from that of the part that was run."""
        return Cost(self.cpu * factor, self.wall * factor, self.megabytes)


class Bench:
    def __init__(self, inputs: Path, scratch: Path, seed: int, num_seeds: int) -> None:
        self.spoor = os.environ.get("SPOOR", str(ROOT / "build" / "spoor"))
        self.inputs = inputs
        self.scratch = scratch  # the working directory of every command
        self.seed = seed
        self.num_seeds = num_seeds
        self.missed: set[str] = set()

    def input(self, name: str, extension: str = "vcf.gz") -> Path:
        """One of make_inputs.py's files, made if need be."""
        path = self.inputs / f"{name}.{extension}"
        if not path.exists():
            maker = ROOT / "bench" / "make_inputs.py"
            self.time([sys.executable, maker, self.inputs, "--seed", self.seed, name], seconds=0)
        return path

    def shared(self, name: str) -> Path | None:
        """A file in ../shared, if it is there."""
        path = ROOT.parent / "shared" / name
        if not path.exists():
            self.missed.add(f"../shared/{name}")
            return None
        return path

    def peer(self, *names: str) -> str | None:
        """The first of these programs on PATH. A miss is named at the end."""
        found = next(filter(None, map(shutil.which, names)), None)
        if found is None:
            self.missed.add(names[0])
        return found

    def time(self, command: Command, seconds: float = 1, stdout: Path | None = None) -> Cost:
        """The median cost of up to nine runs, started within `seconds`."""
        costs = [self._run(command, stdout)]
        while len(costs) < 9 and sum(cost.wall for cost in costs) < seconds:
            costs.append(self._run(command, stdout))
        return Cost(
            statistics.median(cost.cpu for cost in costs),
            statistics.median(cost.wall for cost in costs),
            max(cost.megabytes for cost in costs),
        )

    def time_spoor(self, *arguments: object, threads: int = 1) -> Cost:
        return self.time([self.spoor, *arguments, "-t", threads, "-q"])

    def once(self, *arguments: object) -> Cost:
        """Run spoor for its files."""
        return self._run([self.spoor, *arguments, "-t", 1, "-q"], None)

    def _run(self, command: Command, stdout: Path | None) -> Cost:
        # A child inherits its parent's peak memory, so a small program starts the command.
        meter = self.scratch / "peak"
        words = ["time", "-f", "%M", "-o", str(meter), *map(str, command)]
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        start = time.perf_counter()
        with open(stdout or os.devnull, "wb") as out:
            done = subprocess.run(words, cwd=self.scratch, stdout=out, stderr=subprocess.PIPE)
        wall = time.perf_counter() - start
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        if done.returncode != 0:
            raise RuntimeError(f"{words[5:]} failed: {done.stderr.decode()[-2000:]}")
        cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        return Cost(cpu, wall, int(meter.read_text()) / 1024)

    def ratio(self, job: str, ours: Cost, peer: str, theirs: Cost, target: float) -> None:
        ratio = theirs.cpu / ours.cpu
        self.figure(
            job,
            f"{ours.cpu:.3g} s, {ours.megabytes:.0f} MB; {peer} {theirs.cpu:.3g} s, "
            f"{theirs.megabytes:.0f} MB; {ratio:,.1f}x",
            f"{target:,g}x",
            ratio >= target,
        )

    def figure(self, job: str, measured: str, target: str = "", met: bool | None = None) -> None:
        verdict = "" if met is None else "met" if met else "MISSED"
        print(f"| {job} | {measured} | {target} | {verdict} |", flush=True)
