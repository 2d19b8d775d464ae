"""`arg thread` on true genealogies from which the queries were removed."""

import tempfile
from pathlib import Path

import msprime
import numpy as np
import tskit
from judging import NE, RATES, letters, simulate, spoor, table, with_polytomies, write_vcf

REFERENCE, QUERIES = list(range(80)), list(range(80, 86))


def admixed():
    history = msprime.Demography()
    for name in ("north", "south", "mixed", "old"):
        history.add_population(name=name, initial_size=NE / 2)
    history.add_admixture(20, derived="mixed", ancestral=["north", "south"], proportions=[0.5, 0.5])
    history.add_population_split(8_000, derived=["north", "south"], ancestral="old")
    return simulate(
        1, 1_500_000, samples={"north": 20, "south": 20, "mixed": 3}, demography=history
    )


def without_queries(ts):
    reference = ts.simplify(REFERENCE)
    return reference.delete_sites([v.site.id for v in reference.variants() if v.genotypes.min()])


def true_join(ts, position, query):
    """Its time, and the share of the north among the reference samples that it joins."""
    tree = ts.at(position, tracked_samples=REFERENCE)
    node = query
    while tree.num_tracked_samples(node) == 0:
        node = tree.parent(node)
    return tree.time(node), np.mean([tip < 40 for tip in tree.samples(node) if tip < 80])


def nodes_of(rows):
    names, copies = rows["sample"], rows["haplotype"]
    return [2 * int(name[1:]) + int(copy) - 1 for name, copy in zip(names, copies, strict=True)]


def assert_reference_kept(both, reference, first, last):
    for position in np.linspace(first, last, 40):
        kept, given = both.at(position), reference.at(position)
        assert all(kept.tmrca(a, a + 13) == given.tmrca(a, a + 13) for a in range(0, 60, 3))


def check_times_and_ancestry(scratch, truth):
    reference = without_queries(truth)
    reference.dump(scratch / "panel.trees")
    vcf = write_vcf(scratch / "queries.vcf", truth, columns=QUERIES)
    command = ("arg", "thread", scratch / "panel.trees", vcf, *RATES)
    rows = table(spoor(*command, "--ancestral", "ref", "-o", scratch / "both.trees"))
    nodes = nodes_of(rows)
    assert set(nodes) == set(QUERIES) and len(nodes) == 6 * 149
    time, north = np.transpose(
        [true_join(truth, *row) for row in zip(rows["pos"], nodes, strict=True)]
    )
    error = np.log(rows["time"] / time)
    assert np.corrcoef(np.log(time), np.log(rows["time"]))[0, 1] > 0.7 and abs(error.mean()) < 0.3
    assert 0.7 < np.mean((rows["time_low"] <= time) & (time <= rows["time_high"])) < 0.97
    assert np.allclose(rows["p_north"] + rows["p_south"], 1, atol=1e-4) and "p_old" not in rows
    assert np.mean((rows["ancestry"] == "north") == (north > 0.5)) > 0.95
    relatives = np.array([int(name.split("_")[1]) for name in rows["relative"]])
    assert np.mean((relatives < 20) == (north > 0.5)) > 0.93

    both = tskit.load(scratch / "both.trees")
    assert_reference_kept(both, reference, 0, 1_499_999)
    kept = np.isin(truth.sites_position, both.sites_position)
    in_reference = np.isin(truth.sites_position, reference.sites_position)
    assert kept[in_reference].all()
    assert (letters(both)[in_reference[kept]] == letters(truth)[in_reference]).all()
    assert (letters(both)[:, 80:] == letters(truth)[kept][:, 80:]).all()
    names = [both.population(both.node(node).population).metadata["name"] for node in (0, 79, 80)]
    assert names == ["north", "south", "query"]


def check_variant_ages(scratch, truth):
    command = ("arg", "thread", scratch / "panel.trees", scratch / "queries.vcf", *RATES)
    command += ("--ancestral", "ref")
    assert spoor(*command, "--variant-ages", scratch / "ages.tsv") == spoor(*command)
    rows = table((scratch / "ages.tsv").read_text())
    own = {
        (variant.site.position, query): variant.site.mutations[0]
        for variant in truth.variants()
        for query in QUERIES
        if variant.genotypes[query] and not variant.genotypes[REFERENCE].any()
    }
    listed = list(zip(rows["pos"], nodes_of(rows), strict=True))
    assert sorted(listed) == sorted(own) and len(listed) > 30
    assert list(rows["allele"]) == [own[key].derived_state for key in listed]
    age = np.array([own[key].time for key in listed])
    assert 0.8 < np.mean((rows["age_low"] <= age) & (age <= rows["age_high"])) < 0.98
    assert 0.7 < rows["age"].mean() / age.mean() < 1.4
    assert np.corrcoef(np.log(age), np.log(rows["age"]))[0, 1] > 0.4


def check_variants_of_the_reference_genome(scratch, truth):
    """The last haplotype is the reference genome, and the ancestral alleles are not given."""
    genotypes, queries = truth.genotype_matrix(), QUERIES[:4]
    vcf = write_vcf(scratch / "called.vcf", truth, columns=queries, refs=genotypes[:, -1] == 0)
    spoor("arg", "thread", scratch / "panel.trees", vcf, "--variant-ages", scratch / "ages.tsv")
    listed = set(table((scratch / "ages.tsv").read_text())["pos"])
    absent, carried = ~genotypes[:, REFERENCE].any(axis=1), genotypes[:, queries].any(axis=1)
    in_reference = genotypes[:, -1] == 1
    false = set(truth.sites_position[absent & in_reference & ~carried])
    assert len(false) > 3 and not listed & false
    assert listed >= set(truth.sites_position[absent & carried & ~in_reference])


def check_polytomies_and_swapped_alleles(scratch, truth):
    """A genealogy as tsinfer might give, and queries whose REF is often the derived allele."""
    reference = with_polytomies(without_queries(truth).keep_intervals([[20_000, 400_000]]))
    reference.dump(scratch / "rough.trees")
    refs = np.random.default_rng(1).random(truth.num_sites) < 0.5
    refs |= ~np.isin(truth.sites_position, reference.sites_position)
    vcf = write_vcf(scratch / "swapped.vcf", truth, columns=QUERIES, refs=refs)
    command = ("arg", "thread", vcf, "--trees", scratch / "rough.trees", *RATES)
    rows = table(spoor(*command, "-r", "1:1-399999", "-o", scratch / "both.trees"))
    north = [true_join(truth, *row)[1] for row in zip(rows["pos"], nodes_of(rows), strict=True)]
    assert np.mean((rows["ancestry"] == "north") == (np.array(north) > 0.5)) > 0.9
    both = tskit.load(scratch / "both.trees")
    assert_reference_kept(both, reference, 20_000, 399_999)
    kept = np.isin(truth.sites_position, both.sites_position)
    assert (letters(both)[:, 80:] == letters(truth)[kept][:, 80:]).all()


with tempfile.TemporaryDirectory() as directory:
    simulated = admixed()
    check_times_and_ancestry(Path(directory), simulated)
    check_variant_ages(Path(directory), simulated)
    check_variants_of_the_reference_genome(Path(directory), simulated)
    check_polytomies_and_swapped_alleles(Path(directory), simulated)
