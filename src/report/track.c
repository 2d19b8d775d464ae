#include "report/track.h"

#include <stdlib.h>
#include <string.h>

#include "report/typeset.h"

/* More values than this are drawn as dots, and fewer than that get both dots and a line. */
#define MOST_IN_A_LINE 1500
#define FEWEST_WITHOUT_DOTS 40

#define MOST_NAMES 90
#define LONGEST_NAME 24
#define LONGEST_KEY 40

spoor_viewport spoor_viewport_whole(const spoor_placement *placement)
{
    return placement->contigs.count == 1
               ? (spoor_viewport){0, placement->spans[0].start, placement->spans[0].end}
               : (spoor_viewport){SPOOR_ALL, 0, placement->length};
}

spoor_viewport spoor_viewport_within(const spoor_placement *placement, size_t contig, double start,
                                     double end)
{
    const spoor_contig_span span = placement->spans[contig];
    const spoor_viewport cut = {(int64_t) contig, fmax(start, span.start), fmin(end, span.end)};
    return cut.start < cut.end ? cut : (spoor_viewport){(int64_t) contig, span.start, span.end};
}

double spoor_viewport_place(const spoor_placement *placement, spoor_viewport stretch,
                            int64_t contig, double position)
{
    if (contig >= 0 && stretch.contig == SPOOR_ALL) {
        return position + placement->spans[contig].offset;
    }
    return contig >= 0 && contig == stretch.contig ? position : NAN;
}

static bool is_wide(const spoor_placement *placement, spoor_contig_span span)
{
    return span.end - span.start + 1 >= placement->length / MOST_NAMES;
}

/* Name the contigs that are wide enough to point at, if those are most of the genome. */
static bool name_contigs(const spoor_placement *placement, spoor_arena *arena, spoor_axis *axis)
{

    spoor_tick *ticks = SPOOR_NEW(arena, spoor_tick, MOST_NAMES + 1);
    size_t count = 0;
    double named = 0;
    for (size_t contig = 0; ticks != NULL && contig < placement->contigs.count; contig++) {
        const spoor_contig_span span = placement->spans[contig];
        const char *name = placement->contigs.items[contig];
        if (is_wide(placement, span) && count < MOST_NAMES) {
            const bool prefixed = strncasecmp(name, "chr", 3) == 0 && strlen(name) > 3 &&
                                  strlen(name) < 7 && placement->contigs.count > 12;
            ticks[count++] =
                (spoor_tick){span.offset + (span.start + span.end) / 2,
                             spoor_say_briefly(arena, name + (prefixed ? 3 : 0), LONGEST_NAME)};
            named += span.end - span.start + 1;
        }
    }
    if (count == 0 || named < placement->length / 2) {
        return false;
    }
    axis->ticks = ticks;
    axis->num_ticks = count;
    return true;
}

spoor_axis spoor_viewport_axis(const spoor_placement *placement, spoor_viewport stretch,
                               spoor_arena *arena)
{
    spoor_axis axis = {NULL, stretch.start - 1, stretch.end};
    if (stretch.contig == SPOOR_ALL && name_contigs(placement, arena, &axis)) {
        axis.label =
            spoor_say(arena, "Contig (%s in all)", spoor_say_length(placement->length).text);
        return axis;
    }
    const spoor_length_unit unit = spoor_unit_for(fmin(stretch.end, 1e6));
    axis.unit = unit.bases;
    axis.label =
        stretch.contig == SPOOR_ALL
            ? spoor_say(arena, "Position along %s contigs, end to end (%s)",
                        spoor_say_fixed((double) placement->contigs.count, 0).text, unit.name)
            : spoor_say(arena, "Position on %s (%s)",
                        spoor_say_contig(arena, placement->contigs.items[stretch.contig]),
                        unit.name);
    return axis;
}

static bool is_highlighted(const spoor_highlights *highlights, size_t group)
{
    for (size_t index = 0; index < highlights->count; index++) {
        if (highlights->groups[index] == group) {
            return true;
        }
    }
    return false;
}

