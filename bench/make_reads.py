#!/usr/bin/env python3
"""Sequence the diploids of a simulated one-contig VCF, singly or in pools.

The name of OUT picks the format: .vcf, .beagle or .sync, each with an optional .gz.
One seed gives the same reads in every format, for one version of NumPy.
"""

import argparse
import gzip
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO, TypeAlias

import numpy as np
from numpy.typing import NDArray

Ints: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.float64]

BASES = "ACGT"
SYNC_ORDER = [0, 3, 1, 2]  # A, T, C, G
BLOCK = 10_000  # Sites held at once.
CALL_THRESHOLD = 24.0  # Twice the log likelihood ratio; p is about 1e-6.


@dataclass
class Sites:
    position: Ints
    ref: Ints  # Index into BASES.
    alt: Ints  # -1 where the site does not vary.
    frequency: Floats  # Of ALT; site x sample.


def open_text(path: Path, write: bool = False) -> TextIO:
    if path.suffix == ".gz":
        return gzip.open(path, "wt" if write else "rt", compresslevel=4)
    return open(path, "w" if write else "r")


def format_of(path: Path) -> str:
    name = Path(path.name.removesuffix(".gz")).suffix[1:]
    if name not in ("vcf", "beagle", "sync"):
        raise SystemExit(f"{path}: the name must end in .vcf, .beagle or .sync")
    return name


def read_vcf(path: Path) -> tuple[str, int, list[str], Sites]:
    """Return the contig, its length, the samples and the SNPs of complete diploid calls."""
    contig, length, names, rows, copies = "", 0, [], [], []
    with open_text(path) as lines:
        for line in lines:
            if match := re.match(r"##contig=<ID=([^,]+),length=(\d+)", line):
                contig, length = match[1], int(match[2])
            elif line.startswith("#CHROM"):
                names = line.split()[9:]
            elif not line.startswith("#"):
                fields = line.split("\t", 9)
                calls = np.frombuffer(fields[9].encode(), np.uint8)[::2] - ord("0")
                if fields[0] != contig or len(calls) != 2 * len(names) or calls.max() > 1:
                    raise SystemExit(
                        f"{path}: {fields[0]}:{fields[1]} is not a complete "
                        "biallelic GT record on the one declared contig"
                    )
                rows.append((int(fields[1]), BASES.index(fields[3]), BASES.index(fields[4])))
                copies.append(calls[0::2] + calls[1::2])
    position, ref, alt = np.array(rows).T
    return contig, length, names, Sites(position, ref, alt, np.array(copies) / 2)


def blocks(snps: Sites, end: int, every_base: bool, rng: np.random.Generator) -> Iterator[Sites]:
    wanted = np.arange(1, end + 1) if every_base else snps.position[snps.position <= end]
    for first in range(0, len(wanted), BLOCK):
        position = wanted[first : first + BLOCK]
        row = np.searchsorted(snps.position, position).clip(max=len(snps.position) - 1)
        varies = snps.position[row] == position
        yield Sites(
            position,
            np.where(varies, snps.ref[row], rng.integers(4, size=len(row))),
            np.where(varies, snps.alt[row], -1),
            snps.frequency[row] * varies[:, None],
        )


def sequence(sites: Sites, depth: float, error: float, rng: np.random.Generator) -> Ints:
    """Count reads by site, sample and base. Depth is Poisson; an error gives any other base."""
    share = sites.frequency[:, :, None]
    true = (1 - share) * np.eye(4)[sites.ref, None] + share * np.eye(4)[sites.alt, None]
    return rng.poisson(depth * (true * (1 - error) + (1 - true) * error / 3))


def two_alleles(sites: Sites, counts: Ints) -> tuple[Ints, Ints, Ints]:
    """Return ALT and the reads of REF and ALT. An invariant site's ALT is its commonest error."""
    rows = np.arange(len(counts))
    total = counts.sum(axis=1)
    total[rows, sites.ref] = -1
    alt = np.where(sites.alt < 0, total.argmax(axis=1), sites.alt)
    return alt, counts[rows, :, sites.ref], counts[rows, :, alt]


def likelihoods(ref_reads: Ints, alt_reads: Ints, error: float) -> Floats:
    """Likelihoods of 0, 1 and 2 copies of ALT, on a new last axis, the largest being 1."""
    error = max(error, 1e-6)
    log_alt = np.log([error / 3, 0.5 - error / 3, 1 - error])
    log = ref_reads[..., None] * log_alt[::-1] + alt_reads[..., None] * log_alt
    return np.asarray(np.exp(np.maximum(log - log.max(axis=-1, keepdims=True), -300)))


