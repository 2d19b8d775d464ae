#include "sim/smc/smc.h"

#include <stdlib.h>

#include "sim/smc/crossings.h"
#include "sim/smc/haplotypes.h"

/* A row for every node takes memory in the square of the sample, so larger ones keep few. */
enum {
    MOST_CACHED_LEAVES = 8192
};

/* One way along the chromosome. Step 0 is the first base right or left of the gap before `centre`.
 */
typedef struct {
    spoor_smc *smc;
    spoor_replicate *replicate;
    uint32_t centre;
    bool leftwards;
    uint32_t first_free; /* The step from which no site lies. */
    size_t num_words;    /* Of all panels. */
    void (*refresh)(spoor_smc_node *, int32_t, size_t, uint64_t *);
} pass;

static bool is_cached(const pass *self)
{
    return self->smc->tree.num_leaves <= MOST_CACHED_LEAVES;
}

static bool prepare_rows(pass *self, size_t num_leaves)
{
    spoor_smc *smc = self->smc;
    const spoor_contig *contig = self->replicate->contig;
    if (!(contig->holds & SPOOR_HAPLOTYPES)) {
        return true;
    }
    if (!SPOOR_RESERVE(smc->bits, smc->bit_capacity, num_leaves)) {
        return false;
    }
    uint32_t *bit = smc->bits;
    for (size_t index = 0; index < contig->num_panels; index++) {
        for (uint32_t haplotype = 0; haplotype < contig->panels[index].num_haplotypes;
             haplotype++) {
            *bit++ = 64 * self->num_words + haplotype;
        }
        self->num_words += contig->panels[index].words_per_site;
    }
    if (num_leaves > MOST_CACHED_LEAVES) {
        return spoor_clades_start(&smc->clades, num_leaves, smc->bits, self->num_words);
    }
    if (!SPOOR_RESERVE(smc->rows, smc->row_capacity, 2 * num_leaves * self->num_words)) {
        return false;
    }
    memset(smc->rows, 0, num_leaves * self->num_words * sizeof(uint64_t));
    for (size_t leaf = 0; leaf < num_leaves; leaf++) {
        spoor_set_bit(smc->rows + leaf * self->num_words, smc->bits[leaf]);
    }
    return true;
}

static void fill_last_site(const pass *self, int32_t node)
{
    spoor_smc *smc = self->smc;
    const spoor_contig *contig = self->replicate->contig;
    if (is_cached(self) && smc->tree.nodes[node].stale) {
        self->refresh(smc->tree.nodes, node, self->num_words, smc->rows);
    }
    const uint64_t *row =
        is_cached(self) ? smc->rows + node * self->num_words
                        : SPOOR_KERNEL(spoor_clades_gather)(&smc->clades, smc->tree.nodes, node);
    for (size_t index = 0; index < contig->num_panels; index++) {
        const spoor_panel *panel = &contig->panels[index];
        memcpy(spoor_derived_row(panel, contig->num_sites - 1), row,
               panel->words_per_site * sizeof(uint64_t));
        row += panel->words_per_site;
    }
}

/* The present tree holds for steps from .. to - 1. */
static void mutate(pass *self, uint32_t from, uint32_t to)
{
    spoor_replicate *replicate = self->replicate;
    spoor_mutation_clock *clock = &replicate->clock;
    const spoor_smc_tree *tree = &self->smc->tree;
    const double length = spoor_sum_tree_total(&tree->lengths);
    const double before = clock->covered;
    clock->covered += length * (to - from);
    for (; clock->next < clock->covered; spoor_clock_advance(clock)) {
        const double exact = from + (clock->next - before) / length;
        const uint32_t step = spoor_replicate_free_base(
            replicate, SPOOR_MIN((uint32_t) exact, to - 1), self->first_free);
        if (step >= to) {
            continue;
        }
        self->first_free = step + 1;
        const spoor_branch_point point =
            spoor_smc_tree_point(tree, spoor_random_uniform(&clock->random));
        const bool added = spoor_replicate_add_site(
            replicate, self->leftwards ? self->centre - 1 - step : self->centre + step,
            self->leftwards ? self->centre - exact : self->centre + exact,
            replicate->trees ? self->smc->records[point.node].number : SPOOR_NONE, point.time);
        if (added && self->num_words > 0) {
            fill_last_site(self, point.node);
        }
    }
}

