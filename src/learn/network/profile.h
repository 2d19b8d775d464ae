/* The usual network for a profile: some statistics at each of a row of windows. */
#pragma once

#include "learn/network/network.h"

/* Add the hidden layers, with or without convolutions, and return the last. */
int spoor_profile_add_body(spoor_network *network, bool convolutional);

/* A schedule that shows each example either way round. `epochs` may be 0. Borrows `shape`. */
spoor_schedule spoor_profile_schedule(const spoor_shape *shape, size_t num_examples, size_t epochs,
                                      uint64_t seed);

/* Add the outputs for a profile and for its mirror image to `sums`. */
int spoor_profile_predict(const spoor_network *network, const float *profile, float *sums,
                          spoor_error *error);
