/* Options that describe the species, shared by every command that needs them. */
#pragma once

#include "model/option.h"

typedef struct {
    double mutation_rate; /* NaN unless given, as is `ne`. */
    double ne;
    spoor_file demes; /* A spoor_demography. */
} spoor_biology_settings;

extern const spoor_option spoor_biology_options[];

/* The usual rate of mutation and of recombination, per bp per generation. */
#define SPOOR_USUAL_RATE 1e-8

double spoor_biology_mutation_rate(const spoor_biology_settings *settings);
