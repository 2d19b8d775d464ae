"""tskit reads forward runs, and msprime's expectations judge their genealogies."""

import os
import subprocess
import tempfile
from pathlib import Path

import demes
import msprime
import numpy as np
import tskit

HISTORY = """
time_units: generations
demes:
  - {name: root, epochs: [{start_size: 120, end_time: 300}]}
  - {name: a, ancestors: [root], epochs: [{start_size: 60, end_size: 300}]}
  - {name: b, ancestors: [root], epochs: [{start_size: 100}]}
  - {name: c, ancestors: [a, b], proportions: [0.2, 0.8], start_time: 40,
     epochs: [{start_size: 150}]}
migrations: [{source: a, dest: b, rate: 0.004}]
pulses: [{sources: [b], dest: a, proportions: [0.3], time: 100}]
"""
SEQUENCE = ["--length", 10_000, "--recombination-rate", 2e-6]


def spoor(*arguments):
    command = [os.environ["SPOOR"], *map(str, arguments), "-q", "-t", "1"]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def simulate(count, *arguments):
    spoor("sim", "--forward", *arguments, "--replicates", count, "-o", "run.trees")
    return [tskit.load(f"run.{number + 1}.trees") for number in range(count)]


def assert_mean(values, expected, slack=0.02):
    values = np.array(values)
    error = values.std(axis=0) / np.sqrt(len(values))
    difference = np.abs(values.mean(axis=0) - expected)
    assert (difference < 4 * error + slack * expected).all(), (values.mean(axis=0), expected)


def check_history():
    """Pairs within and between demes, one of them sampled in the past."""
    Path("history.yaml").write_text(HISTORY)
    sets = [("a", 0), ("b", 0), ("c", 0), ("b", 150)]
    pairs = [(0, 0), (1, 1), (2, 2), (0, 1), (0, 2), (1, 2), (0, 3), (3, 3)]
    groups = np.arange(24).reshape(4, 6)
    runs = msprime.sim_ancestry(
        [msprime.SampleSet(3, name, time) for name, time in sets],
        demography=msprime.Demography.from_demes(demes.loads(HISTORY)),
        sequence_length=10_000,
        recombination_rate=2e-6,
        num_replicates=600,
        random_seed=1,
    )
    expected = np.mean([run.divergence(groups, pairs, mode="branch") for run in runs], axis=0)
    samples = ",".join(f"{name}:3@{time}" for name, time in sets)
    for more in (["--burn-in", 0], ["--rescale", 2]):
        runs = simulate(150, "-n", samples, "--demes", "history.yaml", *SEQUENCE, *more)
        assert all(tree.num_roots == 1 for run in runs[:10] for tree in run.trees())
        assert runs[0].node(23).time == 150
        assert_mean([run.divergence(groups, pairs, mode="branch") for run in runs], expected)


def check_selfing():
    """Within and between diploids, both where the run and where the coalescent does the work."""
    inbreeding = 0.6 / (2 - 0.6)
    between = 4 * 100 / (1 + inbreeding)
    for burn_in in (30, 1000):
        runs = simulate(
            200, "-n", 4, "--ne", 100, *SEQUENCE, "--selfing", 0.6, "--burn-in", burn_in
        )
        found = [run.diversity([[0, 1], [0, 2, 4, 6]], mode="branch") for run in runs]
        assert_mean(found, np.array([between * (1 - inbreeding), between]))


def check_map():
    """No tree ends where the map is flat, in the coordinates of a region."""
    Path("flat.map").write_text("chrom pos cM\nc 1 0\nc 6000 3\nc 8000 3\nc 12000 5\n")
    region = ["-r", "c:5001-10000", "--map", "flat.map"]
    runs = simulate(20, "-n", 10, "--ne", 100, *region, "--burn-in", 200)
    ends = np.concatenate([run.breakpoints(as_array=True)[2:-1] for run in runs])
    assert not ((ends > 6001) & (ends <= 8000)).any()
    assert 1.5 < (ends > 8000).sum() / (ends <= 6001).sum() < 2.6


def check_background_selection():
    """bmap predicts the diversity of forward runs; a VCF has the genotypes of its trees."""
    Path("gene.bed").write_text("1\t0\t4000\n")
    model = ["--conserved", "gene.bed", "--length", 20_000, "--recombination-rate", 1e-5]
    model += ["--dfe", "fixed:-0.15", "--dfe-rate", 1e-5, "--ne", 250]
    table = spoor("bmap", *model, "--spacing", 100).splitlines()[1:]
    b = np.array([float(line.split()[2]) for line in table]).reshape(2, -1).mean(axis=1)
    assert b[0] < 0.8
    options = ["-n", 10, *model, "--burn-in", 1500, "--mutation-rate", 1e-7]
    runs = simulate(12, *options)
    found = [run.diversity(windows=[0, 10_000, 20_000], mode="branch") for run in runs]
    assert_mean(found, 4 * 250 * b)
    records = [line.split("\t") for line in spoor("sim", "--forward", *options).splitlines()]
    calls = [[int(x) for x in "|".join(row[9:]).split("|")] for row in records if row[0] == "1"]
    np.testing.assert_array_equal(calls, runs[0].genotype_matrix())


with tempfile.TemporaryDirectory() as directory:
    os.chdir(directory)
    check_history()
    check_selfing()
    check_map()
    check_background_selection()
