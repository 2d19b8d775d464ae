/* A record's cells, from PL, GL or AD or their forms for local alleles, in text and in BCF. */
#include "io/input/vcf_columns.h"

enum {
    /* The genotypes of eight alleles. The further alleles of a longer record are passed over. */
    MOST_ALLELES = 8,
    MOST_VALUES = MOST_ALLELES * (MOST_ALLELES + 1) / 2,
    UNLIKELY = 1 << 20,
    NOT_GIVEN = 2 * UNLIKELY,
    MEMO_BITS = 12
};

typedef struct {
    uint64_t texts[1 << MEMO_BITS];
    spoor_likelihoods cells[1 << MEMO_BITS];
} memo;

/* A field of one sample; NaN stands for ".". */
typedef struct {
    float of[MOST_VALUES];
    size_t count; /* 0 if all are missing. May be more than there is room for. */
    bool is_malformed;
    spoor_field field;  /* That they were read from. */
    size_t num_alleles; /* That they should suit. */
} values;

typedef struct {
    const spoor_source *source;
    const spoor_fields *fields;
    const spoor_allele_list *alleles;
    spoor_site *site;
    spoor_field field;       /* PL, GL or AD. */
    spoor_field plain_field; /* Or its local form, which is the same for both of two alleles. */
    size_t pair[2];          /* The two alleles that are used. */
} record;

static inline bool ends_field(char letter)
{
    return (letter == ':') | ((uint8_t) letter <= ' ');
}

static inline void keep_value(values *list, float value, bool *any)
{
    list->of[SPOOR_MIN(list->count, MOST_VALUES - 1)] =
        list->count < MOST_VALUES ? value : list->of[MOST_VALUES - 1];
    list->count++;
    *any |= !isnan(value);
}

static inline void read_values(const spoor_fields *fields, spoor_field field, size_t sample,
                               values *list)
{
    bool any = false;
    list->count = 0;
    list->is_malformed = false;
    list->field = field;
    if (!spoor_fields_have(fields, field)) {
        return;
    }
    if (fields->text == NULL) {
        const spoor_bcf_values all = fields->values[field];
        for (size_t index = sample * all.count; index < (sample + 1) * all.count; index++) {
            const bool is_real = all.type == BCF_BT_FLOAT;
            const int32_t whole = spoor_bcf_integer(all, index);
            if (is_real ? le_to_u32(all.bytes + 4 * index) == bcf_float_vector_end
                        : whole == bcf_int32_vector_end) {
                break;
            }
            keep_value(list,
                       is_real                      ? le_to_float(all.bytes + 4 * index)
                       : whole == bcf_int32_missing ? NAN
                                                    : (float) whole,
                       &any);
        }
    } else {
        const char *at = spoor_find_in_column(fields, field, sample);
        for (; at != NULL && !ends_field(*at) && !list->is_malformed; at += *at == ',') {
            float value = NAN;
            const bool is_dot = at[0] == '.' && (at[1] == ',' || ends_field(at[1]));
            at = is_dot ? at + 1 : spoor_scan_real(at, &value);
            list->is_malformed = (!is_dot && isnan(value)) || (*at != ',' && !ends_field(*at));
            keep_value(list, value, &any);
        }
    }
    list->count = any ? list->count : 0;
}

static inline bool counts_reads(spoor_field field)
{
    return field == SPOOR_FIELD_AD || field == SPOOR_FIELD_LAD || field == SPOOR_FIELD_RD;
}

static inline spoor_field local_form(spoor_field field)
{
    return field == SPOOR_FIELD_AD   ? SPOOR_FIELD_LAD
           : field == SPOOR_FIELD_PL ? SPOOR_FIELD_LPL
                                     : SPOOR_FIELD_LGL;
}

static int fail_field(const record *self, size_t sample, const values *list, spoor_error *error)
{
    const char *name = spoor_field_name(list->field);
    const bool is_local = list->field >= SPOOR_FIELD_LAD;
    if (list->is_malformed) {
        return spoor_vcf_fail(
            self->source, self->site, (int64_t) sample, error, "%s is not a list of %s", name,
            list->field == SPOOR_FIELD_LAA ? "different ALT alleles, counted from 1"
            : counts_reads(list->field)    ? "counts"
                                           : "numbers");
    }
    return spoor_vcf_fail(self->source, self->site, (int64_t) sample, error,
                          "%s has %zu value%s, which does not suit %zu allele%s%s%s", name,
                          list->count, list->count == 1 ? "" : "s", list->num_alleles,
                          list->num_alleles == 1 ? "" : "s",
                          is_local ? " (REF and those of LAA)" : "",
                          counts_reads(list->field) ? "" : " in a diploid; see --data calls");
}

