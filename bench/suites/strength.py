"""`clues` against CLUES2, and the accuracy of `clues`, `sia` and `polygenic` in simulations.

STRENGTH=speed,coverage in the environment runs only those parts. SIA_EXAMPLES sets the training
examples of each class; the models are kept among the inputs. Every s is the homozygote's advantage,
twice that of the published SIA.
"""

import itertools
import os
import random
import statistics
from collections.abc import Sequence
from pathlib import Path

from harness import ROOT, Bench, read_table

DATA = ROOT / "tests" / "data" / "clues"
Rows = list[dict[str, str]]
Cells = dict[tuple[float, float], Rows]  # by s and frequency

# The European history of Tennessen et al. (2012), in the steps that SIA was trained on.
SIZES = {0: 188088, 90: 23383, 205: 8007, 300: 5930, 400: 4360, 500: 3206, 600: 2357, 700: 1733}
SIZES |= {800: 1237, 921: 1861, 1500: 1864, 2041: 14474, 4700: 14462, 5921: 7310}
RATES = ["--mutation-rate=1.875e-8", "--recombination-rate=1.875e-8"]
SMALL = ["--ne=1000", "--mutation-rate=1e-7", "--recombination-rate=1e-7"]
TRAIT = ["--effects=effects", "--same-strand", "--permutations=999", "--cutoff=200", *SMALL]
S_PRIOR, FREQUENCY_PRIOR = "uniform:0.0002:0.04", "uniform:0.01:0.99"

# SIA's test set, and its RMSE at each s, read off Figures 3B and 4B of Hejase et al. (2022).
FREQUENCIES = 0.25, 0.5, 0.75, 0.9
STRENGTHS = 0, 0.002, 0.005, 0.01, 0.015, 0.02
ON_TRUE_TREES = 0.00092, 0.00164, 0.00256, 0.00266, 0.00288, 0.00276
ON_INFERRED_TREES = 0.0036, 0.0048, 0.0066, 0.0075, 0.0078, 0.0074


def table(bench: Bench, *arguments: object) -> Rows:
    bench.time([bench.spoor, *arguments, "-q", "-t", 1], 0, bench.scratch / "table")
    return read_table(bench.scratch / "table")


def column(rows: Rows, name: str) -> list[float]:
    return [float(row[name]) for row in rows if row[name] != "NA"]


def share(flags: Sequence[bool]) -> float:
    return sum(flags) / len(flags)


def auroc(sweeps: Rows, neutral: Rows) -> float:
    pairs = itertools.product(column(sweeps, "p_sweep"), column(neutral, "p_sweep"))
    return statistics.mean((a > b) + (a == b) / 2 for a, b in pairs)


def rmse_half_neutral(sweeps: Rows, truth: dict[str, float], neutral: Rows) -> float:
    """Of s. `truth` is by contig."""
    swept = statistics.mean((float(row["s"]) - truth[row["chrom"]]) ** 2 for row in sweeps)
    still = statistics.mean(s * s for s in column(neutral, "s"))
    return float(((swept + still) / 2) ** 0.5)


def simulate(bench: Bench, name: str, count: int, *selection: object, kind: str = "bcf") -> Rows:
    """Regions as in SIA's benchmark, with a seed that follows from the name."""
    rates = [f"--{event}-rate=uniform:1.25e-8:2.5e-8" for event in ("mutation", "recombination")]
    seed = random.Random(f"{name}{bench.seed}").randrange(10**9)
    sample = ["-n", 99, "--demes=ceu.yaml", "--length=100kb", "--replicates", count]
    return table(bench, "sim", *sample, *rates, *selection, "--seed", seed, "-o", f"{name}.{kind}")


def speed(bench: Bench) -> None:
    peer = bench.peer("clues2")
    for name, job, target in ("sweep", "one tree", 100), ("multi", "ten trees", 50):
        times = ["--times", DATA / f"{name}_times.txt"]
        ours = bench.time_spoor("clues", *times, "--frequency=0.7", "--ne=1e4", "--cutoff=1000")
        if peer is None:
            bench.figure(f"`clues`, {job}", f"{ours.cpu:.3g} s, {ours.megabytes:.0f} MB")
            continue
        options = ["--popFreq=0.7", "--N=20000", "--tCutoff=1000", "--noAlleleTraj", "--CI=0.95"]
        theirs = bench.time([peer, *times, *options, "--out=theirs"])
        bench.ratio(f"`clues`, {job}", ours, "CLUES2", theirs, target)


