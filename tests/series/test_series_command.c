#include <math.h>
#include <stdio.h>
#include <string.h>

#include <gsl/gsl_randist.h>
#include <gsl/gsl_statistics_double.h>

#include "base/random.h"
#include "support/command.h"

#define ANCIENT "$DATA/series/ancient.vcf.gz "
#define DATES "$DATA/series/ancient.samples.tsv "
#define EVOLVE "$DATA/series/evolve.sync.gz --dates $DATA/series/evolve.samples.tsv "

/* Unlinked SNPs, 100 kb apart, in `size` individuals at each of generations 0, 10 .. 50. */
typedef struct {
    int snps, selected, size;
    double s, ne, migration;
    double spread; /* Of individuals' shares of migrant ancestry. */
    int sources;   /* Individuals from the migrants' source. */
    bool mixed;    /* Every other individual is diploid; the rest are pseudo-haploid. */
    bool reads;    /* Give PL from two reads in place of calls. */
    bool haploid;
    int on_x; /* The last so many SNPs, which drift twice as fast. */
} scenario;

static void write_call(FILE *out, const scenario *plan, int individual, double p,
                       spoor_random *random)
{
    const int first = spoor_random_uniform(random) < p, second = spoor_random_uniform(random) < p;
    if (plan->reads) {
        const int reads =
            first == second ? 2 * first : __builtin_popcountll(spoor_random_bits(random) & 3);
        fputs((const char *[]){"\t0,6,60", "\t24,0,24", "\t60,6,0"}[reads], out);
    } else {
        fprintf(out, "\t%d/%d", first, plan->mixed && individual % 2 ? second : first);
    }
}

static void write_samples(FILE *out, const scenario *plan)
{
    FILE *dates = fopen(test_scratch("a.tsv"), "w");
    fputs("sample\tgeneration\tpopulation\n", dates);
    fputs("##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT", out);
    for (int sample = 0; sample < 6 * plan->size + plan->sources; sample++) {
        fprintf(out, "\tn%d", sample);
        fprintf(dates, "n%d\t%s\n", sample,
                sample < 6 * plan->size ? test_format("%d\tseries", sample / plan->size * 10)
                                        : "NA\tsource");
    }
    fclose(dates);
}

static void simulate(scenario plan, uint64_t seed)
{
    spoor_random random = spoor_random_stream(seed, 0);
    gsl_rng view = spoor_random_gsl(&random);
    FILE *out = fopen(test_scratch("a.vcf"), "w");
    write_samples(out, &plan);
    for (int snp = 0; snp < plan.snps; snp++) {
        const bool is_on_x = snp >= plan.snps - plan.on_x;
        const unsigned copies = (unsigned) (plan.ne * (plan.haploid || is_on_x ? 1 : 2));
        const double s = plan.selected > 0 && snp % (plan.snps / plan.selected) == 0 ? plan.s : 0;
        double p = 0.1 + 0.8 * spoor_random_uniform(&random);
        const double source = gsl_ran_beta(&view, 9 * p, 9 * (1 - p));
        fprintf(out, "\n%s\t%d00000\t.\tA\tC\t.\t.\t.\t%s", is_on_x ? "X" : "1", snp + 1,
                plan.reads ? "PL" : "GT");
        for (int time = 0; time <= 50; time++) {
            for (int one = 0; time % 10 == 0 && one < plan.size; one++) {
                write_call(out, &plan, one, p + plan.spread * (one % 3 - 1) * (source - p),
                           &random);
            }
            p += s * p * (1 - p) / (1 + s * p) / (plan.haploid ? 1 : 2);
            p = (double) gsl_ran_binomial(&view, p + plan.migration * (source - p), copies) /
                copies;
        }
        for (int one = 0; one < plan.sources; one++) {
            write_call(out, &plan, one, source, &random);
        }
    }
    fputc('\n', out);
    fclose(out);
}

typedef struct {
    double false_share, power, median_s, coverage;
    const spoor_table *summary, *regions;
} outcome;

