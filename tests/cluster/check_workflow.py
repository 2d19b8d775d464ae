"""The workflow on one machine: killed midway, it does only what is missing, to the same bytes.

It also runs again what a changed file or a deleted result has outdated.
"""

import os
import re
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path

from running import SIM, SNAKEFILE, SOURCE, SPOOR, assert_as_single_run, require, snakemake

require("snakemake")
POPULATION = "a b;$(touch${IFS}ran)`touch ran`'\"{threads}"
SLOW = ["sim", "-n", "10", "--ne", "500", "--length", "1Mb", "--forward", "--replicates", "60"]
SCAN = ["scan", "results/small.bcf", "--pops", "odd {name}.tsv", "--pop", POPULATION]
JOBS = {"small.bcf": SIM, "scan": SCAN, "slow.ms": SLOW}


def kill_midway(command, directory):
    """Kills everything once one shard of the slow job is done and the other has begun."""
    shards = directory / "results/slow.ms.shards"
    run = subprocess.Popen(command, cwd=directory, start_new_session=True)
    while not (any(shards.glob("*.shard")) and any(shards.glob("*.unfinished"))):
        assert run.poll() is None, "the workflow ended before it could be killed"
        time.sleep(0.005)
    while next(shards.glob("*.unfinished")).stat().st_size < 2000:
        time.sleep(0.005)
    os.killpg(run.pid, signal.SIGKILL)
    run.wait()
    return next(shards.glob("*.shard"))


with tempfile.TemporaryDirectory() as scratch:
    directory = Path(scratch)
    (directory / "odd {name}.tsv").write_text(
        "".join(f"pop0_{i + 1}\t{POPULATION}\n" for i in range(10))
    )
    jobs = {name: {"command": command} for name, command in JOBS.items()}
    command = snakemake(directory, jobs, "--cores", "1", "--nolock", "--rerun-incomplete", "-q")
    finished = kill_midway(command, directory)
    made = finished.stat().st_mtime_ns
    subprocess.run(command, cwd=directory, check=True)

    assert finished.stat().st_mtime_ns == made
    logs = "".join(log.read_text() for log in directory.glob("logs/slow.ms.*-of-2.log"))
    assert logs.count("resumed from an earlier run") == 1, logs
    reading = [log.name for log in directory.glob("logs/scan.*") if "records" in log.read_text()]
    assert reading == ["scan.common.log"], reading
    for name, words in JOBS.items():
        assert_as_single_run(directory, name, words)
    assert not (directory / "ran").exists()

with tempfile.TemporaryDirectory() as scratch:
    directory = Path(scratch)
    jobs = {
        "sim.trees": {"command": SIM, "shards": 1},
        "scan": {"command": "scan ./results/sim.2.trees --pops a.txt,b.txt --pop a", "shards": 1},
    }
    command = snakemake(directory, jobs, "--cores", "1", "-q")

    def haplotypes_scanned():
        subprocess.run(command, cwd=directory, check=True)
        record = (directory / "results/scan/run.json").read_text()
        return int(re.search(r'"haplotypes": (\d+)', record)[1])

    (directory / "a.txt").write_text("tsk_1\ntsk_2\ntsk_3\n")
    (directory / "b.txt").write_text("tsk_8\ntsk_9\n")
    assert haplotypes_scanned() == 6
    (directory / "a.txt").write_text("tsk_1\ntsk_2\ntsk_3\ntsk_4\n")
    assert haplotypes_scanned() == 8
    simulated = (directory / "results/sim.2.trees").stat().st_mtime_ns
    shutil.rmtree(directory / "results/scan")
    assert haplotypes_scanned() == 8
    assert (directory / "results/sim.2.trees").stat().st_mtime_ns == simulated

with tempfile.TemporaryDirectory() as scratch:
    directory = Path(scratch)
    commands = {
        "a.vcf": [*SIM, "--save-demes", "results/history.yaml"],
        "phased.bcf": ["phase", "results/a.vcf"],
        "clr.tsv": ["clr", "results/phased.bcf", "--demes=results/history.yaml", "--grid", "3"],
        "map.tsv": ["finemap", "results/phased.bcf", "-r", "1", "--summary", "sweeps.tsv"],
        "s.tsv": ["clues", "results/a.vcf", "-r", "1:1-3kb", "--simulations=0", "--plot", "s.svg"],
    }
    command = snakemake(
        directory, {name: {"command": words} for name, words in commands.items()}, "--cores", "1"
    )
    subprocess.run([*command, "-q"], cwd=directory, check=True)
    again = subprocess.run(command, cwd=directory, check=True, capture_output=True, text=True)
    assert "Nothing to be done" in again.stderr, again.stderr
    for name in ("phased.bcf", "clr.tsv", "map.tsv", "s.tsv"):
        assert_as_single_run(directory, name, commands[name])
    assert (directory / "results/s.tsv.shards/common.history-1").exists()

# The workflow's lists must keep up with the commands that take --shard, and with the outputs.
listing = subprocess.getoutput(f"{SPOOR} --help")
sharded = {
    name
    for name in re.findall(r"^  (\w[\w-]*(?: \w+)?)  +[A-Za-z]", listing, re.MULTILINE)
    if "\n  --shard I/N " in subprocess.getoutput(f"{SPOOR} {name} --help")
}
lists = re.findall(r"^(?:WITH_COMMON_WORK|SHARDED) = [^]]*", SNAKEFILE.read_text(), re.MULTILINE)
assert sharded == set(re.findall(r'"(.+?)"', " ".join(lists))), sharded
for source in SOURCE.glob("src/**/*.c"):
    for option in re.findall(r'\{"([\w-]+)", SPOOR_OPTION_OUTPUT', source.read_text()):
        is_listed = f'"--{option}",' in SNAKEFILE.read_text()
        assert is_listed or option.startswith("save-") or option == "output", option
