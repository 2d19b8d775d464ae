#include "infer/enrich/places.h"

#include <stdlib.h>

#include "base/numeric.h"
#include "base/order.h"
#include "base/parallel.h"
#include "base/rounding.h"
#include "model/naming.h"

enum {
    GRID_PLACES = 50000,
    MOST_STRATA = 80, /* More leave a region little room; fewer match the coldest places poorly. */
    MOST_TRIES = 50
};

/* Regions whose widths round alike, in steps of this in the logarithm, share their covariates. */
#define WIDTH_STEP 0.25

enum {
    RATE,
    B_VALUE,
    GENE_DENSITY,
    CALLABLE_SHARE,
    NUM_COVARIATES
};

/* False peaks follow recombination most closely, so it is matched best. */
static const float weights[NUM_COVARIATES] = {3, 1, 1, 1};

typedef struct {
    spoor_places *all;
    const spoor_surveyed *survey;
    const spoor_genes *genes;
    int64_t width; /* At which the covariates stand. */
    float *ranks[NUM_COVARIATES];
    spoor_keyed_row *order;
    spoor_moved_region *stratum_of; /* By place; only its `like` and `num_like`. */
} matching;

typedef struct {
    spoor_place place;
    int64_t width; /* 0 for a point of the grid. */
} candidate;

static int compare_candidates(const void *first, const void *second)
{
    const spoor_place *a = first, *b = second;
    return a->contig != b->contig ? SPOOR_COMPARE(a->contig, b->contig)
                                  : SPOOR_COMPARE(a->middle, b->middle);
}

static int compare_regions(const void *first, const void *second)
{
    const spoor_moved_region *a = first, *b = second;
    return a->width != b->width ? SPOOR_COMPARE(b->width, a->width)
                                : SPOOR_COMPARE(a->home, b->home);
}

/* The regions as they were given, and their number. */
static int64_t *list_widths(const spoor_mask_set *regions, size_t *count_out, spoor_arena *arena)
{
    size_t count = 0;
    for (size_t contig = 0; contig < regions->contigs.count; contig++) {
        count += regions->masks[contig].count;
    }
    int64_t *widths = SPOOR_NEW(arena, int64_t, count + 1);
    *count_out = 0;
    for (size_t contig = 0; widths != NULL && contig < regions->contigs.count; contig++) {
        const spoor_mask *mask = &regions->masks[contig];
        for (size_t at = 0; at < mask->count; at++) {
            widths[(*count_out)++] = mask->intervals[at].end - mask->intervals[at].start + 1;
        }
    }
    return widths;
}

static size_t merge_regions(spoor_places *self, const spoor_surveyed *survey, candidate *out)
{
    size_t count = 0;
    for (size_t contig = 0; contig < self->contigs->count; contig++) {
        const spoor_mask *own = spoor_mask_set_find(&survey->regions, self->contigs->items[contig]);
        for (size_t at = 0; own != NULL && at < own->count;) {
            spoor_interval span = own->intervals[at];
            const size_t first = at;
            while (++at < own->count && own->intervals[at].start - span.end <= self->gap) {
                span.end = own->intervals[at].end;
            }
            const int64_t width = span.end - span.start + 1;
            if (spoor_mask_bases(&survey->callable.masks[contig], span.start, span.end) > 0) {
                out[count++] = (candidate){{contig, span.start + width / 2}, width};
                self->num_outside -= at - first;
            }
        }
    }
    return count;
}

/* Evenly over the callable bases. */
static size_t lay_grid(const spoor_mask_set *callable, candidate *out)
{
    double total = 0;
    for (size_t contig = 0; contig < callable->contigs.count; contig++) {
        total += (double) spoor_mask_bases(&callable->masks[contig], 0, SPOOR_FARTHEST_POSITION);
    }
    const double step = fmax(total / GRID_PLACES, 1);
    double ahead = step / 2;
    size_t count = 0;
    for (size_t contig = 0; contig < callable->contigs.count; contig++) {
        const spoor_mask *mask = &callable->masks[contig];
        for (size_t at = 0; at < mask->count; at++) {
            const spoor_interval span = mask->intervals[at];
            const double length = (double) (span.end - span.start + 1);
            while (ahead < length && count < GRID_PLACES) {
                out[count++] = (candidate){{contig, span.start + (int64_t) ahead}};
                ahead += step;
            }
            ahead -= length;
        }
    }
    return count;
}

