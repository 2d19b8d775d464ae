#include <string.h>

#include "base/random.h"
#include "base/text.h"
#include "support/command.h"

#define SAMPLE "spoor sim -q -n 60 --ne 1e4 --length 600kb --mutation-rate 1.25e-8 "
#define UNPHASE "sed '/^#/!{s/1|0/0|1/g; s,|,/,g}' "
#define CALLS "grep -v '^#' %s | cut -f 10-"

/* The calls of a VCF as text, in which each takes four bytes. */
typedef struct {
    const char *text;
    size_t width, count;
} calls;

static calls calls_of(const char *path)
{
    const char *text = test_shell(CALLS " | sed 's/:[^\\t]*//g'", path).out;
    const size_t width = strcspn(text, "\n") + 1;
    return (calls){text, width, strlen(text) / width};
}

static const char *call_at(calls all, size_t site, size_t individual)
{
    return all.text + site * all.width + 4 * individual;
}

static size_t minor_copies(calls all, size_t site)
{
    size_t ones = 0;
    for (size_t place = 0; place < all.width; place += 2) {
        ones += call_at(all, site, 0)[place] == '1';
    }
    return ones < all.width / 4 ? ones : all.width / 2 - ones;
}

/* Over the individuals first .. end - 1. Also checks that no genotype has changed. */
static double switch_error(calls truth, calls found, size_t least_copies, size_t first, size_t end)
{
    assert_int_equal(truth.count, found.count);
    double switches = 0, pairs = 0;
    for (size_t individual = first; individual < end; individual++) {
        int was_turned = -1;
        for (size_t site = 0; site < truth.count; site++) {
            const char *true_call = call_at(truth, site, individual);
            const char *call = call_at(found, site, individual);
            if (call[0] == '.') {
                continue;
            }
            assert_true(call[1] == '|' && call[0] + call[2] == true_call[0] + true_call[2]);
            if (call[0] != call[2] && minor_copies(truth, site) >= least_copies) {
                const int is_turned = call[0] != true_call[0];
                switches += was_turned >= 0 && is_turned != was_turned;
                pairs += was_turned >= 0;
                was_turned = is_turned;
            }
        }
    }
    return switches / pairs;
}

static void a_sample_is_phased(void **state)
{
    (void) state;
    test_shell(SAMPLE "-o true.vcf && " UNPHASE "true.vcf > in.vcf");
    const test_outcome outcome = test_shell("spoor phase in.vcf -o out.vcf -t 1");
    assert_null(strstr(outcome.err, "warning"));
    const calls truth = calls_of("true.vcf"), found = calls_of("out.vcf");
    assert_true(switch_error(truth, found, 2, 0, 60) < 0.006);
    /* At random, singletons would add 1.9%. */
    assert_true(switch_error(truth, found, 1, 0, 60) < 0.016);
    assert_string_equal(test_shell("spoor phase in.vcf -t 3").out,
                        test_read(test_scratch("out.vcf")));
    test_shell("SPOOR_ISA=baseline spoor phase in.vcf -o plain.vcf");
    assert_true(switch_error(truth, calls_of("plain.vcf"), 2, 0, 60) < 0.006);
    assert_string_equal(test_shell("spoor phase in.vcf -o out.bcf && spoor nsl out.bcf").out,
                        test_shell("spoor nsl out.vcf").out);
}

static void missing_calls_stay_missing(void **state)
{
    (void) state;
    test_shell(SAMPLE "-o true.vcf && " UNPHASE "true.vcf | awk -v OFS='\\t' "
                      "'!/^#/ { for (i = 10; i <= NF; i++) if ((NR * NR + 7 * i * NR + i) %% 11 == "
                      "0) $i = \"./.\" } 1' "
                      "> in.vcf && spoor phase in.vcf -o out.vcf");
    assert_string_equal(test_shell("grep -no '\\./\\.' in.vcf | wc -l").out,
                        test_shell("grep -no '\\./\\.' out.vcf | wc -l").out);
    assert_true(switch_error(calls_of("true.vcf"), calls_of("out.vcf"), 2, 0, 60) < 0.01);
}

static void a_clone_does_not_confirm_errors(void **state)
{
    (void) state;
    test_shell(SAMPLE "-o all.vcf && awk -v OFS='\\t' '!/^#/ { $11 = $10; $13 = $12; $15 = $14 } "
                      "1' all.vcf > true.vcf && " UNPHASE
                      "true.vcf > in.vcf && spoor phase in.vcf -o out.vcf");
    assert_true(switch_error(calls_of("true.vcf"), calls_of("out.vcf"), 3, 0, 6) < 0.006);
}

