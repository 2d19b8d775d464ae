#include "divergence/rates/element_test.h"

#include "base/statistics.h"
#include "divergence/rates/element_fit.h"

const spoor_column spoor_element_columns[] = {
    {"chrom", SPOOR_TEXT, "Contig of the reference"},
    {"start", SPOOR_INTEGER, "The element's first base"},
    {"end", SPOOR_INTEGER, "Its last"},
    {"name", SPOOR_TEXT, "Its name"},
    {"columns", SPOOR_INTEGER, "Its columns in which two species have a base"},
    {"log_lr", SPOOR_REAL,
     "For a faster --branch, as phyloP has it; without --branch, for another rate than the "
     "neutral"},
    {"p_value", SPOOR_REAL, "Of excess_log_lr; without --branch, of log_lr"},
    {"q_value", SPOOR_REAL, "The false discovery rate"},
    {"reading", SPOOR_TEXT, "accelerated, relaxed, gbgc, conserved or neutral"},
    {"scale", SPOOR_REAL, "The rate of the whole tree, over the neutral rate"},
    {"scale_log_lr", SPOOR_REAL, "Against a scale of 1"},
    {"relative_rate", SPOOR_REAL, "The branch's rate over that of the rest of the tree"},
    {"branch_rate", SPOOR_REAL, "The branch's rate over the neutral rate"},
    {"faster_log_lr", SPOOR_REAL, "For a branch that is faster than neutral too"},
    {"excess_log_lr", SPOOR_REAL, "For a faster branch, with gene conversion allowed for"},
    {"gc_bias", SPOOR_REAL, "B, the strength of GC-biased gene conversion that fits best alone"},
    {"gbgc_log_lr", SPOOR_REAL, "For that conversion"},
    {"substitutions", SPOOR_REAL, "Expected on the branch, given the alignment", 4},
    {"to_gc", SPOOR_REAL, "Those from A or T to G or C", 4},
    {"from_gc", SPOOR_REAL, "Those the other way", 4},
    {0},
};

/* The log likelihood ratio at which a one-sided p is 0.05. */
#define NOTABLE 1.3528
#define NO_RATE 1e-6

/* What is smaller is rounding, and would halve a p-value of 1. */
static double gain(spoor_element_rates better, spoor_element_rates null)
{
    const double difference = better.log_likelihood - null.log_likelihood;
    return difference > 1e-6 ? difference : 0;
}

static spoor_element_rates likelier(spoor_element_rates one, spoor_element_rates other)
{
    return one.log_likelihood >= other.log_likelihood ? one : other;
}

/* The maximum where the branch is no slower than the rest. */
static spoor_element_rates speed_up(spoor_element_fit *fit, spoor_element_rates start,
                                    unsigned freedom)
{
    const spoor_element_rates best =
        spoor_element_maximise(fit, start, freedom | SPOOR_FITS_BRANCH);
    return best.of[SPOOR_BRANCH_RATE] >= best.of[SPOOR_SCALE] ? best : start;
}

static spoor_element_rates fit_faster(spoor_element_fit *fit, spoor_element_rates even)
{
    return spoor_element_favours_more(fit, even, SPOOR_BRANCH_RATE)
               ? speed_up(fit, even, SPOOR_FITS_SCALE)
               : even;
}

static void test_conversion(spoor_element_fit *fit, spoor_element_rates even,
                            spoor_element_rates faster, spoor_element_row *row)
{
    const unsigned with_bias = SPOOR_FITS_SCALE | SPOOR_FITS_BIAS;
    const spoor_element_rates biased =
        spoor_element_favours_more(fit, even, SPOOR_GC_BIAS)
            ? spoor_element_maximise(fit, even, with_bias | SPOOR_TIES_BRANCH)
            : even;
    spoor_element_rates both = likelier(faster, biased);
    if (spoor_element_favours_more(
            fit, both, both.of[SPOOR_GC_BIAS] > 0 ? SPOOR_BRANCH_RATE : SPOOR_GC_BIAS)) {
        both = speed_up(fit, both, with_bias);
    }
    row->excess_log_lr = gain(both, biased);
    row->gbgc_log_lr = gain(biased, even);
    row->gc_bias = biased.of[SPOOR_GC_BIAS];

    /* Conversion is allowed for here only if it shows, since it costs power on a short branch. */
    const bool has_bias = gain(both, faster) > NOTABLE;
    const spoor_element_rates best = has_bias ? both : faster;
    spoor_element_rates neutral = best;
    neutral.of[SPOOR_BRANCH_RATE] = 1;
    row->faster_log_lr =
        row->excess_log_lr == 0 || best.of[SPOOR_BRANCH_RATE] <= 1
            ? 0
            : gain(best,
                   spoor_element_maximise(fit, neutral, has_bias ? with_bias : SPOOR_FITS_SCALE));
    double counts[3];
    spoor_element_count_changes(fit, both, counts);
    row->substitutions = counts[0] + counts[1] + counts[2];
    row->to_gc = counts[2];
    row->from_gc = counts[0];
}

/* Under the neutral GC content, an element that has always been rich in GC would seem to have
 * become so on the lineage. So one that differs by two standard errors gets its own. */
