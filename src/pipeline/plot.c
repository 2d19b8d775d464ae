#include "pipeline/plot.h"

#include <string.h>
#include <sys/stat.h>

#include "base/spelling.h"
#include "io/bed_file.h"
#include "io/output.h"
#include "io/scan_directory.h"
#include "io/table_file.h"
#include "pipeline/methods.h"
#include "report/page.h"
#include "report/scan/figures.h"

#define FIELD(name) offsetof(spoor_plot_settings, name)

const spoor_option spoor_plot_options[] = {
    {"figure", SPOOR_OPTION_CHOICE, FIELD(figure), "NAME", NULL,
     "Which figure of a scan (default: genome; with --rank, region; with --column, signals)",
     .choices = spoor_figure_names},
    {"rank", SPOOR_OPTION_INTEGER, FIELD(rank), "N", NULL,
     "The region for the figures region, haplotypes and tree (default: 1)", .low = 1,
     .high = INFINITY},
    {"column", SPOOR_OPTION_LIST, FIELD(columns), "LIST", NULL,
     "Columns to draw, a chart each (default: those that are evidence of selection)"},
    {"x", SPOOR_OPTION_TEXT, FIELD(x), "COLUMN", NULL,
     "Draw a table against this column, and not along the genome"},
    {"pop", SPOOR_OPTION_TEXT, FIELD(population), "NAME", NULL, "Draw only this population"},
    {"region", SPOOR_OPTION_TEXT, FIELD(region), "REGION", NULL,
     "Draw only CONTIG or CONTIG:START-END", 'r'},
    {"width", SPOOR_OPTION_REAL, FIELD(width), "MM", NULL,
     "Width in millimetres (default: 183, or 89 for a single chart)", .low = 50, .high = 1000},
    {0},
};

/* Fail because `typed` is not among `names`, and suggest the nearest. */
static int fail_unknown(const char *what, const char *typed, const char *const *names, size_t count,
                        spoor_error *error)
{
    spoor_spelling spelling = {typed};
    for (size_t index = 0; index < count; index++) {
        spoor_spelling_consider(&spelling, names[index]);
    }
    if (spelling.nearest != NULL && spelling.nearest[0] != '\0') {
        return spoor_fail(error, SPOOR_ERR_USAGE, "there is no %s '%s'; did you mean '%s'?", what,
                          typed, spelling.nearest);
    }
    const size_t most_listed = 30;
    spoor_text list = {0};
    for (size_t index = 0; index < count && index < most_listed; index++) {
        spoor_text_printf(&list, "%s%s", list.length > 0 ? ", " : "", names[index]);
    }
    spoor_fail(error, SPOOR_ERR_USAGE, "there is no %s '%s'; %s%s%s", what, typed,
               list.length > 0 ? "there are " : "none are named", spoor_text_string(&list),
               count > most_listed ? " and more" : "");
    spoor_text_free(&list);
    return SPOOR_ERR_USAGE;
}

static bool is_numeric(const spoor_table *table, int column)
{
    return column >= 0 && table->columns[column].type != SPOOR_TEXT;
}

static int check_columns(const spoor_table *table, spoor_strings wanted, spoor_error *error)
{
    for (size_t index = 0; index < wanted.count; index++) {
        if (!is_numeric(table, spoor_table_find(table, wanted.items[index]))) {
            spoor_names numeric = {0};
            for (int column = 0; column < (int) table->num_columns; column++) {
                if (is_numeric(table, column)) {
                    spoor_names_add(&numeric, table->columns[column].name);
                }
            }
            fail_unknown("column of numbers", wanted.items[index], numeric.items, numeric.count,
                         error);
            spoor_names_free(&numeric);
            return SPOOR_ERR_USAGE;
        }
    }
    return SPOOR_OK;
}

