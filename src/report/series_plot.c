#include "report/series_plot.h"

#include <ctype.h>
#include <float.h>
#include <stdio.h>
#include <string.h>

#include "base/numeric.h"
#include "base/rounding.h"
#include "base/statistics.h"
#include "report/track.h"

enum {
    MOST_DRAWN = 12,
    OBSERVED_POINTS = 12, /* Sparse samples are pooled into about so many. */
    HEIGHT = 105
};

static double number(const spoor_table *table, size_t row, const char *column)
{
    return spoor_table_number(table, row, (size_t) spoor_table_find(table, column));
}

static const char *text(const spoor_table *table, size_t row, const char *column)
{
    return spoor_table_text(table, row, (size_t) spoor_table_find(table, column));
}

/* Points with a standard error on each side. */
static void draw_observed(const spoor_table *steps, size_t first, size_t end, spoor_style style,
                          spoor_chart *chart)
{
    double total = 0;
    size_t left = 0;
    for (size_t row = first; row < end; row++) {
        total += number(steps, row, "called");
        left += number(steps, row, "called") > 0;
    }
    const double enough = left > 2 * OBSERVED_POINTS ? total / OBSERVED_POINTS : 0;
    double called = 0, date = 0, derived = 0;
    for (size_t row = first; row < end; row++) {
        const double own = number(steps, row, "called");
        if (own == 0) {
            continue;
        }
        called += own;
        total -= own;
        date += own * number(steps, row, "date");
        derived += own * number(steps, row, "observed");
        if (--left == 0 || (called >= enough && total >= enough / 2)) {
            const double x = date / called, y = derived / called,
                         error = sqrt(y * (1 - y) / called);
            spoor_chart_segments(chart, &(spoor_box){x, fmax(y - error, 0), x, fmin(y + error, 1)},
                                 1, (spoor_style){style.colour, .size = 0.5, .fade = 0.4});
            spoor_chart_points(chart, &x, &y, 1, style);
            called = date = derived = 0;
        }
    }
}

static void draw_replicate(const spoor_table *steps, size_t first, size_t end, bool is_alone,
                           spoor_colour colour, spoor_chart *chart, spoor_arena *arena)
{
    static const char *const columns[] = {"date", "mean", "low", "high"};
    const size_t count = end - first;
    double *values = SPOOR_NEW(arena, double, SPOOR_COUNT(columns) * count);
    if (values == NULL) {
        return;
    }
    for (size_t cell = 0; cell < SPOOR_COUNT(columns) * count; cell++) {
        values[cell] = number(steps, first + cell % count, columns[cell / count]);
    }
    spoor_chart_band(chart, values, values + 2 * count, values + 3 * count, count,
                     (spoor_style){colour, .fade = is_alone ? 0.8 : 0.93});
    spoor_chart_line(chart, values, values + count, count, (spoor_style){colour});
    draw_observed(steps, first, end, (spoor_style){is_alone ? SPOOR_INK : colour, .size = 3},
                  chart);
}

/* Years of the calendar have no mark between their thousands. */
static void label_years(const spoor_table *steps, spoor_axis *axis, spoor_arena *arena)
{
    double first = INFINITY, last = -INFINITY;
    for (size_t row = 0; row < steps->num_rows; row++) {
        first = fmin(first, number(steps, row, "date"));
        last = fmax(last, number(steps, row, "date"));
    }
    const double step = spoor_round_to_125((last - first) / 5);
    const size_t count = (size_t) (floor(last / step) - ceil(first / step)) + 1;
    spoor_tick *ticks = SPOOR_NEW(arena, spoor_tick, count);
    for (size_t index = 0; ticks != NULL && index < count; index++) {
        const double year = (ceil(first / step) + (double) index) * step;
        char label[SPOOR_NUMBER_WIDTH];
        snprintf(label, sizeof(label), "%.10g", year);
        ticks[index] = (spoor_tick){year, spoor_arena_copy_text(arena, label)};
    }
    *axis = (spoor_axis){"Year", .ticks = ticks, .num_ticks = arena->failed ? 0 : count};
}

