#include "infer/strength/bootstrap.h"

#include <stdlib.h>

#include "base/numeric.h"
#include "base/rounding.h"
#include "base/statistics.h"
#include "infer/strength/simulated_snp.h"
#include "trees/strength/fit.h"

enum {
    LEAST_BINS = 120, /* Fewer are faster, and blur the raw estimates of rare alleles. */
    LEAST_MODERN = 3, /* With fewer haplotypes, the ancient ones tell today's frequency too. */
    STEADY = 0,       /* The place of the first curve. That of an epoch is one more than its own. */
};

/* A quarter of the bins that single generations take. */
#define COARSENESS (M_PI / 4)

/* The likelihood bends over about this much of s times the haplotypes in the population, or times
 * the generations in view. */
#define UNIT_BY_SIZE 10
#define UNIT_BY_TIME 2

/* A sweep lasts about this over s. An allele that is younger than an epoch says nothing of it. */
#define SWEEP_DURATION 16

/* What makes a class is rounded to steps of these sizes in the logarithm. Finer steps make more
 * classes, which take longer; these keep a class within about the doubt that the rates have. */
#define ODDS_STEP 0.5
#define RATE_STEP 0.5
#define CALLABLE_STEP 0.2

typedef struct {
    double modern, ancient; /* Haplotypes. */
    double frequency;       /* Today. */
    double left, right;     /* The bp of data on either side. */
    double mutation_rate;   /* Times the callable share. */
    double recombination_rate;
    bool by_haplotypes;
    bool is_fixed; /* Its simulations are one copy short of that, and are read as if fixed. */
} class_key;

struct spoor_snp_class {
    class_key key;
    /* For one s at all times, which tests neutrality; then, if there are several epochs, for each
     * one's s while the others vary. */
    spoor_calibration_curve *curves;
    /* In their place if the key is by haplotypes. Sorted. */
    double *neutral_scores;
    size_t num_scores;
};

static void describe_sample(const spoor_tree_source *source, size_t site, class_key *key)
{
    const spoor_panel *panel = source->contig->panels;
    const uint64_t *missing = spoor_missing_row(panel, site);
    spoor_count today = {0};
    for (uint32_t haplotype = 0; haplotype < panel->num_haplotypes; haplotype++) {
        if (source->request.ages == NULL || source->request.ages[haplotype] == 0) {
            key->modern++;
            today.called += missing == NULL || !spoor_bit(missing, haplotype);
            today.derived += spoor_bit(spoor_derived_row(panel, site), haplotype);
        }
    }
    key->ancient = panel->num_haplotypes - key->modern;
    const bool enough = today.called >= LEAST_MODERN;
    const spoor_count count = enough ? today : panel->counts[site];
    const double size = enough ? key->modern : panel->num_haplotypes;
    const double odds = spoor_round_geometrically(
        count.derived / fmax(count.called - count.derived, 0.5), ODDS_STEP, 1);
    key->frequency = SPOOR_CLAMP(rint(size * odds / (1 + odds)), 2, size - 1) / size;
}

static class_key key_of(const spoor_tree_source *source, size_t site, bool by_haplotypes)
{
    const spoor_contig *contig = source->contig;
    const int64_t position = contig->position[site];
    const int64_t start = SPOOR_MAX(position - source->reach, contig->start);
    const int64_t end = SPOOR_MIN(position + source->reach, contig->end);
    const double length = (double) (end - start + 1);
    const double callable = (double) spoor_mask_bases(&contig->callable, start, end) / length;
    const double rate = (spoor_map_morgans(&contig->map, (double) end) -
                         spoor_map_morgans(&contig->map, (double) start)) /
                        length;
    const double mutation_rate = spoor_biology_mutation_rate(&source->request.settings->biology);
    const double least = length / 8 + 1;
    class_key key = {
        .left = spoor_round_geometrically(fmax((double) (position - start), least),
                                          SPOOR_REACH_STEP, 1000),
        .right = spoor_round_geometrically(fmax((double) (end - position), least), SPOOR_REACH_STEP,
                                           1000),
        .mutation_rate = mutation_rate * spoor_round_geometrically(callable, CALLABLE_STEP, 1),
        .recombination_rate =
            spoor_round_geometrically(fmax(rate, mutation_rate / 100), RATE_STEP, mutation_rate),
        .by_haplotypes = by_haplotypes,
        .is_fixed = !spoor_segregates(contig->panels[0].counts[site])};
    describe_sample(source, site, &key);
    return key;
}

