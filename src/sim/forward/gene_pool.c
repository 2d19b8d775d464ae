#include "sim/forward/gene_pool.h"

#include <stdlib.h>

#include "base/numeric.h"

static const spoor_haplotype bare = {1, 1, 1};

static inline void take_effect(spoor_haplotype *haplotype, const spoor_pool_mutation *mutation)
{
    haplotype->fitness *= mutation->heterozygous;
    haplotype->least_excess *= SPOOR_MIN(mutation->excess, 1);
    haplotype->most_excess *= SPOOR_MAX(mutation->excess, 1);
    haplotype->trait += mutation->trait;
}

/* The haplotype of numbers first .. end - 1. */
static spoor_haplotype summarise(const spoor_gene_pool *pool, size_t first, size_t end)
{
    spoor_haplotype haplotype = bare;
    haplotype.first = first;
    haplotype.count = (uint32_t) (end - first);
    for (size_t index = first; index < end; index++) {
        take_effect(&haplotype, &pool->mutations.items[pool->numbers.items[index]]);
    }
    return haplotype;
}

void spoor_gene_pool_start(spoor_gene_pool *pool)
{
    pool->failed |=
        !SPOOR_ARRAY_PUSH(pool->haplotypes, bare) || !SPOOR_ARRAY_ROOM(pool->numbers, 1);
}

static bool make_room(spoor_gene_pool *pool, size_t numbers)
{
    pool->failed |=
        !SPOOR_ARRAY_ROOM(pool->haplotypes, 1) || !SPOOR_ARRAY_ROOM(pool->numbers, numbers);
    return !pool->failed;
}

static uint32_t add_haplotype(spoor_gene_pool *pool, spoor_haplotype haplotype)
{
    pool->numbers.count += haplotype.count;
    pool->haplotypes.items[pool->haplotypes.count] = haplotype;
    return (uint32_t) pool->haplotypes.count++;
}

/* The first of a haplotype's numbers whose position is not below `base`. */
static inline const uint32_t *seek(const spoor_gene_pool *pool, const spoor_haplotype *haplotype,
                                   uint32_t base)
{
    const spoor_pool_mutation *mutations = pool->mutations.items;
    const uint32_t *first = pool->numbers.items + haplotype->first;
    uint32_t count = haplotype->count;
    for (; count > 1; count -= count / 2) {
        first += mutations[first[count / 2 - 1]].position < base ? count / 2 : 0;
    }
    return first + (count == 1 && mutations[*first].position < base);
}

uint32_t spoor_gene_pool_recombine(spoor_gene_pool *pool, uint32_t first, uint32_t second,
                                   const uint32_t *crossovers, uint32_t num_crossovers)
{
    if (first == second || !make_room(pool, (size_t) pool->haplotypes.items[first].count +
                                                pool->haplotypes.items[second].count)) {
        return first;
    }
    const spoor_haplotype *strands[2] = {&pool->haplotypes.items[first],
                                         &pool->haplotypes.items[second]};
    size_t end = pool->numbers.count;
    for (uint32_t piece = 0; piece <= num_crossovers; piece++) {
        const spoor_haplotype *strand = strands[piece & 1];
        const uint32_t *whole = pool->numbers.items + strand->first;
        const uint32_t *from = piece > 0 ? seek(pool, strand, crossovers[piece - 1]) : whole;
        const uint32_t *to =
            piece < num_crossovers ? seek(pool, strand, crossovers[piece]) : whole + strand->count;
        memcpy(pool->numbers.items + end, from, (size_t) (to - from) * sizeof(*from));
        end += (size_t) (to - from);
    }
    return add_haplotype(pool, summarise(pool, pool->numbers.count, end));
}

uint32_t spoor_gene_pool_mutate(spoor_gene_pool *pool, uint32_t haplotype,
                                spoor_pool_mutation mutation)
{
    spoor_haplotype mutant = pool->haplotypes.items[haplotype];
    pool->failed |= !SPOOR_ARRAY_PUSH(pool->mutations, mutation);
    if (!make_room(pool, mutant.count + 1)) {
        return haplotype;
    }
    const uint32_t *numbers = pool->numbers.items + mutant.first;
    const size_t before = (size_t) (seek(pool, &mutant, mutation.position + 1) - numbers);
    uint32_t *out =
        mempcpy(pool->numbers.items + pool->numbers.count, numbers, before * sizeof(*out));
    *out = (uint32_t) pool->mutations.count - 1;
    memcpy(out + 1, numbers + before, (mutant.count - before) * sizeof(*out));
    mutant.first = pool->numbers.count;
    mutant.count++;
    take_effect(&mutant, &mutation);
    return add_haplotype(pool, mutant);
}

