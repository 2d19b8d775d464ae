/* What may explain a region without selection. */
#pragma once

#include "base/text.h"
#include "model/contig.h"

/* The first bits are the causes of model/quality.h. */
enum {
    SPOOR_FLAG_INVERSION = 1 << SPOOR_NUM_CAUSES,
    SPOOR_FLAG_LOW_RECOMBINATION = SPOOR_FLAG_INVERSION << 1,
    SPOOR_FLAG_SEX_LINKED = SPOOR_FLAG_INVERSION << 2,
    SPOOR_FLAG_SINGLE_SNP = SPOOR_FLAG_INVERSION << 3,
};

/* A stretch of one population's data. Start from {0}. */
typedef struct {
    double length, callable, bases_out, morgans;
    double records, filtered, excess;
    double missing, depth, depth_records; /* The first two are summed over records. */
    double snps, differences;             /* In the first panel. */
} spoor_data_summary;

void spoor_data_summary_add(spoor_data_summary *summary, const spoor_contig *contig, int64_t start,
                            int64_t end);

/* The flags of start .. end, bar SPOOR_FLAG_INVERSION, given what is `usual` in the genome. */
unsigned spoor_flags_of(const spoor_contig *contig, int64_t start, int64_t end,
                        const spoor_data_summary *usual);

/* Whether so much of it was found to be poorly called that the rest cannot be trusted. */
bool spoor_is_mostly_poor(const spoor_contig *contig, int64_t start, int64_t end);

/* Such as "sparse,depth". */
void spoor_flags_print(unsigned flags, spoor_text *text);

/* Whether a region of likelihoods or pools has so few reads that it has lost SNPs. The null takes
 * its depths from the SNPs that were found, which have more. */
bool spoor_lacks_reads(const spoor_contig *contig, int64_t start, int64_t end,
                       const spoor_data_summary *usual);
