"""Classifiers and ABC. LEARNING in the environment picks parts, such as "features,abc".

The 60 bottleneck models are a reconstruction of a published study's, which lists no parameters.
"""

import os
import re
import statistics
from pathlib import Path

import numpy as np
from harness import Bench, Command, Cost, read_table
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

Row = dict[str, str]

REPLICATES = int(os.environ.get("LEARNING_REPLICATES", "100"))  # of each class and bottleneck
SEVERE = (12, 24, 36, 48, 60)
TRUTHS = 10  # columns before the features in a table of examples
WORLD = ("--ne", 10_000, "-n", 50)
PEER_CLASSES = {
    "neutral": "neut",
    "hard": "hard",
    "soft": "soft",
    "linked_hard": "linkedHard",
    "linked_soft": "linkedSoft",
}


def spoor(bench: Bench, *arguments: object) -> tuple[list[Row], Cost]:
    out = bench.scratch / "out.tsv"
    cost = bench.time([bench.spoor, *arguments, "-t", 1, "-q"], seconds=0, stdout=out)
    return read_table(out), cost


def bottleneck_history(model: int) -> str:
    index = model - 1
    end = 200_000 * (0.1, 0.02, 0.015, 0.01, 0.004)[index // 12]
    size = 50_000 * (0.5, 0.1, 0.01, 0.005)[index % 12 // 3]
    start = end + 200_000 * (0.0004, 0.001, 0.002)[index % 3]
    return (
        "time_units: generations\ndemes:\n- name: A\n  epochs:\n"
        f"  - {{start_size: 50000, end_time: {start:g}}}\n"
        f"  - {{start_size: {size:g}, end_time: {end:g}}}\n"
        "  - {start_size: 50000, end_time: 0}\n"
    )


def judges_accuracy(examples: Path) -> dict[str, float]:
    """scikit-learn with spoor's settings, on the same five folds."""
    rows = read_table(examples)
    features = np.array([[float(v) for v in list(row.values())[TRUTHS:]] for row in rows])
    labels = np.array([row["class"] != "neutral" for row in rows])
    folds = np.arange(len(rows)) % REPLICATES % 5
    judges = {
        "logistic": LogisticRegression(C=0.1, solver="liblinear"),
        "svm": SVC(C=1, gamma="auto"),
        "knn": KNeighborsClassifier(35),
        "forest": RandomForestClassifier(30, max_depth=16, random_state=1),
    }
    accuracy = dict.fromkeys(judges, 0.0)
    for name, judge in judges.items():
        for fold in range(5):
            test = folds == fold
            fitted = make_pipeline(StandardScaler(), judge).fit(features[~test], labels[~test])
            accuracy[name] += fitted.score(features[test], labels[test]) / 5
    return accuracy


def one_bottleneck(bench: Bench, model: int) -> dict[str, float]:
    (bench.scratch / "history.yaml").write_text(bottleneck_history(model))
    common = ["sim", "--demes", "history.yaml", "-n", 10, "--length", 100_000, "--engine", "smc"]
    common += ["--mutation-rate", 1e-7, "--recombination-rate", 1e-7, "--replicates", REPLICATES]
    sweep = ["-s", 0.02, "--start-time", 3200, "--least-frequency", 1]
    spoor(bench, *common, "--seed", model, "-o", "neutral.ms")
    spoor(bench, *common, *sweep, "--seed", 100 + model, "-o", "hard.ms")

    def validate(*arguments: object) -> float:
        report, _ = spoor(bench, "train", *arguments, "--folds", 5, "-o", "own.model")
        return float(report[-1]["cross_validated"])

    own = ["--simulations", "neutral=neutral.ms,hard=hard.ms", "--length", 100_000]
    classic = ["--features", "classic", "--flanks", 0, "--save-examples", "classic.tsv"]
    accuracy = {"default": validate(*own)}
    accuracy["logistic"] = validate(*own, *classic, "--classifier", "logistic")
    for name in ("svm", "knn", "forest"):
        accuracy[name] = validate("--feature-table", "classic.tsv", "--classifier", name)
    judged = judges_accuracy(bench.scratch / "classic.tsv")
    return accuracy | {f"sklearn {name}": value for name, value in judged.items()}


def bottlenecks(bench: Bench) -> None:
    results = {model: one_bottleneck(bench, model) for model in range(1, 61)}
    means = {name: statistics.mean(row[name] for row in results.values()) for name in results[1]}
    for name, mean in means.items():
        severe = statistics.mean(results[model][name] for model in SEVERE)
        worst = statistics.mean(sorted(row[name] for row in results.values())[:5])
        bench.figure(
            f"60 bottlenecks, {REPLICATES} a class: {name}",
            f"{mean:.2%}; five most severe {severe:.2%}; five worst {worst:.2%}",
            "published 94.9%; 86.2%",
        )
    best = max(means[name] for name in ("logistic", "svm", "knn", "forest"))
    ratio = (1 - means["default"]) / (1 - best)
    bench.figure("Default's errors over the best classical's", f"{ratio:.2f}", "0.5", ratio <= 0.5)


def seconds_per_example(bench: Bench, peer: str, mode: str, world: Command, count: int) -> float:
    """Without the peer's start-up. Leaves `count` examples in few.ms and few.fvec."""
    seconds = []
    for replicates in (1, count):
        spoor(bench, "sim", *world, "--length", "1.1Mb", "--replicates", replicates, "-o", "few.ms")
        seconds.append(bench.time([peer, "fvecSim", mode, "few.ms", "few.fvec"], seconds=0).cpu)
    return (seconds[1] - seconds[0]) / (count - 1)


def features(bench: Bench) -> None:
    peer = bench.peer("diploSHIC")
    if peer is None:
        return
    spoor(bench, "sim", *WORLD, "--length", "1.1Mb", "--replicates", 200, "-o", "many.ms")
    for mode, name in (("haploid", "shic"), ("diploid", "diploshic")):
        small = ["--examples", 10, "--classifier", "logistic", "--false-positive-rate", 0.5]
        spoor(bench, "train", *WORLD, *small, "--features", name, "-o", "small.model")
        theirs = seconds_per_example(bench, peer, mode, WORLD, 4)
        predict = ["predict", "--model", "small.model", "--length", "1.1Mb", "--with-features"]
        rows, _ = spoor(bench, *predict, "few.ms")
        gap = max(
            abs(float(ours[column]) - float(value))
            for ours, row in zip(rows[5::11], read_table(bench.scratch / "few.fvec"), strict=True)
            for column, value in row.items()
        )
        bench.figure(f"{name}: greatest gap from diploS/HIC's features", f"{gap:.1e}")
        own = ["--simulations", "neutral=many.ms,hard=many.ms", "--length", "1.1Mb"]
        _, cost = spoor(
            bench, "train", *own, "--features", name, "--classifier", "knn", "-o", "own.model"
        )
        ratio = 400 * theirs / cost.cpu
        measured = f"{cost.cpu / 0.4:.2f} ms; diploS/HIC {theirs:.2f} s; {ratio:,.0f}x"
        bench.figure(f"{name}: features of one ms replicate", measured, "300x", ratio >= 300)


def write_for_peer(examples: Path, directory: Path) -> None:
    directory.mkdir()
    rows = read_table(examples)
    for name, stem in PEER_CLASSES.items():
        own = [list(row.values()) for row in rows if row["class"] == name]
        lines = ("\t".join(cells[TRUTHS:]) + "\n" for cells in [list(rows[0]), *own])
        (directory / f"{stem}.fvec").write_text("".join(lines))


def make_examples(bench: Bench, features_name: str) -> None:
    """train-NAME.tsv and test-NAME.tsv. One seed gives the same simulations for any features."""
    for name, count, seed in (("train", 1000, 1), ("test", 600, 2)):
        arguments = ["--unphased", "--unpolarised", "--examples", count, "--seed", seed]
        arguments += ["--features", features_name, "--save-examples", f"{name}-{features_name}.tsv"]
        spoor(bench, "train", *WORLD, *arguments, "--epochs", 1, "-o", "unused.model")


def held_out_accuracy(bench: Bench, features_name: str, classifier: str) -> tuple[float, Cost]:
    table = ["--feature-table", f"train-{features_name}.tsv", "--features", features_name]
    table += ["--window", "100kb", "-n", "50", "--classifier", classifier]
    _, cost = spoor(bench, "train", *table, "-o", "own.model")
    test = ["--feature-table", f"test-{features_name}.tsv"]
    (summary,), _ = spoor(bench, "audit", "--model", "own.model", *test)
    return float(summary["accuracy"]), cost


def network(bench: Bench) -> None:
    peer = bench.peer("diploSHIC")
    if peer is None:
        return
    for name in ("diploshic", "full"):
        make_examples(bench, name)
    for name in ("train", "test"):
        write_for_peer(bench.scratch / f"{name}-diploshic.tsv", bench.scratch / name)
    log = bench.scratch / "peer.log"
    cost = bench.time([peer, "train", "train/", "test/", "peer"], seconds=0, stdout=log)
    theirs = float(re.findall(r"diploSHIC accuracy: (\S+)", log.read_text())[0])
    best = max(map(float, re.findall(r"val_accuracy: ([0-9.]+)", log.read_text())))
    bench.figure(
        "Five classes: diploS/HIC's network",
        f"{theirs:.1%} (best epoch on its validation half {best:.1%}); {cost.cpu:.0f} s",
    )
    for name in ("diploshic", "full"):
        ours, _ = held_out_accuracy(bench, name, "convolutional")
        bench.figure(f"Five classes: {name}", f"{ours:.1%}", f"{theirs:.1%}", ours >= theirs)


def classifiers(bench: Bench) -> None:
    """The measurement behind the choice of the default."""
    make_examples(bench, "full")
    for name in ("convolutional", "dense", "logistic", "knn", "svm", "boosting", "forest"):
        accuracy, cost = held_out_accuracy(bench, "full", name)
        bench.figure(f"Five classes: {name}", f"{accuracy:.1%}, {cost.cpu:.1f} s")


def safeguards(bench: Bench) -> None:
    spoor(bench, "train", *WORLD, "-o", "constant.model")
    audit = ["audit", "--model", "constant.model", "--examples", 400]
    wrong = ["--stress", "bottleneck,severe_bottleneck,recovery", "--classes", "neutral"]
    for row in spoor(bench, *audit, *wrong)[0]:
        rate, bare = float(row["false_positive_rate"]), float(row["unguarded_false_positive_rate"])
        measured = f"{rate:.1%}; without safeguards {bare:.1%}"
        bench.figure(f"Calls on neutral data: {row['stress']}", measured, "5%", rate <= 0.05)
    conserved = ["--stress", "background_selection", "--examples", 800]
    (row,), _ = spoor(bench, "audit", "--model", "constant.model", *conserved)
    rate, bare = float(row["false_positive_rate"]), float(row["unguarded_false_positive_rate"])
    measured = f"{rate:.1%} of {row['examples']}; without safeguards {bare:.1%}"
    bench.figure("Calls on neutral data: background selection", measured)
    right = ["--stress", "none", "--classes", "neutral", "--examples", 2000]
    (row,), _ = spoor(bench, "audit", "--model", "constant.model", *right)
    bench.figure("Calls on neutral data: as trained", f"{float(row['false_positive_rate']):.1%}")
    (row,), _ = spoor(bench, *audit, "--stress", "none", "--classes", "hard", "-s", 0.05)
    power = float(row["power"])
    measured = f"{power:.1%}; without safeguards {float(row['unguarded_power']):.1%}"
    bench.figure("Calls on hard sweeps, s = 0.05", measured, "90%", power >= 0.9)


def abc(bench: Bench) -> None:
    data = [bench.input("small"), "--ancestral", "ref", "--site", 500_000, "--ne", 10_000]
    rows, cost = spoor(bench, "abc", *data, "--recombination-rate", 1e-8)
    for row in rows:
        bench.figure(f"ABC: {row['parameter']}", f"{row['estimate']} ({row['low']}-{row['high']})")
        if row["coverage_90"] != "NA":
            coverage = float(row["coverage_90"])
            measured = f"{coverage:.1%}; {float(row['relative_width']):.2f} of the prior's width"
            met = 0.85 <= coverage <= 0.95
            bench.figure(f"ABC's 90% interval of {row['parameter']}", measured, "85-95%", met)
    bench.figure("ABC on small", f"{cost.cpu:.1f} s, {cost.megabytes:.0f} MB")


def discoal_seconds(bench: Bench, discoal: str) -> float:
    """For one example of medium's kind: the mean of a neutral one and four sweeps."""
    common = [discoal, 200, 1, 110_000, "-t", 440, "-r", 440, "-d", 1, 2]
    hard = ["-ws", 0.01, "-a", 220, "-x", 0.5]
    kinds = [[], hard, hard, [*hard, "-f", 0.05], [*hard, "-f", 0.05]]
    return statistics.mean(bench.time([*common, *kind], seconds=0).cpu for kind in kinds)


def whole(bench: Bench) -> None:
    data = [bench.input("medium"), "--ancestral", "ref"]
    report, training = spoor(bench, "train", *data, "-o", "medium.model")
    regions, calling = spoor(bench, "predict", *data, "--model", "medium.model", "--regions")
    ours = training.cpu + calling.cpu
    calls = ", ".join(f"{row['call']} {row['start']}-{row['end']}" for row in regions)
    bench.figure(
        "medium: VCF to five classes to calls",
        f"{ours:.1f} s, {training.megabytes:.0f} MB; accuracy "
        f"{float(report[-1]['accuracy']):.1%}; {calls}",
    )
    peer, discoal = bench.peer("diploSHIC"), bench.peer("discoal")
    if peer is not None and discoal is not None:
        theirs = seconds_per_example(bench, peer, "diploid", ("--ne", 10_000, "-n", 100), 3)
        each = (theirs, discoal_seconds(bench, discoal))
        share = ours / (10_000 * sum(each))
        measured = f"{share:.2%} (an example: diploS/HIC {each[0]:.2f} s, discoal {each[1]:.2f} s)"
        bench.figure("medium: share of the peers' time, extrapolated", measured, "2%", share < 0.02)


def run(bench: Bench) -> None:
    parts = [features, network, classifiers, safeguards, abc, whole, bottlenecks]
    wanted = os.environ.get("LEARNING", "").split(",")
    for part in parts:
        if wanted == [""] or part.__name__ in wanted:
            part(bench)
