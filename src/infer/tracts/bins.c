#include "infer/tracts/bins.h"

#include <math.h>

#include "base/numeric.h"
#include "infer/tracts/linkage_map.h"

/* Of a bin: 1.5 kb in humans, a thirtieth of a Neanderthal tract. */
#define BIN_DIVERSITY 1.5

/* A hotspot is cut into bins of this many times the mean genetic length, since the model takes one
 * step between bins. */
#define MOST_MORGANS 2.0

/* A large outgroup has a few copies of most alleles, by error or by later migration. */
#define ABSENT_BELOW 0.01

enum {
    LEAST_SNPS = 20,
    /* Bins to each side that give the local mutation rate: wide enough to span many trees. */
    FLANK = 150,
    /* No bin crosses a hole of this many widths, and so no tract does. */
    LONGEST_HOLE = 30,
};

static double frequency(spoor_count count, bool flipped)
{
    const double derived = (double) count.derived / count.called;
    return count.called == 0 ? 0 : flipped ? 1 - derived : derived;
}

static bool is_called(const spoor_contig *contig, spoor_tract_design design, size_t site)
{
    const spoor_panel *panels = contig->panels;
    return 2 * panels[1].counts[site].called >= panels[1].num_haplotypes &&
           (design != SPOOR_FROM_ARCHAICS || panels[2].counts[site].called > 0);
}

static uint8_t classify(spoor_binned_contig *self, spoor_tract_design design, size_t site)
{
    const spoor_panel *panels = self->contig->panels;
    const spoor_count reference = panels[1].counts[site];
    const spoor_count archaic =
        design == SPOOR_FROM_ARCHAICS ? panels[2].counts[site] : (spoor_count){0};
    const bool flipped = 2 * reference.derived > reference.called;
    if (frequency(reference, flipped) >= ABSENT_BELOW) {
        return archaic.called == 0 || spoor_segregates(archaic)
                   ? SPOOR_SNP_SILENT
                   : SPOOR_SNP_COMMON + SPOOR_SNP_FLIPPED * (archaic.derived == 0);
    }
    const double in_archaics = frequency(archaic, flipped);
    self->admixed_alleles += frequency(panels[0].counts[site], flipped);
    self->archaic_alleles += in_archaics;
    return (in_archaics > 0.5 ? SPOOR_SNP_MAJOR
            : in_archaics > 0 ? SPOOR_SNP_MINOR
                              : SPOOR_SNP_PRIVATE) +
           SPOOR_SNP_FLIPPED * flipped;
}

/* The SNP's share in Watterson's theta. A donor may be a few inbred individuals, so there the
 * admixed population counts too. */
static bool shows_diversity(const spoor_contig *contig, spoor_tract_design design, size_t site)
{
    return is_called(contig, design, site) &&
           (design == SPOOR_FROM_DONOR || spoor_segregates(contig->panels[1].counts[site]));
}

/* Bins of `width` callable bases at most. They are only counted if `bins` is NULL. */
static size_t lay_bins(const spoor_contig *contig, const spoor_map *map, int64_t width,
                       spoor_tract_bin *bins)
{
    const double first = (double) contig->position[0];
    const double final = (double) contig->position[contig->num_sites - 1] + 1;
    const double most = MOST_MORGANS * (double) width / (final - first) *
                        (spoor_map_morgans(map, final) - spoor_map_morgans(map, first));
    size_t count = 0;
    int64_t room = 0;
    int64_t last = 0;
    for (size_t index = 0; index < contig->callable.count; index++) {
        const spoor_interval *interval = &contig->callable.intervals[index];
        const int64_t end = SPOOR_MIN(interval->end, contig->end);
        for (int64_t from = SPOOR_MAX(interval->start, contig->start); from <= end;
             from = last + 1) {
            const bool adjoins = count > 0 && from - last <= LONGEST_HOLE * width;
            if (room == 0 || !adjoins) {
                if (bins != NULL) {
                    bins[count].start = adjoins ? last + 1 : from;
                }
                count++;
                const double reach =
                    most > 0
                        ? spoor_map_position(map, spoor_map_morgans(map, (double) from) + most) -
                              (double) from
                        : INFINITY;
                room = (int64_t) ceil(fmin(fmax(reach, (double) width / 50), (double) width));
            }
            last = SPOOR_MIN(from + room - 1, end);
            room -= last - from + 1;
            if (bins != NULL) {
                bins[count - 1].end = last;
            }
        }
    }
    return count;
}

