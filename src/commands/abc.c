/* `abc`: approximate Bayesian computation. */
#include "infer/abc/abc.h"
#include "base/statistics.h"
#include "commands/command.h"
#include "report/learning_plots.h"

static const char *const adjustments[] = {"none", "linear", "neural", NULL};
static const char *const summary_kinds[] = {"learned", "raw", NULL};

#define FIELD(name) offsetof(spoor_abc_settings, name)

static const spoor_option own_table_options[] = {
    {"reference", SPOOR_OPTION_TEXT, FIELD(reference_path), "FILE", NULL,
     "Simulations, a row each, with their parameters and statistics"},
    {"observed", SPOOR_OPTION_TEXT, FIELD(observed_path), "FILE", NULL,
     "One row: the data's statistics, which are those that are used"},
    {"parameters", SPOOR_OPTION_LIST, FIELD(parameters), "LIST", NULL,
     "The columns to estimate; one of zeros and ones is a choice between two models"},
    {0},
};

static const spoor_option options[] = {
    {"site", SPOOR_OPTION_TEXT, FIELD(site), "[CHROM:]POS", NULL, "Where the sweep is"},
    {"examples", SPOOR_OPTION_INTEGER, FIELD(examples), "N", "5000",
     "Simulations from a new mutation, and as many from standing variation", .low = 100,
     .high = 1e7},
    {"accept", SPOOR_OPTION_REAL, FIELD(accept), "F", "0.1",
     "The share of simulations that is accepted; at least 50 are", .low = 1e-6, .high = 1},
    {"adjust", SPOOR_OPTION_CHOICE, FIELD(adjustment), "KIND", "linear",
     "The regression that corrects accepted values", .choices = adjustments},
    {"summaries", SPOOR_OPTION_CHOICE, FIELD(summaries), "KIND", "learned",
     "A network's predictions, trained on half of the simulations, or the features themselves",
     .choices = summary_kinds},
    {"features", SPOOR_OPTION_LIST, FIELD(features), "LIST", NULL, "As for `train` (default full)"},
    {"checks", SPOOR_OPTION_INTEGER, FIELD(checks), "N", "1000",
     "Simulations held out to check coverage; at most a fifth are", .low = 0, .high = 1e6},
    {"plot", SPOOR_OPTION_OUTPUT, FIELD(plot_path), "FILE", NULL,
     "Draw priors, posteriors and coverage, as .pdf, .svg or .png"},
    {"save-draws", SPOOR_OPTION_OUTPUT, FIELD(draws_path), "FILE", NULL,
     "Write each parameter's accepted values and their weights"},
    {"own", SPOOR_OPTION_GROUP, .help = "Your own simulations, in place of input and --site",
     .group = own_table_options},
    {"design", SPOOR_OPTION_GROUP, FIELD(design), .group = spoor_design_options},
    {0},
};

enum {
    PARAMETER,
    ESTIMATE,
    LOW,
    HIGH,
    PRIOR_LOW,
    PRIOR_HIGH,
    FIRST_COVERAGE,
    UNIFORMITY = FIRST_COVERAGE + SPOOR_NUM_LEVELS,
    WIDTH,
    ERROR,
    FIT,
    ASSUMED_RATE
};

static const spoor_column columns[] = {
    {"parameter", SPOOR_TEXT,
     "s, onset_time, initial_frequency (if standing) or standing_variation"},
    {"estimate", SPOOR_REAL, "The posterior median; for a choice of models, the probability"},
    {"low", SPOOR_REAL, "The 90% interval's lower end"},
    {"high", SPOOR_REAL, "Its upper end"},
    {"prior_low", SPOOR_REAL, "The same for the prior"},
    {"prior_high", SPOOR_REAL, "Its upper end"},
    {"coverage_50", SPOOR_REAL, "The share of held-out truths within their 50% intervals"},
    {"coverage_90", SPOOR_REAL, "Within their 90% intervals"},
    {"coverage_95", SPOOR_REAL, "Within their 95% intervals"},
    {"uniformity_p", SPOOR_REAL, "Small if those truths' posterior ranks are not uniform"},
    {"relative_width", SPOOR_REAL, "Their mean 90% interval over the prior's, on a log scale"},
    {"relative_error", SPOOR_REAL, "Their mean error over that of the prior's median"},
    {"fit_p", SPOOR_REAL, "Small if the data are unlike any simulation"},
    SPOOR_ASSUMED_RATE_COLUMN,
    {0},
};

