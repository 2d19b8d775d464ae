/* Phasing a sample without a reference panel. */
#pragma once

#include "base/log.h"
#include "phase/diploids.h"

enum {
    SPOOR_LEAST_PHASED = 4 /* Individuals. */
};

/* Start from {0}. Singletons are not counted. */
typedef struct {
    double heterozygotes;
    double
        unsteady; /* Those whose phase, relative to the one before, differed between two draws. */
} spoor_phase_account;

/* Put each heterozygote's alleles on their haplotypes, keeping the links, and add to the account.
 * The result does not depend on the number of threads. SPOOR_ERR_UNSUITED if there are too few
 * individuals. */
int spoor_phase(spoor_diploids *diploids, uint64_t seed, const spoor_log *log,
                spoor_phase_account *account, spoor_error *error);

bool spoor_phase_is_poor(const spoor_phase_account *account);

/* Say what was phased, and whether the sample was too small or sparse for that. */
void spoor_phase_account_tell(const spoor_phase_account *account, const spoor_log *log);
