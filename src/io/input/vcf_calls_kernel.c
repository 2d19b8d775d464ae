/* The sample columns of VCF lines.
 *
 * A common call is a row of two-byte cells, an allele and then a separator: "0|1\t". Lines of
 * nothing else are read in place, 64 bytes at a time. In other lines the tabs are found first and
 * the head of each column is packed into such a row. Whatever does not fit the pattern, such as a
 * third allele or another ploidy, is then read one call at a time. */
#include "io/input/vcf.h"

#include "base/numeric.h"
#include "io/input/lanes.h"

enum {
    LONGEST_HEAD = 8, /* A tetraploid's. */
    SLACK = 192
};

/* Where the columns of one line start, relative to the first. */
typedef struct {
    const char *text;
    uint32_t *starts; /* By sample, and one past the last column's end. */
    uint32_t *zeros;  /* See spoor_fields. */
    size_t num_zeros;
    char *heads;
} columns;

static inline bool has_pattern(uint32_t stride)
{
    return stride == 1 || stride == 2 || stride == 4;
}

/* Eight bytes of calls in which every allele is the same. */
static inline uint64_t pattern_of(uint32_t stride, char allele, char separator, char terminator)
{
    const uint64_t alleles = 0x0001000100010001U;
    const uint64_t terminators = stride == 1   ? alleles << 8
                                 : stride == 2 ? 0x0100000001000000U
                                               : (uint64_t) 1 << 56;
    return alleles * (uint8_t) allele + ((alleles << 8) - terminators) * (uint8_t) separator +
           terminators * (uint8_t) terminator;
}

static inline uint64_t even_bits_of(const uint64_t halves[2], int shift)
{
    return spoor_even_bits(halves[0] >> shift) | spoor_even_bits(halves[1] >> shift) << 32;
}

/* Read a row of cells whose calls end in a tab or in `terminator`. */
static inline __attribute__((always_inline)) void decode_cells(const char *cells, uint32_t stride,
                                                               char terminator, spoor_calls *calls)
{
    const uint64_t with_one = pattern_of(stride, '1', '|', '\t');
    const uint64_t with_zero = pattern_of(stride, '0', '/', terminator);
    const uint64_t with_dot = pattern_of(stride, '.', '|', '\t');
    const uint64_t inner_slots = stride == 1   ? 0
                                 : stride == 2 ? SPOOR_EVEN_BITS
                                               : 0x7777777777777777U;
    const size_t num_words = calls->num_words;
    const uint64_t last_mask = spoor_last_word_mask((size_t) calls->num_samples * stride);
    uint64_t *alt = spoor_calls_words(calls, SPOOR_CALL_ALT);
    uint64_t *missing = spoor_calls_words(calls, SPOOR_CALL_MISSING);
    uint64_t *unphased = spoor_calls_words(calls, SPOOR_PLANE_UNPHASED);
    uint64_t *irregular = spoor_calls_words(calls, SPOOR_PLANE_IRREGULAR);
    uint64_t any_missing = 0;
    uint64_t any_unphased = 0;
    uint64_t any_irregular = 0;
    for (size_t word = 0; word < num_words; word++, cells += 128) {
        uint64_t ones[2];
        uint64_t zeros[2];
        uint64_t dots[2];
        uint64_t fits[2];
        for (int half = 0; half < 2; half++) {
            ones[half] = spoor_match_pattern(cells + 64 * half, with_one);
            zeros[half] = spoor_match_pattern(cells + 64 * half, with_zero);
            dots[half] = spoor_match_pattern(cells + 64 * half, with_dot);
            fits[half] = ones[half] | zeros[half] | dots[half];
        }
        const bool is_last = word + 1 == num_words;
        const uint64_t in_use = is_last ? last_mask : UINT64_MAX;
        /* The caller checks the last terminator, which ends the line. */
        const uint64_t unfit =
            (~even_bits_of(fits, 0) & in_use) | (~even_bits_of(fits, 1) & in_use >> is_last);
        alt[word] = even_bits_of(ones, 0) & in_use;
        any_missing |= missing[word] = even_bits_of(dots, 0) & in_use;
        any_unphased |= unphased[word] = even_bits_of(zeros, 1) & inner_slots & in_use;
        any_irregular |= irregular[word] = unfit;
    }
    calls->used = 1U << SPOOR_CALL_ALT | (any_missing != 0) << SPOOR_CALL_MISSING |
                  (any_unphased != 0) << SPOOR_PLANE_UNPHASED |
                  (any_irregular != 0) << SPOOR_PLANE_IRREGULAR;
}

