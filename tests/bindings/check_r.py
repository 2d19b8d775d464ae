"""Installs the R package outside the checkout, and runs its tests in package.R."""

import os
import shutil
import sys
import tempfile

from sessions import PREBUILT, SOURCE, check_interrupt, run

INTERRUPTED = """
tryCatch(
  spoor::sim(samples = 4, ne = 1e4, length = "20kb", replicates = 1e9, output = "endless.ms"),
  interrupt = function(condition) cat("caught", spoor::ms(4, 1, "-t", 5)[4])
)
"""

if shutil.which("Rscript") is None:
    print("skipped: no Rscript on PATH")
    sys.exit(77)
with tempfile.TemporaryDirectory() as scratch:
    os.chdir(scratch)
    shutil.copytree(SOURCE / "r", "r", ignore=shutil.ignore_patterns("*.o", "*.so"))
    run("R", "CMD", "INSTALL", "--library=.", "r", env=PREBUILT)
    os.environ["R_LIBS"] = scratch
    os.mkdir("work")
    print(run("Rscript", SOURCE / "tests/bindings/package.R", cwd="work"))
    with open("interrupted.R", "w") as script:
        script.write(INTERRUPTED)
    check_interrupt(["Rscript", f"{scratch}/interrupted.R"])
