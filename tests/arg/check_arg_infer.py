"""tskit loads what `arg infer` writes, and compares it with the simulated truth."""

import json
import tempfile
from pathlib import Path

import demes
import msprime
import numpy as np
import tskit
from judging import NE, RATES, letters, log_tmrcas, rmse, simulate, spoor, write_vcf

DATA = Path(__file__).parent.parent / "data"
POLARISED = ("--ancestral", "ref")


def infer(vcf, *options):
    spoor("arg", "infer", vcf, "-o", vcf.with_suffix(".trees"), *RATES, *options)
    return tskit.load(vcf.with_suffix(".trees"))


def assert_reproduces(ts, truth, alleles):
    kept = np.isin(truth.sites_position, ts.sites_position)
    varies = [len(set(row) - {"."}) > 1 for row in alleles]
    assert kept[varies].all() and ts.num_sites == kept.sum()
    assert ((letters(ts) == alleles[kept]) | (alleles[kept] == ".")).all()


def burst(ts):
    """The lower quartile of pairwise times at the sweep of `partial`."""
    tree = ts.at(500_000)
    return np.quantile([tree.tmrca(a, b) for a in range(100) for b in range(a)], 0.25)


def check_clean_input(scratch):
    truth = simulate(1, samples=40)
    ts = infer(write_vcf(scratch / "clean.vcf", truth), *POLARISED, "--ne", NE)
    assert_reproduces(ts, truth, letters(truth))
    assert ts.time_units == "generations" and ts.sequence_length == truth.sequence_length
    assert ts.metadata == {"contig": "1"} and ts.individual(7).metadata == {"name": "s7"}
    assert list(ts.individual(7).nodes) == [14, 15]
    assert all(tree.num_roots == 1 for tree in ts.trees())
    assert ts.simplify().num_edges == ts.num_edges
    assert ts.num_mutations < 1.05 * ts.num_sites
    assert rmse(truth, ts) < 0.72
    tskit.validate_provenance(json.loads(ts.provenance(0).record))


def check_dirty_input(scratch):
    """Missing and wrong calls, and REF that is as often derived as not."""
    truth = simulate(2, samples=40)
    rng = np.random.default_rng(2)
    alleles = letters(truth)
    for site in truth.sites():
        wrong = rng.random(truth.num_samples) < 0.001
        derived = site.mutations[0].derived_state
        row = alleles[site.id]
        row[wrong] = np.where(row[wrong] == derived, site.ancestral_state, derived)
    alleles[rng.random(alleles.shape) < 0.03] = "."
    vcf = write_vcf(scratch / "dirty.vcf", truth, alleles, refs=rng.random(truth.num_sites) < 0.5)
    ts = infer(vcf, "--rounds", 1)
    assert_reproduces(ts, truth, alleles)
    assert rmse(truth, ts) < 0.8
    ancestral = {site.position: site.ancestral_state for site in truth.sites()}
    assert np.mean([site.ancestral_state == ancestral[site.position] for site in ts.sites()]) > 0.8
    imputed = letters(ts) == letters(truth)[np.isin(truth.sites_position, ts.sites_position)]
    assert imputed.mean() > 0.997


def check_missing_calls_leave_a_sweep_young(scratch):
    truth = tskit.load(DATA / "partial.trees")
    alleles = letters(truth)
    alleles[np.random.default_rng(1).random(alleles.shape) < 0.2] = "."
    ts = infer(write_vcf(scratch / "holes.vcf", truth, alleles), *POLARISED, "--ne", NE)
    assert 0.5 < burst(ts) / burst(truth) < 1.9


def check_ancient_samples(scratch):
    sets = [msprime.SampleSet(4, time=3000), msprime.SampleSet(12), msprime.SampleSet(4, time=400)]
    truth = simulate(3, 2_000_000, samples=sets)
    ages = scratch / "ages.csv"
    rows = [f"s{i},{truth.nodes_time[2 * i]}" for i in range(20) if truth.nodes_time[2 * i] > 0]
    ages.write_text("\r\n".join(["Sample,Age", *rows]))
    vcf = write_vcf(scratch / "ancient.vcf", truth)
    ts = infer(vcf, *POLARISED, "--sample-ages", ages, "--rounds", 2)
    assert (ts.nodes_time[:40] == truth.nodes_time[:40]).all()
    assert_reproduces(ts, truth, letters(truth))
    assert rmse(truth, ts) < rmse(truth, infer(vcf, *POLARISED)) - 0.03


