/* Linkage disequilibrium between one site and many, for ZnS and omega. Each pair is measured on
 * the units that are called at both of its sites. */
#pragma once

#include "base/memory.h"
#include "methods/linkage/units.h"

enum {
    SPOOR_PAIRS_BLOCK = 16, /* Rows start at a multiple of this, and are zeroed up to one. */
};

typedef enum {
    SPOOR_WEIGHTED_R2, /* r^2 times the number of units. */
    SPOOR_ABSOLUTE_D,
    SPOOR_R2,
} spoor_linkage_measure;

/* One word of a site, and the row of `bits` that it is to meet. */
typedef struct {
    const uint32_t *row;
    uint32_t word;
} spoor_pairs_term;

/* Sites laid out so that a vector holds the same word of consecutive sites. Each counts its rarer
 * allele, which leaves most words zero. Reusable; start from {0}. */
typedef struct {
    spoor_units units;
    size_t depth;      /* 32-bit words in a plane of one site. */
    size_t stride;     /* Of every array by site. */
    bool has_absences; /* Until then their plane is zero, and so takes no memory. */
    bool uniform;      /* All loaded sites vary and are fully called. */

    uint32_t *bits; /* By plane (the layers, then missing units), word and site. */
    double *called;
    double *sum;
    double *sum_of_squares;
    double *inverse_variance;

    double *row; /* The result of spoor_pairs_measure. */

    int32_t *products;
    spoor_pairs_term *terms;
    uint64_t *site_rows;
    spoor_arena arena;
} spoor_pairs;

/* Make room for `capacity` sites of these units. False if memory ran out. */
bool spoor_pairs_reserve(spoor_pairs *pairs, const spoor_units *units, size_t capacity);
void spoor_pairs_free(spoor_pairs *pairs);

/* Replace the loaded sites, which are then numbered from 0. */
SPOOR_DECLARE_KERNEL(void, spoor_pairs_load, spoor_pairs *pairs, const size_t *sites, size_t count);

/* Fill row[first .. site - 1] with the linkage of `site` to each of those sites, -0 where it is
 * undefined, and return how many are defined. */
SPOOR_DECLARE_KERNEL(size_t, spoor_pairs_measure, spoor_pairs *pairs, spoor_linkage_measure measure,
                     size_t first, size_t site);

/* The mean r^2 of the `count` loaded sites, or NaN. */
SPOOR_DECLARE_KERNEL(double, spoor_pairs_mean_r2, spoor_pairs *pairs, size_t count);

enum {
    SPOOR_PAIR_SUMS_MARGIN = 32 /* Of zeros after the sums of a pair sweep. */
};

/* A pass along a list of sites, which adds up the linkage of each with those before it. No table of
 * pairs is stored. linkage/pair_sums.h reads the sums. */
typedef struct {
    spoor_pairs *pairs;
    const size_t *sites;
    size_t count;
    spoor_linkage_measure measure;
    double *linkage;   /* By place in the list, and zero at first. */
    double *undefined; /* The same for the number of pairs that have no linkage; or NULL. */
    size_t room, taken, loaded, loaded_end;
} spoor_pair_sweep;

/* Before the first step. No step may pair more than `reach` sites. False if memory ran out. */
bool spoor_pair_sweep_reserve(spoor_pair_sweep *sweep, const spoor_units *units, size_t reach);

/* Take the next site, with those from `first` on. That never falls from one step to the next. */
SPOOR_DECLARE_KERNEL(void, spoor_pair_sweep_step, spoor_pair_sweep *sweep, size_t first);
