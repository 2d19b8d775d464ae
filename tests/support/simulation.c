#include "support/simulation.h"

#include <string.h>

#include "io/demes.h"

test_moments test_simulate(const spoor_scenario *scenario, size_t count, test_measure *measure)
{
    spoor_error error;
    spoor_simulator *simulator = spoor_simulator_create();
    test_moments moments = {.count = count};
    for (size_t replicate = 0; replicate < count; replicate++) {
        spoor_random random = spoor_random_stream(1, replicate);
        spoor_contig contig;
        spoor_outcome outcome;
        double values[TEST_MOST_MEASURES] = {0};
        assert_ok(spoor_simulate(simulator, scenario, &random, &contig, &outcome, &error));
        measure(&contig, &outcome, values);
        for (size_t index = 0; index < TEST_MOST_MEASURES; index++) {
            moments.mean[index] += values[index] / (double) count;
            moments.variance[index] += values[index] * values[index] / (double) count;
        }
        spoor_contig_free(&contig);
    }
    for (size_t index = 0; index < TEST_MOST_MEASURES; index++) {
        moments.variance[index] = fmax(moments.variance[index] - pow(moments.mean[index], 2), 0);
    }
    spoor_simulator_free(simulator);
    return moments;
}

static void *keep(const void *array, size_t count, size_t size)
{
    void *copy = spoor_arena_alloc(test_arena(), count, size);
    return count == 0 ? copy : memcpy(copy, array, count * size);
}

const spoor_demography *test_history(const char *yaml)
{
    spoor_error error;
    spoor_demography read;
    assert_ok(spoor_demes_parse(test_format("time_units: generations\n%s", yaml), "history", &read,
                                &error));
    spoor_demography *kept = keep(&read, 1, sizeof(read));
    kept->demes = keep(read.demes, read.num_demes, sizeof(*read.demes));
    kept->migrations = keep(read.migrations, read.num_migrations, sizeof(*read.migrations));
    kept->pulses = keep(read.pulses, read.num_pulses, sizeof(*read.pulses));
    spoor_arena_adopt(test_arena(), &read.arena);
    spoor_demography_free(&read);
    return kept;
}

const spoor_demography *test_constant_history(double size)
{
    return test_history(test_format("demes: [{name: A, epochs: [{start_size: %g}]}]", size));
}

spoor_scenario test_scenario(const spoor_demography *history, uint32_t num_haplotypes,
                             int64_t length)
{
    const spoor_sample_set set = {.num_haplotypes = num_haplotypes};
    return spoor_scenario_default(history, keep(&set, 1, sizeof(set)), 1, length);
}

double test_heterozygosity(spoor_count count)
{
    return 2.0 * count.derived * (count.called - count.derived) /
           (count.called * (count.called - 1.0));
}

bool test_next_engine(spoor_scenario *scenario)
{
    scenario->engine =
        scenario->engine == SPOOR_ENGINE_SMC ? SPOOR_ENGINE_AUTO : scenario->engine + 1;
    return scenario->engine != SPOOR_ENGINE_AUTO;
}
