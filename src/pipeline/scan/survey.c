/* Running a battery over contigs, and pooling each method's rows into the windows. */
#include <stdatomic.h>
#include <stdlib.h>

#include "base/numeric.h"
#include "base/parallel.h"
#include "pipeline/scan/battery.h"

typedef struct {
    spoor_battery *battery;
    const spoor_contig_source *source;
    spoor_tracks *tracks;
    spoor_table **waiting; /* By piece and member: rows that await the genome's moments. */
    atomic_size_t windows_done;
} survey;

static const spoor_standardisation *rule_of(const spoor_member *member)
{
    const bool has_rule =
        member->absence == NULL && member->plan.setup->method->standardisation.raw;
    return has_rule ? &member->plan.setup->method->standardisation : NULL;
}

static void pool_column(const survey *self, const spoor_piece *piece, size_t measure,
                        const spoor_table *rows, float *weights)
{
    const spoor_tracks *tracks = self->tracks;
    const spoor_measure *described = &self->battery->measures[measure];
    const bool takes_highest = self->battery->members[described->member].recipe.takes_highest;
    const int column = spoor_table_find(rows, described->column);
    const int position = spoor_table_find(rows, "pos");
    const int start = position >= 0 ? position : spoor_table_find(rows, "start");
    const int end = position >= 0 ? position : spoor_table_find(rows, "end");
    for (size_t row = 0; row < rows->num_rows; row++) {
        const double number = spoor_table_number(rows, row, column);
        const float value = (float) (described->takes_size ? fabs(number) : number);
        const spoor_cell *cells = spoor_table_row(rows, row);
        if (!isfinite(value)) {
            continue;
        }
        /* A test position on the border of two windows speaks for both. */
        const int64_t offset = (cells[start].integer + cells[end].integer) / 2 - piece->start;
        const size_t last = SPOOR_MIN((size_t) ((offset + 1) / tracks->width), piece->count - 1);
        for (size_t window = (size_t) (offset / tracks->width); window <= last; window++) {
            const size_t place = piece->first + window;
            float *pooled = &tracks->values[place * tracks->num_measures + measure];
            if (!spoor_window_is_scored(tracks, place)) {
                continue;
            }
            weights[window]++;
            *pooled = takes_highest || weights[window] == 1
                          ? fmaxf(*pooled, value)
                          : *pooled + (value - *pooled) / weights[window];
        }
    }
}

static int pool(const survey *self, size_t piece, size_t member, spoor_table *rows,
                spoor_error *error)
{
    const spoor_battery *battery = self->battery;
    const spoor_standardisation *rule = rule_of(&battery->members[member]);
    int status =
        rule ? spoor_score_bins_apply(&battery->bins[member], rule, rows, error) : SPOOR_OK;
    for (size_t measure = 0; status == SPOOR_OK && measure < battery->num_measures; measure++) {
        if (battery->measures[measure].member != member) {
            continue;
        }
        float *weights = calloc(self->tracks->pieces[piece].count, sizeof(*weights));
        if (weights == NULL) {
            return spoor_no_memory(error);
        }
        pool_column(self, &self->tracks->pieces[piece], measure, rows, weights);
        free(weights);
    }
    return status;
}

/* A whole genome's rows wait for their moments, so only the columns that matter are kept. */
static int set_aside(const spoor_standardisation *rule, const spoor_table *rows,
                     spoor_table **kept_out, spoor_error *error)
{
    const spoor_column columns[] = {
        {"pos", SPOOR_INTEGER}, {rule->raw}, {rule->z}, {rule->frequency}, {0}};
    *kept_out = spoor_table_create(columns);
    return *kept_out == NULL ? spoor_no_memory(error)
                             : spoor_table_append(*kept_out, rows, 0, rows->num_rows, error);
}

static int run_member(const survey *self, size_t piece, size_t index, const spoor_contig *contig,
                      spoor_error *error)
{
    const spoor_member *member = &self->battery->members[index];
    spoor_table *rows = NULL;
    int status = spoor_plan_score(&member->plan, contig, &rows, error);
    if (status != SPOOR_OK) {
        /* One contig that a method cannot read, such as a haploid one, only has no values. */
        return status == SPOOR_ERR_UNSUITED ? SPOOR_OK : status;
    }
    if (rule_of(member) != NULL && !self->battery->standardised) {
        spoor_table **kept = &self->waiting[piece * self->battery->num_members + index];
        status = set_aside(rule_of(member), rows, kept, error);
    } else {
        status = pool(self, piece, index, rows, error);
    }
    spoor_table_free(rows);
    return status;
}

