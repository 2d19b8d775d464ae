/* `polygenic`: selection on a trait, from its GWAS and the trees of its SNPs. */
#include <stdio.h>
#include <string.h>

#include "commands/command.h"
#include "infer/polygenic/stratification.h"
#include "infer/strength/targets.h"
#include "model/findings.h"
#include "report/strength_plot.h"
#include "store/fingerprint.h"
#include "trees/strength/chain.h"

typedef struct {
    const char *effects_path;
    spoor_trait_settings trait;
    int64_t num_permutations;
    const char *history_path, *snps_path, *plot_path;
    spoor_input_settings input;
} polygenic_settings;

#define FIELD(name) offsetof(polygenic_settings, name)

static const spoor_option options[] = {
    {"effects", SPOOR_OPTION_TEXT, FIELD(effects_path), "FILE", NULL,
     "The GWAS: a table with chrom and pos or id, effect_allele, other_allele, and beta or "
     "odds_ratio"},
    {"same-strand", SPOOR_OPTION_FLAG, FIELD(trait.matching.same_strand), NULL, NULL,
     "Its alleles are on the input's strand, so A/T and C/G SNPs can be used"},
    {"min-frequency", SPOOR_OPTION_REAL, FIELD(trait.matching.min_frequency), "F", "0.01",
     "Leave out derived alleles that are rarer, or have under 3 copies", .low = 0, .high = 1},
    {"max-r2", SPOOR_OPTION_REAL, FIELD(trait.matching.max_r2), "R2", "0.2",
     "Of SNPs within 1 Mb that are more correlated, keep the one that explains most", .low = 0,
     .high = 1},
    {"cutoff", SPOOR_OPTION_INTEGER, FIELD(trait.cutoff), "GENERATIONS", "2000",
     "How far back to look", .low = 2, .high = SPOOR_MOST_CUTOFF},
    {"intervals", SPOOR_OPTION_INTEGER, FIELD(trait.num_intervals), "N", "10",
     "Equal parts of that time, for T_X", .low = 1, .high = SPOOR_MOST_TRAIT_INTERVALS},
    {"permutations", SPOOR_OPTION_INTEGER, FIELD(num_permutations), "N", "9999", "For the p-values",
     .low = 19, .high = 1e7},
    {"draws", SPOOR_OPTION_INTEGER, FIELD(trait.num_draws), "N", "0",
     "Genealogies to draw from genotypes and average over; 0 for the best estimate", .low = 0,
     .high = SPOOR_ARG_MOST_DRAWS},
    {"dfe", SPOOR_OPTION_FLAG, FIELD(trait.fits_dfe), NULL, NULL,
     "Also estimate the share of the loci that have 2N|s| over 10, beside matched controls"},
    {"trajectory", SPOOR_OPTION_OUTPUT, FIELD(history_path), "FILE", NULL,
     "Write the mean score through time by each estimator, with 95% intervals"},
    {"snps", SPOOR_OPTION_OUTPUT, FIELD(snps_path), "FILE", NULL,
     "Write what became of each row of the GWAS, and its derived allele's effect"},
    {"plot", SPOOR_OPTION_OUTPUT, FIELD(plot_path), "FILE", NULL,
     "Draw the score through time: .png, .svg or .pdf"},
    {"inference", SPOOR_OPTION_GROUP, FIELD(trait.inference), .help = "History and genealogies",
     .group = spoor_arg_options},
    {"input", SPOOR_OPTION_GROUP, FIELD(input), .help = "Input", .group = spoor_input_options},
    {0},
};

#define DEVIATES 1.959964 /* For 95%. */

enum {
    LEAST_LOCI = 5 /* With fewer, no permutation test can reach a p-value of 0.01. */
};

static const spoor_column columns[] = {
    {"test", SPOOR_TEXT,
     "tx_proportion, tx_waiting_time, tx_lineages_remaining, sds, gradient or stratification; "
     "with --dfe, dfe_over_10 and controls_over_10"},
    {"snps", SPOOR_INTEGER, "SNPs used"},
    {"statistic", SPOOR_REAL,
     "T_X; for the others a z-score, which for sds and gradient is positive if the trait rose"},
    {"p_value", SPOOR_REAL, "For the first five, from permuting the effects among the SNPs"},
    {"estimate", SPOOR_REAL,
     "The score's rise since the cutoff; the gradient, in log fitness for a unit of the trait; "
     "the effects' correlation with a principal component; or a share of the loci"},
    {"low", SPOOR_REAL, "Lower end of its 95% interval"},
    {"high", SPOOR_REAL, "Upper end"},
    {0},
};

