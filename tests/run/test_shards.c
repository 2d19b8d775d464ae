#include <string.h>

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
    assert_merges_to_the_byte("spoor sim -q -n 9 --ne 1e4 --length 9kb", "a.trees", 2);
    /* Many replicates to a block, and many blocks to a replicate. */
    const char *many = "spoor sim -q -n 3 --ne 1e4 --length 5kb --replicates 1000";
    const char *large = "spoor sim -q -n 100 --ne 1e4 --length 1Mb --replicates 3";
    assert_merges_to_the_byte(many, "a.ms.gz", 3);
    assert_merges_to_the_byte(large, "a.vcf.gz", 2);
    assert_merges_to_the_byte(large, "a.vcf", 2);
    assert_merges_to_the_byte("spoor sim -q --forward -n 5 --ne 50 --length 1Mb --replicates 5 "
                              "--dfe fixed:-0.01@0.1 --trait-rate 1e-8 --save-mutations m.tsv "
                              "--save-trait t.tsv.gz",
                              "a.bcf", 3);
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

/* A map, a mask, genes to fit B to and a history with a pulse: all that a common step can hold. */
static void test_shards_do_their_common_work_once(void **state)
{
    (void) state;
    assert_runs(test_shell(
        "printf 'pos chr cM\\n1 1 0\\n3000000 1 2\\n9000000 1 10\\n' >map;"
        "printf '1\\t0\\t2000000\\n1\\t2100000\\t6000000\\n' >mask.bed;"
        "for i in $(seq 50); do printf '1\\t.\\tgene\\t%%d\\t%%d\\t.\\t+\\t.\\tID=g%%d\\n"
        "1\\t.\\tCDS\\t%%d\\t%%d\\t.\\t+\\t0\\tParent=g%%d\\n' "
        "${i}00000 ${i}02999 $i ${i}00000 ${i}02999 $i; done >genes.gff3;"
        "echo '{time_units: generations, demes: [{name: a, epochs: [{start_size: 10000}]},"
        " {name: b, ancestors: [a], start_time: 900, epochs: [{start_size: 900, end_time: 9}]}],"
        " pulses: [{sources: [b], dest: a, time: 50, proportions: [0.1]}]}' >d.yaml;"
        "spoor sim -n 8 --ne 1e4 --length 6Mb -o in.bcf"));
#define RICH_SCAN                                                                    \
    "spoor scan in.bcf --map map --mask mask.bed --genes genes.gff3 --demes d.yaml " \
    "--methods pi,clr --effort 0.2 -t 1"
    assert_runs(test_shell(RICH_SCAN " -o single"));
    assert_contains(test_shell(RICH_SCAN " -o r --shard common").err, "records");
    assert_string_equal(test_shell("echo $(ls r.shards | sed s/common.//)").out,
                        "b-map-1 genotypes history-1 input-0 lock null-1 sample-0 spectrum-1\n");
    const test_outcome shards = test_shell(
        "set -e; ls -i r.shards/common.* >before;" RICH_SCAN " -o r --shard 1/2;" RICH_SCAN
        " -o r --shard 2/2; spoor merge r.shards; ls -i r.shards/common.* | cmp - before;"
        "diff -r single r");
    assert_runs(shards);
    assert_null(strstr(shards.err, "records"));
}

/* Without its clone, the sample is spooled a second time. */
static void test_shards_leave_out_relatives(void **state)
{
    (void) state;
    assert_runs(
        test_shell("spoor sim -n 20 --ne 1e4 --length 2Mb --replicates 5 | awk -v OFS='\\t' "
                   "'/^##/ {print; next} {print $0, /^#/ ? \"clone\" : $10}' >cloned.vcf"));
    assert_merges_to_the_byte("spoor scan ../cloned.vcf --methods pi --ranks-only", "out", 2);
    assert_runs(test_shell("grep clone parts/out/details/samples.tsv | grep -v used"));
}

static void test_shards_that_start_together_read_once(void **state)
{
    (void) state;
    assert_runs(test_shell("for i in 1 2 3 4; do " SMALL_SCAN " -o t --shard $i/4 2>>log & done;"
                           "wait; test $(grep -c records log) = 1 && spoor merge t.shards &&" //
                           SMALL_SCAN " -o one && diff -r one t"));
}

