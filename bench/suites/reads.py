"""Likelihoods and pools: bias against the true genotypes, and cost beside ANGSD and grenedalf."""

import os
import shlex
import sys
from pathlib import Path

from harness import ROOT, Bench, Cost, read_table

POOLS = ("--sites", "all", "--end", 1_000_000, "--pools", 2, "--error", 0.001)


def sequenced(bench: Bench, source: str, name: str, *options: object) -> Path:
    path = bench.inputs / f"{source}.{name}"
    if not path.exists():
        maker = ROOT / "bench" / "make_reads.py"
        command = [sys.executable, maker, bench.input(source), path, "--seed", bench.seed]
        bench.time([*command, *options], seconds=0)
    return path


def summary(bench: Bench, *arguments: object) -> list[dict[str, str]]:
    bench.time([bench.spoor, "stats", *arguments, "-o", "stats.tsv", "-t", 1], seconds=0)
    return read_table(bench.scratch / "stats.tsv")


def bias(
    bench: Bench,
    job: str,
    rows: list[dict[str, str]],
    truth: list[dict[str, str]],
    column: str,
    most: float,
) -> None:
    errors = [float(a[column]) / float(b[column]) - 1 for a, b in zip(rows, truth, strict=True)]
    measured = ", ".join(f"{error:+.1%}" for error in errors)
    bench.figure(f"{column}, {job}", measured, f"within {most:.0%}", max(map(abs, errors)) <= most)


def total(*costs: Cost) -> Cost:
    return Cost(
        sum(cost.cpu for cost in costs),
        sum(cost.wall for cost in costs),
        max(cost.megabytes for cost in costs),
    )


def individuals(bench: Bench) -> None:
    whole = ("--window", "10Mb")
    truth = summary(bench, bench.input("medium"), *whole)
    for depth in (2, 5):
        path = sequenced(
            bench, "medium", f"{depth}x.called.vcf", "--sites", "called", "--depth", depth
        )
        rows = summary(bench, path, *whole)
        bias(bench, f"called SNPs at {depth}x", rows, truth, "pi", 0.02)
        bias(bench, f"called SNPs at {depth}x", rows, truth, "theta_w", 0.05)
    reads = sequenced(bench, "medium", "2x.vcf")
    polarised = (reads, "--ancestral", "ref")
    ours = total(
        bench.time_spoor("sfs", *polarised),
        bench.time_spoor("stats", *polarised, "--window", "100kb"),
    )
    bench.figure("spectrum and windows of medium at 2x", f"{ours.cpu:.3g} s")
    peers = [bench.peer(name) for name in ("angsd", "realSFS", "thetaStat")]
    if not all(peers):
        return
    # ANGSD takes its alleles from a genome.
    genome = bytearray(b"A" * 10_000_000)
    with open(reads, "rb") as lines:
        for fields in (line.split(b"\t", 4) for line in lines if not line.startswith(b"#")):
            genome[int(fields[1]) - 1] = fields[3][0]
    (bench.scratch / "a.fa").write_bytes(b">1\n" + genome + b"\n")
    (bench.scratch / "a.fa.fai").write_text("1\t10000000\t3\t10000000\t10000001\n")
    os.utime(bench.scratch / "a.fa", (0, 0))  # It refuses an index of the same age.
    steps = (
        f"angsd -vcf-pl {shlex.quote(str(reads))} -doSaf 5 -doMajorMinor 5 -anc a.fa -out a",
        "realSFS a.saf.idx -P 1 -seed 1 > a.sfs",
        "realSFS saf2theta a.saf.idx -sfs a.sfs -outname a -P 1",
        "thetaStat do_stat a.thetas.idx -win 100000 -step 100000",
        "test $(wc -l < a.thetas.idx.pestPG) -gt 90",  # It can fail with a status of 0.
    )
    theirs = bench.time(["sh", "-c", " && ".join(steps)], seconds=0)
    bench.ratio("the same, beside ANGSD", ours, "ANGSD", theirs, 15)


def pools(bench: Bench) -> None:
    names = "".join(f"tsk_{index}\tpool{index // 25 + 1}\n" for index in range(50))
    (bench.scratch / "pops.tsv").write_text(names)
    whole = ("--window", "1Mb")
    truth = summary(bench, bench.input("split"), "--pops", "pops.tsv", "-r", "1:1-1Mb", *whole)
    for depth in (125, 50):
        path = sequenced(bench, "split", f"{depth}x.sync", *POOLS, "--depth", depth)
        rows = summary(bench, path, "--pool-size", 50, *whole)
        for column in ("pi", "theta_w", "fst_hudson"):
            bias(bench, f"two pools at {depth}x", rows, truth, column, 0.05)
    ours = bench.time_spoor("stats", path, "--pool-size", 50, "--window", "100kb")
    bench.figure("diversity and Fst of a million sync lines", f"{ours.cpu:.3g} s")
    grenedalf = bench.peer("grenedalf")
    if grenedalf is None:
        return
    common = ["--sync-path", path, "--pool-sizes", 50, "--threads", 1, "--allow-file-overwriting"]
    common += ["--window-type", "interval", "--window-interval-width", 100_000]
    common += ["--window-average-policy", "sum"]
    filters = ["--filter-sample-min-count", 2, "--filter-sample-min-read-depth", 4]
    theirs = total(
        bench.time([grenedalf, "diversity", *common, *filters]),
        bench.time([grenedalf, "fst", *common, "--method", "unbiased-hudson"]),
    )
    bench.ratio("the same, beside grenedalf", ours, "grenedalf", theirs, 5)


def run(bench: Bench) -> None:
    individuals(bench)
    pools(bench)
