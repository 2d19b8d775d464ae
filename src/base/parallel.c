#include "base/parallel.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include <omp.h>

#include "base/numeric.h"

typedef struct {
    void *context;
    atomic_size_t first_failure;
    spoor_error *error;
} loop;

int spoor_parallel_width(void)
{
    return omp_in_parallel() ? 1 : omp_get_max_threads();
}

void spoor_parallel_set_width(int threads)
{
    omp_set_num_threads(threads > 0 ? threads : omp_get_num_procs());
}

/* Indexes below a failure still run, so that the error does not depend on timing. */
static void run_step(loop *self, spoor_task *step, size_t index, int worker)
{
    spoor_error error;
    if (index >= self->first_failure || step(self->context, index, worker, &error) == SPOOR_OK) {
        return;
    }
#pragma omp critical(spoor_failure)
    if (index < self->first_failure) {
        self->first_failure = index;
        *self->error = error;
    }
}

static void run_in_parallel(loop *self, size_t first, size_t end, spoor_task *task,
                            spoor_task *collect)
{
    if (collect == NULL) {
#pragma omp parallel for schedule(dynamic)
        for (size_t index = first; index < end; index++) {
            run_step(self, task, index, omp_get_thread_num());
        }
    } else {
#pragma omp parallel for schedule(dynamic) ordered
        for (size_t index = first; index < end; index++) {
            run_step(self, task, index, omp_get_thread_num());
#pragma omp ordered
            run_step(self, collect, index, omp_get_thread_num());
        }
    }
}

static int run_loop(size_t count, bool in_turn, spoor_task *task, spoor_task *collect,
                    void *context, spoor_error *error)
{
    loop self = {.context = context, .first_failure = SIZE_MAX, .error = error};
    if (in_turn || spoor_parallel_width() == 1) {
        for (size_t index = 0; index < count && self.first_failure == SIZE_MAX; index++) {
            run_step(&self, task, index, 0);
            if (collect != NULL) {
                run_step(&self, collect, index, 0);
            }
        }
    } else {
        /* OpenMP cannot leave a loop, so a long one goes in stretches, and a failure ends it soon.
         */
        const size_t stretch = 1024 * (size_t) spoor_parallel_width();
        for (size_t first = 0; first < count && self.first_failure == SIZE_MAX; first += stretch) {
            run_in_parallel(&self, first, SPOOR_MIN(first + stretch, count), task, collect);
        }
    }
    return self.first_failure == SIZE_MAX ? SPOOR_OK : error->status;
}

int spoor_parallel_for(size_t count, spoor_task *task, void *context, spoor_error *error)
{
    return run_loop(count, count < 2, task, NULL, context, error);
}

int spoor_parallel_ordered(size_t count, spoor_task *task, spoor_task *collect, void *context,
                           spoor_error *error)
{
    return run_loop(count, count < 2, task, collect, context, error);
}

int spoor_parallel_outer(size_t count, spoor_task *task, spoor_task *collect, void *context,
                         spoor_error *error)
{
    const bool few = count < 4 * (size_t) spoor_parallel_width();
    return run_loop(count, few, task, collect, context, error);
}
