#include "support/reading.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <htslib/vcf.h>

typedef struct {
    test_reading result;
    spoor_input_settings settings;
    spoor_reader *reader;
    spoor_log log;
    spoor_text notes;
    spoor_error error;
} reading;

static void take_note(void *notes, const char *message)
{
    spoor_text_printf(notes, "%s\n", message);
}

static void release(reading *self)
{
    for (size_t index = 0; index < self->result.num_contigs; index++) {
        spoor_contig_free(&self->result.contigs[index]);
    }
    free(self->result.contigs);
    spoor_table_free(self->result.account);
    spoor_table_free(self->result.inputs);
    spoor_reader_close(self->reader);
    spoor_text_free(&self->notes);
    *self = (reading){.log = {.note = take_note, .context = &self->notes}};
}

static const char *next_word(char **rest)
{
    const char *word = strsep(rest, " ");
    return word[0] == '@' ? test_scratch(word + 1) : word;
}

static void parse_arguments(char *rest, spoor_input_settings *settings)
{
    spoor_error error;
    const spoor_option_set set = {spoor_input_options, settings};
    spoor_options_reset(set);
    settings->checksums = settings->takes_reads = true;
    while (rest != NULL) {
        const char *word = next_word(&rest);
        if (word[0] != '-') {
            assert_true(spoor_strings_add(&settings->paths, word, test_arena()));
            continue;
        }
        const spoor_option_slot slot = spoor_options_find(&set, 1, word + strspn(word, "-"));
        assert_non_null(slot.option);
        const char *value = slot.option->type == SPOOR_OPTION_FLAG ? NULL : next_word(&rest);
        assert_ok(spoor_option_assign(slot, value, test_arena(), &error));
    }
}

static spoor_scratch scratch;

static const test_reading *read_all(const char *format, va_list arguments)
{
    static reading readings[2];
    static size_t turn;
    reading *self = &readings[turn++ % 2];
    release(self);
    char words[4096];
    vsnprintf(words, sizeof(words), format, arguments);
    parse_arguments(words, &self->settings);
    test_reading *result = &self->result;
    result->status = spoor_reader_open(&self->settings, &self->log, &self->reader, &self->error);
    if (result->status == SPOOR_OK && scratch.directory != NULL) {
        spoor_reader_use_scratch(self->reader, scratch);
    }
    const unsigned holds =
        SPOOR_HAPLOTYPES | SPOOR_GENOTYPE_COUNTS | SPOOR_LABELS | SPOOR_CELLS_OF_READS;
    for (bool found = true; result->status == SPOOR_OK && found; result->num_contigs += found) {
        assert_true(SPOOR_RESIZE(result->contigs, result->num_contigs + 1));
        result->status = spoor_reader_next(
            self->reader, holds, &result->contigs[result->num_contigs], &found, &self->error);
    }
    if (result->status == SPOOR_OK) {
        spoor_error error;
        assert_ok(spoor_reader_account(self->reader, &result->account, &error));
        assert_ok(spoor_reader_inputs(self->reader, &result->inputs, &error));
    }
    result->message = result->status == SPOOR_OK ? "" : self->error.message;
    result->notes = spoor_text_string(&self->notes);
    return result;
}

const test_reading *test_try_input(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const test_reading *result = read_all(format, arguments);
    va_end(arguments);
    return result;
}

const test_reading *test_input(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const test_reading *result = read_all(format, arguments);
    va_end(arguments);
    assert_string_equal(result->message, "");
    int64_t explained = 0;
    for (size_t row = 1; row < result->account->num_rows; row++) {
        explained += spoor_table_row(result->account, row)[1].integer;
    }
    size_t num_sites = 0;
    for (size_t index = 0; index < result->num_contigs; index++) {
        num_sites += result->contigs[index].num_sites + result->contigs[index].num_multiallelic;
    }
    assert_int_equal(test_fate(result, "read"), explained);
    assert_int_equal(test_fate(result, "used"), num_sites);
    return result;
}

