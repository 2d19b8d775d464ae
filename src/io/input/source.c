#include "io/input/source.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/parallel.h"
#include "base/text.h"
#include "io/input/unrecognised.h"

enum {
    MOST_SAMPLES = 10000000
};

/* Those that are known by their first bytes come before those that are guessed from their layout.
 */
static const spoor_input_format *const formats[] = {
    &spoor_bcf_input,
    &spoor_trees_input,
    &spoor_bed_input,
    &spoor_pgen_input,
    &spoor_vcf_input,
    &spoor_beagle_input,
    &spoor_sync_input,
    &spoor_eigenstrat_input,
    &spoor_ped_input,
    &spoor_alignment_input,
    &spoor_ms_input,
    &spoor_counts_input,
    &spoor_haplotype_table_input,
};

static int start_format(spoor_source *source, const spoor_input_format *format, const char *path,
                        spoor_error *error)
{
    source->stem = strcmp(path, "-") == 0 ? strdup("1") : spoor_path_stem(path);
    source->state = calloc(1, format->state_size + 1);
    if (source->stem == NULL || source->state == NULL) {
        return spoor_no_memory(error);
    }
    source->format = format;
    source->traits = source->format->traits;
    source->data.kind = format->traits & SPOOR_COUNTS_ONLY ? SPOOR_ALLELE_COUNTS : SPOOR_CALLS;
    source->length = source->settings->length;
    return source->format->open(source, error);
}

int spoor_source_open(spoor_source *source, const char *path, spoor_error *error)
{
    if (spoor_arrays_find(source->settings, path) != NULL) {
        source->stream.name = path;
        return start_format(source, &spoor_arrays_input, path, error);
    }
    const int status = spoor_stream_open(&source->stream, path, source->settings->checksums, error);
    if (status != SPOOR_OK) {
        return status;
    }
    if (spoor_check_not_sidecar(path, error) != SPOOR_OK) {
        return error->status;
    }
    size_t index = 0;
    while (index < SPOOR_COUNT(formats) && !formats[index]->recognises(source)) {
        index++;
    }
    if (source->preview_failed) {
        return spoor_no_memory(error);
    }
    if (index == SPOOR_COUNT(formats)) {
        return spoor_fail_unrecognised(&source->stream, source->settings->paths.count, error);
    }
    return start_format(source, formats[index], path, error);
}

void spoor_source_close(spoor_source *source)
{
    if (source->format != NULL && source->format->close != NULL) {
        source->format->close(source);
    }
    free(source->state);
    free(source->stem);
    free(source->lengths);
    spoor_names_free(&source->contigs);
    spoor_sample_list_free(&source->samples);
    spoor_stream_close(&source->stream);
    *source = (spoor_source){0};
}

int spoor_source_read(spoor_source *source, spoor_batch *batches, size_t num_batches,
                      uint64_t *dropped_calls, spoor_error *error)
{
    for (size_t index = 0; index < num_batches; index++) {
        spoor_batch_clear(&batches[index]);
    }
    int status = spoor_check_cancelled(error);
    status = status ? status : source->format->read(source, batches, num_batches, error);
    for (size_t index = 0; index < num_batches; index++) {
        *dropped_calls += batches[index].dropped_calls;
    }
    return status;
}

bool spoor_regions_miss(const spoor_mask_set *regions, spoor_batch *batch, const spoor_site *site)
{
    spoor_text *contig = &batch->contig;
    if (!spoor_span_is(site->contig, contig)) {
        spoor_text_clear(contig);
        spoor_text_append(contig, site->contig.start, site->contig.length);
        batch->region = spoor_mask_set_find(regions, spoor_text_string(contig));
    }
    return !contig->failed && (batch->region == NULL ||
                               spoor_mask_bases(batch->region, site->position, site->last) == 0);
}

int spoor_source_fail_at(const spoor_source *source, const spoor_batch *batch,
                         const spoor_site *site, spoor_error *error)
{
    return source->traits & SPOOR_NUMBERS_LINES
               ? spoor_fail_within(error, "%s:%zu",
                                   source->lines_path ? source->lines_path : source->stream.name,
                                   batch->lines_before + site->line)
               : spoor_fail_within(error, "%s", source->stream.name);
}

