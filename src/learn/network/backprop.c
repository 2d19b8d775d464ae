#include "learn/network/backprop.h"

#include <string.h>

void spoor_backprop_start(spoor_backprop *backprop, const spoor_network *network, size_t most,
                          bool learns, spoor_arena *arena)
{
    backprop->network = network;
    backprop->gradient = learns ? SPOOR_NEW(arena, float, network->num_weights) : NULL;
    for (size_t index = 0; !arena->failed && index < network->num_layers; index++) {
        const spoor_layer *layer = &network->layers[index];
        const size_t width = spoor_shape_size(layer->output);
        spoor_pass *pass = &backprop->passes[index];
        *pass = (spoor_pass){.weights = network->weights + layer->first_weight,
                             .output = spoor_matrix_new(most, width, arena),
                             .scratch = SPOOR_NEW(arena, float, most * layer->scratch)};
        if (learns) {
            pass->output_gradient = spoor_matrix_new(most, width, arena);
            pass->weight_gradient = backprop->gradient + layer->first_weight;
            pass->input_gradient =
                layer->source < 0 ? NULL : backprop->passes[layer->source].output_gradient.values;
        }
    }
}

void spoor_backprop_forward(spoor_backprop *backprop, spoor_matrix inputs, spoor_random *random)
{
    for (size_t index = 0; index < backprop->network->num_layers; index++) {
        const spoor_layer *layer = &backprop->network->layers[index];
        spoor_pass *pass = &backprop->passes[index];
        pass->input = layer->source < 0 ? inputs : backprop->passes[layer->source].output;
        pass->output.num_rows = pass->output_gradient.num_rows = inputs.num_rows;
        pass->random = random;
        layer->kind->forward(layer, pass);
    }
}

void spoor_softmax(float *values, size_t count)
{
    float highest = values[0];
    for (size_t index = 1; index < count; index++) {
        highest = fmaxf(highest, values[index]);
    }
    float sum = 0;
    for (size_t index = 0; index < count; index++) {
        values[index] = expf(fmaxf(values[index] - highest, -40));
        sum += values[index];
    }
    for (size_t index = 0; index < count; index++) {
        values[index] /= sum;
    }
}

/* One example's loss at one head, and its slope by each output. `slopes` comes zeroed. */
static double loss_of(spoor_loss kind, const float *outputs, size_t count, const float *targets,
                      float *slopes)
{
    double loss = 0;
    if (kind == SPOOR_LOSS_CLASSES && !isnan(*targets)) {
        spoor_softmax(memcpy(slopes, outputs, count * sizeof(float)), count);
        loss = -logf(slopes[(size_t) *targets]);
        slopes[(size_t) *targets] -= 1;
    }
    for (size_t index = 0; kind == SPOOR_LOSS_SQUARES && index < count; index++) {
        const float gap = isnan(targets[index]) ? 0 : outputs[index] - targets[index];
        loss += gap * gap / (float) count;
        slopes[index] = 2 * gap / (float) count;
    }
    for (size_t index = 0; kind == SPOOR_LOSS_QUANTILES && !isnan(*targets) && index < count;
         index++) {
        const float level = ((float) index + 0.5F) / (float) count;
        const float gap = outputs[index] - *targets;
        slopes[index] = (gap > 0 ? 1 - level : -level) / (float) count;
        loss += slopes[index] * gap;
    }
    if (kind == SPOOR_LOSS_ODDS && !isnan(*targets)) {
        const float against = *targets > 0 ? -outputs[0] : outputs[0];
        loss = fabsf(*targets) * (fmaxf(against, 0) + log1pf(expf(-fabsf(against))));
        slopes[0] = -*targets / (1 + expf(fminf(-against, 40)));
    }
    return loss;
}

void spoor_backprop_clear(spoor_backprop *backprop)
{
    for (size_t index = 0; index < backprop->network->num_layers; index++) {
        const spoor_matrix gradient = backprop->passes[index].output_gradient;
        memset(gradient.values, 0, gradient.num_rows * gradient.num_columns * sizeof(float));
    }
}

void spoor_backprop_propagate(spoor_backprop *backprop)
{
    const spoor_network *network = backprop->network;
    for (size_t index = network->num_layers; index-- > 0;) {
        network->layers[index].kind->backward(&network->layers[index], &backprop->passes[index]);
    }
}

double spoor_backprop_backward(spoor_backprop *backprop, spoor_matrix targets)
{
    const spoor_network *network = backprop->network;
    spoor_backprop_clear(backprop);
    double loss = 0;
    for (size_t index = 0, column = 0; index < network->num_heads; index++) {
        const spoor_head *head = &network->heads[index];
        const spoor_pass *pass = &backprop->passes[head->layer];
        const size_t count = pass->output.num_columns;
        const double weight = head->weight / (double) targets.num_rows;
        for (size_t row = 0; row < targets.num_rows; row++) {
            float *slopes = spoor_matrix_row(pass->output_gradient, row);
            loss += weight * loss_of(head->loss, spoor_matrix_row(pass->output, row), count,
                                     spoor_matrix_row(targets, row) + column, slopes);
            for (size_t output = 0; output < count; output++) {
                slopes[output] *= (float) weight;
            }
        }
        column += head->loss == SPOOR_LOSS_SQUARES ? count : 1;
    }
    spoor_backprop_propagate(backprop);
    return loss;
}