def train(bench: Bench, model: Path, *options: object) -> Rows:
    examples = os.environ.get("SIA_EXAMPLES", "10000")
    command = [bench.spoor, "train", "--task=sia", "-n", 99, "--demes=ceu.yaml", "--window=100kb"]
    command += [*RATES, "--rate-factor=uniform:0.667:1.333", "--mispolarised=0", "--soft-share=0"]
    command += ["-s", S_PRIOR, "--final-frequency", FREQUENCY_PRIOR, "--examples", examples]
    cost = bench.time([*command, *options, "-q", "-o", model], 0, bench.scratch / "table")
    measured = f"{cost.cpu:.0f} s, {cost.megabytes:.0f} MB"
    met = cost.cpu < 7200 and cost.megabytes < 2000
    bench.figure(f"Training {model.name}, {examples} of each class", measured, "2 h, 2 GB", met)
    return read_table(bench.scratch / "table")


def european_model(bench: Bench) -> Path:
    model = bench.inputs / "european.sia"
    if not model.exists():
        train(bench, model)
    return model


def answer_cells(bench: Bench, model: Path, kind: str) -> Cells:
    answers: Cells = {}
    for s, frequency in itertools.product(STRENGTHS, FREQUENCIES):
        name, count = f"cell-{frequency}-{s}", 200 if s else 500
        simulate(bench, name, count, "-s", s, "--final-frequency", frequency, kind=kind)
        files = sorted(bench.scratch.glob(f"{name}.*{kind}"))
        answers[s, frequency] = table(bench, "sia", *files, "--model", model, "--site=50000")
        for file in files:
            file.unlink()
    return answers


def score_cells(
    bench: Bench, trees: str, answers: Cells, published: Sequence[float], target: float
) -> None:
    """Neutral SNPs weigh half, which gives SIA's overall errors from its errors at each s."""
    squares = []
    for s, theirs in zip(STRENGTHS, published, strict=True):
        rows = [row for frequency in FREQUENCIES for row in answers[s, frequency]]
        estimates = column(rows, "s")
        squares.append(statistics.mean((estimate - s) ** 2 for estimate in estimates))
        job = f"`sia` on {trees} trees: RMSE at s = {s}, {len(estimates)} of {len(rows)} answered"
        bench.figure(job, f"{squares[-1] ** 0.5:.5f}; SIA {theirs}")
    error = ((squares[0] + statistics.mean(squares[1:])) / 2) ** 0.5
    job = f"`sia` on {trees} trees: RMSE on SIA's test set"
    bench.figure(job, f"{error:.5f}", f"{target}", error < target)


def true_trees(bench: Bench) -> None:
    model = bench.scratch / "true.sia"
    error = float(train(bench, model, "--true-trees")[-1]["rmse_s"])
    job = "`sia` on true trees: RMSE over the whole prior, a harder test set than SIA's"
    bench.figure(job, f"{error:.5f}", "0.0019", error < 0.0019)
    score_cells(bench, "true", answer_cells(bench, model, "trees"), ON_TRUE_TREES, 0.0019)


def cells(bench: Bench) -> None:
    answers = answer_cells(bench, european_model(bench), "bcf")
    score_cells(bench, "inferred", answers, ON_INFERRED_TREES, 0.0055)
    areas = []
    for frequency in FREQUENCIES:
        areas += [auroc(answers[s, frequency], answers[0, frequency]) for s in STRENGTHS[1:-1]]
        bench.figure(f"`sia` AUROC at {frequency}", " ".join(f"{area:.2f}" for area in areas[-4:]))
    mean = statistics.mean(areas)
    bench.figure("`sia` mean AUROC", f"{mean:.3f}", "0.878", mean > 0.878)


