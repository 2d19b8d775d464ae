#include "infer/tracts/tracts.h"

#include <math.h>
#include <stdlib.h>

#include "infer/tracts/date.h"

#define FLOW_LEVEL 0.05

static int bin_genome(const spoor_tracts_request *request, spoor_introgression *self,
                      spoor_error *error)
{
    const spoor_panel *panels = request->contigs[0].panels;
    if (panels[1].num_haplotypes < 2) {
        return spoor_fail(error, SPOOR_ERR_UNSUITED, "%s needs two haplotypes or more",
                          panels[1].name);
    }
    for (uint32_t index = 0; !request->phased && index < panels->num_individuals; index++) {
        if (panels->first_haplotype[index + 1] - panels->first_haplotype[index] > 2) {
            return spoor_fail(error, SPOOR_ERR_UNSUITED, "tracts needs polyploids to be phased");
        }
    }
    spoor_binned_contig *binned =
        SPOOR_NEW(&self->arena, spoor_binned_contig, request->num_contigs);
    double num_sites = 0;
    size_t num_bins = 0;
    for (size_t index = 0; !self->arena.failed && index < request->num_contigs; index++) {
        binned[index] = spoor_bin_contig(&request->contigs[index], request->design, request->phased,
                                         &self->arena);
        num_bins += request->stands_apart[index] ? 0 : binned[index].count;
        num_sites += (double) request->contigs[index].num_sites;
        self->uncalled += (double) binned[index].num_uncalled;
    }
    self->uncalled /= num_sites;
    self->genome =
        (spoor_binned_genome){binned, request->stands_apart, request->num_contigs, request->design};
    return self->arena.failed ? spoor_no_memory(error)
           : num_bins > 0     ? SPOOR_OK
                              : spoor_fail(error, SPOOR_ERR_DATA,
                                           "no contig has enough SNPs that vary in %s and are called "
                                               "in the other populations",
                                           panels[1].name);
}

typedef struct {
    const spoor_tracts_request *request;
    spoor_introgression *found;
    size_t contig; /* That is being decoded. */
} step;

static int fit_flow(void *context, spoor_error *error)
{
    const step *self = context;
    return spoor_flow_fit_genome(&self->found->genome, self->request->share, self->request->date,
                                 &self->found->fit, error);
}

static void carry_flow(void *context, spoor_parcel *parcel)
{
    const step *self = context;
    spoor_parcel_carry(parcel, &self->found->fit, sizeof(self->found->fit));
}

static int decode_contig(void *context, spoor_error *error)
{
    const step *self = context;
    spoor_introgression *found = self->found;
    return spoor_decode_tracts(&found->genome.contigs[self->contig], &found->fit.model,
                               self->request->threshold, &found->arena,
                               &found->tracts[self->contig], error);
}

static void carry_tracts(void *context, spoor_parcel *parcel)
{
    const step *self = context;
    spoor_contig_tracts *own = &self->found->tracts[self->contig];
    const size_t num_bins = self->found->genome.contigs[self->contig].count;
    spoor_parcel_carry_array(parcel, &own->tracts, &own->count, &own->capacity,
                             sizeof(*own->tracts));
    spoor_parcel_carry_new(parcel, &own->expected, num_bins, sizeof(float), &self->found->arena);
    spoor_parcel_carry_new(parcel, &own->called, num_bins, sizeof(float), &self->found->arena);
}

static spoor_flow_estimate estimate(double value, double log_error)
{
    return (spoor_flow_estimate){value, value * exp(-1.96 * log_error),
                                 value * exp(1.96 * log_error)};
}

int spoor_find_tracts(const spoor_tracts_request *request, spoor_introgression *result_out,
                      spoor_error *error)
{
    spoor_introgression *self = result_out;
    *self = (spoor_introgression){
        .share = {0, NAN, NAN}, .date = {NAN, NAN, NAN}, .adaptive = {.drift = NAN, .limit = NAN}};
    if (bin_genome(request, self, error) ||
        spoor_step_share(request->steps, "flow", 0, fit_flow, carry_flow, &(step){request, self},
                         error)) {
        return error->status;
    }
    if (isnan(request->share) && isnan(self->fit.p_value)) {
        return spoor_fail(error, SPOOR_ERR_UNSUITED,
                          "the input is too short to tell gene flow from incomplete sorting; give "
                          "more of the genome, or --share and --date if they are known");
    }
    self->has_flow = !isnan(request->share) || self->fit.p_value <= FLOW_LEVEL;
    if (!self->has_flow) {
        return SPOOR_OK;
    }
    const spoor_tract_model *model = &self->fit.model;
    self->tracts = SPOOR_NEW(&self->arena, spoor_contig_tracts, request->num_contigs);
    int status = self->arena.failed ? spoor_no_memory(error) : SPOOR_OK;
    for (size_t index = 0; status == SPOOR_OK && index < request->num_contigs; index++) {
        spoor_log_progress(request->log, "calling tracts", index, request->num_contigs);
        status = spoor_step_run(request->steps, (spoor_step_id){0, index}, decode_contig,
                                carry_tracts, &(step){request, self, index}, error);
    }
    if (spoor_steps_are_partial(request->steps)) {
        return status;
    }
    status = status ? status
                    : spoor_test_adaptive(&self->genome, self->tracts,
                                          spoor_tract_model_date(model), request->level,
                                          request->seed, &self->arena, &self->adaptive, error);
    if (status == SPOOR_OK) {
        self->share = estimate(self->adaptive.share, self->adaptive.share_error);
        const spoor_tract_ending ending =
            spoor_measure_ending(&self->genome, self->tracts, spoor_tract_model_date(model));
        self->date = isnan(request->date)
                         ? estimate(spoor_date_from_ending(ending.rate, self->share.value,
                                                           self->adaptive.drift),
                                    ending.error)
                         : estimate(request->date, NAN);
    }
    return status;
}

void spoor_introgression_free(spoor_introgression *result)
{
    for (size_t index = 0; result->tracts != NULL && index < result->genome.num_contigs; index++) {
        free(result->tracts[index].tracts);
    }
    spoor_arena_free(&result->arena);
}
