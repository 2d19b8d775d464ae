#include "io/json_text.h"

#include "base/text.h"

json_t *spoor_json_text(const char *text)
{
    json_t *string = json_string(text);
    if (string != NULL) {
        return string;
    }
    spoor_text spelt = {0};
    for (const unsigned char *byte = (const unsigned char *) text; *byte != '\0'; byte++) {
        spoor_text_printf(&spelt, *byte < 0x80 ? "%c" : "%%%02X", *byte);
    }
    string = spelt.failed ? NULL : json_string(spelt.data);
    spoor_text_free(&spelt);
    return string;
}
