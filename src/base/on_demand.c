#include "base/on_demand.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

static bool bind_functions(const spoor_on_demand *library)
{
    void *handle = dlopen(library->soname, RTLD_LAZY | RTLD_LOCAL);
    bool found = handle != NULL;
    for (size_t index = 0; found && library->names[index] != NULL; index++) {
        const void *function = dlsym(handle, library->names[index]);
        memcpy((char *) library->functions + index * sizeof(function), &function, sizeof(function));
        found = function != NULL;
    }
    return found;
}

int spoor_on_demand_load(spoor_on_demand *library, spoor_error *error)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    const bool loaded = library->loaded || bind_functions(library);
    library->loaded = loaded;
    pthread_mutex_unlock(&lock);
    return loaded ? SPOOR_OK
                  : spoor_fail(error, SPOOR_ERR_IO,
                               "this job needs the library %s, which cannot be loaded (%s)",
                               library->soname, dlerror());
}
