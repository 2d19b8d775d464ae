#include "examples.h"

#include <stdlib.h>
#include <string.h>

#include "base/parallel.h"
#include "sweeps.h"

enum {
    SEED = 18,
    SWEEPS_FOR_SCALES = 600,
    SWEEPS_PER_TASK = 50,
};

typedef float feature_rows[NUM_CHOICES][SPOOR_CAUSE_FEATURES];

static size_t find_truth(const spoor_causes *causes, const spoor_cause *truth, double width)
{
    for (size_t index = 0; index < causes->count; index++) {
        const spoor_cause *cause = &causes->items[index];
        if (cause->kind == truth->kind &&
            (cause->kind == SPOOR_CAUSE_VARIANT
                 ? cause->site == truth->site && cause->is_derived == truth->is_derived
                 : fabs(cause->position - truth->position) <= width / 2)) {
            return index;
        }
    }
    return SIZE_MAX;
}

/* Roughly how likely a cause is to be taken for the true one. Any positive guess gives a sound
 * sample, and a good one gives less noise. */
static double confusion(const spoor_sweep_markers *markers, const simulated_sweep *sweep,
                        const spoor_haplotype_set *true_carriers, const spoor_cause *cause)
{
    const double reach = 3 * markers->unit + 0.006 * sweep->width;
    const double distance = fabs(cause->position - sweep->cause.position) / reach;
    const double size = markers->group.count, true_count = spoor_set_count(true_carriers);
    if (cause->kind != SPOOR_CAUSE_VARIANT) {
        const double fit = cause->kind == sweep->cause.kind   ? 1
                           : cause->kind == SPOOR_CAUSE_FIXED ? 0.3 * pow(true_count / size, 12)
                                                              : 0.15;
        return 0.0004 + fit / (1 + distance * distance);
    }
    spoor_haplotype_set carriers, others;
    SPOOR_KERNEL(spoor_cause_carriers)(markers, cause, &carriers, &others);
    /* By homozygotes, which errors of phase leave alone. */
    double misfits = 0;
    for (size_t word = 0; word < SPOOR_SET_WORDS; word++) {
        const uint64_t has = true_carriers->words[word];
        const uint64_t lacks = markers->everyone.words[word] & ~has;
        const bool paired = markers->group.paired;
        misfits += __builtin_popcountll(
            (others.words[word] & (paired ? spoor_both_of_pairs(has) : has)) |
            (carriers.words[word] & (paired ? spoor_both_of_pairs(lacks) : lacks)));
    }
    const double surplus =
        (spoor_set_count(&carriers) /
             fmax(spoor_set_count(&carriers) + spoor_set_count(&others), 1) * size -
         true_count);
    const double unlike = fmax(misfits, fabs(surplus)) / (1 + 0.04 * true_count);
    const bool is_ancestral =
        !cause->is_derived && cause->contig->flags[cause->site] & SPOOR_SITE_POLARISED;
    return 0.001 + (is_ancestral ? 0.3 : 2) / (1 + unlike * unlike) / (1 + distance / 6);
}

/* Turn weights into chances, none above 1, that add up to `total`. */
static void share_out(double *weights, size_t count, double total)
{
    for (int round = 0; round < 20; round++) {
        double sum = 0, certain = 0;
        for (size_t index = 0; index < count; index++) {
            certain += weights[index] >= 1;
            sum += weights[index] < 1 ? weights[index] : 0;
        }
        const double factor = (total - certain) / sum;
        for (size_t index = 0; index < count; index++) {
            weights[index] = weights[index] >= 1 ? 1 : fmin(weights[index] * factor, 1);
        }
    }
}

/* Systematic sampling, so that the weighted sum over the chosen estimates the sum over all. */
static void choose_others(const spoor_sweep_markers *markers, const simulated_sweep *sweep,
                          const spoor_causes *causes, size_t truth, double *chances,
                          spoor_random *random, sweep_example *example, feature_rows rows)
{
    const spoor_haplotype_set *carriers =
        spoor_set_count(&sweep->carriers) > 0 ? &sweep->carriers : &markers->everyone;
    for (size_t index = 0; index < causes->count; index++) {
        chances[index] =
            index == truth ? 0 : 1e-3 * confusion(markers, sweep, carriers, &causes->items[index]);
    }
    share_out(chances, causes->count, NUM_CHOICES - 1);
    size_t row = 1;
    double passed = spoor_random_uniform(random);
    for (size_t index = 0; index < causes->count && row < NUM_CHOICES; index++) {
        passed += chances[index];
        if (passed >= 1) {
            passed -= 1;
            example->log_weight[row] = (float) -log(chances[index]);
            SPOOR_KERNEL(spoor_cause_describe)(markers, &causes->items[index], rows[row++]);
        }
    }
    example->tells_choice = row == NUM_CHOICES;
}

