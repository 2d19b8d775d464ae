/* The commands and their options, described for the library's callers. */
#include <string.h>

#include "base/names.h"
#include "base/numeric.h"
#include "base/text.h"
#include "commands/library/jobs.h"
#include "report/figures/view.h"

const char *spoor_command_name(size_t index)
{
    spoor_command command;
    return spoor_command_at(index, &command) ? command.name : NULL;
}

const char *spoor_output_kind(const spoor_option *option)
{
    if (strcmp(option->name, "plot") == 0) {
        return "figure";
    }
    static const char others[] = "output,save-demes,save-model,save-trajectories,base-scores";
    return spoor_list_has(others, option->name) ? "output" : "table";
}

static const char *product_of(const spoor_command *command)
{
    if (command->resumes) {
        return "directory";
    }
    if (spoor_list_has("plot,arg tree", command->name)) {
        return "figure";
    }
    if (spoor_list_has("phase,arg infer", command->name)) {
        return "file";
    }
    if (strcmp(command->name, "merge") == 0) {
        return "any";
    }
    return command->writes_text && command->table_option == NULL ? "text" : "table";
}

typedef struct {
    const spoor_job *job;
    size_t index;
    const spoor_option *found;
} option_search;

static int count_down(spoor_option_slot slot, void *context)
{
    option_search *self = context;
    /* Another program's command line has its own flag for seeds. */
    const char *hidden = self->job->command.foreign ? "help,seed" : "help";
    if (!spoor_list_has(hidden, slot.option->name) && self->index-- == 0) {
        self->found = slot.option;
    }
    return self->found != NULL;
}

static const spoor_option *option_at(const spoor_job *job, size_t index)
{
    option_search search = {job, index};
    for (size_t set = 0; search.found == NULL && set < job->num_sets; set++) {
        spoor_options_visit(job->sets[set], count_down, &search);
    }
    return search.found;
}

static const char *const types[] = {
    [SPOOR_OPTION_FLAG] = "flag",     [SPOOR_OPTION_INTEGER] = "integer",
    [SPOOR_OPTION_REAL] = "real",     [SPOOR_OPTION_TEXT] = "text",
    [SPOOR_OPTION_OUTPUT] = "output", [SPOOR_OPTION_LIST] = "list",
    [SPOOR_OPTION_CHOICE] = "choice", [SPOOR_OPTION_FILE] = "file"};

int spoor_job_option(const spoor_job *job, size_t index, spoor_option_info *info_out)
{
    const spoor_option *option = option_at(job, index);
    if (option != NULL) {
        *info_out = (spoor_option_info){option->name, types[option->type], option->fallback,
                                        option->help, option->choices};
    }
    return option != NULL;
}

/* One text for each column. False if memory ran out. */
static bool add_row(spoor_table *table, const char *const *texts)
{
    spoor_cell *row = spoor_table_add_rows(table, 1);
    for (size_t column = 0; row != NULL && column < table->num_columns; column++) {
        row[column].text = texts[column] != NULL ? spoor_table_intern(table, texts[column]) : NULL;
    }
    return row != NULL && !table->lost_text;
}

static bool add_command(const spoor_job *job, spoor_table *table)
{
    const spoor_command *command = &job->command;
    return add_row(
        table,
        (const char *[]){command->name, product_of(command), command->usage, command->summary,
                         command->description != NULL ? command->description : command->summary});
}

static bool add_option(const char *command, const spoor_option *option, spoor_table *table)
{
    spoor_text choices = {0};
    for (size_t index = 0; option->choices != NULL && option->choices[index] != NULL; index++) {
        spoor_text_printf(&choices, "%s%s", index > 0 ? ", " : "", option->choices[index]);
    }
    const char *type =
        option->type == SPOOR_OPTION_OUTPUT ? spoor_output_kind(option) : types[option->type];
    /* The command's help for it speaks of standard output. */
    const char *help =
        option == spoor_common_options ? "Where to write the result; .gz compresses a table" : NULL;
    const bool added =
        !choices.failed &&
        add_row(table,
                (const char *[]){command, option->name, type, option->value_name, option->fallback,
                                 choices.data, help != NULL ? help : option->help});
    spoor_text_free(&choices);
    return added;
}

/* Of two options with one name, only the first can be set. */
static bool add_options(const spoor_job *job, spoor_table *table)
{
    bool added = true;
    const spoor_option *option = NULL;
    spoor_names seen = {0};
    for (size_t index = 0; added && (option = option_at(job, index)) != NULL; index++) {
        added = spoor_names_find(&seen, option->name) >= 0 ||
                (spoor_names_add(&seen, option->name) >= 0 &&
                 add_option(job->command.name, option, table));
    }
    spoor_names_free(&seen);
    return added;
}

static bool add_columns(const spoor_job *job, spoor_table *table)
{
    bool added = true;
    for (const spoor_column *column = job->command.columns; added && column && column->name;
         column++) {
        added = add_row(table, (const char *[]){job->command.name, column->name, column->help});
    }
    return added;
}

static const struct {
    const char *name;
    bool (*add)(const spoor_job *job, spoor_table *table);
    const char *columns[8];
} parts[] = {
    {"commands", add_command, {"command", "product", "usage", "summary", "description"}},
    {"options", add_options, {"command", "option", "type", "value", "default", "choices", "help"}},
    {"columns", add_columns, {"command", "column", "help"}},
};

int spoor_describe(const char *part, spoor_table **table_out, spoor_error *error)
{
    size_t found = 0;
    while (found < SPOOR_COUNT(parts) && strcmp(parts[found].name, part) != 0) {
        found++;
    }
    if (found == SPOOR_COUNT(parts)) {
        return spoor_fail(error, SPOOR_ERR_USAGE, "'%s' is not commands, options or columns", part);
    }
    spoor_table *table = spoor_table_create(NULL);
    bool made = table != NULL;
    for (const char *const *name = parts[found].columns; made && *name != NULL; name++) {
        made = spoor_table_add_column(table, (spoor_column){*name, SPOOR_TEXT}) >= 0;
    }
    for (size_t index = 0; made && spoor_command_name(index) != NULL; index++) {
        spoor_job *job = NULL;
        made = spoor_job_create(spoor_command_name(index), &job, error) == SPOOR_OK &&
               parts[found].add(job, table);
        spoor_job_free(job);
    }
    if (!made) {
        spoor_table_free(table);
        return spoor_no_memory(error);
    }
    *table_out = table;
    return SPOOR_OK;
}
