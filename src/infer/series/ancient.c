#include "infer/series/ancient.h"

#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"
#include "infer/series/background.h"
#include "store/fingerprint.h"

enum {
    SURVEYED_SNPS = 200
};

typedef struct {
    const spoor_series_data *data;
    spoor_ancient_call *calls; /* With room for one a sample, or NULL only to count them. */
    size_t count;
} call_list;

static void list_calls(void *context, const spoor_snp_visit *visit)
{
    call_list *self = context;
    spoor_series_counter *counter = visit->counter;
    SPOOR_KERNEL(spoor_count_by_sample)(counter, visit->snp);
    for (size_t sample = 0; sample < self->data->names.count; sample++) {
        const double age = self->data->samples[sample].time;
        const double called = counter->called[sample], derived = counter->derived[sample];
        if (age == 0 || called == 0) {
            continue;
        }
        spoor_ancient_call call = {
            age, {derived == 0, derived > 0 && derived < called, derived == called}};
        if (counter->block.genotypes != NULL) {
            for (size_t copies = 0; copies < 3; copies++) {
                call.likelihood[copies] = counter->block.genotypes[sample][copies][visit->lane];
            }
        } else if (called <= 1) {
            call = (spoor_ancient_call){age, {called - derived, derived}, true};
        }
        if (self->calls != NULL) {
            self->calls[self->count] = call;
        }
        self->count++;
    }
}

static int read_as(const spoor_series_request *request, spoor_ancient_samples *self,
                   size_t *num_calls_out, spoor_error *error)
{
    spoor_series_data *data = &self->data;
    spoor_ancient_samples_free(self);
    self->snps = spoor_table_create(spoor_series_columns);
    if ((self->snps == NULL && spoor_no_memory(error)) ||
        spoor_series_read(request, false, NULL, self->snps, data, error)) {
        return error->status;
    }
    const size_t count = SPOOR_MIN(data->varying.count, SURVEYED_SNPS);
    call_list list = {data};
    const spoor_snp_loop loop = {
        data,  &self->timeline,
        NULL,  spoor_series_thin(data->varying.items, data->varying.count, count, &data->arena),
        count, list_calls,
        &list, true};
    const int status = spoor_series_timeline_lay(data->samples, data->names.count, 1, false,
                                                 &data->arena, &self->timeline)
                           ? spoor_series_visit(&loop, error)
                           : spoor_no_memory(error);
    *num_calls_out = list.count;
    return status;
}

/* The reader would judge the kind of data by all samples, and so by the phased calls of today's. */
static int read_best(spoor_series_request *request, spoor_ancient_samples *self, spoor_error *error)
{
    const int asked = request->input.data;
    const bool tries_reads = asked == SPOOR_DATA_AUTO && !request->input.haploid;
    request->input.data = tries_reads ? SPOOR_DATA_LIKELIHOODS : asked;
    size_t num_calls = 0;
    int status = read_as(request, self, &num_calls, error);
    if (tries_reads && (status == SPOOR_OK ? num_calls == 0 : spoor_data_are_at_fault(status))) {
        request->input.data = asked;
        status = read_as(request, self, &num_calls, error);
    }
    for (size_t sample = 0; status == SPOOR_OK && sample < self->data.names.count; sample++) {
        self->has_present |= self->data.samples[sample].time == 0;
    }
    return status;
}

int spoor_ancient_samples_read(spoor_series_request request, const spoor_log *log,
                               spoor_ancient_samples *samples, spoor_error *error)
{
    for (size_t index = 0; index < request.input.paths.count; index++) {
        if (spoor_is_pipe(request.input.paths.items[index])) {
            return spoor_fail(error, SPOOR_ERR_USAGE,
                              "with --dates the input is read more than once, so cannot be a pipe");
        }
    }
    request.counts_from_present = true;
    int status = read_best(&request, samples, error);
    if (status == SPOOR_OK && samples->data.kind.kind == SPOOR_POOLED_READS) {
        return spoor_fail(error, SPOOR_ERR_UNSUITED, "the samples are pools; see `spoor series`");
    }
    const spoor_series_data *data = &samples->data;
    size_t num_single = 0;
    for (size_t sample = 0; status == SPOOR_OK && sample < data->names.count; sample++) {
        const bool is_ancient = data->samples[sample].time > 0;
        num_single += is_ancient && data->is_single[sample];
        if (is_ancient && spoor_names_add(&samples->names, data->names.items[sample]) < 0) {
            status = spoor_no_memory(error);
        }
    }
    if (status == SPOOR_OK) {
        spoor_log_note(log, "ancient samples: %zu, up to %.4g generations old, as %s",
                       samples->names.count, samples->timeline.span,
                       spoor_data_kinds[data->kind.kind].name);
    }
    if (status == SPOOR_OK && num_single > 0) {
        spoor_log_note(log, "%zu of them lack heterozygotes, and count as one allele each",
                       num_single);
    }
    return status;
}

size_t spoor_ancient_samples_find(const spoor_ancient_samples *samples, const spoor_contig *contig,
                                  size_t site)
{
    const spoor_series_data *data = &samples->data;
    const spoor_series_snp *snps = data->tested.items;
    const size_t count = data->tested.count;
    size_t own = 0;
    while (own < data->store.count && strcmp(data->store.contigs[own].name, contig->name) != 0) {
        own++;
    }
    const size_t found =
        SPOOR_BISECT(at, 0, count,
                     snps[at].contig < own || (snps[at].contig == own &&
                                               data->store.contigs[own].position[snps[at].site] <
                                                   contig->position[site]));
    const spoor_series_row *row = found < count && snps[found].contig == own
                                      ? SPOOR_ROW(spoor_series_row, samples->snps, found)
                                      : NULL;
    return row != NULL && row->pos == contig->position[site] && row->allele != NULL &&
                   row->allele[0] == contig->alleles[site].derived
               ? found
               : count;
}

static int compare_times(const void *first, const void *second)
{
    const spoor_ancient_call *one = first, *other = second;
    return SPOOR_COMPARE(one->time, other->time);
}

int spoor_ancient_samples_give(const spoor_ancient_samples *samples, size_t row,
                               spoor_allele_evidence *evidence, spoor_error *error)
{
    const spoor_series_data *data = &samples->data;
    if (row == data->tested.count) {
        return SPOOR_OK;
    }
    if (!SPOOR_RESERVE(evidence->calls, evidence->call_capacity, data->names.count)) {
        return spoor_no_memory(error);
    }
    call_list list = {data, evidence->calls};
    const spoor_snp_loop loop = {data, &samples->timeline, NULL,  &data->tested.items[row],
                                 1,    list_calls,         &list, true};
    const int status = spoor_series_visit(&loop, error);
    evidence->num_calls = list.count;
    qsort(evidence->calls, list.count, sizeof(*evidence->calls), compare_times);
    return status;
}

void spoor_ancient_samples_free(spoor_ancient_samples *samples)
{
    spoor_series_data_free(&samples->data);
    spoor_table_free(samples->snps);
    spoor_names_free(&samples->names);
    *samples = (spoor_ancient_samples){0};
}
