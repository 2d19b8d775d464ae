/* Threading: the path of one more haplotype through a partial ARG, from a hidden Markov model whose
 * state is the lineage that it joins, the level of time in which it does, and its route there. */
#pragma once

#include "arg/relatives.h"
#include "base/random.h"

/* A run of steps in one state. */
typedef struct {
    uint32_t first_step, end_step;
    uint32_t target;
    uint16_t level, route;
    spoor_deme_path demes; /* With a structure, SPOOR_NO_DEME above the level; else all 0. */
} spoor_path_segment;

typedef struct {
    spoor_path_segment *segments; /* From right to left. */
    size_t count;
} spoor_path;

typedef struct {
    double genotype_error; /* Per call. */
    double switch_error;   /* Per heterozygous site. */
    bool sampled;          /* Draw the path, and not the best one. */
} spoor_thread_model;

/* What the traceback needs of each step and route, in every level. */
typedef struct {
    float mass[SPOOR_LEVELS];
    union {
        int32_t source[SPOOR_LEVELS]; /* In the low bits, the candidate that a break leaves. */
        float total[SPOOR_LEVELS];    /* Of the masses, if they are kept. */
    };
    /* The log odds that a path in each state arrived at this step, against that it stayed. */
    int16_t odds[SPOOR_MOST_CANDIDATES][SPOOR_LEVELS];
} spoor_trace;

/* The high bits of each state's mass, from which every path draws a source of its own. */
typedef struct {
    uint16_t of[SPOOR_MOST_CANDIDATES][SPOOR_LEVELS];
} spoor_masses;

/* One bit each in a 32-bit word. */
#define SPOOR_MOST_TRACED 32

typedef struct {
    spoor_thread_model model;
    spoor_random random;
    spoor_relatives relatives;
    spoor_routes routes;          /* Of the last query. */
    spoor_trace *traces;          /* By step, then route. */
    spoor_masses *masses;         /* The same; NULL if one path is wanted of each query. */
    spoor_candidates *candidates; /* By block. */
    float *noise;                 /* Reciprocals of exponential variates, or all 1. */
    spoor_path paths[SPOOR_MOST_TRACED];
} spoor_threader;

#define SPOOR_NOISE_VALUES 4096

/* For the ranks that are not yet threaded, and this many paths of each. Its memory is the partial
 * ARG's, whose `failed` tells of failure. */
spoor_threader spoor_threader_for(spoor_partial_arg *partial_arg, spoor_thread_model model,
                                  size_t num_paths, spoor_random random);

/* The forward pass, for any rank that is not yet threaded. */
SPOOR_DECLARE_KERNEL(void, spoor_thread_forward, spoor_threader *threader,
                     const spoor_partial_arg *partial_arg, uint32_t query);

/* Fill up to SPOOR_MOST_TRACED paths from that pass. Draws are independent, as are further calls.
 */
SPOOR_DECLARE_KERNEL(void, spoor_thread_back, spoor_threader *threader,
                     const spoor_partial_arg *partial_arg, uint32_t query, size_t num_paths);

/* Thread and commit every rank that remains. */
void spoor_thread_all(spoor_threader *threader, spoor_partial_arg *partial_arg);
