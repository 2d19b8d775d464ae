#include "model/reads/cells.h"

spoor_read_phred spoor_read_phred_at(double error_rate)
{
    const double mixed = spoor_read_chance(0.5, error_rate);
    return (spoor_read_phred){(float) (-10 * log10(spoor_read_chance(1, error_rate) / mixed)),
                              (float) (-10 * log10(spoor_read_chance(0, error_rate) / mixed))};
}

void spoor_cells_flip(const spoor_data *data, void *cells)
{
    spoor_likelihoods *individuals = cells;
    spoor_read_counts *pools = cells;
    for (size_t sample = 0; sample < data->num_samples; sample++) {
        if (data->kind == SPOOR_LIKELIHOODS) {
            individuals[sample] =
                (spoor_likelihoods){{individuals[sample].of[1], individuals[sample].of[0]}};
        } else {
            pools[sample] = (spoor_read_counts){{pools[sample].of[1], pools[sample].of[0]}};
        }
    }
}

spoor_evidence spoor_pooled_evidence(const spoor_data *data, spoor_read_counts all)
{
    const float counts[2] = {(float) all.of[0], (float) all.of[1]};
    const float depth = counts[0] + counts[1];
    const float wrong = data->error_rate / 3 / (1 - 2 * data->error_rate / 3);
    spoor_evidence found = {.frequency = depth > 0 ? counts[1] / depth : 0};
    for (int allele = 0; allele < 2; allele++) {
        const float own = counts[allele];
        const float other = counts[!allele];
        if (other > wrong * depth) {
            found.against[allele] = 2 * (other * logf(other / (wrong * depth)) +
                                         (own > 0 ? own * logf(own / ((1 - wrong) * depth)) : 0));
        }
    }
    return found;
}
