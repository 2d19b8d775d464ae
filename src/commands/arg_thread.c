/* `arg thread`: adding genomes to a genealogy. */
#include <stdlib.h>

#include "arg/clock.h"
#include "arg/infer.h"
#include "arg/pairing.h"
#include "arg/query.h"
#include "commands/command.h"
#include "ingest/reader.h"
#include "io/ages_file.h"
#include "io/trees_file.h"
#include "model/grid.h"
#include "model/haplotype_names.h"
#include "model/naming.h"
#include "model/totals.h"

typedef struct {
    const char *trees_path;
    const char *table_path;
    const char *ages_path;
    const char *variants_path;
    const char *deme;
    int64_t draws;
    spoor_grid_settings grid;
    spoor_arg_settings inference;
    spoor_input_settings input;
} thread_settings;

#define FIELD(name) offsetof(thread_settings, name)
#define INFERENCE(name) (FIELD(inference) + offsetof(spoor_arg_settings, name))

enum {
    USUAL_SPACING = 10000
};

static const spoor_option options[] = {
    {"trees", SPOOR_OPTION_TEXT, FIELD(trees_path), "FILE", NULL,
     "The dated genealogy; an input whose name ends in .trees is taken for it too"},
    {"table", SPOOR_OPTION_OUTPUT, FIELD(table_path), "FILE", NULL,
     "Where the table goes if -o names a .trees file (default: standard output)"},
    {"variant-ages", SPOOR_OPTION_OUTPUT, FIELD(variants_path), "FILE", NULL,
     "Also write the age of each allele that a query has and the genealogy lacks"},
    {"deme", SPOOR_OPTION_TEXT, FIELD(deme), "NAME", NULL,
     "The queries' deme in --demes, to thread them under its splits and gene flow"},
    {"draws", SPOOR_OPTION_INTEGER, FIELD(draws), "N", "20", "Paths to draw for each haplotype",
     .low = 1, .high = SPOOR_ARG_MOST_DRAWS},
    {"sample-ages", SPOOR_OPTION_TEXT, FIELD(ages_path), "FILE", NULL,
     "Table of sample and age in generations, for ancient queries"},
    {"grid", SPOOR_OPTION_GROUP, FIELD(grid), .help = "Positions (default: every 10 kb)",
     .group = spoor_grid_options},
    {"biology", SPOOR_OPTION_GROUP, INFERENCE(biology), .help = "The model",
     .group = spoor_biology_options},
    {"errors", SPOOR_OPTION_GROUP, INFERENCE(errors), .group = spoor_error_rate_options},
    {"input", SPOOR_OPTION_GROUP, FIELD(input),
     .help = "Input (populations are the genealogy's; the rest is of the queries)",
     .group = spoor_input_options},
    {0},
};

enum {
    CHROM,
    POS,
    SAMPLE,
    HAPLOTYPE,
    TIME,
    TIME_LOW,
    TIME_HIGH,
    RELATIVE,
    ANCESTRY,
    FIRST_SHARE
};

static const spoor_column columns[] = {
    {"chrom", SPOOR_TEXT, "The contig"},
    {"pos", SPOOR_INTEGER, "The position"},
    {"sample", SPOOR_TEXT, "The query"},
    {"haplotype", SPOOR_INTEGER, "Which of its haplotypes, from 1"},
    {"time", SPOOR_REAL, "Generations to its nearest relative: the geometric mean of the draws"},
    {"time_low", SPOOR_REAL, "Their 5% point"},
    {"time_high", SPOOR_REAL, "Their 95% point"},
    {"relative", SPOOR_TEXT, "A haplotype below the branch that it joins"},
    {"ancestry", SPOOR_TEXT, "The population with most samples there; p_NAME has each one's share"},
    {NULL},
};

enum {
    ALLELE = HAPLOTYPE + 1,
    AGE,
    AGE_LOW,
    AGE_HIGH
};

