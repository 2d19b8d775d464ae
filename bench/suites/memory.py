"""Peak memory of each method on one very long contig, and on one and twenty long ones."""

from pathlib import Path

from harness import Bench, read_table

INDIVIDUALS = 100
CROSSED = "--pops pops.tsv --pop A --vs B"
JOBS = ("stats", "clr", "ballermix --step 50", "omega", "mu", "ihs", f"xpehh {CROSSED}", "sds")
SHAPES = ((500, 1), (50, 1), (50, 20))  # Mb of a contig, and contigs.


def simulate(bench: Bench, megabases: int, contigs: int) -> Path:
    """As dense in SNPs as `long`."""
    path = bench.scratch / f"{megabases}x{contigs}.bcf"
    model = f"-n {INDIVIDUALS} --ne 1e4 --mutation-rate 1.65e-8 --length {megabases}Mb".split()
    bench.time_spoor("sim", *model, "--replicates", contigs, "--seed", bench.seed, "-o", path)
    return path


def bound(bench: Bench, path: Path) -> float:
    """Two bits a call of one contig, plus 64 MB."""
    bench.time_spoor("stats", path, "--window", "1e9", "-o", "whole.tsv")
    snps = max(int(row["segsites"]) for row in read_table(bench.scratch / "whole.tsv"))
    return snps * 2 * INDIVIDUALS * 2 / 8 / 1e6 + 64


def run(bench: Bench) -> None:
    labels = (f"pop0_{index + 1}\t{'AB'[index % 2]}\n" for index in range(INDIVIDUALS))
    (bench.scratch / "pops.tsv").write_text("".join(labels))
    for megabases, contigs in SHAPES:
        path = simulate(bench, megabases, contigs)
        most = bound(bench, path)
        for job in JOBS:
            cost = bench.time_spoor(*job.split(), path, "-o", "rows.tsv")
            bench.figure(
                f"`{job.removesuffix(CROSSED).strip()}`, {contigs} x {megabases} Mb",
                f"{cost.cpu:.2f} s, {cost.megabytes:.0f} MB",
                f"{most:.0f} MB",
                cost.megabytes <= most,
            )
