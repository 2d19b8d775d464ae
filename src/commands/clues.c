/* `clues`: the likelihood of selection on SNPs. */
#include <string.h>

#include "base/parallel.h"
#include "commands/command.h"
#include "commands/snp_results.h"
#include "infer/series/ancient.h"
#include "infer/strength/estimate.h"
#include "infer/strength/targets.h"
#include "io/ages_file.h"
#include "io/clues_files.h"
#include "model/findings.h"
#include "model/serialise.h"

typedef struct {
    spoor_target_settings targets;
    const char *times_path;
    spoor_strings ancient_paths;
    double frequency;
    const char *rates_path;
    const char *ages_path;
    spoor_file dates;
    double generation_time;
    bool true_trees;

    spoor_strength_settings model;
    spoor_result_settings results;
    spoor_arg_settings inference;
    spoor_input_settings input;
} clues_settings;

#define FIELD(name) offsetof(clues_settings, name)

static const spoor_option options[] = {
    {"targets", SPOOR_OPTION_GROUP, FIELD(targets), .group = spoor_target_options},
    {"model", SPOOR_OPTION_GROUP, FIELD(model), .group = spoor_strength_options},
    {"dates", SPOOR_OPTION_FILE, FIELD(dates), "FILE", NULL,
     SPOOR_DATES_HELP ". Its ancient samples are observations of each SNP, and need no phase",
     .format = "dates"},
    {"generation-time", SPOOR_OPTION_REAL, FIELD(generation_time), "T", NULL,
     SPOOR_GENERATION_TIME_HELP, .low = 1e-9, .high = 1e9},
    {"sample-ages", SPOOR_OPTION_TEXT, FIELD(ages_path), "FILE", NULL,
     "Table of sample and age in generations, for ancient samples among the genotypes"},
    {"true-trees", SPOOR_OPTION_FLAG, FIELD(true_trees),
     .help = "Take a .trees file from an unknown tool as true, or several as posterior draws"},
    {"frequency", SPOOR_OPTION_REAL, FIELD(frequency), "F", NULL,
     "One SNP's frequency in the population today (default: as uncertain as the sample leaves it)",
     .low = 1e-9, .high = 1},
    {"times", SPOOR_OPTION_TEXT, FIELD(times_path), "FILE", NULL,
     "Coalescence times as CLUES2 reads them, in place of INPUT"},
    {"ancient", SPOOR_OPTION_LIST, FIELD(ancient_paths), "FILE", NULL,
     "One SNP's ancient samples: rows of a time and the likelihoods of 0, 1 and 2 derived copies, "
     "or of 0 and 1"},
    {"coal", SPOOR_OPTION_TEXT, FIELD(rates_path), "FILE", NULL,
     "Population history as a .coal file, in place of --ne or --demes"},
    {"results", SPOOR_OPTION_GROUP, FIELD(results), .help = "Results",
     .group = spoor_result_options},
    {"inference", SPOOR_OPTION_GROUP, FIELD(inference), .help = "History and genealogies",
     .group = spoor_arg_options},
    {"input", SPOOR_OPTION_GROUP, FIELD(input), .help = "Input", .group = spoor_input_options},
    {0},
};

static const spoor_column columns[] = {
    SPOOR_TARGET_COLUMNS,
    {"epoch_start", SPOOR_INTEGER, "Generations ago from which this s holds"},
    {"epoch_end", SPOOR_INTEGER, "And back to which"},
    {"log_lr", SPOOR_REAL, "Natural log of the likelihood ratio against neutrality, in all epochs"},
    {"p_value", SPOOR_REAL, "Of neutrality: from that ratio or, from genotypes, simulations"},
    {"s", SPOOR_REAL, "Advantage of the derived homozygote"},
    {"s_low", SPOOR_REAL, "Lower end of its interval"},
    {"s_high", SPOOR_REAL, "Upper end"},
    {"trees", SPOOR_INTEGER, "Draws of the local tree"},
    {"ess", SPOOR_REAL, "How many of them the estimate rests on"},
    {"status", SPOOR_TEXT,
     "ok; collapsed, uncalibrated or at_bound, if the estimate is unsound; or why there is none: "
     "absent, fixed, unpolarised, too_rare, not_a_clade, impossible"},
    SPOOR_ASSUMED_RATE_COLUMN,
    {0},
};

