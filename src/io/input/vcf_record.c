/* The rare paths of VCF and BCF records, which need no vector code. */
#include "io/input/vcf.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/numeric.h"

enum {
    /* An allele of REF's length with more is as a rule an inversion, or an insertion and a
     * deletion. */
    MOST_SNPS_IN_ALLELE = 5
};

static bool spells(spoor_span span, const char *text)
{
    return span.length == strlen(text) && memcmp(span.start, text, span.length) == 0;
}

static const char *const field_names[SPOOR_NUM_FIELDS] = {
    [SPOOR_FIELD_DP] = "DP",   [SPOOR_FIELD_MIN_DP] = "MIN_DP", [SPOOR_FIELD_NR] = "NR",
    [SPOOR_FIELD_AD] = "AD",   [SPOOR_FIELD_RD] = "RD",         [SPOOR_FIELD_PL] = "PL",
    [SPOOR_FIELD_GL] = "GL",   [SPOOR_FIELD_LAA] = "LAA",       [SPOOR_FIELD_LAD] = "LAD",
    [SPOOR_FIELD_LPL] = "LPL", [SPOOR_FIELD_LGL] = "LGL",       [SPOOR_FIELD_GP] = "GP",
    [SPOOR_FIELD_DS] = "DS",   [SPOOR_FIELD_LEN] = "LEN",       [SPOOR_FIELD_FT] = "FT",
    [SPOOR_FIELD_PS] = "PS",   [SPOOR_FIELD_PSL] = "PSL"};

spoor_field spoor_field_named(spoor_span key)
{
    for (int field = SPOOR_FIELD_IGNORED + 1; key.length > 0 && field < SPOOR_NUM_FIELDS; field++) {
        if (key.start[0] == field_names[field][0] && spells(key, field_names[field])) {
            return (spoor_field) field;
        }
    }
    return SPOOR_FIELD_IGNORED;
}

const char *spoor_field_name(spoor_field field)
{
    return field_names[field];
}

/* Whether an allele is REF with a few bases replaced. If so, look ahead to the next of them. */
static bool is_substitution(spoor_allele_list *list, spoor_span allele)
{
    if (allele.length != list->reference.length || list->count >= SPOOR_LISTED_ALLELES) {
        return false;
    }
    size_t differences = 0;
    size_t next = list->next_offset;
    for (size_t offset = 0; offset < allele.length; offset++) {
        const char base = spoor_upper(allele.start[offset]);
        if (base == spoor_upper(list->reference.start[offset])) {
            continue;
        }
        if (!spoor_is_state(base) || ++differences > MOST_SNPS_IN_ALLELE) {
            return false;
        }
        next = offset > list->offset && (next == 0 || offset < next) ? offset : next;
    }
    list->next_offset = next;
    return differences > 0;
}

void spoor_place_within_reference(const spoor_allele_list *list, spoor_site *site)
{
    const size_t end = list->next_offset > 0 ? list->next_offset : list->reference.length;
    site->position += (int64_t) list->offset;
    site->last = site->position;
    site->bases_before = (uint32_t) list->offset;
    /* The bases of a deletion have records of their own. */
    if (!list->has_other) {
        site->bases_after = (uint32_t) (end - list->offset - 1);
        site->last += site->lacks_alt ? site->bases_after : 0;
    }
}

unsigned spoor_classify_allele(spoor_allele_list *list, spoor_span allele, spoor_site *site)
{
    /* At POS 0, Stacks strings a locus's SNPs together. */
    if (site->position > 0 && is_substitution(list, allele)) {
        const char base = spoor_upper(allele.start[list->offset]);
        const char *known = memchr(site->bases, base, list->num_bases);
        if (known != NULL) {
            return (unsigned) (known - site->bases);
        }
        if (list->num_bases < SPOOR_NUM_BASES) {
            site->bases[list->num_bases] = base;
            return list->num_bases++;
        }
    }
    if (spells(allele, "<NON_REF>") || spells(allele, "<*>") || spells(allele, "<X>") ||
        spells(allele, ".")) {
        list->unspecified = list->count;
        return SPOOR_CALL_MISSING;
    }
    list->has_other = true;
    /* A haplotype that is deleted here has no base to count. */
    return spells(allele, "*") ? SPOOR_CALL_MISSING : SPOOR_CALL_OTHER;
}

void spoor_take_as_indel(spoor_allele_list *list, spoor_site *site)
{
    if (list->num_bases > 1 || list->count > SPOOR_LISTED_ALLELES) {
        return;
    }
    for (size_t allele = 1; allele < list->count; allele++) {
        if (list->kinds[allele] == SPOOR_CALL_OTHER) {
            list->kinds[allele] = SPOOR_CALL_ALT;
            site->is_indel = true;
        }
    }
    if (site->is_indel) {
        site->fate = SPOOR_USED;
        site->bases[0] = '0';
        site->bases[list->num_bases++] = '1';
    }
}

int spoor_vcf_fail(const spoor_source *source, const spoor_site *site, int64_t sample,
                   spoor_error *error, const char *format, ...)
{
    char message[sizeof(error->message)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof(message), format, arguments);
    va_end(arguments);
    return spoor_fail(error, SPOOR_ERR_DATA, "%.*s:%" PRId64 "%s%s: %s",
                      (int) SPOOR_MIN(site->contig.length, 100), site->contig.start, site->position,
                      sample < 0 ? "" : ", sample ",
                      sample < 0 ? "" : source->samples.names.items[sample], message);
}
