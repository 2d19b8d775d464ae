/* What a test of enrichment starts from: some regions, and the genome in which they were sought. */
#pragma once

#include "io/map_file.h"
#include "model/b_map.h"
#include "model/findings.h"
#include "model/genes.h"
#include "model/mask_set.h"

/* Start from {0}. */
typedef struct {
    spoor_mask_set regions, callable;
    spoor_map_set maps; /* It may be empty, */
    spoor_b_map b_map;  /* and so may this. */
} spoor_surveyed;

typedef struct {
    int64_t top; /* 0 for the significant ones, or else the best few. */
    const char *population;
} spoor_region_choice;

/* Take some rows of a scan's regions, which are in order of rank; say which in `notes`. */
int spoor_surveyed_take_regions(spoor_surveyed *self, const spoor_table *regions,
                                spoor_region_choice choice, spoor_table *notes, spoor_error *error);

/* Take a scan's scored windows as callable, and its rates. Each only if there are none yet. */
int spoor_surveyed_take_genome(spoor_surveyed *self, const spoor_findings *findings,
                               spoor_error *error);

/* Take as callable each contig that has a region, from its first gene or region to its last. */
int spoor_surveyed_assume_genome(spoor_surveyed *self, const spoor_genes *genes,
                                 spoor_error *error);

void spoor_surveyed_free(spoor_surveyed *self);
