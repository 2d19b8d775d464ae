#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"
#include "support/command.h"
#include "support/counts.h"
#include "support/linked.h"

/* OmegaPlus 3.0.3 sums in floats and lays its grid in floats, which moves a few borders. */
static void compare_with_omegaplus(const char *reference, const char *arguments)
{
    const spoor_table *ours = test_table("spoor omega %s", arguments);
    const spoor_table *theirs =
        test_read_table(test_data(test_format("omega/%s.tsv.gz", reference)));
    assert_int_equal(ours->num_rows, theirs->num_rows);
    size_t other_scores = 0;
    size_t other_borders = 0;
    for (size_t row = 0; row < ours->num_rows; row++) {
        const double omega = test_number(ours, row, "omega");
        assert_close(test_number(ours, row, "pos"), test_number(theirs, row, "pos"), 0, 5);
        assert_int_equal(!isnan(omega), test_number(theirs, row, "valid"));
        other_scores += fabs(omega / test_number(theirs, row, "omega") - 1) > 2e-3;
        other_borders +=
            fabs(test_number(ours, row, "start") - test_number(theirs, row, "start")) > 1 ||
            fabs(test_number(ours, row, "end") - test_number(theirs, row, "end")) > 1;
    }
    assert_in_range(other_scores, 0, ours->num_rows / 100);
    assert_in_range(other_borders, 0, ours->num_rows / 50);
}

static void test_matches_omegaplus(void **state)
{
    (void) state;
    compare_with_omegaplus("small", "$DATA/small.vcf.gz --grid 200");
    compare_with_omegaplus("partial", "$DATA/partial.vcf.gz --grid 200");
    compare_with_omegaplus("partial.wide",
                           "$DATA/partial.vcf.gz --grid 100 --min-window 20kb --max-window 200kb");
    compare_with_omegaplus("small.maf", "$DATA/small.vcf.gz --grid 200 --maf 0.1 --min-snps 10");
    compare_with_omegaplus("small.nosingle", "$DATA/small.vcf.gz --grid 200 --min-count 2");
    compare_with_omegaplus("small.b5", "$DATA/small.vcf.gz --grid 200 --balance 5");
    compare_with_omegaplus("small.absd", "$DATA/small.vcf.gz --grid 200 --ld abs-d");
    /* Not the program's output, which is wrong here, but its formula on pairwise-complete calls. */
    compare_with_omegaplus("small.missing", "$DATA/omega/small.missing.vcf.gz --grid 200");
    compare_with_omegaplus("partial.ms", "$DATA/partial.ms.gz --length 1000000 --grid 200");
}

typedef struct {
    test_linked_shape shape;
    int spacing, min_window, max_window, min_snps, balance;
    bool absolute_d;
} trial;

/* Segregating sites, and the linkage of pair (i, j), i < j, at [j * count + i]. */
typedef struct {
    size_t count;
    int64_t *position;
    double *linkage;
} pair_table;

static pair_table measure_pairs(const spoor_contig *contig, const trial *test)
{
    const spoor_panel *panel = contig->panels;
    size_t *sites = SPOOR_NEW(test_arena(), size_t, contig->num_sites);
    pair_table table = {.position = SPOOR_NEW(test_arena(), int64_t, contig->num_sites)};
    for (size_t site = 0; site < contig->num_sites; site++) {
        if (spoor_segregates(panel->counts[site])) {
            table.position[table.count] = contig->position[site];
            sites[table.count++] = site;
        }
    }
    table.linkage = SPOOR_NEW(test_arena(), double, table.count *table.count);
    for (size_t j = 0; j < table.count; j++) {
        for (size_t i = j;
             i-- > 0 && table.position[j] - table.position[i] <= 2L * test->max_window;) {
            double units = 0;
            double covariance = 0;
            const double r2 = test_r2(panel, sites[i], sites[j], &units, &covariance);
            const double d = fabs(covariance) / (panel->phased ? 1 : panel->ploidy);
            table.linkage[j * table.count + i] = isnan(r2) ? 0 : test->absolute_d ? d : units * r2;
        }
    }
    return table;
}

static double sum_with(const pair_table *table, size_t snp, size_t first, size_t end)
{
    double sum = 0;
    for (size_t other = first; other < end; other++) {
        sum += table->linkage[SPOOR_MAX(snp, other) * table->count + SPOOR_MIN(snp, other)];
    }
    return sum;
}

/* The highest omega over every pair of borders; and omega at the borders `start` and `end`. */
static double exhaust(const pair_table *table, const trial *test, int64_t point, int64_t start,
                      int64_t end, double *at_borders_out)
{
    const int64_t *x = table->position;
    const size_t after = spoor_lower_bound(x, table->count, point + 1);
    double *across =
        calloc(table->count, sizeof(*across)); /* Of each right SNP with the left flank. */
    double best = NAN;
    double left = 0;
    for (size_t i = after; i-- > 0 && x[i] >= point - test->max_window;) {
        left += sum_with(table, i, i + 1, after);
        double right = 0;
        double between = 0;
        for (size_t j = after; j < table->count && x[j] <= point + test->max_window; j++) {
            across[j] += table->linkage[j * table->count + i];
            between += across[j];
            right += sum_with(table, j, after, j);
            const double k = (double) (after - i);
            const double l = (double) (j + 1 - after);
            if (fmin(k, l) < test->min_snps || fabs(k - l) > test->balance ||
                (i > 0 && x[i - 1] >= point - test->min_window) ||
                (j + 1 < table->count && x[j + 1] <= point + test->min_window)) {
                continue;
            }
            const double omega =
                (left + right) / (k * (k - 1) / 2 + l * (l - 1) / 2) / (between / (k * l) + 1e-5);
            best = fmax(best, omega);
            *at_borders_out = x[i] == start && x[j] == end ? omega : *at_borders_out;
        }
    }
    free(across);
    return best;
}

