"""polygenic --dfe on loci from forward simulations, under the true history and a wrong one."""

from pathlib import Path

import numpy as np
from harness import Bench, read_table

# N is about 500, at twenty times the human rates. The second history is analysed as the first.
HISTORIES = {
    "the true history": "{start_size: 500}",
    "a wrong history": "{start_size: 700, end_time: 150}, {start_size: 150, end_time: 80}, "
    "{start_size: 300, end_size: 3000}",
}
RATES = ("--mutation-rate", 2.5e-7, "--recombination-rate", 2e-7)
DFE = "fixed:-0.003@0.1,gamma:-0.04:4@0.9"  # 2Ns is 3, or about 40
CHROMOSOMES, LENGTH, LOCI, HAPLOTYPES = 22, 10_000_000, 500, 200


def simulate(bench: Bench, epochs: str) -> dict[str, list[tuple[str, int, float]]]:
    """The common SNPs of a genome by class, each with its contig, position and frequency."""
    (bench.scratch / "a.yaml").write_text(
        f"{{time_units: generations, demes: [{{name: A, epochs: [{epochs}]}}]}}"
    )
    bench.once(
        *("sim", "--forward", "-n", HAPLOTYPES // 2, "--demes", "a.yaml", "--burn-in", 1200),
        *("--length", LENGTH, "--replicates", CHROMOSOMES, *RATES, "--dfe", DFE),
        *("--dfe-rate", 1e-8, "--alleles", "AG", "--seed", bench.seed, "-o", "a.vcf"),
        *("--save-mutations", "selected.tsv"),
    )
    return classify(bench.scratch)


def classify(directory: Path) -> dict[str, list[tuple[str, int, float]]]:
    strengths = {
        (row["chrom"], row["pos"]): 1000 * abs(float(row["s"]))
        for row in read_table(directory / "selected.tsv")
    }
    snps: dict[str, list[tuple[str, int, float]]] = {"neutral": [], "weak": [], "strong": []}
    with open(directory / "a.vcf") as vcf:
        for line in (line for line in vcf if line[0] != "#"):
            chrom, pos, *_, calls = line.split("\t", 9)
            frequency = calls.count("1") / HAPLOTYPES
            strength = strengths.get((chrom, pos), 0)
            if 0.03 <= frequency <= 0.97:
                kind = "strong" if strength > 10 else "weak" if strength > 0 else "neutral"
                snps[kind].append((chrom, int(pos), frequency))
    return snps


def write_trait(
    path: Path, snps: dict[str, list[tuple[str, int, float]]], share: float, seed: int
) -> set[tuple[str, str]]:
    """A GWAS finds a locus in proportion to its heterozygosity. A quarter of the loci that are not
    strongly selected are weakly so. Returns the strongly selected ones."""
    rng = np.random.default_rng(seed)
    shares = {"strong": share, "weak": (1 - share) / 4, "neutral": 3 * (1 - share) / 4}
    chosen = {}
    for kind, own in snps.items():
        weights = np.array([x * (1 - x) for _, _, x in own])
        picks = rng.choice(len(own), round(LOCI * shares[kind]), False, weights / weights.sum())
        chosen[kind] = {(own[pick][0], str(own[pick][1])) for pick in picks}
    path.write_text(
        "chrom\tpos\teffect_allele\tbeta\n"
        + "".join(
            f"{chrom}\t{pos}\tG\t{rng.normal():.4f}\n"
            for chrom, pos in sorted(set().union(*chosen.values()))
        )
    )
    return chosen["strong"]


def run(bench: Bench) -> None:
    for history, epochs in HISTORIES.items():
        snps = simulate(bench, epochs)
        for turn, share in enumerate((0, 0.3, 0.6)):
            strong = write_trait(bench.scratch / "gwas.tsv", snps, share, 10 * bench.seed + turn)
            cost = bench.once(
                *("polygenic", "a.vcf", "--effects", "gwas.tsv", "--dfe", "--ne", 500, *RATES),
                *("--cutoff", 100, "--snps", "used.tsv", "--seed", bench.seed, "-o", "a.tsv"),
            )
            used = [
                (row["chrom"], row["pos"]) in strong
                for row in read_table(bench.scratch / "used.tsv")
                if row["status"] in ("ok", "not_a_clade")
            ]
            rows = {row["test"]: row for row in read_table(bench.scratch / "a.tsv")}
            found, low, high = (
                float(rows["dfe_over_10"][key]) for key in ("estimate", "low", "high")
            )
            bench.figure(
                f"{len(used)} loci, {np.mean(used):.2f} with 2N|s| over 10, under {history}",
                f"{found:.2f} ({low:.2f} to {high:.2f}); controls "
                f"{float(rows['controls_over_10']['estimate']):.2f}; {cost.cpu:.0f} s",
                "within 0.15",
                abs(found - float(np.mean(used))) <= 0.15,
            )
