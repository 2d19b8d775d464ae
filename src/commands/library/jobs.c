/* The public functions of jobs; include/spoor/spoor.h describes them. */
#include "commands/library/jobs.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <omp.h>

#include "base/host.h"
#include "base/parallel.h"
#include "io/input/options.h"
#include "io/table_file.h"
#include "store/spool.h"

int spoor_job_create(const char *command, spoor_job **job_out, spoor_error *error)
{
    spoor_command found;
    bool exists = true;
    for (size_t index = 0;
         (exists = spoor_command_at(index, &found)) && strcmp(found.name, command) != 0;) {
        index++;
    }
    if (!exists) {
        return spoor_fail(error, SPOOR_ERR_USAGE, "there is no command '%s'", command);
    }
    spoor_job *job = calloc(1, sizeof(spoor_library_job));
    if (job == NULL) {
        return spoor_no_memory(error);
    }
    const locale_t hosts = spoor_host_enter();
    spoor_job_open(job, &found, error);
    spoor_host_leave(hosts);
    /* The words are kept as for a command line, so that a scan's record can repeat it. */
    spoor_strings_add(&job->words, "spoor", &job->arena);
    for (char *rest = spoor_arena_copy_text(&job->arena, command); rest != NULL;) {
        spoor_strings_add(&job->words, strsep(&rest, " "), &job->arena);
    }
    if (job->arena.failed) {
        spoor_job_free(job);
        return spoor_no_memory(error);
    }
    *job_out = job;
    return SPOOR_OK;
}

int spoor_job_set(spoor_job *job, const char *option, const char *value, spoor_error *error)
{
    const locale_t hosts = spoor_host_enter();
    const int status =
        spoor_options_assign(job->sets, job->num_sets, option, value, &job->arena, error);
    spoor_host_leave(hosts);
    if (status != SPOOR_OK) {
        return status;
    }
    spoor_text word = {0};
    spoor_text_printf(&word, "--%s%s%s",
                      spoor_options_find(job->sets, job->num_sets, option).option->name,
                      value != NULL ? "=" : "", value != NULL ? value : "");
    const bool added = !word.failed && spoor_strings_add(&job->words, word.data, &job->arena);
    spoor_text_free(&word);
    return added ? SPOOR_OK : spoor_no_memory(error);
}

int spoor_job_add_input(spoor_job *job, const char *path, spoor_error *error)
{
    return spoor_strings_add(&job->operands, path, &job->arena) &&
                   spoor_strings_add(&job->words, path, &job->arena)
               ? SPOOR_OK
               : spoor_no_memory(error);
}

int spoor_job_add_arrays(spoor_job *job, const spoor_arrays *arrays, spoor_error *error)
{
    spoor_named_arrays *named = SPOOR_NEW(&job->arena, spoor_named_arrays, 1);
    if (named == NULL) {
        return spoor_no_memory(error);
    }
    *named = (spoor_named_arrays){*arrays, job->arrays};
    snprintf(named->name, sizeof(named->name), "<arrays %zu>", job->operands.count + 1);
    job->arrays = named;
    return spoor_job_add_input(job, named->name, error);
}

int spoor_job_keep(spoor_job *job, const char *option, spoor_error *error)
{
    const spoor_option *found = spoor_options_find(job->sets, job->num_sets, option).option;
    if (found == NULL || found->type != SPOOR_OPTION_OUTPUT ||
        strcmp(spoor_output_kind(found), "table") != 0) {
        return spoor_fail(error, SPOOR_ERR_USAGE,
                          "%s has no option --%s that writes a further table", job->command.name,
                          option);
    }
    spoor_strings *kept = &((spoor_library_job *) job)->kept;
    /* The main table is kept anyway, and a table has only one place among the results. */
    bool is_kept = strcmp(found->name, "table") == 0;
    for (size_t index = 0; index < kept->count; index++) {
        is_kept |= strcmp(kept->items[index], found->name) == 0;
    }
    return is_kept || spoor_strings_add(kept, found->name, &job->arena) ? SPOOR_OK
                                                                        : spoor_no_memory(error);
}

