#include "infer/null/history.h"

#include <stdlib.h>

#include "base/numeric.h"
#include "io/demes.h"
#include "model/serialise.h"
#include "run/replicates.h"
#include "sim/fit/joint.h"
#include "sim/fit/misfit.h"
#include "sim/fit/sizes.h"

enum {
    NUM_SIZE_HISTORIES = 56,
    NULL_SIZE_HISTORIES = 20,
    MOST_CANDIDATES = NUM_SIZE_HISTORIES + 12,
    PIECE_WINDOWS = 100,
    MOST_OBSERVED_WINDOWS = 20000,
    NUM_ROUNDS = 6,
};

/* The field narrows as the trials lengthen. The first two only find the rate of recombination. */
typedef struct {
    size_t candidates;
    size_t windows;
} round_size;

static const round_size full_rounds[NUM_ROUNDS] = {{1, 100},  {1, 300},  {MOST_CANDIDATES, 200},
                                                   {20, 500}, {8, 1200}, {3, 2400}};
static const round_size null_rounds[NUM_ROUNDS] = {{1, 100}, {1, 200}, {MOST_CANDIDATES, 100},
                                                   {8, 300}, {3, 800}, {1, 1200}};

typedef struct {
    spoor_neutral_model model;
    const char *description;
    bool structured;
    spoor_summary summary;
    double misfit;
} candidate;

typedef struct {
    const spoor_sample *sample;
    const spoor_fit_settings *settings;
    spoor_summary observed;
    candidate candidates[MOST_CANDIDATES];
    size_t num_candidates;
    /* The trial under way: so many summaries, of so many windows, for each leading candidate. */
    spoor_summary_sums sums[MOST_CANDIDATES * SPOOR_FIT_REPLICATES];
    size_t replicates, windows;
    uint64_t round;
} contest;

static bool summarise_sample(const spoor_sample *sample, spoor_random *random,
                             spoor_summary_sums *sums)
{
    const int64_t bases = sample->bases_before[sample->num_contigs];
    const bool whole = bases <= MOST_OBSERVED_WINDOWS * sample->window;
    const double wanted = (double) SPOOR_MIN(bases, MOST_OBSERVED_WINDOWS * sample->window);
    bool added = true;
    for (size_t index = 0; added && sums->bases < wanted; index++) {
        spoor_panel panels[SPOOR_MOST_COMPARED];
        const spoor_contig contig =
            whole ? sample->contigs[index]
                  : spoor_sample_slice(sample, spoor_sample_draw(sample, PIECE_WINDOWS, random),
                                       panels);
        added = spoor_summary_add(sums, sample, &contig);
    }
    return added;
}

static int summarise_model(void *context, spoor_simulation *own, spoor_error *error)
{
    contest *self = context;
    const spoor_neutral_model *model = &self->candidates[own->index / self->replicates].model;
    spoor_summary_sums *sums = &self->sums[own->index];
    int status = SPOOR_OK;
    const double wanted = (double) self->windows * (double) self->sample->window;
    while (status == SPOOR_OK && sums->bases < 0.9 * wanted) {
        const spoor_stretch stretch = spoor_sample_draw(self->sample, PIECE_WINDOWS, &own->random);
        status = spoor_simulate_matched(model, self->sample, stretch, NULL, own->simulator,
                                        &own->random, &own->contig, NULL, error);
        if (status == SPOOR_OK && !spoor_summary_add(sums, self->sample, &own->contig)) {
            status = spoor_no_memory(error);
        }
        spoor_contig_free(&own->contig);
    }
    return status;
}

/* Simulate the leading candidates, leaving each one's summary and, if asked, those of the parts.
 */
static int run_trial(contest *self, size_t leaders, size_t windows, spoor_summary *parts_out,
                     spoor_error *error)
{
    self->round++;
    self->replicates = SPOOR_CLAMP(windows / PIECE_WINDOWS, 1, SPOOR_FIT_REPLICATES);
    self->windows = windows / self->replicates;
    int status =
        spoor_replicates_run((spoor_replicates){leaders * self->replicates, self->settings->seed,
                                                summarise_model, self, self->round << 32},
                             error);
    for (size_t leader = 0; leader < leaders; leader++) {
        spoor_summary_sums whole = {0};
        for (size_t part = 0; part < self->replicates; part++) {
            spoor_summary_sums *sums = &self->sums[leader * self->replicates + part];
            if (status == SPOOR_OK && !spoor_summary_merge(&whole, sums)) {
                status = spoor_no_memory(error);
            }
            if (parts_out != NULL) {
                parts_out[part] = spoor_summarise(sums);
            }
            spoor_summary_free(sums);
        }
        self->candidates[leader].summary = spoor_summarise(&whole);
        spoor_summary_free(&whole);
    }
    return status;
}

