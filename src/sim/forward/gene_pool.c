#include "sim/forward/gene_pool.h"

#include <stdlib.h>

#include "base/numeric.h"

static uint32_t *runs_of(const spoor_gene_pool *pool, size_t haplotype)
{
    return pool->runs.items + haplotype * pool->blocks.count;
}

static spoor_load summarise(const spoor_gene_pool *pool, const uint32_t *runs)
{
    spoor_load load = SPOOR_NO_LOAD;
    for (uint32_t block = 0; block < pool->blocks.count; block++) {
        load = spoor_load_join(load, &pool->store.runs.items[runs[block]].load);
    }
    return load;
}

/* The runs of the next haplotype, for the caller to fill; NULL if memory ran out. */
static uint32_t *make_room(spoor_gene_pool *pool)
{
    pool->store.failed |=
        !SPOOR_ARRAY_ROOM(pool->haplotypes, 1) || !SPOOR_ARRAY_ROOM(pool->runs, pool->blocks.count);
    return pool->store.failed ? NULL : runs_of(pool, pool->haplotypes.count);
}

static uint32_t add_haplotype(spoor_gene_pool *pool, spoor_load load)
{
    pool->runs.count += pool->blocks.count;
    pool->haplotypes.items[pool->haplotypes.count] = load;
    return (uint32_t) pool->haplotypes.count++;
}

void spoor_gene_pool_start(spoor_gene_pool *pool, const spoor_blocks *blocks)
{
    pool->blocks = *blocks;
    spoor_runs_start(&pool->store);
    uint32_t *runs = make_room(pool);
    if (runs != NULL) {
        memset(runs, 0, blocks->count * sizeof(*runs));
        add_haplotype(pool, SPOOR_NO_LOAD);
    }
}

static uint32_t block_of(const spoor_blocks *blocks, uint32_t base)
{
    uint32_t block = 0;
    for (uint32_t count = blocks->count; count > 1; count -= count / 2) {
        block += (blocks->ends[block + count / 2 - 1] <= base) * (count / 2);
    }
    return block;
}

uint32_t spoor_gene_pool_recombine(spoor_gene_pool *pool, uint32_t first, uint32_t second,
                                   const uint32_t *crossovers, uint32_t num_crossovers)
{
    uint32_t *out = first == second ? NULL : make_room(pool);
    if (out == NULL) {
        return first;
    }
    const uint32_t *strands[2] = {runs_of(pool, first), runs_of(pool, second)};
    uint32_t done = 0;
    for (uint32_t passed = 0; passed < num_crossovers; done++) {
        const uint32_t side = passed & 1;
        const uint32_t block = block_of(&pool->blocks, crossovers[passed]);
        uint32_t within = 1;
        while (passed + within < num_crossovers &&
               crossovers[passed + within] < pool->blocks.ends[block]) {
            within++;
        }
        memcpy(out + done, strands[side] + done, (block - done) * sizeof(*out));
        out[block] = spoor_runs_recombine(&pool->store, strands[side][block], strands[!side][block],
                                          crossovers + passed, within);
        passed += within;
        done = block;
    }
    memcpy(out + done, strands[num_crossovers & 1] + done,
           (pool->blocks.count - done) * sizeof(*out));
    return add_haplotype(pool, summarise(pool, out));
}

uint32_t spoor_gene_pool_mutate(spoor_gene_pool *pool, uint32_t haplotype,
                                spoor_selected_mutation mutation)
{
    uint32_t *out = make_room(pool);
    if (out == NULL) {
        return haplotype;
    }
    const uint32_t block = block_of(&pool->blocks, mutation.position);
    memcpy(out, runs_of(pool, haplotype), pool->blocks.count * sizeof(*out));
    out[block] = spoor_runs_mutate(&pool->store, out[block], mutation);
    return add_haplotype(pool, spoor_load_join(pool->haplotypes.items[haplotype], &mutation.load));
}

double spoor_gene_pool_shared_excess(const spoor_gene_pool *pool, uint32_t first, uint32_t second)
{
    double excess = 1;
    for (uint32_t block = 0; block < pool->blocks.count; block++) {
        excess *= spoor_runs_shared_excess(&pool->store, runs_of(pool, first)[block],
                                           runs_of(pool, second)[block]);
    }
    return excess;
}