const test_reading *test_input_within(size_t heap_bytes, const char *arguments)
{
    scratch = (spoor_scratch){test_scratch("."), heap_bytes};
    const test_reading *result = test_input("%s", arguments);
    scratch = (spoor_scratch){0};
    return result;
}

static const char *keep(spoor_text *text)
{
    const char *copy = spoor_arena_copy_text(test_arena(), spoor_text_string(text));
    spoor_text_free(text);
    return copy;
}

const char *test_sites(const spoor_contig *contig, size_t panel)
{
    const spoor_panel *own = &contig->panels[panel];
    spoor_text text = {0};
    for (size_t site = 0; site < contig->num_sites; site++) {
        spoor_text_printf(&text, "%s%" PRId64 "%c", site > 0 ? " " : "", contig->position[site],
                          contig->flags[site] & SPOOR_SITE_POLARISED ? ':' : '~');
        if (!spoor_has_individuals(contig->data.kind)) {
            spoor_text_printf(&text, "%u/%u", own->counts[site].derived, own->counts[site].called);
            continue;
        }
        spoor_count count = {0};
        const uint64_t *missing = spoor_missing_row(own, site);
        for (size_t slot = 0; slot < own->num_haplotypes; slot++) {
            const bool is_called = missing == NULL || !spoor_bit(missing, slot);
            const bool is_derived = spoor_bit(spoor_derived_row(own, site), slot);
            spoor_text_append(&text, &"01.!"[is_derived + 2 * !is_called], 1);
            count.called += is_called;
            count.derived += is_derived;
        }
        assert_memory_equal(&count, &own->counts[site], sizeof(count));
        assert_int_equal(
            SPOOR_KERNEL(spoor_count_bits)(spoor_derived_row(own, site), own->words_per_site),
            count.derived);
    }
    return keep(&text);
}

const char *test_intervals(const spoor_mask *mask)
{
    spoor_text text = {0};
    for (size_t index = 0; index < mask->count; index++) {
        spoor_text_printf(&text, "%s%" PRId64 "-%" PRId64, index > 0 ? " " : "",
                          mask->intervals[index].start, mask->intervals[index].end);
    }
    return keep(&text);
}

int64_t test_fate(const test_reading *result, const char *fate)
{
    for (size_t row = 0; row < result->account->num_rows; row++) {
        if (strcmp(spoor_table_row(result->account, row)[0].text, fate) == 0) {
            return spoor_table_row(result->account, row)[1].integer;
        }
    }
    fail_msg("the account has no row '%s'", fate);
    return -1;
}

void test_write_vcf(const char *name, const char *header, const char *samples, const char *records)
{
    spoor_text text = {0};
    spoor_text_printf(&text, "##fileformat=VCFv4.2\n%s", header);
    const size_t body = text.length;
    spoor_text_printf(&text, "#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT %s\n%s", samples,
                      records);
    for (char *space = text.data + body; (space = strchr(space, ' ')) != NULL;) {
        *space = '\t';
    }
    test_write(name, text.data);
    spoor_text_free(&text);
}

void test_convert_vcf(const char *from, const char *to, const char *mode)
{
    htsFile *in = hts_open(test_scratch(from), "r");
    htsFile *out = hts_open(test_scratch(to), mode);
    bcf_hdr_t *header = bcf_hdr_read(in);
    bcf1_t *record = bcf_init();
    assert_int_equal(bcf_hdr_write(out, header), 0);
    while (bcf_read(in, header, record) == 0) {
        assert_int_equal(bcf_write(out, header, record), 0);
    }
    bcf_destroy(record);
    bcf_hdr_destroy(header);
    assert_int_equal(hts_close(in) | hts_close(out), 0);
}

void test_read_trees(const char *path, spoor_trees *trees_out)
{
    spoor_error error;
    spoor_stream stream;
    assert_ok(spoor_stream_open(&stream, path, false, &error));
    assert_ok(spoor_trees_read(&stream, trees_out, &error));
    spoor_stream_close(&stream);
}
