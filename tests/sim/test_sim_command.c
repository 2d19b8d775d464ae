/* The commands sim, ms and discoal, as users run them. */
#include <stdlib.h>
#include <string.h>

#include "model/prior.h"
#include "support/command.h"

#define SMALL "spoor sim -q -n 5 --ne 1000 --length 50kb "

static const char *output(const char *command)
{
    const test_outcome outcome = test_shell("%s", command);
    if (outcome.status != 0) {
        fail_msg("%s: %s", command, outcome.err);
    }
    return outcome.out;
}

static void test_bytes_depend_on_the_seed_alone(void **state)
{
    (void) state;
    const char *const extensions[] = {"vcf.gz", "bcf", "ms"};
    for (size_t index = 0; index < SPOOR_COUNT(extensions); index++) {
        const char *command =
            SMALL "-s uniform:0.1:0.5 --replicates 200 --engine %s -t %d -o %s.%s";
        const char *engine = index == 1 ? "smc" : "exact";
        const char *extension = extensions[index];
        assert_string_equal(output(test_format(command, engine, 1, "one", extension)),
                            output(test_format(command, engine, 3, "three", extension)));
        output(test_format("cmp one.%s three.%s", extension, extension));
    }
    assert_string_equal(
        output("spoor discoal 9 99 100 -Pt 1 9 -r 3 -ws 0 -a 50 -d 1 2 --threads 1"),
        output("spoor discoal 9 99 100 -Pt 1 9 -r 3 -ws 0 -a 50 -d 1 2 --threads 3"));
    assert_string_not_equal(output(SMALL "| tail -3"), output(SMALL "--seed 2 | tail -3"));
    assert_string_not_equal(output("spoor ms 9 1 -t 9 | tail -9"),
                            output("spoor ms 9 1 -t 9 | tail -9"));
}

static void test_every_format_is_an_input_with_the_same_sites(void **state)
{
    (void) state;
    const char *const extensions[] = {"vcf", "vcf.gz", "bcf", "trees", "ms.gz"};
    const char *first = NULL;
    for (size_t index = 0; index < SPOOR_COUNT(extensions); index++) {
        const char *extension = extensions[index];
        output(test_format(SMALL "--mutation-rate 1e-6 -s 0.1 --final-frequency 0.5 -o same.%s",
                           extension));
        const char *stats = output(
            test_format("spoor stats -q same.%s %s --window 100 --stat segsites,pi | cut -f 2-",
                        extension, index == 4 ? "--length 50kb" : ""));
        first = first == NULL ? stats : first;
        assert_true(strlen(stats) > 5000);
        assert_string_equal(stats, first);
    }
}

static void test_the_alleles_are_as_asked(void **state)
{
    (void) state;
    const char *const models[] = {"", "-s 0.1 --final-frequency 0.5",
                                  "--forward --dfe fixed:-1e-4"};
    for (size_t index = 0; index < SPOOR_COUNT(models); index++) {
        const char *command =
            test_format("spoor sim -q -n 5 --ne 100 --length 1Mb --alleles cG %s", models[index]);
        assert_string_equal(output(test_format("%s | grep -v '^#' | cut -f 4,5,8 | uniq", command)),
                            "C\tG\tAA=C\n");
        /* The sites keep their polarity when it is taken from a genome of C. */
        output(test_format("%1$s -o c.bcf && %1$s -o c.trees && (echo '>1'; head -c 1000000 "
                           "/dev/zero | tr '\\0' C) > c.fa",
                           command));
        const char *spectrum = output("spoor sfs -q c.bcf");
        assert_string_equal(output("spoor sfs -q c.bcf --ancestral c.fa"), spectrum);
        assert_string_equal(output("spoor sfs -q c.trees --ancestral c.fa"), spectrum);
    }
}

