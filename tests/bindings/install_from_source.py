"""Installs both packages as users do, from a source package and from a git URL, and runs their
examples, mypy and R CMD check. Each of those builds the library, so use ccache, as .ci/run does.
"""

import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

from sessions import PREBUILT, SOURCE, run

EXAMPLES = SOURCE / "examples"
# Each line but the first should be refused.
MISUSES = """import spoor
spoor.ihs("a.vcf", maff=0.1)
spoor.ihs("a.vcf", maf="high")
spoor.ihs("a.vcf", map_unit="miles")
spoor.ihs("a.vcf", trunc_ok=1)
spoor.ihs(None)
spoor.scan("a.vcf").regions.head("three")
spoor.mk("a.fa", summary=True).figure.data
spoor.mk("a.fa").to_csv(nonsense=1)
"""


def check_example(*words, **variables):
    printed = run(*words, EXAMPLES / "sweep.vcf.gz", "region.png", env={**os.environ, **variables})
    start, end = re.search(r"^\d +2 +(\d+) +(\d+) +sweep", printed, re.M).groups()
    assert int(start) < 1_500_000 < int(end), printed
    assert int(re.search(r"is (\d+)% of", printed)[1]) < 50, printed
    assert Path("region.png").stat().st_size > 20_000
    os.remove("region.png")


def check_python(url):
    run(sys.executable, "-m", "venv", "--system-site-packages", "venv")
    python = Path("venv/bin/python").absolute()
    run(python, "-m", "pip", "install", "--no-index", f"git+{url}")
    check_example(python, EXAMPLES / "sweep.py")

    build = "import backend; print(backend.build_sdist('../..'))"
    sdist = run(python, "-c", build, cwd="repository/python").strip()
    run(python, "-m", "pip", "uninstall", "-y", "spoor")
    run(python, "-m", "pip", "install", "--no-index", sdist)
    assert "//" in run(python, "-c", "import spoor; print(spoor.ms(4, 1, '-t', 5))")

    mypy = python, "-m", "mypy", "--strict"
    run(*mypy, "-p", "spoor")
    run(*mypy, EXAMPLES / "sweep.py")
    Path("misuses.py").write_text(MISUSES)
    report = run("sh", "-c", '! "$@"', "sh", *mypy, "misuses.py")
    refused = {int(line) for line in re.findall(r"^misuses.py:(\d+): error", report, re.M)}
    assert refused == set(range(2, MISUSES.count("\n") + 1)), report


def check_r(url):
    os.mkdir("library")
    where = {"R_LIBS": str(Path("library").absolute())}
    install = f"remotes::install_git('{url}', subdir = 'r', dependencies = FALSE)"
    run("Rscript", "-e", install, env={**os.environ, **where})
    check_example("Rscript", EXAMPLES / "sweep.R", **where)

    run("R", "CMD", "build", "repository/r", env=PREBUILT)
    shutil.rmtree("repository")
    # Without the list of CRAN's packages, which it would download.
    Path("profile").write_text("options(repos = character())\n")
    environment = {**os.environ, "R_PROFILE_USER": str(Path("profile").absolute())}
    environment["_R_CHECK_PKG_SIZES_THRESHOLD_"] = "10"  # The library alone is near CRAN's 5 MB.
    report = run("R", "CMD", "check", "--no-manual", *Path().glob("spoor_*.gz"), env=environment)
    assert "Status: OK" in report, report


with tempfile.TemporaryDirectory() as scratch:
    os.chdir(scratch)
    # A repository of the working tree, so that what is not yet committed is tried too.
    run("git", "init", "-q", "repository")
    git = "git", "--git-dir=repository/.git", "-c", "user.name=test", "-c", "user.email=test"
    run(*git, f"--work-tree={SOURCE}", "add", "-A")
    run(*git, f"--work-tree={SOURCE}", "commit", "-qm", "Copy the working tree")
    run("git", "reset", "-q", "--hard", cwd="repository")
    check_python(f"file://{scratch}/repository")
    print("Python: installed from a git URL and a source package; the example runs; types hold")
    check_r(f"file://{scratch}/repository")
    print("R: installed from a git URL and a source package; the example runs; R CMD check passes")
