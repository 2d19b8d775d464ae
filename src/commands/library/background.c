/* A job on a thread of its own, for hosts that cannot be called back from other threads, and must
 * keep their own free for interrupts. OpenMP's threads end with that one, so the host may fork. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <omp.h>

#include "base/numeric.h"
#include "base/text.h"
#include "commands/library/jobs.h"

enum {
    PROGRESS_WIDTH = 128
};

typedef struct {
    spoor_text notes;
    char progress[PROGRESS_WIDTH];
} news;

typedef struct spoor_background_run {
    spoor_job *job;
    pthread_t thread;
    bool is_running; /* Until it is joined. */
    int status;
    spoor_error error;
    pthread_mutex_t lock; /* Of `fresh`. */
    news fresh, lent;
} background_run;

static void keep_note(void *context, const char *message)
{
    background_run *self = context;
    pthread_mutex_lock(&self->lock);
    spoor_text_printf(&self->fresh.notes, "%s\n", message);
    self->fresh.progress[0] = '\0'; /* A stage of unknown length does not say when it ends. */
    pthread_mutex_unlock(&self->lock);
}

static void keep_progress(void *context, const char *stage, size_t done, size_t total)
{
    background_run *self = context;
    pthread_mutex_lock(&self->lock);
    if (total == 0) {
        snprintf(self->fresh.progress, PROGRESS_WIDTH, "%s %zu", stage, done);
    } else if (done < total) {
        snprintf(self->fresh.progress, PROGRESS_WIDTH, "%s %zu%%", stage, 100 * done / total);
    } else {
        self->fresh.progress[0] = '\0';
    }
    pthread_mutex_unlock(&self->lock);
}

static void *run(void *context)
{
    background_run *self = context;
    self->status = spoor_job_run(self->job, NULL, &self->error);
    return NULL;
}

/* An idle OpenMP thread spins for milliseconds, which on a busy machine makes two threads slower
 * than one. It is too late here to set GOMP_SPINCOUNT as the command does. But libgomp also spins
 * only briefly when it has more threads than there are cores, so this thread keeps a spare one. */
static void *run_beside_spare_thread(void *context)
{
    atomic_int members = 0; /* An empty region would be optimised away. */
#pragma omp parallel num_threads(2)
    members++;
    pthread_t thread;
    if (pthread_create(&thread, NULL, run, context) != 0) {
        return run(context);
    }
    pthread_join(thread, NULL);
    return NULL;
}

/* The host's signal handlers must not run on our threads: R's jump to its prompt. */
static int start_thread(background_run *self)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
    sigset_t blocked, callers;
    sigfillset(&blocked);
    for (size_t index = 0; index < SPOOR_COUNT(faults); index++) {
        sigdelset(&blocked, faults[index]);
    }
    pthread_sigmask(SIG_SETMASK, &blocked, &callers);
    const int64_t threads = self->job->threads > 0 ? self->job->threads : omp_get_max_threads();
    const bool fills_cores = threads > 1 && threads == omp_get_num_procs();
    const int failure =
        pthread_create(&self->thread, NULL, fills_cores ? run_beside_spare_thread : run, self);
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
    return failure;
}

int spoor_job_start(spoor_job *job, spoor_error *error)
{
    spoor_library_job *owner = (spoor_library_job *) job;
    if (owner->background != NULL && owner->background->is_running) {
        return spoor_fail(error, SPOOR_ERR_USAGE, "the job is running already");
    }
    spoor_background_run_end(owner);
    background_run *self = owner->background = malloc(sizeof(*self));
    if (self == NULL) {
        return spoor_no_memory(error);
    }
    *self = (background_run){job, .lock = PTHREAD_MUTEX_INITIALIZER};
    spoor_job_listen(job, keep_note, self);
    spoor_job_watch(job, keep_progress, self);
    const int failure = start_thread(self);
    if (failure != 0) {
        spoor_background_run_end(owner);
        return spoor_fail(error, SPOOR_ERR_NO_MEMORY, "cannot start a thread: %s",
                          strerror(failure));
    }
    self->is_running = true;
    return SPOOR_OK;
}

static struct timespec time_after(double seconds)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    const double ahead = 1e-9 * (double) now.tv_nsec + fmin(fmax(seconds, 0), 1e9);
    return (struct timespec){now.tv_sec + (time_t) ahead, (long) (1e9 * fmod(ahead, 1))};
}

int spoor_job_wait(spoor_job *job, double seconds, spoor_news *news_out, spoor_error *error)
{
    background_run *self = ((spoor_library_job *) job)->background;
    *news_out = (spoor_news){1, "", ""};
    if (self == NULL) {
        return spoor_fail(error, SPOOR_ERR_USAGE, "the job was not started");
    }
    const struct timespec deadline = time_after(seconds);
    self->is_running = self->is_running && pthread_timedjoin_np(self->thread, NULL, &deadline) != 0;
    spoor_text_free(&self->lent.notes);
    pthread_mutex_lock(&self->lock);
    self->lent = self->fresh;
    self->fresh.notes = (spoor_text){0};
    pthread_mutex_unlock(&self->lock);
    *news_out = (spoor_news){!self->is_running, spoor_text_string(&self->lent.notes),
                             self->is_running ? self->lent.progress : ""};
    if (self->is_running || self->status == SPOOR_OK) {
        return SPOOR_OK;
    }
    *error = self->error;
    return self->status;
}

void spoor_background_run_end(spoor_library_job *job)
{
    background_run *self = job->background;
    if (self == NULL) {
        return;
    }
    if (self->is_running) {
        spoor_job_cancel(&job->job);
        pthread_join(self->thread, NULL);
    }
    spoor_job_listen(&job->job, NULL, NULL);
    spoor_job_watch(&job->job, NULL, NULL);
    spoor_text_free(&self->fresh.notes);
    spoor_text_free(&self->lent.notes);
    pthread_mutex_destroy(&self->lock);
    free(self);
    job->background = NULL;
}
