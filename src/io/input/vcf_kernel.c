/* The fixed columns of VCF lines. */
#include "io/input/vcf.h"

#include "base/numeric.h"
#include "io/input/vcf_columns.h"

enum {
    CHROM,
    POS,
    ID,
    REF,
    ALT,
    QUAL,
    FILTER,
    INFO,
    FORMAT,
    SAMPLES
};

/* Where each column starts. Returns how many there are, up to SAMPLES + 1. */
static inline int split_columns(const char *line, const char *starts_out[SAMPLES + 1])
{
    int count = 1;
    starts_out[CHROM] = line;
    for (;; line += 64) {
        const uint64_t newlines = spoor_match_byte(line, '\n');
        for (uint64_t tabs = spoor_match_byte(line, '\t') & (newlines ^ (newlines - 1)); tabs != 0;
             tabs &= tabs - 1) {
            starts_out[count++] = line + __builtin_ctzll(tabs) + 1;
            if (count > SAMPLES) {
                return count;
            }
        }
        if (newlines != 0) {
            return count;
        }
    }
}

static inline spoor_span column(const char *const *starts, int index)
{
    return (spoor_span){starts[index], (size_t) (starts[index + 1] - starts[index] - 1)};
}

/* The FORMAT of the latest line, which most lines repeat. */
typedef struct {
    spoor_span text;
    bool has_genotypes, has_late_genotypes;
    uint8_t summary;
    spoor_fields fields;
} format;

static void parse_format(spoor_span text, format *parsed)
{
    parsed->text = text;
    parsed->has_genotypes = parsed->has_late_genotypes = false;
    parsed->fields.present = 0;
    const char *end = text.start + text.length;
    spoor_span key = {text.start, 0};
    for (uint32_t place = 0; key.start < end; place++, key.start += key.length + 1) {
        for (key.length = 0; key.start + key.length < end && key.start[key.length] != ':';) {
            key.length++;
        }
        if (key.length == 2 && memcmp(key.start, "GT", 2) == 0) {
            *(place == 0 ? &parsed->has_genotypes : &parsed->has_late_genotypes) = true;
            continue;
        }
        const spoor_field field = spoor_field_named(key);
        parsed->fields.present |= 1U << field;
        parsed->fields.place[field] = place;
    }
    parsed->fields.only_genotypes = text.length == 2;
    parsed->summary =
        spoor_fields_summary(&parsed->fields, parsed->has_genotypes || parsed->has_late_genotypes);
}

static inline void follow_format(spoor_span text, format *latest)
{
    const bool is_same =
        text.length == latest->text.length &&
        (text.length == 2 ? memcmp(text.start, latest->text.start, 2)
                          : memcmp(text.start, latest->text.start, text.length)) == 0;
    if (!is_same) {
        parse_format(text, latest);
    }
}

/* Blank lines and comments pass; so does the header of a file that was joined on with cat. */
static int skip_line(const spoor_source *source, const char **text, const char *end, int columns,
                     spoor_error *error)
{
    const spoor_vcf *vcf = source->state;
    const char *line = *text;
    const char *newline = memchr(line, '\n', (size_t) (end - line));
    *text = newline + 1;
    if (memcmp(line, "#CHROM", 6) == 0) {
        const size_t length = vcf->column_line.length;
        const bool same = (size_t) (newline - line) >= length &&
                          memcmp(line, vcf->column_line.data, length) == 0 &&
                          line + length + strspn(line + length, "\t\r ") == newline;
        return same ? SPOOR_OK
                    : spoor_fail(error, SPOOR_ERR_DATA,
                                 "a second header names other samples; give the files one by one");
    }
    if (line[0] == '#' || line + strspn(line, "\t\r ") == newline) {
        return SPOOR_OK;
    }
    return spoor_fail(error, SPOOR_ERR_DATA, "the line has %d column%s, not %zu; %s", columns,
                      columns == 1 ? "" : "s", SAMPLES + source->samples.names.count,
                      vcf->cut_short ? "the file is truncated" : "they must be separated by tabs");
}

/* Make a site of the base of REF at *offset or, if that does not vary, of the next that does; then
 * move *offset on, to 0 if no more vary. */