/* The commonest row of all, "0|1\t" throughout, takes a third of that work. False for any other. */
static inline bool decode_phased_diploids(const char *cells, spoor_calls *calls)
{
    const uint64_t with_one = pattern_of(2, '1', '|', '\t');
    const uint64_t with_zero = pattern_of(2, '0', '|', '\t');
    uint64_t *alt = spoor_calls_words(calls, SPOOR_CALL_ALT);
    uint64_t fits = UINT64_MAX;
    /* All but the last terminator. */
    size_t size = 4 * (size_t) calls->num_samples - 1;
    for (; size > 128 && fits == UINT64_MAX; size -= 128, cells += 128) {
        const uint64_t ones[] = {spoor_match_pattern(cells, with_one),
                                 spoor_match_pattern(cells + 64, with_one)};
        fits &= (ones[0] | spoor_match_pattern(cells, with_zero)) &
                (ones[1] | spoor_match_pattern(cells + 64, with_zero));
        *alt++ = even_bits_of(ones, 0);
    }
    const uint64_t in_use[] = {size > 64 ? UINT64_MAX : spoor_last_word_mask(size),
                               size > 64 ? spoor_last_word_mask(size) : 0};
    uint64_t ones[2];
    for (int half = 0; half < 2; half++) {
        ones[half] = spoor_match_pattern(cells + 64 * half, with_one) & in_use[half];
        fits &= ones[half] | spoor_match_pattern(cells + 64 * half, with_zero) | ~in_use[half];
    }
    *alt = even_bits_of(ones, 0);
    calls->used = 1U << SPOOR_CALL_ALT;
    return fits == UINT64_MAX;
}

static inline void decode_row(const char *cells, char terminator, const spoor_allele_list *alleles,
                              spoor_calls *calls)
{
    if (calls->stride == 2) {
        decode_cells(cells, 2, terminator, calls);
    } else {
        decode_cells(cells, calls->stride, terminator, calls);
    }
    if (alleles->count == 1) {
        uint64_t any = 0;
        for (size_t word = 0; word < calls->num_words; word++) {
            any |= spoor_calls_words(calls, SPOOR_CALL_ALT)[word];
        }
        if (any != 0) {
            spoor_calls_reassign(calls, SPOOR_PLANE_IRREGULAR);
        }
    } else if (alleles->kinds[1] != SPOOR_CALL_ALT) {
        spoor_calls_reassign(calls, alleles->kinds[1]);
    }
}

static inline bool ends_call(char letter)
{
    return letter == '\t' || letter == ':' || letter == '\n' || letter == '\r' || letter == ' ';
}

static inline uint32_t first_ploidy(const char *text)
{
    if ((text[1] == '|' || text[1] == '/') && (text[3] == '\t' || text[3] == ':')) {
        return 2;
    }
    uint32_t ploidy = 1;
    for (; !ends_call(*text) && ploidy < SPOOR_MOST_PLOIDY; text++) {
        ploidy += *text == '|' || *text == '/';
    }
    return ploidy;
}

/* The colons before fields that are "0" or start with "0,0" or "0,.". */
static inline uint64_t match_zero_fields(const char *block)
{
    uint64_t mask = 0;
    for (int offset = 0; offset < 64; offset += SPOOR_VECTOR_BYTES) {
        const char *at = block + offset;
        const spoor_bytes third = *(const spoor_bytes *) (at + 2);
        const spoor_bytes fourth = *(const spoor_bytes *) (at + 3);
        const spoor_bytes ends =
            (third <= ' ') | (third == ':') | ((third == ',') & (fourth <= '0'));
        mask |= spoor_byte_mask((*(const spoor_bytes *) at == ':') &
                                (*(const spoor_bytes *) (at + 1) == '0') & ends)
                << offset;
    }
    return mask;
}

