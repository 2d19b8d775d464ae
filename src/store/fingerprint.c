#include "store/fingerprint.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include <libdeflate.h>

enum {
    MOST_CHECKED_BYTES = 1 << 28
};

static unsigned checksum_of(const char *path)
{
    FILE *file = fopen(path, "re");
    if (file == NULL) {
        return 0; /* Its reader says why. */
    }
    char buffer[1 << 16];
    uint32_t checksum = 0;
    for (size_t size = 0; (size = fread(buffer, 1, sizeof(buffer), file)) > 0;) {
        checksum = libdeflate_crc32(checksum, buffer, size);
    }
    fclose(file);
    return checksum;
}

bool spoor_is_pipe(const char *path)
{
    struct stat file;
    return strcmp(path, "-") == 0 ||
           (stat(path, &file) == 0 && !S_ISREG(file.st_mode) && !S_ISDIR(file.st_mode));
}

bool spoor_fingerprint(const char *path, spoor_text *text)
{
    struct stat file;
    if (spoor_is_pipe(path)) {
        return false;
    }
    if (stat(path, &file) != 0 || S_ISDIR(file.st_mode)) {
        return true;
    }
    spoor_text_printf(text, "%s, %lld bytes, ", path, (long long) file.st_size);
    if (file.st_size <= MOST_CHECKED_BYTES) {
        spoor_text_printf(text, "CRC %08x", checksum_of(path));
    } else {
        spoor_text_printf(text, "changed at %lld", (long long) file.st_mtime);
    }
    return true;
}

/* Of the file itself or, if there is none, of its directory; then *name_out is its name there. */
static bool find_place(const char *path, struct stat *place, const char **name_out)
{
    *name_out = "";
    if (stat(path, place) == 0) {
        return S_ISREG(place->st_mode);
    }
    char directory[PATH_MAX];
    *name_out = basename(path);
    snprintf(directory, sizeof(directory), "%.*s.", (int) (*name_out - path), path);
    return stat(directory, place) == 0;
}

bool spoor_is_same_file(const char *first, const char *second)
{
    struct stat places[2];
    const char *names[2];
    return strcmp(first, "-") != 0 && strcmp(second, "-") != 0 &&
           find_place(first, &places[0], &names[0]) && find_place(second, &places[1], &names[1]) &&
           places[0].st_dev == places[1].st_dev && places[0].st_ino == places[1].st_ino &&
           strcmp(names[0], names[1]) == 0;
}
