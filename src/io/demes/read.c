/* Resolving a demes document: defaults, implied values, and the rules that tie its parts. */
#include "io/demes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/names.h"
#include "base/numeric.h"
#include "io/demes/schema.h"
#include "io/format.h"
#include "io/stream.h"

/* Sums of proportions and of rates may pass 1 by this much. */
#define SLACK 1e-9

enum {
    /* One short line can list a million. */
    MOST_MIGRATIONS = 4 * SPOOR_MOST_DEMES * SPOOR_MOST_DEMES,
    DEEPEST_NESTING = 100
};

typedef struct {
    spoor_demes_document document;
    const yaml_node_t *defaults;
    double generation_time;
    spoor_demography *demography;
    spoor_names names; /* Of the demes so far. */
    spoor_arena scratch;
} resolver;

/* A mapping, followed by those that supply its defaults. Any but the first may be NULL. */
typedef struct {
    const yaml_node_t *layers[3];
} record;

#define FAIL(self, entry, ...) spoor_demes_fail(&(self)->document, (entry).layers[0], __VA_ARGS__)

static const yaml_node_t *get(resolver *self, record entry, const char *key)
{
    const yaml_node_t *value = NULL;
    for (size_t layer = 0; value == NULL && layer < SPOOR_COUNT(entry.layers); layer++) {
        value = spoor_demes_get(&self->document, entry.layers[layer], key);
    }
    return value;
}

static double get_number(resolver *self, record entry, const char *key, double fallback)
{
    return spoor_demes_number(get(self, entry, key), fallback);
}

/* In generations, as is `fallback`. */
static double get_time(resolver *self, record entry, const char *key, double fallback)
{
    const double time = get_number(self, entry, key, NAN);
    return isnan(time) ? fallback : time / self->generation_time;
}

static const yaml_node_t *defaults_for(resolver *self, const char *kind)
{
    return spoor_demes_get(&self->document, self->defaults, kind);
}

static int find_deme(resolver *self, const yaml_node_t *name, uint32_t *deme_out)
{
    const int64_t deme = spoor_names_find(&self->names, spoor_demes_text(name, ""));
    *deme_out = (uint32_t) deme;
    return deme >= 0 ? SPOOR_OK
                     : spoor_demes_fail(&self->document, name, "no deme '%s' is listed before this",
                                        spoor_demes_text(name, ""));
}

/* Pair the demes of a list with the entry's proportions; one deme alone may have none. */
static int resolve_shares(resolver *self, record entry, const char *key,
                          spoor_ancestor **shares_out, size_t *count_out, double *sum_out)
{
    const yaml_node_t *names = get(self, entry, key);
    const yaml_node_t *proportions = get(self, entry, "proportions");
    const size_t count = spoor_demes_count(names);
    if (spoor_demes_count(proportions) != count && (proportions != NULL || count != 1)) {
        return FAIL(self, entry, "there are %zu %s but %zu proportions", count, key,
                    spoor_demes_count(proportions));
    }
    spoor_ancestor *shares = SPOOR_NEW(&self->scratch, spoor_ancestor, count);
    if (shares == NULL) {
        return spoor_no_memory(self->document.error);
    }
    *sum_out = 0;
    for (size_t index = 0; index < count; index++) {
        const yaml_node_t *name = spoor_demes_item(&self->document, names, index);
        if (find_deme(self, name, &shares[index].deme) != SPOOR_OK) {
            return SPOOR_ERR_DATA;
        }
        for (size_t earlier = 0; earlier < index; earlier++) {
            if (shares[earlier].deme == shares[index].deme) {
                return FAIL(self, entry, "%s lists %s twice", key, spoor_demes_text(name, ""));
            }
        }
        shares[index].proportion = spoor_demes_number(
            proportions ? spoor_demes_item(&self->document, proportions, index) : NULL, 1);
        *sum_out += shares[index].proportion;
    }
    *shares_out = shares;
    *count_out = count;
    return SPOOR_OK;
}

