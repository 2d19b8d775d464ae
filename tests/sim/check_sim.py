"""tskit, msprime and demes judge the simulator's files and its reading of a history."""

import os
import subprocess
import tempfile
from pathlib import Path

import demes
import msprime
import numpy as np
import tskit

HISTORY = """
time_units: years
generation_time: 10
demes:
  - {name: A, epochs: [{start_size: 700, end_time: 9000}, {start_size: 1200}]}
  - {name: X, ancestors: [A], start_time: 6000, epochs: [{start_size: 200, end_time: 1000}]}
  - {name: B, ancestors: [X], epochs: [{start_size: 100, end_size: 3000}]}
  - name: C
    ancestors: [A, X]
    proportions: [0.2, 0.8]
    start_time: 1000
    epochs: [{start_size: 500, end_size: 50}]
migrations:
  - {demes: [A, X], rate: 1e-3}
  - {source: B, dest: C, rate: 5e-3}
pulses:
  - {sources: [A, C], dest: B, proportions: [0.1, 0.3], time: 200}
"""
MODEL = ("--demes", "history.yaml", "-n", "A:2,B:2,C:2,X:1@300", "--length", "10000")
RATES = ("--mutation-rate", "1e-6", "--recombination-rate", "2e-7")
SETS = [range(0, 4), range(4, 8), range(8, 12), range(12, 14)]


def sim(*options):
    command = [os.environ["SPOOR"], "sim", "-q", *MODEL, *RATES, *options]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def check_genotypes(*options):
    sim(*options, "-o", "one.trees")
    trees = tskit.load("one.trees")
    rows = [line.split("\t") for line in sim(*options).splitlines() if not line.startswith("#")]
    assert len(rows) > 20
    assert [int(row[1]) for row in rows] == list(trees.sites_position)
    calls = [list(map(int, "|".join(row[9:]).split("|"))) for row in rows]
    assert np.array_equal(trees.genotype_matrix(), calls)
    assert trees.sequence_length == 10000 and trees.num_individuals == 7
    assert list(trees.nodes_time[trees.samples()]) == [0] * 12 + [300] * 2
    assert all(tree.num_roots == 1 for tree in trees.trees())


def divergences(trees):
    pairs = [(first, second) for first in range(4) for second in range(first + 1)]
    return trees.divergence(SETS, indexes=pairs, mode="branch")


def check_history(count=300):
    graph = demes.load("history.yaml")
    sim("--save-demes", "saved.yaml")
    graph.in_generations().assert_close(demes.load("saved.yaml"))
    samples = [msprime.SampleSet(2, name) for name in "ABC"] + [msprime.SampleSet(1, "X", 300)]
    replicates = msprime.sim_ancestry(
        samples,
        demography=msprime.Demography.from_demes(graph),
        sequence_length=10000,
        recombination_rate=2e-7,
        num_replicates=count,
        random_seed=1,
    )
    theirs = np.array([divergences(trees) for trees in replicates])
    for engine in ("exact", "smc"):
        sim("--engine", engine, "--replicates", str(count), "-o", "many.trees")
        ours = np.array([divergences(tskit.load(f"many.{k + 1}.trees")) for k in range(count)])
        error = np.sqrt((ours.var(axis=0) + theirs.var(axis=0)) / count)
        assert np.all(abs(ours.mean(axis=0) - theirs.mean(axis=0)) < 4 * error)


with tempfile.TemporaryDirectory() as directory:
    os.chdir(directory)
    Path("history.yaml").write_text(HISTORY)
    for engine in ("exact", "smc"):
        check_genotypes("--engine", engine)
        check_genotypes("--engine", engine, "-s", "0.1", "--final-frequency", "0.7")
    check_history()
