"""How often `scan` calls a region on SLiM genomes that have background selection and no sweep."""

from pathlib import Path

import msprime
import numpy as np
import tskit
from harness import Bench
from scans import scan_all

RUNS, LENGTH, BLOCK, DIPLOIDS = 20, 20_000_000, 500_000, 20
SIZE, RESCALE, MUTATION_RATE = 10_000, 40, 1.25e-8
# Unlike the distribution that `scan` assumes.
MEAN_S, HARMFUL = -0.004, 0.8
SCRIPT = f"""
initialize() {{
    initializeTreeSeq(); initializeMutationRate({MUTATION_RATE * HARMFUL * RESCALE});
    initializeMutationType("m1", 0.5, "e", {MEAN_S * RESCALE});
    initializeGenomicElementType("g1", m1, 1);
    starts = asInteger(readFile("starts.txt")); initializeGenomicElement(g1, starts, starts + 1499);
    initializeRecombinationRate(
        {RESCALE} * asFloat(readFile("rates.txt")), (1:{LENGTH // BLOCK}) * {BLOCK} - 1);
}}
1 early() {{ sim.addSubpop("p1", {SIZE // RESCALE}); }}
{10 * SIZE // RESCALE} late() {{ sim.treeSeqOutput("slim.trees"); }}
"""


def write_genome(bench: Bench, directory: Path) -> msprime.RateMap:
    """Genes of 1,500 bases whose density, like the recombination rate, varies by block."""
    rng = np.random.default_rng(bench.seed)
    edges = np.arange(0, LENGTH + 1, BLOCK)
    rates = 1e-8 * rng.gamma(3, 1 / 3, len(edges) - 1)
    slots = np.arange(1500, LENGTH - 1500, 3000)
    starts = slots[rng.random(len(slots)) < rng.beta(0.5, 2, len(rates))[slots // BLOCK]]
    np.savetxt(bench.scratch / "starts.txt", starts, fmt="%d")
    np.savetxt(bench.scratch / "rates.txt", rates)
    (bench.scratch / "model.slim").write_text(SCRIPT)
    (directory / "genes.gff3").write_text(
        "".join(f"1\t.\tCDS\t{x + 1}\t{x + 1500}\t.\t+\t0\tID=g{x}\n" for x in starts)
    )
    rate_map = msprime.RateMap(position=edges, rate=rates)
    points = zip(edges, 100 * rate_map.get_cumulative_mass(edges), strict=True)
    (directory / "map.txt").write_text(
        "chrom pos cM\n" + "".join(f"1 {x + 1} {place}\n" for x, place in points)
    )
    return rate_map


def write_sample(source: Path, rate_map: msprime.RateMap, seed: int, path: Path) -> None:
    """Sample, recapitate, and put neutral mutations on every base."""
    trees = tskit.load(source)
    chosen = np.random.default_rng(seed).choice(SIZE // RESCALE, DIPLOIDS, replace=False)
    samples = trees.samples(time=0).reshape(-1, 2)[chosen].ravel()
    tables = trees.simplify(samples, keep_input_roots=True).dump_tables()
    tables.mutations.clear()
    tables.sites.clear()
    tables.time_units = "generations"
    tables.nodes.time *= RESCALE
    trees = msprime.sim_ancestry(
        initial_state=tables,
        demography=msprime.Demography.from_tree_sequence(tables.tree_sequence(), initial_size=SIZE),
        recombination_rate=rate_map,
        random_seed=seed,
    )
    trees = msprime.sim_mutations(trees.simplify(), MUTATION_RATE, random_seed=seed)
    with open(path, "w") as out:
        trees.write_vcf(out, position_transform=lambda x: np.fmax(1, x))


def run(bench: Bench) -> None:
    slim = bench.peer("slim")
    if slim is None:
        return
    directory = bench.inputs / "background"
    directory.mkdir(parents=True, exist_ok=True)
    rate_map = write_genome(bench, directory)
    samples = [directory / f"{number}.vcf" for number in range(RUNS)]
    for seed, path in enumerate(samples, 100 * bench.seed):
        if not path.exists():
            bench.time([slim, "-s", seed, "model.slim"], seconds=0)
            write_sample(bench.scratch / "slim.trees", rate_map, seed, path)
    genes = ["--genes", directory / "genes.gff3"]
    genetic_map = ["--map", directory / "map.txt"]
    b_map = directory / "b.tsv"
    model = ["--dfe", f"exponential:{MEAN_S}@{HARMFUL}", "--mutation-rate", MUTATION_RATE]
    bench.time([bench.spoor, "bmap", *genes, *genetic_map, *model, "--ne", SIZE, "-o", b_map], 0)
    b = np.loadtxt(b_map, skiprows=1, usecols=(1, 2, 3))
    mean = np.average(b[:, 2], weights=b[:, 1] - b[:, 0] + 1)
    bench.figure("B in these genomes", f"mean {mean:.2f}, lowest {b[:, 2].min():.2f}")
    for name, options in (("`--genes`", genes), ("`--b-map`", ["--b-map", b_map]), ("neither", [])):
        jobs = [[path, "--ancestral", "ref", *genetic_map, *options] for path in samples]
        verdicts = [scan.verdict() for scan in scan_all(bench.spoor, bench.scratch, jobs)]
        calls = verdicts.count("yes")
        measured = f"{calls} of {RUNS}; {verdicts.count('NA')} without a verdict"
        job = f"Genomes with a significant region, given {name}"
        if options:
            bench.figure(job, measured, "at most 10%", calls <= RUNS / 10)
        else:
            bench.figure(job, measured)
