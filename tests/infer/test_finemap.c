#include <string.h>

#include "infer/finemap/features.h"
#include "infer/finemap/finemap.h"
#include "support/command.h"
#include "support/simulation.h"

#define RATES "--mutation-rate 1.25e-8 --recombination-rate 1e-8 "
#define SWEEP "spoor sim -q -n 60 --ne 1e4 --length 600kb -s 0.02 " RATES
#define ONGOING SWEEP "--final-frequency 0.7 "

static size_t row_at(const spoor_table *table, double position)
{
    for (size_t row = 0; row < table->num_rows; row++) {
        if (test_number(table, row, "pos") == position) {
            return row;
        }
    }
    fail_msg("no row at %.0f", position);
    return 0;
}

static bool covers(const spoor_table *table, size_t row, const char *column, double value)
{
    return test_number(table, row, test_format("%s_low", column)) <= value &&
           value <= test_number(table, row, test_format("%s_high", column));
}

static void causes_are_found_and_intervals_cover(void **state)
{
    (void) state;
    const spoor_table *truth =
        test_table(ONGOING "--position uniform:2e5:4e5 --replicates 30 -o many.bcf");
    const spoor_table *variants = test_table("spoor finemap many.bcf " RATES "--summary s.tsv");
    const spoor_table *summary = test_read_table(test_scratch("s.tsv"));
    assert_int_equal(summary->num_rows, 30);
    int first = 0, credible = 0, placed = 0, strong = 0, aged = 0;
    double squares = 0;
    for (size_t region = 0, row = 0; region < summary->num_rows; region++) {
        const double position = test_number(truth, region, "pos");
        double sum = 0, in_set = 0, least_in_set = 1;
        for (; row < variants->num_rows &&
               strcmp(test_text(variants, row, "chrom"), test_text(summary, region, "chrom")) == 0;
             row++) {
            const double probability = test_number(variants, row, "probability");
            const bool is_credible = strcmp(test_text(variants, row, "credible"), "yes") == 0;
            sum += probability;
            in_set += is_credible * probability;
            least_in_set = is_credible ? fmin(least_in_set, probability) : least_in_set;
            credible += is_credible && test_number(variants, row, "pos") == position;
        }
        assert_close(sum + test_number(summary, region, "p_missing"), 1, 0, 0.002);
        assert_true(in_set >= 0.899 * sum && in_set - least_in_set < 0.901 * sum);
        first += test_number(summary, region, "best_snp") == position;
        placed += covers(summary, region, "peak", position);
        strong += covers(summary, region, "s", 0.02);
        aged += covers(summary, region, "age", test_number(truth, region, "onset"));
        squares += pow(log(test_number(summary, region, "s") / 0.02), 2);
    }
    assert_true(first >= 11 && credible >= 23 && placed >= 23 && strong >= 26 && aged >= 26);
    assert_true(sqrt(squares / 30) < 0.45);
    assert_true(test_mean(summary, "p_missing") < 0.2);
}

static void a_missing_cause_is_suspected(void **state)
{
    (void) state;
    test_table(ONGOING "--hide-site --replicates 20 -o hidden.bcf");
    test_table(SWEEP "--replicates 10 -o fixed.bcf");
    test_table("spoor finemap hidden.bcf --summary hidden.tsv");
    test_table("spoor finemap fixed.bcf --summary fixed.tsv");
    const spoor_table *hidden = test_read_table(test_scratch("hidden.tsv"));
    test_table(ONGOING "--replicates 20 -o listed.bcf");
    test_table("spoor finemap listed.bcf --summary listed.tsv");
    assert_true(test_mean(hidden, "p_missing") >
                test_mean(test_read_table(test_scratch("listed.tsv")), "p_missing"));
    assert_true(test_mean(hidden, "p_fixed") < 0.01);
    const spoor_table *fixed = test_read_table(test_scratch("fixed.tsv"));
    assert_true(test_mean(fixed, "p_fixed") > 0.8);
    int placed = 0, near = 0;
    for (size_t row = 0; row < fixed->num_rows; row++) {
        placed += covers(fixed, row, "peak", 300000);
        near += fabs(test_number(fixed, row, "peak") - 300000) < 25000;
    }
    assert_true(placed >= 7 && near >= 6);
}