def choose_neutral_snps(bench: Bench, count: int) -> None:
    """In each neutral region, the common SNP nearest to the middle."""
    simulate(bench, "neutral", count)
    with open(bench.scratch / "neutral.at", "w") as out:
        nearest: dict[str, int] = {}
        for row in table(bench, "nsl", "neutral.bcf"):
            position = int(row["pos"])
            if abs(position - 50000) < abs(nearest.get(row["chrom"], 0) - 50000):
                nearest[row["chrom"]] = position
        for chrom, position in nearest.items():
            print(chrom, position, file=out)


def coverage(bench: Bench) -> None:
    truths = simulate(bench, "sweeps", 300, "-s", S_PRIOR, "--final-frequency", FREQUENCY_PRIOR)
    truth = {row["chrom"]: float(row["s"]) for row in truths}
    choose_neutral_snps(bench, 600)
    methods: dict[str, list[object]] = {
        "sia": ["--model", european_model(bench)],
        "clues": ["--demes=ceu.yaml", *RATES],
    }
    for method, options in methods.items():
        swept = table(bench, method, "sweeps.bcf", "--site=50000", "--level=0.9", *options)
        swept = [row for row in swept if row["s"] != "NA"]
        neutral = table(bench, method, "neutral.bcf", "--at=neutral.at", "--level=0.9", *options)
        covered = share(
            [float(r["s_low"]) <= truth[r["chrom"]] <= float(r["s_high"]) for r in swept]
        )
        job = f"`{method}`: 90% intervals that cover, of {len(swept)} sweeps"
        bench.figure(job, f"{covered:.1%}", "85-95%", 0.85 <= covered <= 0.95)
        rejected = [p < 0.05 for p in column(neutral, "p_value")]
        job = f"`{method}`: rejected at 5%, of {len(rejected)} neutral SNPs"
        bench.figure(job, f"{share(rejected):.1%}", "7%", share(rejected) <= 0.07)
        if method == "sia":
            simulate(bench, "matched", 300, "-s", 0, "--final-frequency", FREQUENCY_PRIOR)
            matched = table(bench, method, "matched.bcf", "--site=50000", *options)
            for name, rows in ("matched in frequency", matched), ("as they come", neutral):
                error = rmse_half_neutral(swept, truth, rows)
                job = f"`sia` RMSE, half of the SNPs neutral and {name}"
                bench.figure(job, f"{error:.4f}", "0.0055", error < 0.0055)


def rates_of_error(rows: Rows, truths: dict[tuple[str, str], float]) -> str:
    """`truths` are by contig and the start of an epoch."""
    rows = [row for row in rows if row["s"] != "NA"]
    parts = []
    for start in dict.fromkeys(row["epoch_start"] for row in rows):
        own = [row for row in rows if row["epoch_start"] == start]
        ends = [(float(row["s_low"]), float(row["s_high"])) for row in own]
        wanted = [truths[row["chrom"], start] for row in own]
        covered = share([low <= s <= high for (low, high), s in zip(ends, wanted, strict=True)])
        width = statistics.median(high - low for low, high in ends)
        parts.append(f"{covered:.0%} (s {statistics.median(column(own, 's')):.3f}, {width:.3f})")
    rejected = share([p < 0.05 for p in column(rows, "p_value")])
    return f"cover {', '.join(parts)}; {rejected:.0%} rejected"


def write_ancient_calls(bench: Bench, course: Rows, draw: random.Random) -> None:
    """One read of each of 40 haplotypes, from the last 400 generations."""
    with open(bench.scratch / "calls", "w") as out:
        for time in range(10, 401, 10):
            younger = [row for row in course if float(row["generations_ago"]) <= time]
            derived = (draw.random() < float(younger[-1]["pop0"])) != (draw.random() < 0.01)
            print(time, *((0.01, 0.99) if derived else (0.99, 0.01)), file=out)


def answer_with_calls(bench: Bench, count: int, options: Sequence[object]) -> Rows:
    courses, draw, rows = read_table(bench.scratch / "courses"), random.Random(bench.seed), []
    for chrom in map(str, range(1, count + 1)):
        write_ancient_calls(bench, [row for row in courses if row["chrom"] == chrom], draw)
        one = ["-r", chrom, "--ancient=calls", "--seed", chrom]
        rows += table(bench, "clues", "cases.bcf", *one, *options)
    return rows


