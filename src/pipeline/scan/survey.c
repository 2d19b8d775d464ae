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
    const spoor_recipe *recipe = &self->battery->members[described->member].recipe;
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
        const int64_t middle = (cells[start].integer + cells[end].integer) / 2;
        const int64_t from = (recipe->spreads ? cells[start].integer : middle) - piece->start;
        const int64_t to = (recipe->spreads ? cells[end].integer : middle + 1) - piece->start;
        const size_t last = SPOOR_MIN((size_t) (to / tracks->width), piece->count - 1);
        for (size_t window = (size_t) (SPOOR_MAX(from, 0) / tracks->width); window <= last;
             window++) {
            const size_t place = piece->first + window;
            float *pooled = &tracks->values[place * tracks->num_measures + measure];
            if (!spoor_window_is_scored(tracks, place)) {
                continue;
            }
            weights[window]++;
            *pooled = recipe->takes_highest || weights[window] == 1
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
static spoor_table *start_waiting(const spoor_member *member)
{
    const spoor_standardisation *rule = rule_of(member);
    const spoor_column columns[] = {
        {"pos", SPOOR_INTEGER}, {rule->raw}, {rule->z}, {rule->frequency}, {0}};
    spoor_table *rows = spoor_table_create(columns);
    for (const spoor_signal *signal = member->plan.setup->method->signals;
         rows != NULL && signal->column != NULL; signal++) {
        if (spoor_table_find(rows, signal->column) < 0 &&
            spoor_table_add_column(rows, (spoor_column){signal->column}) < 0) {
            spoor_table_free(rows);
            return NULL;
        }
    }
    return rows;
}

/* One method on one piece. */
typedef struct {
    const survey *survey;
    size_t piece, member;
    int worker;
    spoor_contig contig; /* Fetched when first needed, and kept for the other methods. */
    bool fetched;
} visit;

static spoor_table **waiting_rows(const visit *self)
{
    return &self->survey->waiting[self->piece * self->survey->battery->num_members + self->member];
}

/* A shard never learns the moments, so there the rows always wait. */
static bool must_wait(const visit *self)
{
    const spoor_battery *battery = self->survey->battery;
    const spoor_steps *steps = battery->settings->steps;
    return rule_of(&battery->members[self->member]) != NULL &&
           (!battery->standardised || (steps != NULL && steps->role != SPOOR_STEPS_ALONE));
}

static int fetch(visit *self, spoor_error *error)
{
    if (self->fetched) {
        return SPOOR_OK;
    }
    self->fetched = true;
    const spoor_contig_source *source = self->survey->source;
    const spoor_tracks *tracks = self->survey->tracks;
    const spoor_piece *piece = &tracks->pieces[self->piece];
    const int status =
        source->fetch(source->context, self->piece, self->worker, &self->contig, error);
    for (size_t window = piece->first; window < piece->first + piece->count; window++) {
        const int64_t start = spoor_window_start(tracks, piece, window);
        const int64_t end = spoor_window_end(tracks, piece, window);
        tracks->callable[window] =
            (float) spoor_mask_bases(&self->contig.callable, start, end) / (float) tracks->width;
    }
    return status;
}

static int score_member(void *context, spoor_error *error)
{
    visit *self = context;
    const spoor_member *member = &self->survey->battery->members[self->member];
    if (fetch(self, error)) {
        return error->status;
    }
    spoor_table *rows = NULL;
    int status = spoor_plan_score(&member->plan, &self->contig, &rows, error);
    if (status != SPOOR_OK) {
        /* One contig that a method cannot read, such as a haploid one, only has no values. */
        return status == SPOOR_ERR_UNSUITED ? SPOOR_OK : status;
    }
    status = must_wait(self)
                 ? spoor_table_append(*waiting_rows(self), rows, 0, rows->num_rows, error)
                 : pool(self->survey, self->piece, self->member, rows, error);
    spoor_table_free(rows);
    return status;
}

static void carry_member(void *context, spoor_parcel *parcel)
{
    const visit *self = context;
    const spoor_tracks *tracks = self->survey->tracks;
    const spoor_piece *piece = &tracks->pieces[self->piece];
    spoor_parcel_carry(parcel, tracks->callable + piece->first, piece->count * sizeof(float));
    spoor_table *rows = *waiting_rows(self);
    if (rows != NULL) {
        spoor_parcel_carry_array(parcel, &rows->cells, &rows->num_rows, &rows->row_capacity,
                                 rows->num_columns * sizeof(spoor_cell));
        return;
    }
    for (size_t measure = 0; measure < tracks->num_measures; measure++) {
        const bool is_its = self->survey->battery->measures[measure].member == self->member;
        for (size_t window = piece->first; is_its && window < piece->first + piece->count;
             window++) {
            spoor_parcel_carry(parcel, &tracks->values[window * tracks->num_measures + measure],
                               sizeof(float));
        }
    }
}

static int run_member(visit *self, spoor_error *error)
{
    const spoor_battery *battery = self->survey->battery;
    const spoor_contig_source *source = self->survey->source;
    spoor_table **rows = waiting_rows(self);
    if (must_wait(self) && (*rows = start_waiting(&battery->members[self->member])) == NULL) {
        return spoor_no_memory(error);
    }
    /* The methods of a piece go to different shards, unless each would have to simulate it. */
    const spoor_step_id step = {source->number * SPOOR_MOST_MEMBERS + self->member,
                                self->piece + (source->is_at_hand ? self->member : 0)};
    const spoor_steps *steps = battery->settings->steps;
    int status = spoor_step_run(steps, step, score_member, carry_member, self, error);
    const bool is_shard = spoor_steps_are_partial(steps);
    if (status == SPOOR_OK && *rows != NULL && (is_shard || battery->standardised)) {
        status = is_shard ? SPOOR_OK : pool(self->survey, self->piece, self->member, *rows, error);
        spoor_table_free(*rows);
        *rows = NULL;
    }
    return status;
}

static int survey_piece(void *context, size_t piece, int worker, spoor_error *error)
{
    survey *self = context;
    const spoor_battery *battery = self->battery;
    visit at = {self, piece, .worker = worker};
    int status = self->source->is_at_hand ? fetch(&at, error) : SPOOR_OK;
    for (; status == SPOOR_OK && at.member < battery->num_members; at.member++) {
        status = battery->members[at.member].absence == NULL ? run_member(&at, error) : SPOOR_OK;
        const size_t windows = self->tracks->pieces[piece].count;
        spoor_log_progress(battery->settings->log, self->source->stage,
                           atomic_fetch_add(&self->windows_done, windows) + windows,
                           self->tracks->num_windows * battery->num_members);
    }
    if (at.fetched) {
        self->source->release(self->source->context, &at.contig);
    }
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
    const int status = run_survey(&(survey){battery, source, tracks}, error);
    battery->standardised = true;
    return status;
}
