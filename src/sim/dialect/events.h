/* A history as ms and discoal give it: changes, going back in time. Times are in 4N generations,
 * sizes in N, growth per 4N generations, and migration is 4Nm. */
#pragma once

#include "model/demography.h"

/* In place of a deme: every deme, or every pair. */
#define SPOOR_ALL_DEMES UINT32_MAX

typedef enum {
    SPOOR_EVENT_SIZE,      /* Also stops growth. */
    SPOOR_EVENT_RESIZE,    /* Does not. */
    SPOOR_EVENT_GROWTH,    /* Towards the present. */
    SPOOR_EVENT_MIGRATION, /* Of lineages from `deme` to `other`. */
    SPOOR_EVENT_ISLANDS,   /* The same, shared among all others. */
    SPOOR_EVENT_SPLIT,     /* `value` of the lineages stay, and the rest enter a new deme. */
    SPOOR_EVENT_ADMIXTURE, /* `value` of them go to `other`, and the rest to `third`. */
} spoor_event_kind;

typedef struct {
    spoor_event_kind kind;
    double time;
    double value;
    uint32_t deme, other, third;
    size_t order; /* Decides among events of one time. */
} spoor_event;

typedef struct {
    spoor_event *events;
    size_t count, capacity;
    uint32_t num_demes;  /* At present. */
    double size;         /* N. */
    uint32_t first_name; /* What the dialect calls deme 0. */
} spoor_event_list;

/* Sorts the events. Free *demography_out even on failure. */
int spoor_events_resolve(spoor_event_list *list, spoor_demography *demography_out,
                         spoor_error *error);