static bool is_same(class_key one, class_key other)
{
    return one.modern == other.modern && one.ancient == other.ancient &&
           one.frequency == other.frequency && one.left == other.left && one.right == other.right &&
           one.mutation_rate == other.mutation_rate &&
           one.recombination_rate == other.recombination_rate &&
           one.by_haplotypes == other.by_haplotypes && one.is_fixed == other.is_fixed;
}

static const struct spoor_snp_class *find_class(const spoor_bootstrap *bootstrap, class_key key)
{
    for (size_t index = 0; index < bootstrap->num_classes; index++) {
        if (is_same(bootstrap->classes[index].key, key)) {
            return &bootstrap->classes[index];
        }
    }
    return NULL;
}

int spoor_bootstrap_start(spoor_bootstrap *bootstrap, spoor_chain_plan plan, size_t num_simulations,
                          double most_s, spoor_error *error)
{
    if (bootstrap->size > 0) {
        return SPOOR_OK;
    }
    bootstrap->num_simulations = num_simulations;
    bootstrap->most_s = most_s;
    bootstrap->size = spoor_chain_typical_size(&plan);
    plan.num_bins = (size_t) SPOOR_CLAMP(COARSENESS * sqrt(bootstrap->size), LEAST_BINS,
                                         SPOOR_MOST_FREQUENCIES);
    plan.single_steps = false;
    return spoor_chain_lay(&bootstrap->chain, &plan, error);
}

/* From the trees alone. NaN if there are none, or no trajectory fits them. */
static int estimate_raw(const spoor_bootstrap *bootstrap, const spoor_allele_evidence *evidence,
                        bool steady, spoor_coefficients *raw_out, spoor_error *error)
{
    const spoor_allele_evidence trees = {evidence->trees, evidence->num_trees,
                                         .count = evidence->count};
    const spoor_fit_plan plan = {bootstrap->most_s, .tied = steady};
    spoor_likelihood likelihood = {0};
    spoor_strength_fit fit = {NAN};
    const bool failed =
        trees.num_trees > 0 &&
        (spoor_likelihood_start(&likelihood, &bootstrap->chain, &trees, SPOOR_POOLED, error) ||
         spoor_strength_find(&likelihood, plan, &fit, error));
    for (size_t epoch = 0; epoch < bootstrap->chain.num_epochs; epoch++) {
        raw_out->s[epoch] = isfinite(fit.log_lr) ? fit.best.s[epoch] : NAN;
    }
    spoor_likelihood_free(&likelihood);
    return failed ? error->status : SPOOR_OK;
}

int spoor_bootstrap_measure(const spoor_bootstrap *bootstrap, const spoor_tree_source *source,
                            size_t site, const spoor_allele_evidence *evidence,
                            spoor_raw_estimate *steady_out, spoor_raw_estimate *by_epoch_out,
                            spoor_error *error)
{
    const spoor_calibration_curve *curves =
        find_class(bootstrap, key_of(source, site, false))->curves;
    const size_t num_epochs = bootstrap->chain.num_epochs;
    spoor_coefficients raw = {0};
    int status = estimate_raw(bootstrap, evidence, true, &raw, error);
    *steady_out = by_epoch_out[0] = (spoor_raw_estimate){&curves[STEADY], raw.s[0]};
    if (status == SPOOR_OK && num_epochs > 1) {
        status = estimate_raw(bootstrap, evidence, false, &raw, error);
        for (size_t epoch = 0; epoch < num_epochs; epoch++) {
            by_epoch_out[epoch] = (spoor_raw_estimate){&curves[epoch + 1], raw.s[epoch]};
        }
    }
    return status;
}

int spoor_bootstrap_test(const spoor_bootstrap *bootstrap, const spoor_tree_source *source,
                         const spoor_known_rates *rates, size_t site, double *p_value_out,
                         spoor_error *error)
{
    const struct spoor_snp_class *class = find_class(bootstrap, key_of(source, site, true));
    double score = NAN;
    const int status = spoor_snp_score(source->contig, site, class->key.is_fixed, source->reach,
                                       rates, &score, error);
    *p_value_out = spoor_score_p_value(class->neutral_scores, class->num_scores, score);
    return status;
}

