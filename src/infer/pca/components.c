#include "infer/pca/components.h"

#include <math.h>
#include <string.h>

#include "base/eigen.h"
#include "base/numeric.h"
#include "base/parallel.h"
#include "infer/pca/products.h"

/* A few times the rounding of a product in single precision. */
#define TOLERANCE 3e-7

enum {
    WIDTH = SPOOR_PRODUCT_WIDTH,
    TASK_SNPS = 8 * SPOOR_TILE_SNPS,
    /* Components of structure need under ten passes, and the rest serve those of noise. */
    MOST_PASSES = 20
};

typedef struct {
    spoor_dosage_tile tile;
    double scales[SPOOR_TILE_SNPS];
    spoor_entries by_snp[SPOOR_TILE_SNPS];
    spoor_entries *by_individual;
    double *sums; /* Of its task, by individual and then by vector. */
} workspace;

/* With X the standardised dosages, by SNP and individual, a pass over the SNPs finds XV or X'XV. */
typedef struct {
    const spoor_dosages *dosages;
    const bool *is_used;
    workspace *workspaces;
    spoor_entries *vectors; /* V, by individual. */
    double totals[WIDTH];   /* Of each of them. */
    size_t width;           /* Those that are not padding. */
    double *by_snp;         /* XV; or NULL, for X'XV of the fitted SNPs. */
    double *by_individual;
} pass;

static double scale_of(const spoor_dosage_snp *snp)
{
    const double mean = spoor_mean_dosage(snp->counts);
    return spoor_dosage_squares(snp->counts) > 0 ? 1 / sqrt(mean * (1 - mean / 2)) : 0;
}

/* Take SNPs from *next on, and find their products with the vectors. */
static void project_tile(const pass *self, size_t *next, size_t end, workspace *work)
{
    spoor_dosage_tile *tile = &work->tile;
    for (tile->count = 0; *next < end && tile->count < SPOOR_TILE_SNPS; ++*next) {
        const spoor_dosage_snp *snp = &self->dosages->snps[*next];
        if (snp->is_fitted || self->by_snp != NULL) {
            tile->rows[tile->count] = spoor_dosage_row(self->dosages, snp);
            tile->means[tile->count] = (float) spoor_mean_dosage(snp->counts);
            work->scales[tile->count++] = scale_of(snp);
        }
    }
    SPOOR_KERNEL(spoor_sum_over_individuals)(tile, self->vectors, work->by_snp);
    for (size_t snp = 0; snp < tile->count; snp++) {
        const double scale = work->scales[snp] * (self->by_snp != NULL ? 1 : work->scales[snp]);
        for (size_t lane = 0; lane < WIDTH; lane++) {
            float *product = &work->by_snp[snp].of[lane];
            *product = (float) ((*product - tile->means[snp] * self->totals[lane]) * scale);
        }
    }
}

static void add_to_sums(workspace *work)
{
    const spoor_dosage_tile *tile = &work->tile;
    double of_means[WIDTH] = {0};
    for (size_t snp = 0; snp < tile->count; snp++) {
        for (size_t lane = 0; lane < WIDTH; lane++) {
            of_means[lane] += (double) tile->means[snp] * work->by_snp[snp].of[lane];
        }
    }
    SPOOR_KERNEL(spoor_sum_over_snps)(tile, work->by_snp, work->by_individual);
    for (size_t individual = 0; individual < tile->num_individuals; individual++) {
        for (size_t lane = 0; lane < WIDTH; lane++) {
            work->sums[individual * WIDTH + lane] +=
                work->by_individual[individual].of[lane] - of_means[lane];
        }
    }
}

static int run_task(void *context, size_t task, int worker, spoor_error *error)
{
    (void) error;
    const pass *self = context;
    workspace *work = &self->workspaces[worker];
    const size_t num_snps = self->dosages->count;
    const size_t end = SPOOR_MIN((task + 1) * TASK_SNPS, num_snps);
    memset(work->sums, 0, sizeof(double) * WIDTH * self->dosages->num_individuals);
    for (size_t next = task * TASK_SNPS; next < end;) {
        const size_t first = next;
        project_tile(self, &next, end, work);
        if (self->by_snp == NULL) {
            add_to_sums(work);
        }
        for (size_t lane = 0; self->by_snp != NULL && lane < self->width; lane++) {
            for (size_t snp = first; snp < next; snp++) {
                self->by_snp[lane * num_snps + snp] = work->by_snp[snp - first].of[lane];
            }
        }
        spoor_dosages_rest(self->dosages, first, next);
    }
    return SPOOR_OK;
}

static int collect_task(void *context, size_t task, int worker, spoor_error *error)
{
    (void) task;
    (void) error;
    const pass *self = context;
    const size_t size = self->dosages->num_individuals;
    for (size_t lane = 0; self->by_snp == NULL && lane < self->width; lane++) {
        for (size_t individual = 0; individual < size; individual++) {
            self->by_individual[lane * size + individual] +=
                self->workspaces[worker].sums[individual * WIDTH + lane];
        }
    }
    return SPOOR_OK;
}

/* Go over the SNPs with `count` vectors, for one of the two outputs. */
static int multiply(pass self, const double *vectors, size_t count, spoor_error *error)
{
    const size_t size = self.dosages->num_individuals;
    const size_t num_tasks = (self.dosages->count + TASK_SNPS - 1) / TASK_SNPS;
    int status = SPOOR_OK;
    for (size_t first = 0; status == SPOOR_OK && first < count; first += WIDTH) {
        self.width = SPOOR_MIN(count - first, WIDTH);
        for (size_t lane = 0; lane < WIDTH; lane++) {
            self.totals[lane] = 0;
            for (size_t individual = 0; individual < size; individual++) {
                const bool counts =
                    lane < self.width && (self.is_used == NULL || self.is_used[individual]);
                self.totals[lane] += self.vectors[individual].of[lane] =
                    counts ? (float) vectors[(first + lane) * size + individual] : 0;
            }
        }
        if (self.by_snp == NULL) {
            memset(self.by_individual, 0, self.width * size * sizeof(double));
        }
        status = spoor_parallel_ordered(num_tasks, run_task, collect_task, &self, error);
        if (self.by_snp == NULL) {
            self.by_individual += self.width * size;
        } else {
            self.by_snp += self.width * self.dosages->count;
        }
    }
    return status;
}

