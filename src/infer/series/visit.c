#include "infer/series/visit.h"

#include "base/numeric.h"
#include "base/parallel.h"
#include "model/totals.h"

enum {
    SNPS_PER_TASK = 8 * SPOOR_SERIES_LANES,
    /* The spools' pages are given back after each round, which passes over about so many SNPs. */
    SPAN_OF_ROUND = 65536
};

typedef struct {
    spoor_series_counter counter;
    spoor_series_pass *pass;
    spoor_snp_visit visit;
} worker_state;

typedef struct {
    const spoor_snp_loop *loop;
    worker_state *workers;
    size_t first_task;
} loop_state;

/* Check the arena. */
static void start_counter(spoor_series_counter *counter, const spoor_series_data *data,
                          const spoor_series_timeline *timeline, spoor_arena *arena)
{
    size_t most_slots = 0;
    for (size_t index = 0; index < data->store.count; index++) {
        most_slots = SPOOR_MAX(most_slots, spoor_contig_haplotypes(&data->store.contigs[index]));
    }
    const size_t num_points = timeline->num_points;
    *counter = (spoor_series_counter){data,
                                      timeline,
                                      {SPOOR_NEW(arena, spoor_snp_lanes, num_points),
                                       SPOOR_NEW(arena, spoor_snp_lanes, num_points)},
                                      .derived = SPOOR_NEW(arena, double, data->names.count),
                                      .called = SPOOR_NEW(arena, double, data->names.count),
                                      .contig = SIZE_MAX,
                                      .groups = SPOOR_NEW(arena, spoor_slot_group, most_slots),
                                      .group_ends = SPOOR_NEW(arena, size_t, data->num_panels),
                                      .latest = SPOOR_NEW(arena, size_t, num_points)};
    counter->reads = data->kind.kind == SPOOR_POOLED_READS
                         ? SPOOR_NEW(arena, spoor_snp_lanes, num_points)
                         : counter->block.called;
    if (data->kind.kind == SPOOR_LIKELIHOODS) {
        counter->block.genotypes =
            spoor_arena_alloc(arena, data->names.count, sizeof(*counter->block.genotypes));
        for (size_t phred = 0; phred < SPOOR_COUNT(counter->from_phred); phred++) {
            counter->from_phred[phred] = exp10(-(double) SPOOR_MIN(phred, 100) / 10);
        }
    }
}

static void sum_points(spoor_snp_visit *visit)
{
    const spoor_series_timeline *timeline = visit->counter->timeline;
    const spoor_series_block *block = &visit->counter->block;
    double derived = 0, first = NAN;
    visit->called = 0;
    visit->num_dates = 1;
    for (size_t point = 0; point < timeline->num_points; point++) {
        if (!timeline->shares_start && spoor_point_starts_replicate(timeline, point)) {
            first = NAN;
        }
        if (block->called[point][visit->lane] > 0) {
            derived += block->derived[point][visit->lane];
            visit->called += block->called[point][visit->lane];
            first = isnan(first) ? timeline->points[point].time : first;
            visit->num_dates += timeline->points[point].time != first;
        }
    }
    visit->frequency = derived / visit->called;
}

static int visit_some(void *context, size_t task, int worker, spoor_error *error)
{
    (void) error;
    const loop_state *self = context;
    const spoor_snp_loop *loop = self->loop;
    worker_state *own = &self->workers[loop->in_order ? 0 : worker];
    spoor_snp_visit *visit = &own->visit;
    const size_t start = (self->first_task + task) * SNPS_PER_TASK;
    const size_t end = SPOOR_MIN(start + SNPS_PER_TASK, loop->count);
    for (size_t first = start; first < end; first += SPOOR_SERIES_LANES) {
        const size_t width = SPOOR_MIN(SPOOR_SERIES_LANES, end - first);
        for (size_t lane = 0; lane < SPOOR_SERIES_LANES; lane++) {
            SPOOR_KERNEL(spoor_count_by_point)
            (&own->counter, loop->snps[first + SPOOR_MIN(lane, width - 1)], lane);
        }
        if (loop->hmm != NULL) {
            SPOOR_KERNEL(spoor_series_run)(loop->hmm, &own->counter.block, own->pass);
        }
        for (visit->lane = 0; visit->lane < width; visit->lane++) {
            visit->index = first + visit->lane;
            visit->snp = loop->snps[visit->index];
            sum_points(visit);
            if (loop->hmm != NULL) {
                spoor_s_curve_fit(&loop->hmm->knots,
                                  (double *) own->pass->log_likelihood + visit->lane,
                                  SPOOR_SERIES_LANES, &visit->curve);
            }
            loop->visit(loop->context, visit);
        }
    }
    return SPOOR_OK;
}

int spoor_series_visit(const spoor_snp_loop *loop, spoor_error *error)
{
    const int width = loop->in_order ? 1 : spoor_parallel_width();
    spoor_arena arena = {0};
    loop_state self = {loop, SPOOR_NEW(&arena, worker_state, (size_t) width)};
    for (int worker = 0; !arena.failed && worker < width; worker++) {
        worker_state *own = &self.workers[worker];
        start_counter(&own->counter, loop->data, loop->timeline, &arena);
        own->pass = loop->hmm == NULL ? NULL : spoor_series_pass_create(loop->hmm, &arena);
        own->visit = (spoor_snp_visit){.worker = worker, .counter = &own->counter};
    }
    int status = arena.failed ? spoor_no_memory(error) : SPOOR_OK;
    const size_t num_tasks = (loop->count + SNPS_PER_TASK - 1) / SNPS_PER_TASK;
    const size_t per_round =
        SPOOR_MAX(num_tasks * SPAN_OF_ROUND / loop->data->varying.count, 2 * (size_t) width);
    for (; status == SPOOR_OK && self.first_task < num_tasks; self.first_task += per_round) {
        const size_t count = SPOOR_MIN(per_round, num_tasks - self.first_task);
        for (size_t task = 0; loop->in_order && task < count; task++) {
            visit_some(&self, task, 0, error);
        }
        status = loop->in_order ? spoor_check_cancelled(error)
                                : spoor_parallel_for(count, visit_some, &self, error);
        spoor_spool_rest(&loop->data->store.spool);
        if (loop->data->cells.mapping != NULL) {
            spoor_spool_rest(&loop->data->cells);
        }
    }
    spoor_arena_free(&arena);
    return status;
}

spoor_frequency_sample spoor_visit_sample(const spoor_snp_visit *visit, size_t point)
{
    const spoor_series_counter *counter = visit->counter;
    const double called = counter->block.called[point][visit->lane];
    return (spoor_frequency_sample){counter->block.derived[point][visit->lane] / called, called,
                                    counter->reads[point][visit->lane]};
}

size_t spoor_visit_changes(const spoor_snp_visit *visit, spoor_frequency_change *changes_out,
                           bool *one_founder_out)
{
    const spoor_series_timeline *timeline = visit->counter->timeline;
    const spoor_time_point *points = timeline->points;
    size_t founder = 0, count = 0;
    while (points[founder].time > 0) {
        founder++;
    }
    *one_founder_out = false;
    for (size_t first = 0, end = 0; first < timeline->num_points; first = end) {
        end = spoor_replicate_end(timeline, first);
        const size_t from = points[first].gap >= 0 ? founder : first;
        *one_founder_out |= from != first;
        if (from != end - 1) {
            changes_out[count] = (spoor_frequency_change){spoor_visit_sample(visit, from),
                                                          spoor_visit_sample(visit, end - 1),
                                                          points[end - 1].time - points[from].time};
            count += changes_out[count].generations > 0;
        }
    }
    return count;
}
