"""`phase` beside Beagle and SHAPEIT4: switch errors and time, on simulated and real haplotypes."""

import subprocess
from pathlib import Path

import numpy as np
from harness import Bench, Cost
from numpy.typing import NDArray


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
        measured = f"{errors[name]:.3%}; {switch_error(truth, found, 1):.3%}; {costs[name].cpu:.3g} s, {costs[name].megabytes:.0f} MB"
        bench.figure(f"{job}, {name}: switch error without singletons; with them; cost", measured)
    return errors, costs


def run(bench: Bench) -> None:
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
