#include "sim/dialect/events.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/numeric.h"
#include "base/reverse.h"

/* Relative to N. Growth is cut off at these sizes, where coalescence is as good as instant or
 * as good as never. */
#define LEAST_SIZE 1e-12
#define GREATEST_SIZE 1e100

/* Lineages that are moved twice at one time are moved again this much later, relatively. */
#define MOMENT 1e-12

typedef struct {
    double since, size, growth; /* Of the epoch in progress. */
    double end;                 /* When its lineages leave for good; infinite until then. */
    spoor_ancestor ancestors[2];
    size_t num_ancestors;
    spoor_epoch *epochs; /* Newest first. */
    size_t num_epochs, capacity;
} deme_state;

typedef struct {
    double since, rate;
} flow_state;

typedef struct {
    const spoor_event_list *list;
    spoor_demography *demography;
    double generations; /* In a unit of time. */
    uint32_t num_demes, most_demes;
    deme_state *demes;
    flow_state *flows; /* By the deme that lineages leave, then the one that they enter. */
    bool failed;
} builder;

static void add_epoch(builder *self, deme_state *deme, double until, double size)
{
    if (!SPOOR_RESERVE(deme->epochs, deme->capacity, deme->num_epochs + 1)) {
        self->failed = true;
        return;
    }
    deme->epochs[deme->num_epochs++] =
        (spoor_epoch){until * self->generations, deme->since * self->generations,
                      size * self->list->size, deme->size * self->list->size,
                      size == deme->size ? SPOOR_SIZE_CONSTANT : SPOOR_SIZE_EXPONENTIAL};
    deme->since = until;
    deme->size = size;
}

static void end_epoch(builder *self, deme_state *deme, double time)
{
    if (deme->growth != 0 && time > deme->since) {
        const double limit = deme->growth > 0 ? LEAST_SIZE : GREATEST_SIZE;
        const double reached = deme->since + log(deme->size / limit) / deme->growth;
        if (time < reached) {
            add_epoch(self, deme, time, deme->size * exp(deme->growth * (deme->since - time)));
        } else if (reached > deme->since) {
            add_epoch(self, deme, reached, limit);
        }
    }
    if (time > deme->since) {
        add_epoch(self, deme, time, deme->size);
    }
}

static void set_flow(builder *self, uint32_t from, uint32_t to, double time, double rate)
{
    flow_state *flow = &self->flows[from * self->most_demes + to];
    if (flow->rate > 0 && time > flow->since) {
        self->failed |= !spoor_demography_add_migration(
            self->demography,
            (spoor_migration){to, from, time * self->generations, flow->since * self->generations,
                              flow->rate / self->generations});
    }
    const bool open = from != to && isinf(self->demes[from].end) && isinf(self->demes[to].end);
    *flow = (flow_state){time, open ? rate : 0};
}

static bool is_meant(uint32_t chosen, uint32_t deme)
{
    return chosen == deme || chosen == SPOOR_ALL_DEMES;
}

static void change_flows(builder *self, spoor_event event)
{
    if (event.deme != SPOOR_ALL_DEMES && event.other != SPOOR_ALL_DEMES) {
        set_flow(self, event.deme, event.other, event.time, event.value);
        return;
    }
    for (uint32_t from = 0; from < self->num_demes; from++) {
        for (uint32_t to = 0; is_meant(event.deme, from) && to < self->num_demes; to++) {
            if (is_meant(event.other, to)) {
                set_flow(self, from, to, event.time, event.value);
            }
        }
    }
}

static void change_sizes(builder *self, const spoor_event *event)
{
    for (uint32_t index = 0; index < self->num_demes; index++) {
        deme_state *deme = &self->demes[index];
        if (is_meant(event->deme, index) && isinf(deme->end)) {
            end_epoch(self, deme, event->time);
            if (event->kind == SPOOR_EVENT_GROWTH) {
                deme->growth = event->value;
            } else {
                deme->size = SPOOR_MAX(event->value, LEAST_SIZE);
                deme->growth = event->kind == SPOOR_EVENT_SIZE ? 0 : deme->growth;
            }
        }
    }
}

/* Whether an event after this one sends migrants to its deme, as ms allows even after a join. */
static bool is_reopened(const builder *self, const spoor_event *join)
{
    const spoor_event *events = self->list->events;
    for (size_t index = self->list->count; events[--index].order != join->order;) {
        const spoor_event *later = &events[index];
        const bool migrates =
            later->kind == SPOOR_EVENT_MIGRATION || later->kind == SPOOR_EVENT_ISLANDS;
        const bool has_source = later->deme >= self->most_demes ||
                                (later->deme != join->deme && isinf(self->demes[later->deme].end));
        if (migrates && later->value > 0 && has_source && is_meant(later->other, join->deme)) {
            return true;
        }
    }
    return false;
}

/* The deme ends if all its lineages leave for good. */
static void admix(builder *self, spoor_event event)
{
    deme_state *deme = &self->demes[event.deme];
    const double share = event.other == event.third ? 1 : event.value;
    const spoor_ancestor offered[] = {{event.other, share}, {event.third, 1 - share}};
    spoor_ancestor sources[2];
    size_t count = 0;
    for (size_t index = 0; index < SPOOR_COUNT(offered); index++) {
        if (offered[index].deme != event.deme && offered[index].proportion > 0) {
            sources[count++] = offered[index];
        }
    }
    const bool empties = event.other != event.deme && event.third != event.deme;
    if (empties) {
        change_flows(
            self, (spoor_event){.time = event.time, .deme = SPOOR_ALL_DEMES, .other = event.deme});
    }
    if (empties && !is_reopened(self, &event)) {
        end_epoch(self, deme, event.time);
        deme->end = event.time;
        for (; deme->num_ancestors < count; deme->num_ancestors++) {
            deme->ancestors[deme->num_ancestors] = sources[deme->num_ancestors];
        }
        change_flows(
            self, (spoor_event){.time = event.time, .deme = event.deme, .other = SPOOR_ALL_DEMES});
    } else if (count > 0) {
        self->failed |= !spoor_demography_add_pulse(
            self->demography,
            (spoor_pulse){sources, count, event.deme, event.time * self->generations});
    }
}

