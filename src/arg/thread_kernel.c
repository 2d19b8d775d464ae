/* The forward pass. Where a broken branch lands depends on the level and route that it left, and
 * not on the lineage. So a step is one 16 x 16 product for each pair of routes, and a few vector
 * operations for each candidate and route. */
#include <string.h>

#include "arg/landings.h"

/* No factor of an emission is smaller, or larger than its reciprocal. */
#define LEAST_FACTOR 1e-10F
/* A candidate that holds this share of the mass stays for the next block. */
#define SHARE_KEPT 0.03F

enum {
    SLOT_BITS = 31
};

typedef int16_t short_lanes __attribute__((vector_size(SPOOR_VECTOR_BYTES / 2), may_alias));
typedef uint8_t byte_lanes
    __attribute__((vector_size(SPOOR_VECTOR_BYTES / 4), aligned(1), may_alias));

/* Something that happens to a candidate at a step. */
typedef struct {
    uint32_t new_pieces, emissions; /* Bits of candidates. */
} step_events;

typedef struct {
    branch branch;
    by_level forward[ROUTES][SPOOR_MOST_CANDIDATES];
    /* Of each level, in which the lineage lives in the route's deme. */
    by_level share[ROUTES][SPOOR_MOST_CANDIDATES];
    by_level emission[SPOOR_MOST_CANDIDATES]; /* 1, but where it owns or may hide a change. */
    by_level mass[ROUTES];                    /* Summed over candidates. */
    by_level pending; /* A factor that `forward` and `mass` have yet to be multiplied by. */

    const spoor_lineage_piece *piece[SPOOR_MOST_CANDIDATES];
    float age[SPOOR_MOST_CANDIDATES];
    uint64_t differing[SPOOR_MOST_CANDIDATES], mismatched[SPOOR_MOST_CANDIDATES];
    uint64_t owned[SPOOR_MOST_CANDIDATES];
    uint64_t hiding[SPOOR_MOST_CANDIDATES]; /* Novel columns at which its call is missing. */
    uint64_t novel;                         /* Columns at which the query is the first to differ. */
    float call_rate; /* The share of the query's mutations that would be seen. */
    step_events events[SPOOR_BLOCK];
    float penalty[SPOOR_BLOCK + 1]; /* By the number of mismatches. */
    float error_time;               /* The length of branch that mutates as often as a call errs. */

    spoor_threader *threader;
    const spoor_partial_arg *partial_arg;
    uint32_t query;
} pass;

static void start_pass(pass *self, spoor_threader *threader, const spoor_partial_arg *partial_arg,
                       uint32_t query)
{
    self->threader = threader;
    self->partial_arg = partial_arg;
    self->query = query;
    const spoor_levels *levels = partial_arg->levels;
    start_branch(&self->branch, threader, partial_arg, query);
    memset(self->mass, 0, sizeof(self->mass));
    EACH_PART
    {
        self->pending.part[part] = all(1);
    }
    const float mismatch = (float) threader->model.genotype_error;
    self->penalty[0] = 1;
    for (size_t count = 1; count <= SPOOR_BLOCK; count++) {
        self->penalty[count] = SPOOR_MAX(self->penalty[count - 1] * mismatch, LEAST_FACTOR);
    }
    self->error_time = (float) (mismatch * levels->edge[SPOOR_LEVELS]);
    for (size_t slot = 0; slot < SPOOR_MOST_CANDIDATES; slot++) {
        EACH_PART
        {
            self->emission[slot].part[part] = all(1);
        }
    }
}

/* Of the part of each level that is open to the query, the share in which a candidate lives. */
static inline spoor_floats share_alive(const pass *self, size_t slot, size_t part)
{
    const spoor_floats low = self->branch.low.part[part];
    const spoor_floats alive =
        smaller(all((float) self->piece[slot]->time), low + self->branch.width.part[part]) -
        larger(all(self->age[slot]), low);
    const spoor_floats share = alive * self->branch.inverse_width.part[part];
    return spoor_select_floats(share > LEAST_SHARE, share, all(0));
}

