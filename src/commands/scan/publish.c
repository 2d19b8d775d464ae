#include "commands/scan/publish.h"

#include <stdio.h>

#include "base/numeric.h"
#include "base/text.h"
#include "io/scan_directory.h"
#include "report/page.h"
#include "store/fingerprint.h"

static bool is_stated_history(const spoor_scanner *self, const char *name, spoor_text *path)
{
    const char *stated = self->request->settings->biology.demes.path;
    spoor_text_clear(path);
    spoor_text_printf(path, "%s/%s", self->request->directory, name);
    return stated != NULL && spoor_is_same_file(stated, spoor_text_string(path));
}

/* Beside the page go null-1.yaml and so on, in the order of run.json. The first is null.yaml unless
 * there are several populations. Those of an earlier scan go, but one that was given as --demes is
 * the user's now. */
static int write_directory(const spoor_scanner *self, const spoor_findings *findings,
                           const char *page, spoor_error *error)
{
    const bool several = self->num_subjects > 1 && self->subjects[1].population != NULL;
    const size_t most =
        SPOOR_MAX(self->num_subjects, spoor_scan_directory_num_samples(self->request->directory));
    spoor_arena arena = {0};
    spoor_text text = {0};
    spoor_scan_file *files = SPOOR_NEW(&arena, spoor_scan_file, most + 2);
    size_t count = 0;
    for (size_t number = 0; files != NULL && number <= most; number++) {
        const size_t index = number - (number > 0);
        const spoor_subject *subject =
            number != !several && index < self->num_subjects ? &self->subjects[index] : NULL;
        char name[2 * SPOOR_NUMBER_WIDTH] = "null.yaml";
        if (number > 0) {
            snprintf(name, sizeof(name), "null-%zu.yaml", number);
        }
        if (is_stated_history(self, name, &text)) {
            continue;
        }
        if (subject != NULL && subject->calibration.fit.description != NULL) {
            spoor_text_clear(&text);
            spoor_fit_print(&subject->calibration.fit, &subject->null_sample, &text);
            files[count].text = spoor_arena_copy_text(&arena, spoor_text_string(&text));
        }
        files[count++].name = spoor_arena_copy_text(&arena, name);
    }
    int status = files == NULL || arena.failed || text.failed ? spoor_no_memory(error) : SPOOR_OK;
    if (status == SPOOR_OK) {
        files[count++] = (spoor_scan_file){"report.html", page};
        status =
            spoor_scan_directory_write(findings, files, count, self->request->directory, error);
    }
    spoor_text_free(&text);
    spoor_arena_free(&arena);
    return status;
}

int spoor_publish_scan(const spoor_scanner *self, spoor_findings *findings, spoor_error *error)
{
    bool published = spoor_publish_details(self, findings) &&
                     spoor_publish_sample(self, findings) && spoor_publish_record(self, findings);
    for (size_t index = 0; published && index < self->num_subjects; index++) {
        published = spoor_publish_calibration(self, &self->subjects[index], findings);
    }
    spoor_text page = {0};
    int status = published ? spoor_publish_sets(self, findings, error) : spoor_no_memory(error);
    status = status ? status : spoor_report_page(findings, &page, error);
    status = status ? status : write_directory(self, findings, page.data, error);
    spoor_text_free(&page);
    return status;
}
