#include "arg/structure.h"

#include <string.h>

#include "base/numeric.h"
#include "base/statistics.h"
#include "model/deme_shares.h"

/* A smaller chance of moving counts as none. */
#define LEAST_MOVE 1e-9

/* In generations. A deme often ends at its sample's date, in years, and the age is then rounded. */
#define AGE_ROUNDING 1

enum {
    /* exp(Q) is taken as (1 + Q / 2^n)^(2^n), with the rows of Q / 2^n under 2^-this. */
    SQUARINGS_TO_SPARE = 8
};

/* A bit for each deme in which a lineage of the sample can be. */
static uint64_t demes_reached(const spoor_structure *self, uint32_t num_haplotypes)
{
    const spoor_demography *history = self->history;
    uint64_t reached = 0;
    for (uint32_t haplotype = 0; haplotype < num_haplotypes; haplotype++) {
        reached |= (uint64_t) 1 << self->deme_of[haplotype];
    }
    for (uint64_t before = 0; before != reached;) {
        before = reached;
        for (size_t deme = 0; deme < history->num_demes; deme++) {
            const spoor_deme *own = &history->demes[deme];
            for (size_t index = 0; index < own->num_ancestors; index++) {
                reached |= (reached >> deme & 1) << own->ancestors[index].deme;
            }
        }
        for (size_t row = 0; row < history->num_pulses; row++) {
            const spoor_pulse *pulse = &history->pulses[row];
            for (size_t index = 0; index < pulse->num_sources; index++) {
                reached |= (reached >> pulse->dest & 1) << pulse->sources[index].deme;
            }
        }
        for (size_t row = 0; row < history->num_migrations; row++) {
            const spoor_migration *band = &history->migrations[row];
            reached |= (reached >> band->dest & (band->rate > 0)) << band->source;
        }
    }
    return reached;
}

/* The times from which lineages can meet that could not before, with repeats. */
static size_t list_times(const spoor_demography *history, uint64_t reached,
                         const spoor_levels *levels, double *times_out)
{
    size_t count = 0;
    for (size_t deme = 0; deme < history->num_demes; deme++) {
        times_out[count] = spoor_deme_start(&history->demes[deme]);
        count += reached >> deme & (history->demes[deme].num_ancestors > 0);
    }
    for (size_t row = 0; row < history->num_pulses; row++) {
        times_out[count] = history->pulses[row].time;
        count += reached >> history->pulses[row].dest & 1;
    }
    for (size_t row = 0; row < history->num_migrations; row++) {
        const spoor_migration *band = &history->migrations[row];
        /* No lineage moves at time 0, so a short band that lasts until today needs an edge too. */
        const bool is_short = band->start_time < levels->edge[2];
        times_out[count] = band->end_time > 0 ? band->end_time : band->start_time / 2;
        count += reached >> band->dest & (band->rate > 0 && (band->end_time > 0 || is_short));
    }
    return count;
}

static double *matrix_at(const spoor_structure *self, size_t level)
{
    return self->moves + level * self->history->num_demes * self->history->num_demes;
}

/* The pulses and splits after `low` and up to `high`, from young to old. */
static void apply_events(const spoor_demography *history, const double *times, size_t num_times,
                         double low, double high, double *matrix)
{
    const size_t count = history->num_demes;
    for (const double *time = times; time < times + num_times; time++) {
        if (*time <= low || *time > high) {
            continue;
        }
        for (size_t row = history->num_pulses; row-- > 0;) {
            const spoor_pulse *pulse = &history->pulses[row];
            if (pulse->time == *time) {
                spoor_divert_shares(matrix, count, pulse->dest, pulse->sources, pulse->num_sources);
            }
        }
        for (uint32_t deme = (uint32_t) count; deme-- > 0;) {
            const spoor_deme *own = &history->demes[deme];
            if (spoor_deme_start(own) == *time) {
                spoor_divert_shares(matrix, count, deme, own->ancestors, own->num_ancestors);
            }
        }
    }
}

