/* The likelihood of a series, against the exact Wright-Fisher chain and against theory. */
#include <math.h>
#include <string.h>

#include <gsl/gsl_randist.h>

#include "base/random.h"
#include "methods/series/path.h"
#include "support/command.h"

enum {
    COPIES = 400
};

static spoor_error error;

typedef struct {
    spoor_series_timeline timeline;
    spoor_series_hmm hmm;
    spoor_series_block block;
    spoor_series_pass *pass;
} model;

static model *lay(const spoor_timed_sample *samples, size_t count, bool shares_start,
                  spoor_series_plan plan)
{
    model *self = SPOOR_NEW(test_arena(), model, 1);
    assert_true(spoor_series_timeline_lay(samples, count, 125, shares_start, test_arena(),
                                          &self->timeline));
    assert_ok(spoor_series_hmm_lay(&self->hmm, &self->timeline, plan, &error));
    spoor_arena_adopt(test_arena(), &self->hmm.arena);
    self->block = (spoor_series_block){SPOOR_NEW(test_arena(), spoor_snp_lanes, count),
                                       SPOOR_NEW(test_arena(), spoor_snp_lanes, count)};
    self->pass = spoor_series_pass_create(&self->hmm, test_arena());
    return self;
}

static double selected(spoor_wright_fisher population, double s, double p)
{
    const double q = 1 - p, mixed = 1 + population.dominance * s;
    return population.haploid
               ? p * (1 + s) / (1 + s * p)
               : (p * p * (1 + s) + p * q * mixed) / (p * p * (1 + s) + 2 * p * q * mixed + q * q);
}

/* The chance of a replicate's samples from each number of copies at time 0. */
static void exact_chances(const model *self, double s, size_t first, size_t lane, double *chances)
{
    static double matrix[COPIES + 1][COPIES + 1], matrix_s = NAN;
    static const model *matrix_model;
    for (unsigned from = 0; (matrix_s != s || matrix_model != self) && from <= COPIES; from++) {
        const double p = selected(self->hmm.plan.population, s, (double) from / COPIES);
        for (unsigned to = 0; to <= COPIES; to++) {
            matrix[from][to] = gsl_ran_binomial_pdf(to, p, COPIES);
        }
    }
    matrix_s = s;
    matrix_model = self;
    for (size_t copies = 0; copies <= COPIES; copies++) {
        chances[copies] = 1;
    }
    for (size_t point = spoor_replicate_end(&self->timeline, first); point-- > first;) {
        const double derived = self->block.derived[point][lane];
        for (size_t copies = 0; copies <= COPIES; copies++) {
            const double p = (double) copies / COPIES;
            chances[copies] *=
                pow(p, derived) * pow(1 - p, self->block.called[point][lane] - derived);
        }
        const int32_t gap = self->timeline.points[point].gap;
        for (int step = 0; gap >= 0 && step < (int) self->timeline.gaps[gap]; step++) {
            double earlier[COPIES + 1] = {0};
            for (size_t from = 0; from <= COPIES; from++) {
                for (size_t to = 0; to <= COPIES; to++) {
                    earlier[from] += matrix[from][to] * chances[to];
                }
            }
            memcpy(chances, earlier, sizeof(earlier));
        }
    }
}

/* Also gives the mean frequency at a shared start. */
static double exact_log_likelihood(const model *self, double s, size_t lane, double *start_out)
{
    double joint[COPIES + 1], separate = 0, total = 0, moment = 0;
    for (size_t first = 0; first < self->timeline.num_points;
         first = spoor_replicate_end(&self->timeline, first)) {
        double chances[COPIES + 1], own = 0;
        exact_chances(self, s, first, lane, chances);
        total = moment = 0;
        for (size_t copies = 0; copies <= COPIES; copies++) {
            const double prior = (copies % COPIES == 0 ? 0.5 : 1) / COPIES;
            joint[copies] = (first == 0 ? prior : joint[copies]) * chances[copies];
            own += prior * chances[copies];
            total += joint[copies];
            moment += joint[copies] * (double) copies / COPIES;
        }
        separate += log(own);
    }
    *start_out = moment / total;
    return self->timeline.shares_start ? log(total) : separate;
}

