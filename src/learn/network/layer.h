/* The layers of a network. A new kind is one spoor_layer_kind, and a line in the list of store.c.
 */
#pragma once

#include "base/random.h"
#include "learn/matrix.h"

/* One example's values: `channels` of them for each step in turn. */
typedef struct {
    size_t steps, channels;
} spoor_shape;

static inline size_t spoor_shape_size(spoor_shape shape)
{
    return shape.steps * shape.channels;
}

typedef struct spoor_layer_kind spoor_layer_kind;

typedef struct {
    const spoor_layer_kind *kind;
    size_t size;  /* Units or filters. */
    size_t width; /* The steps that a filter spans. */
    double rate;  /* A kind's own number, such as the share dropped. */

    /* Set by the network. */
    int source; /* The layer that feeds it, or SPOOR_NETWORK_INPUT. */
    spoor_shape input;
    size_t first_weight;

    /* Set by the kind's `lay_out`. */
    spoor_shape output;
    size_t num_weights;
    size_t scratch; /* Floats for each example. */
} spoor_layer;

/* A batch on its way through one layer. Matrices have a row for each example. */
typedef struct {
    const float *weights;
    spoor_matrix input, output;
    float *scratch;       /* Kept from the forward pass to the backward one. */
    spoor_random *random; /* NULL unless training. */

    /* For the backward pass, which may overwrite the first and adds to the other two. */
    spoor_matrix output_gradient;
    float *input_gradient; /* NULL if it is not needed. */
    float *weight_gradient;
} spoor_pass;

struct spoor_layer_kind {
    const char *name;                    /* In model files. */
    bool (*lay_out)(spoor_layer *layer); /* False if the layer cannot take its input. */
    /* Optional. The weights start as zeros. */
    void (*initialise)(const spoor_layer *layer, spoor_random *random, float *weights);
    void (*forward)(const spoor_layer *layer, const spoor_pass *pass);
    void (*backward)(const spoor_layer *layer, const spoor_pass *pass);
};

extern const spoor_layer_kind spoor_dense_layer;       /* `size` sums of all inputs. */
extern const spoor_layer_kind spoor_convolution_layer; /* `size` filters of odd `width`, padded. */
extern const spoor_layer_kind spoor_relu_layer;
extern const spoor_layer_kind spoor_tanh_layer;
extern const spoor_layer_kind spoor_dropout_layer; /* Drops `rate` of the values in training. */

/* The parts of those, for other kinds. `weights` is a row for each input and then the biases. */
void spoor_affine_initialise(size_t inputs, size_t outputs, spoor_random *random, float *weights);
void spoor_affine_forward(const float *weights, spoor_matrix input, spoor_matrix output);
void spoor_affine_backward(const float *weights, spoor_matrix input, spoor_matrix output_gradient,
                           float *input_gradient, float *weight_gradient);
