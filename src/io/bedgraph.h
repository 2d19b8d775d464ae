/* bedGraph tracks, for IGV and the UCSC browser. */
#pragma once

#include "model/table.h"

/* Write a file in `directory` for each population and real column of a scan's windows that has
 * any value, and list the files in `written`, which starts empty. */
int spoor_bedgraphs_write(const spoor_table *windows, const char *directory, spoor_names *written,
                          spoor_error *error);
