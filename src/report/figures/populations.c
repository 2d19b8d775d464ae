/* Every population's tracks at a region: as lines, or if they are many as rows of shades. */
#include "base/numeric.h"
#include "base/order.h"
#include "report/figures/figures.h"
#include "report/typeset.h"

enum {
    NUM_TRACKS = 3,
    MOST_ROWS = 40, /* Of shades; the populations that stand apart most. */
    LONGEST_NAME = 24
};

static const struct {
    const char *label, *title;
    spoor_colour colour;
} tracks[NUM_TRACKS] = {{"Fst to the rest", "Fst against all the others", 0x882255},
                        {"π per bp", "Diversity, π per bp", SPOOR_BLUE},
                        {"H12 or G12", "Homozygosity, H12 or G12", SPOOR_VERMILION}};

typedef struct {
    const spoor_table *table;
    size_t first, num_steps, num_populations;
    const spoor_region_row *region;
    spoor_axis x;
    spoor_figure *figure;
} comparison;

static const spoor_population_row *row_at(const comparison *self, size_t population, size_t step)
{
    return SPOOR_ROW(spoor_population_row, self->table,
                     self->first + population * self->num_steps + step);
}

static double value_of(const spoor_population_row *row, size_t track)
{
    const double values[NUM_TRACKS] = {row->fst, row->pi, row->homozygosity};
    return values[track];
}

static const char *name_of(const comparison *self, size_t population)
{
    return spoor_say_briefly(&self->figure->arena,
                             spoor_name_or_na(row_at(self, population, 0)->population),
                             LONGEST_NAME);
}

static void draw_lines(const comparison *self, size_t track, bool has_legend, double *x, double *y)
{
    spoor_chart *chart = spoor_figure_add(
        self->figure,
        (spoor_frame){NULL, self->x, {tracks[track].label, .from_zero = true}, 50, true});
    spoor_mark_region(chart, (double) self->region->start - 1, (double) self->region->end,
                      (double) spoor_region_site(self->region));
    /* Two populations have one Fst. */
    const bool is_shared = track == 0 && self->num_populations == 2;
    for (size_t population = 0; population < self->num_populations; population++) {
        for (size_t step = 0; step < self->num_steps; step++) {
            const spoor_population_row *row = row_at(self, population, step);
            x[step] = (double) (row->start + row->end) / 2;
            y[step] = value_of(row, track);
        }
        spoor_chart_line(chart, x, y, is_shared ? 0 : self->num_steps,
                         (spoor_style){spoor_palette(population),
                                       has_legend ? name_of(self, population) : NULL});
    }
    if (is_shared) {
        spoor_chart_line(chart, x, y, self->num_steps, (spoor_style){SPOOR_INK, "Between them"});
    }
}

/* The populations by falling mean Fst within the region. */
static void order_populations(const comparison *self, spoor_keyed_row *order)
{
    for (size_t population = 0; population < self->num_populations; population++) {
        double sum = 0;
        for (size_t step = 0; step < self->num_steps; step++) {
            const spoor_population_row *row = row_at(self, population, step);
            const bool counts = row->end >= self->region->start && row->start <= self->region->end;
            sum += counts && isfinite(row->fst) ? row->fst : 0;
        }
        order[population] = (spoor_keyed_row){spoor_real_key(-sum), (int32_t) population};
    }
    spoor_order_rows(order, order + self->num_populations, self->num_populations);
}

static void draw_shades(const comparison *self, size_t track, const spoor_keyed_row *order,
                        double *values)
{
    const size_t count = SPOOR_MIN(self->num_populations, MOST_ROWS);
    spoor_tick ticks[MOST_ROWS];
    double most = 0;
    for (size_t place = 0; place < count; place++) {
        const size_t population = (size_t) order[place].row;
        ticks[place] = (spoor_tick){(double) place + 0.5, name_of(self, population)};
        for (size_t step = 0; step < self->num_steps; step++) {
            const double value = value_of(row_at(self, population, step), track);
            values[place * self->num_steps + step] = value < 0 ? 0 : value;
            most = fmax(most, value);
        }
    }
    spoor_arena *arena = &self->figure->arena;
    const char *cut = count < self->num_populations ? spoor_say(arena, " (%zu of %zu populations)",
                                                                count, self->num_populations)
                                                    : "";
    spoor_chart *chart = spoor_figure_add(
        self->figure, (spoor_frame){spoor_say(arena, "%s%s", tracks[track].title, cut),
                                    self->x,
                                    {NULL, 0, (double) count, .reversed = true, .ticks = ticks,
                                     .num_ticks = count},
                                    8.5 * (double) count,
                                    true});
    spoor_chart_heat(chart, values, count, self->num_steps,
                     (spoor_box){self->x.low, 0, self->x.high, (double) count}, most > 0 ? most : 1,
                     tracks[track].colour);
    for (int part = 1; part <= 4; part++) {
        spoor_chart_key(chart,
                        (spoor_style){spoor_blend(SPOOR_WHITE, tracks[track].colour, part / 4.0),
                                      spoor_say_number(most * part / 4, 2).text});
    }
    spoor_chart_vline(chart, (double) spoor_region_site(self->region),
                      (spoor_style){SPOOR_INK, spoor_peak_name(self->region), 0.5, .dashed = true});
}

/* It has no populations if the scan kept none for that region. */
static comparison find_rows(const spoor_scan_view *view, const spoor_region_row *region,
                            spoor_figure *figure)
{
    comparison self = {view->findings->tables[SPOOR_FOUND_POPULATIONS], .region = region,
                       .figure = figure};
    const size_t count =
        spoor_scan_view_details(view, SPOOR_FOUND_POPULATIONS, region->rank, &self.first);
    do {
        self.num_steps++;
    } while (self.num_steps < count && spoor_same_name(row_at(&self, 0, self.num_steps)->population,
                                                       row_at(&self, 0, 0)->population));
    self.num_populations = count / self.num_steps;
    return self;
}

void spoor_draw_each_population(const spoor_scan_view *view, const spoor_region_row *region,
                                spoor_axis x, spoor_figure *figure)
{
    comparison self = find_rows(view, region, figure);
    self.x = x;
    double *values = SPOOR_NEW(&figure->arena, double, 2 * self.num_steps);
    for (size_t track = 1; values != NULL && track < NUM_TRACKS; track++) {
        draw_lines(&self, track, track == 1, values, values + self.num_steps);
    }
}

void spoor_draw_populations(const spoor_scan_view *view, const spoor_figure_request *request,
                            spoor_figure *figure)
{
    comparison self = find_rows(view, request->region, figure);
    const size_t count = self.num_populations * self.num_steps;
    const int64_t contig = spoor_scan_view_contig(view, request->region->chrom);
    if (count == 0 || contig < 0) {
        return;
    }
    const spoor_viewport stretch = {contig, (double) row_at(&self, 0, 0)->start,
                                    (double) row_at(&self, 0, self.num_steps - 1)->end};
    self.x = spoor_viewport_axis(&view->windows, stretch, &figure->arena);
    double *values = SPOOR_NEW(&figure->arena, double, count + self.num_steps);
    spoor_keyed_row *order = SPOOR_NEW(&figure->arena, spoor_keyed_row, 2 * self.num_populations);
    if (figure->arena.failed) {
        return;
    }
    order_populations(&self, order);
    for (size_t track = 0; track < NUM_TRACKS; track++) {
        if (self.num_populations <= SPOOR_PALETTE_SIZE) {
            draw_lines(&self, track, track == 0, values, values + self.num_steps);
        } else {
            draw_shades(&self, track, order, values);
        }
    }
}