static inline size_t genotype_of(size_t first, size_t second)
{
    return second * (second + 1) / 2 + first;
}

static inline size_t place_of(size_t first, size_t second, bool is_by_allele)
{
    return is_by_allele ? first : genotype_of(SPOOR_MIN(first, second), SPOOR_MAX(first, second));
}

static inline bool suits_alleles(const values *list)
{
    return !list->is_malformed &&
           (list->count == 0 || list->count == list->num_alleles ||
            (!counts_reads(list->field) && list->count == genotype_of(0, list->num_alleles)));
}

/* REF and then a sample's LAA, as far as there is room. Returns how many they are; 0 if LAA is bad.
 */
static size_t read_local_alleles(const record *self, size_t sample, size_t *alleles_out)
{
    values listed;
    read_values(self->fields, SPOOR_FIELD_LAA, sample, &listed);
    size_t count = 1;
    alleles_out[0] = 0;
    for (size_t index = 0; index < listed.count && !listed.is_malformed; index++) {
        const float allele = listed.of[SPOOR_MIN(index, MOST_VALUES - 1)];
        if (isnan(allele)) {
            continue; /* bcftools pads the list with dots. */
        }
        if (allele < 1 || allele >= (float) self->alleles->count || allele != floorf(allele)) {
            return 0;
        }
        for (size_t earlier = 1; count < MOST_ALLELES && earlier < count; earlier++) {
            listed.is_malformed |= alleles_out[earlier] == (size_t) allele;
        }
        if (count++ < MOST_ALLELES) {
            alleles_out[count - 1] = (size_t) allele;
        }
    }
    return listed.is_malformed ? 0 : count;
}

/* Move values from the order of a sample's local alleles to that of the record's. */
static bool spread_local_values(const record *self, size_t sample, values *list)
{
    size_t alleles[MOST_ALLELES];
    list->num_alleles = read_local_alleles(self, sample, alleles);
    if (list->num_alleles == 0) {
        list->field = SPOOR_FIELD_LAA;
        list->is_malformed = true;
    }
    if (!suits_alleles(list)) {
        return false;
    }
    const values local = *list;
    const bool is_by_allele =
        counts_reads(local.field) || local.count != genotype_of(0, local.num_alleles);
    list->num_alleles = self->alleles->count;
    list->count = is_by_allele ? list->num_alleles : genotype_of(0, list->num_alleles);
    for (size_t index = 0; index < SPOOR_MIN(list->count, MOST_VALUES); index++) {
        list->of[index] = NAN;
    }
    for (size_t second = 0; second < SPOOR_MIN(local.num_alleles, MOST_ALLELES); second++) {
        for (size_t first = is_by_allele ? second : 0; first <= second; first++) {
            const size_t place = place_of(alleles[first], alleles[second], is_by_allele);
            if (place < MOST_VALUES) {
                list->of[place] = local.of[place_of(first, second, is_by_allele)];
            }
        }
    }
    return true;
}

/* Leave a sample's reads of each allele, or its phred-scaled likelihood of each genotype. False if
 * they do not suit the record. */
static inline bool read_sample(const record *self, spoor_field field, size_t sample, values *list)
{
    list->num_alleles = self->alleles->count;
    read_values(self->fields, field, sample, list);
    if (list->count == 0 && !list->is_malformed) {
        read_values(self->fields, local_form(field), sample, list);
        const bool has_both = list->num_alleles == 2 && list->count > 1;
        if (list->count > 0 && !has_both && !spread_local_values(self, sample, list)) {
            return false;
        }
    } else if (field == SPOOR_FIELD_AD && list->count == 1 && !list->is_malformed &&
               spoor_fields_have(self->fields, SPOOR_FIELD_RD)) {
        const float of_alt = list->of[0];
        read_values(self->fields, SPOOR_FIELD_RD, sample, list);
        list->of[0] = list->count > 0 ? list->of[0] : 0;
        list->of[1] = of_alt;
        list->count = list->num_alleles = 2;
    }
    const float scale = field == SPOOR_FIELD_GL ? -10 : 1;
    for (size_t index = 0; index < SPOOR_MIN(list->count, MOST_VALUES); index++) {
        const float value = scale * list->of[index];
        if (field == SPOOR_FIELD_AD) {
            list->is_malformed |= value < 0 || value > 1e9F;
            list->of[index] = isnan(value) ? 0 : value;
        } else {
            list->of[index] = isnan(value) ? NOT_GIVEN : SPOOR_CLAMP(value, -UNLIKELY, UNLIKELY);
        }
    }
    return suits_alleles(list);
}

