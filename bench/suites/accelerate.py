"""accelerate against PHAST, its readings of planted elements, and its memory."""

from collections import Counter
from pathlib import Path
from typing import TypeAlias

import numpy as np
from harness import Bench, read_table
from numpy.typing import NDArray
from scipy.linalg import expm

Letters: TypeAlias = NDArray[np.uint8]
TREE = "(((((human,chimp)apes,macaque)primates,(mouse,rat)rodents)e,(dog,cow)l)p,opossum)root;"
BRANCHES = [
    ("opossum", "root", 0.25), ("p", "root", 0.25), ("l", "p", 0.03), ("dog", "l", 0.15),
    ("cow", "l", 0.17), ("e", "p", 0.02), ("rodents", "e", 0.27), ("mouse", "rodents", 0.08),
    ("rat", "rodents", 0.09), ("primates", "e", 0.08), ("macaque", "primates", 0.035),
    ("apes", "primates", 0.025), ("human", "apes", 0.007), ("chimp", "apes", 0.007),
]  # fmt: skip
SPECIES = ["human", "chimp", "macaque", "mouse", "rat", "dog", "cow", "opossum"]
FREQUENCIES = np.array([0.29, 0.21, 0.21, 0.29])
LENGTH, EACH = 250, 30
# The tree's scale, further factors on human and on rodents, and B on human.
KINDS = {
    "neutral": (1, 1, 1, 0),
    "conserved": (0.3, 1, 1, 0),
    "fast": (1.5, 1, 1, 0),
    "human": (0.3, 20, 1, 0),
    "rodents": (0.3, 1, 3, 0),
    "gbgc": (1, 1, 1, 10),
}


def rate_matrix(bias: float) -> NDArray[np.float64]:
    apart = abs(np.arange(4)[:, None] - np.arange(4))
    rates = np.select([apart == 2, apart > 0], [4.0, 1.0]) * FREQUENCIES
    rates /= FREQUENCIES @ rates.sum(axis=1)
    if bias > 0:
        rates[np.ix_([0, 3], [1, 2])] *= bias / -np.expm1(-bias)
        rates[np.ix_([1, 2], [0, 3])] *= bias / np.expm1(bias)
    return np.asarray(rates - np.diag(rates.sum(axis=1)))


def evolve(kind: str, length: int, rng: np.random.Generator) -> Letters:
    scale, human, rodents, bias = KINDS[kind]
    factors = {"human": human, "rodents": rodents, "mouse": rodents, "rat": rodents}
    bases = {"root": rng.choice(4, length, p=FREQUENCIES)}
    for node, parent, time in BRANCHES:
        rates = rate_matrix(bias if node == "human" else 0)
        steps = expm(rates * time * scale * factors.get(node, 1)).cumsum(axis=1)
        bases[node] = (rng.random(length)[:, None] > steps[bases[parent], :3]).sum(axis=1)
    return np.frombuffer(b"ACGT", np.uint8)[np.array([bases[name] for name in SPECIES])]


def write_fasta(path: Path, rows: Letters, copies: int = 1) -> None:
    named = zip(SPECIES, rows, strict=True)
    path.write_text("".join(f">{name}\n{row.tobytes().decode() * copies}\n" for name, row in named))


def write_maf(path: Path, rows: Letters, copies: int) -> None:
    with open(path, "w") as out:
        for start in range(0, copies * rows.shape[1], 200):
            out.write("\na\n")
            for name, row in zip(SPECIES, rows, strict=True):
                text = row[start % len(row) :][:200].tobytes().decode()
                out.write(f"s {name}.elements {start} 200 + {10**9} {text}\n")


def plant(bench: Bench, seed: int) -> Letters:
    rng = np.random.default_rng(seed)
    rows = np.hstack([evolve(kind, LENGTH * EACH, rng) for kind in KINDS])
    write_fasta(bench.scratch / "elements.fa", rows)
    write_fasta(bench.scratch / "neutral.fa", evolve("neutral", 15_000, rng))
    (bench.scratch / "tree.nwk").write_text(TREE)
    (bench.scratch / "a.bed").write_text(
        "".join(
            f"elements\t{at * LENGTH}\t{(at + 1) * LENGTH}\t{kind}\n"
            for at, kind in enumerate(np.repeat(list(KINDS), EACH))
        )
    )
    return rows


