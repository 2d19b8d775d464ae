#include "infer/tracts/linkage_map.h"

#include <math.h>

#include "base/numeric.h"

enum {
    LEAST_HAPLOTYPES = 10,
    MOST_WORDS = 4,     /* Of a row: more haplotypes show few more crossovers, and more errors. */
    MOST_PARTNERS = 24, /* Earlier SNPs that each is tested with. */
    CROSSOVERS_PER_STEP = 8,
    LEAST_STEPS = 10,
};

/* The test misses more crossovers where they are dense, so the rate goes with this power of those
 * that it shows. A round choice. */
#define POWER 1.3

/* By allele, the haplotypes that have it. Without phase, the individuals with a copy of it, and
 * those with nothing else. */
typedef struct {
    uint64_t some[2][MOST_WORDS], only[2][MOST_WORDS];
} carriers;

static carriers carriers_at(const spoor_panel *panel, size_t site, size_t words)
{
    const uint64_t firsts = 0x5555555555555555U;
    const uint64_t *missing = spoor_missing_row(panel, site);
    carriers out;
    for (size_t word = 0; word < words; word++) {
        const uint64_t derived = spoor_derived_row(panel, site)[word];
        const uint64_t used = word + 1 < panel->words_per_site
                                  ? UINT64_MAX
                                  : spoor_last_word_mask(panel->num_haplotypes);
        for (int allele = 0; allele < 2; allele++) {
            const uint64_t has =
                allele ? derived : used & ~derived & ~(missing ? missing[word] : 0);
            out.some[allele][word] = panel->phased ? has : (has | has >> 1) & firsts;
            out.only[allele][word] = panel->phased ? has : has & has >> 1 & firsts;
        }
    }
    return out;
}

static bool has_four_gametes(const carriers *one, const carriers *other, size_t words)
{
    for (int gamete = 3; gamete >= 0; gamete--) {
        uint64_t seen = 0;
        for (size_t word = 0; word < words; word++) {
            seen |= (one->only[gamete / 2][word] & other->some[gamete % 2][word]) |
                    (one->some[gamete / 2][word] & other->only[gamete % 2][word]);
        }
        if (seen == 0) {
            return false;
        }
    }
    return true;
}

/* Hudson and Kaplan's least set of crossovers, with a point of the map after every few. */
static bool lay_points(const spoor_contig *contig, const spoor_panel *panel, spoor_map *map)
{
    const size_t words = SPOOR_MIN(panel->words_per_site, MOST_WORDS);
    carriers partners[MOST_PARTNERS];
    size_t num_partners = 0;
    size_t crossovers = 0;
    bool added = true;
    for (size_t site = 0; added && site < contig->num_sites; site++) {
        const spoor_count count = panel->counts[site];
        const uint32_t minor = SPOOR_MIN(count.derived, count.called - count.derived);
        if (minor < 2 || 20 * minor < count.called) {
            continue;
        }
        const carriers here = carriers_at(panel, site, words);
        bool crosses = false;
        for (size_t index = 0; !crosses && index < SPOOR_MIN(num_partners, MOST_PARTNERS);
             index++) {
            crosses = has_four_gametes(&partners[index], &here, words);
        }
        num_partners = crosses ? 0 : num_partners;
        partners[num_partners++ % MOST_PARTNERS] = here;
        const double position = (double) contig->position[site];
        if (crosses && crossovers++ % CROSSOVERS_PER_STEP == 0 &&
            (map->count == 0 || position > map->position[map->count - 1])) {
            added = spoor_map_add(map, position, 0);
        }
    }
    return added;
}

bool spoor_map_from_linkage(const spoor_contig *contig, const spoor_panel *panel,
                            spoor_map *map_out)
{
    spoor_map *map = map_out;
    *map = (spoor_map){.rate = contig->map.rate};
    if (panel->num_haplotypes < LEAST_HAPLOTYPES || (!panel->phased && panel->ploidy != 2)) {
        return true;
    }
    const bool laid = lay_points(contig, panel, map);
    if (!laid || map->count <= LEAST_STEPS) {
        map->count = 0;
        return laid;
    }
    double bases = 0;
    double called_morgans = 0;
    for (size_t point = 1; point < map->count; point++) {
        const double called = (double) spoor_mask_bases(
            &contig->callable, (int64_t) map->position[point - 1], (int64_t) map->position[point]);
        const double rate = pow(called, -POWER);
        map->morgans[point] =
            map->morgans[point - 1] + rate * (map->position[point] - map->position[point - 1]);
        bases += called;
        called_morgans += rate * called;
    }
    for (size_t point = 1; point < map->count; point++) {
        map->morgans[point] *= map->rate * bases / called_morgans;
    }
    return true;
}
