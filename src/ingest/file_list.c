#include "ingest/file_list.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "io/input/unrecognised.h"
#include "store/fingerprint.h"

enum {
    PATH,
    FORMAT,
    BYTES,
    CHECKSUM
};

/* How a table without names of samples begins. */
typedef struct {
    const char *contig; /* NULL for other files. */
    int64_t position;
    size_t num_samples;
} opening;

typedef struct {
    spoor_names samples;
    size_t *cohort_of; /* By sample. */
    size_t capacity;
    opening *openings; /* By file. */
    spoor_arena arena;
} survey;

/* A file that shares a sample with an earlier one is of its cohort. */
static bool place_by_names(survey *self, const spoor_names *samples, size_t *cohort)
{
    for (size_t sample = 0; sample < samples->count; sample++) {
        const int64_t known = spoor_names_find(&self->samples, samples->items[sample]);
        if (known >= 0) {
            *cohort = self->cohort_of[known];
            break;
        }
    }
    for (size_t sample = 0; sample < samples->count; sample++) {
        const int64_t index = spoor_names_add(&self->samples, samples->items[sample]);
        if (index < 0 || !SPOOR_RESERVE(self->cohort_of, self->capacity, self->samples.count)) {
            return false;
        }
        self->cohort_of[index] = *cohort;
    }
    return true;
}

/* Without names, a table is of the first cohort that it could continue: one in which no file
 * starts at the same site, or on the same contig with another number of samples. */
static void place_by_opening(const survey *self, const spoor_file_list *list, size_t number,
                             size_t *cohort)
{
    const opening *own = &self->openings[number];
    for (*cohort = 0; *cohort < list->num_cohorts; ++*cohort) {
        bool fits = true;
        for (size_t earlier = 0; fits && earlier < number; earlier++) {
            const opening *other = &self->openings[earlier];
            fits = list->files[earlier].cohort != *cohort ||
                   (other->contig != NULL &&
                    (strcmp(other->contig, own->contig) != 0 ||
                     (other->position != own->position && other->num_samples == own->num_samples)));
        }
        if (fits) {
            return;
        }
    }
}

static int place(survey *self, spoor_file_list *list, const spoor_source *source,
                 spoor_error *error)
{
    size_t cohort = list->num_cohorts;
    if (source->samples.nameless) {
        const char *contig = spoor_arena_copy_text(&self->arena, source->contigs.items[0]);
        if (contig == NULL) {
            return spoor_no_memory(error);
        }
        self->openings[source->number] =
            (opening){contig, source->first_position, source->samples.names.count};
        place_by_opening(self, list, source->number, &cohort);
    } else if (!place_by_names(self, &source->samples.names, &cohort)) {
        return spoor_no_memory(error);
    }
    list->files[source->number].cohort = cohort;
    if (cohort == list->num_cohorts) {
        list->num_cohorts++;
    } else if (!spoor_is_pipe(list->settings->paths.items[source->number])) {
        /* There may be thousands. */
        spoor_file_list_close(list, source->number);
    }
    return SPOOR_OK;
}

static bool can_be_joined(const spoor_source *source)
{
    return source->format == &spoor_vcf_input || source->format == &spoor_bcf_input ||
           source->traits & SPOOR_IS_FILESET ||
           (source->format == &spoor_haplotype_table_input && source->contigs.count > 0 &&
            !(source->traits & SPOOR_NAMELESS_CONTIGS));
}

static int sort_into_cohorts(spoor_file_list *list, spoor_error *error)
{
    const size_t count = list->settings->paths.count;
    survey self = {0};
    self.openings = SPOOR_NEW(&self.arena, opening, count);
    int status = self.arena.failed ? spoor_no_memory(error) : SPOOR_OK;
    for (size_t number = 0; status == SPOOR_OK && number < count; number++) {
        spoor_source *source = NULL;
        if ((status = spoor_file_list_start(list, number, 0, &source, error)) != SPOOR_OK) {
            break;
        }
        list->declares_aa |= (source->traits & SPOOR_DECLARES_AA) != 0;
        if (count == 1 || !can_be_joined(source)) {
            list->num_cohorts = 1;
            break;
        }
        status = place(&self, list, source, error);
    }
    spoor_names_free(&self.samples);
    free(self.cohort_of);
    spoor_arena_free(&self.arena);
    return status;
}

int spoor_file_list_open(spoor_file_list *list, const spoor_input_settings *settings,
                         const spoor_log *log, spoor_error *error)
{
    static const spoor_column columns[] = {[PATH] = {"path", SPOOR_TEXT},
                                           [FORMAT] = {"format", SPOOR_TEXT},
                                           [BYTES] = {"bytes", SPOOR_INTEGER},
                                           [CHECKSUM] = {"crc32", SPOOR_TEXT},
                                           {0}};
    const spoor_strings *paths = &settings->paths;
    list->settings = settings;
    list->log = log;
    list->files = calloc(paths->count, sizeof(*list->files));
    list->records = spoor_table_create(columns);
    if (list->files == NULL || list->records == NULL ||
        spoor_table_add_rows(list->records, paths->count) == NULL) {
        return spoor_no_memory(error);
    }
    for (size_t number = 0; number < paths->count; number++) {
        const char *path = paths->items[number];
        const bool in_memory = spoor_arrays_find(settings, path) != NULL;
        if (!in_memory && strcmp(path, "-") != 0 && access(path, R_OK) != 0) {
            return spoor_fail_unreadable(path, errno, error);
        }
        list->has_pipe |= spoor_is_pipe(path);
        spoor_table_row(list->records, number)[PATH].text = path;
    }
    return sort_into_cohorts(list, error);
}

int spoor_file_list_start(spoor_file_list *list, size_t number, size_t contigs_before,
                          spoor_source **source_out, spoor_error *error)
{
    spoor_source **source = &list->files[number].source;
    const bool is_open = *source != NULL;
    if (!is_open && (*source = calloc(1, sizeof(**source))) == NULL) {
        return spoor_no_memory(error);
    }
    *source_out = *source;
    (*source)->settings = list->settings;
    (*source)->log = list->log;
    (*source)->number = number;
    (*source)->contigs_before = contigs_before;
    return is_open ? SPOOR_OK
                   : spoor_source_open(*source, list->settings->paths.items[number], error);
}

void spoor_file_list_record(spoor_file_list *list, spoor_source *source)
{
    char checksum[SPOOR_CHECKSUM_SIZE];
    spoor_cell *row = spoor_table_row(list->records, source->number);
    row[FORMAT].text = source->format->name;
    row[BYTES].integer = (int64_t) spoor_stream_identify(&source->stream, checksum);
    row[CHECKSUM].text = checksum[0] == '\0' ? NULL : spoor_table_intern(list->records, checksum);
}

void spoor_file_list_close(spoor_file_list *list, size_t number)
{
    spoor_source **source = &list->files[number].source;
    if (*source != NULL) {
        spoor_source_close(*source);
        free(*source);
        *source = NULL;
    }
}

void spoor_file_list_free(spoor_file_list *list)
{
    for (size_t number = 0; list->files != NULL && number < list->settings->paths.count; number++) {
        spoor_file_list_close(list, number);
    }
    free(list->files);
    spoor_names_free(&list->contig_spellings);
    spoor_table_free(list->records);
}
