#include "trees/strength/yardstick.h"

#include <math.h>

#include <gsl/gsl_cdf.h>

#include "base/numeric.h"

/* Of the smoothing kernels, in asinh(s / unit). */
#define CENTRE_WIDTH 0.45
#define SPREAD_WIDTH 0.7

/* About so many numbers describe the centres. Fitting them hides some of the spread, and their own
 * error adds as much. */
#define FITTED_NUMBERS 8

/* Student's t allows for marks that are estimates, and for tails that are heavier than normal. */
#define INTERVAL_FREEDOM 30
#define TEST_FREEDOM 10

enum {
    MARKS = SPOOR_YARDSTICK_MARKS,
    READING_POINTS = 2000,
};

static double top_of(const spoor_yardstick *self)
{
    return asinh(self->most_s / self->unit);
}

static double place_of_trial(const spoor_yardstick *self, size_t index, size_t count)
{
    const size_t neutral = count / 4;
    return index < neutral
               ? 0
               : top_of(self) * (double) (index + 1 - neutral) / (double) (count - neutral);
}

double spoor_yardstick_trial(const spoor_yardstick *yardstick, size_t index, size_t count)
{
    return yardstick->unit * sinh(place_of_trial(yardstick, index, count));
}

static double kernel(double distance, double width)
{
    return exp(-0.5 * distance * distance / (width * width));
}

static double interpolate(const spoor_yardstick *self, const double *marks, double place)
{
    const double at = SPOOR_CLAMP(place / top_of(self), 0, 1) * (MARKS - 1);
    const size_t mark = SPOOR_MIN((size_t) at, MARKS - 2);
    return marks[mark] + (at - (double) mark) * (marks[mark + 1] - marks[mark]);
}

/* A local linear regression. */
static double centre_at(const spoor_yardstick *self, const double *raw, size_t count, double place)
{
    double weight = 0, x = 0, xx = 0, y = 0, xy = 0;
    for (size_t index = 0; index < count; index++) {
        const double distance = place_of_trial(self, index, count) - place;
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

static double spread_at(const spoor_yardstick *self, const double *raw, size_t count, double place)
{
    double weight = 0, squares = 0;
    for (size_t index = 0; index < count; index++) {
        const double own = place_of_trial(self, index, count);
        const double miss =
            asinh(raw[index] / self->raw_unit) - interpolate(self, self->centre, own);
        if (!isnan(miss)) {
            weight += kernel(own - place, SPREAD_WIDTH);
            squares += kernel(own - place, SPREAD_WIDTH) * miss * miss;
        }
    }
    return fmax(sqrt(squares / weight) * (1 + FITTED_NUMBERS / (double) count), 1e-3);
}

void spoor_yardstick_mark(spoor_yardstick *yardstick, const double *raw, size_t count)
{
    double sum = 0, known = 0;
    for (size_t index = 0; index < count / 4; index++) {
        sum += isnan(raw[index]) ? 0 : fabs(raw[index]);
        known += !isnan(raw[index]);
    }
    yardstick->raw_unit = fmax(sum / known, 1e-9);
    const double step = top_of(yardstick) / (MARKS - 1);
    for (size_t mark = 0; mark < MARKS; mark++) {
        const double centre = centre_at(yardstick, raw, count, step * (double) mark);
        yardstick->centre[mark] = mark == 0 ? centre : fmax(centre, yardstick->centre[mark - 1]);
    }
    for (size_t mark = 0; mark < MARKS; mark++) {
        yardstick->spread[mark] = spread_at(yardstick, raw, count, step * (double) mark);
    }
}

double spoor_yardstick_deviate(const spoor_yardstick *yardstick, double raw, double s)
{
    const double place = asinh(s / yardstick->unit);
    /* An allele in decline is not simulated: there the trees are taken at their word. */
    const double centre = s < 0 ? asinh(sinh(yardstick->centre[0]) + s / yardstick->raw_unit)
                                : interpolate(yardstick, yardstick->centre, place);
    return (asinh(raw / yardstick->raw_unit) - centre) /
           interpolate(yardstick, yardstick->spread, place);
}

double spoor_yardstick_p_value(const spoor_yardstick *yardstick, double raw)
{
    return 2 * gsl_cdf_tdist_Q(fabs(spoor_yardstick_deviate(yardstick, raw, 0)), TEST_FREEDOM);
}

spoor_yardstick_reading spoor_yardstick_read(const spoor_yardstick *yardstick, double raw,
                                             double level)
{
    const double limit = gsl_cdf_tdist_Qinv((1 - level) / 2, INTERVAL_FREEDOM);
    const double most = yardstick->most_s;
    spoor_yardstick_reading reading = {NAN, most, -most};
    /* Where the trees saturate, the s that fits best is arbitrary; the mean over those that fit is
     * steady. */
    double weight = 0, mean = 0;
    for (int point = -READING_POINTS; point <= READING_POINTS; point++) {
        const double place = top_of(yardstick) * point / READING_POINTS;
        const double s = SPOOR_CLAMP(yardstick->unit * sinh(place), -most, most);
        const double deviate = spoor_yardstick_deviate(yardstick, raw, s);
        reading.low = deviate <= limit ? fmin(reading.low, s) : reading.low;
        reading.high = deviate >= -limit ? s : reading.high;
        const double share = pow(1 + deviate * deviate / INTERVAL_FREEDOM, -INTERVAL_FREEDOM / 2.0);
        weight += share;
        mean += share * place;
    }
    reading.s = yardstick->unit * sinh(mean / weight);
    /* Trees more extreme than any s gives still bound it on one side only. */
    reading.low = fmin(reading.low, reading.s);
    reading.high = fmax(reading.high, reading.s);
    return reading;
}
