"""The EHH family against selscan 3, hapbin and scikit-allel."""

import gzip
import importlib.util
import sys
from pathlib import Path

from harness import Bench

ALLEL_IHS = """
import sys, time, allel
calls = allel.read_vcf(sys.argv[1], fields=["POS", "GT"])
haplotypes = allel.GenotypeArray(calls["calldata/GT"]).to_haplotypes()
common = haplotypes.count_alleles().to_frequencies().min(axis=1) >= 0.05
start = time.process_time()
allel.ihs(haplotypes[common], calls["variants/POS"][common], use_threads=False)
print(time.process_time() - start)
"""


def read_rows(vcf: Path) -> list[list[str]]:
    with gzip.open(vcf, "rt") as lines:
        return [line.rstrip("\n").split("\t") for line in lines]


def write_halves(rows: list[list[str]], folder: Path) -> None:
    """Two populations: as a table for spoor, and as two VCFs for selscan."""
    samples = next(row[9:] for row in rows if row[0] == "#CHROM")
    half = len(samples) // 2
    labels = (f"{name}\t{'AB'[index >= half]}\n" for index, name in enumerate(samples))
    (folder / "pops.tsv").write_text("".join(labels))
    for name, columns in (("A", slice(9, 9 + half)), ("B", slice(9 + half, None))):
        with gzip.open(folder / f"{name}.vcf.gz", "wt", compresslevel=1) as out:
            out.writelines("\t".join(row[:9] + row[columns]) + "\n" for row in rows)


def write_for_hapbin(rows: list[list[str]], folder: Path) -> None:
    with open(folder / "in.hap", "w") as haplotypes, open(folder / "in.map", "w") as places:
        for row in (row for row in rows if not row[0].startswith("#")):
            alleles = "|".join(row[9:]).split("|")
            if min(alleles.count("0"), alleles.count("1")) >= 0.05 * len(alleles):
                print(*alleles, file=haplotypes)
                print(row[0], f"snp{row[1]}", int(row[1]) / 1e6, row[1], file=places)


def run(bench: Bench) -> None:
    vcf = bench.input("medium")
    rows = read_rows(vcf)
    write_halves(rows, bench.scratch)
    common = ["--ancestral", "ref", "-o", "ours.tsv"]
    selscan = bench.peer("selscan")
    costs = {}
    for method, target in (("ihs", 200), ("nsl", 30), ("xpehh", 30), ("xpnsl", 30), ("ihh12", 30)):
        crossed = method.startswith("xp")
        halves = ["--pops", "pops.tsv", "--pop", "A", "--vs", "B"] if crossed else []
        costs[method] = bench.time_spoor(method, vcf, *common, *halves)
        if selscan:
            inputs = ["--vcf", "A.vcf.gz", "--vcf-ref", "B.vcf.gz"] if crossed else ["--vcf", vcf]
            options = ["--pmap", "--threads", 1, "--out", "theirs"]
            theirs = bench.time([selscan, f"--{method}", *inputs, *options])
            bench.ratio(f"`{method}` on medium", costs[method], "selscan", theirs, target)

    if hapbin := bench.peer("ihsbin"):
        write_for_hapbin(rows, bench.scratch)
        files = ["--hap", "in.hap", "--map", "in.map", "--out", "theirs"]
        command = ["env", "OMP_NUM_THREADS=1", hapbin, *files, "--binom", "--max-extend", 1000000]
        bench.ratio("`ihs` on medium", costs["ihs"], "hapbin", bench.time(command), 25)
    if importlib.util.find_spec("allel"):
        report = bench.scratch / "seconds"
        command = ["env", "OMP_NUM_THREADS=1", sys.executable, "-c", ALLEL_IHS, vcf]
        theirs = bench.time(command, stdout=report)
        bench.ratio("`ihs` on medium", costs["ihs"], "scikit-allel", theirs, 8)
        kernel = theirs.scaled(float(report.read_text()) / theirs.cpu)
        bench.ratio("`ihs` on medium", costs["ihs"], "scikit-allel's `ihs` call alone", kernel, 8)
    else:
        bench.missed.add("scikit-allel")

    for name in ("long", "wide"):
        cost = bench.time_spoor("ihs", bench.input(name), *common)
        bench.figure(f"`ihs` on {name}", f"{cost.cpu:.3g} s, {cost.megabytes:.0f} MB")
        shared = bench.time_spoor("ihs", bench.input(name), *common, threads=2)
        bench.figure(f"`ihs` on {name}, two threads against one", f"{cost.wall / shared.wall:.2f}x")
