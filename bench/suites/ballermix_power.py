"""The power of B2 against three kinds of selection, by window, beside that of Tajima's D."""

from collections import defaultdict

import numpy as np
from harness import Bench, read_table
from numpy.typing import NDArray

HISTORY = """time_units: generations
defaults: {epoch: {start_size: 10000}}
demes:
- {name: A}
- {name: donor, ancestors: [A], start_time: 20000}
- {name: out, ancestors: [A], start_time: 250000}
"""
PULSE = "pulses: [{sources: [donor], dest: A, time: 1600, proportions: [0.05]}]\n"
# The history of each, the side on which Tajima's D is extreme, and the selection.
KINDS = {
    "Balancing selection": ("a", 1, ("--selection", "balancing", "--start-time", 2e5, "-s", 0.01)),
    "A sweep": ("a", -1, ("-s", 0.01, "--end-time", 500)),
    "Adaptive introgression": (
        "b",
        -1,
        ("-s", 0.01, "--selected-deme", "donor", "--everywhere", "--start-time", 6000),
    ),
}
WINDOWS = (2500, 10_000, 25_000, 100_000)
WIDE_SWEEPS = ("--find", "positive", "--decay", "10,20,50,100,200,500,1000,10000")
NEUTRAL, SELECTED = 1000, 200
INPUT = ("--pops", "pops.txt", "--pop", "A", "--ancestral", "sample:out_1")


def simulate(bench: Bench, name: str, history: str, count: int, *selection: object) -> None:
    bench.once(
        *("sim", "--demes", f"{history}.yaml", "-n", "A:25,out:1", "--length", "100kb"),
        *("--replicates", count, *selection, "--seed", 10 * bench.seed + len(name), "-o", name),
    )


def highest(bench: Bench, column: str, side: int, *command: object) -> NDArray[np.float64]:
    """Of each replicate."""
    bench.once(*command, *INPUT, "-o", "scores.tsv")
    best: dict[str, float] = defaultdict(lambda: -np.inf)
    for row in read_table(bench.scratch / "scores.tsv"):
        value = -np.inf if row[column] == "NA" else side * float(row[column])
        best[row["chrom"]] = max(best[row["chrom"]], value)
    return np.array(list(best.values()))


def scores(bench: Bench, name: str, side: int) -> list[NDArray[np.float64]]:
    b2 = ("ballermix", name, "--stat", "b2", "--spectrum", "neutral.sfs", "--spacing", 2500)
    tajima = ("stats", name, "--stat", "tajima_d")
    return [
        highest(bench, "clr", 1, *b2),
        *(highest(bench, "clr", 1, *b2, "--window", width) for width in WINDOWS),
        *(highest(bench, "tajima_d", side, *tajima, "--window", width) for width in WINDOWS),
        highest(bench, "clr", 1, *b2, *(("--find", "balancing") if side > 0 else WIDE_SWEEPS)),
    ]


def run(bench: Bench) -> None:
    (bench.scratch / "a.yaml").write_text(HISTORY)
    (bench.scratch / "b.yaml").write_text(HISTORY + PULSE)
    (bench.scratch / "pops.txt").write_text("".join(f"A_{at + 1} A\n" for at in range(25)))
    for kind, (history, side, selection) in KINDS.items():
        simulate(bench, "neutral.bcf", history, NEUTRAL)
        bench.once("sfs", "neutral.bcf", *INPUT, "-o", "neutral.sfs")
        frequency = ("--final-frequency", 0.5) if side > 0 else ()
        simulate(bench, "selected.bcf", history, SELECTED, *selection, *frequency)
        pairs = zip(
            *(scores(bench, f"{n}.bcf", side) for n in ("neutral", "selected")), strict=True
        )
        powers = [f"{np.mean(own > np.quantile(null, 0.99)):.0%}" for null, own in pairs]
        bench.figure(
            f"{kind}, found where 1% of neutral regions are",
            f"B2 {powers[0]}; in windows of 2.5, 10, 25 and 100 kb {', '.join(powers[1:5])}; "
            f"Tajima's D {', '.join(powers[5:9])}; B2 for that kind alone {powers[9]}",
        )
