/* The windows, as the page carries them: deflated, in base64, in elements that are not scripts. */
#pragma once

#include "report/figures/panels.h"
#include "report/page/writer.h"

static inline json_t *spoor_json_number(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

void spoor_page_add_packed(spoor_page *page, const char *id, const spoor_text *bytes);

/* Add a group's columns as "windows-GROUP-start", "windows-GROUP-end" and "windows-GROUP-PANEL".
 * The result tells the script how to read them; NULL if memory ran out. */
json_t *spoor_page_pack_windows(spoor_page *page, size_t group);

/* How many windows the page joins into one, away from the marked regions. Usually 1. */
size_t spoor_page_windows_joined(const spoor_page *page);
