/* The part of a contig that bears on a sweep in a region, in groups of haplotypes. */
#pragma once

#include "infer/finemap/markers.h"
#include "phase/phase.h"

enum {
    /* A larger sample gives no more: 1,024 haplotypes part all that recombination has parted. */
    SPOOR_MOST_HAPLOTYPE_GROUPS = 4,
    SPOOR_MOST_UNITS = 50000, /* In a region: some 70 Mb of a human's. */
};

/* It points into itself, so it is never copied. */
typedef struct {
    spoor_contig contig; /* A slice, with one panel or two. */
    spoor_panel panels[2];
    size_t first_site; /* Of the slice, in the whole contig. */
    spoor_sweep_markers groups[SPOOR_MOST_HAPLOTYPE_GROUPS];
    size_t num_groups;
    spoor_arena arena;
} spoor_sweep_stretch;

/* Around start .. end. The contig's second panel, if any, is a population without the sweep.
 * Unless `phased` is NULL, genotypes are phased where that can be done well, and added to it.
 * SPOOR_ERR_UNSUITED if the data are too few, or the region too long. Free it even on failure. */
int spoor_sweep_stretch_open(spoor_sweep_stretch *stretch, const spoor_contig *contig,
                             int64_t start, int64_t end, spoor_phase_account *phased,
                             spoor_error *error);

void spoor_sweep_stretch_free(spoor_sweep_stretch *stretch);