static void test_common_work_that_is_lost_or_foreign_is_done_again(void **state)
{
    (void) state;
    assert_runs(test_shell(SMALL_SCAN " -o clean"));
    const char *const mishaps[] = {
        "rm l.shards/common.*",
        "rm l.shards/common.genotypes",
        "truncate -s -64 l.shards/common.genotypes",
        "truncate -s -9 l.shards/common.input-0 l.shards/common.spectrum-1",
        "spoor scan $DATA/small.vcf.gz -o l --shard common",
    };
    for (size_t index = 0; index < SPOOR_COUNT(mishaps); index++) {
        assert_runs(test_shell("set -e; rm -rf l l.shards;" SMALL_SCAN " -o l --shard 1/2; %1$s;" //
                               SMALL_SCAN " -o l --shard 2/2; %1$s; spoor merge l.shards;"
                               "diff -r clean l",
                               mishaps[index]));
    }
    assert_refused(test_shell(SMALL_SCAN " -o l --shard common;"
                                         "printf xx | dd of=l.shards/common.genotypes bs=1 "
                                         "seek=40000 conv=notrunc; spoor merge l.shards"),
                   1, "genotypes is damaged");
}

static void test_training_merges(void **state)
{
    (void) state;
    assert_merges_to_the_byte(
        "spoor train --ne 1e4 -n 10 --window 20kb --examples 20 --false-positive-rate 0.1",
        "m.model", 3);
    assert_merges_to_the_byte(
        "spoor train $DATA/small.vcf.gz --window 20kb --flanks 1 --examples 10 "
        "--false-positive-rate 0.2 --classifier logistic",
        "m.model", 2);
}

/* The first contig has common SNPs for several steps. */
#define CONTIGS                                                                               \
    "spoor sim -q -n 10 --ne 1e4 --length 1.2Mb --replicates 2 -o c.vcf; sed '/^#/!s,|,/,g' " \
    "c.vcf >u.vcf"

static void test_phasing_merges(void **state)
{
    (void) state;
    assert_runs(test_shell(
        "spoor sim -q -n 10 --ne 1e4 --length 100kb --replicates 3 | sed '/^#/!s,|,/,g' >p.vcf"));
    assert_merges_to_the_byte("spoor phase ../p.vcf", "a.vcf.gz", 2);
    assert_merges_to_the_byte("spoor phase ../p.vcf", "a.bcf", 4);
}

static void test_a_series_merges(void **state)
{
    (void) state;
    /* The autosome has SNPs for two steps, and X has its own null. */
    assert_runs(test_shell(
        "printf 'sample generation\\na 0\\nb 0\\nc 9\\nd 9\\n' >dates; awk -v OFS='\\t' 'BEGIN {"
        "print "
        "\"##fileformat=VCFv4.2\\n#"
        "CHROM\\tPOS\\tID\\tREF\\tALT\\tQUAL\\tFILTER\\tINFO\\tFORMAT\\ta\\tb\\tc\\td\";"
        "for (i = 1; i <= 140000; i++) print i < 139000 ? 1 : \"X\", 9 * i, "
        "\".\\tA\\tC\\t.\\t.\\t.\\tGT\","
        "\"0/1\", \"0/\" i %% 2, (i %% 3 > 0) \"/1\", \"0/\" (i %% 7 > 2)}' >s.vcf"));
    assert_merges_to_the_byte(
        "spoor series ../s.vcf --dates ../dates --ne 50 --closed --region-table r.tsv "
        "--summary s.tsv --trajectory t.tsv",
        "a.tsv", 2);
    assert_merges_to_the_byte(
        "spoor series $DATA/series/evolve.sync.gz --dates $DATA/series/evolve.samples.tsv "
        "--pool-size 500 --plot a.svg",
        "a.tsv", 2);
}

static void test_the_strength_of_snps_merges(void **state)
{
    (void) state;
    assert_runs(test_shell(
        CONTIGS
        "; awk '!/^#/ && ++n %% 12 == 0 {print $1, $2}' c.vcf >at; awk 'NR %% 70 == 0' at >few"));
    assert_merges_to_the_byte("spoor clues ../c.vcf --at ../at --cutoff 30 --simulations 0 "
                              "--trajectory t.tsv --plot a.svg",
                              "a.tsv", 3);
    assert_merges_to_the_byte(
        "spoor clues ../u.vcf --at ../few --ne 1e4 --cutoff 30 --simulations 40", "a.tsv", 2);
    assert_merges_to_the_byte("spoor clues $DATA/tiny.vcf --site 301 --ne 1e3 --cutoff 30 "
                              "--simulations 40 --dominance 1 --plot a.svg",
                              "a.tsv", 2);
    assert_runs(test_shell(
        "spoor train --task sia -n 10 --ne 1e4 --window 9kb --examples 50 --epochs 1 -o a.sia"));
    assert_merges_to_the_byte("spoor sia ../c.vcf --model ../a.sia --at ../at --trajectory t.tsv",
                              "a.tsv", 2);
    assert_runs(
        test_shell("awk 'BEGIN {print \"chrom pos effect_allele other_allele beta\"} "
                   "!/^#/ && ++n %% 60 == 0 {print $1, $2, $5, $4, n %% 7 - 3.5}' c.vcf >gwas"));
    assert_merges_to_the_byte(
        "spoor polygenic ../c.vcf --effects ../gwas --ne 1e4 --same-strand --permutations 99 "
        "--snps s.tsv --trajectory t.tsv",
        "a.tsv", 2);
}

