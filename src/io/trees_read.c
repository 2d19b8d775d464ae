#include <limits.h>
#include <stdio.h>
#include <string.h>

#include <jansson.h>

#include "io/trees_file.h"

enum {
    FORMAT_MAJOR = 12,
    SAMPLE_FLAG = 1
};

/* The first column that is absent or misshapen is remembered, and reads as empty. */
typedef struct {
    const char *bytes;
    const char *damaged;
} store;

/* Rows of varying length. */
typedef struct {
    const char *values;
    spoor_kastore_array offsets;
    size_t num_rows;
} ragged;

typedef struct {
    const char *start;
    size_t length;
} slice;

static size_t count_of(const store *file, const char *key)
{
    return spoor_kastore_find(file->bytes, key).count;
}

static const void *column(store *file, const char *key, spoor_kastore_type type, size_t count)
{
    const spoor_kastore_array array = spoor_kastore_find(file->bytes, key);
    if (array.values == NULL || array.type != type || array.count != count ||
        count > SPOOR_MOST_TREE_ROWS) {
        file->damaged = file->damaged == NULL ? key : file->damaged;
    }
    return array.values;
}

static uint64_t offset_of(const ragged *rows, size_t row)
{
    return rows->offsets.type == SPOOR_KASTORE_UINT32
               ? ((const uint32_t *) rows->offsets.values)[row]
               : ((const uint64_t *) rows->offsets.values)[row];
}

static ragged ragged_column(store *file, const char *key, const char *offset_key)
{
    const size_t num_values = count_of(file, key);
    ragged rows = {column(file, key, SPOOR_KASTORE_UINT8, num_values),
                   spoor_kastore_find(file->bytes, offset_key)};
    bool sound = rows.offsets.count > 0 && (rows.offsets.type == SPOOR_KASTORE_UINT32 ||
                                            rows.offsets.type == SPOOR_KASTORE_UINT64);
    for (size_t row = 1; sound && row < rows.offsets.count; row++) {
        sound = offset_of(&rows, row - 1) <= offset_of(&rows, row) &&
                offset_of(&rows, row) <= num_values;
    }
    if (!sound) {
        file->damaged = offset_key;
    }
    rows.num_rows = file->damaged == NULL ? rows.offsets.count - 1 : 0;
    return rows;
}

static slice row_of(const ragged *rows, size_t row)
{
    return (slice){rows->values + offset_of(rows, row),
                   offset_of(rows, row + 1) - offset_of(rows, row)};
}

static slice text_of(const store *file, const char *key)
{
    const spoor_kastore_array array = spoor_kastore_find(file->bytes, key);
    return (slice){array.values == NULL ? "" : array.values, array.count};
}

static bool same_text(slice first, slice second)
{
    return first.length == second.length && memcmp(first.start, second.start, first.length) == 0;
}

static bool text_is(slice text, const char *string)
{
    return same_text(text, (slice){string, strlen(string)});
}

/* A copy of a string in JSON metadata, or NULL. */
static const char *name_in(slice metadata, const char *field, spoor_arena *arena)
{
    json_t *object = json_loadb(metadata.start, metadata.length, 0, NULL);
    const char *name = json_string_value(json_object_get(object, field));
    const char *copy = name == NULL || *name == '\0' ? NULL : spoor_arena_copy_text(arena, name);
    json_decref(object);
    return copy;
}