typedef struct SPOOR_CELLS {
    spoor_target_cells target;
    int64_t epoch_start, epoch_end;
    double log_lr, p_value, s, s_low, s_high;
    int64_t trees;
    double ess;
    const char *status;
    double assumed_rate;
} clues_row;

enum {
    CURVE_POINTS = 41
};

typedef struct {
    const clues_settings *settings;
    uint64_t seed;
    const spoor_log *log;
    const spoor_steps *steps;
    size_t num_steps; /* So far. */
    size_t num_epochs;
    spoor_allele_evidence from_files;
    spoor_demography rates; /* Of --coal. */
    spoor_ages ages;
    spoor_ancient_samples ancient; /* Of --dates. */
    spoor_table *table;
    spoor_strength_model model;
    spoor_snp_results results;
} job;

/* Some SNPs of one contig, or the one that files describe. */
typedef struct {
    const job *whole;
    const size_t *sites, *rows;
    bool draws_figure;
    spoor_allele_evidence *evidence;
    spoor_snp_details *details;
    size_t count;
} portion;

static int check(const clues_settings *settings, spoor_error *error)
{
    const spoor_biology_settings *biology = &settings->inference.biology;
    const int histories =
        !isnan(biology->ne) + (biology->demes.path != NULL) + (settings->rates_path != NULL);
    const bool has_input = settings->input.paths.count > 0;
    const char *fault =
        histories > 1 ? "give only one of --ne, --demes and --coal"
        : settings->dates.path != NULL &&
                (!has_input || settings->ages_path != NULL || settings->ancient_paths.count > 0)
            ? "--dates is for the samples of INPUT, in place of --ancient or --sample-ages"
        : has_input && settings->times_path != NULL ? "give INPUT or --times, not both"
        : has_input                                 ? NULL
        : settings->times_path == NULL && settings->ancient_paths.count == 0 ? "no input was given"
        : isnan(settings->frequency) ? "give the derived allele's frequency today, with --frequency"
        : histories == 0 ? "give the population's size, with --ne (diploids), --demes or --coal"
                         : NULL;
    return fault != NULL ? spoor_fail(error, SPOOR_ERR_USAGE, "%s", fault)
                         : spoor_arg_check(&settings->inference, error);
}

static int read_files(job *self, spoor_error *error)
{
    const clues_settings *settings = self->settings;
    spoor_allele_evidence *evidence = &self->from_files;
    bool failed = (settings->times_path &&
                   spoor_coalescence_times_read(settings->times_path, evidence, error)) ||
                  (settings->rates_path &&
                   spoor_coalescence_rates_read(settings->rates_path, &self->rates, error)) ||
                  (settings->ages_path && spoor_ages_read(settings->ages_path, &self->ages, error));
    for (size_t index = 0; !failed && index < settings->ancient_paths.count; index++) {
        failed = spoor_ancient_calls_read(settings->ancient_paths.items[index], evidence, error);
    }
    const spoor_series_request dated = {
        settings->input, .sites = settings->targets.sites, .listed = settings->targets.at.content,
        .dates = settings->dates, .generation_time = settings->generation_time};
    failed = failed || (settings->dates.path &&
                        spoor_ancient_samples_read(dated, self->log, &self->ancient, error));
    size_t too_old = 0;
    for (size_t index = 0; !failed && index < self->ancient.data.names.count; index++) {
        too_old += self->ancient.data.samples[index].time > (double) settings->model.cutoff - 1;
    }
    for (size_t index = 0; !failed && index < evidence->num_calls; index++) {
        too_old += evidence->calls[index].time > (double) settings->model.cutoff - 1;
    }
    if (too_old > 0) {
        spoor_table_note(self->table, "%zu ancient samples are older than the --cutoff, and unused",
                         too_old);
    }
    return failed ? error->status : SPOOR_OK;
}

