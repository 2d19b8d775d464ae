"""`tracts` from a ghost beside hmmix, which needs bcftools and vcftools, on one genome of 40 Mb.

hmmix is trained on one individual. It decodes one in each process, so three are timed for all 50.
"""

import statistics

from harness import Bench, Cost
from suites.tracts import DESIGNS, LENGTH, simulate_genome, write_populations

DECODED = 3


def run_hmmix(bench: Bench, hmmix: str) -> tuple[Cost, float]:
    """Its whole cost, and the CPU seconds before decoding."""
    (bench.scratch / "ancestral.fa").write_text(f">1\n{'A' * LENGTH}\n")
    groups = {name: ",".join(f"{name}_{i + 1}" for i in range(50)) for name in ("AFR", "EUR")}
    genome = "-vcf=genome.bcf -ancestral=ancestral.fa"
    model = "-mutrates=rates.bed -haploid"
    steps = [
        f"create_outgroup -ind={groups['AFR']} {genome} -refgenome=ancestral.fa -out=outgroup.txt",
        "mutation_rate -outgroup=outgroup.txt -out=rates.bed",
        f"create_ingroup -ind={groups['EUR']} {genome} -outgroup=outgroup.txt -out=obs",
        f"train -obs=obs.EUR_1.txt {model} -out=trained.json",
        *(f"decode -obs=obs.EUR_{i + 1}.txt {model} -param=trained.json" for i in range(DECODED)),
    ]
    costs = [bench.time([hmmix, *step.split()], seconds=0) for step in steps]
    before = sum(cost.cpu for cost in costs[:-DECODED])
    cpu = before + 50 * statistics.median(cost.cpu for cost in costs[-DECODED:])
    return Cost(cpu, cpu, max(cost.megabytes for cost in costs)), before


def run(bench: Bench) -> None:
    write_populations(bench)
    simulate_genome(bench, "recent", 0)
    command = f"tracts genome.bcf --pops pops.tsv {DESIGNS['ghost']} -o t.tsv"
    ours = bench.time_spoor(*command.split())
    hmmix = bench.peer("hmmix")
    if hmmix is None:
        bench.figure("`tracts`", f"{ours.cpu:.3g} s, {ours.megabytes:.0f} MB")
        return
    theirs, before = run_hmmix(bench, hmmix)
    bench.ratio("`tracts`", ours, "hmmix (extrapolated)", theirs, 25)
    bench.figure("hmmix before decoding", f"{before:.3g} s")
