#include "model/reads/discovery.h"

#include <string.h>

#include <gsl/gsl_cdf.h>

#include "model/reads/sequencer.h"

enum {
    /* For a class that has every site. The chance of a singleton is then known to about 2%. */
    MOST_FOUND = 2000,
    MOST_CELLS = 5000000,
    LEAST_TRIALS = 100,
    MOST_TRIALS = 100000,
    POOLED_DEPTHS = 128,
    EXACT_COPIES = 6 /* Beyond these, chances are interpolated in steps of a third. */
};

typedef struct {
    spoor_sequencer sequencer;
    spoor_counted counted;
    spoor_random random;
    const void **like;
    size_t num_like;
    double effort;
    uint64_t *row;
    void *cells;
} simulation;

/* A rare SNP was found partly because its depth was high, so only common ones show the depths. */
static void choose_depths(simulation *self, const spoor_sampled_sites *groups)
{
    const spoor_data *data = &self->sequencer.data;
    for (int pass = 0; pass < 2 && self->num_like < 20; pass++) {
        self->num_like = 0;
        for (const spoor_sampled_sites *group = groups; group < groups + 2; group++) {
            for (size_t site = 0; site < group->count; site += 1 + group->count / 4000) {
                const float frequency =
                    SPOOR_KERNEL(spoor_site_evidence)(data, group->cells[site], 0).frequency;
                self->like[self->num_like] = group->cells[site];
                self->num_like += pass == 1 || (frequency > 0.25F && frequency < 0.75F);
            }
        }
    }
}

static double simulate(simulation *self, uint32_t copies)
{
    const spoor_data *data = &self->sequencer.data;
    const uint32_t size = self->counted.size;
    const double most = fmin(MOST_TRIALS, (double) MOST_CELLS / data->num_samples) * self->effort;
    double found = 0;
    double trials = 0;
    while (trials < LEAST_TRIALS || (trials < most && found < MOST_FOUND * self->effort)) {
        trials++;
        memset(self->row, 0, spoor_words_for(size) * sizeof(uint64_t));
        /* Floyd's way to draw so many different haplotypes. */
        for (uint32_t bound = size - copies; bound < size; bound++) {
            const size_t drawn = spoor_random_below(&self->random, bound + 1);
            spoor_set_bit(self->row, spoor_bit(self->row, drawn) ? bound : drawn);
        }
        spoor_sequence_site(&self->sequencer, self->counted,
                            self->like[spoor_random_below(&self->random, self->num_like)],
                            self->row, copies, &self->random, self->cells);
        found += spoor_shows_snp(data, self->cells);
    }
    return found / trials;
}

/* The reads of pools are taken together, so each depth has a least count that passes. */
static double sum_binomials(const simulation *self, uint32_t copies)
{
    spoor_data one = self->sequencer.data;
    const double chance = spoor_chance_of_second(&one, (double) copies / self->counted.size);
    const size_t count = SPOOR_MIN(self->num_like, POOLED_DEPTHS);
    one.num_samples = 1;
    double sum = 0;
    for (size_t index = 0; index < count; index++) {
        const float mean = SPOOR_KERNEL(spoor_site_depth)(
            &self->sequencer.data, self->like[index * self->num_like / count]);
        const uint32_t depth = (uint32_t) lrint((double) mean * self->counted.num_samples);
        const uint32_t least = (uint32_t) SPOOR_BISECT(
            reads, 1, depth / 2 + 1,
            !spoor_shows_snp(&one,
                             &(spoor_read_counts){{depth - (uint32_t) reads, (uint32_t) reads}}));
        sum += 2 * least > depth ? 0
                                 : gsl_cdf_binomial_Q(least - 1, chance, depth) -
                                       gsl_cdf_binomial_Q(depth - least, chance, depth);
    }
    return sum / (double) count;
}

bool spoor_discovery_chances(const spoor_data *data, const spoor_site_sample *sample, size_t class,
                             double *chances_out)
{
    const uint32_t size = data->num_haplotypes;
    const size_t count = spoor_sampled_at_depth(sample, class);
    double total = 0;
    for (size_t other = 0; other < SPOOR_DEPTH_CLASSES; other++) {
        total += (double) spoor_sampled_at_depth(sample, other);
    }
    spoor_arena arena = {0};
    simulation self = {.counted = {NULL, data->num_samples, size},
                       spoor_random_stream(1, class),
                       SPOOR_NEW(&arena, const void *, count),
                       .effort = (double) count / total,
                       SPOOR_NEW(&arena, uint64_t, spoor_words_for(size)),
                       spoor_arena_alloc(&arena, 1, spoor_cells_bytes(data))};
    const bool has_room = !arena.failed;
    if (has_room) {
        self.sequencer = spoor_sequencer_make(data, &self.random);
        choose_depths(&self, sample->groups[class]);
    }
    chances_out[0] = chances_out[size] = 0;
    for (uint32_t last = 0; has_room && last < size / 2;) {
        const uint32_t next = SPOOR_MIN(last < EXACT_COPIES ? last + 1 : last + last / 3, size / 2);
        const double before = chances_out[last];
        const double chance = before > 1 - 1e-6 ? 1
                              : data->kind == SPOOR_POOLED_READS
                                  ? fmax(sum_binomials(&self, next), before)
                                  : fmax(simulate(&self, next), before);
        for (uint32_t copies = last + 1; copies <= next; copies++) {
            chances_out[copies] = chances_out[size - copies] =
                copies == next ? chance
                               : before + (chance - before) * (copies - last) / (next - last);
        }
        last = next;
    }
    spoor_arena_free(&arena);
    return has_room;
}