static int add_trajectory(const job *self, spoor_strength_estimate *estimate, const clues_row *snp,
                          spoor_snp_details *details, spoor_error *error)
{
    const spoor_chain *chain = &self->model.chain;
    const double level = self->model.level;
    spoor_frequency_posterior posterior = {0};
    details->trajectory = spoor_table_create(spoor_trajectory_columns);
    const int status =
        details->trajectory == NULL || !spoor_table_add_rows(details->trajectory, chain->num_steps)
            ? spoor_no_memory(error)
            : spoor_strength_trajectory(&self->model, estimate, &posterior, error);
    for (size_t step = 0; status == SPOOR_OK && step < chain->num_steps; step++) {
        const spoor_frequency_estimate at =
            spoor_frequency_posterior_at(&posterior, chain, step, level);
        *SPOOR_ROW(spoor_trajectory_row, details->trajectory, step) = (spoor_trajectory_row){
            snp->target.chrom, snp->target.pos, chain->time[step], at.mean, at.low,
            at.high,           at.absent};
    }
    spoor_frequency_posterior_free(&posterior);
    return status;
}

static void draw_curve(const job *self, spoor_strength_estimate *estimate, size_t epoch,
                       spoor_figure *figure)
{
    const spoor_strength_fit *fit = &estimate->fit;
    double x[CURVE_POINTS], y[CURVE_POINTS];
    spoor_strength_profile(&self->model, estimate, epoch, CURVE_POINTS, x, y);
    const char *label = self->model.calibrated ? "Calibrated support" : "ln likelihood ratio";
    const spoor_strength_curve curve = {x,
                                        y,
                                        CURVE_POINTS,
                                        label,
                                        fit->best.s[epoch],
                                        fit->ends[epoch][0].s[epoch],
                                        fit->ends[epoch][1].s[epoch]};
    spoor_draw_strength_curve(&curve, figure);
}

static void fill_rows(const job *self, const spoor_strength_estimate *estimate, clues_row *rows)
{
    const spoor_strength_fit *fit = &estimate->fit;
    const size_t num_trees = estimate->likelihood.evidence->num_trees;
    for (size_t epoch = 0; epoch < self->num_epochs; epoch++) {
        if (isfinite(fit->log_lr)) {
            rows[epoch] = (clues_row){rows[epoch].target,
                                      (int64_t) self->model.chain.bounds[epoch],
                                      (int64_t) self->model.chain.bounds[epoch + 1],
                                      fit->log_lr,
                                      estimate->p_value,
                                      fit->best.s[epoch],
                                      fit->ends[epoch][0].s[epoch],
                                      fit->ends[epoch][1].s[epoch],
                                      (int64_t) num_trees,
                                      num_trees > 0 ? fit->effective_trees : NAN,
                                      .assumed_rate = NAN};
        }
        rows[epoch].status = estimate->doubt != NULL ? estimate->doubt : SPOOR_STATUS_OK;
    }
}

