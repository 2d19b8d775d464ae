#include "io/checkpoint.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <htslib/hts.h>

#include "base/text.h"
#include "io/output.h"

static const char extension[] = ".step";

spoor_checkpoints spoor_checkpoints_for(const char *directory, const char *request)
{
    spoor_checkpoints checkpoints = {0};
    hts_md5_context *md5 = hts_md5_init();
    if (md5 != NULL) {
        unsigned char digest[16];
        hts_md5_update(md5, request, strlen(request));
        hts_md5_final(digest, md5);
        hts_md5_hex(checkpoints.key, digest);
        hts_md5_destroy(md5);
        checkpoints.directory = directory;
    }
    return checkpoints;
}

static void name_step(const spoor_checkpoints *checkpoints, const char *step, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s/%s-%s%s", checkpoints->directory, checkpoints->key, step,
             extension);
}

bool spoor_checkpoint_load(const spoor_checkpoints *checkpoints, const char *step,
                           const spoor_span *spans, size_t num_spans)
{
    if (checkpoints->directory == NULL) {
        return false;
    }
    char path[PATH_MAX];
    name_step(checkpoints, step, path);
    size_t size = 0;
    for (size_t span = 0; span < num_spans; span++) {
        size += spans[span].size;
    }
    struct stat found;
    FILE *file =
        stat(path, &found) == 0 && (size_t) found.st_size == size ? fopen(path, "r") : NULL;
    if (file == NULL) {
        return false;
    }
    for (size_t span = 0; span < num_spans; span++) {
        size -= fread(spans[span].bytes, 1, spans[span].size, file);
    }
    fclose(file);
    return size == 0;
}

int spoor_checkpoint_save(const spoor_checkpoints *checkpoints, const char *step,
                          const spoor_span *spans, size_t num_spans, spoor_error *error)
{
    if (checkpoints->directory == NULL) {
        return SPOOR_OK;
    }
    char path[PATH_MAX];
    name_step(checkpoints, step, path);
    spoor_output output = {0};
    int status = spoor_output_make_directory(checkpoints->directory, error);
    status = status ? status : spoor_output_open(&output, path, error);
    for (size_t span = 0; status == SPOOR_OK && span < num_spans; span++) {
        spoor_output_write(&output, spans[span].bytes, spans[span].size);
    }
    return spoor_output_close(&output, status, error);
}

void spoor_checkpoints_remove(const spoor_checkpoints *checkpoints)
{
    DIR *directory = checkpoints->directory != NULL ? opendir(checkpoints->directory) : NULL;
    if (directory == NULL) {
        return;
    }
    for (const struct dirent *entry = NULL; (entry = readdir(directory)) != NULL;) {
        if (strstr(entry->d_name, extension) != NULL) {
            unlinkat(dirfd(directory), entry->d_name, 0);
        }
    }
    closedir(directory);
    rmdir(checkpoints->directory);
}
