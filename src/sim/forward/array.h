/* Arrays that grow, with their count beside them: a forward run has many, and copies them all at
 * a checkpoint. Start from {0}, and free `items`. */
#pragma once

#include <stdint.h>
#include <string.h>

#include "base/memory.h"

#define SPOOR_FORWARD_ARRAY(type) \
    struct {                      \
        type *items;              \
        size_t count, capacity;   \
    }

/* Each is false if memory ran out. */
#define SPOOR_ARRAY_ROOM(array, extra) \
    SPOOR_RESERVE((array).items, (array).capacity, (array).count + (extra))
#define SPOOR_ARRAY_PUSH(array, item) \
    (SPOOR_ARRAY_ROOM(array, 1) && ((array).items[(array).count++] = (item), true))
#define SPOOR_ARRAY_COPY(to, from)                                 \
    (SPOOR_RESERVE((to).items, (to).capacity, (from).count + 1) && \
     (((to).count = (from).count) == 0 ||                          \
      memcpy((to).items, (from).items, (from).count * sizeof(*(to).items))))
