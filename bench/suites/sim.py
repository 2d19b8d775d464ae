"""The coalescent against msprime, scrm and discoal, and its use of threads and memory."""

import filecmp
import sys

from harness import Bench, Command, Cost

RATES = ("--mutation-rate", 1.25e-8, "--recombination-rate", 1e-8)

THREE_POPULATIONS = """
time_units: generations
demes:
  - {name: YRI, epochs: [{start_size: 7300, end_time: 8800}, {start_size: 12300}]}
  - {name: OOA, ancestors: [YRI], start_time: 5600, epochs: [{start_size: 2100, end_time: 848}]}
  - {name: CEU, ancestors: [OOA], epochs: [{start_size: 1000, end_size: 29725}]}
  - {name: CHB, ancestors: [OOA], epochs: [{start_size: 510, end_size: 54090}]}
migrations:
  - {demes: [YRI, OOA], rate: 25e-5}
  - {demes: [YRI, CEU], rate: 3e-5}
  - {demes: [YRI, CHB], rate: 1.9e-5}
  - {demes: [CEU, CHB], rate: 9.6e-5}
"""

# msprime is given its cheapest course: it makes no genotypes and writes nothing.
MSPRIME = """
import demes, msprime
for trees in msprime.sim_ancestry({arguments}, recombination_rate=1e-8, random_seed={seed},
                                  num_replicates={replicates}):
    msprime.sim_mutations(trees, rate={rate}, random_seed={seed})
"""
SWEEP = (
    "[msprime.SweepGenicSelection(position=550000, start_frequency=5e-5, end_frequency=1 - 5e-5, "
    "s=0.1, dt=2.5e-6), msprime.StandardCoalescent()]"
)


def msprime(bench: Bench, arguments: str, replicates: int = 1, rate: float = 1.25e-8) -> Cost:
    script = MSPRIME.format(arguments=arguments, seed=bench.seed, replicates=replicates, rate=rate)
    return bench.time([sys.executable, "-c", script], seconds=0)


def ours(bench: Bench, *arguments: object, threads: int = 1) -> Cost:
    return bench.time([bench.spoor, *arguments, "--threads", threads])


def sweeps(bench: Bench) -> None:
    job = "200 hard sweeps, 100 haplotypes, 1.1 Mb"
    flags = (100, 200, 110000, "-t", 550, "-r", 440, "-ws", 0, "-a", 1000, "-N", 10000)
    cost = ours(bench, "discoal", *flags)
    if discoal := bench.peer("discoal"):
        bench.ratio(job, cost, "discoal", bench.time([discoal, *flags], seconds=0), 20)
    model = f"50, population_size=1e4, sequence_length=1.1e6, model={SWEEP}"
    bench.ratio(job, cost, "msprime", msprime(bench, model, 200), 5)


def small_replicates(bench: Bench) -> None:
    job = "1,000 replicates, 50 haplotypes, θ = ρ = 50"  # noqa: RUF001
    flags = (50, 1000, "-t", 50, "-r", 50, 125000)
    cost = ours(bench, "ms", *flags)
    if scrm := bench.peer("scrm"):
        bench.ratio(job, cost, "scrm", bench.time([scrm, *flags], seconds=0), 8)
    model = "25, population_size=1e4, sequence_length=125000"
    bench.ratio(job, cost, "msprime", msprime(bench, model, 1000, 1e-8), 12)


def sequence(bench: Bench, engine: str, output: str, *model: object) -> Cost:
    return bench.time_spoor("sim", *model, *RATES, "--engine", engine, "-o", output)


def long_sequences(bench: Bench) -> None:
    cost = sequence(bench, "exact", "out.trees", "-n", 100, "--ne", 1e4, "--length", "10Mb")
    theirs = msprime(bench, "100, population_size=1e4, sequence_length=1e7")
    bench.ratio("200 haplotypes, 10 Mb, exact, as `.trees`", cost, "msprime", theirs, 3)

    job = "200 haplotypes, 50 Mb, SMC', as"
    model = ("-n", 100, "--ne", 1e4, "--length", "50Mb")
    if scrm := bench.peer("scrm"):
        theirs = bench.time([scrm, 200, 1, "-t", 25000, "-r", 20000, 50000000, "-l", 0], seconds=0)
        cost = sequence(bench, "smc", "out.ms", *model)
        bench.ratio(f"{job} ms text", cost, "scrm `-l 0`", theirs, 3)
    theirs = msprime(bench, "100, population_size=1e4, sequence_length=5e7, model=msprime.SMCK(1)")
    cost = sequence(bench, "smc", "out.trees", *model)
    bench.ratio(f"{job} `.trees`", cost, "msprime", theirs, 3)


def large_models(bench: Bench) -> None:
    (bench.scratch / "three.yaml").write_text(THREE_POPULATIONS)
    model = ("-n", "YRI:50,CEU:50,CHB:50", "--demes", "three.yaml", "--length", "10Mb")
    theirs = msprime(
        bench,
        "dict(YRI=50, CEU=50, CHB=50), sequence_length=1e7, "
        "demography=msprime.Demography.from_demes(demes.load('three.yaml'))",
    )
    job = "Three populations with growth and migration, 300 haplotypes, 10 Mb, exact"
    bench.ratio(job, sequence(bench, "exact", "out.trees", *model), "msprime", theirs, 2)

    cost = sequence(bench, "exact", "out.trees", "-n", 5000, "--ne", 1e4, "--length", "5Mb")
    theirs = msprime(bench, "5000, population_size=1e4, sequence_length=5e6")
    bench.ratio("10,000 haplotypes, 5 Mb, exact, as `.trees`", cost, "msprime", theirs, 2)


def scaling(bench: Bench) -> None:
    def replicates(count: int, threads: int) -> Command:
        model = ("-n", 50, "--ne", 1e4, "--length", "1.1Mb", "-s", 0.1, "--format", "ms")
        return [bench.spoor, "sim", *model, "--replicates", count, "-q", "-t", threads]

    one, two = (bench.time(replicates(1000, threads), seconds=4) for threads in (1, 2))
    files = [bench.scratch / "one.ms", bench.scratch / "two.ms"]
    few = bench.time(replicates(100, 1), seconds=0, stdout=files[0])
    bench.time(replicates(100, 2), seconds=0, stdout=files[1])
    same = filecmp.cmp(files[0], files[1], shallow=False)
    gain = one.wall / two.wall
    bench.figure(
        "1,000 sweeps on two threads against one",
        f"{gain:.2f}x, {two.cpu / one.cpu:.2f} times the CPU; "
        f"output {'the same' if same else 'DIFFERS'}",
        "1.8x",
        same and gain >= 1.8,
    )
    bench.figure(
        "Memory for 100 and for 1,000 sweeps", f"{few.megabytes:.1f} and {one.megabytes:.1f} MB"
    )


def run(bench: Bench) -> None:
    for part in (sweeps, small_replicates, long_sequences, large_models, scaling):
        part(bench)