spoor_bounds spoor_gene_pool_bound_excess(const spoor_gene_pool *pool, uint32_t first,
                                          uint32_t second)
{
    spoor_bounds excess = {1, 1};
    for (uint32_t block = 0; block < pool->blocks.count; block++) {
        const spoor_load *a = &pool->store.runs.items[runs_of(pool, first)[block]].load;
        const spoor_load *b = &pool->store.runs.items[runs_of(pool, second)[block]].load;
        excess.least *= SPOOR_MAX(a->least_excess, b->least_excess);
        excess.most *= SPOOR_MIN(a->most_excess, b->most_excess);
    }
    return excess;
}

/* In words of four bytes. */
static size_t size_of(const spoor_gene_pool *pool)
{
    const size_t bytes = pool->haplotypes.count * sizeof(spoor_load) +
                         pool->store.runs.count * sizeof(spoor_mutation_run);
    return bytes / sizeof(uint32_t) + pool->runs.count + pool->store.numbers.count;
}

/* `carriers` counts the genomes that have each haplotype, and becomes its new number. */
static void keep_carried(spoor_gene_pool *pool, uint32_t *carriers, const uint32_t *run_numbers)
{
    const size_t count = pool->haplotypes.count;
    pool->haplotypes.count = pool->runs.count = 0;
    for (size_t haplotype = 0; haplotype < count; haplotype++) {
        if (carriers[haplotype] > 0) {
            uint32_t *out = runs_of(pool, pool->haplotypes.count);
            const uint32_t *runs = runs_of(pool, haplotype);
            for (uint32_t block = 0; block < pool->blocks.count; block++) {
                out[block] = run_numbers[runs[block]];
            }
            carriers[haplotype] = add_haplotype(pool, summarise(pool, out));
        }
    }
}

void spoor_gene_pool_tidy(spoor_gene_pool *pool, uint32_t *genomes, size_t num_genomes)
{
    if (size_of(pool) < 4 * pool->size_when_tidied + 8 * num_genomes) {
        return;
    }
    uint32_t *carriers = calloc(pool->haplotypes.count + pool->store.runs.count, sizeof(*carriers));
    if (carriers == NULL) {
        pool->store.failed = true;
        return;
    }
    uint32_t *run_carriers = carriers + pool->haplotypes.count;
    for (size_t genome = 0; genome < num_genomes; genome++) {
        carriers[genomes[genome] / 2]++;
    }
    for (size_t haplotype = 0; haplotype < pool->haplotypes.count; haplotype++) {
        const uint32_t *runs = runs_of(pool, haplotype);
        for (uint32_t block = 0; carriers[haplotype] > 0 && block < pool->blocks.count; block++) {
            run_carriers[runs[block]] += carriers[haplotype];
        }
    }
    spoor_runs_tidy(&pool->store, run_carriers, num_genomes);
    if (!pool->store.failed) {
        keep_carried(pool, carriers, run_carriers);
        for (size_t genome = 0; genome < num_genomes; genome++) {
            genomes[genome] =
                2 * carriers[genomes[genome] / 2] | (genomes[genome] & SPOOR_SWEEP_BIT);
        }
    }
    pool->size_when_tidied = size_of(pool);
    free(carriers);
}

void spoor_gene_pool_copy(spoor_gene_pool *to, const spoor_gene_pool *from)
{
    to->blocks = from->blocks;
    to->size_when_tidied = from->size_when_tidied;
    spoor_runs_copy(&to->store, &from->store);
    to->store.failed |= !SPOOR_ARRAY_COPY(to->haplotypes, from->haplotypes) ||
                        !SPOOR_ARRAY_COPY(to->runs, from->runs);
}

void spoor_gene_pool_free(spoor_gene_pool *pool)
{
    spoor_runs_free(&pool->store);
    free(pool->haplotypes.items);
    free(pool->runs.items);
    *pool = (spoor_gene_pool){0};
}
