#include "infer/finemap/networks.h"

#include <string.h>

extern const char spoor_finemap_weights[];

const spoor_finemap_networks *spoor_shipped_networks(void)
{
    return (const spoor_finemap_networks *) spoor_finemap_weights;
}

void spoor_stretch_run(const spoor_sweep_stretch *stretch, const spoor_cause_network *network,
                       const float *rates, const spoor_cause *causes, size_t count,
                       float (*outputs)[SPOOR_CAUSE_OUTPUTS])
{
    memset(outputs, 0, count * sizeof(*outputs));
    for (size_t group = 0; group < stretch->num_groups; group++) {
        SPOOR_KERNEL(spoor_causes_run)
        (network, &stretch->groups[group], rates, causes, count, 0.5F / (float) stretch->num_groups,
         outputs);
    }
}
