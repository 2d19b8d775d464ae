"""Every method on every input format, small and large: a table of CPU milliseconds for each size.

The same haplotypes go into each format, so a cell that stands out in its row is a reader's fault,
and a row that stands out between the sizes is a method's.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from harness import Bench

SHAPES = {"Small": (50, 1_000_000), "Long": (200, 30_000_000), "Wide": (2_000, 5_000_000)}
LARGEST_ALIGNMENT = 100_000_000
FROM_COUNTS = ["sfs", "stats", "clr", "ballermix --grid 1000"]
FROM_HAPLOTYPES = ["stats --stat all", "omega", "mu", "ihs", "nsl", "ihh12", "ehh", "sds"]
FROM_TWO_POPULATIONS = ["xpehh", "xpnsl"]
FROM_TREES = ["arg stats"]


@dataclass(frozen=True)
class Form:
    """A file, what it takes to read it, and what its individuals are called."""

    path: Path
    options: str = ""
    prefix: str = "pop0_"
    first_number: int = 1
    methods: Sequence[str] = (*FROM_COUNTS, *FROM_HAPLOTYPES, *FROM_TWO_POPULATIONS)


def read_ms(path: Path, length: int) -> tuple[list[int], list[str]]:
    """The positions and the haplotypes."""
    line, *haplotypes = path.read_text().partition("positions:")[2].strip().splitlines()
    return [int(float(word) * length) + 1 for word in line.split()], haplotypes


def write_tables(stem: Path, positions: list[int], haplotypes: list[str]) -> None:
    """Oxford haplotypes and SweepFinder's counts."""
    with open(f"{stem}.haps", "w") as haps, open(f"{stem}.counts", "w") as counts:
        counts.write("position\tx\tn\tfolded\n")
        for position, alleles in zip(positions, zip(*haplotypes, strict=True), strict=True):
            haps.write(f"1 . {position} A T {' '.join(alleles)}\n")
            counts.write(f"{position}\t{alleles.count('1')}\t{len(alleles)}\t0\n")


def write_fasta(path: Path, positions: list[int], haplotypes: list[str], length: int) -> None:
    with path.open("wb") as out:
        for number, haplotype in enumerate(haplotypes, 1):
            bases = bytearray(b"A" * length)
            for derived in re.finditer("1", haplotype):
                bases[positions[derived.start()] - 1] = ord("T")
            out.write(b">%d\n%s\n" % (number, b"\n".join(re.findall(b".{1,60}", bases))))


def find_common_snp(positions: list[int], haplotypes: list[str]) -> int:
    for site in range(len(positions) // 3, len(positions)):
        if 0.3 < sum(haplotype[site] == "1" for haplotype in haplotypes) / len(haplotypes) < 0.7:
            return positions[site]
    raise RuntimeError("no common SNP")


def write_forms(bench: Bench, haplotypes: int, length: int) -> tuple[dict[str, Form], int]:
    """Also returns the position of a common SNP."""

    def simulate(name: str, *options: object) -> Path:
        model = f"-n {haplotypes // 2} --length {length} --ne 10000 -s 0.02 --seed {bench.seed}"
        bench.time([bench.spoor, "sim", *model.split(), *options, "-o", name], seconds=0)
        return bench.scratch / name

    ms = simulate("data.ms")
    positions, rows = read_ms(ms, length)
    stem = ms.with_suffix("")
    write_tables(stem, positions, rows)
    forms = {
        "VCF, bgzip": Form(simulate("data.vcf.gz")),
        "VCF": Form(simulate("data.vcf")),
        "BCF": Form(simulate("data.bcf")),
        "BCF, 5% missing": Form(simulate("gaps.bcf", "--missing-rate", 0.05)),
        "ms": Form(ms, prefix=""),
        ".trees": Form(simulate("data.trees"), "", "tsk_", 0, [*Form.methods, *FROM_TREES]),
        ".haps": Form(stem.with_suffix(".haps"), f"--ancestral ref --length {length}", ""),
        "Counts": Form(stem.with_suffix(".counts"), f"--length {length}", methods=FROM_COUNTS),
    }
    if haplotypes * length <= LARGEST_ALIGNMENT:
        write_fasta(stem.with_suffix(".fa"), positions, rows, length)
        forms["FASTA"] = Form(stem.with_suffix(".fa"), "--ancestral ref", "")
    return forms, find_common_snp(positions, rows)


def time_cell(bench: Bench, method: str, form: Form, individuals: int, site: int) -> str:
    if method not in form.methods:
        return ""
    words = f"{method} {form.options} -t 1 -q"
    if method == "ehh":
        words += f" --site {site}"
    if method in FROM_TWO_POPULATIONS:
        names = (f"{form.prefix}{form.first_number + index}" for index in range(individuals))
        halves = (f"{name}\t{'AB'[index % 2]}\n" for index, name in enumerate(names))
        (bench.scratch / "pops.tsv").write_text("".join(halves))
        words += " --pops pops.tsv --pop A --vs B"
    return f"{1000 * bench.time([bench.spoor, *words.split(), form.path], seconds=0.1).cpu:.0f}"


def run(bench: Bench) -> None:
    for shape, (haplotypes, length) in SHAPES.items():
        forms, site = write_forms(bench, haplotypes, length)
        title = f"{shape}: {haplotypes:,} haplotypes, {length // 1_000_000} Mb"
        print(f"\n| {title} | {' | '.join(forms)} |\n|---|{'--:|' * len(forms)}")
        for method in forms[".trees"].methods:
            row = (time_cell(bench, method, form, haplotypes // 2, site) for form in forms.values())
            print(f"| `{method}` | {' | '.join(row)} |", flush=True)
