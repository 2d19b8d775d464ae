/* One record of any format, on its way into a contig. */
#pragma once

#include "model/contig.h"

/* What becomes of a record. Where several reasons apply, the first counts. */
typedef enum {
    SPOOR_USED,
    SPOOR_UNPLACED,
    SPOOR_OUTSIDE_REGION,
    SPOOR_MASKED,
    SPOOR_FILTERED,
    SPOOR_NOT_SNP,
    SPOOR_UNCALLED,
    SPOOR_INVARIANT,
    SPOOR_MONOMORPHIC,
    SPOOR_REPEATED,
    SPOOR_UNCALLABLE,
    SPOOR_POORLY_CALLED,
    SPOOR_UNSHARED, /* This and the next two arise where files are joined. */
    SPOOR_MISMATCHED,
    SPOOR_JOINED,
    SPOOR_NUM_FATES,
    SPOOR_NO_RECORD = SPOOR_NUM_FATES /* Only announces a contig, which may be empty. */
} spoor_fate;

enum {
    SPOOR_NUM_BASES = 4
};

/* What a VCF record's FORMAT has. */
enum {
    SPOOR_HAS_GT = 1 << 0,
    SPOOR_HAS_READS = 1 << 1,       /* AD. */
    SPOOR_HAS_LIKELIHOODS = 1 << 2, /* PL or GL. */
    SPOOR_HAS_DOSAGES = 1 << 3,
    SPOOR_HAS_POSTERIORS = 1 << 4
};

/* Text that is not terminated, within the window of a stream. */
typedef struct {
    const char *start;
    size_t length;
} spoor_span;

typedef struct {
    spoor_span contig, id;
    int64_t position;
    int64_t last;   /* Of a gVCF block; otherwise the position. */
    double morgans; /* In formats that carry their own map. */
    size_t line;    /* Within the batch. */
    size_t first_word, end_phase_set;
    /* Of all the samples in the file, chosen or not. */
    float depth;       /* Reads per sample, with `has_depth`. */
    spoor_count count; /* Of the first ALT. */
    bool has_depth;
    bool has_excess; /* Of heterozygotes. */

    uint32_t other_reads;               /* Of neither allele, where cells count reads. */
    uint32_t bases_before, bases_after; /* That a long REF also covers. */
    uint32_t uneven_blocks;             /* The longest LEN, if the samples' differ. */
    float missing;                      /* The share of the chosen samples' calls. */
    uint8_t fate;
    uint8_t stride; /* Slots to an individual in the rows of bits. */

    /* REF and the ALT bases, padded with zeros. Once the site is in a batch, bits and counts
     * are those of bases[1], and the other calls are bases[0]. */
    char bases[SPOOR_NUM_BASES];
    char reference;
    char ancestral; /* As the record or the outgroup gives it; 0 if unknown. */

    bool lacks_alt; /* An invariant record or a gVCF block. */
    uint8_t fields;
    bool folded; /* A count table says that the ancestral state is unknown. */
    bool multiallelic;
    bool is_indel; /* See SPOOR_SITE_INDEL. */
    bool has_missing;
    bool thin; /* Some population has too few calls to show variation. */
} spoor_site;

/* The index of an upper-case base within "ACGT", or -1. */
static inline int spoor_base_index(char base)
{
    static const int8_t indexes[256] = {['A'] = 1, ['C'] = 2, ['G'] = 3, ['T'] = 4};
    return indexes[(uint8_t) base] - 1;
}

/* tskit and SLiM write the alleles of a simulation as digits, and arrays call theirs A and B. */
static inline bool spoor_is_state(char letter)
{
    return spoor_base_index(letter) >= 0 || (letter >= '0' && letter <= '9') || letter == 'B';
}

/* Unlike toupper, the same in every locale. */
static inline char spoor_upper(char letter)
{
    return (char) (letter >= 'a' && letter <= 'z' ? letter - 'a' + 'A' : letter);
}
