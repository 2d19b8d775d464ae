/* `accelerate`: elements that evolve fast on one lineage, or slowly on all. */
#include <string.h>

#include "commands/command.h"
#include "divergence/rates/element_test.h"
#include "io/alignment_file.h"
#include "io/bed_file.h"
#include "io/input_kind.h"
#include "io/phylogeny_file.h"
#include "run/elements/elements.h"
#include "run/elements/neutral.h"

typedef struct {
    const char *tree_path;
    spoor_strings neutral_paths;
    const char *sites_path, *elements_path;
    spoor_strings branch;
    bool stem_only;
    double fdr;
    const char *scores_path, *model_path;
} accelerate_settings;

#define FIELD(name) offsetof(accelerate_settings, name)

static const spoor_option options[] = {
    {"tree", SPOOR_OPTION_TEXT, FIELD(tree_path), "FILE", NULL,
     "The species' tree, in Newick; its lengths are fitted anew"},
    {"neutral", SPOOR_OPTION_LIST, FIELD(neutral_paths), "FILE", NULL,
     "An alignment to fit the neutral model to, or a model that ends in .mod"},
    {"neutral-sites", SPOOR_OPTION_TEXT, FIELD(sites_path), "FILE", NULL,
     "BED of the neutral bases of that alignment, which is by default the input"},
    {"elements", SPOOR_OPTION_TEXT, FIELD(elements_path), "FILE", NULL,
     "BED of the elements, along the first sequence (default: each file of FASTA is one)"},
    {"branch", SPOOR_OPTION_LIST, FIELD(branch), "NAME", NULL,
     "The lineage to test: a species, a named clade, or two species that span a clade"},
    {"stem-only", SPOOR_OPTION_FLAG, FIELD(stem_only), NULL, NULL,
     "Of a clade, test only the branch that leads to it"},
    {"fdr", SPOOR_OPTION_REAL, FIELD(fdr), "Q", "0.05", "The false discovery rate of the readings",
     .low = 1e-12, .high = 0.5},
    {"base-scores", SPOOR_OPTION_OUTPUT, FIELD(scores_path), "FILE", NULL,
     "Write each base's conservation on the whole tree, as wiggle"},
    {"save-model", SPOOR_OPTION_OUTPUT, FIELD(model_path), "FILE", NULL,
     "Write the neutral model, for --neutral or PHAST"},
    {0},
};

/* Neutral substitutions on the lineage. Its length is then known to a half, and to a tenth. */
enum {
    LEAST_SUBSTITUTIONS = 4,
    ENOUGH_SUBSTITUTIONS = 100
};

typedef struct {
    const accelerate_settings *settings;
    spoor_strings paths, neutral_paths;
    bool is_given; /* The model. */
    spoor_neutral_fit fit;
    bool clade[SPOOR_MOST_SPECIES];
    spoor_tested_lineage lineage;
    spoor_genes elements;
    spoor_mask_set sites;
    spoor_arena arena;
} accelerate_job;

static int list_files(spoor_strings given, spoor_strings *paths, spoor_arena *arena,
                      spoor_error *error)
{
    int status = SPOOR_OK;
    for (size_t index = 0; status == SPOOR_OK && index < given.count; index++) {
        status = spoor_alignment_files_list(given.items[index], paths, arena, error);
    }
    return status;
}

static int read_files(accelerate_job *self, spoor_strings operands, spoor_error *error)
{
    const accelerate_settings *settings = self->settings;
    const spoor_strings neutral = settings->neutral_paths;
    self->is_given = neutral.count == 1 && spoor_ends_with(neutral.items[0], ".mod");
    const char *fault =
        self->is_given ? (settings->sites_path ? "--neutral-sites needs a neutral alignment" : NULL)
        : neutral.count == 0 && settings->sites_path == NULL
            ? "give neutral columns with --neutral or --neutral-sites"
        : settings->tree_path == NULL ? "give the species' tree with --tree"
                                      : NULL;
    if (fault != NULL || (settings->stem_only && settings->branch.count == 0)) {
        return spoor_fail(error, SPOOR_ERR_USAGE, "%s",
                          fault ? fault : "--stem-only needs --branch");
    }
    spoor_phylogeny *model = &self->fit.model;
    const bool failed =
        list_files(operands, &self->paths, &self->arena, error) ||
        list_files(neutral.count > 0 ? neutral : operands, &self->neutral_paths, &self->arena,
                   error) ||
        (self->is_given ? spoor_mod_read(neutral.items[0], model, error)
                        : spoor_newick_read(settings->tree_path, model, error)) ||
        spoor_phylogeny_mark_clade(model, settings->branch, self->clade, error) ||
        (settings->elements_path != NULL &&
         spoor_bed_read_features(settings->elements_path, NULL, &self->elements, error)) ||
        (settings->sites_path != NULL && spoor_bed_read(settings->sites_path, &self->sites, error));
    return failed ? error->status : SPOOR_OK;
}

