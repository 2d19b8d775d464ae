/* The individuals of a population that a scan uses. */
#pragma once

#include "ingest/sample.h"
#include "run/dataset.h"

/* Some individuals of a population, on every contig. Start from {0}. */
typedef struct {
    const spoor_contig *contigs;
    const spoor_spool *spool; /* Where they lie. */
    spoor_contig_store store; /* Empty if the contigs are borrowed. */
} spoor_subsample;

typedef struct {
    const spoor_strings *names; /* Empty if the input has none. */
    spoor_sample_diagnosis diagnosis;
    bool *is_used; /* By individual. */
    uint32_t num_used;
    spoor_subsample used;     /* For the methods. */
    spoor_subsample detected; /* Of those, as many as the detector takes. */
    spoor_arena arena;
} spoor_individuals;

typedef struct {
    const spoor_dataset *data;
    const spoor_contig *contigs; /* The dataset's, as the population sees them. */
    size_t panel;                /* Its number in the dataset. */
    bool keeps_all;
} spoor_individuals_request;

/* Diagnose the sample, and leave out relatives and outliers. Haploids or inbred lines that are
 * written as diploids get one haplotype each. Free the result even if this fails. */
int spoor_individuals_choose(const spoor_individuals_request *request, spoor_individuals *self,
                             spoor_error *error);

/* One group of those that the same request chose, as a panel of that name. It borrows the
 * diagnosis. */
int spoor_individuals_of_group(const spoor_individuals_request *request,
                               const spoor_individuals *whole, uint32_t group, const char *name,
                               spoor_individuals *self, spoor_error *error);

/* Only the diagnosis, of all the populations as one sample. It shows the inversions that no one
 * population has enough of. Start from {0}. */
int spoor_individuals_check_together(const spoor_dataset *data, spoor_individuals *self,
                                     spoor_error *error);

void spoor_individuals_free(spoor_individuals *self);
