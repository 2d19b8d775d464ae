/* The command lines of ms and discoal, as scenarios. */
#pragma once

#include "model/option.h"
#include "model/prior.h"
#include "sim/dialect/events.h"
#include "sim/scenario.h"

enum {
    SPOOR_MOST_DRAWN_VALUES = 16
};

/* One replicate's reading of a command line. Start from {0}; reading again reuses it. */
typedef struct {
    spoor_scenario scenario;
    int64_t num_replicates;
    int64_t seeds[3];
    size_t num_seeds; /* 0 if none were given. */

    bool prints_sites, prints_trees, prints_times;
    bool prints_chance; /* Of the fixed number of sites, given theta. */
    bool prints_spans;  /* Before each tree. */
    int decimals;
    spoor_drawn_value drawn[SPOOR_MOST_DRAWN_VALUES]; /* From priors, in the dialect's units. */
    size_t num_drawn;

    /* Ours, with two dashes. */
    int64_t threads;
    const char *table_path, *demes_path;

    /* What the scenario points to. */
    spoor_event_list history;
    spoor_demography demography;
    spoor_sample_set *samples;
    size_t num_samples, sample_capacity;
    spoor_map map;
} spoor_dialect;

/* `words` follow the program's name. Priors are drawn from `random`. */
typedef int spoor_dialect_reader(spoor_dialect *dialect, spoor_strings words, spoor_random *random,
                                 spoor_error *error);

spoor_dialect_reader spoor_dialect_read_ms;
spoor_dialect_reader spoor_dialect_read_discoal;

void spoor_dialect_free(spoor_dialect *dialect);
