#include "sim/forward/pedigree.h"

#include <stdlib.h>

#include "base/numeric.h"

void spoor_pedigree_found(spoor_pedigree *pedigree, uint32_t length, uint32_t num_samples,
                          const uint32_t *first_of_deme, size_t num_demes)
{
    const uint32_t num_founders = 2 * first_of_deme[num_demes];
    *pedigree = (spoor_pedigree){length, num_samples, 0, num_founders, num_founders};
    spoor_forward_tables *tables = &pedigree->tables;
    if (!SPOOR_ARRAY_ROOM(tables->nodes, (size_t) num_samples + num_founders)) {
        pedigree->failed = true;
        return;
    }
    while (tables->nodes.count < num_samples) {
        tables->nodes.items[tables->nodes.count++] = (spoor_forward_node){0};
    }
    for (int32_t deme = 0; deme < (int32_t) num_demes; deme++) {
        while (tables->nodes.count < num_samples + 2 * first_of_deme[deme + 1]) {
            tables->nodes.items[tables->nodes.count++] = (spoor_forward_node){0, deme};
        }
    }
}

uint32_t *spoor_pedigree_add_generation(spoor_pedigree *pedigree, uint32_t num_living,
                                        uint32_t num_genomes)
{
    if (!SPOOR_ARRAY_ROOM(pedigree->words, num_genomes) ||
        !SPOOR_ARRAY_PUSH(pedigree->first_words, pedigree->words.count)) {
        pedigree->failed = true;
        return NULL;
    }
    pedigree->words.count += num_genomes;
    pedigree->generation++;
    pedigree->num_living = num_living;
    pedigree->most_genomes = SPOOR_MAX(pedigree->most_genomes, num_genomes);
    return spoor_pedigree_parents(pedigree);
}

void spoor_pedigree_add_crossovers(spoor_pedigree *pedigree, uint32_t genome, const uint32_t *bases,
                                   uint32_t count)
{
    if (!SPOOR_ARRAY_ROOM(pedigree->words, count + 2)) {
        pedigree->failed = true;
        return;
    }
    uint32_t *parents = spoor_pedigree_parents(pedigree);
    uint32_t *record = pedigree->words.items + pedigree->words.count;
    record[0] = parents[genome];
    record[1] = count;
    for (uint32_t index = 0; index < count; index++) {
        record[2 + index] = bases[index];
    }
    parents[genome] = SPOOR_RECOMBINANT | (uint32_t) (record - parents);
    pedigree->words.count += count + 2;
    pedigree->failed |= record - parents >= SPOOR_RECOMBINANT;
}

void spoor_pedigree_add_sample(spoor_pedigree *pedigree, uint32_t genome, int32_t node,
                               int32_t deme)
{
    const spoor_sampled_genome sampled = {pedigree->generation, genome, node};
    pedigree->tables.nodes.items[node] = (spoor_forward_node){pedigree->generation, deme};
    pedigree->failed |= !SPOOR_ARRAY_PUSH(pedigree->sampled, sampled);
}

bool spoor_pedigree_is_full(const spoor_pedigree *pedigree)
{
    /* Some 250 generations; fewer, down to 32, where those would pass 16 MB. */
    const size_t genomes = pedigree->num_living;
    const size_t words = SPOOR_CLAMP((size_t) 1 << 22, 32 * genomes, 250 * genomes);
    return pedigree->words.count > words + 16 * pedigree->tables.edges.count;
}

void spoor_pedigree_copy(spoor_pedigree *to, const spoor_pedigree *from)
{
    to->length = from->length;
    to->num_samples = from->num_samples;
    to->generation = from->generation;
    to->num_living = from->num_living;
    to->most_genomes = from->most_genomes;
    to->failed = from->failed || !SPOOR_ARRAY_COPY(to->tables.nodes, from->tables.nodes) ||
                 !SPOOR_ARRAY_COPY(to->tables.edges, from->tables.edges) ||
                 !SPOOR_ARRAY_COPY(to->tables.origins, from->tables.origins) ||
                 !SPOOR_ARRAY_COPY(to->sampled, from->sampled) ||
                 !SPOOR_ARRAY_COPY(to->words, from->words) ||
                 !SPOOR_ARRAY_COPY(to->first_words, from->first_words) ||
                 !SPOOR_ARRAY_COPY(to->origins, from->origins);
}

void spoor_forward_tables_free(spoor_forward_tables *tables)
{
    free(tables->nodes.items);
    free(tables->edges.items);
    free(tables->origins.items);
}

void spoor_pedigree_free(spoor_pedigree *pedigree)
{
    spoor_forward_tables_free(&pedigree->tables);
    free(pedigree->sampled.items);
    free(pedigree->words.items);
    free(pedigree->first_words.items);
    free(pedigree->origins.items);
    *pedigree = (spoor_pedigree){0};
}
