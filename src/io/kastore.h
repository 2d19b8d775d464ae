/* kastore, the container of named arrays that a .trees file is. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "base/text.h"

#define SPOOR_KASTORE_MAGIC "\x89KAS\r\n\x1a\n"

typedef enum {
    SPOOR_KASTORE_INT8 = 0,
    SPOOR_KASTORE_UINT8 = 1,
    SPOOR_KASTORE_INT32 = 4,
    SPOOR_KASTORE_UINT32 = 5,
    SPOOR_KASTORE_UINT64 = 7,
    SPOOR_KASTORE_DOUBLE = 9,
} spoor_kastore_type;

typedef struct {
    const char *key;
    spoor_kastore_type type;
    const void *values; /* To write, NULL means zeros. */
    size_t count;
    size_t stride; /* To write: bytes from one value to the next, or 0 if they are packed. */
} spoor_kastore_array;

/* Check the header and that every key and array lies within `bytes`, which are aligned as by
 * malloc. */
int spoor_kastore_check(const char *bytes, size_t size, spoor_error *error);

/* An array of a checked store, lent from it; `values` is NULL if there is no such key. */
spoor_kastore_array spoor_kastore_find(const char *bytes, const char *key);

/* Append a store of these arrays, which it sorts by key. */
void spoor_kastore_encode(spoor_kastore_array *arrays, size_t count, spoor_text *bytes_out);
