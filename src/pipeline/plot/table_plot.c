#include <string.h>

#include "io/table_file.h"
#include "pipeline/methods.h"
#include "pipeline/plot/parts.h"
#include "report/scan/view.h"

/* The signals of all methods in turn, and NULL past the last. */
static const spoor_signal *signal_at(size_t index)
{
    const spoor_method *method;
    for (size_t at = 0; (method = spoor_method_at(at)) != NULL; at++) {
        for (const spoor_signal *signal = method->signals; signal != NULL && signal->column != NULL;
             signal++) {
            if (index-- == 0) {
                return signal;
            }
        }
    }
    return NULL;
}

static const spoor_signal *find_signal(const char *column)
{
    size_t index = 0;
    while (signal_at(index) != NULL && strcmp(signal_at(index)->column, column) != 0) {
        index++;
    }
    return signal_at(index);
}

/* The table's signals, or else its last column of numbers. False if memory ran out. */
static bool usual_columns(const spoor_table *table, spoor_strings *columns, spoor_arena *arena)
{
    int last = -1;
    for (int column = 0; column < (int) table->num_columns; column++) {
        const char *name = table->columns[column].name;
        const bool is_position = spoor_list_has("pos,start,end", name);
        last = spoor_is_numeric(table, column) && !is_position ? column : last;
        if (last == column && find_signal(name) != NULL &&
            !spoor_strings_add(columns, name, arena)) {
            return false;
        }
    }
    return columns->count > 0 || last < 0 ||
           spoor_strings_add(columns, table->columns[last].name, arena);
}

static spoor_frame frame_for(const char *column, spoor_axis x, size_t num_charts)
{
    const spoor_signal *signal = find_signal(column);
    return (spoor_frame){.x = x,
                         .y = {signal != NULL ? signal->label : column},
                         .height = num_charts == 1 ? 130 : 60,
                         .stacked = true};
}

/* True for a row at each SNP, whose neighbours say little of it and are not joined to it. */
static bool is_by_snp(const spoor_table *table)
{
    return spoor_table_find(table, "freq") >= 0;
}

static int choose_groups(const spoor_placement *placement, const char *population,
                         spoor_highlights *highlights, spoor_error *error)
{
    const size_t length = population == NULL ? 0 : strlen(population);
    for (size_t group = 0; group < placement->groups.count; group++) {
        const char *name = placement->groups.items[group];
        if (population == NULL ||
            (strncmp(name, population, length) == 0 &&
             (name[length] == '\0' || strncmp(name + length, " vs ", 4) == 0))) {
            spoor_highlight(highlights, (int64_t) group);
        }
    }
    highlights->hides_others = population != NULL;
    return highlights->count > 0 || population == NULL
               ? SPOOR_OK
               : spoor_plot_fail_unknown("population", population, placement->groups.items,
                                         placement->groups.count, error);
}

static int draw_along_genome(const spoor_plot_settings *settings, const spoor_table *table,
                             spoor_strings columns, spoor_figure *figure, spoor_error *error)
{
    spoor_placement placement;
    spoor_track track = {.dots = is_by_snp(table)};
    int status = spoor_placement_init(&placement, table, NULL, error);
    if (status == SPOOR_OK) {
        status = spoor_plot_choose_stretch(&placement, settings->region, &track.stretch, error);
    }
    if (status == SPOOR_OK) {
        status = choose_groups(&placement, settings->population, &track.highlights, error);
    }
    for (size_t index = 0; status == SPOOR_OK && index < columns.count; index++) {
        const spoor_axis x = spoor_stretch_axis(&placement, track.stretch, &figure->arena);
        track.column = spoor_table_find(table, columns.items[index]);
        track.legend = index == 0;
        spoor_track_draw(
            &placement, track,
            spoor_figure_add(figure, frame_for(columns.items[index], x, columns.count)),
            &figure->arena);
    }
    spoor_placement_free(&placement);
    return status;
}

