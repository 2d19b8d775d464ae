/* The statistics of trees as a method. It infers the trees if the input brought none. */
#include <stdlib.h>

#include "arg/clock.h"
#include "arg/infer.h"
#include "model/method.h"
#include "trees/survey.h"

typedef struct {
    spoor_window_settings windows;
    int contrast;
    int64_t draws;
    spoor_arg_settings inference;
} stats_settings;

typedef struct {
    stats_settings settings;
    uint64_t seed;
} stats_plan;

enum {
    POS,
    FREQ,
    TMRCA,
    HALF_TMRCA,
    RTH,
    AGE_LOW,
    AGE_HIGH,
    AGE,
    MUTATIONS,
    TIP_SDS,
    TIP_SDS_Z,
    LOG_P,
    CROSS_FIRST,
    CROSS_MEAN,
    CROSS_FST
};

enum {
    ROWS_HELD = 16384
};

/* The choices of --contrast. */
enum {
    IF_TWO,
    ALWAYS,
    NEVER
};

static const spoor_column cross_columns[] = {{"cross_first"}, {"cross_mean"}, {"cross_fst"}};
static const spoor_column window_columns[] = {{"start", SPOOR_INTEGER}, {"end", SPOOR_INTEGER}};

static int check(const void *opaque, size_t num_panels, unsigned *needs, spoor_error *error)
{
    const stats_settings *settings = opaque;
    if (settings->contrast == ALWAYS || (settings->contrast == IF_TWO && num_panels == 2)) {
        *needs |= SPOOR_NEEDS_VERSUS;
    }
    if (settings->windows.step > 0 && settings->windows.window == 0) {
        return spoor_fail(error, SPOOR_ERR_USAGE, "--step needs --window");
    }
    return spoor_arg_check(&settings->inference, error);
}

static int prepare(const void *opaque, const spoor_study *study, spoor_table *columns,
                   void **plan_out, spoor_error *error)
{
    const stats_settings *settings = opaque;
    bool added = true;
    for (size_t index = 0; study->num_panels > 1 && index < SPOOR_COUNT(cross_columns); index++) {
        added &= spoor_table_add_column(columns, cross_columns[index]) >= 0;
    }
    for (size_t index = 0; settings->windows.window > 0 && index < SPOOR_COUNT(window_columns);
         index++) {
        added &= spoor_table_add_column(columns, window_columns[index]) >= 0;
    }
    spoor_table_move_first(columns, "end");
    spoor_table_move_first(columns, "start");
    stats_plan *plan = added ? malloc(sizeof(*plan)) : NULL;
    if (plan == NULL) {
        return spoor_no_memory(error);
    }
    *plan = (stats_plan){*settings, study->seed};
    *plan_out = plan;
    return SPOOR_OK;
}

static int survey_draw(void *survey, size_t draw, const spoor_trees *trees, spoor_error *error)
{
    (void) draw;
    return spoor_tree_survey_add(survey, trees, error);
}

static void fill_row(spoor_cell *cells, int64_t position, spoor_reading reading, bool contrasted)
{
    cells[POS].integer = position;
    cells[FREQ].real = reading.snp.frequency;
    cells[TMRCA].real = reading.tree.tmrca;
    cells[HALF_TMRCA].real = reading.tree.half_tmrca;
    cells[RTH].real = reading.tree.rth;
    cells[AGE_LOW].real = reading.snp.age_low;
    cells[AGE_HIGH].real = reading.snp.age_high;
    cells[AGE].real = reading.snp.age;
    cells[MUTATIONS].real = reading.snp.mutations;
    cells[TIP_SDS].real = reading.snp.tip_sds;
    cells[LOG_P].real = reading.snp.log_p;
    if (contrasted) {
        cells[CROSS_FIRST].real = reading.tree.cross_first;
        cells[CROSS_MEAN].real = reading.tree.cross_mean;
        cells[CROSS_FST].real = reading.tree.cross_fst;
    }
}

