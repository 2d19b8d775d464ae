/* Averages over simulated replicates. */
#pragma once

#include "sim/simulator.h"
#include "support/test.h"

enum {
    TEST_MOST_MEASURES = 16
};

typedef struct {
    double mean[TEST_MOST_MEASURES];
    double variance[TEST_MOST_MEASURES];
    size_t count;
} test_moments;

/* Fill some of `values`, which start as 0. */
typedef void test_measure(const spoor_contig *contig, const spoor_outcome *outcome, double *values);

test_moments test_simulate(const spoor_scenario *scenario, size_t count, test_measure *measure);

/* A history from the lines of a demes file that follow "time_units: generations". */
const spoor_demography *test_history(const char *yaml);
const spoor_demography *test_constant_history(double size);

/* A neutral scenario with one sample from deme 0. */
spoor_scenario test_scenario(const spoor_demography *history, uint32_t num_haplotypes,
                             int64_t length);

/* From SPOOR_ENGINE_AUTO, move to each engine in turn; false after the last. */
bool test_next_engine(spoor_scenario *scenario);

/* One site's share of the mean number of differences between two haplotypes. */
double test_heterozygosity(spoor_count count);

/* A mean is within four standard errors of `expected`, and this share of it more. */
#define assert_mean(moments, index, expected, relative)     \
    assert_close((moments).mean[index], expected, relative, \
                 4 * sqrt((moments).variance[index] / (double) (moments).count))
