\name{genotypes}
\alias{genotypes}
\alias{haplotypes}
\alias{dosages}
\title{One Contig's SNPs, as an Input to Any Command}
\description{
Sites are in rows. 0 is REF and 1 to 3 are ALT bases; a missing call is \code{NA} or negative. If 0
is ancestral, give the command \code{ancestral = "ref"}.
}
\usage{
genotypes(calls, positions, phased, contig = "1", length = 0, samples = NULL,
          populations = NULL, alleles = NULL)
haplotypes(calls, positions, ploidy = 2, contig = "1", length = 0, samples = NULL,
           populations = NULL, alleles = NULL)
dosages(counts, positions, ploidy = 2, contig = "1", length = 0, samples = NULL,
        populations = NULL, alleles = NULL)
}
\arguments{
\item{calls}{For \code{genotypes}, an array by site, sample and copy. For \code{haplotypes}, a matrix
  of sites by haplotypes, in which each \code{ploidy} columns are a sample.}
\item{counts}{A matrix of sites by samples that counts ALT alleles. It is unphased.}
\item{positions}{Of the sites, in order, from 1.}
\item{phased}{Whether each copy is a haplotype.}
\item{ploidy}{Copies in a sample.}
\item{contig, length}{Its name, and its length if that is known.}
\item{samples}{Their names. By default, those of the columns if each is a sample.}
\item{populations}{Each sample's, for \code{pop} and \code{vs}.}
\item{alleles}{Each site's bases, REF first, as a matrix of letters.}
}
\value{An object of class \code{spoor_genotypes}.}
\examples{
counts <- matrix(rbinom(2000, 2, 0.2), nrow = 100)
stats(dosages(counts, positions = 1:100 * 50), stat = "pi", window = 1000)
}
