/* Choosing features by their mutual information with the class. */
#include "base/numeric.h"
#include "base/order.h"
#include "learn/classify/kind.h"

enum {
    BINS = 8 /* Of about equal counts. Equal values share one. */
};

/* `order` has room for twice the examples. */
static double information_in(const spoor_labelled *data, size_t column, spoor_keyed_row *order)
{
    const size_t count = data->features.num_rows;
    for (size_t row = 0; row < count; row++) {
        const float value = spoor_matrix_row(data->features, row)[column];
        order[row] = (spoor_keyed_row){spoor_real_key(isnan(value) ? INFINITY : value), (int) row};
    }
    spoor_order_rows(order, order + count, count);
    double joint[BINS][SPOOR_MOST_CLASSES] = {{0}};
    double in_bin[BINS] = {0};
    double in_class[SPOOR_MOST_CLASSES] = {0};
    for (size_t rank = 0, bin = 0; rank < count; rank++) {
        bin = rank > 0 && order[rank].key == order[rank - 1].key ? bin : rank * BINS / count;
        const uint8_t label = data->labels[order[rank].row];
        joint[bin][label]++;
        in_bin[bin]++;
        in_class[label]++;
    }
    double information = 0;
    for (size_t bin = 0; bin < BINS; bin++) {
        for (size_t label = 0; label < data->num_classes; label++) {
            const double both = joint[bin][label];
            information +=
                both > 0 ? both * log(both * (double) count / (in_bin[bin] * in_class[label])) : 0;
        }
    }
    return information / (double) count;
}

double *spoor_most_informative(const spoor_labelled *data, size_t count, spoor_arena *arena)
{
    const size_t width = data->features.num_columns;
    double *kept = SPOOR_NEW(arena, double, count);
    spoor_keyed_row *ranking = SPOOR_NEW(arena, spoor_keyed_row, 2 * width);
    spoor_keyed_row *order = SPOOR_NEW(arena, spoor_keyed_row, 2 * data->features.num_rows);
    if (arena->failed) {
        return NULL;
    }
    for (size_t column = 0; column < width; column++) {
        const double information = count < width ? information_in(data, column, order) : 0;
        ranking[column] = (spoor_keyed_row){spoor_real_key(-information), (int) column};
    }
    spoor_order_rows(ranking, ranking + width, width);
    for (size_t rank = 0; rank < count; rank++) {
        kept[rank] = ranking[rank].row;
    }
    spoor_sort_reals(kept, count);
    return kept;
}
