/* The genealogy commands as a user meets them. */
#include "infer/regions/tree.h"

#include "ingest/reader.h"
#include "model/findings.h"
#include "support/command.h"

#define SMALL "$DATA/small.vcf.gz --ancestral ref -q"

static spoor_error error;

static void output_is_the_same_at_any_thread_count(void **state)
{
    (void) state;
    const test_outcome outcome =
        test_shell("spoor sim -n 6 --length 12Mb --ne 1e4 --mutation-rate 1.5e-8 -o long.vcf -q && "
                   "for t in 1 3; do spoor arg infer long.vcf -t $t -o best$t.trees -q && "
                   "spoor arg infer " SMALL " -t $t --draws 3 -o draw$t.trees || exit 9; done; "
                   "cmp best1.trees best3.trees && cmp draw1.3.trees draw3.3.trees && "
                   "! cmp -s draw1.1.trees draw1.2.trees");
    assert_string_equal(outcome.err, "");
    assert_int_equal(outcome.status, 0);
}

static void every_instruction_set_finds_the_sweep(void **state)
{
    (void) state;
    const char *const sets[] = {"baseline", "avx2", "best"};
    for (size_t set = 0; set < SPOOR_COUNT(sets); set++) {
        const spoor_table *rows = test_table("SPOOR_ISA=%s spoor arg stats $DATA/partial.vcf.gz "
                                             "--ancestral ref --ne 1e4 --window 40kb -q",
                                             sets[set]);
        assert_true(test_number(rows, 12, "rth") < 0.03 && test_number(rows, 12, "log10_p") < -8);
        assert_true(test_number(rows, 0, "half_tmrca") > 3 * test_number(rows, 12, "half_tmrca"));
    }
}

#define DEMES                                                                          \
    "echo '{time_units: generations, demes: [{name: A, epochs: [{start_size: 5000}]}," \
    " {name: B, ancestors: [A], start_time: 9000, epochs: [{start_size: 5000}]}],"     \
    " pulses: [{sources: [A], dest: B, time: 500, proportions: [0.1]}]}' > h.yaml; "   \
    "spoor sim --demes h.yaml -n A:5,B:5 --length 8Mb -o two.bcf -q; "                 \
    "for i in 1 2 3 4 5; do echo A_$i A; echo B_$i B; done > two.tsv; "
#define BY_DEME "spoor arg infer two.bcf --pops two.tsv --pop A,B --ancestral ref "

static void demes_are_kept_apart_in_shards_too(void **state)
{
    (void) state;
    const test_outcome outcome = test_shell(
        DEMES "set -e; " BY_DEME
              "-q --demes h.yaml -o whole.trees --save-tracts whole.tsv; for i in 1 2; do " BY_DEME
              "-q --demes h.yaml -o parts.trees --save-tracts parts.tsv --shard $i/2; done; "
              "spoor merge -q parts.trees.shards/*; cmp whole.trees parts.trees; cmp whole.tsv "
              "parts.tsv");
    assert_string_equal(outcome.err, "");
    assert_int_equal(outcome.status, 0);
    const spoor_table *rows = test_table("cat whole.tsv");
    double bases = 0;
    for (size_t row = 0; row < rows->num_rows; row++) {
        assert_true(test_number(rows, row, "time") == 500);
        bases += test_number(rows, row, "end") - test_number(rows, row, "start") + 1;
    }
    assert_close(bases / 8e7, 0.1, 0, 0.04);

    assert_refused(test_shell(BY_DEME "-o x.trees --save-tracts x.tsv"), 2, "needs --demes");
    assert_refused(test_shell("echo B_1 9500 > old.tsv; " BY_DEME
                              "--demes h.yaml --sample-ages old.tsv -o x.trees"),
                   1, "a sample of B is 9500 generations old");
    assert_refused(
        test_shell("sed 's/ancestors.*9000,//; s/, pulses.*/}/' h.yaml > apart.yaml; " BY_DEME
                   "--demes apart.yaml -o x.trees"),
        1, "no ancestor or migration links B to A");
    assert_refused(test_shell("spoor arg thread whole.trees two.bcf --demes h.yaml --deme C"), 2,
                   "no deme 'C'");
    assert_contains(
        test_shell("spoor arg infer two.bcf -r 1:1-99999 --demes h.yaml -o x.trees").err,
        "all samples are taken to be of A");
}

#define EXTINCT "old.bcf --pops old.tsv --demes old.yaml --ancestral ref "

