"""Running `scan` and reading its tables, for the suites that judge it."""

import subprocess
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from os import cpu_count
from pathlib import Path

import numpy as np
from harness import read_table

# Each single method's track, signed so that high means selection.
METHODS = {
    "clr": 1, "omega": 1, "mu": 1, "pi": -1, "tajima_d": -1, "zeng_h": -1, "h12": 1,
    "ihs_z": 1, "nsl_z": 1, "ihh12_z": 1,
}  # fmt: skip


@dataclass
class Scan:
    regions: list[dict[str, str]]
    windows: list[dict[str, str]]

    def track(self, column: str, sign: int = 1) -> np.ndarray:
        """A column of the windows, with NA as the lowest of values."""
        cells = [row.get(column, "NA") for row in self.windows]
        return np.array([-np.inf if cell == "NA" else sign * float(cell) for cell in cells])

    def middles(self) -> np.ndarray:
        return (self.track("start") + self.track("end")) / 2

    def verdict(self) -> str:
        """yes, no or NA, for the genome as a whole."""
        return self.regions[0]["significant"] if self.regions else "no"


def scan_all(spoor: str, scratch: Path, jobs: Sequence[Sequence[object]]) -> list[Scan]:
    """Scan with each list of arguments, one to a core."""

    def scan(number: int) -> Scan:
        out = scratch / f"scan-{number}"
        command = [spoor, "scan", *jobs[number], "-o", out, "-t", 1, "-q"]
        subprocess.run(list(map(str, command)), check=True)
        return Scan(read_table(out / "regions.tsv"), read_table(out / "windows.tsv"))

    with ThreadPoolExecutor(cpu_count()) as pool:
        return list(pool.map(scan, range(len(jobs))))
