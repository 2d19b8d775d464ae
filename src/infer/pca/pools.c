#include "infer/pca/pools.h"

#include <math.h>

#include "base/eigen.h"
#include "base/numeric.h"

enum {
    LEAST_POOLS = 3,
    MOST_POOLS = 2000
};

/* NaN if the reads are too few to tell sampling from difference. */
static double frequency_at(const spoor_panel *pool, size_t site)
{
    const spoor_count count = pool->counts[site];
    return count.called < 2 ? NAN : (double) count.derived / count.called;
}

static void add_site(spoor_pool_covariance *self, const spoor_contig *contig, size_t site)
{
    const size_t size = self->num_pools;
    double sum = 0;
    size_t num_read = 0;
    for (size_t pool = 0; pool < size; pool++) {
        const double frequency = self->deviations[pool] = frequency_at(&contig->panels[pool], site);
        sum += isnan(frequency) ? 0 : frequency;
        num_read += !isnan(frequency);
    }
    const double mean = sum / (double) SPOOR_MAX(num_read, 1);
    const double minor = fmin(mean, 1 - mean);
    if (2 * num_read < size || minor <= 0 || minor < self->least_frequency) {
        return;
    }
    const double scale = 1 / sqrt(mean * (1 - mean));
    for (size_t pool = 0; pool < size; pool++) {
        const double frequency = self->deviations[pool];
        if (isnan(frequency)) {
            self->num_missing[pool]++;
            self->deviations[pool] = 0;
            continue;
        }
        self->noise[pool] += frequency * (1 - frequency) * scale * scale /
                             (contig->panels[pool].counts[site].called - 1);
        const double deviation = self->deviations[pool] = (frequency - mean) * scale;
        for (size_t other = 0; other <= pool; other++) {
            self->products[pool * size + other] += deviation * self->deviations[other];
        }
    }
    self->num_snps++;
}

int spoor_pool_covariance_add(spoor_pool_covariance *self, const spoor_contig *contig,
                              spoor_error *error)
{
    const size_t size = contig->num_panels;
    if (size < LEAST_POOLS || size > MOST_POOLS) {
        return spoor_fail(error, SPOOR_ERR_DATA,
                          "pca needs from %d to %d pools in populations of their own, and there "
                          "%s %zu",
                          LEAST_POOLS, MOST_POOLS, size == 1 ? "is" : "are", size);
    }
    if (self->products == NULL) {
        self->num_pools = (uint32_t) size;
        self->products = SPOOR_NEW(&self->arena, double, size *size);
        self->noise = SPOOR_NEW(&self->arena, double, size);
        self->deviations = SPOOR_NEW(&self->arena, double, size);
        self->num_missing = SPOOR_NEW(&self->arena, size_t, size);
    }
    if (self->arena.failed) {
        return spoor_no_memory(error);
    }
    for (size_t site = 0; !contig->sex_linked && site < contig->num_sites; site++) {
        add_site(self, contig, site);
    }
    return SPOOR_OK;
}

/* A small or shallow pool would make a component of its own, so each is given the mean noise. The
 * frequencies were centred, which spread each pool's noise over the others. Returns the trace. */
static double level_noise(const spoor_pool_covariance *self)
{
    const size_t size = self->num_pools;
    double mean = 0;
    for (size_t pool = 0; pool < size; pool++) {
        mean += self->noise[pool] / (double) size;
    }
    double trace = 0;
    for (size_t pool = 0; pool < size; pool++) {
        for (size_t other = 0; other <= pool; other++) {
            double *product = &self->products[pool * size + other];
            *product += (self->noise[pool] + self->noise[other] - 2 * mean) / (double) size;
            *product -= other == pool ? self->noise[pool] - mean : 0;
            self->products[other * size + pool] = *product;
        }
        trace += self->products[pool * size + pool];
    }
    return trace;
}

int spoor_pool_components_fit(spoor_pool_covariance *self, size_t wanted,
                              spoor_components *components_out, spoor_error *error)
{
    const size_t size = self->num_pools;
    double *values = SPOOR_NEW(&self->arena, double, size);
    double *vectors = SPOOR_NEW(&self->arena, double, size *size);
    if (self->arena.failed) {
        return spoor_no_memory(error);
    }
    const double variance = level_noise(self);
    if (spoor_all_eigenvectors(self->products, size, values, vectors, error)) {
        return error->status;
    }
    spoor_components found = {.num_used = self->num_pools,
                              .num_fitted = self->num_snps,
                              .vectors = vectors,
                              .coordinates = vectors};
    while (found.count < SPOOR_MIN(wanted, size - 1) &&
           values[found.count] > SPOOR_LEAST_SHARE * variance) {
        found.shares[found.count] = values[found.count] / variance;
        found.count++;
    }
    *components_out = found;
    return SPOOR_OK;
}
