#include "methods/likelihood/mixture_search.h"

#include <stdlib.h>
#include <string.h>

#include "base/bits.h"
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

/* These are set by timing. A unit is the distance over which weights fall e-fold. */
static const double STRETCH_SITES = 6;   /* If that is more than a unit. */
static const double LONGEST_STRETCH = 6; /* In units. */
static const double LEAST_FOR_A_RIM = 4; /* Sites in a unit. */
static const double RIM_SQUARES = 0.15; /* About the sum of the squared weights outside the core. */

/* Room for the rounding of a bound: so much, and so much more for each site. */
static const float ROUNDING = 1e-4F;
static const float ROUNDING_PER_SITE = 3e-7F;
static const float ROUNDING_OF_SUMS = 1e-3F;

typedef struct {
    size_t begin, end;
} range;

enum {
    LEFT,
    RIGHT,
    SIDES
};

/* What is known at one rate of decay, for the points along a stretch of the axis.
 *
 * Outside the core, ln(1 + w r) is taken as w r, which is no less. From one point to the next, all
 * the weights on one side change by one factor, so these sums are made once, at the stretch's
 * start. The rim, from the core out to `near`, has a sum for each family or shape. */
typedef struct {
    double end; /* Of the stretch. */
    range core, near;
    bool has_rim;
    float family_rims[SIDES][SPOOR_FAMILIES];
    float far[SIDES]; /* The most that the sites outside `near` can add. */
    uint64_t has_shape_rims[SPOOR_MOST_GROUPS / 64]; /* By group; they are made when wanted. */
    double shape_rims[SPOOR_MOST_GROUPS][SIDES][SPOOR_GROUP_SIZE];

    /* At the present point. */
    float bounds[SPOOR_FAMILIES];
    float allowance; /* For the far sites, and for rounding. */
} decay_bound;

