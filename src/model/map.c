#include "model/map.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/numeric.h"

bool spoor_map_add(spoor_map *map, double position, double morgans)
{
    size_t capacity = map->capacity;
    if (!SPOOR_RESERVE(map->position, capacity, map->count + 1) ||
        !SPOOR_RESERVE(map->morgans, map->capacity, map->count + 1)) {
        return false;
    }
    map->position[map->count] = position;
    map->morgans[map->count++] = morgans;
    return true;
}

bool spoor_map_add_part(spoor_map *map, const spoor_map *source, double from, double to)
{
    const size_t first = spoor_lower_bound_real(source->position, source->count, from);
    const size_t last = spoor_lower_bound_real(source->position, source->count, to);
    bool added = true;
    for (size_t point = first - (first > 0); added && point <= last && point < source->count;
         point++) {
        added = spoor_map_add(map, source->position[point], source->morgans[point]);
    }
    return added;
}

/* The line through the points at `value`, where `next` is the first point not below it. */
static double follow(const double *x, const double *y, size_t count, double outer_slope,
                     size_t next, double value)
{
    if (count == 0) {
        return value * outer_slope;
    }
    if (next < count && x[next] == value) {
        return y[next];
    }
    if (next == 0 || next == count) {
        const size_t edge = next == 0 ? 0 : count - 1;
        return y[edge] + (value - x[edge]) * outer_slope;
    }
    const double share = (value - x[next - 1]) / (x[next] - x[next - 1]);
    return y[next - 1] + share * (y[next] - y[next - 1]);
}

double spoor_map_morgans(const spoor_map *map, double position)
{
    const size_t next = spoor_lower_bound_real(map->position, map->count, position);
    return follow(map->position, map->morgans, map->count, map->rate, next, position);
}

double spoor_map_position(const spoor_map *map, double morgans)
{
    const size_t next = spoor_lower_bound_real(map->morgans, map->count, morgans);
    return follow(map->morgans, map->position, map->count, map->rate > 0 ? 1 / map->rate : 0, next,
                  morgans);
}

void spoor_map_interpolate(const spoor_map *map, const int64_t *positions, size_t count,
                           double *morgans_out)
{
    size_t next = 0;
    for (size_t site = 0; site < count; site++) {
        const double position = (double) positions[site];
        while (next < map->count && map->position[next] < position) {
            next++;
        }
        morgans_out[site] =
            follow(map->position, map->morgans, map->count, map->rate, next, position);
    }
}

void spoor_map_free(spoor_map *map)
{
    free(map->position);
    free(map->morgans);
    *map = (spoor_map){0};
}
