#include "model/reads/rare_shares.h"

#include <gsl/gsl_randist.h>

static double frequency_in(spoor_counter *counter, const void *cells)
{
    return SPOOR_KERNEL(spoor_estimate_frequency)(counter, cells, 2).frequency;
}

spoor_rare_shares spoor_rare_shares_of(const spoor_data *data, const spoor_count_prior *whole,
                                       spoor_counted counted, spoor_arena *arena)
{
    const uint32_t all = whole->counted.size;
    spoor_counter own = spoor_counter_make(data, counted, arena);
    spoor_counter everybody = spoor_counter_make(data, whole->counted, arena);
    float *lost = SPOOR_NEW(arena, float, spoor_padded_counts(all));
    spoor_rare_shares shares = {{0}};
    double total = 0;
    for (size_t index = 0; !arena->failed && index < (size_t) 2 * SPOOR_DEPTH_CLASSES; index++) {
        const spoor_sampled_sites *group = &whole->sample.groups[index / 2][index % 2];
        const float *arrays[] = {whole->weights[index % 2], lost};
        for (uint32_t copies = 0; group->count > 0 && copies <= all; copies++) {
            lost[copies] = arrays[0][copies] * whole->lost_shares[index / 2][copies];
        }
        for (size_t site = 0; site < group->count; site++) {
            float sums[2];
            SPOOR_KERNEL(spoor_band_products)(group->bands[site], arrays, 2, sums);
            const double weight = sums[1] / sums[0];
            if (weight < 0.01) {
                continue;
            }
            const double overall = frequency_in(&everybody, group->cells[site]);
            const double within = frequency_in(&own, group->cells[site]);
            const double share = overall > 0.5 ? counted.size * (1 - within) / (all * (1 - overall))
                                               : counted.size * within / (all * overall);
            if (!isnan(share)) {
                shares.chances[lround(SPOOR_SHARE_STEPS * fmin(share, 1))] += weight;
                total += weight;
            }
        }
    }
    for (size_t step = 0; total > 0 && step <= SPOOR_SHARE_STEPS; step++) {
        shares.chances[step] /= total;
    }
    return shares;
}

void spoor_share_out(const spoor_rare_shares *shares, const double *sites, uint32_t all,
                     uint32_t size, double *sites_out)
{
    for (uint32_t copies = 1; copies < all; copies++) {
        const uint32_t minor = SPOOR_MIN(copies, all - copies);
        for (size_t step = 1; sites[copies] > 0 && step <= SPOOR_SHARE_STEPS; step++) {
            const double share = (double) step / SPOOR_SHARE_STEPS;
            const double reach = 5 * sqrt(minor * share * (1 - share)) + 1;
            const uint32_t last = (uint32_t) fmin(fmin(minor * share + reach, minor), size - 1);
            for (uint32_t own = (uint32_t) fmax(minor * share - reach, 1);
                 shares->chances[step] > 0 && own <= last; own++) {
                sites_out[minor == copies ? own : size - own] +=
                    sites[copies] * shares->chances[step] * gsl_ran_binomial_pdf(own, share, minor);
            }
        }
    }
}
