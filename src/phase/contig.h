/* Phasing a contig that is in memory. */
#pragma once

#include "model/contig.h"
#include "phase/phase.h"

/* Whether it has haplotypes, and some panel of diploids lacks phase. */
bool spoor_contig_needs_phase(const spoor_contig *contig);

/* Phase those panels in place, if any, from all the individuals together. The seed is fixed, so
 * that all commands and shards see the same haplotypes. */
int spoor_contig_phase(spoor_contig *contig, const spoor_log *log, spoor_phase_account *account,
                       spoor_error *error);