/* The replicates for one of a class's curves. */
typedef struct {
    const spoor_bootstrap *all;
    const spoor_tree_source *real;
    const spoor_known_rates *rates; /* NULL unless it is by haplotypes. */
    size_t *members;                /* The class's sites. */
    double *raw;                    /* By replicate. */
    size_t num_members;
    struct spoor_snp_class class;
    size_t place; /* Of the curve. */
} stage;

static spoor_calibration_curve blank_curve(const spoor_bootstrap *all, double generations,
                                           double most_s)
{
    const double unit = fmax(UNIT_BY_SIZE / all->size, UNIT_BY_TIME / generations);
    return (spoor_calibration_curve){fmin(unit, most_s / 10), most_s};
}

static spoor_coefficients choose_truth(const stage *self, size_t index, spoor_random *random)
{
    const spoor_chain *chain = &self->all->chain;
    const size_t count = self->all->num_simulations;
    const double own =
        spoor_calibration_curve_true_s(&self->class.curves[self->place], index, count);
    spoor_coefficients truth = {0};
    for (size_t epoch = 0; epoch < chain->num_epochs; epoch++) {
        truth.s[epoch] = own;
        if (self->place != STEADY && self->place != epoch + 1) {
            const double start = chain->bounds[self->place - 1];
            const double most_s = epoch < self->place
                                      ? fmin(SWEEP_DURATION / start, self->all->most_s)
                                      : self->all->most_s;
            const spoor_calibration_curve range =
                blank_curve(self->all, chain->bounds[epoch + 1] - chain->bounds[epoch], most_s);
            truth.s[epoch] =
                spoor_calibration_curve_true_s(&range, spoor_random_below(random, count), count);
        }
    }
    return truth;
}

static int run_replicate(void *context, spoor_simulation *own, spoor_error *error)
{
    const stage *self = context;
    const spoor_chain *chain = &self->all->chain;
    const class_key *key = &self->class.key;
    const spoor_coefficients truth = self->rates != NULL
                                         ? (spoor_coefficients){0}
                                         : choose_truth(self, own->index, &own->random);
    const spoor_simulated_snp snp = {
        self->members[spoor_random_below(&own->random, self->num_members)],
        key->frequency,
        key->modern < LEAST_MODERN ? -1 : llrint(key->frequency * key->modern),
        chain->dominance,
        {chain->num_epochs, chain->bounds, truth.s}};
    if (self->rates != NULL) {
        self->raw[own->index] = NAN;
        const int status = spoor_simulate_snp(self->real, &snp, own, NULL, error);
        return status || own->outcome.site < 0
                   ? status
                   : spoor_snp_score(&own->contig, (size_t) own->outcome.site, key->is_fixed,
                                     self->real->reach, self->rates, &self->raw[own->index], error);
    }
    spoor_allele_evidence evidence = {0};
    spoor_coefficients raw = {0};
    const bool failed = spoor_simulate_snp(self->real, &snp, own, &evidence, error) ||
                        estimate_raw(self->all, &evidence, self->place == STEADY, &raw, error);
    self->raw[own->index] = raw.s[self->place == STEADY ? 0 : self->place - 1];
    spoor_allele_evidence_free(&evidence);
    return failed ? error->status : SPOOR_OK;
}

static size_t count_curves(const spoor_bootstrap *all)
{
    return all->chain.num_epochs == 1 ? 1 : 1 + all->chain.num_epochs;
}

