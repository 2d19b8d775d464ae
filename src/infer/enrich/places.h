/* For each region, the places in the genome that are like its own. */
#pragma once

#include "base/random.h"
#include "infer/enrich/survey.h"

#define SPOOR_MOST_MOVED_REGIONS 20000

typedef struct {
    size_t contig; /* Among the callable ones. */
    int64_t middle;
} spoor_place;

typedef struct {
    int64_t width;
    uint32_t home;        /* Its own place. */
    const uint32_t *like; /* The places of its stratum, to which it may move. */
    size_t num_like;
} spoor_moved_region;

typedef struct {
    const spoor_names *contigs;
    spoor_place *places; /* In order along the genome. */
    size_t num_places;
    spoor_moved_region *regions; /* The widest first. */
    size_t num_regions;
    size_t num_outside; /* Regions that had no callable base, and were left out. */
    int64_t gap;        /* Regions that were closer were merged. */
    spoor_arena arena;
} spoor_places;

/* `genes` may be NULL, and a negative `gap` stands for the regions' median width. Borrows `survey`.
 * Free the result even on failure. */
int spoor_places_find(const spoor_surveyed *survey, const spoor_genes *genes, int64_t gap,
                      spoor_places *places_out, spoor_error *error);

/* Move every region, keeping them apart if there is room. `taken` has an entry for each place, none
 * of which is `mark` yet. */
void spoor_places_draw(const spoor_places *self, spoor_random *random, uint32_t mark,
                       uint32_t *taken, uint32_t *places_out);

static inline spoor_interval spoor_place_span(spoor_place place, int64_t width)
{
    return (spoor_interval){place.middle - width / 2, place.middle - width / 2 + width - 1};
}