typedef struct {
    const spoor_mixture_search *search;
    double place;
    range widest, tied;
    decay_bound *decay_bounds;
    double log_decays[SPOOR_MOST_DECAYS];
    double log_core_over_far;
    float rates[SPOOR_MOST_DECAYS];          /* A weight is 2^(rate distance). */
    double starts[SPOOR_MOST_DECAYS];        /* Of the stretches. */
    float factors[SIDES][SPOOR_MOST_DECAYS]; /* By which the weights have changed since. */
    float highest[SPOOR_MOST_DECAYS];        /* Of the bounds at each rate not yet examined. */
    float unused[SPOOR_FAMILIES];            /* Minus infinity for a family without shapes. */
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

static inline range sites_between(const surroundings *self, range outer, double left, double right)
{
    const double *axis = self->search->track->axis;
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

static inline range sites_within(const surroundings *self, range outer, double radius)
{
    return sites_between(self, outer, self->place - radius, self->place + radius);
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

/* Returns the weight of the first site. Up to a vector's worth after the last are overwritten. */
static inline float *weigh_sites_roughly(const surroundings *self, range sites, float rate)
{
    const size_t first = slot_of(self, sites.begin);
    float *weights = self->rough_weights + first;
    for (size_t site = 0; site < length_of(sites); site += LANES) {
        *(spoor_floats *) &weights[site] = weigh_roughly(self, first + site, rate);
    }
    return weights;
}

static range side_of(range outer, range inner, int side)
{
    return side == LEFT ? (range){outer.begin, inner.begin} : (range){inner.end, outer.end};
}

/* Taking in a few sites too many only raises the sums. */
static void sum_far_sites(const surroundings *self, float rate, float reach, decay_bound *out)
{
    const float *peak = self->search->peak + self->widest.begin - LANES;
    spoor_floats sums[SIDES] = {0};
    for (size_t slot = slot_of(self, out->near.end);
         slot < slot_of(self, self->widest.end) && self->distances[slot] < reach; slot += LANES) {
        sums[RIGHT] += weigh_roughly(self, slot, rate) * *(const spoor_floats *) &peak[slot];
    }
    for (size_t slot = slot_of(self, out->near.begin);
         slot > LANES && self->distances[slot - 1] < reach; slot -= LANES) {
        sums[LEFT] +=
            weigh_roughly(self, slot - LANES, rate) * *(const spoor_floats *) &peak[slot - LANES];
    }
    out->far[RIGHT] = 0;
    if (out->end > self->place) {
        out->far[RIGHT] = (1 + ROUNDING_OF_SUMS) * spoor_sum_floats(sums[RIGHT]);
    } else {
        sums[LEFT] += sums[RIGHT]; /* Both factors will be 1. */
    }
    out->far[LEFT] = (1 + ROUNDING_OF_SUMS) * spoor_sum_floats(sums[LEFT]);
}

static inline const spoor_floats *envelope_of(const spoor_mixture_model *model, int32_t class)
{
    return (const spoor_floats *) (model->envelope + (size_t) class * SPOOR_FAMILIES);
}

static void sum_family_rim(const surroundings *self, range sites, float rate, float *sums_out)
{
    const float *weights = weigh_sites_roughly(self, sites, rate);
    const int32_t *class = self->search->track->class + sites.begin;
    spoor_floats sums[BOUND_VECTORS] = {0};
    for (size_t site = 0; site < length_of(sites); site++) {
        const spoor_floats *envelope = envelope_of(self->search->model, class[site]);
        for (int part = 0; part < BOUND_VECTORS; part++) {
            sums[part] += weights[site] * envelope[part];
        }
    }
    for (int part = 0; part < BOUND_VECTORS; part++) {
        ((spoor_floats *) sums_out)[part] =
            sums[part] + ROUNDING_OF_SUMS * spoor_max_floats(sums[part], -sums[part]);
    }
}

/* The sites around the present point, to so many units of decay, and on for the stretch's length.
 */
static inline range sites_around(const surroundings *self, range outer, size_t index, double units)
{
    const double radius = units / self->search->decays[index];
    return sites_between(self, outer, self->place - radius, self->decay_bounds[index].end + radius);
}

/* `next` is the distance to the next point; infinite if that may not share the stretch. */
static void lay_stretch(surroundings *self, size_t index, double density, double log_far,
                        double next)
{
    decay_bound *current = &self->decay_bounds[index];
    const double decay = self->search->decays[index];
    const double usual = SPOOR_CLAMP(STRETCH_SITES * decay / density, 1, LONGEST_STRETCH);
    const double length = 2 * next * decay < usual ? usual : 0;
    const double log_sites = log_far - self->log_decays[index];
    const double near = SPOOR_CLAMP(log_sites, 1, SPOOR_MIXTURE_REACH - 1 - length);
    self->starts[index] = self->place;
    current->end = self->place + length / decay;
    current->core = current->near =
        sites_around(self, length == 0 && index > 0 ? current[-1].near : self->widest, index, near);
    current->has_rim = length > 0 && density > LEAST_FOR_A_RIM * decay;
    if (current->has_rim) {
        const double log_core = log_sites + self->log_core_over_far;
        current->core = sites_around(self, current->near, index, SPOOR_MAX(log_core / 2, 1));
    }
}

static void sum_stretch(const surroundings *self, size_t index)
{
    decay_bound *current = &self->decay_bounds[index];
    const double reach =
        SPOOR_MIXTURE_REACH / self->search->decays[index] + (current->end - self->place);
    sum_far_sites(self, self->rates[index], (float) (1.001 * reach), current);
    for (int side = 0; current->has_rim && side < SIDES; side++) {
        sum_family_rim(self, side_of(current->near, current->core, side), self->rates[index],
                       current->family_rims[side]);
    }
    memset(current->has_shape_rims, 0, sizeof(current->has_shape_rims));
}

/* Returns the highest bound. */
static float bound_families(surroundings *self, size_t index)
{
    const spoor_mixture_model *model = self->search->model;
    decay_bound *out = &self->decay_bounds[index];
    const float left = self->factors[LEFT][index];
    const float right = self->factors[RIGHT][index];
    const float far = left * out->far[LEFT] + right * out->far[RIGHT];
    if (far == 0 && length_of(out->near) == length_of(self->tied)) {
        return 0;
    }
    const size_t count = length_of(out->core);
    float *weights = weigh_sites_roughly(self, out->core, self->rates[index]);
    for (size_t site = self->tied.begin; site < self->tied.end; site++) {
        weights[site - out->core.begin] = 0;
    }

    const int32_t *class = self->search->track->class + out->core.begin;
    spoor_floats product[BOUND_VECTORS];
    spoor_ints exponent[BOUND_VECTORS] = {0};
    for (int part = 0; part < BOUND_VECTORS; part++) {
        product[part] = (spoor_floats){0} + 1;
    }
    for (size_t site = 0; site < count;) {
        for (const size_t stop = SPOOR_MIN(site + model->safe_factors, count); site < stop;
             site++) {
            const spoor_floats *envelope = envelope_of(model, class[site]);
            for (int part = 0; part < BOUND_VECTORS; part++) {
                product[part] *= 1 + weights[site] * envelope[part];
            }
        }
        for (int part = 0; part < BOUND_VECTORS; part++) {
            exponent[part] += ((spoor_ints) product[part] >> 23) - 127;
            product[part] = (spoor_floats) (((spoor_ints) product[part] & 0x7fffff) | 127 << 23);
        }
    }

    out->allowance = far + ROUNDING + ROUNDING_PER_SITE * (float) length_of(out->near);
    spoor_floats highest = {0};
    for (int part = 0; part < BOUND_VECTORS; part++) {
        const spoor_floats log2_bound = spoor_log2_floats(product[part]) +
                                        __builtin_convertvector(exponent[part], spoor_floats);
        spoor_floats bound = log2_bound * (float) (M_LN2 * 1.000001) + out->allowance +
                             ((const spoor_floats *) self->unused)[part];
        if (out->has_rim) {
            bound += left * ((const spoor_floats *) out->family_rims[LEFT])[part] +
                     right * ((const spoor_floats *) out->family_rims[RIGHT])[part];
        }
        ((spoor_floats *) out->bounds)[part] = bound;
        highest = spoor_max_floats(highest, bound);
    }
    return spoor_highest_float(highest);
}

static void survey(surroundings *self, double next)
{
    const spoor_mixture_search *search = self->search;
    const double *axis = search->track->axis;
    const double density =
        (double) length_of(self->widest) / (axis[self->widest.end - 1] - axis[self->widest.begin]);
    const double log_far = log(2 * density * search->model->mean_peak / FAR_ALLOWANCE);
    for (size_t index = 0; index < search->num_decays; index++) {
        if (!(self->place > self->starts[index] && self->place <= self->decay_bounds[index].end)) {
            lay_stretch(self, index, density, log_far, next);
        }
    }
    for (size_t index = 0; index < search->num_decays; index += LANES) {
        const spoor_floats power = spoor_distances_from(self->starts + index, self->place) *
                                   *(const spoor_floats *) &self->rates[index];
        *(spoor_floats *) &self->factors[LEFT][index] = spoor_exp2_floats(power);
        *(spoor_floats *) &self->factors[RIGHT][index] = spoor_exp2_floats(-power);
    }
    for (size_t index = 0; index < search->num_decays; index++) {
        if (self->starts[index] == self->place) {
            sum_stretch(self, index);
        }
        self->highest[index] = bound_families(self, index);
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
    range weighed; /* The sites that have their weights. */
    range window;  /* Empty until it is wanted. */
} decay_scoring;

static void weigh_out_to(surroundings *self, decay_scoring *current, range sites)
{
    if (length_of(sites) > length_of(current->weighed)) {
        for (int side = 0; side < SIDES; side++) {
            weigh(self, side_of(sites, current->weighed, side),
                  self->search->decays[current->decay]);
        }
        current->weighed = sites;
    }
}

static void sum_shape_rims(surroundings *self, decay_scoring *current, size_t group)
{
    const spoor_mixture_model *model = self->search->model;
    const double *excess = model->excess + group * model->num_classes * SPOOR_GROUP_SIZE;
    decay_bound *bounds = &self->decay_bounds[current->decay];
    weigh_out_to(self, current, bounds->near);
    for (int side = 0; side < SIDES; side++) {
        const range sites = side_of(bounds->near, bounds->core, side);
        const int32_t *class = self->search->track->class + sites.begin;
        const double *weights = self->weights + slot_of(self, sites.begin);
        spoor_doubles sums[INTERLEAVED][GROUP_VECTORS] = {0};
        for (size_t site = 0; site < length_of(sites);) {
#pragma GCC unroll 4
            for (int turn = 0; turn < INTERLEAVED && site < length_of(sites); turn++, site++) {
                for (int part = 0; part < GROUP_VECTORS; part++) {
                    sums[turn][part] +=
                        weights[site] *
                        ((const spoor_doubles *) (excess +
                                                  (size_t) class[site] * SPOOR_GROUP_SIZE))[part];
                }
            }
        }
        for (int part = 0; part < GROUP_VECTORS; part++) {
            spoor_doubles sum = sums[0][part];
            for (int turn = 1; turn < INTERLEAVED; turn++) {
                sum += sums[turn][part];
            }
            ((spoor_doubles *) bounds->shape_rims[group][side])[part] =
                (sum + ROUNDING * spoor_max_doubles(sum, -sum)) /
                self->factors[side][current->decay];
        }
    }
    spoor_set_bit(bounds->has_shape_rims, group);
}

/* Whether a shape could beat the best. `rims` is NULL if the product covers all near sites. */
static inline bool could_win(const surroundings *self, size_t decay, const group_product *product,
                             double (*rims)[SPOOR_GROUP_SIZE])
{
    spoor_longs reaches = {0};
    for (int part = 0; part < GROUP_VECTORS; part++) {
        /* A little over the mantissa's logarithm. */
        const spoor_doubles rest = product->mantissa[part] - 1;
        const spoor_doubles log2_mantissa =
            0.001 + rest * (1.42287 + rest * (0.15922 * rest - 0.58209));
        spoor_doubles bound =
            M_LN2 *
            (log2_mantissa + __builtin_convertvector(product->exponent[part], spoor_doubles));
        for (int side = 0; rims != NULL && side < SIDES; side++) {
            bound +=
                (double) self->factors[side][decay] * ((const spoor_doubles *) rims[side])[part];
        }
        reaches |= bound >= self->best.log_ratio - self->decay_bounds[decay].allowance;
    }
    return spoor_byte_mask((spoor_bytes) reaches) != 0;
}

static void multiply_out_to(surroundings *self, decay_scoring *current, size_t group, range inner,
                            range outer, group_product *product)
{
    weigh_out_to(self, current, outer);
    for (int side = 0; side < SIDES; side++) {
        multiply_sites(self, group, side_of(outer, inner, side), product);
    }
}

/* Outwards, for as long as it could win. */
static void score_group(surroundings *self, decay_scoring *current, size_t group)
{
    decay_bound *bounds = &self->decay_bounds[current->decay];
    group_product product = {0};
    for (int part = 0; part < GROUP_VECTORS; part++) {
        product.mantissa[part] += 1;
    }
    multiply_sites(self, group, bounds->core, &product);
    if (bounds->has_rim) {
        if (!spoor_bit(bounds->has_shape_rims, group)) {
            sum_shape_rims(self, current, group);
        }
        if (!could_win(self, current->decay, &product, bounds->shape_rims[group])) {
            return;
        }
        multiply_out_to(self, current, group, bounds->core, bounds->near, &product);
    }
    if (!could_win(self, current->decay, &product, NULL)) {
        return;
    }
    if (length_of(current->window) == 0) {
        current->window = sites_within(self, self->widest,
                                       SPOOR_MIXTURE_REACH / self->search->decays[current->decay]);
    }
    multiply_out_to(self, current, group, bounds->near, current->window, &product);
    spoor_mixture_fit fit =
        best_of(&product, self->search->model->shapes + group * SPOOR_GROUP_SIZE);
    fit.decay = current->decay;
    fit.num_sites = length_of(current->window) - length_of(self->tied);
    self->best = beats(fit, self->best) ? fit : self->best;
}

/* Score the families that could win at one rate of decay, the most promising first. */
static void examine(surroundings *self, size_t decay)
{
    const size_t *first_group = self->search->model->first_group;
    const decay_bound *bounds = &self->decay_bounds[decay];
    decay_scoring current = {decay, bounds->core};
    weigh(self, bounds->core, self->search->decays[decay]);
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

/* `following` is the next point's place. */
static bool fit_mixture(surroundings *self, spoor_mixture_point point, double following)
{
    const spoor_mixture_search *search = self->search;
    size_t next = self->best.decay; /* What suited the last point sets a high bar early. */
    self->best = (spoor_mixture_fit){0};
    self->place = point.place;
    self->widest = sites_within(self, (range){point.begin, point.end},
                                (SPOOR_MIXTURE_REACH + LONGEST_STRETCH) / search->decays[0]);
    self->tied = sites_within(self, self->widest, 0);
    if (self->widest.end - self->widest.begin == self->tied.end - self->tied.begin) {
        return true;
    }
    if (!measure_distances(self)) {
        return false;
    }
    survey(self, search->has_windows ? INFINITY : following - point.place);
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
                         .log_core_over_far =
                             log(FAR_ALLOWANCE / (2 * search->model->mean_peak * RIM_SQUARES))};
    bool succeeded = SPOOR_RESIZE(self.decay_bounds, search->num_decays);
    for (size_t index = 0; index < search->num_decays; index++) {
        self.log_decays[index] = log(search->decays[index]);
        self.rates[index] = (float) (-search->decays[index] / M_LN2);
        self.starts[index] = INFINITY;
    }
    for (size_t family = 0; family < SPOOR_FAMILIES; family++) {
        const size_t *groups = search->model->first_group + family;
        self.unused[family] = groups[0] == groups[1] ? -INFINITY : 0;
    }
    for (size_t point = 0; succeeded && point < count; point++) {
        if (!isnan(points[point].place)) {
            succeeded = fit_mixture(&self, points[point],
                                    point + 1 < count ? points[point + 1].place : NAN);
            fits_out[point] = self.best;
        }
    }
    free(self.decay_bounds);
    free(self.distances);
    free(self.rough_weights);
    free(self.weights);
    return succeeded;
}
