#include "io/demes/schema.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/spelling.h"
#include "base/text.h"

enum {
    MOST_VALUES = 10000000
};

typedef enum {
    TEXT,
    WORDS, /* Text that is not empty. */
    NAME,
    POSITIVE,
    START_TIME,
    END_TIME,
    RATE,
    PROPORTION,
    MAPPING
} value_type;

static const char *const expected[] = {
    [TEXT] = "text",
    [WORDS] = "text that is not empty",
    [NAME] = "a name of letters, digits and underscores that does not start with a digit",
    [POSITIVE] = "a finite number above 0",
    [START_TIME] = "a number above 0, or .inf",
    [END_TIME] = "a finite number, 0 or more",
    [RATE] = "a number from 0 to 1",
    [PROPORTION] = "a number above 0 and at most 1",
    [MAPPING] = "a set of 'key: value' pairs",
};

/* A list of fields ends with one that has no key. */
typedef struct field {
    const char *key;
    value_type type;
    bool is_list;
    const struct field *fields; /* Of a mapping; NULL if it may hold anything. */
} field;

static const field epoch_fields[] = {
    {"end_time", END_TIME},
    {"start_size", POSITIVE},
    {"end_size", POSITIVE},
    {"size_function", WORDS},
    {"selfing_rate", RATE},
    {"cloning_rate", RATE},
    {0},
};
static const field migration_fields[] = {
    {"rate", RATE},
    {"start_time", START_TIME},
    {"end_time", END_TIME},
    {"source", NAME},
    {"dest", NAME},
    {"demes", NAME, true},
    {0},
};
static const field pulse_fields[] = {
    {"sources", NAME, true},
    {"dest", NAME},
    {"time", POSITIVE},
    {"proportions", PROPORTION, true},
    {0},
};
static const field deme_default_fields[] = {{"epoch", MAPPING, false, epoch_fields}, {0}};

/* The fields from this one on may also be given as defaults for every deme. */
enum {
    FIRST_SHARED_DEME_FIELD = 3
};
static const field deme_fields[] = {
    {"name", NAME},
    {"epochs", MAPPING, true, epoch_fields},
    {"defaults", MAPPING, false, deme_default_fields},
    {"description", TEXT},
    {"ancestors", NAME, true},
    {"proportions", PROPORTION, true},
    {"start_time", START_TIME},
    {0},
};
static const field default_fields[] = {
    {"epoch", MAPPING, false, epoch_fields},
    {"deme", MAPPING, false, deme_fields + FIRST_SHARED_DEME_FIELD},
    {"migration", MAPPING, false, migration_fields},
    {"pulse", MAPPING, false, pulse_fields},
    {0},
};
static const field top_fields[] = {
    {"description", TEXT},
    {"doi", WORDS, true},
    {"metadata", MAPPING},
    {"time_units", WORDS},
    {"generation_time", POSITIVE},
    {"defaults", MAPPING, false, default_fields},
    {"demes", MAPPING, true, deme_fields},
    {"migrations", MAPPING, true, migration_fields},
    {"pulses", MAPPING, true, pulse_fields},
    {0},
};

int spoor_demes_fail(spoor_demes_document *document, const yaml_node_t *node, const char *format,
                     ...)
{
    char message[sizeof(document->error->message)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof(message), format, arguments);
    va_end(arguments);
    spoor_fail(document->error, SPOOR_ERR_DATA, "%s:%zu: %s", document->name,
               node->start_mark.line + 1, message);
    return SPOOR_ERR_DATA;
}

const char *spoor_demes_text(const yaml_node_t *node, const char *fallback)
{
    const bool scalar = node != NULL && node->type == YAML_SCALAR_NODE;
    return scalar ? (const char *) node->data.scalar.value : fallback;
}

static bool is_one_of(const char *text, const char *const *words)
{
    while (*words != NULL && strcmp(text, *words) != 0) {
        words++;
    }
    return *words != NULL;
}

static bool is_plain(const yaml_node_t *node)
{
    return node->type == YAML_SCALAR_NODE && node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
}

double spoor_demes_number(const yaml_node_t *node, double fallback)
{
    static const char *const infinities[] = {".inf", ".Inf", ".INF", "+.inf", "Infinity", NULL};
    const char *text = spoor_demes_text(node, "");
    double value = fallback;
    if (is_one_of(text, infinities)) {
        return INFINITY;
    }
    return node != NULL && is_plain(node) && spoor_parse_real(text, &value) ? value : fallback;
}

size_t spoor_demes_count(const yaml_node_t *list)
{
    return list == NULL ? 0 : list->data.sequence.items.top - list->data.sequence.items.start;
}

yaml_node_t *spoor_demes_item(spoor_demes_document *document, const yaml_node_t *list, size_t index)
{
    return yaml_document_get_node(&document->yaml, list->data.sequence.items.start[index]);
}

