#include "methods/likelihood/site_track.h"

#include <math.h>
#include <string.h>

#include "base/numeric.h"
#include "methods/likelihood/binning.h"
#include "model/biology.h"
#include "model/table.h"

/* A flat stretch of a map says that too few crossovers were seen, not that none can happen. Taken
 * at its word it would put all its sites on top of the selected one. */
static const double LEAST_SHARE_OF_MEAN_RATE = 0.01;

/* A gap in the callable bases is a hole if it would have held this many sites. */
static const double SITES_LOST_IN_A_HOLE = 10;

static bool copy_map_without_flats(const spoor_map *map, spoor_map *copy)
{
    const size_t last = map->count - 1;
    const double length = map->morgans[last] - map->morgans[0];
    const double least_rate =
        length > 0 ? LEAST_SHARE_OF_MEAN_RATE * length / (map->position[last] - map->position[0])
                   : SPOOR_USUAL_RATE;
    copy->rate = SPOOR_MAX(map->rate, least_rate);
    double added = 0;
    for (size_t point = 0; point < map->count; point++) {
        if (point > 0) {
            added += fmax(least_rate * (map->position[point] - map->position[point - 1]) -
                              (map->morgans[point] - map->morgans[point - 1]),
                          0);
        }
        if (!spoor_map_add(copy, map->position[point], map->morgans[point] + added)) {
            return false;
        }
    }
    return true;
}

/* Walks along the callable bases that are not sites, stopping in the middle of each share. */
typedef struct {
    spoor_pseudo_sites pseudo_sites;
    const spoor_mask *callable;
    size_t interval;
    int64_t rank; /* Of the next stop among the callable bases. */
} pseudo_site_walk;

static void add_site(spoor_site_track *track, int64_t position, int32_t class)
{
    track->position[track->count] = position;
    track->class[track->count++] = class;
}

static void add_pseudo_sites_before(pseudo_site_walk *walk, int64_t limit, spoor_site_track *track)
{
    while (walk->pseudo_sites.bases > 0 && walk->interval < walk->callable->count) {
        const spoor_interval *interval = &walk->callable->intervals[walk->interval];
        const int64_t position = interval->start + walk->rank - interval->bases_before;
        if (position > interval->end) {
            walk->interval++;
        } else if (position < limit) {
            add_site(track, position, walk->pseudo_sites.class);
            walk->rank += walk->pseudo_sites.bases;
        } else {
            return;
        }
    }
}

/* Classes by count, or else by site. */
typedef struct {
    const spoor_site_classes *classes;
    uint32_t factor;
    const int32_t *assigned;
} classifier;

/* Returns the number of real sites. */
static size_t gather_sites(classifier by, spoor_pseudo_sites pseudo_sites, spoor_site_track *track)
{
    const spoor_contig *contig = track->contig;
    const int64_t skipped = spoor_mask_bases(&contig->callable, 0, contig->start - 1);
    pseudo_site_walk walk = {pseudo_sites, &contig->callable,
                             .rank = skipped + pseudo_sites.bases / 2};
    size_t num_real = 0;
    for (size_t site = 0; site < contig->num_sites; site++) {
        const spoor_count count = contig->panels[0].counts[site];
        const int32_t class =
            by.assigned != NULL
                ? by.assigned[site]
                : spoor_site_classes_find(
                      by.classes, by.factor > 1 ? spoor_binned_count(count, by.factor) : count,
                      contig->flags[site] & SPOOR_SITE_POLARISED);
        if (class >= 0) {
            track->last = contig->position[site];
            track->first = num_real++ == 0 ? track->last : track->first;
            add_pseudo_sites_before(&walk, track->last, track);
            add_site(track, track->last, class);
            walk.rank++;
        }
    }
    if (num_real > 0) {
        add_pseudo_sites_before(&walk, contig->end + 1, track);
    }
    return num_real;
}

