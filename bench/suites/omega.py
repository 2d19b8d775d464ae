"""Omega against OmegaPlus, which is given the uncompressed file that it needs."""

import gzip
import shutil

from harness import Bench


def run(bench: Bench) -> None:
    vcf = bench.input("long")
    options = "--grid 5000 --min-window 1kb --max-window 100kb -o omega.tsv"
    ours = bench.time_spoor("omega", vcf, *options.split())
    if omegaplus := bench.peer("OmegaPlus"):
        with gzip.open(vcf) as packed, open(bench.scratch / "omega.vcf", "wb") as plain:
            shutil.copyfileobj(packed, plain)
        words = "-name omega -input omega.vcf -grid 5000 -minwin 1000 -maxwin 100000 -seed 1"
        theirs = bench.time([omegaplus, *words.split()])
        bench.ratio("omega on long, 5,000 points", ours, "OmegaPlus", theirs, 20)
