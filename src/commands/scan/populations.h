/* The populations of a scan: those that were named or, without names, the whole sample and then the
 * groups that it falls into. */
#pragma once

#include "infer/detector/detector.h"
#include "infer/sample/individuals.h"

typedef struct {
    const char *name; /* NULL for a whole sample that has none. */
    bool is_focal;    /* It is scanned by itself. Others are only set against those. */
    bool is_group;
    spoor_individuals individuals;

    /* For the detector, once measured. The first background is that of the autosomes. */
    spoor_background *backgrounds;
    size_t num_backgrounds;
    size_t *background_of; /* By contig. */
} spoor_scanned_population;

/* Start from {.data, .window, ...}. */
typedef struct {
    const spoor_dataset *data;
    int64_t window;
    bool keeps_relatives, has_outgroup;
    bool compares; /* Otherwise only the focal ones are needed, and no groups. */
    spoor_scanned_population *items;
    size_t count;
    spoor_individuals together; /* With likelihoods; see spoor_individuals_check_together. */
    spoor_arena arena;
} spoor_populations;

/* Free them even if this fails. */
int spoor_populations_choose(spoor_populations *self, spoor_error *error);

/* Does nothing the second time. */
int spoor_population_measure_backgrounds(spoor_populations *self,
                                         spoor_scanned_population *population,
                                         spoor_measured_parts *measured_out, spoor_error *error);

void spoor_populations_free(spoor_populations *self);
