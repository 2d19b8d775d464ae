/* Layers for reading a series, and for learning from two domains. */
#pragma once

#include "base/kernel.h"
#include "learn/network/layer.h"

/* Long short-term memory of `size` units. It gives its state at every step or, if `width` is 1, at
 * the last alone. */
extern const spoor_layer_kind spoor_lstm_layer;

/* Passes values on, and their gradient back times -`rate` (Ganin and Lempitsky 2015): the layers
 * below learn to hide what the layers above look for. */
extern const spoor_layer_kind spoor_reversal_layer;

/* Replace each value by 1 / (1 + exp(-value)). */
SPOOR_DECLARE_KERNEL(void, spoor_logistic, float *values, size_t count);
