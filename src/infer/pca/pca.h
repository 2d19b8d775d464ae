/* From any input to its principal components, with the sample checked first. */
#pragma once

#include "infer/pca/pools.h"
#include "ingest/reader.h"
#include "ingest/sample.h"

typedef struct {
    spoor_input_settings input;
    int64_t num_components;
    bool has_major_components; /* Find those too, if they are more. */
    double least_frequency;
    bool prunes, keeps_relatives;
} spoor_pca_settings;

typedef struct {
    const char **names, **populations; /* By individual; a population is NULL if none were named. */
    bool *is_used;
    spoor_sample_diagnosis diagnosis;
    spoor_dosages dosages;
    spoor_pool_covariance pools; /* Of pools there are only this, `names` and `components`. */
    spoor_components components;
    spoor_arena arena;
} spoor_pca;

/* The chosen populations are one sample. Free the result even if this fails. */
int spoor_pca_run(const spoor_pca_settings *settings, const spoor_log *log, spoor_pca *pca_out,
                  spoor_error *error);

void spoor_pca_free(spoor_pca *pca);
