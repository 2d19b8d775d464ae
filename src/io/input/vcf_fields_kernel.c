#include "io/input/vcf_fields.h"

#include <strings.h>

#include "base/numeric.h"
#include "io/input/vcf_columns.h"

/* The whole numbers that a field starts with, and the dots among them. */
typedef struct {
    uint64_t sum, first;
    size_t count, num_dots;
} numbers;

static inline bool is_digit(char letter)
{
    return (unsigned) (letter - '0') < 10;
}

static inline __attribute__((always_inline)) numbers read_numbers(const spoor_fields *fields,
                                                                  spoor_field field, size_t sample)
{
    numbers found = {0};
    if (!spoor_fields_have(fields, field)) {
        return found;
    }
    if (fields->text == NULL) {
        const spoor_bcf_values list = fields->values[field];
        for (size_t index = 0; list.type <= BCF_BT_INT32 && index < list.count; index++) {
            const int32_t value = spoor_bcf_integer(list, sample * list.count + index);
            if (value == bcf_int32_missing) {
                found.num_dots++;
                continue;
            }
            if (value < 0) {
                break;
            }
            found.sum += (uint64_t) value;
            found.first = found.count++ == 0 ? found.sum : found.first;
        }
        return found;
    }
    for (const char *at = spoor_find_in_column(fields, field, sample);
         at != NULL && (is_digit(*at) || *at == '.'); at = *at == ',' ? at + 1 : NULL) {
        if (*at == '.') {
            found.num_dots++;
            at++;
            continue;
        }
        /* Depths have one digit or two by chance, which a branch would mispredict. */
        const uint32_t has_two = is_digit(at[1]);
        uint32_t value =
            (uint32_t) (at[0] - '0') * (1 + 9 * has_two) + (uint32_t) (at[1] - '0') * has_two;
        for (at += 1 + has_two; is_digit(*at); at++) {
            value = 10 * value + (uint32_t) (*at - '0');
        }
        found.sum += value;
        found.first = found.count++ == 0 ? value : found.first;
    }
    return found;
}

/* Empty if the field is absent or missing. */
static inline spoor_span read_text(const spoor_fields *fields, spoor_field field, size_t sample)
{
    spoor_span text = {"", 0};
    if (!spoor_fields_have(fields, field)) {
        return text;
    }
    if (fields->text == NULL) {
        const spoor_bcf_values list = fields->values[field];
        if (list.type == BCF_BT_CHAR) {
            text = spoor_bcf_text((spoor_bcf_values){list.bytes + sample * list.count, list.count});
        }
    } else {
        const char *at = spoor_find_in_column(fields, field, sample);
        text.start = at != NULL ? at : "";
        while (text.start[text.length] != ':' && (uint8_t) text.start[text.length] > ' ') {
            text.length++;
        }
    }
    /* BCF may write a missing string as a byte 7. */
    size_t blanks = 0;
    while (blanks < text.length && strchr(".,\a", text.start[blanks]) != NULL) {
        blanks++;
    }
    return (spoor_span){text.start, blanks < text.length ? text.length : 0};
}

static inline bool is_called(const spoor_calls *calls, size_t sample)
{
    bool called = !spoor_calls_have(calls, SPOOR_CALL_MISSING);
    for (size_t slot = sample * calls->stride; !called && slot < (sample + 1) * calls->stride;
         slot++) {
        called = !spoor_bit(spoor_calls_words(calls, SPOOR_CALL_MISSING), slot);
    }
    return called;
}

static void drop_call(spoor_batch *batch, size_t sample)
{
    spoor_calls_set(&batch->calls, sample, NULL, 0, false);
    batch->dropped_calls++;
}

/* The reads of REF and of all alleles; `count` is 0 unless both are known. */
static inline numbers read_alleles(const spoor_fields *fields, const spoor_site *site,
                                   size_t sample)
{
    const numbers of_ref = read_numbers(fields, SPOOR_FIELD_RD, sample);
    numbers found = read_numbers(fields, SPOOR_FIELD_AD, sample);
    if (of_ref.count > 0 && found.count == 1) {
        return (numbers){of_ref.sum + found.sum, of_ref.sum, 2};
    }
    const bool is_whole = found.count > 0 && (found.count + found.num_dots > 1 || site->lacks_alt);
    return is_whole ? found : read_numbers(fields, SPOOR_FIELD_LAD, sample);
}

