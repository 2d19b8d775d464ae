/* How strong and how old a sweep is, from the haplotypes around its cause. This one estimator
 * serves `finemap`, `scan` and `clues`. */
#pragma once

#include "infer/finemap/causes.h"
#include "infer/finemap/stretch.h"
#include "model/biology.h"

/* What is known of the rates that turn lengths into times. */
typedef struct {
    double mutation_rate;     /* NaN unless it was given. */
    bool knows_recombination; /* The contig's even rate was given. A map counts anyway. */
    bool is_ascertained; /* The SNPs are an array's, or filtered: their density tells nothing. */
} spoor_known_rates;

/* With what the first panel's diagnosis says. */
spoor_known_rates spoor_rates_of(const spoor_contig *contig, double mutation_rate,
                                 bool knows_recombination);

/* Whether times come from the rate of recombination, and not from that of mutation. */
bool spoor_rates_go_by_recombination(const spoor_known_rates *rates, const spoor_contig *contig);

/* The mutation rate that s and ages rest on although it was not given; else 0. */
double spoor_rates_assumed_mutation(const spoor_known_rates *rates, const spoor_contig *contig);

/* Which rate they rest on, if that was not given; else "". */
spoor_assumption spoor_rates_say_assumed(const spoor_known_rates *rates,
                                         const spoor_contig *contig);

enum {
    SPOOR_MOST_WEIGHED_CAUSES = 32,
    SPOOR_MOST_MIXED = 2 * SPOOR_MOST_WEIGHED_CAUSES
};

/* The distribution of a positive quantity, whose logarithm is a mixture of normal ones. */
typedef struct {
    size_t count;
    struct {
        float weight, mean, spread;
    } parts[SPOOR_MOST_MIXED];
} spoor_log_mixture;

typedef struct {
    double median, low, high;
} spoor_estimate;

/* The median, and the central interval of this level. */
spoor_estimate spoor_log_mixture_estimate(const spoor_log_mixture *mixture, double level);

typedef struct {
    spoor_log_mixture s;   /* The advantage of the homozygote. */
    spoor_log_mixture age; /* Generations since selection began. */
} spoor_sweep_strength;

/* Given that one of at most SPOOR_MOST_WEIGHED_CAUSES equally likely causes is the true one. */
void spoor_sweep_strength_find(const spoor_sweep_stretch *stretch, const spoor_known_rates *rates,
                               const spoor_cause *causes, size_t count,
                               spoor_sweep_strength *strength_out);
