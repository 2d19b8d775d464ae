#include "model/holes.h"

#include "base/numeric.h"

enum {
    SHORTEST_HOLE = 5000,
    FLANK_RECORDS = 30,
    NUM_PROBES = 101,
    MOST_SITES_SUMMED = 2000,
};

/* How many records a gap must lack, at the density beside it, to be a hole: when both its edges
 * are ordinary, and when only the wider surroundings are. */
#define LACKING_IF_ABRUPT 40.0
#define LACKING_IF_RAGGED 500.0

/* Diversity counts as ordinary from this share of the contig's median. */
#define ORDINARY_SHARE 0.4

typedef struct {
    const spoor_contig *contig;
    const int64_t *records;
    size_t num_records;
    double usual_diversity; /* Negative until it is needed. */
} survey;

/* Per callable base. */
typedef struct {
    double records, diversity;
} density;

static double heterozygosity(const spoor_contig *contig, size_t site)
{
    double sum = 0;
    for (size_t panel = 0; panel < contig->num_panels; panel++) {
        const spoor_count count = contig->panels[panel].counts[site];
        const double frequency = (double) count.derived / SPOOR_MAX(count.called, 1);
        sum += frequency * (1 - frequency);
    }
    return sum;
}

/* Over records first .. last. */
static density measure(const survey *self, size_t first, size_t last)
{
    const spoor_contig *contig = self->contig;
    const int64_t start = self->records[first];
    const int64_t end = self->records[last];
    const size_t first_site = spoor_lower_bound(contig->position, contig->num_sites, start);
    const size_t end_site = spoor_lower_bound(contig->position, contig->num_sites, end + 1);
    const size_t stride = (end_site - first_site) / MOST_SITES_SUMMED + 1;
    double sum = 0;
    for (size_t site = first_site; site < end_site; site += stride) {
        sum += heterozygosity(contig, site) * (double) stride;
    }
    const int64_t callable = spoor_mask_bases(&contig->callable, start, end);
    const double bases = (double) SPOOR_MAX(callable, 1);
    return (density){(double) (last - first) / bases, sum / bases};
}

static double usual_diversity(survey *self)
{
    if (self->usual_diversity < 0) {
        const size_t width = SPOOR_MIN(self->num_records - 1, FLANK_RECORDS);
        double probes[NUM_PROBES];
        for (size_t probe = 0; probe < NUM_PROBES; probe++) {
            const size_t first = (self->num_records - 1 - width) * probe / (NUM_PROBES - 1);
            probes[probe] = measure(self, first, first + width).diversity;
        }
        spoor_sort_reals(probes, NUM_PROBES);
        self->usual_diversity = probes[NUM_PROBES / 2];
    }
    return self->usual_diversity;
}

/* The nearest records on one side of the gap before record `next`, and all within `reach` bp. */
static density flank(const survey *self, size_t next, bool left, int64_t reach)
{
    const int64_t *records = self->records;
    if (left) {
        const size_t within = spoor_lower_bound(records, next, records[next - 1] - reach);
        const size_t nearest = next - SPOOR_MIN(next, FLANK_RECORDS + 1);
        return measure(self, SPOOR_MIN(within, nearest), next - 1);
    }
    const size_t within = spoor_lower_bound(records, self->num_records, records[next] + reach + 1);
    const size_t nearest = SPOOR_MIN(next + FLANK_RECORDS + 1, self->num_records);
    return measure(self, next, SPOOR_MAX(within, nearest) - 1);
}

static bool is_hole(survey *self, size_t next, int64_t start, int64_t end)
{
    const double bases = (double) spoor_mask_bases(&self->contig->callable, start, end);
    if (bases < SHORTEST_HOLE) {
        return false;
    }
    const size_t num_beside[] = {self->num_records - next, next};
    const bool has_flank = SPOOR_MAX(num_beside[0], num_beside[1]) > FLANK_RECORDS;
    bool is_abrupt = has_flank;
    bool is_ragged = false;
    for (int left = 0; left < 2; left++) {
        if (num_beside[left] < 2) {
            continue;
        }
        const density near = flank(self, next, left, 0);
        is_abrupt = is_abrupt && near.records * bases >= LACKING_IF_ABRUPT &&
                    near.diversity >= ORDINARY_SHARE * usual_diversity(self);
        const density wide = flank(self, next, left, end - start);
        /* A handful of records says little of the density. */
        const double needed =
            num_beside[left] > FLANK_RECORDS ? LACKING_IF_RAGGED : 100 * LACKING_IF_RAGGED;
        is_ragged = is_ragged || (wide.records * bases >= needed &&
                                  wide.diversity >= ORDINARY_SHARE * usual_diversity(self));
    }
    return is_abrupt || is_ragged;
}

bool spoor_find_holes(const spoor_contig *contig, const int64_t *records, size_t num_records,
                      spoor_mask *holes_out)
{
    survey self = {contig, records, num_records, .usual_diversity = -1};
    bool added = true;
    for (size_t next = 0; added && next <= num_records; next++) {
        const int64_t start = next == 0 ? contig->start : records[next - 1] + 1;
        const int64_t end = next == num_records ? contig->end : records[next] - 1;
        if (num_records == 0 ||
            (end - start + 1 >= SHORTEST_HOLE && is_hole(&self, next, start, end))) {
            added = spoor_mask_add(holes_out, start, end);
        }
    }
    return added;
}