/* Find the columns, up to one more than there should be, and return how many they are. */
static inline size_t find_columns(columns *line, size_t num_samples, bool wants_zeros,
                                  const char **newline_out)
{
    size_t count = 1;
    line->starts[0] = 0;
    line->num_zeros = 0;
    for (uint32_t offset = 0; count <= num_samples; offset += 64) {
        const char *block = line->text + offset;
        const uint64_t newlines = spoor_match_byte(block, '\n');
        const uint64_t within = newlines ^ (newlines - 1);
        uint64_t tabs = spoor_match_byte(block, '\t') & within;
        if (wants_zeros) {
            uint64_t zeros = match_zero_fields(block) & within;
            for (; zeros != 0; zeros &= zeros - 1) {
                const uint32_t sample =
                    (uint32_t) count - 1 + __builtin_popcountll(tabs & (zeros ^ (zeros - 1)));
                line->zeros[line->num_zeros] = sample;
                line->num_zeros +=
                    line->num_zeros == 0 || line->zeros[line->num_zeros - 1] != sample;
            }
        }
        /* Four at a time whether they are there or not, which spares a mispredicted branch. */
        uint32_t *out = line->starts + count;
        count += (size_t) __builtin_popcountll(tabs);
        do {
            for (int step = 0; step < 4; step++, tabs &= tabs - 1) {
                *out++ = offset + 1 + (uint32_t) __builtin_ctzll(tabs | (uint64_t) 1 << 63);
            }
        } while (tabs != 0);
        if (newlines != 0) {
            *newline_out = block + __builtin_ctzll(newlines);
            line->starts[count] = (uint32_t) (*newline_out + 1 - line->text);
            return count;
        }
    }
    *newline_out = rawmemchr(line->text, '\n');
    return count;
}

int SPOOR_DEFINE_KERNEL(spoor_vcf_find_columns)(const spoor_source *source, spoor_fields *fields,
                                                const char **text, spoor_batch *batch,
                                                spoor_error *error)
{
    const size_t num_samples = batch->calls.num_samples;
    if (batch->scratch == NULL) {
        columns *made = SPOOR_NEW(&batch->scratch_arena, columns, 1);
        uint32_t *starts = SPOOR_NEW(&batch->scratch_arena, uint32_t, 2 * (num_samples + SLACK));
        char *heads = SPOOR_NEW(&batch->scratch_arena, char, LONGEST_HEAD *num_samples + SLACK);
        if (batch->scratch_arena.failed) {
            return spoor_no_memory(error);
        }
        *made = (columns){.starts = starts, .zeros = starts + num_samples + SLACK, .heads = heads};
        batch->scratch = made;
    }
    columns *line = batch->scratch;
    line->text = *text;
    const char *newline = NULL;
    const bool wants_zeros =
        fields->present & SPOOR_FIELDS_OF_READS && batch->data.kind == SPOOR_CALLS;
    const size_t count = find_columns(line, num_samples, wants_zeros, &newline);
    fields->text = line->text;
    fields->starts = line->starts;
    fields->zeros = line->zeros;
    fields->num_zeros = line->num_zeros;
    *text = newline + 1;
    const char *rest = count > num_samples ? line->text + line->starts[num_samples] : newline;
    if (count >= num_samples && rest + strspn(rest, "\t\r ") == newline) {
        return SPOOR_OK;
    }
    const spoor_vcf *vcf = source->state;
    return spoor_vcf_fail(source, &batch->sites[batch->num_sites - 1], -1, error,
                          "%s genotypes than the header's %zu samples%s",
                          count < num_samples ? "fewer" : "more", num_samples,
                          vcf->cut_short ? "; the file is truncated" : "");
}

