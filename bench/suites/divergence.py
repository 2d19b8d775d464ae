"""dnds against PAML's yn00, bmap against calc_bkgd, and mk against reading its VCF."""

import itertools
from pathlib import Path
from typing import TypeAlias

import numpy as np
from harness import Bench, read_table
from numpy.typing import NDArray

LETTERS = np.frombuffer(b"TCAG", dtype=np.uint8)
STOPS = [10, 11, 14]  # TAA, TAG and TGA, as numbers in base four
SENSE = np.setdiff1d(np.arange(64), STOPS)
Integers: TypeAlias = NDArray[np.int64]


def bases_of(codons: Integers) -> Integers:
    return np.stack([codons >> 4, codons >> 2 & 3, codons & 3], axis=-1).reshape(-1)


def diverge(rng: np.random.Generator, codons: Integers, rate: float) -> Integers:
    """Change mostly third positions, mostly by transitions, and never to a stop."""
    changed = codons.copy()
    for shift, share in ((0, 1.0), (2, 0.15), (4, 0.2)):
        change = rng.choice([1, 2, 3], len(codons), p=[0.6, 0.2, 0.2])
        changed ^= (rng.random(len(codons)) < rate * share) * change << shift
    return np.where(np.isin(changed, STOPS), codons, changed)


def run_dnds(bench: Bench, num_sequences: int) -> None:
    rng = np.random.default_rng(bench.seed)
    with open(bench.scratch / "genes.phy", "w") as out:
        for _ in range(1000):
            ancestor = rng.choice(SENSE, rng.integers(150, 850))
            rate = rng.uniform(0.01, 0.3)
            out.write(f"{num_sequences} {3 * len(ancestor)}\n")
            for index in range(num_sequences):
                letters = LETTERS[bases_of(diverge(rng, ancestor, rate))]
                out.write(f"s{index}  {letters.tobytes().decode()}\n")
    job = f"`dnds` on 1,000 genes of {num_sequences} sequences"
    ours = bench.time_spoor("dnds", "genes.phy", "-o", "dnds.tsv")
    peer = bench.peer("yn00")
    if peer is None:
        bench.figure(job, f"{ours.cpu:.3g} s")
        return
    (bench.scratch / "yn00.ctl").write_text(
        "seqfile = genes.phy\noutfile = yn.out\nverbose = 0\nnoisy = 0\nicode = 0\n"
        "weighting = 0\ncommonf3x4 = 0\nndata = 1000\n"
    )
    bench.ratio(job, ours, "yn00", bench.time([peer]), 10)
    lines = (bench.scratch / "yn.out").read_text().splitlines()
    theirs = [line.split() for line in lines if line.count("+-") == 2 and "SE" not in line]
    worst = max(
        abs(float(row[column]) - float(words[place]))
        for row, words in zip(read_table(bench.scratch / "dnds.tsv"), theirs, strict=True)
        for column, place in (("dn", 7), ("ds", 10))
    )
    bench.figure("Its largest difference from yn00", f"{worst:.2g}", "1e-4", worst <= 1e-4)


