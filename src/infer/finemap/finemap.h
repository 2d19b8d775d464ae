/* Where a region's sweep is, which variant caused it, and how strong and old it is. The region is
 * taken to hold one sweep. */
#pragma once

#include "infer/finemap/strength.h"

typedef struct {
    int64_t start, end; /* The cause lies here. Data beyond are used too. */
    spoor_known_rates rates;
    double credible; /* The level of the set of variants, and of the interval of place. */
    double level;    /* That of the intervals of s and age. */
    spoor_phase_account *phased; /* See spoor_sweep_stretch_open. */
} spoor_finemap_request;

/* The usual levels. */
#define SPOOR_FINEMAP_CREDIBLE 0.9
#define SPOOR_FINEMAP_LEVEL 0.95

/* A site with an allele that could be the cause. */
typedef struct {
    size_t site;
    double probability;
    bool is_derived;  /* Which of its alleles is the likelier. */
    bool is_credible; /* In the smallest set that has the cause, if it is any of the variants. */
    int64_t rank;     /* From 1. */
} spoor_variant_chance;

typedef struct {
    int64_t start, end;             /* The region, cut to where the contig has SNPs. */
    spoor_variant_chance *variants; /* In order of site. */
    size_t num_variants;
    const spoor_variant_chance *best; /* NULL if the cause is likelier to be fixed and unlisted. */
    double missing;                   /* The chance that it is none of the variants. */
    double fixed;                     /* The chance that all of the sample have it. */
    /* The median place, which is far off less often than the best variant is; and its interval. */
    int64_t peak, peak_low, peak_high;
    spoor_estimate s, age;
    spoor_arena arena;
} spoor_fine_map;

/* The networks learnt from weak selection, so such an s means wrong rates or another process. */
static inline bool spoor_strength_is_beyond_model(const spoor_fine_map *map)
{
    return map->s.high > 1;
}

/* For the contig's first panel; a second one is a population without the sweep. It draws no random
 * numbers. SPOOR_ERR_UNSUITED if the data are too few. Free the arena even on failure. */
int spoor_finemap(const spoor_contig *contig, const spoor_finemap_request *request,
                  spoor_fine_map *map_out, spoor_error *error);