/* The regions' own places join the grid, so that the data are one of the possible draws. */
static int lay_places(spoor_places *self, const spoor_surveyed *survey, spoor_arena *scratch,
                      spoor_error *error)
{
    size_t given = 0;
    int64_t *widths = list_widths(&survey->regions, &given, scratch);
    candidate *candidates = SPOOR_NEW(scratch, candidate, given + GRID_PLACES);
    if (scratch->failed) {
        return spoor_no_memory(error);
    }
    spoor_sort_integers(widths, given);
    self->gap = self->gap < 0 ? widths[given / 2] : self->gap;
    self->num_outside = given;
    const size_t count = merge_regions(self, survey, candidates);
    if (count == 0 || count > SPOOR_MOST_MOVED_REGIONS) {
        return spoor_fail(error, SPOOR_ERR_UNSUITED,
                          "%zu regions lie in the callable genome, and the test takes 1 to %d",
                          count, SPOOR_MOST_MOVED_REGIONS);
    }
    self->num_places = count + lay_grid(&survey->callable, candidates + count);
    self->places = SPOOR_NEW(&self->arena, spoor_place, self->num_places);
    self->regions = SPOOR_NEW(&self->arena, spoor_moved_region, count);
    if (self->arena.failed) {
        return spoor_no_memory(error);
    }
    qsort(candidates, self->num_places, sizeof(*candidates), compare_candidates);
    for (uint32_t place = 0; place < self->num_places; place++) {
        self->places[place] = candidates[place].place;
        if (candidates[place].width > 0) {
            self->regions[self->num_regions++] =
                (spoor_moved_region){candidates[place].width, place};
        }
    }
    qsort(self->regions, count, sizeof(*self->regions), compare_regions);
    return SPOOR_OK;
}

static double count_genes(const spoor_genes *genes, int64_t contig, spoor_interval span)
{
    size_t count = 0, touching = 0;
    const spoor_gene *run = spoor_genes_on(genes, contig, span.start, span.end, &count);
    for (size_t gene = 0; gene < count; gene++) {
        touching += run[gene].end >= span.start;
    }
    return (double) touching;
}

static double mean_b(const spoor_b_track *track, spoor_interval span)
{
    const int points = 5;
    double sum = 0;
    for (int point = 0; point < points; point++) {
        sum += spoor_b_track_value(track, span.start + (span.end - span.start) * (2 * point + 1) /
                                                           (2 * (int64_t) points));
    }
    return isnan(sum) ? -1 : sum;
}

typedef struct {
    const spoor_map *map;
    const spoor_b_track *b_track;
    int64_t gene_contig;
} contig_tracks;

static contig_tracks tracks_of(const matching *self, size_t contig)
{
    const char *name = self->all->contigs->items[contig];
    const spoor_b_map *b_map = &self->survey->b_map;
    return (contig_tracks){spoor_map_set_find(&self->survey->maps, name),
                           b_map->contigs.count == 0 ? NULL : spoor_b_map_find(b_map, name),
                           self->genes == NULL ? -1
                                               : spoor_contig_find(&self->genes->contigs, name)};
}

/* -1 where it is not known, so that such places match each other. */
static double covariate_at(const matching *self, const contig_tracks *tracks, size_t covariate,
                           spoor_place place)
{
    const spoor_interval span = spoor_place_span(place, self->width);
    if (covariate == RATE) {
        const spoor_map *map = tracks->map;
        return map == NULL ? -1
                           : (float) (spoor_map_morgans(map, (double) span.end + 1) -
                                      spoor_map_morgans(map, (double) span.start));
    }
    if (covariate == B_VALUE) {
        return tracks->b_track == NULL ? -1 : mean_b(tracks->b_track, span);
    }
    if (covariate == GENE_DENSITY) {
        return self->genes == NULL ? -1 : count_genes(self->genes, tracks->gene_contig, span);
    }
    return (double) spoor_mask_bases(&self->survey->callable.masks[place.contig], span.start,
                                     span.end);
}

/* Ties share their mean rank. */
static int rank_covariate(void *context, size_t covariate, int worker, spoor_error *error)
{
    (void) worker, (void) error;
    const matching *self = context;
    const size_t count = self->all->num_places;
    spoor_keyed_row *order = self->order + 2 * count * covariate;
    const spoor_place *places = self->all->places;
    contig_tracks tracks = {0};
    for (size_t place = 0; place < count; place++) {
        if (place == 0 || places[place].contig != places[place - 1].contig) {
            tracks = tracks_of(self, places[place].contig);
        }
        const double value = covariate_at(self, &tracks, covariate, places[place]);
        order[place] = (spoor_keyed_row){spoor_real_key(value), (int32_t) place};
    }
    spoor_order_rows(order, order + count, count);
    for (size_t first = 0, end = 0; first < count; first = end) {
        end = SPOOR_BISECT(at, first, count, order[at].key == order[first].key);
        for (size_t at = first; at < end; at++) {
            self->ranks[covariate][order[at].row] =
                weights[covariate] * (float) (first + end) / (float) (2 * count);
        }
    }
    return SPOOR_OK;
}

static float mean_rank(const float *ranks, const uint32_t *places, size_t count)
{
    double sum = 0;
    for (size_t at = 0; at < count; at++) {
        sum += ranks[places[at]];
    }
    return (float) (sum / (double) count);
}

