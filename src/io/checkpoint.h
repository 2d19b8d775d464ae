/* Finished steps of a long job, kept so that an interrupted run need not repeat them. They serve
 * one build and one request, and are removed when the job ends. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

typedef struct {
    const char *directory; /* NULL keeps nothing. */
    char key[33];          /* Names the request: steps saved under another key are ignored. */
} spoor_checkpoints;

/* Some memory that a step fills. */
typedef struct {
    void *bytes;
    size_t size;
} spoor_span;

/* `request` is any text that changes whenever the results would. Borrows `directory`. */
spoor_checkpoints spoor_checkpoints_for(const char *directory, const char *request);

/* True if the step was saved with spans of these sizes, which are then filled. */
bool spoor_checkpoint_load(const spoor_checkpoints *checkpoints, const char *step,
                           const spoor_span *spans, size_t num_spans);

int spoor_checkpoint_save(const spoor_checkpoints *checkpoints, const char *step,
                          const spoor_span *spans, size_t num_spans, spoor_error *error);

/* Remove every saved step, whatever its key, and then the directory. */
void spoor_checkpoints_remove(const spoor_checkpoints *checkpoints);
