#include "io/input/pool_sizes.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"

enum {
    LARGEST_POOL = 1000000000
};

static bool parse_size(const char *text, uint32_t *size_out)
{
    int64_t size = 0;
    const bool is_size = spoor_parse_quantity(text, &size) && size >= 2 && size <= LARGEST_POOL;
    *size_out = (uint32_t) size;
    return is_size;
}

static int read_table(const char *path, spoor_sample_list *samples, spoor_error *error)
{
    spoor_sample_list table = {0};
    const spoor_population_query query = {&(spoor_names){0},
                                          .headings = " haplotypes poolsize size n chromosomes "};
    int status = spoor_populations_read(path, samples, query, &table, error);
    for (size_t pool = 0; status == SPOOR_OK && pool < samples->names.count; pool++) {
        const char *name = samples->names.items[pool];
        const int64_t row = spoor_names_find(&table.names, name);
        const char *size =
            row < 0 ? NULL : table.populations.items[spoor_population_of(&table, (size_t) row)];
        if (size == NULL) {
            status = spoor_fail(error, SPOOR_ERR_DATA, "%s gives pool '%s' no size", path, name);
        } else if (!parse_size(size, &samples->pool_sizes[pool])) {
            status = spoor_fail(error, SPOOR_ERR_DATA,
                                "%s: pool '%s' has the size '%s', and not 2 or more haplotypes",
                                path, name, size);
        }
    }
    spoor_sample_list_free(&table);
    return status;
}

static int read_numbers(const spoor_strings *given, spoor_sample_list *samples, spoor_error *error)
{
    const size_t count = samples->names.count;
    if (given->count != 1 && given->count != count) {
        return spoor_fail(error, SPOOR_ERR_USAGE,
                          "--pool-size has %zu sizes, and the input %zu pool%s", given->count,
                          count, count == 1 ? "" : "s");
    }
    for (size_t pool = 0; pool < count; pool++) {
        const char *size = given->items[pool % given->count];
        if (!parse_size(size, &samples->pool_sizes[pool])) {
            return spoor_fail(error, SPOOR_ERR_USAGE,
                              "--pool-size takes 2 or more haplotypes, or a table of pools and "
                              "sizes, and '%s' is neither a size nor a file",
                              size);
        }
    }
    return SPOOR_OK;
}

int spoor_pool_sizes_read(const spoor_strings *given, spoor_sample_list *samples,
                          spoor_error *error)
{
    const size_t count = samples->names.count;
    bool assigned = SPOOR_RESIZE(samples->pool_sizes, count);
    for (size_t pool = 0; assigned && pool < count; pool++) {
        char numbered[32];
        snprintf(numbered, sizeof(numbered), "pool%zu", pool + 1);
        assigned = spoor_sample_list_assign(
            samples, pool, samples->nameless ? numbered : samples->names.items[pool]);
    }
    if (!assigned) {
        return spoor_no_memory(error);
    }
    const char *first = given->items[0];
    return given->count == 1 && !parse_size(first, samples->pool_sizes) && access(first, F_OK) == 0
               ? read_table(first, samples, error)
               : read_numbers(given, samples, error);
}
