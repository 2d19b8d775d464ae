/* PoPoolation2's sync format: contig, position, REF, and then A:T:C:G:N:deletion for each pool. */
#pragma once

#include "io/input/source.h"

SPOOR_DECLARE_KERNEL(int, spoor_sync_decode, const spoor_source *source, spoor_span text,
                     spoor_batch *batch, spoor_error *error);
