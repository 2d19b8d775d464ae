#include "model/quality.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/numeric.h"

const char *const spoor_cause_names[SPOOR_NUM_CAUSES] = {"sparse", "filtered", "missing", "depth",
                                                         "heterozygosity"};

spoor_quality_summary spoor_quality_summarise(const spoor_quality *quality, int64_t start,
                                              int64_t end)
{
    spoor_quality_summary sum = {0};
    double genotyped = 0;
    double depths = 0;
    double bases = 0;
    for (size_t index = SPOOR_BISECT(at, 0, quality->num_bins, quality->bins[at].end < start);
         index < quality->num_bins && quality->bins[index].start <= end; index++) {
        const spoor_quality_bin *bin = &quality->bins[index];
        const double share =
            (double) (SPOOR_MIN(bin->end, end) - SPOOR_MAX(bin->start, start) + 1) /
            (double) (bin->end - bin->start + 1);
        sum.records += share * bin->records;
        sum.filtered += share * bin->filtered;
        sum.uncalled += share * bin->uncalled;
        sum.excess += share * bin->excess;
        sum.missing_rate += share * bin->missing;
        sum.depth += share * bin->depth;
        genotyped += share * bin->genotyped;
        depths += share * bin->depths;
        if (bin->depth > 0) {
            const double own = share * (double) (bin->end - bin->start + 1);
            sum.typical_depth += own * logf(bin->depth / (float) bin->depths);
            bases += own;
        }
    }
    sum.missing_rate = genotyped > 0 ? sum.missing_rate / genotyped : NAN;
    sum.typical_depth = bases > 0 ? exp(sum.typical_depth / bases) : NAN;
    sum.depth = depths > 0 ? sum.depth / depths : NAN;
    for (size_t index =
             SPOOR_BISECT(at, 0, quality->num_stretches, quality->stretches[at].end < start);
         index < quality->num_stretches && quality->stretches[index].start <= end; index++) {
        const spoor_poor_stretch *stretch = &quality->stretches[index];
        sum.bases_out += SPOOR_MIN(stretch->end, end) - SPOOR_MAX(stretch->start, start) + 1;
        sum.causes |= stretch->causes;
    }
    return sum;
}

bool spoor_quality_mark(spoor_quality *quality, const spoor_mask *mask, unsigned cause)
{
    if (mask->count == 0) {
        return true;
    }
    const size_t capacity = quality->num_stretches + mask->count;
    spoor_poor_stretch *merged = calloc(capacity, sizeof(*merged));
    if (merged == NULL) {
        return false;
    }
    size_t count = 0;
    for (size_t old = 0, added = 0; old + added < capacity;) {
        spoor_poor_stretch next;
        if (added == mask->count ||
            (old < quality->num_stretches &&
             quality->stretches[old].start < mask->intervals[added].start)) {
            next = quality->stretches[old++];
        } else {
            const spoor_interval *interval = &mask->intervals[added++];
            next = (spoor_poor_stretch){interval->start, interval->end, cause};
        }
        if (count > 0 && next.start <= merged[count - 1].end) {
            merged[count - 1].end = SPOOR_MAX(merged[count - 1].end, next.end);
            merged[count - 1].causes |= next.causes;
        } else {
            merged[count++] = next;
        }
    }
    free(quality->stretches);
    quality->stretches = merged;
    quality->num_stretches = count;
    return true;
}

void spoor_quality_free(spoor_quality *quality)
{
    free(quality->bins);
    free(quality->stretches);
    *quality = (spoor_quality){0};
}
