#include "ingest/sex.h"

#include "base/numeric.h"
#include "ingest/diagnosis.h"
#include "model/totals.h"

enum {
    MOST_SITES_PROBED = 20000
};

#define FIRST_OF_PAIR 0x5555555555555555U

/* An individual's heterozygotes, as a share of those expected. A male's are errors and the
 * pseudoautosomal ends, a few percent each; the daughter of sibs keeps three quarters. */
#define MOST_IN_HAPLOID 0.15
#define LEAST_IN_DIPLOID 0.35
/* A female whose two copies are nearly alike still has more than the median male's errors. */
#define ERROR_SPREAD 4.0
#define STRAY_ERRORS 2.0
/* Fewer may all lie in one stretch without recombination, where two copies are often alike. */
#define FEWEST_EXPECTED 30.0
/* Each sex is at least this share of the sample, and those between the two at most. */
#define SMALLEST_SEX 0.1
/* Males differ from one another as any two copies do; homozygotes for a swept haplotype do not. */
#define LEAST_DIFFERENCE 0.5
/* By how many heterozygotes a male an end must exceed half of those expected, to be diploid. */
#define PSEUDOAUTOSOMAL_EXCESS 5.0

/* The first slots of the individuals that have two calls, and of those whose two differ. */
static uint64_t called_pairs(const spoor_panel *panel, size_t site, size_t word)
{
    const uint64_t missing = panel->missing ? spoor_missing_row(panel, site)[word] : 0;
    return ~(missing | missing >> 1) & FIRST_OF_PAIR;
}

static uint64_t mixed_pairs(const spoor_panel *panel, size_t site, size_t word)
{
    const uint64_t derived = spoor_derived_row(panel, site)[word];
    return (derived ^ derived >> 1) & called_pairs(panel, site, word);
}

typedef struct {
    double observed, expected;
} heterozygote_count;

typedef struct {
    size_t haploid, between, diploid;
    double fewest_expected, error_rate;
    heterozygote_count differences; /* Between one haploid and the next. */
} sexes;

static void add_differences(const spoor_panel *panel, size_t num_sites, size_t first, size_t second,
                            heterozygote_count *sum)
{
    for (size_t site = 0; site < num_sites; site += num_sites / MOST_SITES_PROBED + 1) {
        const uint64_t *derived = spoor_derived_row(panel, site);
        const uint64_t *missing = spoor_missing_row(panel, site);
        if (missing == NULL || !(spoor_bit(missing, first) || spoor_bit(missing, second))) {
            sum->observed += spoor_bit(derived, first) != spoor_bit(derived, second);
            sum->expected += spoor_heterozygosity_of(panel->counts[site]);
        }
    }
}

static void count_heterozygotes(const spoor_panel *panel, size_t num_sites,
                                heterozygote_count *by_individual)
{
    for (size_t site = 0; site < num_sites; site += num_sites / MOST_SITES_PROBED + 1) {
        const double expected = spoor_heterozygosity_of(panel->counts[site]);
        for (size_t slot = 0; expected > 0 && slot < panel->num_haplotypes; slot += 2) {
            const unsigned bit = slot % 64;
            by_individual[slot / 2].expected +=
                called_pairs(panel, site, slot / 64) >> bit & 1 ? expected : 0;
            by_individual[slot / 2].observed +=
                (double) (mixed_pairs(panel, site, slot / 64) >> bit & 1);
        }
    }
}

/* Count the individuals of each kind, and find the haploids' median share of heterozygotes. */
static sexes count_sexes(const heterozygote_count *by_individual, size_t count,
                         double fewest_expected, double *shares)
{
    sexes sum = {.fewest_expected = fewest_expected};
    for (const heterozygote_count *own = by_individual; own < by_individual + count; own++) {
        if (own->expected <= fewest_expected) {
            continue;
        }
        const double share = own->observed / own->expected;
        if (share <= MOST_IN_HAPLOID) {
            shares[sum.haploid++] = share;
        } else {
            *(share < LEAST_IN_DIPLOID ? &sum.between : &sum.diploid) += 1;
        }
    }
    spoor_sort_reals(shares, sum.haploid);
    sum.error_rate = sum.haploid > 0 ? shares[sum.haploid / 2] : 0;
    return sum;
}

