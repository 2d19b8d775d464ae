"""Forward simulation against SLiM: its cost, and whether the two agree in distribution."""

from pathlib import Path

import msprime
import numpy as np
import tskit
from harness import Bench
from numpy.typing import NDArray
from scipy.stats import ks_2samp

SWEEP = """
initialize() {
    initializeTreeSeq(); initializeMutationRate(0); initializeRecombinationRate(R);
    initializeMutationType("m1", 0.5, "f", S); initializeGenomicElementType("g1", m1, 1);
    initializeGenomicElement(g1, 0, L - 1);
}
1 early() { sim.addSubpop("p1", N); }
1:1000000 late() {
    if (sim.substitutions.size()) { sim.treeSeqOutput(OUT); sim.simulationFinished(); }
    else if (!sim.mutations.size())
        sample(p1.haplosomes, 1).addNewDrawnMutation(m1, asInteger(L / 2));
}
"""
# An element of 1 kb in every 10 kb.
BACKGROUND = """
initialize() {
    initializeTreeSeq(); initializeMutationRate(U); initializeRecombinationRate(R, L - 1);
    initializeMutationType("m1", H, "g", S, 0.3); initializeGenomicElementType("g1", m1, 1);
    starts = seq(9000, L - 1, by = 10000); initializeGenomicElement(g1, starts, starts + 999);
}
1 early() {
    sim.addSubpop("p1", N); p1.setSelfingRate(SELFING);
    community.rescheduleScriptBlock(s1, END, END);
}
s1 2 late() { sim.treeSeqOutput(OUT); }
"""
NUM_DIPLOIDS = 20
Model = dict[str, float]


def slim_command(bench: Bench, slim: str, model: Model, seed: int) -> list[object]:
    (bench.scratch / "model.slim").write_text(BACKGROUND if "U" in model else SWEEP)
    defined = [word for name, value in model.items() for word in ("-d", f"{name}={value}")]
    return [slim, "-s", seed, *defined, "-d", "OUT='slim.trees'", "model.slim"]


def spoor_options(bench: Bench, model: Model) -> list[object]:
    options: list[object] = ["sim", "-n", NUM_DIPLOIDS, "--ne", model["N"], "--length", model["L"]]
    options += ["--recombination-rate", model["R"], "--seed", bench.seed]
    if "U" not in model:
        return [*options, "-s", model["S"]]
    starts = range(9000, int(model["L"]), 10000)
    (bench.scratch / "elements.bed").write_text("".join(f"1\t{x}\t{x + 1000}\n" for x in starts))
    options += ["--conserved", "elements.bed", "--dfe", f"gamma:{model['S']}:0.3"]
    options += ["--dfe-rate", model["U"], "--dfe-dominance", model["H"]]
    return [*options, "--selfing", model["SELFING"], "--burn-in", model["END"]]


def compare_cost(bench: Bench, slim: str | None, job: str, model: Model) -> None:
    ours = bench.time_spoor(*spoor_options(bench, model), "--forward", "-o", "ours.trees")
    if slim is None:
        bench.figure(job, f"{ours.cpu:.3g} s, {ours.megabytes:.0f} MB")
        return
    theirs = bench.time(slim_command(bench, slim, model, bench.seed), seconds=0)
    bench.ratio(job, ours, "SLiM", theirs, 3)
    share = ours.megabytes / theirs.megabytes
    bench.figure("Its memory", f"{share:.2f} of SLiM's", "no more", share <= 1)


def measure(trees: tskit.TreeSequence, samples: NDArray[np.int32]) -> list[float]:
    """Branch diversity, Tajima's D, and the selected sites in the sample."""
    sites = trees.segregating_sites(samples, span_normalise=False)
    return [trees.diversity(samples, mode="branch"), trees.Tajimas_D(samples, mode="branch"), sites]


def measure_slim(path: Path, model: Model, seed: int) -> list[float]:
    trees = tskit.load(path)
    rng = np.random.default_rng(seed)
    diploids = rng.choice(int(model["N"]), NUM_DIPLOIDS, replace=False)
    living = trees.samples(time=0).reshape(-1, 2)
    tables = trees.simplify(living[diploids].ravel(), keep_input_roots=True).dump_tables()
    tables.time_units = "generations"
    inbreeding = model.get("SELFING", 0) / (2 - model.get("SELFING", 0))
    trees = msprime.sim_ancestry(
        initial_state=tables,
        demography=msprime.Demography.from_tree_sequence(
            tables.tree_sequence(), initial_size=model["N"] / (1 + inbreeding)
        ),
        recombination_rate=model["R"] * (1 - inbreeding),
        random_seed=seed,
    )
    return measure(trees, trees.samples())


