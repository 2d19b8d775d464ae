"""Pi, Tajima's D and Fst between the two halves of a sample, against plink2 and vcftools."""

import gzip
from pathlib import Path

from harness import Bench, Cost


def write_halves(bench: Bench, vcf: Path) -> None:
    """The two populations, in the form that each program takes."""
    with gzip.open(vcf, "rt") as lines:
        samples = next(line for line in lines if line.startswith("#CHROM")).split()[9:]
    halves = {"A": samples[: len(samples) // 2], "B": samples[len(samples) // 2 :]}
    rows = "".join(f"{sample}\t{name}\n" for name, half in halves.items() for sample in half)
    (bench.scratch / "pops.tsv").write_text(rows)
    (bench.scratch / "pheno.tsv").write_text("#IID\tpop\n" + rows)
    for name, half in halves.items():
        (bench.scratch / f"{name}.txt").write_text("\n".join(half) + "\n")


def time_vcftools(bench: Bench, vcftools: str, vcf: Path) -> Cost:
    """It takes a pass over the file for each statistic."""
    passes = [
        "--window-pi 50000",
        "--TajimaD 50000",
        "--weir-fst-pop A.txt --weir-fst-pop B.txt --fst-window-size 50000",
    ]
    costs = [bench.time([vcftools, "--gzvcf", vcf, *words.split()]) for words in passes]
    return Cost(
        sum(cost.cpu for cost in costs),
        sum(cost.wall for cost in costs),
        max(cost.megabytes for cost in costs),
    )


def run(bench: Bench) -> None:
    vcf = bench.input("long")
    write_halves(bench, vcf)
    job = "pi, D and Fst on long"
    chosen = "--pops pops.tsv --pop A --vs B --stat pi,tajima_d,fst_hudson"
    ours = bench.time_spoor("stats", vcf, *chosen.split(), "-o", "stats.tsv")
    if plink2 := bench.peer("plink2"):
        words = "--threads 1 --pheno pheno.tsv --freq --fst pop report-variants"
        bench.ratio(job, ours, "plink2", bench.time([plink2, "--vcf", vcf, *words.split()]), 5)
    if vcftools := bench.peer("vcftools"):
        bench.ratio(job, ours, "vcftools", time_vcftools(bench, vcftools, vcf), 50)
    for name in "long", "wide":
        every = "--stat all --ancestral ref --step 10kb -o stats.tsv"
        cost = bench.time_spoor("stats", bench.input(name), *every.split())
        bench.figure(
            f"every one-population statistic on {name}, 50 kb by 10 kb",
            f"{cost.cpu:.3g} s, {cost.megabytes:.0f} MB",
        )
