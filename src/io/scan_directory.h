/* The directory that a scan leaves: its tables, bedGraph tracks and run.json. */
#pragma once

#include "model/findings.h"

/* Write the findings into `directory`, which is made if need be. An earlier scan's files are
 * replaced, and no others are touched. run.json goes first and comes back last, so it marks a
 * finished directory. `page` is the text of report.html, or NULL for none. */
int spoor_scan_directory_write(const spoor_findings *findings, const char *page,
                               const char *directory, spoor_error *error);

/* Free *findings_out whether or not this fails. */
int spoor_scan_directory_read(const char *directory, spoor_findings *findings_out,
                              spoor_error *error);
