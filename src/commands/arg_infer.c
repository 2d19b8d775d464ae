/* `arg infer`: from genotypes to .trees files. */
#include <stdlib.h>
#include <string.h>

#include "arg/infer.h"
#include "arg/sizes.h"
#include "commands/command.h"
#include "infer/tracts/from_trees.h"
#include "ingest/reader.h"
#include "io/ages_file.h"
#include "io/demes.h"
#include "io/trees_file.h"
#include "io/trees_series.h"
#include "phase/contig.h"
#include "store/output.h"

typedef struct {
    int64_t draws;
    const char *ages_path;
    const char *sizes_path, *tracts_path;
    spoor_arg_settings inference;
    spoor_input_settings input;
} infer_settings;

#define FIELD(name) offsetof(infer_settings, name)

/* If a larger share of SNPs fits no branch, the user is told. It changes no result. */
#define USUAL_MISFIT 0.1

static const spoor_option options[] = {
    {"draws", SPOOR_OPTION_INTEGER, FIELD(draws), "N", NULL,
     "Write N draws, as NAME.1.trees and so on, in place of the best estimate", .low = 1,
     .high = SPOOR_ARG_MOST_DRAWS},
    {"sample-ages", SPOOR_OPTION_TEXT, FIELD(ages_path), "FILE", NULL,
     "Table of sample and age in generations, for ancient samples"},
    {"save-demes", SPOOR_OPTION_OUTPUT, FIELD(sizes_path), "FILE", NULL,
     "Write the population sizes, as estimated or given, as a demes file"},
    {"save-tracts", SPOOR_OPTION_OUTPUT, FIELD(tracts_path), "FILE", NULL,
     "Write each haplotype's migrant tracts, under the gene flow of --demes"},
    {"inference", SPOOR_OPTION_GROUP, FIELD(inference), .help = "The model",
     .group = spoor_arg_options},
    {"input", SPOOR_OPTION_GROUP, FIELD(input), .help = "Input", .group = spoor_input_options},
    {0},
};

typedef struct {
    const infer_settings *settings;
    const spoor_job *given;
    spoor_ages ages;
    spoor_phase_account phased;
    bool several_contigs;
    const spoor_contig *contig; /* The one at hand. */
    spoor_trees_series draws;   /* Its draws. */
    spoor_table *tracts;
    spoor_names written;
    spoor_weighted_levels *fits;
    size_t num_fits, fit_capacity;
    size_t num_steps, num_files, num_sites, num_misfits;
} job;

/* NAME[.CONTIG] */
static void name_stem(const job *self, const char *contig, spoor_text *stem)
{
    spoor_text_append(stem, self->given->output, spoor_trees_stem_length(self->given->output));
    if (self->several_contigs) {
        spoor_text_add(stem, ".");
        for (const char *letter = contig; *letter != '\0'; letter++) {
            spoor_text_append(stem, *letter == '/' ? "_" : letter, 1);
        }
    }
}

/* NAME[.CONTIG][.DRAW].trees */
static void name_file(const job *self, size_t draw, spoor_text *path)
{
    const int length = (int) self->draws.stem_length;
    if (draw > 0) {
        spoor_text_printf(path, "%.*s.%zu.trees", length, self->draws.stem, draw);
    } else if (self->several_contigs) {
        spoor_text_printf(path, "%.*s.trees", length, self->draws.stem);
    } else {
        spoor_text_add(path, self->given->output);
    }
}

static bool is_draw(const void *contig_name, size_t number, const spoor_trees *trees)
{
    (void) number;
    return trees->inferred && strcmp(trees->contig_name, contig_name) == 0;
}

static int add_draw(job *self, size_t draw, const spoor_trees *trees, spoor_error *error)
{
    spoor_text bytes = {0};
    int status = spoor_trees_encode(trees, &bytes, error);
    status = status ? status : spoor_trees_series_add(&self->draws, draw, &bytes, error);
    spoor_text_free(&bytes);
    return status;
}

static void count_misfits(job *self, const spoor_trees *trees)
{
    self->num_files++;
    self->num_sites += trees->num_sites;
    for (size_t index = 1; index < trees->num_mutations; index++) {
        const int32_t site = trees->mutations[index].site;
        self->num_misfits += trees->mutations[index - 1].site == site &&
                             (index == 1 || trees->mutations[index - 2].site != site);
    }
}

