#include "learn/network/layer.h"

#include <string.h>

#include "learn/network/elementwise.h"

void spoor_affine_initialise(size_t inputs, size_t outputs, spoor_random *random, float *weights)
{
    const double bound = sqrt(3 / (double) inputs);
    for (size_t index = 0; index < inputs * outputs; index++) {
        weights[index] = (float) (bound * (2 * spoor_random_uniform(random) - 1));
    }
}

void spoor_affine_forward(const float *weights, spoor_matrix input, spoor_matrix output)
{
    const spoor_matrix matrix = {(float *) weights, input.num_columns, output.num_columns};
    for (size_t row = 0; row < output.num_rows; row++) {
        memcpy(spoor_matrix_row(output, row), spoor_matrix_row(matrix, matrix.num_rows),
               output.num_columns * sizeof(float));
    }
    spoor_multiply(SPOOR_A_B, input, matrix, 1, output.values);
}

void spoor_affine_backward(const float *weights, spoor_matrix input, spoor_matrix output_gradient,
                           float *input_gradient, float *weight_gradient)
{
    const spoor_matrix matrix = {(float *) weights, input.num_columns, output_gradient.num_columns};
    spoor_multiply(SPOOR_AT_B, input, output_gradient, 1, weight_gradient);
    SPOOR_KERNEL(spoor_add_rows)
    (output_gradient, weight_gradient + matrix.num_rows * matrix.num_columns);
    if (input_gradient != NULL) {
        spoor_multiply(SPOOR_A_BT, output_gradient, matrix, 1, input_gradient);
    }
}

static bool dense_lay_out(spoor_layer *layer)
{
    layer->output = (spoor_shape){1, layer->size};
    layer->num_weights = (spoor_shape_size(layer->input) + 1) * layer->size;
    return layer->size > 0;
}

static void dense_initialise(const spoor_layer *layer, spoor_random *random, float *weights)
{
    spoor_affine_initialise(spoor_shape_size(layer->input), layer->size, random, weights);
}

static void dense_forward(const spoor_layer *layer, const spoor_pass *pass)
{
    (void) layer;
    spoor_affine_forward(pass->weights, pass->input, pass->output);
}

static void dense_backward(const spoor_layer *layer, const spoor_pass *pass)
{
    (void) layer;
    spoor_affine_backward(pass->weights, pass->input, pass->output_gradient, pass->input_gradient,
                          pass->weight_gradient);
}

const spoor_layer_kind spoor_dense_layer = {"dense", dense_lay_out, dense_initialise, dense_forward,
                                            dense_backward};

/* A convolution is a dense layer on patches: a row for each step, holding the steps around it.
 * The scratch has the patches and then their gradient. */
static bool convolution_lay_out(spoor_layer *layer)
{
    layer->output = (spoor_shape){layer->input.steps, layer->size};
    layer->num_weights = (layer->width * layer->input.channels + 1) * layer->size;
    layer->scratch = 2 * layer->width * spoor_shape_size(layer->input);
    return layer->size > 0 && layer->width % 2 == 1;
}

static void convolution_initialise(const spoor_layer *layer, spoor_random *random, float *weights)
{
    spoor_affine_initialise(layer->width * layer->input.channels, layer->size, random, weights);
}

static spoor_matrix patches_of(const spoor_layer *layer, const spoor_pass *pass)
{
    return (spoor_matrix){pass->scratch, pass->input.num_rows * layer->input.steps,
                          layer->width * layer->input.channels};
}

/* The part of a patch that lies within its example. */
typedef struct {
    size_t in_patch, in_input, count;
} overlap;

static overlap overlap_of(const spoor_layer *layer, size_t patch)
{
    const size_t step = patch % layer->input.steps;
    const size_t reach = layer->width / 2;
    const size_t before = step < reach ? step : reach;
    const size_t left = layer->input.steps - 1 - step;
    const size_t after = left < reach ? left : reach;
    const size_t channels = layer->input.channels;
    return (overlap){(reach - before) * channels, (patch - before) * channels,
                     (before + 1 + after) * channels};
}

