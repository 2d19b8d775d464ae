"""`scan`'s verdict on msprime genomes of 2,000 haplotypes. About ten minutes."""

from pathlib import Path

import genomes
import msprime
from harness import Bench
from scans import scan_all

INDIVIDUALS, GENOMES = 1_000, 6
HISTORIES = ("constant", "growth", "bottleneck", "island")
SITE = 2_500_000  # of the sweep, on the first contig
# msprime allows a sweep one event a step, and 2,000 lineages coalesce a million times a unit.
STEP = 1e-8


def genome(bench: Bench, history: str, seed: int, swept: bool) -> list[Path]:
    model, _ = genomes.history(history)
    paths = [bench.scratch / f"{seed}-{contig}.trees" for contig in range(genomes.CONTIGS)]
    for contig, path in enumerate(paths):
        trees = msprime.sim_ancestry(
            {0: INDIVIDUALS},
            demography=model,
            sequence_length=genomes.CONTIG_LENGTH,
            recombination_rate=genomes.RECOMBINATION,
            model=[genomes.fixed_sweep(SITE, STEP), "hudson"] if swept and contig == 0 else None,
            random_seed=10 * seed + contig,
        )
        genomes.mutate(trees, 10 * seed + contig).dump(path)
    return paths


def run(bench: Bench) -> None:
    seeds = range(100 * bench.seed, 100 * bench.seed + GENOMES)
    for history in HISTORIES:
        jobs = [genome(bench, history, seed, swept=False) for seed in seeds]
        verdicts = [scan.verdict() for scan in scan_all(bench.spoor, bench.scratch, jobs)]
        bench.figure(
            f"neutral genomes of 2,000 haplotypes called, {history}",
            f"{verdicts.count('yes')} of {GENOMES}, {verdicts.count('NA')} NA",
        )
    jobs = [genome(bench, "constant", seed, swept=True) for seed in seeds]
    best = [scan.regions[0] for scan in scan_all(bench.spoor, bench.scratch, jobs)]
    bench.figure(
        "the first region, given a hard sweep",
        "; ".join(
            f"{row['significant']}, {row['type']}, {row['chrom']}:{row['peak']}" for row in best
        ),
        f"yes, sweep, 1:{SITE}",
    )