/* The generations of a band that are put at the lower edge of a level: those nearest to it, of the
 * edges within the band. A band that holds no edge goes to the next. */
static double generations_at(const spoor_levels *levels, const spoor_migration *band, size_t level)
{
    const double *edge = &levels->edge[level];
    const bool is_first = level == 1 || edge[-1] < band->end_time;
    if (edge[0] < band->end_time || (edge[0] >= band->start_time && !is_first)) {
        return 0;
    }
    const bool is_last = level + 1 == SPOOR_LEVELS || edge[1] >= band->start_time;
    return (is_last ? fmin(band->start_time, edge[1]) : levels->centre[level]) -
           (is_first ? band->end_time : levels->centre[level - 1]);
}

/* `first` becomes its product with `second`. */
static void multiply(double *first, const double *second, size_t count, double *spare)
{
    memset(spare, 0, count * count * sizeof(*spare));
    for (size_t row = 0; row < count; row++) {
        for (size_t middle = 0; middle < count; middle++) {
            const double factor = first[row * count + middle];
            for (size_t column = 0; factor != 0 && column < count; column++) {
                spare[row * count + column] += factor * second[middle * count + column];
            }
        }
    }
    memcpy(first, spare, count * count * sizeof(*spare));
}

/* `spare` has room for two matrices. */
static void apply_bands(const spoor_structure *self, const spoor_levels *levels, size_t level,
                        double *spare)
{
    const spoor_demography *history = self->history;
    const size_t count = history->num_demes;
    double *flow = spare + count * count;
    memset(flow, 0, count * count * sizeof(*flow));
    double most = 0;
    for (size_t row = 0; row < history->num_migrations; row++) {
        const spoor_migration *band = &history->migrations[row];
        const double expected = band->rate * fmax(generations_at(levels, band, level), 0);
        const size_t from = self->inherited[band->dest].in[level];
        flow[from * count + self->inherited[band->source].in[level]] += expected;
        flow[from * count + from] -= expected;
        most = fmax(most, -flow[from * count + from]);
    }
    if (most > 0) {
        const int squarings = SPOOR_MAX(ilogb(most) + 1 + SQUARINGS_TO_SPARE, 0);
        for (size_t cell = 0; cell < count * count; cell++) {
            flow[cell] = ldexp(flow[cell], -squarings) + (cell % (count + 1) == 0);
        }
        for (int round = 0; round < squarings; round++) {
            multiply(flow, flow, count, spare);
        }
        multiply(matrix_at(self, level), flow, count, spare);
    }
}

static uint8_t largest_of(const double *chances, size_t count)
{
    size_t best = 0;
    for (size_t index = 1; index < count; index++) {
        best = chances[index] > chances[best] ? index : best;
    }
    return (uint8_t) best;
}

static void fill_level(const spoor_structure *self, const spoor_levels *levels, size_t level,
                       const double *times, size_t num_times, double *spare)
{
    const spoor_demography *history = self->history;
    const size_t count = history->num_demes;
    double *matrix = matrix_at(self, level);
    for (uint32_t deme = 0; deme < count; deme++) {
        matrix[deme * (count + 1)] = 1;
        self->rate[deme][level] = spoor_mean_rate(levels, level, history, deme);
        self->inherited[deme].in[level] =
            (uint8_t) spoor_demography_ancestor_at(history, deme, levels->edge[level]);
    }
    if (level > 0) {
        apply_events(history, times, num_times, levels->edge[level - 1], levels->edge[level],
                     matrix);
    }
    for (uint32_t deme = 0; deme < count; deme++) {
        const uint8_t inherited = self->inherited[deme].in[level];
        const uint8_t likeliest = largest_of(matrix + deme * count, count);
        self->likeliest[deme].in[level] =
            matrix[deme * count + likeliest] > matrix[deme * count + inherited] ? likeliest
                                                                                : inherited;
    }
    if (level > 0) {
        apply_bands(self, levels, level, spare);
    }
}

