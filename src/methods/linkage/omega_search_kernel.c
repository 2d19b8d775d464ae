/* The sweep takes each SNP j in turn, and gives the linkage summed over all pairs in i .. j for any
 * i. A point copies those sums as j passes its centre. From then on, the copy and the sweep give
 * omega for right border j and every left border, and a bound lets most right borders pass
 * unexamined. */
#include <math.h>
#include <string.h>

#include "base/numeric.h"
#include "base/vector_math.h"
#include "methods/linkage/omega_search.h"
#include "methods/linkage/pair_sums.h"

enum {
    WIDTH = SPOOR_LANES(double)
};

/* Keeps rounding from pruning a border that ties or just wins. */
#define SAFETY (1 - 1e-9)

/* One point at one right border. Its arrays are addressed back from the centre: the flank of k
 * SNPs is at [-k]. */
typedef struct {
    double *within_both;
    const double *within_left;
    double within_right;
    size_t right_size;
} border;

/* Left flanks of fewest .. most SNPs. */
typedef struct {
    size_t fewest, most;
} size_range;

/* Those of a zone that balance a right flank of some size in smallest .. largest. */
static inline size_range left_sizes(const spoor_omega_zone *zone, size_t balance, size_t smallest,
                                    size_t largest)
{
    return (size_range){SPOOR_MAX(zone->fewest, smallest - SPOOR_MIN(smallest, balance)),
                        SPOOR_MIN(zone->most, largest + SPOOR_MIN(zone->most, balance))};
}

/* Sizes `fewest` and up, in the order in which their flanks lie in memory. */
static inline spoor_doubles first_sizes(size_t fewest)
{
    spoor_doubles sizes = {0};
    for (int lane = 0; lane < WIDTH; lane++) {
        sizes[lane] = WIDTH - 1 - lane;
    }
    return sizes + (double) fewest;
}

static inline spoor_doubles flanks_from(const double *centre, size_t size)
{
    return *(const spoor_doubles *) (centre - size - (WIDTH - 1));
}

/* Write omega for each left flank, a vector at a time, and return the highest. */
static double score_left_flanks(const border *here, size_range range, spoor_doubles *scores)
{
    const double l = (double) here->right_size;
    spoor_doubles best = {0};
    spoor_doubles k = first_sizes(range.fewest);
    for (size_t size = range.fewest; size <= range.most; size += WIDTH, k += WIDTH) {
        const spoor_doubles inside = flanks_from(here->within_left, size) + here->within_right;
        const spoor_doubles across = flanks_from(here->within_both, size) - inside;
        const spoor_doubles omega =
            inside * k * (2 * l) /
            ((k * (k - 1) + l * (l - 1)) * (across + k * (l * SPOOR_OMEGA_OFFSET)));
        *scores = (spoor_doubles) ((spoor_longs) omega & (k <= (double) range.most));
        best = spoor_max_doubles(best, *scores++);
    }
    return spoor_highest_double(best);
}

/* The size of the smallest flank with this score. */
static size_t find_flank(const spoor_doubles *scores, size_range range, double omega)
{
    for (size_t size = range.fewest; size <= range.most; size += WIDTH) {
        const uint64_t equal = spoor_byte_mask((spoor_bytes) (*scores++ == omega));
        if (equal != 0) {
            return size + WIDTH - 1 - (size_t) (63 - __builtin_clzll(equal)) / sizeof(double);
        }
    }
    return range.fewest;
}

/* The linkage within the right flank below which no flank of up to `largest` SNPs reaches `omega`.
 * As the flank grows, neither its pairs nor the linkage across the centre can fall. */
static double least_to_win(const border *here, size_range range, size_t largest, double omega)
{
    const double l = (double) here->right_size + 1;
    const double per_right = 1 / (double) largest;
    const spoor_doubles none = -INFINITY + (spoor_doubles){0};
    spoor_doubles most = none;
    spoor_doubles k = first_sizes(range.fewest);
    for (size_t size = range.fewest; size <= range.most; size += WIDTH, k += WIDTH) {
        const spoor_doubles left = flanks_from(here->within_left, size);
        const spoor_doubles across =
            flanks_from(here->within_both, size) - left - here->within_right;
        const spoor_doubles surplus = left - (k * (k - 1) + l * (l - 1)) * (omega * SAFETY / 2) *
                                                 (across * per_right / k + SPOOR_OMEGA_OFFSET);
        most =
            spoor_max_doubles(most, spoor_select_doubles(k <= (double) range.most, surplus, none));
    }
    return -spoor_highest_double(most);
}

