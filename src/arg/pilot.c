#include "arg/pilot.h"

#include "arg/sizes.h"
#include "base/numeric.h"
#include "base/parallel.h"

/* The pieces hold this many calls, or this share of the contig if that is more. Shards wait for
 * them, so they never add up to more than a chunk. */
enum {
    CALLS = 400000,
    SHARE = 16,
    PIECE_COLUMNS = 2048,
    LEAST_COLUMNS = 768,
    MOST_PIECES = 8,
    MOST_EARLY_PIECES = 2,
    ROUNDS = 2,
};

typedef struct {
    const spoor_variants *variants;
    const spoor_levels *levels;
    spoor_chunk_plan plan;
    size_t num_pieces;
    spoor_coalescences sums[MOST_PIECES];
} pilot;

static int draw_piece(void *context, size_t piece, int worker, spoor_error *error)
{
    (void) worker;
    pilot *self = context;
    const size_t total = self->variants->num_columns;
    spoor_chunk_plan plan = self->plan;
    plan.first_column = total * (2 * piece + 1) / (2 * self->num_pieces) - plan.num_columns / 2;
    plan.first_column = SPOOR_MIN(plan.first_column, total - plan.num_columns);
    spoor_trees trees = {0};
    int status = spoor_chunk_infer(self->variants, self->levels, plan, &trees, error);
    status =
        status ? status : spoor_coalescences_add(&self->sums[piece], self->levels, &trees, error);
    spoor_trees_free(&trees);
    return status;
}

int spoor_run_pilot(const spoor_variants *variants, spoor_chunk_plan plan, spoor_levels *levels,
                    spoor_error *error)
{
    const size_t total = variants->num_columns;
    const size_t wanted =
        SPOOR_MIN(SPOOR_MAX(CALLS / variants->panel.num_haplotypes, total / SHARE),
                  MOST_PIECES * PIECE_COLUMNS);
    const size_t num_pieces = SPOOR_MAX(SPOOR_MIN(wanted, total) / PIECE_COLUMNS, 1);
    plan.rounds = 0;
    plan.num_columns = SPOOR_MIN(SPOOR_MAX(wanted / num_pieces, LEAST_COLUMNS), total / num_pieces);
    for (int round = 0; round < ROUNDS; round++) {
        plan.seed = spoor_mix(plan.seed);
        /* An early round only sets the last one's start, which a few pieces do well enough. */
        pilot self = {variants, levels, plan,
                      round + 1 < ROUNDS ? SPOOR_MIN(num_pieces, MOST_EARLY_PIECES) : num_pieces};
        if (spoor_parallel_for(self.num_pieces, draw_piece, &self, error)) {
            return error->status;
        }
        spoor_levels_fit(levels, self.sums, self.num_pieces);
    }
    return SPOOR_OK;
}