static void it_matches_the_exact_chain(void **state)
{
    (void) state;
    static const spoor_timed_sample samples[] = {{0, 0, 30},  {7, 0, 30},  {23, 0, 30},
                                                 {40, 0, 30}, {12, 1, 30}, {40, 1, 30}};
    static const double rising[] = {6, 9, 14, 22, 8, 19}, rare[] = {1, 0, 2, 0, 1, 3};
    static const struct {
        spoor_wright_fisher population;
        bool shares_start;
    } cases[] = {{{COPIES, 0.5}, true}, {{COPIES, 0}, false}, {{COPIES, 0.5, true}, true}};
    for (size_t index = 0; index < SPOOR_COUNT(cases); index++) {
        model *self = lay(samples, SPOOR_COUNT(samples), cases[index].shares_start,
                          (spoor_series_plan){cases[index].population, 0.2});
        for (size_t point = 0; point < SPOOR_COUNT(samples); point++) {
            self->block.called[point][0] = self->block.called[point][15] = 30;
            self->block.derived[point][0] = rising[point];
            self->block.derived[point][15] = rare[point];
        }
        SPOOR_KERNEL(spoor_series_run)(&self->hmm, &self->block, self->pass);
        for (size_t knot = 3; knot <= 9; knot += 2) {
            /* Under strong selection the rare allele starts from a few copies, which no diffusion
             * has. */
            for (size_t lane = 0; lane < (knot < 9 ? SPOOR_SERIES_LANES : 1); lane += 15) {
                const double s = self->hmm.knots.at[knot];
                double start = 0;
                assert_close(self->pass->log_likelihood[knot][lane],
                             exact_log_likelihood(self, s, lane, &start), 0, 0.05);
                size_t count = 0;
                const spoor_path_step *path =
                    spoor_path_infer(&self->hmm, &self->block, lane, s, 0.95, test_arena(), &count);
                assert_true(path[0].low < path[0].mean && path[0].mean < path[0].high);
                assert_close(path[count - 1].time, 40, 1e-9, 0);
                if (cases[index].shares_start) {
                    assert_close(path[0].mean, start, 0, 0.002);
                }
            }
        }
    }
}

static void a_vast_population_follows_selection_alone(void **state)
{
    (void) state;
    static const spoor_timed_sample samples[] = {{0, 0, 400}, {50, 0, 400}, {100, 0, 400}};
    static const double derived[] = {120, 131, 150};
    const spoor_wright_fisher population = {2e9, 0.5};
    model *self = lay(samples, 3, false, (spoor_series_plan){population, 0.02});
    for (size_t point = 0; point < 3; point++) {
        self->block.called[point][0] = 400;
        self->block.derived[point][0] = derived[point];
    }
    SPOOR_KERNEL(spoor_series_run)(&self->hmm, &self->block, self->pass);
    for (size_t knot = 5; knot <= 8; knot++) {
        double total = 0;
        for (int start = 1; start < 1000; start++) {
            double p = start / 1000.0, sum = 0;
            for (int time = 0; time <= 100; time++) {
                const double seen = derived[time / 50];
                sum += time % 50 == 0 ? seen * log(p) + (400 - seen) * log(1 - p) : 0;
                p = selected(population, self->hmm.knots.at[knot], p);
            }
            total += exp(sum + 700) / 1000;
        }
        assert_close(self->pass->log_likelihood[knot][0], log(total) - 700, 0, 0.03);
    }
}

