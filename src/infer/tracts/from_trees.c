#include "infer/tracts/from_trees.h"

#include "base/numeric.h"
#include "base/order.h"
#include "model/haplotype_names.h"
#include "model/tree_walk.h"
#include "sim/migrants.h"

enum {
    CHROM,
    START,
    END,
    HAPLOTYPE,
    SAMPLE,
    COPY,
    SOURCE,
    DEST,
    TIME,
    DRAW
};

const spoor_column spoor_tree_tract_columns[] = {
    {"chrom", SPOOR_TEXT, "The contig"},
    {"start", SPOOR_INTEGER, "The tract's first base"},
    {"end", SPOOR_INTEGER, "Its last"},
    {"haplotype", SPOOR_TEXT, "The haplotype that has it"},
    {"sample", SPOOR_TEXT, "Its individual"},
    {"copy", SPOOR_INTEGER, "Which of that one's haplotypes, from 1"},
    {"source", SPOOR_TEXT, "The deme that the migrant ancestor left"},
    {"dest", SPOOR_TEXT, "The one that it came to"},
    {"time", SPOOR_REAL, "Generations ago"},
    {"draw", SPOOR_INTEGER, "The number of the draw; NA for the best estimate"},
    {NULL},
};

/* The samples are the first nodes. A .trees file names the two demes going back in time. */
static void add_carriers(const spoor_tree_walk *walk, const spoor_tree_migration *migration,
                         spoor_migrants *migrants)
{
    spoor_migrant_tract tract = {
        0,
        (uint32_t) ceil(fmax(fmax(walk->left, migration->left), 1)),
        (uint32_t) ceil(fmin(walk->right, migration->right)),
        {migration->time, (uint32_t) migration->dest, (uint32_t) migration->source}};
    for (int32_t node = migration->node; node != SPOOR_NONE;
         node = spoor_tree_walk_below(walk, migration->node, node)) {
        if ((size_t) node < walk->trees->num_samples) {
            tract.haplotype = (uint32_t) node;
            spoor_migrants_add(migrants, tract);
        }
    }
}

/* `rows` has room for twice the migrations. Its second half then lists those under way. */
static void find_tracts(spoor_tree_walk *walk, spoor_keyed_row *rows, spoor_migrants *migrants)
{
    const spoor_tree_migration *migrations = walk->trees->migrations;
    const size_t count = walk->trees->num_migrations;
    for (size_t row = 0; row < count; row++) {
        rows[row] = (spoor_keyed_row){spoor_real_key(migrations[row].left), (int32_t) row};
    }
    spoor_keyed_row *open = rows + count;
    spoor_order_rows(rows, open, count);
    for (size_t next = 0, num_open = 0; spoor_tree_walk_next(walk);) {
        for (; next < count && migrations[rows[next].row].left < walk->right; next++) {
            open[num_open++] = rows[next];
        }
        for (size_t index = num_open; index-- > 0;) {
            const spoor_tree_migration *migration = &migrations[open[index].row];
            add_carriers(walk, migration, migrants);
            open[index] = migration->right <= walk->right ? open[--num_open] : open[index];
        }
    }
    spoor_migrants_finish(migrants);
}

static bool add_rows(const spoor_trees *trees, const spoor_haplotype_name *names,
                     const spoor_migrants *migrants, size_t draw, spoor_table *table)
{
    for (size_t index = 0; index < migrants->count; index++) {
        const spoor_migrant_tract tract = migrants->tracts[index];
        spoor_cell *cells = spoor_table_add_rows(table, 1);
        if (cells == NULL) {
            return false;
        }
        cells[CHROM].text = spoor_table_intern(table, trees->contig_name);
        cells[START].integer = tract.left;
        cells[END].integer = tract.right - 1;
        cells[HAPLOTYPE].text = spoor_table_intern(table, names[tract.haplotype].label);
        cells[SAMPLE].text = spoor_table_intern(table, names[tract.haplotype].sample);
        cells[COPY].integer = names[tract.haplotype].copy;
        cells[SOURCE].text =
            spoor_table_intern(table, trees->populations.items[tract.crossing.source]);
        cells[DEST].text = spoor_table_intern(table, trees->populations.items[tract.crossing.dest]);
        cells[TIME].real = tract.crossing.time;
        cells[DRAW].integer = draw == 0 ? SPOOR_NA_INTEGER : (int64_t) draw;
        if (!cells[CHROM].text || !cells[HAPLOTYPE].text || !cells[SAMPLE].text ||
            !cells[SOURCE].text || !cells[DEST].text) {
            return false;
        }
    }
    return true;
}

int spoor_add_tree_tracts(const spoor_contig *contig, const spoor_trees *trees, size_t draw,
                          spoor_table *table, spoor_error *error)
{
    if (trees->length >= UINT32_MAX) {
        return spoor_fail(error, SPOOR_ERR_UNSUITED,
                          "tracts are listed for contigs of up to 4 Gb, and %s is longer",
                          contig->name);
    }
    spoor_arena arena = {0};
    spoor_migrants migrants = {0};
    spoor_tree_walk walk = {0};
    spoor_migrants_clear(&migrants);
    const spoor_haplotype_name *names = spoor_name_haplotypes(contig, &arena);
    spoor_keyed_row *rows = SPOOR_NEW(&arena, spoor_keyed_row, 2 * trees->num_migrations);
    int status = arena.failed ? spoor_no_memory(error) : spoor_tree_walk_start(&walk, trees, error);
    if (status == SPOOR_OK) {
        find_tracts(&walk, rows, &migrants);
        if (migrants.count == SPOOR_MOST_MIGRANT_TRACTS) {
            status = spoor_fail(error, SPOOR_ERR_UNSUITED, "%s has over %d tracts; give a --region",
                                contig->name, SPOOR_MOST_MIGRANT_TRACTS);
        } else if (migrants.failed || !add_rows(trees, names, &migrants, draw, table)) {
            status = spoor_no_memory(error);
        }
    }
    spoor_tree_walk_free(&walk);
    spoor_migrants_free(&migrants);
    spoor_arena_free(&arena);
    return status;
}
