/* One individual along the contig, as the steps of its hidden Markov model: each heterozygote, and
 * each run of other columns within a block. */
#pragma once

#include "phase/templates.h"

enum {
    SPOOR_NO_SET = UINT32_MAX
};

typedef struct {
    /* The templates that differ. At a heterozygote: from allele 0, and from allele 1. In a run:
     * once or more, and twice or more. */
    uint64_t differing[2];
    uint64_t missing; /* The run's uncalled columns, as bits of the block. */
    float morgans;    /* From the step before. */
    uint32_t column;  /* Of a run, its last. */
    uint32_t set;     /* Of its link. */
    bool is_heterozygous, is_singleton;
    uint8_t allele; /* Of the first haplotype. */
} spoor_phase_step;

/* A worker's room for one individual. */
typedef struct {
    spoor_templates *templates; /* By block. */
    uint64_t *alike;            /* By block: templates whose owner has the same genotypes. */
    uint8_t *slot_of;
    spoor_phase_step *steps;
    size_t num_steps;
    /* By set: its last column, and its state. */
    uint32_t *set_end;
    uint8_t *set_state;
    void *backward;
} spoor_phase_scratch;

/* Fill the steps from the templates. */
SPOOR_DECLARE_KERNEL(void, spoor_phase_steps_lay, const spoor_diploids *diploids,
                     const uint64_t *shared, uint32_t individual, spoor_phase_scratch *scratch);
