"""Fine-mapping: the favoured variant, the place, s and the age, beside iSAFE.

FINEMAP chooses parts by name, and FINEMAP_REGIONS the number of regions in each.
"""

import gzip
import math
import os
import statistics
import subprocess
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import msprime
import numpy as np
import tskit
from harness import Bench, read_table
from numpy.typing import NDArray
from scans import scan_all
from suites.scenarios import finds, genome_of
from suites.strength import share, table

Rows = list[dict[str, str]]
COUNT = int(os.environ.get("FINEMAP_REGIONS", "200"))
MUTATION, RECOMBINATION, LENGTH = 1.25e-8, 1e-8, 1_000_000
RATES = [f"--mutation-rate={MUTATION}", f"--recombination-rate={RECOMBINATION}"]
EASY = ["-n", 100, "--ne=1e4", *RATES, "-s", "loguniform:0.01:0.05"]
ONGOING = ["--final-frequency=uniform:0.4:0.9"]
# Europeans, in steps: diploids from so many generations ago (after Gravel et al. 2011).
HISTORY = {0: 20000, 150: 8000, 400: 3000, 920: 1861, 2040: 14474, 5920: 7300}
SCALING = 4  # SLiM runs with sizes and times over this, and rates times it.


@dataclass(frozen=True)
class Truth:
    position: int
    s: float
    age: float


def simulate(bench: Bench, name: str, *options: object, count: int = COUNT) -> dict[str, Truth]:
    rows = table(bench, "sim", *options, "--replicates", count, "--seed", bench.seed, "-o", name)
    return {r["chrom"]: Truth(int(r["pos"]), float(r["s"]), float(r["onset"])) for r in rows}


def report_estimates(
    bench: Bench, job: str, rows: Rows, truths: dict[str, Truth], name: str = "s"
) -> None:
    """Of a column with `_low` and `_high` beside it, at the 95% level."""
    found = [[float(row[name + end]) for end in ("", "_low", "_high")] for row in rows]
    wanted = [getattr(truths[row["chrom"]], name) for row in rows]
    errors = [math.log(ours[0] / true) for ours, true in zip(found, wanted, strict=True)]
    covered = share(
        [low <= true <= high for (_, low, high), true in zip(found, wanted, strict=True)]
    )
    width = statistics.median(high / low if low > 0 else math.inf for _, low, high in found)
    error = statistics.mean(error**2 for error in errors) ** 0.5
    measured = f"{error:.3f} (mean {statistics.mean(errors):+.2f})"
    is_judged = name == "s" and job.startswith("Easy")
    bench.figure(
        f"{job}: RMS error of ln {name}", measured, *(("0.27", error <= 0.27) if is_judged else ())
    )
    if is_judged:
        bench.figure(f"{job}: width of the 95% interval of s", f"{width:.1f}-fold", "4", width <= 4)
    measured = f"{covered:.1%} ({width:.1f}-fold)"
    bench.figure(
        f"{job}: 95% intervals of {name} that cover", measured, "90-98%", 0.9 <= covered <= 0.98
    )


def report_places(bench: Bench, job: str, rows: Rows, truths: dict[str, Truth]) -> None:
    places = [(int(r["peak_low"]), truths[r["chrom"]].position, int(r["peak_high"])) for r in rows]
    covered = share([low <= true <= high for low, true, high in places])
    width = statistics.median(high - low for low, _, high in places)
    measured = f"{covered:.1%} ({width / 1000:.0f} kb wide)"
    bench.figure(
        f"{job}: 90% intervals of place that cover", measured, "85-95%", 0.85 <= covered <= 0.95
    )
    error = statistics.median(abs(int(r["peak"]) - truths[r["chrom"]].position) for r in rows)
    bench.figure(f"{job}: median error of the peak", f"{error / 1000:.1f} kb")


def fine_map(bench: Bench, job: str, truths: dict[str, Truth], *arguments: object) -> list[float]:
    """Reports on the sets and intervals, and returns the rank of each cause that is listed."""
    variants = table(bench, "finemap", *arguments, "--summary=summary")
    summary = read_table(bench.scratch / "summary")
    causes = [row for row in variants if int(row["pos"]) == truths[row["chrom"]].position]
    missing = statistics.mean(float(row["p_missing"]) for row in summary)
    measured = f"{missing:.2f}; it is in {1 - len(causes) / len(summary):.0%} of {len(summary)}"
    bench.figure(f"{job}: mean chance that the cause is missing", measured)
    if causes:
        covered = share([row["credible"] == "yes" for row in causes])
        size = statistics.median(int(row["credible_variants"]) for row in summary)
        measured = f"{covered:.1%} ({size:g} variants)"
        bench.figure(f"{job}: 90% sets that cover", measured, "85-95%", 0.85 <= covered <= 0.95)
    report_places(bench, job, summary, truths)
    report_estimates(bench, job, summary, truths)
    report_estimates(bench, job, summary, truths, "age")
    return [math.inf if row["rank"] == "NA" else int(row["rank"]) for row in causes]


