#include "methods/likelihood/mixture_search.h"

#include <stdlib.h>

#include "base/numeric.h"
#include "base/vector_math.h"

enum {
    LANES = SPOOR_LANES(float),
    DOUBLE_LANES = SPOOR_LANES(double),
    BOUND_VECTORS = SPOOR_FAMILIES / LANES,
    GROUP_VECTORS = SPOOR_GROUP_SIZE / DOUBLE_LANES,
    /* Sites multiplied side by side, so that no product waits for the one before. */
    INTERLEAVED = 4 / GROUP_VECTORS,
    SAFE_DOUBLE_FACTORS = 16,
};

/* Sites are far if, between them, they are expected to add no more than this to a bound. */
static const double FAR_ALLOWANCE = 0.02;

/* Room for the rounding of a bound: so much, and so much more for each site. */
static const float ROUNDING = 1e-4F;
static const float ROUNDING_PER_SITE = 3e-7F;

typedef struct {
    size_t begin, end;
} range;

/* What is known at one rate of decay. */
typedef struct {
    float bounds[SPOOR_FAMILIES];
    float far; /* The most that the sites outside `near` can add. */
    range near;
} decay_bound;

typedef struct {
    const spoor_mixture_search *search;
    double place;
    range widest, tied;
    decay_bound *decay_bounds;
    double log_decays[SPOOR_MOST_DECAYS];
    float highest[SPOOR_MOST_DECAYS]; /* Of the bounds at each rate not yet examined. */
    float unused[SPOOR_FAMILIES];     /* Minus infinity for a family without shapes. */
    spoor_mixture_fit best;

    /* By site from widest.begin, with LANES more at both ends. */
    float *distances, *rough_weights;
    double *weights;
    size_t capacity;
} surroundings;

/* Numbers too large or small for a double, as a mantissa in [1, 2) and a power of two. */
typedef struct {
    spoor_doubles mantissa[GROUP_VECTORS];
    spoor_longs exponent[GROUP_VECTORS];
} group_product;

static size_t length_of(range sites)
{
    return sites.end - sites.begin;
}

static size_t slot_of(const surroundings *self, size_t site)
{
    return site - self->widest.begin + LANES;
}

static inline range sites_within(const surroundings *self, range outer, double radius)
{
    const double *axis = self->search->track->axis;
    const double left = self->place - radius;
    const double right = self->place + radius;
    /* Both ends are sought at once, and without branches. */
    range inner = {outer.begin, outer.begin};
    size_t count = length_of(outer);
    for (; count > 1; count -= count / 2) {
        inner.begin += axis[inner.begin + count / 2 - 1] < left ? count / 2 : 0;
        inner.end += axis[inner.end + count / 2 - 1] <= right ? count / 2 : 0;
    }
    return (range){inner.begin + (count > 0 && axis[inner.begin] < left),
                   inner.end + (count > 0 && axis[inner.end] <= right)};
}

static bool measure_distances(surroundings *self)
{
    const size_t count = length_of(self->widest);
    const size_t room = count + 3 * (size_t) LANES;
    if (room > self->capacity) {
        self->capacity = 2 * room;
        if (!SPOOR_RESIZE(self->distances, self->capacity) ||
            !SPOOR_RESIZE(self->rough_weights, self->capacity) ||
            !SPOOR_RESIZE(self->weights, self->capacity)) {
            return false;
        }
    }
    const double *axis = self->search->track->axis + self->widest.begin;
    float *distances = self->distances + LANES;
    for (size_t site = 0; site < count; site += LANES) {
        *(spoor_floats *) &distances[site] = spoor_distances_from(axis + site, self->place);
    }
    *(spoor_floats *) self->distances = *(spoor_floats *) &distances[count] =
        (spoor_floats){0} + INFINITY;
    return true;
}

static inline spoor_floats weigh_roughly(const surroundings *self, size_t slot, float rate)
{
    const spoor_floats power = *(const spoor_floats *) &self->distances[slot] * rate;
    return spoor_exp2_floats(spoor_max_floats(power, (spoor_floats){0} - 64));
}

/* ln(1 + w r) is at most w r. Taking in a few sites too many only raises the sum. */
static float bound_far_sites(const surroundings *self, range near, double decay)
{
    const float rate = (float) (-decay / M_LN2);
    const float reach = (float) (1.001 * SPOOR_MIXTURE_REACH / decay);
    const float *peak = self->search->peak + self->widest.begin - LANES;
    spoor_floats sum = {0};
    for (size_t slot = slot_of(self, near.end);
         slot < slot_of(self, self->widest.end) && self->distances[slot] < reach; slot += LANES) {
        sum += weigh_roughly(self, slot, rate) * *(const spoor_floats *) &peak[slot];
    }
    for (size_t slot = slot_of(self, near.begin); slot > LANES && self->distances[slot - 1] < reach;
         slot -= LANES) {
        sum +=
            weigh_roughly(self, slot - LANES, rate) * *(const spoor_floats *) &peak[slot - LANES];
    }
    return 1.001F * spoor_sum_floats(sum);
}

