#include "infer/polygenic/loci.h"

#include <stdlib.h>

#include "base/parallel.h"
#include "infer/polygenic/dfe_alleles.h"
#include "infer/strength/estimate.h"
#include "infer/strength/targets.h"

enum {
    DFE_SIMULATIONS = 1000 /* Of each kind, or one at each locus if those are more. */
};

typedef struct {
    spoor_allele_evidence evidence;
    spoor_trait_locus locus;
    spoor_past_frequency *past; /* By estimator, then time. */
    bool fits;
} snp;

/* Some SNPs of one contig. */
typedef struct {
    const spoor_trait_loci *all;
    const spoor_contig *contig;
    const spoor_strength_model *model;
    size_t *sites;
    snp *snps;
    size_t count;
} portion;

static int take_tree(void *context, size_t index, size_t offset, const spoor_local_tree *tree,
                     spoor_error *error)
{
    (void) offset;
    const portion *self = context;
    const spoor_panel *panel = self->contig->panels;
    const size_t site = self->sites[index];
    self->snps[index].locus.tip_contrast +=
        spoor_tip_contrast(tree, spoor_derived_row(panel, site), spoor_missing_row(panel, site));
    return spoor_add_site_tree(&self->snps[index].evidence, self->contig, site, tree, error);
}

/* Selection on any one SNP of a trait is weak, so the likelihood is needed only near 0. */
static int fit_parabola(const portion *self, snp *own, spoor_error *error)
{
    const double step = fmin(1 / (double) self->model->settings->cutoff, 0.01);
    spoor_likelihood likelihood;
    int status = spoor_likelihood_start(&likelihood, &self->model->chain, &own->evidence,
                                        SPOOR_POOLED, error);
    if (status == SPOOR_OK) {
        const double above = spoor_likelihood_at(&likelihood, &(spoor_coefficients){{step}});
        const double below = spoor_likelihood_at(&likelihood, &(spoor_coefficients){{-step}});
        own->locus.slope = (above - below) / (2 * step);
        own->locus.curvature = (above + below) / (2 * step * step);
        own->fits &= isfinite(above + below);
        status = likelihood.failed ? spoor_no_memory(error) : SPOOR_OK;
    }
    spoor_likelihood_free(&likelihood);
    return status;
}

static int finish_snp(void *context, size_t index, int worker, spoor_error *error)
{
    (void) worker;
    const portion *self = context;
    const spoor_trait_loci *grid = self->all;
    snp *own = &self->snps[index];
    const spoor_allele_tree *trees = own->evidence.trees;
    if (trees->derived.num_ancient + trees->ancestral.num_ancient > 0) {
        return spoor_fail(error, SPOOR_ERR_UNSUITED,
                          "the estimators take modern samples only; choose them with --pop");
    }
    const double share = 1 / (double) own->evidence.num_trees;
    for (size_t cell = 0; cell < SPOOR_NUM_ESTIMATORS * grid->num_times; cell++) {
        const size_t estimator = cell / grid->num_times, time = cell % grid->num_times;
        for (size_t tree = 0; tree < own->evidence.num_trees; tree++) {
            const spoor_past_frequency past = spoor_frequency_at(
                &trees[tree], (spoor_estimator) estimator, grid->times, grid->num_times, time);
            own->past[cell].frequency += share * past.frequency;
            own->past[cell].variance += share * past.variance;
        }
        if (time % SPOOR_POINTS_PER_INTERVAL == 0) {
            own->locus.frequency[estimator][time / SPOOR_POINTS_PER_INTERVAL] =
                own->past[cell].frequency;
        }
    }
    own->locus.tip_contrast *= share;
    own->fits = spoor_carriers_form_clade(&own->evidence);
    return fit_parabola(self, own, error);
}

static int read_snps(void *context, spoor_error *error)
{
    const portion *self = context;
    int status = spoor_tree_source_visit(self->model->source, self->sites, self->count, take_tree,
                                         context, error);
    status = status ? status : spoor_parallel_outer(self->count, finish_snp, NULL, context, error);
    for (size_t index = 0; index < self->count; index++) {
        spoor_allele_evidence_free(&self->snps[index].evidence);
    }
    return status;
}

static void carry_snps(void *context, spoor_parcel *parcel)
{
    const portion *self = context;
    for (snp *own = self->snps; own < self->snps + self->count; own++) {
        spoor_parcel_carry(parcel, &own->locus, sizeof(own->locus));
        spoor_parcel_carry(parcel, own->past,
                           SPOOR_NUM_ESTIMATORS * self->all->num_times * sizeof(*own->past));
        spoor_parcel_carry(parcel, &own->fits, sizeof(own->fits));
    }
}

static int add_locus(spoor_trait_loci *all, snp *own, spoor_gwas_match *match, spoor_error *error)
{
    if (!own->fits) {
        match->status = SPOOR_STATUS_MISFIT;
        return SPOOR_OK;
    }
    if (!SPOOR_RESERVE(all->loci, all->capacity, all->num_loci + 1)) {
        return spoor_no_memory(error);
    }
    own->locus.effect = match->effect;
    all->loci[all->num_loci++] = own->locus;
    for (size_t cell = 0; cell < SPOOR_NUM_ESTIMATORS * all->num_times; cell++) {
        const size_t estimator = cell / all->num_times, time = cell % all->num_times;
        all->score[estimator][time] += 2 * match->effect * own->past[cell].frequency;
        all->variance[estimator][time] +=
            4 * match->effect * match->effect * own->past[cell].variance;
    }
    return SPOOR_OK;
}