static void add_support(const record *self, const values *list, size_t count, float *support)
{
    if (self->field == SPOOR_FIELD_AD) {
        for (size_t allele = 0; allele < SPOOR_MIN(count, list->count); allele++) {
            support[allele] += list->of[allele];
        }
        return;
    }
    const bool is_haploid = list->count == self->alleles->count;
    size_t best[2] = {0};
    float lowest = INFINITY;
    float highest = -INFINITY;
    for (size_t second = 0; list->count > 0 && second < count; second++) {
        for (size_t first = is_haploid ? second : 0; first <= second; first++) {
            const float phred = list->of[is_haploid ? second : genotype_of(first, second)];
            best[0] = phred < lowest ? first : best[0];
            best[1] = phred < lowest ? second : best[1];
            lowest = fminf(lowest, phred);
            highest = fmaxf(highest, phred);
        }
    }
    support[best[0]] += highest > lowest;
    support[best[1]] += highest > lowest;
}

/* Of three alleles or more, the two that the samples have most of. */
static void choose_pair(record *self, size_t num_samples)
{
    const size_t count = SPOOR_MIN(self->alleles->count, MOST_ALLELES);
    float support[MOST_ALLELES] = {0};
    for (size_t sample = 0; sample < num_samples; sample++) {
        values list;
        if (read_sample(self, self->field, sample, &list)) {
            add_support(self, &list, count, support);
        }
    }
    size_t top[2] = {0, SIZE_MAX};
    for (size_t allele = 1; allele < count; allele++) {
        if (self->alleles->kinds[allele] == SPOOR_CALL_MISSING ||
            self->alleles->kinds[allele] == SPOOR_CALL_REF) {
            continue;
        }
        if (support[allele] > support[top[0]]) {
            top[1] = top[0];
            top[0] = allele;
        } else if (top[1] == SIZE_MAX || support[allele] > support[top[1]]) {
            top[1] = allele;
        }
    }
    top[1] = top[1] == SIZE_MAX ? 1 : top[1];
    self->pair[0] = SPOOR_MIN(top[0], top[1]);
    self->pair[1] = SPOOR_MAX(top[0], top[1]);
}

static void take_bases(const record *self)
{
    spoor_site *site = self->site;
    const unsigned kinds[] = {self->alleles->kinds[self->pair[0]],
                              self->alleles->kinds[self->pair[1]]};
    if (kinds[0] >= SPOOR_NUM_BASES || kinds[1] >= SPOOR_NUM_BASES || kinds[0] == kinds[1]) {
        site->fate = SPOOR_NOT_SNP;
        return;
    }
    const char bases[SPOOR_NUM_BASES] = {site->bases[kinds[0]], site->bases[kinds[1]]};
    memcpy(site->bases, bases, sizeof(bases));
}

static inline spoor_read_counts reads_of(const record *self, const values *list, uint32_t *others)
{
    spoor_read_counts reads = {{0}};
    for (size_t allele = 0; allele < SPOOR_MIN(list->count, MOST_ALLELES); allele++) {
        *(allele == self->pair[0]   ? &reads.of[0]
          : allele == self->pair[1] ? &reads.of[1]
                                    : others) += (uint32_t) list->of[allele];
    }
    return reads;
}

/* Merged files give a sample no likelihoods for an allele that its own calling did not see. Those
 * of <*> stand for them, or else its reads do; with neither, the sample cannot have the allele. */
static inline spoor_likelihoods likelihoods_of(const record *self, size_t sample,
                                               const values *list, spoor_read_phred phred)
{
    if (list->count < 2) {
        return (spoor_likelihoods){{0}};
    }
    const bool is_haploid = list->count == self->alleles->count;
    const size_t unspecified = self->alleles->unspecified;
    size_t pair[2] = {self->pair[0], self->pair[1]};
    float homozygotes[2];
    for (int side = 0; side < 2; side++) {
        if (list->of[place_of(pair[side], pair[side], is_haploid)] == NOT_GIVEN &&
            unspecified > 0 && unspecified < MOST_ALLELES) {
            pair[side] = unspecified;
        }
        homozygotes[side] = list->of[place_of(pair[side], pair[side], is_haploid)];
    }
    const float none = homozygotes[0], two = homozygotes[1];
    values reads;
    if (fmaxf(none, two) == NOT_GIVEN && read_sample(self, SPOOR_FIELD_AD, sample, &reads) &&
        reads.count > 0) {
        return spoor_likelihoods_of_reads(reads_of(self, &reads, &(uint32_t){0}), phred);
    }
    /* A haploid is a diploid of which one haplotype was never read. */
    const float best = fminf(none, two);
    const float one = is_haploid ? best - 10 * log10f((1 + exp10f(-fabsf(none - two) / 10)) / 2)
                                 : list->of[place_of(pair[0], pair[1], false)];
    return spoor_likelihoods_of_phred((int32_t) lrintf(none - one), 0, (int32_t) lrintf(two - one));
}

