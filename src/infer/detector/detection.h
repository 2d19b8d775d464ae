/* Running the detector over contigs, real or simulated, each as a step. */
#pragma once

#include "infer/detector/detector.h"
#include "infer/tracks/battery.h"

/* Fill tracks whose pieces are laid out with SPOOR_NUM_DETECTED measures. Piece i is seen against
 * backgrounds[choices[i]], or against the first if `choices` is NULL. See spoor_detect for
 * `measured`. */
int spoor_detection_run(const spoor_background *backgrounds, const size_t *choices,
                        const spoor_measured_parts *measured, const spoor_contig_source *source,
                        const spoor_battery_settings *settings, spoor_tracks *tracks,
                        spoor_error *error);
