/* The genetic map of one contig: Morgans against bp, linear between points. Start from {0}. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    double *position; /* Strictly increasing. */
    double *morgans;  /* Never decreasing. */
    size_t count;
    size_t capacity;
    double rate; /* Per bp beyond the points; with no points, the whole map. */
} spoor_map;

/* Add a point to the right of all others. False if memory ran out. */
bool spoor_map_add(spoor_map *map, double position, double morgans);

/* Add the points of `source` that it takes to cover from .. to. False if memory ran out. */
bool spoor_map_add_part(spoor_map *map, const spoor_map *source, double from, double to);

double spoor_map_morgans(const spoor_map *map, double position);

/* The first position that reaches `morgans`. */
double spoor_map_position(const spoor_map *map, double morgans);

/* The genetic positions of sorted physical ones, in one pass. */
void spoor_map_interpolate(const spoor_map *map, const int64_t *positions, size_t count,
                           double *morgans_out);

void spoor_map_free(spoor_map *map);