static void read_names(store *file, spoor_trees *trees)
{
    trees->contig_name = name_in(text_of(file, "metadata"), "contig", &trees->arena);
    const ragged populations =
        ragged_column(file, "populations/metadata", "populations/metadata_offset");
    for (size_t row = 0; row < populations.num_rows && !trees->failed; row++) {
        const char *name = name_in(row_of(&populations, row), "name", &trees->arena);
        char made_up[2 * SPOOR_NUMBER_WIDTH];
        for (size_t number = row; name == NULL || spoor_names_find(&trees->populations, name) >= 0;
             number += populations.num_rows) {
            snprintf(made_up, sizeof(made_up), "pop_%zu", number);
            name = made_up;
        }
        trees->failed = spoor_names_add(&trees->populations, name) < 0;
    }
    const ragged individuals =
        ragged_column(file, "individuals/metadata", "individuals/metadata_offset");
    trees->individual_names = SPOOR_NEW(&trees->arena, const char *, individuals.num_rows);
    for (size_t row = 0; row < individuals.num_rows && !trees->arena.failed; row++) {
        /* The last two are tsinfer's, for the samples of a VCF in Zarr form. */
        static const char *const fields[] = {"name", "variant_data_sample_id", "sgkit_sample_id"};
        for (size_t field = 0; trees->individual_names[row] == NULL && field < SPOOR_COUNT(fields);
             field++) {
            trees->individual_names[row] =
                name_in(row_of(&individuals, row), fields[field], &trees->arena);
        }
    }
    trees->num_individuals = individuals.num_rows;
}

static bool has_member(const json_t *record, const char *group, const char *key, const char *value)
{
    const char *found = json_string_value(json_object_get(json_object_get(record, group), key));
    return found != NULL && strcmp(found, value) == 0;
}

#define MOST_MORGANS 1e6

/* One that makes no sense stays unknown. */
static void read_map(const json_t *parameters, spoor_trees *trees)
{
    spoor_map *map = &trees->map;
    map->rate = json_number_value(json_object_get(parameters, "recombination_rate"));
    bool sound = map->rate >= 0 && map->rate <= 1;
    const json_t *points = json_object_get(parameters, "map");
    for (size_t point = 0; sound && !trees->failed && point < json_array_size(points); point++) {
        double position = 0, morgans = 0;
        sound = json_unpack(json_array_get(points, point), "[FF]", &position, &morgans) == 0 &&
                fabs(morgans) <= MOST_MORGANS &&
                (point == 0 ||
                 (position > map->position[point - 1] && morgans >= map->morgans[point - 1]));
        trees->failed |= !spoor_map_add(map, position, morgans);
    }
    if (!sound) {
        spoor_map_free(map);
    }
}

/* Whether a step made a genealogy by simulation. msprime may only have added mutations to one. */
static bool is_simulation(const json_t *record)
{
    return has_member(record, "software", "name", "spoor") ||
           has_member(record, "software", "name", "SLiM") ||
           has_member(record, "software", "name", "fwdpy11") ||
           has_member(record, "parameters", "command", "sim_ancestry") ||
           has_member(record, "parameters", "command", "simulate");
}

static void read_provenance(store *file, spoor_trees *trees)
{
    const ragged records = ragged_column(file, "provenances/record", "provenances/record_offset");
    trees->unvouched = true;
    for (size_t row = 0; row < records.num_rows && !trees->inferred; row++) {
        const slice text = row_of(&records, row);
        json_t *record = json_loadb(text.start, text.length, 0, NULL);
        trees->inferred = has_member(record, "parameters", "command", SPOOR_INFERRING_COMMAND) ||
                          has_member(record, "software", "name", "tsinfer");
        trees->unvouched = has_member(record, "software", "name", "tsdate") ||
                           (trees->unvouched && !is_simulation(record));
        if (trees->inferred) {
            const json_t *parameters = json_object_get(record, "parameters");
            read_map(parameters, trees);
            trees->assumed_rate =
                fmax(json_number_value(json_object_get(parameters, "assumed_mutation_rate")), 0);
        }
        json_decref(record);
    }
}

