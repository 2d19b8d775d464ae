/* Signs of data that mislead some methods, as sums over SNPs. Start from {0}. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t num_sites; /* That vary. */
    uint64_t called, singletons, doubletons;
    /* Seen, and expected under Hardy-Weinberg; each site weighs by its diploid alleles less one. */
    double heterozygotes, expected_heterozygotes;
} spoor_diagnosis;

typedef struct {
    bool lacks_rare_variants; /* Array or frequency-filtered data: the spectrum misleads. */
    bool inbred;              /* Heterozygotes are nearly absent. */
} spoor_input_traits;

#define SPOOR_PSEUDO_HAPLOID_CALLS                                                             \
    "pseudo-haploid calls, as of ancient DNA (see `spoor series`; if they are truly haploid, " \
    "give --ploidy 1)"

/* Add another contig's sums. */
void spoor_diagnosis_merge(spoor_diagnosis *sum, const spoor_diagnosis *part);

/* Wright's F; NaN without diploids. */
double spoor_diagnosis_inbreeding(const spoor_diagnosis *diagnosis);

/* Neither trait is claimed from few SNPs. */
spoor_input_traits spoor_diagnosis_traits(const spoor_diagnosis *diagnosis);
