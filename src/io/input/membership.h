/* The samples of one file that each panel is made of. */
#pragma once

#include "base/log.h"
#include "io/input/options.h"
#include "io/input/populations.h"
#include "model/contig.h"

/* What the user chose, which holds for every file. Start from {0}. */
typedef struct {
    spoor_sample_list table;
    const char **panel_names; /* NULL for one nameless panel of everybody. */
    size_t num_panels;
    spoor_names outgroup;
    const spoor_names *left_out; /* Borrowed, or NULL. */
} spoor_study_design;

typedef struct {
    const char *name;
    uint32_t *samples; /* In the order of the file. */
    uint32_t count;
    double pool_size; /* The haplotypes of its pools together. */
} spoor_group;

typedef struct {
    uint32_t num_samples; /* Of the file. */
    size_t num_panels;
    spoor_group *groups; /* The panels, then the outgroup, then all panels together. */
    spoor_arena arena;
} spoor_membership;

/* Settle the panels from the settings and the samples of the first file. */
int spoor_study_design_choose(spoor_study_design *design, const spoor_input_settings *settings,
                              const spoor_sample_list *samples, const spoor_log *log,
                              spoor_error *error);
void spoor_study_design_free(spoor_study_design *design);

/* Fill an empty membership. A panel that has no sample in this file is an error. */
int spoor_membership_build(spoor_membership *membership, const spoor_study_design *design,
                           const spoor_sample_list *samples, spoor_error *error);

/* Tell the user the size of each panel. */
void spoor_membership_announce(const spoor_membership *membership, const spoor_log *log);

static inline size_t spoor_membership_outgroup(const spoor_membership *membership)
{
    return membership->num_panels;
}

static inline size_t spoor_membership_everyone(const spoor_membership *membership)
{
    return membership->num_panels + 1;
}

static inline size_t spoor_membership_num_groups(const spoor_membership *membership)
{
    return membership->num_panels + 2;
}

/* Whether the one panel has every sample of the file. */
static inline bool spoor_membership_is_everybody(const spoor_membership *membership)
{
    return membership->num_panels == 1 && membership->groups[0].count == membership->num_samples;
}
