/* `tracts`: its HMM against a plain one, its drift against theory, and its calls against `sim`. */
#include <math.h>
#include <string.h>

#include "base/random.h"
#include "infer/tracts/drift.h"
#include "infer/tracts/states.h"
#include "support/command.h"

#define HISTORY                                                                          \
    "time_units: generations\ndemes:\n"                                                  \
    "- {name: OUT, epochs: [{start_size: 20000}]}\n"                                     \
    "- {name: ARC, ancestors: [OUT], start_time: 25000, epochs: [{start_size: 2500}]}\n" \
    "- {name: MIX, ancestors: [OUT], start_time: 2000, epochs: [{start_size: 8000}]}\n"
#define PULSE "pulses: [{sources: [ARC], dest: MIX, time: 1000, proportions: [0.05]}]\n"
#define SIM "spoor sim -q -n OUT:20,MIX:12,ARC:1 --mutation-rate 1.25e-8 --table /dev/null "
#define TRACTS "spoor tracts -t 1 --pops pops --pop MIX --outgroup OUT "

enum {
    STATES = SPOOR_TRACT_STATES,
    BINS = 40,
    LANES = 11
};

typedef struct {
    spoor_tract_bin bins[BINS];
    spoor_bin_counts counts[BINS];
    spoor_tract_hmm hmm;
} example;

static double plain_move(const example *self, size_t bin, int from, int to)
{
    double odds[2] = {0};
    const double morgans = self->bins[bin].morgans;
    for (int other = 0; other < STATES; other++) {
        odds[(from >= SPOOR_FIRST_MIGRANT) != (other >= SPOOR_FIRST_MIGRANT)] +=
            other == from ? 0 : morgans * exp(self->hmm.logs.move[from][other]);
    }
    const bool crosses = (from >= SPOOR_FIRST_MIGRANT) != (to >= SPOOR_FIRST_MIGRANT);
    return (from == to ? 1 : morgans * exp(self->hmm.logs.move[from][to])) / (1 + odds[1]) /
           (crosses ? 1 : 1 + odds[0]);
}

/* The likelihood of one lane, over the paths that are migrant in the bin `forced`, if any. */
static double plain_likelihood(const example *self, size_t lane, size_t forced)
{
    double forward[STATES] = {0};
    double sum = 0;
    for (size_t bin = 0; bin < BINS; bin++) {
        double next[STATES] = {0};
        sum = 0;
        for (int to = 0; to < STATES; to++) {
            next[to] = bin == 0 ? exp(self->hmm.logs.start[to]) : 0;
            for (int from = 0; from < STATES; from++) {
                next[to] += forward[from] * plain_move(self, bin, from, to);
            }
            for (int seen = 0; seen < self->hmm.num_seen; seen++) {
                next[to] *= exp(self->hmm.logs.emit[to][seen] * self->counts[bin].of[seen][lane] *
                                (seen == 0 ? self->bins[bin].diversity / SPOOR_ALL_CALLED : 1));
            }
            next[to] *= bin != forced || to >= SPOOR_FIRST_MIGRANT;
            sum += next[to];
        }
        memcpy(forward, next, sizeof(next));
    }
    return sum;
}

static double plain_total(const example *self)
{
    double total = 0;
    for (size_t lane = 0; lane < LANES; lane++) {
        total += log(plain_likelihood(self, lane, BINS));
    }
    return total;
}

static void check_slope(example *self, double *term, double slope)
{
    const double before = plain_total(self);
    *term += 1e-6;
    assert_close(slope, (plain_total(self) - before) / 1e-6, 2e-3, 2e-3);
    *term -= 1e-6;
}

