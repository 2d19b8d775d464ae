#include "methods/series/s_curve.h"

#include <math.h>

#include <gsl/gsl_linalg.h>

#include "base/numeric.h"

/* The spline is "not a knot": its third derivative is continuous next to each end. GSL's own are
 * straight there, which a log likelihood is not. */
static bool solve_bends(spoor_s_knots *self, spoor_arena *arena)
{
    const size_t count = self->count;
    double *system = SPOOR_NEW(arena, double, count *count);
    gsl_permutation order = {count, SPOOR_NEW(arena, size_t, count)};
    self->bends = SPOOR_NEW(arena, double, count *count);
    if (arena->failed) {
        return false;
    }
    for (size_t row = 0; row < count; row++) {
        const size_t knot = SPOOR_CLAMP(row, 1, count - 2);
        const double below = self->at[knot] - self->at[knot - 1];
        const double above = self->at[knot + 1] - self->at[knot];
        double *left = system + row * count + knot, *right = self->bends + row * count + knot;
        left[-1] = knot == row ? below : above;
        left[0] = (knot == row ? 2 : -1) * (below + above);
        left[1] = knot == row ? above : below;
        if (knot == row) {
            right[-1] = 6 / below;
            right[0] = -6 / below - 6 / above;
            right[1] = 6 / above;
        }
    }
    gsl_matrix_view matrix = gsl_matrix_view_array(system, count, count);
    int sign = 0;
    gsl_linalg_LU_decomp(&matrix.matrix, &order, &sign);
    for (size_t column = 0; column < count; column++) {
        gsl_vector_view side =
            gsl_vector_view_array_with_stride(self->bends + column, count, count);
        gsl_linalg_LU_svx(&matrix.matrix, &order, &side.vector);
    }
    return true;
}

bool spoor_s_knots_lay(double most, double widest, spoor_arena *arena, spoor_s_knots *knots_out)
{
    static const double shares[] = {-1, -0.65, -0.4, -0.2, -0.1, 0, 0.1, 0.2, 0.4, 0.65, 1};
    const size_t most_parts = (SPOOR_MOST_KNOTS - 1) / (SPOOR_COUNT(shares) - 1);
    *knots_out = (spoor_s_knots){most == 0, .bends = SPOOR_NEW(arena, double, 1)};
    if (most == 0) {
        return !arena->failed;
    }
    for (size_t index = 0; index + 1 < SPOOR_COUNT(shares); index++) {
        const double width = (shares[index + 1] - shares[index]) * most;
        const size_t parts = (size_t) SPOOR_CLAMP(ceil(width / widest), 1, (double) most_parts);
        for (size_t part = 0; part < parts; part++) {
            knots_out->at[knots_out->count++] =
                shares[index] * most + width * (double) part / (double) parts;
        }
    }
    knots_out->at[knots_out->count++] = most;
    return solve_bends(knots_out, arena);
}

/* The piece that starts at a knot, as a polynomial in the distance from it. */
typedef struct {
    double start, width, terms[4];
} cubic;

static cubic piece_of(const spoor_s_curve *curve, size_t knot)
{
    const double *at = curve->knots->at + knot, *value = curve->value + knot;
    const double *bend = curve->bend + knot;
    const double width = at[1] - at[0];
    return (cubic){at[0],
                   width,
                   {value[0], (value[1] - value[0]) / width - width * (2 * bend[0] + bend[1]) / 6,
                    bend[0] / 2, (bend[1] - bend[0]) / (6 * width)}};
}

static double height_of(const cubic *piece, double place)
{
    const double x = place - piece->start;
    return piece->terms[0] + x * (piece->terms[1] + x * (piece->terms[2] + x * piece->terms[3]));
}

static void climb(spoor_s_curve *curve, size_t knot)
{
    const cubic piece = piece_of(curve, knot);
    const double *terms = piece.terms;
    /* The root of the derivative at which the cubic is concave. */
    const double root = sqrt(terms[2] * terms[2] - 3 * terms[1] * terms[3]);
    const double x =
        terms[2] < 0 ? terms[1] / (root - terms[2]) : -(terms[2] + root) / (3 * terms[3]);
    if (x > 0 && x < piece.width && height_of(&piece, piece.start + x) > curve->highest) {
        curve->best = piece.start + x;
        curve->highest = height_of(&piece, curve->best);
    }
}

void spoor_s_curve_fit(const spoor_s_knots *knots, const double *values, size_t stride,
                       spoor_s_curve *curve_out)
{
    const size_t count = knots->count;
    size_t best = count / 2;
    for (size_t knot = 0; knot < count; knot++) {
        curve_out->value[knot] = values[knot * stride];
        best = values[knot * stride] > values[best * stride] ? knot : best;
    }
    for (size_t knot = 0; knot < count; knot++) {
        double bend = 0;
        for (size_t other = 0; other < count; other++) {
            bend += knots->bends[knot * count + other] * curve_out->value[other];
        }
        curve_out->bend[knot] = bend;
    }
    curve_out->knots = knots;
    curve_out->best = knots->at[best];
    curve_out->highest = curve_out->value[best];
    for (size_t knot = best - (best > 0); knot <= best && knot + 1 < count; knot++) {
        climb(curve_out, knot);
    }
}

static size_t knot_before(const spoor_s_knots *knots, double place)
{
    return spoor_lower_bound_real(knots->at + 1, knots->count - 2, place);
}

double spoor_s_curve_at(const spoor_s_curve *curve, double place)
{
    const spoor_s_knots *knots = curve->knots;
    const cubic piece = piece_of(curve, knot_before(knots, place));
    return height_of(&piece, SPOOR_CLAMP(place, knots->at[0], knots->at[knots->count - 1]));
}

double spoor_s_curve_reach(const spoor_s_curve *curve, double drop, bool upwards)
{
    const spoor_s_knots *knots = curve->knots;
    double inner = curve->best, inner_fall = 0;
    size_t knot = knot_before(knots, inner) + upwards;
    while (curve->highest - curve->value[knot] < drop) {
        inner = knots->at[knot];
        inner_fall = sqrt(curve->highest - curve->value[knot]);
        if (knot == (upwards ? knots->count - 1 : 0)) {
            return inner;
        }
        knot = upwards ? knot + 1 : knot - 1;
    }
    /* The root of the fall is nearly straight, so false position takes few rounds. */
    const cubic piece = piece_of(curve, knot - upwards);
    const double wanted = sqrt(drop);
    double outer = knots->at[knot], outer_fall = sqrt(curve->highest - curve->value[knot]);
    double place = outer, fall = outer_fall;
    for (int round = 0; round < 40 && fabs(fall - wanted) > 1e-4; round++) {
        place = inner + (outer - inner) * (wanted - inner_fall) / (outer_fall - inner_fall);
        fall = sqrt(fmax(curve->highest - height_of(&piece, place), 0));
        *(fall < wanted ? &inner : &outer) = place;
        *(fall < wanted ? &inner_fall : &outer_fall) = fall;
    }
    return place;
}

double spoor_s_curve_information(const spoor_s_curve *curve)
{
    return -curve->bend[curve->knots->count / 2];
}