static void another_population_shows_a_fixed_cause(void **state)
{
    (void) state;
    test_write("two.yaml",
               "time_units: generations\ndemes:\n"
               "- {name: A, epochs: [{start_size: 10000}]}\n"
               "- {name: B, ancestors: [A], start_time: 3000, epochs: [{start_size: 10000}]}\n");
    test_table(
        "spoor sim -q -n A:30,B:30 --demes two.yaml --selected-deme A --length 400kb -s 0.03 "
        "--replicates 10 -o two.bcf");
    test_shell("seq -f 'A_%%g A' 30 > pops; seq -f 'B_%%g B' 30 >> pops");
    const spoor_table *table = test_table("spoor finemap two.bcf --pops pops --pop A --vs B");
    int leading = 0;
    for (size_t row = 0; row < table->num_rows; row++) {
        if (test_number(table, row, "pos") == 200000) {
            assert_close(test_number(table, row, "freq_vs"), 0, 0, 0);
            leading += test_number(table, row, "rank") <= 5;
        }
    }
    assert_true(leading >= 7);
    assert_refused(test_shell("spoor finemap two.bcf --pops pops"), 2, "--pop");
}

/* The cause becomes an insertion, and shares its position with a SNP and a deletion. */
static void an_indel_may_be_the_cause(void **state)
{
    (void) state;
    test_table(ONGOING "--seed 4 -o snp.vcf");
    test_shell(
        "awk -v OFS='\\t' '$2 == 300000 { cause = $0; $0 = rare; $2 = 300000; print; "
        "$0 = cause; $3 = \"in1\"; $5 = \"ATT\"; print; "
        "$0 = rare; $2 = 300000; $4 = \"AC\"; $5 = \"A\" } "
        "!/^#/ && rare == \"\" && gsub(/1[|]0/, \"1|0\") == 1 && !/[|]1/ { rare = $0 } { print }' "
        "snp.vcf > indel.vcf");
    const spoor_table *snps = test_table("spoor finemap snp.vcf --ancestral ref");
    const spoor_table *table = test_table("spoor finemap indel.vcf --ancestral ref");
    assert_int_equal(table->num_rows, snps->num_rows + 2);
    const size_t row = row_at(table, 300000) + 1;
    assert_string_equal(test_text(table, row - 1, "type"), "snp");
    assert_string_equal(test_text(table, row, "type"), "indel");
    assert_string_equal(test_text(table, row, "id"), "in1");
    assert_string_equal(test_text(table, row, "favoured"), "ALT");
    assert_string_equal(test_text(table, row, "credible"), "yes");
    assert_close(test_number(table, row, "probability"),
                 test_number(snps, row_at(snps, 300000), "probability"), 0.25, 0);
    assert_contains(test_shell("spoor sfs indel.vcf").err, "2 not a SNP");
}

static void variants_are_placed_in_genes(void **state)
{
    (void) state;
    test_table(ONGOING "-o one.vcf");
    test_write("genes.gff3", "##gff-version 3\n"
                             "1\t.\tgene\t100001\t400000\t.\t+\t.\tID=g;Name=BIG\n"
                             "1\t.\tmRNA\t100001\t400000\t.\t+\t.\tID=t;Parent=g\n"
                             "1\t.\texon\t100001\t200000\t.\t+\t.\tParent=t\n"
                             "1\t.\texon\t350001\t400000\t.\t+\t.\tParent=t\n"
                             "1\t.\tCDS\t150001\t180000\t.\t+\t0\tParent=t\n");
    const spoor_table *table = test_table("spoor finemap one.vcf --genes genes.gff3");
    for (size_t row = 0; row < table->num_rows; row++) {
        const double at = test_number(table, row, "pos");
        const bool is_within = at > 100000 && at <= 400000;
        assert_string_equal(test_text(table, row, "feature"),
                            !is_within                    ? "intergenic"
                            : at > 150000 && at <= 180000 ? "coding"
                            : at > 200000 && at <= 350000 ? "intron"
                                                          : "utr");
        assert_string_equal(test_text(table, row, "gene"), is_within ? "BIG" : "NA");
    }
}

