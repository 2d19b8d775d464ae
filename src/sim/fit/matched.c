#include "sim/fit/matched.h"

#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"
#include "model/totals.h"
#include "phase/contig.h"
#include "sim/fit/mergers.h"
#include "sim/sequence.h"

size_t spoor_spectrum_bin(uint32_t minor_count)
{
    const int power = 31 - __builtin_clz(minor_count);
    const size_t bin = power == 0 ? 0 : 2 * (size_t) power - 1 + (minor_count >> (power - 1) & 1);
    return SPOOR_MIN(bin, SPOOR_SPECTRUM_BINS - 1);
}

uint32_t spoor_spectrum_bin_start(size_t bin)
{
    return bin == 0 ? 1 : (bin % 2 == 1 ? 2U : 3U) << (bin - 1) / 2;
}

/* The part of its map that covers a contig. */
static bool copy_map(const spoor_contig *real, spoor_map *copy_out)
{
    spoor_map_free(copy_out);
    copy_out->rate = real->map.rate;
    return spoor_map_add_part(copy_out, &real->map, (double) real->start, (double) real->end);
}

static void ascertain(const double *unascertained, spoor_random *random, spoor_contig *contig)
{
    size_t kept = 0;
    for (size_t site = 0; site < contig->num_sites; site++) {
        const spoor_count count = spoor_contig_count(contig, site);
        const double lost = unascertained[spoor_spectrum_bin(
            SPOOR_MIN(count.derived, count.called - count.derived))];
        if (lost > 0 && spoor_random_uniform(random) < lost) {
            continue;
        }
        if (kept++ != site) {
            spoor_contig_move_site(contig, site, kept - 1);
        }
    }
    contig->num_sites = kept;
}

