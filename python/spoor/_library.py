"""The declarations of spoor.h."""

import ctypes
from collections.abc import Callable
from ctypes import POINTER, c_char_p, c_double, c_int, c_int64, c_size_t, c_void_p
from pathlib import Path
from typing import Any

from ._errors import EXCEPTIONS, Error
from ._wording import with_keywords

REAL, INTEGER, TEXT = range(3)
NA_INTEGER = -(2**63)


class Failure(ctypes.Structure):
    _fields_ = [("status", c_int), ("message", ctypes.c_char * 1024)]


class News(ctypes.Structure):
    _fields_ = [("finished", c_int), ("notes", c_char_p), ("progress", c_char_p)]


class Arrays(ctypes.Structure):
    _fields_ = [
        ("contig", c_char_p),
        ("length", c_int64),
        ("num_sites", c_size_t),
        ("num_samples", c_size_t),
        ("ploidy", c_int),
        ("phased", c_int),
        ("positions", c_void_p),
        ("genotypes", c_void_p),
        ("alleles", c_void_p),
        ("samples", POINTER(c_char_p)),
        ("populations", POINTER(c_char_p)),
    ]


_ERROR = POINTER(Failure)
_SIGNATURES: dict[str, list[Any]] = {  # The result, and then the arguments.
    "version": [c_char_p],
    "job_create": [c_int, c_char_p, POINTER(c_void_p), _ERROR],
    "job_set": [c_int, c_void_p, c_char_p, c_char_p, _ERROR],
    "job_add_input": [c_int, c_void_p, c_char_p, _ERROR],
    "job_add_arrays": [c_int, c_void_p, POINTER(Arrays), _ERROR],
    "job_keep": [c_int, c_void_p, c_char_p, _ERROR],
    "job_start": [c_int, c_void_p, _ERROR],
    "job_wait": [c_int, c_void_p, c_double, POINTER(News), _ERROR],
    "job_table_name": [c_char_p, c_void_p, c_size_t],
    "job_table": [c_void_p, c_void_p, c_char_p],
    "job_free": [None, c_void_p],
    "table_num_rows": [c_size_t, c_void_p],
    "table_num_columns": [c_size_t, c_void_p],
    "table_column_name": [c_char_p, c_void_p, c_size_t],
    "table_column_type": [c_int, c_void_p, c_size_t],
    "table_numbers": [None, c_void_p, c_size_t, c_void_p],
    "table_integers": [None, c_void_p, c_size_t, c_void_p],
    "table_texts": [None, c_void_p, c_size_t, c_void_p],
}

library = ctypes.CDLL(str(Path(__file__).with_name("libspoor_bundled.so")))
for _name, (_result, *_arguments) in _SIGNATURES.items():
    _function = getattr(library, f"spoor_{_name}")
    _function.restype, _function.argtypes = _result, _arguments


def decode(text: bytes) -> str:
    return text.decode(errors="backslashreplace")


def checked(function: Callable[..., int], *arguments: object) -> None:
    """Calls a function whose last argument is a spoor_error, and raises what that holds."""
    failure = Failure()
    if status := function(*arguments, failure):
        raise EXCEPTIONS.get(status, Error)(with_keywords(decode(failure.message)))