void spoor_highlight(spoor_highlights *highlights, int64_t group)
{
    if (group >= 0 && highlights->count < SPOOR_PALETTE_SIZE &&
        !is_highlighted(highlights, (size_t) group)) {
        highlights->colours[highlights->count] = spoor_palette(highlights->count);
        highlights->groups[highlights->count++] = (size_t) group;
    }
}

/* The points of one mark. NaN parts its runs. */
typedef struct {
    double *x, *y;
    size_t count;
    size_t num_values; /* That are not NaN. */
    size_t most_in_a_run;
} series;

/* Which runs make a mark: a group's, or with SPOOR_ALL those not highlighted; and those on even
 * or odd contigs, or with SPOOR_ALL on both. */
typedef struct {
    int64_t group;
    int parity;
} choice;

static void gather(const spoor_placement *placement, const spoor_track *track, choice chosen,
                   series *points)
{
    *points = (series){points->x, points->y};
    for (size_t at = 0; at < placement->num_runs; at++) {
        const spoor_row_run run = placement->runs[at];
        const double offset =
            spoor_viewport_place(placement, track->stretch, (int64_t) run.contig, 0);
        if (isnan(offset) ||
            (chosen.parity != SPOOR_ALL && (int) (run.contig % 2) != chosen.parity) ||
            (chosen.group == SPOOR_ALL ? is_highlighted(&track->highlights, run.group)
                                       : run.group != (size_t) chosen.group)) {
            continue;
        }
        const size_t before = points->count;
        for (size_t row = run.first; row < run.end; row++) {
            const double x = placement->position[row] + offset;
            if (x >= track->stretch.start && x <= track->stretch.end) {
                const double y = spoor_table_number(placement->table, row, (size_t) track->column);
                points->x[points->count] = x;
                points->y[points->count++] = y;
                points->num_values += !isnan(y);
            }
        }
        if (points->count - before > points->most_in_a_run) {
            points->most_in_a_run = points->count - before;
        }
        points->x[points->count] = points->y[points->count] = NAN;
        points->count++;
    }
}

static void tint_above_zero(const series *points, spoor_colour colour, spoor_chart *chart,
                            spoor_arena *arena)
{
    double *x = SPOOR_NEW(arena, double, 2 * points->count);
    double *y = SPOOR_NEW(arena, double, 2 * points->count);
    const double *zeros = SPOOR_NEW(arena, double, 2 * points->count);
    size_t count = 0;
    for (size_t index = 0; !arena->failed && index < points->count; index++) {
        const double value = points->y[index];
        const double before = index > 0 ? points->y[index - 1] : NAN;
        if (before * value < 0) {
            x[count++] = points->x[index] -
                         (points->x[index] - points->x[index - 1]) * value / (value - before);
        }
        x[count] = points->x[index];
        y[count++] = value < 0 ? 0 : value;
    }
    spoor_chart_band(chart, x, zeros, y, count, (spoor_style){colour, .fade = 0.86});
}

static void draw_series(series *points, const spoor_track *track, spoor_style style, bool in_front,
                        spoor_chart *chart, spoor_arena *arena)
{
    if (points->num_values == 0) {
        return;
    }
    if (track->dots || track->stretch.contig == SPOOR_ALL ||
        points->most_in_a_run > MOST_IN_A_LINE ||
        points->num_values > 4 * (size_t) MOST_IN_A_LINE) {
        style.size = points->num_values > MOST_IN_A_LINE ? 1.6 : 2.2;
        spoor_chart_points(chart, points->x, points->y, points->count, style);
        return;
    }
    if (track->filled && in_front && track->highlights.count == 1) {
        tint_above_zero(points, style.colour, chart, arena);
    }
    style.size = in_front ? 0.9 : 0.6;
    spoor_chart_line(chart, points->x, points->y, points->count, style);

    /* A value with no neighbour makes no line, so it too gets a dot. */
    bool follows_value = false;
    for (size_t index = 0; index + 1 < points->count; index++) {
        const bool joined = follows_value || !isnan(points->y[index + 1]);
        follows_value = !isnan(points->y[index]);
        if (joined && (!in_front || points->most_in_a_run >= FEWEST_WITHOUT_DOTS)) {
            points->y[index] = NAN;
        }
    }
    spoor_chart_points(chart, points->x, points->y, points->count,
                       (spoor_style){style.colour, .size = 2.2 * style.size});
}

