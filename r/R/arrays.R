# Genotypes in memory, checked and laid out as the library takes them.

genotypes <- function(calls, positions, phased, contig = "1", length = 0, samples = NULL,
                      populations = NULL, alleles = NULL) {
  if (!isTRUE(phased) && !isFALSE(phased)) .fail("usage", "`phased` is TRUE or FALSE")
  calls <- .numbers(calls, "calls", c("site", "sample", "copy"))
  packed <- .pack(calls, "calls", dim(calls), .most_alleles - 1, FALSE)
  if (is.null(samples)) samples <- colnames(calls)
  .arrays(packed, dim(calls), positions, phased, contig, length, samples, populations, alleles)
}

haplotypes <- function(calls, positions, ploidy = 2, contig = "1", length = 0, samples = NULL,
                       populations = NULL, alleles = NULL) {
  calls <- .numbers(calls, "calls", c("site", "haplotype"))
  if (ncol(calls) %% .ploidy(ploidy) != 0) {
    .fail("data", "%d columns of haplotypes do not make samples of ploidy %d", ncol(calls), ploidy)
  }
  packed <- .pack(calls, "calls", c(dim(calls), 1), .most_alleles - 1, FALSE)
  shape <- c(nrow(calls), ncol(calls) / ploidy, ploidy)
  .arrays(packed, shape, positions, TRUE, contig, length, samples, populations, alleles)
}

dosages <- function(counts, positions, ploidy = 2, contig = "1", length = 0, samples = NULL,
                    populations = NULL, alleles = NULL) {
  counts <- .numbers(counts, "counts", c("site", "sample"))
  shape <- c(dim(counts), .ploidy(ploidy))
  packed <- .pack(counts, "counts", shape, ploidy, TRUE)
  if (is.null(samples)) samples <- colnames(counts)
  .arrays(packed, shape, positions, FALSE, contig, length, samples, populations, alleles)
}

print.spoor_genotypes <- function(x, ...) {
  cat(sprintf(
    "<Genotypes of contig %s: %d sites, %d samples of ploidy %d, %s>\n",
    x$contig, x$shape[1], x$shape[2], x$shape[3], if (x$phased) "phased" else "unphased"
  ))
  invisible(x)
}

.most_alleles <- 4

.ploidy <- function(ploidy) {
  if (!is.numeric(ploidy) || !isTRUE(ploidy %in% 1:126)) {
    .fail("usage", "`ploidy` is a whole number from 1")
  }
  ploidy
}

# A factor's codes would pass for calls.
.numbers <- function(values, name, axes) {
  if (is.data.frame(values) || isS4(values)) values <- as.matrix(values)
  if (!is.numeric(values) && !is.logical(values)) {
    .fail("data", "%s must be numbers, not text or factors", name)
  }
  if (length(dim(values)) != length(axes)) {
    .fail("data", "%s must be an array by %s", name, paste(axes, collapse = ", "))
  }
  if (is.object(values)) array(as.double(values), dim(values), dimnames(values)) else values
}

.pack <- function(values, name, shape, most, is_dosage) {
  packed <- .Call(.c_pack_calls, values, as.integer(shape), most, is_dosage)
  if (is.null(packed)) {
    first <- which(values > most | values != trunc(values) | abs(values) >= .Machine$integer.max)[1]
    .fail(
      "data", "%s must be whole numbers up to %d, or NA; %s[%s] is %s", name, most, name,
      paste(arrayInd(first, dim(values)), collapse = ", "), format(values[first])
    )
  }
  packed
}

.positions <- function(positions) {
  if (!is.numeric(positions)) .fail("data", "positions must be numbers, not text or factors")
  positions <- as.double(positions)
  is_good <- positions >= 1 & positions <= 2^53 & positions == trunc(positions)
  if (!isTRUE(all(is_good))) {
    first <- which(!is_good | is.na(is_good))[1]
    .fail("data", "positions are whole, from 1; positions[%d] is %s", first, positions[first])
  }
  positions
}

# Four bytes a site.
.alleles <- function(alleles, num_sites) {
  alleles <- as.matrix(alleles)
  if (nrow(alleles) != num_sites || ncol(alleles) > .most_alleles) {
    .fail("data", "alleles must have a row for each site, of up to %d letters", .most_alleles)
  }
  alleles[is.na(alleles)] <- ""
  sizes <- nchar(alleles, "bytes")
  if (any(sizes > 1)) {
    .fail("data", "alleles[%d, ] has more than one base; give SNPs alone", row(sizes)[sizes > 1][1])
  }
  bytes <- matrix(raw(), num_sites, .most_alleles)
  bytes[which(sizes == 1)] <- charToRaw(paste(alleles, collapse = ""))
  c(t(bytes))
}

.sample_names <- function(values, name, count) {
  if (!is.null(values) && length(values) != count) {
    .fail("data", "%s has %d entries, but there are %d samples", name, length(values), count)
  }
  if (!is.null(values)) .as_text(values)
}

.arrays <- function(packed, shape, positions, phased, contig, size, samples, populations, alleles) {
  shape <- as.integer(shape)
  if (length(positions) != shape[1]) {
    is_turned <- length(positions) %in% c(shape[2], shape[2] * shape[3])
    .fail(
      "data", "positions has %d entries, but the calls have %d rows%s", length(positions), shape[1],
      if (is_turned) "; sites go in rows, so transpose them" else ""
    )
  }
  if (!isFALSE(is.na(contig))) .fail("usage", "`contig` is one name")
  if (!is.numeric(size) || !isTRUE(size >= 0 & size <= 2^53)) {
    .fail("usage", "`length` is a number of bases")
  }
  samples <- .sample_names(samples, "samples", shape[2])
  if (any(samples %in% c(NA, ""))) .fail("data", "samples has a missing name")
  structure(class = "spoor_genotypes", list(
    calls = packed, shape = shape, positions = .positions(positions), phased = phased,
    contig = .as_text(contig), length = as.double(size), samples = samples,
    populations = .sample_names(populations, "populations", shape[2]),
    alleles = if (!is.null(alleles)) .alleles(alleles, shape[1])
  ))
}
