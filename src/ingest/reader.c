/* Goes through the files in turn, and hands their batches to the builder of contigs. */
#include "ingest/reader.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/numeric.h"
#include "ingest/account.h"
#include "ingest/join.h"
#include "ingest/recognition.h"
#include "model/trees.h"

enum {
    LONGEST_LOCUS = 2000, /* Assembled from both reads of pairs. */
    /* With one SNP each, the farthest is then expected within 3% of the end. */
    FEWEST_LOCI = 30
};

struct spoor_reader {
    const spoor_input_settings *settings;
    const spoor_log *log;
    spoor_study_design design;
    spoor_contig_builder builder;
    spoor_input_settings chosen; /* See spoor_reader_settings. */
    spoor_file_list files;
    bool has_ended, has_measured_loci;
    spoor_trees **genealogies; /* Lent to the contigs. */
    size_t num_genealogies;

    size_t next_path;
    spoor_source *source; /* One of `files`, or `joined`. */
    spoor_source joined;
    spoor_membership membership;
    spoor_batch *batches;
    size_t num_batches, next_batch, next_site;
};

/* Take over the genealogy of a source. One more draw of the contig at hand is chained to that,
 * and has nothing further to read. */
static int keep_genealogy(spoor_reader *self, spoor_error *error)
{
    spoor_source *source = self->source;
    const int status = spoor_source_adopt_panels(source, &self->membership, error);
    if (status != SPOOR_OK || !SPOOR_RESIZE(self->genealogies, self->num_genealogies + 1)) {
        return status != SPOOR_OK ? status : spoor_no_memory(error);
    }
    source->owns_trees = false;
    spoor_trees *last =
        self->builder.contig.trees == NULL ? NULL : self->genealogies[self->num_genealogies - 1];
    source->finished = last != NULL && spoor_trees_are_draws(last, source->trees);
    if (!source->finished) {
        self->genealogies[self->num_genealogies++] = source->trees;
        return SPOOR_OK;
    }
    while (last->next_draw != NULL) {
        last = last->next_draw;
    }
    last->next_draw = source->trees;
    return SPOOR_OK;
}

static void give_regions(spoor_reader *self)
{
    const spoor_scope *scope = &self->builder.scope;
    self->source->regions =
        self->settings->regions.count > 0 && !scope->takes_all_contigs ? &scope->regions : NULL;
}

static int start_batches(spoor_reader *self, spoor_error *error)
{
    const int status =
        spoor_membership_build(&self->membership, &self->design, &self->source->samples, error);
    if (status != SPOOR_OK) {
        return spoor_fail_within(error, "%s", self->source->stream.name);
    }
    const spoor_batch pattern = {.membership = &self->membership,
                                 .haploid = self->settings->haploid,
                                 .data = self->source->data};
    if ((self->batches = spoor_batches_create(pattern, &self->num_batches)) == NULL) {
        return spoor_no_memory(error);
    }
    self->next_batch = self->num_batches;
    give_regions(self);
    return self->source->trees == NULL ? SPOOR_OK : keep_genealogy(self, error);
}

static int open_source(spoor_reader *self, spoor_error *error)
{
    if (self->files.num_cohorts == 1) {
        return spoor_file_list_start(&self->files, self->next_path++, self->builder.contigs.count,
                                     &self->source, error);
    }
    self->next_path = self->settings->paths.count;
    self->joined = (spoor_source){.settings = self->settings, .log = self->log};
    self->source = &self->joined;
    return spoor_join_open(self->source, &self->files, error);
}

static void free_batches(spoor_reader *self)
{
    spoor_batches_free(self->batches, self->num_batches);
    self->batches = NULL;
    self->num_batches = 0;
    spoor_arena_free(&self->membership.arena);
}

