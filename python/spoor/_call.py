"""One call of a command: from Python's values to a job, and from that to Python's values."""

import math
import os
import shutil
import sys
import tempfile
import time
import weakref
from collections.abc import Iterable, Iterator, Mapping
from ctypes import c_void_p
from numbers import Real
from pathlib import Path
from typing import Any, Protocol, SupportsFloat, TypeAlias, TypeGuard, runtime_checkable

import numpy as np
import pandas as pd

from ._arrays import Genotypes, as_struct
from ._errors import UsageError
from ._library import News, checked, decode, library
from ._results import Figure, Result, Scan
from ._tables import tables_of
from ._wording import python_name, with_keywords


@runtime_checkable
class TreeSequence(Protocol):
    """tskit's."""

    @property
    def num_trees(self) -> int: ...

    def dump(self, path: str, /) -> None: ...


StrPath: TypeAlias = str | os.PathLike[str]
Value: TypeAlias = StrPath | SupportsFloat | pd.DataFrame | TreeSequence
Input: TypeAlias = Value | Genotypes | Scan

TEMPORARY_OUTPUTS = {"directory": "scan", "figure": "figure.png", "text": "text"}


class Job:
    def __init__(self, command: str) -> None:
        self.handle = c_void_p()
        self.borrowed: list[object] = []
        self.scratch: Path | None = None
        self.num_saved = 0
        checked(library.spoor_job_create, command.encode(), self.handle)

    def close(self) -> None:
        """Cancels the job if it is still running, as after Ctrl-C."""
        try:
            library.spoor_job_free(self.handle)
        finally:
            if self.scratch is not None:
                shutil.rmtree(self.scratch, ignore_errors=True)

    def temporary(self, name: str) -> Path:
        self.scratch = self.scratch or Path(tempfile.mkdtemp(prefix="spoor-"))
        return self.scratch / name

    def save(self, value: pd.DataFrame | TreeSequence, name: str) -> Path:
        """For what the library reads only from files."""
        self.num_saved += 1
        if not isinstance(value, pd.DataFrame):
            path = self.temporary(f"{name}-{self.num_saved}.trees")
            value.dump(str(path))
            return path
        path = self.temporary(f"{name}-{self.num_saved}.tsv")
        index = value.index.names
        is_column = any(index) and set(index).isdisjoint(value.columns)
        value.to_csv(path, sep="\t", na_rep="NA", index=is_column)
        return path

    def word(self, value: object, name: str) -> bytes:
        """`value` as on a command line."""
        if isinstance(value, Scan):
            if value.directory is None:
                raise UsageError("this scan was merged without `output`; name its directory")
            self.borrowed.append(value)
            value = value.directory
        elif isinstance(value, pd.DataFrame | TreeSequence):
            value = self.save(value, name)
        elif isinstance(value, Real) and not isinstance(value, bool):
            if math.isnan(value):
                raise UsageError(f"`{name}` is NaN")
            value = str(value).removesuffix(".0")
        if not isinstance(value, str | bytes | os.PathLike):
            raise TypeError(f"`{name}` cannot take a value of type {type(value).__name__}")
        word = os.fsencode(value)
        if b"\0" in word:
            raise UsageError(f"`{name}` has a null character")
        return os.path.expanduser(word) if word.startswith(b"~/") else word

    def add_inputs(self, inputs: Iterable[object]) -> None:
        for given in inputs:
            if isinstance(given, Genotypes):
                arrays = as_struct(given)
                self.borrowed += [given, arrays]
                checked(library.spoor_job_add_arrays, self.handle, arrays)
            elif len(getattr(given, "shape", ())) > 1 and not isinstance(given, pd.DataFrame):
                raise TypeError(
                    "give an array its positions with spoor.haplotypes, spoor.genotypes or "
                    "spoor.dosages"
                )
            elif is_list(given):
                self.add_inputs(given)
            else:
                checked(library.spoor_job_add_input, self.handle, self.word(given, "input"))

    def set(self, option: str, kind: str, value: object) -> None:
        name = python_name(option)
        words: list[bytes | None] = [None]
        if kind == "flag":
            if value is not True:
                raise TypeError(f"`{name}` is True or False, not {value!r}")
        elif kind == "list" and is_list(value):
            if not (words := [self.word(item, name) for item in value]):
                raise UsageError(f"`{name}` is empty")
        else:
            words = [self.word(value, name)]
        for word in words:
            checked(library.spoor_job_set, self.handle, option.encode(), word)

    def run(self) -> None:
        """The job has a thread of its own, so this one is free to take Ctrl-C."""
        checked(library.spoor_job_start, self.handle)
        news, console = News(), Console()
        try:
            while not news.finished:
                try:
                    checked(library.spoor_job_wait, self.handle, 0.1, news)
                finally:
                    console.show(decode(news.notes or b""), decode(news.progress or b""))
        finally:
            console.show("", "")


