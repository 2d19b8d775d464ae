/* tskit's .trees files. Of their metadata, only names are kept: "name" of a population or an
 * individual and "contig" of the whole, where these are JSON. A file starts with
 * SPOOR_KASTORE_MAGIC. */
#pragma once

#include "io/kastore.h"
#include "io/stream.h"
#include "model/trees.h"

/* In the provenance of a genealogy that spoor inferred. */
#define SPOOR_INFERRING_COMMAND "arg infer"

/* Fill an empty genealogy from the bytes of a file, aligned as by malloc, and finish it. The
 * caller frees it even on failure. Nameless populations are called pop_0, pop_1 ... */
int spoor_trees_decode(const char *bytes, size_t size, spoor_trees *trees_out, spoor_error *error);

/* The same from all of a stream, which messages name. */
int spoor_trees_read(spoor_stream *stream, spoor_trees *trees_out, spoor_error *error);

/* Append the bytes of a file for one finished genealogy, without its later draws. */
int spoor_trees_encode(const spoor_trees *trees, spoor_text *bytes_out, spoor_error *error);

/* Write that file, whole or not at all. NULL means standard output. */
int spoor_trees_write(const spoor_trees *trees, const char *path, spoor_error *error);
