"""Unlinked SNPs in a Wright-Fisher population that is sampled through time."""

from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
BLOCK = 20_000
SPACING = 1000  # bp


@dataclass(frozen=True)
class Series:
    snps: int
    selected: float = 0.0  # the share of SNPs, which come first
    s: float = 0.05
    ne: int = 5000
    times: tuple[int, ...] = tuple(range(0, 101, 10))
    size: int = 20  # individuals at each time
    called: float = 0.86  # the share of pseudo-haploid calls that are not missing
    migration: float = 0.0
    fst: float = 0.1  # of the migrants' source
    ancestry_spread: float = 0.0  # of individuals about the population's share of migrants
    sources: int = 0  # individuals sampled from that source
    sequenced: bool = False  # start from a neutral spectrum, and not from common SNPs
    replicates: int = 0  # of pools, in place of individuals
    depth: float = 80

    @property
    def num_selected(self) -> int:
        return round(self.snps * self.selected)


def evolve(
    model: Series, start: Floats, source: Floats, s: Floats, rng: np.random.Generator
) -> list[Floats]:
    """The frequencies at the sampling times."""
    p, sampled = start, []
    for generation in range(model.times[-1] + 1):
        if generation in model.times:
            sampled.append(p)
        p = p + s * p * (1 - p) / (2 * (1 + s * p))
        p = p + model.migration * (source - p)
        p = rng.binomial(2 * model.ne, p.clip(0, 1)) / (2 * model.ne)
    return sampled


def calls(
    model: Series, path: list[Floats], source: Floats, offsets: Floats, rng: np.random.Generator
) -> list[bytes]:
    p = np.repeat(np.array(path, np.float32).T, model.size, axis=1)
    p += offsets.astype(np.float32) * (source[:, None].astype(np.float32) - p)
    p = np.hstack([p, np.repeat(source[:, None], model.sources, axis=1).astype(np.float32)])
    draws = rng.random((2, *p.shape), np.float32)
    kinds = np.where(draws[0] < model.called, draws[1] < p, 2)
    return [row.tobytes() for row in np.array([b"\t0/0", b"\t1/1", b"\t./."])[kinds]]


def pools(model: Series, path: list[Floats], rng: np.random.Generator) -> list[bytes]:
    p = rng.binomial(2 * model.size, np.array(path).T) / (2 * model.size)
    reads = rng.poisson(model.depth * np.stack([1 - p, p], axis=2)).reshape(len(p), -1)
    return [b"\t%d:0:%d:0:0:0" * len(path) % tuple(row) for row in reads.tolist()]


def write(model: Series, stem: Path, seed: int) -> tuple[Path, Path]:
    """Write a VCF or a sync file, and the table of its samples."""
    rng = np.random.default_rng(seed)
    each = 1 if model.replicates else model.size
    rows = [
        (f"r{replicate}g{time}i{index}", time, replicate)
        for replicate in range(max(model.replicates, 1))
        for time in model.times
        for index in range(each)
    ]
    sources = [f"source{index}" for index in range(model.sources)]
    table = stem.with_suffix(".tsv")
    table.write_text(
        "sample\tgeneration\treplicate\tpopulation\n"
        + "".join(f"{name}\t{time}\t{replicate}\tseries\n" for name, time, replicate in rows)
        + "".join(f"{name}\tNA\t0\tsource\n" for name in sources)
    )
    offsets = rng.normal(0, model.ancestry_spread, len(rows))
    path = stem.with_suffix(".sync" if model.replicates else ".vcf")
    with open(path, "wb") as out:
        if not model.replicates:
            names = "\t".join([row[0] for row in rows] + sources)
            out.write(
                "##fileformat=VCFv4.2\n"
                '##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">\n'
                f"#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\t{names}\n".encode()
            )
        for first in range(0, model.snps, BLOCK):
            numbers = np.arange(first, min(first + BLOCK, model.snps))
            start = rng.uniform(0.05, 0.95, len(numbers))
            if model.sequenced:
                start = np.exp(rng.uniform(np.log(0.002), 0, len(numbers)))
            source = rng.beta(start * (1 / model.fst - 1), (1 - start) * (1 / model.fst - 1))
            s = model.s * (numbers < model.num_selected)
            paths = [evolve(model, start, source, s, rng) for _ in range(max(model.replicates, 1))]
            if model.replicates:
                head, cells = b"1\t%d\tA", pools(model, sum(paths, []), rng)
            else:
                head = b"1\t%d\t.\tA\tC\t.\t.\t.\tGT"
                cells = calls(model, paths[0], source, offsets, rng)
            for number, row in zip(numbers.tolist(), cells, strict=True):
                out.write(head % (SPACING * (number + 1)) + row + b"\n")
    return path, table
