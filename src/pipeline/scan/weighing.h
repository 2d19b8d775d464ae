/* Learning a score's weights from simulations. */
#pragma once

#include "pipeline/scan/evidence.h"

/* Logistic regression of the listed windows of `selected` against every window of `neutral`, on
 * the signals that speak for any of `kinds`. No weight is negative, so the score cannot lean on
 * one signal cancelling another, which would hold only under the simulated history. */
int spoor_weights_learn(const spoor_signals *signals, unsigned kinds, const spoor_features *neutral,
                        const spoor_features *selected, const size_t *windows, size_t num_selected,
                        spoor_weights *weights_out, spoor_error *error);