/* The first field that has a value decides. */
static bool lacks_reads(const spoor_fields *fields, const spoor_site *site, size_t sample)
{
    numbers found =
        site->lacks_alt ? read_numbers(fields, SPOOR_FIELD_MIN_DP, sample) : (numbers){0};
    found = found.count > 0 ? found : read_numbers(fields, SPOOR_FIELD_DP, sample);
    found = found.count > 0 ? found : read_numbers(fields, SPOOR_FIELD_MIN_DP, sample);
    found = found.count > 0 ? found : read_numbers(fields, SPOOR_FIELD_NR, sample);
    found = found.count > 0 ? found : read_alleles(fields, site, sample);
    if (found.count > 0) {
        return found.sum == 0;
    }
    found = read_numbers(fields, SPOOR_FIELD_PL, sample);
    found = found.count > 0 ? found : read_numbers(fields, SPOOR_FIELD_LPL, sample);
    return found.count > 1 && found.sum == 0;
}

static inline void judge_reads(const spoor_fields *fields, const spoor_site *site, size_t sample,
                               spoor_batch *batch)
{
    if (is_called(&batch->calls, sample) && lacks_reads(fields, site, sample)) {
        drop_call(batch, sample);
    }
}

/* Only a sample whose DP is 0 or missing needs a look, and the first byte of either shows it. */
static void judge_binary_depths(const spoor_fields *fields, const spoor_site *site,
                                spoor_batch *batch)
{
    const spoor_bcf_values depths = fields->values[SPOOR_FIELD_DP];
    const size_t size = spoor_bcf_size(depths.type);
    const size_t num_bytes = batch->calls.num_samples * size;
    const uint64_t first_bytes = size == 1   ? UINT64_MAX
                                 : size == 2 ? SPOOR_EVEN_BITS
                                             : 0x1111111111111111U;
    for (size_t offset = 0; offset < num_bytes; offset += 64) {
        const char *block = (const char *) depths.bytes + offset;
        uint64_t suspects = spoor_match_byte(block, 0) | spoor_match_byte(block, bcf_int8_missing);
        suspects &= offset + 64 > num_bytes ? spoor_last_word_mask(num_bytes) : UINT64_MAX;
        for (suspects &= first_bytes; suspects != 0; suspects &= suspects - 1) {
            judge_reads(fields, site, (offset + __builtin_ctzll(suspects)) >> size / 2, batch);
        }
    }
}

static void drop_calls_without_reads(const spoor_fields *fields, const spoor_site *site,
                                     spoor_batch *batch)
{
    if (fields->text != NULL) {
        for (size_t index = 0; index < fields->num_zeros; index++) {
            judge_reads(fields, site, fields->zeros[index], batch);
        }
    } else if (spoor_fields_have(fields, SPOOR_FIELD_DP) &&
               fields->values[SPOOR_FIELD_DP].count == 1 &&
               !(site->lacks_alt && spoor_fields_have(fields, SPOOR_FIELD_MIN_DP))) {
        judge_binary_depths(fields, site, batch);
    } else {
        for (size_t sample = 0; sample < batch->calls.num_samples; sample++) {
            judge_reads(fields, site, sample, batch);
        }
    }
}

static void drop_filtered_calls(const spoor_fields *fields, spoor_batch *batch)
{
    for (size_t sample = 0; sample < batch->calls.num_samples; sample++) {
        const spoor_span verdict = read_text(fields, SPOOR_FIELD_FT, sample);
        /* Callers that write a digit disagree on what it means. */
        const bool passes = verdict.length == 0 ||
                            (verdict.length == 1 && is_digit(verdict.start[0])) ||
                            (verdict.length == 4 && strncasecmp(verdict.start, "PASS", 4) == 0);
        if (!passes && is_called(&batch->calls, sample)) {
            drop_call(batch, sample);
        }
    }
}

