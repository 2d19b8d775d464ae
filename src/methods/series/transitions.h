/* Wright-Fisher drift and selection over the gaps of a timeline. Frequencies lie on nodes that are
 * even in arcsin(sqrt(p)), where drift has the same variance everywhere. */
#pragma once

#include "base/error.h"
#include "base/memory.h"

enum {
    SPOOR_TILE_ROWS = 4
};

/* Fitnesses are 1, 1 + hs and 1 + s; of haploids, 1 and 1 + s. */
typedef struct {
    double copies; /* 2 Ne, or Ne of haploids. */
    double dominance;
    bool haploid;
} spoor_wright_fisher;

typedef struct {
    size_t count;      /* A multiple of SPOOR_TILE_ROWS. */
    double spacing;    /* Of the angle. */
    double *frequency; /* From 0 to 1. */
} spoor_frequency_nodes;

/* The chances of reaching nodes first .. first + width - 1, each from SPOOR_TILE_ROWS nodes. */
typedef struct {
    size_t first, width;
    const double (*chances)[SPOOR_TILE_ROWS];
} spoor_transition_tile;

/* The nodes that it takes for drift to reach its neighbours in so many generations. */
double spoor_nodes_for_drift(double copies, double generations);

/* The generations in which it does so on these nodes. */
double spoor_shortest_step(const spoor_wright_fisher *population,
                           const spoor_frequency_nodes *nodes);

/* Fill a tile for each SPOOR_TILE_ROWS nodes, with memory from `arena`. Chances under `least` are
 * dropped. False if memory ran out. */
bool spoor_transitions_fill(const spoor_wright_fisher *population,
                            const spoor_frequency_nodes *nodes, double s, double generations,
                            double least, spoor_arena *arena, spoor_transition_tile *tiles_out);