static outcome analyse(scenario plan, const char *options)
{
    const spoor_table *snps = test_table(
        "spoor series a.vcf --dates a.tsv --summary summary.tsv --region-table regions.tsv %s",
        options);
    outcome found = {.summary = test_read_table(test_scratch("summary.tsv")),
                     .regions = test_read_table(test_scratch("regions.tsv"))};
    double *strengths = SPOOR_NEW(test_arena(), double, snps->num_rows);
    size_t num_selected = 0;
    for (size_t row = 0; row < snps->num_rows; row++) {
        const int snp = (int) (test_number(snps, row, "pos") / 100000) - 1;
        const double p = test_number(snps, row, "p_value");
        if (plan.selected > 0 && snp % (plan.snps / plan.selected) == 0) {
            found.power += (double) (p < 0.001) / plan.selected;
            strengths[num_selected++] = test_number(snps, row, "s");
            found.coverage += (double) (test_number(snps, row, "s_low") < plan.s &&
                                        plan.s < test_number(snps, row, "s_high")) /
                              plan.selected;
        } else {
            found.false_share += (double) (p < 0.05) / (plan.snps - plan.selected);
        }
    }
    found.median_s = gsl_stats_median(strengths, 1, num_selected);
    return found;
}

static void ancient_samples_match_the_references(void **state)
{
    (void) state;
    const spoor_table *ours = test_table("spoor series " ANCIENT "--dates " DATES "--ne 5000");
    const spoor_table *grid = test_read_table(test_data("series/ancient.grid.tsv.gz"));
    const spoor_table *peer = test_read_table(test_data("series/ancient.diplo-locus.tsv.gz"));
    assert_int_equal(ours->num_rows, 400);
    int far_ratios = 0, far_strengths = 0;
    for (size_t row = 0; row < ours->num_rows; row++) {
        const double twice = 2 * test_number(ours, row, "log_lr");
        assert_close(twice, test_number(grid, row, "twice_log_lr"), 0, 0.05);
        assert_close(twice, test_number(peer, row, "twice_log_lr"), 0, 0.6);
        static const char *const columns[] = {"s", "s_low", "s_high"};
        for (size_t column = 0; column < SPOOR_COUNT(columns); column++) {
            assert_close(test_number(ours, row, columns[column]),
                         test_number(grid, row, columns[column]), 0, 0.001);
        }
        assert_string_equal(test_text(ours, row, "status"),
                            fabs(test_number(grid, row, "s")) == 0.2 ? "at_bound" : "ok");
        far_ratios += fabs(twice - test_number(peer, row, "twice_log_lr")) > 0.1;
        far_strengths += fabs(test_number(ours, row, "s") - test_number(peer, row, "s")) > 0.005;
    }
    assert_in_range(far_ratios, 0, 20);
    assert_in_range(far_strengths, 0, 20);
}

static void replicated_pools_match_the_reference(void **state)
{
    (void) state;
    const spoor_table *ours = test_table("spoor series " EVOLVE "--pool-size 500 --ne 300");
    const spoor_table *theirs = test_read_table(test_data("series/evolve.cmh.tsv.gz"));
    assert_int_equal(ours->num_rows, 1000);
    for (size_t row = 0; row < ours->num_rows; row++) {
        assert_close(test_number(ours, row, "cmh"), test_number(theirs, row, "cmh"), 1e-5, 1e-12);
        assert_close(test_number(ours, row, "cmh_drift"), test_number(theirs, row, "cmh_drift"),
                     1e-5, 1e-12);
    }
    const spoor_table *summary = test_table("spoor series " EVOLVE "-o a.out --summary /dev/stdout "
                                            "--pool-size $DATA/series/evolve.samples.tsv");
    assert_close(test_number(summary, 0, "ne_temporal"), 195.5, 0, 0.05);
    assert_close(test_number(summary, 0, "ne"), 286.6, 0.05, 0);
    assert_refused(test_shell("spoor series " EVOLVE), 2, "--pool-size");
}

/* With only the first replicate's first pool, which then starts all five. */
static void a_base_population_starts_every_replicate(void **state)
{
    (void) state;
    test_write("base.tsv", "pool,gen,rep\nbase,F0,\na,F60,1\nb,F60,2\nc,F60,3\nd,F60,4\ne,F60,5\n");
    const spoor_table *snps =
        test_table("zcat $DATA/series/evolve.sync.gz | cut -f 1-5,7,9,11,13 >base.sync;"
                   "spoor series base.sync --dates base.tsv --pool-size 500 --summary summary.tsv");
    assert_close(test_number(test_read_table(test_scratch("summary.tsv")), 0, "ne"), 300, 0.12, 0);
    double s[50] = {0}, cmh = 0, twice = 0;
    for (size_t row = 0; row < snps->num_rows; row++) {
        s[row < 50 ? row : 0] = test_number(snps, row < 50 ? row : 0, "s");
        cmh += row < 50 ? 0 : test_number(snps, row, "cmh_drift") / 950;
        twice += row < 50 ? 0 : 2 * test_number(snps, row, "log_lr") / 950;
    }
    assert_close(gsl_stats_median(s, 1, 50), 0.1, 0.15, 0);
    assert_close(cmh, 1, 0, 0.15);
    assert_close(twice, 1, 0, 0.15);
}

