"""Introgressed tracts: their accuracy, the fitted pulse, adaptive introgression, and the cost.

A genome is four contigs of 10 Mb: 50 admixed individuals, 50 of the outgroup and 2 archaics.
"""

import statistics
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from harness import Bench, Cost, read_table

HISTORY = """
time_units: generations
demes:
  - {name: AFR, epochs: [{start_size: 20000}]}
  - {name: ARCH, ancestors: [AFR], start_time: 20000, epochs: [{start_size: 2500}]}
  - {name: SOURCE, ancestors: [ARCH], start_time: 3500, epochs: [{start_size: 2500}]}
  - name: EUR
    ancestors: [AFR]
    start_time: 2500
    epochs: [{start_size: 2500, end_time: 1000}, {start_size: 10000}]
"""
SHARE, DATE, LENGTH = 0.025, 1800, 10_000_000
PULSES = {
    "none": "",
    "recent": f"pulses: [{{sources: [SOURCE], dest: EUR, time: {DATE}, proportions: [{SHARE}]}}]",
    "old": "pulses: [{sources: [AFR], dest: ARCH, time: 9000, proportions: [0.03]}]",
}
DESIGNS = {
    "archaics": "--pop EUR --outgroup AFR --archaic ARCH",
    "ghost": "--pop EUR --outgroup AFR",
    "archaics, unphased": "--pop EUR --outgroup AFR --archaic ARCH --unphased",
    "ghost, unphased": "--pop EUR --outgroup AFR --unphased",
    "no outgroup": "--pop EUR --archaic ARCH",
}
TESTED = ("archaics", "ghost")
LEAST_F1 = {"archaics": 0.95, "ghost": 0.8}
GENOMES, SWEPT_GENOMES, NULL_GENOMES, FEW_GENOMES = 30, 20, 10, 4
Rows = list[dict[str, str]]


@dataclass
class Run:
    cost: Cost
    tracts: Rows
    summary: dict[str, str]
    adaptive: Rows


def simulate(bench: Bench, pulse: str, number: int, name: str, options: str) -> Rows:
    """Write NAME.bcf, and return its true tracts."""
    (bench.scratch / "history.yaml").write_text(HISTORY + PULSES[pulse])
    command = (
        "sim --demes history.yaml -n AFR:50,EUR:50,ARCH:2@2000 --mutation-rate 1.25e-8 -t 1 "
        f"-o {name}.bcf --save-tracts true.tsv --seed {1000 * bench.seed + number} {options}"
    )
    bench.time([bench.spoor, *command.split()], seconds=0)
    return read_table(bench.scratch / "true.tsv")


def simulate_genome(bench: Bench, pulse: str, number: int, contigs: int = 4) -> Rows:
    return simulate(bench, pulse, number, "genome", f"--length {LENGTH} --replicates {contigs}")


def call(bench: Bench, options: str, inputs: str = "genome.bcf") -> Run:
    command = f"tracts {inputs} --pops pops.tsv {options} -t 1 -o t.tsv --summary s.tsv"
    cost = bench.time([bench.spoor, *command.split(), "--adaptive", "a.tsv"], seconds=0)
    tracts, summary, regions = (read_table(bench.scratch / f"{name}.tsv") for name in "tsa")
    return Run(cost, tracts, summary[0], [row for row in regions if row["verdict"] == "adaptive"])