static void a_region_chooses_causes_and_keeps_its_flanks(void **state)
{
    (void) state;
    test_table(ONGOING "-o one.vcf");
    const spoor_table *whole = test_table("spoor finemap one.vcf");
    const spoor_table *part = test_table("spoor finemap one.vcf -r 1:280000-320000");
    assert_true(test_number(part, 0, "pos") >= 280000 && part->num_rows < whole->num_rows / 5);
    /* The odds between two variants are the same. */
    const size_t cause = row_at(part, 300000);
    for (size_t row = 0; row < part->num_rows; row++) {
        const size_t same = row_at(whole, test_number(part, row, "pos"));
        assert_close(test_number(part, row, "probability") /
                         test_number(part, cause, "probability"),
                     test_number(whole, same, "probability") /
                         test_number(whole, row_at(whole, 300000), "probability"),
                     0.002, 0);
    }
    assert_string_equal(test_shell("spoor finemap one.vcf -t 1").out,
                        test_shell("spoor finemap one.vcf -t 3").out);
    const spoor_table *plain = test_table("SPOOR_ISA=baseline spoor finemap one.vcf");
    for (size_t row = 0; row < whole->num_rows; row++) {
        assert_close(test_number(plain, row, "probability"), test_number(whole, row, "probability"),
                     0.05, 1e-4);
    }
}

static double s_with(const char *options)
{
    test_table("spoor finemap one.vcf --summary s.tsv %s", options);
    return test_number(test_read_table(test_scratch("s.tsv")), 0, "s");
}

static void s_follows_the_rate_that_is_given(void **state)
{
    (void) state;
    test_table(ONGOING "-o one.vcf");
    assert_close(s_with("--mutation-rate 3e-8"), 3 * s_with(""), 0.002, 0);
    assert_close(s_with("--recombination-rate 2e-8"), 2 * s_with("--recombination-rate 1e-8"),
                 0.002, 0);
    assert_contains(test_shell("spoor finemap one.vcf").err, "assume a --mutation-rate of 1e-08");
    assert_null(strstr(test_shell("spoor finemap one.vcf " RATES).err, "assume a"));
}

static void unsuitable_data_are_refused(void **state)
{
    (void) state;
    test_table("spoor sim -q -n 3 --ne 1e4 --length 100kb -o few.vcf");
    assert_refused(test_shell("spoor finemap few.vcf"), 1, "8 haplotypes are needed");
    test_table("spoor sim -q -n 20 --ne 1e4 --length 5kb -o short.vcf");
    assert_refused(test_shell("spoor finemap short.vcf"), 1, "50 SNPs are needed");
    assert_refused(test_shell("spoor finemap $DATA/likelihood/small_subs.sf.gz"), 1,
                   "no haplotypes");
    assert_refused(test_shell("spoor finemap"), 2, "no input");
}

static spoor_contig simulate_sweep(uint32_t num_haplotypes)
{
    spoor_scenario scenario = test_scenario(test_constant_history(1e4), num_haplotypes, 500000);
    scenario.selection.kind = SPOOR_SIM_SWEEP;
    scenario.selection.s = 0.02;
    scenario.selection.final_frequency = 0.7;
    spoor_simulator *simulator = spoor_simulator_create();
    spoor_random random = spoor_random_stream(2, 0);
    spoor_contig contig;
    spoor_error error;
    assert_ok(spoor_simulate(simulator, &scenario, &random, &contig, NULL, &error));
    spoor_simulator_free(simulator);
    return contig;
}

static void a_large_sample_is_taken_in_groups(void **state)
{
    (void) state;
    spoor_contig contig = simulate_sweep(1500);
    const spoor_finemap_request request = {1, 500000, {1e-8, true}, 0.9, 0.95};
    spoor_fine_map map;
    spoor_error error;
    assert_ok(spoor_finemap(&contig, &request, &map, &error));
    assert_true(map.peak_low <= 250000 && 250000 <= map.peak_high);
    assert_true(map.s.low < 0.02 && 0.02 < map.s.high);
    spoor_arena_free(&map.arena);
    spoor_contig_free(&contig);
}