static int check_settings(const spoor_input_settings *settings, spoor_error *error)
{
    if (settings->paths.count == 0) {
        return spoor_fail(error, SPOOR_ERR_USAGE, "no input was given");
    }
    if (settings->versus.count > 0 && settings->pop.count == 0) {
        return spoor_fail(error, SPOOR_ERR_USAGE, "--vs needs --pop, the population to contrast");
    }
    return SPOOR_OK;
}

static int start(spoor_reader *self, spoor_error *error)
{
    const spoor_input_settings *settings = self->settings;
    if (check_settings(settings, error) ||
        spoor_file_list_open(&self->files, settings, self->log, error) ||
        open_source(self, error) ||
        (self->source != &self->joined && spoor_recognise_data(self->source, error))) {
        return error->status;
    }
    const spoor_source *source = self->source;
    const unsigned traits = source->traits | (self->files.declares_aa ? SPOOR_DECLARES_AA : 0);
    if (source->traits & SPOOR_COUNTS_ONLY &&
        settings->pop.count + settings->pops_paths.count > 0) {
        return spoor_fail(error, SPOOR_ERR_USAGE,
                          "%s is a count table, which has no samples to "
                          "put in populations",
                          source->stream.name);
    }
    if (spoor_study_design_choose(&self->design, settings, &source->samples, self->log, error) ||
        spoor_scope_open(&self->builder.scope, settings, source, error) ||
        spoor_polarity_open(&self->builder.polarity, settings, traits, &source->contigs, error) ||
        start_batches(self, error)) {
        return error->status;
    }
    self->chosen = *settings;
    if (source->samples.by_file && settings->pop.count + settings->pops_paths.count == 0) {
        self->chosen.pop = (spoor_strings){self->design.panel_names, 1};
    }
    if (!(source->traits & SPOOR_COUNTS_ONLY)) {
        spoor_membership_announce(&self->membership, self->log);
        spoor_data_announce(source);
    }
    /* A header that lists the contigs spares reading a genome to learn that names do not match. */
    const bool lists_all = settings->paths.count == 1 && !(source->traits & SPOOR_NAMELESS_CONTIGS);
    return lists_all ? spoor_account_check_names(&self->builder, &source->contigs, error)
                     : SPOOR_OK;
}

int spoor_reader_open(const spoor_input_settings *settings, const spoor_log *log,
                      spoor_reader **reader_out, spoor_error *error)
{
    spoor_reader *self = calloc(1, sizeof(*self));
    if (self == NULL) {
        return spoor_no_memory(error);
    }
    self->settings = settings;
    self->log = log;
    self->builder.scratch = spoor_scratch_in(NULL);
    const int status = start(self, error);
    if (status != SPOOR_OK) {
        spoor_reader_close(self);
        self = NULL;
    }
    *reader_out = self;
    return status;
}

size_t spoor_reader_num_panels(const spoor_reader *reader)
{
    return reader->design.num_panels;
}

const spoor_input_settings *spoor_reader_settings(const spoor_reader *reader)
{
    return &reader->chosen;
}

spoor_data spoor_reader_data(const spoor_reader *reader)
{
    return reader->source->data;
}

const spoor_sample_list *spoor_reader_samples(const spoor_reader *reader)
{
    return &reader->source->samples;
}

void spoor_reader_watch(spoor_reader *reader, spoor_cell_watcher watcher)
{
    reader->builder.watcher = watcher;
}

void spoor_reader_use_scratch(spoor_reader *reader, spoor_scratch scratch)
{
    reader->builder.scratch = scratch;
}

void spoor_reader_expect_pseudo_haploids(spoor_reader *reader)
{
    reader->builder.is_pseudo_haploid = true;
}

bool spoor_reader_has_pipe(const spoor_reader *reader)
{
    return reader->files.has_pipe;
}

int spoor_reader_widen(spoor_reader *reader, bool to_all_contigs, spoor_error *error)
{
    const int status = spoor_scope_widen(&reader->builder.scope, to_all_contigs, error);
    give_regions(reader);
    return status;
}

