"""`phase` beside Beagle and SHAPEIT4: switch errors and time, on simulated and real haplotypes."""

import subprocess
from pathlib import Path

import make_inputs
import numpy as np
import score_arg
import tskit
from harness import Bench, Cost
from numpy.typing import NDArray
from suites.arg import MODEL, misphased


def haplotypes(path: Path) -> NDArray[np.int8]:
    """Sites by individuals by copies, of a file with no missing calls."""
    command = ["bcftools", "query", "-f", "[%GT\t]\n", str(path)]
    text = subprocess.run(command, check=True, capture_output=True).stdout
    letters = np.frombuffer(text, np.int8).reshape(-1, text.index(b"\n") + 1)[:, :-1]
    return (letters[:, ::2] - ord("0")).reshape(len(letters), -1, 2)


def switch_error(truth: NDArray[np.int8], found: NDArray[np.int8], least_copies: int) -> float:
    copies = truth.sum(axis=(1, 2))
    kept = np.minimum(copies, 2 * truth.shape[1] - copies) >= least_copies
    switches = pairs = 0
    for true, own in zip(truth[kept].swapaxes(0, 1), found[kept].swapaxes(0, 1), strict=True):
        turned = (true[:, 0] != own[:, 0])[true[:, 0] != true[:, 1]]
        switches += int((turned[1:] != turned[:-1]).sum())
        pairs += len(turned) - 1
    return switches / pairs


def remove_phase(bench: Bench, path: Path) -> None:
    script = f"""bcftools view -m2 -M2 -c1:minor -Ob -o truth.bcf '{path}'
        bcftools annotate -x INFO,^FORMAT/GT truth.bcf | sed '/^#/!{{s/1|0/0|1/g; s,|,/,g}}' |
            bgzip > unphased.vcf.gz && bcftools index -f unphased.vcf.gz"""
    subprocess.run(script, shell=True, check=True, cwd=bench.scratch)


def compare(
    bench: Bench, job: str, path: Path, contig: str
) -> tuple[dict[str, float], dict[str, Cost]]:
    """No program gets a map. Returns the errors without singletons, and the costs."""
    remove_phase(bench, path)
    commands: dict[str, list[object]] = {
        "spoor": [bench.spoor, "phase", "unphased.vcf.gz", "-o", "spoor.vcf.gz", "-t", 1, "-q"]
    }
    if beagle := bench.peer("beagle"):
        commands["Beagle"] = [beagle, "gt=unphased.vcf.gz", "out=Beagle", "nthreads=1"]
    if shapeit := bench.peer("shapeit4"):
        commands["SHAPEIT4"] = [
            shapeit,
            "-I",
            "unphased.vcf.gz",
            "-R",
            contig,
            "--sequencing",
            "-O",
            "SHAPEIT4.vcf.gz",
        ]
    truth = haplotypes(bench.scratch / "truth.bcf")
    errors, costs = {}, {}
    for name, command in commands.items():
        costs[name] = bench.time(command)
        found = haplotypes(bench.scratch / f"{name}.vcf.gz")
        errors[name] = switch_error(truth, found, 2)
        cost = f"{costs[name].cpu:.3g} s, {costs[name].megabytes:.0f} MB"
        measured = f"{errors[name]:.3%}; {switch_error(truth, found, 1):.3%}; {cost}"
        bench.figure(f"{job}, {name}: switch error without singletons; with them; cost", measured)
    return errors, costs


def genealogy(bench: Bench) -> None:
    """Against the true trees, relabelled at each switch between SNPs that are no singletons."""
    ts = make_inputs.simulate(make_inputs.SHAPES["medium"], bench.seed)
    ts = ts.keep_intervals([[0, 2e6]]).rtrim()
    with open(bench.scratch / "true.vcf", "w") as out:
        ts.write_vcf(out)
    script = "sed '/^#/!{s/1|0/0|1/g; s,|,/,g}' true.vcf > unphased.vcf"
    subprocess.run(script, shell=True, check=True, cwd=bench.scratch)
    errors = []
    for name in "true", "unphased":
        bench.time(
            [bench.spoor, "arg", "infer", f"{name}.vcf", *MODEL, "-o", "own.trees", "-t", 1], 0
        )
        inferred = tskit.load(bench.scratch / "own.trees")
        true, found = ts.genotype_matrix(), inferred.genotype_matrix()
        switched = np.zeros((ts.num_sites, ts.num_samples // 2), bool)
        for individual, column in enumerate(switched.T):
            first, second = true[:, 2 * individual], true[:, 2 * individual + 1]
            sites = np.flatnonzero((first != second) & (true.sum(axis=1) > 1))
            column[sites] = np.diff(first[sites] != found[sites, 2 * individual], prepend=False)
        errors.append(score_arg.score(misphased(ts, switched), [inferred])["rf_error"])
    measured = f"{errors[1]:.3f}; {errors[0]:.3f}"
    bench.figure(
        "`rf_error` from unphased input; from true phase",
        measured,
        "Within 0.05",
        errors[1] - errors[0] <= 0.05,
    )


def run(bench: Bench) -> None:
    genealogy(bench)
    errors, costs = compare(bench, "`medium`", bench.input("medium"), "1")
    bench.figure(
        "`medium`: switch error", f"{errors['spoor']:.3%}", "0.2%", errors["spoor"] <= 0.002
    )
    ours = costs.pop("spoor")
    if costs:
        faster = min(costs, key=lambda name: costs[name].cpu)
        bench.ratio("`phase` of `medium`", ours, faster, costs[faster], 15)
    if real := bench.shared("real/chr20-europe/eur.bcf"):
        errors, _ = compare(bench, "chr20", real, "20")
        own = errors.pop("spoor")
        if errors:
            ratio = own / min(errors.values())
            bench.figure(
                "chr20: switch error over the better peer's", f"{ratio:.2f}", "1.5", ratio <= 1.5
            )
