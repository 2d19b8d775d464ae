/* A .trees file: one contig, with the genotypes that its mutations imply. */
#include "io/input/source.h"

#include <stdlib.h>

#include "base/numeric.h"
#include "io/trees_file.h"
#include "model/tree_states.h"

typedef struct {
    int32_t *nodes; /* By sample of the file, then copy. */
    uint32_t ploidy;
    char number[SPOOR_NUMBER_WIDTH + 1];
    spoor_tree_states states;
    size_t next_site;
} trees_reader;

static bool is_trees(spoor_source *source)
{
    return memcmp(source->stream.data, SPOOR_KASTORE_MAGIC, strlen(SPOOR_KASTORE_MAGIC)) == 0;
}

static int compare_pairs(const void *first, const void *second)
{
    const int32_t *a = first;
    const int32_t *b = second;
    return a[0] != b[0] ? SPOOR_COMPARE(a[0], b[0]) : SPOOR_COMPARE(a[1], b[1]);
}

/* Put the nodes of each individual together. Returns their number if all have as many, else 0. */
static uint32_t group_by_individual(const spoor_trees *trees, int32_t (*pairs)[2],
                                    int32_t *nodes_out)
{
    const size_t count = trees->num_samples;
    for (size_t index = 0; index < count; index++) {
        pairs[index][0] = trees->nodes[trees->samples[index]].individual;
        pairs[index][1] = trees->samples[index];
    }
    qsort(pairs, count, sizeof(*pairs), compare_pairs);
    uint32_t ploidy = 1;
    while (ploidy < count && pairs[ploidy][0] == pairs[0][0]) {
        ploidy++;
    }
    bool alike = pairs[0][0] != SPOOR_NONE && count % ploidy == 0 && ploidy <= SPOOR_MOST_PLOIDY;
    for (size_t index = 1; alike && index < count; index++) {
        alike = (pairs[index][0] == pairs[index - 1][0]) == (index % ploidy != 0);
    }
    for (size_t index = 0; index < count; index++) {
        nodes_out[index] = alike ? pairs[index][1] : trees->samples[index];
    }
    return alike ? ploidy : 0;
}

static int list_samples(spoor_source *source, const spoor_trees *trees, spoor_error *error)
{
    trees_reader *self = source->state;
    int32_t(*pairs)[2] = calloc(trees->num_samples, sizeof(*pairs));
    self->nodes = calloc(trees->num_samples, sizeof(int32_t));
    const bool has_room = pairs != NULL && self->nodes != NULL;
    const uint32_t ploidy = has_room ? group_by_individual(trees, pairs, self->nodes) : 0;
    free(pairs);
    self->ploidy = SPOOR_MAX(ploidy, 1);
    int status = has_room ? SPOOR_OK : spoor_no_memory(error);
    for (size_t sample = 0; status == SPOOR_OK && sample < trees->num_samples / self->ploidy;
         sample++) {
        const spoor_node *node = &trees->nodes[self->nodes[sample * self->ploidy]];
        const char *own = ploidy > 0 && trees->individual_names != NULL
                              ? trees->individual_names[node->individual]
                              : NULL;
        char name[4 + SPOOR_NUMBER_WIDTH + 1] = "tsk_";
        *spoor_format_integer(name + 4, (int64_t) sample) = '\0';
        status = spoor_source_add_sample(source, own != NULL ? own : name, error);
        if (status == SPOOR_OK && node->population >= 0 &&
            (size_t) node->population < trees->populations.count &&
            !spoor_sample_list_assign(&source->samples, sample,
                                      trees->populations.items[node->population])) {
            status = spoor_no_memory(error);
        }
    }
    return status;
}

static int decode(spoor_source *source, spoor_error *error)
{
    if ((source->trees = calloc(1, sizeof(spoor_trees))) == NULL) {
        return spoor_no_memory(error);
    }
    source->owns_trees = true;
    return spoor_trees_read(&source->stream, source->trees, error);
}

static bool has_gaps(const spoor_trees *trees, double left, double right)
{
    /* One sample's edges nearly always cover it all, and are quicker to add up than to order. */
    double covered = 0;
    for (const spoor_edge *edge = trees->edges; edge < trees->edges + trees->num_edges; edge++) {
        covered += edge->child == trees->samples[0] ? edge->right - edge->left : 0;
    }
    const bool is_whole = covered >= right - left;
    for (size_t index = 0; !is_whole && index < trees->num_edges; index++) {
        const spoor_edge *edge = &trees->edges[trees->insertion[index]];
        if (edge->left > left) {
            return true;
        }
        left = SPOOR_MAX(left, edge->right);
    }
    return false;
}

/* Bases without a tree were not looked at, and would pass for a perfect sweep. So would the gaps
 * in the data that inferred trees bridge. */
static void find_extent(spoor_source *source, const spoor_trees *trees)
{
    const size_t count = trees->num_edges;
    const double left = count == 0 ? 1 : trees->edges[trees->insertion[0]].left;
    const double right = count == 0 ? trees->length : trees->edges[trees->removal[count - 1]].right;
    source->traits |= trees->inferred || has_gaps(trees, left, right) ? 0 : SPOOR_HAS_NO_HOLES;
    source->start = (int64_t) left;
    source->length = SPOOR_MAX((int64_t) ceil(right) - (right < trees->length), 1);
    if (trees->num_sites > 0) {
        const spoor_tree_site *last = &trees->sites[trees->num_sites - 1];
        source->start = SPOOR_MIN(source->start, spoor_trees_position(trees->sites[0].position));
        source->length = SPOOR_MAX(source->length, spoor_trees_position(last->position));
    }
}