typedef struct SPOOR_CELLS {
    const char *test;
    int64_t snps;
    double statistic, p_value, estimate, low, high;
} test_row;

static const spoor_column history_columns[] = {
    {"estimator", SPOOR_TEXT}, {"generation"}, {"mean"}, {"low"}, {"high"}, {0}};

typedef struct SPOOR_CELLS {
    const char *estimator;
    double generation, mean, low, high;
} history_row;

static const spoor_column snp_columns[] = {
    SPOOR_TARGET_COLUMNS, {"effect"}, {"status", SPOOR_TEXT}, {0}};

typedef struct SPOOR_CELLS {
    spoor_target_cells target;
    double effect;
    const char *status;
} snp_row;

static const char *status_of(const spoor_gwas_match *match)
{
    return match->status != NULL ? match->status : SPOOR_STATUS_ABSENT;
}

/* Such as "120 ok, 14 ambiguous, 3 absent". */
static void count_statuses(const spoor_trait_loci *self, spoor_text *text)
{
    spoor_names statuses = {0};
    size_t counts[16] = {0};
    for (size_t row = 0; row < self->gwas.count; row++) {
        const int64_t status = spoor_names_add(&statuses, status_of(&self->matches[row]));
        text->failed |= status < 0;
        counts[status < 0 ? 0 : status]++;
    }
    for (size_t status = 0; status < statuses.count; status++) {
        spoor_text_printf(text, "%s%zu %s", status > 0 ? ", " : "", counts[status],
                          statuses.items[status]);
    }
    if (spoor_names_find(&statuses, "ambiguous") >= 0) {
        spoor_text_add(text, " (A/T and C/G SNPs are ambiguous without --same-strand)");
    }
    if (statuses.count == 1 && self->matches->status == NULL && self->gwas.contigs.count > 0 &&
        self->contigs.count > 0) {
        spoor_text_printf(
            text,
            " (check the contigs and the assembly: its first contig is '%s', and the input's '%s')",
            self->gwas.contigs.items[0], self->contigs.items[0]);
    }
    spoor_names_free(&statuses);
}

static int write_snps(const spoor_trait_loci *self, const char *path, spoor_error *error)
{
    const spoor_gwas *gwas = &self->gwas;
    spoor_table *table = spoor_table_create(snp_columns);
    const bool ready = table != NULL && spoor_table_add_rows(table, gwas->count) != NULL;
    for (size_t index = 0; ready && index < gwas->count; index++) {
        const spoor_gwas_row *row = &gwas->rows[index];
        const spoor_gwas_match *match = &self->matches[index];
        *SPOOR_ROW(snp_row, table, index) = (snp_row){
            {row->contig < 0 ? NULL : gwas->contigs.items[row->contig],
             row->contig < 0 ? SPOOR_NA_INTEGER : row->position,
             row->id < 0 ? NULL : gwas->ids.items[row->id], match->status ? match->frequency : NAN},
            match->status ? match->effect : NAN,
            status_of(match)};
    }
    const int status = ready ? spoor_table_write(table, path, error) : spoor_no_memory(error);
    spoor_table_free(table);
    return status;
}

static int draw(const spoor_table *history, const spoor_trait_results *results, double assumed_rate,
                const char *path, spoor_error *error)
{
    static const char *const labels[] = {"Proportion of lineages", "Waiting time",
                                         "Lineages remaining"};
    const spoor_assumption caveat = spoor_say_assumed("Times", assumed_rate);
    spoor_figure figure = {.columns = SPOOR_NUM_ESTIMATORS, .caption = caveat.text};
    const size_t count = history->num_rows / SPOOR_NUM_ESTIMATORS;
    spoor_axis scores = {"Mean polygenic score", INFINITY, -INFINITY};
    for (size_t row = 0; row < history->num_rows; row++) {
        scores.low = fmin(scores.low, SPOOR_ROW(history_row, history, row)->low);
        scores.high = fmax(scores.high, SPOOR_ROW(history_row, history, row)->high);
    }
    for (size_t estimator = 0; estimator < SPOOR_NUM_ESTIMATORS; estimator++) {
        char title[64];
        snprintf(title, sizeof(title), "%s, p = %.2g", labels[estimator],
                 results->tests[estimator].p_value);
        spoor_chart *chart = spoor_figure_add(
            &figure, (spoor_frame){title, {"Generations ago", .reversed = true}, scores});
        spoor_chart_history(&figure, chart, history, estimator * count, count,
                            (spoor_style){spoor_palette(estimator)});
        scores.label = NULL;
    }
    const int status = spoor_figure_save(&figure, path, error);
    spoor_figure_free(&figure);
    return status;
}

