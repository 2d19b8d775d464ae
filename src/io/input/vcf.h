/* What the readers of VCF and BCF share. */
#pragma once

#include "io/input/vcf_fields.h"

typedef struct {
    uint64_t begin, end;
} spoor_virtual_range;

typedef struct {
    spoor_text column_line;        /* "#CHROM ...", without its end. */
    bool reads_aa, declares_depth; /* In INFO. */
    bool cut_short;                /* The window's last line had no newline. */

    /* BCF refers to contigs and keys by number. */
    const char **contig_of;
    size_t num_contig_numbers;
    spoor_names keys;
    int32_t gt_key, dp_key, aa_key, end_key;
    uint8_t *field_of_key;
    size_t num_key_numbers;

    /* The parts of the file that the regions need, if there is an index. */
    bool has_started, uses_index;
    spoor_virtual_range *ranges;
    size_t num_ranges, next_range;
} spoor_vcf;

/* Take in one line of the header, which may be changed. */
int spoor_vcf_header_line(spoor_source *source, char *line, spoor_error *error);

/* The same for a line of a .pvar's header, where only contigs and the AA tag matter. */
int spoor_vcf_describe_sites(spoor_source *source, char *line, spoor_error *error);

/* Whether the AA tag is to be read, once the header has been. */
bool spoor_vcf_wants_aa(const spoor_source *source);

/* Fail unless the header has given samples. */
int spoor_vcf_header_finish(spoor_source *source, spoor_error *error);

/* Find the ranges of the regions, if the file has an index that is fit to use. */
int spoor_vcf_consult_index(spoor_source *source, spoor_error *error);

/* Decode whole lines, or whole binary records, into a batch. */
SPOOR_DECLARE_KERNEL(int, spoor_vcf_decode, const spoor_source *source, spoor_span text,
                     spoor_batch *batch, spoor_error *error);
SPOOR_DECLARE_KERNEL(int, spoor_bcf_decode, const spoor_source *source, spoor_span bytes,
                     spoor_batch *batch, spoor_error *error);

enum {
    SPOOR_LISTED_ALLELES = 32
};

/* What each allele of a record is to a SNP. Those beyond the list are SPOOR_CALL_OTHER. */
typedef struct {
    spoor_span reference;
    /* A long REF is taken a base at a time; `next_offset` is 0 after the last that varies. */
    size_t offset, next_offset;
    size_t count;
    size_t unspecified; /* The allele <*> or <NON_REF>, which stands for any other; 0 if none. */
    uint8_t num_bases;
    bool has_other;
    uint8_t kinds[SPOOR_LISTED_ALLELES];
} spoor_allele_list;

static inline void spoor_alleles_start(spoor_allele_list *list, spoor_span reference, size_t offset,
                                       spoor_site *site)
{
    list->reference = reference;
    list->offset = offset;
    list->next_offset = list->unspecified = 0;
    list->count = list->num_bases = 1;
    list->has_other = false;
    list->kinds[0] = SPOOR_CALL_REF;
    site->bases[0] = reference.length > 0 ? spoor_upper(reference.start[offset]) : '\0';
}

/* The kind of any allele but the first base that stands for a REF of one base. */
unsigned spoor_classify_allele(spoor_allele_list *list, spoor_span allele, spoor_site *site);

static inline void spoor_alleles_add(spoor_allele_list *list, spoor_span allele, spoor_site *site)
{
    const char base = allele.length == 1 ? spoor_upper(allele.start[0]) : '\0';
    unsigned kind = SPOOR_CALL_ALT;
    if (list->count == 1 && list->reference.length == 1 && spoor_base_index(base) >= 0 &&
        base != site->bases[0]) {
        site->bases[list->num_bases++] = base;
    } else {
        kind = spoor_classify_allele(list, allele, site);
    }
    if (list->count < SPOOR_LISTED_ALLELES) {
        list->kinds[list->count] = (uint8_t) kind;
    }
    list->count++;
}

/* Whether the alleles are all alike at this base of REF, but not at a later one. */
static inline bool spoor_alleles_vary_later(const spoor_allele_list *list)
{
    return list->num_bases == 1 && list->next_offset > 0;
}

/* Give a site the bases of a long REF. */
void spoor_place_within_reference(const spoor_allele_list *list, spoor_site *site);

/* Judge the site by its alleles and its FILTER. */
static inline void spoor_alleles_finish(const spoor_allele_list *list, bool passes,
                                        spoor_site *site)
{
    site->lacks_alt = list->num_bases == 1 && !list->has_other;
    if (list->reference.length > 1) {
        spoor_place_within_reference(list, site);
    }
    if (!passes) {
        site->fate = SPOOR_FILTERED;
    } else if (!site->lacks_alt && (list->num_bases == 1 || !spoor_is_state(site->bases[0]))) {
        site->fate = SPOOR_NOT_SNP;
    }
}

/* Turn a record that is SPOOR_NOT_SNP into a site of two states, REF and the rest. */
void spoor_take_as_indel(spoor_allele_list *list, spoor_site *site);

static inline uint8_t spoor_allele_kind(const spoor_allele_list *list, size_t allele)
{
    return allele < SPOOR_LISTED_ALLELES ? list->kinds[allele] : SPOOR_CALL_OTHER;
}

/* The base of an AA value, such as "g|||"; 0 if it is anything else. */
static inline char spoor_ancestral_of_tag(spoor_span value)
{
    return value.length == 1 || (value.length > 1 && value.start[1] == '|') ? value.start[0] : '\0';
}

/* Fail with "CONTIG:POS, sample NAME: message"; `sample` is -1 for none. */
int spoor_vcf_fail(const spoor_source *source, const spoor_site *site, int64_t sample,
                   spoor_error *error, const char *format, ...) SPOOR_PRINTF(5);

/* Fill batch->calls from the sample columns, which start at *text and end before `end`, and move
 * *text to the next line. */
SPOOR_DECLARE_KERNEL(int, spoor_vcf_decode_calls, const spoor_source *source,
                     const spoor_allele_list *alleles, spoor_fields *fields, const char **text,
                     const char *end, spoor_batch *batch, spoor_error *error);

/* Only find those columns, for `fields`, and move *text likewise. */
SPOOR_DECLARE_KERNEL(int, spoor_vcf_find_columns, const spoor_source *source, spoor_fields *fields,
                     const char **text, spoor_batch *batch, spoor_error *error);

/* Where the data have reads: fill the newest site's cells from its fields, and add it. */
SPOOR_DECLARE_KERNEL(int, spoor_vcf_decode_cells, const spoor_source *source,
                     const spoor_allele_list *alleles, const spoor_fields *fields,
                     spoor_batch *batch, spoor_error *error);