def describe_ranks(ranks: Sequence[float]) -> str:
    return "; ".join(f"{share([rank <= top for rank in ranks]):.1%}" for top in (1, 5))


def read_contigs(path: Path) -> Iterator[tuple[str, list[tuple[str, str]]]]:
    contigs = defaultdict(list)
    with gzip.open(path, "rt") as lines:
        for line in lines:
            if line[0] != "#":
                fields = line.split("\t", 9)
                contigs[fields[0]].append((fields[1], fields[9].replace("|", "\t")))
    yield from contigs.items()


def isafe_command(bench: Bench, peer: str, sites: Sequence[tuple[str, str]]) -> list[object]:
    (bench.scratch / "region.hap").write_text("".join(f"{pos}\t{calls}" for pos, calls in sites))
    return [
        peer,
        "--format=hap",
        "--input=region.hap",
        "--output=theirs",
        "--IgnoreGaps",
        "--MinRegionSize-ps=300",
    ]


def isafe_ranks(bench: Bench, path: Path, truths: dict[str, Truth]) -> list[float] | None:
    """Ties share their mean rank."""
    peer = bench.peer("isafe")
    if peer is None:
        return None
    ranks = []
    for chrom, sites in read_contigs(path):
        bench.time(isafe_command(bench, peer, sites), 0)
        scores = {
            int(r["POS"]): float(r["iSAFE"]) for r in read_table(bench.scratch / "theirs.iSAFE.out")
        }
        own = scores.get(truths[chrom].position, -math.inf)
        ranks.append(0.5 + sum((score > own) + (score == own) / 2 for score in scores.values()))
    return ranks


def easy(bench: Bench) -> None:
    """Ongoing sweeps of spoor's own simulator, with true phase and even rates."""
    place = [f"--length={LENGTH}", "--position=uniform:3e5:7e5"]
    truths = simulate(bench, "easy.vcf.gz", *EASY, *ONGOING, *place)
    ranks = fine_map(bench, "Easy", truths, "easy.vcf.gz", *RATES)
    met = share([r <= 1 for r in ranks]) >= 0.5 and share([r <= 5 for r in ranks]) >= 0.9
    bench.figure(
        "Easy: the cause is first; in the top five", describe_ranks(ranks), "50%; 90%", met
    )


def clues(bench: Bench) -> None:
    """At the true site of such sweeps, with N and the rates given; and at neutral SNPs."""
    known = ["--ne=1e4", *RATES, f"--site={LENGTH // 2}"]
    truths = simulate(bench, "clues.bcf", *EASY, *ONGOING, f"--length={LENGTH}")
    rows = table(bench, "clues", "clues.bcf", *known)
    answered = [row for row in rows if row["s"] != "NA"]
    bench.figure("Easy, `clues`: SNPs with an answer", f"{len(answered)} of {len(rows)}")
    report_estimates(bench, "Easy, `clues`", answered, truths)
    options = [
        f"--length={LENGTH}",
        "--replicates",
        COUNT,
        "--seed",
        bench.seed,
        "-o",
        "neutral.bcf",
    ]
    table(bench, "sim", *EASY[:-1], 0, *ONGOING, *options)
    rows = [row for row in table(bench, "clues", "neutral.bcf", *known) if row["s"] != "NA"]
    rejected = share([float(row["p_value"]) < 0.05 for row in rows])
    bench.figure("`clues`: neutral alleles rejected at 5%", f"{rejected:.1%} of {len(rows)}")
    simulate(bench, "one.vcf.gz", *EASY, *ONGOING, "--length=2Mb", count=1)
    command = ["clues", "one.vcf.gz", "--ne=1e4", *RATES, "--site=1000000"]
    found = [float(table(bench, *command, "--seed", seed)[0]["s"]) for seed in range(1, 6)]
    spread = max(found) / min(found) - 1
    bench.figure("`clues`: s across five seeds", f"{spread:.0%}", "10%", spread <= 0.1)
    cost = bench.time_spoor(*command)
    bench.figure("`clues` at one SNP", f"{cost.cpu:.2f} s", "0.5 s", cost.cpu <= 0.5)