static int build(const spoor_contig *contig, classifier by, spoor_pseudo_sites pseudo_sites,
                 spoor_site_track *track_out, spoor_error *error)
{
    spoor_site_track *track = track_out;
    *track = (spoor_site_track){.contig = contig, .morgans_per_unit = SPOOR_USUAL_RATE};
    const int64_t bases = spoor_mask_bases(&contig->callable, contig->start, contig->end);
    const size_t room = contig->num_sites + SPOOR_TRACK_PADDING +
                        (size_t) (pseudo_sites.bases > 0 ? bases / pseudo_sites.bases + 1 : 0);
    track->position = SPOOR_NEW(&track->arena, int64_t, room);
    track->class = SPOOR_NEW(&track->arena, int32_t, room);
    track->axis = SPOOR_NEW(&track->arena, double, room);
    if (track->arena.failed ||
        (contig->map.count > 0 && !copy_map_without_flats(&contig->map, &track->map))) {
        return spoor_no_memory(error);
    }
    const size_t num_real = gather_sites(by, pseudo_sites, track);
    track->widest_gap = SITES_LOST_IN_A_HOLE * (double) bases / (double) SPOOR_MAX(num_real, 1);

    if (track->map.count > 0) {
        spoor_map_interpolate(&track->map, track->position, track->count, track->axis);
    } else if (contig->map.rate > 0) {
        track->morgans_per_unit = contig->map.rate;
    }
    for (size_t site = 0; site < track->count; site++) {
        track->axis[site] = track->map.count > 0 ? track->axis[site] / track->morgans_per_unit
                                                 : (double) track->position[site];
    }
    for (size_t site = 0; site < SPOOR_TRACK_PADDING; site++) {
        track->axis[track->count + site] = INFINITY;
    }
    return SPOOR_OK;
}

int spoor_site_track_build(const spoor_contig *contig, const spoor_site_classes *classes,
                           uint32_t factor, spoor_pseudo_sites pseudo_sites,
                           spoor_site_track *track_out, spoor_error *error)
{
    return build(contig, (classifier){classes, factor}, pseudo_sites, track_out, error);
}

int spoor_site_track_of_classes(const spoor_contig *contig, const int32_t *classes,
                                spoor_site_track *track_out, spoor_error *error)
{
    return build(contig, (classifier){.assigned = classes}, (spoor_pseudo_sites){0}, track_out,
                 error);
}

int spoor_site_track_lay_grid(spoor_site_track *track, const spoor_grid_settings *settings,
                              int64_t usual_spacing, double **points_out, size_t *count_out,
                              spoor_error *error)
{
    *count_out = 0;
    if (track->count == 0 && settings->at.content == NULL) {
        return SPOOR_OK;
    }
    int64_t first = track->first;
    int64_t last = track->last;
    spoor_narrow_to_focus(track->contig, &first, &last);
    /* By default, a contig that is shorter than the spacing still gets a position. */
    const int64_t span = last - first + 1;
    usual_spacing = SPOOR_MIN(usual_spacing, span);
    const int status =
        spoor_grid_lay(settings, spoor_grid_name_in(settings->at.content, track->contig), first,
                       last, usual_spacing, &track->arena, points_out, count_out, error);
    for (size_t point = 0; status == SPOOR_OK && settings->grid > 0 && point < *count_out;
         point++) {
        (*points_out)[point] = floor((*points_out)[point]);
    }
    return status;
}

double spoor_site_track_place(const spoor_site_track *track, double position)
{
    return track->map.count > 0 ? spoor_map_morgans(&track->map, position) / track->morgans_per_unit
                                : position;
}

int64_t spoor_site_track_position(const spoor_site_track *track, double place)
{
    const double position = track->map.count > 0
                                ? spoor_map_position(&track->map, place * track->morgans_per_unit)
                                : place;
    return llround(
        SPOOR_CLAMP(position, (double) track->contig->start, (double) track->contig->end));
}

bool spoor_site_track_covers(const spoor_site_track *track, double position)
{
    const spoor_mask *callable = &track->contig->callable;
    const int64_t base = llround(position);
    if (track->count == 0 || base < track->contig->start || base > track->contig->end) {
        return false;
    }
    const size_t next = spoor_mask_seek(callable, base);
    if (next < callable->count && callable->intervals[next].start <= base) {
        return true;
    }
    return next > 0 && next < callable->count &&
           (double) (callable->intervals[next].start - callable->intervals[next - 1].end) <=
               track->widest_gap;
}

void spoor_site_track_free(spoor_site_track *track)
{
    spoor_map_free(&track->map);
    spoor_arena_free(&track->arena);
}
