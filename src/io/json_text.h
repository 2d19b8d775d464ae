/* Users' text in JSON, which holds only UTF-8. */
#pragma once

#include <jansson.h>

/* A new string; NULL if memory ran out. If the text is not UTF-8, its bytes from 128 up are spelt
 * %XX, so that different names stay different. */
json_t *spoor_json_text(const char *text);
