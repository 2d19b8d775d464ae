#include "infer/sample/individuals.h"

#include "base/numeric.h"
#include "base/order.h"
#include "base/random.h"
#include "infer/detector/bins.h"
#include "ingest/subset.h"
#include "model/pooled.h"
#include "model/trees.h"

typedef struct {
    const spoor_individuals_request *request;
    spoor_individuals *result;
    const char *name; /* Of the panel, if it is a group's. */
} choice;

static int diagnose(void *context, spoor_error *error)
{
    const choice *self = context;
    const spoor_dataset *data = self->request->data;
    spoor_sample_check *check = spoor_sample_check_create();
    int status = check == NULL ? spoor_no_memory(error) : SPOOR_OK;
    for (size_t index = 0; status == SPOOR_OK && index < data->num_contigs; index++) {
        spoor_contig contig = self->request->contigs[index];
        spoor_scratch scratch = spoor_scratch_like(&contig.scratch);
        spoor_arena arena = {0};
        spoor_panel all;
        status = spoor_pool_panels_in(&contig, &scratch, &arena, &all, error);
        contig.panels = &all;
        status = status ? status : spoor_sample_check_add(check, &contig, 0, error);
        spoor_scratch_free(&scratch);
        spoor_arena_free(&arena);
        spoor_spool_rest(&data->store.spool);
    }
    status = status ? status
                    : spoor_sample_check_conclude(check, &self->result->arena,
                                                  &self->result->diagnosis, error);
    spoor_sample_check_free(check);
    return status;
}

static void carry_diagnosis(void *context, spoor_parcel *parcel)
{
    spoor_individuals *result = ((const choice *) context)->result;
    spoor_sample_diagnosis *diagnosis = &result->diagnosis;
    spoor_parcel_carry(parcel, diagnosis, sizeof(*diagnosis));
    bool carried =
        spoor_parcel_carry_new(parcel, &diagnosis->individuals, diagnosis->num_individuals,
                               sizeof(spoor_individual), &result->arena) &&
        spoor_parcel_carry_new(parcel, &diagnosis->inversions, diagnosis->num_inversions,
                               sizeof(spoor_inversion), &result->arena);
    for (size_t index = 0; carried && index < diagnosis->num_inversions; index++) {
        carried =
            spoor_parcel_carry_string(parcel, &diagnosis->inversions[index].contig, &result->arena);
    }
}

static int spool_subset(const choice *self, const spoor_contig *whole, const bool *keep,
                        spoor_contig_store *store, spoor_error *error)
{
    const bool one_haplotype = self->result->diagnosis.homozygous;
    spoor_scratch scratch = spoor_scratch_like(&whole->scratch);
    spoor_arena arena = {0};
    spoor_panel panel;
    int status = spoor_keep_individuals(whole, whole->panels, keep, one_haplotype, &scratch, &arena,
                                        &panel, error);
    if (status == SPOOR_OK) {
        panel.name = self->name != NULL ? (char *) self->name : panel.name;
        spoor_contig copy = *whole;
        copy.panels = &panel;
        copy.cells = NULL;
        copy.trees = spoor_trees_of_individuals(whole, keep, one_haplotype, &store->arena);
        status = spoor_contig_store_copy(store, &copy, error);
    }
    spoor_scratch_free(&scratch);
    spoor_arena_free(&arena);
    return status;
}

static int take_subsample(const choice *self, const bool *keep, spoor_subsample *subsample,
                          spoor_error *error)
{
    const spoor_individuals_request *request = self->request;
    spoor_contig_store *store = &subsample->store;
    store->directory = request->data->runner.directory;
    int status = SPOOR_OK;
    for (size_t index = 0; status == SPOOR_OK && index < request->data->num_contigs; index++) {
        status = spool_subset(self, &request->contigs[index], keep, store, error);
        spoor_spool_rest(&request->data->store.spool);
    }
    subsample->contigs = store->contigs;
    subsample->spool = &store->spool;
    status = status ? status : spoor_contig_store_seal(store, error);
    /* Cells are of all the file's samples, so the whole's serve. */
    for (size_t index = 0; status == SPOOR_OK && index < store->count; index++) {
        store->contigs[index].cells = request->contigs[index].cells;
    }
    return status;
}

/* By their names, so that the choice outlasts a new order of the samples or a new filter. */
static bool *choose_for_detector(const spoor_individuals *self, uint32_t count, uint32_t wanted,
                                 spoor_arena *arena)
{
    spoor_keyed_row *order = SPOOR_NEW(arena, spoor_keyed_row, 2 * (size_t) count);
    bool *keep = SPOOR_NEW(arena, bool, count);
    if (arena->failed) {
        return NULL;
    }
    for (uint32_t index = 0; index < count; index++) {
        const uint64_t key = index < self->names->count ? spoor_hash_text(self->names->items[index])
                                                        : spoor_mix(index + 1);
        order[index] =
            (spoor_keyed_row){self->is_used[index] ? key >> 1 : UINT64_MAX, (int32_t) index};
    }
    spoor_order_rows(order, order + count, count);
    for (uint32_t rank = 0; rank < wanted; rank++) {
        keep[order[rank].row] = true;
    }
    return keep;
}

static uint32_t highest_ploidy(const spoor_contig *contigs, size_t count)
{
    uint32_t highest = 1;
    for (size_t index = 0; index < count; index++) {
        const spoor_panel *panel = &contigs[index].panels[0];
        for (uint32_t member = 0; member < (panel->ploidy > 0 ? 1 : panel->num_individuals);
             member++) {
            highest = SPOOR_MAX(highest, panel->first_haplotype[member + 1] -
                                             panel->first_haplotype[member]);
        }
    }
    return highest;
}

