/* Turning a path into pieces of a lineage, with exact times and with its mutations. */
#include "arg/thread.h"

#include "base/numeric.h"

typedef struct {
    double low, high;
} interval;

typedef struct {
    spoor_threader *threader;
    spoor_partial_arg *partial_arg;
    uint32_t query, target;
    double age;
    uint32_t path;
} joining;

static size_t most_routes(const spoor_partial_arg *partial_arg)
{
    const spoor_strip *strip = &partial_arg->strip;
    size_t most = 1;
    for (uint32_t rank = partial_arg->num_threaded;
         partial_arg->num_demes > 1 && rank < strip->num_ranks; rank++) {
        spoor_routes routes;
        spoor_routes_of(partial_arg->levels, strip->variants, strip->order[rank], &routes);
        most = SPOOR_MAX(most, routes.count);
    }
    return most;
}

spoor_threader spoor_threader_for(spoor_partial_arg *partial_arg, spoor_thread_model model,
                                  size_t num_paths, spoor_random random)
{
    const spoor_strip *strip = &partial_arg->strip;
    spoor_arena *arena = &partial_arg->arena;
    spoor_threader threader = {.model = model, .random = random};
    if (partial_arg->failed) {
        return threader;
    }
    threader.relatives = spoor_relatives_index(strip, arena);
    const size_t num_traces = strip->num_steps * most_routes(partial_arg);
    threader.traces = SPOOR_NEW(arena, spoor_trace, num_traces);
    threader.masses = num_paths > 1 ? SPOOR_NEW(arena, spoor_masses, num_traces) : NULL;
    threader.candidates = SPOOR_NEW(arena, spoor_candidates, strip->num_blocks);
    threader.noise = SPOOR_NEW(arena, float, SPOOR_NOISE_VALUES + SPOOR_MOST_CANDIDATES);
    for (size_t path = 0; path < SPOOR_MIN(num_paths, SPOOR_MOST_TRACED); path++) {
        threader.paths[path].segments = SPOOR_NEW(arena, spoor_path_segment, strip->num_steps);
    }
    partial_arg->failed = arena->failed;
    for (size_t index = 0; index < SPOOR_NOISE_VALUES + SPOOR_MOST_CANDIDATES && !arena->failed;
         index++) {
        threader.noise[index] =
            model.sampled ? (float) (1 / (spoor_random_exponential(&threader.random) + 1e-9)) : 1;
    }
    return threader;
}

static interval overlap(interval first, interval second)
{
    return (interval){SPOOR_MAX(first.low, second.low), SPOOR_MIN(first.high, second.high)};
}

/* Wide enough that times drawn within it stay distinct. */
static bool has_room(interval times)
{
    return times.high - times.low > 1e-7 * times.low;
}

/* The times at which the target can have the query's allele at a column whose change it owns. */
static interval times_that_match(const joining *self, size_t column)
{
    const spoor_strip *strip = &self->partial_arg->strip;
    const uint64_t *words = &strip->alleles[spoor_word_of(strip, column / SPOOR_BLOCK, 0)];
    const spoor_change *change = spoor_change_on(self->partial_arg, column, self->target);
    return (words[self->query] ^ words[self->target]) >> column % SPOOR_BLOCK & 1
               ? (interval){change->low, INFINITY}
               : (interval){0, change->high};
}

/* The times of `level` that suit one step, at which the target lives until `end`. */
static interval times_at_step(const joining *self, size_t step, interval level, double end)
{
    const spoor_strip *strip = &self->partial_arg->strip;
    const size_t block = strip->steps[step].first_column / SPOOR_BLOCK;
    const interval alive = {fmax(self->age, spoor_age_of(strip, self->target)), end};
    interval times = overlap(level, alive);
    uint64_t owned = self->partial_arg->owned[spoor_word_of(strip, block, self->target)] &
                     strip->steps[step].columns & spoor_called_in(strip, block, self->query);
    for (; owned != 0; owned &= owned - 1) {
        const interval matching =
            times_that_match(self, block * SPOOR_BLOCK + __builtin_ctzll(owned));
        if (has_room(overlap(times, matching))) {
            times = overlap(times, matching);
        } else if (step == strip->focal_step && has_room(overlap(alive, matching))) {
            times = overlap(alive, matching);
            times.high = fmin(times.high, 2 * fmax(times.low, level.high));
        }
    }
    return times;
}

