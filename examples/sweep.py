"""Finds a sweep, looks at it closely and draws it.

usage: python sweep.py sweep.vcf.gz region.png
"""

import sys

import numpy as np
import spoor

vcf, figure = sys.argv[1:]

# Rank the regions of the genome. Each has a p-value from simulations of a fitted neutral history.
scan = spoor.scan(vcf)
print(scan.regions[["chrom", "start", "end", "type", "q_value", "s"]].head(3))
spoor.plot(scan, rank=1, output=figure)

# Any single method gives a data frame.
best = scan.regions.iloc[0]
windows = spoor.stats(vcf, stat=["pi", "tajima_d"], window="20kb", quiet=True)
inside = (windows.chrom == best.chrom) & windows.start.between(best.start, best.end)
print(f"Diversity there is {windows.pi[inside].mean() / windows.pi.mean():.0%} of the genome's")

# Genotypes may come from memory too: here, 20 random haplotypes at 500 sites.
calls = np.random.default_rng(1).random((500, 20)) < 0.2
sample = spoor.haplotypes(calls, positions=np.arange(1, 501) * 100)
print(spoor.sfs(sample, ancestral="ref", quiet=True).head())