/* Stretch a history so that it gives `factor` times the diversity. */
static int rescale(spoor_neutral_model *model, double factor, spoor_error *error)
{
    spoor_demography scaled = {0};
    const int status =
        spoor_demography_scale(&model->history, factor, factor, 1 / factor, &scaled, error);
    spoor_demography_free(&model->history);
    model->history = scaled;
    model->recombination_factor /= factor;
    return status;
}

/* Leave out enough of each class of SNPs to give the sample's spectrum, and none of the class that
 * it has most of. Returns the factor by which that changes the density of SNPs. */
static double tune_ascertainment(const spoor_summary *observed, const spoor_summary *simulated,
                                 double *unascertained)
{
    double kept[SPOOR_SPECTRUM_BINS];
    double most = 0;
    for (size_t bin = 0; bin < SPOOR_SPECTRUM_BINS; bin++) {
        const double ratio = observed->spectrum[bin] / simulated->spectrum[bin];
        kept[bin] = (1 - unascertained[bin]) * (isnan(observed->spectrum[bin]) ? 0
                                                : isnan(ratio)                 ? 1
                                                                               : ratio);
        most = fmax(most, kept[bin]);
    }
    for (size_t bin = 0; most > 0 && bin < SPOOR_SPECTRUM_BINS; bin++) {
        unascertained[bin] = 1 - kept[bin] / most;
    }
    return most > 0 ? 1 / most : 1;
}

static double add_variance(double spread, double variance, double most)
{
    return sqrt(SPOOR_CLAMP(spread * spread + variance, 0, most));
}

static void tune_roughness(const contest *self, const spoor_summary *simulated,
                           spoor_roughness *roughness)
{
    /* Patches of low recombination imitate sweeps. LD varies about half as much as the rate. */
    const double patchiness =
        spoor_misfit_excess_variance(self->observed.linkage, simulated->linkage);
    /* A null's earlier rounds are too short to show it, and the last must mend the mean rate. */
    if (!self->settings->for_null || self->round == NUM_ROUNDS - 1) {
        roughness->rate_spread = add_variance(roughness->rate_spread, 4 * patchiness, 2);
    }
    if (!self->settings->for_null) {
        return;
    }
    /* Where rates are seen to vary, most species have hotspots too. A map would show them. */
    roughness->hotspot_share =
        self->sample->contigs[0].has_map ? 0 : fmin(roughness->rate_spread, 0.7);
    /* Mutation and size cannot be told apart, so they share the variance, unless SNPs were chosen.
     */
    const double excess =
        spoor_misfit_excess_variance(self->observed.diversity, simulated->diversity);
    const double by_size = self->settings->is_ascertained ? 0 : 0.5;
    roughness->size_spread = add_variance(roughness->size_spread, by_size * excess, 1);
    roughness->mutation_spread =
        add_variance(roughness->mutation_spread, (1 - by_size) * excess, 1);
}

/* Move a candidate's diversity and recombination towards the sample's. */
static int tune(const contest *self, candidate *entry, spoor_error *error)
{
    const spoor_summary *simulated = &entry->summary;
    spoor_neutral_model *model = &entry->model;
    const double kept =
        self->settings->is_ascertained
            ? tune_ascertainment(&self->observed, simulated, model->departures.unascertained)
            : 1;
    const double shortfall =
        SPOOR_CLAMP(self->observed.snp_density / (kept * simulated->snp_density), 1e-4, 1e4);
    const spoor_data_kind kind = self->sample->contigs->data.kind;
    const bool lacks_ld = kind == SPOOR_POOLED_READS && !self->settings->knows_recombination;
    const double more = lacks_ld
                            ? spoor_misfit_recombination_by_diversity(&self->observed, simulated)
                            : spoor_misfit_recombination(&self->observed, simulated);
    model->recombination_factor *= more;
    if (more > 0.5 && more < 2 && self->round > 3) {
        tune_roughness(self, simulated, &model->departures.roughness);
    }
    int status = SPOOR_OK;
    if (spoor_biology_states_history(self->settings->biology)) {
        model->mutation_rate *= shortfall;
    } else if (self->sample->contigs[0].num_panels == 1 || self->settings->is_ascertained) {
        /* A joint history has the diversity already, and no growth to give the rare SNPs. */
        status = rescale(model, shortfall, error);
    }
    /* Beyond a hundredfold either way, LD no longer tells one rate from another. Diversity, and
     * the LD of shallow reads, fail sooner. */
    const double equal_rates = model->mutation_rate / fmax(self->sample->recombination_rate, 1e-20);
    model->recombination_factor = SPOOR_CLAMP(model->recombination_factor, equal_rates / 1000,
                                              equal_rates * (lacks_ld                    ? 4
                                                             : kind == SPOOR_LIKELIHOODS ? 10
                                                                                         : 100));
    return status;
}

