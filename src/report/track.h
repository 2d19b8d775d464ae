/* A column of a table, charted along the genome or along a stretch of one contig. */
#pragma once

#include "model/placement.h"
#include "report/chart/chart.h"

/* The stretch of genome that a chart shows. */
typedef struct {
    int64_t contig; /* SPOOR_ALL lays them end to end. */
    double start, end;
} spoor_viewport;

/* All the contigs, or the only one. */
spoor_viewport spoor_viewport_whole(const spoor_placement *placement);

/* As much of start .. end as lies on the contig; all of it if none does. */
spoor_viewport spoor_viewport_within(const spoor_placement *placement, size_t contig, double start,
                                     double end);

/* Where a position lies along the stretch's axis; NaN if it is elsewhere. */
double spoor_viewport_place(const spoor_placement *placement, spoor_viewport stretch,
                            int64_t contig, double position);

/* An axis of positions, or of the contigs' names. Its labels go in `arena`. */
spoor_axis spoor_viewport_axis(const spoor_placement *placement, spoor_viewport stretch,
                               spoor_arena *arena);

#define SPOOR_BEHIND 0xc3cbd3

/* The few groups that get a colour each; any others are drawn together, pale, behind them. */
typedef struct {
    size_t count;
    size_t groups[SPOOR_PALETTE_SIZE];
    spoor_colour colours[SPOOR_PALETTE_SIZE];
    bool hides_others;
} spoor_highlights;

/* Give a group the next colour, unless it is -1, has one already or they have run out. */
void spoor_highlight(spoor_highlights *highlights, int64_t group);

typedef struct {
    int column;
    spoor_viewport stretch;
    spoor_highlights highlights;
    bool dots;   /* Even where there is room for a line. */
    bool filled; /* Tint the area under a line, down to 0. */
    bool legend; /* Name the groups, if there are several. */
} spoor_track;

void spoor_track_draw(const spoor_placement *placement, spoor_track track, spoor_chart *chart,
                      spoor_arena *arena);