static int write_draw(void *context, size_t draw, const spoor_trees *trees, spoor_error *error)
{
    job *self = context;
    if (spoor_steps_are_partial(self->given->steps)) {
        return SPOOR_OK;
    }
    spoor_text path = {0};
    name_file(self, draw, &path);
    const size_t before = self->written.count;
    int status = SPOOR_OK;
    if (path.failed || spoor_names_add(&self->written, path.data) < 0) {
        status = spoor_no_memory(error);
    } else if (self->written.count == before) {
        status = spoor_fail(error, SPOOR_ERR_DATA,
                            "two contigs would both be written to %s; choose one with --region",
                            path.data);
    } else {
        status = draw > 0 ? add_draw(self, draw, trees, error)
                          : spoor_trees_write(trees, path.data, error);
    }
    if (status == SPOOR_OK && self->tracts != NULL) {
        status = spoor_add_tree_tracts(self->contig, trees, draw, self->tracts, error);
    }
    count_misfits(self, trees);
    spoor_text_free(&path);
    return status;
}

static int infer_contig(job *self, const spoor_contig *contig, spoor_error *error)
{
    spoor_arena arena = {0};
    spoor_arg_model model = {0};
    spoor_arg_request request = {&self->settings->inference,
                                 self->given->seed,
                                 .log = self->given->log,
                                 .steps = self->given->steps,
                                 .first_step = self->num_steps,
                                 .num_draws = (size_t) self->settings->draws,
                                 .by_deme = true};
    int status = self->ages.path == NULL
                     ? SPOOR_OK
                     : spoor_ages_of_haplotypes(&self->ages, contig,
                                                self->num_fits == 0 ? self->given->log : NULL,
                                                &arena, &request.ages, error);
    status = status == SPOOR_OK ? spoor_arg_prepare(&model, contig, &request, error) : status;
    if (status == SPOOR_OK && self->tracts != NULL && model.levels.structure == NULL) {
        status = spoor_fail(
            error, SPOOR_ERR_USAGE,
            "--save-tracts needs --demes with several demes, and populations named after them");
    }
    self->contig = contig;
    spoor_text stem = {0};
    name_stem(self, contig->name, &stem);
    self->draws = (spoor_trees_series){spoor_text_string(&stem), stem.length, is_draw, contig->name,
                                       self->settings->input.paths};
    if (status == SPOOR_OK &&
        (stem.failed || !SPOOR_RESERVE(self->fits, self->fit_capacity, self->num_fits + 1))) {
        status = spoor_no_memory(error);
    }
    if (status == SPOOR_OK) {
        self->num_steps += spoor_arg_count_steps(&model);
        self->fits[self->num_fits++] =
            (spoor_weighted_levels){model.levels, (double) model.variants.num_columns};
        status = spoor_arg_each(&model, write_draw, self, error);
    }
    status = spoor_trees_series_close(&self->draws, status, self->given->log, error);
    spoor_text_free(&stem);
    spoor_arg_model_free(&model);
    spoor_arena_free(&arena);
    return status;
}

/* The next contig is read first, since its presence changes the names of the files. */
static int infer_all(job *self, spoor_reader *reader, spoor_error *error)
{
    const unsigned holds = SPOOR_HAPLOTYPES | SPOOR_LABELS;
    spoor_contig contig = {0};
    bool found = false;
    int status = spoor_reader_next(reader, holds, &contig, &found, error);
    if (status == SPOOR_OK && !found) {
        status = spoor_fail(error, SPOOR_ERR_DATA, "the input has no sites");
    }
    while (status == SPOOR_OK && found) {
        spoor_contig next = {0};
        status = spoor_contig_phase(&contig, self->given->log, &self->phased, error);
        status = status ? status : spoor_arg_admit(&contig, error);
        status =
            status == SPOOR_OK ? spoor_reader_next(reader, holds, &next, &found, error) : status;
        self->several_contigs |= found;
        if (status == SPOOR_OK && found && spoor_is_standard_output(self->given->output)) {
            status = spoor_fail(error, SPOOR_ERR_USAGE,
                                "a .trees file holds one contig: name a file, or give --region");
        }
        status = status == SPOOR_OK ? infer_contig(self, &contig, error) : status;
        spoor_contig_free(&contig);
        contig = next;
    }
    spoor_contig_free(&contig);
    return status;
}

