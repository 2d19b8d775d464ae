#include <string.h>

#include "base/numeric.h"
#include "learn/network/backprop.h"
#include "learn/network/elementwise.h"

double spoor_rate_share(double done)
{
    const double warming = 0.1;
    return done < warming ? done / warming : (1 + cos(M_PI * (done - warming) / (1 - warming))) / 2;
}

static void copy_row(spoor_matrix from, size_t row, float *to)
{
    memcpy(to, spoor_matrix_row(from, row), from.num_columns * sizeof(float));
}

int spoor_network_fit(spoor_network *network, const spoor_schedule *schedule, spoor_matrix inputs,
                      spoor_matrix targets, spoor_error *error)
{
    int status = network->weights != NULL
                     ? SPOOR_OK
                     : spoor_network_initialise(network, schedule->seed, error);
    if (status != SPOOR_OK || inputs.num_rows == 0) {
        return status;
    }
    const size_t count = inputs.num_rows;
    const size_t batch = SPOOR_MIN(schedule->batch > 0 ? schedule->batch : 64, count);
    const size_t num_steps = schedule->epochs * count / batch;
    spoor_arena arena = {0};
    spoor_backprop backprop;
    spoor_backprop_start(&backprop, network, batch, true, &arena);
    spoor_adam adam = {SPOOR_NEW(&arena, float, network->num_weights),
                       SPOOR_NEW(&arena, float, network->num_weights),
                       .decay = (float) schedule->decay};
    const spoor_matrix shown = spoor_matrix_new(batch, inputs.num_columns, &arena);
    const spoor_matrix wanted = spoor_matrix_new(batch, targets.num_columns, &arena);
    size_t *order = SPOOR_NEW(&arena, size_t, count);
    status = arena.failed ? spoor_no_memory(error) : SPOOR_OK;
    for (size_t row = 0; status == SPOOR_OK && row < count; row++) {
        order[row] = row;
    }
    spoor_random random = spoor_random_stream(schedule->seed, 1);
    for (size_t seen = 0; status == SPOOR_OK && adam.steps < num_steps;) {
        for (size_t row = 0; row < batch; row++, seen++) {
            if (seen % count == 0) {
                spoor_random_shuffle(&random, order, count, sizeof(*order));
                spoor_log_progress(schedule->log, "training", seen / count, schedule->epochs);
            }
            copy_row(inputs, order[seen % count], spoor_matrix_row(shown, row));
            copy_row(targets, order[seen % count], spoor_matrix_row(wanted, row));
            if (schedule->vary != NULL) {
                schedule->vary(schedule->context, &random, spoor_matrix_row(shown, row),
                               spoor_matrix_row(wanted, row));
            }
        }
        spoor_backprop_forward(&backprop, shown, &random);
        if (!isfinite(spoor_backprop_backward(&backprop, wanted))) {
            status = spoor_fail(error, SPOOR_ERR_DATA, "the network's training diverged");
        }
        adam.steps++;
        adam.rate = (float) ((schedule->rate > 0 ? schedule->rate : 0.003) *
                             spoor_rate_share(((double) adam.steps - 0.5) / (double) num_steps));
        SPOOR_KERNEL(spoor_adam_step)
        (&adam, network->num_weights, backprop.gradient, network->weights);
    }
    spoor_arena_free(&arena);
    return status;
}
