/* A scan under way. Each population, and each contrast of two or three, is a subject that is
 * scanned by itself; their regions are then ranked together. */
#pragma once

#include "pipeline/dataset.h"
#include "pipeline/scan/calibration.h"
#include "pipeline/scan/scan.h"

typedef struct {
    const char *name; /* NULL if no populations were named. */
    spoor_sample sample;
    spoor_b_map fitted_b; /* From the annotation, if no B map was given. */
    spoor_tally tally;
    spoor_study study;
    spoor_battery battery;
    spoor_tracks tracks;
    spoor_judge judge;
    spoor_calibration calibration;
    spoor_judgement judgement;
} spoor_subject;

typedef struct {
    const spoor_scan_request *request;
    spoor_dataset data;
    spoor_battery_settings battery;
    spoor_subject *subjects;
    size_t num_subjects;
    size_t num_calibrated;
    spoor_region *regions; /* Of all subjects, in order of rank. */
    size_t num_regions;
    spoor_arena arena;
} spoor_scanner;

/* Survey, calibrate and judge the next subject. */
int spoor_subject_scan(spoor_scanner *scanner, const spoor_contrast *contrast, spoor_error *error);

void spoor_subject_free(spoor_subject *subject);
