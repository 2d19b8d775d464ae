/* The selection that a scan simulates, to learn its scores and to measure their power. */
#pragma once

#include "pipeline/scan/experiment.h"

enum {
    SPOOR_MOST_LESSONS = 32
};

/* Replicates of one kind, strength and age: consecutive pieces of an experiment. */
typedef struct {
    int kind; /* An index of spoor_kind_names. */
    double s, age;
    bool soft;
    size_t first, count;
} spoor_lesson;

/* Add the lessons for `kinds` to an experiment, and return their number; -1 if memory ran out.
 * `diversity` is the sample's, per base. */
int spoor_lessons_plan(spoor_experiment *experiment, unsigned kinds, double diversity,
                       double effort, spoor_lesson lessons_out[SPOOR_MOST_LESSONS]);
