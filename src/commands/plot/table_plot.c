#include <string.h>

#include "base/numeric.h"
#include "commands/plot/parts.h"
#include "report/figures/view.h"
#include "report/pca_plot.h"
#include "report/tract_plot.h"
#include "report/trio_plot.h"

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

static bool share_a_chart(spoor_strings columns)
{
    bool keyed = columns.count > 1;
    for (size_t index = 0; index < columns.count; index++) {
        keyed &= spoor_plot_key_for(columns.items[index]) != NULL;
    }
    return keyed;
}

/* The decay of homozygosity on each allele. */
static void draw_together(const spoor_placement *placement, spoor_track track,
                          spoor_strings columns, spoor_figure *figure)
{
    spoor_chart *chart = spoor_figure_add(
        figure, (spoor_frame){NULL,
                              spoor_viewport_axis(placement, track.stretch, &figure->arena),
                              {"EHH", 0, 1},
                              130});
    for (size_t index = 0; index < columns.count; index++) {
        track.column = spoor_table_find(placement->table, columns.items[index]);
        track.highlights.colours[0] = spoor_palette(index);
        spoor_track_draw(placement, track, chart, &figure->arena);
        spoor_chart_points(
            chart, NULL, NULL, 0,
            (spoor_style){spoor_palette(index), spoor_plot_key_for(columns.items[index])});
    }
}

/* A slice of a chromosome has rows of NA out to both ends, which would squeeze it into a sliver. */
static spoor_viewport stretch_with_values(const spoor_placement *placement, spoor_strings columns)
{
    const spoor_table *table = placement->table;
    const int start = spoor_table_find(table, "pos") < 0 ? spoor_table_find(table, "start") : -1;
    double low = INFINITY, high = -INFINITY;
    for (size_t index = 0; index < columns.count; index++) {
        const size_t column = (size_t) spoor_table_find(table, columns.items[index]);
        for (size_t row = 0; row < table->num_rows; row++) {
            if (isfinite(spoor_table_number(table, row, column))) {
                const double middle = placement->position[row];
                const double first =
                    start < 0 ? middle : spoor_table_number(table, row, (size_t) start);
                low = fmin(low, first);
                high = fmax(high, 2 * middle - first);
            }
        }
    }
    return spoor_viewport_within(placement, 0, low, high);
}

static int draw_along_genome(const spoor_plot_settings *settings, const spoor_table *table,
                             spoor_strings columns, spoor_figure *figure, spoor_error *error)
{
    spoor_placement placement;
    spoor_track track = {.dots = is_by_snp(table)};
    int status = spoor_placement_init(&placement, table, NULL, error);
    if (status == SPOOR_OK) {
        status = spoor_plot_choose_viewport(&placement, settings->region, &track.stretch, error);
    }
    if (status == SPOOR_OK && settings->region == NULL && placement.contigs.count == 1) {
        track.stretch = stretch_with_values(&placement, columns);
    }
    if (status == SPOOR_OK) {
        status = choose_groups(&placement, settings->population, &track.highlights, error);
    }
    const bool together =
        status == SPOOR_OK && track.highlights.count == 1 && share_a_chart(columns);
    if (together) {
        draw_together(&placement, track, columns, figure);
    }
    for (size_t index = 0; status == SPOOR_OK && !together && index < columns.count; index++) {
        const spoor_axis x = spoor_viewport_axis(&placement, track.stretch, &figure->arena);
        track.column = spoor_table_find(table, columns.items[index]);
        track.legend = index == 0;
        spoor_track_draw(
            &placement, track,
            spoor_figure_add(figure, spoor_plot_frame_for(columns.items[index], x, columns.count)),
            &figure->arena);
    }
    spoor_placement_free(&placement);
    return status;
}

/* A spectrum starts and ends with the sites that do not vary, which would dwarf the rest. */
static bool is_end_of_spectrum(const spoor_table *table, size_t row, size_t across, size_t up)
{
    const double count = spoor_table_number(table, row, across);
    const bool is_last =
        row + 1 == table->num_rows || spoor_table_number(table, row + 1, across) < count;
    return count == 0 || (is_last && strcmp(table->columns[up].name, "unfolded") == 0);
}

/* Each row's population as a place in the palette, or one past it; and their `names`. */
static uint8_t *colour_rows(const spoor_table *table, spoor_names *names, spoor_arena *arena)
{
    const int column = spoor_table_find(table, "population");
    uint8_t *colours = SPOOR_NEW(arena, uint8_t, table->num_rows);
    for (size_t row = 0; colours != NULL && column >= 0 && row < table->num_rows; row++) {
        const int64_t number =
            spoor_names_add(names, spoor_name_or_na(spoor_table_text(table, row, (size_t) column)));
        arena->failed |= number < 0;
        colours[row] = (uint8_t) SPOOR_MIN(number, SPOOR_PALETTE_SIZE);
    }
    return colours;
}

static void draw_scatter(const spoor_table *table, size_t across, spoor_strings columns,
                         spoor_figure *figure)
{
    const char *name = table->columns[across].name;
    const bool is_spectrum = strcmp(name, "k") == 0 && spoor_table_find(table, "folded") >= 0;
    const spoor_axis axis = {is_spectrum ? "Allele count" : name, .whole = is_spectrum};
    spoor_names names = {0};
    const uint8_t *colours = colour_rows(table, &names, &figure->arena);
    const size_t num_colours =
        SPOOR_MIN(SPOOR_MAX(names.count, 1), (size_t) SPOOR_PALETTE_SIZE + 1);
    double *x = SPOOR_NEW(&figure->arena, double, table->num_rows);
    double *y = SPOOR_NEW(&figure->arena, double, table->num_rows);
    for (size_t index = 0; !figure->arena.failed && index < columns.count; index++) {
        const size_t up = (size_t) spoor_table_find(table, columns.items[index]);
        spoor_chart *chart = spoor_figure_add(
            figure, spoor_plot_frame_for(columns.items[index], axis, columns.count));
        for (size_t colour = 0; colour < num_colours; colour++) {
            size_t count = 0;
            for (size_t row = 0; row < table->num_rows; row++) {
                x[count] = spoor_table_number(table, row, across);
                y[count] = spoor_table_number(table, row, up);
                count += colours[row] == colour &&
                         !(is_spectrum && is_end_of_spectrum(table, row, across, up));
            }
            const bool is_named = colour < SPOOR_PALETTE_SIZE;
            spoor_style style = {is_named ? spoor_palette(colour) : SPOOR_PALE, .size = 2};
            if (index == 0 && names.count > 1) {
                style.label = is_named ? names.items[colour] : "Other populations";
            }
            spoor_chart_points(chart, x, y, count, style);
        }
    }
    spoor_names_free(&names);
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
    figure->width = figure->width > 0 ? figure->width : SPOOR_ONE_COLUMN;
    if (status == SPOOR_OK) {
        draw_scatter(table, (size_t) spoor_table_find(table, name), columns, figure);
    }
    return status;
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
    int status = spoor_plot_read_table(path, &figure->arena, &table, error);
    const bool has_choices = columns.count > 0 || settings->x != NULL ||
                             settings->population != NULL || settings->region != NULL;
    if (status == SPOOR_OK && !has_choices &&
        (spoor_draw_components(table, NULL, figure) || spoor_draw_trios(table, figure) ||
         spoor_draw_tracts(table, NULL, NAN, figure))) {
        spoor_table_free(table);
        return SPOOR_OK;
    }
    if (status == SPOOR_OK && columns.count == 0 &&
        !spoor_plot_usual_columns(table, &columns, &figure->arena)) {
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
