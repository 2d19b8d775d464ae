#include "divergence/mk_test.h"

#include <stdlib.h>

#include <gsl/gsl_cdf.h>

#include "base/numeric.h"
#include "base/order.h"
#include "base/statistics.h"

enum {
    NUM_RESAMPLES = 1000
};

enum {
    GENE,
    CODONS,
    DN,
    DS,
    PN,
    PS,
    NI,
    ALPHA,
    DOS,
    P_VALUE,
    Q_VALUE
};

const spoor_column spoor_mk_columns[] = {
    {"gene", SPOOR_TEXT, "Its name; from a VCF, chrom, start, end and id come first"},
    {"codons", SPOOR_INTEGER, "Codons compared"},
    {"dn", SPOOR_INTEGER, "Nonsynonymous fixed differences"},
    {"ds", SPOOR_INTEGER, "Synonymous fixed differences"},
    {"pn", SPOOR_INTEGER, "Nonsynonymous polymorphisms"},
    {"ps", SPOOR_INTEGER, "Synonymous polymorphisms"},
    {"ni", SPOOR_REAL, "Neutrality index, (pn/ps) / (dn/ds)"},
    {"alpha", SPOOR_REAL, "Adaptive share of nonsynonymous substitutions, 1 - ni"},
    {"dos", SPOOR_REAL, "Direction of selection, dn/(dn+ds) - pn/(pn+ps)"},
    {"p_value", SPOOR_REAL, "Fisher's exact test, two-sided"},
    {"q_value", SPOOR_REAL, "Benjamini and Hochberg's false discovery rate"},
    {"note", SPOOR_TEXT, "Why a gene has no result, or what was skipped in it"},
    {0},
};

const spoor_column spoor_mk_summary_columns[] = {
    {"genes", SPOOR_INTEGER},
    {"dn", SPOOR_INTEGER},
    {"ds", SPOOR_INTEGER},
    {"pn", SPOOR_INTEGER},
    {"ps", SPOOR_INTEGER},
    {"ni_tg"},
    {"alpha"},
    {"alpha_low"},
    {"alpha_high"},
    {"alpha_pooled"},
    {"model", SPOOR_TEXT},
    {"a"},
    {"b"},
    {"c"},
    {"alpha_asymptotic"},
    {"asymptotic_low"},
    {"asymptotic_high"},
    {0},
};

void spoor_mk_set_counts(spoor_cell *row, const spoor_mk_counts *counts)
{
    row[CODONS].integer = counts->codons < 0 ? SPOOR_NA_INTEGER : counts->codons;
    row[DN].integer = counts->fixed[1];
    row[DS].integer = counts->fixed[0];
    row[PN].integer = counts->polymorphic[1];
    row[PS].integer = counts->polymorphic[0];
}

/* False if the gene has none. */
static bool get_counts(const spoor_table *genes, size_t gene, spoor_mk_counts *counts_out)
{
    const spoor_cell *row = spoor_table_row(genes, gene);
    *counts_out =
        (spoor_mk_counts){{row[DS].integer, row[DN].integer}, {row[PS].integer, row[PN].integer}};
    return row[DN].integer != SPOOR_NA_INTEGER;
}

spoor_mk_counts spoor_mk_total(const spoor_table *genes)
{
    spoor_mk_counts total = {0};
    for (size_t gene = 0; gene < genes->num_rows; gene++) {
        spoor_mk_counts counts;
        for (int kind = 0; kind < 2 && get_counts(genes, gene, &counts); kind++) {
            total.fixed[kind] += counts.fixed[kind];
            total.polymorphic[kind] += counts.polymorphic[kind];
        }
    }
    return total;
}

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

/* The two-sided p-value of Fisher's exact test. */
static double fisher_p_value(const spoor_mk_counts *counts)
{
    const double ds = (double) counts->fixed[0];
    const double dn = (double) counts->fixed[1];
    const double ps = (double) counts->polymorphic[0];
    const double pn = (double) counts->polymorphic[1];
    double sums[2] = {1, 0};
    walk_tables(dn, ds, pn, ps, sums);
    walk_tables(ds, dn, ps, pn, sums);
    return sums[0] / (sums[0] + sums[1]);
}

static double ratio(double numerator, double denominator)
{
    return denominator > 0 ? numerator / denominator : NAN;
}

