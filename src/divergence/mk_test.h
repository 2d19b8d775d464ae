/* McDonald and Kreitman's test of each gene, and what the genes say together. */
#pragma once

#include "divergence/asymptotic.h"
#include "model/table.h"

/* The columns of a table of genes, of which the first is the name. */
extern const spoor_column spoor_mk_columns[];

/* Put counts in a row of such a table. Negative `codons` are not known. */
void spoor_mk_set_counts(spoor_cell *row, const spoor_mk_counts *counts);

/* Fill in the statistics of every row that has counts. */
int spoor_mk_test(spoor_table *genes, spoor_error *error);

/* Add the columns of the G test. */
int spoor_mk_add_g_test(spoor_table *genes, spoor_error *error);

spoor_mk_counts spoor_mk_total(const spoor_table *genes);

extern const spoor_column spoor_mk_summary_columns[];

/* Add the one row of a summary. */
int spoor_mk_summarise(const spoor_table *genes, const spoor_asymptotic *fit, spoor_random *random,
                       spoor_table *summary, spoor_error *error);