def check_map_and_mask(scratch):
    """Each changes the times in the way that it should."""
    rates = msprime.RateMap(position=[0, 250_000, 500_000], rate=[1e-9, 5e-8])
    truth = simulate(4, samples=20, recombination_rate=rates)
    vcf = write_vcf(scratch / "map.vcf", truth)
    (scratch / "map.txt").write_text("pos chr cM\n1 1 0\n250000 1 0.025\n500000 1 1.275\n")
    mapped = infer(vcf, *POLARISED, "--ne", NE, "--map", scratch / "map.txt")
    assert rmse(truth, mapped) < rmse(truth, infer(vcf, *POLARISED, "--ne", NE))
    assert np.mean(mapped.breakpoints(as_array=True) > 250_000) > 0.85

    (scratch / "half.bed").write_text(
        "".join(f"1\t{i}\t{i + 500}\n" for i in range(0, 499_999, 1000))
    )
    masked = infer(vcf, *POLARISED, "--map", scratch / "map.txt", "--mask", scratch / "half.bed")
    assert masked.num_sites < 0.6 * truth.num_sites
    assert abs(np.mean(log_tmrcas(masked) - log_tmrcas(truth))) < 0.25


def check_gaps_are_no_sweeps(scratch):
    truth = simulate(7, 3_000_000, samples=15)
    starts = range(0, 3_000_000, 300_000)
    (scratch / "kept.bed").write_text("".join(f"1\t{i}\t{i + 60_000}\n" for i in starts))
    ts = infer(write_vcf(scratch / "gaps.vcf", truth), *POLARISED, "--mask", scratch / "kept.bed")
    lengths = [[each.at(i + 59_900).total_branch_length for i in starts] for each in (ts, truth)]
    assert abs(np.mean(np.log(np.divide(*lengths)))) < 0.2


def check_sizes(scratch):
    history = msprime.Demography.isolated_model([50_000])
    history.add_population_parameters_change(500, initial_size=2_000)
    history.add_population_parameters_change(2_000, initial_size=15_000)
    truth = simulate(5, 1_500_000, samples={0: 30}, demography=history)
    vcf = write_vcf(scratch / "sizes.vcf", truth)
    infer(vcf, *POLARISED, "--save-demes", scratch / "sizes.yaml")
    size_at = demes.load(scratch / "sizes.yaml").demes[0].size_at
    assert size_at(100) > 15_000 and size_at(1_100) < 5_000 and 10_000 < size_at(20_000) < 22_000
    assert rmse(truth, infer(vcf, *POLARISED, "--demes", scratch / "sizes.yaml")) < 0.76


def check_draws_and_sweep(scratch):
    truth = tskit.load(DATA / "partial.trees")
    output = scratch / "sweep.trees"
    command = (
        "arg",
        "infer",
        DATA / "partial.vcf.gz",
        *POLARISED,
        *RATES,
        "--ne",
        NE,
        "-o",
        output,
    )
    spoor(*command)
    spoor(*command, "--draws", 12)
    draws = [tskit.load(scratch / f"sweep.{draw}.trees") for draw in range(1, 13)]
    times, true_times = np.array([log_tmrcas(ts) for ts in draws]), log_tmrcas(truth)
    assert np.sqrt(np.mean((times.mean(axis=0) - true_times) ** 2)) < 0.62
    assert 0.8 < np.mean((times.min(axis=0) <= true_times) & (true_times <= times.max(axis=0)))

    assert 0.6 < burst(tskit.load(output)) / burst(truth) < 1.7


def check_contigs_and_chunks(scratch):
    """Long enough to be inferred in two parts."""
    truth = simulate(6, 12_000_000, samples=6)
    assert truth.num_sites > 17_000
    vcf = write_vcf(scratch / "long.vcf", truth, contigs=("chrA", "B/2"))
    spoor("arg", "infer", vcf, *POLARISED, *RATES, "-o", scratch / "long.trees")
    for name in ("long.chrA.trees", "long.B_2.trees"):
        ts = tskit.load(scratch / name)
        assert (ts.genotype_matrix() == truth.genotype_matrix()).all()
        assert rmse(truth, ts) < 0.8


with tempfile.TemporaryDirectory() as directory:
    for name, check in list(globals().items()):
        if name.startswith("check_"):
            check(Path(directory))
