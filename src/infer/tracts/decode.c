#include "infer/tracts/decode.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"
#include "base/parallel.h"
#include "infer/tracts/carriers.h"

enum {
    /* A contig is decoded in pieces, with margins beyond which a bin has no say. */
    PIECE = 1024,
    MARGIN = 128,
    MOST_BINS = PIECE + 2 * MARGIN,
    POOLED_PASSES = 2,
};

typedef struct {
    spoor_bin_batch batch; /* Of the piece with its margins. */
    float *scratch;
    float *migrant; /* By group, bin and lane. */
    float *alone;   /* The same from the first pass, if there are more. */
} workspace;

typedef struct {
    const spoor_binned_contig *binned;
    const spoor_tract_sequences *sequences;
    spoor_tract_hmm hmm, pooled;
    bool pools;
    float threshold;
    workspace *workspaces;
    spoor_tract *open; /* By sequence. Its probability is a sum, and 0 outside a tract. */
    spoor_contig_tracts *out;
} decoder;

static int decode_piece(void *context, size_t piece, int worker, spoor_error *error)
{
    const decoder *self = context;
    workspace *own = &self->workspaces[worker];
    spoor_bin_batch *batch = &own->batch;
    batch->first_bin = piece == 0 ? 0 : piece * PIECE - MARGIN;
    batch->num_bins =
        SPOOR_MIN((piece + 1) * PIECE + MARGIN, self->binned->count) - batch->first_bin;
    spoor_arena arena = {0};
    for (int round = 0; round <= (self->pools ? POOLED_PASSES : 0) && !arena.failed; round++) {
        const spoor_carrier_evidence *evidence =
            round == 0 ? NULL : spoor_carriers_weigh(*batch, own->migrant, &arena);
        for (size_t group = 0; group < self->sequences->num_groups && !arena.failed; group++) {
            float *migrant = own->migrant + group * batch->num_bins * SPOOR_GROUP;
            float *alone = own->alone + (migrant - own->migrant);
            batch->group = group;
            SPOOR_KERNEL(spoor_observe)(batch);
            if (evidence != NULL) {
                spoor_carriers_count(evidence, alone, batch);
            }
            SPOOR_KERNEL(spoor_tract_pass)
            (round == 0 ? &self->hmm : &self->pooled, batch, own->scratch, NULL, migrant);
            if (round == 0 && self->pools) {
                memcpy(alone, migrant, batch->num_bins * SPOOR_GROUP * sizeof(float));
            }
        }
    }
    const int status = arena.failed ? spoor_no_memory(error) : SPOOR_OK;
    spoor_arena_free(&arena);
    return status;
}

static bool close_tract(spoor_contig_tracts *out, spoor_tract *open)
{
    if (!SPOOR_RESERVE(out->tracts, out->capacity, out->count + 1)) {
        return false;
    }
    open->probability =
        fmin(open->probability / (double) (open->last_bin - open->first_bin + 1), 1);
    out->tracts[out->count++] = *open;
    open->probability = 0;
    return true;
}

/* One group in one bin. */
static bool extend_tracts(const decoder *self, size_t group, size_t bin, const float *migrant)
{
    const spoor_tract_bin *bins = self->binned->bins;
    const uint32_t *firsts = self->binned->contig->panels[0].first_haplotype;
    const bool ends = bin + 1 == self->binned->count || bins[bin + 1].start > bins[bin].end + 1;
    const size_t size = spoor_group_size(self->sequences, group);
    spoor_contig_tracts *out = self->out;
    bool kept = true;
    for (size_t lane = 0; lane < size; lane++) {
        spoor_tract *open = &self->open[group * SPOOR_GROUP + lane];
        if (open->copy == 2 && firsts[open->unit + 1] - firsts[open->unit] < 2) {
            continue;
        }
        const bool is_called = migrant[lane] > self->threshold;
        out->expected[bin] += migrant[lane];
        if (is_called) {
            out->called[bin] += migrant[lane];
            open->first_bin = open->probability > 0 ? open->first_bin : bin;
            open->last_bin = bin;
            open->probability += migrant[lane];
        }
        if (open->probability > 0 && (ends || !is_called)) {
            kept &= close_tract(out, open);
        }
    }
    return kept;
}