static int draw_against_column(const spoor_plot_settings *settings, const spoor_table *table,
                               spoor_strings columns, spoor_figure *figure, spoor_error *error)
{
    const bool leads_with_x = spoor_is_numeric(table, 0) && table->num_columns > 1;
    const char *name = settings->x == NULL && leads_with_x ? table->columns[0].name : settings->x;
    if (name == NULL || settings->region != NULL || settings->population != NULL) {
        return spoor_fail(error, SPOOR_ERR_USAGE,
                          name == NULL ? "the table has no chrom with pos, or with start and end; "
                                         "name a column to draw against with --x"
                                       : "--x draws every row, so takes no --region or --pop");
    }
    const int status = spoor_plot_check_columns(table, (spoor_strings){&name, 1}, error);
    double *x = SPOOR_NEW(&figure->arena, double, table->num_rows);
    double *y = SPOOR_NEW(&figure->arena, double, table->num_rows);
    figure->width = figure->width > 0 ? figure->width : SPOOR_ONE_COLUMN;
    for (size_t index = 0; status == SPOOR_OK && !figure->arena.failed && index < columns.count;
         index++) {
        const size_t across = (size_t) spoor_table_find(table, name);
        const size_t up = (size_t) spoor_table_find(table, columns.items[index]);
        for (size_t row = 0; row < table->num_rows; row++) {
            x[row] = spoor_table_number(table, row, across);
            y[row] = spoor_table_number(table, row, up);
        }
        const spoor_frame frame =
            frame_for(columns.items[index], (spoor_axis){name}, columns.count);
        spoor_chart_points(spoor_figure_add(figure, frame), x, y, table->num_rows,
                           (spoor_style){SPOOR_BLUE, .size = 2});
    }
    return status;
}

/* Signals are read as numbers, so that a stray word is an error and does not hide its column. */
static int read_table(const char *path, spoor_arena *arena, spoor_table **table_out,
                      spoor_error *error)
{
    static const spoor_column keys[] = {{"pos"},
                                        {"start"},
                                        {"end"},
                                        {"population", SPOOR_TEXT},
                                        {"versus", SPOOR_TEXT},
                                        {"third", SPOOR_TEXT}};
    size_t num_signals = 0;
    while (signal_at(num_signals) != NULL) {
        num_signals++;
    }
    spoor_column *known = SPOOR_NEW(arena, spoor_column, num_signals + SPOOR_COUNT(keys) + 1);
    if (known == NULL) {
        return spoor_no_memory(error);
    }
    for (size_t index = 0; index < num_signals; index++) {
        known[index].name = signal_at(index)->column;
    }
    memcpy(known + num_signals, keys, sizeof(keys));
    return spoor_table_read(path, known, table_out, error);
}

int spoor_plot_table(const spoor_plot_settings *settings, const char *path, spoor_figure *figure,
                     spoor_error *error)
{
    if (figure == NULL || settings->figure >= 0 || settings->rank > 0) {
        return spoor_fail(error, SPOOR_ERR_USAGE,
                          "%s is not a directory; a page, --figure and --rank are for scans", path);
    }
    spoor_table *table = NULL;
    spoor_strings columns = settings->columns;
    int status = read_table(path, &figure->arena, &table, error);
    if (status == SPOOR_OK && columns.count == 0 &&
        !usual_columns(table, &columns, &figure->arena)) {
        status = spoor_no_memory(error);
    }
    if (status == SPOOR_OK && (table->num_rows == 0 || columns.count == 0)) {
        status = spoor_fail(error, SPOOR_ERR_DATA, "%s has no numbers to draw", path);
    }
    if (status == SPOOR_OK) {
        status = spoor_plot_check_columns(table, columns, error);
    }
    if (status == SPOOR_OK) {
        status = settings->x == NULL && spoor_table_is_placed(table)
                     ? draw_along_genome(settings, table, columns, figure, error)
                     : draw_against_column(settings, table, columns, figure, error);
    }
    spoor_table_free(table);
    return status;
}