/* Set the first slot of each haploid, and return how many they are. */
static size_t choose_haploids(const spoor_panel *panel, size_t num_sites,
                              const heterozygote_count *by_individual, sexes *sum,
                              uint64_t *haploids_out)
{
    size_t count = 0;
    for (size_t slot = 0, previous = 0; slot < panel->num_haplotypes; slot += 2) {
        const heterozygote_count own = by_individual[slot / 2];
        if (own.expected > sum->fewest_expected && own.observed <= MOST_IN_HAPLOID * own.expected &&
            own.observed <= ERROR_SPREAD * sum->error_rate * own.expected + STRAY_ERRORS) {
            spoor_set_bit(haploids_out, slot);
            if (count++ > 0) {
                add_differences(panel, num_sites, previous, slot, &sum->differences);
            }
            previous = slot;
        }
    }
    return count;
}

static bool shows_two_sexes(sexes sum)
{
    const double smallest = SMALLEST_SEX * (double) (sum.haploid + sum.between + sum.diploid);
    return (double) SPOOR_MIN(sum.haploid, sum.diploid) >= smallest &&
           (double) sum.between <= smallest &&
           sum.differences.observed >= LEAST_DIFFERENCE * sum.differences.expected;
}

/* The number of sites, from one end of the contig, at which the haploids are diploid after all. */
static size_t count_pseudoautosomal(const spoor_contig *contig, uint64_t *const *haploids,
                                    size_t num_haploids, bool from_start)
{
    const double least = PSEUDOAUTOSOMAL_EXCESS * (double) num_haploids;
    double sum = 0;
    double peak = least;
    size_t count = 0;
    for (size_t step = 0; step < contig->num_sites && sum > peak - 20 * least; step++) {
        const size_t site = from_start ? step : contig->num_sites - 1 - step;
        for (size_t index = 0; index < contig->num_panels; index++) {
            const spoor_panel *panel = &contig->panels[index];
            const double expected = spoor_heterozygosity_of(panel->counts[site]);
            for (size_t word = 0; word < panel->words_per_site; word++) {
                const uint64_t own = haploids[index][word];
                sum += __builtin_popcountll(mixed_pairs(panel, site, word) & own) -
                       __builtin_popcountll(called_pairs(panel, site, word) & own) * expected / 2;
            }
        }
        count = sum > peak ? step + 1 : count;
        peak = SPOOR_MAX(peak, sum);
    }
    return count;
}

/* Who carries the alleles of such a site is not kept, so each loses copies in proportion. */
static void shrink_multiallelic(spoor_allele_counts *counts, double kept_share)
{
    uint32_t *copies = counts->of_allele;
    uint32_t left = (uint32_t) (kept_share * (copies[0] + copies[1] + copies[2] + copies[3]) + 0.5);
    size_t commonest = 0;
    for (size_t allele = 1; allele < SPOOR_NUM_BASES; allele++) {
        commonest = copies[allele] > copies[commonest] ? allele : commonest;
    }
    for (size_t allele = 0; allele < SPOOR_NUM_BASES; allele++) {
        if (allele != commonest) {
            copies[allele] = SPOOR_MIN((uint32_t) (kept_share * copies[allele] + 0.5), left);
            left -= copies[allele];
        }
    }
    copies[commonest] = left;
}

/* Sites first .. end - 1 lose the haploids' second slots, and their heterozygotes. */
static void drop_second_copies(const spoor_contig *contig, spoor_panel *panel,
                               const uint64_t *haploids, size_t first, size_t end)
{
    for (size_t site = first; site < end; site++) {
        for (size_t word = 0; word < panel->words_per_site; word++) {
            const uint64_t lost = (mixed_pairs(panel, site, word) & haploids[word]) | haploids[word]
                                                                                          << 1;
            spoor_missing_row(panel, site)[word] |= lost;
            spoor_derived_row(panel, site)[word] &= ~lost;
        }
    }
    const double lost = SPOOR_KERNEL(spoor_count_bits)(haploids, panel->words_per_site);
    for (size_t site = 0; site < contig->num_multiallelic; site++) {
        const int64_t position = contig->multiallelic_position[site];
        if ((first == 0 || position > contig->position[first - 1]) &&
            (end == contig->num_sites || position < contig->position[end])) {
            shrink_multiallelic(&panel->multiallelic[site], 1 - lost / panel->num_haplotypes);
        }
    }
}

