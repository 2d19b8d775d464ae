/* A contig as the likelihood methods see it: the sites that they use, each with its class and its
 * place on an axis of genetic distance. */
#pragma once

#include "model/grid.h"
#include "model/site_classes.h"

/* The arrays run on this far past the last site, so that kernels need no ragged ends. */
enum {
    SPOOR_TRACK_PADDING = 64
};

/* Invariant bases are too many to list, so one site of `class` stands in for so many of them. */
typedef struct {
    int64_t bases; /* 0 for no pseudo-sites. */
    int32_t class;
} spoor_pseudo_sites;

typedef struct {
    size_t count;
    int64_t *position;
    int32_t *class;
    double *axis; /* In bp; with a map, in bp at 1 cM/Mb. Infinite in the padding. */
    double morgans_per_unit;

    int64_t first, last; /* The outermost real sites. */
    double widest_gap;   /* Uncallable stretches longer than this are holes. */
    spoor_map map;       /* The contig's, with no stretch quite flat. */
    const spoor_contig *contig;
    spoor_arena arena;
} spoor_site_track;

/* `classes` are of counts binned by `factor`. Borrows `contig`. Free the track even if this fails.
 */
int spoor_site_track_build(const spoor_contig *contig, const spoor_site_classes *classes,
                           uint32_t factor, spoor_pseudo_sites pseudo_sites,
                           spoor_site_track *track_out, spoor_error *error);

/* The same from each site's own class, which is -1 to leave it out. */
int spoor_site_track_of_classes(const spoor_contig *contig, const int32_t *classes,
                                spoor_site_track *track_out, spoor_error *error);

/* Test positions, in the track's arena; those of --grid are whole bases. A contig without sites
 * gets only those of --at. */
int spoor_site_track_lay_grid(spoor_site_track *track, const spoor_grid_settings *settings,
                              int64_t usual_spacing, double **points_out, size_t *count_out,
                              spoor_error *error);

/* From bp to the axis, and back to the nearest base of the contig. */
double spoor_site_track_place(const spoor_site_track *track, double position);
int64_t spoor_site_track_position(const spoor_site_track *track, double place);

/* False in a hole, and on a contig without sites. */
bool spoor_site_track_covers(const spoor_site_track *track, double position);

void spoor_site_track_free(spoor_site_track *track);
