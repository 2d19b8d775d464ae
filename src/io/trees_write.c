#include <stdlib.h>
#include <string.h>

#include "io/json_text.h"
#include "io/trees_file.h"
#include "model/tree_walk.h"

enum {
    MOST_ARRAYS = 64
};

#define UNKNOWN_TIME UINT64_C(0x7FF874736B697421)
#define JSON_SCHEMA "{\"codec\":\"json\"}"

typedef struct {
    spoor_kastore_array arrays[MOST_ARRAYS];
    size_t count;
    spoor_arena arena;
} contents;

static void add(contents *file, const char *key, spoor_kastore_type type, const void *values,
                size_t count, size_t stride)
{
    file->arrays[file->count++] = (spoor_kastore_array){key, type, values, count, stride};
}

/* One field of every row of a table. */
#define ADD_FIELD(file, key, type, rows, count, field) \
    add(file, key, type, (count) == 0 ? NULL : &(rows)->field, count, sizeof(*(rows)))

#define ADD_UNUSED_RAGGED(file, key, type, num_rows) \
    (add(file, key, type, NULL, 0, 0),               \
     add(file, key "_offset", SPOOR_KASTORE_UINT32, NULL, (num_rows) + 1, 0))

static void add_text(contents *file, const char *key, spoor_kastore_type type, const char *text)
{
    add(file, key, type, text, strlen(text), 0);
}

/* Append {"field": name}, or {} for a NULL name. */
static void append_name(spoor_text *text, const char *field, const char *name)
{
    json_t *object = name == NULL ? json_object() : json_pack("{so}", field, spoor_json_text(name));
    char *json = json_dumps(object, JSON_COMPACT);
    text->failed |= json == NULL;
    spoor_text_add(text, json == NULL ? "" : json);
    free(json);
    json_decref(object);
}

/* The rows as JSON in the file's arena; their offsets too, unless `offset_key` is NULL. */
static const char *name_rows(contents *file, const char *offset_key, const char *field,
                             const char *const *names, size_t count)
{
    uint32_t *offsets = SPOOR_NEW(&file->arena, uint32_t, count + 1);
    spoor_text text = {0};
    for (size_t row = 0; offsets != NULL && row < count; row++) {
        append_name(&text, field, names == NULL ? NULL : names[row]);
        offsets[row + 1] = (uint32_t) text.length;
    }
    if (offset_key != NULL) {
        add(file, offset_key, SPOOR_KASTORE_UINT32, offsets, count + 1, 0);
    }
    const char *rows = spoor_arena_copy_text(&file->arena, spoor_text_string(&text));
    file->arena.failed |= text.failed;
    spoor_text_free(&text);
    return rows == NULL ? "" : rows;
}

static void add_names(contents *file, const spoor_trees *trees)
{
    add_text(file, "metadata", SPOOR_KASTORE_INT8,
             name_rows(file, NULL, "contig", &trees->contig_name, 1));
    add_text(file, "metadata_schema", SPOOR_KASTORE_INT8, JSON_SCHEMA);
    add_text(file, "populations/metadata", SPOOR_KASTORE_UINT8,
             name_rows(file, "populations/metadata_offset", "name", trees->populations.items,
                       trees->populations.count));
    add_text(file, "populations/metadata_schema", SPOOR_KASTORE_UINT8, JSON_SCHEMA);
    add_text(file, "individuals/metadata", SPOOR_KASTORE_UINT8,
             name_rows(file, "individuals/metadata_offset", "name", trees->individual_names,
                       trees->num_individuals));
    add_text(file, "individuals/metadata_schema", SPOOR_KASTORE_UINT8, JSON_SCHEMA);
    add(file, "individuals/flags", SPOOR_KASTORE_UINT32, NULL, trees->num_individuals, 0);
    ADD_UNUSED_RAGGED(file, "individuals/location", SPOOR_KASTORE_DOUBLE, trees->num_individuals);
}

