/* The spectrum that a prior and the reads give, over the whole input. */
#include <string.h>

#include "base/parallel.h"
#include "model/reads/count_prior.h"

enum {
    SITES_PER_TASK = 4096
};

typedef struct {
    spoor_counter counter;
    double *gains[2];
} worker_state;

typedef struct {
    spoor_count_prior *prior;
    const spoor_contig *contig;
    worker_state *workers;
} tally;

static int credit_sites(void *context, size_t task, int worker, spoor_error *error)
{
    (void) error;
    const tally *self = context;
    worker_state *own = &self->workers[worker];
    const size_t end = SPOOR_MIN((task + 1) * SITES_PER_TASK, self->contig->num_sites);
    for (size_t site = task * SITES_PER_TASK; site < end; site++) {
        const bool polarised = self->contig->flags[site] & SPOOR_SITE_POLARISED;
        const spoor_band band = SPOOR_KERNEL(spoor_count_likelihood)(
            &own->counter, spoor_site_cells(self->contig, site));
        spoor_band_credit(band, self->prior->weights[polarised], self->prior->counted.size,
                          own->gains[polarised]);
    }
    return SPOOR_OK;
}

static int collect_gains(void *context, size_t task, int worker, spoor_error *error)
{
    (void) task;
    (void) error;
    const tally *self = context;
    for (size_t polarised = 0; polarised < 2; polarised++) {
        double *gains = self->workers[worker].gains[polarised];
        for (uint32_t copies = 0; copies <= self->prior->counted.size; copies++) {
            self->prior->listed[polarised][copies] +=
                gains[copies] * self->prior->weights[polarised][copies];
            gains[copies] = 0;
        }
    }
    return SPOOR_OK;
}

int spoor_count_prior_tally(const spoor_count_priors *priors, spoor_count_prior *prior,
                            spoor_error *error)
{
    if (prior->is_tallied) {
        return SPOOR_OK;
    }
    const size_t length = (size_t) prior->counted.size + 1;
    const int width = spoor_parallel_width();
    spoor_arena arena = {0};
    tally self = {prior, .workers = SPOOR_NEW(&arena, worker_state, width)};
    for (int worker = 0; !arena.failed && worker < width; worker++) {
        self.workers[worker] =
            (worker_state){spoor_counter_make(&priors->contigs->data, prior->counted, &arena),
                           {SPOOR_NEW(&arena, double, length), SPOOR_NEW(&arena, double, length)}};
    }
    memset(prior->listed[0], 0, length * sizeof(double));
    memset(prior->listed[1], 0, length * sizeof(double));
    int status = arena.failed ? spoor_no_memory(error) : SPOOR_OK;
    for (size_t index = 0; status == SPOOR_OK && index < priors->num_contigs; index++) {
        self.contig = &priors->contigs[index];
        status =
            spoor_parallel_ordered((self.contig->num_sites + SITES_PER_TASK - 1) / SITES_PER_TASK,
                                   credit_sites, collect_gains, &self, error);
    }
    spoor_arena_free(&arena);
    prior->is_tallied = status == SPOOR_OK;
    return status;
}

void spoor_expected_sites(const spoor_count_prior *prior, bool polarised, double *sites_out)
{
    double totals[2] = {0};
    for (uint32_t copies = 0; copies <= prior->counted.size; copies++) {
        totals[0] += prior->listed[0][copies];
        totals[1] += prior->listed[1][copies];
    }
    const double share = totals[polarised] / fmax(totals[0] + totals[1], 1);
    for (uint32_t copies = 0; copies <= prior->counted.size; copies++) {
        sites_out[copies] = prior->listed[polarised][copies] + share * prior->lost[copies];
    }
}

int spoor_sfs_add_expected(spoor_sfs *sfs, const spoor_count_prior *prior, spoor_error *error)
{
    const uint32_t size = prior->counted.size;
    spoor_arena arena = {0};
    double *sites = SPOOR_NEW(&arena, double, (size_t) size + 1);
    spoor_sfs expected = {SPOOR_NEW(&arena, spoor_sfs_class, 2 * (size_t) size),
                          .callable_bases = prior->callable_bases};
    for (int polarised = 0; !arena.failed && polarised < 2; polarised++) {
        spoor_expected_sites(prior, polarised, sites);
        double owed = 0; /* Rounding each by itself would empty the classes of a large sample. */
        for (uint32_t copies = 1; copies < size; copies++) {
            const double whole = fmax(rint(owed += sites[copies]), 0);
            owed -= whole;
            expected.classes[expected.num_classes++] =
                (spoor_sfs_class){{size, copies}, polarised, (uint64_t) whole};
        }
    }
    const int status =
        arena.failed ? spoor_no_memory(error) : spoor_sfs_merge(sfs, &expected, error);
    spoor_arena_free(&arena);
    return status;
}