static void test_priors_are_drawn_and_reported(void **state)
{
    (void) state;
    test_write("template.yaml",
               "time_units: generations\ndemes: [{name: A, epochs: [{start_size: $N, "
               "end_time: $N_time}, {start_size: $N}]}]\n");
    const spoor_table *table = test_table(
        "spoor sim -q -n 1 --length 1Mb --demes template.yaml --prior N=uniform:100:300,N_time=7 "
        "--mutation-rate loguniform:1e-7:1e-6 --replicates 1000 -o drawn.ms");
    double sites_per_theta = 0;
    for (size_t row = 0; row < 1000; row++) {
        const double theta =
            4e6 * test_number(table, row, "N") * test_number(table, row, "mutation_rate");
        sites_per_theta += test_number(table, row, "sites") / theta / 1000;
    }
    assert_close(sites_per_theta, 1, 0.06, 0);
    assert_close(test_mean(table, "N"), 200, 0.04, 0);
    assert_int_equal(spoor_table_find(table, "N_time"), -1);

    output(
        "spoor discoal 4 1000 100 -Pt 2 4 -t 100 -Pre 1 2 -Pe1 9 10 1 1 -d 1 2 --table drawn.tsv");
    table = test_read_table(test_scratch("drawn.tsv"));
    assert_close(test_mean(table, "theta"), 3, 0.03, 0);
    assert_close(test_mean(table, "rho"), -expm1(-2), 0.1, 0);
    assert_close(test_mean(table, "sites"), 3 * 11 / 6.0, 0.1, 0);
}

static void test_each_prior_has_its_mean(void **state)
{
    (void) state;
    static const struct {
        const char *text;
        double mean;
    } cases[] = {{"2kb", 2000},          {"Uniform:1:3", 2},          {"loguniform:1:100", 21.498},
                 {"normal:0:1", 0.7979}, {"lognormal:2:0.5", 2.2663}, {"exponential:3", 3},
                 {"gamma:3:0.5", 3},     {"beta:1:3", 0.25}};
    for (size_t index = 0; index < SPOOR_COUNT(cases); index++) {
        spoor_error error;
        spoor_prior prior;
        spoor_random random = spoor_random_stream(1, index);
        assert_ok(spoor_prior_parse(cases[index].text, "x", 0, INFINITY, &prior, &error));
        double sum = 0;
        for (int draw = 0; draw < 40000; draw++) {
            sum += spoor_prior_draw(&prior, &random);
        }
        assert_close(sum / 40000, cases[index].mean, 0.03, 0);
    }
}

static void test_trajectories_are_read_in_each_form(void **state)
{
    (void) state;
    const char *expected = NULL;
    const char *const forms[] = {
        "time\tfrequency\n0\t0.5\n40\t0.25\n80\t0\n",
        "A sweep\r\ngenerations,x\r\n80,0\r\n\r\n40,0.25\r\n0,0.5\r\n",
        "0 0.5\n40 0.25\n",
        "// by hand\nntraj: 1\nnpop: 1\nn: 3\n0 0.5\n0.01 0.25\n0.02 0\n",
        "# by hand\nntraj: 1\nnpop: 1\nn: 3 s: 0.1 age: 0.02\n0.000000\t0.5\n0.01\t0.25\n0.02\t0\n",
        "// by hand\n1\n1\nn: 4\n0 0.5\n0.01 0.25\n0.02 0\n0.5 0\n",
    };
    for (size_t index = 0; index < SPOOR_COUNT(forms); index++) {
        test_write("path.txt", forms[index]);
        const char *result =
            output(SMALL "--trajectory path.txt --carriers 4 -o given.vcf && cat given.vcf");
        expected = expected == NULL ? result : expected;
        assert_string_equal(result, expected);
    }
    assert_contains(expected, "\t25000\t80\t80\tNA\t0.5\t4\t1\t");

    const spoor_table *drawn =
        test_table(SMALL "-s 0.1 --replicates 2 --save-trajectories saved.tsv -o x.ms");
    const spoor_table *given = test_table(SMALL "--trajectory saved.tsv --replicates 3 -o x.ms");
    for (size_t row = 0; row < 3; row++) {
        assert_close(test_number(given, row, "origin"), test_number(drawn, row % 2, "origin"), 1e-6,
                     0);
    }
    test_write("two.yaml", "time_units: generations\ndefaults: {epoch: {start_size: 99}}\n"
                           "demes: [{name: A}, {name: B, ancestors: [A], start_time: 99}]\n");
    test_write("path.txt", "time B A\n0 0 1\n40 0 0.5\n");
    given =
        test_table("spoor sim -q -n A:3 --demes two.yaml --length 9 --trajectory path.txt -o x.ms");
    assert_close(test_number(given, 0, "carriers"), 6, 0, 0);

    test_write("path.txt", "0\n40 0.2\n50 0.1\n");
    assert_refused(test_shell(SMALL "--trajectory path.txt"), 1, "path.txt:1: this row lacks");
    test_write("path.txt", "0 0.5\n40 25\n");
    assert_refused(test_shell(SMALL "--trajectory path.txt"), 1, "path.txt:2: a frequency of 25");
    test_write("path.txt", "0 0.5\n40 0.2\n30 0.1\n");
    assert_refused(test_shell(SMALL "--trajectory path.txt"), 1,
                   "path.txt:3: the times are not in order");
}

