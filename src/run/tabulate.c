#include "run/tabulate.h"

#include <libgen.h>
#include <stdlib.h>

#include "base/numeric.h"
#include "base/parallel.h"
#include "ingest/contig_match.h"
#include "ingest/pseudo_haploid.h"
#include "run/scoring.h"
#include "run/trios.h"
#include "store/contig_store.h"

enum {
    /* Small contigs are gathered up to these sizes and scored side by side. */
    BATCH_CONTIGS = 256,
    BATCH_BYTES = 4 << 20,
    WRITTEN_BYTES = 1 << 20 /* Of rows, at a time. */
};

/* With several runs, each row says whose it is. */
static const spoor_column label_columns[SPOOR_MOST_CONTRASTED] = {
    {"population", SPOOR_TEXT}, {"versus", SPOOR_TEXT}, {"third", SPOOR_TEXT}};

/* What a run is prepared from. */
typedef struct {
    const char *names[SPOOR_MOST_VIEWED]; /* Of its populations. */
    spoor_study study;
    spoor_sfs sfs;
    spoor_plan plan;
} run_basis;

typedef struct {
    const spoor_tabulation *request;
    const spoor_setup *setup;
    spoor_input_settings input; /* With any outgroup among its populations. */
    spoor_reader *reader;
    spoor_runner runner;
    spoor_scoring scoring;
    run_basis *bases; /* By run. */
    spoor_contig_store waiting;
    spoor_count_priors priors; /* With reads, of the waiting contigs, which are then all. */
    size_t waiting_bytes;      /* Since they were last scored or spilled. */
    /* If --at names contigs: those, and the ones read so far. */
    spoor_names listed, contigs;
    spoor_contig_matcher positions;
    bool is_widened; /* The reader goes beyond --region. */
    /* The calls are known to be pseudo-haploid; and that was found after some were scored. */
    bool is_pseudo_haploid, must_start_again;
    spoor_table *table;
    spoor_table_writer *writer;
    spoor_arena arena;
} tabulator;

static int list_runs(tabulator *self, const spoor_contig *contig, spoor_error *error)
{
    const spoor_setup *setup = self->setup;
    spoor_contrast *contrasts = NULL;
    size_t count = 0;
    const int status =
        setup->needs & SPOOR_NEEDS_TRIO
            ? spoor_trios_list(self->request->input, contig, &contrasts, &count, error)
            : spoor_contrasts_list(spoor_reader_settings(self->reader), contig,
                                   spoor_setup_width(setup), setup->needs & SPOOR_SYMMETRIC,
                                   &contrasts, &count, error);
    self->scoring.runs = SPOOR_NEW(&self->arena, spoor_run, count);
    self->bases = SPOOR_NEW(&self->arena, run_basis, count);
    for (size_t index = 0; !self->arena.failed && index < count; index++) {
        run_basis *basis = &self->bases[index];
        spoor_score_bins *bins = setup->method->standardisation.raw != NULL
                                     ? SPOOR_NEW(&self->arena, spoor_score_bins, 1)
                                     : NULL;
        self->scoring.runs[self->scoring.num_runs++] =
            (spoor_run){&basis->plan, bins, contrasts[index]};
        spoor_panel panels[SPOOR_MOST_VIEWED];
        const spoor_contig view = spoor_contrast_view(&contrasts[index], contig, panels);
        basis->study = spoor_study_of(&view, &basis->sfs, self->request->seed);
        for (size_t place = 0; place < view.num_panels && panels[place].name != NULL; place++) {
            basis->names[place] = spoor_arena_copy_text(&self->arena, panels[place].name);
        }
    }
    free(contrasts);
    return self->arena.failed ? spoor_no_memory(error) : status;
}