static const spoor_column variant_columns[] = {
    {"chrom", SPOOR_TEXT, "The contig"},
    {"pos", SPOOR_INTEGER, "The position"},
    {"sample", SPOOR_TEXT, "The query"},
    {"haplotype", SPOOR_INTEGER, "Which of its haplotypes, from 1"},
    {"allele", SPOOR_TEXT, "Its allele"},
    {"age", SPOOR_REAL, "Generations since the mutation: the mean"},
    {"age_low", SPOOR_REAL, "The 5% point"},
    {"age_high", SPOOR_REAL, "The 95% point"},
    {NULL},
};

typedef struct {
    const thread_settings *settings;
    const spoor_job *given;
    spoor_input_settings reference_input, query_input;
    spoor_reader *reference_reader, *query_reader;
    spoor_contig reference, queries, paired;
    spoor_arg_settings inference;
    spoor_arg_request request;
    spoor_query_plan plan;
    spoor_query_variants own;
    spoor_ages ages;
    spoor_trees trees;
    spoor_table *table;
    spoor_arena arena;
} job;

static int sort_inputs(job *self, spoor_error *error)
{
    const spoor_input_settings *given = &self->settings->input;
    spoor_input_settings *reference = &self->reference_input;
    spoor_options_reset((spoor_option_set){spoor_input_options, reference});
    reference->pops_paths = given->pops_paths;
    reference->pops_column = given->pops_column;
    reference->pop = given->pop;
    reference->versus = given->versus;
    spoor_input_settings *queries = &self->query_input;
    *queries = *given;
    queries->paths = queries->pops_paths = queries->pop = queries->versus = (spoor_strings){0};
    queries->pops_column = NULL;
    queries->keep_monomorphic = true;
    const char *named = self->settings->trees_path;
    bool added = named == NULL || spoor_strings_add(&reference->paths, named, &self->arena);
    for (size_t index = 0; index < given->paths.count; index++) {
        const char *path = given->paths.items[index];
        const bool is_reference = reference->paths.count == 0 && spoor_ends_with(path, ".trees");
        added &= spoor_strings_add(is_reference ? &reference->paths : &queries->paths, path,
                                   &self->arena);
    }
    if (added && (reference->paths.count == 0 || queries->paths.count == 0)) {
        return spoor_fail(error, SPOOR_ERR_USAGE, "give a genealogy (FILE.trees) and the queries");
    }
    return added ? SPOOR_OK : spoor_no_memory(error);
}

static int read_reference(job *self, spoor_error *error)
{
    bool found = false;
    if (spoor_reader_open(&self->reference_input, NULL, &self->reference_reader, error) ||
        spoor_reader_next(self->reference_reader, SPOOR_HAPLOTYPES | SPOOR_LABELS, &self->reference,
                          &found, error)) {
        return error->status;
    }
    return found && self->reference.trees != NULL
               ? SPOOR_OK
               : spoor_fail(error, SPOOR_ERR_DATA, "%s: not a genealogy with SNPs",
                            self->reference_input.paths.items[0]);
}

/* The contig that the genealogy names or, if it names none, the only one. */
static int read_queries(job *self, spoor_error *error)
{
    const char *wanted = self->reference.trees->contig_name;
    int status =
        spoor_reader_open(&self->query_input, self->given->log, &self->query_reader, error);
    for (bool found = true; status == SPOOR_OK && found;) {
        spoor_contig contig = {0};
        status = spoor_reader_next(self->query_reader, SPOOR_HAPLOTYPES | SPOOR_LABELS, &contig,
                                   &found, error);
        const bool suits = status == SPOOR_OK && found &&
                           (wanted == NULL || spoor_same_contig(wanted, contig.name));
        if (suits && self->queries.name == NULL) {
            self->queries = contig;
            continue;
        }
        if (suits) {
            status = spoor_fail(
                error, SPOOR_ERR_USAGE,
                "the queries have several contigs; choose the genealogy's with --region");
        }
        spoor_contig_free(&contig);
    }
    if (status == SPOOR_OK && self->queries.name == NULL) {
        return spoor_fail(error, SPOOR_ERR_DATA,
                          "the queries have no sites on the genealogy's contig, %s",
                          self->reference.name);
    }
    return status;
}

