/* The true tracts of a replicate: each stretch of a sampled haplotype whose lineage migrated below
 * the root of its tree. Start from {0}; clearing reuses the memory. */
#pragma once

#include "model/demography.h"

/* As in a demes file, it goes from `source` to `dest` forwards in time. */
typedef struct {
    double time;
    uint32_t source, dest;
} spoor_crossing;

typedef struct {
    uint32_t haplotype;
    uint32_t left, right; /* Bases from 0, without `right`. */
    spoor_crossing crossing;
} spoor_migrant_tract;

enum {
    SPOOR_MOST_MIGRANT_TRACTS = 50000000,
    SPOOR_RECENT_TRACTS = 1 << 14
};

typedef struct {
    spoor_migrant_tract *tracts;
    size_t count, capacity;
    uint32_t *recent; /* By hash of haplotype and time, the tract that a new one may continue. */
    uint32_t *stack;  /* For an engine's walks down to the haplotypes. */
    size_t stack_capacity;
    bool failed; /* Memory ran out, or there are too many. */
} spoor_migrants;

void spoor_migrants_clear(spoor_migrants *migrants);

/* Not if the lineage stayed, or only went back to its deme's main ancestor. */
bool spoor_is_migration(const spoor_demography *demography, spoor_crossing crossing);

void spoor_migrants_add(spoor_migrants *migrants, spoor_migrant_tract tract);

/* Join the tracts that continue each other, and put them in order of position. */
void spoor_migrants_finish(spoor_migrants *migrants);

void spoor_migrants_free(spoor_migrants *migrants);
