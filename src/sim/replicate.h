/* What an engine is given, and where it puts its results. Engines number bases from 0 and
 * haplotypes in the order of the sample sets. */
#pragma once

#include "base/numeric.h"
#include "base/random.h"
#include "model/trees.h"
#include "sim/migrants.h"
#include "sim/scenario.h"

typedef struct {
    uint32_t length;
    double origin; /* Of base 0, on the map. */
    spoor_map map; /* Borrowed. */
    double bases_per_morgan;
} spoor_chromosome;

/* Mutations are points along the area (bases times generations) that the branches cover. They
 * have a stream of their own, so a seed gives the same genealogy at any rate. */
typedef struct {
    spoor_random random;
    double covered, next;
    double rate;
    int64_t remaining; /* Of a fixed number, which fall within `total`; or -1. */
    double total;
} spoor_mutation_clock;

typedef struct {
    const spoor_scenario *scenario;
    spoor_random *random;
    spoor_chromosome chromosome;
    spoor_mutation_clock clock;
    double site;          /* The selected base, which may be outside the chromosome. */
    const bool *carriers; /* By haplotype; NULL to draw each when it is sampled. */

    spoor_contig *contig;     /* Gets rows only if it holds haplotypes. */
    spoor_trees *trees;       /* NULL unless they are kept. Comes with the samples' nodes. */
    spoor_migrants *migrants; /* NULL unless they are kept. */
    double *exact_positions;
    size_t position_capacity;
    uint32_t origins;
    uint32_t num_events;
    bool failed; /* Memory ran out, or the job was cancelled. */
} spoor_replicate;

void spoor_replicate_check_cancelled(spoor_replicate *replicate);

/* For an engine to ask before each event, since one replicate may take minutes. */
static inline bool spoor_replicate_goes_on(spoor_replicate *replicate)
{
    if (++replicate->num_events % 1024 == 0) {
        spoor_replicate_check_cancelled(replicate);
    }
    return !replicate->failed;
}

spoor_chromosome spoor_chromosome_make(const spoor_map *map, double origin, uint32_t length);

/* `count` is -1 to follow the rate. */
void spoor_clock_start(spoor_mutation_clock *clock, spoor_random random, double rate, int64_t count,
                       double total);
void spoor_clock_advance(spoor_mutation_clock *clock);

/* Add a site on `base`, for the engine to fill its rows. `node` is one of the trees'. */
bool spoor_replicate_add_site(spoor_replicate *replicate, uint32_t base, double exact_position,
                              int32_t node, double time);

/* Turn the order of the contig's sites round. */
void spoor_replicate_reverse_sites(spoor_replicate *replicate);

/* Where a mutation that falls on `base` is put: there or, if that is taken, on the first free one,
 * which the caller must check is still under the mutation's branch. */
static inline uint32_t spoor_replicate_free_base(const spoor_replicate *replicate, uint32_t base,
                                                 uint32_t first_free)
{
    return replicate->scenario->continuous || base >= first_free ? base : first_free;
}

static inline double spoor_chromosome_morgans(const spoor_chromosome *chromosome, double base)
{
    return chromosome->map.count == 0
               ? base * chromosome->map.rate
               : spoor_map_morgans(&chromosome->map, chromosome->origin + base);
}

/* The first base beyond a crossover at `morgans`, held to first .. last. */
static inline uint32_t spoor_chromosome_base_after(const spoor_chromosome *chromosome,
                                                   double morgans, uint32_t first, uint32_t last)
{
    const double base =
        1 + (chromosome->map.count == 0
                 ? morgans * chromosome->bases_per_morgan
                 : spoor_map_position(&chromosome->map, morgans) - chromosome->origin);
    return (uint32_t) (int64_t) SPOOR_CLAMP(base, first, last);
}