static void the_pass_matches_a_plain_one(void **state)
{
    (void) state;
    spoor_random random = spoor_random_stream(1, 0);
    for (int design = SPOOR_FROM_GHOST; design <= SPOOR_FROM_DONOR; design++) {
        example self = {0};
        spoor_tract_model model = {design, 50, 1e5, 0.1, 0.5, true, 0.2, NAN};
        spoor_tract_model_start(&model);
        spoor_tract_model_build(&model, &self.hmm);
        for (size_t bin = 0; bin < BINS; bin++) {
            self.bins[bin].diversity = (float) (1 + spoor_random_uniform(&random));
            self.bins[bin].morgans = (float) (5e-5 * spoor_random_exponential(&random));
            for (size_t cell = 0; cell < (size_t) SPOOR_NUM_SEEN * LANES; cell++) {
                self.counts[bin].of[cell / LANES][cell % LANES] =
                    cell < LANES ? 200 : spoor_random_below(&random, 4) == 0;
            }
        }
        const spoor_binned_contig binned = {.sequences = {true, LANES, 1, 1}, .bins = self.bins};
        float migrant[BINS][SPOOR_GROUP];
        spoor_tract_sums sums = {0};
        const double total = SPOOR_KERNEL(spoor_tract_pass)(
            &self.hmm, &(spoor_bin_batch){&binned, 0, 0, BINS, self.counts},
            SPOOR_NEW(test_arena(), float, BINS *SPOOR_TRACT_SCRATCH), &sums, migrant[0]);
        assert_close(total, plain_total(&self), 1e-5, 0);
        for (size_t lane = 0; lane < LANES; lane++) {
            assert_close(migrant[3 * lane][lane],
                         plain_likelihood(&self, lane, 3 * lane) /
                             plain_likelihood(&self, lane, BINS),
                         1e-3, 1e-5);
        }
        spoor_tract_terms *logs = &self.hmm.logs;
        check_slope(&self, &logs->start[10], sums.slope.start[10]);
        check_slope(&self, &logs->move[1][4], sums.slope.move[1][4]);
        check_slope(&self, &logs->move[10][0], sums.slope.move[10][0]);
        check_slope(&self, &logs->move[2][9], sums.slope.move[2][9]);
        check_slope(&self, &logs->emit[9][1], sums.slope.emit[9][1]);
    }
}

static void drift_keeps_the_mean_and_loses_heterozygosity(void **state)
{
    (void) state;
    spoor_drift drift = spoor_drift_start(60, 0.1);
    while (drift.drift < 0.4) {
        spoor_drift_step(&drift);
    }
    double mean = 0;
    double heterozygosity = 0;
    for (int count = 0; count <= 60; count++) {
        mean += drift.chance[count] * count / 60;
        heterozygosity += drift.chance[count] * count * (60 - count) / (60 * 59);
    }
    assert_close(spoor_drift_tail(&drift, 0), 1, 1e-9, 0);
    assert_close(mean, 0.1, 1e-9, 0);
    assert_close(heterozygosity, 0.1 * 0.9 * exp(-drift.drift), 0.005, 0);
    assert_close(spoor_drift_fit(drift.chance, 60).drift, drift.drift, 0.04, 0);

    /* Before any drift, 12 migrants are reached from 11 when one of the 49 others becomes one. */
    const spoor_drift fresh = spoor_drift_start(60, 0.1);
    assert_close(spoor_drift_upcrossings(&fresh, 12), fresh.chance[11] * 49 * 0.1, 1e-9, 0);
    spoor_drift nudged = spoor_drift_start(60, 0.1 + 1e-6);
    while (nudged.drift < 0.4) {
        spoor_drift_step(&nudged);
    }
    const double gain = spoor_drift_tail(&nudged, 30) - spoor_drift_tail(&drift, 30);
    assert_close(spoor_drift_upcrossings(&drift, 30), 0.1 * 0.9 * gain / 1e-6, 1e-4, 0);
}

static double bases_in(const spoor_table *tracts)
{
    return (test_mean(tracts, "end") - test_mean(tracts, "start") + 1) * (double) tracts->num_rows;
}

/* The bases that two tables have in common. With `unit` "sample", some count more than once. */
static double bases_in_both(const spoor_table *one, const spoor_table *other, const char *unit)
{
    double both = 0;
    for (size_t row = 0; row < one->num_rows; row++) {
        const char *name = test_text(one, row, unit);
        double covered = 0;
        const double start = test_number(one, row, "start");
        const double end = test_number(one, row, "end");
        for (size_t next = 0; next < other->num_rows; next++) {
            if (strcmp(name, test_text(other, next, unit)) == 0 &&
                strcmp(test_text(one, row, "chrom"), test_text(other, next, "chrom")) == 0) {
                covered += fmax(0, fmin(end, test_number(other, next, "end")) -
                                       fmax(start, test_number(other, next, "start")) + 1);
            }
        }
        both += fmin(covered, end - start + 1);
    }
    return both;
}

