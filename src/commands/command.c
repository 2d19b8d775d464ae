#include "commands/command.h"

void spoor_job_add_options(spoor_job *job, const char *heading, const spoor_option *options,
                           void *settings)
{
    job->headings[job->num_sets] = heading;
    job->sets[job->num_sets] = (spoor_option_set){options, settings};
    spoor_options_reset(job->sets[job->num_sets++]);
}

int spoor_named_tables_add(spoor_named_tables *results, const char *name, spoor_table *table,
                           spoor_error *error)
{
    const size_t index = results->names.count;
    if (!spoor_table_own_texts(table) || !SPOOR_RESIZE(results->tables, index + 1) ||
        spoor_names_add(&results->names, name) != (int64_t) index) {
        spoor_table_free(table);
        return spoor_no_memory(error);
    }
    results->tables[index] = table;
    return SPOOR_OK;
}

int spoor_deliver_table(const spoor_job *job, int status, spoor_table *table, const char *path,
                        spoor_error *error)
{
    if (spoor_steps_are_partial(job->steps)) {
        spoor_table_free(table);
        return status;
    }
    for (size_t note = 0; status == SPOOR_OK && note < table->notes.count; note++) {
        spoor_log_note(job->log, "%s", table->notes.items[note]);
    }
    if (status == SPOOR_OK && (path != NULL || job->prints)) {
        status = spoor_table_write(table, path, error);
    }
    if (status == SPOOR_OK && job->results != NULL) {
        return spoor_named_tables_add(job->results, "table", table, error);
    }
    spoor_table_free(table);
    return status;
}
