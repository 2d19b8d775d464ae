/* `plot`: one figure of a finished scan, its whole page, or a chart of any method's table. */
#include <sys/stat.h>

#include "commands/command.h"
#include "commands/plot/parts.h"
#include "report/figures/figures.h"

#define FIELD(name) offsetof(spoor_plot_settings, name)

static const spoor_option options[] = {
    {"figure", SPOOR_OPTION_CHOICE, FIELD(figure), "NAME", NULL,
     "Which figure of a scan (default: genome; with --rank, region; with --column, signals)",
     .choices = spoor_figure_names},
    {"rank", SPOOR_OPTION_INTEGER, FIELD(rank), "N", NULL,
     "The region for the figures region, variants, populations, haplotypes and tree (default: 1)",
     .low = 1, .high = INFINITY},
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

static int run(void *opaque, const spoor_job *given, spoor_error *error)
{
    const spoor_plot_settings *settings = opaque;
    if (given->operands.count != 1) {
        return spoor_fail(error, SPOOR_ERR_USAGE, "name one scan directory or table to draw");
    }
    const char *input = given->operands.items[0];
    const char *output = given->output;
    const double points_per_millimetre = 72 / 25.4;
    spoor_figure figure = {isnan(settings->width) ? 0 : settings->width * points_per_millimetre};
    const bool wants_page = output != NULL && spoor_ends_with(output, ".html");
    int status = wants_page ? SPOOR_OK : spoor_figure_check_path(output, error);
    struct stat file;
    if (status == SPOOR_OK) {
        status = stat(input, &file) == 0 && S_ISDIR(file.st_mode)
                     ? spoor_plot_scan(settings, input, output, wants_page ? NULL : &figure, error)
                     : spoor_plot_table(settings, input, wants_page ? NULL : &figure, error);
    }
    if (status == SPOOR_OK && !wants_page) {
        status = spoor_figure_save(&figure, output, error);
    }
    spoor_figure_free(&figure);
    return status;
}

const spoor_command spoor_plot_command = {
    .name = "plot",
    .summary = "Draw a scan's figures, or any table, as PNG, SVG or PDF",
    .usage = "DIR|TABLE -o FILE [options]",
    .description =
        "Given the directory of a scan, draws any figure of its report at a journal's size; with "
        "-o FILE.html, writes the whole report again.\n\n"
        "Given a method's table, draws its columns along the genome.\n\n"
        "The extension of FILE chooses the format: .png (300 dpi), .svg or .pdf.",
    .example = "spoor plot results -o genome.pdf\n"
               "spoor plot results --rank 1 -o region.pdf\n"
               "spoor plot results --figure haplotypes --rank 2 -o haplotypes.png\n"
               "spoor plot ihs.tsv -r chr2:135Mb-138Mb -o ihs.svg",
    .options = options,
    .settings_size = sizeof(spoor_plot_settings),
    .run = run,
};
