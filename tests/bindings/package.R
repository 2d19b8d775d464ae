# The R package against the command. check_r.py runs this; a failure ends it with an error.
library(testthat)
library(spoor, warn.conflicts = FALSE)
options(warn = 2)

data <- file.path(Sys.getenv("SPOOR_SOURCE"), "tests/data")
small <- file.path(data, "small.vcf.gz")
pops <- file.path(data, "summary/populations.tsv")
check <- function(name, code) {
  stopifnot(suppressMessages(test_that(name, {{ code }})))
}
command <- function(...) system2(Sys.getenv("SPOOR"), shQuote(c(...)), TRUE, FALSE)
bytes <- function(path) readBin(path, "raw", file.size(path))

# To the `digits` that the command prints.
expect_table <- function(frame, lines, digits = 7) {
  printed <- read.delim(text = lines, colClasses = vapply(frame, class, ""), check.names = FALSE)
  testthat::expect_gt(nrow(printed), 0)
  testthat::expect_equal(frame, printed, tolerance = 10^(1 - digits))
}

check("each command has the options and help of the command", {
  listed <- grep("^  [a-z]", command("--help"), value = TRUE)
  names <- sub("^  (.*?)  .*", "\\1", listed, perl = TRUE)
  expect_gt(length(names), 40)
  pages <- readRDS(system.file("help/aliases.rds", package = "spoor"))
  for (name in names) {
    help <- grep("^  (-., )?--", command(strsplit(name, " ")[[1]], "-h"), value = TRUE)
    options <- sub(".*?--([a-z0-9-]+).*", "\\1", help, perl = TRUE)
    wanted <- setdiff(chartr("-", "_", options), "help")
    if (length(wanted) == 0) wanted <- c("output", "threads", "quiet")
    name <- chartr(" -", "__", name)
    expect_setequal(names(formals(getExportedValue("spoor", name))), c("...", wanted))
    expect_true(name %in% names(pages))
  }
  expect_identical(paste("spoor", packageVersion("spoor")), command("--version"))
})

check("R's own generics stay in view", {
  expect_identical(c(merge, plot, predict), c(base::merge, base::plot, stats::predict))
})

check("tables are those of the command", {
  scores <- ihs(small, ancestral = factor("ref"), maf = 0.1, trunc_ok = TRUE, alt = FALSE)
  expect_table(scores, command("ihs", small, "--ancestral=ref", "--maf=0.1", "--trunc-ok"))
  expect_identical(unname(sapply(scores[1:3], class)), c("character", "integer", "numeric"))
  expect_false(any(is.nan(ihs(small)$ihs)))
  expect_table(
    stats(list(small), stat = c("pi", "tajima_d"), window = 1e5, pops = pops),
    command("stats", small, "--stat=pi,tajima_d", "--window=100kb", "--pops", pops)
  )
  expect_identical(ms(4, 2, "-t", 0.1 + 0.2, "-seeds", 1:3), command(
    "ms", 4, 2, "-t", "0.30000000000000004", "-seeds", 1:3
  ))
  path <- expect_invisible(arg_infer(file.path(data, "tiny.vcf"), output = "a.trees"))
  expect_identical(path, "a.trees")
})

check("further tables and figures come on request", {
  result <- pca(small, variance = TRUE, plot = TRUE, scan = FALSE)
  expect_named(result, c("table", "variance", "figure"))
  expect_table(result$table, command("pca", small, "--variance=v.tsv", "--plot=pca.png"), 4)
  expect_table(result$variance, readLines("v.tsv"))
  expect_identical(result$figure$data, bytes("pca.png"))
  expect_match(repr::repr_html(result), "<img.*<table")
})

check("a scan has its tables and figures until it is dropped", {
  found <- scan(small, ranks_only = TRUE)
  command("scan", small, "--ranks-only", "-o", "typed")
  expect_table(found$regions, readLines("typed/regions.tsv"), 4)
  expect_table(found$windows, readLines("typed/windows.tsv"), 6)
  command("plot", "typed", "--rank=1", "-o", "typed.png")
  gc()
  expect_identical(plot(found, rank = 1)$data, bytes("typed.png"))
  pdf("device.pdf")
  print(spoor::plot(found$windows))
  dev.off()
  expect_gt(file.size("device.pdf"), 20000)
  expect_output(print(found), "Parts: regions, windows")
  directory <- found$directory
  rm(found)
  gc()
  expect_false(dir.exists(directory))
})

check("a data frame stands for a file, and paths may be odd", {
  frame <- read.table(pops, stringsAsFactors = TRUE)
  frame <- setNames(frame[frame[[1]] != "sample", 1:2], c("sample", "population"))
  expect_table(sfs(small, pops = frame), command("sfs", small, "--pops", pops))
  for (name in c("two words.vcf.gz", "-q", rawToChar(charToRaw("pop\u00fclation \u65e5.gz")))) {
    file.copy(small, name)
    expect_table(sfs(name), command("sfs", small))
  }
})

check("notes are messages, unless quiet", {
  expect_message(ihs(small), "(`trunc_ok` scores them)", fixed = TRUE)
  expect_silent(ihs(small, quiet = TRUE))
})

