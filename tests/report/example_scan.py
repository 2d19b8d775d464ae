"""Writes a made-up scan directory of any size, by docs/report.md and without spoor."""

import json
from pathlib import Path

import numpy as np

SIGNALS = [
    ("pi", "Diversity", "low", "sweep", "stats"),
    ("pi", "Diversity", "high", "balancing", "stats"),
    ("tajima_d", "Tajima's D", "low", "sweep", "stats"),
    ("h12", "H12", "high", "sweep,partial_sweep", "stats"),
    ("clr", "CLR", "high", "sweep", "clr"),
    ("ihs", "iHS", "high", "partial_sweep", "ihs"),
]
KINDS = ["sweep", "partial_sweep", "balancing"]
WINDOW = 10_000


def write_table(path, header, rows):
    def cell(value):
        return "NA" if value is None else f"{value:.6g}" if isinstance(value, float) else str(value)

    lines = [header.replace(" ", "\t"), *("\t".join(map(cell, row)) for row in rows)]
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")


def make_windows(random, contigs, populations, peaks, window, extra):
    for population in populations:
        for chrom, length in contigs.items():
            start = np.arange(1, length, window)
            bump = {kind: np.zeros(len(start)) for kind in KINDS}
            for peak in peaks:
                if (peak["chrom"], peak["population"]) == (chrom, population):
                    bump[peak["kind"]] += peak["score"] / (1 + ((start - peak["pos"]) / 4e4) ** 4)
            noise = random.exponential(0.4, (8, len(start)))
            columns = [
                1e-3 * (0.6 + noise[0] + bump["balancing"] / 3) / (1 + bump["sweep"]),
                noise[1] - bump["sweep"] / 5,
                (noise[2] + bump["sweep"] + bump["partial_sweep"]) / 20,
                10 * noise[3] ** 2 + 30 * bump["sweep"],
                noise[4] + bump["partial_sweep"] / 3,
                *(np.maximum(noise[5 + index], bump[kind]) for index, kind in enumerate(KINDS)),
                *random.normal(0, 1, (extra, len(start))),
            ]
            for first, *values in zip(start.tolist(), *(c.tolist() for c in columns), strict=True):
                yield chrom, first, first + window - 1, population, window, *values


