#include "pipeline/scan/peaks.h"

#include <math.h>

/* A peak carries on across a dip or a hole of this many windows. */
enum {
    LONGEST_DIP = 2
};

/* Walk from the summit to the peak's end on one side. False if higher ground is met. Of equal
 * summits the leftmost wins. */
static bool find_end(const spoor_piece *piece, const float *scores, size_t summit, int direction,
                     size_t *end_out)
{
    const float height = scores[summit];
    *end_out = summit;
    int dip = 0;
    for (size_t window = summit + direction;
         window - piece->first < piece->count && dip <= LONGEST_DIP; window += direction) {
        if (scores[window] > height || (scores[window] == height && direction < 0)) {
            return false;
        }
        dip = scores[window] > height / 2 ? 0 : dip + 1;
        *end_out = dip == 0 ? window : *end_out;
    }
    return true;
}

float spoor_peak_highest(const spoor_peak *peak, const float *scores)
{
    float highest = 0;
    for (size_t window = peak->first; window <= peak->last; window++) {
        highest = fmaxf(highest, scores[window]);
    }
    return highest;
}

int64_t spoor_peak_centre(const spoor_peak *peak, const spoor_tracks *tracks, const float *scores)
{
    const double top = 0.65 * spoor_peak_highest(peak, scores);
    const spoor_piece *piece = &tracks->pieces[peak->piece];
    double moment = 0;
    double mass = 0;
    for (size_t window = peak->first; window <= peak->last; window++) {
        const double excess = fmax(scores[window] - top, 1e-9);
        const int64_t twice_middle =
            spoor_window_start(tracks, piece, window) + spoor_window_end(tracks, piece, window);
        moment += excess * excess * (double) twice_middle / 2;
        mass += excess * excess;
    }
    return llround(moment / mass);
}

spoor_peak *spoor_peaks_find(const spoor_tracks *tracks, const float *scores, spoor_arena *arena,
                             size_t *count_out)
{
    *count_out = 0;
    spoor_peak *peaks =
        SPOOR_NEW(arena, spoor_peak, tracks->num_windows / (LONGEST_DIP + 1) + tracks->num_pieces);
    for (size_t index = 0; peaks != NULL && index < tracks->num_pieces; index++) {
        const spoor_piece *piece = &tracks->pieces[index];
        for (size_t window = piece->first; window < piece->first + piece->count; window++) {
            spoor_peak peak = {.piece = index, .summit = window, .height = scores[window]};
            if (peak.height > 0 && find_end(piece, scores, window, -1, &peak.first) &&
                find_end(piece, scores, window, 1, &peak.last)) {
                peaks[(*count_out)++] = peak;
                window = peak.last;
            }
        }
    }
    return peaks;
}
