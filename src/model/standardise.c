#include "model/standardise.h"

#include "base/numeric.h"

typedef struct {
    int raw, z, frequency;
} score_columns;

static int find_columns(const spoor_standardisation *rule, const spoor_table *rows,
                        score_columns *columns_out, spoor_error *error)
{
    *columns_out = (score_columns){
        .raw = spoor_table_find(rows, rule->raw),
        .z = spoor_table_find(rows, rule->z),
        .frequency = rule->frequency == NULL ? -1 : spoor_table_find(rows, rule->frequency),
    };
    const char *absent = columns_out->raw < 0         ? rule->raw
                         : columns_out->z < 0         ? rule->z
                         : columns_out->frequency < 0 ? rule->frequency
                                                      : NULL;
    if (absent != NULL) {
        return spoor_fail(error, SPOOR_ERR_DATA, "the table has no column `%s`", absent);
    }
    return SPOOR_OK;
}

/* The bin of a row, or -1 if it has no score. Edges are multiples of a rounded width, so that a
 * frequency that lies on one falls where selscan puts it. */
static int bin_of(const spoor_score_bins *bins, score_columns columns, const spoor_cell *row)
{
    const double frequency = columns.frequency < 0 ? 0 : row[columns.frequency].real;
    if (!isfinite(row[columns.raw].real) || !(frequency >= 0 && frequency <= 1)) {
        return -1;
    }
    const double width = 1.0 / (double) bins->num_bins;
    int bin = (int) (frequency * (double) bins->num_bins);
    bin += (frequency >= (bin + 1) * width) - (frequency < bin * width);
    return SPOOR_MIN(bin, (int) bins->num_bins - 1);
}

void spoor_moments_merge(spoor_moments *moments, spoor_moments other)
{
    if (other.count > 0) {
        const double shift = other.mean - moments->mean;
        const double share = other.count / (moments->count + other.count);
        moments->squares += other.squares + shift * shift * moments->count * share;
        moments->mean += shift * share;
        moments->count += other.count;
    }
}

int spoor_score_bins_add(spoor_score_bins *bins, const spoor_standardisation *rule,
                         const spoor_table *rows, spoor_error *error)
{
    score_columns columns;
    const int status = find_columns(rule, rows, &columns, error);
    for (size_t index = 0; status == SPOOR_OK && index < rows->num_rows; index++) {
        const spoor_cell *row = spoor_table_row(rows, index);
        const int bin = bin_of(bins, columns, row);
        if (bin >= 0) {
            spoor_moments_merge(&bins->bins[bin], (spoor_moments){1, row[columns.raw].real, 0});
        }
    }
    return status;
}

void spoor_score_bins_pool(spoor_score_bins *bins, double least)
{
    double remaining = 0;
    for (size_t bin = 0; bin < bins->num_bins; bin++) {
        remaining += bins->bins[bin].count;
    }
    spoor_moments run = {0};
    for (size_t bin = 0, first = 0; bin < bins->num_bins; bin++) {
        spoor_moments_merge(&run, bins->bins[bin]);
        remaining -= bins->bins[bin].count;
        if ((run.count >= least && remaining >= least) || bin + 1 == bins->num_bins) {
            while (first <= bin) {
                bins->bins[first++] = run;
            }
            run = (spoor_moments){0};
        }
    }
}

int spoor_score_bins_apply(const spoor_score_bins *bins, const spoor_standardisation *rule,
                           spoor_table *rows, spoor_error *error)
{
    double deviation[SPOOR_MOST_BINS];
    for (size_t bin = 0; bin < bins->num_bins; bin++) {
        const spoor_moments moments = bins->bins[bin];
        const bool known = moments.count >= SPOOR_LEAST_BIN_SIZE && moments.squares > 0;
        deviation[bin] = known ? sqrt(moments.squares / (moments.count - 1)) : NAN;
    }
    score_columns columns;
    const int status = find_columns(rule, rows, &columns, error);
    for (size_t index = 0; status == SPOOR_OK && index < rows->num_rows; index++) {
        spoor_cell *row = spoor_table_row(rows, index);
        const int bin = bin_of(bins, columns, row);
        row[columns.z].real =
            bin < 0 ? NAN : (row[columns.raw].real - bins->bins[bin].mean) / deviation[bin];
    }
    return status;
}

void spoor_score_bins_explain(const spoor_score_bins *bins, const spoor_standardisation *rule,
                              spoor_table *notes)
{
    if (bins->bins[0].count > 0 && bins->bins[0].count < SPOOR_LEAST_BIN_SIZE) {
        spoor_table_note(notes, "%s is NA: it takes at least %d scores to standardise them",
                         rule->z, SPOOR_LEAST_BIN_SIZE);
    }
}
