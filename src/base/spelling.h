/* "Did you mean": the candidate nearest to a word that was not recognised. */
#pragma once

#include <stddef.h>

typedef struct {
    const char *typed;
    const char *nearest; /* NULL until a candidate is near enough. */
    size_t distance;
} spoor_spelling;

void spoor_spelling_consider(spoor_spelling *spelling, const char *candidate);
