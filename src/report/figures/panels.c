#include "report/figures/panels.h"

#include "base/numeric.h"
#include "base/statistics.h"
#include "report/typeset.h"

enum {
    BULK_WINDOWS = 2000
};

const spoor_figure_panel *spoor_panel_named(const spoor_scan_view *view, const char *column)
{
    for (const spoor_figure_panel *panel = view->panels; panel < view->panels + view->num_panels;
         panel++) {
        if (spoor_same_name(panel->name, column)) {
            return panel;
        }
    }
    return NULL;
}

/* Unless it is there already, or has no values. */
static void add_panel(spoor_scan_view *view, spoor_figure_panel panel)
{
    const spoor_placement *windows = &view->windows;
    panel.column = spoor_table_find(windows->table, spoor_name_or_na(panel.name));
    if (panel.column < 0 || spoor_panel_named(view, panel.name) != NULL) {
        return;
    }
    panel.has_values = SPOOR_NEW(&view->arena, bool, windows->groups.count + 1);
    bool any = false;
    for (size_t at = 0; panel.has_values != NULL && at < windows->num_runs; at++) {
        const spoor_row_run run = windows->runs[at];
        for (size_t row = run.first; !panel.has_values[run.group] && row < run.end; row++) {
            panel.has_values[run.group] =
                isfinite(spoor_table_number(windows->table, row, (size_t) panel.column));
            any |= panel.has_values[run.group];
        }
    }
    if (any) {
        view->panels[view->num_panels++] = panel;
    }
}

/* It takes the colour of the first kind that it speaks for. */
static void add_statistic(spoor_scan_view *view, const spoor_signal_row *signal)
{
    const spoor_table *signals = view->findings->tables[SPOOR_FOUND_SIGNALS];
    spoor_figure_panel panel = {.name = signal->column,
                                .label = spoor_scan_view_label(view, signal->column),
                                .role = SPOOR_PANEL_STATISTIC,
                                .kinds = "",
                                .colour = SPOOR_GREY};
    /* A column is listed once for each of its tails. */
    for (size_t row = 0; row < signals->num_rows; row++) {
        const spoor_signal_row *tail = SPOOR_ROW(spoor_signal_row, signals, row);
        if (spoor_same_name(tail->column, signal->column) && tail->kinds != NULL) {
            panel.kinds = spoor_say(&view->arena, "%s%s,", panel.kinds, tail->kinds);
        }
    }
    for (size_t kind = SPOOR_NUM_KINDS; kind-- > 0;) {
        if (spoor_list_has(panel.kinds, spoor_kind_names[kind])) {
            panel.colour = spoor_kind_style_at(kind).colour;
        }
    }
    add_panel(view, panel);
}

bool spoor_panels_describe(spoor_scan_view *view)
{
    const spoor_table *windows = view->windows.table;
    const spoor_table *signals = view->findings->tables[SPOOR_FOUND_SIGNALS];
    view->panels = SPOOR_NEW(&view->arena, spoor_figure_panel, windows->num_columns);
    if (view->panels == NULL) {
        return false;
    }
    for (size_t kind = 0; kind < SPOOR_NUM_KINDS; kind++) {
        const spoor_kind_style look = spoor_kind_style_at(kind);
        add_panel(view, (spoor_figure_panel){0, look.score_column, look.title, SPOOR_PANEL_SCORE,
                                             look.name, look.colour});
    }
    for (size_t row = 0; row < signals->num_rows; row++) {
        add_statistic(view, SPOOR_ROW(spoor_signal_row, signals, row));
    }
    add_panel(view,
              (spoor_figure_panel){0, "records", "Records", SPOOR_PANEL_QUALITY, NULL, SPOOR_GREY});
    add_panel(view,
              (spoor_figure_panel){0, "depth", "Depth", SPOOR_PANEL_QUALITY, NULL, SPOOR_GREY});
    for (size_t column = offsetof(spoor_window_row, callable) / sizeof(spoor_cell);
         column < windows->num_columns; column++) {
        const char *name = windows->columns[column].name;
        add_panel(view, (spoor_figure_panel){0, name, name, SPOOR_PANEL_OTHER, NULL, SPOOR_BLUE});
    }
    return !view->arena.failed;
}

