#include "run/shards.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/kernel.h"
#include "base/random.h"
#include "store/fingerprint.h"
#include "store/output.h"

typedef struct {
    spoor_step_label label;
    spoor_steps_role role;
    const char *pipe; /* An input that cannot be read twice. */
    spoor_arena arena;
} labeller;

/* Frees the text. */
static void add_fact(labeller *self, spoor_text *fact)
{
    self->arena.failed |= fact->failed;
    if (fact->length > 0) {
        spoor_strings_add(&self->label.facts, fact->data, &self->arena);
    }
    spoor_text_free(fact);
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

/* One number for all the files of a directory. Nothing if `path` is none. */
static void fingerprint_directory(const char *path, spoor_text *fact)
{
    struct dirent **entries = NULL;
    const int count = scandir(path, &entries, is_visible, alphasort);
    spoor_text name = {0}, files = {0};
    for (int index = 0; index < count; index++) {
        spoor_text_clear(&name);
        spoor_text_printf(&name, "%s/%s", path, entries[index]->d_name);
        fact->failed |= name.failed;
        spoor_fingerprint(spoor_text_string(&name), &files);
        free(entries[index]);
    }
    if (count >= 0) {
        spoor_text_printf(fact, "the files of %s, hash %016" PRIx64, path,
                          spoor_hash_text(spoor_text_string(&files)));
    }
    fact->failed |= files.failed || (count < 0 && errno == ENOMEM);
    free(entries);
    spoor_text_free(&name);
    spoor_text_free(&files);
}

static void label_run(labeller *self, const spoor_division *job)
{
    static const char *const instruction_sets[] = {"baseline", "avx2", "avx512"};
    spoor_text build = {0};
    spoor_text_printf(&build, "spoor %s with SPOOR_ISA=%s", spoor_version(),
                      instruction_sets[spoor_best_instruction_set()]);
    add_fact(self, &build);
    for (size_t index = 0; index < job->paths->count; index++) {
        const spoor_named_path named = job->paths->items[index];
        const bool is_read = !spoor_path_is_written(named) && named.path != job->shard;
        spoor_text fact = {0};
        if (is_read && !spoor_fingerprint(named.path, &fact)) {
            self->pipe = named.path;
        } else if (is_read && (named.option == NULL || strstr(named.option->value_name, "FILE"))) {
            fingerprint_directory(named.path, &fact);
        }
        add_fact(self, &fact);
    }
    self->label.output = job->output;
    self->label.words = job->words;
}

static bool parse_share(const char *share, spoor_step_label *label)
{
    char number[SPOOR_NUMBER_WIDTH];
    const size_t length = strcspn(share, "/");
    snprintf(number, sizeof(number), "%.*s", (int) length, share);
    int64_t shard = 0;
    int64_t count = 0;
    const bool parsed = share[length] == '/' && spoor_parse_integer(number, &shard) &&
                        spoor_parse_integer(share + length + 1, &count);
    label->shard = (size_t) shard - 1;
    label->num_shards = (size_t) count;
    return parsed && shard >= 1 && shard <= count && count <= SPOOR_MOST_SHARDS;
}

static int choose_share(labeller *self, const char *share, spoor_error *error)
{
    self->role = strcasecmp(share, "common") == 0 ? SPOOR_STEPS_COMMON : SPOOR_STEPS_SHARD;
    if (self->role == SPOOR_STEPS_SHARD && !parse_share(share, &self->label)) {
        return spoor_fail(error, SPOOR_ERR_USAGE,
                          "--shard takes I/N, with I from 1 to N and N at most %d, or 'common', "
                          "not '%s'",
                          SPOOR_MOST_SHARDS, share);
    }
    if (spoor_is_standard_output(self->label.output)) {
        return spoor_fail(error, SPOOR_ERR_USAGE, "a shard needs -o, to name the job's output");
    }
    return self->pipe == NULL
               ? SPOOR_OK
               : spoor_fail(error, SPOOR_ERR_USAGE,
                            "shards must see the same input, so it must be a file, and '%s' is %s",
                            self->pipe, self->pipe[0] == '<' ? "not" : "a pipe");
}

static int run_with_journal(const spoor_division *job, const labeller *self,
                            spoor_stepped_work *work, void *context, spoor_error *error)
{
    const spoor_step_label *label = &self->label;
    spoor_journal journal;
    int status = spoor_journal_start(&journal, self->role, label, job->log, error);
    if (status == SPOOR_OK && journal.finished) {
        spoor_log_note(job->log, "%s is done already", journal.shard_path);
    } else if (status == SPOOR_OK && self->role == SPOOR_STEPS_COMMON && !job->has_common) {
        spoor_log_note(job->log, "the shards of %s have no work in common", job->command);
    } else if (status == SPOOR_OK) {
        if (journal.kept.count > 0) {
            spoor_log_note(job->log, "resumed from an earlier run, with %zu steps done",
                           journal.kept.count);
        }
        status = work(context, &journal.steps, error);
    }
    status = spoor_journal_close(&journal, status, error);
    if (status == SPOOR_OK && label->num_shards > 0) {
        spoor_log_note(job->log, "when all %zu shards are done, `spoor merge` joins them",
                       label->num_shards);
    }
    return status;
}

int spoor_run_in_steps(const spoor_division *division, spoor_stepped_work *work, void *context,
                       spoor_error *error)
{
    const spoor_journal *merged = division->merged;
    if (!division->resumes && division->shard == NULL && merged == NULL) {
        return work(context, NULL, error);
    }
    labeller self = {.role = SPOOR_STEPS_ALONE, .pipe = division->in_memory};
    label_run(&self, division);
    int status = self.arena.failed ? spoor_no_memory(error) : SPOOR_OK;
    if (status == SPOOR_OK && division->shard != NULL) {
        status = choose_share(&self, division->shard, error);
    }
    if (status == SPOOR_OK && merged != NULL) {
        status =
            spoor_labels_agree(&merged->label, &self.label, error)
                ? work(context, &merged->steps, error)
                : spoor_fail_within(error, "merge needs the files, directory and build that %s had",
                                    merged->path);
    } else if (status == SPOOR_OK) {
        status = self.pipe != NULL || division->output == NULL
                     ? work(context, NULL, error)
                     : run_with_journal(division, &self, work, context, error);
    }
    spoor_arena_free(&self.arena);
    return status;
}
