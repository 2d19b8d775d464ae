#include "io/gene_sets_file.h"

#include <string.h>

#include "io/bed_file.h"

static bool add_entry(spoor_gene_sets *self, int64_t set, const char *name)
{
    const int64_t member = spoor_names_add(&self->members, name);
    if (set < 0 || member < 0 ||
        !SPOOR_RESERVE(self->entries, self->capacity, self->num_entries + 1)) {
        return false;
    }
    self->entries[self->num_entries++] = (spoor_set_entry){(uint32_t) set, (uint32_t) member};
    return true;
}

static int add_row(spoor_gene_sets *self, const spoor_lines *lines, spoor_error *error)
{
    const size_t known = self->sets.count;
    if (spoor_lines_check_name(lines, 0, "the set's name", error)) {
        return error->status;
    }
    const int64_t set = spoor_names_add(&self->sets, lines->fields[0]);
    if (set >= 0 && self->sets.count == known) {
        return spoor_lines_fail(lines, error,
                                "a second row for '%s'; GMT has one row for each set, and a BED "
                                "file's name must end in .bed",
                                lines->fields[0]);
    }
    bool added = set >= 0 && spoor_names_add(&self->descriptions, lines->fields[1]) >= 0;
    for (size_t field = 2; added && field < lines->num_fields; field++) {
        for (char *rest = lines->fields[field]; added && rest != NULL;) {
            const char *name = strsep(&rest, ", ");
            /* Enrichr gives each gene a weight. */
            added = name[0] == '\0' || strcmp(name, "1.0") == 0 || add_entry(self, set, name);
        }
    }
    return added ? SPOOR_OK : spoor_no_memory(error);
}

static int read_gmt(spoor_gene_sets *self, spoor_error *error)
{
    spoor_lines lines;
    spoor_lines_open(&lines, self->path, error);
    while (spoor_lines_next_row(&lines, error)) {
        /* A shorter row is a title, or a set with no genes. */
        lines.status = lines.num_fields < 3 ? SPOOR_OK : add_row(self, &lines, error);
    }
    const int status = lines.status;
    spoor_lines_close(&lines);
    return status == SPOOR_OK && self->num_entries == 0
               ? spoor_fail(error, SPOOR_ERR_DATA,
                            "%s: no sets; a row of GMT is a name, a description and then the genes",
                            self->path)
               : status;
}

static int read_bed(spoor_gene_sets *self, spoor_error *error)
{
    char *stem = spoor_path_stem(self->path);
    int status = stem == NULL ? spoor_no_memory(error)
                              : spoor_bed_read_features(self->path, stem, &self->features, error);
    for (size_t index = 0; status == SPOOR_OK && index < self->features.num_genes; index++) {
        const char *name = self->features.genes[index].name;
        if (spoor_names_find(&self->sets, name) < 0 &&
            !add_entry(self, spoor_names_add(&self->sets, name), name)) {
            status = spoor_no_memory(error);
        }
    }
    free(stem);
    return status;
}

static int fill(const char *path, void *content, spoor_error *error)
{
    spoor_gene_sets *self = content;
    self->path = path;
    const int status = spoor_is_bed_path(path) ? read_bed(self, error) : read_gmt(self, error);
    return status == SPOOR_OK && self->sets.count > SPOOR_MOST_GENE_SETS
               ? spoor_fail(error, SPOOR_ERR_DATA, "%s has %zu sets, and at most %d are tested",
                            path, self->sets.count, SPOOR_MOST_GENE_SETS)
               : status;
}

static void clear(void *content)
{
    spoor_gene_sets *self = content;
    spoor_names_free(&self->sets);
    spoor_names_free(&self->members);
    spoor_names_free(&self->descriptions);
    free(self->entries);
    spoor_genes_free(&self->features);
}

const spoor_format spoor_gene_sets_format = {"gene_sets", sizeof(spoor_gene_sets), fill, clear};
