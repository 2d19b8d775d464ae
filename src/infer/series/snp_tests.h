/* Filling the rows of a series' SNPs. */
#pragma once

#include "base/steps.h"
#include "infer/series/null.h"

typedef struct {
    const spoor_series_data *data;
    const spoor_series_null *null;
    const spoor_series_timeline *fine; /* For the SNPs that stand out on the null's own timeline. */
    double level;
    const spoor_log *log;
    bool may_widen; /* The bound of s is not the user's. */
    const spoor_steps *steps;
} spoor_series_testing;

/* Rows first .. first + count - 1. The table gains the columns that the null or replicates need. */
int spoor_series_test_snps(const spoor_series_testing *testing, size_t first, size_t count,
                           spoor_table *table, spoor_error *error);
