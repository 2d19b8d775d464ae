#include "fit.h"

#include <stdio.h>
#include <string.h>

#include "../world.h"
#include "learn/network/backprop.h"
#include "learn/network/elementwise.h"

enum {
    HELD_OUT_PARTS = 50
};

/* Stated rates are off by about this much in their logarithm, over a whole region. */
static const double recombination_doubt = 0.1, mutation_doubt = 0.2;

typedef struct {
    const char *name;
    bool is_choice;
    size_t rows_each, batch; /* The rows of an example, and the examples of a step. */
    double rate, decay;
    /* Write an example's inputs, and any targets. */
    void (*show)(const sweep_example *example, spoor_random *random, float *inputs, float *targets);
    /* Its loss, and the slopes by its outputs. */
    double (*loss)(const sweep_example *example, const float *targets, const float *outputs,
                   float *slopes);
} task;

static void unpack(const int8_t *features, bool mirrored, float *inputs)
{
    const size_t side = SPOOR_SIDE_FEATURES;
    for (size_t index = 0; index < side; index++) {
        inputs[index] = (float) features[index + side * mirrored] * (1.0F / STEPS_PER_DEVIATE);
        inputs[index + side] =
            (float) features[index + side * !mirrored] * (1.0F / STEPS_PER_DEVIATE);
    }
    for (size_t index = 2 * side; index < SPOOR_CAUSE_FEATURES; index++) {
        inputs[index] = (float) features[index] * (1.0F / STEPS_PER_DEVIATE);
    }
}

static void show_choices(const sweep_example *example, spoor_random *random, float *inputs,
                         float *targets)
{
    const bool mirrored = chance(random, 0.5);
    for (size_t row = 0; row < NUM_CHOICES; row++) {
        unpack(example->features[row], mirrored, inputs + row * SPOOR_CAUSE_INPUTS);
    }
    targets[0] = 0;
}

/* Minus ln of the true cause's share of the weighted sum. */
static double choice_loss(const sweep_example *example, const float *targets, const float *outputs,
                          float *slopes)
{
    (void) targets;
    float shares[NUM_CHOICES];
    for (size_t row = 0; row < NUM_CHOICES; row++) {
        shares[row] = outputs[row * SPOOR_CAUSE_OUTPUTS] + example->log_weight[row];
    }
    spoor_softmax(shares, NUM_CHOICES);
    for (size_t row = 0; row < NUM_CHOICES; row++) {
        slopes[row * SPOOR_CAUSE_OUTPUTS] = shares[row] - (float) (row == 0);
    }
    return -logf(shares[0]);
}

static void show_strength(const sweep_example *example, spoor_random *random, float *inputs,
                          float *targets)
{
    unpack(example->features[0], chance(random, 0.5), inputs);
    const bool knows_recombination = example->has_map || example->is_array || chance(random, 0.55);
    const bool knows_both = knows_recombination && !example->is_array && chance(random, 0.6);
    const double recombination =
        example->log_recombination + recombination_doubt * spoor_random_normal(random);
    const double mutation = example->log_mutation + mutation_doubt * spoor_random_normal(random);
    inputs[SPOOR_KNOWS_RECOMBINATION] = knows_recombination;
    inputs[SPOOR_KNOWS_BOTH_RATES] = knows_both;
    inputs[SPOOR_LOG_RATE_RATIO] = knows_both ? (float) (recombination - mutation) : 0;
    const double clock = (knows_recombination ? recombination : mutation) + SPOOR_LOG_SCALE;
    targets[0] = (float) (example->log_s - clock);
    targets[1] = (float) (example->log_age + clock);
}

static double mixture_loss(float target, const float *outputs, float *slopes)
{
    const double second = 1 / (1 + exp(-(double) outputs[SPOOR_MIXTURE_LOG_ODDS]));
    double density[2], z[2], spread[2];
    for (int part = 0; part < 2; part++) {
        spread[part] = exp((double) outputs[SPOOR_MIXTURE_LOG_SPREADS + part]);
        z[part] = (target - outputs[SPOOR_MIXTURE_MEANS + part]) / spread[part];
        density[part] =
            (part ? second : 1 - second) * exp(-z[part] * z[part] / 2) / spread[part] + 1e-300;
    }
    const double sum = density[0] + density[1];
    slopes[SPOOR_MIXTURE_LOG_ODDS] = (float) (second - density[1] / sum);
    for (int part = 0; part < 2; part++) {
        /* A rare wild example must not undo what was learnt. */
        const double share = density[part] / sum, held = SPOOR_CLAMP(z[part], -6, 6);
        slopes[SPOOR_MIXTURE_MEANS + part] = (float) (-share * held / spread[part]);
        slopes[SPOOR_MIXTURE_LOG_SPREADS + part] = (float) (share * (1 - held * held));
    }
    return -log(sum);
}

static double strength_loss(const sweep_example *example, const float *targets,
                            const float *outputs, float *slopes)
{
    (void) example;
    return mixture_loss(targets[0], outputs + SPOOR_CAUSE_OUTPUT_S, slopes + SPOOR_CAUSE_OUTPUT_S) +
           mixture_loss(targets[1], outputs + SPOOR_CAUSE_OUTPUT_AGE,
                        slopes + SPOOR_CAUSE_OUTPUT_AGE);
}

