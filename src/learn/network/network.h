/* A small neural network: a tree of layers, some of which are heads with a loss.
 *
 *     spoor_network network = {.input = {1, 200}};
 *     const int body = spoor_network_add_hidden(&network, SPOOR_NETWORK_INPUT, 64, 0.1);
 *     spoor_network_add_head(&network, body, SPOOR_LOSS_CLASSES, 2, 1);
 *     spoor_network_add_head(&network, body, SPOOR_LOSS_QUANTILES, 5, 1);
 *     status = spoor_network_fit(&network, &schedule, inputs, targets, error);
 *
 * One network runs on one thread; give the threads to several networks, or to several batches. */
#pragma once

#include "base/log.h"
#include "learn/network/layer.h"

enum {
    SPOOR_NETWORK_INPUT = -1,
    SPOOR_MOST_LAYERS = 32,
    SPOOR_MOST_HEADS = 8,
};

/* A head takes its targets from the next columns of a matrix. One that is NaN costs nothing. */
typedef enum {
    SPOOR_LOSS_CLASSES, /* Outputs are logits. One target: the class, from 0. */
    SPOOR_LOSS_SQUARES, /* A target for each output. */
    /* One target. Of n outputs, number i is the quantile (i + 1/2) / n: with 10, the ends are a
     * 90% interval. Sort them before use. */
    SPOOR_LOSS_QUANTILES,
    /* One output, the log odds of yes. One target: the example's weight, negated for no. */
    SPOOR_LOSS_ODDS,
} spoor_loss;

typedef struct {
    int layer;
    spoor_loss loss;
    double weight;
} spoor_head;

/* Start from {.input = ...}. */
typedef struct {
    spoor_shape input;
    spoor_layer layers[SPOOR_MOST_LAYERS];
    size_t num_layers;
    spoor_head heads[SPOOR_MOST_HEADS];
    size_t num_heads;
    bool unsound; /* Something could not be added. Fitting reports it. */
    float *weights;
    size_t num_weights;
} spoor_network;

/* Add a layer that `source` feeds, and return its number. */
int spoor_network_add(spoor_network *network, int source, spoor_layer layer);

/* Add a dense layer, a ReLU and, unless its share is 0, dropout. */
int spoor_network_add_hidden(spoor_network *network, int source, size_t size, double dropout);

/* Add a dense layer of `size` outputs as the next head. */
void spoor_network_add_head(spoor_network *network, int source, spoor_loss loss, size_t size,
                            double weight);

/* Draw the weights. Fitting does so if there are none. */
int spoor_network_initialise(spoor_network *network, uint64_t seed, spoor_error *error);

/* Of all heads, side by side. */
size_t spoor_network_num_outputs(const spoor_network *network);

/* Fill a row of outputs for each of the inputs. Each depends, to the bit, on its own row alone. */
int spoor_network_predict(const spoor_network *network, spoor_matrix inputs, float *outputs,
                          spoor_error *error);

void spoor_network_free(spoor_network *network);

/* How to fit: AdamW, with a rate that warms up and then falls as a cosine. Zeros take the values
 * in brackets. */
typedef struct {
    size_t epochs;
    size_t batch; /* [64] */
    double rate;  /* [0.003] */
    double decay;
    uint64_t seed;
    /* Optional: alter the copy of an example that is about to be shown. */
    void (*vary)(const void *context, spoor_random *random, float *inputs, float *targets);
    const void *context;
    const spoor_log *log;
} spoor_schedule;

/* The share of the full rate, `done` of the way through a schedule. */
double spoor_rate_share(double done);

int spoor_network_fit(spoor_network *network, const spoor_schedule *schedule, spoor_matrix inputs,
                      spoor_matrix targets, spoor_error *error);

/* Loading copies the weights; free the network even if it fails. */
void spoor_network_store(const spoor_network *network, const char *prefix, spoor_archive *archive);
int spoor_network_load(spoor_unpacker *from, const char *prefix, spoor_network *network_out,
                       spoor_error *error);

/* Turn logits into probabilities. */
void spoor_softmax(float *values, size_t count);