def make_haplotypes(random, peak):
    count, sites = 120, 240
    founders = random.random((12, sites)) < random.beta(0.6, 0.9, sites)
    alleles = founders[random.integers(0, 12, (count, 6)).repeat(sites // 6, 1), np.arange(sites)]
    for row in random.choice(count, 80, replace=False):
        left, right = np.clip(sites // 2 + random.exponential(110, 2) * [-1, 1], 0, sites)
        alleles[row, int(left) : int(right)] = founders[0, int(left) : int(right)]
    for site in range(sites):
        letters = "".join("01"[int(allele)] for allele in alleles[:, site])
        yield peak["rank"], peak["pos"] + 300 * (site - sites // 2), letters


def write_calibration(details, random, populations):
    def for_each(name, header, rows):
        rows = list(rows)
        table = [(population, *row) for population in populations for row in rows]
        write_table(details / name, "population " + header, table)

    sizes = [20000, 16000, 900, 1200, 9000, 12000]
    for_each(
        "history.tsv", "generation size", zip([0, 200, 800, 1600, 4000, 20000], sizes, strict=True)
    )
    quantiles = [step / 20 for step in range(1, 20)]
    curves = {
        "diversity": [(q, 4e-4 + 1e-3 * q**2) for q in quantiles],
        "spectrum": [(count, 0.25 / count) for count in range(1, 40)],
        "ld": [(1000 * 2**step, 0.02 + 0.4 / (1 + 2**step / 8)) for step in range(10)],
        "homozygosity": [(q, 0.05 + 0.2 * q**3) for q in quantiles],
    }
    for_each(
        "fit.tsv",
        "panel x observed simulated low high",
        (
            (panel, x, y * random.normal(1.3 if panel == "ld" else 1, 0.04), y, 0.88 * y, 1.12 * y)
            for panel, curve in curves.items()
            for x, y in curve
        ),
    )
    expected = -np.log10((np.arange(300) + 0.5) / 300)
    for_each(
        "qq.tsv",
        "kind expected observed",
        (
            (kind, x, x + (3 - index) * max(0, x - 1.8))
            for index, kind in enumerate(KINDS)
            for x in expected.tolist()
        ),
    )
    for_each("control.tsv", "genome regions_called", ((n, int(n == 7)) for n in range(1, 21)))
    sweeps = [
        ("sweep", s, age, 1 / (1 + ((0.004 + age * 4e-6) / s) ** 2))
        for age in (0, 1000, 4000)
        for s in (0.002, 0.005, 0.02, 0.05)
    ]
    balances = [("balancing", 0.02, age, 0) for age in (200_000, 1_000_000)]
    for_each("power.tsv", "kind s age power", sweeps + balances)
    for_each("thresholds.tsv", "kind score", ((kind, 6.5) for kind in KINDS))


def fine_map(peak):
    if peak["rank"] != 1:
        return (None,) * 10
    place = (peak["pos"] - 3000, peak["pos"] + 5000, peak["pos"], 0.12)
    return *place, 0.02, 0.011, 0.034, 850, 420, 1900


def spread_genes(random, contigs, count):
    """OTHER1 and so on, evenly along the genome."""
    step = sum(contigs.values()) // max(count, 1)
    starts = ((chrom, start) for chrom in contigs for start in range(1, contigs[chrom], step))
    for number, (chrom, start) in zip(range(1, count + 1), starts, strict=False):
        end = start + int(random.uniform(0.05, 0.6) * step)
        yield chrom, start, end, "+-"[number % 2], f"OTHER{number}"


def write_scan(
    directory,
    contigs,
    regions=14,
    populations=(None,),
    calibrated=True,
    gene="GENE",
    other_genes=0,
    window=WINDOW,
    extra_statistics=0,
):
    """`contigs` maps names to lengths. Regions score from 12 down, and over 6.5 is significant.
    Without `other_genes`, only the top ten's genes have places, as before 0.4.0."""
    random = np.random.default_rng(1)
    directory = Path(directory)
    details = directory / "details"
    details.mkdir(parents=True)
    names = list(contigs)
    peaks = []
    for index in range(regions):
        chrom = names[index * 5 % len(names)]
        peaks.append(
            {
                "rank": index + 1,
                "chrom": chrom,
                "pos": int(contigs[chrom] * random.uniform(0.3, 0.7)) // window * window + 1,
                "kind": KINDS[index % 3],
                "score": 12 * 0.87**index,
                "population": populations[index % len(populations)],
            }
        )

    def region(peak):
        p_value = 10 ** -peak["score"]
        verdict = (p_value, min(1.0, p_value * 1e5), "yes" if peak["score"] > 6.5 else "no")
        return (
            *(peak["rank"], peak["chrom"], peak["pos"] - 20_000, peak["pos"] + 29_999),
            *(peak["pos"], peak["kind"], *(verdict if calibrated else (None,) * 3)),
            *("clr=251.3,h12=0.62", peak["score"], peak["population"]),
            ",".join(f"{gene}{peak['rank']}{letter}" for letter in "ABCDE"),
            "low_recombination" if peak["rank"] == 2 else None,
            *fine_map(peak),
        )

    write_table(
        directory / "regions.tsv",
        "rank chrom start end peak type p_value q_value significant evidence"
        " score population genes flags peak_low peak_high best_snp p_missing"
        " s s_low s_high age age_low age_high",
        map(region, peaks),
    )
    extra = [(f"z{n}", f"Z{n}", "high", "sweep", "stats") for n in range(extra_statistics)]
    write_table(
        directory / "windows.tsv",
        "chrom start end population callable pi tajima_d h12 clr ihs "
        + " ".join([f"score_{kind}" for kind in KINDS] + [signal[0] for signal in extra]),
        make_windows(random, contigs, populations, peaks, window, len(extra)),
    )
    write_table(details / "signals.tsv", "column label tail kinds method", SIGNALS + extra)
    write_table(details / "contigs.tsv", "chrom start end", ((n, 1, contigs[n]) for n in names))
    outcomes = [("stats", "ran", None), ("clr", "ran", None), ("xpehh", "left out", "needs --vs")]
    write_table(
        details / "methods.tsv",
        "method population status reason",
        ((method, name, *rest) for name in populations for method, *rest in outcomes),
    )
    fates = [("read", 54666), ("used", 54000), ("not a SNP", 666)]
    write_table(details / "account.tsv", "fate records", fates)
    genes = [
        (peak["chrom"], start, start + 3000 * (1 + 2 * index), "+-"[index % 2], name)
        for peak in (peaks if other_genes else peaks[:10])
        for index, letter in enumerate("ABCDE")
        for start, name in [(peak["pos"] - 22_000 + 9000 * index, f"{gene}{peak['rank']}{letter}")]
    ]
    genes += spread_genes(random, contigs, other_genes)
    write_table(details / "genes.tsv", "chrom start end strand name", genes)
    write_table(
        details / "haplotypes.tsv",
        "rank pos alleles",
        (row for peak in peaks[:10] for row in make_haplotypes(random, peak)),
    )
    nodes = [(0, 4, 0, 1), (1, 4, 0, 1), (2, 5, 0, 0), (3, 6, 0, 0)]
    nodes += [(4, 5, 300, 1), (5, 6, 9000, 0), (6, -1, 25000, 0)]
    rows = [(peak["rank"], peak["pos"], *node) for peak in peaks[:2] for node in nodes]
    write_table(details / "trees.tsv", "rank pos node parent time carrier", rows)
    chances = [(-9000, 0.03, "no"), (-2000, 0.2, "yes"), (0, 0.55, "yes"), (4000, 0.1, "yes")]
    rows = [(1, peak["pos"] + step, 0.7, *rest) for peak in peaks[:1] for step, *rest in chances]
    write_table(details / "variants.tsv", "rank pos freq probability credible", rows)
    # Before 0.4.0, s was here alone, and at a SNP of its own.
    rows = [(2, peak["pos"] + 77, 0.01, 0.004, 0.03) for peak in peaks[1:2]]
    write_table(details / "strengths.tsv", "rank pos s s_low s_high", rows)
    bins = [(step * 3e-9, 1e-3 * step / (step + 2)) for step in range(1, 11)]
    rows = ((rate, mean, 0.9 * mean, 1.1 * mean) for rate, mean in bins)
    write_table(details / "recombination.tsv", "rate diversity low high", rows)
    if calibrated:
        write_calibration(details, random, populations)
    reason = None if calibrated else "there is too little neutral background to build a null"
    run = {
        "format_version": 1,
        "version": "0.1.0",
        "command": ["spoor", "scan", "my data.vcf.gz", "-o", "results"],
        "seed": 1,
        "inputs": [{"path": "my data.vcf.gz", "sha256": "ab12" * 16}],
        "samples": [
            {"population": name, "haplotypes": 120, "phased": True} for name in populations
        ],
        "verdict": {"given": calibrated, "reason": reason, "fdr": 0.05},
        "all_genes": other_genes > 0,
    }
    (directory / "run.json").write_text(json.dumps(run))
    return directory