/* Settle a column whose change lies on the target: the join falls below or above it, which a
 * missing call leaves open. Returns whether the target's allele at the join differs from that of
 * its sample. */
static bool pass_changes(const joining *self, size_t column, double time, bool uncalled,
                         bool differs)
{
    const spoor_strip *strip = &self->partial_arg->strip;
    bool flipped = false;
    for (int32_t index = self->partial_arg->first_change[column]; index != SPOOR_NONE;
         index = self->partial_arg->changes[index].next) {
        spoor_change *change = &self->partial_arg->changes[index];
        if (change->rank != self->target || time >= change->high || time <= change->low) {
            flipped ^= change->rank == self->target && time >= change->high;
            continue;
        }
        const bool is_above =
            uncalled ? time > (change->low + change->high) / 2 : differs != flipped;
        flipped ^= is_above;
        if (!uncalled || strip->step_of_column[column] == strip->focal_step) {
            *(is_above ? &change->high : &change->low) = time;
        }
    }
    return flipped;
}

/* The query differs from the lineage that it joins. Above the root, either may have mutated. */
static void add_mutation(const joining *self, size_t column, double time, bool query_is_derived)
{
    spoor_partial_arg *partial_arg = self->partial_arg;
    const double root = partial_arg->root[partial_arg->strip.step_of_column[column]];
    spoor_change change = {self->age, time, self->query};
    if (time > root && self->target == 0 && partial_arg->first_change[column] == SPOOR_NONE) {
        const double as_given = spoor_strip_column(&partial_arg->strip, column)->chance_as_given;
        const double query_is_new = query_is_derived ? as_given : 1 - as_given;
        if ((1 - query_is_new) * (time - root) > query_is_new * (time - self->age)) {
            change = (spoor_change){root, time, 0};
        }
    }
    spoor_partial_arg_add_change(partial_arg, column, change);
}

static void settle_block(const joining *self, size_t block, uint64_t columns, double time)
{
    const spoor_strip *strip = &self->partial_arg->strip;
    uint64_t *query = &strip->alleles[spoor_word_of(strip, block, self->query)];
    uint64_t at_join = strip->alleles[spoor_word_of(strip, block, self->target)];
    const uint64_t differing = *query ^ at_join;
    const uint64_t uncalled = ~spoor_called_in(strip, block, self->query) & columns;
    uint64_t owned = self->partial_arg->owned[spoor_word_of(strip, block, self->target)] & columns;
    for (; owned != 0; owned &= owned - 1) {
        const int bit = __builtin_ctzll(owned);
        at_join ^= (uint64_t) pass_changes(self, block * SPOOR_BLOCK + bit, time,
                                           uncalled >> bit & 1, differing >> bit & 1)
                   << bit;
    }
    *query = (*query & ~uncalled) | (at_join & uncalled);
    for (uint64_t mutated = (*query ^ at_join) & columns; mutated != 0; mutated &= mutated - 1) {
        const int bit = __builtin_ctzll(mutated);
        add_mutation(self, block * SPOOR_BLOCK + bit, time, *query >> bit & 1);
    }
}