static int add_snp_rows(const spoor_tree_survey *survey, spoor_table *rows, spoor_error *error)
{
    for (size_t site = 0; site < survey->num_sites; site++) {
        const spoor_reading reading = spoor_reading_mean(&survey->at_sites[site]);
        if (!spoor_reading_is_snp(&reading)) {
            continue;
        }
        spoor_cell *cells = spoor_table_add_rows(rows, 1);
        if (cells == NULL) {
            return spoor_no_memory(error);
        }
        fill_row(cells, spoor_trees_position(survey->sites[site].position), reading,
                 survey->contig->num_panels > 1);
        if (rows->num_rows >= ROWS_HELD && spoor_table_pass_on(rows, error)) {
            return error->status;
        }
    }
    return SPOOR_OK;
}

static int add_window_rows(const spoor_tree_survey *survey, spoor_table *rows, spoor_error *error)
{
    for (size_t index = 0; index < survey->num_windows; index++) {
        const spoor_window *window = &survey->windows[index];
        spoor_reading reading = spoor_reading_mean(&survey->in_windows[index]);
        int64_t position = (window->start + window->end) / 2;
        const size_t best = spoor_tree_survey_best(survey, window->start, window->end);
        if (best < survey->num_sites) {
            reading.snp = spoor_reading_mean(&survey->at_sites[best]).snp;
            position = spoor_trees_position(survey->sites[best].position);
        }
        spoor_cell *cells = spoor_table_add_rows(rows, 1);
        if (cells == NULL) {
            return spoor_no_memory(error);
        }
        cells[0].integer = window->start;
        cells[1].integer = window->end;
        fill_row(cells + SPOOR_COUNT(window_columns), position, reading,
                 survey->contig->num_panels > 1);
    }
    return SPOOR_OK;
}

static int score(const void *opaque, const spoor_contig *contig, spoor_table *rows,
                 spoor_error *error)
{
    const stats_plan *plan = opaque;
    const bool in_windows = plan->settings.windows.window > 0;
    spoor_tree_survey survey = {.contig = contig};
    spoor_window *windows = NULL;
    int status = in_windows ? spoor_windows_lay(&plan->settings.windows, contig, &survey.arena,
                                                &windows, &survey.num_windows, error)
                            : SPOOR_OK;
    survey.windows = windows;
    const spoor_arg_request request = {&plan->settings.inference, plan->seed,
                                       .num_draws = (size_t) plan->settings.draws,
                                       .by_deme = contig->num_panels > 1};
    status = status ? status : spoor_arg_visit(contig, &request, survey_draw, &survey, error);
    if (contig->trees != NULL && contig->trees->undated) {
        spoor_table_note(rows, "the genealogy is not dated: its times are in its own units");
    }
    const double assumed = spoor_assumed_rate(contig, &plan->settings.inference.biology);
    if (assumed > 0) {
        spoor_table_note(rows, "%s", spoor_say_assumed("times and ages", assumed).text);
    }
    if (status == SPOOR_OK) {
        status = (in_windows ? add_window_rows : add_snp_rows)(&survey, rows, error);
    }
    spoor_tree_survey_free(&survey);
    return status;
}