static int estimate_snp(void *context, size_t index, int worker, spoor_error *error)
{
    (void) worker;
    const portion *self = context;
    const job *whole = self->whole;
    clues_row *rows = SPOOR_ROW(clues_row, whole->table, self->rows[index]);
    spoor_snp_details *details = &self->details[index];
    spoor_allele_evidence evidence = self->evidence[index];
    const char *obstacle = spoor_strength_obstacle(&whole->model, &evidence, self->sites[index]);
    if (obstacle != NULL) {
        for (size_t epoch = 0; epoch < whole->num_epochs; epoch++) {
            rows[epoch].status = obstacle;
        }
        return SPOOR_OK;
    }
    if (evidence.num_calls == 0) {
        evidence.calls = whole->from_files.calls;
        evidence.num_calls = whole->from_files.num_calls;
    }
    evidence.frequency = isnan(whole->settings->frequency) ? 0 : whole->settings->frequency;
    spoor_strength_estimate estimate;
    int status =
        spoor_estimate_strength(&whole->model, &evidence, self->sites[index], &estimate, error);
    const bool answered = status == SPOOR_OK && isfinite(estimate.fit.log_lr);
    if (status == SPOOR_OK) {
        fill_rows(whole, &estimate, rows);
    }
    if (answered && (self->draws_figure || whole->settings->results.trajectory_path != NULL)) {
        status = add_trajectory(whole, &estimate, rows, details, error);
    }
    if (answered && status == SPOOR_OK && self->draws_figure) {
        details->figure.columns = 2;
        spoor_details_draw_trajectory(details, (const spoor_cell *) rows);
        for (size_t epoch = 0; epoch < whole->num_epochs; epoch++) {
            draw_curve(whole, &estimate, epoch, &details->figure);
        }
    }
    spoor_strength_estimate_free(&estimate);
    return status;
}

static spoor_tree_source source_of(const job *self, const spoor_contig *contig)
{
    return (spoor_tree_source){contig,
                               {&self->settings->inference, self->seed,
                                self->settings->rates_path != NULL ? &self->rates : NULL},
                               .trusts_trees = self->settings->true_trees,
                               .knows_recombination =
                                   !isnan(self->settings->input.recombination_rate)};
}

/* Settle where a contig's trees come from, and with what ages and history. */
static int open_source(job *self, spoor_tree_source *source, spoor_demography *history,
                       spoor_arena *arena, spoor_error *error)
{
    const clues_settings *settings = self->settings;
    const spoor_contig *given = source->contig;
    if ((settings->ages_path != NULL &&
         spoor_ages_of_haplotypes(&self->ages, given, self->log, arena, &source->request.ages,
                                  error)) ||
        (settings->model.num_simulations > 0 &&
         spoor_tree_source_infer_again(source, arena, error)) ||
        spoor_tree_source_settle_history(source, history, error)) {
        return error->status;
    }
    if (source->contig != given) {
        spoor_table_note(
            self->table,
            "the file's trees %s, so s comes from its genotypes, at a --mutation-rate of %g",
            given->trees->inferred ? "were inferred"
                                   : "are from no known simulator (see --true-trees)",
            spoor_biology_mutation_rate(&source->request.settings->biology));
    }
    if (source->request.history == history && isnan(settings->inference.biology.ne)) {
        spoor_strength_model_free(&self->model); /* It was for another contig's history. */
    }
    return SPOOR_OK;
}

static portion part_of(const portion *all, size_t first, size_t count)
{
    return (portion){all->whole,
                     all->sites + first,
                     all->rows + first,
                     all->draws_figure,
                     all->evidence + first,
                     all->details + first,
                     count};
}

static int estimate_step(void *context, spoor_error *error)
{
    const portion *all = context;
    const spoor_tree_source *source = all->whole->model.source;
    const spoor_ancient_samples *ancient = &all->whole->ancient;
    int status = spoor_tree_source_evidence(source, all->sites, all->count, all->evidence, error);
    for (size_t index = 0; status == SPOOR_OK && index < all->count; index++) {
        const size_t row = spoor_ancient_samples_find(ancient, source->contig, all->sites[index]);
        status = spoor_ancient_samples_give(ancient, row, &all->evidence[index], error);
    }
    status = status ? status : spoor_parallel_outer(all->count, estimate_snp, NULL, context, error);
    for (size_t index = 0; index < all->count; index++) {
        spoor_allele_evidence_free(&all->evidence[index]);
    }
    return status;
}

