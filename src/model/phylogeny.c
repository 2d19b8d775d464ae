#include "model/phylogeny.h"

#include <string.h>
#include <strings.h>

#include "base/spelling.h"

int spoor_phylogeny_prune(spoor_phylogeny *self, const bool *is_kept, spoor_error *error)
{
    const spoor_taxon *old = self->nodes;
    spoor_taxon *nodes = SPOOR_NEW(&self->arena, spoor_taxon, self->num_nodes);
    int32_t *image = SPOOR_NEW(&self->arena, int32_t, self->num_nodes);
    int32_t *children = SPOOR_NEW(&self->arena, int32_t, self->num_nodes);
    if (self->arena.failed) {
        return spoor_no_memory(error);
    }
    int32_t count = 0;
    for (size_t node = 0; node < self->num_nodes; node++) {
        if (children[node] > 1 || (old[node].species >= 0 && is_kept[old[node].species])) {
            nodes[count] = old[node];
            nodes[count++].parent = -1;
        } else if (children[node] == 1) {
            nodes[count - 1].length += old[node].length;
        } else {
            image[node] = -1;
            continue;
        }
        image[node] = count - 1;
        if (old[node].parent >= 0) {
            children[old[node].parent]++;
        }
    }
    for (size_t node = 0; node + 1 < self->num_nodes; node++) {
        if (image[node] >= 0 && children[old[node].parent] > 1) {
            nodes[image[node]].parent = image[old[node].parent];
        }
    }
    self->nodes = nodes;
    self->num_nodes = (size_t) count;
    return SPOOR_OK;
}

int32_t spoor_clade_start(const spoor_phylogeny *self, int32_t ancestor)
{
    int32_t first = ancestor;
    while (first > 0 && self->nodes[first - 1].parent <= ancestor) {
        first--;
    }
    return first;
}

static int32_t join(const spoor_phylogeny *self, int32_t one, int32_t other)
{
    while (one >= 0 && one != other) {
        const int32_t lower = one < other ? one : other;
        other = one < other ? other : one;
        one = self->nodes[lower].parent;
    }
    return other;
}

int32_t spoor_phylogeny_ancestor(const spoor_phylogeny *self, const bool *marks)
{
    int32_t ancestor = -1;
    for (int32_t node = 0; node < (int32_t) self->num_nodes; node++) {
        const int32_t species = self->nodes[node].species;
        ancestor = species >= 0 && marks[species] ? join(self, ancestor, node) : ancestor;
    }
    return ancestor;
}

static int find_node(const spoor_phylogeny *self, const char *name, int32_t *node_out,
                     spoor_error *error)
{
    spoor_spelling spelling = {.typed = name};
    size_t matches = 0;
    for (int loosely = 0; matches == 0 && loosely < 2; loosely++) {
        for (int32_t node = 0; node < (int32_t) self->num_nodes; node++) {
            const char *own = self->nodes[node].name;
            if (own != NULL && (loosely ? strcasecmp : strcmp)(own, name) == 0) {
                *node_out = node;
                matches++;
            } else if (own != NULL) {
                spoor_spelling_consider(&spelling, own);
            }
        }
    }
    if (matches == 0 && spelling.nearest != NULL) {
        return spoor_fail(error, SPOOR_ERR_USAGE, "the tree has no '%s'; did you mean %s?", name,
                          spelling.nearest);
    }
    return matches == 1 ? SPOOR_OK
                        : spoor_fail(error, SPOOR_ERR_USAGE,
                                     "the tree has %s '%s'; name a species, or two of a clade",
                                     matches == 0 ? "no" : "more than one", name);
}

int spoor_phylogeny_mark_clade(const spoor_phylogeny *self, spoor_strings names, bool *marks_out,
                               spoor_error *error)
{
    int32_t ancestor = -1;
    for (size_t index = 0; index < names.count; index++) {
        int32_t node = 0;
        if (find_node(self, names.items[index], &node, error)) {
            return error->status;
        }
        ancestor = join(self, ancestor, node);
    }
    for (int32_t node = spoor_clade_start(self, ancestor); ancestor >= 0 && node <= ancestor;
         node++) {
        if (self->nodes[node].species >= 0) {
            marks_out[self->nodes[node].species] = true;
        }
    }
    return SPOOR_OK;
}

void spoor_phylogeny_scale_rates(spoor_phylogeny *self)
{
    double mean = 0;
    for (int from = 0; from < 4; from++) {
        double *rates = self->rates[from];
        rates[from] = 0;
        rates[from] = -(rates[0] + rates[1] + rates[2] + rates[3]);
        mean -= self->frequencies[from] * rates[from];
    }
    for (int cell = 0; cell < 16; cell++) {
        self->rates[cell / 4][cell % 4] /= mean;
    }
}

void spoor_phylogeny_free(spoor_phylogeny *self)
{
    spoor_names_free(&self->species);
    spoor_arena_free(&self->arena);
}
