#include "report/tract_plot.h"

#include <string.h>

#include "base/numeric.h"
#include "report/track.h"
#include "report/typeset.h"

enum {
    MOST_PEAKS = 3,
    LONGEST_NAME = 16
};

enum {
    CHROM,
    START,
    END,
    HAPLOTYPE,
    COPY,
    FREQ,
    NUM_COLUMNS
};

typedef struct {
    const spoor_table *table;
    size_t columns[NUM_COLUMNS];
    const spoor_table *regions;
    spoor_figure *figure;
} drawing;

static double number(const drawing *self, size_t row, int column)
{
    return spoor_table_number(self->table, row, self->columns[column]);
}

static const char *text(const drawing *self, size_t row, int column)
{
    return spoor_name_or_na(spoor_table_text(self->table, row, self->columns[column]));
}

static double region_number(const drawing *self, size_t row, const char *column)
{
    return spoor_table_number(self->regions, row, spoor_table_find(self->regions, column));
}

static const char *region_text(const drawing *self, size_t row, const char *column)
{
    return spoor_name_or_na(
        spoor_table_text(self->regions, row, spoor_table_find(self->regions, column)));
}

static bool is_adaptive(const drawing *self, size_t region)
{
    return strcmp(region_text(self, region, "verdict"), "adaptive") == 0;
}

/* Each tract is a point at its frequency, with the contigs end to end. */
static void draw_genome(const drawing *self, const spoor_placement *placement, double limit)
{
    spoor_arena *arena = &self->figure->arena;
    const size_t count = self->table->num_rows;
    double *x = SPOOR_NEW(arena, double, count);
    double *y = SPOOR_NEW(arena, double, count);
    if (arena->failed) {
        return;
    }
    const spoor_viewport whole = spoor_viewport_whole(placement);
    const spoor_axis along = count > 0 ? spoor_viewport_axis(placement, whole, arena)
                                       : (spoor_axis){"Contig", 0, 1, .hidden = true};
    spoor_chart *chart = spoor_figure_add(
        self->figure, (spoor_frame){count > 0 ? "Introgressed tracts" : "No tract was called",
                                    along,
                                    {"Frequency", 0, 1.04},
                                    110});
    size_t drawn = 0;
    for (size_t parity = 0; parity < 2; parity++) {
        const size_t first = drawn;
        for (size_t at = 0; at < placement->num_runs; at++) {
            const spoor_row_run run = placement->runs[at];
            for (size_t row = run.first; run.contig % 2 == parity && row < run.end; row++) {
                x[drawn] = spoor_viewport_place(placement, whole, (int64_t) run.contig,
                                                placement->position[row]);
                y[drawn++] = number(self, row, FREQ);
            }
        }
        spoor_chart_points(chart, x + first, y + first, drawn - first,
                           (spoor_style){parity ? SPOOR_GREY : SPOOR_BLUE});
    }
    if (!isnan(limit)) {
        for (size_t row = 0; row < count; row++) {
            y[row] = y[row] >= limit ? y[row] : NAN;
        }
        spoor_chart_points(chart, x, y, count, (spoor_style){SPOOR_VERMILION});
        spoor_chart_hline(chart, limit,
                          (spoor_style){SPOOR_VERMILION, "Too common for drift", .dashed = true});
    }
}

/* A line for each haplotype with a tract near the region, those that cross its peak first. */
static void draw_region(const drawing *self, size_t region)
{
    spoor_arena *arena = &self->figure->arena;
    const char *chrom = region_text(self, region, "chrom");
    const double start = region_number(self, region, "start");
    const double end = region_number(self, region, "end");
    const double peak = region_number(self, region, "peak");
    const double from = fmax(start - 1.5 * (end - start), 0);
    const double to = end + 1.5 * (end - start);
    spoor_box *boxes = SPOOR_NEW(arena, spoor_box, self->table->num_rows);
    spoor_names lines = {0};
    size_t counts[2] = {0};
    for (int side = 0; side < 2; side++) {
        for (size_t row = 0; !arena->failed && row < self->table->num_rows; row++) {
            const double left = number(self, row, START);
            const double right = number(self, row, END);
            if (right >= from && left <= to && (left > peak || right < peak) == side &&
                strcmp(text(self, row, CHROM), chrom) == 0) {
                const int64_t line =
                    spoor_names_add(&lines, spoor_say(arena, "%s %.0f", text(self, row, HAPLOTYPE),
                                                      number(self, row, COPY)));
                arena->failed |= line < 0;
                boxes[counts[0] + counts[1]] = (spoor_box){fmax(left, from), (double) line + 0.1,
                                                           fmin(right, to), (double) line + 0.9};
                counts[side]++;
            }
        }
    }
    const double p_value = region_number(self, region, "p_value");
    const char *verdict =
        strcmp(region_text(self, region, "verdict"), "NA") == 0
            ? "no verdict"
            : spoor_say(arena, "%s (p = %.2g)",
                        is_adaptive(self, region) ? "adaptive" : "within drift", p_value);
    spoor_chart *chart = spoor_figure_add(
        self->figure,
        (spoor_frame){
            spoor_say(arena, "Region %zu: frequency %.2f, %s", region + 1,
                      region_number(self, region, "freq"), verdict),
            {spoor_say(arena, "Position on %s (Mb)", spoor_say_briefly(arena, chrom, LONGEST_NAME)),
             from, to, .unit = 1e6},
            {"Haplotypes with a tract", 0, fmax((double) lines.count, 1), .whole = true},
            100});
    if (!arena->failed) {
        spoor_chart_boxes(chart, boxes, counts[0],
                          (spoor_style){is_adaptive(self, region) ? SPOOR_VERMILION : SPOOR_BLUE});
        spoor_chart_boxes(chart, boxes + counts[0], counts[1], (spoor_style){SPOOR_GREY});
        spoor_chart_vline(chart, peak, (spoor_style){SPOOR_INK, .dashed = true});
    }
    spoor_names_free(&lines);
}

bool spoor_draw_tracts(const spoor_table *tracts, const spoor_table *regions, double limit,
                       spoor_figure *figure)
{
    static const char *const names[NUM_COLUMNS] = {"chrom",     "start", "end",
                                                   "haplotype", "copy",  "freq"};
    drawing self = {tracts, .regions = regions, figure};
    for (size_t index = 0; index < NUM_COLUMNS; index++) {
        if (spoor_table_find(tracts, names[index]) < 0) {
            return false;
        }
        self.columns[index] = (size_t) spoor_table_find(tracts, names[index]);
    }
    spoor_placement placement;
    spoor_error error;
    figure->arena.failed |= spoor_placement_init(&placement, tracts, NULL, &error) != SPOOR_OK;
    draw_genome(&self, &placement, limit);
    spoor_placement_free(&placement);
    for (size_t region = 0; regions != NULL && region < SPOOR_MIN(regions->num_rows, MOST_PEAKS) &&
                            (region == 0 || is_adaptive(&self, region));
         region++) {
        draw_region(&self, region);
    }
    return true;
}
