#include "methods/likelihood/read_classes.h"

#include "base/parallel.h"

enum {
    TOTAL,
    SEGREGATING,
    COPIES,
    NUM_PRODUCTS
};

enum {
    /* Minor counts go by halves up to this, and from there in steps of the same share. */
    FINE_COPIES = 8,
    SIDES = 3, /* Folded, and with the derived allele the rarer or the commoner. */
    SITES_PER_TASK = 1024
};

typedef struct {
    const spoor_read_classes *classes;
    const spoor_contig *contig;
    spoor_counter *counters;
    int32_t *assigned;
} assignment;

static int32_t step_of(double minor)
{
    return (int32_t) lround(
        2 * (minor < FINE_COPIES ? minor : FINE_COPIES * (1 + log(minor / FINE_COPIES))));
}

static int32_t classify(const spoor_read_classes *self, spoor_band band, bool polarised,
                        float *total_out)
{
    float sums[NUM_PRODUCTS];
    SPOOR_KERNEL(spoor_band_products)(band, self->products[polarised], NUM_PRODUCTS, sums);
    *total_out = sums[TOTAL];
    if (2 * sums[SEGREGATING] <= sums[TOTAL]) {
        return -1;
    }
    const double size = self->prior->counted.size;
    const double copies = sums[COPIES] / sums[SEGREGATING];
    const int32_t side = !polarised || self->folded ? 0 : 2 * copies <= size ? 1 : 2;
    return SIDES * step_of(fmin(copies, size - copies)) + side;
}

static void add_sites(const spoor_read_classes *self, const spoor_sampled_sites *sites,
                      bool polarised)
{
    const uint32_t size = self->prior->counted.size;
    for (const spoor_band *band = sites->bands; band < sites->bands + sites->count; band++) {
        float total = 0;
        const int32_t class = classify(self, *band, polarised, &total);
        const uint32_t end = class < 0 ? 0 : SPOOR_MIN(band->first + band->count, size);
        for (uint32_t copies = SPOOR_MAX(band->first, 1); copies < end; copies++) {
            const double half = band->values[copies - band->first] / (2.0 * total);
            self->bands[class].chance[copies] += half;
            self->bands[class].chance[polarised ? copies : size - copies] += half;
        }
    }
}

spoor_read_classes spoor_read_classes_make(const spoor_count_prior *prior, bool folded,
                                           spoor_arena *arena)
{
    const uint32_t size = prior->counted.size;
    spoor_read_classes self = {prior, folded, (size_t) SIDES * (step_of(size / 2.0) + 1)};
    self.bands = SPOOR_NEW(arena, spoor_class_band, self.count + 1);
    for (size_t class = 0; !arena->failed && class <= self.count; class ++) {
        self.bands[class] = (spoor_class_band){SPOOR_NEW(arena, double, size + 1), 0, size + 1};
    }
    for (int polarised = 0; polarised < 2; polarised++) {
        const float *weights = self.products[polarised][TOTAL] = prior->weights[polarised];
        float *segregating = SPOOR_NEW(arena, float, spoor_padded_counts(size));
        float *copies = SPOOR_NEW(arena, float, spoor_padded_counts(size));
        for (uint32_t count = 1; !arena->failed && count < size; count++) {
            copies[count] = (float) count * (segregating[count] = weights[count]);
        }
        self.products[polarised][SEGREGATING] = segregating;
        self.products[polarised][COPIES] = copies;
        for (size_t depth = 0; !arena->failed && depth < SPOOR_DEPTH_CLASSES; depth++) {
            add_sites(&self, &prior->sample.groups[depth][polarised], polarised);
        }
    }
    for (size_t class = 0; !arena->failed && class < self.count; class ++) {
        for (uint32_t count = 1; count < size; count++) {
            self.bands[self.count].chance[count] += self.bands[class].chance[count];
        }
    }
    return self;
}

static int assign_sites(void *context, size_t task, int worker, spoor_error *error)
{
    (void) error;
    const assignment *self = context;
    const size_t end = SPOOR_MIN((task + 1) * SITES_PER_TASK, self->contig->num_sites);
    for (size_t site = task * SITES_PER_TASK; site < end; site++) {
        float total = 0;
        self->assigned[site] =
            classify(self->classes,
                     SPOOR_KERNEL(spoor_count_likelihood)(&self->counters[worker],
                                                          spoor_site_cells(self->contig, site)),
                     self->contig->flags[site] & SPOOR_SITE_POLARISED, &total);
    }
    return SPOOR_OK;
}

int spoor_read_classes_assign(const spoor_read_classes *classes, const spoor_contig *contig,
                              int32_t *classes_out, spoor_error *error)
{
    spoor_arena arena = {0};
    assignment self = {classes, contig,
                       spoor_counters_make(contig, spoor_counted_of(contig->panels), &arena)};
    self.assigned = classes_out;
    const int status =
        arena.failed ? spoor_no_memory(error)
                     : spoor_parallel_for((contig->num_sites + SITES_PER_TASK - 1) / SITES_PER_TASK,
                                          assign_sites, &self, error);
    spoor_arena_free(&arena);
    return status;
}