/* A bit for each deme that a lineage can reach by the top level. */
static uint64_t demes_at_top(const spoor_structure *self, uint8_t deme)
{
    const size_t count = self->history->num_demes;
    uint64_t now = (uint64_t) 1 << deme;
    for (size_t level = 1; level < SPOOR_LEVELS; level++) {
        uint64_t next = 0;
        for (size_t cell = 0; cell < count * count; cell++) {
            next |= (now >> cell / count & (matrix_at(self, level)[cell] > 0)) << cell % count;
        }
        now = next;
    }
    return now;
}

/* The top level holds all that is older, so every lineage must reach one deme there. */
static int close_top(const spoor_structure *self, uint32_t num_haplotypes, spoor_error *error)
{
    const spoor_demography *history = self->history;
    const size_t count = history->num_demes;
    uint64_t shared = UINT64_MAX;
    for (uint64_t seen = 0, haplotype = 0; haplotype < num_haplotypes; haplotype++) {
        const uint8_t deme = self->deme_of[haplotype];
        shared &= seen >> deme & 1 ? shared : demes_at_top(self, deme);
        seen |= (uint64_t) 1 << deme;
        if (shared == 0) {
            return spoor_fail(error, SPOOR_ERR_DATA,
                              "in the demes file, no ancestor or migration links %s to %s",
                              history->demes[deme].name, history->demes[self->deme_of[0]].name);
        }
    }
    const uint8_t first = self->inherited[self->deme_of[0]].in[SPOOR_LEVELS - 1];
    const uint8_t root = shared >> first & 1 ? first : (uint8_t) __builtin_ctzll(shared);
    for (size_t cell = 0; cell < count * count; cell++) {
        matrix_at(self, SPOOR_LEVELS - 1)[cell] = cell % count == root;
        self->likeliest[cell / count].in[SPOOR_LEVELS - 1] = root;
    }
    return SPOOR_OK;
}

static int check_ages(const spoor_structure *self, const spoor_variants *variants,
                      spoor_error *error)
{
    for (uint32_t haplotype = 0; haplotype < variants->panel.num_haplotypes; haplotype++) {
        const spoor_deme *deme = &self->history->demes[self->deme_of[haplotype]];
        const double age = variants->age[haplotype];
        if (age >= spoor_deme_start(deme) || age + AGE_ROUNDING <= spoor_deme_end(deme)) {
            return spoor_fail(error, SPOOR_ERR_DATA,
                              "a sample of %s is %g generations old, but the demes file has that "
                              "deme from %g to %g generations ago; see --sample-ages",
                              deme->name, age, spoor_deme_start(deme), spoor_deme_end(deme));
        }
    }
    return SPOOR_OK;
}

int spoor_structure_lay(spoor_structure *structure, const spoor_demography *history,
                        const spoor_variants *variants, const uint8_t *deme_of,
                        spoor_levels *levels, const spoor_log *log, spoor_error *error)
{
    *structure = (spoor_structure){history, deme_of};
    spoor_arena *arena = &structure->arena;
    const size_t count = history->num_demes;
    structure->rate = spoor_arena_alloc(arena, count, sizeof(*structure->rate));
    structure->inherited = SPOOR_NEW(arena, spoor_deme_path, count);
    structure->likeliest = SPOOR_NEW(arena, spoor_deme_path, count);
    structure->moves = SPOOR_NEW(arena, double, SPOOR_LEVELS *count *count);
    double *spare = SPOOR_NEW(arena, double, 2 * count * count);
    double *times = SPOOR_NEW(arena, double, count + history->num_pulses + history->num_migrations);
    if (arena->failed) {
        return spoor_no_memory(error);
    }
    const uint32_t num_haplotypes = variants->panel.num_haplotypes;
    const size_t listed =
        list_times(history, demes_reached(structure, num_haplotypes), levels, times);
    spoor_sort_reals(times, listed);
    size_t num_times = 0;
    for (size_t index = 0; index < listed; index++) {
        times[num_times] = times[index];
        num_times += num_times == 0 || times[num_times - 1] < times[index];
    }
    const size_t merged = spoor_levels_anchor(levels, times, num_times);
    if (merged > 0) {
        spoor_log_note(
            log,
            "%zu of the history's %zu times of splits and gene flow lie too close to the next "
            "older one, and are moved onto it",
            merged, num_times);
    }
    for (size_t level = 0; level < SPOOR_LEVELS; level++) {
        fill_level(structure, levels, level, times, num_times, spare);
    }
    spoor_levels_follow(levels, history, history->demes[deme_of[0]].name);
    levels->structure = structure;
    return check_ages(structure, variants, error) ? error->status
                                                  : close_top(structure, num_haplotypes, error);
}