FIT = ("--tree", "tree.nwk", "--neutral", "neutral.fa")
ELEMENTS = ("accelerate", "elements.fa", "--elements", "a.bed", "-o", "a.tsv")


def run_readings(bench: Bench) -> None:
    counts = []
    for seed in range(1000 * bench.seed, 1000 * bench.seed + 5 * bench.num_seeds):
        plant(bench, seed)
        bench.once(*ELEMENTS, *FIT, "--branch", "human")
        rows = read_table(bench.scratch / "a.tsv")
        counts.append(Counter((row["name"], row["reading"]) for row in rows))
        # phyloP's test, at p < 0.01.
        counts[-1].update((row["name"], "phyloP") for row in rows if float(row["log_lr"]) > 2.706)
    total = sum(counts, Counter())
    for kind in KINDS:
        shares = (
            f"{key[1]} {n / EACH / len(counts):.1%}" for key, n in total.items() if key[0] == kind
        )
        bench.figure(f"Planted: {kind}", ", ".join(sorted(shares)))
    met = [own["human", "accelerated"] >= 29 and own["gbgc", "accelerated"] <= 1 for own in counts]
    bench.figure(
        "Called accelerated, of 30 that are and of 30 under gBGC",
        f"{counts[0]['human', 'accelerated']} and {counts[0]['gbgc', 'accelerated']}; "
        f"as good in {sum(met)} of {len(met)} seeds",
        "29 and 1",
        met[0],
    )


def run_speed(bench: Bench) -> None:
    fitter, scorer = bench.peer("phyloFit"), bench.peer("phyloP")
    if fitter is None or scorer is None:
        return
    ours = bench.time_spoor("accelerate", "neutral.fa", *FIT, "--save-model", "a.mod")
    fit = [fitter, "--tree", "tree.nwk", "--subst-mod", "REV", "--precision", "HIGH", "neutral.fa"]
    bench.ratio("The neutral model", ours, "phyloFit", bench.time(fit), 20)
    for job, own, theirs in (
        ("The whole tree", (), ("--mode", "CONACC")),
        ("A branch", ("--branch", "human"), ("--mode", "ACC", "--branch", "human")),
        ("A clade", ("--branch", "rodents"), ("--mode", "ACC", "--subtree", "rodents")),
    ):
        ours = bench.time_spoor(*ELEMENTS, "--neutral", "phyloFit.mod", *own)
        peer = [scorer, "--method", "LRT", *theirs, "--features", "a.bed"]
        bench.ratio(job, ours, "phyloP", bench.time([*peer, "phyloFit.mod", "elements.fa"]), 20)
    ours = bench.time_spoor(
        "accelerate", "elements.fa", "--neutral", "phyloFit.mod", "--base-scores", "a.wig"
    )
    peer = [scorer, "--method", "LRT", "--mode", "CONACC", "--wig-scores", "phyloFit.mod"]
    bench.ratio("Every base", ours, "phyloP", bench.time([*peer, "elements.fa"]), 20)


def run(bench: Bench) -> None:
    run_readings(bench)
    rows = plant(bench, bench.seed)
    run_speed(bench)
    for name, write in (("long.fa", write_fasta), ("long.maf", write_maf)):
        costs = []
        for copies in (20, 200):
            write(bench.scratch / name, rows, copies)
            job = (name, "--tree", "tree.nwk", "--neutral", name, "--elements", "a.bed")
            costs.append(bench.time_spoor("accelerate", *job, "--base-scores", "a.wig"))
        measured = " and ".join(f"{cost.cpu:.2g} s, {cost.megabytes:.1f} MB" for cost in costs)
        steady = costs[1].megabytes < costs[0].megabytes + 1
        bench.figure(f"0.9 and 9 million columns of {name}", measured, "the same memory", steady)
