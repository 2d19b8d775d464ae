"""Pairs of jobs that differ in one way, where the second could cost far more than its size asks."""

import runpy
from pathlib import Path

from harness import ROOT, Bench


def simulate(bench: Bench, name: str, options: str) -> Path:
    bench.once("sim", *options.split(), "--seed", bench.seed, "-o", name)
    return bench.scratch / name


def compare(bench: Bench, title: str, usual: str, other: str) -> None:
    first, second = (bench.time_spoor(*job.split()) for job in (usual, other))
    costs = (f"{cost.cpu:.3g} s, {cost.megabytes:.0f} MB" for cost in (second, first))
    bench.figure(title, f"{' against '.join(costs)}; {second.cpu / first.cpu:.1f}x")


def large_sample(bench: Bench) -> None:
    simulate(bench, "thousand.bcf", "-n 1000 --ne 1e4 --length 1Mb -s 0.02")
    simulate(bench, "many.bcf", "-n 10000 --ne 1e4 --length 500kb -s 0.02")
    title = "`clr`: 10,000 people on 500 kb against 1,000 on 1 Mb"
    compare(bench, title, "clr thousand.bcf", "clr many.bcf")


def dense_snps(bench: Bench) -> None:
    simulate(bench, "usual.bcf", "-n 50 --ne 1e4 --length 5Mb")
    simulate(bench, "mutable.bcf", "-n 50 --ne 1e4 --length 5Mb --mutation-rate 1e-7")
    simulate(bench, "large.bcf", "-n 50 --ne 1e5 --length 5Mb")
    for method in ("ballermix", "omega"):
        for cause, name in (("mutation rate", "mutable"), ("population", "large")):
            title = f"`{method}`: ten times the SNPs in 5 Mb, from ten times the {cause}"
            compare(bench, title, f"{method} usual.bcf", f"{method} {name}.bcf")


def gene_conversion(bench: Bench) -> None:
    plain = f"sim -n 50 --ne 1e4 --length 30Mb --seed {bench.seed} -o sim.bcf"
    title = "`sim` of 30 Mb: with a tract of gene conversion for each crossover against none"
    compare(bench, title, plain, f"{plain} --conversion-rate 1e-8 --conversion-tract 300")


def sliding_windows(bench: Bench) -> None:
    simulate(bench, "short.bcf", "-n 50 --ne 1e4 --length 3Mb")
    job = "stats short.bcf --stat all --window 3Mb"
    title = "`stats --stat all` of 3 Mb: a window of 3 Mb every 1 kb against one"
    compare(bench, title, job, f"{job} --step 1kb")


def tree_sequences(bench: Bench) -> None:
    for haplotypes, megabases in ((200, 50), (20_000, 2)):
        for name in ("read.bcf", "read.trees"):
            simulate(bench, name, f"-n {haplotypes // 2} --ne 1e4 --length {megabases}Mb")
        title = f"`sfs` of {haplotypes:,} haplotypes and {megabases} Mb: `.trees` against BCF"
        compare(bench, title, "sfs read.bcf", "sfs read.trees")


def many_populations(bench: Bench) -> None:
    write_scan = runpy.run_path(str(ROOT / "tests" / "report" / "example_scan.py"))["write_scan"]
    human = {f"chr{index}": 125_000_000 for index in range(24)}
    design = {"contigs": human, "window": 20_000, "extra_statistics": 9, "regions": 500}
    write_scan(bench.scratch / "one", **design)
    write_scan(bench.scratch / "five", populations=list("ABCDE"), **design)
    title = "`plot` of a scan of 3 Gb: five populations against one"
    compare(bench, title, "plot one -o one.html", "plot five -o five.html")


def run(bench: Bench) -> None:
    large_sample(bench)
    dense_snps(bench)
    gene_conversion(bench)
    sliding_windows(bench)
    tree_sequences(bench)
    many_populations(bench)
