#include "infer/finemap/causes.h"

#include <math.h>

#include "base/numeric.h"

/* An allele that is stated to be ancestral may be favoured, or wrongly polarised. But above this
 * frequency such alleles are half of all and nearly never the cause, so they are passed over. */
static const double most_ancestral_frequency = 0.95;

static bool add(spoor_causes *causes, spoor_cause cause)
{
    if (!SPOOR_RESERVE(causes->items, causes->capacity, causes->count + 1)) {
        return false;
    }
    causes->items[causes->count++] = cause;
    return true;
}

static bool is_candidate(const spoor_cause *cause)
{
    const spoor_contig *contig = cause->contig;
    if (contig->panels[0].counts[cause->site].called < SPOOR_LEAST_HAPLOTYPES) {
        return false;
    }
    const double frequency = spoor_cause_frequency(cause);
    if (!cause->is_derived && contig->flags[cause->site] & SPOOR_SITE_POLARISED &&
        frequency > most_ancestral_frequency) {
        return false;
    }
    if (frequency < 1) {
        return frequency >= SPOOR_LEAST_CAUSE_FREQUENCY;
    }
    const spoor_count other =
        contig->num_panels > 1 ? contig->panels[1].counts[cause->site] : (spoor_count){0};
    return cause->is_derived ? other.derived < other.called : other.derived > 0;
}

bool spoor_causes_add_variants(spoor_causes *causes, const spoor_contig *contig, int64_t start,
                               int64_t end)
{
    bool added = true;
    for (size_t site = spoor_lower_bound(contig->position, contig->num_sites, start);
         added && site < contig->num_sites && contig->position[site] <= end; site++) {
        for (int allele = 0; added && allele < 2; allele++) {
            const spoor_cause cause = {SPOOR_CAUSE_VARIANT, (double) contig->position[site], contig,
                                       site, allele == 1};
            added = !is_candidate(&cause) || add(causes, cause);
        }
    }
    return added;
}

bool spoor_causes_add_grid(spoor_causes *causes, int64_t start, int64_t end, double unit,
                           double *width_out)
{
    const double length = (double) (end - start + 1);
    const size_t count = (size_t) fmax(round(length / (SPOOR_CAUSE_SPACING * unit)), 1);
    *width_out = length / (double) count;
    bool added = true;
    for (size_t cell = 0; added && cell < count; cell++) {
        const double position = (double) start - 0.5 + ((double) cell + 0.5) * *width_out;
        added = add(causes, (spoor_cause){SPOOR_CAUSE_UNSEEN, position}) &&
                add(causes, (spoor_cause){SPOOR_CAUSE_FIXED, position});
    }
    return added;
}
