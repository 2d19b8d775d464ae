#include "infer/finemap/networks.h"
#include "learn/dense.h"

enum {
    AT_ONCE = SPOOR_DENSE_BATCH / 2,
    NUM_RATES = SPOOR_CAUSE_INPUTS - SPOOR_CAUSE_FEATURES
};

void SPOOR_DEFINE_KERNEL(spoor_causes_run)(const spoor_cause_network *network,
                                           const spoor_sweep_markers *markers, const float *rates,
                                           const spoor_cause *causes, size_t count, float weight,
                                           float (*sums)[SPOOR_CAUSE_OUTPUTS])
{
    const spoor_finemap_networks *networks = spoor_shipped_networks();
    float inputs[SPOOR_DENSE_BATCH * SPOOR_CAUSE_INPUTS] = {0};
    float one[SPOOR_DENSE_BATCH * SPOOR_CAUSE_FIRST_UNITS];
    float two[SPOOR_DENSE_BATCH * SPOOR_CAUSE_SECOND_UNITS];
    float three[SPOOR_DENSE_BATCH * SPOOR_CAUSE_THIRD_UNITS];
    for (size_t done = 0; done < count; done += AT_ONCE) {
        const size_t some = SPOOR_MIN(count - done, AT_ONCE);
        for (size_t index = 0; index < some; index++) {
            float *row = inputs + 2 * index * SPOOR_CAUSE_INPUTS;
            SPOOR_KERNEL(spoor_cause_describe)(markers, &causes[done + index], row);
            for (size_t input = 0; input < SPOOR_CAUSE_FEATURES; input++) {
                const float z = (row[input] - networks->centre[input]) * networks->factor[input];
                row[input] = SPOOR_CLAMP(z, -SPOOR_MOST_DEVIATES, SPOOR_MOST_DEVIATES);
            }
            memcpy(row + SPOOR_CAUSE_FEATURES, rates, NUM_RATES * sizeof(float));
            spoor_features_mirror(
                memcpy(row + SPOOR_CAUSE_INPUTS, row, SPOOR_CAUSE_INPUTS * sizeof(float)));
        }
        spoor_dense_batch(inputs, SPOOR_CAUSE_INPUTS, (const float *) network->first,
                          network->first[SPOOR_CAUSE_INPUTS], SPOOR_CAUSE_FIRST_UNITS, one);
        spoor_dense_batch(one, SPOOR_CAUSE_FIRST_UNITS, (const float *) network->second,
                          network->second[SPOOR_CAUSE_FIRST_UNITS], SPOOR_CAUSE_SECOND_UNITS, two);
        spoor_dense_batch(two, SPOOR_CAUSE_SECOND_UNITS, (const float *) network->third,
                          network->third[SPOOR_CAUSE_SECOND_UNITS], SPOOR_CAUSE_THIRD_UNITS, three);
        for (size_t row = 0; row < 2 * some; row++) {
            float outputs[SPOOR_CAUSE_OUTPUTS];
            spoor_dense_row(three + row * SPOOR_CAUSE_THIRD_UNITS, SPOOR_CAUSE_THIRD_UNITS,
                            (const float *) network->last, SPOOR_CAUSE_OUTPUTS, outputs);
            for (size_t index = 0; index < SPOOR_CAUSE_OUTPUTS; index++) {
                sums[done + row / 2][index] += weight * outputs[index];
            }
        }
    }
}
