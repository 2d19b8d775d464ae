/* Window statistics where the data have reads: sums of what is expected of each site, given its
 * reads and its population's spectrum. */
#pragma once

#include "methods/windows/summarise.h"
#include "model/reads/count_prior.h"

enum {
    SPOOR_MOST_EXPECTED = 3, /* Populations. */
    SPOOR_FAMILIES_FROM_READS =
        SPOOR_FAMILY_DIVERSITY | SPOOR_FAMILY_UNFOLDED | SPOOR_FAMILY_HUDSON | SPOOR_FAMILY_BRANCH
};

/* By population, then by site. */
typedef struct {
    struct spoor_expected_site *sites[SPOOR_MOST_EXPECTED];
} spoor_expectations;

/* For the first `count` panels, each of which has a prior. In `arena`. */
int spoor_expectations_find(const spoor_contig *contig, const spoor_count_prior *const *priors,
                            size_t count, spoor_arena *arena, spoor_expectations *expectations_out,
                            spoor_error *error);

/* After spoor_summarise_window: set `segsites`, and those of the families above that are asked
 * for. The unfolded sums stand for the SNPs of unknown ancestry too. */
void spoor_summarise_reads(const spoor_summariser *summariser,
                           const spoor_expectations *expectations, const spoor_contig *contig,
                           const spoor_window *window, unsigned families, double *values);
