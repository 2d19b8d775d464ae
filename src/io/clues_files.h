/* The input files of CLUES2. Each adds to what it is given, which the caller frees in any case. */
#pragma once

#include "model/allele_evidence.h"
#include "model/demography.h"

/* Two lines for each tree: the times of its derived and of its ancestral coalescences. Two lines
 * without commas may come first, with the ages of ancient derived and ancestral tips. */
int spoor_coalescence_times_read(const char *path, spoor_allele_evidence *evidence,
                                 spoor_error *error);

/* Rows of a time and the likelihoods of three genotypes or two alleles: as probabilities if they
 * sum to 1, and otherwise as natural logarithms. */
int spoor_ancient_calls_read(const char *path, spoor_allele_evidence *evidence, spoor_error *error);

/* A .coal file: a line of labels, one of times, and one of two indexes and a rate for each time. */
int spoor_coalescence_rates_read(const char *path, spoor_demography *history_out,
                                 spoor_error *error);