/* Beyond this ratio, rounding loses the smaller size of a linear epoch, and no simulation ends. */
#define STEEPEST_LINEAR 1e10

static int resolve_size_function(resolver *self, record entry, spoor_epoch *epoch)
{
    const bool changes = epoch->start_size != epoch->end_size;
    const char *name =
        spoor_demes_text(get(self, entry, "size_function"), changes ? "exponential" : "constant");
    if (strcmp(name, "exponential") == 0) {
        epoch->size_function = changes ? SPOOR_SIZE_EXPONENTIAL : SPOOR_SIZE_CONSTANT;
    } else if (strcmp(name, "linear") == 0) {
        epoch->size_function = changes ? SPOOR_SIZE_LINEAR : SPOOR_SIZE_CONSTANT;
    } else if (strcmp(name, "constant") != 0) {
        return FAIL(self, entry, "size_function '%.60s' is not constant, exponential or linear",
                    name);
    } else if (changes) {
        return FAIL(self, entry, "size_function is constant, but start_size and end_size differ");
    }
    const double ratio = epoch->start_size / epoch->end_size;
    if (epoch->size_function == SPOOR_SIZE_LINEAR && fmax(ratio, 1 / ratio) > STEEPEST_LINEAR) {
        return FAIL(self, entry, "a linear epoch may change in size at most %g-fold",
                    STEEPEST_LINEAR);
    }
    return changes && isinf(epoch->start_time)
               ? FAIL(self, entry, "an epoch with no beginning cannot change in size")
               : SPOOR_OK;
}

/* `epoch` comes with its start time. */
static int resolve_epoch(resolver *self, record entry, const spoor_epoch *previous, bool is_last,
                         spoor_epoch *epoch)
{
    epoch->end_time = get_time(self, entry, "end_time", is_last ? 0 : NAN);
    epoch->end_size = get_number(self, entry, "end_size", NAN);
    epoch->start_size =
        get_number(self, entry, "start_size", previous ? previous->end_size : epoch->end_size);
    epoch->end_size = isnan(epoch->end_size) ? epoch->start_size : epoch->end_size;
    epoch->selfing_rate = get_number(self, entry, "selfing_rate", 0);
    epoch->cloning_rate = get_number(self, entry, "cloning_rate", 0);
    if (isnan(epoch->end_time)) {
        return FAIL(self, entry, "every epoch but the last needs an end_time");
    }
    if (epoch->end_time >= epoch->start_time) {
        return FAIL(self, entry, "this epoch ends no later than it starts; list the oldest first");
    }
    if (isnan(epoch->start_size)) {
        return FAIL(self, entry, "a deme's first epoch needs a start_size or an end_size");
    }
    return resolve_size_function(self, entry, epoch);
}

static int resolve_epochs(resolver *self, const yaml_node_t *node, double start_time,
                          spoor_deme *deme)
{
    spoor_demes_document *document = &self->document;
    const yaml_node_t *list = spoor_demes_get(document, node, "epochs");
    const yaml_node_t *own_defaults =
        spoor_demes_get(document, spoor_demes_get(document, node, "defaults"), "epoch");
    deme->num_epochs = list == NULL ? 1 : spoor_demes_count(list);
    if (deme->num_epochs == 0) {
        return spoor_demes_fail(document, list, "the list of epochs is empty");
    }
    deme->epochs = SPOOR_NEW(&self->scratch, spoor_epoch, deme->num_epochs);
    if (deme->epochs == NULL) {
        return spoor_no_memory(document->error);
    }
    /* An epoch that is left out has no keys of its own, and is reported at its deme. */
    const yaml_node_t implied = {.type = YAML_MAPPING_NODE, .start_mark = node->start_mark};
    int status = SPOOR_OK;
    for (size_t index = 0; status == SPOOR_OK && index < deme->num_epochs; index++) {
        const record entry = {{list ? spoor_demes_item(document, list, index) : &implied,
                               own_defaults, defaults_for(self, "epoch")}};
        const spoor_epoch *previous = index > 0 ? &deme->epochs[index - 1] : NULL;
        deme->epochs[index].start_time = previous ? previous->end_time : start_time;
        status = resolve_epoch(self, entry, previous, index + 1 == deme->num_epochs,
                               &deme->epochs[index]);
    }
    return status;
}

