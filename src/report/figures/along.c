/* The figures whose x axis is the genome. */
#include <string.h>

#include "base/numeric.h"
#include "report/figures/figures.h"
#include "report/figures/genes.h"
#include "report/figures/panels.h"
#include "report/typeset.h"

#define REGION_FADE 0.87

/* Charts stacked on one axis of positions. */
typedef struct {
    const spoor_scan_view *view;
    spoor_figure *figure;
    spoor_track track;
    spoor_axis x;
    int64_t group;                    /* The population in front, or SPOOR_ALL. */
    const spoor_region_row *region;   /* To mark in every chart, if any. */
    bool has_threshold, has_peaks[2]; /* What needs a key; peaks by whether they are significant. */
} stack;

static stack start_stack(const spoor_scan_view *view, spoor_viewport stretch, int64_t group,
                         spoor_figure *figure)
{
    stack self = {view, figure, {.stretch = stretch, .legend = true}, .group = group};
    self.x = spoor_viewport_axis(&view->windows, stretch, &figure->arena);
    return self;
}

static double place(const stack *self, const spoor_region_row *region, int64_t position)
{
    return spoor_viewport_place(&self->view->windows, self->track.stretch,
                                spoor_scan_view_contig(self->view, region->chrom),
                                (double) position);
}

void spoor_mark_region(spoor_chart *chart, double start, double end, double peak)
{
    spoor_chart_boxes(chart, &(spoor_box){start, -INFINITY, end, INFINITY}, 1,
                      (spoor_style){SPOOR_GREY, .fade = REGION_FADE});
    spoor_chart_vline(chart, peak, (spoor_style){SPOOR_GREY, .size = 0.5, .dashed = true});
}

static void mark_region(const stack *self, spoor_chart *chart)
{
    const spoor_region_row *region = self->region;
    if (region != NULL) {
        spoor_mark_region(chart, place(self, region, region->start - 1),
                          place(self, region, region->end),
                          place(self, region, spoor_region_site(region)));
    }
}

/* A chart of a panel, which may be NULL; NULL, with nothing added, if it has no values. A region's
 * figure also has the panels in which only other populations have values. */
static spoor_chart *add_track(stack *self, const spoor_figure_panel *panel, const char *title,
                              double height)
{
    if (panel == NULL ||
        (self->region == NULL && self->group != SPOOR_ALL && !panel->has_values[self->group])) {
        return NULL;
    }
    const bool is_score = panel->role == SPOOR_PANEL_SCORE;
    const spoor_highlights above = self->track.highlights;
    spoor_highlights *shown = &self->track.highlights;
    *shown = spoor_panel_highlights(self->view, panel, self->group);
    shown->hides_others |= self->group != SPOOR_ALL && self->track.stretch.contig == SPOOR_ALL;
    /* Contrasts and single populations have values in different columns. */
    self->track.legend |= (above.count == 1 && self->group == SPOOR_ALL) ||
                          above.count != shown->count ||
                          memcmp(above.groups, shown->groups, sizeof(above.groups)) != 0;
    self->track.legend &= panel->role != SPOOR_PANEL_QUALITY;
    self->track.column = panel->column;
    self->track.filled = is_score;
    spoor_chart *chart = spoor_figure_add(
        self->figure, (spoor_frame){title == NULL && is_score ? panel->label : title,
                                    self->x,
                                    {is_score ? "Score" : panel->label,
                                     .from_zero = spoor_panel_starts_at_zero(panel)},
                                    height,
                                    .stacked = true});
    mark_region(self, chart);
    if (self->region != NULL && !is_score && shown->count == 1) {
        spoor_chart_hline(chart, spoor_panel_bulk_of(self->view, panel, shown->groups[0]).median,
                          (spoor_style){SPOOR_GREY, .size = 0.5, .fade = 0.3});
    }
    spoor_track_draw(&self->view->windows, self->track, chart, &self->figure->arena);
    self->track.legend = false;
    for (size_t index = 0; index < shown->count; index++) {
        const double threshold = spoor_panel_threshold(self->view, panel, shown->groups[index]);
        const spoor_colour colour = shown->count == 1 ? SPOOR_INK : shown->colours[index];
        spoor_chart_hline(chart, threshold, (spoor_style){colour, .dashed = true});
        self->has_threshold |= !isnan(threshold);
    }
    return chart;
}

