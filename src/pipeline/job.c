#include "pipeline/job.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/parallel.h"
#include "base/text.h"
#include "model/grid.h"
#include "model/naming.h"
#include "pipeline/contrast.h"

/* Small contigs are gathered up to these sizes and scored side by side. */
enum {
    BATCH_CONTIGS = 256,
    BATCH_BYTES = 4 << 20
};

/* The method on one population, or on one contrast. */
typedef struct {
    spoor_contrast contrast;
    spoor_study study;
    spoor_tally tally;
    spoor_plan plan;
    spoor_table *rows; /* The plan's columns, then `chrom`. */
    const char *names[SPOOR_MOST_CONTRASTED];
} run;

typedef struct {
    const spoor_job *job;
    const spoor_input_settings *input; /* As the reader applies them. */
    run *runs;
    size_t num_runs;
    spoor_contig *waiting; /* Read and not yet scored. */
    size_t num_waiting, waiting_capacity, waiting_bytes;
    const spoor_file *unmet_positions; /* Those of --at, until a contig of theirs is read. */
    const char *first_name;
    spoor_table **scored; /* By worker. */
    spoor_arena arena;
} driver;

int spoor_job_create(const char *method, spoor_job **job_out, spoor_error *error)
{
    spoor_job *job = calloc(1, sizeof(*job));
    const int status =
        job == NULL ? spoor_no_memory(error) : spoor_setup_init(&job->setup, method, error);
    if (status != SPOOR_OK) {
        spoor_job_free(job);
        return status;
    }
    job->seed = 1;
    spoor_options_reset((spoor_option_set){spoor_input_options, &job->input});
    *job_out = job;
    return SPOOR_OK;
}

int spoor_job_set(spoor_job *job, const char *option, const char *value, spoor_error *error)
{
    const spoor_option_set sets[] = {spoor_setup_options(&job->setup),
                                     {spoor_input_options, &job->input}};
    return spoor_options_assign(sets, SPOOR_COUNT(sets), option, value, &job->setup.arena, error);
}

int spoor_job_add_input(spoor_job *job, const char *path, spoor_error *error)
{
    return spoor_strings_add(&job->input.paths, path, &job->setup.arena) ? SPOOR_OK
                                                                         : spoor_no_memory(error);
}

void spoor_job_free(spoor_job *job)
{
    if (job != NULL) {
        spoor_setup_free(&job->setup);
        free(job);
    }
}

static int start_runs(driver *self, const spoor_contig *contig, spoor_error *error)
{
    const spoor_setup *setup = &self->job->setup;
    spoor_contrast *contrasts = NULL;
    size_t count = 0;
    int status = spoor_contrasts_list(self->input, contig, spoor_setup_width(setup),
                                      setup->needs & SPOOR_SYMMETRIC, &contrasts, &count, error);
    self->runs = SPOOR_NEW(&self->arena, run, count);
    self->scored = SPOOR_NEW(&self->arena, spoor_table *, spoor_parallel_width());
    for (; !self->arena.failed && self->num_runs < count; self->num_runs++) {
        run *current = &self->runs[self->num_runs];
        current->contrast = contrasts[self->num_runs];
        spoor_panel panels[SPOOR_MOST_CONTRASTED];
        const spoor_contig view = spoor_contrast_view(&current->contrast, contig, panels);
        current->study = spoor_study_of(&view, &current->tally, self->job->seed);
        for (size_t place = 0; place < view.num_panels && panels[place].name != NULL; place++) {
            current->names[place] = spoor_arena_copy_text(&self->arena, panels[place].name);
        }
    }
    free(contrasts);
    self->first_name = spoor_arena_copy_text(&self->arena, contig->name);
    const spoor_option_set options = spoor_setup_options(setup);
    const spoor_file *at = spoor_options_find(&options, 1, "at").field;
    if (at != NULL && at->content != NULL && spoor_table_num_rows(at->content) > 0 &&
        spoor_table_text(at->content, 0, 0) != NULL) {
        self->unmet_positions = at;
    }
    return self->arena.failed ? spoor_no_memory(error) : status;
}