static int survey_piece(void *context, size_t index, int worker, spoor_error *error)
{
    survey *self = context;
    const spoor_tracks *tracks = self->tracks;
    const spoor_piece *piece = &tracks->pieces[index];
    spoor_contig contig = {0};
    int status = self->source->fetch(self->source->context, index, worker, &contig, error);
    for (size_t window = piece->first; window < piece->first + piece->count; window++) {
        const int64_t start = spoor_window_start(tracks, piece, window);
        const int64_t end = spoor_window_end(tracks, piece, window);
        tracks->callable[window] =
            (float) spoor_mask_bases(&contig.callable, start, end) / (float) tracks->width;
    }
    for (size_t member = 0; status == SPOOR_OK && member < self->battery->num_members; member++) {
        if (self->battery->members[member].absence == NULL) {
            status = run_member(self, index, member, &contig, error);
        }
        spoor_log_progress(self->battery->settings->log, self->source->stage,
                           self->windows_done += piece->count,
                           tracks->num_windows * self->battery->num_members);
    }
    self->source->release(self->source->context, &contig);
    return status;
}

static int standardise_member(void *context, size_t member, int worker, spoor_error *error)
{
    (void) worker;
    const survey *self = context;
    const size_t stride = self->battery->num_members;
    spoor_score_bins *bins = &self->battery->bins[member];
    const spoor_standardisation *rule = rule_of(&self->battery->members[member]);
    int status = SPOOR_OK;
    bins->num_bins = SPOOR_USUAL_BINS;
    for (size_t piece = 0; status == SPOOR_OK && piece < self->tracks->num_pieces; piece++) {
        const spoor_table *rows = self->waiting[piece * stride + member];
        status = rows != NULL ? spoor_score_bins_add(bins, rule, rows, error) : SPOOR_OK;
    }
    spoor_score_bins_pool(bins, SPOOR_USUAL_BIN_SIZE);
    for (size_t piece = 0; status == SPOOR_OK && piece < self->tracks->num_pieces; piece++) {
        spoor_table *rows = self->waiting[piece * stride + member];
        status = rows != NULL ? pool(self, piece, member, rows, error) : SPOOR_OK;
    }
    return status;
}

static int run_survey(survey *self, spoor_error *error)
{
    const size_t num_waiting = self->tracks->num_pieces * self->battery->num_members;
    self->waiting = calloc(num_waiting + 1, sizeof(spoor_table *));
    if (self->waiting == NULL) {
        return spoor_no_memory(error);
    }
    int status = spoor_parallel_outer(self->tracks->num_pieces, survey_piece, NULL, self, error);
    if (status == SPOOR_OK && !self->battery->standardised) {
        status = spoor_parallel_for(self->battery->num_members, standardise_member, self, error);
    }
    for (size_t index = 0; index < num_waiting; index++) {
        spoor_table_free(self->waiting[index]);
    }
    free(self->waiting);
    return status;
}

int spoor_battery_survey(spoor_battery *battery, const spoor_contig_source *source,
                         spoor_tracks *tracks, spoor_error *error)
{
    tracks->num_measures = battery->num_measures;
    if (!spoor_tracks_allocate(tracks)) {
        return spoor_no_memory(error);
    }
    const spoor_checkpoints *checkpoints = battery->settings->checkpoints;
    const spoor_span results[] = {
        {tracks->values, tracks->num_windows * tracks->num_measures * sizeof(float)},
        {tracks->callable, tracks->num_windows * sizeof(float)},
        {battery->bins, battery->standardised ? 0 : battery->num_members * sizeof(*battery->bins)},
    };
    int status = SPOOR_OK;
    if (spoor_checkpoint_load(checkpoints, source->step, results, SPOOR_COUNT(results))) {
        spoor_log_note(battery->settings->log, "%s: resumed from an earlier run", source->stage);
    } else {
        status = run_survey(&(survey){battery, source, tracks}, error);
        status = status ? status
                        : spoor_checkpoint_save(checkpoints, source->step, results,
                                                SPOOR_COUNT(results), error);
    }
    battery->standardised = true;
    return status;
}