static void assert_accurate(const char *options, const char *unit, double precision, double recall)
{
    const spoor_table *truth = test_read_table(test_scratch("true.tsv"));
    const spoor_table *calls = test_table(TRACTS "%s --summary s.tsv --adaptive a.tsv", options);
    assert_close(bases_in_both(calls, truth, unit) / bases_in(calls), 1, 0, 1 - precision);
    assert_close(bases_in_both(truth, calls, unit) / bases_in(truth), 1, 0, 1 - recall);
    const spoor_table *summary = test_read_table(test_scratch("s.tsv"));
    assert_string_equal(test_text(summary, 0, "gene_flow"), "yes");
    assert_close(test_number(summary, 0, "share"), bases_in(truth) / 24 / 12e6, 0.2, 0);
    assert_close(test_number(summary, 0, "date"), 1000, 0.4, 0); /* From some 60 places. */
    assert_string_equal(test_text(test_read_table(test_scratch("a.tsv")), 0, "verdict"), "drift");
}

static int simulate(void **state)
{
    (void) state;
    test_write("none.yaml", HISTORY);
    test_write("pulse.yaml", HISTORY PULSE);
    return test_shell("for p in OUT:20 MIX:12 ARC:1; do for i in $(seq ${p#*:}); do "
                      "echo ${p%%:*}_$i ${p%%:*}; done; done > pops && " SIM
                      "--demes pulse.yaml --length 6Mb --replicates 2 --seed 1 -o a.bcf "
                      "--save-tracts true.tsv")
        .status;
}

static void tracts_share_and_date_are_found(void **state)
{
    (void) state;
    assert_accurate("a.bcf --archaic ARC", "haplotype", 0.95, 0.95);
    assert_accurate("a.bcf", "haplotype", 0.85, 0.8);
}

static void phase_and_some_calls_may_be_lacking(void **state)
{
    (void) state;
    assert_int_equal(test_shell(SIM "--demes pulse.yaml --length 6Mb --replicates 2 --seed 1 "
                                    "-o poor.bcf --unphased --missing-rate 0.1 --unpolarised")
                         .status,
                     0);
    assert_accurate("poor.bcf --archaic ARC", "sample", 0.93, 0.93);
}

static void nothing_is_called_without_gene_flow(void **state)
{
    (void) state;
    test_shell(SIM "--demes none.yaml --length 8Mb --seed 2 -o none.bcf");
    for (int archaics = 0; archaics < 2; archaics++) {
        const test_outcome outcome =
            test_shell(TRACTS "none.bcf %s --plot none.svg", archaics ? "--archaic ARC" : "");
        assert_contains(outcome.err, "no evidence of gene flow");
        assert_string_equal(strchr(outcome.out, '\n'), "\n");
    }
}

static void the_date_follows_the_map_at_any_thread_count(void **state)
{
    (void) state;
    test_write("double.map", "pos chr cM\n1 1 0\n6000001 1 12\n1 2 0\n6000001 2 12\n");
    const char *command = "spoor tracts a.bcf --pops pops --pop MIX --outgroup OUT --archaic ARC "
                          "--map double.map --summary s.tsv -t";
    assert_string_equal(test_shell("%s 1", command).out, test_shell("%s 3", command).out);
    assert_close(test_number(test_read_table(test_scratch("s.tsv")), 0, "date"), 500, 0.3, 0);
}

