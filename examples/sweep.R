# Finds a sweep, looks at it closely and draws it.
# usage: Rscript sweep.R sweep.vcf.gz region.png

vcf <- commandArgs(trailingOnly = TRUE)[1]
figure <- commandArgs(trailingOnly = TRUE)[2]

# Rank the regions of the genome. Each has a p-value from simulations of a fitted neutral history.
scan <- spoor::scan(vcf)
print(head(scan$regions[c("chrom", "start", "end", "type", "q_value", "s")], 3))
spoor::plot(scan, rank = 1, output = figure)

# Any single method gives a data frame.
best <- scan$regions[1, ]
windows <- spoor::stats(vcf, stat = c("pi", "tajima_d"), window = "20kb", quiet = TRUE)
inside <- subset(windows, chrom == best$chrom & start >= best$start & start <= best$end)
share <- mean(inside$pi) / mean(windows$pi)
cat(sprintf("Diversity there is %.0f%% of the genome's\n", 100 * share))

# Genotypes may come from memory too: here, 20 random haplotypes at 500 sites.
set.seed(1)
calls <- matrix(runif(500 * 20) < 0.2, nrow = 500)
sample <- spoor::haplotypes(calls, positions = 1:500 * 100)
print(head(spoor::sfs(sample, ancestral = "ref", quiet = TRUE)))