static pass start_passes(const spoor_dosages *dosages, const bool *is_used, spoor_arena *arena)
{
    const size_t padded = 64 * dosages->num_words;
    const int width = spoor_parallel_width();
    const pass self = {dosages, is_used, SPOOR_NEW(arena, workspace, width),
                       SPOOR_NEW(arena, spoor_entries, padded)};
    for (int worker = 0; !arena->failed && worker < width; worker++) {
        workspace *work = &self.workspaces[worker];
        work->tile.num_individuals = dosages->num_individuals;
        work->by_individual = SPOOR_NEW(arena, spoor_entries, padded);
        work->sums = SPOOR_NEW(arena, double, WIDTH *padded);
    }
    return self;
}

static void clear_unused(const pass *self, double *vectors, size_t count)
{
    const size_t size = self->dosages->num_individuals;
    for (size_t cell = 0; cell < count * size; cell++) {
        vectors[cell] = self->is_used[cell % size] ? vectors[cell] : 0;
    }
}

static int multiply_used(void *context, const double *vectors, double *products_out,
                         spoor_error *error)
{
    pass self = *(const pass *) context;
    self.by_individual = products_out;
    const int status = multiply(self, vectors, WIDTH, error);
    clear_unused(&self, products_out, WIDTH);
    return status;
}

/* One more product places those who were not used too. A missing call draws an individual towards
 * the centre, which is undone. */
static int place(pass self, const double *values, const spoor_components *components,
                 spoor_error *error)
{
    const spoor_dosages *dosages = self.dosages;
    const size_t size = dosages->num_individuals;
    self.by_individual = components->coordinates;
    const int status = multiply(self, components->vectors, components->count, error);
    for (size_t cell = 0; cell < components->count * size; cell++) {
        const double called =
            1 - (double) dosages->num_missing[cell % size] / (double) dosages->num_autosomal;
        components->coordinates[cell] /= called > 0 ? values[cell / size] * called : NAN;
    }
    return status;
}

int spoor_components_fit(const spoor_dosages *dosages, const bool *is_used, size_t wanted,
                         spoor_arena *arena, spoor_components *components_out, spoor_error *error)
{
    const size_t size = dosages->num_individuals;
    spoor_components found = {.vectors = SPOOR_NEW(arena, double, wanted *size),
                              .coordinates = SPOOR_NEW(arena, double, wanted *size)};
    for (size_t individual = 0; individual < size; individual++) {
        found.num_used += is_used[individual];
    }
    double variance = 0;
    for (const spoor_dosage_snp *snp = dosages->snps; snp < dosages->snps + dosages->count; snp++) {
        const double scale = snp->is_fitted ? scale_of(snp) : 0;
        variance += scale * scale * spoor_dosage_squares(snp->counts);
        found.num_fitted += scale > 0;
    }
    if (found.num_fitted == 0) {
        return spoor_fail(error, SPOOR_ERR_DATA,
                          "no common SNP off the sex chromosomes tells the individuals apart; see "
                          "--min-maf and --sex-linked");
    }
    spoor_arena scratch = {0};
    pass self = start_passes(dosages, is_used, &scratch);
    wanted = SPOOR_MIN(wanted, found.num_used - 1);
    const spoor_eigenproblem problem = {size,      wanted,        WIDTH, MOST_PASSES,
                                        TOLERANCE, multiply_used, &self};
    double values[SPOOR_MOST_COMPONENTS];
    int status = arena->failed || scratch.failed ? spoor_no_memory(error) : SPOOR_OK;
    status = status ? status : spoor_leading_eigenvectors(&problem, values, found.vectors, error);
    if (status == SPOOR_OK) {
        for (; found.count < wanted && values[found.count] > SPOOR_LEAST_SHARE * variance;
             found.count++) {
            found.shares[found.count] = values[found.count] / variance;
        }
        clear_unused(&self, found.vectors, found.count);
        status = place(self, values, &found, error);
    }
    *components_out = found;
    spoor_arena_free(&scratch);
    return status;
}

int spoor_components_regress(const spoor_dosages *dosages, const spoor_components *components,
                             size_t count, double *z_out, spoor_error *error)
{
    spoor_arena scratch = {0};
    pass self = start_passes(dosages, NULL, &scratch);
    self.by_snp = z_out;
    const int status =
        scratch.failed ? spoor_no_memory(error) : multiply(self, components->vectors, count, error);
    for (size_t index = 0; status == SPOOR_OK && index < dosages->count; index++) {
        const spoor_dosage_snp *snp = &dosages->snps[index];
        const double total = pow(scale_of(snp), 2) * spoor_dosage_squares(snp->counts);
        double residual = total;
        for (size_t rank = 0; rank < count; rank++) {
            residual -= pow(z_out[rank * dosages->count + index], 2);
        }
        const double deviation = sqrt(fmax(residual, SPOOR_LEAST_SHARE * total) /
                                      (double) (components->num_used - count));
        for (size_t rank = 0; rank < count; rank++) {
            z_out[rank * dosages->count + index] /= total > 0 ? deviation : NAN;
        }
    }
    spoor_arena_free(&scratch);
    return status;
}
