#include <stdlib.h>
#include <string.h>

#include "support/command.h"

#define RATES " $DATA/rates/"
#define MODEL " --neutral" RATES "a.mod"

static const char *printed(const char *command)
{
    const test_outcome outcome = test_shell("%s", command);
    assert_string_equal(outcome.status == 0 ? "" : outcome.err, "");
    return outcome.out;
}

static void phylop_is_matched(void **state)
{
    (void) state;
    static const char *const runs[][2] = {{"all.conacc", "--base-scores a.wig"},
                                          {"human.acc", "--branch human"},
                                          {"rodents.acc", "--branch mouse,rat"}};
    const char *from = test_shared("reference/acceleration");
    for (size_t run = 0; run < SPOOR_COUNT(runs); run++) {
        const spoor_table *ours =
            test_table("spoor accelerate %s/elements.fa.gz --neutral %s/neutral.mod --elements "
                       "%s/elements.bed %s",
                       from, from, from, runs[run][1]);
        const spoor_table *theirs = test_table("sed 's/^#//' %s/%s.txt", from, runs[run][0]);
        assert_int_equal(ours->num_rows, 180);
        for (size_t row = 0; row < ours->num_rows; row++) {
            assert_close(test_number(ours, row, "log_lr"), test_number(theirs, row, "lnlratio"), 0,
                         0.001);
            assert_close(test_number(ours, row, "scale"),
                         test_number(theirs, row, run ? "null_scale" : "scale"), 0, 0.001);
            if (run > 0) {
                assert_close(test_number(ours, row, "relative_rate"),
                             test_number(theirs, row, "alt_subscale"), 0.02, 0);
            }
        }
    }
    const char *differing = printed(test_format(
        "head -n 2501 a.wig | paste - %s/base.first2500.wig | awk 'NR > 1 && ($1 - $2)^2 > 5e-6' | "
        "wc -l",
        from));
    assert_in_range(strtol(differing, NULL, 10), 0, 25);
    const char *fitted = printed(
        test_format("spoor accelerate %s/neutral.fa.gz --neutral %s/neutral.fa.gz --tree "
                    "%s/tree.nwk --save-model a.mod >/dev/null && sed -n 's/.*LNL: //p' a.mod",
                    from, from, from));
    assert_close(strtod(fitted, NULL), -83416.334182, 0, 0.001);
}

/* The MAF has an insertion, lower case, a reversed block and a species that ends early. */
static void maf_gives_what_fasta_does(void **state)
{
    (void) state;
    const char *job = MODEL " --elements" RATES "a.bed --branch a --base-scores";
    const char *expected = printed(test_format(
        "awk '/>/ {s = $0; print; getline; if (s == \">b\") $0 = substr($0, 1, 20) "
        "\"------------------------------\"; print substr($0, 1, 50)}'" RATES "a.fa >chr1.fa && "
        "spoor accelerate chr1.fa %s a.wig && cat a.wig",
        job));
    assert_contains(expected, "chr1\t16\t40\tsecond\t25\t");
    assert_string_equal(
        printed(test_format("spoor accelerate" RATES "a.maf %s a.wig && cat a.wig", job)),
        expected);
    /* Each block again, which is all overlap. */
    assert_string_equal(
        printed(
            test_format("awk -v RS= '{print $0 \"\\n\"; print $0 \"\\n\"}'" RATES
                        "a.maf | sed 's/$/\\r/' | gzip | spoor accelerate - %s a.wig && cat a.wig",
                        job)),
        expected);
}

static void long_lines_and_threads_change_nothing(void **state)
{
    (void) state;
    const char *job =
        "spoor accelerate %s --tree" RATES "a.nwk --neutral-sites even.bed --elements "
        "b.bed --branch AB --stem-only -t %d";
    printed("awk '/>/ {print; getline s; getline; s = s $0; for (i = 0; i < 11; i++) s = s s; "
            "print s}'" RATES "a.fa >long.fa && fold -w 70 long.fa >wrapped.fa && "
            "echo 'x 0 120000' >even.bed && "
            "seq 0 1200 240000 | awk '{print \"x\", $1, $1 + 1200 * (1 + NR % 3)}' >b.bed");
    assert_string_equal(printed(test_format(job, "long.fa", 1)),
                        printed(test_format(job, "wrapped.fa", 3)));
    const spoor_table *rows = test_table(job, "long.fa", 1);
    assert_int_equal(rows->num_rows, 201);
    for (size_t row = 0; row < rows->num_rows; row++) {
        assert_close(test_number(rows, row, "columns"), 1200.0 * (double) (1 + (row + 1) % 3), 0,
                     0);
        assert_close(test_number(rows, row, "scale"), 1, 1e-3, 0);
    }
}

