#include "infer/regions/tree.h"

#include <stdlib.h>

#include "arg/nearby.h"
#include "base/numeric.h"
#include "ingest/subset.h"
#include "model/findings.h"
#include "model/totals.h"

enum {
    ANCESTRAL = 1,
    DERIVED = 2
};

enum {
    MOST_TIPS = 1000, /* A larger tree is too dense to read. */
    THINNED_TIPS = 400,
    /* On each side of the peak. Most SNPs of a large sample do not vary in a part of it. */
    THINNED_SNPS = 2048,
    /* Those that vary. In simulations twice as many gave the same error in the times of pairs. */
    FLANK_SNPS = 512
};

int spoor_infer_near(const spoor_contig *contig, const spoor_arg_request *request, int64_t position,
                     spoor_trees *trees_out, spoor_error *error)
{
    spoor_panel *panels = calloc(contig->num_panels, sizeof(*panels));
    if (panels == NULL) {
        return spoor_no_memory(error);
    }
    const spoor_contig near = spoor_contig_around(contig, position, position, 0, panels);
    const int status = spoor_arg_infer(&near, request, 0, trees_out, error);
    free(panels);
    return status;
}

int spoor_whole_tree_at(const spoor_trees *trees, int64_t position, spoor_local_tree *tree,
                        spoor_error *error)
{
    return spoor_local_tree_at(tree, trees, spoor_trees_coordinate(trees, position), trees->samples,
                               trees->num_samples, error);
}

/* Give each node the alleles that are called among its tips, as bits. */
static void find_alleles(const spoor_contig *contig, size_t site, const spoor_local_tree *tree,
                         uint8_t *seen)
{
    for (size_t index = 0, tip = 0; index < contig->num_panels; index++) {
        const spoor_panel *panel = &contig->panels[index];
        const uint64_t *missing = spoor_missing_row(panel, site);
        for (uint32_t haplotype = 0; haplotype < panel->num_haplotypes; haplotype++) {
            seen[tip++] = missing != NULL && spoor_bit(missing, haplotype)       ? 0
                          : spoor_bit(spoor_derived_row(panel, site), haplotype) ? DERIVED
                                                                                 : ANCESTRAL;
        }
    }
    for (size_t node = 0; node < tree->num_nodes; node++) {
        if (tree->nodes[node].parent != SPOOR_NONE) {
            seen[tree->nodes[node].parent] |= seen[node];
        }
    }
}

int spoor_add_node_rows(const spoor_contig *contig, const spoor_trees *trees, int64_t position,
                        int64_t rank, spoor_table *rows, spoor_error *error)
{
    spoor_local_tree tree = {0};
    spoor_arena arena = {0};
    int status = spoor_whole_tree_at(trees, position, &tree, error);
    uint8_t *seen = SPOOR_NEW(&arena, uint8_t, tree.num_nodes);
    const size_t first = rows->num_rows;
    if (status == SPOOR_OK &&
        (arena.failed || spoor_table_add_rows(rows, tree.num_nodes) == NULL)) {
        status = spoor_no_memory(error);
    }
    const size_t site = spoor_site_at(contig, position);
    if (status == SPOOR_OK && site != SPOOR_NO_SITE) {
        find_alleles(contig, site, &tree, seen);
    }
    for (size_t node = 0; status == SPOOR_OK && node < tree.num_nodes; node++) {
        *SPOOR_ROW(spoor_node_row, rows, first + node) = (spoor_node_row){rank,
                                                                          position,
                                                                          (int64_t) node,
                                                                          tree.nodes[node].parent,
                                                                          tree.nodes[node].time,
                                                                          seen[node] == DERIVED};
    }
    spoor_arena_free(&arena);
    spoor_local_tree_free(&tree);
    return status;
}

size_t spoor_region_tips(const spoor_contig *contig)
{
    return spoor_contig_haplotypes(contig) <= MOST_TIPS
               ? MOST_TIPS
               : SPOOR_MAX(THINNED_TIPS / contig->num_panels, 1);
}

static spoor_contig snps_around(const spoor_contig *contig, int64_t position, size_t count,
                                spoor_panel *panels_out)
{
    return spoor_contig_stretch(contig, spoor_pass_snps(contig, position, -1, count),
                                spoor_pass_snps(contig, position, 1, count), panels_out);
}

/* The haplotypes and SNPs that are threaded at a place. */
typedef struct {
    spoor_contig contig;
    spoor_arg_settings settings;
    spoor_arena arena;
} surroundings;

/* Free the arena even if this fails. */
static int take_surroundings(const spoor_contig *contig, const spoor_biology_settings *biology,
                             int64_t position, surroundings *self, spoor_error *error)
{
    *self = (surroundings){*contig};
    spoor_options_reset((spoor_option_set){spoor_arg_options, &self->settings});
    self->settings.biology = *biology;
    spoor_panel *panels = SPOOR_NEW(&self->arena, spoor_panel, 2 * contig->num_panels);
    if (panels != NULL && spoor_contig_haplotypes(contig) > MOST_TIPS) {
        self->contig = snps_around(contig, position, THINNED_SNPS, panels);
        self->contig.num_multiallelic = 0;
        for (size_t index = 0; index < contig->num_panels; index++) {
            panels[index] = spoor_thin_haplotypes(&self->contig, &panels[index],
                                                  spoor_region_tips(contig), &self->arena);
        }
    }
    if (self->arena.failed) {
        return spoor_no_memory(error);
    }
    self->contig = snps_around(&self->contig, position, FLANK_SNPS, panels + contig->num_panels);
    return spoor_arg_check(&self->settings, error);
}

int spoor_sizes_near(const spoor_contig *contig, const spoor_biology_settings *biology,
                     uint64_t seed, int64_t position, spoor_demography *history_out,
                     spoor_error *error)
{
    surroundings near;
    const spoor_arg_request request = {&near.settings, seed};
    spoor_arg_model model = {0};
    int status = take_surroundings(contig, biology, position, &near, error);
    status = status ? status : spoor_arg_prepare(&model, &near.contig, &request, error);
    if (status == SPOOR_OK) {
        double sizes[SPOOR_LEVELS];
        for (size_t level = 0; level < SPOOR_LEVELS; level++) {
            sizes[level] = 1 / (2 * model.levels.rate[level]);
        }
        status =
            spoor_demography_piecewise(model.levels.edge, sizes, SPOOR_LEVELS, history_out, error);
    }
    spoor_arg_model_free(&model);
    spoor_arena_free(&near.arena);
    return status;
}

int spoor_region_tree(const spoor_contig *contig, const spoor_biology_settings *biology,
                      uint64_t seed, int64_t peak, int64_t rank, spoor_table *rows,
                      spoor_error *error)
{
    surroundings near;
    const spoor_arg_request request = {&near.settings, seed};
    spoor_trees inferred = {0};
    int status = take_surroundings(contig, biology, peak, &near, error);
    status = status ? status : spoor_arg_infer(&near.contig, &request, 0, &inferred, error);
    status =
        status ? status : spoor_add_node_rows(&near.contig, &inferred, peak, rank, rows, error);
    spoor_trees_free(&inferred);
    spoor_arena_free(&near.arena);
    return status;
}
