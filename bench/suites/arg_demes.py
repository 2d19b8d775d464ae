"""Threading under a population tree, and `arg thread`, on the genomes of the suite `tracts`."""

import statistics

import numpy as np
import tskit
from harness import Bench, read_table
from suites.tracts import LENGTH, Rows, accuracy, overlap, simulate, write_populations

MODEL = "--ancestral ref --mutation-rate 1.25e-8"
GENOMES = {"recent": range(500, 502), "old": range(510, 514)}  # Their numbers.
SPLIT = 20_000


def infer(bench: Bench, populations: str) -> tuple[Rows, float]:
    """The tracts of the best estimate under the true history, and its CPU seconds."""
    ages = "--sample-ages ages.tsv" if "ARCH" in populations else ""
    command = (
        f"arg infer genome.bcf --pops pops.tsv --pop {populations} {ages} {MODEL} "
        "--demes history.yaml -o g.trees --save-tracts t.tsv"
    )
    cost = bench.once(*command.split())
    return read_table(bench.scratch / "t.tsv"), cost.cpu


def share_too_young(bench: Bench) -> float:
    """Of pairs of an African and an archaic haplotype, in the first contig."""
    ts = tskit.load(bench.scratch / "g.1.trees")
    tree, times = tskit.Tree(ts), []
    for position in range(5_000, LENGTH, 10_000):
        tree.seek(position)
        times += [tree.tmrca(african, 200 + african % 4) for african in range(0, 100, 5)]
    return float(np.mean(np.array(times) < SPLIT))


def gene_flow(bench: Bench, pulse: str, designs: tuple[str, ...]) -> None:
    overlaps: dict[str, list[tuple[int, int, int]]] = {design: [] for design in designs}
    seconds: dict[str, list[float]] = {design: [] for design in designs}
    for number in GENOMES[pulse]:
        true = simulate(bench, pulse, number, "genome", f"--length {LENGTH} --replicates 4")
        for design in designs:
            called, cpu = infer(bench, design)
            overlaps[design].append(overlap(true, called))
            seconds[design].append(cpu)
    for design in designs:
        words, f1 = accuracy(overlaps[design])
        goal = ("F1 0.4", f1 >= 0.4) if pulse == "old" else ("", None)
        cpu = statistics.median(seconds[design])
        bench.figure(f"{pulse} gene flow, {design}", f"{words}; {cpu:.1f} s", *goal)


def queries(bench: Bench) -> None:
    """The admixed haplotypes, threaded through a genealogy of the others."""
    simulate(bench, "recent", 600, "genome", f"--length {LENGTH}")
    names = ",".join(f"EUR_{number + 1}" for number in range(50))
    bench.time(["bcftools", "view", "-s", names, "-Ob", "-o", "queries.bcf", "genome.bcf"], 0)
    panel = f"genome.bcf --pops pops.tsv --pop AFR,ARCH --sample-ages ages.tsv {MODEL}"
    inferring = bench.time_spoor("arg", "infer", *panel.split(), "-o", "panel.trees")
    command = "arg thread panel.trees queries.bcf --ancestral ref -o q.tsv"
    threading = bench.time_spoor(*command.split())
    words = (
        f"{threading.cpu:.2f} s, {threading.megabytes:.0f} MB; `arg infer` {inferring.cpu:.2f} s"
    )
    bench.figure("`arg thread`: 100 haplotypes through 104, 10 Mb", words)


def run(bench: Bench) -> None:
    write_populations(bench)
    (bench.scratch / "ages.tsv").write_text("ARCH_t2000_1\t2000\nARCH_t2000_2\t2000\n")
    gene_flow(bench, "recent", ("AFR,EUR", "AFR,EUR,ARCH"))
    young = share_too_young(bench)
    bench.figure("pairs younger than their split", f"{young:.1%}", "none", young == 0)
    gene_flow(bench, "old", ("AFR,EUR,ARCH",))
    queries(bench)
