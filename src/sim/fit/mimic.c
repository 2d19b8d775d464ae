#include "sim/fit/mimic.h"

#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"
#include "sim/degrade.h"

/* Where rates are unknown, they are drawn afresh for blocks of this many windows. */
enum {
    BLOCK_WINDOWS = 8
};

/* The part of a map that covers a stretch. */
static bool copy_map(const spoor_map *map, spoor_stretch stretch, spoor_map *copy_out)
{
    spoor_map_free(copy_out);
    copy_out->rate = map->rate;
    return spoor_map_add_part(copy_out, map, (double) stretch.start, (double) stretch.end);
}

/* Background selection shrinks the local population, which to the coalescent is the same as
 * lowering both rates. This is B, or 1 without a map of it. */
static double local_share(const spoor_b_track *track, int64_t position)
{
    return track == NULL ? 1 : SPOOR_CLAMP(spoor_b_track_value(track, position), 0.01, 1);
}

/* The map that the simulation follows, where the methods will see only the stated one. */
static bool draw_true_map(const spoor_neutral_model *model, const spoor_sample *sample,
                          spoor_stretch stretch, const spoor_b_track *track, spoor_random *random,
                          spoor_map *map_out)
{
    const spoor_map *stated = &sample->contigs[stretch.contig].map;
    const double spread = model->rate_spread;
    map_out->rate = stated->rate * model->recombination_factor;
    if (stated->count == 0 && spread == 0 && track == NULL) {
        return true;
    }
    size_t point = 0;
    double morgans = 0;
    double factor = 1;
    double here = (double) stretch.start;
    bool added = spoor_map_add(map_out, here, 0);
    for (int64_t window = 0; added && here <= (double) stretch.end; window++) {
        if (window % BLOCK_WINDOWS == 0) {
            factor = model->recombination_factor *
                     exp(spread * (spoor_random_normal(random) - spread / 2));
        }
        const double window_end = here + (double) sample->window;
        const double share = local_share(track, (int64_t) here + sample->window / 2);
        while (added && here < window_end) {
            point +=
                spoor_lower_bound_real(stated->position + point, stated->count - point, here + 1);
            const double next =
                point < stated->count ? fmin(stated->position[point], window_end) : window_end;
            morgans += factor * share *
                       (spoor_map_morgans(stated, next) - spoor_map_morgans(stated, here));
            added = spoor_map_add(map_out, next, morgans);
            here = next;
        }
    }
    return added;
}

/* Clear each SNP with chance 1 - B; degrading then drops it. */
static void thin_sites(const spoor_b_track *track, spoor_random *random, spoor_contig *contig)
{
    const spoor_panel *panel = &contig->panels[0];
    for (size_t site = 0; site < contig->num_sites; site++) {
        if (spoor_random_uniform(random) >= local_share(track, contig->position[site])) {
            for (size_t word = 0; word < panel->words_per_site; word++) {
                spoor_derived_row(panel, site)[word] = 0;
            }
        }
    }
    spoor_contig_recount(contig);
}

/* Merge fixed differences in among the SNPs, at random callable bases. */
static int add_substitutions(double rate, spoor_random *random, spoor_contig *contig,
                             spoor_error *error)
{
    int64_t *positions = NULL;
    size_t count = 0;
    size_t capacity = 0;
    for (int64_t base = contig->start + (int64_t) (spoor_random_exponential(random) / rate);
         base <= contig->end; base += 1 + (int64_t) (spoor_random_exponential(random) / rate)) {
        if (!SPOOR_RESERVE(positions, capacity, count + 1)) {
            free(positions);
            return spoor_no_memory(error);
        }
        positions[count] = base;
        count += spoor_mask_contains(&contig->callable, base);
    }
    const int status = spoor_contig_reserve(contig, contig->num_sites + count, error);
    spoor_panel *panel = &contig->panels[0];
    size_t snps = contig->num_sites;
    contig->num_sites += status == SPOOR_OK ? count : 0;
    for (size_t site = contig->num_sites; status == SPOOR_OK && count > 0;) {
        const bool is_snp = snps > 0 && contig->position[snps - 1] > positions[count - 1];
        site--;
        contig->position[site] = is_snp ? contig->position[--snps] : positions[--count];
        contig->flags[site] = is_snp ? contig->flags[snps] : SPOOR_SITE_POLARISED;
        for (size_t word = 0; word < panel->words_per_site; word++) {
            const uint64_t all =
                spoor_last_word_mask(SPOOR_MIN(panel->num_haplotypes - 64 * word, 64));
            spoor_derived_row(panel, site)[word] =
                is_snp ? spoor_derived_row(panel, snps)[word] : all;
            if (panel->missing != NULL) {
                spoor_missing_row(panel, site)[word] =
                    is_snp ? spoor_missing_row(panel, snps)[word] : 0;
            }
        }
    }
    free(positions);
    spoor_contig_recount(contig);
    return status;
}