static int add_class(spoor_bootstrap *all, stage self, spoor_error *error)
{
    const size_t num_epochs = all->chain.num_epochs, count = all->num_simulations;
    const size_t num_curves = count_curves(all);
    const double *bounds = all->chain.bounds;
    const uint64_t seed = self.real->request.seed +
                          (uint64_t) llrint(self.class.key.frequency * self.class.key.modern);
    self.class.curves = SPOOR_NEW(&all->arena, spoor_calibration_curve, num_curves);
    if (self.rates != NULL) {
        self.raw = self.class.neutral_scores = SPOOR_NEW(&all->arena, double, count);
    }
    if (all->arena.failed || !SPOOR_RESERVE(all->classes, all->capacity, all->num_classes + 1)) {
        return spoor_no_memory(error);
    }
    for (; self.place < num_curves; self.place++) {
        const double generations =
            self.place == STEADY ? bounds[num_epochs] : bounds[self.place] - bounds[self.place - 1];
        self.class.curves[self.place] = blank_curve(all, generations, all->most_s);
        if (spoor_replicates_run(
                (spoor_replicates){count, seed, run_replicate, &self, self.place * count}, error)) {
            return spoor_fail_within(error, "calibrating s by simulation");
        }
        if (self.rates != NULL) {
            self.class.num_scores = spoor_sort_known(self.raw, count);
        } else {
            spoor_calibration_curve_fit(&self.class.curves[self.place], self.raw, count);
        }
    }
    all->classes[all->num_classes++] = self.class;
    return SPOOR_OK;
}

typedef struct {
    spoor_bootstrap *all;
    const spoor_tree_source *source;
    const spoor_known_rates *rates;
    const size_t *sites;
    size_t count;
    const spoor_log *log;
    size_t num_earlier; /* Classes, from other contigs. */
} contig_classes;

static int add_classes(void *context, spoor_error *error)
{
    const contig_classes *job = context;
    spoor_bootstrap *bootstrap = job->all;
    const size_t *sites = job->sites, count = job->count;
    spoor_arena arena = {0};
    class_key *keys = SPOOR_NEW(&arena, class_key, count);
    stage self = {bootstrap, job->source, job->rates, SPOOR_NEW(&arena, size_t, count),
                  SPOOR_NEW(&arena, double, bootstrap->num_simulations)};
    int status = arena.failed ? spoor_no_memory(error) : SPOOR_OK;
    for (size_t index = 0; status == SPOOR_OK && index < count; index++) {
        keys[index] = key_of(job->source, sites[index], job->rates != NULL);
    }
    for (size_t index = 0; status == SPOOR_OK && index < count; index++) {
        spoor_log_progress(job->log, "calibrating", index, count);
        if (find_class(bootstrap, keys[index]) == NULL) {
            self.class.key = keys[index];
            self.num_members = 0;
            for (size_t other = index; other < count; other++) {
                self.members[self.num_members] = sites[other];
                self.num_members += is_same(keys[other], keys[index]);
            }
            status = add_class(bootstrap, self, error);
        }
    }
    spoor_arena_free(&arena);
    return status;
}

static void carry_classes(void *context, spoor_parcel *parcel)
{
    const contig_classes *job = context;
    spoor_bootstrap *all = job->all;
    size_t count = all->num_classes;
    spoor_parcel_carry(parcel, &count, sizeof(count));
    parcel->bytes.failed |=
        count > job->num_earlier + job->count || !SPOOR_RESERVE(all->classes, all->capacity, count);
    for (size_t index = job->num_earlier; index < count && !parcel->bytes.failed; index++) {
        struct spoor_snp_class *class = &all->classes[index];
        spoor_parcel_carry(parcel, &class->key, offsetof(class_key, is_fixed) + sizeof(bool));
        spoor_parcel_carry(parcel, &class->num_scores, sizeof(class->num_scores));
        if (job->rates != NULL) {
            spoor_parcel_carry_new(parcel, &class->neutral_scores, all->num_simulations,
                                   sizeof(double), &all->arena);
        } else {
            spoor_parcel_carry_new(parcel, &class->curves, count_curves(all),
                                   sizeof(*class->curves), &all->arena);
        }
    }
    all->num_classes = parcel->bytes.failed ? job->num_earlier : count;
}

int spoor_bootstrap_run(spoor_bootstrap *bootstrap, const spoor_tree_source *source,
                        const spoor_known_rates *rates, const size_t *sites, size_t count,
                        const spoor_log *log, spoor_error *error)
{
    contig_classes job = {bootstrap, source, rates, sites, count, log, bootstrap->num_classes};
    return spoor_step_share(source->steps, "classes", source->number, add_classes, carry_classes,
                            &job, error);
}

void spoor_bootstrap_free(spoor_bootstrap *bootstrap)
{
    spoor_chain_free(&bootstrap->chain);
    free(bootstrap->classes);
    spoor_arena_free(&bootstrap->arena);
    *bootstrap = (spoor_bootstrap){0};
}