def write_chromosome(bench: Bench, length: int) -> tuple[Integers, NDArray[np.float64]]:
    """Elements on 5% of the bases, and a map with hotspots. Returns the conserved bases and the
    Morgans of every base."""
    rng = np.random.default_rng(bench.seed)
    starts = np.sort(rng.choice(length // 400 - 1, length // 4000, replace=False)) * 400 + 1
    ends = starts + rng.integers(50, 350, len(starts))
    (bench.scratch / "chr1.bed").write_text(
        "".join(f"chr1\t{start}\t{end}\n" for start, end in zip(starts, ends, strict=True))
    )
    points = np.arange(1, length + 2, 2000)
    rates = rng.lognormal(-1, 1.5, len(points))
    centimorgans = np.concatenate([[0], np.cumsum(rates[:-1]) * 2000 / 1e6])
    (bench.scratch / "chr1.map").write_text(
        "Chromosome\tPosition(bp)\tRate(cM/Mb)\tMap(cM)\n"
        + "".join(
            f"chr1\t{point}\t{rate:.6f}\t{place:.8f}\n"
            for point, rate, place in zip(points, rates, centimorgans, strict=True)
        )
    )
    (bench.scratch / "lengths.txt").write_text(f"chr1\t{length}\n")
    conserved = np.concatenate([np.arange(a + 1, b + 1) for a, b in zip(starts, ends, strict=True)])
    return conserved, np.interp(np.arange(length + 1), points, centimorgans / 100)


def read_bkgd(path: Path, positions: Integers) -> NDArray[np.float64]:
    runs = np.loadtxt(path)
    return np.asarray(runs[np.searchsorted(np.cumsum(runs[:, 1]), positions), 0] / 1000)


def run_bmap(bench: Bench, megabases: int, kind: str) -> None:
    conserved, morgans = write_chromosome(bench, megabases * 1_000_000)
    dfe = "fixed:-0.01" if kind == "POINT" else "exponential:-0.01"
    ours = bench.time_spoor(
        *("bmap", "chr1.bed", "--map", "chr1.map", "--lengths", "lengths.txt", "--dfe", dfe),
        *("--mutation-rate", 7e-8, "--truncate", "-o", "ours.bkgd"),
    )
    job = f"`bmap` on {megabases} Mb, {dfe}"
    peer = bench.peer("calc_bkgd")
    if peer is None:
        bench.figure(job, f"{ours.cpu:.3g} s")
        return
    (bench.scratch / "chr1.bkgd").unlink(missing_ok=True)
    (bench.scratch / "bkgd.conf").write_text(
        f"PARAM_T=0.005\nPARAM_T_DIST_TYPE={kind}\nPARAM_T_DIST_TRUNC_LOW=0.00001\n"
        "PARAM_T_DIST_TRUNC_HIGH=1.0\nPARAM_U=7e-8\nUSE_SUM_APPROXIMATION=TRUE\n"
        "RECOMB_RATE_DIR=.\nRECOMB_RATE_PREFIX=./\nRECOMB_RATE_POSTFIX=.map\n"
        "RECOMB_RATE_SCALE=1e-8\nCONS_DIR=./\nCONS_POSTFIX=.bed\nOUTPUT_DIR=./\n"
        "CHROMOSOME_FILE=lengths.txt\n"
    )
    bench.ratio(job, ours, "calc_bkgd", bench.time([peer, "bkgd.conf"], seconds=0), 10)
    if kind == "POINT":
        positions = np.linspace(1, len(morgans) - 1, 100).astype(np.int64)
        sources = morgans[conserved]
        distances = (np.abs(sources - morgans[position]) for position in positions)
        direct = np.exp([-7e-8 * np.sum(0.005 / (0.005 + 0.995 * r) ** 2) for r in distances])
        errors = [
            np.abs(read_bkgd(bench.scratch / name, positions) - direct).max()
            for name in ("ours.bkgd", "chr1.bkgd")
        ]
        measured = f"{errors[0]:.2g}; calc_bkgd {errors[1]:.2g}"
        bench.figure("Its largest error", measured, "no more", errors[0] <= errors[1])


def write_fasta(path: Path, contigs: list[Integers]) -> None:
    with open(path, "wb") as out:
        for number, bases in enumerate(contigs):
            rows = LETTERS[bases].reshape(-1, 60)
            out.write(b">%d\n" % (number + 1))
            out.write(np.pad(rows, ((0, 0), (0, 1)), constant_values=ord("\n")).tobytes())


def write_genome(bench: Bench) -> None:
    """A fly's proportions: 120 Mb, 20,000 genes of four exons, and 100 diploids with a SNP in
    every 60 bases."""
    rng = np.random.default_rng(bench.seed)
    genotypes = [
        "\t".join(f"{a}|{b}" for a, b in (rng.random((100, 2)) < 200 ** -rng.random()).astype(int))
        for _ in range(20_000)
    ]
    reference, outgroup = [], []
    with open(bench.scratch / "g.gff3", "w") as gff, open(bench.scratch / "g.vcf", "w") as vcf:
        vcf.write("##fileformat=VCFv4.2\n")
        vcf.writelines(f"##contig=<ID={contig},length=24000000>\n" for contig in range(1, 6))
        vcf.write("#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\t")
        vcf.write("\t".join(f"s{index}" for index in range(100)) + "\n")
        for contig in range(1, 6):
            codons = rng.choice(SENSE, 8_000_000)
            reference.append(bases_of(codons).astype(np.uint8))
            outgroup.append(bases_of(diverge(rng, codons, 0.1)).astype(np.uint8))
            for start in range(1, 24_000_000, 6000):
                name = f"g{contig}_{start}"
                line = f"{contig}\t.\t{{}}\t{{}}\t{{}}\t.\t+\t{{}}\t{{}}\n".format
                gff.write(line("gene", start, start + 3074, ".", f"ID={name}"))
                gff.write(line("mRNA", start, start + 3074, ".", f"ID={name}.1;Parent={name}"))
                for left, kind in itertools.product(
                    range(start, start + 3000, 900), ("exon", "CDS")
                ):
                    gff.write(line(kind, left, left + 374, 0, f"Parent={name}.1"))
            positions = np.sort(rng.choice(24_000_000, 400_000, replace=False))
            rows = rng.integers(len(genotypes), size=len(positions))
            for position, base, row in zip(positions, reference[-1][positions], rows, strict=True):
                alleles = f"{'TCAG'[base]}\t{'CTGA'[base]}"
                vcf.write(
                    f"{contig}\t{position + 1}\t.\t{alleles}\t.\t.\t.\tGT\t{genotypes[row]}\n"
                )
    write_fasta(bench.scratch / "reference.fa", reference)
    write_fasta(bench.scratch / "outgroup.fa", outgroup)


def run_mk(bench: Bench) -> None:
    bgzip = bench.peer("bgzip")
    if bgzip is None:
        return
    write_genome(bench)
    bench.time([bgzip, "-f", "-l", 2, "g.vcf"], seconds=0)
    reading = bench.time_spoor("sfs", "g.vcf.gz")
    ours = bench.time_spoor(
        *("mk", "g.vcf.gz", "--genes", "g.gff3", "--reference", "reference.fa"),
        *("--outgroup", "outgroup.fa", "--summary", "summary.tsv"),
    )
    ratio = ours.cpu / reading.cpu
    measured = f"{ours.cpu:.3g} s, {ours.megabytes:.0f} MB; `sfs` {reading.cpu:.3g} s; {ratio:.1f}x"
    bench.figure("`mk` on 20,000 genes and 2 million SNPs", measured, "within 3x", ratio <= 3)


def run(bench: Bench) -> None:
    run_dnds(bench, 2)
    run_dnds(bench, 5)
    run_bmap(bench, 20, "POINT")
    run_bmap(bench, 20, "EXPONENTIAL")
    run_mk(bench)
