#include "methods/linkage/omega_search.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"

enum {
    MARGIN = SPOOR_PAIR_SUMS_MARGIN,
    FIRST_ZONE = 64 /* Left borders. Set by timing. */
};

static size_t count_zones(size_t left_borders)
{
    return (size_t) fmax(sqrt((double) left_borders / FIRST_ZONE), 1);
}

int spoor_omega_search(spoor_omega_scratch *scratch, const spoor_units *units,
                       const spoor_omega_batch *batch, spoor_error *error)
{
    spoor_omega_point *points = batch->points;
    const size_t span = points[batch->num_points - 1].far_right - points[0].far_left + 1;
    size_t reach = 0;
    size_t left_reach = 0;
    size_t most_open = 0; /* Points whose right flanks share a SNP. */
    for (size_t index = 0, oldest = 0; index < batch->num_points; index++) {
        reach = SPOOR_MAX(reach, points[index].far_right - points[index].far_left + 1);
        left_reach = SPOOR_MAX(left_reach, points[index].centre - points[index].far_left + 1);
        while (points[oldest].far_right < points[index].centre) {
            oldest++;
        }
        most_open = SPOOR_MAX(most_open, index - oldest + 1);
    }
    spoor_pair_sweep sweep = {&scratch->pairs, batch->sites + points[0].far_left, span,
                              batch->measure};
    const size_t most_zones = count_zones(left_reach);
    const size_t flank_room = left_reach + MARGIN;
    const size_t size = span + (most_open + 2) * flank_room + 5 * MARGIN;
    if (!spoor_pair_sweep_reserve(&sweep, units, reach) ||
        !SPOOR_RESERVE(scratch->reals, scratch->capacity, size) ||
        !SPOOR_RESERVE(scratch->zones, scratch->zone_capacity, most_open * most_zones)) {
        return spoor_no_memory(error);
    }
    memset(scratch->reals, 0, size * sizeof(*scratch->reals));
    const size_t misalignment = (uintptr_t) scratch->reals % 64 / sizeof(double);
    sweep.linkage = scratch->reals + 2 * MARGIN - misalignment;
    double *flanks = sweep.linkage + span + 2 * MARGIN;
    for (size_t index = 0; index < batch->num_points; index++) {
        spoor_omega_point *point = &points[index];
        point->within_left = flanks + index % most_open * flank_room;
        point->zones = scratch->zones + index % most_open * most_zones;
        point->num_zones = count_zones(point->near_left - point->far_left + 1);
        point->omega = NAN;
        point->skip.through = 0;
    }
    SPOOR_KERNEL(spoor_omega_sweep)(batch, &sweep, flanks + most_open * flank_room);
    return SPOOR_OK;
}

void spoor_omega_scratch_free(spoor_omega_scratch *scratch)
{
    spoor_pairs_free(&scratch->pairs);
    free(scratch->reals);
    free(scratch->zones);
    *scratch = (spoor_omega_scratch){0};
}
