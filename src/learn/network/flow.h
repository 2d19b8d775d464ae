/* A batch's way through a network, forward and back. */
#pragma once

#include "learn/network/network.h"

typedef struct {
    const spoor_network *network;
    spoor_pass passes[SPOOR_MOST_LAYERS];
    float *gradient; /* Of the weights; NULL unless it learns. */
} spoor_flow;

/* With room for `most` examples. Check the arena for failure. */
void spoor_flow_start(spoor_flow *flow, const spoor_network *network, size_t most, bool learns,
                      spoor_arena *arena);

/* `random` is NULL except in training. */
void spoor_flow_forward(spoor_flow *flow, spoor_matrix inputs, spoor_random *random);

/* After that: return the mean loss, and add its gradient to the flow's. */
double spoor_flow_backward(spoor_flow *flow, spoor_matrix targets);