check("errors are conditions", {
  expect_error(ihs("absent %s.vcf"), "absent %s.vcf", class = "spoor_file_error")
  writeLines(c(readLines(file.path(data, "tiny.vcf")), "1\tx"), "bad.vcf")
  expect_error(ihs("bad.vcf"), "bad.vcf", class = "spoor_data_error")
  usage <- function(call, message) expect_error(call, message, class = "spoor_usage_error")
  usage(ihs(small, max_extend = -1), "`max_extend` must be")
  usage(ihs(small, trunc.ok = TRUE), "nearest is `trunc_ok`")
  usage(ihs(small, maf = NA), "`maf` is empty or NA")
  usage(ihs(small, region = character()), "`region` is empty")
  usage(ihs(small, maf = c(0.1, 0.2)), "one value")
  usage(ihs(small, maf = FALSE), "class logical")
  usage(ihs(small, alt = NA), "TRUE or FALSE")
  usage(ihs(small, seed = 2^60), "give it as text")
  usage(sim(samples = c(A = 2, B = 4)), "names of `samples`")
  usage(ihs(NA_character_), "NA")
  usage(ihs(matrix(0, 3, 4)), "haplotypes")
})

check("a forked process can run a job after its parent has", {
  wanted <- sfs(small, threads = 2)
  job <- parallel::mcparallel(sfs(small, threads = 2, quiet = TRUE))
  expect_identical(parallel::mccollect(job, wait = FALSE, timeout = 60)[[1]], wanted)
})

set.seed(5)
calls <- array(as.integer(runif(700 * 26) < runif(700)^2), c(700, 13, 2))
calls[rep(runif(700 * 13) < 0.02, 2)] <- NA
by_haplotype <- matrix(aperm(calls, c(1, 3, 2)), 700)
positions <- sort(sample(1e5, 700))
samples <- paste0("s", 1:13)

write_vcf <- function(separator, at = positions, size = 1e5) {
  cells <- matrix(gsub("NA", ".", paste(calls[, , 1], calls[, , 2], sep = separator)), 700)
  writeLines(con = "a.vcf", c(
    "##fileformat=VCFv4.2", sprintf("##contig=<ID=7,length=%.0f>", size),
    paste(c("#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT", samples), collapse = "\t"),
    sprintf("7\t%.0f\t.\tG\tT\t.\t.\t.\tGT\t%s", at, apply(cells, 1, paste, collapse = "\t"))
  ))
}

check("arrays give what a VCF of them gives", {
  expect_vcf <- function(separator, make, values, ...) {
    write_vcf(separator)
    given <- make(values, positions, contig = 7, length = 1e5, ...)
    expect_table(
      stats(given, stat = "all", window = "10kb", ancestral = "ref"),
      command("stats", "a.vcf", "--stat=all", "--window=10kb", "--ancestral=ref")
    )
  }
  for (values in list(calls, calls + 0, calls > 0, replace(calls, is.na(calls), -256))) {
    expect_vcf("|", genotypes, values, phased = TRUE)
  }
  expect_vcf("/", genotypes, calls, phased = FALSE)
  expect_vcf("|", haplotypes, by_haplotype)
  expect_vcf("/", dosages, as.data.frame(calls[, , 1] + calls[, , 2]))
})

check("arrays take factors for names, and alleles", {
  populations <- factor(c(rep(c("Z", "A"), each = 6), NA))
  given <- haplotypes(by_haplotype, positions,
    contig = factor(7), length = 1e5, samples = factor(samples), populations = populations,
    alleles = data.frame(ref = factor(rep("G", 700)), alt = "T", other = NA)
  )
  write_vcf("|")
  writeLines(paste(samples, populations)[1:12], "a.pops")
  writeLines(c(">7", strrep("GT", 5e4)), "a.fa")
  expect_table(
    sfs(given, pop = "Z", ancestral = "a.fa"),
    command("sfs", "a.vcf", "--pops=a.pops", "--pop=Z", "--ancestral=a.fa")
  )
})

check("integers beyond 32 bits stay exact", {
  far <- positions + 5e9
  write_vcf("|", far, 6e9)
  scores <- nsl(haplotypes(by_haplotype, far, contig = "7", length = 6e9), max_gap = 3e9)
  expect_table(scores, command("nsl", "a.vcf", "--max-gap=3Gb"))
  expect_true(all(scores$pos %in% far))
  seeded <- function(seed) sim(samples = 4, ne = 1e4, length = 1e5, seed = seed, output = "a.ms")
  expect_identical(seeded(2^52 + 1), seeded("4503599627370497"))
})

check("arrays that would be misread are refused", {
  refused <- function(message, values = by_haplotype, at = positions, ...) {
    expect_error(sfs(haplotypes(values, at, ...)), message, class = "spoor_data_error")
  }
  refused("calls\\[700, 26\\] is 256", replace(by_haplotype, 700 * 26, 256L))
  refused("calls\\[2, 1\\] is 0.5", replace(by_haplotype, 2, 0.5))
  refused("text or factors", data.frame(a = factor(rep(0:1, 350)), b = 1))
  refused("text or factors", at = factor(positions))
  refused("transpose", t(by_haplotype))
  refused("by site, haplotype", calls)
  refused("ploidy 2", by_haplotype[, -1])
  refused("positions\\[3\\] is NA", at = replace(positions, 3, NA))
  refused("sort", at = rev(positions))
  refused("13 samples", populations = rep("A", 26))
  refused("SNPs alone", alleles = cbind(rep("A", 700), "AT"))
  expect_error(dosages(by_haplotype * 3, positions), "up to 2")
  changed <- haplotypes(by_haplotype, positions)
  changed$positions <- changed$positions[-1]
  expect_error(sfs(changed), "have been changed")
})