static void a_swept_tract_is_adaptive(void **state)
{
    (void) state;
    test_write("path.tsv", "0 0 1 0.97\n300 0 1 0.8\n500 0 1 0.5\n700 0 1 0.2\n900 0 1 0.05\n"
                           "1000 0 1 0\n15000 0 0 0\n");
    test_shell(SIM "--demes pulse.yaml -r 3:1-2000000 --trajectory path.tsv --seed 3 -o swept.bcf");
    assert_contains(
        test_shell(TRACTS "a.bcf swept.bcf --archaic ARC --adaptive a.tsv --plot a.svg -o t.tsv")
            .err,
        "adaptive introgression in 3:");
    const spoor_table *regions = test_read_table(test_scratch("a.tsv"));
    assert_close(test_number(regions, 0, "peak"), 1e6, 0, 1e5);
    assert_true(test_number(regions, 0, "p_value") < 0.01);
    assert_string_equal(test_text(regions, 1, "verdict"), "drift");
    assert_contains(test_read(test_scratch("a.svg")), "adaptive (p");
    assert_int_equal(test_shell("spoor plot t.tsv -o t.svg").status, 0);
    assert_contains(test_read(test_scratch("t.svg")), "Introgressed tracts");
}

/* In a large deme, a tract ends at the rate t (1 - m). */
static void both_engines_give_the_true_share_and_length(void **state)
{
    (void) state;
    test_write("large.yaml",
               "time_units: generations\ndemes:\n- {name: A, epochs: [{start_size: 100}]}\n"
               "- {name: B, ancestors: [A], start_time: 600, epochs: [{start_size: 1e6}]}\n"
               "pulses: [{sources: [A], dest: B, time: 500, proportions: [0.2]}]\n");
    for (int exact = 0; exact < 2; exact++) {
        test_shell("spoor sim --demes large.yaml -n B:5 --length 10Mb --replicates 20 -o b.bcf "
                   "--save-tracts b.tsv --seed 4 --engine %s",
                   exact ? "exact" : "smc");
        const spoor_table *tracts = test_read_table(test_scratch("b.tsv"));
        assert_close(bases_in(tracts) / 2e9, 0.2, 0.1, 0);
        assert_close(bases_in(tracts) / (double) tracts->num_rows, 1 / (500 * 0.8e-8 + 1e-7), 0.1,
                     0);
        assert_close(test_mean(tracts, "time"), 500, 1e-9, 0);
        assert_string_equal(test_text(tracts, 0, "source"), "A");
    }
}

static void unclear_requests_are_refused(void **state)
{
    (void) state;
    assert_refused(test_shell("spoor tracts a.bcf --pops pops --pop MIX"), 2, "--outgroup");
    assert_refused(test_shell(TRACTS "a.bcf --archaic OUT"), 2, "named twice");
    assert_contains(test_shell(TRACTS "a.bcf --archaic Altai").err, "Altai");
    assert_contains(test_shell(TRACTS "a.bcf -r 1:1-200000").err, "too short");
    assert_contains(test_shell(TRACTS "a.bcf -r 1:1-200000 --share 0.05").err, "is assumed");
}

static void optix_has_the_most_common_tracts(void **state)
{
    (void) state;
    test_table("spoor tracts %s --pops %s --pop tim_txn --outgroup tim_flo --archaic mel_ama "
               "--adaptive a.tsv",
               test_shared("real/heliconius-optix/chr18.vcf.gz"),
               test_shared("real/heliconius-optix/pops.tsv"));
    assert_close(test_number(test_read_table(test_scratch("a.tsv")), 0, "peak"), 1.1e6, 0, 1e5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_pass_matches_a_plain_one),
        cmocka_unit_test(drift_keeps_the_mean_and_loses_heterozygosity),
        cmocka_unit_test(tracts_share_and_date_are_found),
        cmocka_unit_test(phase_and_some_calls_may_be_lacking),
        cmocka_unit_test(nothing_is_called_without_gene_flow),
        cmocka_unit_test(the_date_follows_the_map_at_any_thread_count),
        cmocka_unit_test(a_swept_tract_is_adaptive),
        cmocka_unit_test(both_engines_give_the_true_share_and_length),
        cmocka_unit_test(unclear_requests_are_refused),
        cmocka_unit_test(optix_has_the_most_common_tracts),
    };
    return cmocka_run_group_tests(tests, simulate, NULL);
}
