#include "infer/series/trajectories.h"

#include "methods/series/path.h"

const spoor_column spoor_series_trajectory_columns[] = {
    {"chrom", SPOOR_TEXT},     {"pos", SPOOR_INTEGER},
    {"replicate", SPOOR_TEXT}, {"date"},
    {"mean", .digits = 4},     {"low", .digits = 4},
    {"high", .digits = 4},     {"observed", .digits = 4},
    {"called", .digits = 5},   {0},
};

#define LEAST_S (-0.99)

typedef struct SPOOR_CELLS {
    const char *chrom;
    int64_t pos;
    const char *replicate;
    double date, mean, low, high, observed, called;
} trajectory_row;

typedef struct {
    const spoor_series_hmm *hmm;
    double level;
    double s; /* That fits the SNP's own change, whether selection or migration made it. */
    spoor_path_step *steps;
    size_t count;
    spoor_arena arena;
} tracer;

static void trace(void *context, const spoor_snp_visit *visit)
{
    tracer *self = context;
    self->steps = spoor_path_infer(self->hmm, &visit->counter->block, visit->lane, self->s,
                                   self->level, &self->arena, &self->count);
}

int spoor_series_add_trajectories(const spoor_series_testing *testing, const spoor_table *snps,
                                  const size_t *rows, size_t count, spoor_table *trajectories,
                                  spoor_error *error)
{
    const spoor_series_data *data = testing->data;
    spoor_series_hmm hmm;
    spoor_series_plan plan = testing->null->plan;
    plan.most_s = 0; /* Each SNP has its own transitions. */
    int status = spoor_series_hmm_lay(&hmm, testing->fine, plan, error);
    for (const size_t *row = rows; status == SPOOR_OK && row < rows + count; row++) {
        const spoor_series_row *snp = SPOOR_ROW(spoor_series_row, snps, *row);
        const int shift = spoor_table_find(snps, "s_migration");
        const double s = snp->s + (shift < 0 ? 0 : spoor_table_number(snps, *row, (size_t) shift));
        tracer self = {&hmm, testing->level, isnan(s) ? 0 : fmax(s, LEAST_S)};
        const spoor_snp_loop loop = {data, testing->fine, NULL,  &data->tested.items[*row],
                                     1,    trace,         &self, true};
        status = spoor_series_visit(&loop, error);
        trajectory_row *out =
            self.steps == NULL ? NULL
                               : (trajectory_row *) spoor_table_add_rows(trajectories, self.count);
        status = status || out != NULL ? status : spoor_no_memory(error);
        for (size_t index = 0; out != NULL && index < self.count; index++) {
            const spoor_path_step *step = &self.steps[index];
            const char *replicate = data->dates->replicates.items[step->replicate];
            out[index] = (trajectory_row){snp->chrom,
                                          snp->pos,
                                          replicate[0] == '\0' ? NULL : replicate,
                                          spoor_series_date(data, step->time),
                                          step->mean,
                                          step->low,
                                          step->high,
                                          step->derived / step->called,
                                          step->called};
        }
        spoor_arena_free(&self.arena);
    }
    spoor_series_hmm_free(&hmm);
    return status;
}
