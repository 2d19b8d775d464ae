/* `clues --dates` must give what it gives from today's samples and a file of the ancient ones. */
#include "support/command.h"

#define CLUES "spoor clues --ne 1e4 --cutoff 300 --simulations 0 --draws 2 --ancestral ref "

/* Sixty samples of ages 4 to 240 join those of today. At one site only the younger ones carry the
 * allele. Even ones are one read; odd ones are diploid. */
static void join_ancient_samples(const char *format, const char *cell)
{
    assert_int_equal(
        test_shell("zcat $DATA/partial.vcf.gz | awk '/^#/ || ++n <= 400' >today.vcf;"
                   "awk 'BEGIN {OFS = \"\\t\"; srand(1); print \"id,years_bp\" >\"dates.csv\"}"
                   " /^##/ {print; next}"
                   " /^#/ {for (i = 1; i <= 60; i++) {$0 = $0 \"\\told\" i;"
                   "   print \"old\" i \",\" 100 * i >\"dates.csv\"}; print; next}"
                   " {p = gsub(/1\\|/, \"1|\") / (NF - 9); $9 = \"%s\"; chosen = !site && p > 0.4 "
                   "&& p < 0.7;"
                   "  if (chosen) {site = $2; print site >\"site\"}"
                   "  for (i = 1; i <= 60; i++) {a = rand() < p; b = i %% 2 ? rand() < p : a;"
                   "   if (chosen) {a = i < 25 && i %% 3; b = i %% 2 ? i < 9 : a};"
                   "   $0 = $0 \"\\t\" %s}; print}' today.vcf >all.vcf",
                   format, cell)
            .status,
        0);
}

static void assert_same_estimate(const char *rows)
{
    const spoor_table *dated =
        test_table(CLUES "all.vcf --site $(cat site) --dates dates.csv --generation-time 25");
    const spoor_table *filed = test_table(
        "awk -v site=$(cat site) '$2 == site {for (i = 1; i <= 60; i++) {c = $(NF - 60 + i); %s}}'"
        " all.vcf; touch one two;" CLUES "today.vcf --site $(cat site) --ancient two "
        "$(test -s one && echo --ancient one); rm one two",
        rows);
    const spoor_table *alone = test_table(CLUES "today.vcf --site $(cat site)");
    static const char *const columns[] = {"freq", "log_lr", "s", "s_low", "s_high"};
    for (size_t column = 0; column < SPOOR_COUNT(columns); column++) {
        assert_close(test_number(dated, 0, columns[column]), test_number(filed, 0, columns[column]),
                     1e-3, 1e-5);
    }
    assert_true(test_number(dated, 0, "log_lr") > test_number(alone, 0, "log_lr") + 2);
}

static void calls_count_as_one_allele_or_two(void **state)
{
    (void) state;
    join_ancient_samples("GT", "a \"/\" b");
    assert_same_estimate("d = substr(c, 1, 1) + substr(c, 3, 1);"
                         "if (i % 2) print 4 * i, d == 0, d == 1, (d == 2) >\"two\";"
                         "else print 4 * i, d == 0, (d == 2) >\"one\"");
    assert_refused(test_shell("sed -i 's/^old7,.*/old7,NA/' dates.csv;" CLUES
                              "all.vcf --dates dates.csv --generation-time 25"),
                   1, "old7");
}

static void likelihoods_are_taken_beside_phased_calls(void **state)
{
    (void) state;
    join_ancient_samples("GT:PL", "(a ? \"1/1:20,10,0\" : \"0/0:0,10,20\")");
    assert_same_estimate("a = c ~ /^1/;"
                         "print 4 * i, log(a ? 0.01 : 1), log(0.1), log(a ? 1 : 0.01) >\"two\"");
}

static void ancient_samples_alone_agree_with_series(void **state)
{
    (void) state;
    const char *command =
        "spoor clues $DATA/series/ancient.vcf.gz --dates ages.tsv --ne 5000 --cutoff 110";
    test_shell("awk '{print $1, (NR == 1 ? \"generations_ago\" : 101 - $2)}' "
               "$DATA/series/ancient.samples.tsv >ages.tsv");
    const spoor_table *found = test_table("%s --site 3000 --ancestral ref", command);
    assert_close(test_number(found, 0, "pos"), 3000, 0, 0);
    assert_close(test_number(found, 0, "s"), 0.0546, 0, 0.004);
    assert_close(2 * test_number(found, 0, "log_lr"), 22.4, 0, 2);
    assert_refused(test_shell("%s --ancestral ref", command), 2, "--site");
    assert_refused(test_shell("%s --site 3000", command), 1, "--ancestral");

    const spoor_table *listed = test_table(
        "printf '1 88000\\n1 7\\n1 3000\\n' >at.txt; %s --at at.txt --ancestral ref", command);
    const spoor_table *other = test_table("%s --site 88000 --ancestral ref", command);
    assert_int_equal(listed->num_rows, 3);
    assert_true(test_number(listed, 0, "s") == test_number(found, 0, "s"));
    assert_true(test_number(listed, 1, "s") == test_number(other, 0, "s"));
    assert_string_equal(test_text(listed, 2, "status"), "absent");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(calls_count_as_one_allele_or_two),
        cmocka_unit_test(likelihoods_are_taken_beside_phased_calls),
        cmocka_unit_test(ancient_samples_alone_agree_with_series),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
