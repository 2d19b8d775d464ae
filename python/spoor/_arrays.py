"""Genotypes in memory, checked and laid out as the library takes them."""

from collections.abc import Iterable
from ctypes import Array, c_char_p
from dataclasses import dataclass
from typing import Any, SupportsInt

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ._errors import DataError
from ._library import Arrays

MOST_ALLELES = 4


@dataclass(frozen=True, eq=False, repr=False)
class Genotypes:
    """The SNPs of one contig, as `haplotypes`, `genotypes` and `dosages` give them."""

    calls: NDArray[np.int8]  # By site, sample and copy.
    positions: NDArray[np.int64]
    phased: bool
    contig: str
    length: int
    samples: list[str | None] | None
    populations: list[str | None] | None
    alleles: NDArray[np.bytes_] | None

    def __post_init__(self) -> None:
        # The library reads these by address.
        sites, samples, ploidy = self.calls.shape
        if len(self.positions) != sites and len(self.positions) in (samples, samples * ploidy):
            raise DataError("the calls have a column for each position, not a row; transpose them")
        for name, array, dtype, shape in (
            ("calls", self.calls, "int8", self.calls.shape),
            ("positions", self.positions, "int64", (sites,)),
            ("alleles", self.alleles, "S1", (sites, MOST_ALLELES)),
        ):
            if array is None:
                continue
            if len(array) != sites:
                raise DataError(f"{name} has {len(array)} entries, but there are {sites} sites")
            if array.dtype != dtype or array.shape != shape or not array.flags.c_contiguous:
                raise DataError(f"{name} must be a contiguous array of {dtype}, of shape {shape}")
        for name, names in ("samples", self.samples), ("populations", self.populations):
            if names is not None and len(names) != samples:
                raise DataError(f"{name} has {len(names)} entries, but there are {samples} samples")
        if self.samples is not None and not all(self.samples):
            raise DataError("samples has a missing name")

    def __repr__(self) -> str:
        sites, samples, ploidy = self.calls.shape
        return (
            f"<Genotypes of contig {self.contig}: {sites} sites, {samples} samples of ploidy "
            f"{ploidy}, {'phased' if self.phased else 'unphased'}>"
        )


def genotypes(
    calls: ArrayLike,
    positions: ArrayLike,
    *,
    phased: bool,
    contig: str | int = "1",
    length: SupportsInt = 0,
    samples: Iterable[object] | None = None,
    populations: Iterable[object] | None = None,
    alleles: ArrayLike | None = None,
) -> Genotypes:
    """One contig's SNPs, as an input to any command, from calls by site, sample and copy.

    Parameters
    ----------
    calls
        0 is REF and 1 to 3 are ALT bases, as in scikit-allel. Missing calls are negative, NaN or
        masked. If 0 is ancestral, give the command `ancestral="ref"`.
    positions
        Of the sites, in order, from 1.
    phased
        Whether each copy is a haplotype.
    contig, length
        Its name, and its length if that is known.
    samples, populations
        Each sample's name, and its population for `pop` and `vs`.
    alleles
        Each site's bases, REF first, as a matrix of letters.
    """
    return Genotypes(
        _calls(calls, "calls", ("site", "sample", "copy"), MOST_ALLELES - 1),
        _positions(positions),
        bool(phased),
        str(contig),
        int(length),
        _names(samples),
        _names(populations),
        None if alleles is None else _alleles(alleles),
    )


