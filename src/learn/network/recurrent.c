#include "learn/network/recurrent.h"

#include <string.h>

/* An example's gates lie side by side. Each tanh(x) is taken as 2 logistic(2x) - 1. */
enum {
    ADMIT,
    FORGET,
    CANDIDATE,
    EMIT,
    NUM_GATES
};

/* The scratch of one step, each part with a row for every example. */
typedef struct {
    spoor_matrix seen; /* The input, and then the state of the step before. */
    spoor_matrix gates;
    float *cell, *squashed;
} lstm_step;

static size_t step_width(const spoor_layer *layer)
{
    return layer->input.channels + (1 + NUM_GATES + 2) * layer->size;
}

/* The step after the last has room for gradients. */
static lstm_step step_at(const spoor_layer *layer, const spoor_pass *pass, size_t step)
{
    const size_t rows = pass->input.num_rows;
    const spoor_matrix seen = {pass->scratch + step * rows * step_width(layer), rows,
                               layer->input.channels + layer->size};
    const spoor_matrix gates = {spoor_matrix_row(seen, rows), rows, NUM_GATES * layer->size};
    float *cell = spoor_matrix_row(gates, rows);
    return (lstm_step){seen, gates, cell, cell + rows * layer->size};
}

static bool lstm_lay_out(spoor_layer *layer)
{
    layer->output = (spoor_shape){layer->width == 1 ? 1 : layer->input.steps, layer->size};
    layer->num_weights = (layer->input.channels + layer->size + 1) * NUM_GATES * layer->size;
    layer->scratch = (layer->input.steps + 1) * step_width(layer);
    return layer->size > 0 && layer->input.steps > 0;
}

static void lstm_initialise(const spoor_layer *layer, spoor_random *random, float *weights)
{
    const size_t inputs = layer->input.channels + layer->size;
    spoor_affine_initialise(inputs, NUM_GATES * layer->size, random, weights);
    /* At first, remember. */
    for (size_t unit = 0; unit < layer->size; unit++) {
        weights[(inputs * NUM_GATES + FORGET) * layer->size + unit] = 2;
    }
}

/* Where a step's state is among an example's outputs; NULL if it is not given. */
static float *given(const spoor_layer *layer, spoor_matrix outputs, size_t row, size_t step)
{
    const size_t hidden = layer->input.steps - layer->output.steps;
    return step < hidden ? NULL : spoor_matrix_row(outputs, row) + (step - hidden) * layer->size;
}

static void lstm_forward(const spoor_layer *layer, const spoor_pass *pass)
{
    const size_t units = layer->size, channels = layer->input.channels;
    const size_t rows = pass->input.num_rows;
    memset(pass->scratch, 0, rows * (channels + units) * sizeof(float));
    for (size_t step = 0; step < layer->input.steps; step++) {
        const lstm_step now = step_at(layer, pass, step);
        const float *before = step == 0 ? NULL : step_at(layer, pass, step - 1).cell;
        for (size_t row = 0; row < rows; row++) {
            memcpy(spoor_matrix_row(now.seen, row),
                   spoor_matrix_row(pass->input, row) + step * channels, channels * sizeof(float));
        }
        spoor_affine_forward(pass->weights, now.seen, now.gates);
        SPOOR_KERNEL(spoor_logistic)(now.gates.values, rows * NUM_GATES * units);
        for (size_t row = 0, at = 0; row < rows; row++) {
            const float *gate = spoor_matrix_row(now.gates, row);
            for (size_t unit = 0; unit < units; unit++, at++, gate++) {
                now.cell[at] = gate[ADMIT * units] * (2 * gate[CANDIDATE * units] - 1) +
                               (before == NULL ? 0 : gate[FORGET * units] * before[at]);
                now.squashed[at] = 2 * now.cell[at];
            }
        }
        SPOOR_KERNEL(spoor_logistic)(now.squashed, rows * units);
        for (size_t row = 0; row < rows; row++) {
            const float *emit = spoor_matrix_row(now.gates, row) + EMIT * units;
            float *state = spoor_matrix_row(step_at(layer, pass, step + 1).seen, row) + channels;
            for (size_t unit = 0; unit < units; unit++) {
                state[unit] = emit[unit] * (2 * now.squashed[row * units + unit] - 1);
            }
            float *output = given(layer, pass->output, row, step);
            if (output != NULL) {
                memcpy(output, state, units * sizeof(float));
            }
        }
    }
}

