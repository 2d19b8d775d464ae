/* Giving one population's scan a verdict: fit a neutral model, learn the scores under it, see how
 * high they rise by chance, and try the result on fresh simulations. docs/scan.md explains why. */
#pragma once

#include "io/reader.h"
#include "pipeline/scan/judge.h"
#include "pipeline/scan/lessons.h"
#include "sim/fit/history.h"

enum {
    SPOOR_MOST_CONTROLS = 100
};

typedef struct {
    const spoor_battery_settings *battery;
    spoor_fit_settings fit; /* Its `number` is this population's among those of the run. */
    spoor_input_traits traits;
    double effort; /* Multiplies the amount simulated. */
    double fdr;
} spoor_calibration_settings;

typedef struct {
    const char *refusal;   /* One sentence on why there is no verdict; NULL if there is one. */
    spoor_history_fit fit; /* Its `description` is NULL if the scan declined before fitting. */
    int64_t simulated_bases;
    spoor_lesson lessons[SPOOR_MOST_LESSONS];
    double power[SPOOR_MOST_LESSONS];
    size_t num_lessons;
    size_t control_calls[SPOOR_MOST_CONTROLS]; /* Significant regions in each neutral genome. */
    size_t num_controls;
    spoor_arena arena;
} spoor_calibration;

/* Turn a plain judge into a calibrated one, or leave it as it is and say why. The judge then
 * borrows from the calibration, which is to be freed even if this fails. */
int spoor_calibrate(const spoor_sample *sample, const spoor_study *study,
                    const spoor_tracks *tracks, const spoor_calibration_settings *settings,
                    spoor_judge *judge, spoor_calibration *calibration_out, spoor_error *error);

void spoor_calibration_free(spoor_calibration *calibration);