/* Tint every other contig, of those wide enough to see. */
static void stripe_contigs(const spoor_placement *placement, spoor_chart *chart)
{
    for (size_t contig = 1; contig < placement->contigs.count; contig += 2) {
        const spoor_contig_span span = placement->spans[contig];
        if (is_wide(placement, span)) {
            const spoor_box stripe = {span.offset + span.start, -INFINITY, span.offset + span.end,
                                      INFINITY};
            spoor_chart_boxes(chart, &stripe, 1, (spoor_style){SPOOR_PALE, .fade = 0.65});
        }
    }
}

/* The pale groups' entry in the legend, which is its name if there is only one. */
static const char *name_others(const spoor_placement *placement, const spoor_track *track)
{
    const char *name = "";
    for (size_t group = 0; group < placement->groups.count; group++) {
        if (!is_highlighted(&track->highlights, group) &&
            spoor_placement_has_values(placement, track->column, (int64_t) group)) {
            if (name[0] != '\0') {
                return "Other populations";
            }
            name = spoor_say_group(placement->groups.items[group]);
        }
    }
    return name;
}

void spoor_track_draw(const spoor_placement *placement, spoor_track track, spoor_chart *chart,
                      spoor_arena *arena)
{
    const size_t most = placement->table->num_rows + placement->num_runs + 1;
    series points = {malloc(most * sizeof(double)), malloc(most * sizeof(double))};
    arena->failed |= points.x == NULL || points.y == NULL;
    const spoor_highlights *highlights = &track.highlights;
    if (track.stretch.contig == SPOOR_ALL && highlights->count > 1) {
        stripe_contigs(placement, chart);
    }
    if (!arena->failed && !highlights->hides_others) {
        gather(placement, &track, (choice){SPOOR_ALL, SPOOR_ALL}, &points);
        draw_series(&points, &track, (spoor_style){SPOOR_BEHIND}, false, chart, arena);
    }
    const bool has_others = points.num_values > 0;

    /* Where colour need not tell groups apart, two shades of it tell contigs apart. */
    const bool shaded = track.stretch.contig == SPOOR_ALL && highlights->count == 1;
    for (size_t index = highlights->count; !arena->failed && index-- > 0;) {
        spoor_style style = {highlights->colours[index]};
        for (int parity = shaded ? 0 : SPOOR_ALL; parity < (shaded ? 2 : 0); parity++) {
            gather(placement, &track, (choice){(int64_t) highlights->groups[index], parity},
                   &points);
            draw_series(&points, &track, style, true, chart, arena);
            style.colour = spoor_blend(style.colour, SPOOR_WHITE, 0.5);
        }
    }
    free(points.x);
    free(points.y);

    if (track.legend && placement->groups.count > 1) {
        for (size_t index = 0; index < highlights->count; index++) {
            const char *name = spoor_say_briefly(
                arena, spoor_say_group(placement->groups.items[highlights->groups[index]]),
                LONGEST_KEY);
            spoor_chart_points(chart, NULL, NULL, 0,
                               (spoor_style){highlights->colours[index], name});
        }
        spoor_chart_points(
            chart, NULL, NULL, 0,
            (spoor_style){
                SPOOR_BEHIND,
                has_others ? spoor_say_briefly(arena, name_others(placement, &track), LONGEST_KEY)
                           : NULL});
    }
}
