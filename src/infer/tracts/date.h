/* The date of gene flow, from the genetic lengths of its tracts. */
#pragma once

#include "infer/tracts/decode.h"
#include "infer/tracts/flow.h"

typedef struct {
    double rate;  /* At which a tract ends, per Morgan. NaN if there are none to measure. */
    double error; /* The standard error of its log; NaN if they are too few. */
} spoor_tract_ending;

/* `tracts` is by contig, and `guess` a rate to start from. */
spoor_tract_ending spoor_measure_ending(const spoor_binned_genome *genome,
                                        const spoor_contig_tracts *tracts, double guess);

/* Generations since the pulse. `drift` may be NaN. */
double spoor_date_from_ending(double rate, double share, double drift);
