"""The library's tables, as data frames."""

import ctypes
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.extensions import ExtensionArray

from ._library import INTEGER, NA_INTEGER, REAL, decode, library


def _column(table: int, column: int, num_rows: int) -> NDArray[Any] | ExtensionArray:
    kind = library.spoor_table_column_type(table, column)
    values: NDArray[Any] = np.empty(num_rows, np.float64 if kind == REAL else np.int64)
    if kind == REAL:
        library.spoor_table_numbers(table, column, values.ctypes.data)
        return values
    if kind == INTEGER:
        library.spoor_table_integers(table, column, values.ctypes.data)
        missing = values == NA_INTEGER
        return pd.arrays.IntegerArray(values, missing) if missing.any() else values
    # Equal texts share an address, so each is decoded once.
    library.spoor_table_texts(table, column, values.ctypes.data)
    codes, addresses = pd.factorize(values)
    texts = [decode(ctypes.string_at(at)) if at else np.nan for at in addresses.tolist()]
    return pd.Series(texts, dtype=str).array.take(codes)


def _frame(table: int) -> pd.DataFrame:
    num_rows = library.spoor_table_num_rows(table)
    columns = {
        decode(library.spoor_table_column_name(table, column)): _column(table, column, num_rows)
        for column in range(library.spoor_table_num_columns(table))
    }
    return pd.DataFrame(columns, copy=False)


def tables_of(job: ctypes.c_void_p) -> dict[str, pd.DataFrame]:
    tables: dict[str, pd.DataFrame] = {}
    while name := library.spoor_job_table_name(job, len(tables)):
        tables[decode(name).replace("-", "_")] = _frame(library.spoor_job_table(job, name))
    return tables
