/* Formats whose records can be decoded apart: the stream's window is cut into runs of whole
 * records, one for each thread. */
#pragma once

#include "io/input/source.h"

spoor_record_cutter spoor_cut_lines;

/* Decode some or all of the window's whole records. */
int spoor_runs_decode(spoor_source *source, spoor_batch *batches, size_t num_batches,
                      spoor_error *error);

/* Bring more bytes into the window of a stream that has not ended. */
int spoor_runs_extend(spoor_source *source, spoor_error *error);

/* The `read` of a format that has a record on each line, and no index. */
int spoor_runs_read_lines(spoor_source *source, spoor_batch *batches, size_t num_batches,
                          spoor_error *error);

/* Decode records from *offset in the window on, and move that past them, leaving them to be read.
 * The batch stays as it is at the stream's end. */
int spoor_runs_preview(spoor_source *source, size_t *offset, spoor_batch *batch,
                       spoor_error *error);

/* Fail if the first line ends in a lone carriage return. */
int spoor_runs_check_line_ends(const spoor_source *source, spoor_error *error);
