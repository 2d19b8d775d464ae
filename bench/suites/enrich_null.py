"""enrich and Fisher's test on scans of neutral genomes, and on sweeps at the genes of a set."""

from pathlib import Path
from typing import TypeAlias

import numpy as np
from harness import Bench, read_table
from numpy.typing import NDArray
from scipy.stats import fisher_exact

Integers: TypeAlias = NDArray[np.int64]
MEGABASES, TOP, SETS_OF_A_KIND = 100, 60, 10
SAMPLE = ("-n", 10, "--ne", 1e4)


def write_genes(path: Path, contigs: Integers, starts: Integers, ends: Integers) -> None:
    rows = enumerate(zip(contigs, starts, ends, strict=True))
    path.write_text(
        "".join(f"{c}\t.\tgene\t{a}\t{b}\t.\t+\t.\tID=g{gene}\n" for gene, (c, a, b) in rows)
    )


def write_sets(path: Path, sets: dict[str, Integers]) -> None:
    path.write_text(
        "".join(
            f"{name}\t\t" + "\t".join(f"g{gene}" for gene in genes) + "\n"
            for name, genes in sets.items()
        )
    )


def neutral_genome(bench: Bench, seed: int) -> dict[str, tuple[float, float]]:
    """Each set's p-values by enrich and by Fisher's test."""
    rng = np.random.default_rng(seed)
    rates = rng.lognormal(-0.5, 1, MEGABASES)
    places = np.concatenate([[0], np.cumsum(rates)])
    (bench.scratch / "a.map").write_text(
        "pos chr cM\n" + "".join(f"{at * 10**6 + 1} 1 {cm}\n" for at, cm in enumerate(places))
    )
    # 1,500 scattered genes, and 100 tandem clusters of ten.
    homes = rng.integers(1, (MEGABASES - 1) * 10**6, 1600)
    starts = np.concatenate([homes[:1500], (homes[1500:, None] + 5000 * np.arange(10)).ravel()])
    lengths = np.concatenate([rng.lognormal(9.3, 1.3, 1500).clip(500, 1e6), np.full(1000, 3000)])
    ends = starts + lengths.astype(np.int64)
    longest = np.argsort(-lengths)[:200]
    coldest = np.argsort(rates[starts[:1500] // 10**6], kind="stable")[:225]
    sets = {}
    for copy in range(SETS_OF_A_KIND):
        clusters = rng.choice(100, 50, replace=False)
        sets[f"long_{copy}"] = rng.choice(longest, 100, replace=False)
        sets[f"clustered_{copy}"] = (1500 + 10 * clusters[:, None] + np.arange(10)).ravel()
        sets[f"cold_{copy}"] = rng.choice(coldest, 100, replace=False)
    write_genes(bench.scratch / "a.gff3", np.ones_like(starts), starts, ends)
    write_sets(bench.scratch / "a.gmt", sets)
    length = MEGABASES * 10**6
    bench.once("sim", *SAMPLE, "--length", length, "--map", "a.map", "--seed", seed, "-o", "a.bcf")
    bench.once("scan", "a.bcf", "--map", "a.map", "--methods", "pi,h12", "--ranks-only", "-o", "a")
    bench.once(
        *("enrich", "a", "--genes", "a.gff3", "--sets", "a.gmt", "--top", TOP, "--draws", 1999),
        *("--seed", seed, "-o", "a.tsv"),
    )
    touched = np.zeros(len(starts), dtype=bool)
    for region in read_table(bench.scratch / "a" / "regions.tsv")[:TOP]:
        touched |= (starts <= int(region["end"])) & (ends >= int(region["start"]))
    results = {}
    for row in read_table(bench.scratch / "a.tsv"):
        inside, size = touched[sets[row["set"]]].sum(), len(sets[row["set"]])
        outside = touched.sum() - inside
        table = [[inside, size - inside], [outside, len(starts) - size - outside]]
        results[row["set"]] = (float(row["p_value"]), fisher_exact(table).pvalue)
    return results


def planted_genome(bench: Bench, seed: int) -> tuple[bool, int]:
    """Fifty contigs have a sweep at a gene, and a set of 50 genes has 15 of those. Returns whether
    it is found among 1,000 random sets, and how many of those are."""
    rng = np.random.default_rng(seed)
    starts = rng.integers(1, 3_990_000, (50, 40))
    starts[:, 0] = 1_995_000
    contigs = np.repeat(np.arange(1, 51), 40)
    write_genes(bench.scratch / "b.gff3", contigs, starts.ravel(), starts.ravel() + 10_000)
    sets = {f"random_{copy}": rng.choice(2000, 50, replace=False) for copy in range(1000)}
    sets["planted"] = np.concatenate([40 * np.arange(15), rng.choice(2000, 35, replace=False)])
    write_sets(bench.scratch / "b.gmt", sets)
    sweeps = ("-s", 0.02, "--length", "4Mb", "--replicates", 50, "--seed", seed)
    bench.once("sim", *SAMPLE, *sweeps, "-o", "b.bcf")
    bench.once("scan", "b.bcf", "--methods", "pi,h12", "--ranks-only", "-o", "b")
    bench.once("enrich", "b", "--genes", "b.gff3", "--sets", "b.gmt", "--top", TOP, "-o", "b.tsv")
    rows = read_table(bench.scratch / "b.tsv")
    found = {row["set"] for row in rows if float(row["q_value"]) <= 0.05}
    return "planted" in found, len(found - {"planted"})


def run(bench: Bench) -> None:
    first = 1000 * bench.seed
    genomes = [neutral_genome(bench, first + index) for index in range(20 * bench.num_seeds)]
    for kind in ("long", "clustered", "cold"):
        passing = np.array(
            [[p for name, p in genome.items() if name.startswith(kind)] for genome in genomes]
        )
        shares = (passing < 0.05).mean(axis=1)
        ours, fisher = shares.mean(axis=0)
        error = shares[:, 0].std() / np.sqrt(len(genomes))
        bench.figure(
            f"Sets of {kind} genes with p < 0.05, in {len(genomes)} neutral genomes",
            f"{ours:.1%} (s.e. {error:.1%}); Fisher's test {fisher:.1%}",
            "3-7%",
            0.03 <= ours <= 0.07,
        )
    found, others = np.sum(
        [planted_genome(bench, first + index) for index in range(bench.num_seeds)], axis=0
    )
    bench.figure(
        f"A planted set at q <= 0.05, in {bench.num_seeds} genomes",
        f"{found}, with {others} of the random sets",
    )