/* A genealogy with two samples of one name could not be read again. */
static int check_names(const job *self, spoor_error *error)
{
    const spoor_trees *trees = self->reference.trees;
    for (size_t index = 0; index < trees->num_individuals && trees->individual_names; index++) {
        const char *name = trees->individual_names[index];
        for (size_t panel = 0; name != NULL && panel < self->queries.num_panels; panel++) {
            if (spoor_names_find(&self->queries.panels[panel].individuals, name) >= 0) {
                return spoor_fail(error, SPOOR_ERR_DATA,
                                  "the genealogy already has a sample named '%s'; rename the query",
                                  name);
            }
        }
    }
    return SPOOR_OK;
}

static int pair_up(job *self, spoor_error *error)
{
    if (!(self->queries.holds & SPOOR_HAPLOTYPES)) {
        return spoor_arg_admit(&self->queries, error);
    }
    spoor_pairing_account account;
    if (spoor_pair_contigs(&self->reference, &self->queries, &self->paired, &account, error)) {
        return error->status;
    }
    if (account.shared <= account.clashing) {
        return spoor_fail(error, SPOOR_ERR_DATA,
                          "the queries have %zu of the genealogy's SNPs, and other alleles at %zu; "
                          "are both on the same assembly?",
                          account.shared, account.clashing);
    }
    spoor_log_note(self->given->log,
                   "SNPs of the genealogy: %zu in the queries, %zu absent, %zu with other alleles; "
                   "%zu more in the queries alone",
                   account.shared, account.absent, account.clashing, account.novel);
    if (account.absent > account.shared / 4) {
        spoor_log_note(self->given->log,
                       "absent SNPs count as missing, not as REF: for the best "
                       "result, genotype the queries at every SNP of the genealogy");
    }
    return SPOOR_OK;
}

/* The queries' times must be on the genealogy's scale. */
static int settle_rates(job *self, spoor_error *error)
{
    if (isnan(self->settings->input.recombination_rate) && !self->queries.has_map) {
        self->paired.map = spoor_map_behind(&self->reference);
    }
    self->inference = self->settings->inference;
    spoor_biology_settings *biology = &self->inference.biology;
    const bool given = !isnan(biology->mutation_rate);
    const int status = spoor_read_clock(&self->reference, biology, error);
    if (!given && !self->reference.trees->undated) {
        spoor_log_note(self->given->log, "the genealogy implies a --mutation-rate of %g",
                       spoor_biology_mutation_rate(biology));
    }
    const double assumed = self->reference.trees->assumed_rate;
    if (assumed > 0) {
        spoor_log_note(self->given->log, "%s",
                       spoor_say_assumed("the genealogy's times", assumed).text);
    }
    return status;
}

static int lay_plan(job *self, spoor_error *error)
{
    const thread_settings *settings = self->settings;
    const spoor_contig *paired = &self->paired;
    self->request =
        (spoor_arg_request){&self->inference, self->given->seed, .log = self->given->log};
    spoor_query_plan *plan = &self->plan;
    *plan = (spoor_query_plan){&self->request, (size_t) settings->draws,
                               .own = settings->variants_path == NULL ? NULL : &self->own,
                               .deme = settings->deme};
    double *positions = NULL;
    if ((settings->ages_path != NULL &&
         (spoor_ages_read(settings->ages_path, &self->ages, error) ||
          spoor_ages_of_haplotypes(&self->ages, &self->queries, self->given->log, &self->arena,
                                   &self->request.ages, error))) ||
        spoor_grid_lay(&settings->grid, paired->name, paired->position[0],
                       paired->position[paired->num_sites - 1], USUAL_SPACING, &self->arena,
                       &positions, &plan->num_positions, error)) {
        return error->status;
    }
    size_t kept = 0;
    for (size_t index = 0; index < plan->num_positions; index++) {
        positions[kept] = round(positions[index]);
        kept +=
            positions[kept] >= (double) paired->start && positions[kept] <= (double) paired->end;
    }
    plan->positions = positions;
    plan->num_positions = kept;
    const size_t num_rows = kept * spoor_contig_haplotypes(&self->queries);
    if (num_rows > SPOOR_MOST_QUERY_ROWS) {
        return spoor_fail(error, SPOOR_ERR_USAGE, "that would be over %d rows; widen --spacing",
                          SPOOR_MOST_QUERY_ROWS);
    }
    plan->joins = SPOOR_NEW(&self->arena, spoor_query_join, num_rows);
    plan->ancestry = SPOOR_NEW(&self->arena, float, num_rows * paired->trees->populations.count);
    return self->arena.failed ? spoor_no_memory(error) : SPOOR_OK;
}