static void each_kind_of_sample_gives_ne_and_s(void **state)
{
    (void) state;
    static const scenario plans[] = {{4000, 200, 30, 0.15, 500, .mixed = true},
                                     {4000, 200, 30, 0.15, 500, .reads = true},
                                     {4000, 200, 30, 0.08, 1000, .haploid = true}};
    for (size_t index = 0; index < SPOOR_COUNT(plans); index++) {
        const scenario plan = plans[index];
        simulate(plan, index);
        const outcome found = analyse(plan, plan.haploid ? "--ploidy 1" : "");
        assert_close(test_number(found.summary, 0, "ne"), plan.ne, 0.15, 0);
        assert_close(found.false_share, 0.05, 0, 0.015);
        assert_close(found.median_s, plan.s, 0.12, 0);
        assert_close(found.coverage, 0.95, 0, 0.045);
        assert_string_equal(test_text(found.regions, 0, "significant"), "yes");
        assert_int_equal((int) (test_number(found.regions, 0, "peak") / 100000) % 20, 1);
    }
    assert_string_equal(test_shell("spoor series a.vcf --dates a.tsv -t 1").out,
                        test_shell("spoor series a.vcf --dates a.tsv -t 3").out);
}

static void a_change_of_ancestry_is_no_selection(void **state)
{
    (void) state;
    const scenario plan = {5000, 200, 60, 0.1, 5000, 0.015, .sources = 100};
    simulate(plan, 4);
#define POPS "--pops a.tsv --pops-column population --pop series "
    assert_true(analyse(plan, POPS "--ne 5000 --closed").false_share > 0.1);
    assert_close(analyse(plan, POPS).false_share, 0.05, 0, 0.012);
    const outcome blind = analyse(plan, POPS "--ne 5000");
    const outcome told = analyse(plan, POPS "--ne 5000 --source source");
    assert_close(blind.false_share, 0.05, 0, 0.012);
    assert_close(told.false_share, 0.05, 0, 0.012);
    assert_true(told.power > blind.power + 0.2);
    assert_true(fabs(told.median_s - plan.s) < fabs(blind.median_s - plan.s) - 0.01);
}

static void ancestry_that_varies_within_dates_predicts_the_trend(void **state)
{
    (void) state;
    const scenario plan = {5000, 0, 60, 0, 5000, 0.015, 0.3};
    simulate(plan, 5);
    const outcome found = analyse(plan, "--ne 5000");
    assert_close(found.false_share, 0.05, 0, 0.012);
    assert_true(test_number(found.summary, 0, "residual_inflation") <
                test_number(found.summary, 0, "inflation") - 0.2);
    assert_string_equal(test_text(found.regions, 0, "significant"), "no");
}

static void a_sex_chromosome_has_its_own_drift(void **state)
{
    (void) state;
    const scenario plan = {3000, 0, 80, 0, 400, .on_x = 1500};
    simulate(plan, 6);
    const outcome found = analyse(plan, "");
    assert_string_equal(test_text(found.summary, 1, "contigs"), "X");
    assert_close(test_number(found.summary, 0, "ne"), 400, 0.2, 0);
    assert_close(test_number(found.summary, 1, "ne"), 200, 0.2, 0);
    /* A region only chooses rows, while Ne is estimated. */
    assert_string_equal(test_shell("spoor series a.vcf --dates a.tsv -r X:200000000-200000000").out,
                        test_shell("spoor series a.vcf --dates a.tsv --site X:200,000,000").out);
}

