#include "model/reads/sequencer.h"

#include <gsl/gsl_randist.h>

double spoor_chance_of_second(const spoor_data *data, double frequency)
{
    const double other = spoor_read_chance(frequency, data->error_rate);
    return other / (other + spoor_read_chance(1 - frequency, data->error_rate));
}

static double draw_gap(const spoor_data *data, spoor_random *random)
{
    return spoor_random_exponential(random) / spoor_chance_of_second(data, 0);
}

spoor_sequencer spoor_sequencer_make(const spoor_data *data, spoor_random *random)
{
    spoor_sequencer self = {*data, spoor_read_phred_at(data->error_rate),
                            .reads_to_error = draw_gap(data, random)};
    for (size_t phred = 0; phred < SPOOR_COUNT(self.depths[0]); phred++) {
        const int8_t half = (int8_t) (phred / 2);
        const spoor_likelihoods cells[] = {
            {{half, (int8_t) SPOOR_MIN(phred - half, SPOOR_MOST_PHRED)}},
            {{(int8_t) - (int) SPOOR_MIN(phred, SPOOR_MOST_PHRED)}}};
        for (size_t kind = 0; kind < 2; kind++) {
            self.depths[kind][phred] = (uint8_t) lrintf(
                fminf(spoor_likelihoods_depth(cells[kind], self.phred), SPOOR_MOST_DRAWN_READS));
        }
    }
    for (uint32_t depth = 0; depth <= SPOOR_MOST_DRAWN_READS; depth++) {
        self.of_homozygote[depth] =
            spoor_likelihoods_of_reads((spoor_read_counts){{depth}}, self.phred);
    }
    return self;
}

static spoor_likelihoods draw_individual(spoor_sequencer *self, uint32_t depth, unsigned genotype,
                                         spoor_random *random)
{
    uint32_t wrong = 0;
    while (self->reads_to_error < 0) {
        self->reads_to_error += draw_gap(&self->data, random);
        wrong += wrong < depth;
    }
    const uint32_t second = genotype == 0 ? wrong
                            : genotype == 3
                                ? depth - wrong
                                : (uint32_t) __builtin_popcountll(spoor_random_bits(random) &
                                                                  (((uint64_t) 1 << depth) - 1));
    return spoor_likelihoods_of_reads((spoor_read_counts){{depth - second, second}}, self->phred);
}

static void sequence_individuals(spoor_sequencer *self, spoor_counted counted,
                                 const spoor_likelihoods *like, const uint64_t *row,
                                 spoor_random *random, spoor_likelihoods *cells_out)
{
    for (size_t member = 0; member < counted.num_samples; member++) {
        const spoor_likelihoods real = like[counted.samples ? counted.samples[member] : member];
        const int least = SPOOR_MIN(real.of[0], real.of[1]);
        const uint32_t depth =
            self->depths[least < 0][least < 0 ? -least : real.of[0] + real.of[1]];
        const unsigned genotype = row[member / 32] >> member % 32 * 2 & 3;
        self->reads_to_error -= depth;
        cells_out[member] = genotype == 0 && self->reads_to_error >= 0
                                ? self->of_homozygote[depth]
                                : draw_individual(self, depth, genotype, random);
    }
}

void spoor_sequence_site(spoor_sequencer *self, spoor_counted counted, const void *like,
                         const uint64_t *row, uint32_t copies, spoor_random *random,
                         void *cells_out)
{
    if (self->data.kind == SPOOR_LIKELIHOODS) {
        sequence_individuals(self, counted, like, row, random, cells_out);
        return;
    }
    const gsl_rng view = spoor_random_gsl(random);
    const double chance = spoor_chance_of_second(&self->data, (double) copies / counted.size);
    for (size_t member = 0; member < counted.num_samples; member++) {
        const spoor_read_counts real =
            ((const spoor_read_counts *) like)[counted.samples ? counted.samples[member] : member];
        const uint32_t depth = real.of[0] + real.of[1];
        const uint32_t second = gsl_ran_binomial(&view, chance, depth);
        ((spoor_read_counts *) cells_out)[member] = (spoor_read_counts){{depth - second, second}};
    }
}
