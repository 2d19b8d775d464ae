#include "run/simulation/sim.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/parallel.h"
#include "io/demes.h"
#include "io/field.h"
#include "io/ms_write.h"
#include "io/trees_file.h"
#include "io/trees_series.h"
#include "io/vcf_write.h"
#include "run/simulation/outcomes.h"
#include "run/simulation/true_tracts.h"
#include "sim/thinning.h"

enum {
    NAME_SIZE = 256,
    MOST_HISTORY_LINES = 40, /* In a note. */
};

typedef struct {
    const spoor_sim_settings *settings;
    const char *path;
    spoor_sim_model model;
    spoor_sim_output output;
    spoor_forward_job forward;
    spoor_draw *draws;          /* By worker. */
    spoor_trees_series *series; /* Of several genealogies. */
} job;

/* Of a file other than the data; NULL if none was given. */
static const char *path_of(const spoor_sim_settings *settings, int file)
{
    const char *const paths[SPOOR_SIM_NUM_FILES] = {
        [SPOOR_SIM_OUTCOMES] = settings->table_path,
        [SPOOR_SIM_TRAJECTORIES] = settings->trajectories_path,
        [SPOOR_SIM_MUTATIONS] = settings->forward.mutations_path,
        [SPOOR_SIM_TRAIT] = settings->forward.trait_path,
        [SPOOR_SIM_TRACTS] = settings->tracts_path,
    };
    return paths[file];
}

/* A shard opens no files, and cannot tell whether `merge` will have a place for the outcomes. */
static bool wants_outcomes(const job *self)
{
    return spoor_steps_are_partial(self->output.steps) ||
           self->output.files[SPOOR_SIM_OUTCOMES].file != NULL;
}

/* Replicates are contigs 1, 2 and so on or, of a region, CHROM or else CHROM_1, CHROM_2. */
static void name_contig(const job *self, size_t number, char name[NAME_SIZE])
{
    const char *region = self->model.common.scenario.name;
    if (self->settings->model.region == NULL) {
        snprintf(name, NAME_SIZE, "%zu", number + 1);
    } else if (self->output.count == 1) {
        snprintf(name, NAME_SIZE, "%s", region);
    } else {
        snprintf(name, NAME_SIZE, "%.200s_%zu", region, number + 1);
    }
}

static int save_trees(const void *context, size_t number, const spoor_text *trees,
                      spoor_error *error)
{
    return spoor_trees_series_add(((const job *) context)->series, number + 1, trees, error);
}

/* By the names of name_contig. */
static bool is_replicate(const void *context, size_t number, const spoor_trees *trees)
{
    (void) context;
    char ending[32];
    snprintf(ending, sizeof(ending), "_%zu", number);
    return !trees->inferred && (strcmp(trees->contig_name, ending + 1) == 0 ||
                                spoor_ends_with(trees->contig_name, ending));
}

static void print_trajectory(const spoor_scenario *scenario, const spoor_trajectory *trajectory,
                             bool with_header, spoor_text *text)
{
    if (with_header) {
        spoor_text_add(text, "chrom\tgenerations_ago");
        for (size_t deme = 0; deme < trajectory->num_demes; deme++) {
            spoor_text_printf(text, "\t%s", scenario->demography->demes[deme].name);
        }
        spoor_text_add(text, "\n");
    }
    for (size_t row = 0; row < trajectory->count; row++) {
        spoor_text_add_field(text, scenario->name);
        spoor_text_printf(text, "\t%.15g", trajectory->time[row]);
        for (size_t deme = 0; deme < trajectory->num_demes; deme++) {
            spoor_text_printf(text, "\t%.9g",
                              trajectory->frequency[row * trajectory->num_demes + deme]);
        }
        spoor_text_add(text, "\n");
    }
}

static int simulate(const job *self, spoor_draw *draw, spoor_simulation *own, spoor_text *texts,
                    spoor_error *error)
{
    const spoor_degradation *degradation = self->model.degrades ? &draw->degradation : NULL;
    if (!self->settings->forward.wanted) {
        return spoor_simulate_thinned(own->simulator, draw->scenario, degradation, &own->random,
                                      &own->contig, &own->outcome, error);
    }
    const int status =
        spoor_forward_job_simulate(&self->forward, &draw->scenario, own, texts, error);
    return status || degradation == NULL
               ? status
               : spoor_degrade(degradation, &own->random, &own->contig, error);
}