static void tell(const spoor_individuals_request *request, const spoor_individuals *self)
{
    const spoor_sample_diagnosis *found = &self->diagnosis;
    const spoor_log *log = request->data->runner.log;
    const char *name = request->contigs[0].panels[0].name;
    const char *colon = name != NULL ? ": " : "";
    name = name != NULL ? name : "";
    if (self->num_used < found->num_individuals) {
        spoor_log_note(log,
                       "%s%s%u of %u individuals are left out, as clones, close relatives or "
                       "outliers; --keep-relatives keeps them",
                       name, colon, found->num_individuals - self->num_used,
                       found->num_individuals);
    }
    if (found->homozygous) {
        spoor_log_note(log, "%s%sindividuals are nearly homozygous, and count as haploid", name,
                       colon);
    }
    if (found->num_groups > 1 && *name == '\0') {
        spoor_log_note(log, "the sample falls into %u groups (Fst %.2g); see details/samples.tsv",
                       found->num_groups, found->fst);
    } else if (found->num_groups > 1) {
        spoor_log_note(log,
                       "%s%sthe sample falls into %u groups (Fst %.2g), and a sweep in one shows "
                       "better alone; details/samples.tsv serves as --pops",
                       name, colon, found->num_groups, found->fst);
    }
    if (found->num_inversions > 0) {
        spoor_log_note(log, "%s%s%zu likely inversion%s, where regions get no verdict", name, colon,
                       found->num_inversions, found->num_inversions == 1 ? "" : "s");
    }
}

/* Spool those that are used, and then those of them that the detector takes. */
static int take_subsamples(const choice *job, spoor_error *error)
{
    const spoor_individuals_request *request = job->request;
    spoor_individuals *self = job->result;
    const uint32_t count = request->contigs[0].panels[0].num_individuals;
    if ((self->num_used < count || self->diagnosis.homozygous) &&
        take_subsample(job, self->is_used, &self->used, error)) {
        return error->status;
    }
    self->detected = (spoor_subsample){self->used.contigs, self->used.spool};
    const uint32_t ploidy = highest_ploidy(self->used.contigs, request->data->num_contigs);
    const uint32_t most = SPOOR_DETECTOR_HAPLOTYPES / ploidy;
    if (self->num_used <= most) {
        return SPOOR_OK;
    }
    const bool *keep = choose_for_detector(self, count, most, &self->arena);
    return keep == NULL ? spoor_no_memory(error)
                        : take_subsample(job, keep, &self->detected, error);
}

int spoor_individuals_choose(const spoor_individuals_request *request, spoor_individuals *self,
                             spoor_error *error)
{
    const spoor_contig *contigs = request->contigs;
    *self = (spoor_individuals){&request->data->individuals[request->panel],
                                .used = {contigs, &request->data->store.spool}};
    self->detected = self->used;
    if (contigs[0].panels[0].derived == NULL) {
        return SPOOR_OK;
    }
    choice job = {request, self};
    const uint32_t count = contigs[0].panels[0].num_individuals;
    if (spoor_step_share(request->data->runner.steps, "sample", request->panel, diagnose,
                         carry_diagnosis, &job, error)) {
        return error->status;
    }
    self->is_used = SPOOR_NEW(&self->arena, bool, count);
    if (self->is_used == NULL) {
        return spoor_no_memory(error);
    }
    for (uint32_t index = 0; index < count; index++) {
        const spoor_individual *one =
            index < self->diagnosis.num_individuals ? &self->diagnosis.individuals[index] : NULL;
        self->is_used[index] =
            request->keeps_all || one == NULL || spoor_reason_to_leave_out(one) == NULL;
        self->num_used += self->is_used[index];
    }
    tell(request, self);
    return take_subsamples(&job, error);
}

int spoor_individuals_check_together(const spoor_dataset *data, spoor_individuals *self,
                                     spoor_error *error)
{
    const spoor_individuals_request request = {data, data->contigs, data->contigs->num_panels};
    if (spoor_step_share(data->runner.steps, "sample", request.panel, diagnose, carry_diagnosis,
                         &(choice){&request, self}, error)) {
        return error->status;
    }
    const size_t count = self->diagnosis.num_inversions;
    if (count > 0) {
        spoor_log_note(data->runner.log,
                       "%zu likely inversion%s among the populations, where regions get no verdict",
                       count, count == 1 ? "" : "s");
    }
    return SPOOR_OK;
}

int spoor_individuals_of_group(const spoor_individuals_request *request,
                               const spoor_individuals *whole, uint32_t group, const char *name,
                               spoor_individuals *self, spoor_error *error)
{
    *self = (spoor_individuals){whole->names, whole->diagnosis};
    self->is_used = SPOOR_NEW(&self->arena, bool, whole->diagnosis.num_individuals);
    if (self->is_used == NULL) {
        return spoor_no_memory(error);
    }
    for (uint32_t index = 0; index < whole->diagnosis.num_individuals; index++) {
        self->is_used[index] =
            whole->is_used[index] && whole->diagnosis.individuals[index].group == group;
        self->num_used += self->is_used[index];
    }
    return take_subsamples(&(choice){request, self, name}, error);
}

void spoor_individuals_free(spoor_individuals *self)
{
    spoor_contig_store_free(&self->used.store);
    spoor_contig_store_free(&self->detected.store);
    spoor_arena_free(&self->arena);
}
