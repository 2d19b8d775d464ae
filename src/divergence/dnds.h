/* Pairwise dN/dS, after Nei and Gojobori (1986) or Yang and Nielsen (2000). */
#pragma once

#include "divergence/codons.h"
#include "model/table.h"

typedef enum {
    SPOOR_NG86,
    SPOOR_YN00
} spoor_dnds_method;

typedef struct {
    int method;
    int64_t code;
    bool pairwise_deletion;
    bool pairwise_kappa;
    double kappa; /* NaN to estimate it. */
} spoor_dnds_settings;

extern const spoor_option spoor_dnds_options[];
extern const spoor_column spoor_dnds_columns[];

/* The tables of one genetic code, and scratch. */
typedef struct spoor_dnds spoor_dnds;

int spoor_dnds_create(const spoor_dnds_settings *settings, spoor_dnds **dnds_out,
                      spoor_error *error);

/* Add a row for each pair of sequences. A faulty alignment adds none, and fails with
 * SPOOR_ERR_DATA. */
int spoor_dnds_add(spoor_dnds *dnds, const spoor_alignment *alignment, spoor_table *rows,
                   spoor_error *error);

void spoor_dnds_free(spoor_dnds *dnds);
