#include "sim/fit/landscape.h"

#include <string.h>

#include "base/numeric.h"
#include "model/totals.h"

/* In humans a window is 20 kb. Hotspots are then 2 kb wide and 50 kb apart, and rates change over
 * some 100 kb and again over megabases. */
enum {
    STEPS_PER_WINDOW = 10,
    STEPS_PER_HOTSPOT = 25
};

static const double short_windows = 6, long_windows = 50;

/* Thinning wastes the mutations above the mean, so no stretch has more than this many times it. */
static const float most_diversity = 3;

/* A log-normal factor with a mean of 1, made of a part that changes often and one that seldom does.
 */
typedef struct {
    double spreads[2];
    double parts[2], left[2];
    float factor;
} factor_walk;

static factor_walk walk_of(double spread, double long_share)
{
    return (factor_walk){{spread * sqrt(1 - long_share), spread * sqrt(long_share)}, .factor = 1};
}

static float next_factor(factor_walk *walk, spoor_random *random)
{
    for (int part = 0; part < 2; part++) {
        const double spread = walk->spreads[part];
        if (spread > 0 && --walk->left[part] < 0) {
            walk->left[part] = STEPS_PER_WINDOW * (part == 0 ? short_windows : long_windows) *
                               spoor_random_exponential(random);
            walk->parts[part] = spread * (spoor_random_normal(random) - spread / 2);
            walk->factor = (float) exp(walk->parts[0] + walk->parts[1]);
        }
    }
    return walk->factor;
}

static float hotspot_factor(double share, spoor_random *random)
{
    const bool is_hot = share > 0 && spoor_random_below(random, STEPS_PER_HOTSPOT) == 0;
    return (float) (1 - share +
                    (is_hot ? share * STEPS_PER_HOTSPOT * spoor_random_exponential(random) : 0));
}

spoor_landscape spoor_landscape_draw(const spoor_roughness *roughness, int64_t start, int64_t end,
                                     int64_t window, spoor_random *random, spoor_arena *arena)
{
    spoor_landscape landscape = {start, SPOOR_MAX(window / STEPS_PER_WINDOW, 1)};
    landscape.count = (size_t) ((end - start) / landscape.step) + 1;
    landscape.rates = SPOOR_NEW(arena, spoor_local_rates, landscape.count);
    factor_walk recombination = walk_of(roughness->rate_spread, 0.5);
    factor_walk mutation = walk_of(roughness->mutation_spread, 0.3);
    factor_walk size = walk_of(roughness->size_spread, 0.7);
    for (size_t step = 0; landscape.rates != NULL && step < landscape.count; step++) {
        spoor_local_rates *rates = &landscape.rates[step];
        rates->recombination = next_factor(&recombination, random);
        rates->recombination *= hotspot_factor(roughness->hotspot_share, random);
        rates->mutation = next_factor(&mutation, random);
        rates->size = next_factor(&size, random);
    }
    return landscape;
}

void spoor_landscape_apply_b(spoor_landscape *landscape, const spoor_b_track *track)
{
    for (size_t first = 0; first < landscape->count; first += STEPS_PER_WINDOW) {
        const int64_t middle =
            landscape->start + (int64_t) (first + STEPS_PER_WINDOW / 2) * landscape->step;
        const double value = spoor_b_track_value(track, middle);
        for (size_t step = first; step < SPOOR_MIN(first + STEPS_PER_WINDOW, landscape->count);
             step++) {
            landscape->rates[step].size *= (float) SPOOR_CLAMP(value, 0.01, 1);
        }
    }
}

static float map_factor(const spoor_landscape *landscape, size_t step, bool by_size)
{
    return landscape->rates[step].recombination * (by_size ? landscape->rates[step].size : 1);
}

bool spoor_landscape_map(const spoor_landscape *landscape, const spoor_map *stated, double factor,
                         bool by_size, spoor_map *map_out)
{
    map_out->rate = stated->rate * factor;
    size_t point = 0;
    double morgans = 0;
    double here = (double) landscape->start;
    bool added = true;
    for (size_t step = 0; added && step < landscape->count;) {
        const float local = map_factor(landscape, step, by_size);
        while (++step < landscape->count && map_factor(landscape, step, by_size) == local) {
        }
        if (map_out->count == 0 && step == landscape->count && local == 1 && stated->count == 0) {
            return true;
        }
        added = map_out->count > 0 || spoor_map_add(map_out, here, 0);
        const double end = (double) (landscape->start + (int64_t) step * landscape->step);
        while (added && here < end) {
            if (point < stated->count) {
                point += spoor_lower_bound_real(stated->position + point, stated->count - point,
                                                here + 1);
            }
            const double next = point < stated->count ? fmin(stated->position[point], end) : end;
            morgans += factor * local *
                       (spoor_map_morgans(stated, next) - spoor_map_morgans(stated, here));
            added = spoor_map_add(map_out, next, morgans);
            here = next;
        }
    }
    return added;
}

/* Linked selection spares young alleles, so singletons feel less of a fall in size. */
static float diversity_of(const spoor_local_rates *rates, bool is_singleton)
{
    const float size = is_singleton && rates->size < 1 ? sqrtf(rates->size) : rates->size;
    return fminf(rates->mutation * size, most_diversity);
}

double spoor_landscape_most_diversity(const spoor_landscape *landscape)
{
    float most = 0;
    for (size_t step = 0; step < landscape->count; step++) {
        most = fmaxf(most, diversity_of(&landscape->rates[step], true));
    }
    return most;
}

void spoor_landscape_thin(const spoor_landscape *landscape, spoor_random *random,
                          spoor_contig *contig)
{
    const double most = spoor_landscape_most_diversity(landscape);
    for (size_t site = 0; site < contig->num_sites; site++) {
        const double kept = diversity_of(spoor_landscape_at(landscape, contig->position[site]),
                                         spoor_contig_count(contig, site).derived == 1);
        const bool is_lost = kept < most && most * spoor_random_uniform(random) >= kept;
        for (size_t index = 0; is_lost && index < contig->num_panels; index++) {
            const spoor_panel *panel = &contig->panels[index];
            memset(spoor_derived_row(panel, site), 0, panel->words_per_site * sizeof(uint64_t));
            panel->counts[site].derived = 0;
        }
    }
}
