#include "cli/terminal.h"

#include <stdio.h>
#include <unistd.h>

#include <omp.h>

void spoor_terminal_clear(spoor_terminal *terminal)
{
    if (terminal->progress_shown) {
        fputs("\r\033[K", stderr);
        terminal->progress_shown = false;
    }
}

static void print_note(void *context, const char *message)
{
    spoor_terminal_clear(context);
    fprintf(stderr, "spoor: %s\n", message);
}

static void print_progress(void *context, const char *stage, size_t done, size_t total)
{
    spoor_terminal *terminal = context;
    if (total > 0 && done >= total) {
        spoor_terminal_clear(terminal);
        return;
    }
    if (!terminal->interactive || omp_get_wtime() < terminal->next_update) {
        return;
    }
    terminal->next_update = omp_get_wtime() + 0.1;
    terminal->progress_shown = true;
    if (total == 0) {
        fprintf(stderr, "\r\033[Kspoor: %s %zu", stage, done);
        return;
    }
    const char bar[] = "########################";
    const int width = (int) sizeof(bar) - 1;
    fprintf(stderr, "\r\033[Kspoor: %s [%-*.*s] %zu%%", stage, width, (int) (width * done / total),
            bar, 100 * done / total);
}

spoor_log spoor_terminal_log(spoor_terminal *terminal)
{
    *terminal = (spoor_terminal){.interactive = isatty(STDERR_FILENO) == 1,
                                 .next_update = omp_get_wtime() + 0.5};
    return (spoor_log){print_note, print_progress, terminal};
}
