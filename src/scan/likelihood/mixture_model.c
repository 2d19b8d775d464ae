#include "scan/likelihood/mixture_model.h"

#include <math.h>
#include <string.h>

#include "base/numeric.h"
#include "base/parallel.h"

/* Ratios are held within this factor of 1, so that sixteen can be multiplied in a double. */
static const double WIDEST_RATIO = 1e15;

/* Chances this far below that of the mean count are left at 0. */
static const double NEGLIGIBLE_CHANCE = 1e-40;

static const double LEAST_ENVELOPE = 0x1p-7 - 1;

/* Covers the error of a weight in single precision. */
static const double ENVELOPE_MARGIN = 4e-6;

typedef struct {
    const spoor_mixture_background *background;
    spoor_mixture_model *model;
    double *room; /* For each worker: two spectra, and a share for each class. */
    size_t room_size;
} tabulation;

static double sum_counts(const double *weights, uint32_t low, uint32_t high)
{
    double sum = 0;
    for (uint32_t copies = low; copies <= high; copies++) {
        sum += weights[copies];
    }
    return sum;
}

void spoor_mixture_shares(spoor_mixture_statistic statistic, const spoor_site_classes *classes,
                          const uint32_t *members, size_t count, const double *weights,
                          double *shares_out)
{
    const uint32_t size = classes->classes[members[0]].called;
    const uint32_t most = size - SPOOR_MIN(statistic.least_ancestral, size);
    const double snps = sum_counts(weights, statistic.least_derived, most);
    const double recorded = snps + (statistic.substitutions ? weights[size] : 0);
    for (size_t member = 0; member < count; member++) {
        const spoor_site_class class = classes->classes[members[member]];
        double weight = sum_counts(weights, class.low, class.high);
        if (spoor_class_is_mirrored(class)) {
            weight += sum_counts(weights, size - class.high, size - class.low);
        }
        weight = statistic.frequencies || !spoor_class_segregates(class) ? weight : snps;
        shares_out[members[member]] = recorded > 0 ? weight / recorded : 0;
    }
}

size_t spoor_mixture_same_size(const spoor_mixture_background *background, size_t first)
{
    const spoor_site_classes *classes = background->classes;
    const uint32_t size = classes->classes[background->by_size[first]].called;
    size_t end = first;
    while (end < classes->count && classes->classes[background->by_size[end]].called == size) {
        end++;
    }
    return end - first;
}

/* Add half of a beta-binomial. Ratios of neighbouring counts keep their digits where differences
 * of log-gammas would not. */
static void add_beta_binomial(double a, double mean, uint32_t size, double *room, double *weights)
{
    const double b = a / mean - a;
    const uint32_t start = (uint32_t) (mean * size);
    double total = room[start] = 1;
    uint32_t last = start;
    for (; last < size && room[last] > NEGLIGIBLE_CHANCE; last++) {
        total += room[last + 1] =
            room[last] * ((size - last) * (last + a) / ((last + 1.0) * (size - last - 1 + b)));
    }
    uint32_t first = start;
    for (; first > 0 && room[first] > NEGLIGIBLE_CHANCE; first--) {
        total += room[first - 1] =
            room[first] * (first * (size - first + b) / ((size - first + 1.0) * (first - 1 + a)));
    }
    const double scale = 0.5 / total;
    for (uint32_t copies = first; copies <= last; copies++) {
        weights[copies] += scale * room[copies];
    }
}

static void share_out(const spoor_mixture_background *background, spoor_mixture_shape shape,
                      double *weights, double *room, double *shares_out)
{
    const spoor_site_classes *classes = background->classes;
    for (size_t first = 0, count = 0; first < classes->count; first += count) {
        const uint32_t size = classes->classes[background->by_size[first]].called;
        count = spoor_mixture_same_size(background, first);
        memset(weights, 0, (size + 1) * sizeof(double));
        add_beta_binomial(shape.a, shape.x, size, room, weights);
        add_beta_binomial(shape.a, 1 - shape.x, size, room, weights);
        spoor_mixture_shares(background->statistic, classes, background->by_size + first, count,
                             weights, shares_out);
    }
}