yaml_node_t *spoor_demes_get(spoor_demes_document *document, const yaml_node_t *mapping,
                             const char *key)
{
    if (mapping == NULL) {
        return NULL;
    }
    for (const yaml_node_pair_t *pair = mapping->data.mapping.pairs.start;
         pair < mapping->data.mapping.pairs.top; pair++) {
        const yaml_node_t *own_key = yaml_document_get_node(&document->yaml, pair->key);
        if (strcmp(spoor_demes_text(own_key, ""), key) == 0) {
            return yaml_document_get_node(&document->yaml, pair->value);
        }
    }
    return NULL;
}

/* Unquoted numbers, truth values and nulls are not text in YAML. */
static bool is_text(const yaml_node_t *node)
{
    static const char *const constants[] = {"",      "~",    "null",  "Null",  "NULL",
                                            "true",  "True", "TRUE",  "false", "False",
                                            "FALSE", ".inf", "-.inf", ".nan",  NULL};
    const char *text = spoor_demes_text(node, NULL);
    double number = 0;
    return text != NULL &&
           !(is_plain(node) && (is_one_of(text, constants) || spoor_parse_real(text, &number)));
}

static bool is_name(const char *text)
{
    for (const unsigned char *byte = (const unsigned char *) text; *byte != '\0'; byte++) {
        if (*byte < 0x80 && !isalnum(*byte) && *byte != '_') {
            return false;
        }
    }
    return text[0] != '\0' && !isdigit((unsigned char) text[0]);
}

static bool has_type(const yaml_node_t *node, value_type type)
{
    const double number = spoor_demes_number(node, NAN);
    switch (type) {
    case TEXT:
        return is_text(node);
    case WORDS:
        return is_text(node) && node->data.scalar.length > 0;
    case NAME:
        return is_text(node) && is_name(spoor_demes_text(node, ""));
    case POSITIVE:
        return number > 0 && isfinite(number);
    case START_TIME:
        return number > 0;
    case END_TIME:
        return number >= 0 && isfinite(number);
    case RATE:
        return number >= 0 && number <= 1;
    case PROPORTION:
        return number > 0 && number <= 1;
    case MAPPING:
        return node->type == YAML_MAPPING_NODE;
    }
    return false;
}

static int check_mapping(spoor_demes_document *document, const yaml_node_t *mapping,
                         const field *fields);

static int check_value(spoor_demes_document *document, const yaml_node_t *node, const field *rule)
{
    /* Aliases let a small file hold any number. */
    if (++document->num_values > MOST_VALUES) {
        return spoor_demes_fail(document, node, "the file has more than %d values", MOST_VALUES);
    }
    if (!has_type(node, rule->type)) {
        const char *found = node->type == YAML_SEQUENCE_NODE ? "[...]" : "{...}";
        return spoor_demes_fail(document, node, "%s%s must be %s, not '%.60s'",
                                rule->is_list ? "each item of " : "", rule->key,
                                expected[rule->type], spoor_demes_text(node, found));
    }
    return rule->fields == NULL ? SPOOR_OK : check_mapping(document, node, rule->fields);
}

static int check_field(spoor_demes_document *document, const yaml_node_t *node, const field *rule)
{
    if (!rule->is_list) {
        return check_value(document, node, rule);
    }
    if (node->type != YAML_SEQUENCE_NODE) {
        return spoor_demes_fail(document, node, "%s must be a list", rule->key);
    }
    int status = SPOOR_OK;
    for (size_t index = 0; status == SPOOR_OK && index < spoor_demes_count(node); index++) {
        status = check_value(document, spoor_demes_item(document, node, index), rule);
    }
    return status;
}

static int check_mapping(spoor_demes_document *document, const yaml_node_t *mapping,
                         const field *fields)
{
    unsigned seen = 0;
    int status = SPOOR_OK;
    for (const yaml_node_pair_t *pair = mapping->data.mapping.pairs.start;
         status == SPOOR_OK && pair < mapping->data.mapping.pairs.top; pair++) {
        const yaml_node_t *key = yaml_document_get_node(&document->yaml, pair->key);
        spoor_spelling spelling = {.typed = spoor_demes_text(key, "")};
        const field *rule = fields;
        for (; rule->key != NULL && strcmp(rule->key, spelling.typed) != 0; rule++) {
            spoor_spelling_consider(&spelling, rule->key);
        }
        if (rule->key == NULL) {
            return spoor_demes_fail(document, key, "the key '%.60s' has no meaning here%s%s",
                                    spelling.typed, spelling.nearest ? "; try " : "",
                                    spelling.nearest ? spelling.nearest : "");
        }
        if (seen & 1U << (rule - fields)) {
            return spoor_demes_fail(document, key, "%s is given twice", rule->key);
        }
        seen |= 1U << (rule - fields);
        status = check_field(document, yaml_document_get_node(&document->yaml, pair->value), rule);
    }
    return status;
}

int spoor_demes_check_shape(spoor_demes_document *document)
{
    const yaml_node_t *root = yaml_document_get_root_node(&document->yaml);
    if (root == NULL) {
        return spoor_fail(document->error, SPOOR_ERR_DATA, "%s is empty", document->name);
    }
    return check_value(document, root, &(field){"a demes file", MAPPING, false, top_fields});
}