static int resolve_start(resolver *self, record entry, const spoor_deme *deme, double *start_out)
{
    const spoor_deme *demes = self->demography->demes;
    const double implied = deme->num_ancestors == 0 ? INFINITY
                           : deme->num_ancestors == 1
                               ? spoor_deme_end(&demes[deme->ancestors->deme])
                               : NAN;
    const double start = get_time(self, entry, "start_time", implied);
    if (!(start > 0)) {
        return FAIL(self, entry, "deme %s needs a start_time", deme->name);
    }
    if (deme->num_ancestors == 0 && isfinite(start)) {
        return FAIL(self, entry, "deme %s has a start_time, so it needs ancestors", deme->name);
    }
    for (size_t index = 0; index < deme->num_ancestors; index++) {
        const spoor_deme *ancestor = &demes[deme->ancestors[index].deme];
        if (start >= spoor_deme_start(ancestor) || start < spoor_deme_end(ancestor)) {
            return FAIL(self, entry, "ancestor %s does not exist when deme %s starts",
                        ancestor->name, deme->name);
        }
    }
    *start_out = start;
    return SPOOR_OK;
}

static int resolve_deme(resolver *self, record entry)
{
    spoor_deme deme = {.name = spoor_demes_text(get(self, entry, "name"), NULL),
                       .description = spoor_demes_text(get(self, entry, "description"), NULL)};
    if (deme.name == NULL) {
        return FAIL(self, entry, "this deme has no name");
    }
    if (spoor_names_find(&self->names, deme.name) >= 0) {
        return FAIL(self, entry, "there are two demes named %s", deme.name);
    }
    if (self->demography->num_demes == SPOOR_MOST_DEMES) {
        return FAIL(self, entry, "there are more than %d demes", SPOOR_MOST_DEMES);
    }
    double sum = 0;
    double start = 0;
    int status =
        resolve_shares(self, entry, "ancestors", &deme.ancestors, &deme.num_ancestors, &sum);
    if (status == SPOOR_OK && deme.num_ancestors > 0 && fabs(sum - 1) > SLACK) {
        return FAIL(self, entry, "the proportions of deme %s add up to %g, not 1", deme.name, sum);
    }
    if (status == SPOOR_OK) {
        status = resolve_start(self, entry, &deme, &start);
    }
    if (status == SPOOR_OK) {
        status = resolve_epochs(self, entry.layers[0], start, &deme);
    }
    if (status == SPOOR_OK && (!spoor_demography_add_deme(self->demography, deme) ||
                               spoor_names_add(&self->names, deme.name) < 0)) {
        return spoor_no_memory(self->document.error);
    }
    return status;
}

static int resolve_flow(resolver *self, record entry, const yaml_node_t *source,
                        const yaml_node_t *dest)
{
    spoor_migration flow = {.rate = get_number(self, entry, "rate", NAN)};
    if (find_deme(self, source, &flow.source) || find_deme(self, dest, &flow.dest)) {
        return SPOOR_ERR_DATA;
    }
    const spoor_deme *from = &self->demography->demes[flow.source];
    const spoor_deme *to = &self->demography->demes[flow.dest];
    const double shared_start = fmin(spoor_deme_start(from), spoor_deme_start(to));
    const double shared_end = fmax(spoor_deme_end(from), spoor_deme_end(to));
    flow.start_time = get_time(self, entry, "start_time", shared_start);
    flow.end_time = get_time(self, entry, "end_time", shared_end);
    if (self->demography->num_migrations == MOST_MIGRATIONS) {
        return FAIL(self, entry, "there are more than %d migrations from one deme to another",
                    MOST_MIGRATIONS);
    }
    if (from == to) {
        return FAIL(self, entry, "deme %s migrates to itself", to->name);
    }
    if (flow.start_time > shared_start || flow.end_time < shared_end ||
        flow.start_time <= flow.end_time) {
        return FAIL(self, entry,
                    "a migration must start before it ends, while %s and %s both exist", from->name,
                    to->name);
    }
    return spoor_demography_add_migration(self->demography, flow)
               ? SPOOR_OK
               : spoor_no_memory(self->document.error);
}

