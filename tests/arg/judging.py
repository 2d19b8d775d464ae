"""Simulated inputs for the genealogy commands, and ways to run them."""

import csv
import io
import os
import subprocess

import msprime
import numpy as np
import tskit

NE, MUTATION, RECOMBINATION = 10_000, 1.25e-8, 1e-8
RATES = ("--mutation-rate", MUTATION)


def spoor(*arguments):
    command = [os.environ["SPOOR"], *map(str, arguments), "-q"]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def table(text):
    """Columns by name, as floats where they can be."""
    header, *rows = csv.reader(io.StringIO(text), delimiter="\t")
    columns = {}
    for name, cells in zip(header, zip(*rows, strict=True), strict=True):
        try:
            columns[name] = np.array([cell.replace("NA", "nan") for cell in cells], dtype=float)
        except ValueError:
            columns[name] = np.array(cells)
    return columns


def simulate(seed, length=500_000, **model):
    if "demography" not in model:
        model["population_size"] = NE
    model.setdefault("recombination_rate", RECOMBINATION)
    ts = msprime.sim_ancestry(sequence_length=length, random_seed=seed, **model)
    ts = msprime.sim_mutations(ts, rate=MUTATION, random_seed=seed)
    return ts.delete_sites([s.id for s in ts.sites() if len(s.mutations) > 1 or s.position == 0])


def letters(ts):
    """The allele of each sample, by site; a dot if it is missing."""
    return np.array([[(*v.alleles, ".")[g] or "." for g in v.genotypes] for v in ts.variants()])


def write_vcf(path, ts, alleles=None, columns=None, refs=None, contigs=("1",)):
    """Diploids named s0, s1 ... with the haplotypes in `columns`; REF is ancestral unless given."""
    alleles = letters(ts) if alleles is None else alleles
    columns = range(ts.num_samples) if columns is None else columns
    pairs = np.reshape(columns, (-1, 2))
    lines = ["##fileformat=VCFv4.2"]
    lines += [f"##contig=<ID={name},length={ts.sequence_length:.0f}>" for name in contigs]
    lines.append('##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">')
    fixed = "#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT".split()
    lines.append("\t".join(fixed + [f"s{first // 2}" for first, _ in pairs]))
    for name in contigs:
        for site, row in zip(ts.sites(), alleles, strict=True):
            both = [site.ancestral_state, site.mutations[0].derived_state]
            ref, alt = both if refs is None or refs[site.id] else both[::-1]
            code = {ref: "0", alt: "1", ".": "."}
            calls = "\t".join(f"{code[row[a]]}|{code[row[b]]}" for a, b in pairs)
            lines.append(f"{name}\t{site.position:.0f}\t.\t{ref}\t{alt}\t.\t.\t.\tGT\t{calls}")
    path.write_text("\n".join(lines) + "\n")
    return path


def log_tmrcas(ts, count=150):
    """Of fixed pairs, at evenly spaced positions."""
    pairs = np.random.default_rng(1).permutation(ts.samples()).reshape(-1, 2)[:20]
    tree = tskit.Tree(ts)
    times = []
    for position in np.linspace(0.02, 0.98, count) * ts.sequence_length:
        tree.seek(position)
        times += [tree.tmrca(a, b) for a, b in pairs]
    return np.log(times)


def rmse(truth, inferred):
    return np.sqrt(np.mean((log_tmrcas(truth) - log_tmrcas(inferred)) ** 2))


def with_polytomies(ts):
    """The same genotypes, with every third node that bears no mutation merged into its parent."""
    doomed = set(range(ts.num_samples, ts.num_nodes, 3)) - set(ts.mutations_node)
    tables = ts.dump_tables()
    tables.edges.clear()
    for tree in ts.trees():
        gone = doomed - set(tree.roots)
        for node in set(tree.nodes()) - gone - set(tree.roots):
            parent = tree.parent(node)
            while parent in gone:
                parent = tree.parent(parent)
            tables.edges.add_row(*tree.interval, parent, node)
    tables.sort()
    tables.edges.squash()
    tables.sort()
    return tables.tree_sequence()