/* Calls get a random phase in random, interleaved sets, which the data would never suggest. */
static void given_phase_is_kept(void **state)
{
    (void) state;
    enum {
        INDIVIDUALS = 12,
        SITES = 400,
        SETS = 60
    };
    spoor_random random = spoor_random_stream(1, 0);
    static int sets[SITES][INDIVIDUALS];
    spoor_text text = {0};
    spoor_text_add(&text,
                   "##fileformat=VCFv4.2\n##FORMAT=<ID=PS,Number=1,Type=Integer,Description=\"\">\n"
                   "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\ta\tb\tc\td\te\tf\tg\th\t"
                   "i\tj\tk\tl\n");
    for (int site = 0; site < SITES; site++) {
        spoor_text_printf(&text, "1\t%d\t.\tA\tC,GT\t.\t.\t.\tGT:PS", 100 * (site + 1));
        for (int individual = 0; individual < INDIVIDUALS; individual++) {
            const int kind = (int) spoor_random_below(&random, 3 + individual % 2);
            const int set = sets[site][individual] =
                kind == 0   ? -1
                : kind == 3 ? 0
                            : 1 + site / 8 + (int) spoor_random_below(&random, 1 + individual / 3);
            spoor_text_printf(&text, "\t%d%c%d:", (int) spoor_random_below(&random, 2 + site % 2),
                              set < 0 ? '/' : '|', (int) spoor_random_below(&random, 2 + site % 2));
            spoor_text_add(&text, set > 0 ? test_format("%d", set) : ".");
        }
        spoor_text_add(&text, "\n");
    }
    test_write("in.vcf", text.data);
    spoor_text_free(&text);
    assert_contains(test_shell("spoor phase in.vcf -o out.vcf").err, "too small");
    assert_null(strstr(test_shell("grep -v '^#' out.vcf").out, "PS"));
    const calls given = calls_of("in.vcf"), found = calls_of("out.vcf");
    int num_turned = 0;
    for (size_t individual = 0; individual < INDIVIDUALS; individual++) {
        int turned[SETS] = {1}; /* 0 until it is met. Calls that name no set keep their order. */
        for (size_t site = 0; site < SITES; site++) {
            const char *before = call_at(given, site, individual),
                       *after = call_at(found, site, individual);
            const int own = 1 + (before[0] != after[0]), set = sets[site][individual];
            assert_true(after[own == 1 ? 0 : 2] == before[0] &&
                        after[own == 1 ? 2 : 0] == before[2]);
            if (set >= 0 && before[0] != before[2]) {
                turned[set] = turned[set] == 0 ? own : turned[set];
                assert_int_equal(turned[set], own);
                num_turned += own == 2;
            }
        }
    }
    assert_true(num_turned > 100);
}

static void read_backed_blocks_are_joined(void **state)
{
    (void) state;
    test_shell(SAMPLE
               "-o true.vcf && awk -v OFS='\\t' '!/^#/ { set = int(NR / 10); $9 = \"GT:PS\"; "
               "for (i = 10; i <= NF; i++) $i = ((set * set + i) %% 3 ? $i : substr($i, 3) \"|\" "
               "substr($i, 1, 1)) \":\" set } 1' "
               "true.vcf > in.vcf && spoor phase in.vcf -o out.vcf");
    assert_true(switch_error(calls_of("true.vcf"), calls_of("out.vcf"), 2, 0, 60) < 0.006);
}

#define HEADER \
    "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\ta\tb\tc\td\n"

static void all_else_is_kept(void **state)
{
    (void) state;
    test_write("in.vcf", HEADER "X\t5\trs1\tA\tAT\t9\tlow\tAA=A\tGT:DP\t0/0:3\t1:4\t./1:5\t1/1:.\n"
                                "X\t7\t.\tA\t.\t.\t.\t.\tGT\t0/0\t0\t./.\t0/0\n"
                                "Y\t2\t.\tA\tC\t.\t.\t.\tDP\t1\t2\t3\t4\n");
    assert_string_equal(
        test_shell("spoor phase in.vcf -o a.bcf && spoor phase a.bcf | grep -v '^#'").out,
        "X\t5\trs1\tA\tAT\t9\tlow\tAA=A\tGT:DP\t0|0:3\t1:4\t./1:5\t1|1:.\n"
        "X\t7\t.\tA\t.\t.\t.\t.\tGT\t0|0\t0\t./.\t0|0\n"
        "Y\t2\t.\tA\tC\t.\t.\t.\tDP\t1\t2\t3\t4\n");
}