int spoor_mk_test(spoor_table *genes, spoor_error *error)
{
    spoor_keyed_row *tested = calloc(2 * genes->num_rows + 1, sizeof(*tested));
    if (tested == NULL) {
        return spoor_no_memory(error);
    }
    size_t num_tested = 0;
    for (size_t gene = 0; gene < genes->num_rows; gene++) {
        spoor_mk_counts counts;
        if (get_counts(genes, gene, &counts)) {
            spoor_cell *row = spoor_table_row(genes, gene);
            const double ds = (double) counts.fixed[0];
            const double dn = (double) counts.fixed[1];
            const double ps = (double) counts.polymorphic[0];
            const double pn = (double) counts.polymorphic[1];
            row[NI].real = ratio(pn * ds, ps * dn);
            row[ALPHA].real = 1 - row[NI].real;
            row[DOS].real = ratio(dn, dn + ds) - ratio(pn, pn + ps);
            row[P_VALUE].real = fisher_p_value(&counts);
            tested[num_tested++] =
                (spoor_keyed_row){spoor_real_key(row[P_VALUE].real), (int32_t) gene};
        }
    }
    spoor_order_rows(tested, tested + num_tested, num_tested);
    double q_value = 1;
    for (size_t rank = num_tested; rank > 0; rank--) {
        spoor_cell *row = spoor_table_row(genes, tested[rank - 1].row);
        q_value = fmin(q_value, row[P_VALUE].real * (double) num_tested / (double) rank);
        row[Q_VALUE].real = q_value;
    }
    free(tested);
    return SPOOR_OK;
}

/* G and its p-value, and both again with Williams's correction. */
static void fill_g_test(const spoor_mk_counts *counts, spoor_cell cells[4])
{
    const double table[4] = {(double) counts->fixed[0], (double) counts->fixed[1],
                             (double) counts->polymorphic[0], (double) counts->polymorphic[1]};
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

int spoor_mk_add_g_test(spoor_table *genes, spoor_error *error)
{
    static const char *const names[] = {"g", "g_p_value", "g_williams", "g_williams_p_value"};
    const size_t first = genes->num_columns;
    for (size_t index = 0; index < SPOOR_COUNT(names); index++) {
        if (spoor_table_add_column(genes, (spoor_column){names[index]}) < 0) {
            return spoor_no_memory(error);
        }
    }
    for (size_t gene = 0; gene < genes->num_rows; gene++) {
        spoor_mk_counts counts;
        if (get_counts(genes, gene, &counts)) {
            fill_g_test(&counts, spoor_table_row(genes, gene) + first);
        }
    }
    return SPOOR_OK;
}

/* A gene's share of the numerator and denominator of Tarone and Greenland's neutrality index. */
typedef struct {
    double above, below;
} index_terms;

/* With `random`, over genes drawn with replacement. */
static double joint_index(const index_terms *terms, size_t count, spoor_random *random)
{
    index_terms sum = {0};
    for (size_t index = 0; index < count; index++) {
        const index_terms *gene = &terms[random ? spoor_random_below(random, count) : index];
        sum.above += gene->above;
        sum.below += gene->below;
    }
    return ratio(sum.above, sum.below);
}

int spoor_mk_summarise(const spoor_table *genes, const spoor_asymptotic *fit, spoor_random *random,
                       spoor_table *summary, spoor_error *error)
{
    spoor_cell *row = spoor_table_add_rows(summary, 1);
    index_terms *terms = row == NULL ? NULL : calloc(genes->num_rows + 1, sizeof(*terms));
    if (terms == NULL) {
        return spoor_no_memory(error);
    }
    size_t count = 0;
    for (size_t gene = 0; gene < genes->num_rows; gene++) {
        spoor_mk_counts own;
        if (get_counts(genes, gene, &own)) {
            const double synonymous = fmax((double) (own.polymorphic[0] + own.fixed[0]), 1);
            terms[count++] =
                (index_terms){(double) (own.fixed[0] * own.polymorphic[1]) / synonymous,
                              (double) (own.polymorphic[0] * own.fixed[1]) / synonymous};
        }
    }
    double alphas[NUM_RESAMPLES];
    size_t num_alphas = 0;
    for (int draw = 0; count > 1 && draw < NUM_RESAMPLES; draw++) {
        alphas[num_alphas] = 1 - joint_index(terms, count, random);
        num_alphas += !isnan(alphas[num_alphas]);
    }
    spoor_sort_reals(alphas, num_alphas);
    const double index = joint_index(terms, count, NULL);
    free(terms);
    const spoor_mk_counts total = spoor_mk_total(genes);
    const spoor_cell cells[] = {
        {.integer = (int64_t) count},
        {.integer = total.fixed[1]},
        {.integer = total.fixed[0]},
        {.integer = total.polymorphic[1]},
        {.integer = total.polymorphic[0]},
        {index},
        {1 - index},
        {spoor_quantile(alphas, num_alphas, 0.025)},
        {spoor_quantile(alphas, num_alphas, 0.975)},
        {fit->pooled},
        {.text = isnan(fit->a)   ? NULL
                 : isnan(fit->c) ? "linear"
                                 : "exponential"},
        {fit->a},
        {fit->b},
        {fit->c},
        {fit->asymptote},
        {fit->low},
        {fit->high},
    };
    memcpy(row, cells, sizeof(cells));
    return SPOOR_OK;
}
