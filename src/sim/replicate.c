#include "sim/replicate.h"

#include "base/parallel.h"
#include "base/reverse.h"

void spoor_replicate_check_cancelled(spoor_replicate *replicate)
{
    spoor_error error;
    replicate->failed |= spoor_check_cancelled(&error) != SPOOR_OK;
}

spoor_chromosome spoor_chromosome_make(const spoor_map *map, double origin, uint32_t length)
{
    return (spoor_chromosome){length, origin, *map, map->rate > 0 ? 1 / map->rate : 0};
}

void spoor_clock_start(spoor_mutation_clock *clock, spoor_random random, double rate, int64_t count,
                       double total)
{
    *clock = (spoor_mutation_clock){random, .rate = rate, .remaining = count, .total = total};
    spoor_clock_advance(clock);
}

void spoor_clock_advance(spoor_mutation_clock *clock)
{
    const double wait = spoor_random_exponential(&clock->random);
    if (clock->remaining > 0) {
        /* The least of so many uniform points. */
        clock->next -= (clock->total - clock->next) * expm1(-wait / (double) clock->remaining--);
    } else {
        clock->next += clock->remaining < 0 && clock->rate > 0 ? wait / clock->rate : INFINITY;
    }
}

bool spoor_replicate_add_site(spoor_replicate *replicate, uint32_t base, double exact_position,
                              int32_t node, double time)
{
    spoor_contig *contig = replicate->contig;
    const size_t site = contig->num_sites;
    const bool continuous = replicate->scenario->continuous;
    if ((site == contig->site_capacity &&
         spoor_contig_reserve(contig, site + 256, &(spoor_error){0})) ||
        (continuous &&
         !SPOOR_RESERVE(replicate->exact_positions, replicate->position_capacity, site + 1))) {
        replicate->failed = true;
        return false;
    }
    contig->position[site] = contig->start + base;
    contig->flags[site] = SPOOR_SITE_POLARISED;
    contig->num_sites++;
    if (continuous) {
        replicate->exact_positions[site] = exact_position;
    } else if (replicate->trees != NULL && node != SPOOR_NONE) {
        const char *alleles = replicate->scenario->alleles;
        const int32_t tree_site = spoor_trees_add_site(replicate->trees, base, alleles[0]);
        spoor_trees_add_mutation(replicate->trees,
                                 (spoor_mutation){time, tree_site, node, alleles[1]});
    }
    return true;
}

void spoor_replicate_reverse_sites(spoor_replicate *replicate)
{
    spoor_contig *contig = replicate->contig;
    spoor_reverse(contig->position, contig->num_sites, sizeof(int64_t));
    if (replicate->scenario->continuous) {
        spoor_reverse(replicate->exact_positions, contig->num_sites, sizeof(double));
    }
    for (size_t index = 0; contig->holds & SPOOR_HAPLOTYPES && index < contig->num_panels;
         index++) {
        spoor_panel *panel = &contig->panels[index];
        spoor_reverse(panel->derived, contig->num_sites, panel->words_per_site * sizeof(uint64_t));
    }
}