/* Where the chart's scores are highest within a region, which need not be at its peak. */
static int64_t find_summit(const stack *self, const spoor_region_row *region)
{
    const spoor_placement *windows = &self->view->windows;
    const int64_t contig = spoor_scan_view_contig(self->view, region->chrom);
    const int64_t group = spoor_scan_view_group(self->view, region->population);
    double highest = -INFINITY;
    int64_t summit = spoor_region_site(region);
    for (const spoor_row_run *run = windows->runs; run < windows->runs + windows->num_runs; run++) {
        if ((int64_t) run->contig != contig || (int64_t) run->group != group) {
            continue;
        }
        for (size_t row = run->first; row < run->end; row++) {
            const double position = windows->position[row];
            const double score =
                position >= (double) region->start && position <= (double) region->end
                    ? spoor_table_number(windows->table, row, (size_t) self->track.column)
                    : NAN;
            if (score > highest) {
                highest = score;
                summit = (int64_t) position;
            }
        }
    }
    return summit;
}

static spoor_style peak_style(bool significant)
{
    return (spoor_style){SPOOR_INK, .size = 3.6, .hollow = !significant};
}

/* Mark the peaks of the significant regions and of the best, and number those. */
static void mark_peaks(stack *self, const char *kind, spoor_chart *chart)
{
    const spoor_table *regions = self->view->findings->tables[SPOOR_FOUND_REGIONS];
    spoor_arena *arena = &self->figure->arena;
    for (size_t row = 0; row < regions->num_rows; row++) {
        const spoor_region_row *region = SPOOR_ROW(spoor_region_row, regions, row);
        const bool detailed = region->rank <= SPOOR_DETAILED_REGIONS;
        const bool significant = spoor_is_significant(region);
        if (!spoor_same_name(region->type, kind) || !spoor_is_marked(region) ||
            (self->group != SPOOR_ALL &&
             self->group != spoor_scan_view_group(self->view, region->population))) {
            continue;
        }
        const double x = place(self, region, find_summit(self, region));
        if (!(x >= self->track.stretch.start && x <= self->track.stretch.end)) {
            continue;
        }
        spoor_chart_points(chart, &x, &region->score, 1, peak_style(significant));
        self->has_peaks[significant] = true;
        if (detailed) {
            const long long rank = region->rank;
            spoor_chart_label(chart,
                              (spoor_label){spoor_say(arena, "%lld", rank), x, region->score,
                                            SPOOR_ABOVE, .optional = true,
                                            .link = spoor_say(arena, "region-%lld", rank)},
                              (spoor_style){SPOOR_INK});
        }
    }
}

/* A figure goes into a paper without the page's caption, so its first chart explains the marks. */
static void explain_marks(const stack *self)
{
    spoor_chart *chart = self->figure->first;
    spoor_chart_segments(
        chart, NULL, 0,
        (spoor_style){SPOOR_INK, self->has_threshold ? "Threshold" : NULL, .dashed = true});
    for (int significant = 1; significant >= 0; significant--) {
        spoor_style style = peak_style(significant);
        style.label = significant ? "Significant region" : "Top region, by rank";
        if (self->has_peaks[significant]) {
            spoor_chart_points(chart, NULL, NULL, 0, style);
        }
    }
    if (self->region != NULL) {
        spoor_chart_key(chart, (spoor_style){SPOOR_GREY, "Region", .fade = REGION_FADE});
        spoor_chart_segments(
            chart, NULL, 0,
            (spoor_style){SPOOR_GREY, spoor_peak_name(self->region), 0.5, .dashed = true});
        spoor_chart_segments(chart, NULL, 0,
                             (spoor_style){SPOOR_GREY, "Median of all windows", 0.5});
    }
}