static inline int decode_site(const spoor_source *source, const char *const *starts, format *parsed,
                              size_t *offset, const char **text, const char *end,
                              spoor_batch *batch, spoor_error *error)
{
    const spoor_vcf *vcf = source->state;
    spoor_site *site = spoor_batch_start(batch);
    if (site == NULL) {
        return spoor_no_memory(error);
    }
    site->contig = column(starts, CHROM);
    site->id = column(starts, ID);
    const spoor_span position = column(starts, POS);
    if (!spoor_parse_position(position, &site->position)) {
        return spoor_fail(error, SPOOR_ERR_DATA, "POS is '%.*s', not a position",
                          (int) SPOOR_MIN(position.length, 40), position.start);
    }
    site->last = site->position;
    spoor_allele_list alleles;
    spoor_list_alleles(column(starts, REF), column(starts, ALT), *offset, &alleles, site);
    *offset = alleles.next_offset;
    spoor_alleles_finish(
        &alleles, spoor_filter_passes(column(starts, FILTER)) || source->settings->keep_filtered,
        site);
    if (site->fate == SPOOR_NOT_SNP && source->settings->keep_indels) {
        spoor_take_as_indel(&alleles, site);
    }
    int64_t last = 0;
    if (site->lacks_alt &&
        spoor_parse_digits(spoor_find_info(column(starts, INFO), "END=", 4), &last)) {
        site->last = SPOOR_MAX(last, site->position);
        site->bases_after = 0;
    }
    if (vcf->reads_aa) {
        site->ancestral = spoor_ancestral_of_tag(spoor_find_info(column(starts, INFO), "AA=", 3));
    }
    int64_t reads = 0;
    if (vcf->declares_depth && spoor_vcf_reads_depth(site) &&
        spoor_parse_digits(spoor_find_info(column(starts, INFO), "DP=", 3), &reads)) {
        spoor_vcf_set_depth(site, (uint64_t) reads, batch->calls.num_samples);
    }
    /* LEN may carry a block into the region. */
    const bool is_outside = !spoor_fields_have(&parsed->fields, SPOOR_FIELD_LEN) &&
                            spoor_source_passes_over(source, batch, site);
    site->fields = parsed->summary;
    if (!is_outside && spoor_has_reads(batch->data.kind)) {
        *text = starts[SAMPLES];
        return SPOOR_KERNEL(spoor_vcf_find_columns)(source, &parsed->fields, text, batch, error)
                   ? error->status
                   : SPOOR_KERNEL(spoor_vcf_decode_cells)(source, &alleles, &parsed->fields, batch,
                                                          error);
    }
    if (is_outside || !parsed->has_genotypes) {
        site->fate = is_outside ? SPOOR_OUTSIDE_REGION : SPOOR_UNCALLED;
        *text = (const char *) memchr(starts[FORMAT], '\n', (size_t) (end - starts[FORMAT])) + 1;
        return !parsed->has_late_genotypes
                   ? SPOOR_KERNEL(spoor_batch_add)(batch, error)
                   : spoor_vcf_fail(source, site, -1, error, "GT must come first in FORMAT");
    }
    *text = starts[SAMPLES];
    const int status = SPOOR_KERNEL(spoor_vcf_decode_calls)(source, &alleles, &parsed->fields, text,
                                                            end, batch, error);
    return status != SPOOR_OK ? status : SPOOR_KERNEL(spoor_batch_add)(batch, error);
}

int SPOOR_DEFINE_KERNEL(spoor_vcf_decode)(const spoor_source *source, spoor_span text,
                                          spoor_batch *batch, spoor_error *error)
{
    const char *end = text.start + text.length;
    format latest = {{"", 0}};
    int status = SPOOR_OK;
    for (const char *line = text.start; status == SPOOR_OK && line < end;) {
        const char *starts[SAMPLES + 1];
        const int columns = split_columns(line, starts);
        batch->num_lines++;
        if (columns <= SAMPLES || line[0] == '#' || line[0] == '\t') {
            status = skip_line(source, &line, end, columns, error);
            continue;
        }
        follow_format(column(starts, FORMAT), &latest);
        size_t offset = 0;
        do {
            status = decode_site(source, starts, &latest, &offset, &line, end, batch, error);
        } while (status == SPOOR_OK && offset > 0);
    }
    return status;
}