def calibration(bench: Bench) -> None:
    """90% intervals that cover, with the median s and width; and neutrality rejected at 5%."""
    count, dated = 60, "40,5@100,5@300"
    ages = (f"pop0_t{age}_{number} {age}\n" for age in (100, 300) for number in range(1, 6))
    (bench.scratch / "ages").write_text("".join(ages))
    # Each case: its sample, how the sweep departs from a steady one, and the options of `clues`.
    cases: dict[str, tuple[str, list[str], list[str]]] = {
        "a file of inferred trees": ("50", [], []),
        "two epochs": ("50", [], ["--epochs=200"]),
        "two epochs, selection ended": ("50", ["--end-time=200"], ["--epochs=200"]),
        "ancient tips": (dated, [], ["--sample-ages=ages"]),
        "ancient genotypes": ("50", [], []),
    }
    for number, (name, (sample, sweep, own)) in enumerate(cases.items()):
        for s in (0.03,) if sweep else (0, 0.03):
            allele = ["-s", s, "--final-frequency=0.7", *sweep, "--save-trajectories=courses"]
            regions = ["-n", sample, "--ne=1e4", "--length=200kb", "--replicates", count]
            seed = bench.seed + 2 * number + (s > 0)
            table(bench, "sim", *regions, *allele, "--seed", seed, "-o", "cases.bcf")
            inputs: Sequence[object] = ["cases.bcf"]
            if "file" in name:
                table(bench, "arg", "infer", "cases.bcf", "--ne=1e4", "-o", "guess.trees")
                inputs = ["--mutation-rate=1e-8", *sorted(bench.scratch.glob("guess.*.trees"))]
            truths = {(str(chrom + 1), "200"): s for chrom in range(count)}
            truths |= {(str(chrom + 1), "0"): 0 if sweep else s for chrom in range(count)}
            for simulations in 0, 60 if "genotypes" in name else 200:
                options = ["--site=100000", "--ne=1e4", "--level=0.9", *own]
                options.append(f"--simulations={simulations}")
                rows = (
                    answer_with_calls(bench, count, options)
                    if "genotypes" in name
                    else table(bench, "clues", *inputs, *options)
                )
                job = f"`clues`, {name}, s = {s}, {simulations} simulations"
                bench.figure(job, rates_of_error(rows, truths))


def adaptation(bench: Bench) -> None:
    """The data have the European history, and the models are told of a constant size."""
    world = ["-n", 50, "--demes=ceu.yaml"]
    table(bench, "sim", *world, "--length=10Mb", "--seed", bench.seed, "-o", "genome.bcf")
    priors = ["--final-frequency=uniform:0.1:0.9", "--length=100kb", "--replicates=300"]
    table(bench, "sim", *world, *priors, "-s", 0, "--seed", bench.seed + 1, "-o", "still.bcf")
    swept = [*priors, "-s", S_PRIOR, "--seed", bench.seed + 2, "-o", "swept.bcf"]
    truth = {row["chrom"]: float(row["s"]) for row in table(bench, "sim", *world, *swept)}
    command = ["train", "--task=sia", "genome.bcf", "--window=100kb", "--examples=2000"]
    command += ["-s", S_PRIOR, "--soft-share=0", "-o", "model.sia"]
    for options in ["--ne=1e4"], ["--ne=1e4", "--adapt"], ["--demes=ceu.yaml"]:
        table(bench, *command, *options)
        neutral, sweeps = (
            [
                row
                for row in table(bench, "sia", file, "--model=model.sia", "--site=50000")
                if row["s"] != "NA"
            ]
            for file in ("still.bcf", "swept.bcf")
        )
        error = rmse_half_neutral(sweeps, truth, neutral)
        rejected = share([p < 0.05 for p in column(neutral, "p_value")])
        measured = f"AUROC {auroc(sweeps, neutral):.3f}, RMSE {error:.4f}, {rejected:.0%} rejected"
        bench.figure(f"`sia` trained with `{' '.join(options)}`", measured)