/* From the gradients of a step's state and cell to those of its gates and of the cell before. */
static void differentiate_gates(const spoor_layer *layer, const spoor_pass *pass, size_t step,
                                lstm_step slopes)
{
    const size_t units = layer->size;
    const lstm_step now = step_at(layer, pass, step);
    const float *before = step == 0 ? NULL : step_at(layer, pass, step - 1).cell;
    for (size_t row = 0, at = 0; row < now.gates.num_rows; row++) {
        const float *gate = spoor_matrix_row(now.gates, row);
        const float *from_above = given(layer, pass->output_gradient, row, step);
        const float *from_later = spoor_matrix_row(slopes.seen, row) + layer->input.channels;
        float *slope = spoor_matrix_row(slopes.gates, row);
        for (size_t unit = 0; unit < units; unit++, at++, gate++, slope++) {
            const float admit = gate[ADMIT * units], forget = gate[FORGET * units];
            const float candidate = gate[CANDIDATE * units], emit = gate[EMIT * units];
            const float shown = 2 * now.squashed[at] - 1;
            const float state = from_later[unit] + (from_above == NULL ? 0 : from_above[unit]);
            const float cell = slopes.cell[at] + state * emit * (1 - shown * shown);
            slope[ADMIT * units] = cell * (2 * candidate - 1) * admit * (1 - admit);
            slope[FORGET * units] = before == NULL ? 0 : cell * before[at] * forget * (1 - forget);
            slope[CANDIDATE * units] = cell * admit * 2 * candidate * (1 - candidate);
            slope[EMIT * units] = state * shown * emit * (1 - emit);
            slopes.cell[at] = cell * forget;
        }
    }
}

static void lstm_backward(const spoor_layer *layer, const spoor_pass *pass)
{
    const size_t channels = layer->input.channels, rows = pass->input.num_rows;
    const lstm_step slopes = step_at(layer, pass, layer->input.steps);
    memset(slopes.seen.values, 0, rows * step_width(layer) * sizeof(float));
    for (size_t step = layer->input.steps; step-- > 0;) {
        differentiate_gates(layer, pass, step, slopes);
        memset(slopes.seen.values, 0, rows * slopes.seen.num_columns * sizeof(float));
        spoor_affine_backward(pass->weights, step_at(layer, pass, step).seen, slopes.gates,
                              slopes.seen.values, pass->weight_gradient);
        for (size_t row = 0; pass->input_gradient != NULL && row < rows; row++) {
            float *sums = pass->input_gradient + row * pass->input.num_columns + step * channels;
            for (size_t channel = 0; channel < channels; channel++) {
                sums[channel] += spoor_matrix_row(slopes.seen, row)[channel];
            }
        }
    }
}

const spoor_layer_kind spoor_lstm_layer = {"lstm", lstm_lay_out, lstm_initialise, lstm_forward,
                                           lstm_backward};

static bool reversal_lay_out(spoor_layer *layer)
{
    layer->output = layer->input;
    return true;
}

static void reversal_forward(const spoor_layer *layer, const spoor_pass *pass)
{
    memcpy(pass->output.values, pass->input.values,
           pass->input.num_rows * spoor_shape_size(layer->input) * sizeof(float));
}

static void reversal_backward(const spoor_layer *layer, const spoor_pass *pass)
{
    const size_t count = pass->input.num_rows * spoor_shape_size(layer->input);
    for (size_t index = 0; pass->input_gradient != NULL && index < count; index++) {
        pass->input_gradient[index] -= (float) layer->rate * pass->output_gradient.values[index];
    }
}

const spoor_layer_kind spoor_reversal_layer = {"reversal", reversal_lay_out, NULL, reversal_forward,
                                               reversal_backward};
