/* One input file, whatever its format, which gives batches. */
#pragma once

#include "io/input/batch.h"
#include "io/lines.h"
#include "model/mask_set.h"
#include "model/table.h"

/* What a format is like. */
enum {
    SPOOR_ZERO_IS_ANCESTRAL = 1 << 0,
    SPOOR_REPEATS_POSITIONS = 1 << 1, /* Sites at one position are all kept. */
    SPOOR_HAS_NO_HOLES = 1 << 2,
    SPOOR_COUNTS_ONLY = 1 << 3, /* And every row is kept. */
    SPOOR_CARRIES_MAP = 1 << 4,
    SPOOR_DECLARES_AA = 1 << 5,
    SPOOR_NAMELESS_CONTIGS = 1 << 6, /* A lone map or mask serves them, whatever its name. */
    SPOOR_LISTS_ALL_SITES = 1 << 7,
    SPOOR_NUMBERS_LINES = 1 << 8,
    SPOOR_PLACED_BY_MAP = 1 << 9, /* --map may serve just to give positions in bp. */
    SPOOR_COVERS_ITS_LENGTH = 1 << 10,
    SPOOR_IS_FILESET = 1 << 15, /* PLINK's or EIGENSTRAT's, in which the human X is 23. */
};

typedef struct spoor_source spoor_source;

/* The size of the first whole records of `rest` that together reach `size`, or else of all. */
typedef size_t spoor_record_cutter(spoor_span rest, size_t size);

typedef struct {
    const char *name;
    unsigned traits;
    /* Judge by the first bytes of the stream. */
    bool (*recognises)(spoor_source *source);
    size_t state_size;
    /* Learn the samples, and the contigs if the file lists them. */
    int (*open)(spoor_source *source, spoor_error *error);
    /* Decode some more records into the first of `num_batches` clear batches, or into all in
     * order. Their spans hold until the next call. Set `finished` after the last. */
    int (*read)(spoor_source *source, spoor_batch *batches, size_t num_batches, spoor_error *error);
    void (*close)(spoor_source *source); /* Optional. */
    /* Only for io/input/runs.h. */
    spoor_record_cutter *cut;
    int (*decode)(const spoor_source *source, spoor_span records, spoor_batch *batch,
                  spoor_error *error);
} spoor_input_format;

struct spoor_source {
    const spoor_input_format *format;
    const spoor_input_settings *settings;
    const spoor_log *log;
    const spoor_mask_set *regions; /* Set before the first read; a format may skip the rest. */
    size_t number;                 /* Among the inputs, from 0. */
    size_t contigs_before;         /* In earlier files. */
    unsigned holds;                /* What is wanted of the contig that is being read. */
    bool may_merge_invariants;     /* No ancestral genome tells such bases apart. */
    spoor_stream stream;
    const char *lines_path; /* The file whose lines the sites have, if not that. */
    unsigned traits;
    spoor_data data; /* The format gives its kind, and ingest/recognition.h settles it. */
    bool finished;
    /* For io/input/runs.h: the lines consumed, and whether the window may hold whole records. */
    size_t num_lines;
    bool has_more;
    bool preview_failed; /* Memory ran out, so nothing that a preview showed is sure. */
    void *state;

    spoor_sample_list samples;
    spoor_names contigs;
    int64_t *lengths; /* By contig; 0 if unknown. */
    size_t length_capacity;
    int64_t length;            /* Of any contig that is not listed; 0 if unknown. */
    char *stem;                /* The file's name without its directory and extensions. */
    const char *contig;        /* The last that was named. */
    int64_t start;             /* Of the contig, if not 1. */
    int64_t first_position;    /* Of a haplotype table, on the first of `contigs`. */
    struct spoor_trees *trees; /* The genealogy, if the file is one. */
    bool owns_trees;
};

extern const spoor_input_format spoor_vcf_input, spoor_bcf_input, spoor_ms_input,
    spoor_counts_input, spoor_alignment_input, spoor_trees_input, spoor_haplotype_table_input,
    spoor_bed_input, spoor_pgen_input, spoor_ped_input, spoor_eigenstrat_input, spoor_arrays_input,
    spoor_sync_input, spoor_beagle_input;

/* Open `path` in a source that has its settings and log. Close it even if this fails. */
int spoor_source_open(spoor_source *source, const char *path, spoor_error *error);
void spoor_source_close(spoor_source *source);

/* Clear the batches and decode more records into them. Adds to the count of dropped calls. */
int spoor_source_read(spoor_source *source, spoor_batch *batches, size_t num_batches,
                      uint64_t *dropped_calls, spoor_error *error);

bool spoor_regions_miss(const spoor_mask_set *regions, spoor_batch *batch, const spoor_site *site);

/* Whether a site that has its contig and extent lies outside the regions, so needs no calls. */
static inline bool spoor_source_passes_over(const spoor_source *source, spoor_batch *batch,
                                            const spoor_site *site)
{
    return source->regions != NULL && spoor_regions_miss(source->regions, batch, site);
}

/* Put the file and line of a site before the message of a failure. */
int spoor_source_fail_at(const spoor_source *source, const spoor_batch *batch,
                         const spoor_site *site, spoor_error *error);

/* List a contig, or give a listed one its length. */
int spoor_source_add_contig(spoor_source *source, const char *name, int64_t length,
                            spoor_error *error);

/* Make `contig` a lasting copy of this name. */
int spoor_source_name_contig(spoor_source *source, const char *name, spoor_error *error);

/* Make the membership's panels the only samples of `trees`. */
int spoor_source_adopt_panels(spoor_source *source, const spoor_membership *membership,
                              spoor_error *error);

/* 0 if unknown. */
int64_t spoor_source_length(const spoor_source *source, const char *contig);

/* Add a sample; a repeated name is an error. */
int spoor_source_add_sample(spoor_source *source, const char *name, spoor_error *error);

/* Add samples that are named by their number, from 1. */
int spoor_source_number_samples(spoor_source *source, size_t count, spoor_error *error);

/* How many of `count` haplotypes make an individual: --ploidy, or else 2 if they pair up. */
int spoor_source_ploidy(const spoor_source *source, size_t count, uint32_t *ploidy_out,
                        spoor_error *error);

/* The first lines of a source, split into fields, with the stream left as it is. */
typedef struct {
    spoor_source *source;
    spoor_lines lines;
    const char *rest;
    char *copy;
    bool mixes_blanks; /* Tabs and spaces part fields alike. */
} spoor_preview;

spoor_preview spoor_preview_of(spoor_source *source);

/* Move to the next line that has fields; the last may be cut short. */
bool spoor_preview_next(spoor_preview *preview);
void spoor_preview_free(spoor_preview *preview);

static inline spoor_span spoor_span_of(const char *text)
{
    return (spoor_span){text, strlen(text)};
}

static inline bool spoor_span_is(spoor_span span, const spoor_text *text)
{
    bool same = span.length == text->length;
    for (size_t index = 0; same && index < span.length; index++) {
        same = span.start[index] == text->data[index];
    }
    return same;
}