const spoor_method spoor_arg_stats_method = {
    .name = "arg stats",
    .summary = "Selection read from local trees: TMRCA, RTH, allele ages, lineage test",
    .description =
        "At each SNP, reads the local tree: its depth, the age of the mutation, and whether the "
        "derived allele has spread faster than the other lineages of its time.\n\n"
        "The input is a .trees file from any tool, several files that are draws of one genealogy, "
        "or phased genotypes, for which the trees are inferred first. Draws are averaged.\n\n"
        "With a second population, cross_first and cross_mean are the youngest and the mean time "
        "at which lineages of the two meet, and cross_fst is 1 - mean time within / between.\n\n"
        "With --window, a row has start and end, the means of the trees' columns over its bases, "
        "and the other columns of its SNP with the lowest p-value.",
    .example = "spoor arg stats chr2.trees -o chr2.tsv\n"
               "spoor arg stats draws.*.trees --pops samples.tsv --pop CEU --vs YRI\n"
               "spoor arg stats phased.vcf.gz --map genetic.map --draws 10 --window 20kb",
    .options =
        (const spoor_option[]){
            {"window", SPOOR_OPTION_INTEGER, offsetof(stats_settings, windows.window), "BP", NULL,
             "A row for each window of this size, and not for each SNP", .low = 1, .high = 1e12},
            {"step", SPOOR_OPTION_INTEGER, offsetof(stats_settings, windows.step), "BP", NULL,
             "From one window to the next (default: their size)", .low = 1, .high = 1e12},
            {"contrast", SPOOR_OPTION_CHOICE, offsetof(stats_settings, contrast), "WHEN", "two",
             "Set populations against each other: if there are just two, in every pair, or never",
             .choices = (const char *const[]){"two", "pairs", "never", NULL}},
            {"draws", SPOOR_OPTION_INTEGER, offsetof(stats_settings, draws), "N", NULL,
             "For genotypes, average N draws in place of the best estimate", .low = 1,
             .high = SPOOR_ARG_MOST_DRAWS},
            {"inference", SPOOR_OPTION_GROUP, offsetof(stats_settings, inference),
             .help = "Inferring the trees", .group = spoor_arg_options},
            {NULL},
        },
    .settings_size = sizeof(stats_settings),
    .columns =
        (const spoor_column[]){
            {"pos", SPOOR_INTEGER, "The SNP"},
            {"freq", SPOOR_REAL, "Frequency of the allele that the tree makes derived"},
            {"tmrca", SPOOR_REAL, "Generations to the population's common ancestor"},
            {"half_tmrca", SPOOR_REAL, "Those to the youngest ancestor of half of it"},
            {"rth", SPOOR_REAL, "half_tmrca / tmrca; low under a sweep that has passed a half"},
            {"age_low", SPOOR_REAL, "The young end of the branch that bears the mutation"},
            {"age_high", SPOOR_REAL, "Its old end"},
            {"age", SPOOR_REAL, "Its midpoint"},
            {"mutations", SPOOR_REAL, "How many the SNP needs; above 1, it does not fit its tree"},
            {"tip_sds", SPOOR_REAL, "ln of non-carriers' mean tip length over carriers'"},
            {"tip_sds_z", SPOOR_REAL, "Standardised among SNPs of like frequency"},
            {"log10_p", SPOOR_REAL, "The lineage test of Speidel et al. (2019)"},
            {NULL},
        },
    .signals =
        (const spoor_signal[]){
            {"log10_p", "Lineage test", SPOOR_LOW, SPOOR_PARTIAL_SWEEP},
            {"tip_sds_z", "Tip SDS", SPOOR_HIGH, SPOOR_PARTIAL_SWEEP},
            {"rth", "RTH", SPOOR_LOW, SPOOR_PARTIAL_SWEEP},
            {"half_tmrca", "Half TMRCA", SPOOR_LOW, SPOOR_SWEEP | SPOOR_PARTIAL_SWEEP},
            {"tmrca", "TMRCA", SPOOR_HIGH, SPOOR_BALANCING},
            {"cross_fst", "Tree Fst", SPOOR_HIGH, SPOOR_DIFFERENTIATION},
            {NULL},
        },
    .standardisation = {"tip_sds", "tip_sds_z", "freq"},
    .needs =
        SPOOR_NEEDS_HAPLOTYPES | SPOOR_NEEDS_PHASE | SPOOR_NEEDS_TREES | SPOOR_NEEDS_WHOLE_INPUT,
    .check = check,
    .prepare = prepare,
    .score = score,
    .release = free,
};