/* One read without error is one allele, whichever way it is given. */
static void likelihoods_agree_with_counts(void **state)
{
    (void) state;
    enum {
        COUNT = 3000
    };
    spoor_timed_sample *samples = SPOOR_NEW(test_arena(), spoor_timed_sample, COUNT);
    for (size_t sample = 0; sample < COUNT; sample++) {
        samples[sample] = (spoor_timed_sample){30.0 * (double) (sample % 2), 0, 2};
    }
    model *self = lay(samples, COUNT, false, (spoor_series_plan){{2000, 0.5}, 0.5});
    spoor_snp_lanes(*genotypes)[3] = spoor_arena_alloc(test_arena(), COUNT, sizeof(*genotypes));
    spoor_random random = spoor_random_stream(1, 0);
    for (size_t sample = 0; sample < COUNT; sample++) {
        for (size_t lane = 0; lane < SPOOR_SERIES_LANES; lane++) {
            const bool is_derived =
                spoor_random_uniform(&random) < (double) (lane + 1 + sample % 2) / 20;
            genotypes[sample][is_derived ? 2 : 0][lane] = 1;
            genotypes[sample][1][lane] = 0.5;
            genotypes[sample][is_derived ? 0 : 2][lane] = 1e-10;
            self->block.derived[sample % 2][lane] += is_derived;
            self->block.called[sample % 2][lane]++;
        }
    }
    SPOOR_KERNEL(spoor_series_run)(&self->hmm, &self->block, self->pass);
    const spoor_series_pass counted = *self->pass;
    self->block.genotypes = genotypes;
    SPOOR_KERNEL(spoor_series_run)(&self->hmm, &self->block, self->pass);
    for (size_t lane = 0; lane < SPOOR_SERIES_LANES; lane++) {
        const size_t knot = self->hmm.knots.count / 2 + 1;
        assert_close(self->pass->log_likelihood[knot][lane], counted.log_likelihood[knot][lane], 0,
                     1e-4);
    }
}

static void it_matches_the_neutral_likelihood_of_diplo_locus(void **state)
{
    (void) state;
    spoor_timed_sample samples[11];
    for (size_t point = 0; point < 11; point++) {
        samples[point] = (spoor_timed_sample){10.0 * (double) point, 0, 17};
    }
    model *self = lay(samples, 11, false, (spoor_series_plan){{10000, 0.5}});
    const spoor_table *theirs = test_read_table(test_data("series/ancient.diplo-locus.tsv.gz"));
    const char *text = test_read(test_data("series/ancient.vcf.gz"));
    for (size_t row = 0; row < theirs->num_rows; row++) {
        text = strstr(text, "\tGT\t") + 4;
        for (size_t sample = 0; sample < 220; sample++, text += 4) {
            if (sample % 20 == 0) {
                self->block.called[sample / 20][0] = self->block.derived[sample / 20][0] = 0;
            }
            self->block.called[sample / 20][0] += *text != '.';
            self->block.derived[sample / 20][0] += *text == '1';
        }
        SPOOR_KERNEL(spoor_series_run)(&self->hmm, &self->block, self->pass);
        assert_close(self->pass->log_likelihood[0][0], test_number(theirs, row, "ll_0"), 0, 0.05);
    }
}

static void the_spline_is_exact_for_cubics(void **state)
{
    (void) state;
    spoor_random random = spoor_random_stream(2, 0);
    for (int trial = 0; trial < 200; trial++) {
        spoor_s_knots knots;
        assert_true(spoor_s_knots_lay(0.2, trial % 2 ? 1 : 0.015, test_arena(), &knots));
        const double best = 0.3 * spoor_random_uniform(&random) - 0.15;
        const double bend = 3000 + 9000 * spoor_random_uniform(&random);
        const double skew = bend * (2 * spoor_random_uniform(&random) - 1);
        double values[SPOOR_MOST_KNOTS];
        for (size_t knot = 0; knot < knots.count; knot++) {
            values[knot] = pow(knots.at[knot] - best, 2) * (skew * (knots.at[knot] - best) - bend);
        }
        spoor_s_curve curve;
        spoor_s_curve_fit(&knots, values, 1, &curve);
        assert_close(curve.best, best, 0, 1e-9);
        assert_close(spoor_s_curve_information(&curve), 2 * bend + 6 * skew * best, 1e-8, 0);
        for (int upwards = 0; upwards < 2; upwards++) {
            const double x = spoor_s_curve_reach(&curve, 1.92, upwards) - best;
            assert_int_equal(x > 0, upwards);
            assert_close(x * x * (bend - skew * x), 1.92, 0, 1e-3);
        }
        assert_close(spoor_s_curve_reach(&curve, 1e6, true), 0.2, 0, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_matches_the_exact_chain),
        cmocka_unit_test(a_vast_population_follows_selection_alone),
        cmocka_unit_test(likelihoods_agree_with_counts),
        cmocka_unit_test(it_matches_the_neutral_likelihood_of_diplo_locus),
        cmocka_unit_test(the_spline_is_exact_for_cubics),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
