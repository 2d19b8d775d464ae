#include "arg/painting.h"

#include <stdlib.h>

#include "base/numeric.h"
#include "base/statistics.h"
#include "trees/tip_counts.h"

typedef struct {
    uint32_t target;
    float time;
} drawn_join;

typedef struct {
    const spoor_painting *painting;
    const spoor_partial_arg *partial_arg;
    size_t first_position, num_positions, num_queries, num_draws;
    drawn_join *drawn; /* By position, then query, then draw. */
    double *times;     /* Room for the draws, as has `targets`. */
    int64_t *targets;
} painter;

static size_t column_at(const painter *self, size_t position)
{
    return self->painting->column_of[self->first_position + position] -
           self->painting->chunk.first_column;
}

static drawn_join *draws_at(const painter *self, size_t position, size_t query)
{
    return self->drawn + (position * self->num_queries + query) * self->num_draws;
}

/* Reads the paths of one traceback, from left to right. */
typedef struct {
    const spoor_partial_arg *partial_arg;
    spoor_random *random;
    double age;
    size_t count;
    const spoor_path_segment *segments[SPOOR_MOST_TRACED];
} path_reader;

static path_reader start_reading(const painter *self, const spoor_threader *threader, uint32_t rank,
                                 size_t count, spoor_random *random)
{
    path_reader reader = {self->partial_arg, random, spoor_age_of(&self->partial_arg->strip, rank),
                          count};
    for (size_t path = 0; path < count; path++) {
        reader.segments[path] = &threader->paths[path].segments[threader->paths[path].count - 1];
    }
    return reader;
}

static void read_joins(path_reader *reader, size_t column, drawn_join *joins_out)
{
    const spoor_partial_arg *partial_arg = reader->partial_arg;
    const uint32_t step = partial_arg->strip.step_of_column[column];
    uint32_t target = UINT32_MAX;
    double start = 0, end = 0;
    for (size_t path = 0; path < reader->count; path++) {
        const spoor_path_segment **segment = &reader->segments[path];
        while ((*segment)->end_step <= step) {
            --*segment;
        }
        if ((*segment)->target != target) {
            target = (*segment)->target;
            start = SPOOR_MAX(reader->age, spoor_age_of(&partial_arg->strip, target));
            end = spoor_piece_at(&partial_arg->lineages[target], step)->time;
        }
        const double *edge = &partial_arg->levels->edge[(*segment)->level];
        const double low = SPOOR_MAX(edge[0], start);
        const double share = 0.01 + 0.98 * spoor_random_uniform(reader->random);
        joins_out[path] =
            (drawn_join){target, (float) (low + share * (SPOOR_MIN(edge[1], end) - low))};
    }
}

/* Those of one query in the chunk's core. */
static spoor_query_variants own_variants(const painter *self, size_t query)
{
    const spoor_query_variants *all = self->painting->plan->own;
    if (all == NULL || all->count == 0) {
        return (spoor_query_variants){0};
    }
    const spoor_chunk chunk = self->painting->chunk;
    const size_t columns[] = {chunk.core_first, chunk.core_end};
    size_t ends[2];
    for (size_t side = 0; side < 2; side++) {
        ends[side] =
            SPOOR_BISECT(at, 0, all->count,
                         all->items[at].query < query || (all->items[at].query == query &&
                                                          all->items[at].column < columns[side]));
    }
    return (spoor_query_variants){all->items + ends[0], ends[1] - ends[0]};
}

/* Make the draws from `first` on that one traceback gives. `ends` is by variant, then draw. */
static void draw_paths(const painter *self, spoor_threader *threader, size_t query, size_t first,
                       spoor_query_variants own, double *ends)
{
    const uint32_t rank = self->partial_arg->num_threaded + (uint32_t) query;
    const size_t count = SPOOR_MIN(self->num_draws - first, SPOOR_MOST_TRACED);
    SPOOR_KERNEL(spoor_thread_back)(threader, self->partial_arg, rank, count);
    path_reader reader = start_reading(self, threader, rank, count, &threader->random);
    for (size_t position = 0; position < self->num_positions; position++) {
        read_joins(&reader, column_at(self, position), draws_at(self, position, query) + first);
    }
    /* A copy of the stream, so that asking for ages changes nothing else. */
    spoor_random random = threader->random;
    reader = start_reading(self, threader, rank, count, &random);
    for (size_t index = 0; index < own.count; index++) {
        drawn_join joins[SPOOR_MOST_TRACED];
        read_joins(&reader, own.items[index].column - self->painting->chunk.first_column, joins);
        for (size_t path = 0; path < count; path++) {
            ends[index * self->num_draws + first + path] = joins[path].time;
        }
    }
}

