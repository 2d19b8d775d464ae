/* `sia`: a trained model's answers on SNPs. */
#include "arg/clock.h"
#include "base/numeric.h"
#include "commands/command.h"
#include "commands/snp_results.h"
#include "infer/sia/model.h"
#include "infer/strength/estimate.h"
#include "infer/strength/targets.h"
#include "infer/training/design.h"
#include "model/findings.h"
#include "run/plan.h"

typedef struct {
    spoor_file model;
    spoor_target_settings targets;
    spoor_result_settings results;
    spoor_input_settings input;
} sia_settings;

#define FIELD(name) offsetof(sia_settings, name)

static const spoor_option options[] = {
    {"model", SPOOR_OPTION_FILE, FIELD(model), "MODEL", NULL, "From `spoor train --task sia`",
     .format = "model"},
    {"targets", SPOOR_OPTION_GROUP, FIELD(targets), .group = spoor_target_options},
    {"results", SPOOR_OPTION_GROUP, FIELD(results), .help = "Results",
     .group = spoor_result_options},
    {"input", SPOOR_OPTION_GROUP, FIELD(input), .help = "Input", .group = spoor_input_options},
    {0},
};

static const spoor_column columns[] = {
    SPOOR_TARGET_COLUMNS,
    {"p_sweep", SPOOR_REAL, "Chance that the derived allele is sweeping, from even odds"},
    {"p_value", SPOOR_REAL, "Share of simulated neutral SNPs with as high a p_sweep"},
    {"p_soft", SPOOR_REAL, "If it is, the chance that it began as standing variation"},
    {"s", SPOOR_REAL, "Advantage of the derived homozygote: the posterior mean"},
    {"s_low", SPOOR_REAL, "Lower end of its interval"},
    {"s_high", SPOOR_REAL, "Upper end"},
    {"onset", SPOOR_REAL, "If it is sweeping, the generations since selection began"},
    {"onset_low", SPOOR_REAL, "Lower end of that interval"},
    {"onset_high", SPOOR_REAL, "Upper end"},
    {"status", SPOOR_TEXT,
     "ok; unlike or at_bound, if no simulation had such trees or a greater s; or why there is no "
     "estimate: absent, fixed, "
     "unpolarised, too_rare, not_a_clade"},
    SPOOR_ASSUMED_RATE_COLUMN,
    {0},
};

typedef struct SPOOR_CELLS {
    spoor_target_cells target;
    spoor_sia_answer answer;
    const char *status;
    double assumed_rate;
} sia_row;

/* As a share of the greatest s in training. Quantiles crowd below that bound, and seldom meet it.
 */
#define NEAR_BOUND 0.95

enum {
    CURVE_POINTS = 99,
    SNPS_AT_ONCE = 16384, /* Their features take 20 MB. */
};

typedef struct {
    const sia_settings *settings;
    uint64_t seed;
    const spoor_log *log;
    const spoor_steps *steps;
    size_t num_steps; /* So far. */
    spoor_sia_model model;
    spoor_table *table;
    spoor_snp_results results;
} job;

/* What the network made of a SNP. */
typedef struct {
    spoor_sia_outputs outputs;
    bool fits, is_unlike;
} reading;

/* Some SNPs of one contig. */
typedef struct {
    const job *whole;
    const spoor_contig *contig;
    const size_t *sites;
    size_t count;
    reading *readings;
} portion;

static double frequency_of(double angle)
{
    return pow(sin(SPOOR_CLAMP(angle, 0, M_PI_2)), 2);
}

static int add_trajectory(const job *self, const sia_row *snp, const spoor_sia_outputs *outputs,
                          spoor_snp_details *details, spoor_error *error)
{
    details->trajectory = spoor_table_create(spoor_trajectory_columns);
    if (details->trajectory == NULL ||
        !spoor_table_add_rows(details->trajectory, SPOOR_SIA_TIMES)) {
        return spoor_no_memory(error);
    }
    const double deviates = spoor_level_deviates(self->settings->results.level);
    for (size_t time = 0; time < SPOOR_SIA_TIMES; time++) {
        const float angle = outputs->trajectory[time];
        const double margin = deviates * self->model.trajectory_errors[time][spoor_sia_band(angle)];
        *SPOOR_ROW(spoor_trajectory_row, details->trajectory, time) =
            (spoor_trajectory_row){snp->target.chrom,
                                   snp->target.pos,
                                   self->model.view.times[time],
                                   frequency_of(angle),
                                   frequency_of(angle - margin),
                                   frequency_of(angle + margin),
                                   NAN};
    }
    return SPOOR_OK;
}

