#include <string.h>

#include "base/vector_math.h"
#include "learn/network/recurrent.h"

static inline spoor_floats logistic(spoor_floats x)
{
    const spoor_floats limit = (spoor_floats){0} + 40;
    const spoor_floats exponent =
        spoor_max_floats(spoor_min_floats(x * (float) -M_LOG2E, limit), -limit);
    return 1 / (1 + spoor_exp2_floats(exponent));
}

void SPOOR_DEFINE_KERNEL(spoor_logistic)(float *values, size_t count)
{
    for (; count >= SPOOR_LANES(float); count -= SPOOR_LANES(float), values += SPOOR_LANES(float)) {
        *(spoor_floats *) values = logistic(*(spoor_floats *) values);
    }
    spoor_floats rest = {0};
    memcpy(&rest, values, count * sizeof(float));
    rest = logistic(rest);
    memcpy(values, &rest, count * sizeof(float));
}