void spoor_structure_free(spoor_structure *structure)
{
    spoor_arena_free(&structure->arena);
}

/* The chance of a step from a route into a deme as a migrant. */
static double chance_as_migrant(const spoor_structure *self, const spoor_routes *routes,
                                size_t level, size_t from, size_t deme)
{
    const uint8_t below = routes->demes[from].in[level - 1];
    if (below == SPOOR_NO_DEME || (from == 0 && deme == routes->demes[0].in[level])) {
        return 0;
    }
    const double chance = matrix_at(self, level)[below * self->history->num_demes + deme];
    return chance > LEAST_MOVE ? chance : 0;
}

/* `chances` are those of being on each route, below the level and then within it. */
static void extend_routes(const spoor_structure *self, size_t level, double *chances,
                          spoor_routes *routes)
{
    const size_t count = self->history->num_demes;
    const uint8_t home = routes->demes[0].in[level - 1];
    const uint8_t resident = routes->demes[0].in[level] = self->likeliest[home].in[level];
    double migrant[SPOOR_MOST_THREADED_DEMES] = {0};
    for (size_t deme = 0; deme < count; deme++) {
        for (size_t from = 0; from < routes->count; from++) {
            migrant[deme] += chances[from] * chance_as_migrant(self, routes, level, from, deme);
        }
    }
    routes->moves[level][0][0] = (float) matrix_at(self, level)[home * count + resident];
    chances[0] *= routes->moves[level][0][0];
    for (size_t route = 1; route < SPOOR_MOST_ROUTES; route++) {
        const uint8_t deme = largest_of(migrant, count);
        chances[route] = migrant[deme];
        if (migrant[deme] > 0) {
            for (size_t from = 0; from < SPOOR_MOST_ROUTES; from++) {
                routes->moves[level][from][route] =
                    (float) chance_as_migrant(self, routes, level, from, deme);
            }
            routes->demes[route].in[level] = deme;
            routes->count = SPOOR_MAX(routes->count, route + 1);
            migrant[deme] = 0;
        }
    }
}

void spoor_routes_of(const spoor_levels *levels, const spoor_variants *variants, uint32_t haplotype,
                     spoor_routes *routes_out)
{
    const spoor_structure *self = levels->structure;
    *routes_out = (spoor_routes){1};
    memset(routes_out->demes + 1, SPOOR_NO_DEME, (SPOOR_MOST_ROUTES - 1) * sizeof(spoor_deme_path));
    double chances[SPOOR_MOST_ROUTES] = {1};
    for (size_t level = 0; self != NULL && level < SPOOR_LEVELS; level++) {
        if (level == 0 ||
            (level + 1 < SPOOR_LEVELS && levels->edge[level] <= variants->age[haplotype])) {
            routes_out->demes[0].in[level] = self->deme_of[haplotype];
            routes_out->moves[level][0][0] = 1;
        } else {
            extend_routes(self, level, chances, routes_out);
        }
    }
}

void spoor_name_demes(const spoor_levels *levels, spoor_trees *trees)
{
    for (size_t deme = 0; levels->structure != NULL && deme < spoor_count_demes(levels); deme++) {
        const char *name = levels->structure->history->demes[deme].name;
        trees->failed |= spoor_names_add(&trees->populations, name) < 0;
    }
}