static int write_history(const spoor_trait_loci *self, const polygenic_settings *settings,
                         const spoor_trait_results *results, spoor_error *error)
{
    spoor_table *table = spoor_table_create(history_columns);
    const size_t count = SPOOR_NUM_ESTIMATORS * self->num_times;
    int status =
        table != NULL && spoor_table_add_rows(table, count) ? SPOOR_OK : spoor_no_memory(error);
    for (size_t row = 0; status == SPOOR_OK && row < count; row++) {
        const size_t estimator = row / self->num_times, time = row % self->num_times;
        const double score = self->score[estimator][time];
        const double margin = DEVIATES * sqrt(self->variance[estimator][time]);
        *SPOOR_ROW(history_row, table, row) =
            (history_row){spoor_estimator_names[estimator], self->times[time], score,
                          score - margin, score + margin};
    }
    if (status == SPOOR_OK && settings->history_path != NULL) {
        status = spoor_table_write(table, settings->history_path, error);
    }
    if (status == SPOOR_OK && settings->plot_path != NULL) {
        status = draw(table, results, self->assumed_rate, settings->plot_path, error);
    }
    spoor_table_free(table);
    return status;
}

static int add_tests(const spoor_trait_loci *self, const spoor_trait_results *results,
                     spoor_table *table, spoor_error *error)
{
    static const char *const names[] = {"tx_proportion", "tx_waiting_time", "tx_lineages_remaining",
                                        "sds", "gradient"};
    const size_t last = self->num_times - 1;
    for (size_t test = 0; test < SPOOR_NUM_TRAIT_TESTS; test++) {
        test_row *row = SPOOR_ADD_ROW(test_row, table);
        if (row == NULL) {
            return spoor_no_memory(error);
        }
        double estimate = test == SPOOR_TRAIT_GRADIENT ? results->gradient : NAN;
        double margin = DEVIATES * results->gradient_error;
        if (test < SPOOR_NUM_ESTIMATORS) {
            estimate = self->score[test][0] - self->score[test][last];
            margin = DEVIATES * sqrt(self->variance[test][0] + self->variance[test][last]);
        }
        *row = (test_row){names[test],
                          (int64_t) self->num_loci,
                          results->tests[test].statistic,
                          results->tests[test].p_value,
                          estimate,
                          estimate - margin,
                          estimate + margin};
    }
    return SPOOR_OK;
}

static bool can_read_again(spoor_strings paths)
{
    bool can = true;
    for (size_t index = 0; index < paths.count; index++) {
        can &= !spoor_is_pipe(paths.items[index]);
    }
    return can;
}

static int add_stratification(const spoor_trait_loci *loci, const spoor_input_settings *input,
                              spoor_table *table, spoor_error *error)
{
    spoor_stratification result = {0};
    const int status = can_read_again(input->paths)
                           ? spoor_check_stratification(loci, input, &result, error)
                           : spoor_fail(error, SPOOR_ERR_UNSUITED, "a pipe cannot be read twice");
    if (spoor_data_are_at_fault(status)) {
        spoor_table_note(table, "stratification is not checked: %s", error->message);
        return SPOOR_OK;
    }
    test_row *row = status ? NULL : SPOOR_ADD_ROW(test_row, table);
    if (row == NULL) {
        return status ? status : spoor_no_memory(error);
    }
    *row = (test_row){"stratification",
                      (int64_t) result.num_snps,
                      result.z,
                      result.p_value,
                      result.correlation,
                      NAN,
                      NAN};
    if (result.p_value < 0.05) {
        spoor_table_note(table,
                         "the effects follow the sample's PC%zu (p = %.2g), so the GWAS may be "
                         "stratified, and the other tests misled",
                         result.component, result.p_value);
    }
    return SPOOR_OK;
}

