/* Turning arrays round. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Reverse the order of `count` items of any type whose `size` is a multiple of 8 bytes. */
static inline void spoor_reverse(void *items, size_t count, size_t size)
{
    typedef uint64_t any_word __attribute__((may_alias));
    const size_t width = size / sizeof(any_word);
    for (size_t item = 0; item < count / 2; item++) {
        any_word *front = (any_word *) items + item * width;
        any_word *back = (any_word *) items + (count - 1 - item) * width;
        for (size_t word = 0; word < width; word++) {
            const uint64_t kept = front[word];
            front[word] = back[word];
            back[word] = kept;
        }
    }
}