/* The first feature of a band is log2 of the carriers' diversity in a unit. */
static void diversity_is_that_of_a_plain_count(void **state)
{
    (void) state;
    spoor_contig contig = simulate_sweep(150);
    const spoor_panel *panel = contig.panels;
    const spoor_haplotype_group group = spoor_group_at(panel, 0);
    spoor_sweep_markers markers;
    spoor_error error;
    assert_ok(spoor_markers_build(&contig, &group, &markers, &error));
    const size_t site = spoor_lower_bound(contig.position, contig.num_sites, 250000);
    float features[SPOOR_CAUSE_FEATURES];
    const spoor_cause cause = {SPOOR_CAUSE_VARIANT, 250000, &contig, site, true};
    SPOOR_KERNEL(spoor_cause_describe)(&markers, &cause, features);
    double differences = 0;
    const double carriers = panel->counts[site].derived;
    for (size_t other = site + 1; other < contig.num_sites; other++) {
        const double distance = (double) (contig.position[other] - 250000) / markers.unit;
        for (uint32_t one = 0; distance >= 10 && distance < 24 && one < 150; one++) {
            for (uint32_t two = 0; two < 150; two++) {
                const uint64_t *own = spoor_derived_row(panel, site),
                               *row = spoor_derived_row(panel, other);
                differences += spoor_bit(own, one) && spoor_bit(own, two) &&
                               spoor_bit(row, one) != spoor_bit(row, two);
            }
        }
    }
    const double prior = 0.05 + 0.002 * 14;
    assert_close(features[SPOOR_SIDE_FEATURES + 3 * 20],
                 log2((differences / (carriers * (carriers - 1)) + prior) / (14 + prior)), 0, 1e-3);
    spoor_arena_free(&markers.arena);
    spoor_contig_free(&contig);
}

static void crossovers_are_those_of_a_plain_count(void **state)
{
    (void) state;
    spoor_contig contig = simulate_sweep(100);
    const spoor_haplotype_group group = spoor_group_at(contig.panels, 0);
    spoor_sweep_markers markers;
    spoor_error error;
    assert_ok(spoor_markers_build(&contig, &group, &markers, &error));
    const spoor_marker_list *common = &markers.common;
    int total = 0;
    for (size_t snp = 9; snp < common->count; snp++) {
        int alleles_of[512] = {0}, divided = 0;
        for (size_t slot = 0; slot < 100; slot++) {
            int haplotype = 0;
            for (size_t before = snp - 9; before < snp; before++) {
                haplotype = 2 * haplotype + spoor_bit(common->splits[before].derived.words, slot);
            }
            alleles_of[haplotype] |= 1 << spoor_bit(common->splits[snp].derived.words, slot);
        }
        for (size_t haplotype = 0; haplotype < 512; haplotype++) {
            divided += alleles_of[haplotype] == 3;
        }
        total += SPOOR_MAX(divided - 1, 0);
    }
    const size_t tenth =
        SPOOR_BISECT(at, 0, markers.all.count, markers.all.site[at] < common->site[9]);
    assert_true(total > 30);
    assert_close(markers.crossovers[markers.all.count][0] - markers.crossovers[tenth][0], total, 0,
                 0);
    spoor_arena_free(&markers.arena);
    spoor_contig_free(&contig);
}

static void a_scan_gives_the_same_answer(void **state)
{
    (void) state;
    test_table(ONGOING "--length 2Mb -o one.vcf");
    const spoor_table *regions =
        test_table("spoor scan one.vcf --ranks-only " RATES "-o out && cat out/regions.tsv");
    const double width = test_number(regions, 0, "end") - test_number(regions, 0, "start") + 1;
    const double margin = 2e4 * floor(width / 4e4);
    test_table("spoor finemap one.vcf " RATES "-r 1:%.0f-%.0f --summary s.tsv",
               test_number(regions, 0, "start") - margin, test_number(regions, 0, "end") + margin);
    const spoor_table *summary = test_read_table(test_scratch("s.tsv"));
    static const char *const columns[] = {"peak",  "peak_low", "peak_high", "best_snp", "s",
                                          "s_low", "s_high",   "age",       "p_missing"};
    for (size_t index = 0; index < SPOOR_COUNT(columns); index++) {
        assert_close(test_number(regions, 0, columns[index]),
                     test_number(summary, 0, columns[index]), 0, 0);
    }
    assert_true(covers(regions, 0, "peak", 1e6) && covers(regions, 0, "s", 0.02));
    const spoor_table *variants = test_read_table(test_scratch("out/details/variants.tsv"));
    assert_string_equal(
        test_text(variants, row_at(variants, test_number(regions, 0, "best_snp")), "credible"),
        "yes");
}