static int collect_piece(void *context, size_t piece, int worker, spoor_error *error)
{
    const decoder *self = context;
    const workspace *own = &self->workspaces[worker];
    const size_t end = SPOOR_MIN((piece + 1) * PIECE, self->binned->count);
    for (size_t group = 0; group < self->sequences->num_groups; group++) {
        for (size_t bin = piece * PIECE; bin < end; bin++) {
            const size_t row = group * own->batch.num_bins + bin - own->batch.first_bin;
            if (!extend_tracts(self, group, bin, own->migrant + row * SPOOR_GROUP)) {
                return spoor_no_memory(error);
            }
        }
    }
    return SPOOR_OK;
}

static int by_start(const void *first, const void *second)
{
    const spoor_tract *a = first;
    const spoor_tract *b = second;
    return a->first_bin != b->first_bin ? SPOOR_COMPARE(a->first_bin, b->first_bin)
           : a->unit != b->unit         ? SPOOR_COMPARE(a->unit, b->unit)
                                        : SPOOR_COMPARE(a->copy, b->copy);
}

int spoor_decode_tracts(const spoor_binned_contig *binned, const spoor_tract_model *model,
                        double threshold, spoor_arena *arena, spoor_contig_tracts *tracts_out,
                        spoor_error *error)
{
    spoor_arena scratch = {0};
    const spoor_tract_sequences *sequences = &binned->sequences;
    const size_t num_pieces = (binned->count + PIECE - 1) / PIECE;
    const size_t num_workers = spoor_parallel_width();
    const size_t most_bins = SPOOR_MIN(binned->count, MOST_BINS);
    const size_t num_lanes = sequences->num_groups * SPOOR_GROUP;
    decoder self = {binned,
                    sequences,
                    .pools = model->design == SPOOR_FROM_GHOST,
                    (float) threshold,
                    SPOOR_NEW(&scratch, workspace, num_workers),
                    SPOOR_NEW(&scratch, spoor_tract, num_lanes),
                    tracts_out};
    spoor_tract_model_build(model, &self.hmm);
    self.pooled = spoor_carriers_hmm(&self.hmm);
    for (size_t worker = 0; !scratch.failed && worker < num_workers; worker++) {
        self.workspaces[worker] =
            (workspace){{binned, .counts = SPOOR_NEW(&scratch, spoor_bin_counts, most_bins)},
                        SPOOR_NEW(&scratch, float, most_bins *SPOOR_TRACT_SCRATCH),
                        SPOOR_NEW(&scratch, float, most_bins *num_lanes),
                        SPOOR_NEW(&scratch, float, self.pools ? most_bins *num_lanes : 0)};
    }
    for (size_t lane = 0; !scratch.failed && lane < num_lanes; lane++) {
        self.open[lane].unit = lane % (sequences->num_firsts * SPOOR_GROUP);
        self.open[lane].copy = 1 + lane / (sequences->num_firsts * SPOOR_GROUP);
    }
    tracts_out->expected = SPOOR_NEW(arena, float, binned->count);
    tracts_out->called = SPOOR_NEW(arena, float, binned->count);
    const int status =
        scratch.failed || arena->failed
            ? spoor_no_memory(error)
            : spoor_parallel_ordered(num_pieces, decode_piece, collect_piece, &self, error);
    for (size_t index = 0; index < tracts_out->count; index++) {
        spoor_tract *tract = &tracts_out->tracts[index];
        float most = 0;
        for (size_t bin = tract->first_bin; bin <= tract->last_bin; bin++) {
            most = SPOOR_MAX(most, tracts_out->called[bin]);
        }
        tract->frequency = fmin((double) most / binned->contig->panels[0].num_haplotypes, 1);
    }
    if (tracts_out->count > 0) {
        qsort(tracts_out->tracts, tracts_out->count, sizeof(spoor_tract), by_start);
    }
    spoor_arena_free(&scratch);
    return status;
}