static inline spoor_ints demes_in(const spoor_deme_path *path, size_t part)
{
    return __builtin_convertvector(((const byte_lanes *) path->in)[part], spoor_ints);
}

BY_ROUTES void enter_piece(pass *self, size_t routes, size_t slot, const spoor_lineage_piece *piece)
{
    self->piece[slot] = piece;
    const spoor_partial_arg *partial_arg = self->partial_arg;
    EACH_PART
    {
        const spoor_floats alive = share_alive(self, slot, part);
        for (size_t route = 0; route < routes; route++) {
            spoor_ints lives = alive > 0;
            if (partial_arg->num_demes > 1) {
                lives &= demes_in(&partial_arg->paths[piece->path], part) ==
                         demes_in(&self->branch.routes->demes[route], part);
            }
            spoor_floats *forward = &self->forward[route][slot].part[part];
            self->share[route][slot].part[part] = spoor_select_floats(lives, alive, all(0));
            *forward = spoor_select_floats(lives, *forward, all(0));
        }
    }
}

/* The candidates that hold enough of the mass to be kept. */
BY_ROUTES uint32_t likely_candidates(const pass *self, size_t routes,
                                     const spoor_candidates *candidates)
{
    float enough = 0;
    for (size_t route = 0; route < routes; route++) {
        enough += SHARE_KEPT * total_of(&self->mass[route]);
    }
    uint32_t likely = 0;
    for (uint32_t slot = 0; slot < candidates->count; slot++) {
        float held = 0;
        for (size_t route = 0; route < routes; route++) {
            held += total_of(&self->forward[route][slot]);
        }
        likely |= (uint32_t) (held > enough) << slot;
    }
    return likely;
}

static void list_events(pass *self, size_t block, size_t slot)
{
    const spoor_strip *strip = &self->partial_arg->strip;
    const uint32_t first_step = strip->first_step[block];
    for (const spoor_lineage_piece *piece = self->piece[slot] + 1;
         piece->first_step < strip->first_step[block + 1]; piece++) {
        self->events[piece->first_step - first_step].new_pieces |= 1U << slot;
    }
    const uint32_t *step_of = &strip->step_of_column[block * SPOOR_BLOCK];
    for (uint64_t bits = self->owned[slot] | self->hiding[slot]; bits != 0; bits &= bits - 1) {
        self->events[step_of[__builtin_ctzll(bits)] - first_step].emissions |= 1U << slot;
    }
}

/* Clear each run of eight bits or more. A scattered missing call may be either allele. But along a
 * run, a lineage is only what its place implies: it would otherwise match, and gather, everyone. */
static inline uint64_t without_runs(uint64_t bits)
{
    uint64_t runs = bits;
    for (int shift = 1; shift < 8; shift *= 2) {
        runs &= runs >> shift;
    }
    for (int shift = 1; shift < 8; shift *= 2) {
        runs |= runs << shift;
    }
    return bits & ~runs;
}