typedef struct {
    const spoor_abc_settings *settings;
    uint64_t seed;
    spoor_abc_table table;
    spoor_table *rows, *draws;
    spoor_figure figure;
    spoor_arena arena;
} inference;

static void report_choice(const inference *self, const spoor_abc_estimate *estimate,
                          spoor_cell *cells)
{
    const double(*confusion)[2] = estimate->confusion;
    cells[ESTIMATE].real = estimate->probability;
    cells[ERROR].real = confusion[0][1] / (confusion[0][0] + confusion[0][1]) +
                        confusion[1][0] / (confusion[1][0] + confusion[1][1]);
    spoor_table_note(self->rows,
                     "%s, on held-out simulations: where false, %.0f are chosen rightly and %.0f "
                     "wrongly; where true, %.0f rightly and %.0f wrongly",
                     cells[PARAMETER].text, confusion[0][0], confusion[0][1], confusion[1][1],
                     confusion[1][0]);
}

static int report_estimate(inference *self, const spoor_abc_estimate *estimate, spoor_cell *cells,
                           spoor_error *error)
{
    const spoor_reference *reference = &estimate->reference;
    const spoor_posterior *posterior = &estimate->posterior;
    const spoor_abc_check *check = &estimate->check;
    const size_t count = reference->summaries.num_rows;
    cells[ESTIMATE].real = spoor_posterior_quantile(posterior, 0.5);
    cells[LOW].real = spoor_posterior_quantile(posterior, 0.05);
    cells[HIGH].real = spoor_posterior_quantile(posterior, 0.95);
    cells[PRIOR_LOW].real = spoor_quantile(reference->sorted, count, 0.05);
    cells[PRIOR_HIGH].real = spoor_quantile(reference->sorted, count, 0.95);
    for (size_t level = 0; level < SPOOR_NUM_LEVELS; level++) {
        cells[FIRST_COVERAGE + level].real = check->covered[level];
    }
    cells[UNIFORMITY].real = check->uniformity_p;
    cells[WIDTH].real = check->relative_width;
    cells[ERROR].real = check->relative_error;
    const double below = spoor_posterior_below(posterior, cells[PRIOR_LOW].real);
    const double above = 1 - spoor_posterior_below(posterior, cells[PRIOR_HIGH].real);
    if (fmax(below, above) > 0.25) {
        spoor_table_note(self->rows,
                         "the posterior of %s piles up at the %s end of its prior, and the "
                         "truth may lie beyond",
                         cells[PARAMETER].text, below > above ? "lower" : "upper");
    }
    spoor_cell *draw = spoor_table_add_rows(self->draws, posterior->count);
    for (size_t index = 0; draw != NULL && index < posterior->count; index++) {
        (draw++)->text = cells[PARAMETER].text;
        (draw++)->real = posterior->values[index];
        (draw++)->real = posterior->weights[index];
    }
    return draw == NULL ? spoor_no_memory(error) : SPOOR_OK;
}

static double assumed_rate(const inference *self)
{
    return self->settings->site != NULL
               ? spoor_biology_assumed_rate(&self->settings->design.biology)
               : 0;
}

static int add_row(inference *self, size_t parameter, spoor_error *error)
{
    spoor_abc_estimate estimate;
    if (spoor_abc_estimate_parameter(self->settings, &self->table, parameter, self->seed,
                                     &self->arena, &estimate, error)) {
        return error->status;
    }
    spoor_cell *cells = spoor_table_add_rows(self->rows, 1);
    const char *name = spoor_table_intern(self->rows, self->table.names[parameter]);
    if (cells == NULL || name == NULL) {
        return spoor_no_memory(error);
    }
    cells[PARAMETER].text = name;
    cells[ASSUMED_RATE].real = assumed_rate(self) > 0 ? assumed_rate(self) : NAN;
    if (estimate.is_constant) {
        spoor_table_note(self->rows, "%s is the same in every simulation", name);
        cells[ESTIMATE].real = estimate.reference.sorted[0];
        return SPOOR_OK;
    }
    if (estimate.reference.num_constant > 0) {
        spoor_table_note(self->rows, "%zu summaries are constant, and left out",
                         estimate.reference.num_constant);
    }
    cells[FIT].real = estimate.fit_p;
    if (estimate.fit_p < 0.01) {
        spoor_table_note(self->rows, "warning: the data are unlike any simulation, so these "
                                     "estimates cannot be trusted; widen the priors");
    }
    if (estimate.is_choice) {
        report_choice(self, &estimate, cells);
        return SPOOR_OK;
    }
    spoor_plot_posterior(&self->figure, self->table.labels[parameter], &estimate.reference,
                         &estimate.posterior, &estimate.check);
    return report_estimate(self, &estimate, cells, error);
}

