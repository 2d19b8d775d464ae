"""Every command on every input format, small and large: a table of CPU milliseconds for each size.

The same haplotypes go into each format, so a cell that stands out in its row is a reader's fault,
and a row that stands out between the sizes is a command's. Commands that simulate are given little
to do, and those that infer whole genealogies get the first Mb.
"""

import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from forms import Form, Sample, write_effects, write_forms, write_genes
from harness import ROOT, Bench, Command

SHAPES = {"Small": (50, 1_000_000), "Long": (200, 30_000_000), "Wide": (2_000, 5_000_000)}

VCFS = frozenset({"VCF, bgzip", "VCF", "BCF", "BCF, 5% missing"})
WITH_BASES = VCFS | {".trees", ".haps", "FASTA"}
HAPLOTYPES = WITH_BASES | {"ms"}
ALL = HAPLOTYPES | {"Counts"}

TWO = "--pops pops.tsv --pop A --vs B"
WORLD = "--ne 1e4 --window 10kb"
SLICE = "-r 1:1-1Mb"


@dataclass(frozen=True)
class Job:
    """A row. `more` is the rest of the command, which the table does not show."""

    title: str
    takes: frozenset[str] = HAPLOTYPES
    more: str = ""


JOBS = [
    *(Job(title, ALL) for title in ["sfs", "stats", "clr", "ballermix --grid 1000"]),
    *map(Job, ["stats --stat all", "omega", "mu", "ihs", "nsl", "ihh12", "sds"]),
    Job("ehh", more="--site {site}"),
    Job("xpehh", more=TWO),
    Job("xpnsl", more=TWO),
    Job("hka-windows", more="--pops few.tsv"),
    Job("mk", VCFS, "--genes genes.gff3 --reference reference.fa --outgroup outgroup.fa"),
    Job("scan --ranks-only", ALL, "-o out"),
    Job("scan --effort 0.25", ALL, "--ne 1e4 -o out"),
    Job("demography", ALL),
    Job("train --examples 20", more=f"{WORLD} --classes two --classifier logistic -o sweeps.model"),
    Job("predict", more="--model sweeps.model"),
    Job("audit --examples 20", more="--model sweeps.model --stress none -o out"),
    Job("abc --examples 100", more=f"{WORLD} --site {{site}} --summaries raw --features classic"),
    Job("arg infer", more=f"{SLICE} --ne 1e4 -o inferred.trees"),
    Job("arg thread --draws 1", WITH_BASES, f"{SLICE} --trees 1.trees"),
    Job("arg stats", more=f"{SLICE} --ne 1e4"),
    Job("arg newick", more="--site {site} --ne 1e4"),
    Job("arg tree", more="--site {site} --ne 1e4 -o tree.svg"),
    Job("clues --simulations 0", more="--site {site} --ne 1e4"),
    Job("train --task sia --examples 50", more=f"{WORLD} -o sia.model"),
    Job("sia", more="--site {site} --model sia.model"),
    Job("polygenic", WITH_BASES, "--effects effects.tsv --same-strand --ne 1e4"),
]


def write_populations(bench: Bench, form: Form, sample: Sample) -> None:
    """Two halves; and three individuals, among whom some derived alleles are fixed."""
    names = [form.individual(index) for index in range(len(sample.haplotypes) // 2)]
    halves = (f"{name}\t{'AB'[index % 2]}\n" for index, name in enumerate(names))
    (bench.scratch / "pops.tsv").write_text("".join(halves))
    (bench.scratch / "few.tsv").write_text("\n".join(names[-3:]))


def milliseconds(bench: Bench, command: Command, seconds: float = 0.1) -> str:
    # A second scan into the same directory would only resume the first.
    shutil.rmtree(bench.scratch / "out", ignore_errors=True)
    return f"{1000 * bench.time(command, seconds=0 if 'out' in command else seconds).cpu:.0f}"


def time_cell(bench: Bench, job: Job, form: Form, sample: Sample, seconds: float = 0.1) -> str:
    write_populations(bench, form, sample)
    [site] = sample.common_snps(1)
    words = f"{job.title} {job.more.format(site=site)} {form.options} -t 1 -q".split()
    return milliseconds(bench, [bench.spoor, *words, form.path], seconds)


def print_row(title: str, cells: Iterable[str]) -> None:
    print(f"| {title} | {' | '.join(cells)} |", flush=True)


def time_hka(bench: Bench, forms: dict[str, Form]) -> None:
    """It takes an alignment for each locus."""
    alignment = forms["FASTA"].path
    other = shutil.copy(alignment, alignment.with_stem("2"))
    cost = milliseconds(bench, [bench.spoor, "hka", alignment, other, "--outgroup", 1, "-t", 1])
    print_row("`hka`, two loci", (cost if name == "FASTA" else "" for name in forms))


def build_example(bench: Bench) -> Path | None:
    """examples/diversity.c, against the shared library beside the command."""
    compiler = bench.peer("cc")
    if compiler is None:
        return None
    folder = Path(bench.spoor).parent
    source = [ROOT / "examples" / "diversity.c", f"-I{ROOT / 'include'}"]
    library = [f"-L{folder}", f"-Wl,-rpath,{folder}", "-lspoor"]
    bench.time([compiler, "-O2", *source, *library, "-o", "diversity"], seconds=0)
    return bench.scratch / "diversity"


def run(bench: Bench) -> None:
    example = build_example(bench)
    for shape, (haplotypes, length) in SHAPES.items():
        forms, sample = write_forms(bench, haplotypes, length)
        write_genes(bench, length)
        write_effects(bench, sample)
        print()
        print_row(f"{shape}: {haplotypes:,} haplotypes, {length // 1_000_000} Mb", forms)
        print(f"|---|{'--:|' * len(forms)}")
        for job in JOBS:
            cells = (
                time_cell(bench, job, form, sample) if name in job.takes else ""
                for name, form in forms.items()
            )
            print_row(f"`{job.title}`", cells)
        if "FASTA" in forms:
            time_hka(bench, forms)
        if example is not None:
            cells = (milliseconds(bench, [example, form.path]) for form in forms.values())
            print_row("`examples/diversity.c`", cells)