static int list_contigs_of_positions(tabulator *self, spoor_error *error)
{
    const spoor_option_set options = spoor_setup_options(self->setup);
    const spoor_file *at = spoor_options_find(&options, 1, "at").field;
    const spoor_table *table = at == NULL ? NULL : at->content;
    if (table == NULL || spoor_table_text(table, 0, 0) == NULL) {
        return SPOOR_OK;
    }
    for (size_t row = 0; row < table->num_rows; row++) {
        if (spoor_names_add(&self->listed, spoor_table_text(table, row, 0)) < 0) {
            return spoor_no_memory(error);
        }
    }
    return spoor_contig_matcher_open(&self->positions, at->path, &self->listed, &self->contigs,
                                     error);
}

/* Roughly what a contig and its rows take. */
static size_t weigh(const tabulator *self, const spoor_contig *contig)
{
    size_t bytes = contig->num_sites * spoor_cells_bytes(&contig->data);
    for (size_t run = 0; run < self->scoring.num_runs; run++) {
        const size_t focal = self->scoring.runs[run].contrast.panels[0];
        bytes += contig->num_sites * (32 + 16 * contig->panels[focal].words_per_site);
    }
    return bytes;
}

static bool has_reads(const tabulator *self)
{
    return spoor_has_reads(spoor_reader_data(self->reader).kind);
}

/* A method that needs the genome's spectrum can score nothing until all is read. */
static bool waits_for_all(const tabulator *self)
{
    return self->setup->needs & SPOOR_NEEDS_SFS || has_reads(self);
}

static bool has_no_rows(const tabulator *self, const spoor_contig *contig)
{
    const spoor_method *method = self->setup->method;
    return method->score == NULL || (contig->focus != NULL && contig->focus->count == 0 &&
                                     method->standardisation.raw == NULL);
}

/* Earlier contigs were taken for haplotypes only for want of evidence. */
static int follow_pseudo_haploids(tabulator *self, const spoor_contig *contig, spoor_error *error)
{
    if (!contig->pseudo_haploid || self->is_pseudo_haploid) {
        return SPOOR_OK;
    }
    self->is_pseudo_haploid = true;
    spoor_take_as_pseudo_haploid(self->waiting.contigs, self->waiting.count);
    if (self->bases->plan.setup == NULL) {
        return SPOOR_OK;
    }
    self->must_start_again = !spoor_reader_has_pipe(self->reader);
    return spoor_fail(error, SPOOR_ERR_UNSUITED,
                      "contig %s shows " SPOOR_PSEUDO_HAPLOID_CALLS
                      ", but earlier ones were scored as haplotypes; give a file, not a pipe",
                      contig->name);
}

/* Take a contig from the reader: check it, add it to the spectra and keep it for scoring. */
static int receive(tabulator *self, spoor_contig *contig, spoor_error *error)
{
    const spoor_setup *setup = self->setup;
    int status = self->bases == NULL ? list_runs(self, contig, error) : SPOOR_OK;
    for (size_t run = 0; status == SPOOR_OK && run < self->scoring.num_runs; run++) {
        spoor_panel panels[SPOOR_MOST_VIEWED];
        const spoor_contig view =
            spoor_contrast_view(&self->scoring.runs[run].contrast, contig, panels);
        const spoor_study study = spoor_study_of(&view, NULL, 0);
        self->bases[run].study.phased &= study.phased;
        self->bases[run].study.pseudo_haploid |= study.pseudo_haploid;
        status = spoor_setup_admit(setup, &study, error);
        if (status == SPOOR_OK && (setup->needs & SPOOR_NEEDS_SFS) && !has_reads(self)) {
            status = spoor_sfs_add_contig(&self->bases[run].sfs, &view, error);
        }
    }
    status = status ? status : follow_pseudo_haploids(self, contig, error);
    if (status == SPOOR_OK && self->positions.contigs != NULL) {
        spoor_contig_matcher_match(&self->positions, contig->name, contig->nameless);
        status =
            spoor_names_add(&self->contigs, contig->name) < 0 ? spoor_no_memory(error) : status;
    }
    if (status != SPOOR_OK || (has_no_rows(self, contig) && !has_reads(self))) {
        return status;
    }
    if (waits_for_all(self) && self->waiting_bytes >= BATCH_BYTES) {
        status = spoor_contig_store_spill(&self->waiting, error);
        self->waiting_bytes = 0;
    }
    self->waiting_bytes += weigh(self, contig);
    return status ? status : spoor_contig_store_hold(&self->waiting, contig, error);
}