static void test_pruning_never_changes_the_optimum(void **state)
{
    (void) state;
    const trial trials[] = {
        {{20, 2, 900}, 700, 0, 1200, 2, 1000},
        {{40, 2, 500}, 1900, 500, 14000, 5, 1000},
        {{40, 2, 500}, 2300, 3000, 12000, 5, 1000},
        {{16, 2, 150}, 40, 200, 3000, 3, 1000},
        {{30, 2, 600}, 9000, 100, 3000, 5, 1000},
        {{30, 2, 400, 0.1}, 1500, 300, 8000, 4, 1000},
        {{30, 2, 400}, 1500, 1500, 9000, 2, 3},
        {{50, 2, 300, 0, true}, 1500, 300, 7000, 5, 1000},
        {{20, 3, 300, 0.05, true}, 1500, 300, 7000, 5, 20, true},
        {{25, 0, 300, 0.05, true}, 1500, 300, 7000, 5, 1000},
        {{700, 2, 100}, 800, 300, 3000, 5, 1000},
        {{10, 2, 900}, 17000, 100, 40000, 3, 1000}, /* Left flanks in several zones. */
        {{10, 2, 800}, 19000, 100, 40000, 3, 300},
    };
    for (size_t index = 0; index < SPOOR_COUNT(trials); index++) {
        const trial *test = &trials[index];
        spoor_contig contig = test_linked_contig(test->shape, index);
        const pair_table table = measure_pairs(&contig, test);
        spoor_table *rows = test_score(
            "omega",
            test_format(
                "--spacing %d --min-window %d --max-window %d --min-snps %d --balance %d --ld %s",
                test->spacing, test->min_window, test->max_window, test->min_snps, test->balance,
                test->absolute_d ? "abs-d" : "r2"),
            &contig);
        size_t scored = 0;
        for (size_t row = 0; row < rows->num_rows; row++) {
            const spoor_cell *cells = spoor_table_row(rows, row);
            double at_borders = NAN;
            const double best = exhaust(&table, test, cells[0].integer, cells[2].integer,
                                        cells[3].integer, &at_borders);
            assert_close(cells[1].real, best, 1e-6, 0);
            assert_close(at_borders, best, 1e-6, 0);
            scored += !isnan(best);
        }
        assert_true(scored > rows->num_rows / 2);
        spoor_table_free(rows);
        spoor_contig_free(&contig);
    }
}

static void test_flanks_stop_at_a_hole(void **state)
{
    (void) state;
    test_write("mask.bed", "1\t0\t150000\n1\t210000\t1000000\n");
    const spoor_table *rows = test_table("spoor omega $DATA/small.vcf.gz --mask mask.bed");
    size_t scored = 0;
    for (size_t row = 0; row < rows->num_rows; row++) {
        const double position = test_number(rows, row, "pos");
        const bool has_score = !isnan(test_number(rows, row, "omega"));
        assert_false(has_score && position >= 150000 && position <= 210000);
        assert_false(test_number(rows, row, "start") <= 150000 &&
                     test_number(rows, row, "end") > 150000);
        scored += has_score;
    }
    assert_true(scored > 85);
}

static void test_no_phase_is_invented(void **state)
{
    (void) state;
    const char *const unphase = "gzip -dc $DATA/small.vcf.gz | sed 's,|,/,g'";
    const test_outcome as_written = test_shell("%s | spoor omega -", unphase);
    assert_contains(as_written.err, "dosages");
    assert_string_equal(as_written.out,
                        test_shell("%s | sed 's,1/0,0/1,g' | spoor omega -", unphase).out);
}

static void test_threads_do_not_change_the_bytes(void **state)
{
    (void) state;
    const char *const command = "spoor omega $DATA/partial.vcf.gz --spacing 500 --max-window 8kb";
    const test_outcome alone = test_shell("%s -t 1", command);
    assert_true(strlen(alone.out) > 20000);
    assert_string_equal(alone.out, test_shell("%s -t 3", command).out);
}

static void test_refuses_windows_at_odds(void **state)
{
    (void) state;
    assert_refused(test_shell("spoor omega $DATA/small.vcf.gz --min-window 200kb"), 2,
                   "exceeds --max-window");
    assert_refused(test_shell("spoor omega $DATA/small.vcf.gz --grid 5 --spacing 10"), 2,
                   "only one");
}

static void test_a_short_contig_is_not_passed_over(void **state)
{
    (void) state;
    const spoor_table *rows = test_table("spoor omega $DATA/small.ms.gz --length 8kb");
    assert_int_equal(rows->num_rows, 7);
    assert_true(test_number(rows, 3, "omega") > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_matches_omegaplus),
        cmocka_unit_test(test_pruning_never_changes_the_optimum),
        cmocka_unit_test(test_flanks_stop_at_a_hole),
        cmocka_unit_test(test_no_phase_is_invented),
        cmocka_unit_test(test_threads_do_not_change_the_bytes),
        cmocka_unit_test(test_refuses_windows_at_odds),
        cmocka_unit_test(test_a_short_contig_is_not_passed_over),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