static int compare_misfit(const void *first, const void *second)
{
    const double difference =
        ((const candidate *) first)->misfit - ((const candidate *) second)->misfit;
    return SPOOR_COMPARE(difference, 0);
}

/* What the first candidate has learned of recombination and ascertainment serves them all. */
static int share_tuning(contest *self, double rescaled, spoor_error *error)
{
    const spoor_neutral_model *first = &self->candidates[0].model;
    int status = SPOOR_OK;
    for (size_t other = 1; status == SPOOR_OK && other < self->num_candidates; other++) {
        spoor_neutral_model *model = &self->candidates[other].model;
        if (self->settings->is_ascertained) {
            status = rescale(model, rescaled, error);
            model->departures = first->departures;
        }
        model->recombination_factor = first->recombination_factor;
    }
    return status;
}

static double oldest_size(const spoor_neutral_model *model)
{
    return model->history.demes[0].epochs[0].end_size;
}

static int play_round(contest *self, size_t round, spoor_error *error)
{
    const round_size size = (self->settings->for_null ? null_rounds : full_rounds)[round];
    /* A large sample shows more in each window, and costs more. */
    const double thrift = sqrt(fmax(self->sample->contigs[0].panels[0].num_haplotypes / 500.0, 1));
    const size_t leaders = SPOOR_MIN(size.candidates, self->num_candidates);
    const double size_before = oldest_size(&self->candidates[0].model);
    int status = run_trial(
        self, leaders, (size_t) fmax((double) size.windows / thrift, PIECE_WINDOWS), NULL, error);
    for (size_t leader = 0; status == SPOOR_OK && leader < leaders; leader++) {
        candidate *entry = &self->candidates[leader];
        spoor_summary scaled = entry->summary;
        for (size_t quantile = 0; quantile < SPOOR_NUM_QUANTILES; quantile++) {
            scaled.diversity[quantile] *= self->observed.snp_density / scaled.snp_density;
        }
        spoor_misfit misfit = spoor_misfit_of(&self->observed, &scaled);
        /* Until each has had its own rate tuned, LD is no fair test. */
        misfit.ld *= round < 3 ? 0.6 : 1;
        misfit.homozygosity *= round < 3 ? 0.5 : 1;
        entry->misfit = spoor_misfit_total(misfit);
        status = tune(self, entry, error);
    }
    if (status == SPOOR_OK && round < 2) {
        status = share_tuning(self, oldest_size(&self->candidates[0].model) / size_before, error);
    }
    qsort(self->candidates, leaders, sizeof(candidate), compare_misfit);
    return status;
}

static spoor_neutral_model *enter(contest *self, const char *description, bool structured)
{
    candidate *entry = &self->candidates[self->num_candidates++];
    const double mutation_rate = spoor_biology_mutation_rate(self->settings->biology);
    *entry = (candidate){{.mutation_rate = mutation_rate,
                          .recombination_factor = 1,
                          .departures.errors = self->settings->errors},
                         description,
                         structured};
    return &entry->model;
}

static void set_deme(spoor_neutral_model *model, size_t panel, size_t deme)
{
    if (panel == 0) {
        model->deme = (uint32_t) deme;
    } else {
        model->other_demes[panel - 1] = (uint16_t) deme;
    }
}