/* Take a contig from the reader: check it, tally it and keep it for scoring. */
static int receive(driver *self, spoor_contig *contig, spoor_error *error)
{
    const spoor_setup *setup = &self->job->setup;
    int status = self->runs == NULL ? start_runs(self, contig, error) : SPOOR_OK;
    for (size_t index = 0; status == SPOOR_OK && index < self->num_runs; index++) {
        run *current = &self->runs[index];
        spoor_panel panels[SPOOR_MOST_CONTRASTED];
        const spoor_contig view = spoor_contrast_view(&current->contrast, contig, panels);
        const spoor_study study = spoor_study_of(&view, NULL, 0);
        current->study.phased &= study.phased;
        status = spoor_setup_admit(setup, &study, error);
        if (status == SPOOR_OK && (setup->needs & SPOOR_NEEDS_TALLY)) {
            status = spoor_tally_add_contig(&current->tally, &view, error);
        }
        self->waiting_bytes += contig->num_sites * (32 + 16 * panels[0].words_per_site);
    }
    if (self->unmet_positions != NULL) {
        const spoor_table *listed = self->unmet_positions->content;
        if (spoor_names_find(&listed->texts, spoor_grid_name_in(listed, contig)) >= 0) {
            self->unmet_positions = NULL;
        }
    }
    if (status != SPOOR_OK || setup->method->score == NULL) {
        return status;
    }
    if (!SPOOR_RESERVE(self->waiting, self->waiting_capacity, self->num_waiting + 1)) {
        return spoor_no_memory(error);
    }
    self->waiting[self->num_waiting++] = *contig;
    *contig = (spoor_contig){0};
    return SPOOR_OK;
}

static int prepare_run(const driver *self, run *current, spoor_error *error)
{
    const spoor_setup *setup = &self->job->setup;
    const int status = spoor_plan_prepare(&current->plan, setup, &current->study, error);
    if (status != SPOOR_OK) {
        return self->num_runs > 1 ? spoor_fail_within(error, "%s", current->names[0]) : status;
    }
    current->rows = spoor_plan_table(&current->plan);
    if (current->rows == NULL ||
        (setup->method->score != NULL &&
         spoor_table_add_column(current->rows, (spoor_column){"chrom", SPOOR_TEXT}) < 0)) {
        return spoor_no_memory(error);
    }
    spoor_table_copy_notes(current->rows, current->plan.columns);
    return SPOOR_OK;
}

static int score_one(void *context, size_t index, int worker, spoor_error *error)
{
    const driver *self = context;
    const run *current = &self->runs[index % self->num_runs];
    spoor_panel panels[SPOOR_MOST_CONTRASTED];
    spoor_contig view =
        spoor_contrast_view(&current->contrast, &self->waiting[index / self->num_runs], panels);
    view.expendable = self->num_runs == 1;
    spoor_table_free(self->scored[worker]);
    self->scored[worker] = NULL;
    return spoor_plan_score(&current->plan, &view, &self->scored[worker], error);
}

static int collect_one(void *context, size_t index, int worker, spoor_error *error)
{
    const driver *self = context;
    run *current = &self->runs[index % self->num_runs];
    const size_t first = current->rows->num_rows;
    int status = spoor_table_absorb(current->rows, self->scored[worker], error);
    if (status == SPOOR_OK) {
        status = spoor_table_fill_text(current->rows, "chrom", first,
                                       self->waiting[index / self->num_runs].name, error);
    }
    spoor_log_progress(self->job->log, "scoring", index + 1, self->num_waiting * self->num_runs);
    return status;
}

static void drop_waiting(driver *self)
{
    while (self->num_waiting > 0) {
        spoor_contig_free(&self->waiting[--self->num_waiting]);
    }
    self->waiting_bytes = 0;
}

static int score_waiting(driver *self, spoor_error *error)
{
    int status = SPOOR_OK;
    for (size_t index = 0; status == SPOOR_OK && index < self->num_runs; index++) {
        if (self->runs[index].rows == NULL) {
            status = prepare_run(self, &self->runs[index], error);
        }
    }
    if (status == SPOOR_OK) {
        const size_t count = self->num_waiting * self->num_runs;
        status = spoor_parallel_outer(count, score_one, collect_one, self, error);
    }
    drop_waiting(self);
    return status;
}

