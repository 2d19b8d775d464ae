"""Mu against RAiSD, built with zlib. Both write a row for every window."""

from harness import Bench


def run(bench: Bench) -> None:
    vcf = bench.input("long")
    ours = bench.time_spoor("mu", vcf, "-o", "mu.tsv")
    if raisd := bench.peer("RAiSD"):
        theirs = bench.time([raisd, "-n", "mu", "-I", vcf, "-f"])
        bench.ratio("mu on long", ours, "RAiSD", theirs, 40)
