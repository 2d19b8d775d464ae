/* iHH12 (Torres et al. 2018): the area under a curve of homozygosity in which the two largest
 * groups count as one. */
#include <string.h>

#include "base/numeric.h"
#include "methods/haplotype/statistic.h"

typedef struct {
    int32_t *of_size; /* How many groups have each size. */
    int32_t largest, second;
} groups;

/* False if the two largest are surely as they were. */
static bool split_group(groups *self, int32_t left, int32_t right)
{
    const int32_t whole = left + right;
    self->of_size[whole]--;
    self->of_size[left]++;
    self->of_size[right]++;
    if (whole < self->second) {
        return false;
    }
    const int32_t larger = SPOOR_MAX(left, right);
    if (whole == self->largest && larger >= self->second) {
        self->largest = larger;
        self->second = SPOOR_MAX(self->second, whole - larger);
        return true;
    }
    self->largest = whole == self->largest ? self->second : self->largest;
    while (self->of_size[self->second] <= (self->second == self->largest)) {
        self->second--;
    }
    return true;
}

/* The lengths of the pairs that have one sequence in each of the two largest groups. */
static double joined_lengths(const spoor_flank *flank, const spoor_splits *splits, int32_t limit)
{
    const int32_t core = flank->walker->core;
    groups self = {flank->scratch, .largest = flank->walker->pbwt.size};
    memset(self.of_size, 0, (size_t) self.largest * sizeof(*self.of_size));
    self.of_size[self.largest] = 1;
    int64_t pairs = 0;
    double lengths = 0;
    for (size_t split = 0; splits->step[split] >= limit; split++) {
        if (!split_group(&self, splits->left[split], splits->right[split])) {
            continue;
        }
        const int64_t lost = pairs - (int64_t) self.largest * self.second;
        pairs -= lost;
        if (splits->step[split] < core) {
            lengths += (double) lost * spoor_flank_length(flank, splits->step[split]);
        }
    }
    return lengths + (double) pairs * (flank->distance[core] - flank->distance[limit]);
}

static int32_t measure(const spoor_flank *flank, double *areas_out)
{
    const int32_t size = flank->walker->pbwt.size;
    const spoor_pair_scale scale = flank->homozygosity[size];
    const spoor_splits *splits =
        spoor_walker_splits(flank->walker, SPOOR_ANCESTRAL, SPOOR_DERIVED, flank->limit);
    const spoor_curve curve =
        spoor_curve_integrate(flank, splits, size, scale.pairs_at_cutoff, flank->limit);
    const int32_t limit = SPOOR_MAX(curve.fallen, flank->limit);
    areas_out[0] = curve.area + scale.per_pair * joined_lengths(flank, splits, limit);
    return curve.fallen;
}

static void report(const spoor_core_areas *areas, const spoor_haplotype_settings *settings,
                   spoor_cell *cells)
{
    (void) settings;
    cells[0].real = spoor_whole_area(areas, 0);
}

extern const spoor_method spoor_ihh12_method;

enum {
    ENDS = SPOOR_STOPS_WHEN_ALL_DIFFER | SPOOR_EDGE_BEFORE_CUTOFF | SPOOR_GAP_BEFORE_CUTOFF
};

static const spoor_area_statistic ihh12 = {
    .method = &spoor_ihh12_method,
    .num_panels = 1,
    .phased = {1, ENDS, measure, report},
    .unphased = {1, ENDS, measure, report},
};

static int prepare(const void *settings, const spoor_study *study, spoor_table *columns,
                   void **plan_out, spoor_error *error)
{
    return spoor_statistic_prepare(&ihh12, settings, study, columns, plan_out, error);
}

const spoor_method spoor_ihh12_method = {
    .name = "ihh12",
    .summary = "Integrated haplotype homozygosity of the top two: hard and soft sweeps",
    .description =
        "At each common SNP, iHH12 is the area under the whole sample's curve of haplotype "
        "homozygosity, with the two commonest haplotypes counted as one. It is high where one or "
        "two haplotypes have swept. It needs no ancestral alleles, and unphased data are scored by "
        "dosages. It is an area, not a ratio, so without a genetic map (--map) it is also high "
        "wherever recombination is low.",
    .example = "spoor ihh12 cohort.vcf.gz --map genetic.map -o ihh12.tsv",
    .options =
        (const spoor_option[]){
            {"cutoff", SPOOR_OPTION_GROUP, .group = spoor_cutoff_options},
            {"extent", SPOOR_OPTION_GROUP, .group = spoor_extent_options},
            {"frequency", SPOOR_OPTION_GROUP, .group = spoor_maf_options},
            {"area", SPOOR_OPTION_GROUP, .group = spoor_area_options},
            {"sequences", SPOOR_OPTION_GROUP, .group = spoor_sequence_options},
            {NULL},
        },
    .columns =
        (const spoor_column[]){
            {"pos", SPOOR_INTEGER, "The core SNP"},
            {"freq", SPOOR_REAL, "Frequency of its derived allele, or else its minor one"},
            {"ihh12", SPOOR_REAL, "The area, in cM"},
            {"ihh12_z", SPOOR_REAL, "Standardised over the genome"},
            SPOOR_REASON_COLUMN,
            {NULL},
        },
    .signals =
        (const spoor_signal[]){
            {"ihh12_z", "iHH12", SPOOR_HIGH, SPOOR_SWEEP | SPOOR_PARTIAL_SWEEP},
            {NULL},
        },
    .standardisation = {"ihh12", "ihh12_z"},
    .needs = SPOOR_NEEDS_HAPLOTYPES | SPOOR_NEEDS_WHOLE_INPUT,
    .prepare = prepare,
    SPOOR_STATISTIC_STEPS,
};
