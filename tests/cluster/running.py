"""What the checks of the workflow share."""

import filecmp
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

SPOOR = os.environ["SPOOR"]
SOURCE = Path(os.environ["SPOOR_SOURCE"])
SNAKEFILE = SOURCE / "workflow/Snakefile"
SIM = ["sim", "-n", "10", "--ne", "1e4", "--length", "200kb", "--replicates", "3"]


def require(*programs):
    for program in programs:
        if shutil.which(program) is None:
            print(f"skipped: no {program} on PATH")
            sys.exit(77)


def snakemake(directory, jobs, *options):
    """The command that runs these jobs, two shards each."""
    (directory / "jobs.json").write_text(json.dumps({"spoor": SPOOR, "shards": 2, "jobs": jobs}))
    return ["snakemake", "-s", SNAKEFILE, "--configfile", "jobs.json", *options]


def assert_as_single_run(directory, name, command):
    single = directory / f"single-{name}"
    environment = {**os.environ, "SPOOR_ISA": "avx2"}
    subprocess.run(
        [SPOOR, *command, "-q", "-o", single], cwd=directory, env=environment, check=True
    )
    merged = directory / "results" / name
    if single.is_dir():
        subprocess.run(["diff", "-r", single, merged], check=True)
    else:
        assert filecmp.cmp(single, merged, shallow=False), name
