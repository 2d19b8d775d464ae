/* The recipes run as they are written, and the manual's links lead somewhere. */
#include "support/command.h"

#define DOCS "$DATA/../../docs"

/* Make the files that a section of the recipes names, and then run its commands. */
static test_outcome follow(const char *heading, const char *preparation)
{
    const test_outcome outcome =
        test_shell("%s && sed -n '/^## %s$/,/^## /p' " DOCS "/recipes.md |"
                   "sed -n '/^```sh$/,/^```$/{/^```/!p}' >recipe.sh && sh -e recipe.sh",
                   preparation, heading);
    if (outcome.status != 0) {
        fail_msg("%s: %s", heading, outcome.err);
    }
    return outcome;
}

static void test_the_first_scan_finds_the_sweep(void **state)
{
    (void) state;
    const test_outcome outcome = follow("A first scan", "ln -s $DATA/../../examples .");
    assert_contains(outcome.err, "1 significant region\n");
    assert_contains(outcome.out, "\n1\t2\t14");
}

static void test_the_recipe_for_one_population(void **state)
{
    (void) state;
    const test_outcome outcome = follow(
        "One population",
        "ln -s $DATA/../../examples/sweep.vcf.gz genome.vcf.gz &&"
        "printf 'pos chr cM\\n1 1 0\\n5000000 1 5\\n1 2 0\\n3000000 2 3\\n' >genome.map &&"
        "printf '1\\t0\\t5000000\\n2\\t0\\t3000000\\n' >callable.bed &&"
        "printf '2\\t.\\tgene\\t1490000\\t1510000\\t.\\t+\\t.\\tID=g;Name=SWEPT\\n' >genes.gff3");
    assert_contains(outcome.err, "1 significant region\n");
    assert_contains(outcome.out, "\tpartial_sweep\t");
    assert_contains(test_read(test_scratch("results/regions.tsv")), "\tSWEPT\t");
    assert_true(test_exists(test_scratch("region.pdf")));
    assert_true(test_exists(test_scratch("haplotypes.png")));
    assert_contains(test_read(test_scratch("clr.svg")), "<svg");
}

/* The inputs of the other recipes are too short for a verdict, which keeps them quick. */
static void test_the_recipe_for_ecotypes(void **state)
{
    (void) state;
    follow("A pair of ecotypes",
           "echo '{time_units: generations, defaults: {epoch: {start_size: 10000}}, demes: ["
           "{name: sea, epochs: [{end_time: 1000}]}, {name: lake, ancestors: [sea]},"
           "{name: stream, ancestors: [sea]}]}' >pair.yaml &&"
           "spoor sim --demes pair.yaml -n lake:10,stream:10 --length 1Mb -s 0.1 -o pair.vcf.gz &&"
           "for n in $(seq 10); do echo lake_$n lake; echo stream_$n stream; done >ecotypes.tsv");
    assert_contains(test_read(test_scratch("pair/regions.tsv")), "\tdifferentiation\t");
    assert_true(test_exists(test_scratch("fst.pdf")));
}

static void test_the_recipe_for_an_array(void **state)
{
    (void) state;
    follow("A SNP array",
           "for part in bed bim fam; do ln -s $DATA/filesets/calls.$part array.$part; done &&"
           "awk '{print $2, NR <= 50 ? \"Jacob\" : \"Churro\"}' array.fam >breeds.tsv");
    assert_contains(test_read(test_scratch("array/windows.tsv")), "\tJacob\t");
    assert_true(test_exists(test_scratch("ihs.pdf")));
}

static void test_the_recipe_for_reads(void **state)
{
    (void) state;
    const test_outcome outcome =
        follow("Shallow or pooled reads", "ln -s $DATA/reads/split.2x.vcf.gz shallow.vcf.gz &&"
                                          "ln -s $DATA/reads/split.pops.tsv samples.tsv &&"
                                          "ln -s $DATA/reads/pools.sync.gz .");
    assert_contains(outcome.err, "genotype likelihoods");
    assert_contains(test_read(test_scratch("pools.tsv")), "fst_hudson");
}

static void test_the_recipe_for_a_time_series(void **state)
{
    (void) state;
    follow("A time series", "ln -s $DATA/series/ancient.vcf.gz . &&"
                            "awk '{print $1, NR == 1 ? \"years_bp\" : 28 * (130 - $2)}' "
                            "$DATA/series/ancient.samples.tsv >dates.tsv &&"
                            "ln -s $DATA/series/evolve.sync.gz cages.sync.gz &&"
                            "cut -f 1-3 $DATA/series/evolve.samples.tsv >cages.tsv");
    assert_contains(test_read(test_scratch("snps.tsv")), "log_lr");
    assert_true(test_exists(test_scratch("series.pdf")));
    assert_contains(test_read(test_scratch("cage_snps.tsv")), "cmh_drift");
}

/* A heading's anchor is its text in lower case, without punctuation, and with - for a space. */
static void test_every_link_leads_somewhere(void **state)
{
    (void) state;
    const test_outcome outcome =
        test_shell("cd " DOCS " && for page in ../*.md *.md; do"
                   "  grep -o ']([^):]*)' $page | tr -d ']()' |"
                   "  while IFS='#' read -r file anchor; do"
                   "    target=$(dirname $page)/${file:-$(basename $page)};"
                   "    test -e $target && { test -z \"$anchor\" || sed -n 's/^##* //p' $target |"
                   "      tr 'A-Z ' a-z- | tr -cd 'a-z0-9_\\n-' | grep -qx -- $anchor; } &&"
                   "    echo whole >&2 || echo \"$page: $file#$anchor\";"
                   "  done; done");
    assert_contains(outcome.err, "whole");
    assert_string_equal(outcome.out, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_first_scan_finds_the_sweep),
        cmocka_unit_test(test_the_recipe_for_one_population),
        cmocka_unit_test(test_the_recipe_for_ecotypes),
        cmocka_unit_test(test_the_recipe_for_an_array),
        cmocka_unit_test(test_the_recipe_for_reads),
        cmocka_unit_test(test_the_recipe_for_a_time_series),
        cmocka_unit_test(test_every_link_leads_somewhere),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
