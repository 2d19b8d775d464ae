#include "infer/finemap/markers.h"

#include <inttypes.h>
#include <math.h>

#include "base/numeric.h"

/* A rarer derived allele may have arisen on the swept haplotype, or be an error. */
static const double common_frequency = 0.03;

/* A gap of more than so many mean spacings of SNPs is a hole, and counts as only that long. */
static const double longest_gap = 50;

/* Without phase only diploids can be read. */
static bool is_usable(const spoor_panel *panel, uint32_t ploidy)
{
    return panel->phased || ploidy == 2 || panel->ploidy == 1;
}

size_t spoor_count_groups(const spoor_panel *panel)
{
    return SPOOR_MAX((panel->num_haplotypes + SPOOR_SET_SIZE - 1) / SPOOR_SET_SIZE, 1);
}

spoor_haplotype_group spoor_group_at(const spoor_panel *panel, size_t index)
{
    const size_t stride = spoor_count_groups(panel);
    spoor_haplotype_group group = {.paired = true, .has_even_pairs = true, .is_whole = true};
    for (size_t individual = index; individual < panel->num_individuals; individual += stride) {
        const uint32_t first = panel->first_haplotype[individual];
        const uint32_t ploidy = panel->first_haplotype[individual + 1] - first;
        if (!is_usable(panel, ploidy) || group.count + ploidy > SPOOR_SET_SIZE) {
            continue;
        }
        group.paired &= ploidy == 2;
        group.has_even_pairs &= ploidy == 2 && first % 2 == 0;
        group.is_whole &= first == group.count;
        for (uint32_t copy = 0; copy < ploidy; copy++) {
            group.slots[group.count++] = first + copy;
        }
    }
    return group;
}

static uint64_t word_of_group(const spoor_haplotype_group *group, size_t word)
{
    return 64 * word < group->count ? spoor_last_word_mask(SPOOR_MIN(group->count - 64 * word, 64))
                                    : 0;
}

static spoor_haplotype_set gather(const spoor_haplotype_group *group, const uint64_t *row)
{
    spoor_haplotype_set set = {{0}};
    if (row != NULL && group->is_whole) {
        for (size_t word = 0; 64 * word < group->count; word++) {
            set.words[word] = row[word] & word_of_group(group, word);
        }
    } else if (row != NULL) {
        /* A pair that starts at an even slot lies within one word. */
        const uint32_t step = group->has_even_pairs ? 2 : 1;
        for (uint32_t first = 0; first < group->count; first += 64) {
            uint64_t word = 0;
            for (uint32_t end = SPOOR_MIN(first + 64, group->count); end > first; end -= step) {
                const uint32_t slot = group->slots[end - step];
                word = word << step | (row[slot / 64] >> slot % 64 & (2 * step - 1));
            }
            set.words[first / 64] = word;
        }
    }
    return set;
}

/* Near a sweep the commoner allele is as a rule that of the swept haplotype. So without phase, each
 * individual's first slot gets it, and is then that haplotype in most carriers. */
static void put_first(spoor_haplotype_set *commoner, spoor_haplotype_set *rarer)
{
    for (size_t word = 0; word < SPOOR_SET_WORDS; word++) {
        const uint64_t second = commoner->words[word] >> 1 & ~commoner->words[word];
        const uint64_t misplaced = second & rarer->words[word] & 0x5555555555555555U;
        commoner->words[word] ^= 3 * misplaced;
        rarer->words[word] ^= 3 * misplaced;
    }
}

spoor_allele_sets spoor_allele_sets_at(const spoor_contig *contig,
                                       const spoor_haplotype_group *group, size_t site,
                                       bool *swapped_out)
{
    const spoor_panel *panel = contig->panels;
    const spoor_count count = panel->counts[site];
    const spoor_haplotype_set missing = gather(group, spoor_missing_row(panel, site));
    spoor_allele_sets split = {.derived = gather(group, spoor_derived_row(panel, site))};
    for (size_t word = 0; word < SPOOR_SET_WORDS; word++) {
        split.ancestral.words[word] =
            word_of_group(group, word) & ~(split.derived.words[word] | missing.words[word]);
    }
    const bool is_major = 2 * count.derived > count.called;
    if (!panel->phased && group->paired) {
        put_first(is_major ? &split.derived : &split.ancestral,
                  is_major ? &split.ancestral : &split.derived);
    }
    *swapped_out = is_major && !(contig->flags[site] & SPOOR_SITE_POLARISED);
    return *swapped_out ? (spoor_allele_sets){split.derived, split.ancestral} : split;
}

/* Indels are too often miscalled to mark haplotypes. */
static bool is_marker(const spoor_contig *contig, size_t site)
{
    return spoor_segregates(contig->panels[0].counts[site]) &&
           !(contig->flags[site] & SPOOR_SITE_INDEL);
}

static double span_without_holes(const spoor_contig *contig)
{
    const double length = (double) (contig->end - contig->start + 1);
    const double longest = longest_gap * length / (double) (contig->num_sites + 1);
    double span = 0;
    for (size_t site = 0; site <= contig->num_sites; site++) {
        const int64_t from = site > 0 ? contig->position[site - 1] : contig->start;
        const int64_t to = site < contig->num_sites ? contig->position[site] : contig->end;
        span += fmin((double) (to - from), longest);
    }
    return fmax(span, 1);
}