static void samples_of_a_deme_that_has_ended_need_no_exact_age(void **state)
{
    (void) state;
    test_table("echo '{time_units: years, generation_time: 29, demes: [{name: A, epochs: "
               "[{start_size: 5000}]}, {name: B, ancestors: [A], start_time: 290000, epochs: "
               "[{start_size: 2000, end_time: 45000}]}]}' > old.yaml; "
               "for i in 1 2 3; do echo A_$i A; echo B_t1552_$i B; done > old.tsv; "
               "spoor sim --demes old.yaml -n A:3,B:3@1552 --length 200kb -o old.bcf -q");
    const spoor_table *rows = test_table("spoor arg stats " EXTINCT "--pop A --vs B");
    for (size_t row = 0; row < rows->num_rows; row++) {
        assert_true(test_number(rows, row, "cross_first") >= 10000);
    }
    assert_contains(test_shell("spoor arg infer " EXTINCT "-o old.trees").err,
                    "samples of B are taken to be 1551.72 generations old");
    static const char with_age[] = "seq -f 'B_t1552_%%g %d' 3 > ages.tsv; "
                                   "spoor arg infer " EXTINCT "--sample-ages ages.tsv -o old.trees";
    assert_int_equal(test_shell(with_age, 1551).status, 0);
    assert_refused(test_shell(with_age, 1500), 1, "a sample of B is 1500 generations old");
}

static void unsuitable_input_is_refused(void **state)
{
    (void) state;
    assert_refused(
        test_shell(
            "zcat $DATA/small.vcf.gz | tr '|' / | cut -f 1-12 | spoor arg infer - -o u.trees"),
        1, "phasing needs 4 individuals");
    assert_false(test_exists(test_scratch("u.trees")));
    assert_refused(test_shell("spoor arg infer " SMALL), 2, "-o FILE.trees");
    assert_refused(test_shell("spoor arg infer " SMALL " -o u.trees --mutation-rate 0"), 2,
                   "above 0");
    assert_refused(
        test_shell("head -c 9000 $DATA/small.trees > cut.trees; spoor arg stats cut.trees"), 1,
        "cut short");
    assert_refused(test_shell("spoor arg newick $DATA/small.trees"), 2, "--site");
    assert_refused(test_shell("spoor arg newick $DATA/small.trees --site 2Mb"), 1, "outside");
    assert_refused(test_shell("spoor arg tree $DATA/small.trees --site 505 -o tree.txt"), 2,
                   ".png");
    assert_refused(test_shell("spoor arg thread " SMALL), 2, "give a genealogy");
    assert_refused(test_shell("printf 'position\\tx\\tn\\tfolded\\n505\\t1\\t4\\t0\\n' > a.sf; "
                              "spoor arg thread $DATA/small.trees a.sf"),
                   1, "only allele counts");
    assert_refused(test_shell("spoor arg infer " SMALL " -o own.trees && "
                              "spoor arg thread own.trees " SMALL " -o twice.trees"),
                   1, "already has a sample");
    assert_refused(test_shell("zcat $DATA/small.vcf.gz | awk -v OFS='\\t' '!/^#/ {$2++} 1' | "
                              "spoor arg thread $DATA/small.trees -"),
                   1, "same assembly");
}

static void bases_without_data_are_not_callable_in_inferred_trees(void **state)
{
    (void) state;
    const spoor_table *rows = test_table(
        "spoor sim -n 10 --length 2Mb --ne 1e4 -o whole.vcf --table whole.tsv && "
        "awk '/^#/ || $2 < 500000 || ($2 > 1100000 && $2 < 1500000)' whole.vcf > cut.vcf && "
        "spoor arg infer cut.vcf -o cut.trees && spoor stats cut.trees --window 100kb --stat pi");
    assert_int_equal(rows->num_rows, 15);
    assert_true(test_number(rows, 2, "pi") > 0);
    assert_true(test_number(rows, 7, "callable") == 0 && isnan(test_number(rows, 7, "pi")));
}

static double mean_of(const spoor_table *rows, const char *column)
{
    double sum = 0;
    for (size_t row = 0; row < rows->num_rows; row++) {
        sum += test_number(rows, row, column);
    }
    return sum / (double) rows->num_rows;
}