/* A node's parent is about to change, from `step` on. */
static void end_edge(const pass *self, int32_t node, uint32_t step)
{
    spoor_trees *trees = self->replicate->trees;
    spoor_smc_record *record = &self->smc->records[node];
    const int32_t parent = self->smc->tree.nodes[node].parent;
    const uint32_t since = record->since;
    record->since = step;
    if (parent == SPOOR_NONE || since == step || trees->failed) {
        return;
    }
    spoor_edge edge = {self->centre + (double) since, self->centre + (double) step,
                       self->smc->records[parent].number, record->number};
    spoor_edge *leftward =
        since == 0 && record->left_edge ? &trees->edges[record->left_edge - 1] : NULL;
    if (self->leftwards) {
        edge.left = self->centre - step;
        edge.right = self->centre - since;
        record->left_edge = since == 0 ? trees->num_edges + 1 : record->left_edge;
    } else if (leftward && leftward->parent == edge.parent && leftward->child == edge.child) {
        leftward->right = edge.right;
        return;
    }
    spoor_trees_add_edge(trees, edge);
}

static void recombine(const pass *self, uint32_t step)
{
    spoor_smc_tree *tree = &self->smc->tree;
    const spoor_branch_point cut = spoor_smc_tree_point(tree, spoor_random_uniform(tree->random));
    const spoor_branch_point landing = spoor_smc_tree_recombine(tree, cut);
    if (landing.node == cut.node) {
        return;
    }
    if (self->replicate->trees != NULL) {
        const int32_t parent = tree->nodes[cut.node].parent;
        end_edge(self, cut.node, step);
        end_edge(self, spoor_smc_sibling(tree, cut.node), step);
        end_edge(self, parent, step);
        end_edge(self, landing.node, step);
        self->smc->records[parent].number =
            spoor_trees_add_node(self->replicate->trees, landing.time);
    }
    spoor_smc_tree_regraft(tree, cut.node, landing);
}

static void travel(pass *self, double site_morgans, double reach)
{
    spoor_smc *smc = self->smc;
    spoor_smc_tree *tree = &smc->tree;
    const spoor_chromosome *chromosome = &self->replicate->chromosome;
    const uint32_t centre = self->centre;
    const uint32_t extent = self->leftwards ? centre : chromosome->length - centre;
    const double end =
        spoor_chromosome_morgans(chromosome, self->leftwards ? 0 : chromosome->length - 1);
    double morgans = spoor_chromosome_morgans(chromosome, centre);
    self->first_free = 0;
    for (uint32_t step = 0;
         step < extent && spoor_replicate_goes_on(self->replicate) && !tree->failed;) {
        const double gap =
            spoor_random_exponential(tree->random) / spoor_sum_tree_total(&tree->lengths);
        morgans += self->leftwards ? -gap : gap;
        uint32_t next = extent;
        if (self->leftwards && morgans > end) {
            next = centre - spoor_chromosome_base_after(chromosome, morgans, 1, centre - step);
        } else if (!self->leftwards && morgans < end) {
            next = spoor_chromosome_base_after(chromosome, morgans, centre + SPOOR_MAX(step, 1),
                                               chromosome->length - 1) -
                   centre;
        }
        mutate(self, step, next);
        if (self->replicate->migrants != NULL) {
            spoor_smc_add_migrants(tree, self->leftwards ? centre - next : centre + step,
                                   self->leftwards ? centre - step : centre + next,
                                   self->replicate->migrants);
        }
        step = next;
        tree->distance = fabs(morgans - site_morgans);
        if (tree->distance > reach && tree->hazards != &smc->neutral) {
            spoor_smc_tree_forget_allele(tree, &smc->neutral);
        }
        if (step < extent) {
            recombine(self, step);
        }
    }
    for (size_t node = 0; self->replicate->trees && node < 2 * tree->num_leaves - 1; node++) {
        end_edge(self, (int32_t) node, extent);
    }
    self->replicate->failed |= tree->failed;
}

