/* B, the share of neutral diversity that background selection leaves, along a genome. */
#pragma once

#include "base/names.h"

/* B holds from `start` to `end`, 1-based and closed. */
typedef struct {
    int64_t start, end;
    double value;
} spoor_b_run;

/* One contig's runs, in order. Start from {0}. */
typedef struct {
    spoor_b_run *runs;
    size_t count, capacity;
} spoor_b_track;

/* Add a run to the right of all others, joining it to an equal one that it touches. False if
 * memory ran out. */
bool spoor_b_track_add(spoor_b_track *track, int64_t start, int64_t end, double value);

/* B at a position; between or beyond the runs, that of the nearest. NaN if there are none. */
double spoor_b_track_value(const spoor_b_track *track, int64_t position);

void spoor_b_track_free(spoor_b_track *track);

/* Tracks by contig. A track named "" serves every contig. Start from {0}. */
typedef struct {
    spoor_names contigs;
    spoor_b_track *tracks;
    size_t capacity;
} spoor_b_map;

/* A contig's track, empty if it is new; NULL if memory ran out. */
spoor_b_track *spoor_b_map_open(spoor_b_map *map, const char *contig);

/* NULL if the map says nothing of this contig. */
const spoor_b_track *spoor_b_map_find(const spoor_b_map *map, const char *contig);

/* The mean of B over the bases that the runs cover. */
double spoor_b_map_mean(const spoor_b_map *map);

void spoor_b_map_free(spoor_b_map *map);
