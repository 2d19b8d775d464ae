#include "infer/detector/bins.h"

#include <math.h>

#include "base/numeric.h"
#include "infer/detector/markers.h"
#include "model/totals.h"
#include "sim/degrade.h"

/* Some 15 SNPs in 40 haplotypes. A sweep with 2Ns = 100, the weakest that can be seen, is a few
 * such bins wide where recombination is as frequent as mutation. */
static const double differences_per_bin = 3.5;

/* Rarer alleles are young, or errors, and would split haplotypes that are otherwise the same. */
static const double least_shared_frequency = 0.02;

/* The bases of a contig that are callable, or lie in a gap of under `reach` between such. */
static double span_of(const spoor_contig *contig, double reach)
{
    const spoor_mask *callable = &contig->callable;
    double span = (double) spoor_mask_bases(callable, contig->start, contig->end);
    for (size_t index = spoor_mask_seek(callable, contig->start) + 1;
         index < callable->count && callable->intervals[index].start <= contig->end; index++) {
        const double gap =
            (double) (callable->intervals[index].start - callable->intervals[index - 1].end - 1);
        span += gap < reach ? gap : 0;
    }
    return span;
}

spoor_binning spoor_binning_of(const spoor_contig *contigs, size_t count, bool has_substitutions)
{
    double differences = 0;
    double callable = 0;
    double length = 0;
    double morgans = 0;
    for (const spoor_contig *contig = contigs; contig < contigs + count; contig++) {
        for (size_t site = 0; site < contig->num_sites; site++) {
            differences += spoor_heterozygosity_of(contig->panels[0].counts[site]);
        }
        callable += span_of(contig, 0);
        length += (double) (contig->end - contig->start + 1);
        morgans += spoor_map_morgans(&contig->map, (double) contig->end + 1) -
                   spoor_map_morgans(&contig->map, (double) contig->start);
    }
    const double num_bins = fmax(differences / differences_per_bin, 1);
    double span = 0;
    for (const spoor_contig *contig = contigs; contig < contigs + count; contig++) {
        span += span_of(contig, 2 * callable / num_bins);
    }
    const double width = fmax(round(span / num_bins), 4);
    return (spoor_binning){(int64_t) width, fmax(width * morgans / length, 1e-30),
                           has_substitutions};
}

static int frequency_class(uint32_t minor, uint32_t called)
{
    const double frequency = (double) minor / called;
    return minor == 1 || frequency < 0.015  ? SPOOR_SUM_SINGLETONS
           : minor == 2 || frequency < 0.08 ? SPOOR_SUM_RARE
           : frequency < 0.19               ? SPOOR_SUM_UNCOMMON
           : frequency < 0.34               ? SPOOR_SUM_COMMON
                                            : SPOOR_SUM_EVEN;
}

static void count_site(spoor_count count, bool polarised, const spoor_binning *binning,
                       double *sums)
{
    if (!spoor_segregates(count)) {
        sums[SPOOR_SUM_SUBSTITUTIONS] +=
            binning->has_substitutions && polarised && count.derived > 0;
        return;
    }
    sums[frequency_class(SPOOR_MIN(count.derived, count.called - count.derived), count.called)]++;
    sums[SPOOR_SUM_DIFFERENCES] += spoor_heterozygosity_of(count);
    if (polarised && count.derived > 0.64 * count.called) {
        sums[count.derived < 0.87 * count.called ? SPOOR_SUM_HIGH_DERIVED
                                                 : SPOOR_SUM_NEARLY_FIXED]++;
    }
}

static void count_sites(const spoor_contig *contig, spoor_bins *bins)
{
    size_t site = 0;
    double before = spoor_map_morgans(&contig->map, (double) bins->start);
    for (size_t bin = 0; bin < bins->count; bin++) {
        const int64_t start = bins->start + (int64_t) bin * bins->binning.width;
        const int64_t end = start + bins->binning.width - 1;
        const double after = spoor_map_morgans(&contig->map, (double) end + 1);
        double *sums = bins->sums[bin + 1];
        sums[SPOOR_SUM_BASES] =
            (double) spoor_mask_bases(&contig->callable, start, SPOOR_MIN(end, contig->end));
        sums[SPOOR_SUM_MORGANS] = after - before;
        before = after;
        for (; site < contig->num_sites && contig->position[site] <= end; site++) {
            count_site(contig->panels[0].counts[site], contig->flags[site] & SPOOR_SITE_POLARISED,
                       &bins->binning, sums);
        }
    }
}