/* Where, in the next 16 bytes, a field could end. */
static inline uint32_t find_stops(const char *at)
{
    typedef uint8_t octets __attribute__((vector_size(16), aligned(1), may_alias));
    const octets text = *(const octets *) at;
    return spoor_short_mask(text == ':') | spoor_short_mask(text <= ' ');
}

/* The usual field: `count` whole numbers of up to four digits. False for any other. */
static inline __attribute__((always_inline)) bool read_plain(const char *at, int count,
                                                             int32_t *numbers_out)
{
    const spoor_short_bytes text = *(const spoor_short_bytes *) at;
    const uint32_t commas = spoor_short_mask(text == ',');
    const uint32_t stops = find_stops(at);
    const uint32_t digits = spoor_short_mask((text >= '0') & (text <= '9'));
    const uint32_t within = (stops - 1) & ~stops;
    const uint32_t fours = digits & digits >> 1 & digits >> 2 & digits >> 3;
    uint32_t ends = (commas & within) | (within + 1);
    if (((within & ~(commas | digits)) | (ends & (ends << 1 | 1)) |
         (fours & digits >> 4 & within)) != 0 ||
        __builtin_popcount(ends) != count) {
        return false;
    }
    for (unsigned index = 0, start = 0; index < (unsigned) count; index++, ends &= ends - 1) {
        const unsigned end = (unsigned) __builtin_ctz(ends);
        numbers_out[index] = spoor_short_number(at + start, end - start);
        start = end + 1;
    }
    return true;
}

static inline __attribute__((always_inline)) bool read_quickly(const record *self, size_t sample,
                                                               int count, int32_t *numbers_out)
{
    const spoor_fields *fields = self->fields;
    if (fields->text != NULL) {
        const char *at = spoor_find_in_column(fields, self->plain_field, sample);
        return at != NULL && read_plain(at, count, numbers_out);
    }
    const spoor_bcf_values all = fields->values[self->plain_field];
    bool is_plain = all.count == (size_t) count;
    for (int index = 0; is_plain && index < count; index++) {
        numbers_out[index] = spoor_bcf_integer(all, sample * all.count + (size_t) index);
        is_plain = numbers_out[index] >= 0;
    }
    return is_plain;
}

/* The usual record, in a loop of its own. Shallow reads give few different PLs, so those of up to
 * eight letters are remembered. Returns the samples that it got through. */
static __attribute__((noinline)) size_t fill_from_plain_pl(const spoor_fields *fields,
                                                           spoor_field field, size_t count,
                                                           memo *restrict known,
                                                           spoor_likelihoods *restrict cells)
{
    size_t sample = 0;
    for (int32_t numbers[3]; sample < count; sample++) {
        const char *at = spoor_find_in_column(fields, field, sample);
        if (at == NULL) {
            break;
        }
        const unsigned length = (unsigned) __builtin_ctz(find_stops(at) | 1U << 16);
        uint64_t text = 0;
        memcpy(&text, at, sizeof(text));
        text = length - 1 < 8 ? text << (64 - 8 * length) : 0;
        const size_t slot = text * 0x9e3779b97f4a7c15U >> (64 - MEMO_BITS);
        if (known->texts[slot] != text || text == 0) {
            if (!read_plain(at, 3, numbers)) {
                break;
            }
            known->texts[slot] = text;
            known->cells[slot] = spoor_likelihoods_of_phred(numbers[0], numbers[1], numbers[2]);
        }
        cells[sample] = known->cells[slot];
    }
    return sample;
}

