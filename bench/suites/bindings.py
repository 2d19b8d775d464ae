"""Calls from Python and R against the command, and `ihs` on an array against scikit-allel's.

The packages are used as they are installed. A call is timed in a session that has loaded its
package, from the arguments to the data frame; the command writes its table to a file.
"""

import importlib
import importlib.util
import os
import statistics
import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import tskit
from harness import Bench

Options = dict[str, str | bool]
POLARISED: Options = {"ancestral": "ref"}
# The command, the input, its form, the options and the threads.
JOBS: list[tuple[str, str, str, Options, int]] = [
    ("sfs", "small", "vcf.gz", POLARISED, 1),
    ("stats", "small", "vcf.gz", {"stat": "all"}, 1),
    ("ihs", "small", "vcf.gz", POLARISED, 1),
    ("ihs", "small", "array", POLARISED, 1),
    ("ihs", "small", "trees", {}, 1),
    ("scan", "small", "vcf.gz", {"ranks_only": True}, 1),
    ("stats", "long", "vcf.gz", {"stat": "all"}, 1),
    ("ihs", "long", "vcf.gz", POLARISED, 1),
    ("ihs", "long", "array", POLARISED, 1),
    ("ihs", "long", "trees", {}, 1),
    ("ihs", "long", "vcf.gz", POLARISED, 2),
    ("scan", "medium", "vcf.gz", {"ranks_only": True}, 1),
    ("scan", "medium", "vcf.gz", {"ranks_only": True}, 2),
]
SECONDS, LEAST_RUNS = 0.7, 3
# R's clock counts milliseconds, so short calls are timed in tens.
R_TIMER = """
{setup}
once <- function() sum(system.time(for (run in seq_len(runs)) {call}, gcFirst = FALSE)[1:2]) / runs
runs <- 1
if (once() < 0.05) runs <- 10
costs <- once()
while (length(costs) < {least} || sum(costs) * runs < {seconds}) costs <- c(costs, once())
cat(median(costs))
"""


def typical(measure: Callable[[], float]) -> float:
    """The median of the runs that follow a first one."""
    measure()
    costs = [measure() for _ in range(LEAST_RUNS)]
    while sum(costs) < SECONDS:
        costs.append(measure())
    return statistics.median(costs)


def cpu_of_call(call: Callable[[], object]) -> float:
    start = time.process_time()
    call()
    return time.process_time() - start


def cpu_of_command(words: list[str]) -> float:
    """Without the harness's meter, whose own millisecond would flatter the calls."""
    _, status, usage = os.wait4(os.posix_spawn(words[0], words, os.environ), 0)
    if status != 0:
        raise RuntimeError(f"{words} failed")
    return usage.ru_utime + usage.ru_stime


def python_call(name: str, path: Path, form: str, options: Options, threads: int) -> float:
    spoor = importlib.import_module("spoor")
    function = partial(getattr(spoor, name), **options, threads=threads, quiet=True)
    if form == "array":
        trees = tskit.load(path)
        matrix, positions = trees.genotype_matrix(), trees.sites_position
        return typical(partial(cpu_of_call, lambda: function(spoor.haplotypes(matrix, positions))))
    given = tskit.load(path) if form == "trees" else path
    return typical(partial(cpu_of_call, partial(function, given)))


def r_call(name: str, path: Path, form: str, options: Options, threads: int, dump: Path) -> float:
    setup, given = "", f'"{path}"'
    if form == "array":
        trees = tskit.load(path)
        sites, width = trees.num_sites, trees.num_samples
        dump.write_bytes(trees.sites_position.tobytes() + trees.genotype_matrix().T.tobytes())
        setup = f'dump <- file("{dump}", "rb"); positions <- readBin(dump, "double", {sites}); '
        setup += f'calls <- matrix(readBin(dump, "integer", {sites * width}), {sites})'
        given = "spoor::haplotypes(calls, positions)"
    words = [
        f"{key} = {'TRUE' if value is True else repr(value)}" for key, value in options.items()
    ]
    call = f"spoor::{name}({given}, {', '.join(words)}, threads = {threads}, quiet = TRUE)"
    script = R_TIMER.format(setup=setup, call=call, least=LEAST_RUNS, seconds=SECONDS)
    return float(subprocess.check_output(["Rscript", "-"], input=script, text=True))


def against_allel(bench: Bench, name: str) -> None:
    allel, spoor = importlib.import_module("allel"), importlib.import_module("spoor")
    trees = tskit.load(bench.input(name, "trees"))
    matrix = allel.HaplotypeArray(trees.genotype_matrix(), dtype="i1")
    common = matrix.count_alleles().to_frequencies().min(axis=1) >= 0.05
    matrix, positions = matrix[common], trees.sites_position[common].astype(int)
    theirs = cpu_of_call(partial(allel.ihs, matrix, positions, use_threads=False))
    ihs = partial(spoor.ihs, ancestral="ref", threads=1, quiet=True)
    ours = typical(partial(cpu_of_call, lambda: ihs(spoor.haplotypes(matrix, positions))))
    measured = f"{ours:.3g} s; scikit-allel {theirs:.3g} s; {theirs / ours:.0f}x"
    bench.figure(f"`ihs` on {name} as an array", measured, "50x", theirs >= 50 * ours)


def run(bench: Bench) -> None:
    timers: dict[str, Callable[[str, Path, str, Options, int], float]] = {}
    if importlib.util.find_spec("spoor"):
        timers["Python"] = python_call
    probe = ["Rscript", "-e", "library(spoor)"]
    if bench.peer("Rscript") and subprocess.run(probe, capture_output=True).returncode == 0:
        timers["R"] = partial(r_call, dump=bench.scratch / "matrix")
    bench.missed |= {f"spoor's {name} package" for name in ("Python", "R") if name not in timers}

    for name, size, form, options, threads in JOBS:
        file = bench.input(size, "vcf.gz" if form == "array" else form)
        words = [bench.spoor, name, str(file), f"-t{threads}", "-q", f"-o{bench.scratch / name}"]
        for key, value in options.items():
            words.append(f"--{key.replace('_', '-')}" + ("" if value is True else f"={value}"))
        command = typical(partial(cpu_of_command, words))
        path = bench.input(size, "trees") if form == "array" else file
        costs = {
            language: timer(name, path, form, options, threads)
            for language, timer in timers.items()
            if (language, form) != ("R", "trees")
        }
        ratios = "".join(f"; {key} {cost / command:.2f}x" for key, cost in costs.items())
        job = f"`{name}` on {size} as {form}" + (f", {threads} threads" if threads > 1 else "")
        met = max(costs.values()) <= 1.2 * command if costs else None
        bench.figure(job, f"the command {command:.3g} s{ratios}", "1.2x at most", met)

    if "Python" in timers and importlib.util.find_spec("allel"):
        for size in "partial", "medium", "wide":
            against_allel(bench, size)
    else:
        bench.missed.add("scikit-allel")
