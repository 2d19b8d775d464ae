/* Libraries that few commands use are loaded when first needed, since loading them all takes
 * longer than a small job. cmake/dependencies.cmake lists them. In the file that calls one:
 *
 *     #define SVM_FUNCTIONS(EACH) EACH(svm_train) EACH(svm_predict)
 *     SPOOR_ON_DEMAND(svm, SVM_FUNCTIONS)
 *
 *     status = load_svm(error);     from any thread, any number of times
 *     svm.svm_train(...)            once that has succeeded */
#pragma once

#include <stdbool.h>

#include "base/error.h"

typedef struct {
    const char *soname;
    const char *const *names; /* Ends with NULL. */
    void *functions;          /* Takes a pointer for each name. */
    bool loaded;
} spoor_on_demand;

int spoor_on_demand_load(spoor_on_demand *library, spoor_error *error);

#define SPOOR_FUNCTION_POINTER(function) __typeof__(function) *(function);
#define SPOOR_FUNCTION_NAME(function) #function,

#define SPOOR_ON_DEMAND(name, FUNCTIONS)                                          \
    extern const char spoor_soname_##name[];                                      \
    static struct {                                                               \
        FUNCTIONS(SPOOR_FUNCTION_POINTER)                                         \
    }(name);                                                                      \
    static int load_##name(spoor_error *error)                                    \
    {                                                                             \
        static const char *const names[] = {FUNCTIONS(SPOOR_FUNCTION_NAME) NULL}; \
        static spoor_on_demand library = {spoor_soname_##name, names, &(name)};   \
        return spoor_on_demand_load(&library, error);                             \
    }
