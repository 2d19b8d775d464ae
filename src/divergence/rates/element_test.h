/* Tests of an element's rate, on the whole tree and on a lineage, and what they say together. */
#pragma once

#include "divergence/rates/lineage.h"
#include "model/findings.h"

typedef struct SPOOR_CELLS {
    const char *chrom;
    int64_t start, end;
    const char *name;
    int64_t columns;
    double log_lr, p_value, q_value;
    const char *reading;
    double scale, scale_log_lr;
    double relative_rate, branch_rate, faster_log_lr, excess_log_lr;
    double gc_bias, gbgc_log_lr;
    double substitutions, to_gc, from_gc;
} spoor_element_row;

extern const spoor_column spoor_element_columns[];

/* Fill what the columns tell of a row that is all NA from `columns` on. Thread-safe. */
int spoor_test_element(const spoor_tested_lineage *lineage, const spoor_columns *columns,
                       spoor_element_row *row, spoor_error *error);

/* Give every tested row its q-value and reading. */
int spoor_elements_conclude(spoor_table *table, double fdr, spoor_error *error);