static int refill(spoor_reader *self, spoor_error *error)
{
    self->next_batch = self->next_site = 0;
    const int status = spoor_source_read(self->source, self->batches, self->num_batches,
                                         &self->builder.dropped_calls, error);
    self->builder.fates[SPOOR_UNPLACED] += self->batches->num_unplaced;
    self->builder.fates[SPOOR_JOINED] += self->batches->num_joined;
    spoor_log_progress(self->log, "reading records", spoor_account_total(&self->builder), 0);
    return status;
}

/* A later file may lack samples, as that of chromosome Y does, but may not have others. */
static int compare_samples(spoor_reader *self, const spoor_names *before, bool *same_out,
                           spoor_error *error)
{
    const spoor_names *now = &self->source->samples.names;
    size_t num_shared = 0;
    *same_out = now->count == before->count;
    for (size_t sample = 0; sample < now->count; sample++) {
        const int64_t earlier = spoor_names_find(before, now->items[sample]);
        num_shared += earlier >= 0;
        *same_out &= earlier == (int64_t) sample;
    }
    if (num_shared == 0) {
        return spoor_fail(
            error, SPOOR_ERR_DATA,
            "%s has other samples than the file before it; only VCF, BCF, PLINK, EIGENSTRAT and "
            "haplotype tables that name their contigs can be joined as populations",
            self->source->stream.name);
    }
    if (num_shared < now->count || num_shared < before->count) {
        spoor_log_note(self->log,
                       "%s has %zu samples, and the file before it %zu, with %zu in common",
                       self->source->stream.name, now->count, before->count, num_shared);
    }
    return SPOOR_OK;
}

/* Go on to the next file; *continues_out says whether a contig may run on into it. */
static int next_source(spoor_reader *self, bool *continues_out, spoor_error *error)
{
    const unsigned traits = self->source->traits;
    const spoor_data data = self->source->data;
    spoor_names before = self->source->samples.names;
    self->source->samples.names = (spoor_names){0};
    free_batches(self);
    spoor_file_list_close(&self->files, self->source->number);
    int status = open_source(self, error);
    status = status ? status : spoor_carry_data(&data, traits, self->source, error);
    status = status ? status : compare_samples(self, &before, continues_out, error);
    if (status == SPOOR_OK && spoor_has_reads(data.kind) && !*continues_out) {
        status = spoor_fail(error, SPOOR_ERR_DATA,
                            "%s has other samples than the file before it, or another order; "
                            "files of %s must agree in both",
                            self->source->stream.name, spoor_data_kinds[data.kind].name);
    }
    spoor_names_free(&before);
    if (status != SPOOR_OK || start_batches(self, error) != SPOOR_OK) {
        return error->status;
    }
    const bool is_draw = self->source->finished;
    *continues_out &= self->source->trees != NULL ? is_draw : !(traits & SPOOR_NAMELESS_CONTIGS);
    return SPOOR_OK;
}

/* Do the next piece of work; *is_complete_out says that the contig at hand can have no more. */
static int step(spoor_reader *self, unsigned holds, bool *is_complete_out, spoor_error *error)
{
    spoor_contig_builder *builder = &self->builder;
    if (self->next_batch < self->num_batches) {
        const spoor_batch *batch = &self->batches[self->next_batch];
        if (self->next_site == batch->num_sites) {
            self->next_batch++;
            self->next_site = 0;
            return SPOOR_OK;
        }
        if (builder->contig.name == NULL) {
            return spoor_contig_builder_start(builder, self->source, batch,
                                              &batch->sites[self->next_site], holds, error);
        }
        const int status =
            spoor_contig_builder_add(builder, self->source, batch, &self->next_site, error);
        *is_complete_out = self->next_site < batch->num_sites;
        return status;
    }
    if (!self->source->finished) {
        self->source->holds = holds;
        self->source->may_merge_invariants = self->builder.polarity.rule != SPOOR_BY_GENOME;
        return refill(self, error);
    }
    bool continues = false;
    if (self->source != &self->joined) {
        spoor_file_list_record(&self->files, self->source);
    }
    self->has_ended = self->next_path == self->settings->paths.count;
    const int status = self->has_ended ? SPOOR_OK : next_source(self, &continues, error);
    *is_complete_out = !continues && builder->contig.name != NULL;
    return status;
}

