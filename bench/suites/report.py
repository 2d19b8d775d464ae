"""The time and size of the page and of figures, from made-up scan directories."""

import runpy

from harness import ROOT, Bench

SCANS = {
    "60 Mb in 6,000 windows": {f"chr{index}": 20_000_000 for index in range(3)},
    "3 Gb in 300,000 windows": {f"chr{index}": 125_000_000 for index in range(24)},
    "3 Gb on 2,000 contigs": {f"scaffold{index}": 1_500_000 for index in range(2000)},
}


def run(bench: Bench) -> None:
    write_scan = runpy.run_path(str(ROOT / "tests" / "report" / "example_scan.py"))["write_scan"]
    for index, (name, contigs) in enumerate(SCANS.items()):
        directory = write_scan(bench.scratch / f"scan-{index}", contigs, regions=500)
        for output in (directory / file for file in ("report.html", "genome.pdf", "genome.png")):
            cost = bench.time_spoor("plot", directory, "-o", output)
            size = output.stat().st_size / 1e6
            measured = f"{cost.cpu:.2f} s, {cost.megabytes:.0f} MB of memory; {size:.2f} MB"
            bench.figure(f"`plot` {output.name}, {name}", measured)
