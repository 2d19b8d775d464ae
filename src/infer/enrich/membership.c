#include "infer/enrich/membership.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

/* The sets' entries, by the key under which a gene looks them up. */
typedef struct {
    spoor_names keys;
    size_t *first;
    uint32_t *sets;
    uint32_t *key_of; /* By member. */
    bool *is_matched;
    spoor_text text;
    spoor_arena arena;
} entry_index;

/* In lower case and without "gene:" or a version. It starts with a tab, as no name does. */
static const char *loosen(const char *name, spoor_text *text)
{
    name += strncmp(name, "gene:", 5) == 0 || strncmp(name, "gene-", 5) == 0 ? 5 : 0;
    spoor_text_clear(text);
    spoor_text_add(text, "\t");
    spoor_text_append(text, name, strncmp(name, "ENS", 3) == 0 ? strcspn(name, ".") : strlen(name));
    for (size_t at = 0; !text->failed && at < text->length; at++) {
        text->data[at] = (char) tolower((unsigned char) text->data[at]);
    }
    return spoor_text_string(text);
}

static bool index_entries(const spoor_gene_sets *sets, const spoor_genes *genes, entry_index *self)
{
    const spoor_names *members = &sets->members;
    bool *is_exact = SPOOR_NEW(&self->arena, bool, members->count);
    self->is_matched = SPOOR_NEW(&self->arena, bool, members->count);
    self->key_of = SPOOR_NEW(&self->arena, uint32_t, members->count);
    self->first = SPOOR_NEW(&self->arena, size_t, members->count + 2);
    self->sets = SPOOR_NEW(&self->arena, uint32_t, sets->num_entries);
    if (self->arena.failed) {
        return false;
    }
    for (size_t at = 0; at < 2 * genes->num_genes; at++) {
        const spoor_gene *gene = &genes->genes[at / 2];
        const int64_t member = spoor_names_find(members, at % 2 ? gene->id : gene->name);
        if (member >= 0) {
            is_exact[member] = true;
        }
    }
    for (size_t member = 0; member < members->count; member++) {
        const char *name = members->items[member];
        const int64_t key =
            spoor_names_add(&self->keys, is_exact[member] ? name : loosen(name, &self->text));
        if (key < 0) {
            return false;
        }
        self->key_of[member] = (uint32_t) key;
    }
    for (size_t entry = 0; entry < sets->num_entries; entry++) {
        self->first[self->key_of[sets->entries[entry].member] + 2]++;
    }
    for (size_t key = 0; key < self->keys.count; key++) {
        self->first[key + 2] += self->first[key + 1];
    }
    for (size_t entry = 0; entry < sets->num_entries; entry++) {
        const spoor_set_entry own = sets->entries[entry];
        self->sets[self->first[self->key_of[own.member] + 1]++] = own.set;
    }
    return true;
}

/* `last_gene` keeps a gene that a set lists twice from counting twice. */
static bool add_gene(spoor_set_membership *self, size_t number, entry_index *index,
                     size_t *last_gene)
{
    const spoor_gene *gene = &self->genes->genes[number];
    size_t count = self->first[number];
    for (int spelling = 0; spelling < 4; spelling++) {
        const char *name = spelling % 2 ? gene->id : gene->name;
        const int64_t key =
            spoor_names_find(&index->keys, spelling < 2 ? name : loosen(name, &index->text));
        if (key < 0) {
            continue;
        }
        index->is_matched[key] = true;
        for (size_t at = index->first[key]; at < index->first[key + 1]; at++) {
            if (!SPOOR_RESERVE(self->sets, self->capacity, count + 1)) {
                return false;
            }
            const uint32_t set = self->sets[count] = index->sets[at];
            count += last_gene[set] != number + 1;
            last_gene[set] = number + 1;
        }
    }
    self->first[number + 1] = count;
    return true;
}

int spoor_set_membership_find(const spoor_gene_sets *sets, const spoor_genes *genes,
                              spoor_set_membership *membership_out, spoor_error *error)
{
    spoor_set_membership *self = membership_out;
    genes = sets->features.num_genes > 0 ? &sets->features : genes;
    *self = (spoor_set_membership){genes};
    if (genes == NULL) {
        return spoor_fail(error, SPOOR_ERR_USAGE, "%s names genes, so give --genes too",
                          sets->path);
    }
    size_t num_described_as_genes = 0;
    for (const spoor_gene *gene = genes->genes; gene < genes->genes + genes->num_genes; gene++) {
        num_described_as_genes += spoor_names_find(&sets->descriptions, gene->name) >= 0 ||
                                  spoor_names_find(&sets->descriptions, gene->id) >= 0;
    }
    if (2 * num_described_as_genes > sets->descriptions.count) {
        return spoor_fail(error, SPOOR_ERR_DATA,
                          "%s has genes in its second column, where GMT has a description; put an "
                          "empty column before them",
                          sets->path);
    }
    entry_index index = {0};
    self->first = SPOOR_NEW(&self->arena, size_t, genes->num_genes + 1);
    size_t *last_gene = SPOOR_NEW(&index.arena, size_t, sets->sets.count);
    bool found = !self->arena.failed && index_entries(sets, genes, &index);
    for (size_t gene = 0; found && gene < genes->num_genes; gene++) {
        found = add_gene(self, gene, &index, last_gene) && !index.text.failed;
    }
    for (size_t member = 0; found && member < sets->members.count; member++) {
        self->num_matched += index.is_matched[index.key_of[member]];
    }
    spoor_names_free(&index.keys);
    spoor_text_free(&index.text);
    spoor_arena_free(&index.arena);
    if (found && self->num_matched == 0) {
        return spoor_fail(error, SPOOR_ERR_DATA,
                          "%s shares no gene with the annotation: it has '%s' where that has '%s'",
                          sets->path, sets->members.items[0],
                          genes->num_genes > 0 ? genes->genes[0].name : "");
    }
    return found ? SPOOR_OK : spoor_no_memory(error);
}

void spoor_set_membership_free(spoor_set_membership *membership)
{
    free(membership->sets);
    spoor_arena_free(&membership->arena);
}
