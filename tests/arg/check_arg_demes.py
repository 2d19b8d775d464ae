"""Threading under a population tree, against msprime's true genealogies and migrations."""

import tempfile
from collections import defaultdict
from pathlib import Path

import demes
import msprime
import numpy as np
import tskit
from judging import RATES, letters, simulate, spoor, table, write_vcf

LENGTH = 1_000_000
GRID = np.arange(500, LENGTH, 2_000)
ARCHAIC = """
time_units: generations
demes:
  - {name: AFR, epochs: [{start_size: 12000}]}
  - {name: ARCH, ancestors: [AFR], start_time: 20000, epochs: [{start_size: 2500}]}
  - {name: GHOST, ancestors: [ARCH], start_time: 3500, epochs: [{start_size: 2500}]}
  - {name: EUR, ancestors: [AFR], start_time: 2500, epochs: [{start_size: 6000}]}
pulses: [{sources: [GHOST], dest: EUR, time: 1500, proportions: [0.08]}]
"""
BANDS = """
time_units: generations
demes:
  - {name: OLD, epochs: [{start_size: 8000, end_time: 30000}]}
  - {name: A, ancestors: [OLD], epochs: [{start_size: 5000}]}
  - {name: B, ancestors: [OLD], epochs: [{start_size: 5000}]}
  - {name: MIX, ancestors: [A, B], proportions: [0.7, 0.3], start_time: 100,
     epochs: [{start_size: 3000}]}
migrations: [{source: A, dest: B, start_time: 3000, end_time: 500, rate: 3.0e-5}]
"""
ISLANDS = """
time_units: generations
demes: [{name: A, epochs: [{start_size: 5000}]}, {name: B, epochs: [{start_size: 5000}]}]
migrations: [{demes: [A, B], rate: 2.0e-5}]
"""


class Study:
    def __init__(self, scratch, history, samples, ages=None):
        self.scratch, self.graph, ages = scratch, demes.loads(history), ages or {}
        sets = [msprime.SampleSet(n, name, time=ages.get(name, 0)) for name, n in samples.items()]
        self.truth = simulate(
            5, LENGTH, samples=sets, demography=msprime.Demography.from_demes(self.graph)
        )
        self.demes = [name for name, n in samples.items() for _ in range(n)]
        (scratch / "history.yaml").write_text(history)
        rows = "".join(f"s{i}\t{deme}\n" for i, deme in enumerate(self.demes))
        (scratch / "pops.tsv").write_text(rows)
        rows = "".join(f"s{i}\t{ages.get(deme, 0)}\n" for i, deme in enumerate(self.demes))
        (scratch / "ages.tsv").write_text(rows)
        self.model = (*RATES, "--ancestral", "ref", "--demes", scratch / "history.yaml")

    def infer(self, names, *options):
        spoor(
            *("arg", "infer", write_vcf(self.scratch / "all.vcf", self.truth), *self.model),
            *("--pops", self.scratch / "pops.tsv", "--pop", ",".join(names), *options),
            *("--sample-ages", self.scratch / "ages.tsv", "-o", self.scratch / "out.trees"),
            *("--save-tracts", self.scratch / "tracts.tsv"),
        )
        ts = tskit.load(self.scratch / ("out.1.trees" if "--draws" in options else "out.trees"))
        assert_history_is_kept(ts, self.graph)
        return ts

    def haplotypes(self, deme):
        return [2 * i + copy for i, own in enumerate(self.demes) if own == deme for copy in (0, 1)]


def main_ancestor(graph, name, time):
    while time >= graph[name].start_time:
        name = graph[name].ancestors[np.argmax(graph[name].proportions)]
    return name


def is_allowed(graph, younger, older, time):
    """Whether a lineage can pass between the demes then. A band's edge may pass it on."""
    bands = {(m.dest, m.source) for m in graph.migrations if m.end_time <= time < m.start_time}
    pulses = {(p.dest, source) for p in graph.pulses if p.time == time for source in p.sources}
    origin = graph[younger].start_time == time and older in graph[younger].ancestors
    return origin or (main_ancestor(graph, younger, time), older) in bands | pulses


def assert_history_is_kept(ts, graph):
    """Up each branch, the splits and its recorded migrations lead from child's deme to parent's."""
    names = [population.metadata["name"] for population in ts.populations()]
    assert names == [deme.name for deme in graph.demes]
    moves = defaultdict(list)
    for move in ts.migrations():
        assert is_allowed(graph, names[move.source], names[move.dest], move.time), move
        moves[move.node].append(move)
    for edge in ts.edges():
        own = [m for m in moves[edge.child] if m.left < edge.right and m.right > edge.left]
        for x in {edge.left, *(m.left for m in own), *(m.right for m in own)}:
            if not edge.left <= x < edge.right:
                continue
            deme, top = names[ts.nodes_population[edge.child]], ts.nodes_time[edge.parent]
            for move in (m for m in own if m.left <= x < m.right):
                assert ts.nodes_time[edge.child] < move.time < top
                assert main_ancestor(graph, deme, move.time - 1e-6) == names[move.source]
                deme = names[move.dest]
            assert main_ancestor(graph, deme, top) == names[ts.nodes_population[edge.parent]], edge