static int fit_priors(tabulator *self, size_t run, spoor_error *error)
{
    run_basis *basis = &self->bases[run];
    self->priors.contigs = self->waiting.contigs;
    self->priors.num_contigs = self->waiting.count;
    spoor_panel panels[SPOOR_MOST_VIEWED];
    const spoor_contig view =
        spoor_contrast_view(&self->scoring.runs[run].contrast, self->waiting.contigs, panels);
    spoor_count_prior *focal = NULL;
    /* A method that reports on the spectrum alone gets that of every site. */
    const bool failed = (self->setup->method->score == NULL &&
                         (spoor_count_prior_of(&self->priors, panels, &focal, error) ||
                          spoor_count_prior_tally(&self->priors, focal, error))) ||
                        spoor_study_add_priors(&basis->study, &view, &self->priors, error) ||
                        spoor_sfs_add_expected(&basis->sfs, basis->study.priors[0], error);
    return failed ? error->status : SPOOR_OK;
}

static int prepare_runs(tabulator *self, spoor_error *error)
{
    const size_t count = self->scoring.num_runs;
    for (run_basis *basis = self->bases; basis < self->bases + count; basis++) {
        if ((has_reads(self) && fit_priors(self, (size_t) (basis - self->bases), error)) ||
            spoor_plan_prepare(&basis->plan, self->setup, &basis->study, error)) {
            return count > 1 ? spoor_fail_within(error, "%s", basis->names[0]) : error->status;
        }
    }
    return spoor_scoring_start(&self->scoring, error);
}

/* Score some of the waiting contigs, from *next on. One that fills a batch has it to itself. */
static int score_batch(tabulator *self, size_t *next, spoor_error *error)
{
    const size_t most_bytes = BATCH_BYTES * (size_t) spoor_parallel_width();
    const size_t first = *next;
    if (has_no_rows(self, &self->waiting.contigs[first])) {
        ++*next;
        return SPOOR_OK;
    }
    const size_t most = SPOOR_MIN(BATCH_CONTIGS, self->waiting.count - first);
    spoor_contig *contigs = malloc(most * sizeof(*contigs));
    spoor_contig_source batch = {.contigs = contigs};
    for (size_t bytes = 0; contigs != NULL && batch.count < most; batch.count++) {
        spoor_contig *contig = &contigs[batch.count];
        *contig = self->waiting.contigs[first + batch.count];
        bytes += weigh(self, contig);
        if (batch.count > 0 && (bytes > most_bytes || has_no_rows(self, contig))) {
            break;
        }
        contig->name = spoor_arena_copy_text(&self->arena, contig->name); /* Its rows outlive it. */
    }
    const int status = contigs == NULL || self->arena.failed
                           ? spoor_no_memory(error)
                           : spoor_score(&self->scoring, &batch, error);
    free(contigs);
    *next += batch.count;
    spoor_contig_store_release(&self->waiting, first, *next);
    spoor_log_progress(self->request->log, "scoring", *next, self->waiting.count);
    return status;
}

static int score_waiting(tabulator *self, spoor_error *error)
{
    int status = spoor_contig_store_seal(&self->waiting, error);
    status = status || self->bases->plan.setup != NULL ? status : prepare_runs(self, error);
    for (size_t next = 0; status == SPOOR_OK && next < self->waiting.count;) {
        status = score_batch(self, &next, error);
    }
    spoor_contig_store_free(&self->waiting);
    self->waiting.directory = self->runner.directory;
    self->waiting_bytes = 0;
    return status;
}

