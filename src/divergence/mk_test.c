#include "divergence/mk_test.h"

#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"
#include "base/statistics.h"
#include <gsl/gsl_cdf.h>

enum {
    GENE,
    CODONS,
    DN,
    DS,
    PN,
    PS,
    DN_CORRECTED,
    DS_CORRECTED,
    DS_PER_SITE,
    NI,
    ALPHA,
    DOS,
    P_VALUE,
    Q_VALUE
};

const spoor_column spoor_mk_columns[] = {
    {"gene", SPOOR_TEXT, "Its name; from a VCF, chrom, start, end and id come first"},
    {"codons", SPOOR_INTEGER, "Codons compared"},
    {"dn", SPOOR_REAL, "Nonsynonymous fixed differences", 12},
    {"ds", SPOOR_REAL, "Synonymous fixed differences", 12},
    {"pn", SPOOR_REAL, "Nonsynonymous polymorphisms", 12},
    {"ps", SPOOR_REAL, "Synonymous polymorphisms", 12},
    {"dn_corrected", SPOOR_REAL, "dn corrected for multiple hits, as the statistics take it"},
    {"ds_corrected", SPOOR_REAL, "The same for ds"},
    {"ds_per_site", SPOOR_REAL, "dS: synonymous substitutions per synonymous site"},
    {"ni", SPOOR_REAL, "Neutrality index, (pn/ps) / (dn/ds)"},
    {"alpha", SPOOR_REAL, "Adaptive share of nonsynonymous substitutions, 1 - ni"},
    {"dos", SPOOR_REAL, "Direction of selection, dn/(dn+ds) - pn/(pn+ps)"},
    {"p_value", SPOOR_REAL, "Fisher's exact test, two-sided"},
    {"q_value", SPOOR_REAL, "Benjamini and Hochberg's false discovery rate"},
    {"note", SPOOR_TEXT, "Why a gene has no result, or a doubtful one"},
    {0},
};

/* Walk from the table a b / c d with `a` rising, while any probability is left. Probabilities
 * are relative to the first table's, and sums[1] takes those above it. */
static void walk_tables(double a, double b, double c, double d, double sums[2])
{
    double probability = 1;
    while (b > 0 && c > 0 && probability > 1e-20 && probability < INFINITY) {
        probability *= b-- * c-- / (++a * ++d);
        sums[probability > 1 + 1e-7] += probability;
    }
}

/* The two-sided p-value of Fisher's exact test, on the nearest whole numbers. */
static double fisher_p_value(const spoor_mk_counts *counts)
{
    const double ds = round(counts->fixed[0]);
    const double dn = round(counts->fixed[1]);
    const double ps = round(counts->polymorphic[0]);
    const double pn = round(counts->polymorphic[1]);
    double sums[2] = {1, 0};
    walk_tables(dn, ds, pn, ps, sums);
    walk_tables(ds, dn, ps, pn, sums);
    return sums[0] / (sums[0] + sums[1]);
}

static double ratio(double numerator, double denominator)
{
    return denominator > 0 ? numerator / denominator : NAN;
}

int spoor_mk_fill_q_values(spoor_table *genes, spoor_error *error)
{
    for (size_t gene = 0; gene < genes->num_rows; gene++) {
        spoor_cell *row = spoor_table_row(genes, gene);
        row[Q_VALUE] = row[P_VALUE];
    }
    return genes->num_rows == 0 || spoor_q_values_unsorted(&genes->cells[Q_VALUE].real,
                                                           genes->num_rows, genes->num_columns)
               ? SPOOR_OK
               : spoor_no_memory(error);
}

/* G and its p-value, and both again with Williams's correction. */
static void fill_g_test(const spoor_mk_counts *counts, spoor_cell cells[4])
{
    const double table[4] = {counts->fixed[0], counts->fixed[1], counts->polymorphic[0],
                             counts->polymorphic[1]};
    const double rows[2] = {table[0] + table[1], table[2] + table[3]};
    const double columns[2] = {table[0] + table[2], table[1] + table[3]};
    if (rows[0] * rows[1] * columns[0] * columns[1] == 0) {
        return;
    }
    const double total = rows[0] + rows[1];
    double g = 0;
    for (int cell = 0; cell < 4; cell++) {
        const double seen = table[cell];
        g += seen > 0 ? 2 * seen * log(seen * total / (rows[cell / 2] * columns[cell % 2])) : 0;
    }
    cells[0].real = fmax(g, 0);
    cells[2].real =
        cells[0].real / (1 + (total / rows[0] + total / rows[1] - 1) *
                                 (total / columns[0] + total / columns[1] - 1) / (6 * total));
    cells[1].real = gsl_cdf_chisq_Q(cells[0].real, 1);
    cells[3].real = gsl_cdf_chisq_Q(cells[2].real, 1);
}

int spoor_mk_add_g_columns(spoor_table *genes)
{
    static const char *const names[] = {"g", "g_p_value", "g_williams", "g_williams_p_value"};
    const int first = (int) genes->num_columns;
    for (size_t index = 0; index < SPOOR_COUNT(names); index++) {
        if (spoor_table_add_column(genes, (spoor_column){names[index]}) < 0) {
            return -1;
        }
    }
    return first;
}

void spoor_mk_test(const spoor_mk_counts *counts, const spoor_mk_divergence *divergence,
                   spoor_cell *row, spoor_cell *g_test)
{
    const double ps = row[PS].real = counts->polymorphic[0];
    const double pn = row[PN].real = counts->polymorphic[1];
    const double ds = row[DS_CORRECTED].real = divergence->substitutions[0];
    const double dn = row[DN_CORRECTED].real = divergence->substitutions[1];
    row[CODONS].integer = counts->codons < 0 ? SPOOR_NA_INTEGER : counts->codons;
    row[DS].real = counts->fixed[0];
    row[DN].real = counts->fixed[1];
    row[DS_PER_SITE].real = isinf(divergence->ds_per_site) ? NAN : divergence->ds_per_site;
    if (isnan(dn + ds)) {
        return;
    }
    row[NI].real = ratio(pn * ds, ps * dn);
    row[ALPHA].real = 1 - row[NI].real;
    row[DOS].real = ratio(dn, dn + ds) - ratio(pn, pn + ps);
    spoor_mk_counts tested = *counts;
    spoor_equivalent_counts(divergence, tested.fixed);
    row[P_VALUE].real = fisher_p_value(&tested);
    if (g_test != NULL) {
        fill_g_test(&tested, g_test);
    }
}
