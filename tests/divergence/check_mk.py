"""A genome with planted changes, through every input of `mk`; and SciPy on its statistics."""

import csv
import itertools
import os
import random
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from scipy.stats import fisher_exact

AMINO_ACIDS = "FFLLSSSSYY**CC*WLLLLPPPPHHQQRRRRIIIMTTTTNNKKSSRRVVVVAAAADDEEGGGG"
CODE = dict(zip(map("".join, itertools.product("TCAG", repeat=3)), AMINO_ACIDS, strict=True))
SENSE = [codon for codon in CODE if CODE[codon] != "*"]
NUM_HAPLOTYPES = 10
COUNTS = ("dn", "ds", "pn", "ps")
rng = random.Random(1)


def spoor(*arguments):
    done = subprocess.run([os.environ["SPOOR"], *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return list(csv.DictReader(done.stdout.splitlines(), delimiter="\t"))


def make_gene():
    """The ingroup's sequences and then the outgroup's, with at most one change a codon."""
    counts = dict.fromkeys(COUNTS, 0)
    columns = []
    for codon in rng.choices(SENSE, k=rng.randint(40, 120)):
        other = rng.choice([x for x in SENSE if sum(map(str.__ne__, x, codon)) == 1])
        copies = rng.choice([0, 0, NUM_HAPLOTYPES, rng.randrange(1, NUM_HAPLOTYPES)])
        if copies:
            kind = "s" if CODE[other] == CODE[codon] else "n"
            counts[("d" if copies == NUM_HAPLOTYPES else "p") + kind] += 1
        ingroup = [other] * copies + [codon] * (NUM_HAPLOTYPES - copies)
        columns.append([*rng.sample(ingroup, NUM_HAPLOTYPES), codon])
    return ["".join(row) + "TAA" for row in zip(*columns, strict=True)], counts


def add_gene(genome, name, sequences):
    """Put the gene on either strand, in three exons that split codons; return its GFF3."""
    phase = rng.randrange(3)
    sequences = ["C" * phase + sequence for sequence in sequences]
    length = len(sequences[0])
    cuts = [0, *sorted(rng.sample(range(3, length), 2)), length]
    strand = rng.choice("+-")
    lines = ""
    for left, right in list(itertools.pairwise(cuts))[:: 1 if strand == "+" else -1]:
        intron = "".join(rng.choices("ACGT", k=20))
        start = len(genome[0]) + len(intron) + 1
        for index, sequence in enumerate(sequences):
            exon = sequence[left:right]
            if strand == "-":
                exon = exon[::-1].translate(str.maketrans("ACGT", "TGCA"))
            genome[index] += intron + exon
        place = f"{start}\t{len(genome[0])}\t.\t{strand}\t{(phase - left) % 3}"
        lines += f"c\t.\tCDS\t{place}\tParent={name}\n"
    return lines


def write_vcf(path, genome, reference, with_outgroup):
    """The reference is the outgroup in some genes, so that the ingroup can be fixed for ALT."""
    names = [f"s{index}" for index in range(NUM_HAPLOTYPES // 2)] + ["out"] * with_outgroup
    lines = ["##fileformat=VCFv4.2", "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT"]
    lines[1] += "\t" + "\t".join(names)
    for position, column in enumerate(zip(*genome, strict=True)):
        bases = column + column[-1:] if with_outgroup else column[:-1]
        alleles = list(dict.fromkeys([reference[position], *bases]))
        if len(alleles) > 1:
            calls = [alleles.index(base) for base in bases]
            text = "\t".join(f"{a}/{b}" for a, b in zip(calls[::2], calls[1::2], strict=True))
            lines.append(f"c\t{position + 1}\t.\t{alleles[0]}\t{alleles[1]}\t.\t.\t.\tGT\t{text}")
    Path(path).write_text("\n".join(lines) + "\n")


def check_inputs():
    genome = [""] * (NUM_HAPLOTYPES + 1)
    expected, gff, reference = {}, "", ""
    Path("genes").mkdir()
    for name in (f"g{number}" for number in range(30)):
        sequences, expected[name] = make_gene()
        records = (f">s{index}\n{sequence}\n" for index, sequence in enumerate(sequences))
        Path(f"genes/{name}.fa").write_text("".join(records))
        gff += add_gene(genome, name, sequences)
        reference += genome[rng.choice([0, -1])][len(reference) :]
    Path("genes.gff3").write_text(gff)
    Path("reference.fa").write_text(f">c\n{reference}\n")
    Path("outgroup.fa").write_text(f">c\n{genome[-1].lower()}\n")
    write_vcf("alone.vcf", genome, reference, with_outgroup=False)
    write_vcf("joint.vcf", genome, reference, with_outgroup=True)
    annotated = ["--genes", "genes.gff3", "--reference", "reference.fa"]
    summaries = set()
    for arguments in (
        ["genes", "--outgroup", f"s{NUM_HAPLOTYPES}"],
        ["alone.vcf", *annotated, "--outgroup", "outgroup.fa"],
        ["joint.vcf", *annotated, "--outgroup", "sample:out"],
    ):
        rows = spoor("mk", *arguments, "--summary", "summary.tsv")
        found = {row["gene"]: {count: int(row[count]) for count in COUNTS} for row in rows}
        assert found == expected, arguments
        summaries.add(Path("summary.tsv").read_text())
    assert len(summaries) == 1


def check_statistics():
    tables = [[rng.randrange(size) for _ in COUNTS] for size in [3, 10, 40, 300] * 40]
    lines = [" ".join(map(str, row)) for row in [COUNTS, *tables]]
    Path("counts.tsv").write_text("\n".join(lines))
    rows = spoor("mk", "counts.tsv", "--summary", "summary.tsv")
    p = np.array([fisher_exact([table[:2], table[2:]])[1] for table in tables])
    np.testing.assert_allclose([float(row["p_value"]) for row in rows], p, rtol=1e-6)
    ranks = np.array([(p <= value).sum() for value in p])
    q = [(p * len(p) / ranks)[p >= value].min() for value in p]
    np.testing.assert_allclose([float(row["q_value"]) for row in rows], q, rtol=1e-6)
    dn, ds, pn, ps = np.array([table for table in tables if table[1] + table[3]]).T
    alpha = 1 - (ds * pn / (ps + ds)).sum() / (ps * dn / (ps + ds)).sum()
    with open("summary.tsv") as file:
        (summary,) = csv.DictReader(file, delimiter="\t")
    np.testing.assert_allclose(float(summary["alpha"]), alpha, rtol=1e-6)
    assert float(summary["alpha_low"]) < alpha < float(summary["alpha_high"])


with tempfile.TemporaryDirectory() as directory:
    os.chdir(directory)
    check_inputs()
    check_statistics()