static void draw(const job *self, const sia_row *snp, const spoor_sia_outputs *outputs,
                 spoor_snp_details *details)
{
    const spoor_sia_model *model = &self->model;
    double x[CURVE_POINTS], y[CURVE_POINTS];
    for (size_t point = 0; point < CURVE_POINTS; point++) {
        const double share = ((double) point + 1) / (CURVE_POINTS + 1);
        x[point] = spoor_sia_sweep_quantile(model, outputs, share);
        y[point] = snp->answer.p_sweep * (1 - share);
    }
    const spoor_strength_curve curve = {x,
                                        y,
                                        CURVE_POINTS,
                                        "Chance that s is greater",
                                        snp->answer.s,
                                        snp->answer.s_low,
                                        snp->answer.s_high};
    details->figure.columns = 2;
    spoor_details_draw_trajectory(details, (const spoor_cell *) snp);
    spoor_draw_strength_curve(&curve, &details->figure);
}

static int answer_snp(job *self, const reading *read, bool draws, sia_row *snp, spoor_error *error)
{
    const spoor_sia_outputs *outputs = &read->outputs;
    spoor_snp_details details = {0};
    int status = SPOOR_OK;
    snp->answer = spoor_sia_interpret(&self->model, outputs, self->settings->results.level);
    if (self->results.assumed_rate > 0) {
        snp->assumed_rate = self->results.assumed_rate;
        spoor_table_note(self->table, "%s",
                         spoor_say_assumed("the model's times and s", snp->assumed_rate).text);
    }
    if (read->is_unlike) {
        snp->status = "unlike";
        spoor_table_note(self->table, "some trees are unlike any that the model was trained on, so "
                                      "its answers there are guesses");
    } else if (snp->answer.s_high > NEAR_BOUND * self->model.strongest) {
        snp->status = "at_bound";
        spoor_table_note(self->table, "an interval reaches the top of the model's prior, so s may "
                                      "be greater; train with a wider -s");
    }
    if (draws || self->settings->results.trajectory_path != NULL) {
        status = add_trajectory(self, snp, outputs, &details, error);
    }
    if (status == SPOOR_OK && draws) {
        draw(self, snp, outputs, &details);
    }
    return spoor_results_collect(&self->results, &details, status, error);
}

static int read_snps(void *context, spoor_error *error)
{
    const portion *self = context;
    const spoor_sia_model *model = &self->whole->model;
    spoor_arena arena = {0};
    const spoor_matrix features = spoor_matrix_new(self->count, SPOOR_SIA_FEATURES, &arena);
    bool *fits = SPOOR_NEW(&arena, bool, self->count);
    int status = arena.failed ? spoor_no_memory(error)
                              : spoor_sia_measure(&model->view, self->contig, self->sites,
                                                  self->whole->seed, features, fits, error);
    if (status == SPOOR_OK) {
        spoor_scaling_apply(&model->scaling, features);
    }
    for (size_t index = 0; status == SPOOR_OK && index < self->count; index++) {
        reading *own = &self->readings[index];
        own->fits = fits[index];
        if (own->fits) {
            own->is_unlike = spoor_sia_is_unlike(model, spoor_matrix_row(features, index));
            status = spoor_sia_run(model, spoor_matrix_row(features, index), &own->outputs, error);
        }
    }
    spoor_arena_free(&arena);
    return status;
}

static void carry_readings(void *context, spoor_parcel *parcel)
{
    const portion *self = context;
    spoor_parcel_carry(parcel, self->readings, self->count * sizeof(reading));
}