/* `snps` and `bases` have room for the running totals. */
static void measure_bins(spoor_binned_contig *self, const spoor_map *map, spoor_tract_design design,
                         double harmonic, double *snps, double *bases)
{
    const spoor_contig *contig = self->contig;
    size_t site = 0;
    double before = spoor_map_morgans(map, (double) self->bins[0].start);
    for (size_t index = 0; index < self->count; index++) {
        spoor_tract_bin *bin = &self->bins[index];
        snps[index + 1] = snps[index];
        bin->first_site = site;
        for (; site < contig->num_sites && contig->position[site] <= bin->end; site++) {
            snps[index + 1] += shows_diversity(contig, design, site);
        }
        bin->end_site = site;
        bases[index + 1] =
            bases[index] + (double) spoor_mask_bases(&contig->callable, bin->start, bin->end);
        const double middle = spoor_map_morgans(map, (double) (bin->start + bin->end) / 2);
        /* Where a map is flat it is only unsure, and trees still change. */
        bin->morgans = (float) fmax(middle - before, 1e-11 * (double) (bin->end - bin->start + 1));
        before = middle;
    }
    for (size_t index = 0; index < self->count; index++) {
        const size_t from = index - SPOOR_MIN(index, FLANK);
        const size_t to = SPOOR_MIN(index + FLANK + 1, self->count);
        const double rate = (snps[to] - snps[from] + 1) / (bases[to] - bases[from]) / harmonic;
        self->bins[index].diversity = (float) (rate * (bases[index + 1] - bases[index]));
    }
}

spoor_binned_contig spoor_bin_contig(const spoor_contig *contig, spoor_tract_design design,
                                     bool phased, spoor_arena *arena)
{
    const size_t units = phased ? contig->panels->num_haplotypes : contig->panels->num_individuals;
    const size_t firsts = (units + SPOOR_GROUP - 1) / SPOOR_GROUP;
    spoor_binned_contig self = {contig,
                                {phased, units, firsts, phased ? firsts : 2 * firsts},
                                SPOOR_NEW(arena, uint8_t, contig->num_sites)};
    size_t num_snps = 0;
    for (size_t site = 0; !arena->failed && site < contig->num_sites; site++) {
        const bool called = is_called(contig, design, site);
        self.kinds[site] = called ? classify(&self, design, site) : SPOOR_SNP_SILENT;
        self.num_uncalled += !called;
        num_snps += shows_diversity(contig, design, site);
    }
    if (num_snps < LEAST_SNPS) {
        return (spoor_binned_contig){contig, self.sequences, .num_uncalled = self.num_uncalled};
    }
    const double harmonic =
        spoor_harmonic(contig->panels[1].num_haplotypes +
                       (design == SPOOR_FROM_DONOR ? contig->panels[0].num_haplotypes : 0));
    self.bases = (double) spoor_mask_bases(&contig->callable, contig->start, contig->end);
    self.diversity = (double) num_snps / harmonic;
    const int64_t width = (int64_t) ceil(BIN_DIVERSITY * self.bases / self.diversity);
    spoor_map own = {0};
    const spoor_panel *linked = &contig->panels[1];
    linked -= design == SPOOR_FROM_DONOR && linked[-1].num_haplotypes > linked->num_haplotypes;
    arena->failed |= !contig->has_map && !spoor_map_from_linkage(contig, linked, &own);
    const spoor_map *map = own.count > 0 ? &own : &contig->map;
    self.count = lay_bins(contig, map, width, NULL);
    self.bins = SPOOR_NEW(arena, spoor_tract_bin, self.count);
    spoor_arena scratch = {0};
    double *totals = SPOOR_NEW(&scratch, double, 2 * (self.count + 1));
    arena->failed |= scratch.failed;
    if (!arena->failed && self.count > 0) {
        lay_bins(contig, map, width, self.bins);
        measure_bins(&self, map, design, harmonic, totals, totals + self.count + 1);
    }
    spoor_map_free(&own);
    spoor_arena_free(&scratch);
    return self;
}
