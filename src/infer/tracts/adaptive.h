/* Adaptive introgression: the places where tracts are too common for drift. */
#pragma once

#include "infer/tracts/decode.h"
#include "infer/tracts/flow.h"

typedef struct {
    size_t contig, first_bin, last_bin, peak_bin; /* Its bins have half the peak's frequency. */
    double frequency;
    double p_value; /* That drift gives such a peak anywhere in the genome; NaN if unknown. */
} spoor_tract_peak;

typedef struct {
    spoor_tract_peak *peaks; /* The highest, in order. */
    size_t num_peaks;
    /* From the genome outside the significant peaks, each with the standard error of its log. */
    double share, share_error, drift;
    double limit; /* The frequency from which a peak is significant; NaN if none is. */
} spoor_adaptive_test;

/* `tracts` is by contig, and `date` the model's. The result goes in `arena`. */
int spoor_test_adaptive(const spoor_binned_genome *genome, const spoor_contig_tracts *tracts,
                        double date, double level, uint64_t seed, spoor_arena *arena,
                        spoor_adaptive_test *test_out, spoor_error *error);
