/* Over d Morgans a state changes its path with the odds d times that rate. If it does not, it moves
 * within the path likewise. Those are the chances for a distance which is exponential with mean d,
 * and need no exp. Quick moves within a path so take nothing from the rate that dates the tracts.
 */
#include "infer/tracts/hmm.h"

#include <string.h>

#include "base/vector_math.h"

enum {
    STATES = SPOOR_TRACT_STATES,
    LANES = SPOOR_LANES(float),
    PADDED = 16 /* States, in whole vectors. */
};

/* No bin tells more than this many bits against a state, which keeps floats normal. */
#define MOST_BITS 30.0F

/* NOLINTNEXTLINE(bugprone-macro-parentheses): it declares `state`. */
#define EACH_STATE(state) _Pragma("GCC unroll 12") for (int state = 0; (state) < STATES; (state)++)

typedef uint16_t shorts __attribute__((vector_size(2 * LANES), aligned(2), may_alias));

typedef struct {
    float start[STATES];
    float leave[2][PADDED]; /* The sums of the rates within the path, and out of it. */
    float move[STATES][STATES];
    float emit[SPOOR_NUM_SEEN][STATES]; /* In bits. */
} tables;

/* What the forward pass leaves of a bin. */
typedef struct {
    spoor_floats forward[STATES], emission[STATES], scale;
} column;

typedef struct {
    spoor_floats start[STATES], waited[2][STATES];
    spoor_floats move[STATES][STATES];
    spoor_floats emit[SPOOR_NUM_SEEN][STATES];
} lane_sums;

typedef struct {
    const spoor_tract_hmm *hmm;
    const spoor_bin_batch *batch;
    const spoor_tract_bin *bins;
    size_t first_lane;
    column *columns;
    tables tables;
} pass;

static inline bool crosses(int from, int to)
{
    return (from >= SPOOR_FIRST_MIGRANT) != (to >= SPOOR_FIRST_MIGRANT);
}

static void fill_tables(const spoor_tract_terms *logs, tables *out)
{
    for (int from = 0; from < STATES; from++) {
        out->start[from] = expf((float) logs->start[from]);
        for (int to = 0; to < STATES; to++) {
            out->move[from][to] = from == to ? 0 : expf((float) logs->move[from][to]);
            out->leave[crosses(from, to)][from] += out->move[from][to];
        }
        for (int seen = 0; seen < SPOOR_NUM_SEEN; seen++) {
            out->emit[seen][from] = (float) (logs->emit[from][seen] / M_LN2);
        }
    }
}

static inline spoor_floats count_of(const pass *self, size_t bin, int seen)
{
    const shorts counts = *(const shorts *) &self->batch->counts[bin].of[seen][self->first_lane];
    return __builtin_convertvector(__builtin_convertvector(counts, spoor_ints), spoor_floats) *
           (seen == SPOOR_SEEN_CALLED ? self->bins[bin].diversity / SPOOR_ALL_CALLED : 1);
}

/* Returns the log2 of the factor that was taken out. */
static inline spoor_floats emit(const pass *self, size_t bin, spoor_floats *out)
{
    spoor_floats bits[STATES] = {0};
    for (int seen = 0; seen < self->hmm->num_seen; seen++) {
        const spoor_floats count = count_of(self, bin, seen);
        EACH_STATE(state)
        {
            bits[state] += count * self->tables.emit[seen][state];
        }
    }
    spoor_floats most = bits[0];
    EACH_STATE(state)
    {
        most = spoor_max_floats(most, bits[state]);
    }
    EACH_STATE(state)
    {
        out[state] =
            spoor_exp2_floats(spoor_max_floats(bits[state] - most, (spoor_floats){0} - MOST_BITS));
    }
    return most;
}

/* The chances of no move within the path, and of none out of it. */
static inline void staying(const tables *model, float morgans, float out[2][PADDED])
{
    for (int way = 0; way < 2; way++) {
        for (int state = 0; state < STATES; state += LANES) {
            *(spoor_floats *) &out[way][state] =
                1 / (1 + morgans * *(const spoor_floats *) &model->leave[way][state]);
        }
    }
}

static double run_forward(const pass *self, spoor_floats used)
{
    const tables *model = &self->tables;
    spoor_floats bits = {0};
    for (size_t bin = 0; bin < self->batch->num_bins; bin++) {
        column *here = &self->columns[bin];
        bits += emit(self, bin, here->emission);
        spoor_floats next[STATES] = {0};
        if (bin == 0) {
            EACH_STATE(state)
            {
                next[state] += model->start[state];
            }
        } else {
            const float morgans = self->bins[bin].morgans;
            float stay[2][PADDED];
            staying(model, morgans, stay);
            EACH_STATE(from)
            {
                const spoor_floats kept = here[-1].forward[from] * (stay[0][from] * stay[1][from]);
                const spoor_floats moved[2] = {kept * morgans,
                                               here[-1].forward[from] * (stay[1][from] * morgans)};
                next[from] += kept;
                EACH_STATE(to)
                {
                    next[to] += moved[crosses(from, to)] * model->move[from][to];
                }
            }
        }
        spoor_floats total = {0};
        EACH_STATE(state)
        {
            next[state] *= here->emission[state];
            total += next[state];
        }
        const spoor_floats scale = here->scale = 1 / total;
        EACH_STATE(state)
        {
            here->forward[state] = next[state] * scale;
        }
        bits += spoor_log2_floats(total);
    }
    return M_LN2 * spoor_sum_floats(bits * used);
}