static int resolve_migration(resolver *self, record entry)
{
    const yaml_node_t *demes = get(self, entry, "demes");
    const yaml_node_t *source = get(self, entry, "source");
    const yaml_node_t *dest = get(self, entry, "dest");
    const size_t count = spoor_demes_count(demes);
    if (get(self, entry, "rate") == NULL) {
        return FAIL(self, entry, "this migration has no rate");
    }
    if (demes == NULL && source != NULL && dest != NULL) {
        return resolve_flow(self, entry, source, dest);
    }
    if (count < 2 || count > SPOOR_MOST_DEMES || source != NULL || dest != NULL) {
        return FAIL(self, entry, "a migration needs either source and dest, or two or more demes");
    }
    int status = SPOOR_OK;
    for (size_t pair = 0; status == SPOOR_OK && pair < count * count; pair++) {
        if (pair / count != pair % count) {
            status =
                resolve_flow(self, entry, spoor_demes_item(&self->document, demes, pair / count),
                             spoor_demes_item(&self->document, demes, pair % count));
        }
    }
    return status;
}

static int resolve_pulse(resolver *self, record entry)
{
    const yaml_node_t *dest = get(self, entry, "dest");
    spoor_pulse pulse = {.time = get_time(self, entry, "time", NAN)};
    if (dest == NULL || isnan(pulse.time) || spoor_demes_count(get(self, entry, "sources")) == 0 ||
        get(self, entry, "proportions") == NULL) {
        return FAIL(self, entry, "a pulse needs sources, dest, proportions and time");
    }
    double sum = 0;
    if (find_deme(self, dest, &pulse.dest) ||
        resolve_shares(self, entry, "sources", &pulse.sources, &pulse.num_sources, &sum)) {
        return self->document.error->status;
    }
    const spoor_deme *to = &self->demography->demes[pulse.dest];
    if (sum > 1 + SLACK) {
        return FAIL(self, entry, "the proportions of this pulse add up to %g, more than 1", sum);
    }
    for (size_t index = 0; index < pulse.num_sources; index++) {
        const spoor_deme *from = &self->demography->demes[pulse.sources[index].deme];
        if (from == to) {
            return FAIL(self, entry, "deme %s is both source and dest of a pulse", to->name);
        }
        if (pulse.time > spoor_deme_start(to) || pulse.time <= spoor_deme_end(to) ||
            pulse.time >= spoor_deme_start(from) || pulse.time < spoor_deme_end(from)) {
            return FAIL(self, entry, "%s and %s do not both exist at the time of this pulse",
                        from->name, to->name);
        }
    }
    return spoor_demography_add_pulse(self->demography, pulse)
               ? SPOOR_OK
               : spoor_no_memory(self->document.error);
}

static int resolve_each(resolver *self, const yaml_node_t *list, const char *kind,
                        int (*resolve)(resolver *, record))
{
    int status = SPOOR_OK;
    for (size_t index = 0; status == SPOOR_OK && index < spoor_demes_count(list); index++) {
        const yaml_node_t *node = spoor_demes_item(&self->document, list, index);
        status = resolve(self, (record){{node, defaults_for(self, kind)}});
    }
    return status;
}

/* A migration's beginning or end, going back in time. */
typedef struct {
    const spoor_migration *migration;
    double time;
    int change;
} flow_change;

static int compare_changes(const void *first, const void *second)
{
    const flow_change *a = first;
    const flow_change *b = second;
    if (a->migration->dest != b->migration->dest) {
        return a->migration->dest < b->migration->dest ? -1 : 1;
    }
    return a->time != b->time ? (a->time < b->time ? -1 : 1) : a->change - b->change;
}

