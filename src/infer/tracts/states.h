/* The states of a lineage, from a few parameters. docs/tracts.md has the model. Depths are in
 * units of the reference's diversity, so 1 is about 4N generations. */
#pragma once

#include "infer/tracts/hmm.h"

enum {
    SPOOR_TRACT_SHARE,
    SPOOR_TRACT_ENDING, /* The rate at which tracts end, over that of lineages as old as the source.
                         */
    SPOOR_TRACT_BREAKING, /* Per Morgan and unit of depth, over the usual. */
    SPOOR_TRACT_ENTRY,    /* Where residents can first meet the reference, over the usual. */
    SPOOR_TRACT_SHAPE,    /* Of the tail of depths: 2 if the size was constant. */
    SPOOR_TRACT_SCALE,    /* Private alleles per unit of depth. */
    SPOOR_TRACT_CURVE,  /* Their excess at depth, where the reference's own fixed alleles count too.
                         */
    SPOOR_TRACT_REDRAW, /* The share of breaks within the source that change a migrant's depth. */
    SPOOR_TRACT_SPLIT,  /* Where migrants enter, against residents. Not with archaics. */
    SPOOR_TRACT_WAITING, /* Without an outgroup: how long migrants then wait, against residents. */
    /* The rest only with archaics. Of residents, of those that sorted with the archaics, and of
     * migrants: the chances of their alleles and of a mismatch, and the rates of private ones. */
    SPOOR_TRACT_STRAY,
    SPOOR_TRACT_DEEP_MAJOR,
    SPOOR_TRACT_DEEP_MINOR,
    SPOOR_TRACT_MISMATCH,
    SPOOR_TRACT_SORTED,
    SPOOR_TRACT_SORTED_CLOSE, /* The share of those that meet them late enough to have most alleles.
                               */
    SPOOR_TRACT_CLOSE_MAJOR,
    SPOOR_TRACT_SORTED_PRIVATE,
    SPOOR_TRACT_SORTED_MAJOR,
    SPOOR_TRACT_SORTED_MINOR,
    SPOOR_TRACT_SORTED_MISMATCH,
    SPOOR_TRACT_MIGRANT_PRIVATE,
    SPOOR_TRACT_MIGRANT_MAJOR,
    SPOOR_TRACT_DISTANT_MAJOR,
    SPOOR_TRACT_MIGRANT_MINOR,
    SPOOR_TRACT_MIGRANT_MISMATCH,
    SPOOR_TRACT_DISTANT_MISMATCH,
    SPOOR_NUM_TRACT_PARAMETERS
};

typedef struct {
    spoor_tract_design design;
    double num_reference; /* Haplotypes. */
    double usual_breaking;
    /* Of a mean haplotype, from its alleles that the reference lacks. */
    double admixed_depth, archaic_depth;
    bool has_flow;
    double given_share, given_date; /* NaN for those that are fitted. */
    /* Each takes any real value, and is mapped into its parameter's range. */
    double free[SPOOR_NUM_TRACT_PARAMETERS];
} spoor_tract_model;

/* Set `free` to where a fit starts. */
void spoor_tract_model_start(spoor_tract_model *model);

/* Per Morgan, the rate at which a lineage draws its path anew: the date, but for drift. */
double spoor_tract_model_date(const spoor_tract_model *model);

void spoor_tract_model_build(const spoor_tract_model *model, spoor_tract_hmm *hmm_out);