class Console:
    """Notes on standard error, and below them a line of progress if someone is watching."""

    def __init__(self) -> None:
        self.line = ""
        self.start = time.monotonic()

    def show(self, notes: str, progress: str) -> None:
        is_watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        is_due = progress and is_watched and time.monotonic() > self.start + 0.5
        line = f"spoor: {progress}" if is_due else ""
        if (notes or line != self.line) and sys.stderr is not None:
            text = f"\r{' ' * len(self.line)}\r" if self.line else ""
            text += "".join(f"spoor: {with_keywords(note)}\n" for note in notes.splitlines())
            print(text + line, end="", file=sys.stderr, flush=True)
            self.line = line


def is_list(value: object) -> TypeGuard[Iterable[object]]:
    return isinstance(value, Iterable) and not isinstance(
        value, str | bytes | Mapping | pd.DataFrame
    )


def given_options(options: list[tuple[str, str, Any]]) -> Iterator[tuple[str, str, Any]]:
    for option, kind, value in options:
        value = bool(value) if isinstance(value, np.bool_) else value
        if value is not None and (value is not False or kind not in ("flag", "table", "figure")):
            yield option, kind, value


def read_figure(path: Path) -> Figure:
    return Figure(path.read_bytes(), path.suffix[1:].lower())


def call(
    command: str, product: str, inputs: Iterable[object], options: list[tuple[str, str, Any]]
) -> Any:  # noqa: ANN401 (each command's function states its own)
    """`product` and each option's kind are as spoor_describe gives them."""
    job = Job(command)
    try:
        job.add_inputs(inputs)
        named, figure, has_several, is_shard = None, None, False, False
        for option, kind, value in given_options(options):
            is_returned = value is True and kind in ("table", "figure")
            if is_returned and kind == "table":
                checked(library.spoor_job_keep, job.handle, option.encode())
            elif is_returned:
                job.set(option, kind, figure := job.temporary("figure.png"))
            else:
                job.set(option, kind, value)
            if option == "output":
                named = Path(os.fsdecode(job.word(value, option))).absolute()
            has_several |= is_returned
            is_shard |= option == "shard"
        output = named
        if named is None and product in TEMPORARY_OUTPUTS and not is_shard:
            job.set("output", "output", output := job.temporary(TEMPORARY_OUTPUTS[product]))
        job.run()
        tables = tables_of(job.handle)

        if "regions" in tables:
            scan = Scan(tables, output)
            if named is None and job.scratch is not None:
                weakref.finalize(scan, shutil.rmtree, job.scratch, ignore_errors=True)
                job.scratch = None
            return scan
        if has_several:
            return Result(tables, read_figure(figure) if figure and figure.exists() else None)
        if output is not None and product == "figure":
            return read_figure(output)
        if output is not None and named is None and product == "text":
            return output.read_text()
        return tables.get("table", named)
    finally:
        job.close()
