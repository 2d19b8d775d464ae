/* BCF records. Every read is checked against the record's end. */
#include "io/input/vcf.h"

#include "base/numeric.h"
#include "io/input/lanes.h"

enum {
    FIXED_SIZE = 24,
    /* A call is (allele + 1) * 2, plus 1 if it is phased with the one before. */
    CALL_MISSING = 0,
    CALL_REF = 2,
    CALL_ALT = 4
};

typedef struct {
    const uint8_t *at, *end;
    bool failed;
} cursor;

static inline __attribute__((always_inline)) const uint8_t *take(cursor *from, size_t size)
{
    if (__builtin_expect_with_probability(size > (size_t) (from->end - from->at), 0, 1)) {
        from->failed = true;
        return from->at;
    }
    from->at += size;
    return from->at - size;
}

/* The stream's padding makes it safe to look at a few bytes before knowing that they fit. */
static inline __attribute__((always_inline)) int32_t take_integer(cursor *from)
{
    const int type = *take(from, 1) & 15;
    return spoor_bcf_integer((spoor_bcf_values){take(from, spoor_bcf_size(type)), 1, type}, 0);
}

static inline __attribute__((always_inline)) spoor_bcf_values take_values(cursor *from,
                                                                          size_t repeats)
{
    const uint8_t descriptor = *take(from, 1);
    spoor_bcf_values list = {.count = descriptor >> 4, .type = descriptor & 15};
    if (list.count == 15) {
        list.count = (uint32_t) take_integer(from);
    }
    list.bytes = take(from, list.count * spoor_bcf_size(list.type) * repeats);
    list.count = from->failed ? 0 : list.count;
    return list;
}

static inline __attribute__((always_inline)) bool
decode_shared(const spoor_source *source, cursor shared, size_t *offset, spoor_allele_list *alleles,
              size_t *num_formats_out, spoor_site *site)
{
    const spoor_vcf *vcf = source->state;
    const uint8_t *fixed = take(&shared, FIXED_SIZE);
    const uint32_t contig = le_to_u32(fixed);
    if (shared.failed || contig >= vcf->num_contig_numbers || vcf->contig_of[contig] == NULL ||
        (le_to_u32(fixed + 20) & 0xffffff) != source->samples.names.count) {
        return false;
    }
    *num_formats_out = fixed[23];
    site->contig = spoor_span_of(vcf->contig_of[contig]);
    site->position = site->last = (uint32_t) (le_to_u32(fixed + 4) + 1);
    site->id = spoor_bcf_text(take_values(&shared, 1));
    const uint8_t *at_alleles = shared.at;
    do {
        shared.at = at_alleles;
        spoor_alleles_start(alleles, spoor_bcf_text(take_values(&shared, 1)), *offset, site);
        for (size_t allele = 1; allele < le_to_u16(fixed + 18) && !shared.failed; allele++) {
            spoor_alleles_add(alleles, spoor_bcf_text(take_values(&shared, 1)), site);
        }
        *offset = alleles->next_offset;
    } while (spoor_alleles_vary_later(alleles));
    const spoor_bcf_values filters = take_values(&shared, 1);
    const bool passes =
        filters.count == 0 || (filters.count == 1 && spoor_bcf_integer(filters, 0) <= 0);
    spoor_alleles_finish(alleles, passes || source->settings->keep_filtered, site);
    if (site->fate == SPOOR_NOT_SNP && source->settings->keep_indels) {
        spoor_take_as_indel(alleles, site);
    }
    const bool reads_depth = vcf->declares_depth && spoor_vcf_reads_depth(site);
    const size_t num_infos =
        vcf->reads_aa || site->lacks_alt || reads_depth ? le_to_u16(fixed + 16) : 0;
    for (size_t info = 0; info < num_infos && !shared.failed; info++) {
        const int32_t key = take_integer(&shared);
        const spoor_bcf_values value = take_values(&shared, 1);
        if (key == vcf->aa_key && vcf->reads_aa && value.type == BCF_BT_CHAR) {
            site->ancestral = spoor_ancestral_of_tag(spoor_bcf_text(value));
        } else if (key == vcf->end_key && site->lacks_alt && value.count == 1) {
            const int64_t last = spoor_bcf_integer(value, 0);
            site->last = SPOOR_MAX(last, site->position);
            site->bases_after = 0;
        } else if (key == vcf->dp_key && reads_depth && value.count == 1 &&
                   value.type <= BCF_BT_INT32 && spoor_bcf_integer(value, 0) >= 0) {
            spoor_vcf_set_depth(site, (uint64_t) spoor_bcf_integer(value, 0),
                                source->samples.names.count);
        }
    }
    return !shared.failed;
}