BY_ROUTES void enter_block(pass *self, size_t routes, size_t block)
{
    static const spoor_candidates none;
    const spoor_partial_arg *partial_arg = self->partial_arg;
    const spoor_strip *strip = &partial_arg->strip;
    spoor_candidates *candidates = &self->threader->candidates[block];
    const spoor_candidates *last = block == 0 ? &none : candidates - 1;
    SPOOR_KERNEL(spoor_relatives_choose)
    (&self->threader->relatives, partial_arg, self->query, block, last,
     likely_candidates(self, routes, last), candidates);
    by_level carried[ROUTES][SPOOR_MOST_CANDIDATES + 1];
    for (size_t route = 0; route < routes; route++) {
        memcpy(carried[route], self->forward[route], sizeof(self->forward[route]));
        carried[route][SPOOR_MOST_CANDIDATES] = (by_level){0};
    }
    const spoor_lineage_piece *last_pieces[SPOOR_MOST_CANDIDATES];
    memcpy(last_pieces, self->piece, sizeof(self->piece));
    memset(self->events, 0, sizeof(self->events));

    const uint32_t first_step = strip->first_step[block];
    const size_t row = spoor_word_of(strip, block, 0);
    const uint64_t query = strip->alleles[row + self->query];
    const uint64_t called = spoor_called_in(strip, block, self->query);
    const size_t num_columns = SPOOR_MIN(SPOOR_BLOCK, strip->num_columns - block * SPOOR_BLOCK);
    self->call_rate = 1 - (float) __builtin_popcountll(~called) / (float) num_columns;
    self->novel = (query ^ strip->alleles[row]) & called & ~partial_arg->changed[block];
    for (size_t slot = 0; slot < candidates->count; slot++) {
        const uint32_t rank = candidates->ranks[slot];
        const size_t last_slot = spoor_slot_of(last, rank);
        for (size_t route = 0; route < routes; route++) {
            self->forward[route][slot] = carried[route][last_slot];
        }
        self->age[slot] = (float) spoor_age_of(strip, rank);
        self->owned[slot] = partial_arg->owned[row + rank] & called;
        const uint64_t doubtful = without_runs(~spoor_called_in(strip, block, rank));
        self->hiding[slot] = self->novel & doubtful;
        self->differing[slot] = query ^ strip->alleles[row + rank];
        /* An imputed allele is no evidence against a lineage, but where a clade is promised. */
        self->mismatched[slot] = self->differing[slot] & called & partial_arg->changed[block] &
                                 ~self->owned[slot] & (~doubtful | spoor_focal_in(strip, block));
        const spoor_lineage_piece *piece =
            last_slot < SPOOR_MOST_CANDIDATES
                ? last_pieces[last_slot]
                : spoor_piece_at(&partial_arg->lineages[rank], first_step);
        enter_piece(self, routes, slot, piece + (piece[1].first_step == first_step));
        list_events(self, block, slot);
    }
}

/* The chance that a candidate has the query's allele, at a time spread evenly over its share of
 * each level, when its change is spread evenly over a stretch of time. */
static inline void weigh_change(pass *self, size_t slot, const spoor_change *change, bool differs,
                                float floor)
{
    const spoor_floats low = all((float) change->low);
    const spoor_floats high = all((float) change->high);
    const float slope = 1 / SPOOR_MAX((float) (change->high - change->low), 1e-6F);
    EACH_PART
    {
        const spoor_floats start = larger(self->branch.low.part[part], all(self->age[slot]));
        const spoor_floats span = share_alive(self, slot, part) * self->branch.width.part[part];
        const spoor_floats end = start + span;
        const spoor_floats first = smaller(larger(start, low), high);
        const spoor_floats last = smaller(larger(end, low), high);
        const spoor_floats middle = (first + last) * 0.5F;
        const spoor_floats matching = differs ? (last - first) * (middle - low) * slope +
                                                    larger(end - larger(start, high), all(0))
                                              : (last - first) * (high - middle) * slope +
                                                    larger(smaller(end, low) - start, all(0));
        const spoor_floats emission =
            self->emission[slot].part[part] * (matching / larger(span, all(1e-6F)) + floor);
        self->emission[slot].part[part] = larger(emission, all(LEAST_FACTOR));
    }
}

/* An allele that seems new may be on the lineage of a missing call, and then it says nothing of
 * the length of the query's own branch. */
static inline void weigh_hiding(pass *self, size_t slot, size_t step)
{
    const float end = fminf((float) self->piece[slot]->time, self->partial_arg->root[step]);
    EACH_PART
    {
        const spoor_floats gain = 1 + end * self->branch.inverse_length.part[part];
        self->emission[slot].part[part] =
            smaller(self->emission[slot].part[part] * gain, all(1 / LEAST_FACTOR));
    }
}