static int make_replicate(const void *context, spoor_simulation *own, spoor_text *texts,
                          spoor_error *error)
{
    const job *self = context;
    const bool as_trees = self->output.format == SPOOR_SIM_TREES;
    const spoor_outcome *outcome = &own->outcome;
    spoor_draw *draw = &self->draws[own->worker];
    char name[NAME_SIZE];
    name_contig(self, own->index, name);
    int status = spoor_sim_model_draw(&self->model, own->index, &own->random, draw, error);
    draw->scenario.name = name;
    draw->scenario.keeps_trees = as_trees;
    draw->scenario.keeps_migrants = self->settings->tracts_path != NULL;
    status = status ? status : simulate(self, draw, own, texts, error);
    if (status != SPOOR_OK) {
        return draw->num_drawn > 0 ? spoor_fail_within(error, "replicate %zu", own->index + 1)
                                   : status;
    }
    if (wants_outcomes(self)) {
        spoor_print_outcome(own, name, as_trees ? outcome->trees->num_sites : own->contig.num_sites,
                            draw->drawn, draw->num_drawn, &texts[SPOOR_SIM_OUTCOMES]);
    }
    if (self->settings->trajectories_path != NULL && outcome->trajectory != NULL) {
        print_trajectory(&draw->scenario, outcome->trajectory, own->index == 0,
                         &texts[SPOOR_SIM_TRAJECTORIES]);
    }
    if (outcome->migrants != NULL &&
        spoor_print_true_tracts(&draw->scenario, outcome->migrants, own->index == 0,
                                &texts[SPOOR_SIM_TRACTS], error)) {
        return error->status;
    }
    spoor_text *text = &texts[SPOOR_SIM_DATA];
    if (self->output.format == SPOOR_SIM_MS) {
        spoor_text_add(text, "\n//\n");
        spoor_ms_print_positions(&own->contig, NULL, spoor_ms_decimals(&own->contig), text);
    }
    return as_trees ? spoor_trees_encode(outcome->trees, text, error) : SPOOR_OK;
}

static int choose_format(const spoor_sim_settings *settings, const char *path,
                         spoor_sim_format *format_out, spoor_error *error)
{
    static const struct {
        const char *extension;
        spoor_sim_format format;
    } known[] = {
        {".vcf", SPOOR_SIM_VCF},  {".vcf.gz", SPOOR_SIM_VCF},  {".vcf.bgz", SPOOR_SIM_VCF},
        {".bcf", SPOOR_SIM_BCF},  {".ms", SPOOR_SIM_MS},       {".ms.gz", SPOOR_SIM_MS},
        {".msout", SPOOR_SIM_MS}, {".msout.gz", SPOOR_SIM_MS}, {".trees", SPOOR_SIM_TREES},
    };
    *format_out = settings->format >= 0 ? (spoor_sim_format) settings->format : SPOOR_SIM_VCF;
    if (settings->format >= 0 || spoor_is_standard_output(path)) {
        return SPOOR_OK;
    }
    for (size_t index = 0; index < SPOOR_COUNT(known); index++) {
        if (spoor_ends_with(path, known[index].extension)) {
            *format_out = known[index].format;
            return SPOOR_OK;
        }
    }
    return spoor_fail(
        error, SPOOR_ERR_USAGE,
        "end the name %s with .vcf, .vcf.gz, .bcf, .ms, .ms.gz or .trees, or give --format", path);
}

static bool is_given_and_piped(const char *path)
{
    return path != NULL && spoor_is_standard_output(path);
}

static size_t count_piped(const job *self)
{
    size_t piped = spoor_is_standard_output(self->path);
    for (int file = 0; file < SPOOR_SIM_NUM_FILES; file++) {
        piped += is_given_and_piped(path_of(self->settings, file));
    }
    return piped + is_given_and_piped(self->settings->demes_path);
}

