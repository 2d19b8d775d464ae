/* The last stage of a scan: local trees for its top regions. */
#pragma once

#include "commands/scan/subject.h"

/* Fill the trees of findings that have their regions. A region whose data defeat the
 * inference gets a warning in the log; any other failure is the scan's. */
int spoor_scan_genealogies(const spoor_scanner *scanner, spoor_findings *findings,
                           spoor_error *error);