static bool moves_lineages(const spoor_event *event)
{
    return event->kind == SPOOR_EVENT_ADMIXTURE || event->kind == SPOOR_EVENT_SPLIT;
}

static int check_demes(const builder *self, const spoor_event *event, spoor_error *error)
{
    const uint32_t named[] = {event->deme, event->other, event->third};
    const bool moves = moves_lineages(event);
    for (size_t index = 0; index < SPOOR_COUNT(named); index++) {
        const uint32_t deme = named[index];
        const bool unknown = deme != SPOOR_ALL_DEMES && deme >= self->num_demes;
        if (unknown || (moves && deme != SPOOR_ALL_DEMES && isfinite(self->demes[deme].end))) {
            return spoor_fail(error, SPOOR_ERR_USAGE, "at time %g, population %u %s", event->time,
                              deme + self->list->first_name,
                              unknown ? "does not exist" : "has already joined another");
        }
    }
    return SPOOR_OK;
}

static void apply(builder *self, spoor_event event)
{
    switch (event.kind) {
    case SPOOR_EVENT_ISLANDS:
        event.value /= SPOOR_MAX(self->num_demes - 1, 1);
        change_flows(self, event);
        break;
    case SPOOR_EVENT_MIGRATION:
        change_flows(self, event);
        break;
    case SPOOR_EVENT_SPLIT:
        event.other = event.deme;
        event.third = self->num_demes++;
        admix(self, event);
        break;
    case SPOOR_EVENT_ADMIXTURE:
        admix(self, event);
        break;
    default:
        change_sizes(self, &event);
    }
}

static int finish_deme(builder *self, uint32_t index, spoor_error *error)
{
    deme_state *deme = &self->demes[index];
    char name[16];
    snprintf(name, sizeof(name), "pop%u", index + self->list->first_name);
    if (isinf(deme->end) && deme->growth < 0) {
        return spoor_fail(error, SPOOR_ERR_USAGE,
                          "population %u grows without limit into the past, so its lineages might "
                          "never coalesce; end the growth",
                          index + self->list->first_name);
    }
    end_epoch(self, deme, deme->end);
    spoor_reverse(deme->epochs, deme->num_epochs, sizeof(spoor_epoch));
    self->failed |= !spoor_demography_add_deme(
        self->demography, (spoor_deme){name, NULL, deme->epochs, deme->num_epochs, deme->ancestors,
                                       deme->num_ancestors});
    return self->failed ? spoor_no_memory(error) : SPOOR_OK;
}

static int build(builder *self, spoor_error *error)
{
    int status = SPOOR_OK;
    double last_move = 0;
    for (uint32_t deme = 0; deme < self->most_demes; deme++) {
        self->demes[deme] = (deme_state){.size = 1, .end = INFINITY};
    }
    for (size_t index = 0; status == SPOOR_OK && index < self->list->count; index++) {
        spoor_event event = self->list->events[index];
        event.time = fmax(event.time, last_move);
        if (moves_lineages(&event)) {
            event.time = last_move = fmax(event.time, fmax(last_move * (1 + MOMENT), MOMENT));
        }
        status = check_demes(self, &event, error);
        if (status == SPOOR_OK) {
            apply(self, event);
        }
    }
    change_flows(
        self, (spoor_event){.time = INFINITY, .deme = SPOOR_ALL_DEMES, .other = SPOOR_ALL_DEMES});
    for (uint32_t deme = 0; status == SPOOR_OK && deme < self->num_demes; deme++) {
        status = finish_deme(self, deme, error);
    }
    /* A history lists its pulses forwards in time. */
    spoor_reverse(self->demography->pulses, self->demography->num_pulses, sizeof(spoor_pulse));
    return status;
}

static int compare_events(const void *first, const void *second)
{
    const spoor_event *a = first;
    const spoor_event *b = second;
    return (a->time != b->time ? a->time < b->time : a->order < b->order) ? -1 : 1;
}

int spoor_events_resolve(spoor_event_list *list, spoor_demography *demography_out,
                         spoor_error *error)
{
    *demography_out = (spoor_demography){0};
    builder self = {list, demography_out, 4 * list->size, list->num_demes, list->num_demes};
    for (size_t index = 0; index < list->count; index++) {
        self.most_demes += list->events[index].kind == SPOOR_EVENT_SPLIT;
    }
    if (self.most_demes > SPOOR_MOST_DEMES) {
        return spoor_fail(error, SPOOR_ERR_USAGE, "there are more than %d populations",
                          SPOOR_MOST_DEMES);
    }
    if (list->count > 1) {
        qsort(list->events, list->count, sizeof(spoor_event), compare_events);
    }
    spoor_arena arena = {0};
    self.demes = SPOOR_NEW(&arena, deme_state, self.most_demes);
    self.flows = SPOOR_NEW(&arena, flow_state, self.most_demes * self.most_demes);
    const int status = arena.failed ? spoor_no_memory(error) : build(&self, error);
    for (uint32_t deme = 0; self.demes != NULL && deme < self.most_demes; deme++) {
        free(self.demes[deme].epochs);
    }
    spoor_arena_free(&arena);
    return status;
}
