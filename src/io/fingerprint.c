#include "io/fingerprint.h"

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

bool spoor_fingerprint(const char *path, spoor_text *text)
{
    struct stat file;
    if (strcmp(path, "-") == 0) {
        return false;
    }
    if (stat(path, &file) != 0 || S_ISDIR(file.st_mode)) {
        return true;
    }
    if (!S_ISREG(file.st_mode)) {
        return false;
    }
    spoor_text_printf(text, "%s, %lld bytes, ", path, (long long) file.st_size);
    if (file.st_size <= MOST_CHECKED_BYTES) {
        spoor_text_printf(text, "CRC %08x", checksum_of(path));
    } else {
        spoor_text_printf(text, "changed at %lld", (long long) file.st_mtime);
    }
    return true;
}
