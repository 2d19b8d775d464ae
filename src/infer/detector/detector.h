/* The detector: a network, trained once on many simulated species and their flaws, that gives the
 * odds of a selected site at each place. It draws no random numbers. */
#pragma once

#include "infer/detector/network.h"

/* A window's row: ln of its mean Bayes factor for each of SPOOR_DETECTED_KINDS, weighted by how
 * common that kind was in training; and its width in bins. */
enum {
    SPOOR_DETECTED_BINS = SPOOR_DETECTED_KINDS,
    SPOOR_NUM_DETECTED
};

/* What was measured for a background, and need not be again. Start from {0}, and free the arena. */
typedef struct {
    size_t count;
    struct spoor_contig_part *parts;
    spoor_bins *bins;
    spoor_arena arena;
} spoor_measured_parts;

/* The background of the first panels of some contigs. Of a large genome, only part is measured;
 * which part does not depend on their order. A small one fills `measured_out`, unless that is NULL.
 */
int spoor_detector_background(const spoor_contig *contigs, size_t count, spoor_binning binning,
                              spoor_background *background_out, spoor_measured_parts *measured_out,
                              spoor_error *error);

/* Fill a row for each window of `width` from the contig's start. `measured` may be NULL, and only
 * saves time. */
int spoor_detect(const spoor_background *background, const spoor_measured_parts *measured,
                 const spoor_contig *contig, int64_t width, float (*rows)[SPOOR_NUM_DETECTED],
                 spoor_error *error);
