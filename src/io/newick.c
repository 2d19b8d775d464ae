#include "io/newick.h"

#include <stdlib.h>
#include <string.h>

enum {
    DIGITS = 7
};

typedef struct {
    int32_t first_child, next_sibling;
} links;

/* Newick reads an underscore outside quotes as a space, but tools write and accept it so. */
void spoor_newick_print_label(const char *label, spoor_text *text)
{
    static const char plain[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.-";
    const char *quote = label[strspn(label, plain)] == '\0' ? "" : "'";
    spoor_text_add(text, quote);
    for (const char *letter = label; *letter != '\0'; letter++) {
        spoor_text_append(text, letter, 1);
        spoor_text_append(text, letter, *letter == '\'');
    }
    spoor_text_add(text, quote);
}

static void print_node(const spoor_local_tree *tree, spoor_newick_style style, int32_t index,
                       spoor_text *text)
{
    const spoor_local_node *node = &tree->nodes[index];
    const bool is_tip = (size_t) index < tree->num_tips;
    if (is_tip && style.labels != NULL) {
        spoor_newick_print_label(style.labels[index], text);
    }
    char *out = spoor_text_reserve(text, 2 * SPOOR_NUMBER_WIDTH + 1);
    if (out == NULL) {
        return;
    }
    if (!is_tip) {
        *out++ = ')';
    } else if (style.labels == NULL) {
        out = spoor_format_integer(out, style.first_number + index);
    }
    if (node->parent != SPOOR_NONE) {
        *out++ = ':';
        out = spoor_format_real(out, (tree->nodes[node->parent].time - node->time) / style.unit,
                                DIGITS);
    }
    spoor_text_commit(text, out);
}

void spoor_newick_print(const spoor_local_tree *tree, spoor_newick_style style, spoor_text *text)
{
    links *linked = malloc(tree->num_nodes * sizeof(*linked));
    if (linked == NULL) {
        text->failed = true;
        return;
    }
    int32_t node = SPOOR_NONE;
    for (size_t index = tree->num_nodes; index-- > 0;) {
        const int32_t parent = tree->nodes[index].parent;
        int32_t *eldest = parent == SPOOR_NONE ? &node : &linked[parent].first_child;
        linked[index] = (links){SPOOR_NONE, *eldest};
        *eldest = (int32_t) index;
    }
    spoor_text_add(text, tree->num_roots > 1 ? "(" : "");
    while (node != SPOOR_NONE) {
        for (; linked[node].first_child != SPOOR_NONE; node = linked[node].first_child) {
            spoor_text_append(text, "(", 1);
        }
        print_node(tree, style, node, text);
        while (linked[node].next_sibling == SPOOR_NONE && tree->nodes[node].parent != SPOOR_NONE) {
            node = tree->nodes[node].parent;
            print_node(tree, style, node, text);
        }
        node = linked[node].next_sibling;
        spoor_text_append(text, ",", node != SPOOR_NONE);
    }
    spoor_text_add(text, tree->num_roots > 1 ? ");" : ";");
    free(linked);
}