static int check_outputs(const job *self, spoor_error *error)
{
    const spoor_sim_settings *settings = self->settings;
    const spoor_scenario *scenario = &self->model.common.scenario;
    const spoor_sim_format format = self->output.format;
    const char *refusal = NULL;
    if (count_piped(self) > 1) {
        refusal = "two outputs would go to standard output; give one of them a file";
    } else if (format == SPOOR_SIM_TREES && self->model.degrades) {
        refusal = "a genealogy cannot be masked, filtered or degraded; write VCF or BCF";
    } else if (format == SPOOR_SIM_TREES && settings->replicates > 1 &&
               spoor_is_standard_output(self->path)) {
        refusal = "several genealogies need a file each; give -o";
    } else if (format == SPOOR_SIM_MS &&
               (settings->model.missing_rate || settings->model.unphased ||
                settings->model.unpolarised)) {
        refusal =
            "ms text cannot show missing calls, lost phase or lost polarity; write VCF or BCF";
    } else if (format == SPOOR_SIM_BCF &&
               (scenario->end > INT32_MAX || settings->replicates > 1e7)) {
        refusal = "BCF holds positions up to 2,147,483,647 and here ten million contigs; write VCF";
    } else if (settings->trajectories_path != NULL &&
               (scenario->selection.kind == SPOOR_SIM_NEUTRAL ||
                scenario->selection.kind == SPOOR_SIM_RECURRENT)) {
        refusal = "--save-trajectories needs one selected allele";
    } else if (settings->tracts_path != NULL && settings->forward.wanted) {
        refusal = "--save-tracts needs the coalescent, and not --forward";
    } else if (settings->demes_path != NULL && self->model.history_varies) {
        refusal = "--save-demes needs a history that is the same in every replicate";
    } else if (strpbrk(scenario->name, " \t\r\n,<>") != NULL) {
        refusal = "the name of a contig cannot hold spaces, commas or angle brackets";
    }
    return refusal == NULL ? SPOOR_OK : spoor_fail(error, SPOOR_ERR_USAGE, "%s", refusal);
}

static void tell_history(const spoor_demography *demography, const spoor_log *log)
{
    spoor_demography plain = *demography;
    spoor_text text = {0};
    plain.description = NULL;
    spoor_demes_print(&plain, &text);
    size_t lines = 0;
    for (size_t index = 0; index < text.length; index++) {
        lines += text.data[index] == '\n';
    }
    if (lines > MOST_HISTORY_LINES) {
        spoor_log_note(log, "the history has %zu demes; --save-demes writes it out in generations",
                       demography->num_demes);
    } else if (!text.failed) {
        for (char *rest = text.data; *rest != '\0';) {
            spoor_log_note(log, "%s", strsep(&rest, "\n"));
        }
    }
    spoor_text_free(&text);
}

/* The model in both natural and scaled units, so that a slip in either shows. */
static void tell_model(const job *self, const spoor_log *log)
{
    const spoor_scenario *scenario = &self->model.common.scenario;
    const spoor_selection *selection = &scenario->selection;
    const double size = spoor_scenario_typical_size(scenario);
    if (self->settings->model.demes_path != NULL && !self->model.history_varies) {
        tell_history(scenario->demography, log);
    }
    if (self->settings->forward.wanted) {
        return;
    }
    spoor_log_note(
        log, "%sN is about %.0f, so theta = %.4g, rho = %.4g and alpha = Ns = %.4g; engine: %s",
        self->model.common.num_drawn > 0 ? "in one draw, " : "", size,
        4 * size * scenario->mutation_rate * (double) (scenario->end - scenario->start + 1),
        4 * size * spoor_scenario_morgans(scenario), size * selection->s,
        spoor_scenario_engine(scenario) == SPOOR_ENGINE_SMC ? "SMC'" : "exact");
}

/* The header names every replicate, so it is written line by line. With no `file` it is only
 * measured. */
static int print_vcf_header(const job *self, const char *command, spoor_output *file,
                            size_t *size_out, spoor_error *error)
{
    const spoor_scenario *scenario = &self->model.common.scenario;
    spoor_contig contig;
    spoor_text text = {0};
    int status = spoor_scenario_start_contig(scenario, 0, &contig, error);
    spoor_vcf_print_preamble(command, !self->settings->model.unpolarised, &text);
    *size_out = 0;
    for (size_t number = 0; status == SPOOR_OK && number < self->output.count; number++) {
        char name[NAME_SIZE];
        name_contig(self, number, name);
        spoor_vcf_print_contig_line(name, scenario->end, &text);
        if (number + 1 == self->output.count) {
            spoor_vcf_print_samples(&contig, &text);
            spoor_text_append(&text, "", self->output.format == SPOOR_SIM_BCF);
        }
        *size_out += text.length;
        status = text.failed    ? spoor_no_memory(error)
                 : file == NULL ? SPOOR_OK
                                : spoor_sim_output_flush(file, &text, error);
        spoor_text_clear(&text);
    }
    spoor_contig_free(&contig);
    spoor_text_free(&text);
    return status;
}

