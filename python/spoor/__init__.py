"""Find natural selection in population-genomic data.

Each command of spoor is a function of the same name, with its options as keywords:

    scores = spoor.ihs("cohort.vcf.gz", ancestral="ref")
    scan = spoor.scan("cohort.vcf.gz", map="genetic.map")
    scan.regions
    spoor.plot(scan, rank=1)

An input is a path, a tskit tree sequence, or arrays from `haplotypes`, `genotypes` or `dosages`.
"""

from ._arrays import Genotypes as Genotypes
from ._arrays import dosages as dosages
from ._arrays import genotypes as genotypes
from ._arrays import haplotypes as haplotypes
from ._commands import *  # noqa: F403
from ._errors import DataError as DataError
from ._errors import Error as Error
from ._errors import FileError as FileError
from ._errors import UnsuitedError as UnsuitedError
from ._errors import UsageError as UsageError
from ._library import library as _library
from ._results import Figure as Figure
from ._results import Result as Result
from ._results import Scan as Scan

__version__: str = _library.spoor_version().decode()
