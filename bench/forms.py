"""Writes one simulated sweep in every input format, with the other files that commands ask for."""

import random
import re
from dataclasses import dataclass
from pathlib import Path

from harness import Bench

LARGEST_ALIGNMENT = 100_000_000
GENE_SPACING = 30_000
TRAIT_SNPS = 20


@dataclass(frozen=True)
class Form:
    """A file, what it takes to read it, and what its individuals are called."""

    path: Path
    options: str = ""
    prefix: str = "pop0_"
    first_number: int = 1

    def individual(self, index: int) -> str:
        return f"{self.prefix}{self.first_number + index}"


@dataclass(frozen=True)
class Sample:
    length: int
    positions: list[int]
    haplotypes: list[str]

    def common_snps(self, count: int) -> list[int]:
        """The first that follow each of `count` evenly spaced sites."""
        sites = len(self.positions)
        return [self._next_common(sites * (part + 1) // (count + 2)) for part in range(count)]

    def _next_common(self, first: int) -> int:
        for site in range(first, len(self.positions)):
            copies = sum(haplotype[site] == "1" for haplotype in self.haplotypes)
            if 0.3 < copies / len(self.haplotypes) < 0.7:
                return self.positions[site]
        raise RuntimeError("no common SNP")


def read_ms(path: Path, length: int) -> Sample:
    line, *haplotypes = path.read_text().partition("positions:")[2].strip().splitlines()
    return Sample(length, [int(float(word) * length) + 1 for word in line.split()], haplotypes)


def write_tables(stem: Path, sample: Sample) -> None:
    """Oxford haplotypes and SweepFinder's counts."""
    sites = zip(*sample.haplotypes, strict=True)
    with open(f"{stem}.haps", "w") as haps, open(f"{stem}.counts", "w") as counts:
        counts.write("position\tx\tn\tfolded\n")
        for position, alleles in zip(sample.positions, sites, strict=True):
            haps.write(f"1 . {position} A T {' '.join(alleles)}\n")
            counts.write(f"{position}\t{alleles.count('1')}\t{len(alleles)}\t0\n")


def fasta_record(name: int, bases: bytearray) -> bytes:
    return b">%d\n%s\n" % (name, b"\n".join(re.findall(b".{1,60}", bases)))


def write_alignment(path: Path, sample: Sample) -> None:
    with path.open("wb") as out:
        for number, haplotype in enumerate(sample.haplotypes, 1):
            bases = bytearray(b"A" * sample.length)
            for derived in re.finditer("1", haplotype):
                bases[sample.positions[derived.start()] - 1] = ord("T")
            out.write(fasta_record(number, bases))


def write_genes(bench: Bench, length: int) -> None:
    """genes.gff3, and the genomes reference.fa and outgroup.fa."""
    bases = bytearray(b"A" * length)
    (bench.scratch / "reference.fa").write_bytes(fasta_record(1, bases))
    for position in random.Random(bench.seed).sample(range(length), length // 100):
        bases[position] = ord("G")
    (bench.scratch / "outgroup.fa").write_bytes(fasta_record(1, bases))
    with open(bench.scratch / "genes.gff3", "w") as out:
        for start in range(1, length - GENE_SPACING, GENE_SPACING):
            line = f"1\t.\t{{}}\t{start}\t{start + 1499}\t.\t+\t{{}}\t{{}}\n".format
            out.write(line("gene", ".", f"ID=g{start}"))
            out.write(line("mRNA", ".", f"ID=t{start};Parent=g{start}"))
            out.write(line("CDS", 0, f"Parent=t{start}"))


def write_effects(bench: Bench, sample: Sample) -> None:
    """effects.tsv, a GWAS."""
    rng = random.Random(bench.seed)
    snps = sorted(set(sample.common_snps(TRAIT_SNPS)))
    rows = (f"1\t{position}\tT\t{rng.gauss(0, 1):.3f}\n" for position in snps)
    (bench.scratch / "effects.tsv").write_text("chrom\tpos\teffect_allele\tbeta\n" + "".join(rows))


def write_forms(bench: Bench, haplotypes: int, length: int) -> tuple[dict[str, Form], Sample]:
    """The files are called 1, so that every format gives the contig that name."""

    def simulate(name: str, *options: object) -> Path:
        model = f"-n {haplotypes // 2} --length {length} --ne 10000 -s 0.02 --seed {bench.seed}"
        bench.time([bench.spoor, "sim", *model.split(), *options, "-o", name], seconds=0)
        return bench.scratch / name

    ms = simulate("1.ms")
    sample = read_ms(ms, length)
    write_tables(ms.with_suffix(""), sample)
    forms = {
        "VCF, bgzip": Form(simulate("1.vcf.gz")),
        "VCF": Form(simulate("1.vcf")),
        "BCF": Form(simulate("1.bcf")),
        "BCF, 5% missing": Form(simulate("gaps.bcf", "--missing-rate", 0.05)),
        "ms": Form(ms, prefix=""),
        ".trees": Form(simulate("1.trees"), "", "tsk_", 0),
        ".haps": Form(ms.with_suffix(".haps"), f"--ancestral ref --length {length}", ""),
        "Counts": Form(ms.with_suffix(".counts"), f"--length {length}"),
    }
    if haplotypes * length <= LARGEST_ALIGNMENT:
        write_alignment(ms.with_suffix(".fa"), sample)
        forms["FASTA"] = Form(ms.with_suffix(".fa"), "--ancestral ref", "")
    return forms, sample