double spoor_gene_pool_shared_excess(const spoor_gene_pool *pool, uint32_t first, uint32_t second)
{
    const spoor_pool_mutation *mutations = pool->mutations.items;
    const uint32_t *a = pool->numbers.items + pool->haplotypes.items[first].first;
    const uint32_t *b = pool->numbers.items + pool->haplotypes.items[second].first;
    const uint32_t *a_end = a + pool->haplotypes.items[first].count;
    const uint32_t *b_end = b + pool->haplotypes.items[second].count;
    double excess = 1;
    while (a < a_end && b < b_end) {
        const uint64_t a_key = (uint64_t) mutations[*a].position << 32 | *a;
        const uint64_t b_key = (uint64_t) mutations[*b].position << 32 | *b;
        const double factors[2] = {1, mutations[*a].excess};
        excess *= factors[a_key == b_key];
        a += a_key <= b_key;
        b += b_key <= a_key;
    }
    return excess;
}

/* Keep the mutations that segregate. `copies` becomes 1 + the new number of each, or 0. */
static void renumber_mutations(spoor_gene_pool *pool, uint32_t *copies, size_t num_genomes)
{
    uint32_t num_kept = 0;
    for (size_t number = 0; number < pool->mutations.count; number++) {
        const spoor_pool_mutation mutation = pool->mutations.items[number];
        const bool segregates = copies[number] > 0 && copies[number] < num_genomes;
        pool->fixed_trait += copies[number] == num_genomes ? 2.0 * mutation.trait : 0;
        pool->mutations.items[num_kept] = mutation;
        num_kept += segregates;
        copies[number] = segregates ? num_kept : 0;
    }
    pool->mutations.count = num_kept;
}

static size_t size_of(const spoor_gene_pool *pool)
{
    return pool->numbers.count +
           sizeof(spoor_haplotype) / sizeof(uint32_t) * pool->haplotypes.count;
}

void spoor_gene_pool_tidy(spoor_gene_pool *pool, uint32_t *genomes, size_t num_genomes)
{
    if (size_of(pool) < 3 * pool->size_when_tidied + 8 * num_genomes) {
        return;
    }
    spoor_haplotype *haplotypes = pool->haplotypes.items;
    uint32_t *numbers = pool->numbers.items;
    uint32_t *copies = calloc(pool->mutations.count + pool->haplotypes.count, sizeof(*copies));
    if (copies == NULL) {
        pool->failed = true;
        return;
    }
    uint32_t *carriers = copies + pool->mutations.count; /* By haplotype; then its new number. */
    for (size_t genome = 0; genome < num_genomes; genome++) {
        carriers[genomes[genome] / 2]++;
    }
    for (size_t index = 0; index < pool->haplotypes.count; index++) {
        for (uint32_t offset = 0; carriers[index] > 0 && offset < haplotypes[index].count;
             offset++) {
            copies[numbers[haplotypes[index].first + offset]] += carriers[index];
        }
    }
    renumber_mutations(pool, copies, num_genomes);
    size_t end = 0;
    uint32_t num_kept = 0;
    for (size_t index = 0; index < pool->haplotypes.count; index++) {
        if (carriers[index] > 0) {
            const size_t first = end;
            for (uint32_t offset = 0; offset < haplotypes[index].count; offset++) {
                const uint32_t renumbered = copies[numbers[haplotypes[index].first + offset]];
                numbers[end] = renumbered - 1;
                end += renumbered > 0;
            }
            haplotypes[num_kept] = summarise(pool, first, end);
            carriers[index] = num_kept++;
        }
    }
    for (size_t genome = 0; genome < num_genomes; genome++) {
        genomes[genome] = 2 * carriers[genomes[genome] / 2] | (genomes[genome] & SPOOR_SWEEP_BIT);
    }
    pool->numbers.count = end;
    pool->haplotypes.count = num_kept;
    pool->size_when_tidied = size_of(pool);
    free(copies);
}

void spoor_gene_pool_copy(spoor_gene_pool *to, const spoor_gene_pool *from)
{
    to->fixed_trait = from->fixed_trait;
    to->size_when_tidied = from->size_when_tidied;
    to->failed = from->failed || !SPOOR_ARRAY_COPY(to->mutations, from->mutations) ||
                 !SPOOR_ARRAY_COPY(to->haplotypes, from->haplotypes) ||
                 !SPOOR_ARRAY_COPY(to->numbers, from->numbers);
}

void spoor_gene_pool_free(spoor_gene_pool *pool)
{
    free(pool->mutations.items);
    free(pool->haplotypes.items);
    free(pool->numbers.items);
    *pool = (spoor_gene_pool){0};
}