static spoor_chart *add_frame(const spoor_series_drawing *drawing, size_t row, spoor_figure *figure)
{
    const spoor_table *snps = drawing->snps;
    char name[64], title[160], along[48], up[48];
    if (text(snps, row, "id") != NULL) {
        snprintf(name, sizeof(name), "%s", text(snps, row, "id"));
    } else {
        snprintf(name, sizeof(name), "%.40s:%.0f", text(snps, row, "chrom"),
                 number(snps, row, "pos"));
    }
    snprintf(title, sizeof(title), "%s: s = %.2g (%.2g to %.2g)", name, number(snps, row, "s"),
             number(snps, row, "s_low"), number(snps, row, "s_high"));
    snprintf(along, sizeof(along), "%s%s", drawing->unit != NULL ? drawing->unit : "age",
             drawing->counts_back && drawing->unit != NULL ? " ago" : "");
    along[0] = (char) toupper((unsigned char) along[0]);
    const char *allele = text(snps, row, "allele");
    snprintf(up, sizeof(up), "Frequency%s%s", allele != NULL ? " of " : "",
             allele != NULL ? allele : "");
    spoor_axis dates = {along, .reversed = drawing->counts_back};
    if (strcmp(along, "Years") == 0) {
        label_years(drawing->trajectories, &dates, &figure->arena);
    }
    return spoor_figure_add(figure, (spoor_frame){title, dates, {up, 0, 1}, HEIGHT});
}

static bool same_in(const spoor_table *table, size_t one, size_t other, const char *column)
{
    const size_t index = (size_t) spoor_table_find(table, column);
    return spoor_table_row(table, one)[index].integer ==
           spoor_table_row(table, other)[index].integer;
}

static void draw_trajectories(const spoor_series_drawing *drawing, spoor_figure *figure)
{
    const spoor_table *steps = drawing->trajectories;
    for (size_t index = 0, first = 0; index < MOST_DRAWN && first < steps->num_rows; index++) {
        spoor_chart *chart = add_frame(drawing, drawing->rows[index], figure);
        size_t last = first;
        while (last < steps->num_rows && same_in(steps, first, last, "chrom") &&
               same_in(steps, first, last, "pos")) {
            last++;
        }
        const bool is_alone = same_in(steps, first, last - 1, "replicate");
        for (size_t shade = 0, end = first; first < last; shade++, first = end) {
            while (end < last && same_in(steps, first, end, "replicate")) {
                end++;
            }
            draw_replicate(steps, first, end, is_alone, spoor_shade(shade), chart, &figure->arena);
        }
    }
}

/* A Manhattan plot, and beside it the p-values against those of chance. */
static int draw_genome(const spoor_series_drawing *drawing, spoor_figure *figure,
                       spoor_error *error)
{
    const spoor_table *snps = drawing->snps;
    spoor_arena *arena = &figure->arena;
    spoor_placement placement;
    const int status = spoor_placement_init(&placement, snps, NULL, error);
    if (status == SPOOR_OK) {
        spoor_track track = {spoor_table_find(snps, "log_lr"), spoor_viewport_whole(&placement),
                             .dots = true};
        if (placement.contigs.count == 1) {
            track.stretch = spoor_viewport_within(&placement, 0, placement.position[0],
                                                  placement.position[snps->num_rows - 1]);
        }
        spoor_highlight(&track.highlights, 0);
        spoor_chart *chart = spoor_figure_add(
            figure, (spoor_frame){"Evidence of selection",
                                  spoor_viewport_axis(&placement, track.stretch, arena),
                                  {"ln likelihood ratio", .from_zero = true},
                                  HEIGHT});
        spoor_track_draw(&placement, track, chart, arena);
    }
    spoor_placement_free(&placement);
    double *seen = SPOOR_NEW(arena, double, snps->num_rows);
    double *expected = SPOOR_NEW(arena, double, snps->num_rows);
    if (status != SPOOR_OK || arena->failed) {
        return status;
    }
    spoor_table_numbers(snps, (size_t) spoor_table_find(snps, "p_value"), seen);
    const size_t count = spoor_sort_known(seen, snps->num_rows);
    for (size_t rank = 0; rank < count; rank++) {
        seen[rank] = -log10(fmax(seen[rank], DBL_MIN));
        expected[rank] = -log10(((double) rank + 0.5) / (double) count);
    }
    spoor_chart *chart =
        spoor_figure_add(figure, (spoor_frame){"All SNPs against chance",
                                               {"Expected −log10 p", .from_zero = true},
                                               {"Observed −log10 p", .from_zero = true},
                                               HEIGHT});
    spoor_chart_segments(chart, &(spoor_box){0, 0, expected[0], expected[0]}, 1,
                         (spoor_style){SPOOR_GREY, .dashed = true});
    spoor_chart_points(chart, expected, seen, count, (spoor_style){SPOOR_BLUE, .size = 2});
    return SPOOR_OK;
}

int spoor_draw_series(const spoor_series_drawing *drawing, spoor_figure *figure, spoor_error *error)
{
    const bool is_single = !drawing->shows_genome && drawing->count == 1;
    figure->width = is_single ? SPOOR_ONE_COLUMN : SPOOR_TWO_COLUMNS;
    figure->columns = is_single ? 1 : 2;
    const int status = drawing->shows_genome ? draw_genome(drawing, figure, error) : SPOOR_OK;
    draw_trajectories(drawing, figure);
    return status;
}