/* The tree at the centre. Both passes grow it from the same stream, so it need not be copied. */
static void plant(const pass *self, const spoor_hazards *hazards, double distance, uint64_t seed)
{
    spoor_replicate *replicate = self->replicate;
    const spoor_scenario *scenario = replicate->scenario;
    spoor_smc_tree *tree = &self->smc->tree;
    spoor_random stream = spoor_random_stream(seed, 0);
    spoor_smc_tree_reset(tree, spoor_scenario_num_haplotypes(scenario));
    tree->hazards = hazards;
    tree->distance = distance;
    tree->random = &stream;
    int32_t leaf = 0;
    for (size_t index = 0; !tree->failed && index < scenario->num_sample_sets; index++) {
        const spoor_sample_set *set = &scenario->samples[index];
        for (uint32_t member = 0; member < set->num_haplotypes; member++, leaf++) {
            const bool carries = replicate->carriers != NULL && replicate->carriers[leaf];
            spoor_smc_tree_add_leaf(tree, leaf, set->time,
                                    set->deme + carries * hazards->timeline->num_demes);
        }
    }
    tree->random = replicate->random;
    replicate->failed |= tree->failed;
    for (size_t node = 0; replicate->trees && !tree->failed && node < 2 * tree->num_leaves - 1;
         node++) {
        if (node == replicate->trees->num_nodes) {
            spoor_trees_add_node(replicate->trees, tree->nodes[node].time);
        }
        self->smc->records[node].number = (int32_t) node;
        self->smc->records[node].since = 0;
    }
}

/* In the tree of the selected site, where only mutation changes a background. */
static uint32_t count_origins(const spoor_smc_tree *tree)
{
    const spoor_timeline *timeline = tree->hazards->timeline;
    uint32_t origins = 0;
    for (size_t index = 0; index < 2 * tree->num_leaves - 1; index++) {
        const spoor_smc_node *node = &tree->nodes[index];
        const spoor_route *route = &tree->routes[index];
        uint32_t state = route->first_state;
        for (size_t move = 0; move < route->count && route->moves[move].time < timeline->onset;
             move++) {
            origins += route->moves[move].state + timeline->num_demes == state;
            state = route->moves[move].state;
        }
        origins += node->parent != SPOOR_NONE && node->time <= timeline->onset &&
                   timeline->onset < tree->nodes[node->parent].time &&
                   spoor_state_carries(timeline, state);
    }
    return origins;
}

void spoor_smc_run(spoor_smc *smc, spoor_replicate *replicate, const spoor_timeline *neutral,
                   const spoor_timeline *selected, double reach)
{
    const spoor_chromosome *chromosome = &replicate->chromosome;
    const size_t num_leaves = spoor_scenario_num_haplotypes(replicate->scenario);
    pass self = {smc, replicate, .refresh = SPOOR_KERNEL(spoor_refresh_haplotypes)};
    if (!prepare_rows(&self, num_leaves) || !spoor_hazards_build(&smc->neutral, neutral) ||
        (selected != NULL && !spoor_hazards_build(&smc->selected, selected)) ||
        !SPOOR_RESERVE(smc->records, smc->record_capacity, 2 * num_leaves)) {
        replicate->failed = true;
        return;
    }
    memset(smc->records, 0, 2 * num_leaves * sizeof(*smc->records));
    const double site = selected != NULL ? replicate->site : 0;
    self.centre = (uint32_t) SPOOR_CLAMP(site, 0, chromosome->length - 1);
    const double site_morgans = spoor_chromosome_morgans(chromosome, site);
    const double distance = fabs(spoor_chromosome_morgans(chromosome, self.centre) - site_morgans);
    const uint64_t seed = spoor_random_bits(replicate->random);
    for (int way = self.centre == 0; way < 2 && !replicate->failed; way++) {
        self.leftwards = way == 0;
        plant(&self, selected != NULL ? &smc->selected : &smc->neutral, distance, seed);
        if (replicate->failed) {
            return;
        }
        if (selected != NULL && site == self.centre) {
            replicate->origins = count_origins(&smc->tree);
        }
        travel(&self, site_morgans, reach);
        if (self.leftwards) {
            spoor_replicate_reverse_sites(replicate);
        }
    }
}

void spoor_smc_free(spoor_smc *smc)
{
    spoor_smc_tree_free(&smc->tree);
    free(smc->neutral.sums);
    free(smc->selected.sums);
    free(smc->records);
    free(smc->bits);
    free(smc->rows);
    spoor_clades_free(&smc->clades);
}