static void a_site_may_name_its_contig_in_either_way(void **state)
{
    (void) state;
    const char *command = "spoor series " ANCIENT "--dates " DATES "--ne 5000 --site";
    const spoor_table *found = test_table("%s chr1:88000", command);
    assert_int_equal(found->num_rows, 1);
    assert_close(test_number(found, 0, "pos"), 88000, 0, 0);
    assert_string_equal(test_shell("%s chr1:88000", command).out,
                        test_shell("%s 1:88000", command).out);
    assert_refused(test_shell("%s chr2:88000", command), 1, "--site chr2:88000");
}

static void nameless_pools_are_dated_by_their_numbers(void **state)
{
    (void) state;
    const char *command = "spoor series $DATA/series/evolve.sync.gz --pool-size 500 --ne 300 "
                          "--closed -r 1:1-20000 --dates d.tsv";
    const test_outcome in_order = test_shell("awk 'NR > 1 {$1 = \"pool\" NR - 1} {print $1, $2, "
                                             "$3}' $DATA/series/evolve.samples.tsv >d.tsv; %s",
                                             command);
    assert_int_equal(in_order.status, 0);
    assert_string_equal(test_shell("sed -i '2{h;d};3G' d.tsv; %s", command).out, in_order.out);
}

static void a_fast_sweep_passes_the_usual_bound(void **state)
{
    (void) state;
    const scenario plan = {20, 20, 300, 0.3, 1e6, .haploid = true};
    simulate(plan, 7);
    assert_close(analyse(plan, "--ploidy 1 --ne 1e6").median_s, 0.3, 0.1, 0);
    assert_close(analyse(plan, "--ploidy 1 --ne 1e6 --max-s 0.2").median_s, 0.2, 0, 0);
}

/* Nodes and samples are then cut to suit drift, which must not decide its estimate. */
static void deep_pools_of_a_small_population_give_ne(void **state)
{
    (void) state;
    spoor_random random = spoor_random_stream(8, 0);
    gsl_rng view = spoor_random_gsl(&random);
    FILE *out = fopen(test_scratch("deep.sync"), "w");
    for (int snp = 1; snp <= 1000; snp++) {
        fprintf(out, "1\t%d000\tA", snp);
        double p = 0.1 + 0.8 * spoor_random_uniform(&random);
        for (int time = 0; time <= 20; time++) {
            const unsigned reads = gsl_ran_binomial(&view, p, 100000);
            if (time % 10 == 0) {
                fprintf(out, "\t%u:0:%u:0:0:0", 100000 - reads, reads);
            }
            p = gsl_ran_binomial(&view, p, 200) / 200.0;
        }
        fputc('\n', out);
    }
    fclose(out);
    test_write("deep.tsv", "pool gen\na 0\nb 10\nc 20\n");
    const spoor_table *summary =
        test_table("spoor series deep.sync --dates deep.tsv --pool-size 1e6 "
                   "-o a.out --summary /dev/stdout");
    assert_close(test_number(summary, 0, "ne"), 100, 0.15, 0);
}

static void the_header_says_which_way_time_runs(void **state)
{
    (void) state;
    static const struct {
        const char *heading, *date, *options;
    } forms[] = {{"generations_ago", "100 - $2", ""},
                 {"Years BP", "500 + 25 * (100 - $2)", "--generation-time 25"},
                 {"age", "25 * (100 - $2)", "--generation-time 25"},
                 {"year", "-900 + 25 * $2", "--generation-time 25"},
                 {"day", "14 * $2", "--generation-time 14"},
                 {"Gen", "\"F\" $2", ""},
                 {"date", "(1900 + $2) \"-07-01\"", "--generation-time 1"},
                 {"date", "\"01.07.\" (1900 + $2)", "--generation-time 1"},
                 {"date", "\"1-Jul-\" (1900 + $2)", "--generation-time 1"}};
#define TOP "spoor series " ANCIENT "--ne 5000 --site 88000 --dates "
    const double expected = test_number(test_table(TOP DATES), 0, "s");
    for (size_t index = 0; index < SPOOR_COUNT(forms); index++) {
        const spoor_table *found =
            test_table("(echo '%s,ID'; awk 'NR > 1 {print %s \",\" $1}' " DATES
                       "| sort) >d.csv;" TOP "d.csv %s",
                       forms[index].heading, forms[index].date, forms[index].options);
        assert_close(test_number(found, 0, "s"), expected, 0, 2e-5);
    }
}

