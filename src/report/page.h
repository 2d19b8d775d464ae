/* report.html: one page that needs no other file. */
#pragma once

#include "base/text.h"
#include "model/findings.h"

/* Add the whole page to `html`. */
int spoor_report_page(const spoor_findings *findings, spoor_text *html, spoor_error *error);