void spoor_job_listen(spoor_job *job, spoor_listener *listener, void *context)
{
    ((spoor_library_job *) job)->listener = listener;
    ((spoor_library_job *) job)->listeners_context = context;
}

void spoor_job_watch(spoor_job *job, spoor_watcher *watcher, void *context)
{
    ((spoor_library_job *) job)->watcher = watcher;
    ((spoor_library_job *) job)->watchers_context = context;
}

void spoor_job_cancel(spoor_job *job)
{
    ((spoor_library_job *) job)->is_cancelled = true;
}

/* The callbacks are the host's code, so they run in the host's locale. */
static void tell_note(void *context, const char *message)
{
    const spoor_library_job *self = context;
    const locale_t own = uselocale(self->hosts_locale);
    self->listener(self->listeners_context, message);
    uselocale(own);
}

static void tell_progress(void *context, const char *stage, size_t done, size_t total)
{
    const spoor_library_job *self = context;
    const locale_t own = uselocale(self->hosts_locale);
    self->watcher(self->watchers_context, stage, done, total);
    uselocale(own);
}

static void clear_results(spoor_named_tables *results)
{
    for (size_t index = 0; index < results->names.count; index++) {
        spoor_table_free(results->tables[index]);
    }
    free(results->tables);
    spoor_names_free(&results->names);
    *results = (spoor_named_tables){0};
}

static bool is_whole(const spoor_table *table, size_t column)
{
    bool has_values = false;
    for (size_t row = 0; row < table->num_rows; row++) {
        const double value = spoor_table_row(table, row)[column].real;
        if (!isnan(value) && (value != rint(value) || fabs(value) > 0x1p53)) {
            return false;
        }
        has_values |= !isnan(value);
    }
    return has_values;
}

/* A file does not say its columns' types. Names stay text even if they are all like 007, or NA, and
 * positions and counts become integers again. */
static int read_kept(const char *path, spoor_table **table_out, spoor_error *error)
{
    static const spoor_column texts[] = {
        {"sample", SPOOR_TEXT}, {"source", SPOOR_TEXT},      {"dest", SPOOR_TEXT},
        {"id", SPOOR_TEXT},     {"allele", SPOOR_TEXT},      {"class", SPOOR_TEXT},
        {"flags", SPOOR_TEXT},  {"significant", SPOOR_TEXT}, {0}};
    if (spoor_table_read(path, texts, table_out, error) != SPOOR_OK) {
        return error->status;
    }
    spoor_table *table = *table_out;
    for (size_t column = 0; column < table->num_columns; column++) {
        if (table->columns[column].type == SPOOR_REAL && is_whole(table, column)) {
            table->columns[column].type = SPOOR_INTEGER;
            for (size_t row = 0; row < table->num_rows; row++) {
                spoor_cell *cell = &spoor_table_row(table, row)[column];
                cell->integer = isnan(cell->real) ? SPOOR_NA_INTEGER : (int64_t) cell->real;
            }
        }
    }
    return SPOOR_OK;
}

/* Execute the job with a file, if need be a temporary one, for each kept table from `next` on, and
 * read them back. The last is the main table, if the command writes that itself. */