int spoor_source_add_contig(spoor_source *source, const char *name, int64_t length,
                            spoor_error *error)
{
    if (!SPOOR_RESERVE(source->lengths, source->length_capacity, source->contigs.count + 1)) {
        return spoor_no_memory(error);
    }
    const int64_t index = spoor_names_add(&source->contigs, name);
    if (index < 0) {
        return spoor_no_memory(error);
    }
    source->lengths[index] = length > 0 && length <= SPOOR_FARTHEST_POSITION ? length : 0;
    return SPOOR_OK;
}

int spoor_source_name_contig(spoor_source *source, const char *name, spoor_error *error)
{
    if (source->contig != NULL && strcmp(source->contig, name) == 0) {
        return SPOOR_OK;
    }
    const int status = spoor_source_add_contig(source, name, 0, error);
    if (status == SPOOR_OK) {
        source->contig = source->contigs.items[spoor_names_find(&source->contigs, name)];
    }
    return status;
}

int64_t spoor_source_length(const spoor_source *source, const char *contig)
{
    const int64_t index = spoor_names_find(&source->contigs, contig);
    return index >= 0 && source->lengths[index] > 0 ? source->lengths[index] : source->length;
}

int spoor_source_add_sample(spoor_source *source, const char *name, spoor_error *error)
{
    const size_t count = source->samples.names.count;
    if (count == MOST_SAMPLES) {
        return spoor_fail(error, SPOOR_ERR_DATA, "%s: over %d samples, which is the limit",
                          source->stream.name, MOST_SAMPLES);
    }
    if (spoor_names_add(&source->samples.names, name) < 0) {
        return spoor_no_memory(error);
    }
    return source->samples.names.count > count
               ? SPOOR_OK
               : spoor_fail(error, SPOOR_ERR_DATA, "%s: two samples are named '%s'; rename one",
                            source->stream.name, name);
}

int spoor_source_number_samples(spoor_source *source, size_t count, spoor_error *error)
{
    source->samples.nameless = true;
    int status = SPOOR_OK;
    for (size_t added = 0; status == SPOOR_OK && added < count; added++) {
        char name[SPOOR_NUMBER_WIDTH + 1];
        *spoor_format_integer(name, (int64_t) source->samples.names.count + 1) = '\0';
        status = spoor_source_add_sample(source, name, error);
    }
    return status;
}

int spoor_source_ploidy(const spoor_source *source, size_t count, uint32_t *ploidy_out,
                        spoor_error *error)
{
    const int64_t given = source->settings->ploidy;
    *ploidy_out = given > 0                                      ? (uint32_t) given
                  : count % 2 == 0 && !source->settings->haploid ? 2
                                                                 : 1;
    return count % *ploidy_out == 0
               ? SPOOR_OK
               : spoor_fail(error, SPOOR_ERR_DATA,
                            "%s: %zu haplotypes do not make whole individuals of --ploidy %" PRId64,
                            source->stream.name, count, given);
}

spoor_preview spoor_preview_of(spoor_source *source)
{
    return (spoor_preview){source, .rest = source->stream.data};
}

bool spoor_preview_next(spoor_preview *preview)
{
    spoor_lines *lines = &preview->lines;
    spoor_error error;
    for (lines->num_fields = 0; lines->num_fields == 0 && *preview->rest != '\0';) {
        const size_t length = strcspn(preview->rest, "\r\n");
        free(preview->copy);
        lines->line = preview->copy = strndup(preview->rest, length);
        preview->rest += length + strspn(preview->rest + length, "\r\n");
        for (char *tab = lines->line; preview->mixes_blanks && tab && (tab = strchr(tab, '\t'));) {
            *tab = ' ';
        }
        if (lines->line == NULL || spoor_lines_split(lines, &error) != SPOOR_OK) {
            preview->source->preview_failed = true;
            return false;
        }
    }
    lines->number++;
    return lines->num_fields > 0;
}

void spoor_preview_free(spoor_preview *preview)
{
    free(preview->copy);
    spoor_lines_close(&preview->lines);
}
