#include "commands/scan/populations.h"

#include <stdio.h>

#include "base/numeric.h"

enum {
    MOST_GROUPS = 32, /* The largest. */
    LEAST_GROUP = 8   /* Haplotypes. */
};

static int add_groups(spoor_populations *self, spoor_individuals_request request,
                      spoor_error *error)
{
    const spoor_individuals *whole = &self->items[0].individuals;
    const spoor_sample_diagnosis *diagnosis = &whole->diagnosis;
    const uint32_t *first_haplotype = request.contigs[0].panels[0].first_haplotype;
    uint32_t haplotypes[MOST_GROUPS] = {0};
    for (uint32_t index = 0; diagnosis->num_groups > 1 && index < diagnosis->num_individuals;
         index++) {
        const uint32_t group = diagnosis->individuals[index].group;
        if (whole->is_used[index] && group < MOST_GROUPS) {
            haplotypes[group] +=
                diagnosis->homozygous ? 1 : first_haplotype[index + 1] - first_haplotype[index];
        }
    }
    size_t num_groups = 0;
    for (uint32_t group = 0; group < MOST_GROUPS; group++) {
        num_groups += haplotypes[group] >= LEAST_GROUP;
    }
    int status = SPOOR_OK;
    for (uint32_t group = 0; status == SPOOR_OK && num_groups > 1 && group < MOST_GROUPS; group++) {
        if (haplotypes[group] >= LEAST_GROUP) {
            char name[32];
            snprintf(name, sizeof(name), "group_%u", group + 1);
            spoor_scanned_population *population = &self->items[self->count++];
            *population =
                (spoor_scanned_population){spoor_arena_copy_text(&self->arena, name), true, true};
            status = self->arena.failed
                         ? spoor_no_memory(error)
                         : spoor_individuals_of_group(&request, whole, group, population->name,
                                                      &population->individuals, error);
        }
    }
    return status;
}

int spoor_populations_choose(spoor_populations *self, spoor_error *error)
{
    const spoor_dataset *data = self->data;
    const size_t num_panels = data->contigs[0].num_panels;
    self->items = SPOOR_NEW(&self->arena, spoor_scanned_population, num_panels + MOST_GROUPS);
    int status = self->arena.failed ? spoor_no_memory(error) : SPOOR_OK;
    for (size_t panel = 0; status == SPOOR_OK && panel < num_panels; panel++) {
        const spoor_panel *own = &data->contigs[0].panels[panel];
        const bool is_focal = spoor_is_focal(&data->chosen, own);
        if (!is_focal && !self->compares) {
            continue;
        }
        spoor_scanned_population *population = &self->items[self->count++];
        *population = (spoor_scanned_population){own->name, is_focal};
        const spoor_individuals_request request = {
            data,
            spoor_dataset_view(data, &(spoor_contrast){{panel}, 1}, self->window, &self->arena),
            panel, self->keeps_relatives};
        status = self->arena.failed
                     ? spoor_no_memory(error)
                     : spoor_individuals_choose(&request, &population->individuals, error);
        if (status != SPOOR_OK && own->name != NULL) {
            return spoor_fail_within(error, "%s", own->name);
        }
        if (status == SPOOR_OK && own->name == NULL && self->compares) {
            status = add_groups(self, request, error);
        }
    }
    /* Shallow reads show an arrangement only in its homozygotes, and one population has few of
     * both kinds. */
    if (status == SPOOR_OK && num_panels > 1 && data->contigs->data.kind == SPOOR_LIKELIHOODS) {
        status = spoor_individuals_check_together(data, &self->together, error);
    }
    return status;
}

typedef struct {
    spoor_populations *all;
    spoor_scanned_population *population;
    spoor_measured_parts *measured;
} background_step;

static int measure_backgrounds(void *context, spoor_error *error)
{
    const background_step *self = context;
    const spoor_scanned_population *population = self->population;
    const spoor_contig *contigs = population->individuals.detected.contigs;
    const size_t count = self->all->data->num_contigs;
    spoor_arena arena = {0};
    spoor_contig *shared = SPOOR_NEW(&arena, spoor_contig, count);
    size_t num_shared = 0;
    const bool has_outgroup = self->all->has_outgroup;
    int status = shared == NULL ? spoor_no_memory(error) : SPOOR_OK;
    for (size_t index = 0; status == SPOOR_OK && index < count; index++) {
        if (population->background_of[index] == 0) {
            shared[num_shared++] = contigs[index];
            continue;
        }
        status = spoor_detector_background(
            &contigs[index], 1, spoor_binning_of(&contigs[index], 1, has_outgroup),
            &population->backgrounds[population->background_of[index]], NULL, error);
    }
    status = status ? status
                    : spoor_detector_background(shared, num_shared,
                                                spoor_binning_of(shared, num_shared, has_outgroup),
                                                population->backgrounds, self->measured, error);
    spoor_spool_rest(population->individuals.detected.spool);
    spoor_arena_free(&arena);
    return status;
}

static void carry_backgrounds(void *context, spoor_parcel *parcel)
{
    const spoor_scanned_population *population = ((const background_step *) context)->population;
    spoor_parcel_carry(parcel, population->backgrounds,
                       population->num_backgrounds * sizeof(spoor_background));
}

int spoor_population_measure_backgrounds(spoor_populations *self,
                                         spoor_scanned_population *population,
                                         spoor_measured_parts *measured_out, spoor_error *error)
{
    if (population->backgrounds != NULL) {
        return SPOOR_OK;
    }
    const spoor_dataset *data = self->data;
    population->background_of = SPOOR_NEW(&self->arena, size_t, data->num_contigs);
    population->num_backgrounds = 1;
    for (size_t index = 0; !self->arena.failed && index < data->num_contigs; index++) {
        if (data->stands_apart[index]) {
            population->background_of[index] = population->num_backgrounds++;
        }
    }
    population->backgrounds =
        SPOOR_NEW(&self->arena, spoor_background, population->num_backgrounds);
    return self->arena.failed
               ? spoor_no_memory(error)
               : spoor_step_share(data->runner.steps, "detector",
                                  (uint64_t) (population - self->items), measure_backgrounds,
                                  carry_backgrounds,
                                  &(background_step){self, population, measured_out}, error);
}

void spoor_populations_free(spoor_populations *self)
{
    for (size_t index = 0; index < self->count; index++) {
        spoor_individuals_free(&self->items[index].individuals);
    }
    spoor_individuals_free(&self->together);
    spoor_arena_free(&self->arena);
}
