"""Scans of many haplotypes and of a long genome, within a limit of memory, and in shards."""

from pathlib import Path

from harness import Bench

MOST_MEGABYTES = 2000
# Haplotypes, bases of a contig, and contigs.
SHAPES = (
    (2_000, 10_000_000, 1),
    (20_000, 10_000_000, 1),
    (200, 500_000, 200),
    (200, 500_000, 2_000),
)
NUM_SHARDS = 4
BIOBANK = (100_000, 20_000_000, 1)
HEAP_MEGABYTES = 512


def simulate(bench: Bench, haplotypes: int, length: int, contigs: int) -> Path:
    path = bench.inputs / f"scale-{haplotypes}x{length}x{contigs}-{bench.seed}.bcf"
    if not path.exists():
        model = ["-n", haplotypes // 2, "--ne", 10_000, "--length", length, "--seed", bench.seed]
        bench.time_spoor("sim", *model, "--replicates", contigs, "-o", path)
    return path


def run(bench: Bench) -> None:
    for haplotypes, length, contigs in SHAPES:
        path = simulate(bench, haplotypes, length, contigs)
        cost = bench.time_spoor("scan", path, "-o", "whole")
        ranks = bench.time_spoor("scan", path, "-o", "whole", "--ranks-only")
        bench.figure(
            f"`scan`, {haplotypes:,} haplotypes, {length * contigs / 1e6:,.0f} Mb in {contigs:,}",
            f"{cost.cpu:.0f} s, {cost.megabytes:.0f} MB; ranks only, {ranks.cpu:.1f} s",
            f"{MOST_MEGABYTES} MB",
            cost.megabytes < MOST_MEGABYTES,
        )
    limited = ["prlimit", f"--data={HEAP_MEGABYTES << 20}", bench.spoor]
    for command in ("scan", "ihs"):
        words = [command, simulate(bench, *BIOBANK), "-o", f"wide.{command}", "-t", 1, "-q"]
        cost = bench.time([*limited, *words], seconds=0)
        bench.figure(
            f"`{command}`, {BIOBANK[0]:,} haplotypes, {BIOBANK[1] / 1e6:.0f} Mb",
            f"{cost.cpu:.0f} s under `ulimit -d` of {HEAP_MEGABYTES} MB",
        )
    scan = [bench.spoor, "scan", simulate(bench, *SHAPES[-1]), "-o", "parts", "-t", 1, "-q"]
    shares = ["common", *(f"{index + 1}/{NUM_SHARDS}" for index in range(NUM_SHARDS))]
    common, *shards = (bench.time([*scan, "--shard", share], seconds=0).cpu for share in shares)
    merge = bench.time_spoor("merge", "parts.shards")
    bench.figure(
        f"`scan`, 200 haplotypes, 1,000 Mb, in {NUM_SHARDS} shards",
        f"{common:.1f} s in common, {min(shards):.1f} to {max(shards):.1f} s each, "
        f"and {merge.cpu:.1f} s to merge",
    )
