/* The verdict on genomes with flaws, simulated and real. */
#include <string.h>

#include "support/command.h"

#define EXAMPLE "$DATA/../../examples/sweep.vcf.gz"

static const spoor_table *scan(const char *arguments)
{
    return test_table("spoor scan %s -o out && cat out/regions.tsv", arguments);
}

static bool has(const spoor_table *table, size_t row, const char *column, const char *text)
{
    return strcmp(test_text(table, row, column), text) == 0;
}

static size_t count_rows(const spoor_table *table, const char *column, const char *text)
{
    size_t count = 0;
    for (size_t row = 0; row < table->num_rows; row++) {
        count += has(table, row, column, text);
    }
    return count;
}

static void assert_nothing_called(const spoor_table *regions)
{
    assert_int_equal(count_rows(regions, "significant", "yes"), 0);
    assert_true(count_rows(regions, "significant", "no") > 0);
}

static bool overlaps(const spoor_table *table, size_t row, double start, double end)
{
    return test_number(table, row, "start") <= end && test_number(table, row, "end") >= start;
}

static bool any_overlaps(const spoor_table *table, double start, double end)
{
    bool found = false;
    for (size_t row = 0; row < table->num_rows; row++) {
        found |= overlaps(table, row, start, end);
    }
    return found;
}

static void make_neutral(void)
{
    assert_int_equal(
        test_shell("spoor sim -n 20 --ne 1e4 --length 16Mb --seed 7 -o neutral.vcf").status, 0);
}

static void test_nothing_is_called_in_a_neutral_genome(void **state)
{
    (void) state;
    make_neutral();
    assert_nothing_called(scan("neutral.vcf --effort 0.5"));
}

/* Three stretches keep a quarter, a tenth and a fiftieth of their SNPs, in one everybody is
 * heterozygous at half of them, and the last individual is the first again. */
static void test_nothing_is_called_in_a_flawed_genome(void **state)
{
    (void) state;
    make_neutral();
    test_shell("awk -v OFS='\\t' '/^#/ { print; next } { n++; $NF = $10 }"
               "$2 > 2e6 && $2 < 2.3e6 && n %% 4 || $2 > 5e6 && $2 < 5.2e6 && n %% 10 ||"
               "$2 > 8e6 && $2 < 8.5e6 && n %% 50 { next }"
               "$2 > 12e6 && $2 < 12.1e6 && n %% 2 { for (i = 10; i <= NF; i++) $i = \"0|1\" } 1' "
               "neutral.vcf >flawed.vcf");
    assert_nothing_called(scan("flawed.vcf --effort 0.5"));
    const spoor_table *flagged = test_read_table(test_scratch("out/details/flagged.tsv"));
    assert_true(any_overlaps(flagged, 8.2e6, 8.3e6) && any_overlaps(flagged, 12.04e6, 12.06e6));
    const spoor_table *samples = test_read_table(test_scratch("out/details/samples.tsv"));
    assert_int_equal(count_rows(samples, "status", "clone"), 1);
    assert_contains(test_read(test_scratch("out/run.json")), "\"haplotypes\": 38");
    assert_contains(test_read(test_scratch("out/report.html")), ">Records<");
    scan("flawed.vcf --ranks-only --keep-relatives");
    assert_contains(test_read(test_scratch("out/run.json")), "\"haplotypes\": 40");
}

static void test_the_answer_does_not_depend_on_the_seed_or_the_order_of_samples(void **state)
{
    (void) state;
    const spoor_table *first = scan(EXAMPLE);
    const spoor_table *other = scan("$DATA/verdict/samples_shuffled.vcf.gz --seed 2");
    assert_true(has(first, 0, "significant", "yes"));
    assert_close(test_number(other, 0, "score"), test_number(first, 0, "score"), 1e-5, 0);
    assert_close(test_number(other, 0, "start"), test_number(first, 0, "start"), 0, 0);
    /* Four deviations: each q-value rests on a count of 40 peaks. */
    assert_close(log(test_number(other, 0, "q_value")), log(test_number(first, 0, "q_value")), 0,
                 1.1);
}

