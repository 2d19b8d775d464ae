#include "commands/job.h"

#include <stdlib.h>
#include <string.h>

#include "commands/arguments.h"
#include "commands/method.h"
#include "io/input/options.h"
#include "run/formats.h"
#include "run/shards.h"

const spoor_option spoor_common_options[] = {
    {"output", SPOOR_OPTION_OUTPUT, offsetof(spoor_job, output), "PATH", NULL,
     "Where to write; for a table, standard output unless given, and .gz compresses", 'o'},
    {"threads", SPOOR_OPTION_INTEGER, offsetof(spoor_job, threads), "N", NULL,
     "Threads (default: every core that the process may use)", 't', 1, 1024},
    {"seed", SPOOR_OPTION_INTEGER, offsetof(spoor_job, seed), "N", "1",
     "Seed of the random numbers", .low = 0, .high = INFINITY},
    {"quiet", SPOOR_OPTION_FLAG, offsetof(spoor_job, quiet), NULL, NULL, "Print errors only", 'q'},
    {"help", SPOOR_OPTION_FLAG, offsetof(spoor_job, help), NULL, NULL, "Print this help", 'h'},
    {0},
};

static const spoor_option shard_options[] = {
    {"shard", SPOOR_OPTION_TEXT, offsetof(spoor_job, shard), "I/N", NULL,
     "Do only part I of N, counting from 1, into OUTPUT.shards; `spoor merge` finishes the job. "
     "`common` in place of I/N does beforehand what all the parts need"},
    {0},
};

int spoor_job_open(spoor_job *job, const spoor_command *command, spoor_error *error)
{
    *job = (spoor_job){*command};
    void *settings = spoor_arena_alloc(&job->arena, 1, command->settings_size);
    if (job->arena.failed) {
        return spoor_no_memory(error);
    }
    spoor_job_add_options(job, "Options", command->options, settings);
    if (command->method != NULL) {
        spoor_method_add_options(job);
    }
    if (command->divisible) {
        spoor_job_add_options(job, "On a cluster", shard_options, job);
    }
    spoor_job_add_options(job, "Common options", spoor_common_options, job);
    return job->arena.failed ? spoor_no_memory(error) : SPOOR_OK;
}

bool spoor_is_help(const char *word)
{
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

int spoor_job_parse(spoor_job *job, spoor_strings words, spoor_error *error)
{
    *job = (spoor_job){0};
    spoor_command command;
    const size_t first = 1 + spoor_command_find(words.items + 1, words.count - 1, &command, error);
    if (first == 1 || spoor_job_open(job, &command, error)) {
        return error->status;
    }
    job->words = words;
    const spoor_strings arguments = {words.items + first, words.count - first};
    if (command.foreign && !(arguments.count == 1 && spoor_is_help(arguments.items[0]))) {
        job->operands = arguments;
        return SPOOR_OK;
    }
    return spoor_arguments_parse(job->sets, job->num_sets, arguments.items, arguments.count,
                                 &job->arena, &job->operands, error);
}

int spoor_job_load(spoor_job *job, spoor_error *error)
{
    spoor_input_settings *input =
        spoor_options_group(job->sets, job->num_sets, spoor_input_options);
    if (input != NULL) {
        input->paths = job->operands;
        input->arrays = job->arrays;
    } else if (job->arrays != NULL) {
        return spoor_fail(error, SPOOR_ERR_USAGE, "%s takes no genotypes", job->command.name);
    }
    int status = SPOOR_OK;
    for (size_t set = 0; status == SPOOR_OK && set < job->num_sets; set++) {
        status = spoor_files_load(job->sets[set], error);
    }
    return status;
}

static void unload(spoor_job *job)
{
    for (size_t set = 0; set < job->num_sets; set++) {
        spoor_files_release(job->sets[set]);
    }
}

/* The command line without its output, threads, shard and --quiet, which change no result. */
static void list_essential(spoor_strings words, spoor_arena *arena, spoor_strings *essential_out)
{
    static const char *const passing[] = {"-o",      "-t", "--output", "--threads",
                                          "--shard", "-q", "--quiet"};
    enum {
        WITH_VALUES = 5
    };
    spoor_strings_add(essential_out, "spoor", arena);
    bool options_ended = false;
    for (size_t index = 1; index < words.count; index++) {
        const char *word = words.items[index];
        size_t match = options_ended ? SPOOR_COUNT(passing) : 0;
        while (match < SPOOR_COUNT(passing) &&
               strncmp(word, passing[match], strlen(passing[match])) != 0) {
            match++;
        }
        if (match == SPOOR_COUNT(passing)) {
            spoor_strings_add(essential_out, word, arena);
        } else if (match < WITH_VALUES && strcmp(word, passing[match]) == 0) {
            index++;
        }
        options_ended |= strcmp(word, "--") == 0;
    }
}

static int run_command(void *context, const spoor_steps *steps, spoor_error *error)
{
    spoor_job *job = context;
    job->steps = steps;
    if (job->command.run != NULL) {
        return job->command.run(job->sets[0].settings, job, error);
    }
    spoor_table *table = spoor_table_create(job->command.columns);
    const int status = table == NULL ? spoor_no_memory(error)
                                     : job->command.fill(job->sets[0].settings, job, table, error);
    return spoor_deliver_table(job, status, table, job->output, error);
}

int spoor_job_execute(spoor_job *job, spoor_error *error)
{
    const spoor_command *command = &job->command;
    if (command->writes_text && job->output == NULL && !job->prints) {
        return spoor_fail(error, SPOOR_ERR_USAGE, "%s writes a file; name it as the output",
                          command->name);
    }
    job->log = job->quiet ? NULL : job->log;
    job->essential = (spoor_strings){0};
    list_essential(job->words, &job->arena, &job->essential);
    spoor_named_paths paths = {0};
    const spoor_division division = {command->name,
                                     job->essential,
                                     &paths,
                                     job->arrays != NULL ? job->arrays->name : NULL,
                                     job->output,
                                     job->shard,
                                     job->merged,
                                     command->resumes,
                                     command->has_common,
                                     job->log};
    const bool failed = (job->arena.failed && spoor_no_memory(error)) ||
                        spoor_paths_list(job->sets, job->num_sets, job->operands, &paths, error) ||
                        spoor_paths_check(&paths, error) || spoor_job_load(job, error) ||
                        spoor_run_in_steps(&division, run_command, job, error);
    unload(job);
    spoor_named_paths_free(&paths);
    return failed ? error->status : SPOOR_OK;
}

void spoor_job_close(spoor_job *job)
{
    unload(job);
    spoor_arena_free(&job->arena);
}