/* With these seeds, a SNP near the border of two regions is the likeliest cause for both. */
static void a_scan_withholds_an_impossible_s(void **state)
{
    (void) state;
    const char *scan = "spoor scan $DATA/partial.vcf.gz --ancestral ref --ranks-only -o";
    assert_contains(test_shell("%s hot --recombination-rate 1e-6", scan).err, "no s or age");
    const spoor_table *regions = test_read_table(test_scratch("hot/regions.tsv"));
    assert_true(isnan(test_number(regions, 0, "s")) && isnan(test_number(regions, 0, "age")));
    assert_true(test_number(regions, 0, "best_snp") > 0);
}

static void neighbouring_regions_do_not_share_a_cause(void **state)
{
    (void) state;
    static const int seeds[] = {23, 37};
    for (size_t index = 0; index < SPOOR_COUNT(seeds); index++) {
        const spoor_table *regions =
            test_table("spoor sim -n 20 --ne 1e4 --length 4Mb -s 0.1 --final-frequency 0.5 -q "
                       "--seed %d -o near.bcf --table near.tsv && "
                       "spoor scan near.bcf --ranks-only -o near%zu && cat near%zu/regions.tsv",
                       seeds[index], index, index);
        assert_true(regions->num_rows > 3);
        for (size_t row = 0; row < regions->num_rows; row++) {
            const double start = test_number(regions, row, "start");
            const double end = test_number(regions, row, "end");
            const double best = test_number(regions, row, "best_snp");
            assert_false(best < start || best > end);
            for (size_t other = 0; other < row; other++) {
                assert_true(test_number(regions, other, "end") < start ||
                            test_number(regions, other, "start") > end);
            }
        }
    }
}

static void lactase_persistence_is_credible(void **state)
{
    (void) state;
    const spoor_table *table =
        test_table("spoor finemap %s", test_shared("real/lct/ceu.2mb.vcf.gz"));
    const size_t row = row_at(table, 136608646);
    assert_string_equal(test_text(table, row, "credible"), "yes");
    assert_string_equal(test_text(table, row, "favoured"), "A");
    /* Without a map the sweep gives two regions, and the cause lies in the second. */
    const spoor_table *regions =
        test_table("spoor scan %s --ranks-only -o lct && cat lct/regions.tsv",
                   test_shared("real/lct/ceu.2mb.vcf.gz"));
    assert_true(covers(regions, 0, "peak", 136608646));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(causes_are_found_and_intervals_cover),
        cmocka_unit_test(a_missing_cause_is_suspected),
        cmocka_unit_test(another_population_shows_a_fixed_cause),
        cmocka_unit_test(an_indel_may_be_the_cause),
        cmocka_unit_test(variants_are_placed_in_genes),
        cmocka_unit_test(a_region_chooses_causes_and_keeps_its_flanks),
        cmocka_unit_test(s_follows_the_rate_that_is_given),
        cmocka_unit_test(unsuitable_data_are_refused),
        cmocka_unit_test(a_large_sample_is_taken_in_groups),
        cmocka_unit_test(diversity_is_that_of_a_plain_count),
        cmocka_unit_test(crossovers_are_those_of_a_plain_count),
        cmocka_unit_test(a_scan_gives_the_same_answer),
        cmocka_unit_test(a_scan_withholds_an_impossible_s),
        cmocka_unit_test(neighbouring_regions_do_not_share_a_cause),
        cmocka_unit_test(lactase_persistence_is_credible),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
