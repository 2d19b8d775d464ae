"""The Slurm profile, on a one-node cluster that this check starts on loopback."""

import contextlib
import os
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from running import SIM, SOURCE, assert_as_single_run, require, snakemake

require("snakemake", "slurmctld", "slurmd", "sbatch", "munged", "unshare")
# Slurm listens on the address of the host's name, so the check takes a name of its own.
if len(sys.argv) == 1:
    if subprocess.run(["unshare", "--uts", "true"]).returncode != 0:
        print("skipped: starting Slurm needs root, and a namespace for the host's name")
        sys.exit(77)
    os.execvp("unshare", ["unshare", "--uts", sys.executable, __file__, "renamed"])
socket.sethostname("localhost")

CONFIGURATION = """
ClusterName=check
SlurmctldHost=localhost
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
AuthInfo=socket={state}/munge
SlurmUser=root
StateSaveLocation={state}
SlurmdSpoolDir={state}
SlurmctldPidFile={state}/slurmctld.pid
SlurmdPidFile={state}/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName=localhost CPUs=2 RealMemory=8000
PartitionName=all Nodes=localhost Default=YES
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@contextlib.contextmanager
def daemon(*command):
    with subprocess.Popen(command) as process:
        try:
            yield
        finally:
            process.terminate()


def wait_until(is_ready):
    deadline = time.monotonic() + 60
    while not is_ready():
        assert time.monotonic() < deadline, "Slurm did not start"
        time.sleep(0.2)


with contextlib.ExitStack() as stack:
    state = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    directory = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    (state / "key").write_bytes(os.urandom(128))
    (state / "key").chmod(0o600)
    state.chmod(0o755)
    settings = CONFIGURATION.format(state=state, ports=(free_port(), free_port()))
    (state / "slurm.conf").write_text(settings)
    os.environ["SLURM_CONF"] = str(state / "slurm.conf")
    files = {"socket": "munge", "key-file": "key", "pid-file": "munge.pid", "seed-file": "seed"}
    stack.enter_context(daemon("munged", "-F", *(f"--{k}={state / v}" for k, v in files.items())))
    wait_until((state / "munge").exists)
    stack.enter_context(daemon("slurmctld", "-D"))
    stack.enter_context(daemon("slurmd", "-D"))
    wait_until(lambda: "idle" in subprocess.getoutput("sinfo -h -o %T"))

    jobs = {"a.bcf": SIM, "scan": ["scan", "results/a.bcf"]}
    command = snakemake(
        directory,
        {name: {"command": words} for name, words in jobs.items()},
        "--profile",
        SOURCE / "workflow/slurm",
    )
    subprocess.run([*command, "--retries", "0"], cwd=directory, check=True, timeout=500)
    # Two shards and a merge for each job, and the scan's common work.
    assert subprocess.getoutput("squeue -h -t all -o %T").split() == ["COMPLETED"] * 7
    for name, words in jobs.items():
        assert_as_single_run(directory, name, words)
