/* The causes that a sweep might have: each allele that is common enough, and at each point of a
 * grid an allele that the data lack. */
#pragma once

#include "infer/finemap/markers.h"

/* A rarer allele has too few carriers to be told from chance, and no scan would find its sweep. */
#define SPOOR_LEAST_CAUSE_FREQUENCY 0.15

/* Of the grid, in units. */
#define SPOOR_CAUSE_SPACING 2.0

typedef enum {
    SPOOR_CAUSE_VARIANT,
    SPOOR_CAUSE_UNSEEN, /* It still varies in the sample. */
    SPOOR_CAUSE_FIXED,
} spoor_cause_kind;

typedef struct {
    spoor_cause_kind kind;
    double position;
    /* Only of a variant. */
    const spoor_contig *contig;
    size_t site;
    bool is_derived; /* As the contig has it. */
} spoor_cause;

typedef struct {
    spoor_cause *items; /* From malloc. */
    size_t count, capacity;
} spoor_causes;

/* Add the alleles of a contig within start .. end. One that is fixed counts only if the second
 * panel has the other. False if memory ran out. */
bool spoor_causes_add_variants(spoor_causes *causes, const spoor_contig *contig, int64_t start,
                               int64_t end);

enum {
    SPOOR_CAUSES_PER_CELL = 2
};

/* Add both kinds of unlisted allele in the middle of each cell of a grid over start .. end, and
 * give the cells' width. */
bool spoor_causes_add_grid(spoor_causes *causes, int64_t start, int64_t end, double unit,
                           double *width_out);

/* In the first panel, for a variant. */
static inline double spoor_cause_frequency(const spoor_cause *cause)
{
    const spoor_count count = cause->contig->panels[0].counts[cause->site];
    return (double) (cause->is_derived ? count.derived : count.called - count.derived) /
           count.called;
}