static int read_and_score(tabulator *self, spoor_error *error)
{
    const unsigned holds = has_reads(self)
                               ? SPOOR_CELLS_OF_READS
                               : self->setup->needs & (SPOOR_HAPLOTYPES | SPOOR_GENOTYPE_COUNTS);
    int status = SPOOR_OK;
    for (bool found = true; status == SPOOR_OK && found;) {
        spoor_contig contig = {0};
        status = spoor_reader_next(self->reader, holds, &contig, &found, error);
        status = status || !found ? status : receive(self, &contig, error);
        spoor_contig_free(&contig);
        if (status == SPOOR_OK && self->bases == NULL) {
            return spoor_fail(error, SPOOR_ERR_DATA, "the input has no sites");
        }
        const bool is_full =
            self->waiting.count >= BATCH_CONTIGS || self->waiting_bytes >= BATCH_BYTES;
        if (status == SPOOR_OK && (!found || (is_full && !waits_for_all(self)))) {
            status = score_waiting(self, error);
        }
    }
    return status;
}

static int widen(tabulator *self, spoor_error *error)
{
    const spoor_tabulation *request = self->request;
    const bool to_all = self->setup->needs & SPOOR_NEEDS_WHOLE_INPUT;
    self->is_widened = request->input->regions.count > 0 && !request->region_only &&
                       (to_all || self->setup->needs & SPOOR_NEEDS_WHOLE_CONTIG);
    if (self->is_widened && to_all) {
        spoor_log_note(request->log,
                       "reading beyond --region for its background; see --region-only");
    }
    return self->is_widened ? spoor_reader_widen(self->reader, to_all, error) : SPOOR_OK;
}

static int check_wanted_rows(const tabulator *self, spoor_error *error)
{
    if (spoor_contig_matcher_check(&self->positions, &self->contigs, error)) {
        return error->status;
    }
    if (self->request->input->regions.count == 0) {
        spoor_contig_matcher_report(&self->positions, self->request->log);
    }
    size_t num_rows = 0;
    for (size_t run = 0; run < self->scoring.num_runs; run++) {
        num_rows += self->scoring.runs[run].counts.num_rows;
    }
    return num_rows > 0 || !self->is_widened
               ? SPOOR_OK
               : spoor_fail(error, SPOOR_ERR_DATA,
                            "%s has no SNP, window or test position to score in the region",
                            self->setup->method->name);
}

static size_t count_labels(const tabulator *self)
{
    return self->scoring.num_runs > 1 ? spoor_setup_width(self->setup) : 0;
}

/* Runs may differ in their columns, as when only some populations are phased. */
static bool add_new_columns(spoor_table *table, const spoor_column *columns, size_t count)
{
    for (const spoor_column *column = columns; column < columns + count; column++) {
        if (spoor_table_find(table, column->name) < 0 &&
            spoor_table_add_column(table, *column) < 0) {
            return false;
        }
    }
    return true;
}

/* Give the method its last word on each run, and make the empty table that joins them. */
static int start_table(tabulator *self, spoor_error *error)
{
    const spoor_method *method = self->setup->method;
    spoor_table *table = self->table = spoor_table_create(NULL);
    bool made = table != NULL;
    for (size_t index = 0; made && index < self->scoring.num_runs; index++) {
        const spoor_run *run = &self->scoring.runs[index];
        spoor_table *held = run->waiting.held;
        if ((method->conclude && method->conclude(run->plan->state, &run->counts, held, error)) ||
            (method->finish && method->finish(run->plan->state, held, error))) {
            return error->status;
        }
        spoor_table_copy_notes(table, held);
        made = !held->lost_text && add_new_columns(table, held->columns, held->num_columns);
    }
    if (!made || !add_new_columns(table, label_columns, count_labels(self))) {
        return spoor_no_memory(error);
    }
    spoor_table_move_first(table, "chrom");
    for (size_t note = 0; note < table->notes.count; note++) {
        spoor_log_note(self->request->log, "%s", table->notes.items[note]);
    }
    return SPOOR_OK;
}

