"""Time series: speed against diplo-locus, the share of false positives, and Ne."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from harness import Bench, Cost, read_table
from make_series import SPACING, Series, write

PEER_SNPS = (100, 1100)
KNOTS = "-0.2,-0.13,-0.08,-0.04,-0.02,0,0.02,0.04,0.08,0.13,0.2"
POOLS = Series(20_000, 0.05, s=0.1, ne=300, times=(0, 60), size=250, replicates=5)
MIGRATION = Series(20_000, 0.05, size=40, migration=0.007)
SOURCES = ["--pops", "a.tsv", "--pops-column", "population", "--pop", "series"]


def time_series(bench: Bench, model: Series, *options: object) -> Cost:
    data, dates = write(model, bench.scratch / "a", bench.seed)
    sizes = ["--pool-size", 2 * model.size] if model.replicates else []
    outputs = ["-o", "snps.tsv", "--summary", "summary.tsv"]
    return bench.time_spoor("series", data, "--dates", dates, *sizes, *outputs, *options)


def time_peer(bench: Bench, peer: str, snps: int) -> Cost:
    """The same eleven values of s, with Ne given, and no search for the best."""
    data, dates = write(Series(snps), bench.scratch / "peer", bench.seed)
    inputs = ["--vcf", data, "--info", dates, "--ID_col", "sample", "--time_col", "generation"]
    model = ["--u01", 0, "--Ne", 5000, "--init", "uniform", "--fix_h", 0.5, f"--fix_s2={KNOTS}"]
    return bench.time([peer, *inputs, *model, "--force_hap", "all", "--minMAF", 0, "-o", "peer"])


def speed(bench: Bench) -> None:
    model = Series(1_000_000, 0.001)
    job = "series, a million SNPs in 220 pseudo-haploids, with Ne estimated"
    ours = time_series(bench, model)
    met = ours.cpu <= 60 and ours.megabytes <= 500
    bench.figure(job, f"{ours.cpu:.3g} s, {ours.megabytes:.0f} MB", "60 s, 500 MB", met)
    if peer := bench.peer("DiploLocus-likelihood"):
        few, more = (time_peer(bench, peer, snps) for snps in PEER_SNPS)
        each = (more.cpu - few.cpu) / (PEER_SNPS[1] - PEER_SNPS[0])
        whole = few.cpu + each * (model.snps - PEER_SNPS[0])
        bench.ratio(job, ours, "diplo-locus, extrapolated,", replace(more, cpu=whole), 500)
        small = time_series(bench, Series(PEER_SNPS[1]), "--ne", 5000)
        bench.ratio(f"series, {PEER_SNPS[1]} SNPs, with Ne given", small, "diplo-locus", more, 500)
    pools = time_series(bench, replace(POOLS, snps=200_000))
    bench.figure("200,000 SNPs in ten pools", f"{pools.cpu:.3g} s, {pools.megabytes:.0f} MB")


def judge(bench: Bench, job: str, model: Series, *options: object) -> None:
    time_series(bench, model, *options)
    rows = read_table(bench.scratch / "snps.tsv")
    p, s, low, high, position = (
        np.array([float(row[name].replace("NA", "nan")) for row in rows])
        for name in ("p_value", "s", "s_low", "s_high", "pos")
    )
    chosen = position <= SPACING * model.num_selected
    share = float(np.mean(p[~chosen] < 0.05))
    measured = f"{share:.1%} of neutral SNPs at 0.05, {np.mean(p[~chosen] < 0.001):.2%} at 0.001"
    if chosen.any():
        covered = np.mean((low[chosen] < model.s) & (model.s < high[chosen]))
        measured += (
            f"; power {np.mean(p[chosen] < 0.001):.0%}, median s {np.nanmedian(s[chosen]):.3f}, "
            f"coverage {covered:.0%}"
        )
    if "--closed" in options:
        bench.figure(job, measured)
        return
    bench.figure(job, measured, "4-6%", 0.04 <= share <= 0.06)
    ne = float(read_table(bench.scratch / "summary.tsv")[0]["ne"])
    if model.migration == 0:
        bench.figure("its Ne", f"{ne:.0f} for {model.ne}", "15%", abs(ne / model.ne - 1) <= 0.15)
    elif "--ne" not in options:
        bench.figure("its Ne", f"{ne:.0f} for {model.ne}")


def real(bench: Bench, directory: Path) -> None:
    data = [directory / "britain.vcf.gz", "--dates", directory / "samples.tsv"]
    options = ["--generation-time", 28.1, "--ne", 5000, "--region-table", "regions.tsv"]
    cost = bench.time_spoor("series", *data, *options)
    best = read_table(bench.scratch / "regions.tsv")[0]
    met = best["best_snp"] == "rs4988235" and abs(float(best["s"]) - 0.08) <= 0.004
    measured = f"{best['best_snp']}, s = {best['s']}; {cost.cpu:.2g} s"
    bench.figure("LCT in ancient Britain", measured, "rs4988235, 0.080 ± 0.004", met)


def run(bench: Bench) -> None:
    speed(bench)
    judge(bench, "ancient samples", Series(100_000, 0.05))
    judge(bench, "with a neutral spectrum", Series(100_000, sequenced=True))
    judge(bench, "pools", POOLS)
    judge(bench, "strong drift", Series(20_000, 0.05, s=0.1, ne=300, times=(0, 60), size=100))
    judge(bench, "migration, ignored", MIGRATION, "--ne", 5000, "--closed")
    judge(bench, "migration, with Ne given", MIGRATION, "--ne", 5000)
    judge(bench, "migration", MIGRATION)
    judge(bench, "migration, with ancestry that varies", replace(MIGRATION, ancestry_spread=0.2))
    with_sources = replace(MIGRATION, sources=100)
    judge(bench, "migration, with its source", with_sources, *SOURCES, "--source", "source")
    if directory := bench.shared("real/ancient-lct"):
        real(bench, directory)
