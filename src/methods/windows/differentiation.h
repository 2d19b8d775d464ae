/* Differences between populations. Fst is a ratio of a window's sums, never a mean of ratios. */
#pragma once

#include "methods/windows/diversity.h"

typedef struct {
    double differences; /* Between a haplotype of each, over all sites; NaN if none has both. */
    double fst;         /* Hudson's, or NaN. */
} spoor_hudson;

spoor_hudson spoor_hudson_between(const spoor_sample_size *sizes, const spoor_contig *contig,
                                  const spoor_panel *first, const spoor_panel *second,
                                  const spoor_window *window);

/* From the fully called diploids at biallelic sites; NaN if there are none. */
double spoor_weir_cockerham_fst(const spoor_panel *first, const spoor_panel *second,
                                const spoor_window *window);

/* Set PBS among `values`, from the focal population's Fst with each of two others, and theirs. */
void spoor_describe_branch(double with_second, double with_third, double of_others, double *values);
