#include <assert.h>
#include <math.h>
#include <string.h>

#include "infer/finemap/features.h"

enum {
    /* The commonest haplotype is judged on so many common SNPs, of which this many may differ. Its
     * carriers differ from it at most once in the middle ones. */
    WINDOW = 64,
    MOST_DIFFERENCES = 4,
    MIDDLE = 24,
    NUM_TRIED = 32,
};

static spoor_haplotype_set commonest_haplotype(const spoor_sweep_markers *markers, double position)
{
    const spoor_marker_list *list = &markers->common;
    const float place = spoor_marker_place(markers, position);
    const size_t next = SPOOR_BISECT(at, 0, list->count, list->place[at] < place);
    spoor_haplotype_set rows[2][WINDOW] = {0};
    for (size_t row = 0; row < WINDOW; row++) {
        if (next + row >= WINDOW / 2 && next + row - WINDOW / 2 < list->count) {
            rows[0][row] = list->splits[next + row - WINDOW / 2].ancestral;
            rows[1][row] = list->splits[next + row - WINDOW / 2].derived;
        }
    }
    uint64_t has[2][SPOOR_SET_SIZE];
    for (size_t allele = 0; allele < 2; allele++) {
        SPOOR_KERNEL(spoor_transpose_bits)
        (rows[allele]->words, WINDOW, SPOOR_SET_SIZE, has[allele]);
    }
    const size_t count = markers->group.count;
    size_t best = 0;
    int64_t best_score = -1;
    for (size_t tried = 0; tried < count; tried += (count / NUM_TRIED) | 1) {
        int64_t score = 0;
        for (size_t slot = 0; slot < count; slot++) {
            score += __builtin_popcountll((has[0][tried] & has[1][slot]) |
                                          (has[1][tried] & has[0][slot])) <= MOST_DIFFERENCES;
        }
        /* One with few calls is like everybody. */
        score *= __builtin_popcountll(has[0][tried] | has[1][tried]);
        best = score > best_score ? tried : best;
        best_score = SPOOR_MAX(score, best_score);
    }
    const uint64_t middle = spoor_last_word_mask(MIDDLE) << (WINDOW - MIDDLE) / 2;
    spoor_haplotype_set set = {{0}};
    for (size_t slot = 0; slot < count; slot++) {
        const uint64_t differs = (has[0][best] & has[1][slot]) | (has[1][best] & has[0][slot]);
        set.words[slot / 64] |= (uint64_t) (__builtin_popcountll(differs & middle) <= 1)
                                << slot % 64;
    }
    return set;
}

void SPOOR_DEFINE_KERNEL(spoor_cause_carriers)(const spoor_sweep_markers *markers,
                                               const spoor_cause *cause,
                                               spoor_haplotype_set *carriers_out,
                                               spoor_haplotype_set *others_out)
{
    if (cause->kind == SPOOR_CAUSE_VARIANT) {
        bool swapped = false;
        const spoor_allele_sets split =
            spoor_allele_sets_at(cause->contig, &markers->group, cause->site, &swapped);
        *carriers_out = cause->is_derived != swapped ? split.derived : split.ancestral;
        *others_out = cause->is_derived != swapped ? split.ancestral : split.derived;
        return;
    }
    *carriers_out = cause->kind == SPOOR_CAUSE_FIXED
                        ? markers->everyone
                        : commonest_haplotype(markers, cause->position);
    for (size_t word = 0; word < SPOOR_SET_WORDS; word++) {
        others_out->words[word] = markers->everyone.words[word] & ~carriers_out->words[word];
    }
}

static float *describe_allele(const spoor_focus *focus, const spoor_cause *cause, float *out)
{
    const bool is_variant = cause->kind == SPOOR_CAUSE_VARIANT;
    const bool is_polarised =
        is_variant && cause->contig->flags[cause->site] & SPOOR_SITE_POLARISED;
    const spoor_count other = is_variant && cause->contig->num_panels > 1
                                  ? cause->contig->panels[1].counts[cause->site]
                                  : (spoor_count){0};
    const float there = (float) (cause->is_derived ? other.derived : other.called - other.derived);
    const float carriers = (float) focus->num_carriers, others = (float) focus->num_others;
    const float size = (float) focus->markers->group.count;
    const float features[] = {
        cause->kind == SPOOR_CAUSE_UNSEEN,
        cause->kind == SPOOR_CAUSE_FIXED,
        is_polarised && cause->is_derived,
        is_polarised && !cause->is_derived,
        logf((carriers + 0.5F) / size),
        logf((others + 0.5F) / size),
        1 - (carriers + others) / size,
        (float) spoor_set_count(&focus->homozygous) / (carriers + 0.5F),
        other.called > 0 ? logf(there / (float) other.called + 0.01F) : -1,
        other.called > 0 && there == 0,
    };
    return mempcpy(out, features, sizeof(features));
}

void SPOOR_DEFINE_KERNEL(spoor_cause_describe)(const spoor_sweep_markers *markers,
                                               const spoor_cause *cause, float *features_out)
{
    spoor_focus focus = {markers, cause->position, spoor_marker_place(markers, cause->position),
                         spoor_marker_mapped(markers, cause->position),
                         cause->kind == SPOOR_CAUSE_VARIANT ? cause->site : SIZE_MAX};
    SPOOR_KERNEL(spoor_cause_carriers)(markers, cause, &focus.carriers, &focus.others);
    focus.num_carriers = spoor_set_count(&focus.carriers);
    focus.num_others = spoor_set_count(&focus.others);
    for (size_t word = 0; word < SPOOR_SET_WORDS; word++) {
        const uint64_t carriers = focus.carriers.words[word];
        focus.homozygous.words[word] =
            markers->group.paired ? spoor_both_of_pairs(carriers) : carriers;
    }
    float *sides[2] = {features_out, features_out + SPOOR_SIDE_FEATURES};
    float *centre = describe_allele(&focus, cause, sides[1] + SPOOR_SIDE_FEATURES);
    SPOOR_KERNEL(spoor_describe_bands)(&focus, sides, &centre);
    SPOOR_KERNEL(spoor_describe_lengths)(&focus, sides, &centre);
    centre = mempcpy(centre, markers->traits, sizeof(markers->traits));
    assert(sides[0] == features_out + SPOOR_SIDE_FEATURES);
    assert(centre == features_out + SPOOR_CAUSE_FEATURES);
}
