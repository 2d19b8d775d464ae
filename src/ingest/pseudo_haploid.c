#include "ingest/pseudo_haploid.h"

#include <math.h>

#include "base/memory.h"
#include "base/numeric.h"
#include "ingest/single_alleles.h"

/* These are set by judgement. */
enum {
    FEWEST_SITES = 200,
    FEWEST_EXPECTED = 50, /* Heterozygotes, of a sample that has none among others that do. */
    MOST_MARKERS = 2000,
    NEIGHBOURS = 6,
    LONGEST_READ = 100, /* Nearer SNPs may be called from the same one. */
    FEWEST_SHARED = 16, /* Samples called at both of a pair. */
    FEWEST_PAIRS = 100,
    ENOUGH_LINKED = 5000 /* To settle that they are haplotypes. */
};

#define COMMON_FREQUENCY 0.15
#define GAPPY_SHARE 0.05 /* Of calls missing. */

/* Mark the first slot of each individual without heterozygotes. Beside diploids, only those count
 * that lack calls too. Returns the share of their calls that are missing, or NaN without any. */
static double mark_suspects(const spoor_contig *contig, const spoor_panel *panel,
                            uint64_t num_heterozygotes, uint64_t *slots_out)
{
    const double sites = (double) contig->num_sites;
    const double usual = (double) num_heterozygotes / panel->num_individuals;
    double missing = 0, suspects = 0;
    for (size_t individual = 0; individual < panel->num_individuals; individual++) {
        size_t site = 0, uncalled = 0;
        for (; num_heterozygotes > 0 && site < contig->num_sites; site++) {
            const spoor_count count = spoor_individual_count(panel, site, individual);
            if (spoor_segregates(count)) {
                break;
            }
            uncalled += count.called == 0;
        }
        const double share = (double) uncalled / sites;
        if (num_heterozygotes == 0 || (site == contig->num_sites && share >= GAPPY_SHARE &&
                                       usual * (1 - share) >= FEWEST_EXPECTED)) {
            spoor_set_bit(slots_out, panel->first_haplotype[individual]);
            missing += share;
            suspects++;
        }
    }
    for (size_t site = 0; num_heterozygotes == 0 && site < contig->num_sites; site++) {
        missing +=
            suspects * (1 - (double) panel->counts[site].called / panel->num_haplotypes) / sites;
    }
    return missing / suspects;
}

static void add_pair(const uint64_t *first, const uint64_t *second, size_t words,
                     spoor_linkage_sums *sums)
{
    const double shared = SPOOR_KERNEL(spoor_count_shared_bits)(first, second, words);
    const double x = SPOOR_KERNEL(spoor_count_shared_bits)(first + words, second, words);
    const double y = SPOOR_KERNEL(spoor_count_shared_bits)(first, second + words, words);
    const double both = SPOOR_KERNEL(spoor_count_shared_bits)(first + words, second + words, words);
    if (shared >= FEWEST_SHARED && fmin(fmin(x, shared - x), fmin(y, shared - y)) >= 4) {
        const double r2 = pow(both * shared - x * y, 2) / (x * (shared - x) * y * (shared - y));
        sums->pairs++;
        if (r2 > 0.15 && r2 * shared > 6.6) { /* p = 0.01 */
            sums->linked++;
            sums->alike += r2 > 0.9;
            sums->by_chance += pow(1 - x * (shared - x) / (shared * shared), shared);
        }
    }
}

/* `recent` has room for the called and the derived slots of NEIGHBOURS + 1 SNPs. */
static void add_linkage(const spoor_contig *contig, const spoor_panel *panel, const uint64_t *slots,
                        uint64_t *recent, spoor_linkage_sums *sums)
{
    const size_t words = panel->words_per_site;
    int64_t positions[NEIGHBOURS + 1];
    for (size_t site = 0, count = 0; site < contig->num_sites && count < MOST_MARKERS; site++) {
        const uint64_t *missing = spoor_missing_row(panel, site);
        uint64_t *own = recent + count % (NEIGHBOURS + 1) * 2 * words;
        for (size_t word = 0; word < words; word++) {
            own[word] = slots[word] & ~(missing != NULL ? missing[word] : 0);
            own[words + word] = own[word] & spoor_derived_row(panel, site)[word];
        }
        const double called = SPOOR_KERNEL(spoor_count_bits)(own, words);
        const double derived = SPOOR_KERNEL(spoor_count_bits)(own + words, words);
        if (called < FEWEST_SHARED || fmin(derived, called - derived) < COMMON_FREQUENCY * called) {
            continue;
        }
        for (size_t back = 1; back <= SPOOR_MIN(count, NEIGHBOURS); back++) {
            const size_t other = (count - back) % (NEIGHBOURS + 1);
            if (contig->position[site] - positions[other] > LONGEST_READ) {
                add_pair(own, recent + other * 2 * words, words, sums);
            }
        }
        positions[count++ % (NEIGHBOURS + 1)] = contig->position[site];
    }
}

/* Malaria parasites, with little linkage, have 1 to 14% of their linked pairs alike. Pairs are not
 * independent, so chance gets a wide margin where missing calls agree. */
static bool lacks_haplotypes(const spoor_linkage_sums *sums, double missing, bool beside_diploids)
{
    const bool is_gappy = missing >= GAPPY_SHARE;
    const double most_alike = 0.003 * sums->linked + (is_gappy ? 5 : 1) * sums->by_chance;
    const bool shows_linkage =
        sums->linked >= 3 * FEWEST_PAIRS && sums->linked >= 0.05 * sums->pairs;
    return sums->alike <= most_alike &&
           (shows_linkage || beside_diploids || (is_gappy && sums->pairs >= FEWEST_PAIRS));
}

bool spoor_find_pseudo_haploids(const spoor_contig *contig, const spoor_panel *panel,
                                uint64_t num_heterozygotes, spoor_linkage_sums *sums,
                                bool *found_out)
{
    *found_out = false;
    if (contig->num_sites < FEWEST_SITES || sums->linked >= ENOUGH_LINKED ||
        (num_heterozygotes > 0 && panel->missing == NULL)) {
        return true;
    }
    spoor_arena arena = {0};
    uint64_t *slots = SPOOR_NEW(&arena, uint64_t, (2 * NEIGHBOURS + 3) * panel->words_per_site);
    const double missing =
        slots != NULL ? mark_suspects(contig, panel, num_heterozygotes, slots) : NAN;
    if (!isnan(missing)) {
        add_linkage(contig, panel, slots, slots + panel->words_per_site, sums);
        *found_out = lacks_haplotypes(sums, missing, num_heterozygotes > 0);
    }
    spoor_arena_free(&arena);
    return slots != NULL;
}

void spoor_take_as_pseudo_haploid(spoor_contig *contigs, size_t count)
{
    for (spoor_contig *contig = contigs; contig < contigs + count; contig++) {
        contig->pseudo_haploid = true;
        for (size_t index = 0; index < contig->num_panels; index++) {
            contig->panels[index].phased = false;
        }
    }
}