/* As on chromosome X, where males are diploid only at its ends. */
static void haplotypes_without_calls_do_not_gather_the_others(void **state)
{
    (void) state;
    const spoor_table *rows =
        test_table("spoor sim -n 30 --length 500kb --ne 1e4 -o whole.vcf --table whole.tsv && "
                   "awk -v OFS='\\t' '!/^#/ {for (i = 10; i <= NF; i++) "
                   "if (int($2 / 50000 + i) %% 10 == 0) $i = \".|.\"} 1' whole.vcf > gaps.vcf && "
                   "spoor arg stats gaps.vcf --ne 1e4");
    assert_true(mean_of(rows, "mutations") < 1.1);
}

static void queries_are_dated_by_the_clock_of_the_genealogy(void **state)
{
    (void) state;
    const char *simulate = "spoor sim -q -n 10 --length 200kb --ne 1e4 --mutation-rate 5e-8 -o";
    test_table("%s panel.trees", simulate);
    test_table("%s panel.ms", simulate);
    const char *command = "spoor arg thread panel.trees panel.ms --length 200kb --draws 3 %s";
    assert_close(mean_of(test_table(command, ""), "time"),
                 mean_of(test_table(command, "--mutation-rate 5e-8"), "time"), 0.15, 0);
}

static void odd_names_are_quoted_in_newick(void **state)
{
    (void) state;
    assert_contains(test_shell("zcat $DATA/small.vcf.gz | sed \"s/tsk_0/O'Neil=1/\" | "
                               "spoor arg newick - --ne 1e4 --site 505")
                        .out,
                    "'O''Neil=1_2':");
}

static void a_site_may_name_its_contig(void **state)
{
    (void) state;
    const test_outcome outcome =
        test_shell("spoor sim -n 5 --length 100kb --ne 1e4 --replicates 3 -o three.vcf && "
                   "spoor arg newick three.vcf --site 2:50kb -o named.nwk && "
                   "spoor arg newick three.vcf -r 2 --site 50000 | cmp - named.nwk");
    assert_int_equal(outcome.status, 0);
    assert_refused(test_shell("spoor arg newick three.vcf --site 50000"), 2, "CHROM:POS");
    assert_refused(test_shell("spoor arg newick three.vcf --site 4:50000"), 1, "outside");
}

static void bad_ages_name_their_line(void **state)
{
    (void) state;
    const char *const cases[][2] = {
        {"tsk_0 10\ntsk_1 old\n", "ages.txt:2"},
        {"tsk_0 -5\n", "ages.txt:1"},
        {"tsk_0 10\ntsk_0 20\n", "another age"},
        {"id\tYears BP\ntsk_0\t8000\n", "in generations"},
        {"nobody 10\n", "none of the input's"},
        {"tsk_0 10 20\n", "3 fields"},
        {"tsk_0 ancient\ntsk_1 10\n", "ages.txt:1"},
    };
    for (size_t index = 0; index < SPOOR_COUNT(cases); index++) {
        test_write("ages.txt", cases[index][0]);
        assert_refused(test_shell("spoor arg infer " SMALL " --sample-ages ages.txt -o a.trees"), 1,
                       cases[index][1]);
    }
}

static void ages_are_found_by_their_header(void **state)
{
    (void) state;
    test_write("plain.txt", "tsk_2 150\n");
    test_write("sheet.csv", "Our dig\r\nSite;Age;Sample\r\ncave;150;tsk_2\r\nbog;90;tks_3\r\n");
    const test_outcome outcome = test_shell(
        "for ages in plain.txt sheet.csv; do "
        "spoor arg infer $DATA/small.vcf.gz --ne 1e4 --sample-ages $ages -o $ages.trees; "
        "done; cmp plain.txt.trees sheet.csv.trees");
    assert_int_equal(outcome.status, 0);
    assert_contains(outcome.err, "1 of its 2 samples are not");
}

static void a_tree_is_drawn_with_its_carriers(void **state)
{
    (void) state;
    assert_int_equal(test_shell("spoor arg tree $DATA/partial.trees --site 443787 -o t.svg").status,
                     0);
    assert_contains(test_read(test_scratch("t.svg")), "<svg");
    const test_outcome outcome = test_shell("spoor arg tree " SMALL " --site 506 -o t.pdf");
    assert_int_equal(outcome.status, 0);
}