/* Merge fixed differences in among the SNPs, at random callable bases. */
static int add_substitutions(double mean_rate, const spoor_landscape *landscape,
                             spoor_random *random, spoor_contig *contig, spoor_error *error)
{
    const double most = 2; /* Times the mean. */
    const double rate = most * mean_rate;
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
        count +=
            most * spoor_random_uniform(random) < spoor_landscape_at(landscape, base)->mutation &&
            spoor_mask_contains(&contig->callable, base);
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

/* 0 unless all its individuals have one ploidy. */
static uint32_t ploidy_of(const spoor_contig *contig)
{
    uint32_t ploidy = contig->panels[0].ploidy;
    for (size_t panel = 1; panel < contig->num_panels; panel++) {
        ploidy = contig->panels[panel].ploidy == ploidy ? ploidy : 0;
    }
    return ploidy;
}

/* Give a simulated contig the real one's mask, missing calls, errors, ascertainment, reads and map.
 */
static int add_flaws(const spoor_departures *departures, const spoor_landscape *landscape,
                     const spoor_sample *sample, const spoor_contig *whole,
                     const spoor_contig *real, spoor_random *random, spoor_contig *contig,
                     spoor_error *error)
{
    spoor_landscape_thin(landscape, random, contig);
    spoor_degradation degradation = spoor_degradation_like(real);
    degradation.errors = departures->errors;
    degradation.unpolarised_share = real->polarised ? sample->unpolarised_share : 0;
    const bool is_mixed = ploidy_of(real) == 0 && spoor_has_individuals(real->data.kind);
    int status = SPOOR_OK;
    for (size_t panel = 0; is_mixed && status == SPOOR_OK && panel < real->num_panels; panel++) {
        status = group_like(&real->panels[panel], &contig->panels[panel], error);
    }
    status = status ? status : spoor_degrade(&degradation, random, contig, error);
    if (status == SPOOR_OK) {
        ascertain(departures->unascertained, random, contig);
    }
    if (status == SPOOR_OK && sample->substitution_rate > 0 && contig->num_panels == 1) {
        status = add_substitutions(sample->substitution_rate, landscape, random, contig, error);
    }
    contig->data.kind = real->data.kind;
    if (status == SPOOR_OK && spoor_has_reads(real->data.kind)) {
        status = spoor_sequence_like(whole, contig->num_panels == 1 ? sample->prior : NULL, random,
                                     contig, error);
    }
    if (!(real->holds & SPOOR_HAPLOTYPES)) {
        spoor_contig_drop_haplotypes(contig);
    }
    contig->has_map = real->has_map;
    if (status == SPOOR_OK && !copy_map(real, &contig->map)) {
        status = spoor_no_memory(error);
    }
    status = status ? status : spoor_contig_finish(contig, error);
    if (status == SPOOR_OK && real->panels->phase_is_inferred && ploidy_of(real) == 2) {
        contig->panels->phased = false;
        status = spoor_contig_phase(contig, NULL, &(spoor_phase_account){0}, error);
    }
    return status;
}

int spoor_simulate_matched_over(const spoor_landscape *landscape, const spoor_neutral_model *model,
                                const spoor_sample *sample, spoor_stretch stretch,
                                const spoor_selection *selection, spoor_simulator *simulator,
                                spoor_random *random, spoor_contig *contig_out,
                                spoor_outcome *outcome_out, spoor_error *error)
{
    spoor_panel panels[SPOOR_MOST_COMPARED];
    spoor_sample_set sets[SPOOR_MOST_COMPARED];
    const spoor_contig real = spoor_sample_slice(sample, stretch, panels);
    for (size_t panel = 0; panel < real.num_panels; panel++) {
        const uint32_t deme = panel == 0 ? model->deme : model->other_demes[panel - 1];
        sets[panel] = (spoor_sample_set){NULL, deme, panels[panel].num_haplotypes,
                                         spoor_deme_end(&model->history.demes[deme])};
    }
    spoor_scenario scenario =
        spoor_scenario_default(&model->history, sets, real.num_panels, stretch.end);
    if (sample->sets != NULL) {
        scenario.samples = sample->sets;
        scenario.num_sample_sets = sample->num_sets;
        scenario.pooled = true;
    }
    scenario.name = real.name;
    scenario.start = stretch.start;
    const bool is_recurrent = selection != NULL && selection->kind == SPOOR_SIM_RECURRENT;
    scenario.engine = is_recurrent                 ? SPOOR_ENGINE_EXACT
                      : model->conversion_rate > 0 ? SPOOR_ENGINE_AUTO
                                                   : SPOOR_ENGINE_SMC;
    if (model->conversion_rate > 0) {
        scenario.conversion_rate = model->conversion_rate;
        scenario.conversion_tract = model->conversion_tract;
    }
    scenario.ploidy = SPOOR_MAX(ploidy_of(&real), 1);
    scenario.mutation_rate = model->mutation_rate * spoor_landscape_most_diversity(landscape);
    if (selection != NULL) {
        scenario.selection = *selection;
        scenario.selection.position = (double) stretch.focus;
        scenario.selection.deme = model->deme;
    }
    *contig_out = (spoor_contig){0};
    spoor_map map = {0};
    int status = spoor_landscape_map(landscape, &real.map, model->recombination_factor, true, &map)
                     ? SPOOR_OK
                     : spoor_no_memory(error);
    scenario.recombination_rate = map.rate;
    scenario.map = map.count > 0 ? &map : NULL;
    spoor_demography merging = {0};
    /* An allele's trajectory cannot be drawn through multiple mergers. */
    if (status == SPOOR_OK && model->departures.merger_rate > 0 && selection == NULL) {
        status = spoor_history_with_mergers(&model->history, model->deme,
                                            spoor_scenario_typical_size(&scenario),
                                            model->departures.merger_rate, random, &merging, error);
        scenario.demography = &merging;
    }
    status = status ? status
                    : spoor_simulate(simulator, &scenario, random, contig_out, outcome_out, error);
    spoor_demography_free(&merging);
    spoor_map_free(&map);
    return status ? status
                  : add_flaws(&model->departures, landscape, sample,
                              &sample->contigs[stretch.contig], &real, random, contig_out, error);
}

int spoor_simulate_matched(const spoor_neutral_model *model, const spoor_sample *sample,
                           spoor_stretch stretch, const spoor_selection *selection,
                           spoor_simulator *simulator, spoor_random *random,
                           spoor_contig *contig_out, spoor_outcome *outcome_out, spoor_error *error)
{
    *contig_out = (spoor_contig){0};
    spoor_arena arena = {0};
    spoor_landscape landscape = spoor_landscape_draw(&model->departures.roughness, stretch.start,
                                                     stretch.end, sample->window, random, &arena);
    if (arena.failed) {
        return spoor_no_memory(error);
    }
    const spoor_b_track *track =
        sample->b_map ? spoor_b_map_find(sample->b_map, sample->contigs[stretch.contig].name)
                      : NULL;
    if (track != NULL) {
        spoor_landscape_apply_b(&landscape, track);
    }
    const int status =
        spoor_simulate_matched_over(&landscape, model, sample, stretch, selection, simulator,
                                    random, contig_out, outcome_out, error);
    spoor_arena_free(&arena);
    return status;
}