static int answer_some(job *self, const spoor_contig *contig, const size_t *sites,
                       const size_t *rows, size_t count, bool draws, spoor_error *error)
{
    spoor_arena arena = {0};
    portion some = {self, contig, sites, count, SPOOR_NEW(&arena, reading, count)};
    int status = arena.failed ? spoor_no_memory(error)
                              : spoor_step_run(self->steps, (spoor_step_id){0, self->num_steps++},
                                               read_snps, carry_readings, &some, error);
    for (size_t index = 0; status == SPOOR_OK && index < count; index++) {
        sia_row *snp = SPOOR_ROW(sia_row, self->table, rows[index]);
        if (some.readings[index].fits) {
            status = answer_snp(self, &some.readings[index], draws, snp, error);
        } else {
            snp->status = SPOOR_STATUS_MISFIT;
        }
    }
    spoor_arena_free(&arena);
    return status;
}

static int answer_contig(job *self, const spoor_targets *targets, spoor_error *error)
{
    const spoor_sia_view *view = &self->model.view;
    spoor_contig contig = *targets->contig;
    if (!contig.has_map && isnan(self->settings->input.recombination_rate)) {
        contig.map.rate = self->model.recombination_rate;
        const spoor_map behind = spoor_map_behind(&contig);
        contig.map = behind.count > 0 ? behind : contig.map;
    }
    if (contig.trees != NULL && !view->given_trees) {
        spoor_table_note(self->table, "the model knows the errors of spoor's own trees, so they "
                                      "were inferred again from the file's genotypes");
    }
    const spoor_study study = spoor_study_of(&contig, NULL, self->seed);
    int status = spoor_design_admit(self->settings->model.content, &study, error);
    self->results.assumed_rate = spoor_design_assumed_rate(self->settings->model.content);
    const bool draws = spoor_results_want_figure(&self->results, targets->count);
    for (size_t first = 0; status == SPOOR_OK && first < targets->count; first += SNPS_AT_ONCE) {
        const size_t count = SPOOR_MIN(targets->count - first, SNPS_AT_ONCE);
        status = answer_some(self, &contig, targets->sites + first, targets->rows + first, count,
                             draws, error);
        spoor_log_progress(self->log, "SNPs", first + count, targets->count);
    }
    return status;
}

static int answer_input(job *self, spoor_error *error)
{
    spoor_targets targets = {&self->settings->targets, self->table, 1, .steps = self->steps};
    int status = spoor_targets_open(&targets, &self->settings->input, self->log, error);
    while (spoor_targets_next(&targets, &status, error)) {
        status = answer_contig(self, &targets, error);
    }
    return spoor_targets_close(&targets, status, error);
}

static int fill(const void *opaque, const spoor_job *given, spoor_table *table, spoor_error *error)
{
    const sia_settings *settings = opaque;
    if (settings->model.content == NULL) {
        return spoor_fail(error, SPOOR_ERR_USAGE,
                          "give a --model; `spoor train --task sia INPUT -o MODEL` makes one");
    }
    job self = {settings, given->seed, given->log, given->steps, .table = table};
    const bool failed =
        spoor_sia_load(settings->model.content, &self.model, error) ||
        spoor_results_start(&self.results, &settings->results, error) ||
        answer_input(&self, error) ||
        (!spoor_steps_are_partial(self.steps) &&
         spoor_results_save(&self.results, self.table, "p_sweep", "Chance of a sweep", error));
    spoor_results_free(&self.results);
    spoor_sia_free(&self.model);
    return failed ? error->status : SPOOR_OK;
}

const spoor_command spoor_sia_command = {
    .name = "sia",
    .summary = "A network's reading of a SNP's trees: sweep, s, onset and trajectory",
    .usage = "INPUT... --model MODEL [options]",
    .description =
        "Counts the lineages of carriers and of others through time, in a SNP's tree and those "
        "around it, and gives them to a network (Hejase et al. 2022). Fitnesses are 1, 1+s/2 and "
        "1+s, so s is twice that of the published SIA.\n\n"
        "The model fixes the sample size, the history, the mutation rate and the prior of s. The "
        "input is polarised, and is phased if need be.",
    .example =
        "spoor train --task sia chr2.vcf.gz --map chr2.map -o ceu.sia\n"
        "spoor sia chr2.vcf.gz --map chr2.map --model ceu.sia --site rs4988235 --plot lct.pdf",
    .options = options,
    .settings_size = sizeof(sia_settings),
    .columns = columns,
    .divisible = true,
    .has_common = true,
    .fill = fill,
};