/* Haploid or diploid calls of one byte each. */
static inline void decode_bytes(const char *bytes, const spoor_allele_list *alleles,
                                spoor_calls *calls)
{
    const uint64_t second_slots = calls->stride == 2 ? ~SPOOR_EVEN_BITS : 0;
    const uint64_t last_mask = spoor_last_word_mask((size_t) calls->num_samples * calls->stride);
    const uint64_t has_alt = alleles->count > 1 ? UINT64_MAX : 0;
    const size_t num_words = calls->num_words;
    uint64_t *alt = spoor_calls_words(calls, SPOOR_CALL_ALT);
    uint64_t *missing = spoor_calls_words(calls, SPOOR_CALL_MISSING);
    uint64_t *unphased = spoor_calls_words(calls, SPOOR_PLANE_UNPHASED);
    uint64_t *irregular = spoor_calls_words(calls, SPOOR_PLANE_IRREGULAR);
    uint64_t any_missing = 0;
    uint64_t any_unphased = 0;
    uint64_t any_irregular = 0;
    for (size_t word = 0; word < num_words; word++, bytes += 64) {
        const uint64_t in_use = word + 1 == num_words ? last_mask : UINT64_MAX;
        const uint64_t loose_refs = spoor_match_byte(bytes, CALL_REF);
        const uint64_t loose_alts = spoor_match_byte(bytes, CALL_ALT);
        const uint64_t loose_gaps = spoor_match_byte(bytes, CALL_MISSING);
        const uint64_t refs = loose_refs | spoor_match_byte(bytes, CALL_REF + 1);
        const uint64_t alts = (loose_alts | spoor_match_byte(bytes, CALL_ALT + 1)) & has_alt;
        const uint64_t gaps = loose_gaps | spoor_match_byte(bytes, CALL_MISSING + 1) |
                              spoor_match_byte(bytes, bcf_int8_vector_end);
        alt[word] = alts & in_use;
        any_missing |= missing[word] = gaps & in_use;
        any_unphased |= unphased[word] = (loose_refs | loose_alts) & second_slots & in_use;
        any_irregular |= irregular[word] = ~(refs | alts | gaps) & in_use;
    }
    calls->used = 1U << SPOOR_CALL_ALT | (any_missing != 0) << SPOOR_CALL_MISSING |
                  (any_unphased != 0) << SPOOR_PLANE_UNPHASED |
                  (any_irregular != 0) << SPOOR_PLANE_IRREGULAR;
    if (alleles->count > 1 && alleles->kinds[1] != SPOOR_CALL_ALT) {
        spoor_calls_reassign(calls, alleles->kinds[1]);
    }
}

static bool decode_call(spoor_bcf_values genotypes, size_t sample, const spoor_allele_list *alleles,
                        spoor_calls *calls)
{
    uint8_t kinds[SPOOR_MOST_PLOIDY];
    bool unphased = false;
    for (uint32_t slot = 0; slot < calls->stride; slot++) {
        const int32_t call = spoor_bcf_integer(genotypes, sample * calls->stride + slot);
        const size_t allele = (size_t) (call / 2 - 1);
        if (call >= CALL_REF && allele >= alleles->count) {
            return false;
        }
        kinds[slot] = call < CALL_REF ? SPOOR_CALL_MISSING : spoor_allele_kind(alleles, allele);
        unphased |= slot > 0 && call >= 0 && call % 2 == 0;
    }
    spoor_calls_set(calls, sample, kinds, calls->stride, unphased);
    return true;
}