static void test_tracts_merge(void **state)
{
    (void) state;
    assert_runs(test_shell(
        "gzip -dc $DATA/populations/quartet.vcf.gz | grep -v contig= >q.vcf; grep -v '^#' q.vcf | "
        "sed 's/^/b/' | head -n 900 >rest; cat rest >>q.vcf"));
    assert_merges_to_the_byte(
        "spoor tracts ../q.vcf --pops $DATA/populations/quartet.pops.tsv --pop P2 --outgroup P1 "
        "--share 0.1 --adaptive r.tsv --summary s.tsv --plot a.svg",
        "a.tsv", 2);
    assert_true(test_read_table(test_scratch("parts/a.tsv"))->num_rows > 0);
}

#define ELEMENTS                                                                              \
    "spoor accelerate ../1.maf ../2.maf --tree $DATA/rates/a.nwk --neutral $DATA/rates/a.fa " \
    "--elements ../e.bed --branch a"

static void test_elements_merge_unless_two_files_share_one(void **state)
{
    (void) state;
    assert_runs(
        test_shell("cp $DATA/rates/a.maf 1.maf; sed s/chr1/chr2/ 1.maf >2.maf;"
                   "sed 'p;s/chr1/chr2/;s/$/2/' $DATA/rates/a.bed >e.bed;"
                   "mkdir genes; for i in $(seq 300); do cp $DATA/rates/a.fa genes/$i.fa; done"));
    assert_merges_to_the_byte(ELEMENTS " --save-model a.mod", "a.tsv", 2);
    assert_true(test_number(test_read_table(test_scratch("parts/a.tsv")), 3, "columns") > 0);
    assert_merges_to_the_byte("spoor accelerate ../genes --neutral $DATA/rates/a.mod", "a.tsv", 2);
    assert_refused(test_shell("spoor accelerate genes --neutral $DATA/rates/a.mod -o g.tsv --shard "
                              "1/1; rm genes/7.fa; spoor merge g.tsv.shards"),
                   1, "the files of genes");
    assert_refused(test_shell("cp 1.maf 2.maf; cd parts; for i in 1 2; do " ELEMENTS
                              " -o b.tsv --shard $i/2; done; spoor merge b.tsv.shards"),
                   1, "must lie in one file");
    assert_refused(test_shell("cd parts;" ELEMENTS " -o c.tsv --shard 1/2 --base-scores a.wig"), 2,
                   "--save-model");
}

static void test_abc_and_audits_merge(void **state)
{
    (void) state;
    assert_merges_to_the_byte(
        "spoor abc $DATA/tiny.vcf --ne 1e3 --mutation-rate 3e-7 --window 4kb --site 10000 --flanks "
        "1 "
        "--examples 100 --checks 2 --features shic --summaries raw --save-draws d.tsv",
        "a.tsv", 3);
    assert_merges_to_the_byte("spoor audit --methods pi,h12 -n 6 --ne 1e3 --mutation-rate 3e-7 "
                              "--window 4kb --flanks 1 --examples 3 "
                              "--false-positive-rate 0.2 --stress none,growth --figures svg",
                              "out", 2);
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

static void test_a_share_names_no_file(void **state)
{
    (void) state;
    assert_runs(test_shell("set -e; mkdir -p named/1; cd named; touch 1/2;" SIM
                           " -o a.vcf --shard 1/2;" SIM " -o a.vcf --shard 2/2;"
                           "spoor merge a.vcf.shards"));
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
        cmocka_unit_test(test_shards_do_their_common_work_once),
        cmocka_unit_test(test_shards_leave_out_relatives),
        cmocka_unit_test(test_shards_that_start_together_read_once),
        cmocka_unit_test(test_common_work_that_is_lost_or_foreign_is_done_again),
        cmocka_unit_test(test_training_merges),
        cmocka_unit_test(test_phasing_merges),
        cmocka_unit_test(test_a_series_merges),
        cmocka_unit_test(test_the_strength_of_snps_merges),
        cmocka_unit_test(test_tracts_merge),
        cmocka_unit_test(test_elements_merge_unless_two_files_share_one),
        cmocka_unit_test(test_abc_and_audits_merge),
        cmocka_unit_test(test_a_shard_that_was_killed_does_only_the_rest),
        cmocka_unit_test(test_missing_repeated_and_foreign_shards_are_errors),
        cmocka_unit_test(test_shards_must_have_read_the_same_files),
        cmocka_unit_test(test_a_share_names_no_file),
        cmocka_unit_test(test_a_share_is_checked_before_any_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
