/* Rows of bits as the bytes of a file. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/kernel.h"

/* These write whole words, so need room for 64 more bits than they are given. */

/* A '0' or a '1' for each bit. */
SPOOR_DECLARE_KERNEL(void, spoor_spell_bits, const uint64_t *row, size_t num_bits, char *out);

/* Copy `size` bytes of `blank` for each bit, and add `one` to the first of them if it is set.
 * `size` is 1 or 2, and `blank` needs the same room as `out`. */
SPOOR_DECLARE_KERNEL(void, spoor_stamp_bits, const uint64_t *row, size_t num_bits,
                     const char *blank, size_t size, int8_t one, char *out);
