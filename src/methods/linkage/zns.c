#include "methods/linkage/zns.h"

#include "base/numeric.h"
#include "base/parallel.h"

enum {
    /* Windows that hold each SNP. At 2, both ways measure as many pairs. */
    LEAST_DEPTH = 4,
    /* A batch measures its first window's pairs a second time, so it is many windows long. */
    WIDTHS_PER_BATCH = 16,
};

typedef struct {
    spoor_units units;
    const spoor_window *windows;
    size_t *firsts; /* Each batch's first window, and then their number. */
    double *zns;
} slide;

static size_t width_of(const spoor_window *window)
{
    return window->end_site - window->first_site;
}

bool spoor_zns_should_slide(const spoor_window *windows, size_t count)
{
    size_t held = 0;
    for (size_t index = 0; index < count; index++) {
        held += width_of(&windows[index]);
    }
    return held > 0 && held >= LEAST_DEPTH * (windows[count - 1].end_site - windows->first_site);
}

static int sweep_batch(void *context, size_t batch, int worker, spoor_error *error)
{
    (void) worker;
    const slide *self = context;
    const size_t first = self->firsts[batch];
    const size_t count = self->firsts[batch + 1] - first;
    const spoor_window *windows = self->windows + first;
    const size_t span = windows[count - 1].end_site - windows->first_site;
    size_t reach = 0;
    for (size_t index = 0; index < count; index++) {
        reach = SPOOR_MAX(reach, width_of(&windows[index]));
    }
    spoor_arena arena = {0};
    spoor_pairs pairs = {0};
    size_t *sites = SPOOR_NEW(&arena, size_t, span + 1);
    spoor_pair_sweep sweep = {&pairs,
                              sites,
                              0,
                              SPOOR_R2,
                              SPOOR_NEW(&arena, double, span + SPOOR_PAIR_SUMS_MARGIN),
                              SPOOR_NEW(&arena, double, span + SPOOR_PAIR_SUMS_MARGIN)};
    for (size_t offset = 0; !arena.failed && offset < span; offset++) {
        sites[sweep.count] = windows->first_site + offset;
        sweep.count += spoor_segregates(self->units.panel->counts[sites[sweep.count]]);
    }
    const bool has_room = !arena.failed && spoor_pair_sweep_reserve(&sweep, &self->units, reach);
    if (has_room) {
        SPOOR_KERNEL(spoor_zns_sweep)(&sweep, windows, count, self->zns + first);
    }
    spoor_pairs_free(&pairs);
    spoor_arena_free(&arena);
    return has_room ? SPOOR_OK : spoor_no_memory(error);
}

int spoor_zns_slide(const spoor_panel *panel, const spoor_window *windows, size_t count,
                    double *zns_out, spoor_error *error)
{
    spoor_arena arena = {0};
    slide self = {spoor_finest_units(panel), windows, SPOOR_NEW(&arena, size_t, count + 1)};
    self.zns = zns_out;
    size_t num_batches = 0;
    for (size_t first = 0, end = 0; !arena.failed && first < count; first = end) {
        size_t reach = width_of(&windows[first]);
        for (end++; end < count && windows[end].first_site <= windows[end - 1].end_site &&
                    windows[end].first_site - windows[first].first_site <= WIDTHS_PER_BATCH * reach;
             end++) {
            reach = SPOOR_MAX(reach, width_of(&windows[end]));
        }
        self.firsts[++num_batches] = end;
    }
    const int status = arena.failed ? spoor_no_memory(error)
                                    : spoor_parallel_for(num_batches, sweep_batch, &self, error);
    spoor_arena_free(&arena);
    return status;
}
