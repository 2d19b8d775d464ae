/* The statistics that --stat asks for, by name and by set. */
#pragma once

#include "methods/windows/statistics.h"
#include "model/data_kind.h"
#include "model/method.h"
#include "model/option.h"

typedef struct {
    spoor_statistic order[SPOOR_NUM_STATISTICS];
    size_t count;
    uint64_t members;
    unsigned families;
    unsigned families_named;   /* The user's by name, which the data must support. */
    unsigned families_skipped; /* Of `all`, for want of data. */
} spoor_statistic_choice;

/* Sets bring only what `available`, a union of SPOOR_NEEDS_ flags, allows. */
int spoor_statistic_choice_make(const spoor_strings *items, unsigned available,
                                spoor_statistic_choice *chosen, spoor_error *error);

/* Its SPOOR_NEEDS_ flags, and SPOOR_SYMMETRIC if that holds. */
unsigned spoor_statistic_choice_needs(const spoor_statistic_choice *chosen);

/* An error if a named statistic lacks phase or polarity; a note of what `all` left out. */
int spoor_statistic_choice_admit(const spoor_statistic_choice *chosen, unsigned available,
                                 const spoor_study *study, spoor_table *notes, spoor_error *error);