static void test_a_region_takes_its_map_and_mask(void **state)
{
    (void) state;
    test_write("flat.map", "chr position cM\nchr2 1 0\nchr2 9000000 0\nchr3 1 0\nchr3 9000000 9\n");
    test_write("some.bed", "chr2\t5000000\t5001000\nchr3\t0\t9000000\n");
    const char *command = "spoor sim -q -n 1 --ne 1e4 --mutation-rate 1e-5 -r "
                          "chr2:5,000,001-5,100,000 --map flat.map";
    assert_string_equal(
        output(test_format(
            "%s --mask some.bed | awk '!/^#/ {print $1, ($2 > 5000000 && $2 <= 5001000)}' | uniq",
            command)),
        "chr2 1\n");
    assert_refused(test_shell(SMALL "--map flat.map"), 1, "--region");
    assert_refused(test_shell("spoor sim -n 1 --ne 99 -r 7:1-99 --map flat.map"), 1,
                   "no contig 7; its first is chr2");
}

static void test_slips_are_refused_and_leave_no_file(void **state)
{
    (void) state;
    static const char *const cases[][2] = {
        {"spoor sim -n 5 --length 1kb", "--ne"},
        {"spoor sim -n 5 --ne 100", "--length"},
        {"spoor sim -n A:5 --ne 100 --length 1kb", "it has pop0"},
        {"spoor sim -n 5 --ne 1e9 --length 4Gb --mutation-rate 0.01", "check the units"},
        {SMALL "-o out.txt", "give --format"},
        {SMALL "--dominance 0.2", "--dominance has no meaning without selection"},
        {SMALL "-s 0.1 --start-time 5 --end-time 2", "not both"},
        {SMALL "-s uniform:0.1", "uniform:LOW:HIGH"},
        {SMALL "-s flat:0:1", "takes a number or a prior"},
        {SMALL "-s 0.1 --final-frequency uniform:0.5:2", "must be from 0 to 1"},
        {SMALL "-s -0.1", "start time"},
        {SMALL "--missing-rate 0.1 -o out.ms", "ms text cannot show"},
        {SMALL "--min-maf 0.1 -o out.trees", "write VCF"},
        {SMALL "-o out.vcf --table out.vcf", "--table and --output name the same file"},
        {SMALL "--alleles AA", "two different bases"},
        {SMALL "-r 1e-8", "--recombination-rate"},
        {SMALL "-s 0.1 --position 0.5", "in bp"},
        {SMALL "-s 0.02 --sweep-rate 1e-11 --engine smc", "no recurrent sweeps"},
        {SMALL "-s 0.1 --initial-frequency uniform:0:0.5 --final-frequency uniform:0.45:1 "
               "--replicates 9999 -o out.vcf",
         "replicate"},
        {"spoor ms 4 1", "nothing to print"},
        {"spoor ms 4 1 -t 1 -v 1", "'-v' is not a flag"},
        {"spoor ms 4 1 -t 1 -r 5", "-r needs more"},
        {"spoor ms 4 1 -t 1 -I 2 2 3", "add up to 5"},
        {"spoor ms 4 1 -t 1 -I 2 2 2", "never coalesce"},
        {"spoor ms 4 1 -t 1 -I 2 2 2 1 -eM 3 0", "never coalesce"},
        {"spoor ms 4 1 -t 1 -es 1 1 0.5", "never coalesce"},
        {"spoor ms 4 1 -t 1 -r 10 1000 -I 2 2 2 1e-12", "check the units"},
        {"spoor ms 4 1 -t 1 -G -1", "never coalesce"},
        {"spoor ms 4 1 -t 1 -en 1 2 1", "population 2 does not exist"},
        {"spoor discoal 4 1 10 -t 1 -eN 0.1 2", "'-eN' is not a flag"},
        {"spoor discoal 4 1 10 -t 1 -G 2", "'-G' is not a flag"},
        {"spoor discoal 4 1 10 -t 1 -p 2 2 2", "never coalesce"},
    };
    for (size_t index = 0; index < SPOOR_COUNT(cases); index++) {
        assert_refused(test_shell("%s", cases[index][0]), 2, cases[index][1]);
    }
    assert_string_equal(output("ls -A | grep '^\\.\\?out\\.' || true"), "");
}