/* A sample of mixed ploidy, as on an X chromosome, is simulated as haploids and then grouped. */
static int group_like(const spoor_panel *real, spoor_panel *panel, spoor_error *error)
{
    if (!SPOOR_RESIZE(panel->first_haplotype, (size_t) real->num_individuals + 1)) {
        return spoor_no_memory(error);
    }
    memcpy(panel->first_haplotype, real->first_haplotype,
           ((size_t) real->num_individuals + 1) * sizeof(*real->first_haplotype));
    panel->num_individuals = real->num_individuals;
    panel->ploidy = real->ploidy;
    return SPOOR_OK;
}

/* Make a simulated contig look as the real one does to a method. */
static int disguise(const spoor_sample *sample, const spoor_contig *real, spoor_stretch stretch,
                    spoor_random *random, spoor_contig *contig, spoor_error *error)
{
    spoor_degradation degradation = spoor_degradation_like(real);
    degradation.unpolarised_share = real->polarised ? sample->unpolarised_share : 0;
    const bool is_mixed = real->panels[0].ploidy == 0 && !real->counts_only;
    int status = is_mixed ? group_like(real->panels, contig->panels, error) : SPOOR_OK;
    status = status ? status : spoor_degrade(&degradation, random, contig, error);
    if (status == SPOOR_OK && sample->substitution_rate > 0) {
        status = add_substitutions(sample->substitution_rate, random, contig, error);
    }
    if (!(real->holds & SPOOR_HAPLOTYPES)) {
        spoor_contig_drop_haplotypes(contig);
    }
    contig->has_map = real->has_map;
    contig->counts_only = real->counts_only;
    if (status == SPOOR_OK && !copy_map(&real->map, stretch, &contig->map)) {
        status = spoor_no_memory(error);
    }
    return status ? status : spoor_contig_finish(contig, error);
}

int spoor_mimic(const spoor_neutral_model *model, const spoor_sample *sample, spoor_stretch stretch,
                const spoor_selection *selection, spoor_simulator *simulator, spoor_random *random,
                spoor_contig *contig_out, spoor_outcome *outcome_out, spoor_error *error)
{
    spoor_panel panel;
    const spoor_contig real = spoor_sample_slice(sample, stretch, &panel);
    const spoor_b_track *track = sample->b_map ? spoor_b_map_find(sample->b_map, real.name) : NULL;
    const spoor_sample_set set = {.deme = model->deme,
                                  .num_haplotypes = panel.num_haplotypes,
                                  .time = spoor_deme_end(&model->history.demes[model->deme])};
    spoor_map map = {0};
    spoor_scenario scenario = spoor_scenario_default(&model->history, &set, 1, stretch.end);
    scenario.name = real.name;
    scenario.start = stretch.start;
    scenario.engine = SPOOR_ENGINE_SMC;
    scenario.ploidy = SPOOR_MAX(panel.ploidy, 1);
    scenario.mutation_rate = model->mutation_rate;
    if (selection != NULL) {
        scenario.selection = *selection;
        scenario.selection.position = (double) stretch.focus;
        scenario.selection.deme = model->deme;
    }
    *contig_out = (spoor_contig){0};
    int status = SPOOR_OK;
    if (draw_true_map(model, sample, stretch, track, random, &map)) {
        scenario.recombination_rate = map.rate;
        scenario.map = map.count > 0 ? &map : NULL;
        status = spoor_simulate(simulator, &scenario, random, contig_out, outcome_out, error);
    } else {
        status = spoor_no_memory(error);
    }
    spoor_map_free(&map);
    if (status == SPOOR_OK && track != NULL) {
        thin_sites(track, random, contig_out);
    }
    return status ? status : disguise(sample, &real, stretch, random, contig_out, error);
}