bool spoor_region_shows_each(const spoor_scan_view *view, const spoor_region_row *region)
{
    const spoor_table *table = view->findings->tables[SPOOR_FOUND_POPULATIONS];
    size_t first = 0;
    const size_t count =
        region->rank > SPOOR_DETAILED_REGIONS
            ? 0
            : spoor_scan_view_details(view, SPOOR_FOUND_POPULATIONS, region->rank, &first);
    const spoor_population_row *last = NULL;
    size_t populations = 0;
    bool lacks_one = false;
    for (size_t row = first; row < first + count; row++) {
        const spoor_population_row *step = SPOOR_ROW(spoor_population_row, table, row);
        if (last == NULL || !spoor_same_name(step->population, last->population)) {
            populations++;
            lacks_one |= spoor_scan_view_group(view, step->population) < 0;
        }
        last = step;
    }
    return lacks_one && populations <= SPOOR_PALETTE_SIZE;
}

bool spoor_panel_bears_on(const spoor_scan_view *view, const spoor_figure_panel *panel,
                          const spoor_region_row *region)
{
    /* Lost diversity and long haplotypes tell which of the populations was selected. */
    const bool tells_which = spoor_same_name(region->type, "differentiation") &&
                             spoor_list_has("pi,h12,g12", panel->name) &&
                             !spoor_region_shows_each(view, region);
    return panel->role == SPOOR_PANEL_QUALITY || spoor_list_has(panel->kinds, region->type) ||
           spoor_list_has(region->evidence, panel->name) || tells_which;
}

spoor_highlights spoor_panel_highlights(const spoor_scan_view *view,
                                        const spoor_figure_panel *panel, int64_t group)
{
    spoor_highlights highlights = {0};
    if (group >= 0 && panel->has_values[group]) {
        spoor_highlight(&highlights, group);
    } else {
        for (size_t index = 0; index < view->windows.groups.count; index++) {
            const size_t next = view->groups[index];
            spoor_highlight(&highlights, panel->has_values[next] ? (int64_t) next : -1);
        }
    }
    /* The input's records are the same for all. */
    if (panel->role == SPOOR_PANEL_QUALITY) {
        highlights.count = 1;
        highlights.hides_others = true;
    }
    if (highlights.count == 1) {
        highlights.colours[0] = panel->colour;
    }
    return highlights;
}

double spoor_panel_threshold(const spoor_scan_view *view, const spoor_figure_panel *panel,
                             size_t group)
{
    const spoor_table *thresholds = view->findings->tables[SPOOR_FOUND_THRESHOLDS];
    for (size_t row = 0; panel->role == SPOOR_PANEL_SCORE && row < thresholds->num_rows; row++) {
        const spoor_threshold_row *threshold = SPOOR_ROW(spoor_threshold_row, thresholds, row);
        if (spoor_same_name(threshold->kind, panel->kinds) && isfinite(threshold->score) &&
            spoor_scan_view_group(view, threshold->population) == (int64_t) group) {
            return threshold->score;
        }
    }
    return NAN;
}

spoor_panel_bulk spoor_panel_bulk_of(const spoor_scan_view *view, const spoor_figure_panel *panel,
                                     size_t group)
{
    const spoor_placement *windows = &view->windows;
    const size_t stride = windows->table->num_rows / (BULK_WINDOWS * windows->groups.count) + 1;
    double values[BULK_WINDOWS];
    size_t count = 0;
    bool is_whole = true;
    for (const spoor_row_run *run = windows->runs; run < windows->runs + windows->num_runs; run++) {
        for (size_t row = run->group == group ? (run->first + stride - 1) / stride * stride
                                              : run->end;
             row < run->end && count < BULK_WINDOWS; row += stride) {
            const double value = spoor_table_number(windows->table, row, (size_t) panel->column);
            if (isfinite(value)) {
                values[count++] = value;
                is_whole &= value == floor(value);
            }
        }
    }
    if (count == 0) {
        return (spoor_panel_bulk){NAN, NAN};
    }
    spoor_sort_reals(values, count);
    const double spread = spoor_quantile(values, count, 0.9) - spoor_quantile(values, count, 0.1);
    return (spoor_panel_bulk){spoor_quantile(values, count, 0.5),
                              spread > 0 ? spread : fmax(-values[0], values[count - 1]), is_whole};
}
