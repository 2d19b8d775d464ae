#include "sim/forward/past.h"

static double inbreeding(const spoor_forward_model *model, const spoor_epoch *epoch)
{
    const double selfing = isnan(model->selfing) ? epoch->selfing_rate : model->selfing;
    return selfing / (2 - selfing);
}

int spoor_forward_past_init(spoor_forward_past *past, const spoor_forward_model *model,
                            const spoor_scenario *scenario, spoor_error *error)
{
    *past = (spoor_forward_past){*scenario};
    spoor_demography *demography = &past->demography;
    const int status = spoor_demography_scale(scenario->demography, 1, 1, 1, demography, error);
    if (status != SPOOR_OK) {
        return status;
    }
    const double outcrossing = 1 - inbreeding(model, &demography->demes[0].epochs[0]);
    for (spoor_deme *deme = demography->demes; deme < demography->demes + demography->num_demes;
         deme++) {
        for (spoor_epoch *epoch = deme->epochs; epoch < deme->epochs + deme->num_epochs; epoch++) {
            epoch->start_size /= 1 + inbreeding(model, epoch);
            epoch->end_size /= 1 + inbreeding(model, epoch);
            epoch->selfing_rate = 0;
            if (epoch->cloning_rate > 0) {
                return spoor_fail(error, SPOOR_ERR_UNSUITED,
                                  "deme %s has a cloning_rate, which is not simulated", deme->name);
            }
        }
    }
    past->scenario.demography = demography;
    past->scenario.engine = SPOOR_ENGINE_EXACT;
    past->scenario.recombination_rate *= outcrossing;
    if (scenario->map != NULL) {
        past->scenario.map = &past->map;
        past->map.rate = outcrossing * scenario->map->rate;
        for (size_t point = 0; point < scenario->map->count; point++) {
            if (!spoor_map_add(&past->map, scenario->map->position[point],
                               outcrossing * scenario->map->morgans[point])) {
                return spoor_no_memory(error);
            }
        }
    }
    return SPOOR_OK;
}

void spoor_forward_past_free(spoor_forward_past *past)
{
    spoor_demography_free(&past->demography);
    spoor_map_free(&past->map);
}
