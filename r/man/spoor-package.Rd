\name{spoor-package}
\alias{spoor-package}
\alias{spoor}
\docType{package}
\title{Find Natural Selection in Population-Genomic Data}
\description{
Each command of spoor is a function of the same name, with its options as arguments. Start with
\code{\link[spoor]{scan}}. \code{merge}, \code{plot} and \code{predict} are not attached, so that R's
own stay in view: write \code{spoor::plot}.

An input is a path, or a matrix from \code{\link{haplotypes}}, \code{\link{genotypes}} or
\code{\link{dosages}}. A data frame stands for a table's file, and a scan for its directory.

Notes are messages, which \code{quiet = TRUE} silences. Errors have the class \code{spoor_error}, and
one of \code{spoor_usage_error}, \code{spoor_data_error}, \code{spoor_unsuited_error},
\code{spoor_file_error} and \code{spoor_memory_error}.
}
\examples{
vcf <- tempfile(fileext = ".vcf.gz")
sim(samples = 25, ne = 1e4, length = "1Mb", coefficient = 0.05, output = vcf)
found <- spoor::scan(vcf, ranks_only = TRUE)
found$regions[c("start", "end", "score")]
figure <- plot(found, rank = 1)
}
