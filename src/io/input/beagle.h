/* Beagle's genotype likelihoods, as ANGSD writes them: a header, and then CONTIG_POSITION, two
 * alleles and three linear likelihoods for each individual. */
#pragma once

#include "io/input/source.h"

SPOOR_DECLARE_KERNEL(int, spoor_beagle_decode, const spoor_source *source, spoor_span text,
                     spoor_batch *batch, spoor_error *error);
