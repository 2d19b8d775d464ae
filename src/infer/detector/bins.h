/* What the detector measures along a contig. It cuts the contig into bins in which two haplotypes
 * differ at a few sites, and looks at windows of 1, 2, 4 ... bins. Nothing here depends on the
 * order of the samples. */
#pragma once

#include "base/memory.h"
#include "model/contig.h"

enum {
    /* Counts of haplotypes then fit a byte, and more of them add little power. */
    SPOOR_DETECTOR_HAPLOTYPES = 250,
    SPOOR_NUM_SCALES = 8,
    SPOOR_WIDEST_WINDOW = 1 << (SPOOR_NUM_SCALES - 1),
};

/* Means over common SNPs. A contrast is ln of the length of the major allele's haplotype over that
 * of the minor's, as in iHS and nSL, less about what their frequencies explain. */
enum {
    SPOOR_MEAN_UNCOMMON_CONTRAST, /* In two classes of minor frequency. */
    SPOOR_MEAN_COMMON_CONTRAST,
    SPOOR_MEAN_EVEN_CONTRAST, /* Its size, as either allele may be the major. */
    SPOOR_MEAN_CONTRAST_SIZE,
    SPOOR_MEAN_DERIVED_CONTRAST, /* Of the derived allele with the ancestral. */
    SPOOR_MEAN_GENETIC_LENGTH,   /* ln of that of both alleles together. */
    SPOOR_NUM_CORE_MEANS
};

/* What adds up over bins. */
enum {
    SPOOR_SUM_BASES, /* Callable. */
    SPOOR_SUM_MORGANS,
    SPOOR_SUM_SINGLETONS, /* SNPs in five classes of minor frequency. */
    SPOOR_SUM_RARE,
    SPOOR_SUM_UNCOMMON,
    SPOOR_SUM_COMMON,
    SPOOR_SUM_EVEN,
    SPOOR_SUM_HIGH_DERIVED, /* And again in two of derived frequency. */
    SPOOR_SUM_NEARLY_FIXED,
    SPOOR_SUM_DIFFERENCES, /* Between two haplotypes. */
    SPOOR_SUM_SUBSTITUTIONS,
    SPOOR_SUM_HETEROZYGOTES, /* Each of these is followed by what it is a share of. */
    SPOOR_SUM_EXPECTED_HETEROZYGOTES,
    SPOOR_SUM_NEAR_R2,
    SPOOR_SUM_NEAR_PAIRS,
    SPOOR_SUM_FOUR_GAMETES,
    SPOOR_SUM_PAIRS,
    SPOOR_SUM_CORES, /* For each mean over cores, its total and its number of SNPs. */
    SPOOR_NUM_SUMS = SPOOR_SUM_CORES + 2 * SPOOR_NUM_CORE_MEANS
};

/* Haplotype sharing in a window: for three degrees of likeness, the root of the share of pairs
 * that are so alike, and the greatest share of the sample that is so like one haplotype. */
enum {
    SPOOR_NUM_DEGREES = 3,
    SPOOR_NUM_SHARING = 2 * SPOOR_NUM_DEGREES
};

/* Of the allele near a border whose carriers share the longest haplotype, in each of four classes
 * of frequency. Lengths and ratios are logarithms. */
enum {
    SPOOR_CORE_LENGTH, /* In differences that two random haplotypes would have. NaN if no allele. */
    SPOOR_CORE_GENETIC_LENGTH,
    SPOOR_CORE_CONTRAST,       /* With the length on the other allele. */
    SPOOR_CORE_NEAR_DIVERSITY, /* Among carriers, over that of the sample. */
    SPOOR_CORE_FAR_DIVERSITY,
    SPOOR_CORE_SINGLETONS, /* Likewise. */
    SPOOR_CORE_FREQUENCY,
    SPOOR_CORE_POLARITY, /* 1 if derived, -1 if ancestral, 0 if unknown. */
    SPOOR_NUM_CORE_STATISTICS,
    SPOOR_NUM_CORE_CLASSES = 4
};

/* The most SNPs in near-perfect LD with one common SNP near a border, which balancing selection
 * raises: within a third of a bin and within two bins, each with that SNP's minor frequency. */
enum {
    SPOOR_NUM_CLUSTERING = 4
};

/* At the border before a bin. */
typedef struct {
    float cores[SPOOR_NUM_CORE_CLASSES][SPOOR_NUM_CORE_STATISTICS];
    float clustering[SPOOR_NUM_CLUSTERING];
} spoor_border;

/* How a genome is cut. */
typedef struct {
    int64_t width;
    double morgans;         /* In the mean bin. */
    bool has_substitutions; /* Fixed derived alleles are differences from an outgroup. */
} spoor_binning;

typedef struct {
    spoor_binning binning;
    int64_t start;
    size_t count;
    double (*sums)[SPOOR_NUM_SUMS]; /* Over the bins before each border, the last included. */
    /* These are NULL for allele counts. Windows are numbered as spoor_scale_of describes. */
    float (*sharing[SPOOR_NUM_SCALES])[SPOOR_NUM_SHARING];
    spoor_border *borders;
    size_t margins[2]; /* The bins at each end that belong to a neighbouring stretch. */
    spoor_arena arena;
} spoor_bins;

/* A window is up to four blocks of bins, and has the number of its last block. So wide windows
 * move by a quarter of their width, and they hang over both ends of the contig. */
typedef struct {
    int level; /* A block has 2^level bins. */
    size_t blocks, num_windows;
} spoor_scale_layout;

static inline spoor_scale_layout spoor_scale_of(size_t num_bins, int scale)
{
    const int level = scale > 2 ? scale - 2 : 0;
    const size_t blocks = (size_t) 1 << (scale - level);
    return (spoor_scale_layout){level, blocks, ((num_bins - 1) >> level) + blocks};
}

/* The binning for the first panels of some contigs. */
spoor_binning spoor_binning_of(const spoor_contig *contigs, size_t count, bool has_substitutions);

/* Measure the first panel, of at most SPOOR_DETECTOR_HAPLOTYPES if it has genotypes. False if
 * memory ran out. Free the arena either way. */
bool spoor_bins_measure(const spoor_contig *contig, spoor_binning binning, spoor_bins *bins_out);
