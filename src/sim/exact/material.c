#include "sim/exact/material.h"

#include <stdlib.h>
#include <string.h>

/* Blocks hold at least four segments, which is one cache line. */
enum {
    LEAST_CLASS = 2
};

void spoor_store_reset(spoor_store *store, spoor_replicate *replicate, uint32_t full_weight)
{
    store->replicate = replicate;
    store->full_weight = full_weight;
    store->least_minor_count = replicate->scenario->least_minor_count;
    store->num_segments = 1 << LEAST_CLASS;
    store->num_clades = store->num_mutations = 0;
    memset(store->free_blocks, 0, sizeof(store->free_blocks));
}

void spoor_store_free(spoor_store *store)
{
    free(store->segments);
    free(store->clades);
    free(store->nodes);
    free(store->mutations);
}

/* Empty material with room for `count` segments; `first` is 0 if memory ran out. */
static inline spoor_material take_block(spoor_store *store, size_t count)
{
    const uint32_t size_class = 64 - __builtin_clzll((count - 1) | ((1 << LEAST_CLASS) - 1));
    const size_t end = store->num_segments + ((size_t) 1 << size_class);
    uint32_t first = size_class < 32 ? store->free_blocks[size_class] : 0;
    if (first != 0) {
        store->free_blocks[size_class] = store->segments[first].left;
    } else if (end <= UINT32_MAX && SPOOR_RESERVE(store->segments, store->segment_capacity, end)) {
        first = store->num_segments;
        store->num_segments = end;
    } else {
        store->replicate->failed = true;
    }
    return (spoor_material){first, 0, size_class};
}

static void give_block(spoor_store *store, spoor_material material)
{
    if (material.first != 0) {
        store->segments[material.first].left = store->free_blocks[material.size_class];
        store->free_blocks[material.size_class] = material.first;
    }
}

static inline bool make_room(spoor_store *store, spoor_material *material, size_t count)
{
    if (material->first != 0 && count <= (size_t) 1 << material->size_class) {
        return true;
    }
    spoor_material moved = take_block(store, count);
    if (moved.first == 0) {
        return false;
    }
    moved.count = material->count;
    memcpy(store->segments + moved.first, store->segments + material->first,
           moved.count * sizeof(spoor_ancestral_segment));
    give_block(store, *material);
    *material = moved;
    return true;
}

static bool reserve_clades(spoor_store *store, size_t extra)
{
    const size_t count = store->num_clades + extra;
    const bool reserved = count <= UINT32_MAX &&
                          SPOOR_RESERVE(store->clades, store->clade_capacity, count) &&
                          (store->replicate->trees == NULL ||
                           SPOOR_RESERVE(store->nodes, store->node_capacity, count));
    store->replicate->failed |= !reserved;
    return reserved;
}

uint32_t spoor_store_add_start(spoor_store *store, double time, int32_t node)
{
    if (!reserve_clades(store, 1)) {
        return 0;
    }
    store->clades[store->num_clades] = (spoor_clade){.time = time};
    if (store->replicate->trees != NULL) {
        store->nodes[store->num_clades] = node;
    }
    return store->num_clades++;
}

static bool continues(const spoor_ancestral_segment *before, const spoor_ancestral_segment *after)
{
    return (before->right == after->left) & (before->clade == after->clade) &
           (before->weight == after->weight);
}

void spoor_material_append(spoor_store *store, spoor_material *material,
                           spoor_ancestral_segment segment)
{
    const size_t end = material->first + material->count;
    if (material->count > 0 && continues(&store->segments[end - 1], &segment)) {
        store->segments[end - 1].right = segment.right;
    } else if (make_room(store, material, material->count + 1)) {
        store->segments[material->first + material->count++] = segment;
    }
}

/* The index of the first segment that reaches beyond `base`, or the count. */
static inline uint32_t find_segment(const spoor_ancestral_segment *segments, uint32_t count,
                                    uint32_t base)
{
    uint32_t first = 0;
    while (count > 1) {
        const uint32_t half = count / 2;
        first += segments[first + half - 1].right <= base ? half : 0;
        count -= half;
    }
    return first + (count == 1 && segments[first].right <= base);
}