static int describe(const spoor_sweep_markers *markers, const simulated_sweep *sweep,
                    spoor_random *random, sweep_example *example, feature_rows rows,
                    spoor_error *error)
{
    const spoor_contig *contig = &sweep->contig;
    spoor_causes causes = {0};
    double width = 0;
    const bool listed =
        spoor_causes_add_variants(&causes, contig, contig->start, contig->end) &&
        spoor_causes_add_grid(&causes, contig->start, contig->end, markers->unit, &width);
    double *chances = listed ? malloc(causes.count * sizeof(double)) : NULL;
    if (chances != NULL) {
        const size_t truth = find_truth(&causes, &sweep->cause, width);
        const spoor_cause *cause = truth != SIZE_MAX ? &causes.items[truth] : &sweep->cause;
        spoor_haplotype_set carriers, others;
        SPOOR_KERNEL(spoor_cause_carriers)(markers, cause, &carriers, &others);
        *example = (sweep_example){spoor_set_count(&carriers) >= 3 && !sweep->has_stopped,
                                   false,
                                   sweep->is_array,
                                   contig->has_map,
                                   (float) log(sweep->s),
                                   (float) log(fmax(sweep->age, 1)),
                                   (float) log(markers->unit_morgans),
                                   (float) log(markers->unit * sweep->mutation_rate)};
        SPOOR_KERNEL(spoor_cause_describe)(markers, cause, rows[0]);
        if (truth != SIZE_MAX && sweep->is_findable) {
            choose_others(markers, sweep, &causes, truth, chances, random, example, rows);
        }
    }
    const int status = chances == NULL ? spoor_no_memory(error) : SPOOR_OK;
    free(chances);
    free(causes.items);
    return status;
}

/* A world that cannot be simulated, or has too few SNPs, leaves an example that tells nothing. */
static int make_one(size_t number, spoor_simulator *simulator, sweep_example *example,
                    feature_rows rows, spoor_error *error)
{
    spoor_random random = spoor_random_stream(SEED, number);
    simulated_sweep sweep;
    spoor_sweep_markers markers = {0};
    example->tells_strength = example->tells_choice = false;
    int status = sweep_simulate(simulator, &random, &sweep, error);
    if (status == SPOOR_OK) {
        const spoor_haplotype_group group = spoor_group_at(sweep.contig.panels, 0);
        status = spoor_markers_build(&sweep.contig, &group, &markers, error);
    }
    status = status ? status : describe(&markers, &sweep, &random, example, rows, error);
    spoor_arena_free(&markers.arena);
    spoor_contig_free(&sweep.contig);
    return status == SPOOR_ERR_NO_MEMORY ? status : SPOOR_OK;
}

int examples_find_scales(spoor_finemap_networks *networks, spoor_error *error)
{
    spoor_simulator *simulator = spoor_simulator_create();
    int status = simulator == NULL ? spoor_no_memory(error) : SPOOR_OK;
    double count = 0, sums[SPOOR_CAUSE_FEATURES] = {0}, squares[SPOOR_CAUSE_FEATURES] = {0};
    for (size_t number = 0; status == SPOOR_OK && number < SWEEPS_FOR_SCALES; number++) {
        sweep_example example;
        feature_rows rows;
        status = make_one(number, simulator, &example, rows, error);
        /* Each row twice, so that both sides get the same scales. */
        for (size_t row = 0; example.tells_choice && row < (size_t) 2 * NUM_CHOICES; row++) {
            count++;
            spoor_features_mirror(rows[row / 2]);
            for (size_t index = 0; index < SPOOR_CAUSE_FEATURES; index++) {
                sums[index] += rows[row / 2][index];
                squares[index] += pow(rows[row / 2][index], 2);
            }
        }
    }
    for (size_t index = 0; index < SPOOR_CAUSE_FEATURES; index++) {
        const double mean = sums[index] / count;
        networks->centre[index] = (float) mean;
        networks->factor[index] = (float) (1 / sqrt(squares[index] / count - mean * mean + 1e-4));
    }
    spoor_simulator_free(simulator);
    return status;
}

typedef struct {
    const spoor_finemap_networks *networks;
    size_t first, count;
    sweep_example *examples;
} batch;

static int make_some(void *context, size_t task, int worker, spoor_error *error)
{
    (void) worker;
    const batch *self = context;
    spoor_simulator *simulator = spoor_simulator_create();
    int status = simulator == NULL ? spoor_no_memory(error) : SPOOR_OK;
    const size_t end = SPOOR_MIN((task + 1) * SWEEPS_PER_TASK, self->count);
    for (size_t index = task * SWEEPS_PER_TASK; status == SPOOR_OK && index < end; index++) {
        sweep_example *example = &self->examples[index];
        feature_rows rows;
        status = make_one(self->first + index, simulator, example, rows, error);
        const size_t num_rows = example->tells_choice ? NUM_CHOICES : example->tells_strength;
        for (size_t row = 0; row < num_rows; row++) {
            for (size_t input = 0; input < SPOOR_CAUSE_FEATURES; input++) {
                const float z = (rows[row][input] - self->networks->centre[input]) *
                                self->networks->factor[input];
                example->features[row][input] = (int8_t) lrintf(
                    STEPS_PER_DEVIATE * SPOOR_CLAMP(z, -SPOOR_MOST_DEVIATES, SPOOR_MOST_DEVIATES));
            }
        }
    }
    spoor_simulator_free(simulator);
    return status;
}

int examples_make(const spoor_finemap_networks *networks, size_t first, size_t count,
                  sweep_example *examples_out, spoor_error *error)
{
    batch self = {networks, first, count, examples_out};
    return spoor_parallel_for((count + SWEEPS_PER_TASK - 1) / SWEEPS_PER_TASK, make_some, &self,
                              error);
}