def cells(tracts: Rows, unit: str) -> dict[tuple[str, str], set[int]]:
    """Every 250th base within the tracts, by contig and haplotype or sample."""
    covered: dict[tuple[str, str], set[int]] = defaultdict(set)
    for row in tracts:
        covered[row["chrom"], row[unit]] |= set(
            range(int(row["start"]) // 250, int(row["end"]) // 250)
        )
    return covered


def overlap(true: Rows, called: Rows, unit: str = "haplotype") -> tuple[int, int, int]:
    """The cells that are in both, called, and true."""
    truth, calls = cells(true, unit), cells(called, unit)
    both = sum(len(covered & truth[key]) for key, covered in calls.items())
    return both, sum(map(len, calls.values())), sum(map(len, truth.values()))


def accuracy(overlaps: list[tuple[int, int, int]]) -> tuple[str, float]:
    both, called, true = map(sum, zip(*overlaps, strict=True))
    f1 = 2 * both / (called + true)
    return f"precision {both / max(called, 1):.3f}, recall {both / true:.3f}, F1 {f1:.3f}", f1


def share_of(tracts: Rows) -> float:
    return sum(int(row["end"]) - int(row["start"]) + 1 for row in tracts) / (400 * LENGTH)


def tell_fit(bench: Bench, design: str, runs: list[Run], shares: list[float]) -> None:
    found = [
        (run.summary, share)
        for run, share in zip(runs, shares, strict=False)
        if run.summary["gene_flow"] == "yes"
    ]
    bench.figure(f"{design}: gene flow found", f"{len(found)} of {len(runs)}")
    for name, limit in ("share", 0.2), ("date", 0.3):
        ratios = [
            float(row[name]) / (share if name == "share" else DATE) for row, share in found
        ] or [0]
        truth = SHARE if name == "share" else DATE
        covered = sum(
            float(row[f"{name}_low"]) <= truth <= float(row[f"{name}_high"])
            for row, _ in found
            if row[f"{name}_low"] != "NA"
        )
        middle = statistics.median(ratios)
        within = sum(abs(ratio - 1) <= limit for ratio in ratios)
        bench.figure(
            f"{design}: {name} over the truth",
            f"median {middle:.2f}; within {limit:.0%} in {within}, and the interval holds the "
            f"pulse's in {covered}, of {len(found)}",
            f"within {limit:.0%}",
            abs(middle - 1) <= limit,
        )


def neutral_flow(bench: Bench) -> None:
    runs: dict[str, list[Run]] = defaultdict(list)
    overlaps = defaultdict(list)
    shares = []
    for number in range(GENOMES):
        true = simulate_genome(bench, "recent", number)
        shares.append(share_of(true))
        for design in DESIGNS if number < FEW_GENOMES else TESTED:
            runs[design].append(call(bench, DESIGNS[design]))
            unit = "sample" if "unphased" in design else "haplotype"
            overlaps[design].append(overlap(true, runs[design][-1].tracts, unit))
    for design, done in runs.items():
        words, f1 = accuracy(overlaps[design])
        least = LEAST_F1.get(design)
        bench.figure(design, words, f"F1 {least}" if least else "", f1 >= least if least else None)
        cpu = statistics.median(run.cost.cpu for run in done)
        bench.figure(f"{design}: cost", f"{cpu:.2f} s, {done[0].cost.megabytes:.0f} MB")
        tell_fit(bench, design, done, shares)
        false = sum(bool(run.adaptive) for run in done)
        bench.figure(
            f"{design}: neutral genomes with an adaptive region",
            f"{false} of {len(done)}",
            "7.5%",
            false <= 0.075 * len(done),
        )


def no_flow(bench: Bench) -> None:
    shares = defaultdict(list)
    for number in range(NULL_GENOMES):
        simulate_genome(bench, "none", 100 + number)
        for design in DESIGNS if number < FEW_GENOMES else TESTED:
            shares[design].append(share_of(call(bench, DESIGNS[design]).tracts))
    for design, called in shares.items():
        mean = statistics.mean(called)
        words = f"{mean:.3%} of bases, in {sum(map(bool, called))} of {len(called)} genomes"
        bench.figure(f"{design}: called without gene flow", words, "0.05%", mean <= 0.0005)


def write_trajectory(bench: Bench, random: np.random.Generator, s: float) -> None:
    """An allele that the archaics fixed, and that was not lost after the pulse."""
    path = [0.0]
    while path[-1] == 0:
        path = [SHARE]
        for time in range(DATE - 1, 0, -1):
            x, copies = path[-1], 5000 if time > 1000 else 20000
            path.append(random.binomial(copies, x + s / 2 * x * (1 - x) / (1 + s * x)) / copies)
    rows = [f"{time}\t0\t1\t1\t{x}\n" for time, x in enumerate(reversed(path))]
    rows += [f"{DATE}\t0\t1\t1\t0\n", "15000\t0\t0\t0\t0\n"]
    (bench.scratch / "path.tsv").write_text("".join(rows))


def adaptive_flow(bench: Bench) -> None:
    random = np.random.default_rng(bench.seed)
    found = dict.fromkeys(TESTED, 0)
    for number in range(SWEPT_GENOMES):
        simulate_genome(bench, "recent", 200 + number, 3)
        write_trajectory(bench, random, 0.01)
        simulate(bench, "recent", 300 + number, "swept", f"-r 4:1-{LENGTH} --trajectory path.tsv")
        for design in TESTED:
            found[design] += any(
                row["chrom"] == "4"
                and int(row["start"]) - 50_000 < LENGTH / 2 < int(row["end"]) + 50_000
                for row in call(bench, DESIGNS[design], "genome.bcf swept.bcf").adaptive
            )
    for design, count in found.items():
        words = f"{count} of {SWEPT_GENOMES}"
        bench.figure(f"{design}: s = 0.01 found", words, "80%", count >= 0.8 * SWEPT_GENOMES)


def old_flow(bench: Bench) -> None:
    overlaps = defaultdict(list)
    for number in range(FEW_GENOMES):
        true = simulate_genome(bench, "old", 400 + number)
        for given in "", " --share 0.03":
            tracts = call(bench, f"--pop ARCH --archaic AFR{given}").tracts
            overlaps[given].append(overlap(true, tracts))
    for given, found in overlaps.items():
        words, f1 = accuracy(found)
        bench.figure(f"old gene flow{given}", words, "F1 0.4", f1 >= 0.4)


def write_populations(bench: Bench) -> None:
    names = {"AFR": ("AFR", 50), "EUR": ("EUR", 50), "ARCH": ("ARCH_t2000", 2)}
    rows = (f"{stem}_{i + 1}\t{pop}\n" for pop, (stem, n) in names.items() for i in range(n))
    (bench.scratch / "pops.tsv").write_text("".join(rows))


def run(bench: Bench) -> None:
    write_populations(bench)
    for part in neutral_flow, no_flow, adaptive_flow, old_flow:
        part(bench)