/* Whether reading ahead can stop. It is asked after each step, before a contig is finished. */
typedef bool stop_condition(const spoor_contig_builder *builder, void *finding);

/* Read the input afresh, or with `settings` changed, for as long as it takes. */
static int read_ahead(const spoor_reader *self, spoor_input_settings settings,
                      stop_condition *is_done, void *finding, spoor_error *error)
{
    const spoor_scope *scope = &self->builder.scope;
    settings.checksums = false;
    spoor_reader *preview = NULL;
    int status = spoor_reader_open(&settings, NULL, &preview, error);
    if (status == SPOOR_OK) {
        preview->builder.scratch = self->builder.scratch;
    }
    if (status == SPOOR_OK && scope->focus != NULL && settings.regions.count > 0) {
        status = spoor_reader_widen(preview, scope->takes_all_contigs, error);
    }
    for (bool done = false; status == SPOOR_OK && !done && !preview->has_ended;) {
        bool is_complete = false;
        status = step(preview, 0, &is_complete, error);
        done = is_done(&preview->builder, finding);
        if (status == SPOOR_OK && is_complete) {
            spoor_contig contig = {0};
            status = spoor_contig_builder_finish(&preview->builder, &contig, &is_complete, error);
            spoor_contig_free(&contig);
        }
    }
    spoor_reader_close(preview);
    return status;
}

static bool has_found_tag(const spoor_contig_builder *builder, void *found)
{
    return *(bool *) found = builder->polarity.num_polarised > 0;
}

static bool may_be_locus(const spoor_contig_builder *builder)
{
    return builder->contig.end == 0 && builder->farthest <= LONGEST_LOCUS &&
           !builder->callable_bases.lists_all_sites;
}

typedef struct {
    size_t count;
    int64_t length; /* 0 once a contig is no locus. */
} loci;

static bool has_found_no_locus(const spoor_contig_builder *builder, void *finding)
{
    loci *found = finding;
    const bool is_locus = may_be_locus(builder);
    *found =
        (loci){builder->contigs.count, is_locus ? SPOOR_MAX(found->length, builder->farthest) : 0};
    return !is_locus;
}

/* RAD loci that were assembled without a genome have no stated length, and would end at their last
 * SNP. Reads are all of one length, so among many loci the farthest SNP shows it. */
static int measure_loci(spoor_reader *self, spoor_error *error)
{
    spoor_contig_builder *builder = &self->builder;
    if (self->has_measured_loci || !builder->tolerates_disorder || !may_be_locus(builder) ||
        self->settings->mask_path != NULL || self->files.has_pipe) {
        return SPOOR_OK;
    }
    self->has_measured_loci = true;
    spoor_input_settings settings = *self->settings;
    settings.regions.count = 0;
    loci found = {0};
    const int status = read_ahead(self, settings, has_found_no_locus, &found, error);
    if (status == SPOOR_OK && found.count >= FEWEST_LOCI && found.length > 0) {
        builder->locus_length = found.length;
        spoor_log_note(self->log,
                       "the %zu contigs look like RAD loci, and are taken to have %" PRId64
                       " bases each (see --length); loci without a SNP are not listed, so a mean "
                       "over these is too high",
                       found.count, found.length);
    }
    return status;
}

