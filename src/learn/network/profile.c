#include "learn/network/profile.h"

#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"

int spoor_profile_add_body(spoor_network *network, bool convolutional)
{
    const spoor_layer layers[] = {
        {&spoor_convolution_layer, 32, 1},   {&spoor_relu_layer},
        {&spoor_convolution_layer, 32, 3},   {&spoor_relu_layer},
        {&spoor_dropout_layer, .rate = 0.2},
    };
    int last = SPOOR_NETWORK_INPUT;
    for (size_t index = 0; convolutional && index < SPOOR_COUNT(layers); index++) {
        last = spoor_network_add(network, last, layers[index]);
    }
    last = convolutional ? last : spoor_network_add_hidden(network, last, 96, 0.3);
    return spoor_network_add_hidden(network, last, 48, 0.1);
}

/* Reverse the order of a profile's steps. */
static void mirror_profile(spoor_shape shape, float *values)
{
    for (size_t step = 0; step < shape.steps / 2; step++) {
        float *left = values + step * shape.channels;
        float *right = values + (shape.steps - 1 - step) * shape.channels;
        for (size_t channel = 0; channel < shape.channels; channel++) {
            const float kept = left[channel];
            left[channel] = right[channel];
            right[channel] = kept;
        }
    }
}

static void maybe_mirror(const void *shape, spoor_random *random, float *inputs, float *targets)
{
    (void) targets;
    if (spoor_random_bits(random) & 1) {
        mirror_profile(*(const spoor_shape *) shape, inputs);
    }
}

spoor_schedule spoor_profile_schedule(const spoor_shape *shape, size_t num_examples, size_t epochs,
                                      uint64_t seed)
{
    const size_t usual = SPOOR_CLAMP(200000 / num_examples, 12, 30);
    return (spoor_schedule){epochs > 0 ? epochs : usual,
                            .batch = num_examples < 2000 ? 32 : 64,
                            .rate = 0.004,
                            .decay = 0.3,
                            .seed = seed,
                            .vary = maybe_mirror,
                            .context = shape};
}

int spoor_profile_predict(const spoor_network *network, const float *profile, float *sums,
                          spoor_error *error)
{
    const size_t width = spoor_shape_size(network->input);
    const size_t count = spoor_network_num_outputs(network);
    float *both = calloc(2 * (width + count), sizeof(float));
    if (both == NULL) {
        return spoor_no_memory(error);
    }
    float *outputs = both + 2 * width;
    memcpy(both, profile, width * sizeof(float));
    mirror_profile(network->input, memcpy(both + width, profile, width * sizeof(float)));
    const int status =
        spoor_network_predict(network, (spoor_matrix){both, 2, width}, outputs, error);
    for (size_t index = 0; index < count; index++) {
        sums[index] += outputs[index] + outputs[count + index];
    }
    free(both);
    return status;
}