static void add_topology(contents *file, const spoor_trees *trees)
{
    const size_t num_nodes = trees->num_nodes;
    uint32_t *flags = SPOOR_NEW(&file->arena, uint32_t, num_nodes);
    for (size_t sample = 0; flags != NULL && sample < trees->num_samples; sample++) {
        flags[trees->samples[sample]] = 1;
    }
    add(file, "nodes/flags", SPOOR_KASTORE_UINT32, flags, num_nodes, 0);
    ADD_FIELD(file, "nodes/time", SPOOR_KASTORE_DOUBLE, trees->nodes, num_nodes, time);
    ADD_FIELD(file, "nodes/population", SPOOR_KASTORE_INT32, trees->nodes, num_nodes, population);
    ADD_FIELD(file, "nodes/individual", SPOOR_KASTORE_INT32, trees->nodes, num_nodes, individual);
    ADD_UNUSED_RAGGED(file, "nodes/metadata", SPOOR_KASTORE_UINT8, num_nodes);

    const size_t num_edges = trees->num_edges;
    ADD_FIELD(file, "edges/left", SPOOR_KASTORE_DOUBLE, trees->edges, num_edges, left);
    ADD_FIELD(file, "edges/right", SPOOR_KASTORE_DOUBLE, trees->edges, num_edges, right);
    ADD_FIELD(file, "edges/parent", SPOOR_KASTORE_INT32, trees->edges, num_edges, parent);
    ADD_FIELD(file, "edges/child", SPOOR_KASTORE_INT32, trees->edges, num_edges, child);
    add(file, "indexes/edge_insertion_order", SPOOR_KASTORE_INT32, trees->insertion, num_edges, 0);
    add(file, "indexes/edge_removal_order", SPOOR_KASTORE_INT32, trees->removal, num_edges, 0);
}

static void add_migrations(contents *file, const spoor_trees *trees)
{
    const size_t count = trees->num_migrations;
    ADD_FIELD(file, "migrations/left", SPOOR_KASTORE_DOUBLE, trees->migrations, count, left);
    ADD_FIELD(file, "migrations/right", SPOOR_KASTORE_DOUBLE, trees->migrations, count, right);
    ADD_FIELD(file, "migrations/time", SPOOR_KASTORE_DOUBLE, trees->migrations, count, time);
    ADD_FIELD(file, "migrations/node", SPOOR_KASTORE_INT32, trees->migrations, count, node);
    ADD_FIELD(file, "migrations/source", SPOOR_KASTORE_INT32, trees->migrations, count, source);
    ADD_FIELD(file, "migrations/dest", SPOOR_KASTORE_INT32, trees->migrations, count, dest);
}

/* Find the nearest mutation above each one at its site. `last_on` is by node, and holds
 * mutations numbered from 1. */
static void link_mutations(spoor_tree_walk *walk, int32_t *last_on, int32_t *parents_out)
{
    const spoor_trees *trees = walk->trees;
    int32_t first_at_site = 0;
    for (int32_t index = 0; (size_t) index < trees->num_mutations; index++) {
        const spoor_mutation mutation = trees->mutations[index];
        parents_out[index] = SPOOR_NONE;
        if (mutation.site != trees->mutations[first_at_site].site) {
            first_at_site = index;
        }
        if (index > first_at_site) {
            spoor_tree_walk_seek(walk, trees->sites[mutation.site].position);
            int32_t node = mutation.node;
            while (node != SPOOR_NONE && last_on[node] <= first_at_site) {
                node = walk->links[node].parent;
            }
            parents_out[index] = node == SPOOR_NONE ? SPOOR_NONE : last_on[node] - 1;
        }
        last_on[mutation.node] = index + 1;
    }
}

static void add_sites(contents *file, spoor_tree_walk *walk)
{
    const spoor_trees *trees = walk->trees;
    const size_t num_sites = trees->num_sites;
    const size_t count = trees->num_mutations;
    uint32_t *ramp = SPOOR_NEW(&file->arena, uint32_t, num_sites + count + 1);
    uint64_t *times = SPOOR_NEW(&file->arena, uint64_t, count);
    int32_t *parents = SPOOR_NEW(&file->arena, int32_t, count);
    int32_t *last_on = SPOOR_NEW(&file->arena, int32_t, trees->num_nodes);
    if (file->arena.failed) {
        return;
    }
    for (size_t row = 0; row <= num_sites + count; row++) {
        ramp[row] = (uint32_t) row;
    }
    for (size_t row = 0; row < count; row++) {
        memcpy(&times[row], &trees->mutations[row].time, sizeof(*times));
        times[row] = isnan(trees->mutations[row].time) ? UNKNOWN_TIME : times[row];
    }
    link_mutations(walk, last_on, parents);

    ADD_FIELD(file, "sites/position", SPOOR_KASTORE_DOUBLE, trees->sites, num_sites, position);
    ADD_FIELD(file, "sites/ancestral_state", SPOOR_KASTORE_UINT8, trees->sites, num_sites,
              ancestral);
    add(file, "sites/ancestral_state_offset", SPOOR_KASTORE_UINT32, ramp, num_sites + 1, 0);
    ADD_UNUSED_RAGGED(file, "sites/metadata", SPOOR_KASTORE_UINT8, num_sites);
    ADD_FIELD(file, "mutations/site", SPOOR_KASTORE_INT32, trees->mutations, count, site);
    ADD_FIELD(file, "mutations/node", SPOOR_KASTORE_INT32, trees->mutations, count, node);
    ADD_FIELD(file, "mutations/derived_state", SPOOR_KASTORE_UINT8, trees->mutations, count,
              derived);
    add(file, "mutations/derived_state_offset", SPOOR_KASTORE_UINT32, ramp, count + 1, 0);
    add(file, "mutations/parent", SPOOR_KASTORE_INT32, parents, count, 0);
    add(file, "mutations/time", SPOOR_KASTORE_DOUBLE, times, count, 0);
    ADD_UNUSED_RAGGED(file, "mutations/metadata", SPOOR_KASTORE_UINT8, count);
}