static int choose_stretch(const spoor_placement *placement, const char *region,
                          spoor_stretch *stretch_out, spoor_error *error)
{
    *stretch_out = spoor_stretch_whole(placement);
    if (region == NULL) {
        return SPOOR_OK;
    }
    spoor_mask_set set = {0};
    int status =
        spoor_regions_parse(&(spoor_strings){&region, 1}, &placement->contigs, &set, error);
    if (status == SPOOR_OK && (set.contigs.count != 1 || set.masks[0].count != 1)) {
        status = spoor_fail(error, SPOOR_ERR_USAGE, "--region must name one stretch of one contig");
    }
    const int64_t contig =
        status == SPOOR_OK ? spoor_names_find(&placement->contigs, set.contigs.items[0]) : -1;
    if (status == SPOOR_OK && contig < 0) {
        status = fail_unknown("contig", set.contigs.items[0], placement->contigs.items,
                              placement->contigs.count, error);
    }
    if (status == SPOOR_OK) {
        const spoor_interval asked = set.masks[0].intervals[0];
        const spoor_contig_span span = placement->spans[contig];
        *stretch_out = spoor_stretch_within(placement, (size_t) contig, (double) asked.start,
                                            (double) asked.end);
        if (fmax((double) asked.start, span.start) >= fmin((double) asked.end, span.end)) {
            status = spoor_fail(error, SPOOR_ERR_USAGE,
                                "%s holds no stretch of the data, which run from %.0f to %.0f",
                                region, span.start, span.end);
        }
    }
    spoor_mask_set_free(&set);
    return status;
}

static int make_request(const spoor_plot_settings *settings, const spoor_scan_view *view,
                        bool needs_region, spoor_stretch *stretch, spoor_figure_request *request,
                        spoor_error *error)
{
    const spoor_placement *windows = &view->windows;
    const int64_t rank = settings->rank > 0 ? settings->rank : 1;
    *request = (spoor_figure_request){spoor_scan_view_region(view, rank), settings->population,
                                      settings->columns, settings->region != NULL ? stretch : NULL};
    if (needs_region && request->region == NULL) {
        return spoor_fail(error, SPOOR_ERR_USAGE, "the scan has no region of rank %lld; it has %zu",
                          (long long) rank, view->findings->tables[SPOOR_FOUND_REGIONS]->num_rows);
    }
    if (settings->population != NULL && spoor_scan_view_group(view, settings->population) < 0) {
        return fail_unknown("population", settings->population, windows->groups.items,
                            windows->groups.count, error);
    }
    const int status = check_columns(windows->table, settings->columns, error);
    return status != SPOOR_OK ? status : choose_stretch(windows, settings->region, stretch, error);
}

static int draw_scan(const spoor_plot_settings *settings, const spoor_findings *findings,
                     spoor_figure *figure, spoor_error *error)
{
    const int sort = settings->figure >= 0         ? settings->figure
                     : settings->rank > 0          ? SPOOR_FIGURE_REGION
                     : settings->columns.count > 0 ? SPOOR_FIGURE_SIGNALS
                                                   : SPOOR_FIGURE_GENOME;
    const bool needs_region = sort >= SPOOR_FIGURE_REGION && sort <= SPOOR_FIGURE_TREE;
    spoor_scan_view view;
    spoor_stretch stretch;
    spoor_figure_request request;
    int status = spoor_scan_view_init(&view, findings, error);
    if (status == SPOOR_OK) {
        status = make_request(settings, &view, needs_region, &stretch, &request, error);
    }
    if (status == SPOOR_OK) {
        spoor_figure_drawers[sort](&view, &request, figure);
    }
    if (status == SPOOR_OK && figure->first == NULL && !figure->arena.failed) {
        status = spoor_fail(error, SPOOR_ERR_UNSUITED, "the scan has nothing for the figure '%s'%s",
                            spoor_figure_names[sort],
                            needs_region && settings->rank > SPOOR_DETAILED_REGIONS
                                ? "; it keeps details only of its top regions"
                                : "");
    }
    spoor_scan_view_free(&view);
    return status;
}

static int plot_scan(const spoor_plot_settings *settings, const char *directory, const char *output,
                     spoor_figure *figure, spoor_error *error)
{
    if (settings->x != NULL) {
        return spoor_fail(error, SPOOR_ERR_USAGE, "--x is for a table, and %s is a directory",
                          directory);
    }
    spoor_findings findings;
    spoor_text html = {0};
    int status = spoor_scan_directory_read(directory, &findings, error);
    if (status == SPOOR_OK) {
        status = figure != NULL ? draw_scan(settings, &findings, figure, error)
                                : spoor_report_page(&findings, &html, error);
    }
    if (status == SPOOR_OK && figure == NULL) {
        status = spoor_output_save(output, html.data, html.length, error);
    }
    spoor_text_free(&html);
    spoor_findings_free(&findings);
    return status;
}

