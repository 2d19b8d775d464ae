#include "methods/series/timeline.h"

#include <math.h>

#include "base/numeric.h"
#include "base/order.h"

/* Times that differ by less than this share of the span differ only by rounding. */
#define SAME_TIME 1e-9

static void sort_samples(const spoor_timed_sample *samples, size_t count, spoor_keyed_row *rows)
{
    for (size_t index = 0; index < count; index++) {
        rows[index] = (spoor_keyed_row){spoor_real_key(samples[index].time), (int32_t) index};
    }
    spoor_order_rows(rows, rows + count, count);
    for (size_t index = 0; index < count; index++) {
        rows[index].key = samples[rows[index].row].replicate;
    }
    spoor_order_rows(rows, rows + count, count);
}

static double shortest_gap(const spoor_timed_sample *samples, const spoor_keyed_row *rows,
                           size_t count)
{
    double shortest = INFINITY;
    for (size_t index = 0; index < count; index++) {
        const bool follows = index > 0 && rows[index - 1].key == rows[index].key;
        const double gap =
            samples[rows[index].row].time - (follows ? samples[rows[index - 1].row].time : 0);
        shortest = gap > 0 ? fmin(shortest, gap) : shortest;
    }
    return shortest;
}

static void list_gaps(spoor_series_timeline *self)
{
    for (size_t index = 0; index < self->num_points; index++) {
        spoor_time_point *point = &self->points[index];
        const double before = !spoor_point_starts_replicate(self, index) ? point[-1].time
                              : self->shares_start                       ? 0
                                                                         : point->time;
        size_t gap = 0;
        while (gap < self->num_gaps &&
               fabs(self->gaps[gap] - (point->time - before)) > SAME_TIME * self->span) {
            gap++;
        }
        point->gap = point->time > before ? (int32_t) gap : -1;
        if (point->gap >= 0 && gap == self->num_gaps) {
            self->gaps[self->num_gaps++] = point->time - before;
        }
    }
}

bool spoor_series_timeline_lay(const spoor_timed_sample *samples, size_t count, size_t most_steps,
                               bool shares_start, spoor_arena *arena,
                               spoor_series_timeline *timeline_out)
{
    spoor_series_timeline *self = timeline_out;
    *self = (spoor_series_timeline){
        SPOOR_NEW(arena, spoor_time_point, count),     .order = SPOOR_NEW(arena, uint32_t, count),
        .point_of = SPOOR_NEW(arena, uint32_t, count), .num_samples = count,
        .gaps = SPOOR_NEW(arena, double, count),       .shares_start = shares_start};
    spoor_keyed_row *rows = SPOOR_NEW(arena, spoor_keyed_row, 2 * count);
    if (arena->failed) {
        return false;
    }
    sort_samples(samples, count, rows);
    for (size_t index = 0; index < count; index++) {
        self->span = fmax(self->span, samples[index].time);
    }
    const double step = self->span / (double) most_steps;
    self->is_exact = shortest_gap(samples, rows, count) >= step - SAME_TIME * self->span;
    spoor_time_point *point = NULL;
    for (size_t index = 0; index < count; index++) {
        const spoor_timed_sample *sample = &samples[rows[index].row];
        const double time = self->is_exact ? sample->time : round(sample->time / step) * step;
        if (point == NULL || point->time != time || point->replicate != sample->replicate) {
            point = &self->points[self->num_points++];
            *point = (spoor_time_point){time, sample->replicate, .first = index};
        }
        point->end = index + 1;
        point->alleles += sample->alleles;
        self->order[index] = (uint32_t) rows[index].row;
        self->point_of[rows[index].row] = (uint32_t) self->num_points - 1;
    }
    list_gaps(self);
    return true;
}

size_t spoor_replicate_end(const spoor_series_timeline *timeline, size_t point)
{
    do {
        point++;
    } while (point < timeline->num_points && !spoor_point_starts_replicate(timeline, point));
    return point;
}

size_t spoor_series_timeline_replicates(const spoor_series_timeline *timeline)
{
    size_t count = 0;
    for (size_t end = 0; end < timeline->num_points;) {
        end = spoor_replicate_end(timeline, end);
        count += timeline->points[end - 1].gap >= 0;
    }
    return count;
}

double spoor_series_timeline_noise(const spoor_series_timeline *timeline)
{
    double alleles = 0, sum = 0, squares = 0;
    for (size_t index = 0; index < timeline->num_points; index++) {
        const spoor_time_point *point = &timeline->points[index];
        const double share = point->time / timeline->span;
        alleles += point->alleles;
        sum += point->alleles * share;
        squares += point->alleles * share * share;
    }
    /* One allele at each of two dates gives 2. */
    return 1 / fmax(squares - sum * sum / alleles, 0.5);
}