static void a_region_gets_the_tree_of_its_best_snp(void **state)
{
    (void) state;
    spoor_input_settings input = {0};
    spoor_options_reset((spoor_option_set){spoor_input_options, &input});
    input.paths = (spoor_strings){(const char *[]){test_data("partial.vcf.gz")}, 1};
    input.ancestral = "ref";
    spoor_reader *reader = NULL;
    spoor_contig contig;
    bool found = false;
    assert_ok(spoor_reader_open(&input, NULL, &reader, &error));
    assert_ok(spoor_reader_next(reader, SPOOR_HAPLOTYPES, &contig, &found, &error));
    spoor_table *rows = spoor_table_create(spoor_found_layouts[SPOOR_FOUND_TREES].columns);
    const spoor_biology_settings biology = {1.25e-8, 1e4};
    assert_ok(spoor_region_tree(&contig, &biology, 1, 443787, 4, rows, &error));
    assert_int_equal(rows->num_rows, 199);
    size_t young_carriers = 0;
    for (size_t node = 100; node < rows->num_rows; node++) {
        const spoor_node_row *row = SPOOR_ROW(spoor_node_row, rows, node);
        young_carriers += row->rank == 4 && row->carrier && row->time < 600;
    }
    assert_true(young_carriers > 50);
    spoor_table_free(rows);
    spoor_contig_free(&contig);
    spoor_reader_close(reader);
}

static double mean_log_time_below_first_rank(const spoor_table *nodes)
{
    double sum = 0, count = 0;
    for (size_t row = 0; row < nodes->num_rows; row++) {
        if (test_number(nodes, row, "rank") > 1 && test_number(nodes, row, "time") > 0) {
            sum += log(test_number(nodes, row, "time"));
            count++;
        }
    }
    return sum / count;
}

#define SCAN_TREES(out) \
    "spoor scan long.vcf short.vcf --ranks-only -q -o " out " %s && cat " out "/details/trees.tsv"

static void a_swept_scaffold_does_not_date_the_other_trees(void **state)
{
    (void) state;
    test_table("spoor sim -n 30 --ne 1e4 --seed 2 --length 3Mb -o long.vcf -q && "
               "spoor sim -n 30 --ne 1e4 --seed 2 --length 60kb -s 0.3 --end-time 100 -q | "
               "sed 's/^1\t/2\t/; s/ID=1,/ID=2,/' > short.vcf");
    assert_close(mean_log_time_below_first_rank(test_table(SCAN_TREES("fitted"), "")),
                 mean_log_time_below_first_rank(test_table(SCAN_TREES("given"), "--ne 1e4")), 0,
                 0.25);
}

static void lactase_persistence_shows_a_burst(void **state)
{
    (void) state;
    const spoor_table *rows = test_table("spoor arg stats %s --map %s --mutation-rate 1.25e-8 -q",
                                         test_shared("real/lct/ceu.2mb.vcf.gz"),
                                         test_shared("real/lct/chr2.b37.gmap.gz"));
    size_t site = 0;
    while (test_number(rows, site, "pos") != 136608646) {
        site++;
    }
    assert_close(test_number(rows, site, "freq"), 146.0 / 198, 1e-6, 0);
    assert_true(test_number(rows, site, "half_tmrca") < 600 &&
                test_number(rows, site, "rth") < 0.03);
    size_t better = 0;
    for (size_t row = 0; row < rows->num_rows; row++) {
        better += test_number(rows, row, "log10_p") < test_number(rows, site, "log10_p");
    }
    assert_true(test_number(rows, site, "log10_p") < -12 && better < rows->num_rows / 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(output_is_the_same_at_any_thread_count),
        cmocka_unit_test(every_instruction_set_finds_the_sweep),
        cmocka_unit_test(demes_are_kept_apart_in_shards_too),
        cmocka_unit_test(samples_of_a_deme_that_has_ended_need_no_exact_age),
        cmocka_unit_test(unsuitable_input_is_refused),
        cmocka_unit_test(bases_without_data_are_not_callable_in_inferred_trees),
        cmocka_unit_test(haplotypes_without_calls_do_not_gather_the_others),
        cmocka_unit_test(queries_are_dated_by_the_clock_of_the_genealogy),
        cmocka_unit_test(odd_names_are_quoted_in_newick),
        cmocka_unit_test(a_site_may_name_its_contig),
        cmocka_unit_test(bad_ages_name_their_line),
        cmocka_unit_test(ages_are_found_by_their_header),
        cmocka_unit_test(a_tree_is_drawn_with_its_carriers),
        cmocka_unit_test(a_region_gets_the_tree_of_its_best_snp),
        cmocka_unit_test(a_swept_scaffold_does_not_date_the_other_trees),
        cmocka_unit_test(lactase_persistence_shows_a_burst),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