/* Read one call the plain way. Returns its ploidy, or 0 if it is malformed. */
static uint32_t parse_call(const char *text, const spoor_allele_list *alleles, uint8_t *kinds_out,
                           bool *unphased_out)
{
    /* VCF 4.4 lets a call start with a separator. */
    text += *text == '|' || *text == '/';
    for (uint32_t ploidy = 0; ploidy < SPOOR_MOST_PLOIDY; text++) {
        size_t allele = 0;
        const char *start = text;
        for (; *text >= '0' && *text <= '9' && allele < alleles->count; text++) {
            allele = 10 * allele + (size_t) (*text - '0');
        }
        if (text == start ? *text++ != '.' : allele >= alleles->count) {
            return 0;
        }
        kinds_out[ploidy++] =
            *start == '.' ? SPOOR_CALL_MISSING : spoor_allele_kind(alleles, allele);
        if (*text != '|' && *text != '/') {
            return ends_call(*text) ? ploidy : 0;
        }
        *unphased_out |= *text == '/';
    }
    return 0;
}

static int fail_call(const spoor_source *source, const spoor_allele_list *alleles,
                     const spoor_batch *batch, size_t sample, spoor_error *error)
{
    const columns *line = batch->scratch;
    const char *call = line->text + line->starts[sample];
    const spoor_vcf *vcf = source->state;
    const spoor_site *site = &batch->sites[batch->num_sites - 1];
    if (first_ploidy(call) == SPOOR_MOST_PLOIDY) {
        return spoor_vcf_fail(source, site, (int64_t) sample, error,
                              "the genotype is malformed, or beyond the limit of %d alleles",
                              SPOOR_MOST_PLOIDY);
    }
    return spoor_vcf_fail(source, site, (int64_t) sample, error,
                          "'%.*s' is no genotype of a record with %zu allele%s%s",
                          (int) SPOOR_MIN(strcspn(call, ":\t\r\n"), 40), call, alleles->count,
                          alleles->count == 1 ? "" : "s",
                          vcf->cut_short ? "; the file may be truncated" : "");
}

/* Read the irregular calls. One that needs more slots than there are ends the attempt, and its
 * ploidy is left in *stride. */
static int decode_irregular(const spoor_source *source, const spoor_allele_list *alleles,
                            spoor_batch *batch, uint32_t *stride, spoor_error *error)
{
    const columns *line = batch->scratch;
    spoor_calls *calls = &batch->calls;
    for (size_t word = 0, sample = 0; spoor_calls_next_irregular(calls, &word, &sample);) {
        uint8_t kinds[SPOOR_MOST_PLOIDY];
        bool unphased = false;
        const uint32_t ploidy =
            parse_call(line->text + line->starts[sample], alleles, kinds, &unphased);
        if (ploidy == 0) {
            return fail_call(source, alleles, batch, sample, error);
        }
        if (ploidy > *stride) {
            *stride = ploidy;
            break;
        }
        spoor_calls_set(calls, sample, kinds, ploidy, unphased);
    }
    return SPOOR_OK;
}

/* Rewrite the one-allele heads of a diploid row as "1|.", as for males on X or a bare ".". False
 * if there are none. */
static bool pad_haploids(char *heads, size_t num_samples)
{
    const uint32_t padding = (uint32_t) pattern_of(2, '.', '|', '\t') & ~0xffU;
    uint32_t any = 0;
    for (size_t sample = 0; sample < num_samples; sample++) {
        uint32_t head = 0;
        memcpy(&head, heads + 4 * sample, 4);
        const uint32_t second = head >> 8 & 0xff;
        const uint32_t is_haploid = (second == '\t') | (second == ':');
        head = is_haploid ? (head & 0xff) | padding : head;
        memcpy(heads + 4 * sample, &head, 4);
        any |= is_haploid;
    }
    return any != 0;
}

