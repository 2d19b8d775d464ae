"""Writes a typed, documented function for each command that the library describes."""

import ctypes
import runpy
import textwrap
from pathlib import Path

Row = dict[str, str]

# The package itself cannot be imported while it is being built.
_wording = runpy.run_path(str(Path(__file__).parent / "spoor" / "_wording.py"))
python_name, with_keywords = _wording["python_name"], _wording["with_keywords"]

HEAD = '''"""The commands of spoor. Generated from the library's description of them."""

# mypy: disable-error-code="overload-overlap"
from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal, SupportsFloat, overload

from pandas import DataFrame

from ._call import Input, StrPath, Value, call
from ._results import Figure, Result, Scan
'''
TYPES = {
    "integer": "SupportsFloat | str",
    "real": "SupportsFloat",
    "text": "Value",
    "list": "Value | Iterable[Value]",
    "file": "StrPath | DataFrame",
    "output": "StrPath",
}
# With what is said of each in the help.
PRODUCTS = {
    "table": ("DataFrame", ""),
    "directory": ("Scan", "Its `regions`, `windows` and other tables."),
    "figure": ("Figure", "It shows itself in a notebook."),
    "text": ("str | Path", "The text, or the path of `output` if that is given."),
    "file": ("Path", "That of `output`."),
    "any": ("Any", "What the job would have returned."),
}
RETURNABLE = ("table", "figure")


def describe(library: ctypes.CDLL, part: str) -> list[Row]:
    table, error = ctypes.c_void_p(), ctypes.create_string_buffer(2048)
    if library.spoor_describe(part.encode(), ctypes.byref(table), error) != 0:
        raise MemoryError
    library.spoor_table_column_name.restype = library.spoor_table_text.restype = ctypes.c_char_p
    size = ctypes.c_size_t
    return [
        {
            library.spoor_table_column_name(table, size(column)).decode(): (
                library.spoor_table_text(table, size(row), size(column)) or b""
            ).decode()
            for column in range(library.spoor_table_num_columns(table))
        }
        for row in range(library.spoor_table_num_rows(table))
    ]


def parameter(option: Row, switch: str) -> str:
    """`switch` is the type that stands beside a path, for a result that can be returned."""
    name = python_name(option["option"])
    if option["type"] == "flag":
        return f"{name}: bool = False"
    if option["type"] == "choice":
        return f"{name}: Literal{option['choices'].split(', ')} | None = None"
    if option["type"] in RETURNABLE:
        return f"{name}: StrPath | {switch} | None = None"
    return f"{name}: {TYPES[option['type']]} | None = None"


def wrap(text: str, indent: int = 0) -> str:
    margin = " " * indent
    return "\n".join(
        textwrap.fill(line, 88, initial_indent=margin, subsequent_indent=margin)
        for line in with_keywords(text).split("\n")
    )


def option_help(option: Row) -> str:
    text = option["help"]
    text += f"; one of {option['choices']}" if option["choices"] else ""
    text += f" (default {option['default']})" if option["default"] else ""
    text += ". True returns it, in a Result" if option["type"] in RETURNABLE else ""
    value = option["value"] + (", or a list of them" if option["type"] == "list" else "")
    return f"{python_name(option['option'])} : {value or 'bool'}\n{wrap(text + '.', 4)}"


def docstring(command: Row, options: list[Row], columns: list[Row]) -> str:
    returned, remark = PRODUCTS[command["product"]]
    inputs = f"As in `spoor {command['command']} {command['usage']}`."
    lines = [wrap(command["summary"] + "."), "", wrap(command["description"]), ""]
    lines += ["Parameters", "----------", "*inputs", wrap(inputs, 4), *map(option_help, options)]
    lines += ["", "Returns", "-------", returned, *([wrap(remark, 4)] if remark else [])]
    lines += [wrap(f"- {column['column']}: {column['help']}".rstrip(": "), 4) for column in columns]
    text = "\n".join(lines).replace("\\", "\\\\").replace('"', '\\"')
    return textwrap.indent(f'"""{text}\n"""\n', "    ")


def function(command: Row, options: list[Row], columns: list[Row]) -> str:
    def head(switch: str, returned: str) -> str:
        lines = "".join(f"    {parameter(option, switch)},\n" for option in options)
        name = python_name(command["command"])
        return f"def {name}(\n    *inputs: Input | Iterable[Input],\n{lines}) -> {returned}:"

    returned = PRODUCTS[command["product"]][0]
    text = ""
    if any(option["type"] in RETURNABLE for option in options):
        text += f"@overload\n{head('Literal[False]', returned)} ...\n"
        text += f"@overload\n{head('bool', 'Result')} ...\n"
        returned += " | Result"
    text += f"{head('bool', returned)}\n{docstring(command, options, columns)}    options = [\n"
    for option in options:
        text += f"        ({option['option']!r}, {option['type']!r}, "
        text += f"{python_name(option['option'])}),\n"
    text += f"    ]\n    returned: {returned} = "
    text += f"call({command['command']!r}, {command['product']!r}, inputs, options)\n"
    return text + "    return returned\n"


def write_commands(library_path: Path, path: Path) -> None:
    library = ctypes.CDLL(str(library_path))
    commands = describe(library, "commands")
    parts = describe(library, "options"), describe(library, "columns")
    pieces = [HEAD, f"__all__ = {[python_name(row['command']) for row in commands]}\n"]
    for command in commands:
        own = ([row for row in part if row["command"] == command["command"]] for part in parts)
        pieces.append(function(command, *own))
    path.write_text("\n\n".join(pieces), encoding="utf-8")
