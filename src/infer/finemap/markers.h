/* The SNPs of a stretch, laid out for measuring what haplotypes share. Distances are in units of
 * the length in which two haplotypes differ once, about 1.5 kb in humans, so that one network
 * serves every species. */
#pragma once

#include "base/memory.h"
#include "model/contig.h"

enum {
    SPOOR_SET_WORDS = 4,
    SPOOR_SET_SIZE = 64 * SPOOR_SET_WORDS, /* A larger sample is taken in groups. */
    SPOOR_LEAST_HAPLOTYPES = 8,
    SPOOR_LEAST_MARKERS = 50,
    SPOOR_MARKER_REACH = 700, /* In units: nothing farther from a place is looked at. */
    SPOOR_NUM_SAMPLE_TRAITS = 32,
};

/* Some haplotypes of a group. */
typedef struct {
    uint64_t words[SPOOR_SET_WORDS];
} spoor_haplotype_set;

/* A missing call is in neither. At a site that is not polarised, "derived" is the rarer allele. */
typedef struct {
    spoor_haplotype_set ancestral, derived;
} spoor_allele_sets;

/* The haplotypes of the first panel that are measured together. */
typedef struct {
    uint32_t count;
    uint32_t slots[SPOOR_SET_SIZE];
    bool paired;         /* Slots 2i and 2i + 1 are one individual. */
    bool has_even_pairs; /* And each starts at an even haplotype of the panel. */
    bool is_whole;       /* They are the panel's first, in order. */
} spoor_haplotype_group;

typedef struct {
    size_t count;
    spoor_allele_sets *splits;
    float *place;  /* In units from the contig's start. */
    float *mapped; /* The same along the genetic map, whose mean rate is 1. */
    size_t *site;
} spoor_marker_list;

typedef struct {
    const spoor_contig *contig;
    spoor_haplotype_group group;
    spoor_haplotype_set everyone;
    double unit;           /* In bp. */
    double unit_morgans;   /* Its mean genetic length. */
    double callable_share; /* Outside of long gaps. */

    spoor_marker_list all;    /* That vary in the group. */
    spoor_marker_list common; /* Those of them that are too old to split a sweep's haplotype. */
    /* For each of `all`. */
    float *num_called, *num_derived;
    float *elsewhere; /* The derived frequency in the second panel, or else in this one. */
    /* The crossovers that show before each of `all`, and in all: those that left one haplotype or
     * more, and those that left two or more, which errors seldom do. */
    float (*crossovers)[2];

    float traits[SPOOR_NUM_SAMPLE_TRAITS]; /* Of the whole stretch, as inputs of the networks. */
    spoor_arena arena;
} spoor_sweep_markers;

/* How many groups the first panel makes, and one of them. Individuals are dealt out in turn. */
size_t spoor_count_groups(const spoor_panel *panel);
spoor_haplotype_group spoor_group_at(const spoor_panel *panel, size_t index);

/* SPOOR_ERR_UNSUITED if there are too few haplotypes or SNPs. A second panel is the population for
 * comparison. Borrows the contig. Free the arena even on failure. */
int spoor_markers_build(const spoor_contig *contig, const spoor_haplotype_group *group,
                        spoor_sweep_markers *markers_out, spoor_error *error);

/* The alleles of a site in a group. Sets *swapped_out if the contig's derived allele is the split's
 * ancestral one. */
spoor_allele_sets spoor_allele_sets_at(const spoor_contig *contig,
                                       const spoor_haplotype_group *group, size_t site,
                                       bool *swapped_out);

/* The length of a unit over a contig, in bp; infinite if nothing varies. */
double spoor_unit_length(const spoor_contig *contig);

static inline float spoor_marker_place(const spoor_sweep_markers *markers, double position)
{
    return (float) ((position - (double) markers->contig->start) / markers->unit);
}

static inline float spoor_marker_mapped(const spoor_sweep_markers *markers, double position)
{
    const spoor_map *map = &markers->contig->map;
    const double origin = spoor_map_morgans(map, (double) markers->contig->start);
    return markers->contig->has_map
               ? (float) ((spoor_map_morgans(map, position) - origin) / markers->unit_morgans)
               : spoor_marker_place(markers, position);
}

static inline uint32_t spoor_set_count_shared(const spoor_haplotype_set *one,
                                              const spoor_haplotype_set *other)
{
    uint32_t count = 0;
    for (size_t word = 0; word < SPOOR_SET_WORDS; word++) {
        count += (uint32_t) __builtin_popcountll(one->words[word] & other->words[word]);
    }
    return count;
}

static inline uint32_t spoor_set_count(const spoor_haplotype_set *set)
{
    return spoor_set_count_shared(set, set);
}

/* Both haplotypes of each individual that has both in the set. */
static inline uint64_t spoor_both_of_pairs(uint64_t word)
{
    return 3 * (word & word >> 1 & 0x5555555555555555U);
}

/* For markers.c: fill the counts, `crossovers` and `traits`. */
SPOOR_DECLARE_KERNEL(void, spoor_markers_summarise, spoor_sweep_markers *markers);
