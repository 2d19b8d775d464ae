/* `spoor plot` on a method's table. check_report.py covers the figures of a scan. */
#include <string.h>

#include "support/command.h"

static const char table[] = "chrom\tstart\tend\tpopulation\tsegsites\tpi\ttajima_d\n"
                            "chr1\t1\t1000\tCEU\t5\t0.001\t-1\n"
                            "chr1\t1001\t2000\tCEU\t7\t0.002\tNA\n"
                            "chr1\t1\t1000\tYRI\t9\t0.003\t0.5\n"
                            "chr2\t1\t1000\tCEU\t2\t0.001\t1\n";

static const char *plot(const char *content, const char *options)
{
    test_write("table.tsv", content);
    const test_outcome outcome = test_shell("spoor plot table.tsv -o out.svg %s", options);
    assert_string_equal(outcome.err, "");
    return test_read(test_scratch("out.svg"));
}

static void the_signals_are_drawn_unless_columns_are_named(void **state)
{
    (void) state;
    const char *usual = plot(table, "");
    assert_contains(usual, ">Tajima's D<");
    assert_contains(usual, ">YRI<");
    assert_contains(usual, ">chr2<");
    assert_null(strstr(usual, "segsites"));

    const char *chosen = plot(table, "--column segsites --pop CEU -r chr1:1-1,500 --width 89");
    assert_contains(chosen, ">segsites<");
    assert_contains(chosen, ">Position on chr1 (kb)<");
    assert_contains(chosen, "width=\"252.3pt\"");
    assert_null(strstr(chosen, "YRI"));
}

static void evidence_is_drawn_before_the_last_column(void **state)
{
    (void) state;
    const char *svg = plot("chrom\tpos\tlog_lr\ts_high\n1\t10\t2\t0.1\n1\t20\t3\t0.2\n", "");
    assert_contains(svg, ">ln likelihood ratio<");
    assert_null(strstr(svg, "s_high"));
}

static void a_table_without_positions_is_drawn_against_a_column(void **state)
{
    (void) state;
    const char *svg = plot("count,sites\r\n1,40\r\n2,20\r\n", "");
    assert_contains(svg, ">count<");
    assert_contains(svg, ">sites<");
    assert_contains(plot("gene\tdn\tds\nadh\t1\t2\n", "--x dn"), ">dn<");
    assert_refused(test_shell("spoor plot table.tsv -o out.svg"), 2, "--x");
}

static void the_same_table_gives_the_same_bytes(void **state)
{
    (void) state;
    test_write("table.tsv", table);
    assert_int_equal(test_shell("spoor plot table.tsv -o a.pdf && spoor plot table.tsv -o b.pdf && "
                                "cmp a.pdf b.pdf && ! grep -q Date a.pdf && grep -q ^%%PDF a.pdf")
                         .status,
                     0);
}

static void mistakes_are_named(void **state)
{
    (void) state;
    static const struct {
        const char *arguments;
        int status;
        const char *message;
    } cases[] = {
        {"table.tsv", 2, ".png, .svg or .pdf"},
        {"table.tsv -o none.jpg", 2, "not none.jpg"},
        {"-o none.svg", 2, "one scan directory or table"},
        {"table.tsv -o none.html", 2, "are for scans"},
        {"table.tsv -o none.svg --column tajimad", 2, "did you mean 'tajima_d'"},
        {"table.tsv -o none.svg --column chrom", 2, "no column of numbers 'chrom'"},
        {"table.tsv -o none.svg --pop Finns", 2, "there are CEU, YRI"},
        {"table.tsv -o none.svg -r scaffold9", 2, "no contig 'scaffold9'"},
        {"table.tsv -o none.svg -r chr1:5000-6000", 2, "run from 1 to 2000"},
        {"header.tsv -o none.svg", 1, "no numbers to draw"},
        {"comma.tsv -o none.svg", 1, "comma.tsv:2: clr is '1,500'"},
        {"absent.tsv -o none.svg", 1, "absent.tsv"},
        {"table.tsv -o absent/none.svg", 1, "absent/none.svg"},
    };
    test_write("table.tsv", table);
    test_write("comma.tsv", "chrom\tpos\tclr\n1\t9\t1,500\n");
    test_write("header.tsv", "chrom\tpos\tclr\n");
    for (size_t index = 0; index < SPOOR_COUNT(cases); index++) {
        assert_refused(test_shell("spoor plot %s", cases[index].arguments), cases[index].status,
                       cases[index].message);
        assert_false(test_exists(test_scratch("none.svg")));
    }
}