static int execute_keeping(spoor_library_job *self, size_t next, spoor_error *error)
{
    spoor_job *job = &self->job;
    const bool is_main = next == self->kept.count;
    const char *option = is_main ? job->command.table_option : self->kept.items[next];
    if (is_main && (option == NULL || job->prints)) {
        return spoor_job_execute(job, error);
    }
    const char **field = spoor_options_find(job->sets, job->num_sets, option).field;
    const char *named = *field;
    char *temporary = NULL;
    if (named == NULL) {
        int descriptor = -1;
        if (spoor_temporary_file(NULL, &temporary, &descriptor, error)) {
            return error->status;
        }
        close(descriptor);
        *field = temporary;
    }
    int status = is_main ? spoor_job_execute(job, error) : execute_keeping(self, next + 1, error);
    /* A named file that the job did not write is an old one, or a stream. */
    const bool is_wanted =
        named == NULL || (job->results != NULL && job->shard == NULL && strcmp(named, "-") != 0 &&
                          strncmp(named, "/dev/", 5) != 0);
    struct stat file;
    if (status == SPOOR_OK && is_wanted && stat(*field, &file) == 0 && S_ISREG(file.st_mode) &&
        file.st_size > 0) {
        spoor_table *table = NULL;
        status = is_main ? spoor_table_read(*field, job->command.columns, &table, error)
                         : read_kept(*field, &table, error);
        status = status ? status
                        : spoor_named_tables_add(&self->results, is_main ? "table" : option, table,
                                                 error);
    }
    *field = named;
    if (temporary != NULL) {
        unlink(temporary);
        free(temporary);
    }
    return status;
}

static int execute(spoor_library_job *self, spoor_error *error)
{
    spoor_job *job = &self->job;
    const spoor_log log = {self->listener ? tell_note : NULL, self->watcher ? tell_progress : NULL,
                           self};
    job->log = &log;
    clear_results(&self->results);
    self->hosts_locale = spoor_host_enter();
    const int callers_threads = omp_get_max_threads();
    spoor_parallel_set_width(job->threads > 0 ? (int) job->threads : callers_threads);
    const atomic_bool *callers_flag = spoor_cancel_by(&self->is_cancelled);
    int status = execute_keeping(self, 0, error);
    status = status == SPOOR_OK || !self->is_cancelled ? status : spoor_check_cancelled(error);
    spoor_cancel_by(callers_flag);
    omp_set_num_threads(callers_threads);
    spoor_host_leave(self->hosts_locale);
    self->is_cancelled = false;
    job->log = NULL;
    if (status != SPOOR_OK) {
        clear_results(&self->results);
    }
    return status;
}

int spoor_job_run(spoor_job *job, spoor_table **table_out, spoor_error *error)
{
    spoor_named_tables *results = job->results = &((spoor_library_job *) job)->results;
    job->prints = false;
    const int status = execute((spoor_library_job *) job, error);
    if (status == SPOOR_OK && table_out != NULL) {
        int64_t index = spoor_names_find(&results->names, "regions");
        index = index >= 0 ? index : spoor_names_find(&results->names, "table");
        *table_out = index >= 0 ? results->tables[index] : NULL;
        if (index >= 0) {
            results->tables[index] = NULL;
        }
    }
    return status;
}

int spoor_job_write(spoor_job *job, const char *path, spoor_error *error)
{
    const char *output = job->output;
    job->output = path;
    job->results = NULL;
    job->prints = path == NULL;
    const int status = execute((spoor_library_job *) job, error);
    job->output = output;
    return status;
}

const char *spoor_job_table_name(const spoor_job *job, size_t index)
{
    const spoor_named_tables *results = &((const spoor_library_job *) job)->results;
    for (size_t place = 0; place < results->names.count; place++) {
        if (results->tables[place] != NULL && index-- == 0) {
            return results->names.items[place];
        }
    }
    return NULL;
}

const spoor_table *spoor_job_table(const spoor_job *job, const char *name)
{
    const spoor_named_tables *results = &((const spoor_library_job *) job)->results;
    const int64_t index = spoor_names_find(&results->names, name);
    return index >= 0 ? results->tables[index] : NULL;
}

void spoor_job_free(spoor_job *job)
{
    if (job != NULL) {
        spoor_background_run_end((spoor_library_job *) job);
        clear_results(&((spoor_library_job *) job)->results);
        spoor_job_close(job);
        free(job);
    }
}