/* From a bin to the one before. `sums` may be NULL. */
static inline void step_back(const pass *self, size_t bin, spoor_floats *backward, lane_sums *sums)
{
    const tables *model = &self->tables;
    const column *here = &self->columns[bin];
    const float morgans = self->bins[bin].morgans;
    float stay[2][PADDED];
    staying(model, morgans, stay);
    spoor_floats ahead[STATES];
    EACH_STATE(state)
    {
        ahead[state] = backward[state] * here->emission[state] * here->scale;
    }
    EACH_STATE(from)
    {
        spoor_floats moved[2] = {0};
        EACH_STATE(to)
        {
            moved[crosses(from, to)] += ahead[to] * model->move[from][to];
        }
        const spoor_floats within = (ahead[from] + moved[0] * morgans) * stay[0][from];
        backward[from] = (within + moved[1] * morgans) * stay[1][from];
        if (sums != NULL) {
            const spoor_floats leaving = here[-1].forward[from] * (morgans * stay[1][from]);
            const spoor_floats moving = leaving * stay[0][from];
            sums->waited[0][from] += moving * within;
            sums->waited[1][from] += leaving * backward[from];
            EACH_STATE(to)
            {
                sums->move[from][to] += (crosses(from, to) ? leaving : moving) * ahead[to];
            }
        }
    }
}

static void run_backward(const pass *self, spoor_floats used, lane_sums *sums, float *migrant_out)
{
    spoor_floats backward[STATES];
    EACH_STATE(state)
    {
        backward[state] = used;
    }
    for (size_t bin = self->batch->num_bins; bin-- > 0;) {
        spoor_floats posterior[STATES];
        spoor_floats migrant = {0};
        EACH_STATE(state)
        {
            posterior[state] = self->columns[bin].forward[state] * backward[state];
            migrant += posterior[state] * (float) (state >= SPOOR_FIRST_MIGRANT);
        }
        if (migrant_out != NULL) {
            *(spoor_floats *) &migrant_out[bin * SPOOR_GROUP + self->first_lane] = migrant;
        }
        for (int seen = 0; sums != NULL && seen < self->hmm->num_seen; seen++) {
            const spoor_floats count = count_of(self, bin, seen);
            EACH_STATE(state)
            {
                sums->emit[seen][state] += count * posterior[state];
            }
        }
        if (bin > 0) {
            step_back(self, bin, backward, sums);
        } else if (sums != NULL) {
            memcpy(sums->start, posterior, sizeof(posterior));
        }
    }
}

static void add_lanes(const tables *model, const lane_sums *lanes, spoor_tract_sums *sums)
{
    for (int from = 0; from < STATES; from++) {
        const double started = spoor_sum_floats(lanes->start[from]);
        sums->used.start[from] += started;
        sums->slope.start[from] += started;
        for (int to = 0; to < STATES; to++) {
            const double moves = model->move[from][to] * spoor_sum_floats(lanes->move[from][to]);
            const double waited = spoor_sum_floats(lanes->waited[crosses(from, to)][from]);
            sums->used.move[from][to] += moves;
            sums->slope.move[from][to] += moves - model->move[from][to] * waited;
        }
        for (int seen = 0; seen < SPOOR_NUM_SEEN; seen++) {
            const double count = spoor_sum_floats(lanes->emit[seen][from]);
            sums->used.emit[from][seen] += seen == SPOOR_SEEN_CALLED ? 0 : count;
            sums->slope.emit[from][seen] += count;
        }
    }
}

/* NOLINTBEGIN(readability-non-const-parameter): scratch is written as columns. */
double SPOOR_DEFINE_KERNEL(spoor_tract_pass)(const spoor_tract_hmm *hmm,
                                             const spoor_bin_batch *batch, float *scratch,
                                             spoor_tract_sums *sums, float *migrant_out)
/* NOLINTEND(readability-non-const-parameter) */
{
    pass self = {hmm, batch, batch->binned->bins + batch->first_bin, 0, (column *) scratch};
    fill_tables(&hmm->logs, &self.tables);
    const size_t size = spoor_group_size(&batch->binned->sequences, batch->group);
    double log_likelihood = 0;
    for (; self.first_lane < size; self.first_lane += LANES) {
        spoor_floats used = {0};
        for (size_t lane = 0; lane < LANES; lane++) {
            used[lane] = (float) (self.first_lane + lane < size);
        }
        log_likelihood += run_forward(&self, used);
        if (sums != NULL) {
            lane_sums lanes = {0};
            run_backward(&self, used, &lanes, migrant_out);
            add_lanes(&self.tables, &lanes, sums);
        } else if (migrant_out != NULL) {
            run_backward(&self, used, NULL, migrant_out);
        }
    }
    return log_likelihood;
}