def is_called(likelihood: Floats) -> NDArray[np.bool_]:
    """Test each site's best frequency, under Hardy-Weinberg, against that of REF alone."""
    f = np.full((len(likelihood), 1), 0.1)
    for _ in range(30):
        hetero = 2 * f * (1 - f) * likelihood[..., 1]
        homo = f * f * likelihood[..., 2]
        total = (1 - f) ** 2 * likelihood[..., 0] + hetero + homo
        f = ((hetero / 2 + homo) / total).mean(axis=1, keepdims=True)
    return np.asarray(2 * np.log(total / likelihood[..., 0]).sum(axis=1) > CALL_THRESHOLD)


def cell(style: str, ref_reads: int, alt_reads: int, error: float) -> str:
    likelihood = likelihoods(np.array(ref_reads), np.array(alt_reads), error)
    if style == "beagle":
        return "\t".join(f"{value:.6f}" for value in likelihood / likelihood.sum())
    depth = ref_reads + alt_reads
    call = ["0/0", "0/1", "1/1"][likelihood.argmax()] if depth else "./."
    phred = ",".join(str(round(-10 * np.log10(value))) for value in likelihood)
    return f"{call}:{ref_reads},{alt_reads}:{depth}:{phred}"


def header(style: str, contig: str, length: int, names: list[str]) -> str:
    if style == "sync":
        return ""
    if style == "beagle":
        return "\t".join(["marker", "allele1", "allele2", *np.repeat(names, 3)]) + "\n"
    tags = [
        ("GT", "1", "String", "Genotype"),
        ("AD", "R", "Integer", "Reads of each allele"),
        ("DP", "1", "Integer", "Reads"),
        ("PL", "G", "Integer", "Phred-scaled likelihoods"),
    ]
    lines = ["##fileformat=VCFv4.2", f"##contig=<ID={contig},length={length}>"]
    lines += ['##FORMAT=<ID={},Number={},Type={},Description="{}">'.format(*tag) for tag in tags]
    lines.append("\t".join("#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT".split() + names))
    return "\n".join(lines) + "\n"


def records(
    style: str, contig: str, sites: Sites, counts: Ints, error: float, called_only: bool
) -> Iterator[str]:
    alt, ref_reads, alt_reads = two_alleles(sites, counts)
    rows = np.arange(len(counts))
    if called_only:
        rows = rows[is_called(likelihoods(ref_reads, alt_reads, error))]
    if style == "sync":
        for i in rows:
            pools = ("{}:{}:{}:{}:0:0".format(*p) for p in counts[i][:, SYNC_ORDER].tolist())
            yield (
                f"{contig}\t{sites.position[i]}\t{BASES[sites.ref[i]]}\t" + "\t".join(pools) + "\n"
            )
        return
    pairs, which = np.unique(ref_reads << 32 | alt_reads, return_inverse=True)
    text = np.array([cell(style, p >> 32, p & 0xFFFFFFFF, error) for p in pairs.tolist()], object)
    cells = text[which.reshape(ref_reads.shape)]
    for i in rows:
        at, ref = sites.position[i], sites.ref[i]
        start = (
            f"{contig}_{at}\t{ref}\t{alt[i]}"
            if style == "beagle"
            else f"{contig}\t{at}\t.\t{BASES[ref]}\t{BASES[alt[i]]}\t.\tPASS\t.\tGT:AD:DP:PL"
        )
        yield "\t".join([start, *cells[i]]) + "\n"


def pool(snps: Sites, count: int) -> list[str]:
    """Pool the samples, in order, and return the pools' names."""
    groups = np.array_split(snps.frequency, count, axis=1)
    snps.frequency = np.column_stack([group.mean(axis=1) for group in groups])
    return [f"pool{index + 1}" for index in range(count)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vcf", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument(
        "--sites",
        choices=["true", "called", "all"],
        default="true",
        help="the true SNPs (default), those that the reads reveal, or every base",
    )
    parser.add_argument("--end", type=int, help="stop at this position")
    parser.add_argument("--pools", type=int, help="pool the samples, in order, into this many")
    parser.add_argument("--depth", type=float, default=2.0, help="mean, for a sample or pool")
    parser.add_argument("--error", type=float, default=0.005, help="for each base read")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    if args.pools and args.sites == "called":
        raise SystemExit("--sites called tests individuals, not pools")
    contig, length, names, snps = read_vcf(args.vcf)
    names = pool(snps, args.pools) if args.pools else names
    length, style = args.end or length, format_of(args.out)
    rng = np.random.default_rng([args.seed, 1])
    with open_text(args.out, write=True) as out:
        out.write(header(style, contig, length, names))
        for sites in blocks(snps, length, args.sites == "all", rng):
            counts = sequence(sites, args.depth, args.error, rng)
            out.writelines(
                records(style, contig, sites, counts, args.error, args.sites == "called")
            )


if __name__ == "__main__":
    main()
