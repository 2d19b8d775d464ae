#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/lines.h"
#include "io/phylogeny_file.h"

enum {
    MOST_NODES = 4 * SPOOR_MOST_SPECIES
};

typedef struct {
    const char *text, *at;
    const char *path;
    size_t line;
    spoor_phylogeny *tree;
    int32_t *starts; /* The first node within each open bracket. */
    size_t depth;
    spoor_text label;
} parser;

static int fail(const parser *self, const char *fault, spoor_error *error)
{
    size_t line = self->line;
    for (const char *at = self->text; at < self->at && at[1] != '\0'; at++) {
        line += *at == '\n';
    }
    return spoor_fail(error, SPOOR_ERR_DATA, "%s:%zu: %s%s%.*s%s", self->path, line, fault,
                      *self->at ? ", at '" : "", (int) fmin((double) strcspn(self->at, "\n"), 20),
                      self->at, *self->at ? "'" : "");
}

/* The next letter that is no space or [comment]. */
static char peek(parser *self)
{
    while (isspace((unsigned char) *self->at) || (*self->at == '[' && strchr(self->at, ']'))) {
        self->at = *self->at == '[' ? strchr(self->at, ']') + 1 : self->at + 1;
    }
    return *self->at;
}

static bool accept(parser *self, char letter)
{
    const bool found = peek(self) == letter;
    self->at += found;
    return found;
}

static void read_label(parser *self)
{
    spoor_text_clear(&self->label);
    if (peek(self) != '\'') {
        const size_t length = strcspn(self->at, "()[]:;, \t\n");
        spoor_text_append(&self->label, self->at, length);
        self->at += length;
    }
    /* Two quotes within a label stand for one. */
    for (const char *end; *self->at == '\'' && (end = strchr(self->at + 1, '\'')) != NULL;) {
        spoor_text_append(&self->label, self->at + 1, (size_t) (end - self->at) - (end[1] != '\''));
        self->at = end + 1;
    }
}

/* Its children are the nodes from `first` on that have no parent yet. */
static int add_node(parser *self, int32_t first, spoor_error *error)
{
    spoor_phylogeny *tree = self->tree;
    const int32_t number = (int32_t) tree->num_nodes;
    const bool is_tip = first == number;
    if (number == MOST_NODES || (is_tip && tree->species.count == SPOOR_MOST_SPECIES)) {
        return spoor_fail(error, SPOOR_ERR_DATA, "%s: a tree may have at most %d species",
                          self->path, SPOOR_MOST_SPECIES);
    }
    const char *start = self->at;
    read_label(self);
    spoor_taxon *node = &tree->nodes[tree->num_nodes++];
    *node = (spoor_taxon){self->label.length ? spoor_arena_copy_text(&tree->arena, self->label.data)
                                             : NULL,
                          -1, is_tip ? (int32_t) tree->species.count : -1, NAN};
    const int64_t species = is_tip && node->name ? spoor_names_add(&tree->species, node->name) : 0;
    if (self->label.failed || tree->arena.failed || species < 0) {
        return spoor_no_memory(error);
    }
    if (is_tip && (node->name == NULL || species != node->species)) {
        self->at = start;
        return fail(self, node->name ? "a species is named twice" : "a species has no name", error);
    }
    for (int32_t child = first; child < number; child++) {
        tree->nodes[child].parent =
            tree->nodes[child].parent < 0 ? number : tree->nodes[child].parent;
    }
    if (accept(self, ':')) {
        read_label(self);
        if (!spoor_parse_real(spoor_text_string(&self->label), &node->length)) {
            self->at -= self->label.length;
            return self->label.failed ? spoor_no_memory(error)
                                      : fail(self, "a branch's length is no number", error);
        }
    }
    return SPOOR_OK;
}

static int parse(parser *self, spoor_error *error)
{
    if (peek(self) != '(') {
        return fail(self, "a Newick tree starts with '('", error);
    }
    int status = SPOOR_OK;
    do {
        while (self->depth < MOST_NODES && accept(self, '(')) {
            self->starts[self->depth++] = (int32_t) self->tree->num_nodes;
        }
        status = add_node(self, (int32_t) self->tree->num_nodes, error);
        while (status == SPOOR_OK && self->depth > 0 && accept(self, ')')) {
            status = add_node(self, self->starts[--self->depth], error);
        }
    } while (status == SPOOR_OK && self->depth > 0 && accept(self, ','));
    if (status == SPOOR_OK && self->depth > 0) {
        return fail(self, "a comma or ')' is missing", error);
    }
    accept(self, ';');
    return status == SPOOR_OK && peek(self) != '\0' ? fail(self, "more follows the tree", error)
                                                    : status;
}

int spoor_newick_parse(const char *text, const char *path, size_t line, spoor_phylogeny *tree_out,
                       spoor_error *error)
{
    tree_out->nodes = SPOOR_NEW(&tree_out->arena, spoor_taxon, MOST_NODES);
    parser self = {text, text,     path,
                   line, tree_out, SPOOR_NEW(&tree_out->arena, int32_t, MOST_NODES)};
    const int status = tree_out->arena.failed ? spoor_no_memory(error) : parse(&self, error);
    spoor_text_free(&self.label);
    return status;
}

int spoor_newick_read(const char *path, spoor_phylogeny *tree_out, spoor_error *error)
{
    const size_t longest = 1 << 24;
    spoor_text text = {0};
    spoor_lines lines;
    spoor_lines_open(&lines, path, error);
    while (text.length < longest && spoor_lines_next(&lines, error)) {
        spoor_text_printf(&text, "%s\n", lines.line[0] == '#' ? "" : lines.line);
    }
    const int status = lines.status  ? lines.status
                       : text.failed ? spoor_no_memory(error)
                                     : spoor_newick_parse(spoor_text_string(&text), lines.path, 1,
                                                          tree_out, error);
    spoor_lines_close(&lines);
    spoor_text_free(&text);
    return status;
}
