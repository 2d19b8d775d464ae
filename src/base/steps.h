/* Work in steps whose results can be kept: so that an interrupted job resumes, and so that shards
 * each do some of the steps and `merge` finishes from them. A job is written once for all of these:
 *
 *     status = spoor_step_run(steps, (spoor_step){stage, index}, work, carry, &context, error);
 *     ...
 *     if (status == SPOOR_OK && !spoor_steps_are_partial(steps)) { use the results }
 *
 * A step's result must depend only on the command, never on threads or on another step. */
#pragma once

#include "base/text.h"

/* Unique within a job. Shards take the indexes in turn. */
typedef struct {
    uint64_t stage, index;
} spoor_step;

/* A result on its way to storage or back. */
typedef struct {
    spoor_text bytes;
    bool unpacking;
    size_t unpacked;
} spoor_parcel;

/* Copy memory into the parcel or, if it is being unpacked, out of it. Failure is sticky. */
void spoor_parcel_carry(spoor_parcel *parcel, void *bytes, size_t size);

/* The same for a malloc'd array, given by address, and its count. It grows as needed. */
void spoor_parcel_carry_array(spoor_parcel *parcel, void *array_address, size_t *count,
                              size_t *capacity, size_t size);

void spoor_parcel_carry_text(spoor_parcel *parcel, spoor_text *text);

typedef enum {
    SPOOR_STEP_DUE,
    SPOOR_STEP_RECALLED, /* Its bytes were found. */
    SPOOR_STEP_PASSED,   /* Another shard's, or one that this shard has done already. */
} spoor_step_state;

/* Where results are kept; see io/journal.h. Called from many threads at once. */
typedef struct {
    bool partial;
    int (*recall)(void *context, spoor_step step, spoor_text *bytes, spoor_step_state *state_out,
                  spoor_error *error);
    int (*keep)(void *context, spoor_step step, const spoor_text *bytes, spoor_error *error);
    void *context;
} spoor_steps;

/* True in a shard, which lacks the results of some steps and so writes no output. */
static inline bool spoor_steps_are_partial(const spoor_steps *steps)
{
    return steps != NULL && steps->partial;
}

typedef int spoor_step_work(void *context, spoor_error *error);

/* Names each part of the result to spoor_parcel_carry, and so serves both directions. */
typedef void spoor_step_carrier(void *context, spoor_parcel *parcel);

/* Do the work and keep its result, or recall the result, or pass. With NULL `steps`, only work. */
int spoor_step_run(const spoor_steps *steps, spoor_step step, spoor_step_work *work,
                   spoor_step_carrier *carry, void *context, spoor_error *error);