static int enter_joint(contest *self, spoor_error *error)
{
    const spoor_contig *contig = &self->sample->contigs[0];
    spoor_arena arena = {0};
    const spoor_distances distances = spoor_distances_of(self->sample, &arena);
    const bool suits_tree = !arena.failed && spoor_distances_suit_a_tree(&distances, &arena);
    int status = arena.failed ? spoor_no_memory(error) : SPOOR_OK;
    for (int shape = 0; status == SPOOR_OK && shape < SPOOR_NUM_JOINT_SHAPES &&
                        (suits_tree || self->num_candidates == 0);
         shape++) {
        spoor_neutral_model *model = enter(self, spoor_joint_descriptions[shape], false);
        status = spoor_fit_joint((spoor_joint_shape) shape, &distances, contig->panels,
                                 model->mutation_rate, &model->history, error);
        for (size_t panel = 0; panel < contig->num_panels; panel++) {
            set_deme(model, panel, model->history.num_demes - 1 - panel);
        }
        self->num_candidates -= status == SPOOR_OK && model->history.num_demes == 0;
    }
    spoor_arena_free(&arena);
    return status;
}

static int enter_stated(contest *self, spoor_error *error)
{
    const spoor_biology_settings *biology = self->settings->biology;
    const spoor_demography *stated = biology->demes.content;
    spoor_neutral_model *model = enter(self, "as stated", false);
    if (stated == NULL) {
        return spoor_demography_constant(biology->ne, &model->history, error);
    }
    const char *name = self->sample->contigs[0].panels[0].name;
    int64_t deme = name != NULL ? spoor_demography_find(stated, name) : -1;
    size_t living = 0;
    for (size_t index = 0; index < stated->num_demes; index++) {
        if (spoor_deme_end(&stated->demes[index]) == 0) {
            model->deme = (uint32_t) index;
            living++;
        }
    }
    if (deme < 0 && living != 1) {
        return spoor_fail(error, SPOOR_ERR_DATA,
                          "%s has %zu demes at the present, and none is named %s; name the "
                          "population after its deme with --pops and --pop",
                          biology->demes.path, living, name != NULL ? name : "by the input");
    }
    model->deme = deme >= 0 ? (uint32_t) deme : model->deme;
    const spoor_contig *contig = &self->sample->contigs[0];
    for (size_t panel = 1; panel < contig->num_panels; panel++) {
        set_deme(model, panel, (size_t) spoor_demography_find(stated, contig->panels[panel].name));
    }
    return spoor_demography_scale(stated, 1, 1, 1, &model->history, error);
}

/* Two demes that parted `age` generations ago, and a sample drawn from both. */
static bool pool_two_demes(double size, double age, spoor_neutral_model *model)
{
    spoor_epoch older = {INFINITY, age, size, size};
    spoor_epoch apart = {age, 1, size, size};
    spoor_epoch together = {1, 0, 100 * size, 100 * size};
    spoor_ancestor root = {0, 1};
    spoor_ancestor both[] = {{1, 0.5}, {2, 0.5}};
    const spoor_deme demes[] = {{"ancestors", NULL, &older, 1},
                                {"first", NULL, &apart, 1, &root, 1},
                                {"second", NULL, &apart, 1, &root, 1},
                                {"sample", NULL, &together, 1, both, 2}};
    bool added = true;
    for (size_t deme = 0; added && deme < SPOOR_COUNT(demes); deme++) {
        added = spoor_demography_add_deme(&model->history, demes[deme]);
    }
    model->deme = 3;
    return added;
}

/* Chosen SNPs say nothing of history by their spectrum, so LD must choose among a few shapes. */
static int enter_shapes(contest *self, double size, spoor_error *error)
{
    /* The size since, and in, a bottleneck; when it ended and began, in N generations. */
    static const double shapes[][4] = {{1, 1, 0.05, 0.2},        {3, 0.4, 0.03, 0.2},
                                       {2, 0.25, 0.05, 0.3},     {1, 0.05, 0.02, 0.05},
                                       {0.3, 0.5, 0.02, 0.1},    {0.1, 0.3, 0.005, 0.03},
                                       {0.02, 0.2, 0.002, 0.02}, {0.1, 0.1, 0.02, 0.05}};
    int status = SPOOR_OK;
    for (size_t index = 0; status == SPOOR_OK && index < SPOOR_COUNT(shapes); index++) {
        const double *shape = shapes[index];
        status = spoor_demography_piecewise(
            (double[]){0, shape[2] * size, shape[3] * size},
            (double[]){shape[0] * size, shape[1] * size, size}, 3,
            &enter(self, "one population, with SNPs chosen by their frequency", false)->history,
            error);
    }
    return status;
}

