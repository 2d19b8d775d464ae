/* Reading a simulated contig as a real one was read: at its depths, with its errors, and through
 * its site filter. */
#pragma once

#include "base/random.h"
#include "model/reads/count_prior.h"

/* `contig` holds haplotypes and has the panels and coordinates of `real`, which has cells and a
 * site. It gets cells and the counts that they give and, for individuals, the likeliest genotypes.
 * `prior` is that of a lone panel, or NULL; it stands in for any samples that are not simulated. */
int spoor_sequence_like(const spoor_contig *real, const spoor_count_prior *prior,
                        spoor_random *random, spoor_contig *contig, spoor_error *error);
