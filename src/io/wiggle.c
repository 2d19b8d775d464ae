#include "io/wiggle.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum {
    BUFFERED = 1 << 15
};

void spoor_wiggle_set_contig(spoor_wiggle *self, const char *contig)
{
    if (strcmp(spoor_text_string(&self->contig), contig) != 0) {
        spoor_text_clear(&self->contig);
        spoor_text_add(&self->contig, contig);
        self->next = 0;
    }
}

static void flush(spoor_wiggle *self)
{
    if (self->text.length > 0) {
        spoor_output_write(&self->output, self->text.data, self->text.length);
        spoor_text_commit(&self->text, self->text.data);
    }
}

void spoor_wiggle_add(spoor_wiggle *self, int64_t position, double value)
{
    if (position != self->next) {
        spoor_text_printf(&self->text, "fixedStep chrom=%s start=%" PRId64 " step=1\n",
                          spoor_text_string(&self->contig), position);
    }
    self->next = position + 1;
    char *out = spoor_text_reserve(&self->text, SPOOR_NUMBER_WIDTH + 6);
    if (out == NULL) {
        return;
    }
    const int64_t thousandths = (int64_t) (fabs(value) * 1000 + 0.5);
    *out = '-';
    out = spoor_format_integer(out + (value < 0 && thousandths > 0), thousandths / 1000);
    const char rest[] = {'.', (char) ('0' + thousandths / 100 % 10),
                         (char) ('0' + thousandths / 10 % 10), (char) ('0' + thousandths % 10),
                         '\n'};
    spoor_text_commit(&self->text, mempcpy(out, rest, sizeof(rest)));
    if (self->text.length > BUFFERED) {
        flush(self);
    }
}

int spoor_wiggle_close(spoor_wiggle *self, int status, spoor_error *error)
{
    flush(self);
    if (status == SPOOR_OK && (self->text.failed || self->contig.failed)) {
        status = spoor_no_memory(error);
    }
    spoor_text_free(&self->text);
    spoor_text_free(&self->contig);
    return spoor_output_close(&self->output, status, error);
}