static void carry_step(void *context, spoor_parcel *parcel)
{
    const portion *self = context;
    spoor_table *table = self->whole->table;
    for (size_t index = 0; index < self->count; index++) {
        spoor_rows_carry(table, self->rows[index], self->whole->num_epochs,
                         sizeof(spoor_target_cells) / sizeof(spoor_cell), parcel);
        spoor_details_carry(&self->details[index],
                            SPOOR_ROW(clues_row, table, self->rows[index])->target.chrom, parcel);
    }
}

/* A figure cannot be kept in a step, so a SNP that needs its own is left to `merge`. */
static int estimate_snps(job *self, const portion *all, spoor_error *error)
{
    int status = SPOOR_OK;
    for (size_t first = 0, count = 0; status == SPOOR_OK && first < all->count; first += count) {
        count =
            spoor_tree_source_portion(self->model.source, all->sites + first, all->count - first);
        portion some = part_of(all, first, count);
        status = all->draws_figure
                     ? spoor_step_conclude(self->steps, estimate_step, &some, error)
                     : spoor_step_run(self->steps, (spoor_step_id){0, self->num_steps++},
                                      estimate_step, carry_step, &some, error);
        for (size_t index = 0; index < count; index++) {
            status = spoor_results_collect(&self->results, &some.details[index], status, error);
        }
        spoor_log_progress(self->log, "SNPs", first + count, all->count);
    }
    return status;
}

static int check_one_snp(const clues_settings *settings, size_t num_snps, spoor_error *error)
{
    return (!isnan(settings->frequency) || settings->ancient_paths.count > 0) && num_snps > 1
               ? spoor_fail(error, SPOOR_ERR_USAGE,
                            "--frequency and --ancient describe one SNP; choose it with --site")
               : SPOOR_OK;
}

static int estimate_contig(job *self, const spoor_targets *targets, spoor_error *error)
{
    const clues_settings *settings = self->settings;
    const size_t total = targets->count;
    if (check_one_snp(settings, self->results.num_snps + total, error)) {
        return error->status;
    }
    spoor_arena arena = {0};
    spoor_demography history = {0};
    spoor_tree_source source = source_of(self, targets->contig);
    source.steps = self->steps;
    source.number = targets->reader.num_contigs;
    const portion all = {self,
                         targets->sites,
                         targets->rows,
                         spoor_results_want_figure(&self->results, total),
                         SPOOR_NEW(&arena, spoor_allele_evidence, total),
                         SPOOR_NEW(&arena, spoor_snp_details, total),
                         total};
    int status =
        arena.failed ? spoor_no_memory(error) : open_source(self, &source, &history, &arena, error);
    status = status ? status
                    : spoor_strength_model_prepare(&self->model, &source, targets->sites, total,
                                                   self->log, error);
    status = status ? status : estimate_snps(self, &all, error);
    const double assumed = spoor_tree_source_note_assumptions(
        &source, source.request.history == &history,
        !self->model.by_haplotypes ||
            !spoor_rates_go_by_recombination(&self->model.rates, source.contig),
        self->table);
    for (size_t index = 0; assumed > 0 && index < total * self->num_epochs; index++) {
        const size_t row = targets->rows[index / self->num_epochs] + index % self->num_epochs;
        self->results.assumed_rate = SPOOR_ROW(clues_row, self->table, row)->assumed_rate = assumed;
    }
    spoor_demography_free(&history);
    spoor_arena_free(&arena);
    return status;
}

static int estimate_from_input(job *self, spoor_error *error)
{
    spoor_targets targets = {&self->settings->targets, self->table, self->num_epochs, true,
                             self->steps};
    spoor_input_settings input = self->settings->input;
    input.left_out = &self->ancient.names;
    input.data = self->settings->dates.path != NULL ? SPOOR_DATA_CALLS : input.data;
    int status = spoor_targets_open(&targets, &input, self->log, error);
    while (spoor_targets_next(&targets, &status, error)) {
        status = estimate_contig(self, &targets, error);
    }
    return spoor_targets_close(&targets, status, error);
}

