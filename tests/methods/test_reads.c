/* Estimates from likelihoods and pools, against the peers, a plain product and the truth. */
#include <stdlib.h>
#include <string.h>

#include <gsl/gsl_sf_gamma.h>

#include "model/reads/count_likelihood.h"
#include "support/command.h"
#include "support/reading.h"
#include "support/sequencing.h"

#define SHALLOW "$DATA/reads/split.2x.vcf.gz --pops $DATA/reads/split.pops.tsv --ancestral ref "
#define SYNC "$DATA/reads/pools.sync.gz --pool-size 50 "

enum {
    MOST_COPIES = 100
};

/* The likelihood of the homozygote of an allele, where that of the heterozygote is 1. */
static double homozygote_likelihood(spoor_likelihoods cell, int allele)
{
    return exp(-M_LN10 / 10 * cell.of[allele]);
}

static spoor_band band_at(const spoor_contig *contig, size_t site)
{
    spoor_counter counter =
        spoor_counter_make(&contig->data, spoor_counted_of(contig->panels), test_arena());
    return SPOOR_KERNEL(spoor_count_likelihood)(&counter, spoor_site_cells(contig, site));
}

static double value_at(spoor_band band, uint32_t copies)
{
    return copies - band.first < band.count ? band.values[copies - band.first] : 0;
}

static void assert_band(spoor_band band, const double *expected, uint32_t size)
{
    double most = 0;
    for (uint32_t copies = 0; copies <= size; copies++) {
        most = fmax(most, expected[copies]);
    }
    for (uint32_t copies = 0; copies <= size; copies++) {
        assert_close(value_at(band, copies), expected[copies] / most, 1e-4, 1e-6);
    }
}

static void test_the_likelihood_of_a_count_is_that_of_angsd(void **state)
{
    (void) state;
    const spoor_contig *contig =
        test_input("%s --pops %s --pop A --ancestral ref", test_data("reads/split.2x.vcf.gz"),
                   test_data("reads/split.pops.tsv"))
            ->contigs;
    char *rest = (char *) test_read(test_data("reads/split.saf.txt.gz"));
    for (size_t site = 0; site < 100; site++) {
        strtol(rest, &rest, 10);
        assert_int_equal(strtol(rest, &rest, 10), contig->position[site]);
        const spoor_band band = band_at(contig, site);
        for (uint32_t copies = 0; copies <= 50; copies++) {
            const double expected = strtod(rest, &rest);
            if (expected > log(1e-5)) {
                assert_close(log(value_at(band, copies)), expected, 0, 1e-4);
            }
        }
    }
}

static void multiply_plainly(const spoor_likelihoods *cells, uint32_t size, double *values)
{
    values[0] = 1;
    for (const spoor_likelihoods *cell = cells; cell < cells + size / 2; cell++) {
        for (int copies = (int) size; copies >= 0; copies--) {
            values[copies] =
                values[copies] * homozygote_likelihood(*cell, 0) +
                (copies > 0 ? 2 * values[copies - 1] : 0) +
                (copies > 1 ? values[copies - 2] * homozygote_likelihood(*cell, 1) : 0);
            values[copies] /= 1 + homozygote_likelihood(*cell, 0) + homozygote_likelihood(*cell, 1);
        }
    }
    for (uint32_t copies = 0; copies <= size; copies++) {
        values[copies] /= gsl_sf_choose(size, copies);
    }
}

static void test_it_is_the_plain_product_at_any_depth_and_size(void **state)
{
    (void) state;
    for (int turn = 0; turn < 12; turn++) {
        const double depth = 0.3 * pow(5, turn % 4);
        const uint32_t size = (uint32_t[]){6, 14, MOST_COPIES}[turn / 4];
        test_shell("seq -f 'tsk_%%g A' 0 %u >some", size / 2 - 1);
        test_sequence(test_format("%s -r 1:1-50kb", test_data("partial.vcf.gz")),
                      (test_sequencing){depth}, "a.vcf");
        const spoor_contig *contig = test_input("@a.vcf --data likelihoods --pops @some")->contigs;
        assert_true(contig->num_sites > 50);
        for (size_t site = 0; site < contig->num_sites; site++) {
            double expected[MOST_COPIES + 1] = {0};
            multiply_plainly(spoor_site_cells(contig, site), size, expected);
            assert_band(band_at(contig, site), expected, size);
        }
    }
}