static int enter_sizes(contest *self, spoor_error *error)
{
    static const double merger_rates[] = {15, 50};
    const size_t count = self->settings->for_null ? NULL_SIZE_HISTORIES : NUM_SIZE_HISTORIES;
    spoor_demography histories[NUM_SIZE_HISTORIES] = {0};
    spoor_random random = spoor_random_stream(self->settings->seed, 1);
    spoor_sfs sfs = {0};
    int status = spoor_sample_sfs(self->sample, &sfs, error);
    status = status ? status
                    : spoor_fit_sizes(&sfs, &self->observed,
                                      spoor_biology_mutation_rate(self->settings->biology), &random,
                                      count, histories, error);
    spoor_sfs_free(&sfs);
    for (size_t shape = 0; shape < count; shape++) {
        enter(self, "one population that changed in size", false)->history = histories[shape];
    }
    for (size_t index = 0;
         status == SPOOR_OK && self->settings->for_null && index < SPOOR_COUNT(merger_rates);
         index++) {
        spoor_neutral_model *model = enter(self, "one population with multiple mergers", true);
        model->departures.merger_rate = merger_rates[index];
        status = spoor_demography_scale(&histories[0], 1, 1, 1, &model->history, error);
    }
    return status;
}

static int enter_fitted(contest *self, spoor_error *error)
{
    enum {
        NUM_ISLANDS = 4
    };
    static const double migrants[] = {0.4, 0.8, 1.5, 4}; /* 4Nm */
    static const double ages[] = {0.1, 0.2, 0.4, 0.8};   /* In 2N generations. */
    const double mutation_rate = spoor_biology_mutation_rate(self->settings->biology);
    const double size =
        fmax(self->observed.diversity[SPOOR_NUM_QUANTILES / 2], self->observed.snp_density / 10) /
        (4 * mutation_rate);
    int status =
        self->settings->is_ascertained ? enter_shapes(self, size, error) : enter_sizes(self, error);
    for (size_t index = 0; status == SPOOR_OK && index < SPOOR_COUNT(migrants); index++) {
        const double each = size / NUM_ISLANDS;
        status =
            spoor_demography_islands(NUM_ISLANDS, each, fmin(migrants[index] / (4 * each), 0.5),
                                     &enter(self, "one of four islands", true)->history, error);
        const double parted = size / (1 + ages[index] / 2);
        if (!pool_two_demes(parted, 2 + 2 * parted * ages[index],
                            enter(self, "a pooled sample of two populations", true))) {
            status = spoor_no_memory(error);
        }
    }
    return status;
}

/* A stated map or rate fixes the scale of time better than the usual rate of mutation does. */
static int trust_recombination(spoor_neutral_model *model, spoor_error *error)
{
    const double factor = model->recombination_factor;
    model->mutation_rate /= factor;
    return rescale(model, factor, error);
}

static int copy_model(const spoor_neutral_model *model, spoor_neutral_model *copy_out,
                      spoor_error *error)
{
    *copy_out = *model;
    copy_out->history = (spoor_demography){0};
    return spoor_demography_scale(&model->history, 1, 1, 1, &copy_out->history, error);
}

static int hold_contest(contest *self, spoor_history_fit *fit, spoor_error *error)
{
    const spoor_fit_settings *settings = self->settings;
    int status = SPOOR_OK;
    for (size_t round = 0; status == SPOOR_OK && round < NUM_ROUNDS; round++) {
        spoor_log_progress(settings->log, "fitting a history", round, NUM_ROUNDS);
        status = play_round(self, round, error);
    }
    /* The density of chosen SNPs is no rate of mutation, whatever was stated. */
    const bool rescaled =
        (settings->is_ascertained ||
         (settings->knows_recombination && isnan(settings->biology->mutation_rate))) &&
        !spoor_biology_states_history(settings->biology) && self->sample->recombination_rate > 0;
    size_t plain = 0;
    while (self->candidates[plain].structured) {
        plain++;
    }
    if (status == SPOOR_OK && rescaled) {
        status = trust_recombination(&self->candidates[0].model, error);
        status = status || plain == 0 ? status
                                      : trust_recombination(&self->candidates[plain].model, error);
    }
    status = status ? status
                    : run_trial(self, 1, (size_t) SPOOR_FIT_REPLICATES * PIECE_WINDOWS,
                                fit->replicates, error);
    status = status ? status : copy_model(&self->candidates[0].model, &fit->model, error);
    status =
        status ? status : copy_model(&self->candidates[plain].model, &fit->unstructured, error);
    fit->description = self->candidates[0].description;
    fit->observed = self->observed;
    fit->simulated = self->candidates[0].summary;
    fit->misfit = spoor_misfit_fault(spoor_misfit_of(&fit->observed, &fit->simulated));
    return status;
}