/* For evidence that comes without a contig. */
static int lay_model(job *self, spoor_error *error)
{
    spoor_demography history = {0};
    spoor_tree_source source = source_of(self, NULL);
    const spoor_strings populations = self->settings->input.pop;
    const char *population = populations.count > 0 ? populations.items[0] : NULL;
    int status = spoor_tree_source_settle_history(&source, &history, error);
    status =
        status ? status
               : spoor_strength_model_lay(&self->model, source.request.history, population, error);
    spoor_demography_free(&history);
    return status;
}

/* Give a SNP its rows and, unless there is an obstacle, the estimate from `from_files`. */
static int add_snp(job *self, spoor_target_cells snp, const char *obstacle, size_t num_snps,
                   spoor_error *error)
{
    const size_t zero = 0, first_row = self->table->num_rows;
    snp.freq = self->settings->frequency;
    if (!spoor_target_add_rows(self->table, snp, self->num_epochs, obstacle)) {
        return spoor_no_memory(error);
    }
    spoor_snp_details details = {0};
    portion only = {self,
                    &zero,
                    &first_row,
                    spoor_results_want_figure(&self->results, num_snps),
                    &self->from_files,
                    &details};
    return obstacle != NULL ? SPOOR_OK
                            : spoor_results_collect(&self->results, &details,
                                                    estimate_snp(&only, 0, 0, error), error);
}

static int estimate_from_files(void *context, spoor_error *error)
{
    job *self = context;
    const spoor_target_cells nameless = {.pos = SPOOR_NA_INTEGER};
    return lay_model(self, error) ? error->status : add_snp(self, nameless, NULL, 1, error);
}

/* With no sample from today there are no haplotypes, and the calls are as those of --ancient. */
static int estimate_from_ancient(void *context, spoor_error *error)
{
    job *self = context;
    const spoor_series_data *data = &self->ancient.data;
    const spoor_biology_settings *biology = &self->settings->inference.biology;
    const size_t count = data->tested.count;
    if (data->named.count == 0 && count > 1) {
        return spoor_fail(
            error, SPOOR_ERR_USAGE,
            "every sample is ancient, so choose SNPs with --site or --at; `spoor series` "
            "tests them all");
    }
    if (isnan(biology->ne) && biology->demes.path == NULL && self->settings->rates_path == NULL) {
        return spoor_fail(error, SPOOR_ERR_USAGE,
                          "every sample is ancient, so give --ne (diploids), --demes or --coal");
    }
    int status = check_one_snp(self->settings, count, error);
    status = status ? status : lay_model(self, error);
    for (size_t row = 0; status == SPOOR_OK && row < count; row++) {
        const spoor_series_row *snp = SPOOR_ROW(spoor_series_row, self->ancient.snps, row);
        const spoor_series_snp place = data->tested.items[row];
        const bool polarised =
            data->store.contigs[place.contig].flags[place.site] & SPOOR_SITE_POLARISED;
        status = spoor_ancient_samples_give(&self->ancient, row, &self->from_files, error);
        status = status ? status
                        : add_snp(self, (spoor_target_cells){snp->chrom, snp->pos, snp->id},
                                  polarised ? NULL : "unpolarised", count, error);
        spoor_log_progress(self->log, "SNPs", row + 1, count);
    }
    if (status == SPOOR_OK && count > 0 && self->results.num_snps == 0) {
        return spoor_fail(error, SPOOR_ERR_UNSUITED,
                          "no chosen SNP has a known ancestral allele; see --ancestral");
    }
    for (size_t index = 0; status == SPOOR_OK && index < data->named.count; index++) {
        const spoor_named_snp *snp = &data->named.items[index];
        if (!spoor_named_snp_was_found(&data->named, snp)) {
            status = add_snp(self, (spoor_target_cells){snp->chrom, snp->position, snp->id},
                             SPOOR_STATUS_ABSENT, count, error);
        }
    }
    return status;
}

