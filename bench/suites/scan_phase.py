"""Whether `scan` of unphased genotypes gains power if they are phased first."""

import shutil
import statistics

from harness import Bench, read_table

GENOMES, MIDDLE, SLACK = 20, 4_000_000, 100_000
KINDS = {
    "neutral": "",
    "s = 0.01, to 50%": "-s 0.01 --final-frequency 0.5",
    "s = 0.005, to 70%": "-s 0.005 --final-frequency 0.7",
    "s = 0.005, complete": "-s 0.005",
}


def best_region(bench: Bench, path: str, anywhere: bool) -> tuple[bool, float]:
    """Whether it is significant, and its score."""
    shutil.rmtree(bench.scratch / "out", ignore_errors=True)
    bench.once("scan", path, "--ancestral", "ref", "-o", "out")
    for row in read_table(bench.scratch / "out" / "regions.tsv"):
        if anywhere or int(row["start"]) - SLACK < MIDDLE < int(row["end"]) + SLACK:
            return row["significant"] == "yes", float(row["score"])
    return False, 0


def run(bench: Bench) -> None:
    first = 1 + GENOMES * (bench.seed - 1)
    for individuals in 15, 50:
        for number, (kind, options) in enumerate(KINDS.items()):
            found: dict[str, list[tuple[bool, float]]] = {"unphased": [], "phased": []}
            for genome in range(first, first + GENOMES):
                bench.once(
                    *f"sim -n {individuals} --ne 1e4 --mutation-rate 1.25e-8 {options}".split(),
                    *("--length", 2 * MIDDLE, "--unphased", "-o", "unphased.bcf"),
                    *("--seed", 100 * genome + 10 * number + individuals % 7),
                )
                bench.once("phase", "unphased.bcf", "-o", "phased.bcf")
                for form, regions in found.items():
                    regions.append(best_region(bench, f"{form}.bcf", not options))
            words = (
                f"{form} {sum(yes for yes, _ in regions)}, mean score "
                f"{statistics.mean(score for _, score in regions):.1f}"
                for form, regions in found.items()
            )
            bench.figure(f"{individuals} individuals, {kind}: of {GENOMES}", "; ".join(words))
