/* Comparing the summary statistics of a real genome and a simulated one. */
#pragma once

#include "sim/fit/summary.h"

/* Root mean square differences of each curve's logarithm; for the spectrum, beyond its noise. */
typedef struct {
    double spectrum, ld, diversity, homozygosity;
    double fst; /* Several populations are judged by this alone. */
} spoor_misfit;

spoor_misfit spoor_misfit_of(const spoor_summary *observed, const spoor_summary *simulated);

/* One number, with each part weighed by how closely the right model would match. */
double spoor_misfit_total(spoor_misfit misfit);

/* The part that is too far off for any verdict, in words, or NULL. */
const char *spoor_misfit_fault(spoor_misfit misfit);

/* How many times more recombination would make LD decay as observed. */
double spoor_misfit_recombination(const spoor_summary *observed, const spoor_summary *simulated);

/* How much more a logarithm varies along the real genome, as a variance, from its quantiles. */
double spoor_misfit_excess_variance(const double *observed, const double *simulated);

/* As spoor_misfit_recombination, for data that show no LD. Diversity varies between blocks about
 * inversely with the rate. Other causes of that are taken for a low rate, which is the safer. */
double spoor_misfit_recombination_by_diversity(const spoor_summary *observed,
                                               const spoor_summary *simulated);