static void measure_depth(const spoor_fields *fields, size_t num_samples, spoor_site *site)
{
    const spoor_field field =
        spoor_fields_have(fields, SPOOR_FIELD_DP) ? SPOOR_FIELD_DP : SPOOR_FIELD_MIN_DP;
    uint64_t reads = 0;
    size_t num_known = 0;
    if (!spoor_fields_have(fields, field)) {
        return;
    }
    const spoor_bcf_values *list = &fields->values[field];
    const bool has_bytes = fields->text == NULL && list->type == BCF_BT_INT8 && list->count == 1;
    for (size_t sample = 0; has_bytes && sample < num_samples; sample++) {
        const bool is_known = list->bytes[sample] <= INT8_MAX;
        reads += (uint64_t) is_known * list->bytes[sample];
        num_known += is_known;
    }
    for (size_t sample = 0; !has_bytes && sample < num_samples; sample++) {
        const numbers own = read_numbers(fields, field, sample);
        reads += own.sum;
        num_known += own.count > 0;
    }
    spoor_vcf_set_depth(site, reads, num_known);
}

/* The site stands for the bases that every called sample's block has. */
static void measure_block(const spoor_fields *fields, const spoor_calls *calls, spoor_site *site)
{
    uint64_t shortest = UINT32_MAX;
    uint64_t longest = 0;
    bool are_alike = true;
    for (size_t sample = 0; sample < calls->num_samples; sample++) {
        const uint64_t length = read_numbers(fields, SPOOR_FIELD_LEN, sample).first;
        are_alike &= sample == 0 || length == longest;
        longest = SPOOR_MAX(longest, length);
        shortest = is_called(calls, sample) ? SPOOR_MIN(shortest, SPOOR_MAX(length, 1)) : shortest;
    }
    if (longest > 0 && site->lacks_alt) {
        site->last = site->position + (int64_t) SPOOR_MIN(shortest, longest) - 1;
        site->bases_after = 0;
    }
    site->uneven_blocks = are_alike ? 0 : (uint32_t) longest;
}

static inline uint32_t phase_set_of(const spoor_fields *fields, size_t sample)
{
    spoor_span name = read_text(fields, SPOOR_FIELD_PS, sample);
    name = name.length > 0 ? name : read_text(fields, SPOOR_FIELD_PSL, sample);
    /* FNV-1a. */
    uint32_t hash = 2166136261U;
    for (size_t index = 0; index < name.length; index++) {
        hash = (hash ^ (uint8_t) name.start[index]) * 16777619U;
    }
    if (name.length == 0) {
        const numbers number =
            fields->text ? (numbers){0} : read_numbers(fields, SPOOR_FIELD_PS, sample);
        if (number.count == 0) {
            return SPOOR_DEFAULT_PHASE_SET;
        }
        hash = (uint32_t) number.first;
    }
    return (hash & INT32_MAX) + SPOOR_DEFAULT_PHASE_SET + 1;
}

static bool note_phase_sets(const spoor_fields *fields, spoor_batch *batch)
{
    SPOOR_KERNEL(spoor_calls_find_heterozygotes)(&batch->calls, true);
    const uint64_t *phased = spoor_calls_words(&batch->calls, SPOOR_PLANE_HETEROZYGOUS);
    for (size_t word = 0; word < spoor_words_for(batch->calls.num_samples); word++) {
        for (uint64_t samples = phased[word]; samples != 0; samples &= samples - 1) {
            const size_t sample = 64 * word + __builtin_ctzll(samples);
            if (!spoor_batch_add_phase_set(batch, sample, phase_set_of(fields, sample))) {
                return false;
            }
        }
    }
    return true;
}

bool SPOOR_DEFINE_KERNEL(spoor_fields_apply)(const spoor_fields *fields,
                                             const spoor_input_settings *settings,
                                             spoor_batch *batch)
{
    spoor_site *site = &batch->sites[batch->num_sites - 1];
    const spoor_calls *calls = &batch->calls;
    if (fields->present & SPOOR_FIELDS_OF_READS && !settings->keep_zero_depth) {
        drop_calls_without_reads(fields, site, batch);
    }
    if (spoor_fields_have(fields, SPOOR_FIELD_FT) && !settings->keep_filtered) {
        drop_filtered_calls(fields, batch);
    }
    if (spoor_vcf_reads_depth(site)) {
        measure_depth(fields, calls->num_samples, site);
    }
    if (spoor_fields_have(fields, SPOOR_FIELD_LEN)) {
        measure_block(fields, calls, site);
    }
    return !(fields->present & (1 << SPOOR_FIELD_PS | 1 << SPOOR_FIELD_PSL)) ||
           note_phase_sets(fields, batch);
}