/* Returns the highest bound. */
static float bound_families(surroundings *self, double decay, decay_bound *out)
{
    const spoor_mixture_model *model = self->search->model;
    const size_t first = slot_of(self, out->near.begin);
    const size_t count = length_of(out->near);
    float *weights = self->rough_weights + first;
    for (size_t site = 0; site < count; site += LANES) {
        *(spoor_floats *) &weights[site] =
            weigh_roughly(self, first + site, (float) (-decay / M_LN2));
    }
    for (size_t site = self->tied.begin; site < self->tied.end; site++) {
        weights[site - out->near.begin] = 0;
    }

    const int32_t *class = self->search->track->class + out->near.begin;
    spoor_floats product[BOUND_VECTORS];
    spoor_ints exponent[BOUND_VECTORS] = {0};
    for (int part = 0; part < BOUND_VECTORS; part++) {
        product[part] = (spoor_floats){0} + 1;
    }
    for (size_t site = 0; site < count;) {
        for (const size_t stop = SPOOR_MIN(site + model->safe_factors, count); site < stop;
             site++) {
            const spoor_floats *envelope =
                (const spoor_floats *) (model->envelope + (size_t) class[site] * SPOOR_FAMILIES);
            for (int part = 0; part < BOUND_VECTORS; part++) {
                product[part] *= 1 + weights[site] * envelope[part];
            }
        }
        for (int part = 0; part < BOUND_VECTORS; part++) {
            exponent[part] += ((spoor_ints) product[part] >> 23) - 127;
            product[part] = (spoor_floats) (((spoor_ints) product[part] & 0x7fffff) | 127 << 23);
        }
    }

    const float allowance = out->far + ROUNDING + ROUNDING_PER_SITE * (float) count;
    spoor_floats highest = {0};
    for (int part = 0; part < BOUND_VECTORS; part++) {
        const spoor_floats log2_bound = spoor_log2_floats(product[part]) +
                                        __builtin_convertvector(exponent[part], spoor_floats);
        const spoor_floats bound = log2_bound * (float) (M_LN2 * 1.000001) + allowance +
                                   ((const spoor_floats *) self->unused)[part];
        ((spoor_floats *) out->bounds)[part] = bound;
        highest = spoor_max_floats(highest, bound);
    }
    return spoor_highest_float(highest);
}

static void survey(surroundings *self)
{
    const spoor_mixture_search *search = self->search;
    const double *axis = search->track->axis;
    const double density =
        (double) length_of(self->widest) / (axis[self->widest.end - 1] - axis[self->widest.begin]);
    const double log_far = log(2 * density * search->model->mean_peak / FAR_ALLOWANCE);
    range near = self->widest;
    for (size_t index = 0; index < search->num_decays; index++) {
        const double reach =
            SPOOR_CLAMP(log_far - self->log_decays[index], 1, SPOOR_MIXTURE_REACH - 1);
        self->decay_bounds[index].near = near =
            sites_within(self, near, reach / search->decays[index]);
    }
    for (size_t index = 0; index < search->num_decays; index++) {
        decay_bound *current = &self->decay_bounds[index];
        current->far = bound_far_sites(self, current->near, search->decays[index]);
        const bool empty = current->far == 0 && length_of(current->near) == length_of(self->tied);
        self->highest[index] = empty ? 0 : bound_families(self, search->decays[index], current);
    }
}

static void weigh(surroundings *self, range sites, double decay)
{
    const double *axis = self->search->track->axis;
    const spoor_doubles least = (spoor_doubles){0} - 64;
    for (size_t site = sites.begin; site < sites.end; site += DOUBLE_LANES) {
        const spoor_doubles offset = *(const spoor_doubles *) &axis[site] - self->place;
        const spoor_doubles power =
            (spoor_doubles) ((spoor_longs) offset & INT64_MAX) * (-decay / M_LN2);
        *(spoor_doubles *) &self->weights[slot_of(self, site)] = spoor_select_doubles(
            offset == 0, (spoor_doubles){0}, spoor_exp2_doubles(spoor_max_doubles(power, least)));
    }
}

static inline void multiply_site(double weight, const double *excess, spoor_doubles *product)
{
    for (int part = 0; part < GROUP_VECTORS; part++) {
        product[part] *= 1 + weight * ((const spoor_doubles *) excess)[part];
    }
}

