/* Phasing every call of a VCF or BCF: each ALT of a record that varies is a biallelic column. */
#pragma once

#include "base/log.h"
#include "base/steps.h"
#include "io/map_file.h"

typedef struct {
    const char *input, *output; /* The latter is NULL for standard output. */
    const char *command;        /* For the header. */
    const spoor_map_set *maps;  /* Without any, distances are physical. */
    uint64_t seed;
    const spoor_log *log;
    const spoor_steps *steps; /* One for each contig. */
} spoor_phase_request;

int spoor_phase_file(const spoor_phase_request *request, spoor_error *error);
