/* Goes through the files in turn, and hands their batches to the assembly of contigs. */
#include "io/reader.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/parallel.h"
#include "io/input/account.h"
#include "model/trees.h"

struct spoor_reader {
    const spoor_input_settings *settings;
    const spoor_log *log;
    spoor_study_design design;
    spoor_assembly assembly;
    spoor_table *inputs;
    bool has_ended;
    spoor_trees **genealogies; /* Lent to the contigs. */
    size_t num_genealogies;

    size_t next_path;
    spoor_source source;
    spoor_roster roster;
    spoor_batch *batches;
    size_t num_batches, next_batch, next_site;
};

/* Take over the genealogy of a source. One more draw of the contig at hand is chained to that,
 * and has nothing further to read. */
static int keep_genealogy(spoor_reader *self, spoor_error *error)
{
    spoor_source *source = &self->source;
    const int status = spoor_source_adopt_panels(source, &self->roster, error);
    if (status != SPOOR_OK || !SPOOR_RESIZE(self->genealogies, self->num_genealogies + 1)) {
        return status != SPOOR_OK ? status : spoor_no_memory(error);
    }
    source->owns_trees = false;
    spoor_trees *last =
        self->assembly.contig.trees == NULL ? NULL : self->genealogies[self->num_genealogies - 1];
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

static int start_batches(spoor_reader *self, spoor_error *error)
{
    const int status =
        spoor_roster_build(&self->roster, &self->design, &self->source.samples, error);
    if (status != SPOOR_OK) {
        return spoor_fail_within(error, "%s", self->source.stream.name);
    }
    const size_t count = (size_t) spoor_parallel_width();
    if ((self->batches = calloc(count, sizeof(spoor_batch))) == NULL) {
        return spoor_no_memory(error);
    }
    for (; self->num_batches < count; self->num_batches++) {
        self->batches[self->num_batches] =
            spoor_batch_create(&self->roster, self->settings->haploid);
    }
    self->next_batch = count;
    self->source.regions = self->settings->regions.count > 0 ? &self->assembly.scope.regions : NULL;
    return self->source.trees == NULL ? SPOOR_OK : keep_genealogy(self, error);
}

static int open_source(spoor_reader *self, spoor_error *error)
{
    self->source = (spoor_source){.settings = self->settings,
                                  .log = self->log,
                                  .number = self->next_path,
                                  .contigs_before = self->assembly.contigs.count};
    return spoor_source_open(&self->source, self->settings->paths.items[self->next_path++], error);
}

static void close_source(spoor_reader *self)
{
    while (self->num_batches > 0) {
        spoor_batch_free(&self->batches[--self->num_batches]);
    }
    free(self->batches);
    self->batches = NULL;
    spoor_arena_free(&self->roster.arena);
    spoor_source_close(&self->source);
}

static int check_settings(const spoor_input_settings *settings, spoor_error *error)
{
    if (settings->paths.count == 0) {
        return spoor_fail(error, SPOOR_ERR_USAGE, "no input was given");
    }
    if (settings->versus.count > 0 && settings->pop.count == 0) {
        return spoor_fail(error, SPOOR_ERR_USAGE, "--vs needs --pop, the population to contrast");
    }
    for (size_t index = 0; index < settings->paths.count; index++) {
        const char *path = settings->paths.items[index];
        if (strcmp(path, "-") != 0 && access(path, R_OK) != 0) {
            return spoor_fail(error, SPOOR_ERR_IO, "%s: %s", path, strerror(errno));
        }
    }
    return SPOOR_OK;
}

static int start(spoor_reader *self, spoor_error *error)
{
    static const spoor_column columns[] = {{"path", SPOOR_TEXT},
                                           {"format", SPOOR_TEXT},
                                           {"bytes", SPOOR_INTEGER},
                                           {"md5", SPOOR_TEXT},
                                           {0}};
    const spoor_input_settings *settings = self->settings;
    const spoor_source *source = &self->source;
    if ((self->inputs = spoor_table_create(columns)) == NULL) {
        return spoor_no_memory(error);
    }
    if (check_settings(settings, error) || open_source(self, error)) {
        return error->status;
    }
    if (source->traits & SPOOR_COUNTS_ONLY &&
        settings->pop.count + settings->pops_paths.count > 0) {
        return spoor_fail(error, SPOOR_ERR_USAGE,
                          "%s is a count table, which has no samples to "
                          "put in populations",
                          source->stream.name);
    }
    if (spoor_study_design_choose(&self->design, settings, &source->samples, self->log, error) ||
        spoor_scope_open(&self->assembly.scope, settings, source, error) ||
        spoor_polarity_open(&self->assembly.polarity, settings, source, error) ||
        start_batches(self, error)) {
        return error->status;
    }
    if (!(source->traits & SPOOR_COUNTS_ONLY)) {
        spoor_roster_announce(&self->roster, self->log);
    }
    /* A header that lists the contigs spares reading a genome to learn that names do not match. */
    const bool lists_all = settings->paths.count == 1 && !(source->traits & SPOOR_NAMELESS_CONTIGS);
    return lists_all ? spoor_account_check_names(&self->assembly, &source->contigs, error)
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

static int refill(spoor_reader *self, spoor_error *error)
{
    for (size_t index = 0; index < self->num_batches; index++) {
        spoor_batch_clear(&self->batches[index]);
        self->batches[index].wants_genotypes =
            self->source.holds & SPOOR_GENOTYPE_COUNTS ||
            self->assembly.diagnosis.num_sites < SPOOR_SITES_TO_DIAGNOSE;
    }
    self->next_batch = self->next_site = 0;
    const int status =
        self->source.format->read(&self->source, self->batches, self->num_batches, error);
    for (size_t index = 0; index < self->num_batches; index++) {
        self->assembly.zero_depth_calls += self->batches[index].zero_depth_calls;
    }
    spoor_log_progress(self->log, "reading records", spoor_account_total(&self->assembly), 0);
    return status;
}

static int record_input(spoor_reader *self, spoor_error *error)
{
    char md5[SPOOR_MD5_SIZE];
    spoor_cell *row = spoor_table_add_rows(self->inputs, 1);
    if (row == NULL) {
        return spoor_no_memory(error);
    }
    row[0].text = self->settings->paths.items[self->next_path - 1];
    row[1].text = self->source.format->name;
    row[2].integer = (int64_t) spoor_stream_identify(&self->source.stream, md5);
    row[3].text = md5[0] == '\0' ? NULL : spoor_table_intern(self->inputs, md5);
    return SPOOR_OK;
}

/* A later file may lack samples, as that of chromosome Y does, but may not have others. */
static int compare_samples(spoor_reader *self, const spoor_names *before, bool *same_out,
                           spoor_error *error)
{
    const spoor_names *now = &self->source.samples.names;
    size_t num_shared = 0;
    *same_out = now->count == before->count;
    for (size_t sample = 0; sample < now->count; sample++) {
        const int64_t earlier = spoor_names_find(before, now->items[sample]);
        num_shared += earlier >= 0;
        *same_out &= earlier == (int64_t) sample;
    }
    if (num_shared == 0) {
        return spoor_fail(error, SPOOR_ERR_DATA,
                          "%s has other samples than the file before it; files are read as parts "
                          "of one genome, so join populations with bcftools merge and give --pops",
                          self->source.stream.name);
    }
    if (num_shared < now->count || num_shared < before->count) {
        spoor_log_note(self->log,
                       "%s has %zu samples, and the file before it %zu, with %zu in common",
                       self->source.stream.name, now->count, before->count, num_shared);
    }
    return SPOOR_OK;
}

/* Go on to the next file; *continues_out says whether a contig may run on into it. */
static int next_source(spoor_reader *self, bool *continues_out, spoor_error *error)
{
    const unsigned kind = SPOOR_ZERO_IS_ANCESTRAL | SPOOR_COUNTS_ONLY;
    const unsigned traits = self->source.traits;
    spoor_names before = self->source.samples.names;
    self->source.samples.names = (spoor_names){0};
    close_source(self);
    int status = open_source(self, error);
    if (status == SPOOR_OK && (traits ^ self->source.traits) & kind) {
        status = spoor_fail(error, SPOOR_ERR_DATA,
                            "%s is %s, which cannot be mixed with the file before it",
                            self->source.stream.name, self->source.format->name);
    }
    if (status == SPOOR_OK) {
        status = compare_samples(self, &before, continues_out, error);
    }
    spoor_names_free(&before);
    status = status == SPOOR_OK ? start_batches(self, error) : status;
    const bool is_draw = self->source.finished;
    *continues_out &= self->source.trees != NULL ? is_draw : !(traits & SPOOR_NAMELESS_CONTIGS);
    return status;
}

/* Do the next piece of work; *is_complete_out says that the contig at hand can have no more. */
static int step(spoor_reader *self, unsigned holds, bool *is_complete_out, spoor_error *error)
{
    spoor_assembly *assembly = &self->assembly;
    if (self->next_batch < self->num_batches) {
        const spoor_batch *batch = &self->batches[self->next_batch];
        if (self->next_site == batch->num_sites) {
            self->next_batch++;
            self->next_site = 0;
            return SPOOR_OK;
        }
        if (assembly->contig.name == NULL) {
            return spoor_assembly_start(assembly, &self->source, batch,
                                        &batch->sites[self->next_site], holds, error);
        }
        const int status =
            spoor_assembly_add(assembly, &self->source, batch, &self->next_site, error);
        *is_complete_out = self->next_site < batch->num_sites;
        return status;
    }
    if (!self->source.finished) {
        self->source.holds = holds;
        return refill(self, error);
    }
    bool continues = false;
    int status = record_input(self, error);
    self->has_ended = self->next_path == self->settings->paths.count;
    if (status == SPOOR_OK && !self->has_ended) {
        status = next_source(self, &continues, error);
    }
    *is_complete_out = !continues && assembly->contig.name != NULL;
    return status;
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
            status = spoor_assembly_finish(&reader->assembly, contig_out, found_out, error);
        }
        /* Before the last contig is handed over, so that no work is spent on a doomed run. */
        if (status == SPOOR_OK && reader->has_ended) {
            status = spoor_account_close(&reader->assembly, &reader->source, error);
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
    return spoor_account_table(&reader->assembly, table_out, error);
}

int spoor_reader_inputs(const spoor_reader *reader, spoor_table **table_out, spoor_error *error)
{
    spoor_table *table = spoor_table_create(NULL);
    int status = table == NULL ? spoor_no_memory(error) : SPOOR_OK;
    for (size_t column = 0; status == SPOOR_OK && column < reader->inputs->num_columns; column++) {
        if (spoor_table_add_column(table, reader->inputs->columns[column]) < 0) {
            status = spoor_no_memory(error);
        }
    }
    if (status == SPOOR_OK) {
        status = spoor_table_append(table, reader->inputs, 0, reader->inputs->num_rows, error);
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
    return spoor_diagnosis_traits(&reader->assembly.diagnosis);
}

void spoor_reader_close(spoor_reader *reader)
{
    if (reader == NULL) {
        return;
    }
    close_source(reader);
    spoor_assembly_free(&reader->assembly);
    spoor_study_design_free(&reader->design);
    spoor_table_free(reader->inputs);
    for (size_t index = 0; index < reader->num_genealogies; index++) {
        spoor_trees_free(reader->genealogies[index]);
        free(reader->genealogies[index]);
    }
    free(reader->genealogies);
    free(reader);
}