static void blank_lines_and_spaces_are_passed_over(void **state)
{
    (void) state;
    test_shell(SAMPLE
               "--length 20kb --unphased -o in.vcf && sed '/^#/!s/$/ \\r\\n/' in.vcf > loose.vcf");
    assert_string_equal(test_shell("spoor phase loose.vcf | grep -v '^#'").out,
                        test_shell("spoor phase in.vcf | grep -v '^#'").out);
    assert_contains(test_shell("spoor phase loose.vcf").out, "0|1");
}

static void bad_input_leaves_no_file(void **state)
{
    (void) state;
    static const char *const cases[][2] = {
        {"1\t5\t.\tA\tC\t.\t.\t.\tGT\t0/1\t0/1\t0/1\t0/1\n1\t4\t.\tA\tC\t.\t.\t.\tGT\t0/1\t0/1\t0/"
         "1\t0/1\n",
         "sort the file"},
        {"1\t5\t.\tA\tC\t.\t.\t.\tGT\t0/1\t0/1\t0/1/1\t0/1\n", "line 3: only diploids"},
        {"1\t5\t.\tA\tC\t.\t.\t.\tGT\t0/1\t0/2\t0/1\t0/1\n", "line 3: a call names"},
        {"1\t5\t.\tA\tC\t.\t.\t.\tGT\t0/1\t0/1\n", "line 3: the record"}};
    for (size_t index = 0; index < SPOOR_COUNT(cases); index++) {
        test_write("bad.vcf", test_format(HEADER "%s", cases[index][0]));
        assert_refused(test_shell("spoor phase bad.vcf -o none.vcf"), 1, cases[index][1]);
        assert_false(test_exists(test_scratch("none.vcf")));
    }
    test_shell("spoor sim -q -n 3 --ne 1e4 --length 50kb --unphased -o few.vcf");
    assert_refused(test_shell("spoor phase few.vcf"), 1, "needs 4 individuals");
    test_shell(SAMPLE "--unphased -o calls.vcf && awk -v OFS='\\t' '!/^#/ { $9 = \"GT:AD\"; "
                      "for (i = 10; i <= NF; i++) $i = $i \":\" 2 - substr($i, 1, 1) - substr($i, "
                      "3) \",\" substr($i, 1, 1) + substr($i, 3) } 1' "
                      "calls.vcf > shallow.vcf");
    assert_refused(test_shell("spoor phase shallow.vcf"), 1, "too shallow");
    assert_int_equal(test_shell("spoor phase shallow.vcf --data calls -o anyway.vcf").status, 0);
    assert_refused(test_shell("cat few.vcf | spoor phase -"), 2, "must be a file");
}

static void other_commands_phase_by_themselves(void **state)
{
    (void) state;
    test_shell("spoor sim -q -n 30 --ne 1e4 --length 200kb -s 0.01 --final-frequency 0.7 "
               "--unphased -o in.vcf");
    assert_contains(test_shell("spoor arg infer in.vcf --ne 1e4 -o own.trees").err,
                    "phase: inferred");
    assert_string_equal(test_shell("spoor arg stats own.trees").out,
                        test_shell("spoor phase in.vcf -o out.vcf && spoor arg infer out.vcf --ne "
                                   "1e4 -o two.trees && spoor arg stats two.trees")
                            .out);
    assert_string_equal(test_shell("spoor finemap in.vcf").out,
                        test_shell("spoor finemap out.vcf").out);
    const char *clues = "spoor clues %s --site 100000 --ne 1e4 --simulations 40";
    const spoor_table *own = test_table(clues, "in.vcf"), *given = test_table(clues, "out.vcf");
    assert_close(test_number(own, 0, "s"), test_number(given, 0, "s"), 0, 0);
    /* Only the first knows to phase its simulations. */
    assert_true(test_number(own, 0, "p_value") < 0.05);
    assert_true(test_number(own, 0, "p_value") != test_number(given, 0, "p_value"));
    const spoor_table *sia = test_table("spoor train --task sia in.vcf --ne 1e4 --window 20kb "
                                        "--examples 50 --epochs 1 -o a.sia > report && "
                                        "spoor sia in.vcf --model a.sia --site 100000");
    assert_true(test_number(sia, 0, "p_sweep") > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sample_is_phased),
        cmocka_unit_test(missing_calls_stay_missing),
        cmocka_unit_test(a_clone_does_not_confirm_errors),
        cmocka_unit_test(given_phase_is_kept),
        cmocka_unit_test(read_backed_blocks_are_joined),
        cmocka_unit_test(all_else_is_kept),
        cmocka_unit_test(blank_lines_and_spaces_are_passed_over),
        cmocka_unit_test(bad_input_leaves_no_file),
        cmocka_unit_test(other_commands_phase_by_themselves),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