bool spoor_material_holds(const spoor_store *store, spoor_material material, double base)
{
    if (base < 0 || base >= UINT32_MAX) {
        return false;
    }
    const spoor_ancestral_segment *segments = store->segments + material.first;
    const uint32_t index = find_segment(segments, material.count, (uint32_t) base);
    return index < material.count && segments[index].left <= base;
}

spoor_material spoor_material_split(spoor_store *store, spoor_material *material, uint32_t base)
{
    const uint32_t index = find_segment(store->segments + material->first, material->count, base);
    const uint32_t count = material->count - index;
    spoor_material rest = count == 0 ? (spoor_material){0} : take_block(store, count);
    if (rest.first == 0) {
        return (spoor_material){0};
    }
    spoor_ancestral_segment *cut = store->segments + material->first + index;
    memcpy(store->segments + rest.first, cut, count * sizeof(spoor_ancestral_segment));
    store->segments[rest.first].left = SPOOR_MAX(cut->left, base);
    rest.count = count;
    material->count = index + (cut->left < base);
    cut->right = base;
    return rest;
}

/* All of `second` lies to the right of `first`. */
static spoor_material concatenate(spoor_store *store, spoor_material first, spoor_material second)
{
    if (make_room(store, &first, first.count + second.count)) {
        spoor_ancestral_segment *last = store->segments + first.first + first.count - 1;
        const spoor_ancestral_segment *next = store->segments + second.first;
        const uint32_t joined = continues(last, next);
        last->right = joined ? next->right : last->right;
        memcpy(last + 1, next + joined, (second.count - joined) * sizeof(spoor_ancestral_segment));
        first.count += second.count - joined;
        give_block(store, second);
    }
    return first;
}

/* One coalescence, as its overlaps are met from left to right. */
typedef struct {
    spoor_store *store;
    double time;
    int32_t node;         /* Made at the first overlap. */
    size_t last_edges[2]; /* For each child, one past the edge that it may continue. */
} meeting;

__attribute__((noinline)) static void add_mutations(spoor_store *store,
                                                    const spoor_ancestral_segment *segment,
                                                    uint32_t right, double area_before)
{
    spoor_mutation_clock *clock = &store->replicate->clock;
    const double length = right - segment->left;
    for (; clock->next < clock->covered; spoor_clock_advance(clock)) {
        if (!SPOOR_RESERVE(store->mutations, store->mutation_capacity, store->num_mutations + 1)) {
            store->replicate->failed = true;
            return;
        }
        store->mutations[store->num_mutations++] = (spoor_clade_mutation){
            segment->left + length * spoor_random_uniform(&clock->random),
            store->clades[segment->clade].time + (clock->next - area_before) / length,
            segment->clade, right};
    }
}

/* The branch above a segment ends here, up to `right`. */
static inline void end_branch(const meeting *event, const spoor_ancestral_segment *segment,
                              uint32_t right)
{
    spoor_store *store = event->store;
    spoor_mutation_clock *clock = &store->replicate->clock;
    const double before = clock->covered;
    if (SPOOR_MIN(segment->weight, store->full_weight - segment->weight) <
        store->least_minor_count) {
        return;
    }
    clock->covered += (right - segment->left) * (event->time - store->clades[segment->clade].time);
    if (clock->next < clock->covered) {
        add_mutations(store, segment, right, before);
    }
}

static void add_edges(meeting *event, const spoor_ancestral_segment *const children[2],
                      uint32_t right)
{
    spoor_trees *trees = event->store->replicate->trees;
    if (event->node == SPOOR_NONE) {
        event->node = spoor_trees_add_node(trees, event->time);
    }
    for (int side = 0; side < 2 && !trees->failed; side++) {
        const int32_t child = event->store->nodes[children[side]->clade];
        spoor_edge *last =
            event->last_edges[side] ? &trees->edges[event->last_edges[side] - 1] : NULL;
        if (last != NULL && last->child == child && last->right == children[side]->left) {
            last->right = right;
        } else {
            spoor_trees_add_edge(trees,
                                 (spoor_edge){children[side]->left, right, event->node, child});
            event->last_edges[side] = trees->num_edges;
        }
    }
}