/* Rows of a position and its Morgans. NULL if memory ran out. */
static json_t *list_points(const spoor_map *map)
{
    json_t *points = json_array();
    for (size_t point = 0; points != NULL && point < map->count; point++) {
        if (json_array_append_new(points,
                                  json_pack("[ff]", map->position[point], map->morgans[point]))) {
            json_decref(points);
            points = NULL;
        }
    }
    return points;
}

static void add_provenance(contents *file, const spoor_trees *trees)
{
    json_t *parameters =
        trees->inferred
            ? json_pack("{s:s,s:f,s:o}", "command", SPOOR_INFERRING_COMMAND, "recombination_rate",
                        trees->map.rate, "map", list_points(&trees->map))
            : json_object();
    if (trees->assumed_rate > 0 && json_object_set_new(parameters, "assumed_mutation_rate",
                                                       json_real(trees->assumed_rate)) != 0) {
        file->arena.failed = true;
    }
    json_t *record =
        json_pack("{s:s,s:{s:s,s:s},s:o,s:{}}", "schema_version", "1.0.0", "software", "name",
                  "spoor", "version", SPOOR_VERSION, "parameters", parameters, "environment");
    char *json = json_dumps(record, JSON_COMPACT | JSON_REAL_PRECISION(15));
    const char *text = json == NULL ? NULL : spoor_arena_copy_text(&file->arena, json);
    uint32_t *offsets = SPOOR_NEW(&file->arena, uint32_t, 2);
    free(json);
    json_decref(record);
    file->arena.failed |= text == NULL;
    if (text != NULL && offsets != NULL) {
        offsets[1] = (uint32_t) strlen(text);
        add_text(file, "provenances/record", SPOOR_KASTORE_UINT8, text);
        add(file, "provenances/record_offset", SPOOR_KASTORE_UINT32, offsets, 2, 0);
    }
}

/* The identifier and the time are constants, so that the same seed gives the same bytes. */
static void add_format_keys(contents *file, const spoor_trees *trees)
{
    static const uint32_t version[] = {12, 7};
    static const char timestamp[] = "1970-01-01T00:00:00";
    static const uint32_t timestamp_offsets[] = {0, sizeof(timestamp) - 1};
    add_text(file, "format/name", SPOOR_KASTORE_INT8, "tskit.trees");
    add(file, "format/version", SPOOR_KASTORE_UINT32, version, 2, 0);
    add(file, "sequence_length", SPOOR_KASTORE_DOUBLE, &trees->length, 1, 0);
    add_text(file, "uuid", SPOOR_KASTORE_INT8, "00000000-0000-0000-0000-000000000000");
    add_text(file, "time_units", SPOOR_KASTORE_INT8,
             trees->undated ? "uncalibrated" : "generations");
    add_text(file, "provenances/timestamp", SPOOR_KASTORE_UINT8, timestamp);
    add(file, "provenances/timestamp_offset", SPOOR_KASTORE_UINT32, timestamp_offsets, 2, 0);
    add_provenance(file, trees);
}

int spoor_trees_encode(const spoor_trees *trees, spoor_text *bytes_out, spoor_error *error)
{
    spoor_tree_walk walk;
    if (spoor_tree_walk_start(&walk, trees, error)) {
        return error->status;
    }
    contents file = {0};
    add_format_keys(&file, trees);
    add_names(&file, trees);
    add_topology(&file, trees);
    add_migrations(&file, trees);
    add_sites(&file, &walk);
    spoor_tree_walk_free(&walk);
    if (!file.arena.failed) {
        spoor_kastore_encode(file.arrays, file.count, bytes_out);
    }
    const bool failed = file.arena.failed || bytes_out->failed;
    spoor_arena_free(&file.arena);
    return failed ? spoor_no_memory(error) : SPOOR_OK;
}
