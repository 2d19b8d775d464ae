/* Fine-mapping the sweeps that a scan has found. */
#pragma once

#include "commands/scan/subject.h"

/* Fill the scanner's `fine_maps` for the ranked regions, and move their centres to the peaks. */
int spoor_scan_map_sweeps(spoor_scanner *scanner, spoor_error *error);

/* Add what that found to the regions' rows, once those are published, and to the details. */
bool spoor_publish_sweeps(const spoor_scanner *scanner, spoor_findings *findings);
