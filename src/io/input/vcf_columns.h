/* The columns of a VCF's lines, some of which other formats share, for the kernels that parse them.
 * The text must be padded as a stream's window is. */
#pragma once

#include "base/numeric.h"
#include "io/input/lanes.h"
#include "io/input/vcf.h"
#include "io/input/words.h"

static inline bool spoor_parse_digits(spoor_span text, int64_t *position_out)
{
    uint64_t value = 0;
    bool valid = text.length > 0 && text.length < 16;
    size_t index = 0;
    if (valid) {
        /* Up to eight digits at once: pairs, then fours, then all. */
        const uint64_t each_byte = 0x0101010101010101U;
        index = SPOOR_MIN(text.length, 8);
        memcpy(&value, text.start, 8);
        value = (value ^ '0' * each_byte) << (64 - 8 * index);
        valid = ((value | (value + 6 * each_byte)) & 0xf0 * each_byte) == 0;
        value = (10 * value + (value >> 8)) & 0x00ff00ff00ff00ffU;
        value = (100 * value + (value >> 16)) & 0x0000ffff0000ffffU;
        value = (10000 * value + (value >> 32)) & UINT32_MAX;
    }
    for (; index < text.length; index++) {
        const unsigned digit = (unsigned) (text.start[index] - '0');
        valid &= digit < 10;
        value = 10 * value + digit;
    }
    *position_out = (int64_t) value;
    return valid;
}

/* R writes 100000 as 1e+05. */
static inline bool spoor_parse_odd_position(spoor_span text, int64_t *position_out)
{
    char copy[SPOOR_NUMBER_WIDTH] = {0};
    memcpy(copy, text.start, SPOOR_MIN(text.length, sizeof(copy) - 1));
    return text.length < sizeof(copy) && spoor_parse_integer(copy, position_out) &&
           *position_out >= 0 && *position_out <= SPOOR_FARTHEST_POSITION;
}

static inline bool spoor_parse_position(spoor_span text, int64_t *position_out)
{
    return spoor_parse_digits(text, position_out) || spoor_parse_odd_position(text, position_out);
}

static inline spoor_span spoor_info_value(const char *start, const char *end)
{
    spoor_span value = {start, 0};
    while (start + value.length < end && start[value.length] != ';') {
        value.length++;
    }
    return value;
}

/* The value of an INFO key, which is given with its "="; empty if it is absent. */
static inline spoor_span spoor_find_info(spoor_span info, const char *key, size_t key_length)
{
    const char *end = info.start + info.length;
    if (info.length >= key_length && memcmp(info.start, key, key_length) == 0) {
        return spoor_info_value(info.start + key_length, end);
    }
    for (const char *block = info.start; block < end; block += 64) {
        uint64_t hits = spoor_match_byte(block, key[0]) & spoor_match_byte(block + 1, key[1]) &
                        spoor_match_byte(block + key_length - 1, '=');
        for (; hits != 0; hits &= hits - 1) {
            const char *at = block + __builtin_ctzll(hits);
            if (at < end && (at == info.start || at[-1] == ';') &&
                memcmp(at, key, key_length) == 0) {
                return spoor_info_value(at + key_length, end);
            }
        }
    }
    return (spoor_span){end, 0};
}

static inline void spoor_add_alts(spoor_span all, spoor_allele_list *alleles, spoor_site *site)
{
    if (all.length == 1) {
        if (all.start[0] != '.') {
            spoor_alleles_add(alleles, all, site);
        }
        return;
    }
    spoor_span allele = {all.start, 0};
    for (size_t index = 0; index <= all.length; index++) {
        if (index == all.length || all.start[index] == ',') {
            allele.length = (size_t) (all.start + index - allele.start);
            spoor_alleles_add(alleles, allele, site);
            allele.start = all.start + index + 1;
        }
    }
}

/* List the alleles at the base of REF at `offset` or, if that does not vary, at the next that does.
 */
static inline void spoor_list_alleles(spoor_span reference, spoor_span others, size_t offset,
                                      spoor_allele_list *alleles, spoor_site *site)
{
    do {
        spoor_alleles_start(alleles, reference, offset, site);
        spoor_add_alts(others, alleles, site);
        offset = alleles->next_offset;
    } while (spoor_alleles_vary_later(alleles));
}

static inline bool spoor_filter_passes(spoor_span filter)
{
    const uint32_t lower_case = 0x20202020;
    uint32_t word = 0;
    memcpy(&word, filter.start, sizeof(word));
    word |= lower_case;
    return filter.length == 4
               ? memcmp(&word, "pass", 4) == 0
               : filter.length == 0 || (filter.length == 1 && filter.start[0] == '.');
}

/* A number of one to four digits. */
static inline int32_t spoor_short_number(const char *text, unsigned length)
{
    uint32_t digits = 0;
    memcpy(&digits, text, sizeof(digits));
    digits = (digits & 0x0f0f0f0fU) << (32 - 8 * length);
    digits = (10 * digits + (digits >> 8)) & 0x00ff00ffU;
    return (int32_t) ((100 * digits + (digits >> 16)) & 0xffff);
}

/* A field of a sample in text; NULL if its column ends before that. */
static inline const char *spoor_find_in_column(const spoor_fields *fields, spoor_field field,
                                               size_t sample)
{
    const char *block = fields->text + fields->starts[sample];
    const char *end = fields->text + fields->starts[sample + 1];
    uint32_t before = fields->place[field];
    for (; before > 0 && block < end; block += 64) {
        const uint64_t colons = spoor_match_byte(block, ':');
        const uint32_t count = (uint32_t) __builtin_popcountll(colons);
        if (before <= count) {
            block += __builtin_ctzll(spoor_deposit_bits(1ULL << (before - 1), colons)) + 1;
            break;
        }
        before -= count;
    }
    return block < end ? block : NULL;
}