static void add_piece(const joining *self, size_t first_step, size_t end_step, interval times)
{
    spoor_partial_arg *partial_arg = self->partial_arg;
    /* The best time is the middle, moved a little so that no two are equal. */
    const double spread = self->threader->model.sampled ? 0.98 : 0.2;
    const double share = 0.5 + spread * (spoor_random_uniform(&self->threader->random) - 0.5);
    const double time = times.low + share * (times.high - times.low);
    spoor_partial_arg_add_piece(partial_arg, self->query,
                                (spoor_lineage_piece){(uint32_t) first_step, (int32_t) self->target,
                                                      (int32_t) partial_arg->num_nodes++,
                                                      self->path, time});
    const size_t end = partial_arg->strip.steps[end_step].first_column;
    for (size_t column = partial_arg->strip.steps[first_step].first_column; column < end;) {
        const size_t block = column / SPOOR_BLOCK;
        const size_t block_end = SPOOR_MIN(end, (block + 1) * SPOOR_BLOCK);
        const uint64_t columns = spoor_last_word_mask(block_end) & UINT64_MAX
                                                                       << column % SPOOR_BLOCK;
        settle_block(self, block, columns, time);
        column = block_end;
    }
}

/* One piece for the segment, or more if no one time suits all of its steps. */
static void add_segment(const joining *self, spoor_path_segment segment)
{
    const spoor_partial_arg *partial_arg = self->partial_arg;
    const spoor_strip *strip = &partial_arg->strip;
    const double *edge = &partial_arg->levels->edge[segment.level];
    const interval level = {edge[0], edge[1]};
    const spoor_lineage_piece *end =
        spoor_piece_at(&partial_arg->lineages[self->target], segment.first_step);
    size_t first_step = segment.first_step;
    interval times = times_at_step(self, first_step, level, end->time);
    for (size_t step = first_step + 1; step < segment.end_step; step++) {
        const size_t block = strip->steps[step].first_column / SPOOR_BLOCK;
        const uint64_t owned = partial_arg->owned[spoor_word_of(strip, block, self->target)];
        if (step != end[1].first_step && (owned & strip->steps[step].columns) == 0 &&
            step - 1 != strip->focal_step) {
            continue;
        }
        end += step == end[1].first_step;
        const interval here = times_at_step(self, step, level, end->time);
        if (has_room(overlap(times, here))) {
            times = overlap(times, here);
        } else {
            add_piece(self, first_step, step, times);
            first_step = step;
            times = here;
        }
    }
    add_piece(self, first_step, segment.end_step, times);
}

/* Make the last path the lineage of the next rank. */
static void commit_path(spoor_threader *threader, spoor_partial_arg *partial_arg)
{
    const uint32_t query = partial_arg->num_threaded;
    joining self = {threader, partial_arg, query, .age = spoor_age_of(&partial_arg->strip, query)};
    for (size_t index = threader->paths->count; index-- > 0 && !partial_arg->failed;) {
        const spoor_path_segment *segment = &threader->paths->segments[index];
        self.target = segment->target;
        self.path = spoor_partial_arg_add_path(partial_arg, &segment->demes);
        add_segment(&self, *segment);
    }
    spoor_partial_arg_close_lineage(partial_arg);
}

void spoor_thread_all(spoor_threader *threader, spoor_partial_arg *partial_arg)
{
    if (partial_arg->num_threaded == 0 && !partial_arg->failed) {
        const spoor_strip *strip = &partial_arg->strip;
        spoor_routes_of(partial_arg->levels, strip->variants, strip->order[0], &threader->routes);
        const uint32_t path = spoor_partial_arg_add_path(partial_arg, &threader->routes.demes[0]);
        spoor_partial_arg_add_piece(
            partial_arg, 0, (spoor_lineage_piece){0, SPOOR_NONE, SPOOR_NONE, path, INFINITY});
        spoor_partial_arg_close_lineage(partial_arg);
    }
    while (partial_arg->num_threaded < partial_arg->strip.num_ranks && !partial_arg->failed) {
        SPOOR_KERNEL(spoor_thread_forward)(threader, partial_arg, partial_arg->num_threaded);
        SPOOR_KERNEL(spoor_thread_back)(threader, partial_arg, partial_arg->num_threaded, 1);
        commit_path(threader, partial_arg);
    }
}
