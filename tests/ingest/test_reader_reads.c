/* Likelihoods and pools: their formats, and how each kind of data is recognised. */
#include "model/reads/cells.h"
#include "support/command.h"
#include "support/reading.h"
#include "support/sequencing.h"

#define FIELDS                                                   \
    "##FORMAT=<ID=LAA,Number=.,Type=Integer,Description=\"\">\n" \
    "##FORMAT=<ID=LAD,Number=.,Type=Integer,Description=\"\">\n" \
    "##FORMAT=<ID=LPL,Number=.,Type=Integer,Description=\"\">\n" \
    "##FORMAT=<ID=LGL,Number=.,Type=Float,Description=\"\">\n"   \
    "##contig=<ID=1>\n"                                          \
    "##FORMAT=<ID=GT,Number=1,Type=String,Description=\"\">\n"   \
    "##FORMAT=<ID=AD,Number=R,Type=Integer,Description=\"\">\n"  \
    "##FORMAT=<ID=PL,Number=G,Type=Integer,Description=\"\">\n"  \
    "##FORMAT=<ID=GL,Number=G,Type=Float,Description=\"\">\n"

/* As "10:-3,25 0,0 | 20:...". */
static const char *cells_of(const char *arguments)
{
    const spoor_contig *contig = test_input("%s", arguments)->contigs;
    const char *text = "";
    for (size_t site = 0; site < contig->num_sites; site++) {
        text = test_format("%s%s%d:", text, site > 0 ? " | " : "", (int) contig->position[site]);
        const spoor_likelihoods *likelihoods = spoor_site_cells(contig, site);
        const spoor_read_counts *counts = spoor_site_cells(contig, site);
        for (size_t sample = 0; sample < contig->data.num_samples; sample++) {
            text = contig->data.kind == SPOOR_LIKELIHOODS
                       ? test_format("%s %d,%d", text, likelihoods[sample].of[0],
                                     likelihoods[sample].of[1])
                       : test_format("%s %u,%u", text, counts[sample].of[0], counts[sample].of[1]);
        }
    }
    return text;
}

static void assert_vcf_and_bcf(const char *records, const char *options, const char *expected)
{
    test_write_vcf("a.vcf", FIELDS, "a b c", records);
    test_convert_vcf("a.vcf", "a.bcf", "wb");
    assert_string_equal(cells_of(test_format("@a.vcf %s", options)), expected);
    assert_string_equal(cells_of(test_format("@a.bcf %s", options)), expected);
}

static void test_every_form_of_likelihoods_gives_the_same_cells(void **state)
{
    (void) state;
    const char *expected = "10: -3,27 0,0 27,27 | 20: 54,-6 -3,27 0,0";
    assert_vcf_and_bcf("1 10 . A C . . . PL 0,3,30 . 27,0,27\n"
                       "1 20 . G T . . . PL 60,6,0 0,3,30 0,0,0\n",
                       "--ancestral ref", expected);
    assert_vcf_and_bcf("1 10 . A C . . . GL -1,-1.3,-4 .,.,. -2.7,0,-2.7\n"
                       "1 20 . G T . . . GL -6,-0.6,0 0,-0.3,-3 0,0,0\n",
                       "--ancestral ref", expected);
    assert_vcf_and_bcf("1 10 . A C,<*> . . . PL 0,3,30,3,30,30 . 27,0,27,30,30,60\n"
                       "1 20 . G T . . . AD:PL 9,9:60,6,0 0,9:0,3,30 .\n",
                       "--data likelihoods", expected);
    assert_vcf_and_bcf("1 10 . A C . . . AD 1,0 0,0 1,1\n"
                       "1 20 . G T . . . AD 0,2 1,0 .\n",
                       "--data likelihoods --read-error 0.003",
                       "10: -3,27 0,0 24,24 | 20: 54,-6 -3,27 0,0");
    test_write("a.beagle", "marker allele1 allele2 a a a b b b c c c\r\n"
                           "scaffold_1_10 0 1 0.666 0.333 0.000666 0.33 0.33 0.33 0.002 1 2e-3\r\n"
                           "scaffold_1_20 G T 0.0000008 0.2 0.8 0.666 0.333 0.000666 1 1 1\r\n");
    assert_string_equal(cells_of("@a.beagle"), expected);
    assert_string_equal(test_input("@a.beagle")->contigs->name, "scaffold_1");
}