static int add_rows(void *context, size_t run, size_t piece, const spoor_table *rows,
                    spoor_error *error)
{
    (void) piece;
    const tabulator *self = context;
    spoor_table *table = self->table;
    const size_t first = table->num_rows;
    int status = spoor_table_append(table, rows, 0, rows->num_rows, error);
    for (size_t place = 0; status == SPOOR_OK && place < count_labels(self); place++) {
        status = spoor_table_fill_text(table, label_columns[place].name, first,
                                       self->bases[run].names[place], error);
    }
    if (status == SPOOR_OK && self->writer != NULL &&
        table->num_rows * table->num_columns * sizeof(spoor_cell) >= WRITTEN_BYTES) {
        status = spoor_table_writer_add(self->writer, table, error);
        table->num_rows = 0;
    }
    return status;
}

static int open_input(tabulator *self, spoor_error *error)
{
    const spoor_tabulation *request = self->request;
    const spoor_option_set options = spoor_setup_options(request->setup);
    const char *const *outgroup = spoor_options_find(&options, 1, "outgroup").field;
    spoor_input_settings input = *request->input;
    input.takes_reads = request->setup->method->needs & SPOOR_TAKES_READS;
    /* Where the result will fit, so will its working data. */
    const char *draft = self->writer == NULL ? NULL : self->writer->output.draft_path;
    self->runner.directory = self->waiting.directory =
        draft == NULL ? NULL : dirname(spoor_arena_copy_text(&self->arena, draft));
    if (spoor_input_with_outgroup(&input, outgroup == NULL ? NULL : *outgroup, &self->arena,
                                  &self->input, error) ||
        spoor_reader_open(&self->input, request->log, &self->reader, error)) {
        return error->status;
    }
    spoor_reader_use_scratch(self->reader, spoor_scratch_in(self->runner.directory));
    if (self->is_pseudo_haploid) {
        spoor_reader_expect_pseudo_haploids(self->reader);
        return SPOOR_OK; /* The first reading has checked the setup. */
    }
    const size_t offer = spoor_contrast_offer(spoor_reader_settings(self->reader),
                                              spoor_reader_num_panels(self->reader));
    return spoor_setup_check(request->setup, offer, error);
}

/* Frees all but the table. */
static int tabulate(tabulator *self, spoor_error *error)
{
    self->scoring =
        (spoor_scoring){&self->runner, .as_table = true, .take = add_rows, .context = self};
    bool failed = open_input(self, error) || widen(self, error) ||
                  list_contigs_of_positions(self, error) || read_and_score(self, error) ||
                  check_wanted_rows(self, error) ||
                  spoor_log_account(self->request->log, self->reader, error);
    spoor_contig_store_free(&self->waiting);
    spoor_reader_close(self->reader);
    failed = failed || spoor_scoring_settle(&self->scoring, error) || start_table(self, error) ||
             spoor_scoring_deliver(&self->scoring, error) ||
             (self->writer != NULL && spoor_table_writer_add(self->writer, self->table, error));
    spoor_scoring_free(&self->scoring);
    for (size_t run = 0; run < self->scoring.num_runs; run++) {
        spoor_plan_free(&self->bases[run].plan);
        spoor_sfs_free(&self->bases[run].sfs);
    }
    spoor_arena_free(&self->priors.arena);
    spoor_contig_matcher_free(&self->positions);
    spoor_names_free(&self->listed);
    spoor_names_free(&self->contigs);
    spoor_arena_free(&self->arena);
    return failed ? error->status : SPOOR_OK;
}

int spoor_tabulate(const spoor_tabulation *request, spoor_table_writer *writer,
                   spoor_table **table_out, spoor_error *error)
{
    tabulator self = {request, request->setup, .writer = writer};
    int status = tabulate(&self, error);
    if (self.must_start_again) {
        self = (tabulator){request, request->setup, .is_pseudo_haploid = true, .writer = writer};
        status = tabulate(&self, error);
    }
    *table_out = self.table;
    return status;
}