static int read_trees(spoor_trait_loci *all, portion some, const size_t *rows, size_t total,
                      spoor_error *error)
{
    const spoor_strength_settings settings = {all->settings->cutoff, .dominance = 0.5,
                                              .num_draws = all->settings->num_draws};
    spoor_strength_model model = {&settings};
    spoor_demography history = {0};
    spoor_tree_source source = {some.contig,
                                {&all->settings->inference, all->seed},
                                .shares_widely = true,
                                .steps = all->steps,
                                .number = all->contigs.count};
    int status = spoor_tree_source_settle_history(&source, &history, error);
    status = status ? status
                    : spoor_strength_model_prepare(&model, &source, some.sites, total, NULL, error);
    source.reach = spoor_usual_reach(some.contig);
    some.model = &model;
    if (status == SPOOR_OK && all->settings->fits_dfe) {
        status = spoor_dfe_add_alleles(&source, some.sites, total,
                                       (DFE_SIMULATIONS - 1) / all->gwas.count + 1, all->log,
                                       all->alleles, error);
    }
    for (size_t done = 0; status == SPOOR_OK && done < total;) {
        some.count = spoor_tree_source_portion(&source, some.sites, total - done);
        status = spoor_step_run(all->steps, (spoor_step_id){0, all->num_steps++}, read_snps,
                                carry_snps, &some, error);
        for (const size_t end = done + some.count; done < end; done++, some.sites++, some.snps++) {
            status = status ? status : add_locus(all, some.snps, &all->matches[rows[done]], error);
        }
        spoor_log_progress(all->log, "SNPs", done, total);
    }
    all->assumed_rate =
        fmax(all->assumed_rate, spoor_tree_source_note_assumptions(
                                    &source, source.request.history == &history, true, all->notes));
    if (model.inferred) {
        spoor_table_note(all->notes,
                         "inferred trees are biased towards neutrality: the p-values hold, "
                         "but the estimates are too near 0");
    }
    spoor_strength_model_free(&model);
    spoor_demography_free(&history);
    return status;
}

static int add_contig(spoor_trait_loci *all, const spoor_contig *contig, spoor_error *error)
{
    spoor_arena arena = {0};
    size_t *rows = NULL;
    size_t count = 0;
    int status = spoor_tree_source_admit(contig, error);
    status = status ? status
                    : spoor_gwas_match_contig(&all->gwas, contig, &all->settings->matching,
                                              all->matches, &arena, &rows, &count, error);
    const size_t cells = SPOOR_NUM_ESTIMATORS * all->num_times;
    const portion whole = {all, contig, NULL, SPOOR_NEW(&arena, size_t, count),
                           SPOOR_NEW(&arena, snp, count)};
    spoor_past_frequency *past = SPOOR_NEW(&arena, spoor_past_frequency, count * cells);
    const int64_t number = spoor_names_add(&all->contigs, contig->name);
    status = arena.failed || number < 0 ? spoor_no_memory(error) : status;
    for (size_t index = 0; status == SPOOR_OK && index < count; index++) {
        whole.sites[index] = all->matches[rows[index]].site;
        whole.snps[index].past = past + index * cells;
        whole.snps[index].locus.contig = number;
        whole.snps[index].locus.position = contig->position[whole.sites[index]];
    }
    status = status || count == 0 ? status : read_trees(all, whole, rows, count, error);
    spoor_arena_free(&arena);
    return status;
}

int spoor_trait_loci_gather(spoor_trait_loci *all, const spoor_input_settings *input,
                            spoor_error *error)
{
    const spoor_trait_settings *settings = all->settings;
    all->num_times = (size_t) settings->num_intervals * SPOOR_POINTS_PER_INTERVAL + 1;
    for (size_t time = 0; time < all->num_times; time++) {
        all->times[time] =
            (double) settings->cutoff * (double) time / (double) (all->num_times - 1);
    }
    all->matches = calloc(all->gwas.count + 1, sizeof(*all->matches));
    if (all->matches == NULL) {
        return spoor_no_memory(error);
    }
    spoor_population_reader reader;
    int status = spoor_population_reader_open(&reader, input, true, all->log, error);
    while (spoor_population_reader_next(&reader, &status, error)) {
        status = spoor_population_reader_phase(&reader, all->steps, error);
        status = status ? status : add_contig(all, &reader.contig, error);
    }
    return spoor_population_reader_close(&reader, status, error);
}

void spoor_trait_loci_free(spoor_trait_loci *all)
{
    spoor_gwas_free(&all->gwas);
    free(all->matches);
    free(all->loci);
    spoor_names_free(&all->contigs);
    for (int kind = 0; kind < SPOOR_NUM_DFE_KINDS; kind++) {
        free(all->alleles[kind].items);
    }
}
