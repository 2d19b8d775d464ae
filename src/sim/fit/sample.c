#include "sim/fit/sample.h"

#include <stdlib.h>

#include "base/numeric.h"
#include "base/statistics.h"
#include "model/totals.h"

double spoor_fst_of_sites(const spoor_contig *contig, size_t first, size_t end)
{
    double between = 0;
    double whole = 0;
    for (size_t site = first; site < end; site++) {
        const spoor_count total = spoor_contig_count(contig, site);
        const double mean = (double) total.derived / SPOOR_MAX(total.called, 1);
        for (size_t panel = 0; panel < contig->num_panels; panel++) {
            const spoor_count count = contig->panels[panel].counts[site];
            const double excess = count.derived - mean * count.called;
            between += excess * excess / SPOOR_MAX(count.called, 1);
        }
        whole += total.called * mean * (1 - mean);
    }
    return between / whole;
}

size_t spoor_block_end(const spoor_sample *sample, const spoor_contig *contig, size_t site)
{
    const int64_t width = SPOOR_BLOCK_WINDOWS * sample->window;
    const int64_t next = ((contig->position[site] - contig->start) / width + 1) * width;
    return spoor_lower_bound(contig->position, contig->num_sites, contig->start + next);
}

/* Three deviations above the median, in logarithms. The lower half gives the deviation, as
 * selection does not reach it. */
static bool bound_fst(spoor_sample *sample)
{
    double *values = NULL;
    size_t count = 0;
    size_t capacity = 0;
    for (size_t index = 0; index < sample->num_contigs; index++) {
        const spoor_contig *contig = &sample->contigs[index];
        for (size_t site = 0, end = 0; site < contig->num_sites; site = end) {
            if (!SPOOR_RESERVE(values, capacity, count + 1)) {
                free(values);
                return false;
            }
            end = spoor_block_end(sample, contig, site);
            values[count++] = spoor_fst_of_sites(contig, site, end);
        }
    }
    count = count > 0 ? spoor_sort_known(values, count) : 0;
    const double median = spoor_quantile(values, count, 0.5);
    sample->most_fst = median * pow(median / spoor_quantile(values, count, 0.16), 3);
    free(values);
    return true;
}

bool spoor_sample_measure(spoor_sample *sample, spoor_arena *arena)
{
    sample->bases_before = SPOOR_NEW(arena, int64_t, sample->num_contigs + 1);
    double length = 0;
    double morgans = 0;
    double snps = 0;
    double unpolarised = 0;
    double substitutions = 0;
    for (size_t index = 0; sample->bases_before != NULL && index < sample->num_contigs; index++) {
        const spoor_contig *contig = &sample->contigs[index];
        sample->bases_before[index + 1] =
            sample->bases_before[index] +
            spoor_mask_bases(&contig->callable, contig->start, contig->end);
        length += (double) (contig->end - contig->start + 1);
        morgans += spoor_map_morgans(&contig->map, (double) contig->end + 1) -
                   spoor_map_morgans(&contig->map, (double) contig->start);
        for (size_t site = 0; site < contig->num_sites; site++) {
            const spoor_count count = contig->panels[0].counts[site];
            const bool polarised = contig->flags[site] & SPOOR_SITE_POLARISED;
            snps += spoor_segregates(count);
            unpolarised += spoor_segregates(count) && !polarised;
            substitutions += polarised && count.derived > 0 && count.derived == count.called;
        }
    }
    sample->recombination_rate = morgans / length;
    sample->unpolarised_share = unpolarised / fmax(snps, 1);
    if (sample->has_outgroup && sample->bases_before != NULL) {
        sample->substitution_rate =
            substitutions / (double) sample->bases_before[sample->num_contigs];
    }
    return sample->bases_before != NULL &&
           (sample->contigs[0].num_panels == 1 || bound_fst(sample));
}

/* The position of a contig's callable base of the given rank, from 0. */
static int64_t callable_base(const spoor_contig *contig, int64_t rank)
{
    return (int64_t) SPOOR_BISECT(
        base, (size_t) contig->start, (size_t) contig->end,
        spoor_mask_bases(&contig->callable, contig->start, (int64_t) base) <= rank);
}

spoor_stretch spoor_sample_draw(const spoor_sample *sample, size_t num_windows,
                                spoor_random *random)
{
    const int64_t rank =
        (int64_t) spoor_random_below(random, (uint64_t) sample->bases_before[sample->num_contigs]);
    const size_t index = spoor_lower_bound(sample->bases_before, sample->num_contigs, rank + 1) - 1;
    const spoor_contig *contig = &sample->contigs[index];
    const int64_t focus = callable_base(contig, rank - sample->bases_before[index]);
    const int64_t width = sample->window;
    const int64_t wanted = (int64_t) num_windows;
    const int64_t latest = SPOOR_MAX((contig->end - contig->start) / width + 1 - wanted, 0);
    const int64_t first = SPOOR_CLAMP((focus - contig->start) / width - wanted / 2, 0, latest);
    const int64_t start = contig->start + first * width;
    return (spoor_stretch){index, start, SPOOR_MIN(start + wanted * width - 1, contig->end), focus};
}

spoor_contig spoor_sample_slice(const spoor_sample *sample, spoor_stretch stretch,
                                spoor_panel *panels_out)
{
    return spoor_contig_stretch(&sample->contigs[stretch.contig], stretch.start, stretch.end,
                                panels_out);
}

int spoor_sample_sfs(const spoor_sample *sample, spoor_sfs *sfs, spoor_error *error)
{
    if (sample->prior != NULL) {
        return spoor_sfs_add_expected(sfs, sample->prior, error);
    }
    int status = SPOOR_OK;
    for (size_t index = 0; status == SPOOR_OK && index < sample->num_contigs; index++) {
        status = spoor_sfs_add_contig(sfs, &sample->contigs[index], error);
    }
    return status;
}
