"""False positives and power of `scan` at 2x, and in one pool at 50x. About ten minutes.

A genome is four contigs of 2.5 Mb in 25 diploids, from msprime. Every other one lists only the SNPs
that its reads reveal. Neutral ones take the histories in turn, and two in seven
recombine a fifth or four times as often as the rest, which `scan` is not told.
"""

from pathlib import Path

import genomes
import make_reads
import msprime
import numpy as np
from harness import Bench
from make_inputs import swept
from scans import scan_all

NEUTRAL, SWEPT, DIPLOIDS, CONTIGS, LENGTH = 40, 20, 25, 4, 2_500_000
HISTORIES = ("constant", "growth", "bottleneck", "decline")
RATES = (1, 1, 0.2, 1, 1, 4, 1)
NEAR = 200_000  # of a peak to the sweep


def simulate(number: int, has_sweep: bool, seed: int) -> make_reads.Sites:
    if has_sweep:
        shape = swept(DIPLOIDS, LENGTH, 1.0)
    else:
        name = "constant" if number >= NEUTRAL else HISTORIES[number // 2 % len(HISTORIES)]
        shape = dict(samples={0: DIPLOIDS}, demography=genomes.history(name)[0])
        shape |= dict(sequence_length=LENGTH, model=msprime.SMCK(1))
    rate = genomes.RECOMBINATION * (1 if number >= NEUTRAL else RATES[number % len(RATES)])
    trees = genomes.mutate(
        msprime.sim_ancestry(**shape, recombination_rate=rate, random_seed=seed), seed
    )
    position = trees.sites_position.astype(np.int64)
    copies = trees.genotype_matrix().reshape(len(position), DIPLOIDS, 2).sum(axis=2)
    return make_reads.Sites(position, np.zeros_like(position), np.ones_like(position), copies / 2)


def make_genome(stem: Path, number: int, seed: int) -> None:
    """Write STEM.vcf and STEM.sync. The first contig has any sweep."""
    rng = np.random.default_rng([seed, number])
    names = [f"i{index}" for index in range(DIPLOIDS)]
    is_called = number % 2 == 1
    individuals = [make_reads.header("vcf", "1", LENGTH, names)]
    pooled: list[str] = []
    for contig in map(str, range(1, CONTIGS + 1)):
        sites = simulate(number, number >= NEUTRAL and contig == "1", rng.integers(1, 2**31))
        reads = make_reads.sequence(sites, 2, 0.005, rng)
        individuals += make_reads.records("vcf", contig, sites, reads, 0.005, is_called)
        make_reads.pool(sites, 1)
        reads = make_reads.sequence(sites, 50, 0.001, rng)
        lines = make_reads.records("sync", contig, sites, reads, 0.001, False)
        shows = reads[:, 0, 1] >= (2 if is_called else 0)
        pooled += [line for line, is_shown in zip(lines, shows, strict=True) if is_shown]
    stem.with_suffix(".vcf").write_text("".join(individuals))
    stem.with_suffix(".sync").write_text("".join(pooled))


def judge(bench: Bench, kind: str, jobs: list[list[object]]) -> None:
    scans = scan_all(bench.spoor, bench.scratch, jobs)
    verdicts = [scan.verdict() for scan in scans[:NEUTRAL]]
    bench.figure(
        f"neutral genomes called, {kind}",
        f"{verdicts.count('yes')} of {NEUTRAL}, {verdicts.count('NA')} NA",
        "7.5%",
        verdicts.count("yes") <= 0.075 * NEUTRAL,
    )
    found = sum(
        any(
            row["significant"] == "yes"
            and row["chrom"] == "1"
            and abs(int(row["peak"]) - LENGTH / 2) < NEAR
            for row in scan.regions
        )
        for scan in scans[NEUTRAL:]
    )
    bench.figure(
        f"complete sweeps found, {kind}", f"{found} of {SWEPT}", "80%", found >= 0.8 * SWEPT
    )


def run(bench: Bench) -> None:
    directory = bench.inputs / "reads"
    directory.mkdir(parents=True, exist_ok=True)
    stems = [directory / str(number) for number in range(NEUTRAL + SWEPT)]
    for number, stem in enumerate(stems):
        if not stem.with_suffix(".sync").exists():
            make_genome(stem, number, bench.seed)
    judge(bench, "2x", [[stem.with_suffix(".vcf")] for stem in stems])
    judge(
        bench,
        "a pool at 50x",
        [[stem.with_suffix(".sync"), "--pool-size", 2 * DIPLOIDS] for stem in stems],
    )
