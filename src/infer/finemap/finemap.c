#include "infer/finemap/finemap.h"

#include <inttypes.h>
#include <math.h>

#include "base/numeric.h"
#include "base/order.h"
#include "infer/finemap/posterior.h"

enum {
    POINTS_PER_CELL = 4 /* Over which an unlisted cause's probability is spread. */
};

/* Join the two alleles of each site. */
static void list_variants(const spoor_cause_posterior *self, spoor_fine_map *map)
{
    spoor_variant_chance *last = NULL;
    for (size_t index = 0; index < self->causes.count; index++) {
        const spoor_cause *cause = &self->causes.items[index];
        const double probability = self->probability[index];
        if (cause->kind != SPOOR_CAUSE_VARIANT) {
            map->missing += probability;
            map->fixed += cause->kind == SPOOR_CAUSE_FIXED ? probability : 0;
            continue;
        }
        const size_t site = self->stretch->first_site + cause->site;
        if (last == NULL || last->site != site) {
            last = &map->variants[map->num_variants++];
            last->site = site;
        }
        last->is_derived = probability >= last->probability ? cause->is_derived : last->is_derived;
        last->probability += probability;
        map->fixed += spoor_cause_frequency(cause) == 1 ? probability : 0;
    }
}

/* Returns the first. */
static const spoor_variant_chance *rank_variants(double credible, spoor_keyed_row *order,
                                                 spoor_fine_map *map)
{
    double total = 0, sum = 0;
    for (size_t index = 0; index < map->num_variants; index++) {
        total += map->variants[index].probability;
        order[index] =
            (spoor_keyed_row){spoor_real_key(-map->variants[index].probability), (int32_t) index};
    }
    spoor_order_rows(order, order + map->num_variants, map->num_variants);
    for (size_t rank = 0; rank < map->num_variants; rank++) {
        spoor_variant_chance *variant = &map->variants[order[rank].row];
        variant->rank = (int64_t) rank + 1;
        variant->is_credible = sum < credible * total;
        sum += variant->probability;
    }
    return map->num_variants > 0 ? &map->variants[order[0].row] : NULL;
}

/* Probability that is spread evenly over some bases. */
typedef struct {
    double from, to, probability;
} piece;

/* The median, and the shortest interval that is credible. */
static void find_place(const spoor_cause_posterior *self, double credible, piece *pieces,
                       spoor_keyed_row *order, spoor_fine_map *map)
{
    size_t count = 0;
    for (size_t index = 0; index < self->causes.count; index++) {
        const size_t parts = index < self->num_of_variants ? 1 : POINTS_PER_CELL;
        const double width = index < self->num_of_variants ? 0 : self->cell / POINTS_PER_CELL;
        for (size_t part = 0; part < parts; part++, count++) {
            const double from =
                self->causes.items[index].position + width * ((double) part - (double) parts / 2);
            pieces[count] = (piece){from, from + width, self->probability[index] / (double) parts};
            order[count] = (spoor_keyed_row){spoor_real_key(from + width / 2), (int32_t) count};
        }
    }
    spoor_order_rows(order, order + count, count);
    double before = 0, within = 0, shortest = INFINITY;
    for (size_t first = 0, last = 0; last < count; last++) {
        const piece *end = &pieces[order[last].row];
        map->peak = before < 0.5 ? llrint((end->from + end->to) / 2) : map->peak;
        before += end->probability;
        within += end->probability;
        while (first < last && within - pieces[order[first].row].probability >= credible) {
            within -= pieces[order[first++].row].probability;
        }
        const double from = pieces[order[first].row].from;
        if (within >= credible && end->to - from < shortest) {
            shortest = end->to - from;
            map->peak_low = (int64_t) ceil(from);
            map->peak_high = (int64_t) floor(end->to);
        }
    }
}

/* Average over causes at even steps of the cumulative probability. */
static void find_strength(const spoor_cause_posterior *self, const spoor_finemap_request *request,
                          spoor_fine_map *map)
{
    spoor_cause chosen[SPOOR_MOST_WEIGHED_CAUSES];
    size_t count = 0;
    double sum = 0;
    for (size_t index = 0; index < self->causes.count; index++) {
        sum += self->probability[index] * SPOOR_MOST_WEIGHED_CAUSES;
        while (count < SPOOR_MOST_WEIGHED_CAUSES && (double) count + 0.5 < sum) {
            chosen[count++] = self->causes.items[index];
        }
    }
    spoor_sweep_strength strength;
    spoor_sweep_strength_find(self->stretch, &request->rates, chosen, count, &strength);
    map->s = spoor_log_mixture_estimate(&strength.s, request->level);
    map->age = spoor_log_mixture_estimate(&strength.age, request->level);
}

static int conclude(spoor_cause_posterior *self, const spoor_finemap_request *request,
                    spoor_fine_map *map, spoor_error *error)
{
    const size_t most = POINTS_PER_CELL * self->causes.count;
    map->variants = SPOOR_NEW(&map->arena, spoor_variant_chance, self->num_of_variants);
    spoor_keyed_row *order = SPOOR_NEW(&self->arena, spoor_keyed_row, 2 * most);
    piece *pieces = SPOOR_NEW(&self->arena, piece, most);
    if (map->arena.failed || self->arena.failed) {
        return spoor_no_memory(error);
    }
    list_variants(self, map);
    const spoor_variant_chance *first = rank_variants(request->credible, order, map);
    map->best = map->fixed < 0.5 || map->missing < 0.5 ? first : NULL;
    find_place(self, request->credible, pieces, order, map);
    map->peak_low = SPOOR_MIN(map->peak_low, map->peak);
    map->peak_high = SPOOR_MAX(map->peak_high, map->peak);
    find_strength(self, request, map);
    return SPOOR_OK;
}

int spoor_finemap(const spoor_contig *contig, const spoor_finemap_request *request,
                  spoor_fine_map *map_out, spoor_error *error)
{
    *map_out = (spoor_fine_map){0};
    spoor_sweep_stretch stretch;
    spoor_cause_posterior self = {0};
    int status = spoor_sweep_stretch_open(&stretch, contig, request->start, request->end,
                                          request->phased, error);
    const int64_t start = map_out->start = SPOOR_MAX(request->start, stretch.contig.start);
    const int64_t end = map_out->end = SPOOR_MIN(request->end, stretch.contig.end);
    if (status == SPOOR_OK && start > end) {
        status = spoor_fail(error, SPOOR_ERR_UNSUITED,
                            "%s:%" PRId64 "-%" PRId64 " lies beyond the contig's SNPs",
                            contig->name, request->start, request->end);
    }
    status = status ? status : spoor_cause_posterior_find(&stretch, start, end, &self, error);
    status = status ? status : conclude(&self, request, map_out, error);
    spoor_cause_posterior_free(&self);
    spoor_sweep_stretch_free(&stretch);
    return status;
}
