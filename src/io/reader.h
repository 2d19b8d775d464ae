/* Any input, in any format, as a stream of contigs. */
#pragma once

#include "base/log.h"
#include "model/contig.h"
#include "model/option.h"
#include "model/table.h"

typedef struct {
    spoor_strings paths;  /* "-" is standard input. */
    spoor_strings pop;    /* Focal populations. */
    spoor_strings versus; /* Those to contrast them with. */
    const char *pops_path;
    const char *region;
    const char *ancestral;
    const char *map_path;
    const char *mask_path;
    double recombination_rate; /* NaN unless given. */
    int64_t length;
} spoor_input_settings;

/* Everything above except `paths`. */
extern const spoor_option spoor_input_options[];

typedef struct spoor_reader spoor_reader;

/* Open the input and read its populations, map and mask. Borrows `settings` and `log`. */
int spoor_reader_open(const spoor_input_settings *settings, const spoor_log *log,
                      spoor_reader **reader_out, spoor_error *error);

/* The number of panels that every contig will have, in this order: the populations of --pop and
 * then of --vs; without --pop, all those of --pops; without either, one nameless panel. */
size_t spoor_reader_num_panels(const spoor_reader *reader);

/* Read the next contig, which the caller then owns, with what `holds` asks for if the format has
 * it. *found_out is false after the last one, by when every check has been made. */
int spoor_reader_next(spoor_reader *reader, unsigned holds, spoor_contig *contig_out,
                      bool *found_out, spoor_error *error);

/* What became of the records so far, as rows of `fate` and `records`; the first row is "read",
 * the second "used", and the others add up to the difference. The caller owns the table. */
int spoor_reader_account(const spoor_reader *reader, spoor_table **table_out, spoor_error *error);

void spoor_reader_close(spoor_reader *reader);
