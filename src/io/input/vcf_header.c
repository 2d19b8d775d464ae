/* The little that is needed of a VCF header. It is read loosely: a line that makes no sense is
 * passed over, since the records speak for themselves. */
#include "io/input/vcf.h"

#include <strings.h>

enum {
    FIXED_COLUMNS = 9,
    MOST_KEY_NUMBERS = 1 << 24,
    MOST_CONTIG_NUMBERS = 1 << 27
};

typedef struct {
    const char *id;
    int64_t length, index;
} definition;

/* Cut up "<ID=2,length=243199373,...>". */
static definition parse_definition(char *text)
{
    definition found = {.index = -1};
    for (char *key = text + 1; *key != '\0';) {
        key += strspn(key, " ");
        char *value = key + strcspn(key, "=,");
        char *end = value;
        if (*value == '=') {
            *value++ = '\0';
            for (bool quoted = false; *++end != '\0' && (quoted || *end != ',');) {
                quoted ^= *end == '"';
                end += quoted && end[0] == '\\' && end[1] != '\0';
            }
        }
        char *next = end + (*end != '\0');
        end[-(*end == '\0' && end > value && end[-1] == '>')] = '\0';
        if (strcmp(key, "ID") == 0) {
            found.id = value;
        } else if (strcasecmp(key, "length") == 0) {
            found.length = spoor_parse_integer(value, &found.length) ? found.length : 0;
        } else if (strcmp(key, "IDX") == 0) {
            found.index = spoor_parse_integer(value, &found.index) ? found.index : -1;
        }
        key = next;
    }
    return found;
}

static int define_contig(spoor_source *source, definition contig, spoor_error *error)
{
    spoor_vcf *vcf = source->state;
    const int status = spoor_source_add_contig(source, contig.id, contig.length, error);
    if (status != SPOOR_OK || source->format != &spoor_bcf_input) {
        return status;
    }
    const int64_t listed = spoor_names_find(&source->contigs, contig.id);
    const size_t number = (size_t) (contig.index >= 0 ? contig.index : listed);
    if (number >= MOST_CONTIG_NUMBERS) {
        return spoor_fail(error, SPOOR_ERR_DATA, "%s: contig %s has an impossible IDX",
                          source->stream.name, contig.id);
    }
    const size_t known = vcf->num_contig_numbers;
    if (!SPOOR_RESERVE(vcf->contig_of, vcf->num_contig_numbers, number + 1)) {
        return spoor_no_memory(error);
    }
    memset(vcf->contig_of + known, 0, (vcf->num_contig_numbers - known) * sizeof(char *));
    vcf->contig_of[number] = source->contigs.items[listed];
    return SPOOR_OK;
}

static int define_key(spoor_vcf *vcf, definition key, spoor_error *error)
{
    /* PASS is number 0, declared or not. */
    const int64_t listed =
        spoor_names_add(&vcf->keys, "PASS") < 0 ? -1 : spoor_names_add(&vcf->keys, key.id);
    const char *const names[] = {"GT", "DP", "AA", "END"};
    int32_t *const numbers[] = {&vcf->gt_key, &vcf->dp_key, &vcf->aa_key, &vcf->end_key};
    for (size_t index = 0; index < SPOOR_COUNT(names); index++) {
        if (strcmp(key.id, names[index]) == 0) {
            *numbers[index] = (int32_t) (key.index >= 0 ? key.index : listed);
        }
    }
    const spoor_field field = spoor_field_named(spoor_span_of(key.id));
    const size_t number = (size_t) (key.index >= 0 ? key.index : listed);
    if (listed < 0 || field == SPOOR_FIELD_IGNORED || number >= MOST_KEY_NUMBERS) {
        return listed < 0 ? spoor_no_memory(error) : SPOOR_OK;
    }
    const size_t known = vcf->num_key_numbers;
    if (!SPOOR_RESERVE(vcf->field_of_key, vcf->num_key_numbers, number + 1)) {
        return spoor_no_memory(error);
    }
    memset(vcf->field_of_key + known, 0, vcf->num_key_numbers - known);
    vcf->field_of_key[number] = (uint8_t) field;
    return SPOOR_OK;
}

static int read_samples(spoor_source *source, char *line, spoor_error *error)
{
    spoor_vcf *vcf = source->state;
    spoor_text_add(&vcf->column_line, line);
    if (strchr(line, '\t') == NULL) {
        return spoor_fail(error, SPOOR_ERR_DATA,
                          "%s:%zu: the columns of a VCF must be separated by tabs",
                          source->stream.name, source->num_lines);
    }
    int status = vcf->column_line.failed ? spoor_no_memory(error) : SPOOR_OK;
    for (size_t column = 0; status == SPOOR_OK && line != NULL; column++) {
        const char *name = strsep(&line, "\t");
        if (column >= FIXED_COLUMNS) {
            status = spoor_source_add_sample(source, name, error);
        }
    }
    return status;
}

int spoor_vcf_header_line(spoor_source *source, char *line, spoor_error *error)
{
    for (char *end = strchr(line, '\0'); end > line && strchr("\t\r ", end[-1]) != NULL;) {
        *--end = '\0';
    }
    if (strncasecmp(line, "#CHROM", 6) == 0) {
        return read_samples(source, line, error);
    }
    char *bracket = strstr(line, "=<");
    const definition defined = bracket == NULL ? (definition){0} : parse_definition(bracket + 1);
    if (defined.id == NULL) {
        return SPOOR_OK;
    }
    if (strncmp(line, "##contig=", 9) == 0) {
        return define_contig(source, defined, error);
    }
    const bool is_info = strncmp(line, "##INFO=", 7) == 0;
    if (is_info && strcmp(defined.id, "AA") == 0) {
        source->traits |= SPOOR_DECLARES_AA;
    }
    spoor_vcf *vcf = source->state;
    vcf->declares_depth |= is_info && strcmp(defined.id, "DP") == 0;
    return is_info || strncmp(line, "##FORMAT=", 9) == 0 || strncmp(line, "##FILTER=", 9) == 0
               ? define_key(vcf, defined, error)
               : SPOOR_OK;
}

int spoor_vcf_describe_sites(spoor_source *source, char *line, spoor_error *error)
{
    source->traits |= strncmp(line, "##INFO=<ID=AA,", 14) == 0 ? SPOOR_DECLARES_AA : 0;
    const definition contig =
        strncmp(line, "##contig=<", 10) == 0 ? parse_definition(line + 9) : (definition){0};
    return contig.id == NULL ? SPOOR_OK
                             : spoor_source_add_contig(source, contig.id, contig.length, error);
}

bool spoor_vcf_wants_aa(const spoor_source *source)
{
    const char *ancestral = source->settings->ancestral;
    return ancestral == NULL ? (source->traits & SPOOR_DECLARES_AA) != 0
                             : strcasecmp(ancestral, "aa") == 0;
}

int spoor_vcf_header_finish(spoor_source *source, spoor_error *error)
{
    spoor_vcf *vcf = source->state;
    if (vcf->column_line.length == 0) {
        return spoor_fail(error, SPOOR_ERR_DATA,
                          "%s:%zu: the header ends without the #CHROM line that names the samples",
                          source->stream.name, source->num_lines);
    }
    vcf->reads_aa = spoor_vcf_wants_aa(source);
    return source->samples.names.count > 0
               ? SPOOR_OK
               : spoor_fail(error, SPOOR_ERR_DATA,
                            "%s:%zu: no samples; a VCF of sites alone has no genotypes to read",
                            source->stream.name, source->num_lines);
}