static spoor_viewport stretch_of(const spoor_scan_view *view, const spoor_figure_request *request)
{
    return request->stretch != NULL ? *request->stretch : spoor_viewport_whole(&view->windows);
}

void spoor_draw_genome(const spoor_scan_view *view, const spoor_figure_request *request,
                       spoor_figure *figure)
{
    const int64_t group =
        request->population == NULL ? SPOOR_ALL : spoor_scan_view_group(view, request->population);
    stack self = start_stack(view, stretch_of(view, request), group, figure);
    for (const spoor_figure_panel *panel = view->panels;
         panel < view->panels + view->num_panels && panel->role == SPOOR_PANEL_SCORE; panel++) {
        spoor_chart *chart = add_track(&self, panel, NULL, 62);
        if (chart != NULL) {
            mark_peaks(&self, panel->kinds, chart);
        }
    }
    if (request->stretch != NULL) {
        spoor_draw_genes(view, *request->stretch, self.x, NULL, figure);
    }
    explain_marks(&self);
}

/* The columns asked for; else the statistics that bear on the stack's region, or all of them. */
static void add_signals(stack *self, spoor_strings columns, double height)
{
    const spoor_scan_view *view = self->view;
    for (size_t index = 0; index < columns.count; index++) {
        add_track(self, spoor_panel_named(view, columns.items[index]), NULL, height);
    }
    for (size_t index = 0; columns.count == 0 && index < view->num_panels; index++) {
        const spoor_figure_panel *panel = &view->panels[index];
        if ((panel->role == SPOOR_PANEL_STATISTIC || panel->role == SPOOR_PANEL_QUALITY) &&
            (self->region == NULL || spoor_panel_bears_on(view, panel, self->region))) {
            add_track(self, panel, NULL, height);
        }
    }
}

void spoor_draw_signals(const spoor_scan_view *view, const spoor_figure_request *request,
                        spoor_figure *figure)
{
    const int64_t group = request->population == NULL
                              ? (int64_t) view->groups[0]
                              : spoor_scan_view_group(view, request->population);
    stack self = start_stack(view, stretch_of(view, request), group, figure);
    add_signals(&self, request->columns, request->columns.count == 1 ? 110 : 42);
    if (request->stretch != NULL && figure->first != NULL) {
        spoor_draw_genes(view, *request->stretch, self.x, NULL, figure);
    }
}

void spoor_draw_region(const spoor_scan_view *view, const spoor_figure_request *request,
                       spoor_figure *figure)
{
    const spoor_region_row *region = request->region;
    if (spoor_scan_view_contig(view, region->chrom) < 0) {
        return;
    }
    const spoor_viewport stretch =
        request->stretch != NULL ? *request->stretch : spoor_scan_view_around(view, region);
    stack self =
        start_stack(view, stretch, spoor_scan_view_group(view, region->population), figure);
    self.region = region;

    const spoor_kind_style look = spoor_kind_style_of(region->type);
    const char *title =
        spoor_say(&figure->arena, "%s, rank %lld", look.title, (long long) region->rank);
    for (const spoor_figure_panel *panel = view->panels;
         panel < view->panels + view->num_panels && panel->role == SPOOR_PANEL_SCORE; panel++) {
        if (spoor_panel_bears_on(view, panel, region)) {
            add_track(&self, panel, spoor_same_name(panel->kinds, look.name) ? title : NULL, 50);
        }
    }
    const bool is_on_its_contig = !isnan(place(&self, region, spoor_region_site(region)));
    if (is_on_its_contig) {
        spoor_draw_probabilities(view, region, (spoor_frame){.x = self.x, .height = 42}, figure);
    }
    mark_region(&self, spoor_draw_genes(view, stretch, self.x, region, figure));
    if (is_on_its_contig && request->columns.count == 0 && spoor_region_shows_each(view, region)) {
        spoor_draw_each_population(view, region, self.x, figure);
    }
    add_signals(&self, request->columns, 38);
    explain_marks(&self);
}
