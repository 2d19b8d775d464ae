#include "base/names.h"

#include <stdlib.h>

#include <htslib/khash_str2int.h>

int64_t spoor_names_find(const spoor_names *names, const char *name)
{
    int number = 0;
    return khash_str2int_get(names->index, name, &number) == 0 ? number : -1;
}

int64_t spoor_names_add(spoor_names *names, const char *name)
{
    const int64_t known = spoor_names_find(names, name);
    if (known >= 0) {
        return known;
    }
    if (names->index == NULL) {
        names->index = khash_str2int_init();
    }
    const char *copy = spoor_arena_copy_text(&names->arena, name);
    if (copy == NULL || !SPOOR_RESERVE(names->items, names->capacity, names->count + 1) ||
        khash_str2int_set(names->index, copy, (int) names->count) < 0) {
        names->arena.failed = true;
        return -1;
    }
    names->items[names->count] = copy;
    return (int64_t) names->count++;
}

void spoor_names_free(spoor_names *names)
{
    khash_str2int_destroy(names->index);
    free(names->items);
    spoor_arena_free(&names->arena);
    *names = (spoor_names){0};
}
