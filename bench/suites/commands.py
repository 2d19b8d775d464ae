"""Every command that reads genotypes, on every format and kind of data, in about a CPU-minute.

It prints CPU milliseconds, then the cells that cost most against the same command on BCF. A dash is
a refusal. The suite `formats` has the usual formats at three sizes; the commands that read
alignments, annotations or regions have suites of their own.
"""

import sys
from pathlib import Path

from forms import Form, Sample, write_effects, write_forms, write_genes
from harness import ROOT, Bench
from suites.formats import JOBS, Job, print_row, time_cell

HAPLOTYPES, LENGTH = 200, 4_000_000
WORST = 12

# Their time goes on simulating or inferring, so they meet each kind of data in one format.
SLOW = (
    *("scan", "demography", "train", "predict", "audit", "abc", "arg", "clues", "sia"),
    *("polygenic", "phase", "tracts"),
)
KINDS = {"BCF", "BCF, 5% missing", "Unphased", "Counts", "Likelihoods", "Sync"}


def write_eigenstrat(stem: Path, sample: Sample) -> None:
    with open(f"{stem}.geno", "w") as geno, open(f"{stem}.snp", "w") as snp:
        for position, alleles in zip(
            sample.positions, zip(*sample.haplotypes, strict=True), strict=True
        ):
            pairs = zip(alleles[::2], alleles[1::2], strict=True)
            geno.write("".join(str(pair.count("0")) for pair in pairs) + "\n")
            snp.write(f"s{position} 1 {position / 1e8:.8f} {position} A T\n")
    names = (f"pop0_{number} U all\n" for number in range(1, len(sample.haplotypes) // 2 + 1))
    Path(f"{stem}.ind").write_text("".join(names))


def write_more_forms(bench: Bench, sample: Sample) -> dict[str, Form]:
    def made(name: str, *command: object, options: str = "") -> Form:
        bench.time(command, seconds=0)
        return Form(bench.scratch / name, options)

    def sequenced(name: str, *how: object, options: str = "") -> Form:
        maker = [sys.executable, ROOT / "bench" / "make_reads.py", "1.vcf.gz", name]
        return made(name, *maker, "--seed", bench.seed, *how, options=f"{polarised} {options}")

    polarised = f"--ancestral ref --length {LENGTH}"
    model = f"-n {HAPLOTYPES // 2} --length {LENGTH} --ne 10000 -s 0.02 --seed {bench.seed}"
    write_eigenstrat(bench.scratch / "set", sample)
    forms = {
        "Unphased": made("u.bcf", bench.spoor, "sim", *model.split(), "--unphased", "-o", "u.bcf"),
        "EIGENSTRAT": Form(bench.scratch / "set.geno", polarised),
        "Likelihoods": sequenced("reads.vcf"),
        "Beagle": sequenced("reads.beagle"),
        "Sync": sequenced("reads.sync", "--pools", 2, "--depth", 80, options="--pool-size 100"),
    }
    if zstd := bench.peer("zstd"):
        forms["VCF, zstd"] = made("1.vcf.zst", zstd, "-q", "1.vcf")
    if plink2 := bench.peer("plink2"):
        for extension in ("bed", "pgen"):
            convert = [plink2, "--bcf", "1.bcf", f"--make-{extension}", "--out", extension]
            forms[f".{extension}"] = made(f"{extension}.{extension}", *convert, options=polarised)
    return forms


def write_groups(bench: Bench, form: Form) -> None:
    """Four populations, and five dates."""
    names = [form.individual(index) for index in range(HAPLOTYPES // 2)]
    quarters = (f"{name}\t{'ABCD'[index % 4]}\n" for index, name in enumerate(names))
    (bench.scratch / "four.tsv").write_text("".join(quarters))
    dates = (f"{name}\t{20 * (index % 5)}\n" for index, name in enumerate(names))
    (bench.scratch / "dates.tsv").write_text("sample\tgenerations_ago\n" + "".join(dates))


MORE_JOBS = [
    Job("pca"),
    Job("dstat", more="--pops four.tsv --outgroup D"),
    Job("stats --stat d,f_dm,u,q95", more="--pops four.tsv --pop A --vs B,C --outgroup D"),
    Job("series", more="--dates dates.tsv --ne 1e4"),
    Job("finemap", more="-r 1:1500001-2500000"),
    Job("phase", more="-o phased.bcf"),
    Job("tracts", more="--pops four.tsv --pop A --outgroup B --share 0.02 --date 1800"),
]


def time_if_taken(bench: Bench, job: Job, form: Form, sample: Sample) -> str:
    write_groups(bench, form)
    try:
        return time_cell(bench, job, form, sample, seconds=0.03)
    except RuntimeError as failure:
        # A refusal says why.
        return "-" if "spoor" in str(failure).partition("failed: ")[2] else "CRASHED"


def run(bench: Bench) -> None:
    forms, sample = write_forms(bench, HAPLOTYPES, LENGTH)
    forms |= write_more_forms(bench, sample)
    write_genes(bench, LENGTH)
    write_effects(bench, sample)
    print()
    print_row(f"{HAPLOTYPES} haplotypes, {LENGTH // 1_000_000} Mb", forms)
    print(f"|---|{'--:|' * len(forms)}")
    gaps = []
    for job in [*JOBS, *MORE_JOBS]:
        costs = {
            name: time_if_taken(bench, job, form, sample)
            for name, form in forms.items()
            if name in KINDS or not job.title.startswith(SLOW)
        }
        print_row(f"`{job.title}`", (costs.get(name, "") for name in forms))
        taken = {name: int(cost) for name, cost in costs.items() if cost.isdigit()}
        gaps += [(cost / taken.get("BCF", cost), job.title, name) for name, cost in taken.items()]
    print("\n| Job | Measured | | |\n|---|---|---|---|")
    for ratio, title, name in sorted(gaps, reverse=True)[:WORST]:
        bench.figure(f"`{title}`: {name}", f"{ratio:.1f}x its time on BCF")
