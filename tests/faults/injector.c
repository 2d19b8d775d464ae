/* Linked into spoor_faulty, in front of every allocation that spoor's own code makes. They are
 * numbered from 1, so run one thread. In the environment:
 *
 *     FAULT_MEMORY=N       the Nth fails, and its place is printed for addr2line
 *     FAULT_INTERRUPT=N    the Nth is met by SIGINT
 *     FAULT_LIST=PATH      write the numbers of the first and last at each place in the code */
#include <errno.h>
#include <execinfo.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/random.h"

enum {
    FRAMES = 6, /* That make a place: enough to see past the arena and the growing arrays. */
    MOST_PLACES = 1 << 16
};

static struct {
    uint64_t key;
    long first, last;
} places[MOST_PLACES];

static long count, failing, interrupted;
static const char *list_path;

static long number_in(const char *variable)
{
    const char *text = getenv(variable);
    return text == NULL ? 0 : strtol(text, NULL, 10);
}

__attribute__((constructor)) static void read_orders(void)
{
    failing = number_in("FAULT_MEMORY");
    interrupted = number_in("FAULT_INTERRUPT");
    list_path = getenv("FAULT_LIST");
}

__attribute__((destructor)) static void write_list(void)
{
    FILE *file = list_path == NULL ? NULL : fopen(list_path, "w");
    if (file == NULL) {
        return;
    }
    fputs("allocation\n", file);
    for (size_t slot = 0; slot < MOST_PLACES; slot++) {
        if (places[slot].first > 0) {
            fprintf(file, "%ld\n", places[slot].first);
        }
        if (places[slot].last > places[slot].first) {
            fprintf(file, "%ld\n", places[slot].last);
        }
    }
    fclose(file);
}

static void note_place(void)
{
    void *frames[FRAMES];
    uint64_t key = 0;
    for (int frame = backtrace(frames, FRAMES); frame-- > 0;) {
        key = spoor_mix(key + (uintptr_t) frames[frame]);
    }
    size_t slot = key % MOST_PLACES;
    while (places[slot].first > 0 && places[slot].key != key) {
        slot = (slot + 1) % MOST_PLACES;
    }
    places[slot].key = key;
    places[slot].first = places[slot].first > 0 ? places[slot].first : count;
    places[slot].last = count;
}

static bool is_refused(void)
{
    count++;
    if (list_path != NULL) {
        note_place();
    }
    if (count == interrupted) {
        raise(SIGINT);
    }
    if (count == failing) {
        void *frames[2 * FRAMES];
        backtrace_symbols_fd(frames, backtrace(frames, 2 * FRAMES), STDERR_FILENO);
        errno = ENOMEM;
    }
    return count == failing;
}

/* NOLINTBEGIN: the linker chooses these names. */
#define WRAP(type, name, refusal, parameters, ...)                    \
    type __real_##name parameters;                                    \
    type __wrap_##name parameters;                                    \
    type __wrap_##name parameters                                     \
    {                                                                 \
        return is_refused() ? (refusal) : __real_##name(__VA_ARGS__); \
    }

WRAP(void *, malloc, NULL, (size_t size), size)
WRAP(void *, calloc, NULL, (size_t items, size_t size), items, size)
WRAP(void *, realloc, NULL, (void *old, size_t size), old, size)
WRAP(void *, reallocarray, NULL, (void *old, size_t items, size_t size), old, items, size)
WRAP(void *, aligned_alloc, NULL, (size_t alignment, size_t size), alignment, size)
WRAP(char *, strdup, NULL, (const char *text), text)
WRAP(char *, strndup, NULL, (const char *text, size_t size), text, size)
WRAP(int, vasprintf, -1, (char **out, const char *format, va_list values), out, format, values)

int __wrap_asprintf(char **out, const char *format, ...);
int __wrap_asprintf(char **out, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    const int length = __wrap_vasprintf(out, format, values);
    va_end(values);
    return length;
}
/* NOLINTEND */
