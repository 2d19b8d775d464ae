/* The genotypes of one record, for every sample of the file, as planes of bits. Each sample has
 * `stride` adjacent slots; those beyond its ploidy are missing. */
#pragma once

#include <string.h>

#include "base/bits.h"

enum {
    SPOOR_MOST_PLOIDY = 255
};

/* What an allele is to a SNP. Each has its plane, but that of REF is implied by the others. */
typedef enum {
    SPOOR_CALL_REF,
    SPOOR_CALL_ALT, /* And the next two, for further bases. */
    SPOOR_CALL_MISSING = 4,
    SPOOR_CALL_OTHER, /* An indel or the like. */
    SPOOR_NUM_CALL_KINDS,
    SPOOR_PLANE_UNPHASED = SPOOR_NUM_CALL_KINDS, /* Set in any slot of an unphased call. */
    SPOOR_PLANE_IRREGULAR,                       /* Slots that the vector code could not read. */
    SPOOR_PLANE_HETEROZYGOUS, /* By sample; see spoor_calls_find_heterozygotes. */
    SPOOR_NUM_PLANES
} spoor_plane;

typedef struct {
    uint32_t num_samples;
    uint32_t stride;
    size_t num_words;
    unsigned used; /* A bit for each plane that is filled; the others read as zero. */
    uint64_t *words;
    size_t plane_capacity;
} spoor_calls;

bool spoor_calls_grow(spoor_calls *calls);

/* Start a record in which every call is REF. False if memory ran out. */
static inline bool spoor_calls_start(spoor_calls *calls, uint32_t stride)
{
    calls->stride = stride;
    calls->num_words = spoor_words_for((size_t) calls->num_samples * stride);
    calls->used = 0;
    return calls->num_words <= calls->plane_capacity || spoor_calls_grow(calls);
}

static inline bool spoor_calls_have(const spoor_calls *calls, unsigned plane)
{
    return calls->used >> plane & 1;
}

/* The memory of a plane, filled or not. */
static inline uint64_t *spoor_calls_words(const spoor_calls *calls, unsigned plane)
{
    return calls->words + plane * calls->plane_capacity;
}

/* A plane, cleared first if it was not in use. */
static inline uint64_t *spoor_calls_use(spoor_calls *calls, unsigned plane)
{
    uint64_t *words = spoor_calls_words(calls, plane);
    if (!spoor_calls_have(calls, plane)) {
        memset(words, 0, calls->num_words * sizeof(uint64_t));
        calls->used |= 1U << plane;
    }
    return words;
}

static inline void spoor_calls_copy(spoor_calls *calls, unsigned plane, const uint64_t *bits)
{
    memcpy(spoor_calls_words(calls, plane), bits, calls->num_words * sizeof(uint64_t));
    calls->used |= 1U << plane;
}

/* Set every slot of a plane. */
void spoor_calls_fill(spoor_calls *calls, unsigned plane);

/* Find the first irregular sample from *word on, which the caller must then set. */
static inline bool spoor_calls_next_irregular(const spoor_calls *calls, size_t *word,
                                              size_t *sample_out)
{
    const uint64_t *irregular = spoor_calls_words(calls, SPOOR_PLANE_IRREGULAR);
    for (; spoor_calls_have(calls, SPOOR_PLANE_IRREGULAR) && *word < calls->num_words; ++*word) {
        if (irregular[*word] != 0) {
            *sample_out =
                (uint32_t) (64 * *word + __builtin_ctzll(irregular[*word])) / calls->stride;
            return true;
        }
    }
    return false;
}

/* Replace one sample's call with `ploidy` alleles of these kinds. */
void spoor_calls_set(spoor_calls *calls, size_t sample, const uint8_t *kinds, uint32_t ploidy,
                     bool unphased);

/* Turn the calls of the first ALT plane into another kind. */
void spoor_calls_reassign(spoor_calls *calls, unsigned kind);

/* Fill the plane of REF. */
void spoor_calls_find_reference(spoor_calls *calls);

/* Put in the calls of `part`, whose stride is no wider, from `first_sample` on. Those samples must
 * still be REF. `kinds` says what each of its four bases is here. */
void spoor_calls_insert(spoor_calls *calls, size_t first_sample, spoor_calls *part,
                        const uint8_t *kinds);

/* Fill SPOOR_PLANE_HETEROZYGOUS with the samples that have two kinds of called allele, in a
 * phased call or in an unphased one as asked. */
SPOOR_DECLARE_KERNEL(void, spoor_calls_find_heterozygotes, spoor_calls *calls, bool phased);

/* Make each sample haploid; heterozygotes become missing. */
SPOOR_DECLARE_KERNEL(void, spoor_calls_collapse, spoor_calls *calls);
