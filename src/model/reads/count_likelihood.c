#include "model/reads/count_likelihood.h"

#include "base/parallel.h"

static bool share_a_factor(uint32_t first, uint32_t second)
{
    while (second != 0) {
        const uint32_t rest = first % second;
        first = second;
        second = rest;
    }
    return first > 1;
}

spoor_counter spoor_counter_make(const spoor_data *data, spoor_counted counted, spoor_arena *arena)
{
    const uint32_t count = counted.num_samples;
    const size_t padded = spoor_padded_counts(counted.size);
    spoor_counter self = {data->kind, counted, SPOOR_NEW(arena, uint32_t, count),
                          SPOOR_NEW(arena, spoor_likelihoods, count)};
    for (size_t table = 0; table < SPOOR_COUNT(self.tables); table++) {
        self.tables[table] = SPOOR_NEW(arena, float, padded);
    }
    self.values = SPOOR_NEW(arena, float, padded + SPOOR_BAND_STEP);
    if (arena->failed) {
        return self;
    }
    self.values += SPOOR_BAND_STEP;
    /* Files list populations in turn. Mixing them keeps the band of the first few individuals where
     * that of all will need it. */
    uint32_t stride = count * 3 / 8 + 1;
    while (share_a_factor(count, stride)) {
        stride++;
    }
    for (uint32_t member = 0; member < count; member++) {
        const uint32_t mixed = (uint32_t) ((uint64_t) member * stride % count);
        self.order[member] = counted.samples != NULL ? counted.samples[mixed] : mixed;
    }
    for (size_t copies = 0; data->kind == SPOOR_POOLED_READS && copies < padded; copies++) {
        const double frequency = fmin((double) copies / counted.size, 1);
        self.tables[0][copies] = (float) log2(spoor_read_chance(1 - frequency, data->error_rate));
        self.tables[1][copies] = (float) log2(spoor_read_chance(frequency, data->error_rate));
        self.tables[2][copies] = copies > counted.size ? -1e30F : 0;
    }
    return self;
}

spoor_counter *spoor_counters_make(const spoor_contig *contig, spoor_counted counted,
                                   spoor_arena *arena)
{
    const int width = spoor_parallel_width();
    spoor_counter *counters = SPOOR_NEW(arena, spoor_counter, width);
    for (int worker = 0; !arena->failed && worker < width; worker++) {
        counters[worker] = spoor_counter_make(&contig->data, counted, arena);
    }
    return counters;
}

void spoor_band_credit(spoor_band band, const float *prior, uint32_t size, double *gains)
{
    float total = 0;
    SPOOR_KERNEL(spoor_band_products)(band, &prior, 1, &total);
    const double scale = 1.0 / total;
    for (uint32_t index = 0; index < SPOOR_MIN(band.count, size + 1 - band.first); index++) {
        gains[band.first + index] += scale * band.values[index];
    }
}
