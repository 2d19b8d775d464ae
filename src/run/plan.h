/* Running a method on contigs in memory, real or simulated. A setup is a method with its
 * settings; a plan is a setup made ready for one population's data. */
#pragma once

#include "model/method.h"
#include "model/reads/count_prior.h"

typedef struct {
    const spoor_method *method;
    void *settings;
    unsigned needs; /* Known after spoor_setup_check. */
    spoor_arena arena;
} spoor_setup;

typedef struct {
    const spoor_setup *setup;
    void *state;
    spoor_table *columns; /* No rows; holds the notes of `prepare`. */
} spoor_plan;

/* Start from the defaults. Free it even if this fails. */
int spoor_setup_init(spoor_setup *setup, const char *method_name, spoor_error *error);

spoor_option_set spoor_setup_options(const spoor_setup *setup);

/* Read the files that the options name, check the settings and learn the needs, given the
 * number of populations on offer to one run. */
int spoor_setup_check(spoor_setup *setup, size_t num_panels, spoor_error *error);

/* The number of panels that one run takes, and an error if there are not so many. */
size_t spoor_setup_width(const spoor_setup *setup);
int spoor_setup_check_width(const spoor_setup *setup, size_t num_panels, spoor_error *error);

/* SPOOR_ERR_UNSUITED, saying what is lacking, if the data cannot support the method. */
int spoor_setup_admit(const spoor_setup *setup, const spoor_study *study, spoor_error *error);

void spoor_setup_free(spoor_setup *setup);

/* What a contig tells of its data. `sfs` may be NULL. */
spoor_study spoor_study_of(const spoor_contig *contig, const spoor_sfs *sfs, uint64_t seed);

/* Where the data have reads: give the study of a contig its priors. */
int spoor_study_add_priors(spoor_study *study, const spoor_contig *contig,
                           spoor_count_priors *priors, spoor_error *error);

/* Borrows `setup`, and the study's SFS. Free the plan even if this fails. */
int spoor_plan_prepare(spoor_plan *plan, const spoor_setup *setup, const spoor_study *study,
                       spoor_error *error);

/* An empty table with the plan's columns; NULL if memory ran out. */
spoor_table *spoor_plan_table(const spoor_plan *plan);

void spoor_plan_free(spoor_plan *plan);
