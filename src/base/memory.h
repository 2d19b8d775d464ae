/* Two ways to hold memory: arenas for arrays of known size, and arrays that grow. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Owns allocations that end together. Failure is sticky, so a function allocates all that it
 * needs, checks `failed` once and has one thing to free. Start from {0}. */
typedef struct {
    struct spoor_block *blocks;
    bool failed;
} spoor_arena;

/* Zeroed and aligned to 64 bytes; NULL on failure. */
void *spoor_arena_alloc(spoor_arena *arena, size_t count, size_t size);
char *spoor_arena_copy_text(spoor_arena *arena, const char *text);

/* Move everything that `donor` owns to `arena`. */
void spoor_arena_adopt(spoor_arena *arena, spoor_arena *donor);
void spoor_arena_free(spoor_arena *arena);

#define SPOOR_NEW(arena, type, count) ((type *) spoor_arena_alloc((arena), (count), sizeof(type)))

/* Resize a malloc'd array, given by address. On failure it is left as it was. */
bool spoor_resize(void *array_address, size_t count, size_t size);
bool spoor_grow(void *array_address, size_t *capacity, size_t needed, size_t size);

/* Make room in an array that is about to be filled from end to end. A large one gets huge pages,
 * which are quicker to touch first and to read at random. */
bool spoor_expect(void *array_address, size_t *capacity, size_t needed, size_t size);

/* NOLINTBEGIN(bugprone-sizeof-expression): the elements may be pointers. */
#define SPOOR_RESIZE(array, count) spoor_resize(&(array), (count), sizeof(*(array)))

/* Make room for `needed` elements in a malloc'd array, at least doubling. False on failure. */
#define SPOOR_RESERVE(array, capacity, needed) \
    ((needed) <= (capacity) || spoor_grow(&(array), &(capacity), (needed), sizeof(*(array))))

#define SPOOR_EXPECT(array, capacity, needed) \
    spoor_expect(&(array), &(capacity), (needed), sizeof(*(array)))

#define SPOOR_COUNT(array) (sizeof(array) / sizeof((array)[0]))
/* NOLINTEND(bugprone-sizeof-expression) */
