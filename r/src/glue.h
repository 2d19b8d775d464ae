/* What R calls. A function that can fail returns a message with the attribute "status". */
#pragma once

#define R_NO_REMAP
#include <Rinternals.h>
#include <spoor/spoor.h>

/* arrays.c */
SEXP pack_calls(SEXP values, SEXP shape, SEXP most, SEXP is_dosage);

/* Fill *arrays_out from what .arrays made. Returns memory to keep for as long as both are used. */
SEXP lay_out_arrays(SEXP given, spoor_arrays *arrays_out);

/* tables.c */
SEXP as_frame(const spoor_table *table);
