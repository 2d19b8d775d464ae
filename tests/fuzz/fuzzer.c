/* libFuzzer's way into the parser that FUZZ_PARSER names; see scripts/fuzz. */
#include <stdint.h>
#include <stdlib.h>

#include <gsl/gsl_errno.h>
#include <htslib/hts_log.h>

#include "base/parallel.h"
#include "support/parsers.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    hts_set_log_level(HTS_LOG_OFF);
    gsl_set_error_handler_off();
    spoor_parallel_set_width(1);
    spoor_error error = {0};
    const int status =
        test_parse(test_parser_for(getenv("FUZZ_PARSER")), (const char *) bytes, size, &error);
    if (status != SPOOR_OK && error.message[0] == '\0') {
        abort();
    }
    return 0;
}
