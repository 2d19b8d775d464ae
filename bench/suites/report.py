"""The time and size of the page and of figures, from made-up scan directories."""

import runpy
import statistics
from pathlib import Path
from typing import Any

from harness import ROOT, Bench

HUMAN = {f"chr{index}": 125_000_000 for index in range(24)}
SCANS: dict[str, dict[str, Any]] = {
    "60 Mb in 6,000 windows": {"contigs": {f"chr{index}": 20_000_000 for index in range(3)}},
    "3 Gb in 300,000 windows": {"contigs": HUMAN},
    "3 Gb on 2,000 contigs": {"contigs": {f"scaffold{index}": 1_500_000 for index in range(2000)}},
    "3 Gb in 150,000 windows, 14 statistics": {
        "contigs": HUMAN,
        "window": 20_000,
        "extra_statistics": 9,
    },
    "The same in five populations": {
        "contigs": HUMAN,
        "window": 20_000,
        "extra_statistics": 9,
        "populations": list("ABCDE"),
    },
}

# A region, its neighbourhood, its contig, the next contig and the genome, three times over.
KEYS = ["n", "ArrowRight", "-", "-", "-", "-", "-", "-", "+", "]", "+", "ArrowLeft", "0"] * 3

PAINTED = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"
REDRAW = f"""(async () => {{
    const start = performance.now();
    stage.dispatchEvent(new KeyboardEvent("keydown", {{key: "%s"}}));
    await new Promise(done => {{
        const look = () => stage.ariaBusy == "false" && done();
        new MutationObserver(look).observe(stage, {{attributes: true}});
        look();
    }});
    await {PAINTED};
    return performance.now() - start;
}})()"""


def cpu_of(browser: Any) -> float:  # noqa: ANN401
    """The seconds that the page's process has used, on all its threads."""
    metrics = browser.call("Performance.getMetrics")["metrics"]
    return next(metric["value"] for metric in metrics if metric["name"] == "ProcessTime")


def explore(bench: Bench, name: str, page: Path) -> None:
    """Wall times, to the second frame after the figure is drawn."""
    driver = runpy.run_path(str(ROOT / "tests" / "report" / "browser.py"))
    program = driver["find_chromium"]()
    if program is None:
        bench.missed.add("chromium")
        return
    with driver["Browser"](program, bench.scratch / "profile") as browser:
        opening = []
        for _ in range(3):
            browser.open(page, link="#")
            opening.append(browser.run(f"{PAINTED}.then(() => performance.now())") / 1000)
        browser.call("Performance.enable")
        redraws, work = [], []
        for key in KEYS:
            before = cpu_of(browser)
            redraws.append(browser.run(REDRAW % key))
            work.append(1000 * (cpu_of(browser) - before))
        if browser.heard("Runtime.exceptionThrown"):
            raise RuntimeError(f"the script of {page} failed")
    opens = statistics.median(opening)
    bench.figure(f"Opening it, {name}", f"{opens:.2f} s", "2 s", opens <= 2)
    measured = f"median {statistics.median(redraws):.0f} ms, slowest {max(redraws):.0f} ms"
    measured += f"; of CPU, {statistics.median(work):.0f} and {max(work):.0f} ms"
    bench.figure(f"Redrawing it, {name}", measured, "100 ms", max(redraws) <= 100)


def run(bench: Bench) -> None:
    write_scan = runpy.run_path(str(ROOT / "tests" / "report" / "example_scan.py"))["write_scan"]
    for index, (name, design) in enumerate(SCANS.items()):
        directory = bench.scratch / f"scan-{index}"
        write_scan(directory, regions=500, other_genes=20_000, **design)
        for output in (directory / file for file in ("report.html", "genome.pdf", "genome.png")):
            cost = bench.time_spoor("plot", directory, "-o", output)
            size = output.stat().st_size / 1e6
            measured = f"{cost.cpu:.2f} s, {cost.megabytes:.0f} MB of memory; {size:.2f} MB"
            job = f"`plot` {output.name}, {name}"
            if output.suffix == ".html":
                bench.figure(job, measured, "1 s; 10 MB", cost.cpu < 1 and size < 10)
                explore(bench, name, output)
            else:
                bench.figure(job, measured)