static void test_ms_prints_as_ms_does(void **state)
{
    (void) state;
    assert_string_equal(
        output("spoor ms 3 2 -s 0 -seeds 1 2 3"),
        "ms 3 2 -s 0 -seeds 1 2 3 \n1 2 3\n\n//\nsegsites: 0\n\n\n//\nsegsites: 0\n\n");
    assert_string_equal(
        output("spoor ms 2 1 -t 1 -s 2 -r 1e-9 50 -T -L -p 3 | tail -n +4 | "
               "sed -E 's/0\\.[0-9]{3} /P /g; s/[0-9]\\.[0-9e-]+/X/g; s/^[01]{2}$/H/'"),
        "//\n[50](1:X,2:X);\ntime:\tX\tX\nprob: X\nsegsites: 2\npositions: P P \nH\nH\n");
    assert_string_equal(
        output("echo '-s tbs' > flags; echo '1 3' | spoor ms 2 5 -f flags | grep -A1 '^//'"),
        "//\t1\nsegsites: 1\n--\n//\t3\nsegsites: 3\n");
    /* Of four haplotypes, -F 2 leaves sites with two copies. */
    assert_string_equal(output("spoor ms 4 1 -t 99 -r 99 999 -F 2 | awk '/^seg/ {s = $2} NR > 6 "
                               "{ones += gsub(/1/, \"\")} END {print ones / s}'"),
                        "2\n");
    /* Two populations are fixed for different alleles, and are printed in turn. */
    assert_string_equal(output("spoor ms 5 1 -s 9 -I 2 3 2 -eN 0 1e-9 -ej 9 2 1 | tail -5 | uniq "
                               "-c | awk '{print $1}'"),
                        "3\n2\n");
}

static double number_from(const char *command)
{
    return strtod(output(command), NULL);
}

