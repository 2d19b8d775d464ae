/* The loop over an alignment's elements and bases. */
#pragma once

#include "base/steps.h"
#include "divergence/rates/lineage.h"
#include "model/genes.h"
#include "model/table.h"

typedef struct {
    spoor_strings paths;
    const spoor_genes *elements; /* NULL makes each file of FASTA one element. */
    const spoor_tested_lineage *lineage;
    const char *scores_path;  /* For each base's score; may be NULL. */
    const spoor_steps *steps; /* Each takes whole files. NULL if there are scores. */
} spoor_element_run;

/* Give an empty table a spoor_element_row for each element, without q-values. The alignment is read
 * once, and only the columns of the elements at hand are kept. */
int spoor_test_elements(const spoor_element_run *run, spoor_table *table, spoor_error *error);