/* No two migrations of a pair of demes overlap, and no deme takes in more than its whole self. */
static int check_inflows(resolver *self, const yaml_node_t *list)
{
    const spoor_demography *demography = self->demography;
    const size_t count = 2 * demography->num_migrations;
    flow_change *changes = SPOOR_NEW(&self->scratch, flow_change, count);
    int *flows_from = SPOOR_NEW(&self->scratch, int, demography->num_demes);
    if (self->scratch.failed) {
        return spoor_no_memory(self->document.error);
    }
    for (size_t index = 0; index < demography->num_migrations; index++) {
        const spoor_migration *migration = &demography->migrations[index];
        changes[2 * index] = (flow_change){migration, migration->end_time, 1};
        changes[2 * index + 1] = (flow_change){migration, migration->start_time, -1};
    }
    qsort(changes, count, sizeof(*changes), compare_changes);
    double inflow = 0;
    for (const flow_change *next = changes; next < changes + count; next++) {
        const char *dest = demography->demes[next->migration->dest].name;
        inflow += next->change * next->migration->rate;
        flows_from[next->migration->source] += next->change;
        if (flows_from[next->migration->source] > 1) {
            return spoor_demes_fail(&self->document, list,
                                    "migrations from %s to %s overlap in time",
                                    demography->demes[next->migration->source].name, dest);
        }
        if (inflow > 1 + SLACK) {
            return spoor_demes_fail(&self->document, list,
                                    "migration rates into %s add up to more than 1", dest);
        }
    }
    return SPOOR_OK;
}

static int resolve_units(resolver *self, record root)
{
    const char *units = spoor_demes_text(get(self, root, "time_units"), NULL);
    if (units == NULL) {
        return FAIL(self, root, "time_units is missing; it is usually 'generations' or 'years'");
    }
    const bool in_generations = strcmp(units, "generations") == 0;
    self->generation_time = get_number(self, root, "generation_time", in_generations ? 1 : NAN);
    if (isnan(self->generation_time)) {
        return FAIL(self, root, "times in '%.60s' need a generation_time", units);
    }
    return in_generations && self->generation_time != 1
               ? FAIL(self, root, "with times in generations, generation_time must be 1")
               : SPOOR_OK;
}

/* These must make sense even if no pulse uses them. */
static int check_pulse_defaults(resolver *self)
{
    const record entry = {{defaults_for(self, "pulse")}};
    const yaml_node_t *sources = get(self, entry, "sources");
    const yaml_node_t *proportions = get(self, entry, "proportions");
    double sum = 0;
    for (size_t index = 0; index < spoor_demes_count(proportions); index++) {
        sum += spoor_demes_number(spoor_demes_item(&self->document, proportions, index), 0);
    }
    return (sources && spoor_demes_count(sources) == 0) ||
                   (proportions && (sum == 0 || sum > 1 + SLACK))
               ? FAIL(self, entry,
                      "a pulse needs sources, with proportions that add up to at most 1")
               : SPOOR_OK;
}

static int resolve_document(resolver *self)
{
    const record root = {{yaml_document_get_root_node(&self->document.yaml)}};
    const char *description = spoor_demes_text(get(self, root, "description"), NULL);
    self->demography->description =
        description ? spoor_arena_copy_text(&self->demography->arena, description) : NULL;
    if (self->demography->arena.failed) {
        return spoor_no_memory(self->document.error);
    }
    self->defaults = get(self, root, "defaults");
    if (spoor_demes_count(get(self, root, "demes")) == 0) {
        return FAIL(self, root, "the file lists no demes");
    }
    const bool failed =
        resolve_units(self, root) || check_pulse_defaults(self) ||
        resolve_each(self, get(self, root, "demes"), "deme", resolve_deme) ||
        resolve_each(self, get(self, root, "migrations"), "migration", resolve_migration) ||
        check_inflows(self, get(self, root, "migrations")) ||
        resolve_each(self, get(self, root, "pulses"), "pulse", resolve_pulse);
    return failed ? self->document.error->status : SPOOR_OK;
}

