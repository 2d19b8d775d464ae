"""How often the first peak of a short scan is at the sweep, against each single method."""

import sys

import numpy as np
from harness import ROOT, Bench
from scans import METHODS, scan_all

SEEDS, SITE, NEAR = 20, 500_000, 100_000


def run(bench: Bench) -> None:
    totals = dict.fromkeys(["scan", *METHODS], 0)
    for name in ("small", "partial"):
        jobs = []
        for seed in range(100 * bench.seed + 1, 100 * bench.seed + 1 + SEEDS):
            path = bench.inputs / f"seed-{seed}" / f"{name}.vcf.gz"
            if not path.exists():
                maker = ROOT / "bench" / "make_inputs.py"
                bench.time([sys.executable, maker, path.parent, "--seed", seed, name], seconds=0)
            jobs.append([path, "--ancestral", "ref"])
        hits = dict.fromkeys(totals, 0)
        for scan in scan_all(bench.spoor, bench.scratch, jobs):
            hits["scan"] += abs(int(scan.regions[0]["peak"]) - SITE) <= NEAR
            for method, sign in METHODS.items():
                peak = scan.middles()[np.argmax(scan.track(method, sign))]
                hits[method] += int(abs(peak - SITE) <= NEAR)
        bench.figure(f"first peak within 100 kb, `{name}`, of {SEEDS}", describe(hits))
        totals = {method: totals[method] + hits[method] for method in totals}
    best = max(totals[method] for method in METHODS)
    bench.figure("both together", describe(totals), "above every method", totals["scan"] > best)


def describe(hits: dict[str, int]) -> str:
    return ", ".join(f"{name} {hits[name]}" for name in sorted(hits, key=lambda name: -hits[name]))
