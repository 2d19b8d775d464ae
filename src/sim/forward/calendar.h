/* A history in whole steps of time. Step 0 is the present, and each is `length` generations. */
#pragma once

#include "model/demography.h"

typedef struct {
    const spoor_demography *demography;
    double length;
} spoor_calendar;

/* The diploids of a deme at a step, in a history shrunk to match; 0 if it does not exist. */
double spoor_calendar_size(spoor_calendar calendar, size_t deme, int64_t step);

/* A row for each deme: the share of those born at `step` whose parents are in each deme. */
void spoor_calendar_parentage(spoor_calendar calendar, int64_t step, double *shares_out);

/* Generations back to the oldest change in a history; 0 if there is none. */
double spoor_oldest_change(const spoor_demography *demography);
