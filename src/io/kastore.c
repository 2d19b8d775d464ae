#include "io/kastore.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "kastore is little-endian");

typedef struct {
    char magic[8];
    uint16_t major, minor;
    uint32_t num_items;
    uint64_t file_size;
    char reserved[40];
} header;

typedef struct {
    uint8_t type;
    char padding[7];
    uint64_t key_start, key_length, array_start, array_length;
    char reserved[24];
} descriptor;

enum {
    MAJOR_VERSION = 1,
    ALIGNMENT = 8
};

static const size_t size_of_type[] = {1, 1, 2, 2, 4, 4, 8, 8, 4, 8};

static const descriptor *descriptors_of(const char *bytes)
{
    return (const descriptor *) (bytes + sizeof(header));
}

static bool lies_within(const descriptor *item, size_t size)
{
    return item->type < SPOOR_COUNT(size_of_type) && item->key_start <= size &&
           item->key_length <= size - item->key_start && item->array_start <= size &&
           item->array_start % ALIGNMENT == 0 &&
           item->array_length <= (size - item->array_start) / size_of_type[item->type];
}

int spoor_kastore_check(const char *bytes, size_t size, spoor_error *error)
{
    const header *head = (const header *) bytes;
    if (size < sizeof(header) || memcmp(bytes, SPOOR_KASTORE_MAGIC, sizeof(head->magic)) != 0) {
        return spoor_fail(error, SPOOR_ERR_DATA,
                          "not a tskit .trees file; if it is compressed, unpack it (tsunzip)");
    }
    if (head->major != MAJOR_VERSION) {
        return spoor_fail(error, SPOOR_ERR_DATA, "kastore version %d is not known", head->major);
    }
    if (head->file_size != size) {
        return spoor_fail(error, SPOOR_ERR_DATA, "has %zu bytes but its header says %zu; %s", size,
                          (size_t) head->file_size,
                          size < head->file_size ? "it was cut short"
                                                 : "give one genealogy a file");
    }
    bool sound = head->num_items <= (size - sizeof(header)) / sizeof(descriptor);
    for (uint32_t item = 0; sound && item < head->num_items; item++) {
        sound = lies_within(&descriptors_of(bytes)[item], size);
    }
    return sound ? SPOOR_OK : spoor_fail(error, SPOOR_ERR_DATA, "its table of contents is damaged");
}

spoor_kastore_array spoor_kastore_find(const char *bytes, const char *key)
{
    const size_t length = strlen(key);
    for (uint32_t index = 0; index < ((const header *) bytes)->num_items; index++) {
        const descriptor *item = &descriptors_of(bytes)[index];
        if (item->key_length == length && memcmp(bytes + item->key_start, key, length) == 0) {
            return (spoor_kastore_array){key, item->type, bytes + item->array_start,
                                         item->array_length};
        }
    }
    return (spoor_kastore_array){key};
}

static int compare_keys(const void *first, const void *second)
{
    return strcmp(((const spoor_kastore_array *) first)->key,
                  ((const spoor_kastore_array *) second)->key);
}

static size_t aligned(size_t offset)
{
    return (offset + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

static inline void gather(const spoor_kastore_array *array, size_t size, char *out)
{
    const size_t stride = array->stride == 0 ? size : array->stride;
    for (size_t index = 0; index < array->count; index++) {
        memcpy(out + index * size, (const char *) array->values + index * stride, size);
    }
}

static void pack(const spoor_kastore_array *array, char *out)
{
    /* With a constant size, each copy is one move. */
    switch (array->values == NULL ? 0 : size_of_type[array->type]) {
    case sizeof(uint8_t):
        gather(array, sizeof(uint8_t), out);
        break;
    case sizeof(uint32_t):
        gather(array, sizeof(uint32_t), out);
        break;
    case sizeof(uint64_t):
        gather(array, sizeof(uint64_t), out);
        break;
    default:
        break;
    }
}

void spoor_kastore_encode(spoor_kastore_array *arrays, size_t count, spoor_text *bytes_out)
{
    qsort(arrays, count, sizeof(*arrays), compare_keys);
    size_t key_start = sizeof(header) + count * sizeof(descriptor);
    size_t array_start = key_start;
    for (size_t index = 0; index < count; index++) {
        array_start += strlen(arrays[index].key);
    }
    size_t size = array_start;
    for (size_t index = 0; index < count; index++) {
        size = aligned(size) + arrays[index].count * size_of_type[arrays[index].type];
    }
    char *bytes = spoor_text_reserve(bytes_out, size);
    if (bytes == NULL) {
        return;
    }
    memset(bytes, 0, size);
    const header head = {SPOOR_KASTORE_MAGIC, MAJOR_VERSION, 0, (uint32_t) count, size};
    memcpy(bytes, &head, sizeof(head));
    for (size_t index = 0; index < count; index++) {
        const spoor_kastore_array *array = &arrays[index];
        const descriptor item = {.type = (uint8_t) array->type,
                                 .key_start = key_start,
                                 .key_length = strlen(array->key),
                                 .array_start = aligned(array_start),
                                 .array_length = array->count};
        memcpy(bytes + sizeof(header) + index * sizeof(item), &item, sizeof(item));
        memcpy(bytes + item.key_start, array->key, item.key_length);
        pack(array, bytes + item.array_start);
        key_start += item.key_length;
        array_start = item.array_start + array->count * size_of_type[array->type];
    }
    spoor_text_commit(bytes_out, bytes + size);
}
