#include "model/reads/site_sample.h"

#include <string.h>

#include "base/parallel.h"
#include "base/random.h"

enum {
    /* These fix the share of singletons at 2x to a few percent. */
    MOST_SITES = 100000,
    MOST_VALUES = 8 << 20,
    SITES_PER_TASK = 1024
};

typedef struct {
    const void *cells;
    float depth;
    bool polarised;
    spoor_band band;
} sampled_site;

typedef struct {
    spoor_counter counter;
    spoor_arena arena;
    float *spare; /* The `room` values that are left of the arena's newest block. */
    size_t room;
} worker_state;

typedef struct {
    sampled_site *sites;
    size_t count;
    worker_state *workers;
} sampling;

/* Roughly. Only pools and the shallowest data come near the whole range. */
static double band_width(const spoor_data *data, uint32_t size)
{
    return fmin(size, data->kind == SPOOR_POOLED_READS ? 32 + size / 3.0 : 32 + 4 * sqrt(size));
}

static size_t choose_sites(const spoor_contig *contigs, size_t num_contigs, double share,
                           sampled_site *sites_out)
{
    size_t count = 0;
    for (const spoor_contig *contig = contigs; contig < contigs + num_contigs; contig++) {
        const uint64_t key = spoor_hash_text(contig->name);
        for (size_t site = 0; site < contig->num_sites; site++) {
            if ((double) (spoor_mix(key + (uint64_t) contig->position[site]) >> 11) >=
                share * 0x1p53) {
                continue;
            }
            if (sites_out != NULL) {
                const void *cells = spoor_site_cells(contig, site);
                sites_out[count] =
                    (sampled_site){cells, SPOOR_KERNEL(spoor_site_depth)(&contig->data, cells),
                                   contig->flags[site] & SPOOR_SITE_POLARISED};
            }
            count++;
        }
    }
    return count;
}

static int find_bands(void *context, size_t task, int worker, spoor_error *error)
{
    const sampling *self = context;
    worker_state *own = &self->workers[worker];
    const size_t end = SPOOR_MIN((task + 1) * SITES_PER_TASK, self->count);
    for (sampled_site *site = self->sites + task * SITES_PER_TASK; site < self->sites + end;
         site++) {
        site->band = SPOOR_KERNEL(spoor_count_likelihood)(&own->counter, site->cells);
        if (site->band.count > own->room) {
            own->room = SPOOR_MAX(site->band.count, (size_t) 64 * SITES_PER_TASK);
            if ((own->spare = SPOOR_NEW(&own->arena, float, own->room)) == NULL) {
                return spoor_no_memory(error);
            }
        }
        site->band.values = memcpy(own->spare, site->band.values, site->band.count * sizeof(float));
        own->spare += site->band.count;
        own->room -= site->band.count;
    }
    return SPOOR_OK;
}

static void group_sites(const sampling *self, double *room, spoor_arena *arena,
                        spoor_site_sample *sample)
{
    for (size_t index = 0; index < self->count; index++) {
        room[index] = self->sites[index].depth;
    }
    spoor_sort_reals(room, self->count);
    sample->usual_depth = (float) fmax(room[self->count / 2], 1e-3);
    for (int pass = 0; pass < 2 && !arena->failed; pass++) {
        for (const sampled_site *site = self->sites; site < self->sites + self->count; site++) {
            spoor_sampled_sites *group =
                &sample
                     ->groups[spoor_depth_class(site->depth, sample->usual_depth)][site->polarised];
            if (pass == 1) {
                group->bands[group->count] = site->band;
                group->cells[group->count] = site->cells;
            }
            group->count++;
        }
        for (size_t index = 0; pass == 0 && index < (size_t) 2 * SPOOR_DEPTH_CLASSES; index++) {
            spoor_sampled_sites *group = &sample->groups[index / 2][index % 2];
            *group = (spoor_sampled_sites){SPOOR_NEW(arena, spoor_band, group->count),
                                           SPOOR_NEW(arena, const void *, group->count)};
        }
    }
}

int spoor_site_sample_take(const spoor_contig *contigs, size_t num_contigs, spoor_counted counted,
                           spoor_arena *arena, spoor_site_sample *sample_out, spoor_error *error)
{
    double total = 0;
    for (size_t index = 0; index < num_contigs; index++) {
        total += (double) contigs[index].num_sites;
    }
    const double most = fmin(MOST_SITES, MOST_VALUES / band_width(&contigs->data, counted.size));
    const double share = most / fmax(total, most);
    const int width = spoor_parallel_width();
    spoor_arena scratch = {0};
    sampling self = {.count = choose_sites(contigs, num_contigs, share, NULL)};
    self.sites = SPOOR_NEW(&scratch, sampled_site, self.count);
    self.workers = SPOOR_NEW(&scratch, worker_state, width);
    double *room = SPOOR_NEW(&scratch, double, self.count + 1);
    for (int worker = 0; !scratch.failed && worker < width; worker++) {
        self.workers[worker].counter = spoor_counter_make(&contigs->data, counted, &scratch);
    }
    *sample_out = (spoor_site_sample){.share = self.count > 0 ? (double) self.count / total : 1};
    int status = scratch.failed ? spoor_no_memory(error) : SPOOR_OK;
    if (status == SPOOR_OK) {
        choose_sites(contigs, num_contigs, share, self.sites);
        status = spoor_parallel_for((self.count + SITES_PER_TASK - 1) / SITES_PER_TASK, find_bands,
                                    &self, error);
    }
    if (status == SPOOR_OK) {
        group_sites(&self, room, arena, sample_out);
    }
    for (int worker = 0; self.workers != NULL && worker < width; worker++) {
        spoor_arena_adopt(arena, &self.workers[worker].arena);
    }
    spoor_arena_free(&scratch);
    return status == SPOOR_OK && arena->failed ? spoor_no_memory(error) : status;
}