static void note_doubts(spoor_table *table)
{
    for (size_t row = 0; row < table->num_rows; row++) {
        const char *status = SPOOR_ROW(clues_row, table, row)->status;
        if (strcmp(status, "collapsed") == 0) {
            spoor_table_note(table, "the importance sample has collapsed onto too few trees (see "
                                    "ess): that log_lr is too high and its interval too narrow");
        } else if (strcmp(status, "uncalibrated") == 0) {
            spoor_table_note(table, "inferred trees make s too small and too sure, and "
                                    "--simulations 0 leaves it so");
        } else if (strcmp(status, "at_bound") == 0) {
            spoor_table_note(table, "the likelihood still rises at --max-s, so that s is a bound");
        }
    }
}

static int fill(const void *opaque, const spoor_job *given, spoor_table *table, spoor_error *error)
{
    const clues_settings *settings = opaque;
    job self = {settings,
                given->seed,
                given->log,
                given->steps,
                .num_epochs = settings->model.breaks.count + 1,
                .table = table,
                .model = {&settings->model, settings->results.level}};
    int status = check(settings, error);
    status = status ? status : spoor_strength_check(&settings->model, error);
    status = status ? status : spoor_results_start(&self.results, &settings->results, error);
    status = status ? status : read_files(&self, error);
    if (status == SPOOR_OK) {
        status = settings->dates.path != NULL && !self.ancient.has_present
                     ? spoor_step_conclude(self.steps, estimate_from_ancient, &self, error)
                 : settings->input.paths.count > 0
                     ? estimate_from_input(&self, error)
                     : spoor_step_conclude(self.steps, estimate_from_files, &self, error);
    }
    if (status == SPOOR_OK && !spoor_steps_are_partial(self.steps)) {
        note_doubts(self.table);
        status =
            spoor_results_save(&self.results, self.table, "log_lr", "ln likelihood ratio", error);
    }
    spoor_strength_model_free(&self.model);
    spoor_results_free(&self.results);
    spoor_allele_evidence_free(&self.from_files);
    spoor_demography_free(&self.rates);
    spoor_ages_free(&self.ages);
    spoor_ancient_samples_free(&self.ancient);
    return status;
}

const spoor_command spoor_clues_command = {
    .name = "clues",
    .summary = "The likelihood of selection on a SNP, and its frequency through time",
    .usage = "(INPUT... | --times FILE --frequency F) [options]",
    .description =
        "Estimates s from how fast the carriers of a derived allele coalesce, beside the others, "
        "and from ancient genotypes: the model of CLUES (Stern et al. 2019; Vaughn and Nielsen "
        "2024). Fitnesses are 1, 1+hs and 1+s, and sizes count diploids.\n\n"
        "The input is polarised genotypes; a .trees file, or several that are draws; or "
        "CLUES2's own files. From genotypes, s is read from the haplotypes that carriers share, "
        "which tell more than an inferred tree, and the test is by simulation.",
    .example = "spoor clues chr2.vcf.gz --site rs4988235 --map chr2.map --demes ceu.yaml \\\n"
               "    --mutation-rate 1.25e-8 --plot lct.pdf\n"
               "spoor clues all.vcf.gz --site rs4988235 --dates samples.tsv --generation-time 28\n"
               "spoor clues chr2.trees -r chr2:136Mb-137Mb --ne 1e4 -o region.tsv\n"
               "spoor clues --times times.txt --frequency 0.7 --ne 1e4 --cutoff 1000 --epochs 100",
    .options = options,
    .settings_size = sizeof(clues_settings),
    .columns = columns,
    .divisible = true,
    .has_common = true,
    .fill = fill,
};