def tmrcas(ts, firsts, seconds):
    tree, times = tskit.Tree(ts), []
    for x in GRID:
        tree.seek(x)
        times.append([tree.tmrca(a, b) for a, b in zip(firsts, seconds, strict=True)])
    return np.array(times)


def migrant_cells(ts):
    cells, tree = np.zeros((len(GRID), ts.num_samples), bool), tskit.Tree(ts)
    for move in sorted(ts.migrations(), key=lambda move: move.left):
        for row in np.flatnonzero((move.left <= GRID) & (GRID < move.right)):
            tree.seek(GRID[row])
            cells[row, list(tree.samples(move.node))] = True
    return cells


def listed_cells(study, count):
    rows, cells = (
        table((study.scratch / "tracts.tsv").read_text()),
        np.zeros((len(GRID), count), bool),
    )
    for start, end, sample, copy in zip(
        *map(rows.get, ("start", "end", "sample", "copy")), strict=True
    ):
        cells[(start <= GRID) & (GRID <= end), 2 * int(sample[1:]) + int(copy) - 1] = True
    return cells, rows


def f1(truth, called):
    return 2 * np.sum(truth & called) / (truth.sum() + called.sum())


def check_archaics(scratch):
    study = Study(scratch, ARCHAIC, {"AFR": 10, "EUR": 10, "ARCH": 1}, {"ARCH": 2_000})
    africans, europeans = study.haplotypes("AFR"), study.haplotypes("EUR")
    migrant = tmrcas(study.truth, europeans, [40] * 20) < 20_000
    for options in (), ("--draws", 1, "--rounds", 1):
        ts = study.infer(["AFR", "EUR", "ARCH"], *options)
        assert (letters(ts) == letters(study.truth)).all()
        assert tmrcas(ts, africans, [40] * 20).min() > 20_000
        assert tmrcas(ts, africans, europeans).min() > 2_500
        cells, rows = listed_cells(study, 42)
        assert (cells == migrant_cells(ts)).all() and f1(migrant, cells[:, europeans]) > 0.88
        assert {*rows["source"], *rows["dest"], *rows["time"]} == {"GHOST", "EUR", 1_500}
    from_ghost = migrant_cells(study.infer(["AFR", "EUR"]))[:, europeans]
    assert f1(migrant, from_ghost) > 0.7
    return study, migrant


def check_queries(study, migrant):
    """Half of the Europeans, threaded through a genealogy that has the others' migrations."""
    scratch, queries = study.scratch, study.haplotypes("EUR")[10:]
    pops = scratch / "pops.tsv"
    rows = pops.read_text().splitlines(keepends=True)
    pops.write_text("".join(rows[:15] + rows[20:]))
    panel = study.infer(["AFR", "EUR", "ARCH"])
    vcf = write_vcf(scratch / "queries.vcf", study.truth, columns=queries)
    command = ("arg", "thread", scratch / "out.trees", vcf, *study.model, "--deme", "EUR")
    rows = table(spoor(*command, "-o", scratch / "both.trees"))
    assert rows["time_low"][rows["p_AFR"] == 1].min() > 2_500
    both = tskit.load(scratch / "both.trees")
    assert_history_is_kept(both, study.graph)
    cells = migrant_cells(both)
    assert (cells[:, :32] == migrant_cells(panel)).all()
    assert f1(migrant[:, 10:], cells[:, 32:]) > 0.88


def check_bands(scratch):
    study = Study(scratch, BANDS, {"A": 8, "B": 8, "MIX": 4})
    ts = study.infer(["A", "B", "MIX"])
    pairs = study.haplotypes("A"), study.haplotypes("B")
    true, found = tmrcas(study.truth, *pairs), tmrcas(ts, *pairs)
    assert found.min() > 500 and f1(true < 30_000, found < 30_000) > 0.9
    assert {move.time for move in ts.migrations()} > {100, 500}


def check_islands(scratch):
    study = Study(scratch, ISLANDS, {"A": 8, "B": 8})
    ts = study.infer(["A", "B"])
    pairs = study.haplotypes("A"), study.haplotypes("B")
    true, found = np.log(tmrcas(study.truth, *pairs)), np.log(tmrcas(ts, *pairs))
    assert abs(np.mean(found - true)) < 0.2 and np.std(found - true) < 0.7


with tempfile.TemporaryDirectory() as directory:
    check_queries(*check_archaics(Path(directory)))
    check_bands(Path(directory))
    check_islands(Path(directory))