static int prepare_model(accelerate_job *self, const spoor_job *given, spoor_table *notes,
                         spoor_error *error)
{
    const accelerate_settings *settings = self->settings;
    bool all[SPOOR_MOST_SPECIES];
    memset(all, true, sizeof(all));
    if (self->is_given && settings->tree_path != NULL) {
        spoor_table_note(notes, "the tree is that of %s, and not --tree",
                         self->neutral_paths.items[0]);
    }
    if ((self->is_given ? spoor_phylogeny_prune(&self->fit.model, all, error)
                        : spoor_neutral_model_from(
                              self->neutral_paths, settings->sites_path ? &self->sites : NULL,
                              given->seed, given->steps, &self->fit, notes, error)) ||
        spoor_tested_lineage_prepare(&self->fit.model,
                                     settings->branch.count > 0 ? self->clade : NULL,
                                     settings->stem_only, &self->lineage, error)) {
        return error->status;
    }
    const double substitutions =
        settings->branch.count == 0 ? NAN : self->lineage.length * self->fit.num_columns;
    if (substitutions < LEAST_SUBSTITUTIONS ||
        (self->lineage.num_inside && self->lineage.length == 0)) {
        return spoor_fail(error, SPOOR_ERR_DATA,
                          "--branch has hardly any neutral substitution, so its usual rate is not "
                          "known; give more neutral columns");
    }
    if (substitutions < ENOUGH_SUBSTITUTIONS) {
        spoor_table_note(notes,
                         "the neutral length of --branch rests on about %.0f substitutions; more "
                         "neutral columns would make the tests surer",
                         substitutions);
    }
    return SPOOR_OK;
}

static void note_readings(spoor_table *table)
{
    static const char *const names[] = {"accelerated", "relaxed", "gbgc",
                                        "conserved",   "neutral", "without data"};
    size_t counts[SPOOR_COUNT(names)] = {0};
    for (size_t row = 0; row < table->num_rows; row++) {
        const char *reading = SPOOR_ROW(spoor_element_row, table, row)->reading;
        size_t name = 0;
        while (name + 1 < SPOOR_COUNT(names) &&
               (reading == NULL || strcmp(reading, names[name]) != 0)) {
            name++;
        }
        counts[name]++;
    }
    spoor_text text = {0};
    for (size_t name = 0; name < SPOOR_COUNT(names); name++) {
        if (counts[name] > 0) {
            spoor_text_printf(&text, "%s%zu %s", text.length ? ", " : "", counts[name],
                              names[name]);
        }
    }
    if (text.length > 0) {
        spoor_table_note(table, "elements: %s", text.data);
    }
    spoor_text_free(&text);
}

static int fill(const void *opaque, const spoor_job *given, spoor_table *table, spoor_error *error)
{
    const accelerate_settings *settings = opaque;
    const spoor_kind_advice advice = {
        "and accelerate takes alignments of species, in MAF or FASTA"};
    if (given->steps != NULL && settings->scores_path != NULL) {
        return spoor_fail(
            error, SPOOR_ERR_USAGE,
            "--base-scores cannot run in shards; save the model with --save-model, and "
            "give it as --neutral to one run for each file");
    }
    accelerate_job self = {settings, .fit = {.log_likelihood = NAN, .num_columns = NAN}};
    bool failed = spoor_check_input_kind(given->operands, advice, error) ||
                  read_files(&self, given->operands, error) ||
                  prepare_model(&self, given, table, error);
    const spoor_element_run run = {self.paths, settings->elements_path ? &self.elements : NULL,
                                   &self.lineage, settings->scores_path, given->steps};
    failed = failed || spoor_test_elements(&run, table, error);
    if (!failed && !spoor_steps_are_partial(given->steps)) {
        failed = spoor_elements_conclude(table, settings->fdr, error) ||
                 (settings->model_path != NULL &&
                  spoor_mod_write(&self.fit.model, self.fit.log_likelihood, settings->model_path,
                                  error));
        note_readings(table);
    }
    spoor_phylogeny_free(&self.fit.model);
    spoor_genes_free(&self.elements);
    spoor_mask_set_free(&self.sites);
    spoor_arena_free(&self.arena);
    return failed ? error->status : SPOOR_OK;
}

const spoor_command spoor_accelerate_command = {
    .name = "accelerate",
    .summary = "Elements that evolve fast on one lineage, or are conserved",
    .usage = "ALIGNMENT... --tree FILE --neutral ALIGNMENT [options]",
    .description =
        "Fits a neutral model of substitution, and tests each element's rate against it: on the "
        "whole tree and, with --branch, on one lineage. The input is MAF or FASTA, whose first "
        "sequence gives the positions.\n\n"
        "A lineage is called accelerated only if it is faster than neutral, and GC-biased gene "
        "conversion cannot explain that. Otherwise the reading is relaxed or gbgc.",
    .example = "spoor accelerate chr*.maf.gz --tree mammals.nwk --neutral-sites repeats.bed \\\n"
               "    --elements conserved.bed --branch hg38 -o human.tsv\n"
               "spoor accelerate enhancers/ --neutral mammals.mod --branch mm39,rn7",
    .options = options,
    .settings_size = sizeof(accelerate_settings),
    .columns = spoor_element_columns,
    .divisible = true,
    .has_common = true,
    .fill = fill,
};