double spoor_unit_length(const spoor_contig *contig)
{
    double differences = 0;
    for (size_t site = 0; site < contig->num_sites; site++) {
        const spoor_count count = contig->panels[0].counts[site];
        differences += is_marker(contig, site)
                           ? 2.0 * count.derived * (count.called - count.derived) /
                                 ((double) count.called * (count.called - 1))
                           : 0;
    }
    return span_without_holes(contig) / differences;
}

static spoor_marker_list new_list(size_t capacity, spoor_arena *arena)
{
    return (spoor_marker_list){0, SPOOR_NEW(arena, spoor_allele_sets, capacity),
                               SPOOR_NEW(arena, float, capacity), SPOOR_NEW(arena, float, capacity),
                               SPOOR_NEW(arena, size_t, capacity)};
}

static void add_marker(spoor_marker_list *list, const spoor_allele_sets *split, float place,
                       float mapped, size_t site)
{
    list->splits[list->count] = *split;
    list->place[list->count] = place;
    list->mapped[list->count] = mapped;
    list->site[list->count++] = site;
}

static void list_markers(spoor_sweep_markers *self)
{
    const spoor_contig *contig = self->contig;
    for (size_t site = 0; site < contig->num_sites; site++) {
        const spoor_count count = contig->panels[0].counts[site];
        if (!is_marker(contig, site)) {
            continue;
        }
        bool swapped = false;
        const spoor_allele_sets split = spoor_allele_sets_at(contig, &self->group, site, &swapped);
        const uint32_t derived =
            SPOOR_KERNEL(spoor_count_bits)(split.derived.words, SPOOR_SET_WORDS);
        const uint32_t ancestral =
            SPOOR_KERNEL(spoor_count_bits)(split.ancestral.words, SPOOR_SET_WORDS);
        if (derived == 0 || ancestral == 0) {
            continue;
        }
        const spoor_count other =
            contig->num_panels > 1 && contig->panels[1].counts[site].called > 0
                ? contig->panels[1].counts[site]
                : count;
        const float frequency = (float) other.derived / (float) other.called;
        self->elsewhere[self->all.count] = swapped ? 1 - frequency : frequency;
        const float place = spoor_marker_place(self, (double) contig->position[site]);
        const float mapped = spoor_marker_mapped(self, (double) contig->position[site]);
        add_marker(&self->all, &split, place, mapped, site);
        if (derived >= fmax(2, common_frequency * (derived + ancestral))) {
            add_marker(&self->common, &split, place, mapped, site);
        }
    }
}

int spoor_markers_build(const spoor_contig *contig, const spoor_haplotype_group *group,
                        spoor_sweep_markers *markers_out, spoor_error *error)
{
    spoor_sweep_markers *self = markers_out;
    *self = (spoor_sweep_markers){contig, *group, .unit = spoor_unit_length(contig)};
    if (contig->panels[0].derived == NULL && contig->num_sites > 0) {
        return spoor_fail(error, SPOOR_ERR_UNSUITED, "allele counts show no haplotypes");
    }
    if (group->count < SPOOR_LEAST_HAPLOTYPES) {
        return spoor_fail(error, SPOOR_ERR_UNSUITED,
                          "%d haplotypes are needed, phased or of diploids, and there are %u",
                          SPOOR_LEAST_HAPLOTYPES, group->count);
    }
    for (size_t word = 0; word < SPOOR_SET_WORDS; word++) {
        self->everyone.words[word] = word_of_group(group, word);
    }
    const double length = (double) (contig->end - contig->start + 1);
    const double morgans = spoor_map_morgans(&contig->map, (double) contig->end + 1) -
                           spoor_map_morgans(&contig->map, (double) contig->start);
    self->unit_morgans = fmax(self->unit * morgans / length, 1e-30);
    self->callable_share =
        fmin((double) spoor_mask_bases(&contig->callable, contig->start, contig->end) /
                 span_without_holes(contig),
             1);
    self->all = new_list(contig->num_sites, &self->arena);
    self->common = new_list(contig->num_sites, &self->arena);
    self->elsewhere = SPOOR_NEW(&self->arena, float, contig->num_sites);
    if (self->arena.failed) {
        return spoor_no_memory(error);
    }
    list_markers(self);
    if (self->all.count < SPOOR_LEAST_MARKERS) {
        return spoor_fail(
            error, SPOOR_ERR_UNSUITED, "%d SNPs are needed, and %s:%" PRId64 "-%" PRId64 " has %zu",
            SPOOR_LEAST_MARKERS, contig->name, contig->start, contig->end, self->all.count);
    }
    self->num_called = SPOOR_NEW(&self->arena, float, self->all.count);
    self->num_derived = SPOOR_NEW(&self->arena, float, self->all.count);
    self->crossovers =
        spoor_arena_alloc(&self->arena, self->all.count + 1, sizeof(*self->crossovers));
    if (self->arena.failed) {
        return spoor_no_memory(error);
    }
    SPOOR_KERNEL(spoor_markers_summarise)(self);
    return SPOOR_OK;
}
