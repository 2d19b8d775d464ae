/* Turning arrays round. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Reverse the order of `count` rows, each of `width` 64-bit values of any type. */
static inline void spoor_reverse_rows(void *rows, size_t count, size_t width)
{
    typedef uint64_t any_word __attribute__((may_alias));
    for (size_t row = 0; row < count / 2; row++) {
        any_word *front = (any_word *) rows + row * width;
        any_word *back = (any_word *) rows + (count - 1 - row) * width;
        for (size_t word = 0; word < width; word++) {
            const uint64_t kept = front[word];
            front[word] = back[word];
            back[word] = kept;
        }
    }
}
