#include "infer/tracts/carriers.h"

#include "base/numeric.h"
#include <math.h>

/* A ghost leaves the archaics' counts free. These two hold log odds, in steps. */
enum {
    SEEN_FOR = SPOOR_SEEN_MAJOR,
    SEEN_AGAINST = SPOOR_SEEN_NO_MAJOR,
    STEPS = 64,
};

/* Log odds for each allele: to a carrier, times its distance from the best carrier's probability;
 * against the others, times how typical it is of migrants. Chosen for F1 at a precision over 0.9,
 * on a few simulated genomes with a history like that of Neanderthals. */
#define CARRYING 0.4F
#define LACKING 0.4F

/* The best of many carriers flatters a resident allele too, so tracts start at this share of their
 * rate. */
#define POOLED_PRIOR 0.6

/* Without phase the best carrier may have the allele on its other copy, so it counts for at most
 * this many times the mean. */
#define UNPHASED_LIMIT 2.5F

/* An allele whose best carrier is below this would change next to nothing. */
#define LEAST_BEST 0.05F

/* Of one site: its carriers, and their probabilities of being migrants. */
struct spoor_carrier_evidence {
    float count, sum, best;
    float typical; /* Their mean, times their share of all the migrants in the bin. */
};

static size_t first_site(const spoor_bin_batch *batch)
{
    return batch->binned->bins[batch->first_bin].first_site;
}

static bool is_private(const spoor_bin_batch *batch, size_t site)
{
    return batch->binned->kinds[site] % SPOOR_SNP_FLIPPED == SPOOR_SNP_PRIVATE;
}

const spoor_carrier_evidence *spoor_carriers_weigh(spoor_bin_batch batch, const float *migrant,
                                                   spoor_arena *arena)
{
    const spoor_tract_bin *bins = batch.binned->bins + batch.first_bin;
    const size_t first = first_site(&batch);
    spoor_carrier_evidence *sites =
        SPOOR_NEW(arena, spoor_carrier_evidence, bins[batch.num_bins - 1].end_site - first);
    float *totals = SPOOR_NEW(arena, float, batch.num_bins);
    for (batch.group = 0; !arena->failed && batch.group < batch.binned->sequences.num_firsts;
         batch.group++) {
        const size_t size = spoor_group_size(&batch.binned->sequences, batch.group);
        for (size_t bin = 0; bin < batch.num_bins; bin++, migrant += SPOOR_GROUP) {
            for (size_t lane = 0; lane < size; lane++) {
                totals[bin] += migrant[lane];
            }
            for (size_t site = bins[bin].first_site; site < bins[bin].end_site; site++) {
                spoor_carrier_evidence *of = &sites[site - first];
                uint32_t carriers =
                    is_private(&batch, site)
                        ? SPOOR_KERNEL(spoor_observe_site)(&batch, site) & UINT16_MAX
                        : 0;
                for (; carriers != 0; carriers &= carriers - 1) {
                    const float chance = migrant[__builtin_ctz(carriers)];
                    of->count++;
                    of->sum += chance;
                    of->best = SPOOR_MAX(of->best, chance);
                }
            }
        }
    }
    for (size_t bin = 0; !arena->failed && bin < batch.num_bins; bin++) {
        for (size_t site = bins[bin].first_site; site < bins[bin].end_site; site++) {
            spoor_carrier_evidence *of = &sites[site - first];
            const float mean = of->sum / SPOOR_MAX(of->count, 1);
            of->typical = mean * of->sum / (totals[bin] + 1e-9F);
            of->best = batch.binned->sequences.phased ? of->best
                                                      : SPOOR_MIN(of->best, UNPHASED_LIMIT * mean);
        }
    }
    return sites;
}

static void add_site(const spoor_carrier_evidence *of, uint32_t seen, const float *migrant,
                     float *odds)
{
    const float against = LACKING * of->typical;
    for (int lane = 0; lane < SPOOR_GROUP; lane++) {
        odds[lane] += (float) (seen >> lane & 1) * CARRYING * (of->best - migrant[lane]) -
                      (float) (seen >> (SPOOR_GROUP + lane) & 1) * against;
    }
}

void spoor_carriers_count(const spoor_carrier_evidence *evidence, const float *migrant,
                          const spoor_bin_batch *batch)
{
    const spoor_tract_bin *bins = batch->binned->bins + batch->first_bin;
    const size_t first = first_site(batch);
    for (size_t bin = 0; bin < batch->num_bins; bin++, migrant += SPOOR_GROUP) {
        float odds[SPOOR_GROUP] = {0};
        for (size_t site = bins[bin].first_site; site < bins[bin].end_site; site++) {
            const spoor_carrier_evidence *of = &evidence[site - first];
            if (of->count > 1 && of->best > LEAST_BEST) {
                add_site(of, SPOOR_KERNEL(spoor_observe_site)(batch, site), migrant, odds);
            }
        }
        for (int lane = 0; lane < SPOOR_GROUP; lane++) {
            const float steps = STEPS * odds[lane];
            batch->counts[bin].of[SEEN_FOR][lane] = (uint16_t) SPOOR_CLAMP(steps, 0, UINT16_MAX);
            batch->counts[bin].of[SEEN_AGAINST][lane] =
                (uint16_t) SPOOR_CLAMP(-steps, 0, UINT16_MAX);
        }
    }
}

spoor_tract_hmm spoor_carriers_hmm(const spoor_tract_hmm *hmm)
{
    spoor_tract_hmm pooled = *hmm;
    pooled.num_seen = SEEN_AGAINST + 1;
    for (int state = SPOOR_FIRST_MIGRANT; state < SPOOR_TRACT_STATES; state++) {
        pooled.logs.emit[state][SEEN_FOR] = 1.0 / STEPS;
        pooled.logs.emit[state][SEEN_AGAINST] = -1.0 / STEPS;
        pooled.logs.start[state] += log(POOLED_PRIOR);
        for (int from = 0; from < SPOOR_FIRST_MIGRANT; from++) {
            pooled.logs.move[from][state] += log(POOLED_PRIOR);
        }
    }
    return pooled;
}
