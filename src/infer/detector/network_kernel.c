#include "base/numeric.h"
#include "infer/detector/network.h"
#include "learn/dense.h"

void SPOOR_DEFINE_KERNEL(spoor_detector_run)(const spoor_network_weights *weights,
                                             const spoor_background *background,
                                             const spoor_deviations *deviations, size_t first,
                                             size_t count, float (*outputs)[SPOOR_NUM_OUTPUTS])
{
    const float *first_layer = (const float *) weights->first;
    float bias[SPOOR_FIRST_UNITS]; /* The context is the same at every border. */
    spoor_dense_row(background->context, SPOOR_NUM_CONTEXT,
                    first_layer + (size_t) SPOOR_LOCAL_INPUTS * SPOOR_FIRST_UNITS,
                    SPOOR_FIRST_UNITS, bias);
    float inputs[SPOOR_DENSE_BATCH * SPOOR_LOCAL_INPUTS] = {0};
    float one[SPOOR_DENSE_BATCH * SPOOR_FIRST_UNITS];
    float two[SPOOR_DENSE_BATCH * SPOOR_SECOND_UNITS];
    float three[SPOOR_DENSE_BATCH * SPOOR_THIRD_UNITS];
    for (size_t done = 0; done < count; done += SPOOR_DENSE_BATCH) {
        const size_t rows = SPOOR_MIN(count - done, SPOOR_DENSE_BATCH);
        for (size_t row = 0; row < rows; row++) {
            spoor_inputs_at(deviations, first + done + row, inputs + row * SPOOR_LOCAL_INPUTS);
        }
        spoor_dense_batch(inputs, SPOOR_LOCAL_INPUTS, first_layer, bias, SPOOR_FIRST_UNITS, one);
        spoor_dense_batch(one, SPOOR_FIRST_UNITS, (const float *) weights->second,
                          weights->second[SPOOR_FIRST_UNITS], SPOOR_SECOND_UNITS, two);
        spoor_dense_batch(two, SPOOR_SECOND_UNITS, (const float *) weights->third,
                          weights->third[SPOOR_SECOND_UNITS], SPOOR_THIRD_UNITS, three);
        for (size_t row = 0; row < rows; row++) {
            spoor_dense_row(three + row * SPOOR_THIRD_UNITS, SPOOR_THIRD_UNITS,
                            (const float *) weights->last, SPOOR_NUM_OUTPUTS, outputs[done + row]);
        }
    }
}