static void test_ms_flags_mean_what_they_do_in_ms(void **state)
{
    (void) state;
    /* -L gives the mean length of all trees, which a long locus brings near to its expectation. */
    assert_close(number_from("spoor ms 4 20 -L -r 1000 100000 -seeds 1 | awk '/^time/ "
                             "{sum += ($3 - 11 / 6) ^ 2} END {print sqrt(sum / 20)}'"),
                 0, 0, 0.2);
    /* With -F, only branches above two of the four count, and -s puts all its sites on them. */
    assert_close(
        number_from("spoor ms 4 1 -L -F 2 -r 4000 100000 -seeds 1 | awk '/^time/ {print $3}'"), 0.5,
        0.15, 0);
    assert_string_equal(output("spoor ms 4 9 -s 30 -r 99 999 -F 2 | grep segsites | uniq"),
                        "segsites: 30\n");
    /* Ancient samples are numbered by age, whatever the order of their flags. */
    const char *tree = output("spoor ms 1 1 -T -eN 0 1e-9 -eA 9 1 1 -eA 2 1 1 | tail -1 | "
                              "grep -o '([123]:[^(),]*,[123]:[^(),]*)' | sed 's/:[^,)]*//g'");
    assert_true(strcmp(tree, "(1,2)\n") == 0 || strcmp(tree, "(2,1)\n") == 0);
    /* Migration into a population that has joined another fills it again: two islands double the
     * time that a pair takes. */
    assert_close(number_from("spoor ms 2 4000 -L -I 2 2 0 -ej 1e-6 2 1 -eM 2e-6 5 -seeds 1 | "
                             "awk '/^time/ {sum += $2} END {print sum / 4000}'"),
                 1, 0.06, 0);
}

static void test_discoal_prints_as_discoal_does(void **state)
{
    (void) state;
    assert_string_equal(output("spoor discoal 2 1 100 -d 4 5"),
                        "discoal 2 1 100 -d 4 5 \n4 5\n\n//\nsegsites: 0\n\n\n");
    assert_contains(output("spoor discoal 40 1 100 -ws 0 -a 99 -c 0.5 -x 0.25"),
                    "segsites: 1\npositions: 0.250000 \n");
    assert_contains(output("spoor discoal 40 1 100 -ws 0 -a 99 -c 0.5 -h"), "segsites: 0\n");
    assert_contains(output("spoor discoal 2 1 100 -t 5 -T"), "//\n[100](0:");
    /* Sweeps at rate 3 in 2N generations leave a quarter of the diversity. */
    output("spoor discoal 2 1000 100 -t 40 -R 3 -a 5000 -N 1e5 -d 1 2 --table swept.tsv");
    assert_close(test_mean(test_read_table(test_scratch("swept.tsv")), "sites"), 10, 0.13, 0);
}

static void test_an_ms_history_is_saved_in_natural_units(void **state)
{
    (void) state;
    output("spoor ms 4 1 -t 1 -I 2 2 2 -m 1 2 4 -es 0.125 2 0.75 -ej 0.125 3 1 -ej 0.5 1 2 --ne "
           "1000 --save-demes saved.yaml");
    const char *saved = test_read(test_scratch("saved.yaml"));
    assert_contains(
        saved, "{source: \"pop2\", dest: \"pop1\", rate: 0.001, start_time: 2000, end_time: 0}");
    assert_contains(saved, "proportions: [0.25], dest: \"pop2\", time: 500}");
    assert_contains(test_shell("spoor sim --demes saved.yaml -n pop1:2 --length 1kb").err,
                    "start_time: 2000");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_bytes_depend_on_the_seed_alone),
        cmocka_unit_test(test_every_format_is_an_input_with_the_same_sites),
        cmocka_unit_test(test_the_alleles_are_as_asked),
        cmocka_unit_test(test_priors_are_drawn_and_reported),
        cmocka_unit_test(test_each_prior_has_its_mean),
        cmocka_unit_test(test_trajectories_are_read_in_each_form),
        cmocka_unit_test(test_a_region_takes_its_map_and_mask),
        cmocka_unit_test(test_slips_are_refused_and_leave_no_file),
        cmocka_unit_test(test_ms_prints_as_ms_does),
        cmocka_unit_test(test_ms_flags_mean_what_they_do_in_ms),
        cmocka_unit_test(test_discoal_prints_as_discoal_does),
        cmocka_unit_test(test_an_ms_history_is_saved_in_natural_units),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