static void what_is_missing_is_named(void **state)
{
    (void) state;
    static const struct {
        const char *edit, *options;
        int status;
        const char *message;
    } cases[] = {
        {"/^r1g30i7\\s/d", "", 1, "no date for sample r1g30i7"},
        {"3s/\\t0\\t/\\tNA\\t/", "", 1, "d.tsv:3: the date of sample r1g0i2 is missing"},
        {"3s/\\t.*//", "", 1, "d.tsv:3: the date of sample r1g0i2 is missing"},
        {"3s/\\t0\\t/\\tsoon\\t/", "", 1, "d.tsv:3"},
        {"$s/^r1g100i20/r1g0i1/", "", 1, "another date"},
        {"1s/generation/date/;s,\\t\\([0-9]*\\)\\t,\\t03/04/2\\1\\t,", "", 1,
         "day, month or century"},
        {"1d", "", 1, "needs a header"},
        {"1s/generation/time/", "", 1, "which way time runs"},
        {"1s/generation/year/;1s/replicate/month/", "", 1, "several columns"},
        {"1s/generation/years_bp/", "", 2, "--generation-time"},
        {"1s/generation/age/", "", 2, "generations_ago"},
        {"s/\\t[0-9]*0\\t/\\t7\\t/", "", 1, "same date"},
        {"", "--site 7", 1, "--site 7"},
        {"", "--source x", 2, "--pop"},
    };
    for (size_t index = 0; index < SPOOR_COUNT(cases); index++) {
        assert_refused(test_shell("sed '%s' " DATES ">d.tsv; spoor series " ANCIENT
                                  "--dates d.tsv -o no.tsv %s",
                                  cases[index].edit, cases[index].options),
                       cases[index].status, cases[index].message);
        assert_false(test_exists(test_scratch("no.tsv")));
    }
    assert_refused(test_shell("spoor series " ANCIENT), 2, "--dates");
    assert_refused(test_shell("zcat " ANCIENT "| head -n 50 | spoor series - --dates " DATES), 2,
                   "--ne");
}

static void lactase_persistence_leads_its_region(void **state)
{
    (void) state;
    const char *command = test_format("spoor series %s --dates %s --generation-time 28.1",
                                      test_shared("real/ancient-lct/britain.vcf.gz"),
                                      test_shared("real/ancient-lct/samples.tsv"));
    assert_refused(test_shell("%s", command), 2, "one region");
    const spoor_table *regions = test_table(
        "%s --ne 5000 -o a.out --region-table /dev/stdout --trajectory path.tsv --plot a.svg",
        command);
    assert_int_equal(regions->num_rows, 1);
    assert_string_equal(test_text(regions, 0, "best_snp"), "rs4988235");
    assert_close(test_number(regions, 0, "s"), 0.080, 0, 0.002);
    assert_close(2 * test_number(regions, 0, "log_lr"), 63.5, 0, 0.5);
    assert_true(isnan(test_number(regions, 0, "q_value")));
    const spoor_table *path = test_read_table(test_scratch("path.tsv"));
    assert_close(test_number(path, 0, "date"), 4480, 0, 1e-6);
    assert_true(test_number(path, 0, "high") < 0.1 &&
                test_number(path, path->num_rows - 1, "low") > 0.7);
    assert_contains(test_read(test_scratch("a.svg")), "rs4988235: s = 0.08");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ancient_samples_match_the_references),
        cmocka_unit_test(replicated_pools_match_the_reference),
        cmocka_unit_test(a_base_population_starts_every_replicate),
        cmocka_unit_test(each_kind_of_sample_gives_ne_and_s),
        cmocka_unit_test(a_change_of_ancestry_is_no_selection),
        cmocka_unit_test(ancestry_that_varies_within_dates_predicts_the_trend),
        cmocka_unit_test(a_sex_chromosome_has_its_own_drift),
        cmocka_unit_test(a_site_may_name_its_contig_in_either_way),
        cmocka_unit_test(nameless_pools_are_dated_by_their_numbers),
        cmocka_unit_test(a_fast_sweep_passes_the_usual_bound),
        cmocka_unit_test(deep_pools_of_a_small_population_give_ne),
        cmocka_unit_test(the_header_says_which_way_time_runs),
        cmocka_unit_test(what_is_missing_is_named),
        cmocka_unit_test(lactase_persistence_leads_its_region),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
