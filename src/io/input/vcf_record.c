/* The rare paths of VCF and BCF records, which need no vector code. */
#include "io/input/vcf.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/numeric.h"

static bool spells(spoor_span span, const char *text)
{
    return span.length == strlen(text) && memcmp(span.start, text, span.length) == 0;
}

unsigned spoor_classify_odd_allele(spoor_allele_list *list, spoor_span allele)
{
    if (spells(allele, "<NON_REF>") || spells(allele, "<*>") || spells(allele, "<X>") ||
        spells(allele, ".")) {
        return SPOOR_CALL_MISSING;
    }
    list->has_other = true;
    /* A haplotype that is deleted here has no base to count. */
    return spells(allele, "*") ? SPOOR_CALL_MISSING : SPOOR_CALL_OTHER;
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

void spoor_vcf_drop_call(spoor_batch *batch, size_t sample)
{
    spoor_calls *calls = &batch->calls;
    const uint64_t *missing = spoor_calls_use(calls, SPOOR_CALL_MISSING);
    for (size_t slot = sample * calls->stride; slot < (sample + 1) * calls->stride; slot++) {
        if (!spoor_bit(missing, slot)) {
            spoor_calls_set(calls, sample, NULL, 0, false);
            batch->zero_depth_calls++;
        }
    }
}
