/* Run-time choice of instruction set. A file named *_kernel.c is written once and compiled for
 * each set, so its loops vectorise and its popcounts are single instructions:
 *
 *     SPOOR_DECLARE_KERNEL(int, spoor_sum, const int *values, size_t count);   in the header
 *     int SPOOR_DEFINE_KERNEL(spoor_sum)(const int *values, size_t count) {}   in sum_kernel.c
 *     SPOOR_KERNEL(spoor_sum)(values, count)                                   to call it
 *
 * Everything else in such a file is static. */
#pragma once

typedef enum {
    SPOOR_BASELINE,
    SPOOR_AVX2,
    SPOOR_AVX512
} spoor_instruction_set;

/* The best that the processor has, capped by SPOOR_ISA (baseline, avx2) in the environment. */
spoor_instruction_set spoor_best_instruction_set(void);

#define SPOOR_DECLARE_KERNEL(type, name, ...) \
    type name##_baseline(__VA_ARGS__);        \
    type name##_avx2(__VA_ARGS__);            \
    type name##_avx512(__VA_ARGS__)

#define SPOOR_KERNEL_NAME(name, set) name##_##set
#define SPOOR_KERNEL_NAME_IN(name, set) SPOOR_KERNEL_NAME(name, set)
#define SPOOR_DEFINE_KERNEL(name) SPOOR_KERNEL_NAME_IN(name, SPOOR_KERNEL_SET)

#if defined(SPOOR_KERNEL_SET)
#define SPOOR_KERNEL(name) SPOOR_DEFINE_KERNEL(name)
#elif defined(__x86_64__)
#define SPOOR_KERNEL(name)                                        \
    (spoor_best_instruction_set() == SPOOR_AVX512 ? name##_avx512 \
     : spoor_best_instruction_set() == SPOOR_AVX2 ? name##_avx2   \
                                                  : name##_baseline)
#else
#define SPOOR_KERNEL(name) name##_baseline
#endif