def measure_spoor(bench: Bench, model: Model, count: int, *more: object) -> NDArray[np.float64]:
    options = [*spoor_options(bench, model), "--mutation-rate", 0, "--replicates", count, *more]
    bench.time([bench.spoor, *options, "-o", "many.trees", "-t", 1], seconds=0)
    runs = (tskit.load(bench.scratch / f"many.{run + 1}.trees") for run in range(count))
    return np.array([measure(trees, trees.samples()) for trees in runs])


def report_agreement(
    bench: Bench, job: str, ours: NDArray[np.float64], theirs: NDArray[np.float64]
) -> None:
    for column, name in enumerate(["diversity", "Tajima's D", "selected sites"]):
        if ours[:, column].any():
            p = ks_2samp(ours[:, column], theirs[:, column]).pvalue
            means = f"{ours[:, column].mean():.4g} and {theirs[:, column].mean():.4g}"
            bench.figure(f"{job}: {name}", f"means {means}; KS p {p:.2g}", "p > 0.001", p > 0.001)


def compare_with_slim(bench: Bench, slim: str, job: str, model: Model) -> None:
    theirs = []
    for seed in range(1000 * bench.seed + 1, 1000 * bench.seed + 201):
        bench.time(slim_command(bench, slim, model, seed), seconds=0)
        theirs.append(measure_slim(bench.scratch / "slim.trees", model, seed))
    report_agreement(bench, job, measure_spoor(bench, model, 1000, "--forward"), np.array(theirs))


def compare_with_bmap(bench: Bench) -> None:
    """Five genic stretches of 100 kb in 2 Mb, at N = 10,000."""
    size, length, count = 10_000, 2_000_000, 60
    starts = (200_000, 300_000, 400_000, 500_000, 1_500_000)
    (bench.scratch / "genic.bed").write_text("".join(f"1\t{x}\t{x + 100_000}\n" for x in starts))
    model = ["--conserved", "genic.bed", "--length", length, "--ne", size]
    model += ["--dfe", "gamma:-0.004:0.5", "--dfe-rate", 5e-9]
    forward = ["--forward", "-n", 50, "--rescale", 10, "--mutation-rate", 0, "--replicates", count]
    bench.time([bench.spoor, "sim", *model, *forward, "--seed", bench.seed, "-o", "b.trees"], 0)
    bench.time([bench.spoor, "bmap", *model, "--spacing", 10_000, "-o", "b.tsv"], seconds=0)
    predicted = np.loadtxt(bench.scratch / "b.tsv", skiprows=1, usecols=2).reshape(10, -1).mean(1)
    windows = np.linspace(0, length, 11)
    runs = (tskit.load(bench.scratch / f"b.{run + 1}.trees") for run in range(count))
    seen = (
        np.mean([trees.diversity(windows=windows, mode="branch") for trees in runs], 0) / size / 4
    )
    bench.figure(
        "`bmap` against forward runs, in windows of 200 kb",
        f"mean B {predicted.mean():.3f} and {seen.mean():.3f}, lowest {predicted.min():.3f} and "
        f"{seen.min():.3f}; largest difference {np.abs(seen - predicted).max():.3f}",
    )


def run(bench: Bench) -> None:
    slim = bench.peer("slim")
    sweep = {"N": 10_000, "L": 1_100_000, "R": 1e-8, "S": 0.1}
    compare_cost(bench, slim, "A sweep: N 10,000, 1.1 Mb, s 0.1", sweep)
    background = {"N": 1000, "L": 1_000_000, "R": 1e-7, "U": 1e-7, "S": -0.05, "H": 0.5}
    background |= {"SELFING": 0, "END": 10_000}
    job = "Background selection: N 1,000, 0.1 Morgans, U 0.01, 10,000 generations"
    compare_cost(bench, slim, job, background)
    job = "The same with 1 Morgan and U 0.1, h 0.25, 3,000 generations"
    compare_cost(bench, slim, job, background | {"L": 10_000_000, "H": 0.25, "END": 3000})
    job = "The same with N 10,000, 0.01 Morgans and U 0.001, 2,000 generations"
    compare_cost(bench, slim, job, background | {"N": 10_000, "R": 1e-8, "U": 1e-8, "END": 2000})

    small_sweep = {"N": 1000, "L": 100_000, "R": 2e-7, "S": 0.05}
    forward = measure_spoor(bench, small_sweep, 1000, "--forward")
    coalescent = measure_spoor(bench, small_sweep, 1000, "--hide-site")
    report_agreement(bench, "A sweep, forwards and by the coalescent", forward, coalescent)
    compare_with_bmap(bench)
    if slim is not None:
        compare_with_slim(bench, slim, "A sweep, and SLiM's", small_sweep | {"N": 300, "S": 0.2})
        small = background | {"N": 100, "L": 200_000, "R": 5e-7, "U": 2e-6, "S": -0.1, "END": 1000}
        job = "Background selection with h 0.2 and selfing 0.3, and SLiM's"
        compare_with_slim(bench, slim, job, small | {"H": 0.2, "SELFING": 0.3})