static void a_spectrum_is_drawn_by_population_without_its_fixed_sites(void **state)
{
    (void) state;
    const char *svg = plot("k,unfolded,folded,population\n0,NA,90000,A\n1,NA,8,A\n2,NA,NA,A\n"
                           "0,NA,90000,B\n1,NA,4,B\n2,NA,NA,B\n",
                           "");
    assert_contains(svg, ">Sites, folded<");
    assert_contains(svg, ">B<");
    assert_null(strstr(svg, "unfolded"));
    assert_null(strstr(svg, ",000<"));
}

static void both_alleles_decay_in_one_chart(void **state)
{
    (void) state;
    const char *svg = plot("chrom,pos,ehh1,ehh0,ehh\n2,10,1,1,0.5\n2,90,0.9,0.1,0.4\n", "");
    assert_contains(svg, ">EHH<");
    assert_contains(svg, ">Other allele<");
}

static void a_slice_of_a_chromosome_fills_the_figure(void **state)
{
    (void) state;
    const char *slice = "2,5001,6000,0.1\n2,6001,7000,NA\n2,7001,8000,0.3\n";
    const char *alone = plot(test_format("chrom,start,end,pi\n%s", slice), "");
    const char *padded = test_format("chrom,start,end,pi\n2,1,5000,NA\n%s2,8001,90000,NA\n", slice);
    assert_contains(alone, ">7.5<");
    assert_contains(plot(padded, ""), ">7.5<");
    assert_contains(plot(padded, "-r 2:1-90000"), ">80<");
}

static void a_long_name_loses_its_middle(void **state)
{
    (void) state;
    assert_contains(plot("chrom,pos,clr\na,1,1\na,90,1\nscaffold_12é_arrow_pilon_polished_7,1,2\n"
                         "scaffold_12é_arrow_pilon_polished_7,90,2\n",
                         ""),
                    ">scaffold_12…lished_7<");
}

static size_t count_of(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)) != NULL; text++) {
        count++;
    }
    return count;
}

static void tracts_sorted_by_haplotype_have_each_contig_once(void **state)
{
    (void) state;
    const char *header = "chrom\tstart\tend\thaplotype\tcopy\tfreq\n";
    const char *rows[] = {"one\t1000\t90000\ta\t1\t0.1\n", "one\t500000\t600000\tb\t1\t0.2\n",
                          "two\t2000\t80000\ta\t1\t0.3\n", "two\t300000\t700000\tb\t1\t0.4\n"};
    const char *by_haplotype =
        plot(test_format("%s%s%s%s%s", header, rows[0], rows[2], rows[1], rows[3]), "");
    assert_int_equal(count_of(by_haplotype, ">one<"), 1);
    assert_int_equal(count_of(by_haplotype, ">two<"), 1);
    assert_string_equal(
        by_haplotype,
        plot(test_format("%s%s%s%s%s", header, rows[0], rows[1], rows[2], rows[3]), ""));
    assert_contains(plot(header, ""), "No tract was called");
}

static void a_scans_figures_explain_their_marks(void **state)
{
    (void) state;
    const char *command = "spoor plot $DATA/stored-1/scan -o out.svg";
    assert_contains(test_shell("%s && cat out.svg", command).out, ">Top region, by rank<");
    assert_contains(test_shell("%s --rank 1 && cat out.svg", command).out,
                    ">Median of all windows<");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_signals_are_drawn_unless_columns_are_named),
        cmocka_unit_test(evidence_is_drawn_before_the_last_column),
        cmocka_unit_test(a_table_without_positions_is_drawn_against_a_column),
        cmocka_unit_test(the_same_table_gives_the_same_bytes),
        cmocka_unit_test(mistakes_are_named),
        cmocka_unit_test(a_spectrum_is_drawn_by_population_without_its_fixed_sites),
        cmocka_unit_test(both_alleles_decay_in_one_chart),
        cmocka_unit_test(a_slice_of_a_chromosome_fills_the_figure),
        cmocka_unit_test(a_long_name_loses_its_middle),
        cmocka_unit_test(tracts_sorted_by_haplotype_have_each_contig_once),
        cmocka_unit_test(a_scans_figures_explain_their_marks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
