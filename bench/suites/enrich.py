"""The cost of enrich at the size of a human genome."""

import numpy as np
from harness import Bench
from suites.enrich_null import write_genes, write_sets


def run(bench: Bench) -> None:
    rng = np.random.default_rng(bench.seed)
    length = 150_000_000
    starts = rng.integers(1, length, 20_000)
    ends = starts + rng.lognormal(10, 1.3, len(starts)).clip(500, 2e6).astype(np.int64)
    write_genes(bench.scratch / "a.gff3", rng.integers(1, 21, len(starts)), starts, ends)
    sizes = rng.lognormal(4, 1.1, 10_000).clip(5, 2000).astype(np.int64)
    write_sets(
        bench.scratch / "a.gmt",
        {f"s{at}": rng.choice(len(starts), size, replace=False) for at, size in enumerate(sizes)},
    )
    (bench.scratch / "a.map").write_text(
        "pos chr cM\n"
        + "".join(
            f"{at * 10_000 + 1} {contig} {cm:.6f}\n"
            for contig in range(1, 21)
            for at, cm in enumerate(np.cumsum(rng.lognormal(-5.5, 1.5, length // 10_000)))
        )
    )
    for count in (200, 2000):
        widths = rng.lognormal(12, 0.8, count).astype(np.int64)
        rows = zip(rng.integers(1, 21, count), rng.integers(0, length, count), widths, strict=True)
        (bench.scratch / "a.bed").write_text("".join(f"{c}\t{a}\t{a + w}\n" for c, a, w in rows))
        cost = bench.time_spoor(
            "enrich", "a.bed", "--genes", "a.gff3", "--sets", "a.gmt", "--map", "a.map"
        )
        bench.figure(
            f"`enrich`: {count:,} regions, 10,000 sets and 20,000 genes",
            f"{cost.cpu:.3g} s, {cost.megabytes:.0f} MB",
            "10 s",
            cost.cpu < 10,
        )
