"""`arg stats` and `arg newick` against plain implementations on tskit's trees."""

import itertools
import re
import tempfile
from math import comb, log, log10, nan
from pathlib import Path

import msprime
import numpy as np
from judging import NE, simulate, spoor, table, with_polytomies


def lineage_test(tree, tips, carriers):
    if len(carriers) < 3 or len(carriers) == len(tips):
        return nan
    time = tree.time(tree.mrca(*carriers))

    def lineage(node):
        while tree.time(tree.parent(node)) < time:
            node = tree.parent(node)
        return node

    n, d = len(tips), len(carriers)
    k, j = len(set(map(lineage, tips))), len(set(map(lineage, carriers)))
    ways = sum(comb(f - 1, j - 1) * comb(n - f - 1, k - j - 1) for f in range(d, n - k + j + 1))
    return log10(ways / comb(n - 1, k - 1))


def read_tree(tree, tips, others):
    below = {node: len(set(tree.samples(node)) & set(tips)) for node in tree.nodes()}
    tmrca = min(tree.time(node) for node in below if below[node] == len(tips))
    half = min(tree.time(node) for node in below if 2 * below[node] >= len(tips))
    row = {"tmrca": tmrca, "half_tmrca": half, "rth": half / tmrca}
    if others:
        between = [tree.tmrca(a, b) for a in tips for b in others]
        within = [
            np.mean([tree.tmrca(*pair) for pair in itertools.combinations(group, 2)])
            for group in (tips, others)
        ]
        row |= {"cross_first": min(between), "cross_mean": np.mean(between)}
        row["cross_fst"] = 1 - np.mean(within) / np.mean(between)
    return row


def read_snp(tree, node, tips):
    carriers = set(tree.samples(node))
    modern = [tip for tip in tips if tree.time(tip) == 0]
    lengths = {a: min(tree.tmrca(a, b) for b in modern if b != a) for a in modern}
    means = [[lengths[tip] for tip in modern if (tip in carriers) == has] for has in (False, True)]
    low, high = tree.time(node), tree.time(tree.parent(node))
    return {
        "freq": len(carriers & set(tips)) / len(tips),
        "age_low": low,
        "age_high": high,
        "age": (low + high) / 2,
        "tip_sds": log(np.mean(means[0]) / np.mean(means[1])) if all(means) else nan,
        "log10_p": lineage_test(tree, modern, sorted(carriers & set(modern))),
    }


def assert_matches(ts, rows, tips, others=()):
    expected = []
    for tree in ts.trees():
        for site in tree.sites():
            row = read_snp(tree, site.mutations[0].node, tips)
            if 0 < row["freq"] < 1:
                expected.append({"pos": site.position} | row | read_tree(tree, tips, others))
    for name in expected[0]:
        wanted = [row[name] for row in expected]
        np.testing.assert_allclose(rows[name], wanted, rtol=2e-6, atol=1e-9, err_msg=name)


def stats(scratch, ts, *options):
    ts.dump(scratch / "input.trees")
    return table(spoor("arg", "stats", scratch / "input.trees", *options))


def check_one_population(scratch):
    sets = [msprime.SampleSet(9), msprime.SampleSet(2, time=2000)]
    ts = simulate(1, 60_000, samples=sets)
    assert_matches(ts, stats(scratch, ts), range(22))
    rough = with_polytomies(ts)
    assert_matches(rough, stats(scratch, rough), range(22))


def check_two_populations(scratch):
    history = msprime.Demography.isolated_model([NE, NE, NE])
    history.add_population_split(5_000, derived=[0, 1], ancestral=2)
    ts = simulate(2, 60_000, samples={0: 4, 1: 5}, demography=history)
    rows = stats(scratch, ts, "--pop", "pop_1", "--vs", "pop_0")
    assert_matches(ts, rows, range(8, 18), range(8))


def check_windows(scratch):
    ts = simulate(3, 100_000, samples=8)
    rows = stats(scratch, ts, "--window", 7000, "--step", 3000)
    snps = stats(scratch, ts)
    depth = np.zeros(100_001)
    for tree in ts.trees():
        depth[int(tree.interval.left) : int(tree.interval.right) + 1] = tree.time(tree.root)
    for index, (start, end) in enumerate(zip(rows["start"], rows["end"], strict=True)):
        assert np.isclose(rows["tmrca"][index], depth[int(start) : int(end) + 1].mean(), rtol=1e-6)
        within = snps["log10_p"][(start <= snps["pos"]) & (snps["pos"] <= end)]
        np.testing.assert_equal(rows["log10_p"][index], np.fmin.reduce(within, initial=nan))


def check_several_roots(scratch):
    rows = stats(scratch, simulate(4, 100_000, samples=8).decapitate(3000))
    assert np.isnan(rows["tmrca"]).mean() > 0.9 and np.isfinite(rows["age"]).any()


def check_draws_are_averaged(scratch):
    simulate(5, 50_000, samples=10).dump(scratch / "true.trees")
    spoor("arg", "infer", scratch / "true.trees", "--draws", 3, "-o", scratch / "draw.trees")
    paths = sorted(scratch.glob("draw.*.trees"))
    each = [table(spoor("arg", "stats", path)) for path in paths]
    together = table(spoor("arg", "stats", *paths))
    for name in ("tmrca", "rth", "age"):
        assert np.allclose(together[name], np.mean([rows[name] for rows in each], 0), rtol=1e-5)
    assert len(set(spoor("arg", "newick", *paths, "--site", 20_000).splitlines())) == 3


def check_newick(scratch):
    ts = with_polytomies(simulate(6, 50_000, samples=10))
    ts.dump(scratch / "input.trees")
    tree, clades, times = ts.at(31_000), [[]], {}
    text = spoor("arg", "newick", scratch / "input.trees", "--site", 31_000)
    for opening, sample, copy, length in re.findall(
        r"(\()|(?:tsk_(\d+)_(\d)|\))(?::([^,)]+))?", text
    ):
        if opening:
            clades.append([])
            continue
        tips = [2 * int(sample) + int(copy) - 1] if sample else clades.pop()
        clades[-1] += tips
        times[frozenset(tips)] = float(length or 0)
    wanted = {frozenset(tree.samples(node)): tree.branch_length(node) for node in tree.nodes()}
    assert times.keys() == wanted.keys()
    assert all(np.isclose(times[clade], wanted[clade], rtol=1e-6) for clade in wanted)


with tempfile.TemporaryDirectory() as directory:
    for name, check in list(globals().items()):
        if name.startswith("check_"):
            check(Path(directory))
