/* `series`: selection at every SNP, from samples taken through time. */
#include "infer/series/series.h"

#include "commands/command.h"
#include "report/series_plot.h"

typedef struct {
    spoor_series_settings series;
    const char *regions_path, *summary_path, *trajectory_path, *plot_path;
} series_settings;

#define FIELD(name) offsetof(series_settings, name)
#define REQUEST(name) FIELD(series.request.name)
#define ASSUMED(name) FIELD(series.assumed.name)

/* After the first, in the order of spoor_start_prior. */
static const char *const starts[] = {"auto", "uniform", "neutral", NULL};

static const spoor_option options[] = {
    {"dates", SPOOR_OPTION_FILE, REQUEST(dates), "FILE", NULL,
     SPOOR_DATES_HELP ". It may have a column `replicate`", .format = "dates"},
    {"generation-time", SPOOR_OPTION_REAL, REQUEST(generation_time), "T", NULL,
     SPOOR_GENERATION_TIME_HELP, .low = 1e-9, .high = 1e9},
    {"ne", SPOOR_OPTION_REAL, ASSUMED(ne), "N", NULL,
     "Effective number of diploids; with --ploidy 1, of haploids (default: from the SNPs)",
     .low = 2, .high = 1e15},
    {"source", SPOOR_OPTION_LIST, REQUEST(sources), "POP", NULL,
     "A population from which migrants came into --pop; its samples need no dates"},
    {"closed", SPOOR_OPTION_FLAG, ASSUMED(is_closed),
     .help = "Make no correction for a change of ancestry"},
    {"site", SPOOR_OPTION_LIST, REQUEST(sites), "SNP", NULL,
     "Give rows and trajectories to these SNPs only: POS, CHROM:POS or ID",
     .grouping = SPOOR_GROUPS_ANYWHERE},
    {"min-maf", SPOOR_OPTION_REAL, REQUEST(least_frequency), "F", "0",
     "Give no row to SNPs with a lower minor frequency over all dates", .low = 0, .high = 0.5},
    {"dominance", SPOOR_OPTION_REAL, ASSUMED(dominance), "H", "0.5",
     "Fitnesses are 1, 1+hs and 1+s", .low = 0, .high = 1},
    {"max-s", SPOOR_OPTION_REAL, ASSUMED(most_s), "S", NULL,
     "Bound of the search (default: about 20 over the span in generations)", .low = 1e-7,
     .high = 10},
    {"start", SPOOR_OPTION_CHOICE, ASSUMED(start), "PRIOR", "auto",
     "Of the first frequency; auto is neutral in a genome with many rare SNPs", .choices = starts},
    {"call-error", SPOOR_OPTION_REAL, ASSUMED(error_rate), "RATE", "0",
     "The chance that a called allele is the other one, as from damage", .low = 0, .high = 0.2},
    {"level", SPOOR_OPTION_REAL, FIELD(series.level), "P", "0.95",
     "Of the intervals of s and of trajectories", .low = 0.5, .high = 0.999},
    {"fdr", SPOOR_OPTION_REAL, FIELD(series.fdr), "Q", "0.05",
     "False discovery rate at which a region is significant", .low = 1e-9, .high = 1},
    {"region-table", SPOOR_OPTION_OUTPUT, FIELD(regions_path), "FILE", NULL,
     "Write the ranked regions, with their verdicts"},
    {"summary", SPOOR_OPTION_OUTPUT, FIELD(summary_path), "FILE", NULL,
     "Write Ne with its interval, and the inflation of the tests"},
    {"trajectory", SPOOR_OPTION_OUTPUT, FIELD(trajectory_path), "FILE", NULL,
     "Write the frequency through time of each --site, or of the best SNPs of six regions"},
    {"plot", SPOOR_OPTION_OUTPUT, FIELD(plot_path), "FILE", NULL,
     "Draw those trajectories, and the SNPs along the genome: .png, .svg or .pdf"},
    {"input", SPOOR_OPTION_GROUP, REQUEST(input), .help = "Input", .group = spoor_input_options},
    {0},
};