static void test_local_alleles_are_read_through_laa(void **state)
{
    (void) state;
    const char *twins[] = {
        "1 10 . A C,G,T . . . AD:PL 5,.,6,.:27,.,.,0,.,27,.,.,.,. 0,.,2,.:60,.,.,6,.,0,.,.,.,. "
        "7,.,0,0:0,.,.,3,.,30,3,.,30,30\n",
        "1 10 . A C,G,T . . . LAA:LAD:LPL 2:5,6:27,0,27 2:0,2:60,6,0 2,3:7,0,0:0,3,30,3,30,30\n",
        "1 10 . A C,G,T . . . LAD:LGL:LAA 5,6:-2.7,0,-2.7:2,. 0,2:-6,-.6,0:2,. "
        "7,0,0:0,-.3,-3,-.3,-3,-3:3,2\n",
        "1 10 . A C,G,T . . . LAA:LAD:LPL:AD:PL 2:5,6:27,0,27 3,2:0,0,2:60,60,60,6,6,0 "
        ".:.:.:7,0,0,0:0,3,30,3,30,30,3,30,30,30\n"};
    for (size_t twin = 0; twin < SPOOR_COUNT(twins); twin++) {
        assert_vcf_and_bcf(twins[twin], "--data likelihoods", "10: 27,27 54,-6 -3,27");
        assert_vcf_and_bcf(twins[twin], "--pool-size 10", "10: 5,6 0,2 7,0");
    }
    assert_vcf_and_bcf("1 10 . A C . . . LAA:LAD 1:4,5 .:7 1:0,3\n1 20 . A C,G . . . LAA:LAD "
                       "2,1:1,9,2 2:3,4 .:8\n",
                       "--pool-size 10", "10: 4,5 7,0 0,3 | 20: 1,9 3,4 8,0");
    const char *bad[][2] = {{"3:0,3,30", "sample b: LAA is not a list of different ALT alleles"},
                            {"1,1:0,1,2,3,4,5", "LAA is not"},
                            {"1:0,1,2,3,4,5", "LPL has 6 values, which does not suit 2 alleles"},
                            {".:0,3,30", "does not suit 1 allele (REF and those of LAA)"}};
    for (size_t index = 0; index < SPOOR_COUNT(bad); index++) {
        test_write_vcf("a.vcf", FIELDS, "a b",
                       test_format("1 10 . A C,G . . . LAA:LPL 1:9,0,9 %s\n", bad[index][0]));
        assert_unreadable("@a.vcf --data likelihoods", bad[index][1]);
    }
}

static void test_an_allele_without_likelihoods_is_not_ruled_out_by_few_reads(void **state)
{
    (void) state;
    const char *options = "--data likelihoods --read-error 0.003";
    const char *expected = "10: 27,27 -3,27 0,0";
    assert_vcf_and_bcf("1 10 . A C,<*> . . . LAA:LPL 1:27,0,27 2:0,3,30 2:0,0,0\n", options,
                       expected);
    assert_vcf_and_bcf("1 10 . A C,<*> . . . PL 27,0,27,.,.,. 0,.,.,3,.,30 .\n", options, expected);
    assert_vcf_and_bcf("1 10 . A C . . . LAA:LAD:LPL 1:1,1:27,0,27 .:1:0 .:0:0\n", options,
                       expected);
    assert_vcf_and_bcf("1 10 . A C . . . AD:PL 1,1:27,0,27 1,.:0,.,. 0,.:0,.,.\n", options,
                       expected);
}

static void test_calls_are_dropped_only_if_no_allele_has_reads(void **state)
{
    (void) state;
    const char *twins[] = {"GT:AD 0/0:0,.,.,. 3/3:0,0,.,5 0/0:4,.,.,.",
                           "GT:LAA:LAD 0/0:.:0 3/3:1,3:0,0,5 0/0:.:4"};
    for (size_t twin = 0; twin < 2 * SPOOR_COUNT(twins); twin++) {
        test_write_vcf("a.vcf", FIELDS, "a b c",
                       test_format("1 10 . A C,G,T . . . %s\n", twins[twin / 2]));
        test_convert_vcf("a.vcf", "a.bcf", "wb");
        const spoor_count count = test_input("@a.%s --data calls", twin % 2 ? "bcf" : "vcf")
                                      ->contigs->panels[0]
                                      .counts[0];
        assert_int_equal(count.called, 4);
        assert_int_equal(count.derived, 2);
    }
}