/* All contigs must agree on it, whatever their order. A pipe's header is taken at its word. */
static int give_polarity(spoor_reader *self, spoor_contig *contig, spoor_error *error)
{
    spoor_polarity *polarity = &self->builder.polarity;
    if (spoor_polarity_is_in_doubt(polarity)) {
        bool expects_tags = !self->has_ended && self->files.has_pipe;
        if (!self->has_ended && !expects_tags &&
            read_ahead(self, *self->settings, has_found_tag, &expects_tags, error) != SPOOR_OK) {
            return error->status;
        }
        spoor_polarity_settle(polarity, expects_tags);
    }
    contig->polarised = spoor_polarity_holds(polarity);
    return SPOOR_OK;
}

int spoor_reader_next(spoor_reader *reader, unsigned holds, spoor_contig *contig_out,
                      bool *found_out, spoor_error *error)
{
    *found_out = false;
    int status = SPOOR_OK;
    while (status == SPOOR_OK && !*found_out && !reader->has_ended) {
        bool is_complete = false;
        status = step(reader, holds, &is_complete, error);
        if (status == SPOOR_OK && is_complete) {
            status = measure_loci(reader, error);
            status = status ? status
                            : spoor_contig_builder_finish(&reader->builder, contig_out, found_out,
                                                          error);
        }
        if (status == SPOOR_OK && *found_out) {
            status = give_polarity(reader, contig_out, error);
        }
        /* Before the last contig is handed over, so that no work is spent on a run that will fail.
         */
        if (status == SPOOR_OK && reader->has_ended) {
            status = spoor_account_close(&reader->builder, reader->source, error);
        }
    }
    if (status != SPOOR_OK && *found_out) {
        spoor_contig_free(contig_out);
        *found_out = false;
    }
    return status;
}

int spoor_reader_account(const spoor_reader *reader, spoor_table **table_out, spoor_error *error)
{
    return spoor_account_table(&reader->builder, table_out, error);
}

int spoor_log_account(const spoor_log *log, const spoor_reader *reader, spoor_error *error)
{
    spoor_table *account = NULL;
    const int status = spoor_reader_account(reader, &account, error);
    if (status != SPOOR_OK) {
        return status;
    }
    spoor_text line = {0};
    for (size_t row = 0; row < account->num_rows; row++) {
        const spoor_cell *cells = spoor_table_row(account, row);
        if (row < 2 || cells[1].integer > 0) {
            spoor_text_printf(&line, "%s %" PRId64 " %s", row == 0 ? "records:" : ",",
                              cells[1].integer, cells[0].text);
        }
    }
    spoor_log_note(log, "%s", spoor_text_string(&line));
    spoor_text_free(&line);
    spoor_table_free(account);
    return SPOOR_OK;
}

int spoor_reader_inputs(const spoor_reader *reader, spoor_table **table_out, spoor_error *error)
{
    const spoor_table *inputs = reader->files.records;
    spoor_table *table = spoor_table_create(NULL);
    int status = table == NULL ? spoor_no_memory(error) : SPOOR_OK;
    for (size_t column = 0; status == SPOOR_OK && column < inputs->num_columns; column++) {
        if (spoor_table_add_column(table, inputs->columns[column]) < 0) {
            status = spoor_no_memory(error);
        }
    }
    if (status == SPOOR_OK) {
        status = spoor_table_append(table, inputs, 0, inputs->num_rows, error);
    }
    if (status != SPOOR_OK) {
        spoor_table_free(table);
        return status;
    }
    *table_out = table;
    return SPOOR_OK;
}

spoor_input_traits spoor_reader_traits(const spoor_reader *reader)
{
    return spoor_diagnoses_traits(&reader->builder.diagnoses);
}

void spoor_reader_close(spoor_reader *reader)
{
    if (reader == NULL) {
        return;
    }
    free_batches(reader);
    spoor_source_close(&reader->joined);
    spoor_file_list_free(&reader->files);
    spoor_contig_builder_free(&reader->builder);
    spoor_study_design_free(&reader->design);
    for (size_t index = 0; index < reader->num_genealogies; index++) {
        spoor_trees_free(reader->genealogies[index]);
        free(reader->genealogies[index]);
    }
    free(reader->genealogies);
    free(reader);
}
