/* Signs, in the first sites, of data that mislead some methods. Start from {0}. */
#pragma once

#include "io/input/batch.h"

typedef struct {
    uint32_t num_sites; /* That vary. */
    double called, singletons, doubletons;
    double heterozygotes, expected_heterozygotes;
} spoor_diagnosis;

enum {
    SPOOR_SITES_TO_DIAGNOSE = 20000
};

/* Take in a biallelic site, with its counts over all panels. */
void spoor_diagnosis_add(spoor_diagnosis *diagnosis, const spoor_share *shares, size_t num_panels,
                         spoor_count total);

spoor_input_traits spoor_diagnosis_traits(const spoor_diagnosis *diagnosis);
void spoor_diagnosis_report(const spoor_diagnosis *diagnosis, const spoor_log *log);
