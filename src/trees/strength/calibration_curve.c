#include "trees/strength/calibration_curve.h"

#include <math.h>

#include <gsl/gsl_cdf.h>

#include "base/numeric.h"

/* Of the smoothing kernels, in asinh(s / unit). Wider ones flatten the curve,
 * and narrower ones follow the noise of 200 replicates. */
#define CENTRE_WIDTH 0.45
#define SPREAD_WIDTH 0.7

/* About so many numbers describe the centres. Fitting them hides some of the spread, and their own
 * error adds as much. */
#define FITTED_NUMBERS 8

/* Student's t allows for a curve that is itself an estimate, and for tails that are heavier than
 * normal. Fewer degrees of freedom are more cautious; the test, which looks far out, has fewer. */
#define INTERVAL_FREEDOM 30
#define TEST_FREEDOM 10

enum {
    KNOTS = SPOOR_CALIBRATION_KNOTS,
    INVERSION_POINTS = 2000,
};

static double top_of(const spoor_calibration_curve *self)
{
    return asinh(self->most_s / self->unit);
}

static double place_of_replicate(const spoor_calibration_curve *self, size_t index, size_t count)
{
    const size_t neutral = count / 4;
    return index < neutral
               ? 0
               : top_of(self) * (double) (index + 1 - neutral) / (double) (count - neutral);
}

double spoor_calibration_curve_true_s(const spoor_calibration_curve *curve, size_t index,
                                      size_t count)
{
    return curve->unit * sinh(place_of_replicate(curve, index, count));
}

static double kernel(double distance, double width)
{
    return exp(-0.5 * distance * distance / (width * width));
}

static double interpolate(const spoor_calibration_curve *self, const double *knots, double place)
{
    const double at = SPOOR_CLAMP(place / top_of(self), 0, 1) * (KNOTS - 1);
    const size_t knot = SPOOR_MIN((size_t) at, KNOTS - 2);
    return knots[knot] + (at - (double) knot) * (knots[knot + 1] - knots[knot]);
}

/* A local linear regression. */
static double centre_at(const spoor_calibration_curve *self, const double *raw, size_t count,
                        double place)
{
    double weight = 0, x = 0, xx = 0, y = 0, xy = 0;
    for (size_t index = 0; index < count; index++) {
        const double distance = place_of_replicate(self, index, count) - place;
        if (!isnan(raw[index])) {
            const double share = kernel(distance, CENTRE_WIDTH);
            const double value = asinh(raw[index] / self->raw_unit);
            weight += share;
            x += share * distance;
            xx += share * distance * distance;
            y += share * value;
            xy += share * distance * value;
        }
    }
    return (xx * y - x * xy) / (weight * xx - x * x);
}

static double spread_at(const spoor_calibration_curve *self, const double *raw, size_t count,
                        double place)
{
    double weight = 0, squares = 0;
    for (size_t index = 0; index < count; index++) {
        const double own = place_of_replicate(self, index, count);
        const double miss =
            asinh(raw[index] / self->raw_unit) - interpolate(self, self->centre, own);
        if (!isnan(miss)) {
            weight += kernel(own - place, SPREAD_WIDTH);
            squares += kernel(own - place, SPREAD_WIDTH) * miss * miss;
        }
    }
    return fmax(sqrt(squares / weight) * (1 + FITTED_NUMBERS / (double) count), 1e-3);
}

void spoor_calibration_curve_fit(spoor_calibration_curve *curve, const double *raw, size_t count)
{
    double sum = 0, known = 0;
    for (size_t index = 0; index < count / 4; index++) {
        sum += isnan(raw[index]) ? 0 : fabs(raw[index]);
        known += !isnan(raw[index]);
    }
    curve->raw_unit = fmax(sum / known, 1e-9);
    const double step = top_of(curve) / (KNOTS - 1);
    for (size_t knot = 0; knot < KNOTS; knot++) {
        const double centre = centre_at(curve, raw, count, step * (double) knot);
        curve->centre[knot] = knot == 0 ? centre : fmax(centre, curve->centre[knot - 1]);
    }
    for (size_t knot = 0; knot < KNOTS; knot++) {
        curve->spread[knot] = spread_at(curve, raw, count, step * (double) knot);
    }
}

/* How many standard deviations `raw` lies above what `s` gives. */
static double deviate_of(const spoor_calibration_curve *curve, double raw, double s)
{
    const double place = asinh(s / curve->unit);
    /* An allele in decline is not simulated: there the trees are taken at their word. */
    const double centre = s < 0 ? asinh(sinh(curve->centre[0]) + s / curve->raw_unit)
                                : interpolate(curve, curve->centre, place);
    return (asinh(raw / curve->raw_unit) - centre) / interpolate(curve, curve->spread, place);
}

double spoor_calibration_curve_p_value(const spoor_calibration_curve *curve, double raw)
{
    return 2 * gsl_cdf_tdist_Q(fabs(deviate_of(curve, raw, 0)), TEST_FREEDOM);
}

spoor_s_interval spoor_calibration_curve_invert(const spoor_calibration_curve *curve, double raw,
                                                double level)
{
    const double limit = gsl_cdf_tdist_Qinv((1 - level) / 2, INTERVAL_FREEDOM);
    const double most = curve->most_s;
    spoor_s_interval interval = {NAN, most, -most};
    /* Where the trees saturate, the s that fits best is arbitrary; the mean over those that fit is
     * steady. */
    double weight = 0, mean = 0;
    for (int point = -INVERSION_POINTS; point <= INVERSION_POINTS; point++) {
        const double place = top_of(curve) * point / INVERSION_POINTS;
        const double s = SPOOR_CLAMP(curve->unit * sinh(place), -most, most);
        const double deviate = deviate_of(curve, raw, s);
        interval.low = deviate <= limit ? fmin(interval.low, s) : interval.low;
        interval.high = deviate >= -limit ? s : interval.high;
        const double share = pow(1 + deviate * deviate / INTERVAL_FREEDOM, -INTERVAL_FREEDOM / 2.0);
        weight += share;
        mean += share * place;
    }
    interval.s = curve->unit * sinh(mean / weight);
    /* Trees more extreme than any s gives still bound it on one side only. */
    interval.low = fmin(interval.low, interval.s);
    interval.high = fmax(interval.high, interval.s);
    return interval;
}
