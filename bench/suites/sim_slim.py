"""The width of a sweep's valley against SLiM, at a rho / alpha of 2, where the peers differ."""

import subprocess
from collections.abc import Iterator
from typing import TypeAlias

import numpy as np
import tskit
from harness import Bench, Command
from numpy.typing import NDArray

SIZE, S, LENGTH, THETA, RHO = 5000, 0.04, 2_000_000, 200, 400
WINDOWS = 11
FORWARD_REPLICATES, COALESCENT_REPLICATES = 200, 16000

Windows: TypeAlias = NDArray[np.float64]

# A lost allele is simply put in again: the generations that it wasted were neutral ones.
SWEEP = f"""
initialize() {{
    initializeTreeSeq(simplificationInterval=100);
    initializeMutationRate(0);
    initializeMutationType("m1", 0.5, "f", {S});
    initializeGenomicElementType("g1", m1, 1);
    initializeGenomicElement(g1, 0, {LENGTH - 1});
    initializeRecombinationRate({RHO / (4 * SIZE * LENGTH)});
}}
1 early() {{ sim.addSubpop("p1", {SIZE}); }}
1:100000 late() {{
    if (size(sim.substitutions)) {{
        sim.treeSeqOutput("sweep.trees");
        sim.simulationFinished();
    }} else if (size(sim.mutations) == 0) {{
        sample(p1.haplosomes, 1).addNewDrawnMutation(m1, {LENGTH // 2});
    }}
}}
"""


def forward(bench: Bench, slim: str) -> Iterator[Windows]:
    """Expected diversity over theta: pairs that outlast the run take 2N generations more."""
    (bench.scratch / "sweep.slim").write_text(SWEEP)
    for replicate in range(FORWARD_REPLICATES):
        bench.time([slim, "-s", 1000 * bench.seed + replicate, "sweep.slim"], seconds=0)
        tables = tskit.load(bench.scratch / "sweep.trees").dump_tables()
        times = tables.nodes.time
        tables.nodes.time = np.where(times == times.max(), times + 2 * SIZE, times)
        edges = np.linspace(0, LENGTH, WINDOWS + 1)
        yield tables.tree_sequence().diversity(windows=edges, mode="branch") / (4 * SIZE)


def coalescent(program: Command, replicates: int) -> Iterator[Windows]:
    flags = ("-t", THETA, "-r", RHO, "-ws", 0, "-a", SIZE * S, "-N", SIZE, "-d", 1, 2)
    words = map(str, (*program, 10, replicates, 110000, *flags))
    text = subprocess.run(list(words), capture_output=True, text=True, check=True).stdout
    for replicate in text.split("//\n")[1:]:
        _, positions, *rows = replicate.strip().split("\n")
        derived = (np.array([list(row) for row in rows]) == "1").sum(axis=0)
        places = np.array(positions.split()[1:], dtype=float)
        sums, _ = np.histogram(places, WINDOWS, (0, 1), weights=derived * (10 - derived) / 45)
        yield sums * WINDOWS / THETA


def report(bench: Bench, name: str, replicates: Iterator[Windows]) -> tuple[Windows, Windows]:
    rows = np.array(list(replicates))
    folded = (rows + rows[:, ::-1])[:, WINDOWS // 2 :] / 2
    mean, error = folded.mean(axis=0), folded.std(axis=0) / np.sqrt(len(folded))
    values = " ".join(f"{value:.3f}" for value in mean)
    bench.figure(f"{name}, {len(rows)} replicates", f"{values} (s.e. up to {error.max():.3f})")
    return mean, error


def run(bench: Bench) -> None:
    spoor = [bench.spoor, "discoal"]
    valleys = {"spoor": report(bench, "spoor", coalescent(spoor, COALESCENT_REPLICATES))}
    if discoal := bench.peer("discoal"):
        valleys["discoal"] = report(bench, "discoal", coalescent([discoal], 1000))
    if slim := bench.peer("slim"):
        truth, truth_error = report(bench, "SLiM", forward(bench, slim))
        for name, (mean, error) in valleys.items():
            gap = (abs(mean - truth) / np.hypot(error, truth_error)).max()
            judged = name == "spoor"
            bench.figure(
                f"{name} against SLiM",
                f"at most {gap:.1f} standard errors apart",
                "3" if judged else "",
                bool(gap < 3) if judged else None,
            )
