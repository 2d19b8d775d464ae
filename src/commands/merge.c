#include "commands/job.h"
#include "store/journal.h"

/* The recorded command runs again, and finds every step done. */
static int finish(const spoor_journal *shards, const spoor_job *given, spoor_error *error)
{
    spoor_job job;
    int status = spoor_job_parse(&job, shards->label.words, error);
    if (!job.command.divisible) {
        status = spoor_fail(error, SPOOR_ERR_DATA, "%s is not a shard", shards->path);
    }
    job.output = given->output != NULL ? given->output : shards->label.output;
    job.log = given->log;
    job.prints = given->prints;
    job.results = given->results;
    job.merged = shards;
    status = status ? status : spoor_job_execute(&job, error);
    spoor_job_close(&job);
    return status;
}

static int run(void *settings, const spoor_job *job, spoor_error *error)
{
    (void) settings;
    if (job->operands.count == 0) {
        return spoor_fail(error, SPOOR_ERR_USAGE, "name the shards, or their directory");
    }
    spoor_journal shards;
    int status = spoor_journal_join(&shards, job->operands, error);
    status = status ? status : finish(&shards, job, error);
    return spoor_journal_close(&shards, status, error);
}

const spoor_command spoor_merge_command = {
    .name = "merge",
    .summary = "Finish a job that was run in shards",
    .usage = "SHARD... [options]",
    .description =
        "The commands that can run for long take --shard I/N, which does one part of the job "
        "and leaves it in OUTPUT.shards. Give merge that directory, or the files in it, and it "
        "writes the very bytes of a single run: to the job's own OUTPUT, or to -o.\n\n"
        "It checks the job's input, so run it from the same working directory. A shard that "
        "is missing, repeated, damaged or of another job is an error.",
    .example = "spoor scan genome.bcf -o results --shard 1/2\n"
               "spoor scan genome.bcf -o results --shard 2/2\n"
               "spoor merge results.shards",
    .run = run,
};
