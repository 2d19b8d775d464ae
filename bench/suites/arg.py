"""`arg infer` against tsinfer with tsdate and against SINGER: accuracy, time and scale.

tsinfer is run by the Python that lies beside its command, which must have tsdate too.
ARG_SEEDS in the environment sets how many seeds are averaged.
"""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from time import sleep

import make_inputs
import numpy as np
import score_arg
import tskit
from harness import ROOT, Bench, Cost
from make_inputs import MUTATION, NE, RECOMBINATION
from numpy.typing import NDArray

SEEDS, DRAWS = int(os.environ.get("ARG_SEEDS", "5")), 20
CLEAN = ("partial", "medium", "neutral", "bottleneck", "split")
NOISY = ("partial", "neutral")
GENOTYPE_ERROR, SWITCH_ERROR = 0.001, 0.01
MODEL = ("--ancestral", "ref", "--mutation-rate", MUTATION)
SINGER_THINNING, SINGER_BURN_IN = 20, 10

Scores = dict[str, float]


@dataclass(frozen=True)
class Case:
    truth: tskit.TreeSequence
    stem: Path  # of the observed genotypes, as .vcf and as .trees

    def file(self, suffix: str) -> Path:
        return self.stem.with_name(self.stem.name + suffix)


def switch_phase(ts: tskit.TreeSequence, rng: np.random.Generator) -> tskit.TreeSequence:
    genotypes = ts.genotype_matrix()
    drawn = rng.random((ts.num_sites, ts.num_samples // 2)) < SWITCH_ERROR
    return misphased(ts, (genotypes[:, ::2] != genotypes[:, 1::2]) & drawn)


def misphased(ts: tskit.TreeSequence, switched: NDArray[np.bool_]) -> tskit.TreeSequence:
    """The genealogy of haplotypes that change places at some sites, by individual."""
    tables = ts.dump_tables()
    cuts = [ts.sites_position[column] for column in switched.T]

    def node_at(node: int, position: float) -> int:
        if node >= ts.num_samples:
            return node
        return node ^ int(np.searchsorted(cuts[node // 2], position, side="right")) % 2

    tables.edges.clear()
    for edge in ts.edges():
        own = cuts[edge.child // 2] if edge.child < ts.num_samples else np.array([])
        ends = [edge.left, *own[(own > edge.left) & (own < edge.right)], edge.right]
        for left, right in zip(ends, ends[1:], strict=False):
            tables.edges.add_row(left, right, edge.parent, node_at(edge.child, left))
    tables.mutations.clear()
    for mutation in ts.mutations():
        node = node_at(mutation.node, ts.sites_position[mutation.site])
        tables.mutations.append(mutation.replace(node=node))
    tables.sort()
    return tables.tree_sequence()


def miscall(ts: tskit.TreeSequence, rng: np.random.Generator) -> tskit.TreeSequence:
    genotypes, tables = ts.genotype_matrix(), ts.dump_tables()
    for index, sample in np.argwhere(rng.random(genotypes.shape) < GENOTYPE_ERROR):
        site = ts.site(index)
        states = (site.mutations[0].derived_state, site.ancestral_state)
        tables.mutations.add_row(index, sample, states[genotypes[index, sample]], time=0)
    tables.sort()
    tables.build_index()
    tables.compute_mutation_parents()
    return tables.tree_sequence()


def make_case(bench: Bench, name: str, seed: int, noisy: bool) -> Case:
    truth = observed = make_inputs.simulate(make_inputs.SHAPES[name], seed)
    if noisy:
        rng = np.random.default_rng(seed)
        truth = switch_phase(truth, rng)
        observed = miscall(truth, rng)
    case = Case(truth, bench.scratch / f"{name}-{seed}-{'noisy' if noisy else 'clean'}")
    observed.dump(case.file(".trees"))
    with open(case.file(".vcf"), "w") as out:
        observed.write_vcf(out)
    return case


def mean_scores(cases: list[Case], inferred: list[list[tskit.TreeSequence]]) -> Scores:
    each = [score_arg.score(case.truth, ts) for case, ts in zip(cases, inferred, strict=True)]
    return {key: fmean(scores[key] for scores in each) for key in each[0]}


def run_spoor(bench: Bench, cases: list[Case], *options: object) -> tuple[Scores, Cost]:
    inferred, costs = [], []
    for case in cases:
        for stale in bench.scratch.glob("ours*.trees"):
            stale.unlink()
        command = [bench.spoor, "arg", "infer", case.file(".vcf"), *MODEL, *options]
        costs.append(bench.time([*command, "-o", "ours.trees", "-t", 1], seconds=0))
        inferred.append([tskit.load(path) for path in bench.scratch.glob("ours*.trees")])
    cost = Cost(fmean(c.cpu for c in costs), fmean(c.wall for c in costs), costs[0].megabytes)
    return mean_scores(cases, inferred), cost


def run_tsinfer(bench: Bench, cases: list[Case]) -> tuple[dict[Path, float], float]:
    """CPU seconds by case, and the peak memory; none without the peer."""
    command = bench.peer("tsinfer")
    if command is None:
        return {}, 0
    python, times = Path(command).resolve().with_name("python"), bench.scratch / "times"
    inputs = [case.file(".trees") for case in cases]
    cost = bench.time([python, ROOT / "bench/run_tsinfer.py", MUTATION, *inputs], 0, times)
    seconds = map(float, times.read_text().split())
    return dict(zip((case.stem for case in cases), seconds, strict=True)), cost.megabytes


def singer_command(singer: str, case: Case, length: float, samples: int) -> list[str]:
    model = ("-Ne", NE, "-m", MUTATION, "-r", RECOMBINATION, "-polar", 0.99, "-seed", 1)
    files = ("-input", case.stem, "-output", case.stem, "-start", 0, "-end", length)
    return list(map(str, (singer, *model, *files, "-n", samples, "-thin", SINGER_THINNING)))


def singer_seconds_per_sample(singer: str, case: Case, length: float, samples: int) -> float:
    """CPU time from its first sample to its last, which leaves out its costly start."""
    command, ticks = singer_command(singer, case, length, samples + 2), []
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        for sample in (0, samples):
            while not case.file(f"_nodes_{sample}.txt").exists():
                if process.poll() is not None:
                    raise RuntimeError(f"{command} stopped early")
                sleep(0.02)
            fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
            ticks.append(int(fields[11]) + int(fields[12]))
        process.terminate()
    return (ticks[1] - ticks[0]) / os.sysconf("SC_CLK_TCK") / samples


def load_singer(case: Case, sample: int) -> tskit.TreeSequence:
    """Nodes are listed by rising time, with ties; the root has an edge to node -1."""
    times = np.loadtxt(case.file(f"_nodes_{sample}.txt"))
    branches = np.loadtxt(case.file(f"_branches_{sample}.txt"))
    tables = tskit.TableCollection(branches[:, 1].max())
    for node, time in enumerate(times):
        tables.nodes.add_row(int(time == 0), time and time + 1e-6 * node)
    for left, right, parent, child in branches[branches[:, 2] >= 0]:
        tables.edges.add_row(left, right, int(parent), int(child))
    tables.sort()
    return tables.tree_sequence()


def compare(bench: Bench, job: str, key: str, ours: Scores, peer: str, theirs: Scores) -> None:
    measured = f"{ours[key]:.3f}" + (f"; {peer} {theirs[key]:.3f}" if theirs else "")
    met = ours[key] < theirs[key] if theirs else None
    bench.figure(f"`{key}`, {job}", measured, f"below {peer}", met)


def point_estimates(bench: Bench, groups: dict[str, list[Case]]) -> None:
    seconds, megabytes = run_tsinfer(bench, [case for cases in groups.values() for case in cases])
    for job, cases in groups.items():
        ours, cost = run_spoor(bench, cases)
        dated = [[tskit.load(case.file(".tsdate.trees"))] for case in cases if seconds]
        theirs = mean_scores(cases, dated) if seconds else {}
        for key in ("tmrca_rmse", "rf_error"):
            compare(bench, job, key, ours, "tsinfer + tsdate", theirs)
        if job.startswith(("partial", "medium")):
            ratio = ours["sweep_ratio"]
            peer = f"; tsinfer + tsdate {theirs['sweep_ratio']:.2f}" if theirs else ""
            goal = ("0.7 to 1.4", 0.7 <= ratio <= 1.4) if job in CLEAN else ("", None)
            bench.figure(f"`sweep_ratio`, {job}", f"{ratio:.2f}{peer}", *goal)
        if job == "medium" and seconds:
            cpu = fmean(seconds[case.stem] for case in cases)
            bench.ratio("CPU, medium", cost, "tsinfer + tsdate", Cost(cpu, cpu, megabytes), 15)


def draws(bench: Bench, groups: dict[str, list[Case]]) -> None:
    singer = bench.peer("singer")
    theirs = {}
    if singer is not None:
        kept = range(SINGER_BURN_IN, SINGER_BURN_IN + DRAWS)
        for case in groups["partial"]:
            bench.time(singer_command(singer, case, case.truth.sequence_length, kept.stop), 0)
        samples = [[load_singer(case, sample) for sample in kept] for case in groups["partial"]]
        theirs = mean_scores(groups["partial"], samples)
    for name in ("partial", "neutral"):
        ours, _ = run_spoor(bench, groups[name], "--ne", NE, "--draws", DRAWS)
        job, peer = f"{DRAWS} draws, {name}", theirs if name == "partial" else {}
        compare(bench, job, "tmrca_rmse", ours, "SINGER", peer)
        for key in ("cover_range", "cover_90"):
            measured = f"{ours[key]:.3f}" + (f"; SINGER {peer[key]:.3f}" if peer else "")
            bench.figure(f"`{key}`, {job}", measured, "0.85 to 0.95", 0.85 <= ours[key] <= 0.95)
    for rounds in (0, 1, 3):
        ours, cost = run_spoor(
            bench, groups["neutral"], "--ne", NE, "--draws", 4, "--rounds", rounds
        )
        measured = f"`rf_error` {ours['rf_error']:.3f}, `tmrca_rmse` {ours['tmrca_rmse']:.3f}"
        bench.figure(f"4 draws, neutral, `--rounds {rounds}`", f"{measured}, {cost.cpu:.2g} s")
    if singer is not None:
        time_a_draw(bench, singer, groups["medium"][0])


def time_a_draw(bench: Bench, singer: str, case: Case) -> None:
    """SINGER runs on a tenth of the length."""
    count = 5
    theirs = 10 * singer_seconds_per_sample(singer, case, case.truth.sequence_length / 10, count)
    command = ("arg", "infer", case.file(".vcf"), *MODEL, "--ne", NE, "--draws", count)
    ours = bench.time_spoor(*command, "-o", "ours.trees").cpu / count
    measured = f"{ours:.3g} s; SINGER {theirs:.3g} s (extrapolated); {theirs / ours:.0f}x"
    bench.figure("CPU for a draw, medium", measured, "50x", theirs >= 50 * ours)


def scale(bench: Bench) -> None:
    for haplotypes, megabases in ((200, 5), (200, 50), (2_000, 1), (20_000, 1)):
        shape = ("-n", haplotypes // 2, "--length", f"{megabases}Mb", "--ne", NE, *MODEL[2:])
        bench.time([bench.spoor, "sim", *shape, "--seed", bench.seed, "-o", "scale.vcf.gz"], 0)
        cost = bench.time_spoor("arg", "infer", "scale.vcf.gz", *MODEL, "-o", "scale.trees")
        goal = ("under 1 GB", cost.megabytes < 1024) if haplotypes == 20_000 else ("", None)
        job = f"{haplotypes:,} haplotypes, {megabases} Mb"
        bench.figure(job, f"{cost.cpu:.3g} s, {cost.megabytes:.0f} MB", *goal)


def run(bench: Bench) -> None:
    seeds = range(bench.seed + 10, bench.seed + 10 + SEEDS)
    groups = {name: [make_case(bench, name, seed, False) for seed in seeds] for name in CLEAN}
    for name in NOISY:
        groups[f"{name} with errors"] = [make_case(bench, name, seed, True) for seed in seeds]
    point_estimates(bench, groups)
    draws(bench, groups)
    scale(bench)