static int decode_genotypes(const spoor_source *source, spoor_bcf_values genotypes,
                            const spoor_allele_list *alleles, spoor_batch *batch,
                            spoor_error *error)
{
    spoor_calls *calls = &batch->calls;
    if (!spoor_calls_start(calls, (uint32_t) genotypes.count)) {
        return spoor_no_memory(error);
    }
    if (genotypes.type == BCF_BT_INT8 && genotypes.count <= 2) {
        decode_bytes((const char *) genotypes.bytes, alleles, calls);
    } else {
        spoor_calls_fill(calls, SPOOR_PLANE_IRREGULAR);
    }
    for (size_t word = 0, sample = 0; spoor_calls_next_irregular(calls, &word, &sample);) {
        if (!decode_call(genotypes, sample, alleles, calls)) {
            return spoor_vcf_fail(source, &batch->sites[batch->num_sites - 1], (int64_t) sample,
                                  error, "the genotype has an allele that the record lacks");
        }
    }
    return SPOOR_OK;
}

/* A site of the record, with *offset as in a text VCF. */
static inline int decode_site(const spoor_source *source, const uint8_t *record, size_t *offset,
                              spoor_batch *batch, spoor_error *error)
{
    const spoor_vcf *vcf = source->state;
    const uint8_t *middle = record + 8 + le_to_u32(record);
    cursor individual = {middle, middle + le_to_u32(record + 4)};
    spoor_site *site = spoor_batch_start(batch);
    if (site == NULL) {
        return spoor_no_memory(error);
    }
    spoor_allele_list alleles;
    size_t num_formats = 0;
    if (!decode_shared(source, (cursor){record + 8, middle}, offset, &alleles, &num_formats,
                       site)) {
        return spoor_fail(error, SPOOR_ERR_DATA, "a record is damaged, or does not fit the header");
    }
    spoor_bcf_values genotypes = {0};
    spoor_fields fields; /* Clearing it all would cost as much as a small record. */
    fields.present = 0;
    fields.text = NULL;
    for (size_t format = 0; format < num_formats && !individual.failed; format++) {
        const int32_t key = take_integer(&individual);
        const spoor_bcf_values list = take_values(&individual, batch->calls.num_samples);
        if (key == vcf->gt_key) {
            genotypes = list;
        } else if ((uint32_t) key < vcf->num_key_numbers) {
            fields.present |= 1U << vcf->field_of_key[key];
            fields.values[vcf->field_of_key[key]] = list;
        }
    }
    /* LEN may carry a block into the region. */
    if (!spoor_fields_have(&fields, SPOOR_FIELD_LEN) &&
        spoor_source_passes_over(source, batch, site)) {
        site->fate = SPOOR_OUTSIDE_REGION;
        return SPOOR_KERNEL(spoor_batch_add)(batch, error);
    }
    if (individual.failed || genotypes.count > SPOOR_MOST_PLOIDY) {
        return spoor_vcf_fail(source, site, -1, error, "the genotypes are damaged");
    }
    site->fields = spoor_fields_summary(&fields, genotypes.count > 0);
    if (spoor_has_reads(batch->data.kind)) {
        return SPOOR_KERNEL(spoor_vcf_decode_cells)(source, &alleles, &fields, batch, error);
    }
    if (genotypes.count == 0) {
        site->fate = SPOOR_UNCALLED;
        return SPOOR_KERNEL(spoor_batch_add)(batch, error);
    }
    const int status = decode_genotypes(source, genotypes, &alleles, batch, error);
    if (status != SPOOR_OK) {
        return status;
    }
    return fields.present != 0 &&
                   !SPOOR_KERNEL(spoor_fields_apply)(&fields, source->settings, batch)
               ? spoor_no_memory(error)
               : SPOOR_KERNEL(spoor_batch_add)(batch, error);
}

int SPOOR_DEFINE_KERNEL(spoor_bcf_decode)(const spoor_source *source, spoor_span bytes,
                                          spoor_batch *batch, spoor_error *error)
{
    const uint8_t *record = (const uint8_t *) bytes.start;
    const uint8_t *end = record + bytes.length;
    int status = SPOOR_OK;
    while (status == SPOOR_OK && record < end) {
        size_t offset = 0;
        do {
            status = decode_site(source, record, &offset, batch, error);
        } while (status == SPOOR_OK && offset > 0);
        record += (size_t) 8 + le_to_u32(record) + le_to_u32(record + 4);
    }
    return status;
}