def scan(bench: Bench) -> None:
    """The top region of each 2 Mb with such a sweep, scanned by itself."""
    rows, truths = [], {}
    for number in range(COUNT):
        place = [
            "--length=2Mb",
            "--position=uniform:8e5:1.2e6",
            "--seed",
            bench.seed * COUNT + number,
        ]
        (truth,) = table(bench, "sim", *EASY, *ONGOING, *place, "-o", "region.bcf")
        truths[str(number)] = Truth(int(truth["pos"]), float(truth["s"]), float(truth["onset"]))
        (found,) = scan_all(
            bench.spoor, bench.scratch, [[bench.scratch / "region.bcf", "--ranks-only", *RATES]]
        )
        rows.append(found.regions[0] | {"chrom": str(number)})
    error = statistics.median(abs(int(row["peak"]) - truths[row["chrom"]].position) for row in rows)
    bench.figure(
        "Easy, `scan`: median error of the peak", f"{error / 1000:.1f} kb", "5 kb", error <= 5000
    )
    mapped = [row for row in rows if row.get("s", "NA") != "NA"]
    bench.figure("Easy, `scan`: top regions that are fine-mapped", f"{len(mapped)} of {len(rows)}")
    if mapped:
        report_places(bench, "Easy, `scan`", mapped, truths)
        report_estimates(bench, "Easy, `scan`", mapped, truths)


