#include "infer/tracts/carriers.h"

#include <math.h>
#include <stdlib.h>

#include "base/numeric.h"

/* A ghost leaves the archaics' counts free. These two hold log odds, in steps. */
enum {
    SEEN_FOR = SPOOR_SEEN_MAJOR,
    SEEN_AGAINST = SPOOR_SEEN_NO_MAJOR,
    STEPS = 64,
};

static float W[4]; //DEBUG
#define VOUCHING W[0]
#define DOUBTING W[1]
#define LACKING W[2]

/* Of one site: its carriers, and their probabilities of being migrants. */
struct spoor_carrier_evidence {
    float count, sum, best;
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
    for (int i = 0; i < 4; i++) { char n[3] = {'W', '0' + i}; W[i] = getenv(n) ? atof(getenv(n)) : 0; } //DEBUG
    const spoor_tract_bin *bins = batch.binned->bins + batch.first_bin;
    const size_t first = first_site(&batch);
    spoor_carrier_evidence *sites =
        SPOOR_NEW(arena, spoor_carrier_evidence, bins[batch.num_bins - 1].end_site - first);
    for (batch.group = 0; sites != NULL && batch.group < batch.binned->sequences.num_firsts;
         batch.group++) {
        for (size_t bin = 0; bin < batch.num_bins; bin++, migrant += SPOOR_GROUP) {
            for (size_t site = bins[bin].first_site; site < bins[bin].end_site; site++) {
                spoor_carrier_evidence *of = &sites[site - first];
                uint32_t carriers = is_private(&batch, site)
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
    return sites;
}

static void add_site(const spoor_carrier_evidence *of, uint32_t seen, const float *migrant,
                     float *odds)
{
    const float mean = of->sum / of->count;
    const float vouched = W[3] * mean + (1 - W[3]) * of->best;
    for (int lane = 0; lane < SPOOR_GROUP; lane++) {
        const float gap = vouched - migrant[lane];
        odds[lane] += seen >> lane & 1 ? (gap > 0 ? VOUCHING : DOUBTING) * gap
                      : seen >> (SPOOR_GROUP + lane) & 1 ? -LACKING * mean
                                                         : 0;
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
            if (of->count > 1 && of->best > 0.05F) {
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
    for (int state = hmm->first_migrant; state < SPOOR_TRACT_STATES; state++) {
        pooled.logs.emit[state][SEEN_FOR] = 1.0 / STEPS;
        pooled.logs.emit[state][SEEN_AGAINST] = -1.0 / STEPS;
    }
    return pooled;
}
