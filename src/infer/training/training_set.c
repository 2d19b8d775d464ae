#include "infer/training/training_set.h"

#include <stdlib.h>

const char *const spoor_truth_names[] = {
    "s",       "onset_time",    "initial_frequency", "end_time",     "final_frequency",
    "origins", "source_contig", "source_start",      "selected_site"};

static double if_known(bool known, double value)
{
    return known ? value : NAN;
}

spoor_truths spoor_truths_of(const spoor_example *example, const spoor_outcome *outcome)
{
    const spoor_selection *selection = &example->selection;
    const bool selected = selection->kind != SPOOR_SIM_NEUTRAL;
    return (spoor_truths){example->class,
                          {if_known(selected, selection->s), outcome->onset_time,
                           if_known(selection->initial_frequency > 0, selection->initial_frequency),
                           outcome->fixation_time, outcome->final_frequency,
                           if_known(outcome->origins > 0, outcome->origins),
                           (double) example->stretch.contig + 1, (double) example->stretch.start,
                           if_known(selected, (double) example->stretch.focus)}};
}

void spoor_truths_carry(spoor_truths *truths, spoor_parcel *parcel)
{
    spoor_parcel_carry(parcel, &truths->class, sizeof(truths->class));
    spoor_parcel_carry(parcel, truths->values, sizeof(truths->values));
}

bool spoor_training_set_grow(spoor_training_set *set, size_t count)
{
    const size_t total = set->rows.num_rows + count;
    if (!SPOOR_RESERVE(set->rows.values, set->row_capacity, total * set->rows.num_columns) ||
        !SPOOR_RESERVE(set->truths, set->truth_capacity, total)) {
        return false;
    }
    set->rows.num_rows = total;
    return true;
}

typedef struct {
    const spoor_training_set *set;
    const spoor_layout *layout;
    const spoor_design *design;
    const spoor_class *classes;
    size_t num_classes;
    size_t first; /* Row. */
} appending;

static int add_example(void *context, spoor_simulation *own, spoor_error *error)
{
    const appending *self = context;
    const size_t row = self->first + own->index;
    spoor_example example;
    if (spoor_example_draw(self->design, self->classes[own->index % self->num_classes],
                           &own->random, &example, error) ||
        spoor_example_simulate(self->design, &example, own, error)) {
        return error->status;
    }
    self->set->truths[row] = spoor_truths_of(&example, &own->outcome);
    return spoor_layout_describe(self->layout, &own->contig, example.middle / self->layout->window,
                                 1, spoor_matrix_row(self->set->rows, row), error);
}

static void carry(void *context, const spoor_simulation *own, spoor_parcel *parcel)
{
    const appending *self = context;
    const spoor_matrix rows = self->set->rows;
    spoor_parcel_carry(parcel, spoor_matrix_row(rows, self->first + own->index),
                       rows.num_columns * sizeof(float));
    spoor_truths_carry(&self->set->truths[self->first + own->index], parcel);
}

int spoor_training_set_simulate(spoor_training_set *set, const spoor_layout *layout,
                                const spoor_design *design, const spoor_class *classes,
                                size_t num_classes, spoor_replicates loop, spoor_error *error)
{
    loop.context = &(appending){set, layout, design, classes, num_classes, set->rows.num_rows};
    loop.task = add_example;
    loop.carry = carry;
    loop.stage = loop.seed;
    set->rows.num_columns = spoor_layout_width(layout);
    return spoor_training_set_grow(set, loop.count) ? spoor_replicates_run(loop, error)
                                                    : spoor_no_memory(error);
}

bool spoor_features_add_columns(const spoor_names *features, size_t num_channels,
                                spoor_table *table)
{
    bool added = true;
    for (size_t channel = 0; channel < num_channels; channel++) {
        for (size_t place = channel; added && place < features->count; place += num_channels) {
            added = spoor_table_add_column(table, (spoor_column){features->items[place]}) >= 0;
        }
    }
    return added;
}

void spoor_features_fill_cells(const float *row, spoor_shape shape, spoor_cell *cells)
{
    for (size_t channel = 0; channel < shape.channels; channel++) {
        for (size_t step = 0; step < shape.steps; step++) {
            (cells++)->real = row[step * shape.channels + channel];
        }
    }
}

int spoor_training_set_write(const spoor_training_set *set, size_t num_channels, const char *path,
                             spoor_error *error)
{
    spoor_table *table = spoor_table_create((spoor_column[]){{"class", SPOOR_TEXT}, {0}});
    bool ready = table != NULL;
    for (size_t truth = 0; ready && truth < SPOOR_NUM_TRUTHS; truth++) {
        const spoor_column column = {spoor_truth_names[truth], .digits = 10};
        ready = spoor_table_add_column(table, column) >= 0;
    }
    ready = ready && spoor_features_add_columns(&set->features, num_channels, table) &&
            spoor_table_add_rows(table, set->rows.num_rows) != NULL;
    const spoor_shape shape = {set->features.count / num_channels, num_channels};
    for (size_t row = 0; ready && row < set->rows.num_rows; row++) {
        spoor_cell *cells = spoor_table_row(table, row);
        (cells++)->text = spoor_class_names[set->truths[row].class];
        for (size_t truth = 0; truth < SPOOR_NUM_TRUTHS; truth++) {
            (cells++)->real = set->truths[row].values[truth];
        }
        spoor_features_fill_cells(spoor_matrix_row(set->rows, row), shape, cells);
    }
    const int status = ready ? spoor_table_write(table, path, error) : spoor_no_memory(error);
    spoor_table_free(table);
    return status;
}

void spoor_training_set_free(spoor_training_set *set)
{
    free(set->rows.values);
    free(set->truths);
    spoor_names_free(&set->features);
    *set = (spoor_training_set){0};
}
