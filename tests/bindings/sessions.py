"""What is asked of the Python and R packages alike."""

import os
import pty
import select
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SPOOR = os.environ["SPOOR"]
SOURCE = Path(os.environ["SPOOR_SOURCE"])
# The packages take the library that is built already; install_from_source.py has them build it.
PREBUILT = {**os.environ, "SPOOR_LIBRARY": str(Path(SPOOR).with_name("libspoor_bundled.so"))}

if "SPOOR_SANITIZE:BOOL=ON" in Path(SPOOR).with_name("CMakeCache.txt").read_text():
    print("skipped: Python and R cannot load a sanitized library")
    sys.exit(77)


def run(*words, **options):
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True, **options)
    assert done.returncode == 0, f"{words}:\n{done.stdout}{done.stderr}"
    return done.stdout


def check_interrupt(words):
    """`words` starts an endless job, prints "caught" after Ctrl-C, and then runs another."""
    ours, theirs = pty.openpty()
    with tempfile.TemporaryDirectory() as folder:
        environment = {**os.environ, "TMPDIR": folder}
        session = subprocess.Popen(
            words, cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=theirs, text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )  # fmt: skip
        try:
            shown, deadline = b"", time.monotonic() + 60
            while b"%" not in shown:
                assert time.monotonic() < deadline and session.poll() is None, shown
                shown += os.read(ours, 4096) if select.select([ours], [], [], 0.1)[0] else b""
            session.send_signal(signal.SIGINT)
            printed, _ = session.communicate(timeout=60)
        finally:
            session.kill()
            os.close(ours)
            os.close(theirs)
        assert (session.returncode, printed.split()) == (0, ["caught", "//"]), printed
        assert os.listdir(folder) == []