/* Give each population that has samples a column; the others get 0, which is no such column. */
static bool add_share_columns(const spoor_trees *trees, spoor_table *table, int *column_of)
{
    spoor_text name = {0};
    bool added = true;
    for (size_t sample = 0; added && sample < trees->num_samples; sample++) {
        const int32_t population = trees->nodes[trees->samples[sample]].population;
        if (population != SPOOR_NONE && column_of[population] == 0) {
            spoor_text_clear(&name);
            spoor_text_printf(&name, "p_%s", trees->populations.items[population]);
            column_of[population] =
                spoor_table_add_column(table, (spoor_column){spoor_text_string(&name)});
            added = column_of[population] > 0 && !name.failed;
        }
    }
    spoor_text_free(&name);
    return added;
}

static void fill_ancestry(const spoor_names *populations, const int *column_of, const float *shares,
                          spoor_cell *cells)
{
    float most = 0;
    for (size_t population = 0; population < populations->count; population++) {
        if (column_of[population] > 0) {
            cells[column_of[population]].real = round(shares[population] * 1e6) / 1e6;
        }
        if (shares[population] > most) {
            most = shares[population];
            cells[ANCESTRY].text = populations->items[population];
        }
    }
}

/* The table borrows its texts from the job. */
static int fill_table(job *self, spoor_error *error)
{
    const spoor_query_plan *plan = &self->plan;
    const spoor_trees *given = self->paired.trees;
    const size_t num_queries = spoor_contig_haplotypes(&self->queries);
    const spoor_haplotype_name *relatives = spoor_name_haplotypes(&self->reference, &self->arena);
    const spoor_haplotype_name *queries = spoor_name_haplotypes(&self->queries, &self->arena);
    int *column_of = SPOOR_NEW(&self->arena, int, given->populations.count);
    spoor_table *table = self->table = spoor_table_create(columns);
    if (self->arena.failed || table == NULL || !add_share_columns(given, table, column_of)) {
        return spoor_no_memory(error);
    }
    for (size_t row = 0; row < num_queries * plan->num_positions; row++) {
        spoor_cell *cells = spoor_table_add_rows(table, 1);
        if (cells == NULL) {
            return spoor_no_memory(error);
        }
        const spoor_query_join join = plan->joins[row];
        cells[CHROM].text = self->paired.name;
        cells[POS].integer = (int64_t) plan->positions[row % plan->num_positions];
        cells[SAMPLE].text = queries[row / plan->num_positions].sample;
        cells[HAPLOTYPE].integer = queries[row / plan->num_positions].copy;
        cells[TIME].real = join.time;
        cells[TIME_LOW].real = join.time_low;
        cells[TIME_HIGH].real = join.time_high;
        cells[RELATIVE].text = relatives[join.relative].label;
        fill_ancestry(&given->populations, column_of,
                      plan->ancestry + row * given->populations.count, cells);
    }
    return SPOOR_OK;
}