/* `after_centre` is the sweep's sums at the first SNP of the right flank. */
static void examine_zone(spoor_omega_point *point, spoor_omega_zone *zone, size_t balance,
                         const border *here, const double *after_centre)
{
    const size_t right_size = here->right_size;
    const size_range range = left_sizes(zone, balance, right_size, right_size);
    if (range.fewest > range.most) {
        return;
    }
    const size_t most = left_sizes(zone, balance, right_size, 2 * right_size).most;
    spoor_pair_sums_copy(after_centre + 1 - range.fewest, most + 1 - range.fewest,
                         here->within_both + 1 - range.fewest);
    spoor_doubles *scores = (spoor_doubles *) here->within_both + 1;
    const double omega = score_left_flanks(here, range, scores);
    if (!(omega < point->omega)) {
        const size_t left = point->centre + 1 - find_flank(scores, range, omega);
        if (omega != point->omega || left > point->left) {
            point->omega = omega;
            point->left = left;
            point->right = point->centre + right_size;
        }
    }
    /* The further below the best, the more borders one bound can cover: it must cover two. */
    const double l = (double) right_size;
    if (point->omega * (l * l) >= omega * ((l + 2) * (l + 2))) {
        const double growth = omega > 0 ? sqrt(point->omega / omega) - 1 : 1;
        const size_t largest = SPOOR_MIN(right_size + (size_t) (l * SPOOR_MIN(growth, 1)),
                                         point->far_right - point->centre);
        zone->skip =
            (spoor_omega_skip){point->centre + largest,
                               least_to_win(here, left_sizes(zone, balance, right_size, largest),
                                            largest, point->omega)};
    }
}

static inline bool is_skipped(spoor_omega_skip skip, size_t right, double within_right)
{
    return right <= skip.through && within_right < skip.below;
}

static void examine(spoor_omega_point *point, size_t balance, size_t right,
                    const double *after_centre, double *scratch)
{
    const size_t left_reach = point->centre - point->far_left + 1;
    const border here = {
        scratch + left_reach + (-(uintptr_t) (scratch + left_reach) / sizeof(double) % WIDTH),
        point->within_left + left_reach, spoor_pair_sum_from(after_centre), right - point->centre};
    spoor_omega_skip skip = {SIZE_MAX, INFINITY};
    for (spoor_omega_zone *zone = point->zones; zone < point->zones + point->num_zones; zone++) {
        if (!is_skipped(zone->skip, right, here.within_right)) {
            examine_zone(point, zone, balance, &here, after_centre);
        }
        skip = (spoor_omega_skip){SPOOR_MIN(skip.through, zone->skip.through),
                                  SPOOR_MIN(skip.below, zone->skip.below)};
    }
    point->skip = skip;
}

/* `sums` is the sweep's at the point's far_left. Omega changes fastest among small flanks, so the
 * zones widen outwards. */
static void pass_centre(spoor_omega_point *point, const double *sums)
{
    const size_t count = point->centre - point->far_left + 1;
    spoor_pair_sums_copy(sums + count, count, point->within_left + count);
    const size_t fewest = point->centre - point->near_left + 1;
    const size_t borders = count - fewest + 1;
    const size_t square = point->num_zones * point->num_zones;
    for (size_t zone = 0; zone < point->num_zones; zone++) {
        point->zones[zone] =
            (spoor_omega_zone){fewest + borders * zone * zone / square,
                               fewest + borders * (zone + 1) * (zone + 1) / square - 1};
    }
}

void SPOOR_DEFINE_KERNEL(spoor_omega_sweep)(const spoor_omega_batch *batch, spoor_pair_sweep *sweep,
                                            double *scratch)
{
    spoor_omega_point *oldest = batch->points; /* The first whose search is not over. */
    spoor_omega_point *waiting = oldest;       /* The first whose centre is still to come. */
    const spoor_omega_point *const end = oldest + batch->num_points;
    const size_t origin = oldest->far_left;
    for (size_t right = origin; right < origin + sweep->count; right++) {
        while (oldest->far_right < right) {
            oldest++;
        }
        SPOOR_KERNEL(spoor_pair_sweep_step)(sweep, oldest->far_left - origin);
        for (spoor_omega_point *point = oldest; point < waiting; point++) {
            const double *after_centre = sweep->linkage + (point->centre + 1 - origin);
            if (right >= point->near_right &&
                !is_skipped(point->skip, right, spoor_pair_sum_from(after_centre))) {
                examine(point, batch->balance, right, after_centre, scratch);
            }
        }
        for (; waiting < end && waiting->centre == right; waiting++) {
            pass_centre(waiting, sweep->linkage + (waiting->far_left - origin));
        }
    }
}
