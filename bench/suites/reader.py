"""The reader: rows as GATK writes them against plink2, the cost of each format, and awkward
shapes of input.

`sfs` does next to nothing beyond reading, so its time is the reader's.
"""

import gzip
import random
import shutil
import subprocess
from itertools import groupby
from pathlib import Path

from harness import Bench

MISSING = 0.05
DISTINCT_CALLS = 20_000
GATK_HEADER = "".join(
    f'##FORMAT=<ID={key},Number={number},Type=Integer,Description="{key}">\n'
    for key, number in [("AD", "R"), ("DP", "1"), ("GQ", "1"), ("PL", "G")]
)


def gatk_call(dosage: int, rng: random.Random) -> str:
    """GT:AD:DP:GQ:PL at about 30x."""
    depth = max(1, round(rng.gauss(30, 8)))
    alt = [0, rng.getrandbits(depth).bit_count(), depth][dosage]
    noise = rng.uniform(28, 42)
    likelihoods = [
        (0, 3 * depth, noise * depth),
        (noise * alt, 0, noise * (depth - alt)),
        (noise * depth, 3 * depth, 0),
    ][dosage]
    scores = [round(value) for value in likelihoods]
    genotype = ["0/0", "0/1", "1/1"][dosage]
    quality = min(99, sorted(scores)[1])
    return f"{genotype}:{depth - alt},{alt}:{depth}:{quality}:{','.join(map(str, scores))}"


def write_gatk(source: Path, path: Path, seed: int) -> None:
    """The genotypes of `source`, unphased, with 5% of them missing."""
    rng = random.Random(seed)
    pools = [
        [
            "./.:0,0:0:.:0,0,0" if rng.random() < MISSING else gatk_call(dosage, rng)
            for _ in range(DISTINCT_CALLS)
        ]
        for dosage in range(3)
    ]
    pool_of = {"0|0": pools[0], "0|1": pools[1], "1|0": pools[1], "1|1": pools[2]}
    with gzip.open(source, "rt") as lines, path.open("w") as out:
        for line in lines:
            if line.startswith("#"):
                out.write(GATK_HEADER + line if line.startswith("#CHROM") else line)
                continue
            fields = line.split()
            calls = [rng.choice(pool_of[call]) for call in fields[9:]]
            out.write("\t".join([*fields[:8], "GT:AD:DP:GQ:PL", *calls]) + "\n")


def gatk_input(bench: Bench, name: str) -> Path:
    path = bench.inputs / f"{name}-gatk.vcf.gz"
    if not path.exists():
        write_gatk(bench.input(name), path.with_suffix(""), bench.seed)
        subprocess.run(["bgzip", "-f", path.with_suffix("")], check=True)
    return path


def time_gatk(bench: Bench, name: str) -> None:
    vcf = gatk_input(bench, name)
    job = f"Reading GATK rows, {name}"
    ours = bench.time_spoor("sfs", vcf)
    if plink2 := bench.peer("plink2"):
        theirs = bench.time([plink2, "--vcf", vcf, "--threads", 1, "--freq"], seconds=3)
        bench.ratio(job, ours, "plink2", theirs, 2)
    floor = bench.time(["bgzip", "-dc", vcf])
    bench.figure(f"{job}: inflating alone", f"bgzip -dc {floor.cpu:.3g} s")


def time_reading(bench: Bench, job: str, *arguments: object) -> None:
    cost = bench.time_spoor("sfs", *arguments)
    bench.figure(job, f"{cost.cpu:.3g} s, {cost.megabytes:.0f} MB")


def time_formats(bench: Bench, name: str) -> None:
    vcf = bench.input(name)
    plain = bench.scratch / "plain.vcf"
    bench.time(["bgzip", "-dc", vcf], seconds=0, stdout=plain)
    bench.time(["gzip", "-kf", plain], seconds=0)
    forms: dict[str, list[object]] = {
        "VCF, bgzip": [vcf],
        "VCF, gzip": [f"{plain}.gz"],
        "VCF, plain": [plain],
        "ms output": [bench.input(name, "ms"), "--length", "50Mb"],
        ".trees": [bench.input(name, "trees")],
    }
    if bcftools := bench.peer("bcftools"):
        bench.time([bcftools, "view", "-Ob", "-o", "binary.bcf", vcf], seconds=0)
        bench.time([bcftools, "convert", "--hapsample", "oxford", vcf], seconds=0)
        forms |= {"BCF": ["binary.bcf"], "Oxford haplotypes, gzip": ["oxford.hap.gz"]}
    floor = bench.time(["bgzip", "-dc", vcf])
    bench.figure(f"Inflating {name}", f"bgzip -dc {floor.cpu:.3g} s")
    for form, arguments in forms.items():
        time_reading(bench, f"Reading {name} as {form}", *arguments)


def simulate(bench: Bench, name: str, options: str) -> str:
    model = f"{options} --ne 1e4 --seed {bench.seed} -q -o {name}"
    bench.time([bench.spoor, "sim", *model.split()], seconds=0)
    return name


def time_many_contigs(bench: Bench) -> None:
    for count in 10_000, 100_000:
        options = f"-n 100 --length 2kb --replicates {count} --missing-rate {MISSING}"
        job = f"{count:,} contigs of 2 kb, 200 haplotypes, with missing calls"
        time_reading(bench, job, simulate(bench, "contigs.bcf", options))


def time_many_files(bench: Bench, name: str) -> None:
    with gzip.open(bench.input(name), "rt") as lines:
        header, records = (list(part) for _, part in groupby(lines, lambda line: line[0] == "#"))
    for count in 100, 1_000:
        parts = [bench.scratch / f"{number}.vcf" for number in range(count)]
        size = len(records) // count + 1
        for number, part in enumerate(parts):
            part.write_text("".join(header + records[number * size : (number + 1) * size]))
        time_reading(bench, f"{name} as {count:,} plain VCFs", *parts)


def time_region(bench: Bench, name: str) -> None:
    unindexed = shutil.copy(bench.input(name), bench.scratch / "unindexed.vcf.gz")
    forms = {
        "VCF, bgzip, indexed": bench.input(name),
        "VCF, bgzip": unindexed,
        ".trees": bench.input(name, "trees"),
    }
    for form, path in forms.items():
        time_reading(bench, f"1 Mb of {name} as {form}", path, "-r", "1:20Mb-21Mb")


def time_wide(bench: Bench) -> None:
    individuals = [f"pop0_{number + 1}" for number in range(10_000)]
    (bench.scratch / "some.txt").write_text("\n".join(individuals[::200]))
    rows = (f"{name}\tP{number % 26}\n" for number, name in enumerate(individuals))
    (bench.scratch / "pops.tsv").write_text("".join(rows))
    model = f"-n {len(individuals)} --length 2Mb"
    job = "20,000 haplotypes, 2 Mb"
    for extension in "vcf.gz", "trees", "bcf":
        time_reading(bench, f"{job} as .{extension}", simulate(bench, f"wide.{extension}", model))
    time_reading(bench, f"{job}: 50 individuals of the BCF", "wide.bcf", "--pops", "some.txt")
    time_reading(bench, f"{job}: 26 interleaved populations", "wide.bcf", "--pops", "pops.tsv")
    rough = simulate(bench, "rough.bcf", f"{model} --unphased --missing-rate {MISSING}")
    time_reading(bench, f"{job}: unphased BCF with missing calls", rough)


def run(bench: Bench) -> None:
    for name in "medium", "wide":
        time_gatk(bench, name)
    time_formats(bench, "long")
    time_region(bench, "long")
    time_many_files(bench, "long")
    time_many_contigs(bench)
    time_wide(bench)
