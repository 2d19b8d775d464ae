"""What a whole scan costs: against the peers that it replaces, and on two threads."""

import gzip
import shutil

from harness import Bench, Cost

# selscan is given a fifth of the chromosome, and its time is scaled up.
SHARE = 5


def peers_cost(bench: Bench) -> float | None:
    """CPU seconds to run each peer once on `long-neutral`, if all are there."""
    names = ["SweeD", "selscan", "OmegaPlus", "RAiSD", "vcftools", "bcftools"]
    if not all([bench.peer(name) for name in names]):
        return None
    vcf = bench.input("long-neutral")
    with gzip.open(vcf) as packed, open(bench.scratch / "all.vcf", "wb") as plain:
        shutil.copyfileobj(packed, plain)
    part = f"1:1-{50_000_000 // SHARE}"
    bench.time(["bcftools", "view", "-r", part, "-Oz", "-o", "part.vcf.gz", vcf], seconds=0)

    def cost(words: str) -> Cost:
        return bench.time(words.split(), seconds=0)

    # SweeD's time is a fixed part and so much for each point.
    few, more = (cost(f"SweeD -name s{n} -input all.vcf -grid {n}").cpu for n in (50, 300))
    costs = {
        "SweeD": few + (more - few) * (5000 - 50) / 250,
        "selscan": SHARE * cost("selscan --ihs --nsl --pmap --vcf part.vcf.gz --out s").cpu,
        "OmegaPlus": cost(
            "OmegaPlus -name o -input all.vcf -grid 5000 -minwin 1000 -maxwin 100000 -seed 1"
        ).cpu,
        "RAiSD": cost("RAiSD -n r -I all.vcf -f").cpu,
        "vcftools": cost("vcftools --vcf all.vcf --window-pi 50000").cpu,
    }
    bench.figure("its peers", ", ".join(f"{name} {cpu:.3g} s" for name, cpu in costs.items()))
    return sum(costs.values())


def run(bench: Bench) -> None:
    options = ["--ancestral", "ref", "-o", "out"]
    ours = bench.time_spoor("scan", bench.input("long-neutral"), *options)
    verdict = (bench.scratch / "out" / "regions.tsv").read_text().splitlines()[1].split("\t")[8]
    job = f"scan of long-neutral (first region significant: {verdict})"
    bench.figure(job, f"{ours.cpu:.3g} s, {ours.megabytes:.0f} MB", "1 GB", ours.megabytes < 1024)
    if theirs := peers_cost(bench):
        bench.figure(
            "against them all", f"{theirs / ours.cpu:.1f}x", "10x", theirs >= 10 * ours.cpu
        )
    for extra in ([], ["--ranks-only"]):
        one, two = (
            bench.time_spoor("scan", bench.input("long"), *options, *extra, threads=threads).wall
            for threads in (1, 2)
        )
        bench.figure(
            " ".join(["two threads against one, scan of long", *extra]),
            f"{one:.3g} s, {two:.3g} s; {one / two:.2f}x",
            *(("", None) if extra else ("1.7x", one >= 1.7 * two)),
        )