static int read_and_score(driver *self, spoor_reader *reader, spoor_error *error)
{
    const unsigned needs = self->job->setup.needs;
    const unsigned holds = needs & (SPOOR_HAPLOTYPES | SPOOR_GENOTYPE_COUNTS);
    int status = SPOOR_OK;
    for (bool found = true; status == SPOOR_OK && found;) {
        spoor_contig contig = {0};
        status = spoor_reader_next(reader, holds, &contig, &found, error);
        /* Its genealogy, if it has one, lasts only until the next is read. */
        const bool fleeting = contig.trees != NULL;
        if (status == SPOOR_OK && found) {
            status = receive(self, &contig, error);
        }
        spoor_contig_free(&contig);
        const bool full =
            fleeting || self->num_waiting >= BATCH_CONTIGS || self->waiting_bytes >= BATCH_BYTES;
        if (status == SPOOR_OK && (!found || (full && !(needs & SPOOR_NEEDS_TALLY)))) {
            status = score_waiting(self, error);
        }
    }
    if (status == SPOOR_OK && self->runs == NULL) {
        status = spoor_fail(error, SPOOR_ERR_DATA, "the input has no sites");
    }
    if (status == SPOOR_OK && self->unmet_positions != NULL) {
        status = spoor_fail_unshared_contigs(self->unmet_positions->path,
                                             spoor_table_text(self->unmet_positions->content, 0, 0),
                                             self->first_name, error);
    }
    return status;
}

/* With several runs, each row says whose it is. */
static int label_run(const run *current, spoor_error *error)
{
    static const char *const labels[SPOOR_MOST_CONTRASTED] = {"population", "versus", "third"};
    int status = SPOOR_OK;
    for (size_t place = 0; status == SPOOR_OK && place < current->contrast.width; place++) {
        status =
            spoor_table_add_column(current->rows, (spoor_column){labels[place], SPOOR_TEXT}) < 0
                ? spoor_no_memory(error)
                : spoor_table_fill_text(current->rows, labels[place], 0, current->names[place],
                                        error);
    }
    return status;
}

/* Finish each run, and join them all in the first one's table. */
static int join_runs(driver *self, spoor_error *error)
{
    spoor_table *joined = self->runs[0].rows;
    int status = SPOOR_OK;
    for (size_t index = 0; status == SPOOR_OK && index < self->num_runs; index++) {
        const run *current = &self->runs[index];
        status = spoor_plan_finish(&current->plan, current->rows, error);
        if (status == SPOOR_OK && self->num_runs > 1) {
            status = label_run(current, error);
        }
        if (status == SPOOR_OK && index > 0) {
            spoor_table_copy_notes(joined, current->rows);
            status = spoor_table_append(joined, current->rows, 0, current->rows->num_rows, error);
        }
    }
    spoor_table_move_first(joined, "chrom");
    return status;
}

static void free_driver(driver *self)
{
    drop_waiting(self);
    free(self->waiting);
    for (int worker = 0; self->scored != NULL && worker < spoor_parallel_width(); worker++) {
        spoor_table_free(self->scored[worker]);
    }
    for (size_t index = 0; index < self->num_runs; index++) {
        spoor_plan_free(&self->runs[index].plan);
        spoor_tally_free(&self->runs[index].tally);
        spoor_table_free(self->runs[index].rows);
    }
    spoor_arena_free(&self->arena);
}

int spoor_job_run(spoor_job *job, spoor_table **table_out, spoor_error *error)
{
    if (job->input.paths.count == 0) {
        return spoor_fail(error, SPOOR_ERR_USAGE, "no input was given");
    }
    driver self = {.job = job};
    spoor_reader *reader = NULL;
    int status = spoor_reader_open(&job->input, job->log, &reader, error);
    if (status != SPOOR_OK) {
        return status;
    }
    self.input = spoor_reader_settings(reader);
    const size_t offer = spoor_contrast_offer(self.input, spoor_reader_num_panels(reader));
    status = spoor_setup_check(&job->setup, offer, error);
    status = status == SPOOR_OK ? read_and_score(&self, reader, error) : status;
    status = status == SPOOR_OK ? spoor_log_account(job->log, reader, error) : status;
    status = status == SPOOR_OK ? join_runs(&self, error) : status;
    if (status == SPOOR_OK) {
        *table_out = self.runs[0].rows;
        self.runs[0].rows = NULL;
    }
    free_driver(&self);
    spoor_reader_close(reader);
    return status;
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
