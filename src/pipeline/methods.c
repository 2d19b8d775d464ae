#include "pipeline/methods.h"

#include <string.h>

extern const spoor_method spoor_predict_method __attribute__((weak));
extern const spoor_method spoor_stats_method __attribute__((weak));
extern const spoor_method spoor_sfs_method __attribute__((weak));
extern const spoor_method spoor_clr_method __attribute__((weak));
extern const spoor_method spoor_omega_method __attribute__((weak));
extern const spoor_method spoor_mu_method __attribute__((weak));
extern const spoor_method spoor_ballermix_method __attribute__((weak));
extern const spoor_method spoor_ihs_method __attribute__((weak));
extern const spoor_method spoor_nsl_method __attribute__((weak));
extern const spoor_method spoor_ihh12_method __attribute__((weak));
extern const spoor_method spoor_xpehh_method __attribute__((weak));
extern const spoor_method spoor_xpnsl_method __attribute__((weak));
extern const spoor_method spoor_ehh_method __attribute__((weak));
extern const spoor_method spoor_sds_method __attribute__((weak));
extern const spoor_method spoor_hka_windows_method __attribute__((weak));
extern const spoor_method spoor_arg_stats_method __attribute__((weak));

static const spoor_method *const methods[] = {
    &spoor_stats_method, &spoor_sfs_method,         &spoor_clr_method,       &spoor_omega_method,
    &spoor_mu_method,    &spoor_ballermix_method,   &spoor_ihs_method,       &spoor_nsl_method,
    &spoor_ihh12_method, &spoor_xpehh_method,       &spoor_xpnsl_method,     &spoor_ehh_method,
    &spoor_sds_method,   &spoor_hka_windows_method, &spoor_arg_stats_method, &spoor_predict_method,
};

const spoor_method *spoor_method_at(size_t index)
{
    for (size_t slot = 0; slot < SPOOR_COUNT(methods); slot++) {
        if (methods[slot] != NULL && index-- == 0) {
            return methods[slot];
        }
    }
    return NULL;
}

const spoor_method *spoor_method_find(const char *name)
{
    const spoor_method *method = spoor_method_at(0);
    for (size_t next = 1; method != NULL && strcmp(method->name, name) != 0; next++) {
        method = spoor_method_at(next);
    }
    return method;
}
