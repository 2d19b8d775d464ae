"""scikit-learn on the classical classifiers and on ABC's adjustment; theory on its posterior."""

import csv
import os
import subprocess
import tempfile

import numpy as np
from scipy.special import expit, logit
from scipy.stats import median_abs_deviation
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

rng = np.random.default_rng(1)


def spoor(*arguments):
    done = subprocess.run([os.environ["SPOOR"], *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return list(csv.DictReader(done.stdout.splitlines(), delimiter="\t"))


def write(path, names, rows):
    with open(path, "w") as file:
        csv.writer(file, delimiter="\t").writerows([names, *rows])


def check_classifiers():
    labels = np.arange(600) % 2
    features = rng.normal(size=(600, 6)) * (1 + labels[:, None] * [1, 0, 0, 0, 0, 0])
    features[:, 1] += 1.2 * labels
    rows = [[("neutral", "hard")[label], *row] for label, row in zip(labels, features, strict=True)]
    write("examples.tsv", ["class", *"abcdef"], rows)
    folds = np.arange(600) // 2 % 3
    judges = {
        "logistic": (LogisticRegression(C=0.1, solver="liblinear"), 0.004),
        "svm": (SVC(C=1, gamma="auto"), 0.004),
        "knn": (KNeighborsClassifier(35), 1e-6),
        "forest": (RandomForestClassifier(50, random_state=1), 0.03),
    }
    for name, (judge, tolerance) in judges.items():
        pipeline = make_pipeline(StandardScaler(), judge)
        expected = np.mean(
            [
                pipeline.fit(features[~test], labels[~test]).score(features[test], labels[test])
                for test in (folds == fold for fold in range(3))
            ]
        )
        options = ["--classifier", name, "--folds", "3", "-o", "own.model"]
        report = spoor("train", "--feature-table", "examples.tsv", *options)
        assert abs(float(report[-1]["cross_validated"]) - expected) <= tolerance, (name, expected)


def adjusted_draws(truths, statistics, observed):
    offsets = (statistics - observed) / median_abs_deviation(statistics, scale="normal")
    distances = (offsets**2).sum(axis=1)
    nearest = np.argsort(distances)[: len(truths) // 10]
    weights = 1 - distances[nearest] / distances[nearest].max()
    weights /= weights.sum()
    low, width = truths.min() - 0.01 * np.ptp(truths), 1.02 * np.ptp(truths)
    values, offsets = logit((truths[nearest] - low) / width), offsets[nearest]
    mean = Ridge(1e-3).fit(offsets, values, weights)
    residuals = values - mean.predict(offsets)
    spread = Ridge(1e-3).fit(offsets, np.log(residuals**2), weights)
    scale = np.exp((spread.intercept_ - spread.predict(offsets)) / 2)
    return np.sort(low + width * expit(mean.intercept_ + residuals * scale))


def check_abc():
    """Two readings of a normal mean, under a normal prior, have a known posterior."""
    truths = rng.normal(size=6000)
    statistics = truths[:, None] + rng.normal(size=(6000, 2))
    observed = np.array([1.0, 2.0])
    write("reference.tsv", ["mean", "x", "y"], np.column_stack([truths, statistics]).tolist())
    write("observed.tsv", ["x", "y"], [observed.tolist()])
    common = ["abc", "--reference", "reference.tsv", "--observed", "observed.tsv"]
    common += ["--parameters", "mean", "--accept", "0.1"]
    spoor(*common, "--summaries", "raw", "--checks", "0", "--save-draws", "draws.tsv")
    draws = np.loadtxt("draws.tsv", skiprows=1, usecols=1)
    assert np.allclose(draws, adjusted_draws(truths, statistics, observed), atol=2e-3)
    for options in (
        ["--checks", "600"],
        ["--summaries", "raw", "--adjust", "neural", "--checks", "0"],
    ):
        (row,) = spoor(*common, *options)
        for column, deviations in (("low", -1.645), ("estimate", 0), ("high", 1.645)):
            assert abs(float(row[column]) - (1 + deviations / np.sqrt(3))) < 0.2, row
        if row["coverage_90"] != "NA":
            assert 0.85 < float(row["coverage_90"]) < 0.95, row
            assert abs(float(row["relative_width"]) - 1 / np.sqrt(3)) < 0.05, row


with tempfile.TemporaryDirectory() as scratch:
    os.chdir(scratch)
    check_classifiers()
    check_abc()
