#include "infer/strength/simulated_snp.h"

#include "arg/nearby.h"
#include "base/order.h"
#include "sim/fit/matched.h"

/* True local rates may differ from the stated ones by up to this in their logarithm, a factor of
 * 1.5. More widens every interval, and less trusts maps and mutation rates further. */
#define RATE_DOUBT 0.4

/* A selected site that comes out unpolarised or uncalled is simulated again, so often at most. */
enum {
    MOST_TRIES = 10
};

/* The simulator wants the modern haplotypes first. So give the sample a set for each age, and its
 * panel the missing calls in that order. Returns the ages; check the arena. */
static double *order_by_age(const spoor_arg_request *request, uint32_t deme, spoor_sample *sample,
                            spoor_arena *arena)
{
    spoor_panel *panel = sample->contigs->panels;
    const size_t count = panel->num_haplotypes, num_sites = sample->contigs->num_sites;
    spoor_keyed_row *order = SPOOR_NEW(arena, spoor_keyed_row, 2 * count);
    spoor_sample_set *sets = SPOOR_NEW(arena, spoor_sample_set, count);
    double *ages = SPOOR_NEW(arena, double, count);
    if (arena->failed) {
        return NULL;
    }
    for (size_t haplotype = 0; request->ages != NULL && haplotype < count; haplotype++) {
        order[haplotype] =
            (spoor_keyed_row){spoor_real_key(request->ages[haplotype]), (int32_t) haplotype};
    }
    spoor_order_rows(order, order + count, count);
    sample->sets = sets;
    for (size_t place = 0; place < count; place++) {
        const double age = ages[place] =
            request->ages != NULL ? request->ages[order[place].row] : 0;
        if (place == 0 || age > ages[place - 1]) {
            sets[sample->num_sets++] = (spoor_sample_set){
                panel->name, spoor_demography_ancestor_at(request->history, deme, age), 0, age};
        }
        sets[sample->num_sets - 1].num_haplotypes++;
    }
    if (sample->num_sets > 1 && panel->missing != NULL) {
        const spoor_panel real = *panel;
        panel->missing = SPOOR_NEW(arena, uint64_t, num_sites * panel->words_per_site);
        for (size_t site = 0; !arena->failed && site < num_sites; site++) {
            for (size_t place = 0; place < count; place++) {
                if (spoor_bit(spoor_missing_row(&real, site), (size_t) order[place].row)) {
                    spoor_set_bit(spoor_missing_row(panel, site), place);
                }
            }
        }
    }
    return ages;
}

static double draw_factor(spoor_random *random)
{
    return exp(RATE_DOUBT * (2 * spoor_random_uniform(random) - 1));
}

/* Leaves the selected site's index, or SPOOR_NO_SITE, in *site_out. */
static int simulate(const spoor_neutral_model *model, const spoor_sample *sample,
                    spoor_stretch stretch, const spoor_simulated_snp *snp, spoor_simulation *own,
                    size_t *site_out, spoor_error *error)
{
    spoor_selection selection = spoor_scenario_default(NULL, NULL, 0, 1).selection;
    spoor_trajectory trajectory = {0};
    selection.kind = SPOOR_SIM_SWEEP;
    selection.s = snp->epochs.s[0];
    selection.dominance = snp->dominance;
    selection.deme = model->deme;
    selection.final_frequency = snp->frequency;
    selection.carriers = snp->carriers;
    int status = SPOOR_OK;
    for (size_t epoch = 1; selection.trajectory == NULL && epoch < snp->epochs.count; epoch++) {
        if (snp->epochs.s[epoch] != selection.s) {
            selection.kind = SPOOR_SIM_TRAJECTORY;
            selection.trajectory = &trajectory;
            status = spoor_draw_epoch_trajectory(&model->history, selection, snp->epochs,
                                                 &own->random, &trajectory, error);
        }
    }
    spoor_contig_free(&own->contig);
    status = status ? status
                    : spoor_simulate_matched(model, sample, stretch, &selection, own->simulator,
                                             &own->random, &own->contig, &own->outcome, error);
    const size_t site = status || own->outcome.site < 0
                            ? SPOOR_NO_SITE
                            : spoor_site_at(&own->contig, own->outcome.position);
    *site_out = site != SPOOR_NO_SITE && own->contig.flags[site] & SPOOR_SITE_POLARISED
                    ? site
                    : SPOOR_NO_SITE;
    spoor_trajectory_free(&trajectory);
    return status;
}

int spoor_simulate_snp(const spoor_tree_source *real, const spoor_simulated_snp *snp,
                       spoor_simulation *simulation, spoor_allele_evidence *evidence_out,
                       spoor_error *error)
{
    const int64_t position = real->contig->position[snp->site];
    spoor_panel panel;
    spoor_contig near = *real->contig;
    near.num_panels = 1;
    near = spoor_contig_around(&near, position, position, real->reach, &panel);
    /* Tips are ordered by age, which would part individuals. */
    const bool keeps_pairs =
        evidence_out == NULL || (panel.phase_is_inferred && real->request.ages == NULL);
    panel.ploidy = keeps_pairs ? panel.ploidy : 1;
    const spoor_demography *history = real->request.history;
    spoor_neutral_model model = {*history, spoor_demography_sampled(history, panel.name),
                                 spoor_biology_mutation_rate(&real->request.settings->biology)};
    model.mutation_rate *= draw_factor(&simulation->random);
    model.recombination_factor = draw_factor(&simulation->random);

    spoor_arena arena = {0};
    spoor_sample sample = {&near, 1, .window = near.end - near.start + 1};
    /* Inference knows only the stated rates. */
    spoor_tree_source inferred = {&simulation->contig, real->request, real->reach};
    inferred.request.ages = order_by_age(&real->request, model.deme, &sample, &arena);
    int status =
        arena.failed || !spoor_sample_measure(&sample, &arena) ? spoor_no_memory(error) : SPOOR_OK;
    size_t site = SPOOR_NO_SITE;
    for (int tries = 0; status == SPOOR_OK && site == SPOOR_NO_SITE && tries < MOST_TRIES;
         tries++) {
        status = simulate(&model, &sample, (spoor_stretch){0, near.start, near.end, position}, snp,
                          simulation, &site, error);
    }
    simulation->outcome.site = site != SPOOR_NO_SITE ? (int64_t) site : -1;
    if (status == SPOOR_OK && site != SPOOR_NO_SITE && evidence_out != NULL) {
        inferred.request.seed = spoor_random_bits(&simulation->random);
        status = spoor_tree_source_evidence(&inferred, &site, 1, evidence_out, error);
    }
    spoor_arena_free(&arena);
    return status;
}
