"""Builds the package for pip (PEP 517).

It needs only the standard library, so an isolated build downloads nothing and works on a cluster's
closed nodes too.
"""

import base64
import hashlib
import re
import shutil
import subprocess
import sysconfig
import tarfile
import tempfile
import zipfile
from pathlib import Path

from generate import write_commands

ROOT = Path(__file__).resolve().parent.parent
LIBRARY = ROOT / "packaging" / "library"
VERSION = re.findall(r"project\(spoor VERSION (\S+)", (LIBRARY / "CMakeLists.txt").read_text())[0]
NAME = f"spoor-{VERSION}"
# The library is called through ctypes, so one wheel serves every version of Python.
TAG = "py3-none-" + sysconfig.get_platform().replace("-", "_")
METADATA = f"""\
Metadata-Version: 2.2
Name: spoor
Version: {VERSION}
Summary: Find natural selection in population-genomic data
Classifier: License :: OSI Approved :: GNU General Public License v3 (GPLv3)
Classifier: Operating System :: POSIX :: Linux
Classifier: Typing :: Typed
Requires-Python: >=3.10
Requires-Dist: numpy>=1.24
Requires-Dist: pandas>=1.5
"""
WHEEL = f"Wheel-Version: 1.0\nGenerator: spoor\nRoot-Is-Purelib: false\nTag: {TAG}\n"


def prepare_metadata_for_build_wheel(
    metadata_directory: str, config_settings: object = None
) -> str:
    """Lets pip look for numpy and pandas before it spends minutes on the library."""
    folder = Path(metadata_directory, f"{NAME}.dist-info")
    folder.mkdir()
    (folder / "METADATA").write_text(METADATA)
    (folder / "WHEEL").write_text(WHEEL)
    shutil.copy(LIBRARY / "LICENSE", folder)
    return folder.name


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: str | None = None
) -> str:
    with tempfile.TemporaryDirectory() as stage:
        package = Path(stage, "spoor")
        shutil.copytree(
            ROOT / "python/spoor", package, ignore=shutil.ignore_patterns("__pycache__")
        )
        library = package / "libspoor_bundled.so"
        subprocess.run(["sh", LIBRARY / "build.sh", library], check=True)
        write_commands(library, package / "_commands.py")
        record = f"{prepare_metadata_for_build_wheel(stage)}/RECORD"
        path = Path(wheel_directory, f"{NAME}-{TAG}.whl")
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as wheel:
            lines = []
            for file in sorted(Path(stage).glob("*/*")):
                name, content = file.relative_to(stage), file.read_bytes()
                digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=")
                lines.append(f"{name},sha256={digest.decode()},{len(content)}\n")
                wheel.write(file, name)
            wheel.writestr(record, "".join(lines) + f"{record},,\n")
    return path.name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    path = Path(sdist_directory, f"{NAME}.tar.gz")
    with (
        tarfile.open(path, "w:gz", dereference=True) as sdist,
        tempfile.TemporaryDirectory() as stage,
    ):
        for part in ("pyproject.toml", "python", "packaging/library"):
            sdist.add(ROOT / part, f"{NAME}/{part}", filter=_without_caches)
        folder = Path(stage, prepare_metadata_for_build_wheel(stage))
        sdist.add(folder / "METADATA", f"{NAME}/PKG-INFO")
    return path.name


def _without_caches(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
    return None if member.name.endswith("__pycache__") else member
