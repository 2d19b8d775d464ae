/* The figures whose x axis is the genome. */
#include <string.h>

#include "base/numeric.h"
#include "base/statistics.h"
#include "report/figures/figures.h"
#include "report/figures/genes.h"
#include "report/typeset.h"

#define SCORE_AXIS                 \
    {                              \
        "Score", .from_zero = true \
    }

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
    if (group != SPOOR_ALL) {
        self.track.highlights = (spoor_highlights){.hides_others = stretch.contig == SPOOR_ALL};
        spoor_highlight(&self.track.highlights, group);
    }
    return self;
}

static double place(const stack *self, const spoor_region_row *region, int64_t position)
{
    const spoor_placement *windows = &self->view->windows;
    const int64_t contig = spoor_names_find(&windows->contigs, spoor_name_or_na(region->chrom));
    return spoor_viewport_place(windows, self->track.stretch, contig, (double) position);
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
                          place(self, region, region->end), place(self, region, region->peak));
    }
}

/* What is usual in the genome, to judge a region by: the median of evenly spaced windows. */
static void mark_median(const stack *self, spoor_chart *chart)
{
    const spoor_placement *windows = &self->view->windows;
    const size_t stride = windows->table->num_rows / (2000 * windows->groups.count) + 1;
    double *values = SPOOR_NEW(&self->figure->arena, double, windows->table->num_rows / stride + 1);
    size_t count = 0;
    for (size_t at = 0; values != NULL && at < windows->num_runs; at++) {
        const spoor_row_run run = windows->runs[at];
        for (size_t row = (run.first + stride - 1) / stride * stride;
             (int64_t) run.group == self->group && row < run.end; row += stride) {
            values[count] = spoor_table_number(windows->table, row, (size_t) self->track.column);
            count += isfinite(values[count]) ? 1 : 0;
        }
    }
    if (count > 0) {
        spoor_sort_reals(values, count);
        spoor_chart_hline(chart, spoor_quantile(values, count, 0.5),
                          (spoor_style){SPOOR_GREY, .size = 0.5, .fade = 0.3});
    }
}

/* A chart of one column of the windows; NULL, with nothing added, if that has no values. */
static spoor_chart *add_track(stack *self, const char *column, spoor_colour colour,
                              spoor_frame frame)
{
    const spoor_placement *windows = &self->view->windows;
    self->track.column = spoor_table_find(windows->table, spoor_name_or_na(column));
    if (!spoor_placement_has_values(windows, self->track.column, self->group)) {
        return NULL;
    }
    if (self->group == SPOOR_ALL) {
        /* Contrasts and single populations have values in different columns. */
        const spoor_highlights above = self->track.highlights;
        self->track.highlights = spoor_scan_view_highlights(self->view, self->track.column);
        self->track.legend |=
            above.count == 1 ||
            memcmp(above.groups, self->track.highlights.groups, sizeof(above.groups)) != 0;
    }
    if (self->track.highlights.count == 1) {
        self->track.highlights.colours[0] = colour;
    }
    frame.x = self->x;
    frame.stacked = true;
    spoor_chart *chart = spoor_figure_add(self->figure, frame);
    mark_region(self, chart);
    if (self->region != NULL && !self->track.filled) {
        mark_median(self, chart);
    }
    spoor_track_draw(windows, self->track, chart, &self->figure->arena);
    self->track.legend = false;
    return chart;
}

/* The line from which regions are significant, where the populations shown share one. */
static void mark_threshold(stack *self, const char *kind, spoor_chart *chart)
{
    const spoor_table *thresholds = self->view->findings->tables[SPOOR_FOUND_THRESHOLDS];
    const spoor_highlights *shown = &self->track.highlights;
    for (size_t row = 0; row < thresholds->num_rows; row++) {
        const spoor_threshold_row *threshold = SPOOR_ROW(spoor_threshold_row, thresholds, row);
        const int64_t group = spoor_scan_view_group(self->view, threshold->population);
        for (size_t index = 0; index < shown->count; index++) {
            if (spoor_same_name(threshold->kind, kind) && isfinite(threshold->score) &&
                (int64_t) shown->groups[index] == group) {
                const spoor_colour colour = shown->count == 1 ? SPOOR_INK : shown->colours[index];
                spoor_chart_hline(chart, threshold->score, (spoor_style){colour, .dashed = true});
                self->has_threshold = true;
            }
        }
    }
}