BY_ROUTES void apply_events(pass *self, size_t routes, size_t block, size_t step,
                            step_events events)
{
    const spoor_partial_arg *partial_arg = self->partial_arg;
    for (uint32_t slots = events.new_pieces; slots != 0; slots &= slots - 1) {
        const size_t slot = (size_t) __builtin_ctz(slots);
        enter_piece(self, routes, slot, self->piece[slot] + 1);
    }
    const float floor = step == partial_arg->strip.focal_step ? 0 : self->penalty[1];
    for (uint32_t slots = events.emissions; slots != 0; slots &= slots - 1) {
        const size_t slot = (size_t) __builtin_ctz(slots);
        const uint32_t rank = self->threader->candidates[block].ranks[slot];
        uint64_t owned = self->owned[slot] & partial_arg->strip.steps[step].columns;
        for (; owned != 0; owned &= owned - 1) {
            const int bit = __builtin_ctzll(owned);
            weigh_change(self, slot, spoor_change_on(partial_arg, block * SPOOR_BLOCK + bit, rank),
                         self->differing[slot] >> bit & 1, floor);
        }
        uint64_t hiding = self->hiding[slot] & partial_arg->strip.steps[step].columns;
        for (; hiding != 0; hiding &= hiding - 1) {
            weigh_hiding(self, slot, step);
        }
    }
}

/* The part of a step's emission that is the same for all candidates: no mutation on the new
 * branches, but for those that the query is the first to show. */
static inline by_level common_emission(const pass *self, size_t block, size_t step)
{
    const spoor_strip *strip = &self->partial_arg->strip;
    const spoor_strip_step *here = &strip->steps[step];
    by_level stem, emission;
    EACH_PART
    {
        stem.part[part] =
            larger(self->branch.time.part[part] - self->partial_arg->root[step], all(0));
        emission.part[part] = 1 / (1 + growth(here->mutation * self->call_rate *
                                              (self->branch.length.part[part] + stem.part[part])));
    }
    for (uint64_t novel = self->novel & here->columns; novel != 0; novel &= novel - 1) {
        const int bit = __builtin_ctzll(novel);
        const float as_given =
            spoor_strip_column(strip, block * SPOOR_BLOCK + bit)->chance_as_given;
        const bool derived = strip->alleles[spoor_word_of(strip, block, self->query)] >> bit & 1;
        const float query_is_new = derived ? as_given : 1 - as_given;
        const float scale = 1 / self->branch.time.at[SPOOR_LEVELS / 2];
        EACH_PART
        {
            const spoor_floats exposed = query_is_new * self->branch.length.part[part] +
                                         (1 - query_is_new) * stem.part[part] + self->error_time;
            emission.part[part] =
                smaller(larger(emission.part[part] * exposed * scale, all(LEAST_FACTOR)),
                        all(1 / LEAST_FACTOR));
        }
    }
    return emission;
}

/* Update every candidate on a route, given what stays of its own mass and what arrives from all. */
static inline void update(pass *self, size_t route, size_t count, size_t step, spoor_trace *trace,
                          const by_level *staying, const by_level *arriving)
{
    static const float no_mismatch[] = {1, LEAST_FACTOR * LEAST_FACTOR};
    spoor_threader *threader = self->threader;
    const spoor_strip *strip = &self->partial_arg->strip;
    const float *penalty = step == strip->focal_step ? no_mismatch : self->penalty;
    const uint64_t columns = strip->steps[step].columns;
    const float *noise =
        threader->noise + spoor_random_bits(&threader->random) % SPOOR_NOISE_VALUES;
    spoor_masses *masses =
        threader->masses == NULL ? NULL : threader->masses + (trace - threader->traces);
    EACH_PART
    {
        const spoor_floats stays = staying->part[part];
        const spoor_floats arrives = arriving->part[part];
        spoor_floats mass = {0};
        spoor_floats source = {0};
        for (size_t slot = 0; slot < count; slot++) {
            const spoor_floats stayed = stays * self->forward[route][slot].part[part];
            const spoor_floats arrived = arrives * self->share[route][slot].part[part];
            ((short_lanes *) trace->odds[slot])[part] = __builtin_convertvector(
                ((spoor_ints) arrived - (spoor_ints) stayed) >> 16, short_lanes);
            const spoor_floats forward =
                (stayed + arrived) * self->emission[slot].part[part] *
                penalty[__builtin_popcountll(self->mismatched[slot] & columns)];
            self->forward[route][slot].part[part] = forward;
            mass += forward;
            if (masses != NULL) {
                ((short_lanes *) masses->of[slot])[part] =
                    __builtin_convertvector((spoor_ints) forward >> 16, short_lanes);
                continue;
            }
            /* The largest of the masses, each divided by an exponential variate, is a draw in
             * proportion to mass. Its slot rides in the last bits. */
            const spoor_ints key =
                ((spoor_ints) (forward * noise[slot]) & ~SLOT_BITS) | (int32_t) slot;
            source = larger((spoor_floats) key, source);
        }
        self->mass[route].part[part] = mass;
        if (masses != NULL) {
            source = mass;
        }
        ((spoor_floats *) trace->source)[part] = source;
    }
}