/* The signal that some method makes of a column, or NULL. */
static const spoor_signal *find_signal(const char *column)
{
    const spoor_method *method;
    for (size_t index = 0; (method = spoor_method_at(index)) != NULL; index++) {
        for (const spoor_signal *signal = method->signals; signal != NULL && signal->column != NULL;
             signal++) {
            if (strcmp(signal->column, column) == 0) {
                return signal;
            }
        }
    }
    return NULL;
}

/* The table's signals, or else its last column of numbers. False if memory ran out. */
static bool usual_columns(const spoor_table *table, spoor_strings *columns, spoor_arena *arena)
{
    int last = -1;
    for (int column = 0; column < (int) table->num_columns; column++) {
        const char *name = table->columns[column].name;
        last = is_numeric(table, column) ? column : last;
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
               : fail_unknown("population", population, placement->groups.items,
                              placement->groups.count, error);
}

static int draw_along_genome(const spoor_plot_settings *settings, const spoor_table *table,
                             spoor_strings columns, spoor_figure *figure, spoor_error *error)
{
    spoor_placement placement;
    spoor_track track = {.dots = is_by_snp(table)};
    int status = spoor_placement_init(&placement, table, NULL, error);
    if (status == SPOOR_OK) {
        status = choose_stretch(&placement, settings->region, &track.stretch, error);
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
    const char *name = settings->x;
    if (name == NULL || settings->region != NULL || settings->population != NULL) {
        return spoor_fail(error, SPOOR_ERR_USAGE,
                          name == NULL ? "the table has no chrom with pos, or with start and end; "
                                         "name a column to draw against with --x"
                                       : "--x draws every row, so takes no --region or --pop");
    }
    const int status = check_columns(table, (spoor_strings){&name, 1}, error);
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

static int plot_table(const spoor_plot_settings *settings, const char *path, spoor_figure *figure,
                      spoor_error *error)
{
    static const spoor_column keys[] = {{"pos"},
                                        {"start"},
                                        {"end"},
                                        {"population", SPOOR_TEXT},
                                        {"versus", SPOOR_TEXT},
                                        {"third", SPOOR_TEXT},
                                        {0}};
    if (figure == NULL || settings->figure >= 0 || settings->rank > 0) {
        return spoor_fail(error, SPOOR_ERR_USAGE,
                          "%s is no directory, and a page, --figure and --rank are for scans",
                          path);
    }
    spoor_table *table = NULL;
    spoor_strings columns = settings->columns;
    int status = spoor_table_read(path, keys, &table, error);
    if (status == SPOOR_OK && columns.count == 0 &&
        !usual_columns(table, &columns, &figure->arena)) {
        status = spoor_no_memory(error);
    }
    if (status == SPOOR_OK && (table->num_rows == 0 || columns.count == 0)) {
        status = spoor_fail(error, SPOOR_ERR_DATA, "%s has no numbers to draw", path);
    }
    if (status == SPOOR_OK) {
        status = check_columns(table, columns, error);
    }
    if (status == SPOOR_OK) {
        status = settings->x == NULL && spoor_table_is_placed(table)
                     ? draw_along_genome(settings, table, columns, figure, error)
                     : draw_against_column(settings, table, columns, figure, error);
    }
    spoor_table_free(table);
    return status;
}

int spoor_plot(const spoor_plot_settings *settings, const char *input, const char *output,
               spoor_error *error)
{
    const double points_per_millimetre = 72 / 25.4;
    spoor_figure figure = {isnan(settings->width) ? 0 : settings->width * points_per_millimetre};
    const bool wants_page = output != NULL && spoor_ends_with(output, ".html");
    int status = wants_page ? SPOOR_OK : spoor_figure_check_path(output, error);
    struct stat file;
    if (status == SPOOR_OK) {
        status = stat(input, &file) == 0 && S_ISDIR(file.st_mode)
                     ? plot_scan(settings, input, output, wants_page ? NULL : &figure, error)
                     : plot_table(settings, input, wants_page ? NULL : &figure, error);
    }
    if (status == SPOOR_OK && !wants_page) {
        status = spoor_figure_save(&figure, output, error);
    }
    spoor_figure_free(&figure);
    return status;
}