static int tabulate_group(void *context, size_t group, int worker, spoor_error *error)
{
    (void) error;
    const tabulation *self = context;
    const spoor_mixture_background *background = self->background;
    spoor_mixture_model *model = self->model;
    double *weights = self->room + (size_t) worker * self->room_size;
    double *room = weights + background->classes->size + 1;
    double *shares = room + background->classes->size + 1;
    double *excess = model->excess + group * model->num_classes * SPOOR_GROUP_SIZE;
    for (size_t member = 0; member < SPOOR_GROUP_SIZE; member++) {
        share_out(background, model->shapes[group * SPOOR_GROUP_SIZE + member], weights, room,
                  shares);
        for (size_t class = 0; class < model->num_classes; class++) {
            const double neutral = background->shares[class];
            const double ratio = neutral > 0 ? shares[class] / neutral : 1;
            excess[class * SPOOR_GROUP_SIZE + member] =
                SPOOR_CLAMP(ratio, 1 / WIDEST_RATIO, WIDEST_RATIO) - 1;
        }
    }
    return SPOOR_OK;
}

static void wrap_groups(const spoor_site_classes *classes, spoor_mixture_model *model)
{
    double highest = 1 / (1 + LEAST_ENVELOPE);
    double sites = 0;
    for (size_t class = 0; class < model->num_classes; class++) {
        for (size_t group = 0; group < model->num_groups; group++) {
            const double *excess =
                model->excess + (group * model->num_classes + class) * SPOOR_GROUP_SIZE;
            double most = LEAST_ENVELOPE;
            for (size_t member = 0; member < SPOOR_GROUP_SIZE; member++) {
                most = SPOOR_MAX(most, excess[member]);
            }
            const float envelope = (float) (most + ENVELOPE_MARGIN * fabs(most));
            model->envelope[class * SPOOR_MOST_GROUPS + group] = envelope;
            model->peak[class] = SPOOR_MAX(model->peak[class], envelope);
        }
        highest = fmax(highest, 1 + model->peak[class]);
        model->mean_peak += classes->sites[class] * model->peak[class];
        sites += classes->sites[class];
    }
    model->mean_peak /= sites;
    model->safe_factors = (size_t) (126 / log2(highest));
}

/* Put like beside like. Flat shapes differ more by a than by x, and peaked ones the other way
 * round; each run turns back at its end, so that a group may span two. */
static size_t order_shapes(const double *x, size_t num_x, const double *a, size_t num_a,
                           spoor_mixture_shape *shapes)
{
    const size_t num_flat = spoor_lower_bound_real(a, num_a, 1);
    size_t count = 0;
    for (size_t row = 0; row < num_flat; row++) {
        const bool back = (num_flat - row) % 2 == 1;
        for (size_t step = 0; step < num_x; step++) {
            shapes[count++] = (spoor_mixture_shape){x[back ? num_x - 1 - step : step], a[row]};
        }
    }
    for (size_t row = 0; row < num_x; row++) {
        for (size_t step = 0; num_flat + step < num_a; step++) {
            const size_t column = row % 2 == 1 ? num_a - 1 - step : num_flat + step;
            shapes[count++] = (spoor_mixture_shape){x[row], a[column]};
        }
    }
    for (; count % SPOOR_GROUP_SIZE != 0; count++) {
        shapes[count] = shapes[count - 1];
    }
    return count / SPOOR_GROUP_SIZE;
}

int spoor_mixture_model_build(const spoor_mixture_background *background, const double *x,
                              size_t num_x, const double *a, size_t num_a, spoor_arena *arena,
                              spoor_mixture_model *model_out, spoor_error *error)
{
    spoor_mixture_model *model = model_out;
    const size_t num_classes = background->classes->count;
    *model = (spoor_mixture_model){.num_classes = num_classes};
    model->num_groups = order_shapes(x, num_x, a, num_a, model->shapes);
    model->excess = SPOOR_NEW(arena, double, SPOOR_GROUP_SIZE *num_classes * model->num_groups);
    model->envelope = SPOOR_NEW(arena, float, SPOOR_MOST_GROUPS *num_classes);
    model->peak = SPOOR_NEW(arena, float, num_classes);

    tabulation self = {background, model,
                       .room_size = 2 * (background->classes->size + 1) + num_classes};
    self.room = SPOOR_NEW(arena, double, self.room_size *spoor_parallel_width());
    if (arena->failed) {
        return spoor_no_memory(error);
    }
    const int status = spoor_parallel_for(model->num_groups, tabulate_group, &self, error);
    wrap_groups(background->classes, model);
    return status;
}
