/* Gathering each population's spoor_diagnosis, and telling the user what they show. */
#pragma once

#include "io/input/batch.h"

static inline void spoor_diagnosis_add_genotypes(spoor_diagnosis *diagnosis,
                                                 const spoor_genotype_count *genotypes)
{
    const uint32_t *with = genotypes->with_dosage;
    const int64_t ancestral = 2 * (int64_t) with[0] + with[1];
    const int64_t derived = 2 * (int64_t) with[2] + with[1];
    diagnosis->heterozygotes += (double) (with[1] * (ancestral + derived - 1));
    diagnosis->expected_heterozygotes += (double) (ancestral * derived);
}

/* Over the contigs so far. Start from {0}. */
typedef struct {
    spoor_diagnosis *of_panel;
    spoor_names names; /* Of the panels, if there are several. */
    size_t num_panels;
    spoor_diagnosis pooled; /* With several panels: the counts of all as one sample. */
    size_t num_inbred_contigs;
    spoor_text inbred_contig; /* The first by name. */
} spoor_diagnoses;

/* Complete the diagnoses of a contig's panels, which have their genotypes, and take them in. False
 * if memory ran out. */
bool spoor_diagnoses_add(spoor_diagnoses *diagnoses, spoor_contig *contig);

spoor_input_traits spoor_diagnoses_traits(const spoor_diagnoses *diagnoses);
void spoor_diagnoses_report(const spoor_diagnoses *diagnoses, const spoor_log *log);
void spoor_diagnoses_free(spoor_diagnoses *diagnoses);
