/* Turning a finished scan into findings. Each function fills some of their tables, and returns
 * false if memory ran out. */
#pragma once

#include "commands/scan/subject.h"

/* Regions, windows, signals, contigs and methods. */
bool spoor_publish_results(const spoor_scanner *scanner, spoor_findings *findings);

/* The genes, populations and haplotypes of the top regions, once those and their trees are
 * published; and, given a map, the first population's diversity against the rate of recombination.
 */
bool spoor_publish_details(const spoor_scanner *scanner, spoor_findings *findings);

/* Part of that: the haplotypes of one region, and whose they and the tips of its tree are. */
bool spoor_publish_haplotypes(const spoor_scanner *scanner, size_t index, spoor_findings *findings);

/* The evidence for one subject's verdict: history, fit, QQ plot, control, power, thresholds. */
bool spoor_publish_calibration(const spoor_scanner *scanner, const spoor_subject *subject,
                               spoor_findings *findings);

/* Each individual's diagnosis, and the stretches that are poorly called or inverted. */
bool spoor_publish_sample(const spoor_scanner *scanner, spoor_findings *findings);

/* Fail unless any --sets can be matched to the annotation. */
int spoor_scan_check_sets(const spoor_scan_settings *settings, spoor_error *error);

/* The windows' rates and, with --sets, the test of those. Once the regions are published. */
int spoor_publish_sets(const spoor_scanner *scanner, spoor_findings *findings, spoor_error *error);

/* run.json. */
bool spoor_publish_record(const spoor_scanner *scanner, spoor_findings *findings);

/* The inputs as run.json lists them; NULL if memory ran out. */
json_t *spoor_record_inputs(const spoor_scanner *scanner);

/* All but the first of those, into findings that have it; and from them the scan's directory. */
int spoor_publish_scan(const spoor_scanner *self, spoor_findings *findings, spoor_error *error);