static void a_saved_model_gives_the_same_answer(void **state)
{
    (void) state;
    test_write("more.nwk", "(((a,(absent,b)),'not here'),(c),d)");
    const spoor_table *fitted =
        test_table("spoor accelerate" RATES "a.maf --elements" RATES
                   "a.bed --tree more.nwk --neutral" RATES "a.fa --branch a --save-model own.mod");
    assert_contains(test_read(test_scratch("own.mod")), "TREE: ((a:0.");
    const spoor_table *again = test_table("spoor accelerate" RATES "a.maf --elements" RATES
                                          "a.bed --neutral own.mod --branch a");
    assert_true(test_number(fitted, 1, "scale_log_lr") > 0);
    assert_close(test_number(again, 1, "scale_log_lr"), test_number(fitted, 1, "scale_log_lr"), 0,
                 1e-5);
}

static void bad_files_are_refused(void **state)
{
    (void) state;
    static const char *const cases[][3] = {
        {"t.nwk", "((a,b),\n(c,d);", "t.nwk:2: a comma or ')' is missing"},
        {"t.nwk", "((a,b),(c,a));", "a species is named twice, at 'a));'"},
        {"t.nwk", "((a,b),(c,));", "has no name"},
        {"t.nwk", "((a:x,b),c);", "length is no number"},
        {"t.nwk", "(a,b,c);\n(a,c,b);", "t.nwk:2: more follows"},
        {"t.nwk", "#NEXUS\nbegin trees;", "starts with '('"},
        {"t.nwk", "(a,x,y);", "whose b is not in the tree"},
        {"t.nwk", "(a,b);", "two species outside --branch"},
        {"x.fa", ">a\nACGT\n>b\nACG\n", "x.fa: a has 4 columns and b has 3"},
        {"x.fa", ">a\nACGT\n>b\nMKEL\n", "b has 'E'"},
        {"x.fa", ">a\nACGT\n>a.2\nACGT\n", "two sequences are of a"},
        {"x.fa", "", "has no alignment"},
        {"x.fa", "4 10\na ACGT\n", "x.fa:1: this is neither MAF nor FASTA"},
        {"x.fa", "a\ns a.chr1 0 4 + 9 ACGT\ns b.1 0 4 + 9 ACG\n", "x.fa:3: the row has 3 columns"},
        {"x.fa", "a\ns a.chr1 0 3 + 9 ACGT\n", "has 4 bases, and says 3"},
        {"x.fa", "a\ns a.chr1 0 4 + 9\n", "a row of MAF is"},
        {"x.fa", "a\ns a.chr1 0 1 + 9 A\na\ns b.1 0 1 + 9 A\n", "start with the reference, a"},
        {"x.fa", "a\ns a.chr2 0 1 + 9 A\ns b.1 0 1 + 9 A\n", "on 'chr1', and x.fa is of 'chr2'"},
        {"x.fa", "a\ns a.1 3 1 + 99 A\na\ns a.1 50 1 + 99 A\na\ns a.1 4 1 + 99 A\n", "comes back"},
    };
    for (size_t index = 0; index < SPOOR_COUNT(cases); index++) {
        printed("cp" RATES "a.nwk t.nwk && cp" RATES "a.fa x.fa");
        test_write(cases[index][0], cases[index][1]);
        assert_refused(test_shell("spoor accelerate x.fa --tree t.nwk --neutral" RATES
                                  "a.fa --branch a --base-scores no.wig --elements" RATES "a.bed"),
                       1, cases[index][2]);
        assert_false(test_exists(test_scratch("no.wig")));
    }
    assert_refused(test_shell("spoor accelerate" RATES "a.fa" MODEL " --branch zebra"), 2,
                   "no 'zebra'");
    assert_refused(test_shell("spoor accelerate" RATES "a.maf" MODEL), 2, "needs --elements");
    assert_refused(test_shell("spoor accelerate" RATES "a.fa"), 2, "--neutral");
    assert_refused(test_shell("sed 's/-1 0.25 0.5 0.25/-1 0.5 0.25 0.25/'" RATES
                              "a.mod >b.mod; spoor accelerate" RATES "a.fa --neutral b.mod"),
                   1, "reversible");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(phylop_is_matched),
        cmocka_unit_test(maf_gives_what_fasta_does),
        cmocka_unit_test(long_lines_and_threads_change_nothing),
        cmocka_unit_test(a_saved_model_gives_the_same_answer),
        cmocka_unit_test(bad_files_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
