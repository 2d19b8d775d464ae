#include "sim/forward/runs.h"

#include <stdlib.h>

/* The run of numbers first .. end - 1. */
static spoor_mutation_run summarise(const spoor_runs *store, size_t first, size_t end)
{
    spoor_load load = SPOOR_NO_LOAD;
    for (size_t index = first; index < end; index++) {
        load = spoor_load_join(load, &store->mutations.items[store->numbers.items[index]].load);
    }
    return (spoor_mutation_run){load, first, end - first};
}

static bool make_room(spoor_runs *store, size_t numbers)
{
    store->failed |=
        !SPOOR_ARRAY_ROOM(store->runs, 1) || !SPOOR_ARRAY_ROOM(store->numbers, numbers);
    return !store->failed;
}

static uint32_t add_run(spoor_runs *store, spoor_mutation_run run)
{
    store->numbers.count += run.count;
    store->runs.items[store->runs.count] = run;
    return (uint32_t) store->runs.count++;
}

void spoor_runs_start(spoor_runs *store)
{
    if (make_room(store, 1)) {
        add_run(store, summarise(store, 0, 0));
    }
}

/* The first of a run's numbers whose position is not below `base`. */
static inline const uint32_t *seek(const spoor_runs *store, const spoor_mutation_run *run,
                                   uint32_t base)
{
    const spoor_selected_mutation *mutations = store->mutations.items;
    const uint32_t *first = store->numbers.items + run->first;
    size_t count = run->count;
    for (; count > 1; count -= count / 2) {
        first += (mutations[first[count / 2 - 1]].position < base) * (count / 2);
    }
    return first + (count == 1 && mutations[*first].position < base);
}

uint32_t spoor_runs_recombine(spoor_runs *store, uint32_t first, uint32_t second,
                              const uint32_t *crossovers, uint32_t num_crossovers)
{
    if (first == second ||
        !make_room(store, store->runs.items[first].count + store->runs.items[second].count)) {
        return first;
    }
    const spoor_mutation_run *strands[2] = {&store->runs.items[first], &store->runs.items[second]};
    size_t end = store->numbers.count;
    for (uint32_t piece = 0; piece <= num_crossovers; piece++) {
        const spoor_mutation_run *strand = strands[piece & 1];
        const uint32_t *whole = store->numbers.items + strand->first;
        const uint32_t *from = piece > 0 ? seek(store, strand, crossovers[piece - 1]) : whole;
        const uint32_t *to =
            piece < num_crossovers ? seek(store, strand, crossovers[piece]) : whole + strand->count;
        memcpy(store->numbers.items + end, from, (size_t) (to - from) * sizeof(*from));
        end += (size_t) (to - from);
    }
    /* Short runs often come out as one of the two, and sharing that spares later work too. */
    const uint32_t *made = store->numbers.items + store->numbers.count;
    const size_t count = end - store->numbers.count;
    for (int side = 0; side < 2; side++) {
        if (strands[side]->count == count &&
            memcmp(made, store->numbers.items + strands[side]->first, count * sizeof(*made)) == 0) {
            return side == 0 ? first : second;
        }
    }
    return add_run(store, summarise(store, store->numbers.count, end));
}

uint32_t spoor_runs_mutate(spoor_runs *store, uint32_t run, spoor_selected_mutation mutation)
{
    const spoor_mutation_run old = store->runs.items[run];
    store->failed |= !SPOOR_ARRAY_PUSH(store->mutations, mutation);
    if (!make_room(store, old.count + 1)) {
        return run;
    }
    const uint32_t *numbers = store->numbers.items + old.first;
    const size_t before = (size_t) (seek(store, &old, mutation.position + 1) - numbers);
    uint32_t *out =
        mempcpy(store->numbers.items + store->numbers.count, numbers, before * sizeof(*out));
    *out = (uint32_t) store->mutations.count - 1;
    memcpy(out + 1, numbers + before, (old.count - before) * sizeof(*out));
    return add_run(store, (spoor_mutation_run){spoor_load_join(old.load, &mutation.load),
                                               store->numbers.count, old.count + 1});
}

double spoor_runs_shared_excess(const spoor_runs *store, uint32_t first, uint32_t second)
{
    if (first == second) {
        return store->runs.items[first].load.least_excess *
               store->runs.items[first].load.most_excess;
    }
    const spoor_selected_mutation *mutations = store->mutations.items;
    const uint32_t *a = store->numbers.items + store->runs.items[first].first;
    const uint32_t *b = store->numbers.items + store->runs.items[second].first;
    const uint32_t *a_end = a + store->runs.items[first].count;
    const uint32_t *b_end = b + store->runs.items[second].count;
    double excess = 1;
    while (a < a_end && b < b_end) {
        const uint64_t a_key = (uint64_t) mutations[*a].position << 32 | *a;
        const uint64_t b_key = (uint64_t) mutations[*b].position << 32 | *b;
        const double factors[2] = {1, mutations[*a].load.least_excess *
                                          mutations[*a].load.most_excess};
        excess *= factors[a_key == b_key];
        a += a_key <= b_key;
        b += b_key <= a_key;
    }
    return excess;
}

/* Keep the mutations that segregate. `copies` becomes 1 + the new number of each, or 0. */
static void renumber_mutations(spoor_runs *store, uint32_t *copies, size_t num_genomes)
{
    uint32_t num_kept = 0;
    for (size_t number = 0; number < store->mutations.count; number++) {
        const spoor_selected_mutation mutation = store->mutations.items[number];
        const bool segregates = copies[number] > 0 && copies[number] < num_genomes;
        store->fixed_trait += copies[number] == num_genomes ? 2 * mutation.load.trait : 0;
        store->mutations.items[num_kept] = mutation;
        num_kept += segregates;
        copies[number] = segregates ? num_kept : 0;
    }
    store->mutations.count = num_kept;
}

void spoor_runs_tidy(spoor_runs *store, uint32_t *carriers, size_t num_genomes)
{
    spoor_mutation_run *runs = store->runs.items;
    uint32_t *numbers = store->numbers.items;
    uint32_t *copies = calloc(store->mutations.count + 1, sizeof(*copies));
    if (copies == NULL) {
        store->failed = true;
        return;
    }
    for (size_t run = 0; run < store->runs.count; run++) {
        for (size_t offset = 0; carriers[run] > 0 && offset < runs[run].count; offset++) {
            copies[numbers[runs[run].first + offset]] += carriers[run];
        }
    }
    renumber_mutations(store, copies, num_genomes);
    size_t end = 0;
    uint32_t num_kept = 0;
    for (size_t run = 0; run < store->runs.count; run++) {
        if (carriers[run] > 0) {
            const size_t first = end;
            for (size_t offset = 0; offset < runs[run].count; offset++) {
                const uint32_t renumbered = copies[numbers[runs[run].first + offset]];
                numbers[end] = renumbered - 1;
                end += renumbered > 0;
            }
            runs[num_kept] = summarise(store, first, end);
            carriers[run] = num_kept++;
        }
    }
    store->numbers.count = end;
    store->runs.count = num_kept;
    free(copies);
}

void spoor_runs_copy(spoor_runs *to, const spoor_runs *from)
{
    to->fixed_trait = from->fixed_trait;
    to->failed = from->failed || !SPOOR_ARRAY_COPY(to->mutations, from->mutations) ||
                 !SPOOR_ARRAY_COPY(to->runs, from->runs) ||
                 !SPOOR_ARRAY_COPY(to->numbers, from->numbers);
}

void spoor_runs_free(spoor_runs *store)
{
    free(store->mutations.items);
    free(store->runs.items);
    free(store->numbers.items);
}