static void read_nodes(store *file, spoor_trees *trees)
{
    const size_t count = count_of(file, "nodes/time");
    const double *time = column(file, "nodes/time", SPOOR_KASTORE_DOUBLE, count);
    const uint32_t *flags = column(file, "nodes/flags", SPOOR_KASTORE_UINT32, count);
    const int32_t *population = column(file, "nodes/population", SPOOR_KASTORE_INT32, count);
    const int32_t *individual = column(file, "nodes/individual", SPOOR_KASTORE_INT32, count);
    trees->failed |= !SPOOR_EXPECT(trees->nodes, trees->node_capacity, count);
    for (size_t row = 0; row < count && file->damaged == NULL; row++) {
        if (flags[row] & SAMPLE_FLAG) {
            spoor_trees_add_sample(trees, time[row], SPOOR_NONE, SPOOR_NONE);
        } else {
            spoor_trees_add_node(trees, time[row]);
        }
        if (!trees->failed) {
            trees->nodes[row] = (spoor_node){time[row], population[row], individual[row]};
        }
    }
}

static void read_edges(store *file, spoor_trees *trees)
{
    const size_t count = count_of(file, "edges/left");
    const double *left = column(file, "edges/left", SPOOR_KASTORE_DOUBLE, count);
    const double *right = column(file, "edges/right", SPOOR_KASTORE_DOUBLE, count);
    const int32_t *parent = column(file, "edges/parent", SPOOR_KASTORE_INT32, count);
    const int32_t *child = column(file, "edges/child", SPOOR_KASTORE_INT32, count);
    trees->failed |= !SPOOR_EXPECT(trees->edges, trees->edge_capacity, count);
    for (size_t row = 0; row < count && file->damaged == NULL; row++) {
        spoor_trees_add_edge(trees, (spoor_edge){left[row], right[row], parent[row], child[row]});
    }
}

static void read_migrations(store *file, spoor_trees *trees)
{
    const size_t count = count_of(file, "migrations/left");
    const double *left = column(file, "migrations/left", SPOOR_KASTORE_DOUBLE, count);
    const double *right = column(file, "migrations/right", SPOOR_KASTORE_DOUBLE, count);
    const double *time = column(file, "migrations/time", SPOOR_KASTORE_DOUBLE, count);
    const int32_t *node = column(file, "migrations/node", SPOOR_KASTORE_INT32, count);
    const int32_t *source = column(file, "migrations/source", SPOOR_KASTORE_INT32, count);
    const int32_t *dest = column(file, "migrations/dest", SPOOR_KASTORE_INT32, count);
    for (size_t row = 0; row < count && file->damaged == NULL; row++) {
        spoor_trees_add_migration(trees, (spoor_tree_migration){left[row], right[row], time[row],
                                                                node[row], source[row], dest[row]});
    }
}

static bool is_dna(slice state)
{
    static const bool is_base[UCHAR_MAX + 1] = {
        ['A'] = true, ['C'] = true, ['G'] = true, ['T'] = true, ['N'] = true,
        ['a'] = true, ['c'] = true, ['g'] = true, ['t'] = true, ['n'] = true};
    size_t length = 0;
    while (length < state.length && is_base[(unsigned char) state.start[length]]) {
        length++;
    }
    return length > 0 && length == state.length;
}

/* The letter of a state at a site of DNA. Beside a deletion, a SNP has the deleted
 * bases after it. */
static char base_of(slice state, slice ancestral)
{
    const bool is_base = state.length > 0 && state.length == ancestral.length &&
                         state.start[0] != '*' &&
                         memcmp(state.start + 1, ancestral.start + 1, state.length - 1) == 0;
    return is_base ? state.start[0] : SPOOR_NOT_A_BASE;
}

/* One character for a state: itself if it is one, and otherwise by its number among those seen
 * at the site. */
static char shorten_state(slice state, bool all_short, slice *seen, size_t *num_seen, size_t most)
{
    if (all_short) {
        return state.start[0];
    }
    size_t number = 0;
    while (number < *num_seen && !same_text(seen[number], state)) {
        number++;
    }
    if (number == *num_seen && number < most) {
        seen[(*num_seen)++] = state;
    }
    return (char) ('0' + number);
}