static void test_the_ancestral_allele_comes_first(void **state)
{
    (void) state;
    test_write_vcf("a.vcf", "##INFO=<ID=AA,Number=1,Type=String,Description=\"\">\n", "a b",
                   "1 10 . A C . . AA=C AD:PL 7,2:0,3,30 1,8:90,9,0\n");
    assert_string_equal(cells_of("@a.vcf --data likelihoods"), "10: 27,-3 -9,81");
    assert_string_equal(cells_of("@a.vcf --pool-size 20"), "10: 2,7 8,1");
}

static void test_every_form_of_pools_gives_the_same_cells(void **state)
{
    (void) state;
    const char *expected = "10: 30,10 0,0 5,45 | 20: 12,0 20,20 0,9";
    assert_vcf_and_bcf("1 10 . A C . . . AD 30,10 . 5,45\n"
                       "1 20 . G T . . . PL:AD 0,0,0:12,0 .:20,20 .:0,9\n",
                       "--pool-size 40", expected);
    test_write_vcf("b.vcf", "", "a b c",
                   "1 10 . A C . . . GT:RD:AD 0/1:30:10 ./.:.:. 1/1:5:45\n"
                   "1 20 . G T . . . GT:RD:AD 0/0:12:0 0/1:20:20 1/1:0:9\n");
    assert_string_equal(cells_of("@b.vcf --pool-size 40"), expected);
    test_write("a.sync", "1\t10\tA\t30:1:10:0:0:0\t.:.:.:.:.:.\t5:0:45:0:2:0\n"
                         "1\t20\tg\t0:0:0:12:0:0\t0:20:0:20:0:0\t0:9:0:0:0:0");
    assert_string_equal(cells_of("@a.sync --pool-size 40"), expected);
    assert_string_equal(test_input("@a.sync --pool-size 40")->contigs->panels[2].name, "pool3");
    /* The last line counts towards the rate of error, though it has no end. */
    assert_close(test_input("@a.sync --pool-size 40")->contigs->data.error_rate, 1.5 / 152, 1e-6,
                 0);
}

static void test_pools_get_their_sizes_by_order_or_name(void **state)
{
    (void) state;
    test_write("a.sync", "#chr\tpos\tref\tnorth\tsouth\n1\t10\tA\t30:0:10:0:0:0\t5:0:45:0:0:0\n");
    test_write("sizes.csv", "Pool,Size\r\nsouth,80\r\nnorth,40\r\n");
    for (int form = 0; form < 2; form++) {
        const spoor_panel *panels =
            test_input("@a.sync --pool-size %s", form ? "40,80" : "@sizes.csv")->contigs->panels;
        assert_string_equal(panels[1].name, "south");
        assert_int_equal(panels[0].num_haplotypes, 40);
        assert_int_equal(panels[1].num_haplotypes, 80);
    }
    test_write("b.sync", "1\t10\tA\t30:0:10:0:0:0\t5:0:45:0:0:0\n");
    const char *tables[] = {"pool2,80\npool1,40\n", "pool,size\nPool2,80\nPool1,40\n",
                            "2,80\n1,40\n", "pool0,40\npool1,80\n",
                            "pool,size\nnorth,40\nsouth,80\n"};
    for (size_t table = 0; table < SPOOR_COUNT(tables); table++) {
        test_write("b.csv", tables[table]);
        const spoor_panel *panels = test_input("@b.sync --pool-size @b.csv")->contigs->panels;
        assert_int_equal(panels[0].num_haplotypes, 40);
        assert_int_equal(panels[1].num_haplotypes, 80);
    }
    test_write("pops.csv", "pool2,south\npool1,north\n");
    assert_int_equal(test_input("@b.sync --pool-size 40,80 --pops @pops.csv --pop south")
                         ->contigs->panels->num_haplotypes,
                     80);
    test_write("short.csv", "north,40\n");
    assert_unreadable("@a.sync", "--pool-size");
    assert_unreadable("@a.sync --pool-size @short.csv", "gives pool 'south' no size");
    assert_unreadable("@a.sync --pool-size 40,40,40", "3 sizes, and the input 2 pools");
    assert_unreadable("@a.sync --pool-size 1", "2 or more haplotypes");
}