static void fill_alleles(const spoor_contig *contig, size_t site, spoor_marker *marker)
{
    const spoor_panel *panel = &contig->panels[0];
    const spoor_count count = panel->counts[site];
    const uint64_t *derived = spoor_derived_row(panel, site);
    const uint64_t *missing = spoor_missing_row(panel, site);
    const bool is_minor = 2 * count.derived <= count.called;
    for (size_t word = 0; word < panel->words_per_site; word++) {
        const uint64_t slots = word + 1 < panel->words_per_site
                                   ? UINT64_MAX
                                   : spoor_last_word_mask(panel->num_haplotypes);
        marker->major[word] = missing != NULL ? slots & ~missing[word] : slots;
        marker->minor[word] = is_minor ? derived[word] : marker->major[word] & ~derived[word];
    }
    if (!panel->phased) {
        spoor_lose_phase(panel, marker->minor);
        spoor_lose_phase(panel, marker->major);
    }
    for (size_t word = 0; word < panel->words_per_site; word++) {
        marker->major[word] &= ~marker->minor[word];
    }
    marker->num_called = (int16_t) count.called;
    marker->num_minor = (int16_t) (is_minor ? count.derived : count.called - count.derived);
    marker->differences = (float) spoor_heterozygosity_of(count);
    marker->polarity = (int8_t) (contig->flags[site] & SPOOR_SITE_POLARISED ? 2 * is_minor - 1 : 0);
}

static spoor_markers find_markers(const spoor_contig *contig, const spoor_bins *bins,
                                  spoor_arena *arena)
{
    const spoor_panel *panel = &contig->panels[0];
    spoor_markers markers = {
        SPOOR_NEW(arena, spoor_marker, contig->num_sites),
        SPOOR_NEW(arena, spoor_marker, contig->num_sites), .num_haplotypes = panel->num_haplotypes,
        .is_diploid = panel->ploidy == 2, .by_dosage = !panel->phased && panel->ploidy == 2};
    const double width = (double) bins->binning.width;
    const float last_place = nextafterf((float) bins->count, 0);
    double differences = 0;
    double genetic = 0;
    for (size_t site = 0, last = 0; !arena->failed && site < contig->num_sites; site++) {
        if (!spoor_segregates(panel->counts[site])) {
            continue;
        }
        spoor_marker *marker = &markers.all[markers.num_all++];
        fill_alleles(contig, site, marker);
        /* A gap counts for two bins at most, and a stretch without crossovers for a little. */
        genetic +=
            fmin((contig->genetic[site] - contig->genetic[last]) / bins->binning.morgans +
                     0.03 * (double) (contig->position[site] - contig->position[last]) / width,
                 2);
        last = site;
        marker->place =
            fminf((float) ((double) (contig->position[site] - bins->start) / width), last_place);
        marker->genetic_place = (float) genetic;
        marker->differences_before = (float) differences;
        differences += marker->differences;
        if (marker->num_minor >= fmax(2, least_shared_frequency * marker->num_called)) {
            markers.shared[markers.num_shared++] = *marker;
        }
    }
    return markers;
}

static bool compare_haplotypes(const spoor_contig *contig, spoor_bins *bins)
{
    bins->borders = SPOOR_NEW(&bins->arena, spoor_border, bins->count);
    for (int scale = 0; scale < SPOOR_NUM_SCALES; scale++) {
        bins->sharing[scale] = spoor_arena_alloc(
            &bins->arena, spoor_scale_of(bins->count, scale).num_windows, sizeof(**bins->sharing));
    }
    spoor_arena arena = {0};
    const spoor_markers markers = find_markers(contig, bins, &arena);
    const bool compared = !arena.failed && !bins->arena.failed &&
                          SPOOR_KERNEL(spoor_measure_sharing)(&markers, bins) &&
                          SPOOR_KERNEL(spoor_measure_linkage)(&markers, bins);
    if (compared) {
        SPOOR_KERNEL(spoor_measure_cores)(&markers, bins);
    }
    spoor_arena_free(&arena);
    return compared;
}

bool spoor_bins_measure(const spoor_contig *contig, spoor_binning binning, spoor_bins *bins_out)
{
    spoor_bins *bins = bins_out;
    *bins = (spoor_bins){binning, contig->start,
                         (size_t) ((contig->end - contig->start) / binning.width) + 1};
    bins->sums = spoor_arena_alloc(&bins->arena, bins->count + 1, sizeof(*bins->sums));
    if (bins->sums == NULL) {
        return false;
    }
    count_sites(contig, bins);
    if (contig->panels[0].derived != NULL && !compare_haplotypes(contig, bins)) {
        return false;
    }
    for (size_t bin = 0; bin < bins->count; bin++) {
        for (int sum = 0; sum < SPOOR_NUM_SUMS; sum++) {
            bins->sums[bin + 1][sum] += bins->sums[bin][sum];
        }
    }
    return true;
}