/* The top of the chart's scores within a region, which need not be at its peak. */
static double highest_score(const stack *self, const spoor_region_row *region)
{
    const spoor_placement *windows = &self->view->windows;
    const int64_t contig = spoor_names_find(&windows->contigs, spoor_name_or_na(region->chrom));
    const int64_t group = spoor_scan_view_group(self->view, region->population);
    double highest = region->score;
    for (const spoor_row_run *run = windows->runs; run < windows->runs + windows->num_runs; run++) {
        if ((int64_t) run->contig != contig || (int64_t) run->group != group) {
            continue;
        }
        for (size_t row = run->first; row < run->end; row++) {
            const double position = windows->position[row];
            if (position >= (double) region->start && position <= (double) region->end) {
                highest = fmax(
                    highest, spoor_table_number(windows->table, row, (size_t) self->track.column));
            }
        }
    }
    return highest;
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
        const double x = place(self, region, region->peak);
        if (!spoor_same_name(region->type, kind) || !(detailed || significant) ||
            !(x >= self->track.stretch.start && x <= self->track.stretch.end) ||
            (self->group != SPOOR_ALL &&
             self->group != spoor_scan_view_group(self->view, region->population))) {
            continue;
        }
        spoor_chart_points(chart, &x, &region->score, 1, peak_style(significant));
        self->has_peaks[significant] = true;
        if (detailed) {
            const long long rank = region->rank;
            spoor_chart_label(chart,
                              (spoor_label){spoor_say(arena, "%lld", rank), x,
                                            highest_score(self, region), SPOOR_ABOVE,
                                            .optional = true,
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
        spoor_chart_segments(chart, NULL, 0,
                             (spoor_style){SPOOR_GREY, "Peak", 0.5, .dashed = true});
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
    self.track.filled = true;
    for (size_t kind = 0; kind < SPOOR_NUM_KINDS; kind++) {
        const spoor_kind_style look = spoor_kind_style_at(kind);
        spoor_chart *chart = add_track(&self, look.score_column, look.colour,
                                       (spoor_frame){look.title, .y = SCORE_AXIS, .height = 62});
        if (chart != NULL) {
            mark_threshold(&self, look.name, chart);
            mark_peaks(&self, look.name, chart);
        }
    }
    explain_marks(&self);
}

static spoor_colour colour_of_signal(const spoor_signal_row *signal)
{
    for (size_t kind = 0; kind < SPOOR_NUM_KINDS; kind++) {
        if (spoor_list_has(signal->kinds, spoor_kind_names[kind])) {
            return spoor_kind_style_at(kind).colour;
        }
    }
    return SPOOR_GREY;
}

/* The columns asked for; else the signals that bear on the stack's region, or all of them. */
static void add_signals(stack *self, spoor_strings columns, double height)
{
    const spoor_region_row *region = self->region;
    const spoor_colour colour =
        region == NULL ? SPOOR_BLUE : spoor_kind_style_of(region->type).colour;
    for (size_t index = 0; index < columns.count; index++) {
        const char *label = spoor_scan_view_label(self->view, columns.items[index]);
        add_track(self, columns.items[index], colour,
                  (spoor_frame){.y = {label}, .height = height});
    }
    const spoor_table *signals = self->view->findings->tables[SPOOR_FOUND_SIGNALS];
    spoor_names drawn = {0}; /* A column is listed once for each of its tails. */
    for (size_t row = 0; columns.count == 0 && row < signals->num_rows; row++) {
        const spoor_signal_row *signal = SPOOR_ROW(spoor_signal_row, signals, row);
        const bool bears = region == NULL || spoor_list_has(signal->kinds, region->type) ||
                           spoor_list_has(region->evidence, signal->column);
        if (bears && signal->column != NULL && spoor_names_find(&drawn, signal->column) < 0) {
            self->figure->arena.failed |= spoor_names_add(&drawn, signal->column) < 0;
            const char *label = spoor_scan_view_label(self->view, signal->column);
            add_track(self, signal->column, region == NULL ? colour_of_signal(signal) : colour,
                      (spoor_frame){.y = {label}, .height = height});
        }
    }
    spoor_names_free(&drawn);
    /* A dip or a rise in either may explain a peak. */
    if (columns.count == 0) {
        add_track(self, "records", SPOOR_GREY,
                  (spoor_frame){.y = {"Records", .from_zero = true}, .height = height});
        add_track(self, "depth", SPOOR_GREY,
                  (spoor_frame){.y = {"Depth", .from_zero = true}, .height = height});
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
}

/* Each SNP's probability of being the cause, over the interval of place. */
static void add_causes(const stack *self, spoor_colour colour)
{
    const spoor_region_row *region = self->region;
    if (region->peak_low == SPOOR_NA_INTEGER || region->peak_high == SPOOR_NA_INTEGER ||
        isnan(place(self, region, region->peak))) {
        return;
    }
    const spoor_table *table = self->view->findings->tables[SPOOR_FOUND_VARIANTS];
    size_t first = 0;
    const size_t count =
        spoor_scan_view_details(self->view, SPOOR_FOUND_VARIANTS, region->rank, &first);
    double highest = 0.1;
    for (size_t row = first; row < first + count; row++) {
        highest = fmax(highest, SPOOR_ROW(spoor_variant_row, table, row)->probability);
    }
    spoor_chart *chart = spoor_figure_add(
        self->figure,
        (spoor_frame){
            .x = self->x, .y = {"Probability", 0, 1.15 * highest}, .height = 50, .stacked = true});
    mark_region(self, chart);
    const spoor_box interval = {place(self, region, region->peak_low), -INFINITY,
                                place(self, region, region->peak_high), INFINITY};
    spoor_chart_boxes(chart, &interval, 1,
                      (spoor_style){colour, "90% interval of place", .fade = 0.8});
    for (int credible = 0; credible < 2; credible++) {
        spoor_style style = {credible ? colour : SPOOR_GREY,
                             credible ? "Credible SNP" : "Other SNP", 2.6};
        for (size_t row = first; row < first + count; row++) {
            const spoor_variant_row *variant = SPOOR_ROW(spoor_variant_row, table, row);
            const double x = place(self, region, variant->pos);
            if (spoor_same_name(variant->credible, "yes") == credible) {
                spoor_chart_segments(chart, &(spoor_box){x, 0, x, variant->probability}, 1,
                                     (spoor_style){style.colour, .size = 0.5});
                spoor_chart_points(chart, &x, &variant->probability, 1, style);
                style.label = NULL;
            }
        }
    }
}

void spoor_draw_region(const spoor_scan_view *view, const spoor_figure_request *request,
                       spoor_figure *figure)
{
    const spoor_region_row *region = request->region;
    const int64_t contig =
        spoor_names_find(&view->windows.contigs, spoor_name_or_na(region->chrom));
    if (contig < 0) {
        return;
    }
    int64_t start;
    int64_t end;
    spoor_region_view(region, &start, &end);
    const spoor_viewport stretch =
        request->stretch != NULL
            ? *request->stretch
            : spoor_viewport_within(&view->windows, (size_t) contig, (double) start, (double) end);
    stack self =
        start_stack(view, stretch, spoor_scan_view_group(view, region->population), figure);
    self.region = region;

    const spoor_kind_style look = spoor_kind_style_of(region->type);
    self.track.filled = true;
    const char *title =
        spoor_say(&figure->arena, "%s, rank %lld", look.title, (long long) region->rank);
    spoor_chart *score = add_track(&self, look.score_column, look.colour,
                                   (spoor_frame){title, .y = SCORE_AXIS, .height = 50});
    mark_threshold(&self, look.name, score);
    self.track.filled = false;
    add_signals(&self, request->columns, 38);
    add_causes(&self, look.colour);
    mark_region(&self, spoor_draw_genes(view, stretch, self.x, region, figure));
    explain_marks(&self);
}
