#include "base/kernel.h"

#include <stdlib.h>
#include <string.h>

static spoor_instruction_set best;

__attribute__((constructor)) static void detect_instruction_set(void)
{
#if defined(__x86_64__)
    const char *cap = getenv("SPOOR_ISA");
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
        !__builtin_cpu_supports("bmi2") || (cap != NULL && strcmp(cap, "baseline") == 0)) {
        return;
    }
    /* Processors with these three have the rest of what the kernels are compiled for. */
    const int wide = __builtin_cpu_supports("avx512vbmi2") &&
                     __builtin_cpu_supports("avx512bitalg") &&
                     __builtin_cpu_supports("avx512vpopcntdq");
    best = wide && (cap == NULL || strcmp(cap, "avx2") != 0) ? SPOOR_AVX512 : SPOOR_AVX2;
#endif
}

spoor_instruction_set spoor_best_instruction_set(void)
{
    return best;
}
