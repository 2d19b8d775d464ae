"""Genomes for judging `scan`, from msprime and SLiM and never from spoor's own simulator."""

import gzip
import math
import subprocess
import tempfile
import warnings
from collections.abc import Iterable
from pathlib import Path

import msprime
import numpy as np
import tskit

MUTATION, RECOMBINATION, S = 1.25e-8, 1e-8, 0.05
INDIVIDUALS, CONTIGS, CONTIG_LENGTH, SELECTED_LENGTH = 20, 4, 5_000_000, 1_000_000
HISTORIES = ["constant", "growth", "bottleneck", "decline", "island", "pooled"]
SCENARIOS = [*HISTORIES, "map", "recombining", "messy"]
# The copies that a sweep starts from, and how many generations ago.
SWEEPS = {"hard": (1, 800), "older": (1, 2_400), "soft": (60, 600), "partial": (1, 280)}
RESCALING = 2  # of SLiM's sizes, times and rates


def history(name: str) -> tuple[msprime.Demography, dict[int, int]]:
    """A history, and the individuals sampled from each deme."""
    samples = {0: INDIVIDUALS}
    if name == "growth":
        model = msprime.Demography.isolated_model([40_000], growth_rate=[math.log(10) / 600])
        model.add_population_parameters_change(600, initial_size=4_000, growth_rate=0)
        model.add_population_parameters_change(2_000, initial_size=12_000)
    elif name == "bottleneck":
        model = msprime.Demography.isolated_model([20_000])
        model.add_population_parameters_change(400, initial_size=800)
        model.add_population_parameters_change(1_200, initial_size=20_000)
    elif name == "decline":
        model = msprime.Demography.isolated_model([1_000])
        model.add_population_parameters_change(200, initial_size=20_000)
    elif name == "island":
        model = msprime.Demography.island_model([2_500] * 4, migration_rate=1 / (3 * 10_000))
    elif name == "pooled":
        model = msprime.Demography.isolated_model([8_000] * 2)
        model.add_mass_migration(5_000, source=1, dest=0, proportion=1)
        samples = {0: INDIVIDUALS // 2, 1: INDIVIDUALS // 2}
    else:
        model = msprime.Demography.isolated_model([10_000])
    return model, samples


def patchy_map(random: np.random.Generator) -> msprime.RateMap:
    """Rates that vary threefold over 250 kb, with most crossovers in hotspots of 2 kb."""
    step = 2_000
    count = CONTIG_LENGTH // step
    broad = np.repeat(random.lognormal(0, 0.7, count // 125), 125)
    rates = broad * np.where(random.random(count) < 0.04, random.exponential(60, count), 1)
    rates *= RECOMBINATION / rates.mean()
    return msprime.RateMap(position=np.arange(count + 1) * step, rate=rates)


def mutate(trees: tskit.TreeSequence, seed: int) -> tskit.TreeSequence:
    trees = msprime.sim_mutations(trees, rate=MUTATION, random_seed=seed, keep=False)
    return trees.delete_sites(
        [site.id for site in trees.sites() if len(site.mutations) > 1 or site.position == 0]
    )


def records(
    name: str, trees: tskit.TreeSequence, mess: np.random.Generator | None = None
) -> Iterable[bytes]:
    """VCF rows with REF ancestral; or, messed up, unphased with holes and 5% missing calls."""
    positions = trees.sites_position.astype(int)
    alleles = trees.genotype_matrix().astype(np.uint8) + ord("0")
    cells = np.empty((len(positions), INDIVIDUALS, 4), dtype=np.uint8)
    cells[:, :, 0], cells[:, :, 2] = ord("\t"), ord("|")
    pairs = alleles.reshape(-1, INDIVIDUALS, 2)
    kept = np.ones(len(positions), dtype=bool)
    if mess is not None:
        flipped = (alleles[:, 0] == ord("1"))[:, None, None]
        pairs = np.sort(np.where(flipped, pairs ^ 1, pairs), axis=2)
        pairs[mess.random(pairs.shape[:2]) < 0.05] = ord(".")
        cells[:, :, 2] = ord("/")
        for start in mess.integers(0, CONTIG_LENGTH, 3):
            kept &= (positions < start) | (positions > start + mess.integers(20_000, 300_000))
    cells[:, :, 1::2] = pairs
    for position, row in zip(positions[kept], cells[kept], strict=True):
        yield f"{name}\t{position}\t.\tA\tC\t.\t.\t.\tGT".encode() + row.tobytes() + b"\n"


def write_vcf(path: Path, rows: Iterable[bytes]) -> None:
    names = "\t".join(f"i{index}" for index in range(INDIVIDUALS))
    header = (
        '##fileformat=VCFv4.2\n##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">\n'
        f"#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\t{names}\n"
    )
    path.write_bytes(gzip.compress(header.encode() + b"".join(rows), compresslevel=1))


def neutral_genome(directory: Path, scenario: str, seed: int) -> list[object]:
    """Make a genome unless it is there, and return the arguments that scan it."""
    path = directory / f"{scenario}-{seed}.vcf.gz"
    map_path = path.with_suffix(".map")
    if not path.exists():
        random = np.random.default_rng([seed, SCENARIOS.index(scenario)])
        model, samples = history(scenario)
        rows: list[bytes] = []
        points = ["pos\tchr\tcM\n"]
        for contig in range(CONTIGS):
            name = f"{seed}_{contig}"
            rate = 10 * MUTATION if scenario == "recombining" else RECOMBINATION
            rates = msprime.RateMap.uniform(CONTIG_LENGTH, rate)
            rates = patchy_map(random) if scenario == "map" else rates
            trees = msprime.sim_ancestry(
                samples,
                demography=model,
                recombination_rate=rates,
                # The exact model takes time in the square of the rate.
                model=msprime.SMCK(1) if scenario == "recombining" else None,
                random_seed=random.integers(1, 2**31),
            )
            trees = mutate(trees, random.integers(1, 2**31))
            rows += records(name, trees, random if scenario == "messy" else None)
            for at in rates.position:
                points.append(f"{at + 1:.0f}\t{name}\t{100 * rates.get_cumulative_mass(at):.8f}\n")
        if scenario == "map":
            map_path.write_text("".join(points))
        write_vcf(path, rows)
    polarity = [] if scenario == "messy" else ["--ancestral", "ref"]
    return [path, *polarity, *(["--map", map_path] if scenario == "map" else [])]


def slim_script(model: msprime.Demography, onset: int, events: str, fitness: str) -> str:
    """The last `onset` generations of a history, with trees recorded for recapitation."""
    ticks = onset // RESCALING
    ages = [(ticks - tick) * RESCALING for tick in range(ticks)]
    sizes = model.debug().population_size_trajectory(ages) / RESCALING
    demes = range(model.num_populations)
    flows = "".join(
        f"p{to}.setMigrationRates(p{source}, {model.migration_matrix[to, source] * RESCALING});"
        for to in demes
        for source in demes
        if source != to
    )
    return f"""
    initialize() {{
        initializeTreeSeq(timeUnit="generations"); initializeMutationRate(0); {fitness}
        initializeGenomicElementType("g1", m1, 1);
        initializeGenomicElement(g1, 0, {SELECTED_LENGTH - 1});
        initializeRecombinationRate({RECOMBINATION * RESCALING});
        m1.convertToSubstitution = F;
        defineConstant("SIZES", c({",".join(str(round(row[0])) for row in sizes)}));
    }}
    1 early() {{
        for (i in 0:{len(demes) - 1}) sim.addSubpop(i, SIZES[0]).name = "pop_" + i;
        {flows}
    }}
    early() {{ for (deme in sim.subpopulations) deme.setSubpopulationSize(SIZES[sim.cycle - 1]); }}
    {events}
    {ticks} late() {{ sim.treeSeqOutput("out.trees"); sim.simulationFinished(); }}
    """


def finish_slim(
    script: str, model: msprime.Demography, samples: dict[int, int], seed: int, scale: int
) -> tuple[tskit.TreeSequence, float]:
    """Run SLiM, sample, and add the older history. Also gives the allele's share in the sample."""
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "model.slim").write_text(script)
        subprocess.run(
            ["slim", "-s", str(seed), "model.slim"], cwd=scratch, check=True, capture_output=True
        )
        trees = tskit.load(Path(scratch, "out.trees"))
    nodes = [node for deme, count in samples.items() for node in trees.samples(deme)[: 2 * count]]
    trees = trees.simplify(nodes, keep_input_roots=True, filter_populations=False)
    share = float((trees.genotype_matrix() > 0).mean()) if trees.num_sites else 0.0
    tables = trees.dump_tables()
    tables.mutations.clear()
    tables.sites.clear()
    tables.nodes.time *= scale
    with warnings.catch_warnings(action="ignore"):
        trees = msprime.sim_ancestry(
            initial_state=tables,
            demography=model,
            recombination_rate=RECOMBINATION,
            start_time=tables.nodes.time.max(),
            random_seed=seed,
        )
    return mutate(trees.simplify(), seed), share


def swept_contig(name: str, sweep: str, seed: int) -> tskit.TreeSequence:
    """A sweep at the midpoint, begun in the first deme and carried by a third of the sample."""
    copies, onset = SWEEPS[sweep]
    model, samples = history(name)
    events = f"""late() {{
        if (size(sim.mutations) == 0)
            sample(p0.haplosomes, {copies}).addNewDrawnMutation(m1, {SELECTED_LENGTH // 2});
    }}"""
    fitness = f'initializeMutationType("m1", 0.5, "f", {S * RESCALING});'
    script = slim_script(model, onset, events, fitness)
    for attempt in range(100):
        trees, share = finish_slim(script, model, samples, 100 * seed + attempt, RESCALING)
        if share >= 1 / 3:
            return trees
    raise RuntimeError(f"no {sweep} sweep got going under {name}")


def balanced_contig(seed: int) -> tskit.TreeSequence:
    """Overdominance at the midpoint for 50 N generations, in a population rescaled to 250."""
    size, scale = 250, 40
    script = f"""
    initialize() {{
        initializeTreeSeq(timeUnit="generations"); initializeMutationRate(0);
        initializeMutationType("m1", 1000, "f", 0.0002);
        initializeGenomicElementType("g1", m1, 1);
        initializeGenomicElement(g1, 0, {SELECTED_LENGTH // 5 - 1});
        initializeRecombinationRate({RECOMBINATION * scale});
    }}
    1 early() {{ sim.addSubpop(0, {size}).name = "pop_0"; }}
    late() {{
        if (size(sim.mutations) == 0)
            sample(p0.haplosomes, 1).addNewDrawnMutation(m1, {SELECTED_LENGTH // 10});
    }}
    {50 * size} late() {{ sim.treeSeqOutput("out.trees"); }}
    """
    return finish_slim(script, *history("constant"), seed, scale)[0]


def selected_contig(directory: Path, name: str, kind: str, seed: int) -> Path:
    """A contig named KIND_SEED, made unless it is there."""
    path = directory / f"{name}-{kind}-{seed}.vcf.gz"
    if not path.exists():
        trees = balanced_contig(seed) if kind == "balancing" else swept_contig(name, kind, seed)
        write_vcf(path, records(f"{kind}_{seed}", trees))
    return path


def fixed_sweep(position: float, step: float = 2.5e-6) -> msprime.SweepGenicSelection:
    """A hard sweep that has just fixed among 10,000 diploids."""
    return msprime.SweepGenicSelection(
        position=position, start_frequency=5e-5, end_frequency=1 - 5e-5, s=S, dt=step
    )


def fixed_sweep_genome(directory: Path, seed: int) -> Path:
    """20 Mb of constant size, with a sweep that has just fixed at sweep:1,000,000."""
    path = directory / f"fixed-{seed}.vcf.gz"
    if not path.exists():
        rows: list[bytes] = []
        for contig, length in enumerate([2e6, 6e6, 6e6, 6e6]):
            trees = msprime.sim_ancestry(
                INDIVIDUALS,
                population_size=10_000,
                sequence_length=length,
                recombination_rate=RECOMBINATION,
                model=[fixed_sweep(1e6), "hudson"] if contig == 0 else None,
                random_seed=10 * seed + contig,
            )
            rows += records(f"n{contig}" if contig else "sweep", mutate(trees, seed))
        write_vcf(path, rows)
    return path
