/* Sweeps as the networks see them. Features are kept as bytes, so that many fit in memory. */
#pragma once

#include "infer/finemap/networks.h"

enum {
    NUM_CHOICES = 32,      /* The true cause, and a sample of the others. */
    STEPS_PER_DEVIATE = 24 /* So that a byte spans SPOOR_MOST_DEVIATES. */
};

typedef struct {
    bool tells_strength, tells_choice; /* Whether it is an example for each network. */
    bool is_array, has_map;
    float log_s, log_age;
    float log_recombination, log_mutation; /* Events in a unit and a generation. */
    /* The true cause is first. Each of the others stands for this many. */
    float log_weight[NUM_CHOICES];
    int8_t features[NUM_CHOICES][SPOOR_CAUSE_FEATURES];
} sweep_example;

/* Fill `centre` and `factor` from a few sweeps. */
int examples_find_scales(spoor_finemap_networks *networks, spoor_error *error);

/* Make the examples numbered from `first`. Each depends on its number alone. */
int examples_make(const spoor_finemap_networks *networks, size_t first, size_t count,
                  sweep_example *examples_out, spoor_error *error);