BY_ROUTES spoor_floats landed_on(const branch *own, size_t routes, size_t to, size_t part,
                                 const by_level *loose)
{
    spoor_floats sums[4] = {0};
    for (size_t from = 0; from < routes; from++) {
#pragma GCC unroll 16
        for (size_t level = 0; level < SPOOR_LEVELS; level++) {
            sums[level % 4] += loose[from].at[level] * own->from[to][from][level].part[part];
        }
    }
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

BY_ROUTES void advance(pass *self, size_t routes, size_t block, size_t step)
{
    const spoor_strip *strip = &self->partial_arg->strip;
    const step_events events = self->events[step - strip->first_step[block]];
    move_branch(&self->branch, step);
    apply_events(self, routes, block, step, events);

    const by_level breaks = chance_of_break(&self->branch, step);
    const float switches = chance_of_switch(&self->branch, step);
    by_level mass = {0};
    by_level loose[ROUTES];
    for (size_t route = 0; route < routes; route++) {
        EACH_PART
        {
            const spoor_floats own = self->mass[route].part[part] * self->pending.part[part];
            mass.part[part] += own;
            loose[route].part[part] = own * breaks.part[part];
        }
    }
    const float scale = step == 0 ? 1 : 1 / total_of(&mass);
    spoor_trace *traces = &self->threader->traces[step * routes];
    for (size_t route = 0; route < routes; route++) {
        by_level staying, arriving;
        EACH_PART
        {
            arriving.part[part] =
                landed_on(&self->branch, routes, route, part, loose) * scale +
                (switches * self->branch.afresh[route].part[part] + LEAST_ARRIVAL);
            staying.part[part] = self->pending.part[part] * (1 - breaks.part[part]) * scale;
        }
        update(self, route, self->threader->candidates[block].count, step, &traces[route], &staying,
               &arriving);
    }

    self->pending = common_emission(self, block, step);
    for (size_t route = 0; route < routes; route++) {
        EACH_PART
        {
            ((spoor_floats *) traces[route].mass)[part] =
                self->mass[route].part[part] * self->pending.part[part];
        }
    }
    for (uint32_t slots = events.emissions; slots != 0; slots &= slots - 1) {
        EACH_PART
        {
            self->emission[__builtin_ctz(slots)].part[part] = all(1);
        }
    }
}

BY_ROUTES void run_pass(pass *self, size_t routes)
{
    const spoor_strip *strip = &self->partial_arg->strip;
    for (size_t block = 0; block < strip->num_blocks; block++) {
        enter_block(self, routes, block);
        for (size_t step = strip->first_step[block]; step < strip->first_step[block + 1]; step++) {
            advance(self, routes, block, step);
        }
    }
}

void SPOOR_DEFINE_KERNEL(spoor_thread_forward)(spoor_threader *threader,
                                               const spoor_partial_arg *partial_arg, uint32_t query)
{
    const spoor_strip *strip = &partial_arg->strip;
    spoor_routes_of(partial_arg->levels, strip->variants, strip->order[query], &threader->routes);
    pass self;
    start_pass(&self, threader, partial_arg, query);
    spoor_relatives_enter(&threader->relatives, strip, partial_arg->num_threaded);
    if (threader->routes.count == 1) {
        run_pass(&self, 1);
    } else {
        run_pass(&self, threader->routes.count);
    }
}