def haplotypes(
    calls: ArrayLike,
    positions: ArrayLike,
    *,
    ploidy: int = 2,
    contig: str | int = "1",
    length: SupportsInt = 0,
    samples: Iterable[object] | None = None,
    populations: Iterable[object] | None = None,
    alleles: ArrayLike | None = None,
) -> Genotypes:
    """As `genotypes`, from a matrix of sites by haplotypes. Each `ploidy` columns are a sample."""
    matrix = _calls(calls, "calls", ("site", "haplotype"), MOST_ALLELES - 1)
    sites, width = matrix.shape
    if ploidy < 1 or width % ploidy != 0:
        raise DataError(f"{width} columns of haplotypes do not make samples of ploidy {ploidy}")
    return genotypes(
        matrix.reshape(sites, width // ploidy, ploidy), positions, phased=True, contig=contig,
        length=length, samples=samples, populations=populations, alleles=alleles,
    )  # fmt: skip


def dosages(
    counts: ArrayLike,
    positions: ArrayLike,
    *,
    ploidy: int = 2,
    contig: str | int = "1",
    length: SupportsInt = 0,
    samples: Iterable[object] | None = None,
    populations: Iterable[object] | None = None,
    alleles: ArrayLike | None = None,
) -> Genotypes:
    """As `genotypes`, unphased, from a matrix of sites by samples that counts ALT alleles."""
    if not 1 <= ploidy <= 127:
        raise DataError(f"there is no ploidy {ploidy}")
    matrix = _calls(counts, "counts", ("site", "sample"), ploidy)
    missing = (matrix < 0).view(np.int8)
    calls = np.stack([(matrix > copy) - missing for copy in reversed(range(ploidy))], axis=2)
    return genotypes(
        calls, positions, phased=False, contig=contig, length=length, samples=samples,
        populations=populations, alleles=alleles,
    )  # fmt: skip


def _numbers(values: ArrayLike, name: str, axes: tuple[str, ...]) -> NDArray[Any]:
    """Whole numbers of any dtype, with -1 for each that is missing."""
    array = np.asarray(values)
    if array.dtype.kind == "O" and pd.api.types.infer_dtype(array[~pd.isna(array)]) in (
        "integer", "floating", "mixed-integer-float", "boolean", "empty",
    ):  # fmt: skip
        array = np.where(pd.isna(array), -1, array).astype(float)
    if array.dtype.kind not in "biuf":
        raise TypeError(f"{name} must be numbers, not {array.dtype}")
    if array.ndim != len(axes):
        raise DataError(f"{name} must be an array by {', '.join(axes)}; its shape is {array.shape}")
    # NumPy masks an element, and scikit-allel a whole call.
    mask = getattr(values, "mask", None)
    if isinstance(mask, np.ndarray) and mask.any():
        array = array.astype(np.promote_types(array.dtype, np.int8))
        array[mask] = -1
    if array.dtype.kind == "f":
        array = np.where(np.isnan(array), -1, array)
        if len(others := array[(array != np.rint(array)) | np.isinf(array)]) > 0:
            raise DataError(f"{name} must be whole numbers, and one is {others[0]}")
    return array


def _calls(values: ArrayLike, name: str, axes: tuple[str, ...], most: int) -> NDArray[np.int8]:
    array = _numbers(values, name, axes)
    if (highest := array.max(initial=0)) > most:
        raise DataError(f"{name} must be at most {most}, or negative if missing; one is {highest}")
    if array.dtype != np.int8 and array.min(initial=0) < -1:
        array = np.maximum(array, -1)
    return np.ascontiguousarray(array, np.int8)


def _positions(values: ArrayLike) -> NDArray[np.int64]:
    array = _numbers(values, "positions", ("site",))
    if len(others := np.flatnonzero((array < 1) | (array > 2**53))) > 0:
        raise DataError(
            f"positions count from 1, and positions[{others[0]}] is missing or out of range"
        )
    return np.ascontiguousarray(array, np.int64)


def _names(values: Iterable[Any] | None) -> list[str | None] | None:
    if isinstance(values, str | dict):
        raise TypeError("samples and populations are lists, with an entry for each sample")
    if values is None:
        return None
    return [
        name.decode() if isinstance(name, bytes) else None if pd.isna(name) else str(name)
        for name in values
    ]


def _alleles(values: ArrayLike) -> NDArray[np.bytes_]:
    given = np.asarray(values)
    if given.ndim != 2 or given.shape[1] > MOST_ALLELES:
        raise DataError(f"alleles must have a row for each site, of up to {MOST_ALLELES} letters")
    letters = np.zeros((len(given), MOST_ALLELES), "S2")
    letters[:, : given.shape[1]] = np.where(pd.isna(given), "", given.astype("U2"))
    if len(others := np.argwhere(letters != letters.astype("S1"))) > 0:
        raise DataError(f"alleles[{others[0][0]}] has more than one base; give SNPs alone")
    return letters.astype("S1")


def _pointers(names: list[str | None] | None) -> "Array[c_char_p] | None":
    if names is None:
        return None
    return (c_char_p * len(names))(*(name and name.encode() or None for name in names))


def as_struct(given: Genotypes) -> Arrays:
    """It owns the names, and borrows the arrays from `given`."""
    return Arrays(
        given.contig.encode(),
        given.length,
        *given.calls.shape,
        given.phased,
        given.positions.ctypes.data,
        given.calls.ctypes.data,
        None if given.alleles is None else given.alleles.ctypes.data,
        _pointers(given.samples),
        _pointers(given.populations),
    )