static int check_settings(const spoor_abc_settings *settings, spoor_error *error)
{
    const int own = (settings->reference_path != NULL) + (settings->observed_path != NULL) +
                    (settings->parameters.count > 0);
    const int site = (settings->site != NULL) + (settings->design.input.paths.count > 0);
    if (!(own == 3 && site == 0) && !(own == 0 && site == 2)) {
        return spoor_fail(
            error, SPOOR_ERR_USAGE,
            "give input and --site, or else --reference, --observed and --parameters");
    }
    return settings->plot_path != NULL ? spoor_figure_check_path(settings->plot_path, error)
                                       : SPOOR_OK;
}

static int estimate_and_write(void *context, spoor_error *error)
{
    inference *self = context;
    const spoor_abc_settings *settings = self->settings;
    int status = spoor_abc_summarise(settings, self->seed, &self->arena, &self->table, error);
    for (size_t parameter = 0; status == SPOOR_OK && parameter < self->table.num_parameters;
         parameter++) {
        status = add_row(self, parameter, error);
    }
    if (status == SPOOR_OK && settings->plot_path != NULL) {
        const spoor_assumption caveat = spoor_say_assumed("Times and s", assumed_rate(self));
        self->figure.caption = caveat.text;
        status = spoor_figure_save(&self->figure, settings->plot_path, error);
    }
    if (status == SPOOR_OK && settings->draws_path != NULL) {
        status = spoor_table_write(self->draws, settings->draws_path, error);
    }
    if (status == SPOOR_OK && settings->site != NULL) {
        spoor_table_note(self->rows,
                         "these estimates assume a sweep at the site, and are conditional "
                         "on the history and the priors");
    }
    return status;
}

static int fill(const void *opaque, const spoor_job *given, spoor_table *table, spoor_error *error)
{
    const spoor_abc_settings *settings = opaque;
    const uint64_t seed = given->seed;
    static const spoor_column draw_columns[] = {
        {"parameter", SPOOR_TEXT}, {"value"}, {"weight"}, {0}};
    inference self = {settings, seed, .rows = table, .draws = spoor_table_create(draw_columns),
                      .figure.columns = 3};
    int status = self.draws != NULL ? check_settings(settings, error) : spoor_no_memory(error);
    status = status ? status
             : settings->site != NULL
                 ? spoor_abc_simulate(settings, seed, given->steps, given->log, &self.arena,
                                      &self.table, error)
                 : spoor_abc_read(settings, seed, &self.arena, &self.table, error);
    status = status ? status : spoor_step_conclude(given->steps, estimate_and_write, &self, error);
    spoor_table_free(self.draws);
    spoor_figure_free(&self.figure);
    spoor_arena_free(&self.arena);
    return status;
}

const spoor_command spoor_abc_command = {
    .name = "abc",
    .summary = "Estimate a sweep's strength, age and origin by approximate Bayesian computation",
    .usage = "INPUT... --site [CHROM:]POS [options]",
    .description =
        "Simulates sweeps at the site, from a new mutation and from standing variation, with the "
        "input's history, map, mask and missing calls. Those whose summaries are nearest to the "
        "data's give the posterior. The sweeps are complete unless --final-frequency is given.\n\n"
        "Every run checks itself on simulations that were held out: how often its intervals cover "
        "the truth, how much narrower than the prior they are, and how often the origin is chosen "
        "rightly.",
    .example = "spoor abc genome.vcf.gz --site 2:136608646 --final-frequency 0.75 --plot lct.pdf\n"
               "spoor abc --reference simulations.tsv --observed data.tsv --parameters s,age",
    .options = options,
    .settings_size = sizeof(spoor_abc_settings),
    .columns = columns,
    .divisible = true,
    .has_common = true,
    .fill = fill,
};