static void test_failed_records_and_thinned_stretches_are_not_called(void **state)
{
    (void) state;
    const char *cases = test_shared("cases");
    const char *const inputs[] = {
        "scan/filter_failed.vcf.gz",
        "patchy-coverage/thinned.vcf.gz --ancestral ref --ne 1e4 --mutation-rate 1.5e-8"};
    for (size_t index = 0; index < SPOOR_COUNT(inputs); index++) {
        assert_nothing_called(scan(test_format("%s/%s --effort 0.3", cases, inputs[index])));
    }
}

static void test_a_partly_selfing_sample_gets_a_verdict(void **state)
{
    (void) state;
    const spoor_table *regions = scan("$DATA/verdict/self4.vcf.gz --effort 0.5");
    assert_int_equal(count_rows(regions, "significant", "NA"), 0);
    assert_contains(test_read(test_scratch("out/run.json")), "\"inbreeding\": 0.5");
}

static void test_a_small_sample_with_sweeps_gets_a_verdict(void **state)
{
    (void) state;
    const spoor_table *regions = scan("$DATA/verdict/slow_null.vcf.gz --effort 0.3");
    assert_true(test_number(regions, 0, "p_value") < 0.05);
}

static void test_a_complete_sweep_on_short_scaffolds_is_typed_so(void **state)
{
    (void) state;
    assert_true(has(scan("$DATA/verdict/scaf.vcf.gz --ranks-only"), 0, "type", "sweep"));
}

static void test_a_filtered_genome_gets_a_verdict(void **state)
{
    (void) state;
    test_shell("spoor sim -n 30 --ne 1e4 --length 16Mb -s 0.08 --final-frequency 0.75 --min-maf "
               "0.1 -o a.vcf");
    const spoor_table *regions = scan("a.vcf --effort 0.5");
    assert_true(overlaps(regions, 0, 8e6, 8e6) && has(regions, 0, "type", "partial_sweep"));
    assert_int_equal(count_rows(regions, "significant", "yes"), 1);
    assert_contains(test_read(test_scratch("out/run.json")), "\"ascertained\": true");
}

static void test_a_refusal_names_the_population_and_an_old_null_goes(void **state)
{
    (void) state;
    scan(EXAMPLE " --effort 0.2 --ne 1e4");
    assert_true(test_exists(test_scratch("out/null.yaml")));
    const test_outcome outcome = test_shell(
        "gzip -dc " EXAMPLE " | grep CHROM | cut -f 10- | tr '\\t' '\\n' | awk '{ print $1, NR "
        "<= 3 ? \"few\" : \"many\" }' >pops.txt && spoor scan " EXAMPLE
        " --pops pops.txt --effort 0.2 --ne 1e4 -o out");
    assert_contains(outcome.err, "no verdict for few: Fewer than eight");
    assert_false(test_exists(test_scratch("out/null.yaml")));
    scan("$DATA/small.vcf.gz");
    assert_string_equal(test_shell("ls out | grep null").out, "");
}

static void test_lactase_is_significant_in_hapmap(void **state)
{
    (void) state;
    const char *real = test_shared("real/hapmap");
    const spoor_table *regions = scan(
        test_format("%s/ceu.chr1-3.bcf $(for c in 1 2 3; do echo --map %s/chr$c.b37.gmap.gz; done)",
                    real, real));
    const size_t rank =
        !has(regions, 0, "chrom", "2") || !overlaps(regions, 0, 136608646, 136608646);
    assert_true(has(regions, rank, "chrom", "2") && overlaps(regions, rank, 136608646, 136608646));
    assert_true(has(regions, rank, "type", "partial_sweep"));
    assert_true(has(regions, rank, "significant", "yes"));
    /* Its SNPs were chosen, though one in 24 is a singleton. */
    assert_int_equal(test_shell("grep '\"ascertained\": true' out/run.json").status, 0);
    const double flanks[][2] = {{121e6, 150e6}, {89e6, 96e6}, {90e6, 94e6}};
    for (size_t row = 0; has(regions, row, "significant", "yes"); row++) {
        const double *flank = flanks[test_text(regions, row, "chrom")[0] - '1'];
        assert_false(overlaps(regions, row, flank[0], flank[1]));
    }
}

