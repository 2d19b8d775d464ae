/* The FORMAT fields beside GT that say what was called, in text and in BCF. */
#pragma once

#include <htslib/hts_endian.h>
#include <htslib/vcf.h>

#include "io/input/source.h"

typedef enum {
    SPOOR_FIELD_IGNORED,
    SPOOR_FIELD_DP,
    SPOOR_FIELD_MIN_DP,
    SPOOR_FIELD_NR, /* Platypus's depth. */
    SPOOR_FIELD_AD,
    SPOOR_FIELD_RD, /* VarScan's reads of REF; its AD is of ALT alone. */
    SPOOR_FIELD_PL,
    SPOOR_FIELD_GL,
    SPOOR_FIELD_LAA, /* A sample's local alleles, of which alone the next three have values. */
    SPOOR_FIELD_LAD,
    SPOOR_FIELD_LPL,
    SPOOR_FIELD_LGL,
    SPOOR_FIELD_GP,
    SPOOR_FIELD_DS,
    SPOOR_FIELD_LEN,
    SPOOR_FIELD_FT,
    SPOOR_FIELD_PS,
    SPOOR_FIELD_PSL,
    SPOOR_NUM_FIELDS
} spoor_field;

spoor_field spoor_field_named(spoor_span key);
const char *spoor_field_name(spoor_field field);

/* In BCF: `count` values of a type, for the site or for each sample. */
typedef struct {
    const uint8_t *bytes;
    size_t count;
    int type;
} spoor_bcf_values;

static inline size_t spoor_bcf_size(int type)
{
    return type == BCF_BT_INT16 ? 2 : type == BCF_BT_INT32 || type == BCF_BT_FLOAT ? 4 : 1;
}

/* An integer, with the two reserved values of each width widened to those of 32 bits. */
static inline int32_t spoor_bcf_integer(spoor_bcf_values list, size_t index)
{
    const uint8_t *bytes = list.bytes + index * spoor_bcf_size(list.type);
    if (spoor_bcf_size(list.type) == 4) {
        return list.type == BCF_BT_INT32 ? le_to_i32(bytes) : bcf_int32_missing;
    }
    const int32_t value = list.type == BCF_BT_INT16 ? le_to_i16(bytes) : le_to_i8(bytes);
    const int32_t lowest = list.type == BCF_BT_INT16 ? INT16_MIN : INT8_MIN;
    return value <= lowest + 1 ? INT32_MIN + (value - lowest) : value;
}

static inline spoor_span spoor_bcf_text(spoor_bcf_values list)
{
    while (list.count > 0 && list.bytes[list.count - 1] == '\0') {
        list.count--;
    }
    return (spoor_span){(const char *) list.bytes, list.count};
}

/* Where the fields of one record lie. */
typedef struct {
    unsigned present; /* A bit for each spoor_field. */

    /* In text; `text` is NULL in BCF. */
    bool only_genotypes;
    uint32_t place[SPOOR_NUM_FIELDS]; /* Within FORMAT, from 0. */
    const char *text;
    const uint32_t *starts; /* Of each sample's column, and one past the last one's end. */
    const uint32_t *zeros;  /* The samples that have a field which may be all zeros. */
    size_t num_zeros;

    spoor_bcf_values values[SPOOR_NUM_FIELDS];
} spoor_fields;

enum {
    SPOOR_FIELDS_OF_AD = 1 << SPOOR_FIELD_AD | 1 << SPOOR_FIELD_LAD,
    SPOOR_FIELDS_OF_PL = 1 << SPOOR_FIELD_PL | 1 << SPOOR_FIELD_LPL,
    SPOOR_FIELDS_OF_GL = 1 << SPOOR_FIELD_GL | 1 << SPOOR_FIELD_LGL,
    SPOOR_FIELDS_OF_DEPTH =
        1 << SPOOR_FIELD_DP | 1 << SPOOR_FIELD_MIN_DP | 1 << SPOOR_FIELD_NR | SPOOR_FIELDS_OF_AD,
    SPOOR_FIELDS_OF_READS = SPOOR_FIELDS_OF_DEPTH | SPOOR_FIELDS_OF_PL
};

static inline bool spoor_fields_have(const spoor_fields *fields, spoor_field field)
{
    return fields->present >> field & 1;
}

/* Reading depth takes as long as reading calls, and neighbours share their reads, so one record in
 * four has it read. They are picked by position, which neither threads nor samples change. */
static inline bool spoor_vcf_reads_depth(const spoor_site *site)
{
    return (uint64_t) site->position * 0x9e3779b97f4a7c15U >> 62 == 0;
}

static inline void spoor_vcf_set_depth(spoor_site *site, uint64_t reads, size_t num_samples)
{
    if (num_samples > 0) {
        site->has_depth = true;
        site->depth = (float) reads / (float) num_samples;
    }
}

/* For a site's `fields`. */
static inline uint8_t spoor_fields_summary(const spoor_fields *fields, bool has_genotypes)
{
    const bool has_reads = fields->present & SPOOR_FIELDS_OF_AD;
    const bool has_likelihoods = fields->present & (SPOOR_FIELDS_OF_PL | SPOOR_FIELDS_OF_GL);
    return (uint8_t) (has_genotypes * SPOOR_HAS_GT | has_reads * SPOOR_HAS_READS |
                      has_likelihoods * SPOOR_HAS_LIKELIHOODS |
                      spoor_fields_have(fields, SPOOR_FIELD_DS) * SPOOR_HAS_DOSAGES |
                      spoor_fields_have(fields, SPOOR_FIELD_GP) * SPOOR_HAS_POSTERIORS);
}

/* Once the newest site has its calls: drop those that have no reads or fail FT, and note its
 * depth, length and phase sets. False if memory ran out. */
SPOOR_DECLARE_KERNEL(bool, spoor_fields_apply, const spoor_fields *fields,
                     const spoor_input_settings *settings, spoor_batch *batch);
