/* The spoor command: find the subcommand, run it and set the exit status. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <gsl/gsl_errno.h>
#include <htslib/hts_log.h>

#include "base/spelling.h"
#include "cli/help.h"
#include "cli/invoke.h"
#include "cli/terminal.h"
#include "io/output.h"

enum {
    EXIT_BAD_USAGE = 2
};

static void stop_on_signal(int number)
{
    static const char message[] = "\nspoor: interrupted; unfinished files were removed\n";
    spoor_output_abandon_all();
    if (write(STDERR_FILENO, message, sizeof(message) - 1) < 0) {
        _exit(128 + number);
    }
    raise(number);
}

static void take_over_process(void)
{
    const int stops[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t index = 0; index < SPOOR_COUNT(stops); index++) {
        const struct sigaction stop = {.sa_handler = stop_on_signal, .sa_flags = SA_RESETHAND};
        struct sigaction inherited;
        /* Under nohup a hangup is ignored, and must stay so. */
        if (sigaction(stops[index], NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN) {
            sigaction(stops[index], &stop, NULL);
        }
    }
    /* These become failed writes, which get a message. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    hts_set_log_level(HTS_LOG_OFF);
    gsl_set_error_handler_off();
}

/* The number of leading words that spell `name`, or 0. */
static size_t match_name(const char *name, const char *const *words, size_t num_words)
{
    const size_t length = strcspn(name, " ");
    if (num_words == 0 || strlen(words[0]) != length || strncmp(words[0], name, length) != 0) {
        return 0;
    }
    if (name[length] == '\0') {
        return 1;
    }
    return num_words > 1 && strcmp(words[1], name + length + 1) == 0 ? 2 : 0;
}

/* Returns the number of words in the command's name, or 0 with `error` filled. */
static size_t find_entry(const char *const *words, size_t num_words, spoor_entry *entry_out,
                         spoor_error *error)
{
    spoor_spelling spelling = {.typed = words[0]};
    const size_t length = strlen(words[0]);
    bool is_family = false;
    for (size_t index = 0; spoor_entry_at(index, entry_out); index++) {
        const char *name = entry_out->command.name;
        const size_t matched = match_name(name, words, num_words);
        if (matched > 0) {
            return matched;
        }
        is_family |= strncmp(name, words[0], length) == 0 && name[length] == ' ';
        spoor_spelling_consider(&spelling, name);
    }
    if (is_family) {
        spoor_fail(error, SPOOR_ERR_USAGE, "'%s' takes a second word", words[0]);
    } else if (spelling.nearest != NULL) {
        spoor_fail(error, SPOOR_ERR_USAGE, "unknown command '%s'; did you mean %s?", words[0],
                   spelling.nearest);
    } else {
        spoor_fail(error, SPOOR_ERR_USAGE, "unknown command '%s'", words[0]);
    }
    return 0;
}

/* Sets *name_out once the command is known. */
static int dispatch(spoor_invocation *invocation, const char **name_out, spoor_error *error)
{
    const char **words = invocation->words.items + 1;
    size_t num_words = invocation->words.count - 1;
    if (strcmp(words[0], "--version") == 0 || strcmp(words[0], "version") == 0) {
        printf("spoor %s\n", spoor_version());
        return SPOOR_OK;
    }
    if (strcmp(words[0], "--man") == 0) {
        spoor_help_manual(stdout);
        return SPOOR_OK;
    }
    if (spoor_is_help(words[0]) || strcmp(words[0], "help") == 0) {
        invocation->help = true;
        words++;
        num_words--;
    }
    spoor_entry entry;
    const size_t matched = num_words == 0 ? 0 : find_entry(words, num_words, &entry, error);
    if (matched == 0 && (num_words == 0 || (num_words == 2 && spoor_is_help(words[1])))) {
        spoor_help_overview(stdout);
        return SPOOR_OK;
    }
    if (matched == 0) {
        return error->status;
    }
    *name_out = entry.command.name;
    return spoor_invoke(&entry, (spoor_strings){words + matched, num_words - matched}, invocation,
                        error);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        spoor_help_overview(stderr);
        return EXIT_BAD_USAGE;
    }
    take_over_process();
    spoor_terminal terminal;
    const spoor_log log = spoor_terminal_log(&terminal);
    spoor_invocation invocation = {.words = {(const char **) argv, (size_t) argc}, .log = &log};
    spoor_options_reset((spoor_option_set){spoor_common_options, &invocation});
    spoor_error error = {0};
    const char *name = NULL;
    int status = dispatch(&invocation, &name, &error);
    if (status == SPOOR_OK && fflush(stdout) != 0) {
        status =
            spoor_fail(&error, SPOOR_ERR_IO, "cannot write standard output: %s", strerror(errno));
    }
    spoor_terminal_clear(&terminal);
    if (status == SPOOR_OK) {
        return EXIT_SUCCESS;
    }
    fprintf(stderr, "spoor: error: %s\n", error.message);
    if (status != SPOOR_ERR_USAGE) {
        return EXIT_FAILURE;
    }
    fprintf(stderr, "See `spoor %s%s--help`.\n", name != NULL ? name : "", name != NULL ? " " : "");
    return EXIT_BAD_USAGE;
}
