/* The forward and backward passes of a batch through a network. */
#pragma once

#include "learn/network/network.h"

typedef struct {
    const spoor_network *network;
    spoor_pass passes[SPOOR_MOST_LAYERS];
    float *gradient; /* Of the weights; NULL unless it learns. */
} spoor_backprop;

/* With room for `most` examples. Check the arena for failure. */
void spoor_backprop_start(spoor_backprop *backprop, const spoor_network *network, size_t most,
                          bool learns, spoor_arena *arena);

/* `random` is NULL except in training. */
void spoor_backprop_forward(spoor_backprop *backprop, spoor_matrix inputs, spoor_random *random);

/* After that: return the mean loss, and add its gradient to `gradient`. */
double spoor_backprop_backward(spoor_backprop *backprop, spoor_matrix targets);

/* Or, for a loss of the caller's: clear, fill each head's `output_gradient`, and propagate. */
void spoor_backprop_clear(spoor_backprop *backprop);
void spoor_backprop_propagate(spoor_backprop *backprop);