static int fill_cells(const record *self, spoor_batch *batch, spoor_error *error)
{
    const bool is_pooled = batch->data.kind == SPOOR_POOLED_READS;
    const bool has_two = self->alleles->count == 2;
    const spoor_read_phred phred = batch->phred;
    void *cells = spoor_batch_cells(batch, self->site);
    const size_t end = batch->data.num_samples;
    const bool may_be_plain =
        has_two && self->field == SPOOR_FIELD_PL && self->fields->text != NULL;
    if (batch->memo == NULL && !(batch->memo = SPOOR_NEW(&batch->scratch_arena, memo, 1))) {
        return spoor_no_memory(error);
    }
    for (size_t sample = may_be_plain ? fill_from_plain_pl(self->fields, self->plain_field, end,
                                                           batch->memo, cells)
                                      : 0;
         sample < end; sample++) {
        spoor_likelihoods *individual = is_pooled ? NULL : (spoor_likelihoods *) cells + sample;
        int32_t numbers[3];
        spoor_read_counts reads;
        values list;
        if (has_two && self->field == SPOOR_FIELD_PL && read_quickly(self, sample, 3, numbers)) {
            *individual = spoor_likelihoods_of_phred(numbers[0], numbers[1], numbers[2]);
            continue;
        }
        if (has_two && self->field == SPOOR_FIELD_AD && read_quickly(self, sample, 2, numbers)) {
            reads = (spoor_read_counts){{(uint32_t) numbers[0], (uint32_t) numbers[1]}};
        } else if (!read_sample(self, self->field, sample, &list)) {
            return fail_field(self, sample, &list, error);
        } else if (self->field != SPOOR_FIELD_AD) {
            *individual = likelihoods_of(self, sample, &list, phred);
            continue;
        } else {
            reads = reads_of(self, &list, &self->site->other_reads);
        }
        if (is_pooled) {
            ((spoor_read_counts *) cells)[sample] = reads;
        } else {
            *individual = spoor_likelihoods_of_reads(reads, phred);
        }
    }
    return SPOOR_OK;
}

/* A record without ALT has only to show who was read, so any count of reads will do. */
static void fill_invariant(const spoor_fields *fields, spoor_batch *batch, spoor_site *site)
{
    static const spoor_field depths[] = {SPOOR_FIELD_MIN_DP, SPOOR_FIELD_DP,  SPOOR_FIELD_RD,
                                         SPOOR_FIELD_AD,     SPOOR_FIELD_LAD, SPOOR_FIELD_NR};
    void *cells = spoor_batch_cells(batch, site);
    const bool has_depths = fields->present & SPOOR_FIELDS_OF_DEPTH;
    for (size_t sample = 0; sample < batch->data.num_samples; sample++) {
        values list = {.count = 0};
        for (size_t index = 0; list.count == 0 && index < SPOOR_COUNT(depths); index++) {
            read_values(fields, depths[index], sample, &list);
        }
        const float depth = !has_depths ? ceilf(batch->data.depth) : list.count ? list.of[0] : 0;
        const spoor_read_counts reads = {{depth > 0 ? (uint32_t) fminf(depth, 1e9F) : 0}};
        if (batch->data.kind == SPOOR_POOLED_READS) {
            ((spoor_read_counts *) cells)[sample] = reads;
        } else {
            ((spoor_likelihoods *) cells)[sample] = spoor_likelihoods_of_reads(reads, batch->phred);
        }
    }
}

int SPOOR_DEFINE_KERNEL(spoor_vcf_decode_cells)(const spoor_source *source,
                                                const spoor_allele_list *alleles,
                                                const spoor_fields *fields, spoor_batch *batch,
                                                spoor_error *error)
{
    spoor_site *site = &batch->sites[batch->num_sites - 1];
    record self = {source, fields, alleles, site, SPOOR_FIELD_AD, .pair = {0, 1}};
    if (batch->data.kind == SPOOR_LIKELIHOODS) {
        self.field = fields->present & SPOOR_FIELDS_OF_PL   ? SPOOR_FIELD_PL
                     : fields->present & SPOOR_FIELDS_OF_GL ? SPOOR_FIELD_GL
                                                            : SPOOR_FIELD_AD;
    }
    self.plain_field = spoor_fields_have(fields, self.field) ? self.field : local_form(self.field);
    site->reference = site->bases[0];
    if (site->fate != SPOOR_USED) {
        return SPOOR_OK;
    }
    if (site->lacks_alt) {
        fill_invariant(fields, batch, site);
    } else if (!spoor_fields_have(fields, self.plain_field)) {
        site->fate = SPOOR_UNCALLED;
    } else {
        if (alleles->count > 2) {
            choose_pair(&self, batch->data.num_samples);
        }
        take_bases(&self);
        if (site->fate == SPOOR_USED && fill_cells(&self, batch, error) != SPOOR_OK) {
            return error->status;
        }
    }
    return SPOOR_KERNEL(spoor_batch_add_cells)(batch, error);
}
