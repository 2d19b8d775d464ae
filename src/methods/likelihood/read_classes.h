/* Where the data have reads, SNPs are classed by their expected count. The chance of each class,
 * given the true count, is learnt from the sites that fall in it, and so allows for the site
 * filter. The sweep model then needs a curve for each class, and not for each site. */
#pragma once

#include "model/reads/count_prior.h"
#include "model/site_classes.h"

typedef struct {
    const spoor_count_prior *prior;
    bool folded;
    size_t count;
    spoor_class_band *bands; /* One more than `count`; the last is of all the classes together. */
    const float *products[2][3];
} spoor_read_classes;

/* In `arena`, which tells of a failure. */
spoor_read_classes spoor_read_classes_make(const spoor_count_prior *prior, bool folded,
                                           spoor_arena *arena);

/* The class of each site of the first panel, or -1 if it is as likely not to vary. */
int spoor_read_classes_assign(const spoor_read_classes *classes, const spoor_contig *contig,
                              int32_t *classes_out, spoor_error *error);