static void test_that_of_a_pool_is_binomial(void **state)
{
    (void) state;
    const spoor_contig *contig =
        test_input("%s --pool-size 50 -r 1:1-50kb", test_data("reads/pools.sync.gz"))->contigs;
    for (size_t site = 0; site < contig->num_sites; site++) {
        const spoor_read_counts *reads = spoor_site_cells(contig, site);
        double expected[51];
        for (int copies = 0; copies <= 50; copies++) {
            const double rate = contig->data.error_rate;
            expected[copies] = pow(spoor_read_chance(1 - copies / 50.0, rate), reads->of[0]) *
                               pow(spoor_read_chance(copies / 50.0, rate), reads->of[1]);
        }
        assert_band(band_at(contig, site), expected, 50);
    }
}

static void assert_column(const spoor_table *ours, const char *column, double scale,
                          const spoor_table *theirs, const char *their_column, double relative,
                          double absolute)
{
    assert_true(theirs->num_rows > 0);
    for (size_t row = 0; row < theirs->num_rows; row++) {
        assert_close(scale * test_number(ours, row, column), test_number(theirs, row, their_column),
                     relative, absolute);
    }
}

static void test_windows_are_those_of_angsd(void **state)
{
    (void) state;
    const spoor_table *ours = test_table("spoor stats " SHALLOW "--pop A --window 50kb");
    const spoor_table *theirs = test_read_table(test_data("reads/split.windows.tsv"));
    assert_column(ours, "pi", 50000, theirs, "pi_sum", 0.005, 0);
    assert_column(ours, "theta_w", 50000, theirs, "theta_w_sum", 0.005, 0);
    assert_column(ours, "tajima_d", 1, theirs, "tajima_d", 0, 0.03);
}

/* grenedalf's estimators discard single reads, so the two agree only as far as sampling lets. */
static void test_pools_are_near_grenedalf_and_the_truth(void **state)
{
    (void) state;
    const spoor_table *ours =
        test_table("spoor stats " SYNC "--pop pool1 --vs pool2 --window 100kb --length 1Mb");
    assert_column(ours, "pi", 1e5, test_read_table(test_data("reads/pools.diversity.tsv")),
                  "pi_sum", 0.03, 0);
    assert_column(ours, "fst_hudson", 1, test_read_table(test_data("reads/pools.fst.tsv")),
                  "fst_hudson", 0, 0.005);
    const spoor_table *truth = test_read_table(test_data("reads/split.truth.tsv.gz"));
    double pi = 0;
    for (size_t row = 0; row < truth->num_rows; row++) {
        const double copies = test_number(truth, row, "derived_a");
        pi += 2 * copies * (50 - copies) / (50 * 49);
    }
    assert_close(1e6 * test_mean(ours, "pi"), pi, 0.01, 0);
}

static void test_pools_written_as_diploids_are_asked_their_size(void **state)
{
    (void) state;
#define POOLS "spoor stats $DATA/reads/pools_as_diploids.vcf.gz --pops two --pop A --vs B "
    test_write("two", "s0 A\ns1 B\n");
    assert_refused(test_shell(POOLS), 2, "--pool-size");
    const spoor_table *table = test_table(POOLS "--window 400kb --pool-size 1000");
    /* These come from the bare counts. Nearly half of the SNPs have so few reads that they could be
     * errors, and their share is estimated. */
    assert_close(test_number(table, 0, "pi"), 0.000563, 0.07, 0);
    assert_close(test_number(table, 0, "fst_hudson"), 0.00097, 0, 0.0005);
}

static const char *two_populations(void)
{
    if (!test_exists(test_scratch("two.vcf"))) {
        test_write("two.yaml", "time_units: generations\ndemes:\n"
                               "- {name: X, epochs: [{start_size: 10000, end_time: 2000}]}\n"
                               "- {name: A, ancestors: [X], epochs: [{start_size: 10000}]}\n"
                               "- {name: B, ancestors: [X], epochs: [{start_size: 10000}]}\n");
        assert_int_equal(test_shell("spoor sim --demes two.yaml -n A:24,B:24 --length 1Mb --seed 1 "
                                    "--mutation-rate 5e-8 -o two.vcf && "
                                    "grep -m 1 CHROM two.vcf | cut -f 10- | tr '\\t' '\\n' | "
                                    "sed 's/\\(.\\).*/& \\1/' >two.pops")
                             .status,
                         0);
    }
    return "@two.vcf --ancestral ref";
}

