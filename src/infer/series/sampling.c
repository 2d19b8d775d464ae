#include "infer/series/sampling.h"

#include "base/numeric.h"
#include "infer/series/background.h"

enum {
    COARSE_STEPS = 25,
    FINE_STEPS = 125,
    SURVEYED_SNPS = 2000
};

/* Replicates whose first samples differ by more than this Fst are separate populations. */
#define ONE_POPULATION 0.01

typedef struct {
    spoor_series_data *data;
    double share;              /* Of one SNP. */
    spoor_temporal_f founders; /* Between each replicate's first sample and the next one's. */
} survey;

static void survey_snp(void *context, const spoor_snp_visit *visit)
{
    survey *self = context;
    const spoor_series_timeline *timeline = visit->counter->timeline;
    SPOOR_KERNEL(spoor_count_by_sample)(visit->counter, visit->snp);
    for (size_t sample = 0; sample < timeline->num_samples; sample++) {
        self->data->samples[sample].alleles += self->share * visit->counter->called[sample];
    }
    for (size_t first = 0, next = spoor_replicate_end(timeline, 0); next < timeline->num_points;
         first = next, next = spoor_replicate_end(timeline, next)) {
        spoor_temporal_f_add(&self->founders,
                             &(spoor_frequency_change){spoor_visit_sample(visit, first),
                                                       spoor_visit_sample(visit, next)});
    }
}

/* They do if one was sampled only at the first date, as a base population is, or if all start then
 * and alike. */
static bool share_a_start(const spoor_series_timeline *timeline, const spoor_temporal_f *founders)
{
    bool has_base = false, start_together = true;
    for (size_t first = 0, end = 0; first < timeline->num_points; first = end) {
        end = spoor_replicate_end(timeline, first);
        has_base |= timeline->points[end - 1].time == 0;
        start_together &= timeline->points[first].time == 0;
    }
    return has_base || (start_together && founders->excess < ONE_POPULATION * founders->diversity);
}

static void announce(const spoor_series_data *data, const spoor_series_timeline *timeline,
                     const spoor_log *log)
{
    const size_t replicates = spoor_series_timeline_replicates(timeline);
    char how[96] = "";
    if (replicates > 1) {
        snprintf(how, sizeof(how), ", in %zu replicates %s", replicates,
                 timeline->shares_start ? "of one population" : "that start apart");
    }
    spoor_log_note(log, "%zu samples span %.4g generations%s", data->names.count, timeline->span,
                   how);
    if (data->num_single > 0) {
        spoor_log_note(log,
                       "%zu samples lack heterozygotes, as pseudo-haploid calls and inbred lines "
                       "do, and count as one allele each",
                       data->num_single);
    }
}

int spoor_series_lay_timelines(spoor_series_data *data, const spoor_log *log,
                               spoor_series_timelines *timelines_out, spoor_error *error)
{
    const size_t num_samples = data->names.count;
    const size_t count = SPOOR_MIN(data->varying.count, SURVEYED_SNPS);
    spoor_arena *arena = &data->arena;
    spoor_series_timeline apart;
    survey self = {data, 1 / (double) count};
    const spoor_snp_loop loop = {
        data,  &apart,
        NULL,  spoor_series_thin(data->varying.items, data->varying.count, count, arena),
        count, survey_snp,
        &self, true};
    if (!spoor_series_timeline_lay(data->samples, num_samples, COARSE_STEPS, false, arena,
                                   &apart)) {
        return spoor_no_memory(error);
    }
    if (spoor_series_visit(&loop, error)) {
        return error->status;
    }
    const bool shares = share_a_start(&apart, &self.founders);
    if (!spoor_series_timeline_lay(data->samples, num_samples, COARSE_STEPS, shares, arena,
                                   &timelines_out->coarse) ||
        !spoor_series_timeline_lay(data->samples, num_samples, FINE_STEPS, shares, arena,
                                   &timelines_out->fine)) {
        return spoor_no_memory(error);
    }
    if (timelines_out->coarse.num_gaps == 0) {
        return spoor_fail(error, SPOOR_ERR_DATA, "%s: no replicate was sampled at two dates",
                          data->dates->path);
    }
    announce(data, &timelines_out->coarse, log);
    return SPOOR_OK;
}
