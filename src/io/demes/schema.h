/* The shape of a demes document: its keys, and the type and range of each value. */
#pragma once

#include <stdbool.h>

#include <yaml.h>

#include "base/error.h"

typedef struct {
    yaml_document_t yaml;
    const char *name;
    spoor_error *error;
    size_t num_values; /* Checked so far. */
} spoor_demes_document;

/* Once this passes, the accessors below cannot meet a value of the wrong type. */
int spoor_demes_check_shape(spoor_demes_document *document);

/* Report bad data at the line of `node`. */
int spoor_demes_fail(spoor_demes_document *document, const yaml_node_t *node, const char *format,
                     ...) SPOOR_PRINTF(3);

/* The value of a key, or NULL. `mapping` may be NULL. */
yaml_node_t *spoor_demes_get(spoor_demes_document *document, const yaml_node_t *mapping,
                             const char *key);

/* The length and the items of a list; NULL is an empty one. */
size_t spoor_demes_count(const yaml_node_t *list);
yaml_node_t *spoor_demes_item(spoor_demes_document *document, const yaml_node_t *list,
                              size_t index);

/* A scalar's value, or `fallback` if `node` is NULL. */
double spoor_demes_number(const yaml_node_t *node, double fallback);
const char *spoor_demes_text(const yaml_node_t *node, const char *fallback);
