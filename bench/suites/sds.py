"""SDS against its authors' R script, per SNP, on 300 individuals.

As published the script stops under R 4.2 and later, where a vector may not be a condition; the one
on PATH must test the first element there, as older R did.
"""

import gzip
from pathlib import Path

from harness import ROOT, Bench, Cost

DATA = ROOT / "tests" / "data" / "sds"
COPIES = 100


def write_dense(source: Path, target: Path) -> None:
    """Each test SNP again at many positions, so that a run is the size of a chromosome's."""
    with gzip.open(source, "rt") as lines:
        rows = [line.split(maxsplit=4) for line in lines]
    with open(target, "w") as out:
        for row, following in zip(rows, rows[1:], strict=False):
            start, gap = int(row[3]), int(following[3]) - int(row[3])
            for position in sorted({start + gap * copy // COPIES for copy in range(COPIES)}):
                print(*row[:3], position, row[4], end="", file=out)


def count_scores(table: Path) -> int:
    header, *rows = (line.split("\t") for line in table.read_text().splitlines())
    column = header.index("sds" if "sds" in header else "rSDS")
    return sum(row[column] != "NA" for row in rows)


def run(bench: Bench) -> None:
    snps, singletons = DATA / "sim.testsnp.gz", DATA / "sim.singletons.gz"
    side = {name: DATA / f"sim.{name}" for name in ("observability", "boundaries", "gamma_shapes")}
    options = [f"--{name.replace('_', '-')}={path}" for name, path in side.items()]
    write_dense(snps, bench.scratch / "dense.testsnp")
    ours = bench.time_spoor("sds", "dense.testsnp", "--singletons", singletons, *options, "-o", "o")
    count = count_scores(bench.scratch / "o")
    job = f"`sds` on {count:,} SNPs"
    script = bench.peer("compute_SDS.R")
    if script is None:
        bench.figure(job, f"{ours.cpu:.3g} s, {ours.megabytes:.0f} MB")
        return

    def time_script(test_snps: Path) -> Cost:
        command = [script, singletons, test_snps, *side.values(), 1e-6, 200]
        return bench.time(command, stdout=bench.scratch / "theirs")

    (bench.scratch / "none").touch()
    start_up = time_script(bench.scratch / "none").cpu
    theirs = time_script(snps)
    few = count_scores(bench.scratch / "theirs")
    factor = (start_up + (theirs.cpu - start_up) * count / few) / theirs.cpu
    bench.ratio(job, ours, f"R (extrapolated from {few} SNPs)", theirs.scaled(factor), 500)