static int decode_columns(const spoor_source *source, const spoor_allele_list *alleles,
                          uint32_t stride, spoor_batch *batch, spoor_error *error)
{
    const columns *line = batch->scratch;
    spoor_calls *calls = &batch->calls;
    const size_t num_samples = calls->num_samples;
    int status = SPOOR_OK;
    do {
        if (!spoor_calls_start(calls, stride)) {
            return spoor_no_memory(error);
        }
        const size_t num_slots = num_samples * stride;
        if (has_pattern(stride)) {
            const char *text = line->text;
            const uint32_t *starts = line->starts;
            char *head = line->heads;
            for (size_t sample = 0; sample < num_samples; sample++, head += 2 * stride) {
                memcpy(head, text + starts[sample], LONGEST_HEAD);
            }
            decode_row(line->heads, ':', alleles, calls);
            if (stride == 2 && spoor_calls_have(calls, SPOOR_PLANE_IRREGULAR) &&
                pad_haploids(line->heads, num_samples)) {
                decode_row(line->heads, ':', alleles, calls);
            }
            if (!ends_call(head[-1])) {
                spoor_set_bit(spoor_calls_use(calls, SPOOR_PLANE_IRREGULAR), num_slots - 1);
            }
        } else {
            spoor_calls_fill(calls, SPOOR_PLANE_IRREGULAR);
        }
        status = decode_irregular(source, alleles, batch, &stride, error);
    } while (status == SPOOR_OK && stride != calls->stride);
    return status;
}

/* In a file without a last newline, "0|1" may have been cut to "0". */
static int check_last_call(const spoor_source *source, const spoor_allele_list *alleles,
                           const spoor_batch *batch, spoor_error *error)
{
    const columns *line = batch->scratch;
    const size_t last = batch->calls.num_samples - 1;
    return first_ploidy(line->text + line->starts[last]) < batch->calls.stride
               ? fail_call(source, alleles, batch, last, error)
               : SPOOR_OK;
}

static __attribute__((noinline)) int decode_in_full(const spoor_source *source,
                                                    const spoor_allele_list *alleles,
                                                    spoor_fields *fields, const char **text,
                                                    spoor_batch *batch, spoor_error *error)
{
    const uint32_t stride = first_ploidy(*text);
    int status = SPOOR_KERNEL(spoor_vcf_find_columns)(source, fields, text, batch, error);
    if (status == SPOOR_OK) {
        status = decode_columns(source, alleles, stride, batch, error);
    }
    if (status != SPOOR_OK) {
        return status;
    }
    if (!SPOOR_KERNEL(spoor_fields_apply)(fields, source->settings, batch)) {
        return spoor_no_memory(error);
    }
    const spoor_vcf *vcf = source->state;
    return vcf->cut_short ? check_last_call(source, alleles, batch, error) : SPOOR_OK;
}

int SPOOR_DEFINE_KERNEL(spoor_vcf_decode_calls)(const spoor_source *source,
                                                const spoor_allele_list *alleles,
                                                spoor_fields *fields, const char **text,
                                                const char *end, spoor_batch *batch,
                                                spoor_error *error)
{
    spoor_calls *calls = &batch->calls;
    const char *cells = *text;
    const uint32_t stride = first_ploidy(cells);
    const size_t size = 2 * (size_t) stride * calls->num_samples;
    if (fields->only_genotypes && has_pattern(stride) && size <= (size_t) (end - cells)) {
        const char *newline = cells + size - (cells[size - 1] != '\r');
        if (*newline == '\n' && spoor_calls_start(calls, stride)) {
            const bool is_plain = stride == 2 && cells[1] == '|' && alleles->count > 1 &&
                                  alleles->kinds[1] == SPOOR_CALL_ALT;
            if (!is_plain || !decode_phased_diploids(cells, calls)) {
                decode_row(cells, '\t', alleles, calls);
            }
            if (!spoor_calls_have(calls, SPOOR_PLANE_IRREGULAR)) {
                *text = newline + 1;
                return SPOOR_OK;
            }
        }
    }
    return decode_in_full(source, alleles, fields, text, batch, error);
}