typedef struct {
    const task *task;
    spoor_backprop backprop;
    spoor_matrix inputs, targets;
    spoor_random random;
} fitter;

/* Returns the mean loss of a batch, and if it `learns` adds the gradient. */
static double pass(fitter *self, const sweep_example *const *batch, bool learns)
{
    const task *work = self->task;
    for (size_t index = 0; index < work->batch; index++) {
        work->show(batch[index], &self->random,
                   spoor_matrix_row(self->inputs, index * work->rows_each),
                   spoor_matrix_row(self->targets, index));
    }
    spoor_backprop_forward(&self->backprop, self->inputs, learns ? &self->random : NULL);
    spoor_backprop_clear(&self->backprop);
    const spoor_pass *head = &self->backprop.passes[self->backprop.network->heads[0].layer];
    double loss = 0;
    for (size_t index = 0; index < work->batch; index++) {
        loss += work->loss(batch[index], spoor_matrix_row(self->targets, index),
                           spoor_matrix_row(head->output, index * work->rows_each),
                           spoor_matrix_row(head->output_gradient, index * work->rows_each));
    }
    if (learns) {
        spoor_backprop_propagate(&self->backprop);
    }
    return loss / (double) work->batch;
}

static void descend(fitter *self, const sweep_example **order, size_t count, size_t epochs,
                    spoor_adam *adam, spoor_network *network)
{
    const task *work = self->task;
    const size_t held_out = count / HELD_OUT_PARTS / work->batch * work->batch;
    const size_t steps = (count - held_out) / work->batch;
    for (size_t epoch = 0; epoch < epochs; epoch++) {
        spoor_random_shuffle(&self->random, order + held_out, count - held_out, sizeof(void *));
        double seen = 0, unseen = 0;
        for (size_t step = 0; step < steps; step++) {
            seen += pass(self, order + held_out + step * work->batch, true) / (double) steps;
            adam->steps++;
            adam->rate = (float) (work->rate * spoor_rate_share(((double) adam->steps - 0.5) /
                                                                (double) (epochs * steps)));
            SPOOR_KERNEL(spoor_adam_step)
            (adam, network->num_weights, self->backprop.gradient, network->weights);
        }
        for (size_t first = 0; first < held_out; first += work->batch) {
            unseen += pass(self, order + first, false) * (double) work->batch / (double) held_out;
        }
        fprintf(stderr, "%s, %zu examples, epoch %zu: loss %.4f, and %.4f held out\n", work->name,
                count, epoch + 1, seen, unseen);
    }
}

static int fit(const task *work, const sweep_example *examples, size_t count, size_t epochs,
               spoor_cause_network *network_out, spoor_error *error)
{
    spoor_network network = {.input = {1, SPOOR_CAUSE_INPUTS}};
    int body = spoor_network_add_hidden(&network, SPOOR_NETWORK_INPUT, SPOOR_CAUSE_FIRST_UNITS, 0);
    body = spoor_network_add_hidden(&network, body, SPOOR_CAUSE_SECOND_UNITS, 0);
    body = spoor_network_add_hidden(&network, body, SPOOR_CAUSE_THIRD_UNITS, 0);
    spoor_network_add_head(&network, body, SPOOR_LOSS_SQUARES, SPOOR_CAUSE_OUTPUTS, 1);
    int status = spoor_network_initialise(&network, 1, error);
    spoor_arena arena = {0};
    const size_t rows = work->batch * work->rows_each;
    fitter self = {work, .inputs = spoor_matrix_new(rows, SPOOR_CAUSE_INPUTS, &arena),
                   spoor_matrix_new(work->batch, 2, &arena), spoor_random_stream(1, 1)};
    spoor_adam adam = {SPOOR_NEW(&arena, float, network.num_weights),
                       SPOOR_NEW(&arena, float, network.num_weights), .decay = (float) work->decay};
    const sweep_example **order = spoor_arena_alloc(&arena, count, sizeof(void *));
    if (status == SPOOR_OK) {
        spoor_backprop_start(&self.backprop, &network, rows, true, &arena);
        status = arena.failed ? spoor_no_memory(error) : SPOOR_OK;
    }
    if (status == SPOOR_OK) {
        size_t num_useful = 0;
        for (const sweep_example *example = examples; example < examples + count; example++) {
            order[num_useful] = example;
            num_useful += work->is_choice ? example->tells_choice : example->tells_strength;
        }
        descend(&self, order, num_useful, epochs, &adam, &network);
        memcpy(network_out, network.weights, sizeof(*network_out));
    }
    spoor_arena_free(&arena);
    spoor_network_free(&network);
    return status;
}

int choice_fit(const sweep_example *examples, size_t count, size_t epochs,
               spoor_cause_network *network_out, spoor_error *error)
{
    static const task work = {"choice", true, NUM_CHOICES,  128,
                              0.003,    0.1,  show_choices, choice_loss};
    return fit(&work, examples, count, epochs, network_out, error);
}

int strength_fit(const sweep_example *examples, size_t count, size_t epochs,
                 spoor_cause_network *network_out, spoor_error *error)
{
    static const task work = {"strength",    false,        1, 1024, 0.002, 0.15,
                              show_strength, strength_loss};
    return fit(&work, examples, count, epochs, network_out, error);
}
