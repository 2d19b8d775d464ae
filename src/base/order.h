/* Stable sorting of row numbers by a key, in linear time. Sort by several keys by calling once
 * for each, the least significant first. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    uint64_t key;
    int32_t row;
} spoor_keyed_row;

/* A key that sorts as `value` does. */
static inline uint64_t spoor_real_key(double value)
{
    uint64_t bits = 0;
    value += 0.0; /* Minus zero is zero. */
    memcpy(&bits, &value, sizeof(bits));
    return bits >> 63 ? ~bits : bits | (uint64_t) 1 << 63;
}

/* `spare` has room for `count` rows. */
void spoor_order_rows(spoor_keyed_row *rows, spoor_keyed_row *spare, size_t count);