static int load(yaml_parser_t *parser, const char *name, yaml_document_t *yaml, spoor_error *error)
{
    if (yaml_parser_load(parser, yaml)) {
        return SPOOR_OK;
    }
    return parser->error == YAML_MEMORY_ERROR
               ? spoor_no_memory(error)
               : spoor_fail(error, SPOOR_ERR_DATA, "%s:%zu: this is not valid YAML: %s", name,
                            parser->problem_mark.line + 1, parser->problem);
}

/* A second model in the file would otherwise be ignored. */
static int expect_end(yaml_parser_t *parser, spoor_demes_document *first)
{
    yaml_document_t rest;
    int status = load(parser, first->name, &rest, first->error);
    if (status == SPOOR_OK) {
        const yaml_node_t *root = yaml_document_get_root_node(&rest);
        if (root != NULL && root->type != YAML_SCALAR_NODE) {
            status = spoor_demes_fail(first, root, "a second model starts here; give one a file");
        }
        yaml_document_delete(&rest);
    }
    return status;
}

/* Takes the parser. */
static int parse(yaml_parser_t *parser, const char *name, spoor_demography *demography_out,
                 spoor_error *error)
{
    *demography_out = (spoor_demography){0};
    resolver self = {.document = {.name = name, .error = error}, .demography = demography_out};
    int status = load(parser, name, &self.document.yaml, error);
    if (status == SPOOR_OK) {
        if (spoor_demes_check_shape(&self.document) || expect_end(parser, &self.document) ||
            resolve_document(&self)) {
            status = error->status;
            spoor_demography_free(demography_out);
        }
        yaml_document_delete(&self.document.yaml);
    }
    spoor_names_free(&self.names);
    spoor_arena_free(&self.scratch);
    yaml_parser_delete(parser);
    return status;
}

int spoor_demes_parse(const char *yaml, const char *name, spoor_demography *demography_out,
                      spoor_error *error)
{
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser)) {
        return spoor_no_memory(error);
    }
    yaml_parser_set_input_string(&parser, (const unsigned char *) yaml, strlen(yaml));
    return parse(&parser, name, demography_out, error);
}

typedef struct {
    spoor_stream stream;
    yaml_parser_t parser;
    spoor_error failure;
} feed;

static int feed_parser(void *context, unsigned char *bytes, size_t room, size_t *size_out)
{
    feed *self = context;
    /* libyaml's time grows with the square of the depth. */
    if (self->parser.flow_level > DEEPEST_NESTING) {
        spoor_fail(&self->failure, SPOOR_ERR_DATA, "%s: brackets are nested more than %d deep",
                   self->stream.name, DEEPEST_NESTING);
        return 0;
    }
    if (spoor_stream_require(&self->stream, 1, &self->failure) != SPOOR_OK) {
        return 0;
    }
    *size_out = SPOOR_MIN(SPOOR_MIN(room, 4096), self->stream.size);
    memcpy(bytes, self->stream.data, *size_out);
    spoor_stream_consume(&self->stream, *size_out);
    return 1;
}

int spoor_demes_read(const char *path, spoor_demography *demography_out, spoor_error *error)
{
    feed input = {0};
    int status = spoor_stream_open(&input.stream, path, false, error);
    if (status == SPOOR_OK && !yaml_parser_initialize(&input.parser)) {
        status = spoor_no_memory(error);
    }
    if (status == SPOOR_OK) {
        yaml_parser_set_input(&input.parser, feed_parser, &input);
        status = parse(&input.parser, input.stream.name, demography_out, error);
    }
    if (input.failure.status != SPOOR_OK) {
        *error = input.failure;
        status = error->status;
    }
    spoor_stream_close(&input.stream);
    return status;
}

static int read_content(const char *path, void *content, spoor_error *error)
{
    return spoor_demes_read(path, content, error);
}

static void clear(void *content)
{
    spoor_demography_free(content);
}

const spoor_format spoor_demes_format = {"demes", sizeof(spoor_demography), read_content, clear};
