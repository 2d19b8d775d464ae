#include "pipeline/scan/publish.h"

#include <stdio.h>

#include "base/text.h"
#include "io/fingerprint.h"
#include "io/scan_directory.h"
#include "pipeline/demography.h"
#include "report/page.h"

/* null.yaml, or with several populations null-1.yaml and so on, in the order of run.json. */
static int write_histories(const spoor_scanner *self, spoor_error *error)
{
    const bool several = self->num_subjects > 1 && self->subjects[1].study.num_panels == 1;
    const char *stated = self->request->settings->biology.demes.path;
    spoor_text path = {0};
    int status = SPOOR_OK;
    for (size_t index = 0; status == SPOOR_OK && index < self->num_subjects; index++) {
        const spoor_subject *subject = &self->subjects[index];
        spoor_text_clear(&path);
        spoor_text_printf(&path, "%s/null", self->request->directory);
        if (several) {
            spoor_text_printf(&path, "-%zu", index + 1);
        }
        spoor_text_add(&path, ".yaml");
        if (path.failed) {
            status = spoor_no_memory(error);
        } else if (stated != NULL && spoor_is_same_file(stated, path.data)) {
            continue; /* It is the user's now. */
        } else if (subject->calibration.fit.description != NULL) {
            status = spoor_fit_write(&subject->calibration.fit, &subject->sample, path.data, error);
        } else if (subject->study.num_panels == 1) {
            remove(path.data); /* An earlier scan's would pass for this one's. */
        }
    }
    spoor_text_free(&path);
    return status;
}

int spoor_publish_scan(const spoor_scanner *self, spoor_findings *findings, spoor_error *error)
{
    int status = spoor_findings_init(findings, error);
    bool published = status == SPOOR_OK && spoor_publish_results(self, findings);
    if (self->request->directory == NULL) {
        return published ? SPOOR_OK : spoor_no_memory(error);
    }
    published =
        published && spoor_publish_details(self, findings) && spoor_publish_record(self, findings);
    for (size_t index = 0; published && index < self->num_subjects; index++) {
        published = spoor_publish_calibration(self, &self->subjects[index], findings);
    }
    spoor_text page = {0};
    status = published ? spoor_report_page(findings, &page, error) : spoor_no_memory(error);
    status = status ? status : write_histories(self, error);
    status = status
                 ? status
                 : spoor_scan_directory_write(findings, page.data, self->request->directory, error);
    spoor_text_free(&page);
    return status;
}
