#!/usr/bin/env python3
"""Infer and date the genotypes of each .trees file with tsinfer and tsdate.

usage: run_tsinfer.py MUTATION_RATE NAME.trees ...

Writes NAME.tsdate.trees, and prints a line of CPU seconds for each file. These leave out
start-up, compilation and the loading of genotypes.
"""

import sys
import time
import warnings
from pathlib import Path

import tsdate
import tsinfer
import tskit


def infer(path: Path, mutation_rate: float) -> float:
    ts = tskit.load(path)
    with tsinfer.SampleData(sequence_length=ts.sequence_length) as data:
        for position, genotypes in zip(ts.sites_position, ts.genotype_matrix(), strict=True):
            data.add_site(position, genotypes, ["A", "T"])
    start = time.process_time()
    topology = tsdate.preprocess_ts(tsinfer.infer(data), erase_flanks=False)
    dated = tsdate.date(topology, mutation_rate=mutation_rate)
    seconds = time.process_time() - start
    dated.dump(path.with_suffix(".tsdate.trees"))
    return seconds


def main() -> None:
    warnings.simplefilter("ignore", DeprecationWarning)
    rate, paths = float(sys.argv[1]), [Path(name) for name in sys.argv[2:]]
    infer(paths[0], rate)  # compiles
    for path in paths:
        print(infer(path, rate))


if __name__ == "__main__":
    main()