static void multiply_sites(const surroundings *self, size_t group, range sites,
                           group_product *total)
{
    const spoor_mixture_model *model = self->search->model;
    const double *excess = model->excess + group * model->num_classes * SPOOR_GROUP_SIZE;
    const int32_t *class = self->search->track->class + sites.begin;
    const double *weights = self->weights + slot_of(self, sites.begin);
    const size_t count = length_of(sites);
    group_product result = *total;
    for (size_t site = 0; site < count;) {
        spoor_doubles product[INTERLEAVED][GROUP_VECTORS];
        for (int turn = 0; turn < INTERLEAVED; turn++) {
            for (int part = 0; part < GROUP_VECTORS; part++) {
                product[turn][part] = (spoor_doubles){0} + 1;
            }
        }
        if (site + SAFE_DOUBLE_FACTORS <= count) {
#pragma GCC unroll 16
            for (int step = 0; step < SAFE_DOUBLE_FACTORS; step++, site++) {
                multiply_site(weights[site], excess + (size_t) class[site] * SPOOR_GROUP_SIZE,
                              product[step % INTERLEAVED]);
            }
        } else {
            for (; site < count; site++) {
                multiply_site(weights[site], excess + (size_t) class[site] * SPOOR_GROUP_SIZE,
                              product[0]);
            }
        }
        for (int part = 0; part < GROUP_VECTORS; part++) {
            for (int turn = 1; turn < INTERLEAVED; turn++) {
                product[0][part] *= product[turn][part];
            }
            const spoor_words bits = (spoor_words) (result.mantissa[part] * product[0][part]);
            result.exponent[part] += (spoor_longs) (bits >> 52) - 1023;
            result.mantissa[part] = (spoor_doubles) ((bits << 12 >> 12) | (uint64_t) 1023 << 52);
        }
    }
    *total = result;
}

/* The group's best shape, with its log likelihood ratio. */
static spoor_mixture_fit best_of(const group_product *product, const spoor_mixture_shape *shapes)
{
    spoor_mixture_fit best = {0};
    double best_mantissa = 0;
    int64_t best_exponent = INT64_MIN;
    for (int member = 0; member < SPOOR_GROUP_SIZE; member++) {
        const double mantissa = product->mantissa[member / DOUBLE_LANES][member % DOUBLE_LANES];
        const int64_t exponent = product->exponent[member / DOUBLE_LANES][member % DOUBLE_LANES];
        if (exponent != best_exponent   ? exponent > best_exponent
            : mantissa != best_mantissa ? mantissa > best_mantissa
                                        : spoor_shape_precedes(shapes[member], best.shape)) {
            best.shape = shapes[member];
            best_mantissa = mantissa;
            best_exponent = exponent;
        }
    }
    best.log_ratio = log(best_mantissa) + (double) best_exponent * M_LN2;
    return best;
}

static bool beats(spoor_mixture_fit one, spoor_mixture_fit other)
{
    if (one.log_ratio != other.log_ratio || one.log_ratio == 0) {
        return one.log_ratio > other.log_ratio;
    }
    return one.decay != other.decay ? one.decay < other.decay
                                    : spoor_shape_precedes(one.shape, other.shape);
}

/* A likelihood ratio, a hair below the one asked for, in the form of a product. */
static group_product lay_bar(double log_ratio)
{
    const double power = log_ratio / M_LN2 - 1e-9;
    const double whole = floor(power);
    group_product bar;
    for (int part = 0; part < GROUP_VECTORS; part++) {
        bar.mantissa[part] = spoor_exp2_doubles((spoor_doubles){0} + (power - whole));
        bar.exponent[part] = (spoor_longs){0} + (int64_t) whole;
    }
    return bar;
}

static bool any_clears(const group_product *product, const group_product *bar)
{
    spoor_longs clears = {0};
    for (int part = 0; part < GROUP_VECTORS; part++) {
        /* A true comparison is -1. */
        clears |= product->exponent[part] - (product->mantissa[part] >= bar->mantissa[part]) >
                  bar->exponent[part];
    }
    return spoor_byte_mask((spoor_bytes) clears) != 0;
}

static uint64_t families_reaching(const decay_bound *current, double score)
{
    uint64_t families = 0;
    for (int part = 0; part < BOUND_VECTORS; part++) {
        const spoor_floats bounds = ((const spoor_floats *) current->bounds)[part];
        families |= spoor_lane_mask(bounds >= (float) score) << part * LANES;
    }
    return families;
}