static int make_haploid(spoor_panels *panels, spoor_contig *contig, uint64_t *const *haploids,
                        size_t num_haploids, spoor_error *error)
{
    const size_t first = count_pseudoautosomal(contig, haploids, num_haploids, true);
    const size_t end =
        contig->num_sites - count_pseudoautosomal(contig, haploids, num_haploids, false);
    for (size_t index = 0; index < contig->num_panels; index++) {
        spoor_panel *panel = &contig->panels[index];
        if (spoor_contig_allow_missing(contig, panel, error) != SPOOR_OK) {
            return error->status;
        }
        drop_second_copies(contig, panel, haploids[index], first, end);
        spoor_panel_draft *draft = &panels->drafts[index];
        for (size_t word = 0; end - first == contig->num_sites && word < panel->words_per_site;
             word++) {
            draft->ever_called[word] &= ~(haploids[index][word] << 1);
            draft->all_slots_called = false;
        }
    }
    spoor_contig_recount(contig);
    for (size_t index = 0; index < contig->num_panels; index++) {
        spoor_panel *panel = &contig->panels[index];
        panel->diagnosis = (spoor_diagnosis){0};
        for (size_t site = 0; site < contig->num_sites; site++) {
            const spoor_genotype_count genotypes = SPOOR_KERNEL(spoor_count_genotypes)(
                panel, spoor_derived_row(panel, site), spoor_missing_row(panel, site));
            spoor_diagnosis_add_genotypes(&panel->diagnosis, &genotypes);
        }
    }
    return SPOOR_OK;
}

int spoor_find_haploids(spoor_inheritance inheritance, spoor_panels *panels, spoor_contig *contig,
                        size_t *count_out, spoor_error *error)
{
    *count_out = 0;
    if (panels->stride != 2 || contig->num_sites == 0) {
        return SPOOR_OK;
    }
    const size_t num_individuals = spoor_contig_haplotypes(contig) / 2;
    heterozygote_count *by_individual =
        SPOOR_NEW(&panels->arena, heterozygote_count, num_individuals);
    double *shares = SPOOR_NEW(&panels->arena, double, num_individuals);
    uint64_t **haploids = SPOOR_NEW(&panels->arena, uint64_t *, contig->num_panels);
    for (size_t index = 0, first = 0; !panels->arena.failed && index < contig->num_panels;
         index++) {
        const spoor_panel *panel = &contig->panels[index];
        haploids[index] = SPOOR_NEW(&panels->arena, uint64_t, panel->words_per_site);
        count_heterozygotes(panel, contig->num_sites, by_individual + first);
        first += panel->num_individuals;
    }
    if (panels->arena.failed) {
        return spoor_no_memory(error);
    }
    const bool needs_proof = inheritance == SPOOR_HAPLOID_IN_ONE_SEX;
    sexes sum =
        count_sexes(by_individual, num_individuals, needs_proof ? FEWEST_EXPECTED : 0, shares);
    size_t count = 0;
    for (size_t index = 0, first = 0; index < contig->num_panels; index++) {
        const spoor_panel *panel = &contig->panels[index];
        count +=
            choose_haploids(panel, contig->num_sites, by_individual + first, &sum, haploids[index]);
        first += panel->num_individuals;
    }
    if (count == 0 || (needs_proof && !shows_two_sexes(sum))) {
        return SPOOR_OK;
    }
    *count_out = count;
    return make_haploid(panels, contig, haploids, count, error);
}

bool spoor_mixes_ploidy(const spoor_contig *contig)
{
    bool has_haploid = false;
    bool has_diploid = false;
    for (size_t index = 0; index < contig->num_panels; index++) {
        const spoor_panel *panel = &contig->panels[index];
        const size_t count = panel->ploidy == 0 ? panel->num_individuals : 1;
        for (size_t individual = 0; individual < count; individual++) {
            const uint32_t *first = &panel->first_haplotype[individual];
            has_haploid |= first[1] - first[0] == 1;
            has_diploid |= first[1] - first[0] == 2;
        }
    }
    return has_haploid && has_diploid;
}