static int draw_query(const painter *self, spoor_threader *threader, size_t query,
                      spoor_error *error)
{
    const spoor_partial_arg *partial_arg = self->partial_arg;
    const uint32_t rank = partial_arg->num_threaded + (uint32_t) query;
    const spoor_query_variants own = own_variants(self, query);
    double *ends = calloc(own.count + 1, self->num_draws * sizeof(*ends));
    if (ends == NULL) {
        return spoor_no_memory(error);
    }
    SPOOR_KERNEL(spoor_thread_forward)(threader, partial_arg, rank);
    for (size_t first = 0; first < self->num_draws; first += SPOOR_MOST_TRACED) {
        draw_paths(self, threader, query, first, own, ends);
    }
    for (size_t index = 0; index < own.count; index++) {
        spoor_age_own_variant(spoor_age_of(&partial_arg->strip, rank),
                              ends + index * self->num_draws, self->num_draws, &own.items[index]);
    }
    free(ends);
    return SPOOR_OK;
}

static spoor_query_join summarise(const painter *self, const drawn_join *draws)
{
    const size_t count = self->num_draws;
    double log_sum = 0;
    for (size_t draw = 0; draw < count; draw++) {
        self->times[draw] = draws[draw].time;
        self->targets[draw] = draws[draw].target;
        log_sum += log(self->times[draw]);
    }
    spoor_sort_reals(self->times, count);
    spoor_sort_integers(self->targets, count);
    size_t commonest = 0;
    for (size_t first = 0, end = 0, most = 0; first < count; first = end) {
        while (end < count && self->targets[end] == self->targets[first]) {
            end++;
        }
        commonest = end - first > most ? first : commonest;
        most = SPOOR_MAX(most, end - first);
    }
    return (spoor_query_join){
        (float) exp(log_sum / (double) count), (float) spoor_quantile(self->times, count, 0.05),
        (float) spoor_quantile(self->times, count, 0.95), (uint32_t) self->targets[commonest]};
}

static void add_ancestry(const painter *self, const spoor_tip_counts *tips, drawn_join join,
                         float *shares)
{
    const spoor_tree_links *links = tips->walk.links;
    int32_t node = (int32_t) join.target;
    while (links[node].parent != SPOOR_NONE &&
           tips->walk.trees->nodes[links[node].parent].time < join.time) {
        node = links[node].parent;
    }
    const uint32_t *below = spoor_tips_below(tips, node);
    uint32_t total = 0;
    for (size_t group = 0; group < tips->num_groups; group++) {
        total += below[group];
    }
    for (size_t group = 0; total > 0 && group < tips->num_groups; group++) {
        shares[group] += (float) below[group] / (float) total / (float) self->num_draws;
    }
}

static int sum_up(const painter *self, spoor_error *error)
{
    const spoor_query_plan *plan = self->painting->plan;
    const spoor_trees *given = self->painting->given;
    const size_t num_groups = given->populations.count;
    spoor_tip_counts tips;
    const int status = spoor_tip_counts_start(&tips, self->painting->part, num_groups, error);
    for (size_t sample = 0; status == SPOOR_OK && sample < given->num_samples; sample++) {
        const int32_t population = given->nodes[given->samples[sample]].population;
        if (population != SPOOR_NONE) {
            spoor_tip_counts_add_sample(&tips, (int32_t) sample, (size_t) population);
        }
    }
    for (size_t position = 0; status == SPOOR_OK && position < self->num_positions; position++) {
        spoor_tip_counts_seek(&tips, (double) column_at(self, position));
        for (size_t query = 0; query < self->num_queries; query++) {
            const size_t row = query * plan->num_positions + self->first_position + position;
            const drawn_join *draws = draws_at(self, position, query);
            plan->joins[row] = summarise(self, draws);
            for (size_t draw = 0; draw < self->num_draws; draw++) {
                add_ancestry(self, &tips, draws[draw], plan->ancestry + row * num_groups);
            }
        }
    }
    spoor_tip_counts_free(&tips);
    return status;
}

int spoor_paint_queries(const spoor_painting *painting, spoor_threader *threader,
                        const spoor_partial_arg *partial_arg, spoor_error *error)
{
    painter self = {painting, partial_arg, .num_draws = painting->plan->num_draws,
                    .num_queries = partial_arg->strip.num_ranks - partial_arg->num_threaded};
    for (size_t position = 0; position < painting->plan->num_positions; position++) {
        self.first_position += painting->column_of[position] < painting->chunk.core_first;
        self.num_positions += painting->column_of[position] < painting->chunk.core_end;
    }
    self.num_positions -= self.first_position;
    if (self.num_positions == 0 && painting->plan->own == NULL) {
        return SPOOR_OK;
    }
    spoor_arena arena = {0};
    self.drawn =
        SPOOR_NEW(&arena, drawn_join, self.num_positions * self.num_queries * self.num_draws);
    self.times = SPOOR_NEW(&arena, double, self.num_draws);
    self.targets = SPOOR_NEW(&arena, int64_t, self.num_draws);
    int status = arena.failed ? spoor_no_memory(error) : SPOOR_OK;
    for (size_t query = 0; status == SPOOR_OK && query < self.num_queries; query++) {
        status = draw_query(&self, threader, query, error);
    }
    status = status == SPOOR_OK ? sum_up(&self, error) : status;
    spoor_arena_free(&arena);
    return status;
}
