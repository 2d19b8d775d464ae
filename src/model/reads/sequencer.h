/* Simulated reads, at the depths of real ones. */
#pragma once

#include "base/random.h"
#include "model/reads/count_likelihood.h"

enum {
    SPOOR_MOST_DRAWN_READS = 47 /* Of an individual. More would not change its likelihoods. */
};

typedef struct {
    spoor_data data;
    spoor_read_phred phred;
    uint8_t depths[2][2 * SPOOR_MOST_PHRED + 2]; /* Of heterozygotes and of homozygotes. */
    spoor_likelihoods of_homozygote[SPOOR_MOST_DRAWN_READS + 1];
    double reads_to_error;
} spoor_sequencer;

/* That a read of either allele shows the second, at this frequency. An error that shows a third
 * base only costs a read, which real depths lack already. */
double spoor_chance_of_second(const spoor_data *data, double frequency);

spoor_sequencer spoor_sequencer_make(const spoor_data *data, spoor_random *random);

/* Fill a cell for each of those counted, who have the depths that they have in the cells `like`.
 * `row` has a bit for each haplotype with the second allele, and those are `copies`. */
void spoor_sequence_site(spoor_sequencer *self, spoor_counted counted, const void *like,
                         const uint64_t *row, uint32_t copies, spoor_random *random,
                         void *cells_out);
