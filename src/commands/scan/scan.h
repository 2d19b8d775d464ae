/* The whole job: from input files to ranked regions, a verdict on each, and a report. */
#pragma once

#include "base/steps.h"
#include "ingest/reader.h"
#include "model/biology.h"
#include "model/environment.h"
#include "model/findings.h"
#include "run/paths.h"
#include "run/plan.h"

/* How a verdict is reached; a single method that is calibrated takes these too. */
typedef struct {
    double fdr;
    double effort;
    spoor_file b_map; /* A spoor_b_map. */
    bool keep_relatives;
} spoor_verdict_settings;

extern const spoor_option spoor_verdict_options[];

typedef struct {
    spoor_input_settings input;
    spoor_biology_settings biology;
    spoor_verdict_settings verdict;
    int64_t window;
    spoor_strings methods;
    spoor_file genes; /* A spoor_genes. */
    spoor_file sets;  /* A spoor_gene_sets. */
    spoor_file model;
    spoor_file environment; /* A spoor_environment. */
    bool ranks_only;
} spoor_scan_settings;

static inline size_t spoor_scan_num_variables(const spoor_scan_settings *settings)
{
    const spoor_environment *table = settings->environment.content;
    return table != NULL ? table->variables.count : 0;
}

typedef struct {
    const spoor_scan_settings *settings;
    const spoor_setup *alone; /* One method as the user set it up, in place of them all. */
    spoor_strings command;    /* The words that repeat this scan, for the record. */
    const struct json_t *expected_inputs; /* Of a run that is being repeated, or NULL. */
    const char *directory;                /* NULL writes nothing. */
    uint64_t seed;
    const spoor_log *log;
    const spoor_steps *steps;
    const spoor_named_paths *named; /* What the options name, for the record in `directory`. */
} spoor_scan_request;

/* Fills zeroed findings, which the caller frees even if this fails. */
int spoor_scan(const spoor_scan_request *request, spoor_findings *findings, spoor_error *error);