/* Scoring at one rate of decay. */
typedef struct {
    size_t decay;
    range near, window; /* The window is empty until its far sites have weights. */
    double far;
    group_product near_bar; /* What the near sites must reach for a shape to have a chance. */
} decay_scoring;

static void score_group(surroundings *self, decay_scoring *current, size_t group)
{
    const range near = current->near;
    group_product product = {0};
    for (int part = 0; part < GROUP_VECTORS; part++) {
        product.mantissa[part] += 1;
    }
    multiply_sites(self, group, near, &product);
    if (!any_clears(&product, &current->near_bar)) {
        return;
    }
    if (length_of(current->window) == 0) {
        const double decay = self->search->decays[current->decay];
        current->window = sites_within(self, self->widest, SPOOR_MIXTURE_REACH / decay);
        weigh(self, (range){current->window.begin, near.begin}, decay);
        weigh(self, (range){near.end, current->window.end}, decay);
    }
    multiply_sites(self, group, (range){current->window.begin, near.begin}, &product);
    multiply_sites(self, group, (range){near.end, current->window.end}, &product);
    spoor_mixture_fit fit =
        best_of(&product, self->search->model->shapes + group * SPOOR_GROUP_SIZE);
    fit.decay = current->decay;
    fit.num_sites = length_of(current->window) - length_of(self->tied);
    if (beats(fit, self->best)) {
        self->best = fit;
        current->near_bar = lay_bar(fit.log_ratio - current->far);
    }
}

/* Score the families that could win at one rate of decay, the most promising first. */
static void examine(surroundings *self, size_t decay)
{
    const size_t *first_group = self->search->model->first_group;
    const decay_bound *bounds = &self->decay_bounds[decay];
    decay_scoring current = {decay, bounds->near, .far = bounds->far,
                             .near_bar = lay_bar(self->best.log_ratio - bounds->far)};
    weigh(self, bounds->near, self->search->decays[decay]);
    uint64_t choice = families_reaching(bounds, self->highest[decay]);
    self->highest[decay] = 0;
    for (uint64_t scored = 0; choice != 0;) {
        const int family = __builtin_ctzll(choice);
        for (size_t group = first_group[family]; group < first_group[family + 1]; group++) {
            score_group(self, &current, group);
        }
        scored |= (uint64_t) 1 << family;
        choice = families_reaching(bounds, self->best.log_ratio) & ~scored;
    }
}

/* The rate not yet examined with the highest bound. */
static size_t most_promising(const surroundings *self)
{
    size_t found = 0;
    float highest = self->highest[0];
    for (size_t index = 1; index < self->search->num_decays; index++) {
        found = self->highest[index] > highest ? index : found;
        highest = SPOOR_MAX(self->highest[index], highest);
    }
    return found;
}

static bool fit_mixture(surroundings *self, spoor_mixture_point point)
{
    const spoor_mixture_search *search = self->search;
    size_t next = self->best.decay; /* What suited the last point sets a high bar early. */
    self->best = (spoor_mixture_fit){0};
    self->place = point.place;
    self->widest = sites_within(self, (range){point.begin, point.end},
                                SPOOR_MIXTURE_REACH / search->decays[0]);
    self->tied = sites_within(self, self->widest, 0);
    if (self->widest.end - self->widest.begin == self->tied.end - self->tied.begin) {
        return true;
    }
    if (!measure_distances(self)) {
        return false;
    }
    survey(self);
    next = self->highest[next] > 0 ? next : most_promising(self);
    for (; self->highest[next] > self->best.log_ratio; next = most_promising(self)) {
        examine(self, next);
    }
    return true;
}

bool SPOOR_DEFINE_KERNEL(spoor_mixture_search_points)(const spoor_mixture_search *search,
                                                      const spoor_mixture_point *points,
                                                      size_t count, spoor_mixture_fit *fits_out)
{
    surroundings self = {.search = search,
                         .decay_bounds = calloc(search->num_decays, sizeof(decay_bound))};
    for (size_t index = 0; index < search->num_decays; index++) {
        self.log_decays[index] = log(search->decays[index]);
    }
    for (size_t family = 0; family < SPOOR_FAMILIES; family++) {
        const size_t *groups = search->model->first_group + family;
        self.unused[family] = groups[0] == groups[1] ? -INFINITY : 0;
    }
    bool succeeded = self.decay_bounds != NULL;
    for (size_t point = 0; succeeded && point < count; point++) {
        if (!isnan(points[point].place)) {
            succeeded = fit_mixture(&self, points[point]);
            fits_out[point] = self.best;
        }
    }
    free(self.decay_bounds);
    free(self.distances);
    free(self.rough_weights);
    free(self.weights);
    return succeeded;
}