static void test_snps_that_few_reads_hide_are_allowed_for(void **state)
{
    (void) state;
    test_sequence(two_populations(), (test_sequencing){2, .least_reads = 3}, "a.vcf");
    const spoor_table *truth = test_table("spoor stats two.vcf --window 1Mb");
    const spoor_table *ours = test_table("spoor stats a.vcf --window 1Mb --length 1Mb");
    assert_column(ours, "pi", 1, truth, "pi", 0.02, 0);
    assert_column(ours, "theta_w", 1, truth, "theta_w", 0.05, 0);
    const spoor_table *called = test_table("spoor stats a.vcf --window 1Mb --data calls");
    assert_true(test_number(called, 0, "theta_w") < 0.85 * test_number(truth, 0, "theta_w"));
}

static void test_contrasts_are_those_of_the_genotypes(void **state)
{
    (void) state;
    test_sequence(two_populations(), (test_sequencing){2}, "a.vcf");
    test_sequence(two_populations(), (test_sequencing){80, .num_pools = 2, .least_reads = 3},
                  "a.sync");
    const spoor_table *truth = test_table("spoor stats two.vcf --pops two.pops --window 1Mb");
    const char *const inputs[] = {"a.vcf --pops two.pops", "a.sync --pool-size 48"};
    for (size_t index = 0; index < SPOOR_COUNT(inputs); index++) {
        const spoor_table *ours =
            test_table("spoor stats %s --window 1Mb --length 1Mb", inputs[index]);
        assert_column(ours, "dxy", 1, truth, "dxy", 0.02, 0);
        assert_column(ours, "fst_hudson", 1, truth, "fst_hudson", 0, 0.005);
        assert_column(ours, "theta_w", 1, truth, "theta_w", 0.05, 0);
    }
}

static void assert_first_component_halves(const spoor_table *samples)
{
    for (size_t row = 0; row < samples->num_rows; row++) {
        assert_string_equal(test_text(samples, row, "status"), "used");
        assert_int_equal(test_number(samples, row, "pc1") * test_number(samples, 0, "pc1") > 0,
                         2 * row < samples->num_rows);
    }
}

static void test_components_follow_ancestry_and_not_depth(void **state)
{
    (void) state;
    test_sequence(two_populations(), (test_sequencing){3, .first_depth = 0.7}, "a.vcf");
    assert_first_component_halves(test_table("spoor pca a.vcf"));
    test_sequence(two_populations(), (test_sequencing){60, 4, .num_pools = 8}, "a.sync");
    const spoor_table *pools = test_table("spoor pca a.sync --pool-size 12");
    assert_int_equal(pools->num_rows, 8);
    assert_first_component_halves(pools);
    assert_refused(test_shell("spoor pca a.sync --pool-size 12 --scan a.tsv"), 1, "individuals");
    assert_refused(test_shell("spoor pca " SYNC), 1, "there are 2");
}

static void test_threads_change_nothing(void **state)
{
    (void) state;
    const char *const runs[] = {"stats " SHALLOW, "sfs " SYNC "--pop pool1",
                                "clr " SHALLOW "--pop B --grid 5"};
    for (size_t index = 0; index < SPOOR_COUNT(runs); index++) {
        const test_outcome one = test_shell("spoor %s -t 1", runs[index]);
        assert_int_equal(one.status, 0);
        assert_string_equal(one.out, test_shell("spoor %s -t 3", runs[index]).out);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_likelihood_of_a_count_is_that_of_angsd),
        cmocka_unit_test(test_it_is_the_plain_product_at_any_depth_and_size),
        cmocka_unit_test(test_that_of_a_pool_is_binomial),
        cmocka_unit_test(test_windows_are_those_of_angsd),
        cmocka_unit_test(test_pools_are_near_grenedalf_and_the_truth),
        cmocka_unit_test(test_pools_written_as_diploids_are_asked_their_size),
        cmocka_unit_test(test_snps_that_few_reads_hide_are_allowed_for),
        cmocka_unit_test(test_contrasts_are_those_of_the_genotypes),
        cmocka_unit_test(test_components_follow_ancestry_and_not_depth),
        cmocka_unit_test(test_threads_change_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
