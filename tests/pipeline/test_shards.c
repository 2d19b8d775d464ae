#include "support/command.h"

#define EXAMPLE "$DATA/../../examples/sweep.vcf.gz"
#define SIM "spoor sim -q -n 10 --ne 1e4 --length 50kb --replicates 7 -s uniform:0.01:0.1"
#define SMALL_SCAN "spoor scan $DATA/partial.vcf.gz --methods pi,ihs,clr"

static void assert_runs(test_outcome outcome)
{
    if (outcome.status != 0) {
        fail_msg("exit status %d: %s%s", outcome.status, outcome.out, outcome.err);
    }
}

/* Every file and the standard output, with threads and the order of the shards changed too. */
static void assert_merges_to_the_byte(const char *command, const char *output, int num_shards)
{
    assert_runs(test_shell("rm -rf whole parts; mkdir whole parts; set -e;"
                           "(cd whole; %1$s -o %2$s -t 2 >printed);"
                           "(cd parts; for i in $(seq %3$d); do"
                           "    %1$s -o %2$s -t $((i %% 2 + 1)) --shard $i/%3$d; done;"
                           "    spoor merge $(ls -r %2$s.shards/*) >printed; rm -r %2$s.shards);"
                           "test -e whole/%2$s || ls whole/*.trees; diff -r whole parts",
                           command, output, num_shards));
}

static void test_simulations_merge_in_every_format(void **state)
{
    (void) state;
    assert_merges_to_the_byte(SIM " --save-trajectories t.tsv --save-demes d.yaml", "a.vcf.gz", 3);
    assert_merges_to_the_byte(SIM " --table t.tsv", "a.bcf", 2);
    assert_merges_to_the_byte(SIM, "a.ms", 9);
    assert_merges_to_the_byte(SIM, "a.trees", 3);
}

static void test_genealogies_merge(void **state)
{
    (void) state;
    /* Each contig is two chunks. */
    assert_runs(test_shell("spoor sim -n 3 --ne 1e5 --length 2Mb --replicates 2 -o long.bcf"));
    assert_merges_to_the_byte("spoor arg infer ../long.bcf --save-demes d.yaml", "a.trees", 4);
    assert_merges_to_the_byte("spoor arg infer $DATA/small.vcf.gz --draws 3", "a.trees", 2);
}

static void test_a_scan_merges_with_its_null(void **state)
{
    (void) state;
    assert_merges_to_the_byte("spoor scan " EXAMPLE " --methods pi,nsl --effort 0.2 --ne 1e4",
                              "out", 2);
    assert_true(test_number(test_read_table(test_scratch("parts/out/regions.tsv")), 0, "p_value") <
                0.05);
    assert_merges_to_the_byte("spoor scan $DATA/small.vcf.gz --pops $DATA/summary/populations.tsv",
                              "out", 3);
}

static void test_training_merges(void **state)
{
    (void) state;
    assert_merges_to_the_byte(
        "spoor train --ne 1e4 -n 10 --window 20kb --examples 20 --false-positive-rate 0.1",
        "m.model", 3);
}

static void test_a_shard_that_was_killed_does_only_the_rest(void **state)
{
    (void) state;
    assert_runs(test_shell(SIM
                           " -o k.vcf --shard 1/1 && cd k.vcf.shards && mv *.shard ../kept &&"
                           "head -c $(($(wc -c <../kept) * 2 / 3)) ../kept >1-of-1.unfinished"));
    assert_refused(test_shell("spoor merge k.vcf.shards/*"), 1, "unfinished or cut short");
    const test_outcome again = test_shell("$(echo " SIM " | sed 's/-q//') -o k.vcf --shard 1/1");
    assert_contains(again.err, "resumed from an earlier run");
    assert_runs(test_shell("test $(wc -c <kept) = $(wc -c <k.vcf.shards/1-of-1.shard) &&"
                           "spoor merge k.vcf.shards && " SIM
                           " -o single.vcf && cmp k.vcf single.vcf"));
    assert_contains(test_shell("$(echo " SIM " | sed 's/-q//') -o k.vcf --shard 1/1").err,
                    "is done already");
}

static void test_missing_repeated_and_foreign_shards_are_errors(void **state)
{
    (void) state;
    assert_runs(test_shell(SIM " -o a.vcf --shard 1/2 && " SIM
                               " -o b.vcf --shard 2/2 --seed 2 &&" SIM
                               " -o c.vcf --shard 2/3 && " SIM " -o d.vcf --shard 2/2"));
    assert_refused(test_shell("spoor merge a.vcf.shards"), 1, "shard 2/2 is missing");
    assert_refused(test_shell("spoor merge a.vcf.shards d.vcf.shards a.vcf.shards"), 1,
                   "1/2 is given twice");
    assert_refused(test_shell("spoor merge a.vcf.shards b.vcf.shards"), 1, "of another job");
    assert_refused(test_shell("spoor merge a.vcf.shards c.vcf.shards"), 1, "one of 3 shards");
    assert_refused(test_shell("spoor merge a.vcf.shards $DATA/small.trees"), 1, "is not a shard");
    assert_refused(test_shell("spoor merge a.vcf.shards d.vcf.shards -o a.ms"), 1,
                   "made for -o a.vcf");
    assert_refused(
        test_shell("printf xx | dd of=d.vcf.shards/2-of-2.shard bs=1 seek=400 conv=notrunc;"
                   "spoor merge a.vcf.shards d.vcf.shards"),
        1, "2-of-2.shard is damaged");
    assert_false(test_exists(test_scratch("a.vcf")));
}

static void test_shards_must_have_read_the_same_files(void **state)
{
    (void) state;
    assert_runs(test_shell("echo 1 0 900000 >m.bed; " SMALL_SCAN " --mask m.bed -o s --shard 1/2;"
                           "echo 1 0 800000 >m.bed; " SMALL_SCAN " --mask m.bed -o s --shard 2/2"));
    assert_refused(test_shell("spoor merge s.shards"), 1, "m.bed, 11 bytes");
    assert_runs(test_shell(SMALL_SCAN " --mask m.bed -o s --shard 1/2; echo 1 0 700000 >m.bed"));
    assert_refused(test_shell("spoor merge s.shards"), 1, "merge needs the files");
}

static void test_a_share_is_checked_before_any_work(void **state)
{
    (void) state;
    assert_refused(test_shell(SIM " -o x.vcf --shard 0/2"), 2, "from 1 to N");
    assert_refused(test_shell(SIM " -o x.vcf --shard 3/2"), 2, "from 1 to N");
    assert_refused(test_shell(SIM " --shard 1/2"), 2, "needs -o");
    assert_refused(test_shell("spoor scan - -o x --shard 1/2"), 2, "is a pipe");
    assert_refused(test_shell(SIM " -o x.txt --shard 1/2"), 2, "end the name");
    assert_false(test_exists(test_scratch("x.txt.shards")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_simulations_merge_in_every_format),
        cmocka_unit_test(test_genealogies_merge),
        cmocka_unit_test(test_a_scan_merges_with_its_null),
        cmocka_unit_test(test_training_merges),
        cmocka_unit_test(test_a_shard_that_was_killed_does_only_the_rest),
        cmocka_unit_test(test_missing_repeated_and_foreign_shards_are_errors),
        cmocka_unit_test(test_shards_must_have_read_the_same_files),
        cmocka_unit_test(test_a_share_is_checked_before_any_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