static void convolution_forward(const spoor_layer *layer, const spoor_pass *pass)
{
    const spoor_matrix patches = patches_of(layer, pass);
    for (size_t patch = 0; patch < patches.num_rows; patch++) {
        const overlap part = overlap_of(layer, patch);
        float *row = spoor_matrix_row(patches, patch);
        if (part.count < patches.num_columns) {
            memset(row, 0, patches.num_columns * sizeof(float));
        }
        memcpy(row + part.in_patch, pass->input.values + part.in_input, part.count * sizeof(float));
    }
    spoor_affine_forward(pass->weights, patches,
                         (spoor_matrix){pass->output.values, patches.num_rows, layer->size});
}

static void convolution_backward(const spoor_layer *layer, const spoor_pass *pass)
{
    const spoor_matrix patches = patches_of(layer, pass);
    const size_t size = patches.num_rows * patches.num_columns;
    float *gradient = pass->input_gradient == NULL
                          ? NULL
                          : memset(patches.values + size, 0, size * sizeof(float));
    const spoor_matrix by_step = {pass->output_gradient.values, patches.num_rows, layer->size};
    spoor_affine_backward(pass->weights, patches, by_step, gradient, pass->weight_gradient);
    for (size_t patch = 0; gradient != NULL && patch < patches.num_rows; patch++) {
        const overlap part = overlap_of(layer, patch);
        const spoor_matrix row = {gradient + patch * patches.num_columns + part.in_patch, 1,
                                  part.count};
        SPOOR_KERNEL(spoor_add_rows)(row, pass->input_gradient + part.in_input);
    }
}

const spoor_layer_kind spoor_convolution_layer = {"convolution", convolution_lay_out,
                                                  convolution_initialise, convolution_forward,
                                                  convolution_backward};

/* The layers below act on each value alone, and leave their slopes in the scratch. */
static bool elementwise_lay_out(spoor_layer *layer)
{
    layer->output = layer->input;
    layer->scratch = spoor_shape_size(layer->input);
    return layer->rate >= 0 && layer->rate < 1;
}

static void elementwise_backward(const spoor_layer *layer, const spoor_pass *pass)
{
    if (pass->input_gradient != NULL) {
        SPOOR_KERNEL(spoor_add_products)
        (pass->scratch, pass->output_gradient.values, pass->input.num_rows * layer->scratch,
         pass->input_gradient);
    }
}

static void relu_forward(const spoor_layer *layer, const spoor_pass *pass)
{
    SPOOR_KERNEL(spoor_rectify)
    (pass->input.values, pass->input.num_rows * layer->scratch, pass->output.values, pass->scratch);
}

static void tanh_forward(const spoor_layer *layer, const spoor_pass *pass)
{
    for (size_t index = 0; index < pass->input.num_rows * layer->scratch; index++) {
        const float value = 1 - 2 / (1 + expf(2 * pass->input.values[index]));
        pass->output.values[index] = value;
        pass->scratch[index] = 1 - value * value;
    }
}

static void dropout_forward(const spoor_layer *layer, const spoor_pass *pass)
{
    const size_t count = pass->input.num_rows * layer->scratch;
    const bool drops = pass->random != NULL;
    SPOOR_KERNEL(spoor_drop)
    (pass->input.values, count, drops ? (float) layer->rate : 0,
     drops ? (uint32_t) spoor_random_bits(pass->random) : 0, pass->output.values, pass->scratch);
}

const spoor_layer_kind spoor_relu_layer = {"relu", elementwise_lay_out, NULL, relu_forward,
                                           elementwise_backward};
const spoor_layer_kind spoor_tanh_layer = {"tanh", elementwise_lay_out, NULL, tanh_forward,
                                           elementwise_backward};
const spoor_layer_kind spoor_dropout_layer = {"dropout", elementwise_lay_out, NULL, dropout_forward,
                                              elementwise_backward};