static int write_sizes(const job *self, spoor_error *error)
{
    spoor_demography history = {0};
    int status = spoor_levels_history(self->fits, self->num_fits, &history, error);
    const spoor_biology_settings *biology = &self->settings->inference.biology;
    spoor_assumption caveat =
        spoor_say_assumed("Sizes and times", spoor_biology_assumed_rate(biology));
    spoor_demography described = history;
    if (caveat.text[0] != '\0' && isnan(biology->ne) && biology->demes.path == NULL) {
        described.description = caveat.text;
    }
    status = status ? status : spoor_demes_write(&described, self->settings->sizes_path, error);
    spoor_demography_free(&history);
    return status;
}

static void sum_up(const job *self, spoor_input_traits traits)
{
    const spoor_log *log = self->given->log;
    spoor_phase_account_tell(&self->phased, log);
    if (traits.lacks_rare_variants) {
        spoor_log_note(log, "without the rare variants, times come out too young; compare them "
                            "only within this genealogy");
    }
    if (isnan(self->settings->inference.biology.mutation_rate)) {
        spoor_log_note(log, "%s", spoor_say_assumed("times", SPOOR_USUAL_RATE).text);
    }
    const double misfit =
        (double) self->num_misfits / (double) (self->num_sites + !self->num_sites);
    if (misfit > USUAL_MISFIT) {
        spoor_log_note(log,
                       "%.0f%% of SNPs need more than one mutation, which points to wrong or "
                       "missing calls, or to more recombination than the map allows",
                       100 * misfit);
    }
    spoor_log_note(log, "wrote %s%s%s", self->written.items[0], self->num_files > 1 ? " to " : "",
                   self->num_files > 1 ? self->written.items[self->num_files - 1] : "");
}

static int run(void *opaque, const spoor_job *given, spoor_error *error)
{
    const infer_settings *settings = opaque;
    if (given->output == NULL || (settings->draws > 0 && spoor_is_standard_output(given->output))) {
        return spoor_fail(error, SPOOR_ERR_USAGE, "name the output with -o FILE.trees");
    }
    job self = {settings, given};
    if (settings->tracts_path != NULL &&
        (self.tracts = spoor_table_create(spoor_tree_tract_columns)) == NULL) {
        return spoor_no_memory(error);
    }
    const bool writes = !spoor_steps_are_partial(given->steps);
    spoor_reader *reader = NULL;
    const bool failed =
        spoor_arg_check(&settings->inference, error) ||
        (settings->ages_path != NULL && spoor_ages_read(settings->ages_path, &self.ages, error)) ||
        spoor_reader_open(&settings->input, given->log, &reader, error) ||
        infer_all(&self, reader, error) || spoor_log_account(given->log, reader, error) ||
        (writes && settings->sizes_path != NULL && write_sizes(&self, error)) ||
        (writes && self.tracts != NULL &&
         spoor_table_write(self.tracts, settings->tracts_path, error));
    if (!failed && writes) {
        sum_up(&self, spoor_reader_traits(reader));
    }
    spoor_reader_close(reader);
    spoor_ages_free(&self.ages);
    spoor_names_free(&self.written);
    spoor_table_free(self.tracts);
    free(self.fits);
    return failed ? error->status : SPOOR_OK;
}

const spoor_command spoor_arg_infer_command = {
    .name = "arg infer",
    .summary = "Infer the dated genealogy of a sample",
    .usage = "INPUT... -o NAME.trees [options]",
    .description =
        "Writes a tskit tree sequence with times in generations, whose mutations give back every "
        "genotype at biallelic SNPs. Several contigs go to NAME.CONTIG.trees.\n\n"
        "Without --ne or --demes, population size through time is estimated. Times scale with "
        "--mutation-rate, so give your species' own.\n\n"
        "If the populations are named after the demes of --demes, lineages keep to its splits and "
        "gene flow, and the file records their migrations.\n\n"
        "Draws express the uncertainty. They are independent, and need no burn-in, but they are "
        "approximate: each haplotype is drawn given only those before it.",
    .example = "spoor arg infer chr2.vcf.gz --map chr2.map --mutation-rate 1.25e-8 -o chr2.trees\n"
               "spoor arg infer chr2.vcf.gz -r chr2:135Mb-138Mb --draws 20 -o lct.trees",
    .options = options,
    .settings_size = sizeof(infer_settings),
    .divisible = true,
    .has_common = true,
    .run = run,
};