static int open_trees(spoor_source *source, spoor_error *error)
{
    trees_reader *self = source->state;
    if (source->settings->haploid) {
        return spoor_fail(error, SPOOR_ERR_USAGE,
                          "%s is a genealogy, to which --haploid does not apply",
                          source->stream.name);
    }
    if (decode(source, error) != SPOOR_OK) {
        return error->status;
    }
    const spoor_trees *trees = source->trees;
    if (trees->num_samples == 0 || !(trees->length <= (double) SPOOR_FARTHEST_POSITION)) {
        return spoor_fail(error, SPOOR_ERR_DATA, "%s has no samples, or an impossible length",
                          source->stream.name);
    }
    *spoor_format_integer(self->number, (int64_t) source->contigs_before + 1) = '\0';
    source->traits |= trees->contig_name == NULL ? SPOOR_NAMELESS_CONTIGS : 0;
    find_extent(source, trees);
    return list_samples(source, trees, error);
}

int spoor_source_adopt_panels(spoor_source *source, const spoor_membership *membership,
                              spoor_error *error)
{
    trees_reader *self = source->state;
    size_t count = 0;
    spoor_contig layout;
    int status = spoor_contig_init(&layout, self->number, 0, error);
    for (size_t panel = 0; status == SPOOR_OK && panel < membership->num_panels; panel++) {
        const spoor_group *group = &membership->groups[panel];
        status =
            spoor_contig_add_panel(&layout, group->name, group->count, self->ploidy, NULL, error);
        count += (size_t) group->count * self->ploidy;
    }
    int32_t *nodes = calloc(count + 1, sizeof(int32_t));
    status = status == SPOOR_OK && nodes == NULL ? spoor_no_memory(error) : status;
    int32_t *next = nodes;
    for (size_t panel = 0; status == SPOOR_OK && panel < membership->num_panels; panel++) {
        const spoor_group *group = &membership->groups[panel];
        for (size_t member = 0; member < group->count; member++) {
            next = mempcpy(next, self->nodes + (size_t) group->samples[member] * self->ploidy,
                           self->ploidy * sizeof(int32_t));
        }
    }
    if (status == SPOOR_OK) {
        status = spoor_trees_adopt_panels(source->trees, &layout, nodes, error);
    }
    spoor_contig_free(&layout);
    free(nodes);
    return status;
}

static void take_calls(const spoor_tree_states *states, spoor_calls *calls, spoor_site *site)
{
    site->bases[0] = spoor_upper(states->letters[0]);
    for (int state = 1; state < states->count; state++) {
        site->bases[state] = spoor_upper(states->letters[state]);
        spoor_calls_copy(calls, (unsigned) state, spoor_tree_states_row(states, state));
    }
    const uint64_t *missing = spoor_tree_states_row(states, SPOOR_NO_STATE);
    if (SPOOR_KERNEL(spoor_count_bits)(missing, states->num_words) > 0) {
        spoor_calls_copy(calls, SPOOR_CALL_MISSING, missing);
    }
}

static int add_site(spoor_source *source, spoor_span name, spoor_batch *batch, spoor_error *error)
{
    trees_reader *self = source->state;
    spoor_site *site = spoor_batch_start(batch);
    if (site == NULL || !spoor_calls_start(&batch->calls, self->ploidy)) {
        return spoor_no_memory(error);
    }
    const size_t index = self->next_site++;
    site->contig = name;
    site->position = site->last = spoor_trees_position(source->trees->sites[index].position);
    if (spoor_source_passes_over(source, batch, site)) {
        site->fate = SPOOR_OUTSIDE_REGION;
    } else if (spoor_tree_states_move(&self->states, index)) {
        take_calls(&self->states, &batch->calls, site);
    } else {
        site->fate = SPOOR_NOT_SNP;
    }
    return SPOOR_KERNEL(spoor_batch_add)(batch, error);
}

static int start_reading(spoor_source *source, spoor_span name, spoor_batch *batch,
                         spoor_error *error)
{
    trees_reader *self = source->state;
    const size_t count = source->samples.names.count * self->ploidy;
    if (spoor_tree_states_start(&self->states, source->trees, spoor_words_for(count), error)) {
        return error->status;
    }
    spoor_tree_states_add_samples(&self->states, self->nodes, count, 0);
    return spoor_batch_announce(batch, name, self->ploidy, error);
}

static int read_trees(spoor_source *source, spoor_batch *batches, size_t num_batches,
                      spoor_error *error)
{
    (void) num_batches;
    const trees_reader *self = source->state;
    const spoor_trees *trees = source->trees;
    const spoor_span name =
        spoor_span_of(trees->contig_name != NULL ? trees->contig_name : self->number);
    int status = self->next_site == 0 ? start_reading(source, name, batches, error) : SPOOR_OK;
    while (status == SPOOR_OK && self->next_site < trees->num_sites &&
           batches->num_sites < SPOOR_SITES_PER_BATCH) {
        status = add_site(source, name, batches, error);
    }
    source->finished = self->next_site == trees->num_sites;
    return status;
}

static void close_trees(spoor_source *source)
{
    trees_reader *self = source->state;
    if (source->owns_trees) {
        spoor_trees_free(source->trees);
        free(source->trees);
    }
    spoor_tree_states_free(&self->states);
    free(self->nodes);
}

const spoor_input_format spoor_trees_input = {
    "a tree sequence", SPOOR_ZERO_IS_ANCESTRAL | SPOOR_REPEATS_POSITIONS,
    is_trees,          sizeof(trees_reader),
    open_trees,        read_trees,
    close_trees,
};