typedef struct {
    const spoor_sample *sample;
    const spoor_fit_settings *settings;
    spoor_history_fit *fit;
} fitting;

static int fit_history(void *context, spoor_error *error)
{
    const fitting *job = context;
    contest *self = calloc(1, sizeof(*self));
    spoor_summary_sums sums = {0};
    spoor_random random = spoor_random_stream(job->settings->seed, 0);
    int status = SPOOR_OK;
    if (self == NULL || !summarise_sample(job->sample, &random, &sums)) {
        status = spoor_no_memory(error);
    } else {
        self->sample = job->sample;
        self->settings = job->settings;
        self->observed = spoor_summarise(&sums);
        status = spoor_biology_states_history(job->settings->biology) ? enter_stated(self, error)
                 : job->sample->contigs[0].num_panels > 1             ? enter_joint(self, error)
                                                                      : enter_fitted(self, error);
        status = status ? status : hold_contest(self, job->fit, error);
    }
    for (size_t index = 0; self != NULL && index < self->num_candidates; index++) {
        spoor_demography_free(&self->candidates[index].model.history);
    }
    spoor_summary_free(&sums);
    free(self);
    return status;
}

static void carry_model(spoor_neutral_model *model, spoor_parcel *parcel)
{
    spoor_demography_carry(&model->history, parcel);
    spoor_parcel_carry(parcel, &model->deme, sizeof(model->deme));
    spoor_parcel_carry(parcel, model->other_demes, sizeof(model->other_demes));
    spoor_parcel_carry(parcel, &model->mutation_rate, sizeof(double));
    spoor_parcel_carry(parcel, &model->recombination_factor, sizeof(double));
    spoor_parcel_carry(parcel, &model->departures, sizeof(model->departures));
}

static void carry_fit(void *context, spoor_parcel *parcel)
{
    spoor_history_fit *fit = ((const fitting *) context)->fit;
    carry_model(&fit->model, parcel);
    carry_model(&fit->unstructured, parcel);
    spoor_parcel_carry_string(parcel, &fit->description, &fit->model.history.arena);
    spoor_parcel_carry_string(parcel, &fit->misfit, &fit->model.history.arena);
    spoor_parcel_carry(parcel, &fit->observed, sizeof(fit->observed));
    spoor_parcel_carry(parcel, &fit->simulated, sizeof(fit->simulated));
    spoor_parcel_carry(parcel, fit->replicates, sizeof(fit->replicates));
}

int spoor_fit_history(const spoor_sample *sample, const spoor_fit_settings *settings,
                      spoor_history_fit *fit_out, spoor_error *error)
{
    const spoor_biology_settings *biology = settings->biology;
    *fit_out = (spoor_history_fit){.is_ascertained = settings->is_ascertained};
    if (!settings->knows_recombination && !spoor_biology_states_history(biology)) {
        fit_out->assumed = settings->is_ascertained        ? "--recombination-rate"
                           : isnan(biology->mutation_rate) ? "--mutation-rate"
                                                           : NULL;
    }
    return spoor_step_share(settings->steps, "history", settings->number, fit_history, carry_fit,
                            &(fitting){sample, settings, fit_out}, error);
}

void spoor_history_fit_free(spoor_history_fit *fit)
{
    spoor_demography_free(&fit->model.history);
    spoor_demography_free(&fit->unstructured.history);
}

void spoor_fit_print(const spoor_history_fit *fit, const spoor_sample *sample, spoor_text *text)
{
    const spoor_neutral_model *model = &fit->model;
    spoor_text description = {0};
    spoor_text_printf(&description,
                      "A neutral model: %s. Sampled from %s, with mutation rate %.3g and mean "
                      "recombination rate %.3g per bp per generation.",
                      fit->description,
                      sample->contigs[0].num_panels > 1 ? "each population's deme"
                                                        : model->history.demes[model->deme].name,
                      model->mutation_rate,
                      model->recombination_factor * sample->recombination_rate);
    if (fit->assumed != NULL) {
        spoor_text_printf(&description, " Its sizes and times assume that %s.", fit->assumed);
    }
    spoor_demography described = model->history;
    described.description = description.data;
    spoor_demes_print(&described, text);
    text->failed |= description.failed;
    spoor_text_free(&description);
}