static void read_sites(store *file, spoor_trees *trees)
{
    const ragged ancestral =
        ragged_column(file, "sites/ancestral_state", "sites/ancestral_state_offset");
    const ragged derived =
        ragged_column(file, "mutations/derived_state", "mutations/derived_state_offset");
    const size_t count = derived.num_rows;
    const double *position =
        column(file, "sites/position", SPOOR_KASTORE_DOUBLE, ancestral.num_rows);
    const int32_t *site = column(file, "mutations/site", SPOOR_KASTORE_INT32, count);
    const int32_t *node = column(file, "mutations/node", SPOOR_KASTORE_INT32, count);
    const double *time = count_of(file, "mutations/time") == 0
                             ? NULL
                             : column(file, "mutations/time", SPOOR_KASTORE_DOUBLE, count);
    size_t end = 0;
    for (size_t row = 0; row < ancestral.num_rows && file->damaged == NULL; row++) {
        const size_t first = end;
        const slice root = row_of(&ancestral, row);
        bool all_short = root.length == 1;
        bool has_dna = is_dna(root);
        for (; end < count && (size_t) site[end] == row; end++) {
            all_short &= row_of(&derived, end).length == 1;
            has_dna |= is_dna(row_of(&derived, end));
        }
        slice seen['9' - '0'];
        size_t num_seen = 0;
        spoor_trees_add_site(
            trees, position[row],
            has_dna ? base_of(root, root)
                    : shorten_state(root, all_short, seen, &num_seen, SPOOR_COUNT(seen)));
        for (size_t index = first; index < end; index++) {
            const char state = has_dna ? base_of(row_of(&derived, index), root)
                                       : shorten_state(row_of(&derived, index), all_short, seen,
                                                       &num_seen, SPOOR_COUNT(seen));
            spoor_trees_add_mutation(trees, (spoor_mutation){time == NULL ? NAN : time[index],
                                                             site[index], node[index], state});
        }
    }
    if (end < count && file->damaged == NULL) {
        file->damaged = "mutations/site";
    }
}

/* NULL if the file lacks it. */
static const int32_t *index_of(const store *file, const char *key, const spoor_trees *trees)
{
    const spoor_kastore_array array = spoor_kastore_find(file->bytes, key);
    return array.type == SPOOR_KASTORE_INT32 && array.count == trees->num_edges ? array.values
                                                                                : NULL;
}

int spoor_trees_decode(const char *bytes, size_t size, spoor_trees *trees_out, spoor_error *error)
{
    if (spoor_kastore_check(bytes, size, error)) {
        return error->status;
    }
    store file = {bytes};
    const uint32_t *version = column(&file, "format/version", SPOOR_KASTORE_UINT32, 2);
    const double *length = column(&file, "sequence_length", SPOOR_KASTORE_DOUBLE, 1);
    if (file.damaged != NULL || !text_is(text_of(&file, "format/name"), "tskit.trees")) {
        return spoor_fail(error, SPOOR_ERR_DATA, "a kastore file, but not a tree sequence");
    }
    if (version[0] != FORMAT_MAJOR) {
        return spoor_fail(error, SPOOR_ERR_DATA, "has .trees format %u, and only %d can be read",
                          version[0], FORMAT_MAJOR);
    }
    trees_out->length = *length;
    const slice units = text_of(&file, "time_units");
    trees_out->undated = text_is(units, "uncalibrated") ||
                         memmem(units.start, units.length, "year", strlen("year")) != NULL;
    read_names(&file, trees_out);
    read_provenance(&file, trees_out);
    read_nodes(&file, trees_out);
    read_edges(&file, trees_out);
    read_migrations(&file, trees_out);
    read_sites(&file, trees_out);
    if (file.damaged != NULL) {
        return spoor_fail(error, SPOOR_ERR_DATA, "the column %s is absent, damaged or out of order",
                          file.damaged);
    }
    return spoor_trees_finish_indexed(
        trees_out, index_of(&file, "indexes/edge_insertion_order", trees_out),
        index_of(&file, "indexes/edge_removal_order", trees_out), error);
}
