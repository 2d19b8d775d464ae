#include "base/numeric.h"

#include <gsl/gsl_math.h>
#include <gsl/gsl_sf_psi.h>
#include <htslib/ksort.h>

/* NOLINTBEGIN: htslib's introsort, which inlines the comparison as qsort cannot. It does not check
 * its one small allocation, so that goes on the stack. */
#define malloc(size) __builtin_alloca(size)
#define free(memory)
KSORT_INIT_STATIC_GENERIC(double)
KSORT_INIT_STATIC_GENERIC(int64_t)
KSORT_INIT_STATIC_GENERIC(uint64_t)
#undef malloc
#undef free
/* NOLINTEND */

void spoor_sort_reals(double *values, size_t count)
{
    ks_introsort(double, count, values);
}

void spoor_sort_integers(int64_t *values, size_t count)
{
    ks_introsort(int64_t, count, values);
}

void spoor_sort_words(uint64_t *values, size_t count)
{
    ks_introsort(uint64_t, count, values);
}

double spoor_harmonic(uint32_t n)
{
    return n < 2 ? 0 : gsl_sf_psi_int((int) n) + M_EULER;
}
