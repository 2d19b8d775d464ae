/* Any input, in any format, as a stream of contigs. */
#pragma once

#include "base/log.h"
#include "ingest/watcher.h"
#include "io/input/options.h"
#include "io/input/populations.h"
#include "model/contig.h"
#include "model/table.h"

typedef struct spoor_reader spoor_reader;

/* Open the input and read its populations, map and mask. Borrows `settings` and `log`. */
int spoor_reader_open(const spoor_input_settings *settings, const spoor_log *log,
                      spoor_reader **reader_out, spoor_error *error);

/* The number of panels that every contig will have, in this order: the populations of --pop and
 * then of --vs; without --pop, all those of --pops; without either, one for each of the files that
 * are joined, or else one nameless panel. */
size_t spoor_reader_num_panels(const spoor_reader *reader);

/* The settings as they apply: of joined files the first is --pop, unless populations were given. */
const spoor_input_settings *spoor_reader_settings(const spoor_reader *reader);

/* The kind of data, as every contig will have it. It has reads only if the settings' `takes_reads`
 * allows. */
spoor_data spoor_reader_data(const spoor_reader *reader);

/* All the samples of the file at hand, in the order of a site's cells, and the sizes of any pools.
 * With reads, every file has the same. */
const spoor_sample_list *spoor_reader_samples(const spoor_reader *reader);

/* Before the first contig: have the cells of each SNP passed on. */
void spoor_reader_watch(spoor_reader *reader, spoor_cell_watcher watcher);

/* Before the first contig: where large ones are assembled, if not among temporary files. */
void spoor_reader_use_scratch(spoor_reader *reader, spoor_scratch scratch);

/* Before the first contig: take the calls as pseudo-haploid, as an earlier reading found them. */
void spoor_reader_expect_pseudo_haploids(spoor_reader *reader);

/* Whether some input cannot be read again. */
bool spoor_reader_has_pipe(const spoor_reader *reader);

/* Before the first contig: read the regions' contigs whole, or all contigs, and give each the
 * regions as its `focus`, which lasts as long as the reader. */
int spoor_reader_widen(spoor_reader *reader, bool to_all_contigs, spoor_error *error);

/* Read the next contig, which the caller then owns, with what `holds` asks for if the format has
 * it; no call may ask for more than the one before. *found_out is false after the last contig, by
 * when every check has been made. Contigs without a callable base are passed over. */
int spoor_reader_next(spoor_reader *reader, unsigned holds, spoor_contig *contig_out,
                      bool *found_out, spoor_error *error);

/* What became of the records so far, as rows of `fate` and `records`; the first row is "read",
 * the second "used", and the others add up to the difference. The caller owns the table. */
int spoor_reader_account(const spoor_reader *reader, spoor_table **table_out, spoor_error *error);

/* Tell the user how many records were read, used and dropped. */
int spoor_log_account(const spoor_log *log, const spoor_reader *reader, spoor_error *error);

/* The inputs that were read, as rows of `path`, `format`, `bytes` and `crc32`. The last is NA
 * unless `checksums` was set, and where an index saved reading the whole file. */
int spoor_reader_inputs(const spoor_reader *reader, spoor_table **table_out, spoor_error *error);

/* What the contigs so far show of the way that the data were made, over all populations. The log
 * is told as well. Each panel has its own `diagnosis`. */
spoor_input_traits spoor_reader_traits(const spoor_reader *reader);

void spoor_reader_close(spoor_reader *reader);