static int write_variants(job *self, spoor_error *error)
{
    const spoor_haplotype_name *queries = spoor_name_haplotypes(&self->queries, &self->arena);
    char(*letters)[2] = spoor_arena_alloc(&self->arena, UINT8_MAX + 1, sizeof(*letters));
    spoor_table *table = spoor_table_create(variant_columns);
    int status = self->arena.failed || table == NULL ? spoor_no_memory(error) : SPOOR_OK;
    for (size_t row = 0; status == SPOOR_OK && row < self->own.count; row++) {
        spoor_cell *cells = spoor_table_add_rows(table, 1);
        if (cells == NULL) {
            status = spoor_no_memory(error);
            break;
        }
        const spoor_query_variant variant = self->own.items[row];
        letters[(uint8_t) variant.allele][0] = variant.allele;
        cells[CHROM].text = self->paired.name;
        cells[POS].integer = self->paired.position[variant.site];
        cells[SAMPLE].text = queries[variant.query].sample;
        cells[HAPLOTYPE].integer = queries[variant.query].copy;
        cells[ALLELE].text = letters[(uint8_t) variant.allele];
        cells[AGE].real = variant.age;
        cells[AGE_LOW].real = variant.age_low;
        cells[AGE_HIGH].real = variant.age_high;
    }
    status = status ? status : spoor_table_write(table, self->settings->variants_path, error);
    spoor_table_free(table);
    return status;
}

static void free_job(job *self)
{
    free(self->own.items);
    spoor_trees_free(&self->trees);
    spoor_pairing_free(&self->paired);
    spoor_contig_free(&self->queries);
    spoor_contig_free(&self->reference);
    spoor_reader_close(self->query_reader);
    spoor_reader_close(self->reference_reader);
    spoor_ages_free(&self->ages);
    spoor_arena_free(&self->arena);
}

static int run(void *opaque, const spoor_job *given, spoor_error *error)
{
    const thread_settings *settings = opaque;
    const bool writes_trees = given->output != NULL && spoor_ends_with(given->output, ".trees");
    if (!writes_trees && given->output != NULL && settings->table_path != NULL) {
        return spoor_fail(error, SPOOR_ERR_USAGE, "with --table, -o must name a .trees file");
    }
    if (settings->deme != NULL && settings->inference.biology.demes.path == NULL) {
        return spoor_fail(error, SPOOR_ERR_USAGE, "--deme needs the history, in --demes");
    }
    const char *table_path =
        writes_trees || given->output == NULL ? settings->table_path : given->output;
    job self = {settings, given};
    const bool failed =
        spoor_arg_check(&settings->inference, error) || spoor_grid_check(&settings->grid, error) ||
        sort_inputs(&self, error) || read_reference(&self, error) || read_queries(&self, error) ||
        (writes_trees && check_names(&self, error)) || pair_up(&self, error) ||
        settle_rates(&self, error) || lay_plan(&self, error) ||
        spoor_thread_queries(&self.paired, &self.plan, writes_trees ? &self.trees : NULL, error) ||
        fill_table(&self, error) ||
        (settings->variants_path != NULL && write_variants(&self, error)) ||
        (writes_trees && spoor_trees_write(&self.trees, given->output, error));
    const int status = spoor_deliver_table(given, failed ? error->status : SPOOR_OK, self.table,
                                           table_path, error);
    free_job(&self);
    return status;
}

const spoor_command spoor_arg_thread_command = {
    .name = "arg thread",
    .summary = "Add genomes to a genealogy: nearest relatives and local ancestry",
    .usage = "GENEALOGY.trees QUERIES... [options]",
    .description =
        "Threads each phased query haplotype through a dated genealogy from any tool, and reports "
        "along it where it joins. Ancestry is told by the genealogy's own populations, or by "
        "--pops.\n\n"
        "With -o NAME.trees, also writes the genealogy with the queries added. The queries should "
        "be genotyped at the genealogy's SNPs: one that they lack counts as missing.",
    .example = "spoor arg thread panel.trees new.vcf.gz --pops panel.tsv -o ancestry.tsv\n"
               "spoor arg thread panel.trees new.vcf.gz -o both.trees --table ancestry.tsv",
    .options = options,
    .settings_size = sizeof(thread_settings),
    .columns = columns,
    .run = run,
};