static void test_bad_records_are_named_by_line(void **state)
{
    (void) state;
    test_write("a.sync", "1\t10\tA\t3:0:1:0:0:0\n1\t11\tA\t3:0:1:0\n");
    assert_unreadable("@a.sync --pool-size 10", "a.sync:2: pool 1");
    test_write("b.sync", "1\t10\tA\t3:0:1:0:0:0\n1\t11\tA\t3:0:1:0:0:0\t3:0:1:0:0:0\n");
    assert_unreadable("@b.sync --pool-size 10", "b.sync:2:");
    test_write("a.beagle", "marker allele1 allele2 a a a\n1_5 0 1 1 0 0\n1_6 0 1 1 x 0\n");
    assert_unreadable("@a.beagle", "a.beagle:3:");
    test_write("b.beagle", "marker allele1 allele2 a a a\nrs12 0 1 1 0 0\n");
    assert_unreadable("@b.beagle", "rs12");
    test_write_vcf("a.vcf", "", "a b", "1 10 . A C . . . GT 0/1 0/0\n");
    assert_unreadable("@a.vcf --data likelihoods", "PL");
    assert_unreadable("@a.vcf --pool-size 10", "AD");
}

static spoor_data data_of(test_sequencing how, const char *options)
{
    test_sequence(test_format("%s -r 1:1-200kb", test_data("partial.vcf.gz")), how, "reads.vcf");
    return test_input("@reads.vcf%s", options)->contigs->data;
}

static void test_shallow_reads_are_used_in_place_of_their_calls(void **state)
{
    (void) state;
    const spoor_data shallow = data_of((test_sequencing){2}, "");
    assert_int_equal(shallow.kind, SPOOR_LIKELIHOODS);
    assert_close(shallow.depth, 2, 0.1, 0);
    assert_close(shallow.error_rate, 0.003, 0.2, 0);
    assert_true(shallow.least_evidence == 0);
    assert_contains(test_input("@reads.vcf")->notes, "likelihoods in place of calls");
    assert_refused(test_shell("spoor omega reads.vcf"), 1, "needs genotypes");
    assert_refused(test_shell("spoor train reads.vcf -o a.model"), 1, "has reads too shallow");
    assert_int_equal(data_of((test_sequencing){2}, " --data calls").kind, SPOOR_CALLS);
    assert_int_equal(data_of((test_sequencing){15}, "").kind, SPOOR_CALLS);
    assert_int_equal(data_of((test_sequencing){2, .is_inbred = true}, "").kind, SPOOR_CALLS);
    assert_true(data_of((test_sequencing){2, .least_reads = 4}, "").least_evidence >= 24);
}

static void test_a_pipe_is_recognised_as_a_file_is(void **state)
{
    (void) state;
    assert_string_equal(test_shell("gzip -dc $DATA/reads/split.2x.vcf.gz | spoor sfs -").out,
                        test_shell("spoor sfs $DATA/reads/split.2x.vcf.gz").out);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_form_of_likelihoods_gives_the_same_cells),
        cmocka_unit_test(test_local_alleles_are_read_through_laa),
        cmocka_unit_test(test_an_allele_without_likelihoods_is_not_ruled_out_by_few_reads),
        cmocka_unit_test(test_calls_are_dropped_only_if_no_allele_has_reads),
        cmocka_unit_test(test_the_ancestral_allele_comes_first),
        cmocka_unit_test(test_every_form_of_pools_gives_the_same_cells),
        cmocka_unit_test(test_pools_get_their_sizes_by_order_or_name),
        cmocka_unit_test(test_bad_records_are_named_by_line),
        cmocka_unit_test(test_shallow_reads_are_used_in_place_of_their_calls),
        cmocka_unit_test(test_a_pipe_is_recognised_as_a_file_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