def scenarios(bench: Bench) -> None:
    """msprime's complete sweeps in whole genomes, of those that `scan` ranks in its top ten."""
    for name in "complete_constant", "complete_ooa", "complete_rough":
        genomes = [genome_of(bench, name, bench.seed + n) for n in range(bench.num_seeds // 2)]
        jobs = [[genome.path, *genome.options, "--ranks-only"] for genome in genomes]
        rows: Rows = []
        truths = {}
        for genome, found in zip(genomes, scan_all(bench.spoor, bench.scratch, jobs), strict=True):
            for sweep in genome.features:
                near = [
                    row for row in found.regions[:10] if finds(row, sweep["chrom"], sweep["start"])
                ]
                if near:
                    truths[str(len(rows))] = Truth(sweep["start"], sweep["s"], math.nan)
                    rows.append(near[0] | {"chrom": str(len(rows))})
        error = statistics.median(abs(int(r["peak"]) - truths[r["chrom"]].position) for r in rows)
        bench.figure(f"{name}: median error of {len(rows)} peaks", f"{error / 1000:.1f} kb")
        mapped = [row for row in rows if row.get("s", "NA") != "NA"]
        if mapped:
            report_places(bench, f"{name}, {len(mapped)} fine-mapped", mapped, truths)
            report_estimates(bench, name, mapped, truths)


def other_kinds(bench: Bench) -> None:
    cases: dict[str, list[object]] = {
        "Cause hidden": [*ONGOING, "--hide-site"],
        "Complete": [],
        "Soft": [*ONGOING, "--initial-frequency=0.01"],
        "Unphased and unpolarised": [*ONGOING, "--unphased", "--unpolarised"],
    }
    for job, options in cases.items():
        place = [f"--length={LENGTH}", "--position=uniform:3e5:7e5"]
        truths = simulate(bench, "kind.bcf", *EASY, *options, *place)
        ranks = fine_map(bench, job, truths, "kind.bcf", *RATES)
        if ranks:
            bench.figure(f"{job}: the cause is first; in the top five", describe_ranks(ranks))


def hotspot_map(random: np.random.Generator) -> msprime.RateMap:
    """Four fifths of crossovers fall in 2 kb hotspots, 60 kb apart on average."""
    steps = LENGTH // 2000
    heat = random.exponential(30, steps) * (random.random(steps) < 1 / 30)
    return msprime.RateMap(
        position=np.arange(steps + 1) * 2000, rate=RECOMBINATION * (0.2 + 0.8 * heat)
    )


def size_at(time: float) -> int:
    return HISTORY[max(start for start in HISTORY if start <= time)] // SCALING


def slim_script(rates: msprime.RateMap, position: int, s: float, frequency: float, age: int) -> str:
    """The allele arises `age` generations before the history's end, again whenever it is lost, and
    the sample is taken when it reaches the frequency."""
    ends = ",".join(str(int(end) - 1) for end in rates.right)
    sizes = ",".join(str(size_at(time)) for time in range(age, -1, -SCALING))
    return f"""
initialize() {{
    initializeTreeSeq(timeUnit="generations");
    initializeMutationRate(0);
    initializeMutationType("m1", 0.5, "f", {s * SCALING});
    initializeGenomicElementType("g1", m1, 1);
    initializeGenomicElement(g1, 0, {LENGTH - 1});
    initializeRecombinationRate(c({",".join(map(str, rates.rate * SCALING))}), c({ends}));
    defineConstant("SIZES", c({sizes}));
}}
function (void)arise(void) {{ sample(p1.haplosomes, 1).addNewDrawnMutation(m1, {position - 1}); }}
1 early() {{ sim.addSubpop("p1", SIZES[0]); }}
1 late() {{ sim.treeSeqOutput("start.trees"); arise(); }}
2:100000 late() {{
    if (size(sim.mutations) == 0) {{
        sim.readFromPopulationFile("start.trees");
        setSeed(rdunif(1, 0, 2000000000));
        arise();
    }} else if (sim.mutationFrequencies(p1) >= {frequency}) {{
        sim.treeSeqOutput("end.trees");
        sim.simulationFinished();
    }}
    p1.setSubpopulationSize(SIZES[min(community.tick, size(SIZES) - 1)]);
}}
"""


def slim_sweep(
    bench: Bench, slim: str, rates: msprime.RateMap, random: np.random.Generator
) -> tuple[Truth, NDArray[np.int64], NDArray[np.int8]]:
    s, frequency = (
        math.exp(random.uniform(math.log(0.01), math.log(0.05))),
        random.uniform(0.4, 0.9),
    )
    position = int(random.integers(300_000, 700_000))
    age = int(2 / s * math.log(8000 * s * frequency / (1 - frequency)))
    (bench.scratch / "sweep.slim").write_text(slim_script(rates, position, s, frequency, age))
    seed = int(random.integers(1, 2**31))
    subprocess.run(
        [slim, "-s", str(seed), "sweep.slim"], cwd=bench.scratch, check=True, capture_output=True
    )
    trees = tskit.load(bench.scratch / "end.trees")
    ticks = trees.metadata["SLiM"]["tick"]
    chosen = random.choice(trees.num_samples // 2, 100, replace=False)
    trees = trees.simplify(trees.samples().reshape(-1, 2)[chosen].ravel(), keep_input_roots=True)
    carriers = (trees.genotype_matrix()[0] > 0).astype(np.int8)
    past = msprime.Demography()
    past.add_population(name="p1", initial_size=size_at(age))
    for time in (time for time in HISTORY if time > age):
        past.add_population_parameters_change(
            ticks + (time - age) / SCALING, initial_size=size_at(time)
        )
    scaled = msprime.RateMap(position=rates.position, rate=rates.rate * SCALING)
    trees = msprime.sim_ancestry(
        initial_state=trees.delete_sites([0]),
        demography=past,
        recombination_rate=scaled,
        random_seed=seed,
    )
    trees = msprime.sim_mutations(trees, MUTATION * SCALING, model="binary", random_seed=seed)
    positions = trees.sites_position.astype(np.int64) + 1
    alleles, kept = trees.genotype_matrix().astype(np.int8), positions != position
    place = int(np.searchsorted(positions[kept], position))
    return (
        Truth(position, s, ticks * SCALING),
        np.insert(positions[kept], place, position),
        np.insert(alleles[kept], place, carriers, axis=0),
    )


def with_switch_errors(alleles: NDArray[np.int8], random: np.random.Generator) -> NDArray[np.int8]:
    first, second = alleles[:, ::2], alleles[:, 1::2]
    swapped = np.cumsum((first != second) & (random.random(first.shape) < 0.01), axis=0) % 2 == 1
    pairs = np.where(swapped, second, first), np.where(swapped, first, second)
    return np.stack(pairs, axis=2).reshape(alleles.shape)


def vcf_records(
    chrom: int, positions: NDArray[np.int64], alleles: NDArray[np.int8]
) -> Iterator[str]:
    text = np.tile(np.frombuffer(b"0|0\t", np.uint8), (len(positions), alleles.shape[1] // 2))
    text[:, ::2] += alleles.astype(np.uint8)
    for site in np.flatnonzero(alleles.any(axis=1) & ~alleles.all(axis=1)):
        calls = text[site, :-1].tobytes().decode()
        yield f"{chrom}\t{positions[site]}\t.\tA\tT\t.\t.\tAA=A\tGT\t{calls}\n"


def make_slim_inputs(bench: Bench, slim: str, folder: Path) -> None:
    random = np.random.default_rng(bench.seed)
    records: dict[int, list[str]] = {200: [], 40: []}
    truths, points = ["chrom\tpos\ts\tage\n"], []
    for chrom in range(1, COUNT + 1):
        rates = hotspot_map(random)
        truth, positions, alleles = slim_sweep(bench, slim, rates, random)
        truths.append(f"{chrom}\t{truth.position}\t{truth.s}\t{truth.age}\n")
        points += [
            f"{chrom} . {100 * rates.get_cumulative_mass(end):.8f} {end + 1:.0f}\n"
            for end in rates.position
        ]
        alleles = with_switch_errors(alleles, random)
        for size, lines in records.items():
            lines += vcf_records(chrom, positions, alleles[:, :size])
    folder.mkdir(parents=True, exist_ok=True)
    for size, lines in records.items():
        with gzip.open(folder / f"{size}.vcf.gz", "wt", compresslevel=1) as out:
            out.write('##fileformat=VCFv4.2\n##INFO=<ID=AA,Number=1,Type=String,Description="">\n')
            names = "\t".join(f"i{index}" for index in range(size // 2))
            out.write(f"#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\t{names}\n")
            out.writelines(lines)
    (folder / "hotspots.map").write_text("".join(points))
    (folder / "truth.tsv").write_text("".join(truths))


def slim_inputs(bench: Bench) -> tuple[Path, dict[str, Truth]] | None:
    folder = bench.inputs / f"finemap-slim-{bench.seed}-{COUNT}"
    if not (folder / "truth.tsv").exists():
        slim = bench.peer("slim")
        if slim is None:
            return None
        make_slim_inputs(bench, slim, folder)
    rows = read_table(folder / "truth.tsv")
    return folder, {r["chrom"]: Truth(int(r["pos"]), float(r["s"]), float(r["age"])) for r in rows}


def slim(bench: Bench) -> None:
    """SLiM's sweeps under a European history, with hotspots and 1% switch errors."""
    folder, truths = slim_inputs(bench) or (None, {})
    for size in (200, 40) if folder else ():
        assert folder is not None
        path = folder / f"{size}.vcf.gz"
        fine_map(
            bench,
            f"SLiM, {size} haplotypes, map",
            truths,
            path,
            RATES[0],
            "--map",
            folder / "hotspots.map",
        )
        job = f"SLiM, {size} haplotypes"
        ranks = fine_map(bench, job, truths, path, *RATES)
        bench.figure(f"{job}: the cause is first; in the top five", describe_ranks(ranks))
        theirs = isafe_ranks(bench, path, truths)
        if theirs is not None:
            ratio = share([rank > 5 for rank in ranks]) / share([rank > 5 for rank in theirs])
            measured = f"iSAFE {describe_ranks(theirs)}; {ratio:.2f}"
            bench.figure(
                f"{job}: misses of the top five, over iSAFE's", measured, "0.5", ratio <= 0.5
            )


def speed(bench: Bench) -> None:
    simulate(bench, "speed.vcf.gz", *EASY, *ONGOING, "--length=2Mb", count=1)
    ours = bench.time_spoor("finemap", "speed.vcf.gz")
    peer = bench.peer("isafe")
    if peer is None:
        bench.figure("`finemap` of 2 Mb", f"{ours.cpu:.3f} s, {ours.megabytes:.0f} MB")
    else:
        sites = next(read_contigs(bench.scratch / "speed.vcf.gz"))[1]
        bench.ratio(
            "`finemap` of 2 Mb", ours, "iSAFE", bench.time(isafe_command(bench, peer, sites)), 10
        )
    for individuals, length in (100, "20Mb"), (2500, "2Mb"):
        simulate(
            bench,
            "large.bcf",
            *EASY[2:],
            "-n",
            individuals,
            *ONGOING,
            f"--length={length}",
            count=1,
        )
        cost = bench.time_spoor("finemap", "large.bcf")
        bench.figure(
            f"`finemap` of {length}, {individuals} diploids",
            f"{cost.cpu:.2f} s, {cost.megabytes:.0f} MB",
        )


def lactase(bench: Bench) -> None:
    folder = bench.shared("real/lct")
    for options in ([], ["--map", folder / "chr2.b37.gmap.gz"]) if folder else ():
        assert folder is not None
        rows = table(bench, "finemap", folder / "ceu.2mb.vcf.gz", *options)
        row = next(row for row in rows if row["pos"] == "136608646")
        measured = (
            f"rank {row['rank']}, probability {row['probability']}, credible: {row['credible']}"
        )
        met = int(row["rank"]) <= 5 and row["credible"] == "yes"
        bench.figure(
            f"rs4988235{', with a map' if options else ''}", measured, "top five, credible", met
        )


def run(bench: Bench) -> None:
    chosen = os.environ.get("FINEMAP")
    for part in easy, clues, scan, scenarios, other_kinds, slim, speed, lactase:
        if chosen is None or part.__name__ in chosen.split(","):
            part(bench)