def lactase(bench: Bench) -> None:
    folder = bench.shared("real/lct")
    if folder is None:
        return
    site = [folder / "ceu.2mb.vcf.gz", "--site=2:136608646", "--map", folder / "chr2.b37.gmap.gz"]
    species = ["--demes=ceu.yaml", "--mutation-rate=1.25e-8"]
    methods: dict[str, Sequence[object]] = {
        "sia": ["--model", european_model(bench)],
        "clues": species,
    }
    for method, options in methods.items():
        row = table(bench, method, *site, *options)[0]
        s, low, high, p = (float(row[name]) for name in ("s", "s_low", "s_high", "p_value"))
        measured = f"s = {s:.3f} ({low:.3f} to {high:.3f}), p = {p:.2g}, {row['status']}"
        bench.figure(f"`{method}` on rs4988235", measured, "strong", low > 0.005)


def write_effects(bench: Bench, effects: Sequence[tuple[str, object, float]]) -> None:
    with open(bench.scratch / "effects", "w") as out:
        print("chrom pos effect_allele beta", file=out)
        for chrom, position, effect in effects:
            print(chrom, position, "T", effect, file=out)


def neutral_traits(bench: Bench) -> None:
    loci = ["-s", 0, "--final-frequency=uniform:0.1:0.9", "--length=20kb", "--replicates=100"]
    table(bench, "sim", "-n", 50, *SMALL, *loci, "--seed", bench.seed, "-o", "loci.bcf")
    draw = random.Random(bench.seed)
    p_values: dict[str, list[float]] = {}
    for seed in range(300):
        chosen = draw.sample(range(1, 101), 15)
        write_effects(bench, [(str(chrom), 10000, draw.gauss(0.3, 1)) for chrom in chosen])
        for row in table(bench, "polygenic", "loci.bcf", *TRAIT, "--seed", seed):
            p_values.setdefault(row["test"], []).append(float(row["p_value"]))
    for test, values in p_values.items():
        gap = max(abs(p - (rank + 0.5) / 300) for rank, p in enumerate(sorted(values))) + 0.5 / 300
        measured = f"{share([p <= 0.05 for p in values]):.0%} below 0.05; KS distance {gap:.3f}"
        bench.figure(f"`polygenic` {test}, 300 neutral traits", measured, "0.094", gap < 0.094)


def shift(bench: Bench) -> None:
    model = ["--forward", "--trait-rate=1e-8", "--trait-effect=0.05", "--trait-width=3"]
    model += ["--trait-shift=2", "--trait-shift-time=100", "--length=5Mb", "--burn-in=2000"]
    saved = ["--save-mutations=mutations", "--save-trait=trait", "-o", "shift.vcf.gz"]
    table(bench, "sim", "-n", 100, *SMALL, *model, *saved, "--seed", bench.seed)
    mutations = read_table(bench.scratch / "mutations")
    write_effects(bench, [("1", row["pos"], float(row["trait_effect"])) for row in mutations])
    history = {row["generations_ago"]: row["mean"] for row in read_table(bench.scratch / "trait")}
    bench.figure(
        "A shifted optimum", f"the trait rose by {float(history['0']) - float(history['200']):.2f}"
    )
    for row in table(bench, "polygenic", "shift.vcf.gz", *TRAIT, "--max-r2=1"):
        measured = f"{row['estimate']} ({row['low']} to {row['high']}), p = {row['p_value']}"
        bench.figure(f"`polygenic` {row['test']}, {row['snps']} SNPs", measured)


def run(bench: Bench) -> None:
    epochs = (f"  - {{end_time: {time}, start_size: {SIZES[time]}}}\n" for time in reversed(SIZES))
    heading = "time_units: generations\ndemes:\n- name: CEU\n  epochs:\n"
    (bench.scratch / "ceu.yaml").write_text(heading + "".join(epochs))
    chosen = os.environ.get("STRENGTH")
    for part in (
        speed,
        cells,
        true_trees,
        coverage,
        calibration,
        adaptation,
        lactase,
        neutral_traits,
        shift,
    ):
        if chosen is None or part.__name__ in chosen.split(","):
            part(bench)