static int start_data(job *self, const char *command, spoor_error *error)
{
    const spoor_sim_format format = self->output.format;
    spoor_output *file = &self->output.files[SPOOR_SIM_DATA];
    spoor_text text = {0};
    size_t size = 0;
    int status = spoor_output_open(file, self->path, error);
    if (format == SPOOR_SIM_MS) {
        /* Readers take the numbers of haplotypes and of replicates from words 2 and 3. */
        spoor_text_printf(&text, "ms %zu %zu %" PRId64 " # %s\n%" PRIu64 "\n",
                          spoor_scenario_num_haplotypes(&self->model.common.scenario),
                          self->output.count,
                          self->model.common.scenario.end - self->model.common.scenario.start + 1,
                          command, self->output.seed);
    } else if (status == SPOOR_OK && format == SPOOR_SIM_BCF) {
        status = print_vcf_header(self, command, NULL, &size, error);
        spoor_bcf_print_magic(size, &text);
    }
    status = status == SPOOR_OK ? spoor_sim_output_flush(file, &text, error) : status;
    spoor_text_free(&text);
    return status == SPOOR_OK && (format == SPOOR_SIM_VCF || format == SPOOR_SIM_BCF)
               ? print_vcf_header(self, command, file, &size, error)
               : status;
}

/* The table goes to standard output if that is free. */
static int open_files(job *self, const char *command, spoor_error *error)
{
    const spoor_sim_settings *settings = self->settings;
    spoor_output *files = self->output.files;
    int status = self->output.save != NULL ? SPOOR_OK : start_data(self, command, error);
    for (int file = 0; status == SPOOR_OK && file < SPOOR_SIM_NUM_FILES; file++) {
        const char *path = path_of(settings, file);
        status = path == NULL ? SPOOR_OK : spoor_output_open(&files[file], path, error);
    }
    return status == SPOOR_OK && count_piped(self) == 0 && settings->table_path == NULL
               ? spoor_output_open(&files[SPOOR_SIM_OUTCOMES], NULL, error)
               : status;
}

int spoor_sim_run(const spoor_sim_settings *settings, const char *path, uint64_t seed,
                  const char *command, const spoor_steps *steps, const spoor_log *log,
                  spoor_error *error)
{
    const bool writes = !spoor_steps_are_partial(steps);
    const int num_workers = spoor_parallel_width();
    spoor_trees_series series = {path, spoor_trees_stem_length(path), is_replicate};
    job self = {settings, path, .draws = calloc(num_workers, sizeof(spoor_draw)), &series};
    if (self.draws == NULL) {
        return spoor_no_memory(error);
    }
    const spoor_scenario *typical = &self.model.common.scenario;
    self.output = (spoor_sim_output){settings->replicates,
                                     seed,
                                     typical,
                                     settings->forward.wanted,
                                     .make = make_replicate,
                                     .context = &self,
                                     .log = log,
                                     .steps = steps};
    int status = SPOOR_OK;
    if (choose_format(settings, path, &self.output.format, error) ||
        spoor_sim_model_prepare(&settings->model, &self.model, error) ||
        spoor_forward_job_prepare(&self.forward, &settings->forward, typical,
                                  settings->model.region != NULL, self.output.count, log, error) ||
        (!settings->forward.wanted && spoor_scenario_check(typical, error)) ||
        check_outputs(&self, error)) {
        status = error->status;
    } else {
        self.output.save =
            self.output.format == SPOOR_SIM_TREES && settings->replicates > 1 ? save_trees : NULL;
        tell_model(&self, log);
        status = writes ? open_files(&self, command, error) : SPOOR_OK;
    }
    status = spoor_sim_output_run(&self.output, status, error);
    status = spoor_trees_series_close(&series, status, log, error);
    spoor_forward_job_free(&self.forward);
    if (status == SPOOR_OK && writes && settings->demes_path != NULL) {
        status = spoor_demes_write(typical->demography, settings->demes_path, error);
    }
    for (int worker = 0; worker < num_workers; worker++) {
        spoor_draw_free(&self.draws[worker]);
    }
    free(self.draws);
    spoor_sim_model_free(&self.model);
    return status;
}
