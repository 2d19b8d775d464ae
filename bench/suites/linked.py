"""Innan and Stephan's test on forward simulations of background selection and of hitchhiking."""

from collections import Counter

import numpy as np
from harness import Bench, read_table

# Chromosomes of 5 Mb, and the generations of each: enough to coalesce where diversity is low. N is
# large enough that selected mutations hardly interfere, as both theories assume.
MORGANS = (0.5, 0.7, 1, 1.4, 1.9) * 2 + (6, 6, 6)
GENERATIONS = (1600, 2000, 2600, 3600, 4600) * 2 + (1000, 1000, 1000)
CAUSES = {"background_selection": ("fixed:-0.1", 1.8e-7), "hitchhiking": ("fixed:0.2", 1.6e-11)}


def scan_genome(bench: Bench, dfe: str, rate: float, seed: int) -> dict[str, str]:
    (bench.scratch / "a.map").write_text(
        "pos chr cM\n"
        + "".join(f"1 {at + 1} 0\n5000000 {at + 1} {100 * m}\n" for at, m in enumerate(MORGANS))
    )
    files = [f"{at + 1}.bcf" for at in range(len(MORGANS))]
    for at, name in enumerate(files):
        bench.once(
            *("sim", "--forward", "-n", 20, "--ne", 2000, "--burn-in", GENERATIONS[at]),
            *("--map", "a.map"),
            *("-r", f"{at + 1}:1-5000000", "--mutation-rate", 1.25e-7, "--dfe", dfe),
            *("--dfe-rate", rate, "--seed", 100 * seed + at, "-o", name),
        )
    bench.once("scan", *files, "--map", "a.map", "--methods", "pi", "--ranks-only", "-o", "a")
    return read_table(bench.scratch / "a" / "details" / "linked_selection.tsv")[0]


def run(bench: Bench) -> None:
    for cause, (dfe, rate) in CAUSES.items():
        seeds = range(1000 * bench.seed, 1000 * bench.seed + bench.num_seeds)
        rows = [scan_genome(bench, dfe, rate, seed) for seed in seeds]
        readings = Counter(row["reading"] for row in rows)
        slopes = np.array([float(row["slope"]) for row in rows if row["slope"] != "NA"] or [np.nan])
        bench.figure(
            f"Genomes under {cause}",
            ", ".join(f"{count} {reading}" for reading, count in readings.most_common())
            + f"; slopes from {slopes.min():.2f} to {slopes.max():.2f}",
            "most, and none as the other",
            2 * readings[cause] > len(rows) and not any(readings[c] for c in CAUSES if c != cause),
        )