static bool test_lineage(const spoor_tested_lineage *lineage, const spoor_columns *columns,
                         spoor_element_fit *fit, spoor_element_rates even, spoor_element_row *row,
                         spoor_arena *arena)
{
    spoor_element_rates faster = fit_faster(fit, even);
    row->log_lr = gain(faster, even);
    row->branch_rate = faster.of[SPOOR_BRANCH_RATE];
    row->relative_rate = row->log_lr > 0 && faster.of[SPOOR_SCALE] < NO_RATE
                             ? INFINITY
                             : row->branch_rate / faster.of[SPOOR_SCALE];
    double counts[4];
    spoor_columns_count_bases(columns, lineage->is_outside, counts);
    const double size = (double) row->columns;
    const double usual = lineage->model->frequencies[1] + lineage->model->frequencies[2];
    const double share = (counts[1] + counts[2]) / (counts[0] + counts[1] + counts[2] + counts[3]);
    spoor_phylogeny model;
    spoor_tested_lineage adapted;
    if (fabs(share - usual) > 2 * sqrt(usual * (1 - usual) / size)) {
        spoor_tested_lineage_with_gc(lineage, (size * share + usual) / (size + 1), &model,
                                     &adapted);
        if ((fit = spoor_element_fit_start(&adapted, columns, arena)) == NULL) {
            return false;
        }
        even = spoor_element_maximise(fit, even, SPOOR_FITS_SCALE | SPOOR_TIES_BRANCH);
        faster = fit_faster(fit, even);
    }
    test_conversion(fit, even, faster, row);
    return true;
}

static double two_sided(double log_lr)
{
    return erfc(sqrt(log_lr));
}

static double one_sided(double log_lr)
{
    return log_lr == 0 ? 1 : two_sided(log_lr) / 2;
}

int spoor_test_element(const spoor_tested_lineage *lineage, const spoor_columns *columns,
                       spoor_element_row *row, spoor_error *error)
{
    row->columns = (int64_t) spoor_columns_count_called(columns, NULL, 2);
    if (row->columns == 0) {
        return SPOOR_OK;
    }
    spoor_arena arena = {0};
    spoor_element_fit *fit = spoor_element_fit_start(lineage, columns, &arena);
    if (fit != NULL) {
        const spoor_element_rates neutral =
            spoor_element_maximise(fit, (spoor_element_rates){{1, 1, 0}}, 0);
        const spoor_element_rates even =
            spoor_element_maximise(fit, neutral, SPOOR_FITS_SCALE | SPOOR_TIES_BRANCH);
        row->scale = even.of[SPOOR_SCALE];
        row->scale_log_lr = gain(even, neutral);
        if (lineage->num_inside == 0) {
            row->log_lr = row->scale_log_lr;
            row->p_value = two_sided(row->log_lr);
        } else if (spoor_columns_count_called(columns, lineage->is_inside, 1) > 0 &&
                   spoor_columns_count_called(columns, lineage->is_outside, 2) > 0) {
            fit = test_lineage(lineage, columns, fit, even, row, &arena) ? fit : NULL;
            row->p_value = one_sided(row->excess_log_lr);
        }
    }
    spoor_arena_free(&arena);
    return fit != NULL ? SPOOR_OK : spoor_no_memory(error);
}

static const char *reading_of(const spoor_element_row *row, bool is_biased, bool is_scaled,
                              double fdr)
{
    if (row->q_value <= fdr && !isnan(row->excess_log_lr)) {
        return row->faster_log_lr > NOTABLE ? "accelerated" : "relaxed";
    }
    return is_biased                     ? "gbgc"
           : is_scaled && row->scale < 1 ? "conserved"
           : row->q_value <= fdr         ? "accelerated"
           : isnan(row->q_value)         ? NULL
                                         : "neutral";
}

int spoor_elements_conclude(spoor_table *table, double fdr, spoor_error *error)
{
    const size_t count = table->num_rows;
    spoor_arena arena = {0};
    double *tested = SPOOR_NEW(&arena, double, count), *bias = SPOOR_NEW(&arena, double, count);
    double *scale = SPOOR_NEW(&arena, double, count);
    int status = arena.failed ? spoor_no_memory(error) : SPOOR_OK;
    for (size_t index = 0; status == SPOOR_OK && index < count; index++) {
        const spoor_element_row *row = SPOOR_ROW(spoor_element_row, table, index);
        tested[index] = row->p_value;
        bias[index] = one_sided(row->gbgc_log_lr);
        scale[index] = two_sided(row->scale_log_lr);
    }
    if (status == SPOOR_OK &&
        !(spoor_q_values_unsorted(tested, count, 1) && spoor_q_values_unsorted(bias, count, 1) &&
          spoor_q_values_unsorted(scale, count, 1))) {
        status = spoor_no_memory(error);
    }
    for (size_t index = 0; status == SPOOR_OK && index < count; index++) {
        spoor_element_row *row = SPOOR_ROW(spoor_element_row, table, index);
        row->q_value = tested[index];
        row->reading = reading_of(row, bias[index] <= fdr, scale[index] <= fdr, fdr);
    }
    spoor_arena_free(&arena);
    return status;
}
