/* Polanski and Kimmel (2003): branch lengths are sums, with weights that obey a recursion, of the
 * expected times to the first coalescence among 2, 3, ... lineages. */
#include "model/expected_spectrum.h"

#include <math.h>

#include <gsl/gsl_sf_expint.h>

#include "base/numeric.h"

enum {
    LINEAR_PIECES = 64, /* Exponential pieces that stand for a linear epoch. */
    BATCH = 512         /* Derived counts whose weights are held at once. */
};

/* Followed back in time: the chance that no pair has coalesced yet, and the time spent so. */
typedef struct {
    double pairs;
    double survival;
    double time;
} waiting;

static void wait_through(waiting *self, double duration, double recent_size, double older_size)
{
    const double rate = self->pairs / (2 * recent_size);
    const double log_growth = log(recent_size / older_size);
    if (fabs(log_growth) < 1e-9) {
        self->time -= self->survival * expm1(-rate * duration) / rate;
        self->survival *= exp(-rate * duration);
    } else if (duration > 0) {
        const double growth = log_growth / duration;
        const double recent = rate / growth;
        const double passed = exp(-recent * expm1(log_growth));
        const double older = recent * recent_size / older_size;
        self->time += self->survival / growth *
                      (gsl_sf_expint_E1_scaled(recent) - passed * gsl_sf_expint_E1_scaled(older));
        self->survival *= passed;
    }
}

static double first_coalescence(const spoor_epoch *epochs, size_t num_epochs, uint32_t lineages)
{
    waiting self = {.pairs = lineages * (lineages - 1.0) / 2, .survival = 1};
    for (size_t index = num_epochs; index-- > 0 && self.survival > 1e-30;) {
        const spoor_epoch *epoch = &epochs[index];
        /* Selfing speeds coalescence by 1 + F. */
        const double effective = 1 - epoch->selfing_rate / 2;
        const int pieces = epoch->size_function == SPOOR_SIZE_LINEAR ? LINEAR_PIECES : 1;
        const double change = epoch->start_size - epoch->end_size;
        double size = epoch->end_size;
        for (int piece = 1; piece <= pieces; piece++) {
            const double older =
                epoch->end_size * pow(epoch->start_size / epoch->end_size, (double) piece / pieces);
            const double share =
                pieces == 1 || change == 0 ? 1.0 / pieces : (older - size) / change;
            wait_through(&self, share * (epoch->start_time - epoch->end_time), effective * size,
                         effective * older);
            size = older;
        }
    }
    return self.time;
}

/* Counts first .. first + count - 1 and their mirror images, whose odd terms change sign. */
static void sum_batch(const spoor_epoch *epochs, size_t num_epochs, uint32_t size, uint32_t first,
                      int count, double *lengths_out)
{
    const double n = size;
    double weights[2][BATCH];
    double sums[2][BATCH] = {{0}};
    for (int index = 0; index < count; index++) {
        weights[0][index] = 6 / (n + 1);
        weights[1][index] = 30 * (n - 2.0 * (first + index)) / ((n + 1) * (n + 2));
    }
    /* The weights fall like exp(-lineages^2 / 2n). */
    const uint32_t most_lineages = SPOOR_MIN(size, 10 + (uint32_t) (10 * sqrt(n)));
    for (uint32_t lineages = 2; lineages <= most_lineages; lineages++) {
        const double j = lineages;
        const double time = first_coalescence(epochs, num_epochs, lineages);
        const double own = -(1 + j) * (3 + 2 * j) * (n - j) / (j * (2 * j - 1) * (n + j + 1));
        const double next = (3 + 2 * j) / (j * (n + j + 1));
        const unsigned parity = lineages % 2;
        for (int index = 0; index < count; index++) {
            sums[parity][index] += weights[parity][index] * time;
            weights[parity][index] = own * weights[parity][index] +
                                     next * (n - 2.0 * (first + index)) * weights[!parity][index];
        }
    }
    for (int index = 0; index < count; index++) {
        lengths_out[first + index] = SPOOR_MAX(sums[0][index] + sums[1][index], 0);
        lengths_out[size - first - index] = SPOOR_MAX(sums[0][index] - sums[1][index], 0);
    }
}

void spoor_expected_branch_lengths(const spoor_epoch *epochs, size_t num_epochs, uint32_t size,
                                   double *lengths_out)
{
    lengths_out[0] = lengths_out[size] = 0;
    for (uint32_t first = 1; first <= size / 2; first += BATCH) {
        const int count = (int) SPOOR_MIN(size / 2 - first + 1, BATCH);
        sum_batch(epochs, num_epochs, size, first, count, lengths_out);
    }
}

static bool is_one_line(const spoor_demography *demography)
{
    bool one_line = demography->num_migrations == 0 && demography->num_pulses == 0;
    for (size_t index = 1; one_line && index < demography->num_demes; index++) {
        const spoor_deme *deme = &demography->demes[index];
        one_line = deme->num_ancestors == 1 && deme->ancestors[0].deme == index - 1 &&
                   spoor_deme_start(deme) == spoor_deme_end(deme - 1);
    }
    return one_line;
}

int spoor_history_branch_lengths(const spoor_demography *demography, uint32_t size,
                                 double *lengths_out, double *present_size_out, spoor_error *error)
{
    if (!is_one_line(demography)) {
        return spoor_fail(error, SPOOR_ERR_UNSUITED,
                          "an expected spectrum needs the history of a single population, and "
                          "this one has several side by side; simulate it with `spoor sim`, and "
                          "give the table from `spoor sfs` as --spectrum");
    }
    size_t num_epochs = 0;
    for (size_t deme = 0; deme < demography->num_demes; deme++) {
        num_epochs += demography->demes[deme].num_epochs;
    }
    spoor_arena arena = {0};
    spoor_epoch *epochs = SPOOR_NEW(&arena, spoor_epoch, num_epochs);
    if (epochs == NULL) {
        return spoor_no_memory(error);
    }
    spoor_epoch *next = epochs;
    for (size_t deme = 0; deme < demography->num_demes; deme++) {
        for (size_t epoch = 0; epoch < demography->demes[deme].num_epochs; epoch++) {
            *next++ = demography->demes[deme].epochs[epoch];
        }
    }
    spoor_expected_branch_lengths(epochs, num_epochs, size, lengths_out);
    *present_size_out = epochs[num_epochs - 1].end_size;
    spoor_arena_free(&arena);
    return SPOOR_OK;
}