/* Two segments that start together overlap up to `right`. Returns the new end of the output. */
static inline spoor_ancestral_segment *join(meeting *event, const spoor_ancestral_segment *a,
                                            const spoor_ancestral_segment *b, uint32_t right,
                                            spoor_ancestral_segment *out)
{
    spoor_store *store = event->store;
    end_branch(event, a, right);
    end_branch(event, b, right);
    const uint32_t clade = store->num_clades;
    const uint32_t weight = a->weight + b->weight;
    if (store->replicate->trees != NULL) {
        add_edges(event, (const spoor_ancestral_segment *[]){a, b}, right);
        store->nodes[clade] = event->node;
    }
    /* Written in any case, and kept unless the stretch has found its common ancestor. */
    const bool goes_on = weight != store->full_weight;
    store->clades[clade] = (spoor_clade){{a->clade, b->clade}, event->time};
    store->num_clades += goes_on;
    *out = (spoor_ancestral_segment){a->left, right, clade, weight};
    return out + goes_on;
}

static spoor_material interleave(spoor_store *store, spoor_material first, spoor_material second,
                                 double time)
{
    const size_t count = (size_t) first.count + second.count;
    spoor_material merged = take_block(store, 2 * count - 1);
    if (merged.first == 0 || !reserve_clades(store, count)) {
        return first;
    }
    meeting event = {store, time, SPOOR_NONE};
    spoor_ancestral_segment *out = store->segments + merged.first;
    spoor_ancestral_segment *a = store->segments + first.first;
    spoor_ancestral_segment *b = store->segments + second.first;
    const spoor_ancestral_segment *a_end = a + first.count;
    const spoor_ancestral_segment *b_end = b + second.count;
    while (a < a_end && b < b_end) {
        uint32_t right = 0;
        if (a->left == b->left) {
            right = SPOOR_MIN(a->right, b->right);
            out = join(&event, a, b, right, out);
        } else {
            const spoor_ancestral_segment *ahead = a->left < b->left ? a : b;
            right = SPOOR_MIN(ahead->right, SPOOR_MAX(a->left, b->left));
            *out++ = (spoor_ancestral_segment){ahead->left, right, ahead->clade, ahead->weight};
        }
        a->left = SPOOR_MAX(a->left, right);
        b->left = SPOOR_MAX(b->left, right);
        a += a->right == right;
        b += b->right == right;
    }
    const size_t rest = (a_end - a) + (b_end - b);
    memcpy(out, a < a_end ? a : b, rest * sizeof(spoor_ancestral_segment));
    merged.count = out + rest - (store->segments + merged.first);
    give_block(store, first);
    give_block(store, second);
    return merged;
}

spoor_material spoor_material_merge(spoor_store *store, spoor_material first, spoor_material second,
                                    double time)
{
    spoor_material merged;
    if (first.count == 0 || second.count == 0) {
        give_block(store, first.count == 0 ? first : second);
        merged = first.count == 0 ? second : first;
    } else if (spoor_material_right(store, first) <= spoor_material_left(store, second)) {
        merged = concatenate(store, first, second);
    } else if (spoor_material_right(store, second) <= spoor_material_left(store, first)) {
        merged = concatenate(store, second, first);
    } else {
        merged = interleave(store, first, second, time);
    }
    if (merged.count == 0) {
        give_block(store, merged);
        merged.first = 0;
    }
    return merged;
}

void spoor_material_migrate(const spoor_store *store, spoor_material material,
                            spoor_crossing crossing, size_t num_haplotypes)
{
    spoor_migrants *migrants = store->replicate->migrants;
    migrants->failed |= !SPOOR_RESERVE(migrants->stack, migrants->stack_capacity, num_haplotypes);
    for (uint32_t index = 0; !migrants->failed && index < material.count; index++) {
        const spoor_ancestral_segment *segment = &store->segments[material.first + index];
        migrants->stack[0] = segment->clade;
        for (size_t depth = 1; depth > 0;) {
            const uint32_t clade = migrants->stack[--depth];
            if (clade < num_haplotypes) {
                spoor_migrants_add(migrants, (spoor_migrant_tract){clade, segment->left,
                                                                   segment->right, crossing});
            } else {
                migrants->stack[depth++] = store->clades[clade].parts[0];
                migrants->stack[depth++] = store->clades[clade].parts[1];
            }
        }
    }
}