/* The covariate whose mean parts these places best; -1 if none leaves two parts large enough. */
static int best_split(const matching *self, const uint32_t *places, size_t count)
{
    const size_t least = self->all->num_places / MOST_STRATA + 1;
    int best = -1;
    double most = 0;
    for (int covariate = 0; count >= 2 * least && covariate < NUM_COVARIATES; covariate++) {
        const float *ranks = self->ranks[covariate];
        const float mean = mean_rank(ranks, places, count);
        size_t below = 0;
        double shortfall = 0;
        for (size_t at = 0; at < count; at++) {
            below += ranks[places[at]] < mean;
            shortfall += SPOOR_MAX(mean - ranks[places[at]], 0);
        }
        const double explained = shortfall * shortfall / (double) (below * (count - below));
        if (below >= least && count - below >= least && explained > most) {
            best = covariate;
            most = explained;
        }
    }
    return best;
}

/* Strata, unlike each region's nearest places, make the data just one more of the draws. */
static void stratify(const matching *self, uint32_t *places)
{
    size_t ends[MOST_STRATA + 1] = {self->all->num_places};
    for (size_t first = 0, depth = 1; depth > 0;) {
        const size_t count = ends[depth - 1] - first;
        uint32_t *own = places + first;
        const int covariate = best_split(self, own, count);
        if (covariate < 0) {
            for (size_t at = 0; at < count; at++) {
                self->stratum_of[own[at]] = (spoor_moved_region){.like = own, count};
            }
            first = ends[--depth];
            continue;
        }
        const float mean = mean_rank(self->ranks[covariate], own, count);
        size_t below = 0;
        for (size_t at = 0; at < count; at++) {
            const uint32_t place = own[at];
            own[at] = own[below];
            own[below] = place;
            below += self->ranks[covariate][place] < mean;
        }
        ends[depth++] = first + below;
    }
}

static int64_t class_width(const spoor_moved_region *region)
{
    return llround(spoor_round_geometrically((double) region->width, WIDTH_STEP, 1));
}

/* Some regions of one class of width. */
static int match_regions(matching *self, spoor_moved_region *regions, size_t count,
                         spoor_error *error)
{
    self->width = regions[count / 2].width;
    uint32_t *places = SPOOR_NEW(&self->all->arena, uint32_t, self->all->num_places);
    if (places == NULL) {
        return spoor_no_memory(error);
    }
    if (spoor_parallel_for(NUM_COVARIATES, rank_covariate, self, error)) {
        return error->status;
    }
    for (uint32_t place = 0; place < self->all->num_places; place++) {
        places[place] = place;
    }
    stratify(self, places);
    for (spoor_moved_region *region = regions; region < regions + count; region++) {
        region->like = self->stratum_of[region->home].like;
        region->num_like = self->stratum_of[region->home].num_like;
    }
    return SPOOR_OK;
}

int spoor_places_find(const spoor_surveyed *survey, const spoor_genes *genes, int64_t gap,
                      spoor_places *places_out, spoor_error *error)
{
    spoor_places *all = places_out;
    *all = (spoor_places){&survey->callable.contigs, .gap = gap};
    spoor_arena scratch = {0};
    int status = lay_places(all, survey, &scratch, error);
    matching self = {all, survey, genes};
    for (size_t covariate = 0; covariate < NUM_COVARIATES; covariate++) {
        self.ranks[covariate] = SPOOR_NEW(&scratch, float, all->num_places);
    }
    self.order = SPOOR_NEW(&scratch, spoor_keyed_row, 2 * all->num_places * NUM_COVARIATES);
    self.stratum_of = SPOOR_NEW(&scratch, spoor_moved_region, all->num_places);
    status = scratch.failed ? spoor_no_memory(error) : status;
    for (size_t first = 0, end = 0; status == SPOOR_OK && first < all->num_regions; first = end) {
        end = SPOOR_BISECT(at, first, all->num_regions,
                           class_width(&all->regions[at]) == class_width(&all->regions[first]));
        status = match_regions(&self, all->regions + first, end - first, error);
    }
    spoor_arena_free(&scratch);
    return status;
}

static bool is_near(const spoor_places *self, size_t one, size_t other, int64_t reach)
{
    return other < self->num_places && self->places[one].contig == self->places[other].contig &&
           llabs(self->places[one].middle - self->places[other].middle) <= reach;
}

/* A region takes the places within its reach. Those that came before are wider, so it meets one of
 * them only if one of its two outermost places is taken. */
void spoor_places_draw(const spoor_places *self, spoor_random *random, uint32_t mark,
                       uint32_t *taken, uint32_t *places_out)
{
    for (size_t index = 0; index < self->num_regions; index++) {
        const spoor_moved_region *region = &self->regions[index];
        const int64_t reach = (region->width + self->gap) / 2;
        size_t first = 0, last = 0;
        for (int tries = 0;
             tries == 0 || (tries < MOST_TRIES && (taken[first] == mark || taken[last] == mark));
             tries++) {
            const size_t place = region->like[spoor_random_below(random, region->num_like)];
            for (first = place; is_near(self, place, first - 1, reach);) {
                first--;
            }
            for (last = place; is_near(self, place, last + 1, reach);) {
                last++;
            }
            places_out[index] = (uint32_t) place;
        }
        for (size_t place = first; place <= last; place++) {
            taken[place] = mark;
        }
    }
}