static int add_dfe(spoor_trait_loci *loci, uint64_t seed, spoor_table *table, spoor_error *error)
{
    static const char *const names[] = {"dfe_over_10", "controls_over_10"};
    spoor_strong_share shares[SPOOR_COUNT(names)];
    if (spoor_fit_trait_dfe(loci->alleles, seed, shares, error)) {
        return error->status;
    }
    for (size_t kind = 0; kind < SPOOR_COUNT(names); kind++) {
        test_row *row = SPOOR_ADD_ROW(test_row, table);
        if (row == NULL) {
            return spoor_no_memory(error);
        }
        const spoor_strong_share own = shares[kind];
        *row = (test_row){names[kind],  (int64_t) loci->alleles[kind].count,
                          own.z,        own.p_value,
                          own.estimate, own.low,
                          own.high};
    }
    return SPOOR_OK;
}

static int test_and_write(spoor_trait_loci *loci, const polygenic_settings *settings, uint64_t seed,
                          spoor_table *table, spoor_error *error)
{
    spoor_text statuses = {0};
    count_statuses(loci, &statuses);
    spoor_table_note(table, "effects: %s", spoor_text_string(&statuses));
    int status = statuses.failed               ? spoor_no_memory(error)
                 : settings->snps_path != NULL ? write_snps(loci, settings->snps_path, error)
                                               : SPOOR_OK;
    if (status == SPOOR_OK && loci->num_loci < LEAST_LOCI) {
        status = spoor_fail(error, SPOOR_ERR_UNSUITED,
                            "a trait needs %d usable SNPs, and those of %s are: %s", LEAST_LOCI,
                            settings->effects_path, spoor_text_string(&statuses));
    }
    spoor_text_free(&statuses);
    spoor_trait_results results;
    status = status ? status
                    : spoor_test_trait(loci->loci, loci->num_loci,
                                       (size_t) settings->trait.num_intervals,
                                       (size_t) settings->num_permutations, seed, &results, error);
    status = status ? status : add_tests(loci, &results, table, error);
    status = status ? status : add_stratification(loci, &settings->input, table, error);
    status = status || !settings->trait.fits_dfe ? status : add_dfe(loci, seed, table, error);
    return status ? status : write_history(loci, settings, &results, error);
}

static int fill(const void *opaque, const spoor_job *given, spoor_table *table, spoor_error *error)
{
    const polygenic_settings *settings = opaque;
    if (settings->effects_path == NULL) {
        return spoor_fail(error, SPOOR_ERR_USAGE, "give the GWAS with --effects");
    }
    spoor_trait_loci loci = {&settings->trait, given->seed, given->log, table, given->steps};
    const bool failed =
        spoor_arg_check(&settings->trait.inference, error) ||
        (settings->plot_path != NULL && spoor_figure_check_path(settings->plot_path, error)) ||
        spoor_gwas_read(settings->effects_path, &loci.gwas, error) ||
        spoor_trait_loci_gather(&loci, &settings->input, error) ||
        (!spoor_steps_are_partial(given->steps) &&
         test_and_write(&loci, settings, given->seed, table, error));
    spoor_trait_loci_free(&loci);
    return failed ? error->status : SPOOR_OK;
}

const spoor_command spoor_polygenic_command = {
    .name = "polygenic",
    .summary = "Selection on a trait: its polygenic score through time, and tests",
    .usage = "INPUT... --effects FILE [options]",
    .description =
        "Reads the past frequency of each of a trait's SNPs from its tree, by the three estimators "
        "of Edge and Coop (2019), and asks whether the score has moved more than drift would move "
        "it. It also gives trait SDS, and the selection gradient of Stern et al. (2021).\n\n"
        "The input is polarised genotypes, whose trees are inferred, or .trees files. "
        "Stratification in the GWAS looks just like selection, so the effects are checked against "
        "the sample's principal components.\n\n"
        "With --dfe it estimates how strongly the loci are selected, in either direction, from "
        "the ages of their alleles. That takes hundreds of loci.",
    .example =
        "spoor polygenic chr*.vcf.gz --effects height.tsv --map genome.map --demes gbr.yaml \\\n"
        "    --trajectory score.tsv --plot score.pdf",
    .options = options,
    .settings_size = sizeof(polygenic_settings),
    .columns = columns,
    .divisible = true,
    .has_common = true,
    .fill = fill,
};