static void test_a_common_deletion_is_not_called(void **state)
{
    (void) state;
    const char *real = test_shared("real");
    const spoor_table *regions =
        scan(test_format("%s/chr20-europe/eur.bcf --map %s/chr20-europe/chr20.b37.gmap.gz --pops "
                         "%s/lct/samples.tsv --pop CEU --effort 0.3",
                         real, real, real));
    assert_false(has(regions, 0, "significant", "NA"));
    for (size_t row = 0; row < regions->num_rows && has(regions, row, "significant", "yes");
         row++) {
        assert_false(overlaps(regions, row, 1.56e6, 1.6e6));
    }
}

static void test_a_malaria_genome_gets_a_verdict_and_its_var_genes_no_call(void **state)
{
    (void) state;
    const spoor_table *regions = scan(
        test_format("%s --effort 0.3", test_shared("real/plasmodium-genome/south-america.vcf.gz")));
    assert_false(has(regions, 0, "significant", "NA"));
    const spoor_table *flagged = test_read_table(test_scratch("out/details/flagged.tsv"));
    const struct {
        const char *chrom;
        double middle;
    } clusters[] = {{"Pf3D7_04_v3", 580000},
                    {"Pf3D7_04_v3", 960000},
                    {"Pf3D7_07_v3", 550000},
                    {"Pf3D7_08_v3", 445000}};
    for (size_t index = 0; index < SPOOR_COUNT(clusters); index++) {
        const double middle = clusters[index].middle;
        bool is_flagged = false;
        for (size_t row = 0; row < flagged->num_rows; row++) {
            is_flagged |= has(flagged, row, "chrom", clusters[index].chrom) &&
                          overlaps(flagged, row, middle, middle);
        }
        assert_true(is_flagged);
        for (size_t row = 0; row < 3; row++) {
            assert_false(has(regions, row, "chrom", clusters[index].chrom) &&
                         overlaps(regions, row, middle, middle));
        }
    }
}

static void test_a_contrast_in_a_slice_names_the_selected_population(void **state)
{
    (void) state;
    const char *lct = test_shared("real/lct");
    const spoor_table *regions =
        scan(test_format("%s/all.300kb.vcf.gz --pops %s/samples.tsv --pop CEU,CHB", lct, lct));
    assert_true(count_rows(regions, "population", "CEU vs CHB") > 0);
    assert_int_equal(count_rows(regions, "population", "CHB vs CEU"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_nothing_is_called_in_a_neutral_genome),
        cmocka_unit_test(test_nothing_is_called_in_a_flawed_genome),
        cmocka_unit_test(test_the_answer_does_not_depend_on_the_seed_or_the_order_of_samples),
        cmocka_unit_test(test_failed_records_and_thinned_stretches_are_not_called),
        cmocka_unit_test(test_a_partly_selfing_sample_gets_a_verdict),
        cmocka_unit_test(test_a_small_sample_with_sweeps_gets_a_verdict),
        cmocka_unit_test(test_a_complete_sweep_on_short_scaffolds_is_typed_so),
        cmocka_unit_test(test_a_filtered_genome_gets_a_verdict),
        cmocka_unit_test(test_a_refusal_names_the_population_and_an_old_null_goes),
        cmocka_unit_test(test_lactase_is_significant_in_hapmap),
        cmocka_unit_test(test_a_common_deletion_is_not_called),
        cmocka_unit_test(test_a_malaria_genome_gets_a_verdict_and_its_var_genes_no_call),
        cmocka_unit_test(test_a_contrast_in_a_slice_names_the_selected_population),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
