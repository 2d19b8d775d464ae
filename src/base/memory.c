#include "base/memory.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    ALIGNMENT = 64,
    HUGE_PAGE = 1 << 21
};

struct spoor_block {
    struct spoor_block *next;
};

void *spoor_arena_alloc(spoor_arena *arena, size_t count, size_t size)
{
    /* calloc and not aligned_alloc, so that large arrays are zero without being touched. */
    size_t bytes = 0;
    struct spoor_block *block = NULL;
    if (!__builtin_mul_overflow(count, size, &bytes) && bytes < PTRDIFF_MAX - ALIGNMENT) {
        block = calloc(1, bytes + ALIGNMENT);
    }
    if (block == NULL) {
        arena->failed = true;
        return NULL;
    }
    block->next = arena->blocks;
    arena->blocks = block;
    return (char *) block + ALIGNMENT - (uintptr_t) block % ALIGNMENT;
}

char *spoor_arena_copy_text(spoor_arena *arena, const char *text)
{
    const size_t size = strlen(text) + 1;
    char *copy = spoor_arena_alloc(arena, size, 1);
    return copy == NULL ? NULL : memcpy(copy, text, size);
}

void spoor_arena_adopt(spoor_arena *arena, spoor_arena *donor)
{
    while (donor->blocks != NULL) {
        struct spoor_block *block = donor->blocks;
        donor->blocks = block->next;
        block->next = arena->blocks;
        arena->blocks = block;
    }
    arena->failed |= donor->failed;
}

void spoor_arena_free(spoor_arena *arena)
{
    while (arena->blocks != NULL) {
        struct spoor_block *next = arena->blocks->next;
        free(arena->blocks);
        arena->blocks = next;
    }
    arena->failed = false;
}

bool spoor_resize(void *array_address, size_t count, size_t size)
{
    void *array = NULL;
    memcpy(&array, array_address, sizeof(array));
    array = reallocarray(array, count > 0 ? count : 1, size > 0 ? size : 1);
    if (array != NULL) {
        memcpy(array_address, &array, sizeof(array));
    }
    return array != NULL;
}

bool spoor_grow(void *array_address, size_t *capacity, size_t needed, size_t size)
{
    const size_t doubled = *capacity < 8 ? 16 : 2 * *capacity;
    const size_t grown = needed > doubled ? needed : doubled;
    if (!spoor_resize(array_address, grown, size)) {
        return false;
    }
    *capacity = grown;
    return true;
}

bool spoor_expect(void *array_address, size_t *capacity, size_t needed, size_t size)
{
    if (needed > *capacity && !spoor_grow(array_address, capacity, needed, size)) {
        return false;
    }
    char *array = NULL;
    memcpy(&array, array_address, sizeof(array));
    const size_t lead = -(uintptr_t) array % HUGE_PAGE;
    if (needed * size >= lead + HUGE_PAGE) {
        madvise(array + lead, (needed * size - lead) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
    }
    return true;
}