static int check(const series_settings *settings, spoor_error *error)
{
    const spoor_series_request *request = &settings->series.request;
    const char *fault =
        request->input.paths.count == 0   ? "no input was given"
        : request->dates.path == NULL     ? "give the samples' dates, with --dates FILE"
        : request->input.versus.count > 0 ? "series contrasts dates, not populations; see --source"
        : request->sources.count > 0 && request->input.pop.count == 0
            ? "--source needs --pop, the population that was sampled through time"
        : request->sources.count > 0 && settings->series.assumed.is_closed
            ? "give --source or --closed, not both"
        : request->input.ploidy > 2 ? "series models haploids and diploids; leave --ploidy out"
                                    : NULL;
    if (fault != NULL) {
        return spoor_fail(error, SPOOR_ERR_USAGE, "%s", fault);
    }
    if (request->sources.count > SPOOR_MOST_SOURCES) {
        return spoor_fail(error, SPOOR_ERR_USAGE, "--source takes at most %d populations",
                          SPOOR_MOST_SOURCES);
    }
    return settings->plot_path != NULL ? spoor_figure_check_path(settings->plot_path, error)
                                       : SPOOR_OK;
}

static int draw(const series_settings *settings, const spoor_table *snps,
                const spoor_series_results *results, spoor_error *error)
{
    const spoor_dates *dates = settings->series.request.dates.content;
    const spoor_series_drawing drawing = {snps,
                                          results->trajectories,
                                          results->traced,
                                          results->num_traced,
                                          dates->unit,
                                          dates->counts_back,
                                          settings->series.request.sites.count == 0};
    spoor_figure figure = {0};
    int status = spoor_draw_series(&drawing, &figure, error);
    status = status ? status : spoor_figure_save(&figure, settings->plot_path, error);
    spoor_figure_free(&figure);
    return status;
}

static int write_if_named(const spoor_table *table, const char *path, spoor_error *error)
{
    return path != NULL ? spoor_table_write(table, path, error) : SPOOR_OK;
}

static int write_files(const series_settings *settings, const spoor_table *snps,
                       const spoor_series_results *results, spoor_error *error)
{
    const bool failed = (settings->plot_path != NULL && draw(settings, snps, results, error)) ||
                        write_if_named(results->regions, settings->regions_path, error) ||
                        write_if_named(results->summary, settings->summary_path, error) ||
                        write_if_named(results->trajectories, settings->trajectory_path, error);
    return failed ? error->status : SPOOR_OK;
}

static int fill(const void *opaque, const spoor_job *job, spoor_table *table, spoor_error *error)
{
    const series_settings *settings = opaque;
    spoor_series_settings series = settings->series;
    series.assumed.haploid = series.request.input.ploidy == 1;
    series.wants_trajectories = settings->trajectory_path || settings->plot_path;
    series.steps = job->steps;
    spoor_series_results results = {0};
    const bool failed =
        check(settings, error) || spoor_series_analyse(&series, job->log, table, &results, error) ||
        (!spoor_steps_are_partial(job->steps) && write_files(settings, table, &results, error));
    spoor_series_results_free(&results);
    return failed ? error->status : SPOOR_OK;
}

const spoor_command spoor_series_command = {
    .name = "series",
    .summary = "Selection at every SNP, from samples taken through time",
    .usage = "INPUT... --dates FILE [options]",
    .description =
        "Estimates s, its interval and a test from how each allele's frequency changed, under "
        "Wright-Fisher drift. The samples may be ancient DNA, as pseudo-haploid calls or "
        "likelihoods; isolates of a haploid pathogen, with --ploidy 1; or the pools of a "
        "replicated "
        "experiment, which get the columns cmh and cmh_drift too.\n\n"
        "From a whole genome it estimates Ne, corrects the tests for a change of ancestry (columns "
        "inflation and s_migration), and merges SNPs into regions with a verdict. One region needs "
        "--ne, and gets no verdict.",
    .example =
        "spoor series ancient.vcf.gz --dates samples.tsv --generation-time 28 -o snps.tsv \\\n"
        "    --region-table regions.tsv --plot series.pdf\n"
        "spoor series cages.sync.gz --dates pools.tsv --pool-size 500 -o snps.tsv\n"
        "spoor series lct.vcf.gz --dates samples.tsv --generation-time 28 --ne 5000 \\\n"
        "    --site rs4988235 --plot lct.pdf",
    .options = options,
    .settings_size = sizeof(series_settings),
    .columns = spoor_series_columns,
    .divisible = true,
    .fill = fill,
};
