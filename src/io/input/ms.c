/* The output of ms and its kin: discoal, msms, scrm, mspms, SLiM. Each replicate is a contig,
 * numbered from 1. Trees, times and other lines between the parts of a replicate are skipped. */
#include "io/input/source.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

#include "base/numeric.h"
#include "io/input/bit_matrix.h"
#include "io/lines.h"

enum {
    MOST_HAPLOTYPES = 20000000
};

typedef struct {
    spoor_lines lines;
    bool holds_line; /* The current line is still to be looked at. */

    /* From the command line, where there is one; else 0. */
    int64_t num_haplotypes, num_promised;
    int64_t *deme_sizes;
    size_t num_demes;
    bool has_odd_ancients; /* Some -eA adds a haplotype that has no partner. */
    uint32_t ploidy;
    bool is_own; /* From spoor sim, which puts a site in the middle of its base. */

    size_t num_replicates, num_announced;
    char name[SPOOR_NUMBER_WIDTH + 1];
    int64_t *positions;
    size_t position_capacity;
    spoor_bit_matrix matrix;
    size_t next_site;
} ms_reader;

static bool starts_with(const char *line, const char *start)
{
    return strncmp(line, start, strlen(start)) == 0;
}

/* SLiM's log has comments that start as a replicate does. */
static bool starts_replicate(const char *line)
{
    return starts_with(line, "//") && !isalpha((unsigned char) line[2 + strspn(line + 2, " ")]);
}

static bool is_ms(spoor_source *source)
{
    const char *text = source->stream.data;
    const char *mark = starts_with(text, "//") ? text : strstr(text, "\n//");
    /* Trees may put "segsites" beyond the first bytes. */
    return strstr(text, "\nsegsites:") != NULL || strstr(text, "\rsegsites:") != NULL ||
           starts_with(text, "segsites:") ||
           (mark != NULL && (strstr(mark, "\n[") != NULL || strstr(mark, "\n(") != NULL));
}

static bool next_line(ms_reader *self, spoor_error *error)
{
    const bool held = self->holds_line;
    self->holds_line = false;
    return held || spoor_lines_next(&self->lines, error);
}

static int64_t argument(const spoor_lines *lines, size_t field)
{
    int64_t value = 0;
    return field < lines->num_fields && spoor_parse_integer(lines->fields[field], &value) &&
                   value > 0
               ? value
               : 0;
}

/* "ms 50 10 -t 5 -r 40 100000 -I 2 20 30", or "discoal 50 10 100000 -p 2 20 30". */
static int read_command(spoor_source *source, spoor_error *error)
{
    ms_reader *self = source->state;
    spoor_lines *lines = &self->lines;
    /* Only spaces part arguments. */
    for (char *mark = lines->line; (mark = strpbrk(mark, ",;\t")) != NULL;) {
        *mark = *mark == '\t' ? ' ' : '_';
    }
    const int status = spoor_lines_split(lines, error);
    if (status != SPOOR_OK || lines->num_fields < 3 ||
        spoor_parse_real(lines->fields[0], &(double){0})) {
        return status;
    }
    const size_t first = argument(lines, 1) > 0 ? 1 : 2;
    const bool is_discoal = strstr(lines->fields[first - 1], "discoal") != NULL;
    self->num_haplotypes = argument(lines, first + 1) > 0 ? argument(lines, first) : 0;
    self->num_promised = self->num_haplotypes > 0 ? argument(lines, first + 1) : 0;
    /* spoor sim writes "ms 50 10 100000 # spoor sim ...". */
    self->is_own = lines->num_fields > 5 && strcmp(lines->fields[5], "spoor") == 0;
    int64_t length = is_discoal || self->is_own ? argument(lines, first + 2) : 0;
    for (size_t field = first; field < lines->num_fields && !self->is_own; field++) {
        if (!is_discoal && strcmp(lines->fields[field], "-r") == 0) {
            length = argument(lines, field + 2);
        } else if (strcmp(lines->fields[field], "-eA") == 0 && self->num_haplotypes > 0) {
            const int64_t count = SPOOR_MIN(argument(lines, field + 3), MOST_HAPLOTYPES);
            self->num_haplotypes = SPOOR_MIN(self->num_haplotypes, MOST_HAPLOTYPES) + count;
            self->has_odd_ancients |= count % 2 == 1;
        } else if (strcmp(lines->fields[field], is_discoal ? "-p" : "-I") == 0) {
            self->num_demes =
                (size_t) SPOOR_MIN(argument(lines, field + 1), (int64_t) lines->num_fields);
            if (!SPOOR_RESIZE(self->deme_sizes, self->num_demes)) {
                return spoor_no_memory(error);
            }
            for (size_t deme = 0; deme < self->num_demes; deme++) {
                self->deme_sizes[deme] =
                    SPOOR_MIN(argument(lines, field + 2 + deme), MOST_HAPLOTYPES);
            }
        }
    }
    if (source->length == 0 && length > 2 && length <= SPOOR_FARTHEST_POSITION) {
        source->length = length;
        spoor_log_note(source->log,
                       "length: %" PRId64 " bp, from the simulator's arguments (see --length)",
                       length);
    }
    return SPOOR_OK;
}

static int read_positions(spoor_source *source, size_t count, spoor_error *error)
{
    ms_reader *self = source->state;
    const spoor_lines *lines = &self->lines;
    if (count > lines->length / 2) {
        return spoor_lines_fail(lines, error, "fewer positions than the %zu of segsites", count);
    }
    if (!SPOOR_RESERVE(self->positions, self->position_capacity, count)) {
        return spoor_no_memory(error);
    }
    /* scrm and others can write positions in bp. */
    char *at = strchr(lines->line, '\0');
    while (at[-1] == ' ' || at[-1] == '\t') {
        *--at = '\0';
    }
    const char *last = strrchr(lines->line, ' ');
    const double length = (double) source->length;
    const double scale = last != NULL && strtod(last, NULL) > 1 ? 1 : length;
    at = strchr(lines->line, ':') + 1;
    for (size_t site = 0; site < count; site++) {
        const char *start = at + (*at == ' ');
        const double position = spoor_read_real(start, &at) * scale;
        if (at == start) {
            return spoor_lines_fail(lines, error, "fewer positions than the %zu of segsites",
                                    count);
        }
        if (!(position >= 0 && position <= length)) {
            return spoor_lines_fail(lines, error,
                                    "position %zu is not within the length of %" PRId64 " bp",
                                    site + 1, source->length);
        }
        const double base = self->is_own ? ceil(position) : position + 0.5;
        self->positions[site] = base < 1 ? 1 : (int64_t) base;
    }
    return *at == '\0'
               ? SPOOR_OK
               : spoor_lines_fail(lines, error, "more positions than the %zu of segsites", count);
}

static int read_haplotypes(ms_reader *self, spoor_error *error)
{
    spoor_lines *lines = &self->lines;
    spoor_bit_matrix *matrix = &self->matrix;
    while (next_line(self, error)) {
        const char first = lines->line[0];
        if (first == '\0' || first == ' ' || first == '\t') {
            continue;
        }
        if (first < '0' || first > '9') {
            self->holds_line = true;
            break;
        }
        uint64_t *bits = spoor_bit_matrix_add(matrix);
        if (bits == NULL) {
            return spoor_no_memory(error);
        }
        const size_t good = SPOOR_KERNEL(spoor_pack_digits)(lines->line, matrix->num_sites, bits);
        const char *rest = lines->line + good;
        if (good < matrix->num_sites || rest[strspn(rest, " \t")] != '\0') {
            return spoor_lines_fail(lines, error,
                                    "a haplotype must be %zu alleles, each 0 or 1, but "
                                    "this one %s after %zu",
                                    matrix->num_sites, *rest == '\0' ? "ends" : "differs", good);
        }
    }
    const size_t expected = (size_t) self->num_haplotypes;
    if (lines->status == SPOOR_OK &&
        (matrix->num_haplotypes == 0 || (expected > 0 && matrix->num_haplotypes != expected))) {
        return spoor_lines_fail(
            lines, error, "replicate %zu has %zu haplotypes, not %zu; is the file truncated?",
            self->num_replicates, matrix->num_haplotypes, SPOOR_MAX(expected, 1));
    }
    self->num_haplotypes = (int64_t) matrix->num_haplotypes;
    return lines->status;
}

/* Move to a line with this start; false if the replicate or the file ends first. */
static bool seek(ms_reader *self, const char *start, bool *saw_mark, spoor_error *error)
{
    while (next_line(self, error)) {
        if (starts_with(self->lines.line, start)) {
            return true;
        }
        if (starts_replicate(self->lines.line) && *saw_mark) {
            return false;
        }
        *saw_mark |= starts_replicate(self->lines.line);
    }
    return false;
}

static int read_replicate(spoor_source *source, spoor_error *error)
{
    ms_reader *self = source->state;
    spoor_lines *lines = &self->lines;
    bool saw_mark = false;
    if (!seek(self, "segsites:", &saw_mark, error)) {
        source->finished = true;
        if (lines->status == SPOOR_OK && saw_mark) {
            return spoor_lines_fail(
                lines, error,
                "replicate %zu has no segsites; the file is truncated, or has no mutations",
                self->num_replicates + 1);
        }
        return lines->status == SPOOR_OK && (int64_t) self->num_replicates < self->num_promised
                   ? spoor_lines_fail(lines, error,
                                      "truncated: %zu replicates of the %" PRId64
                                      " that line 1 asks for",
                                      self->num_replicates, self->num_promised)
                   : lines->status;
    }
    char *end = NULL;
    const char *digits = lines->line + strlen("segsites:");
    const long long count = strtoll(digits, &end, 10);
    if (end == digits || count < 0) {
        return spoor_lines_fail(lines, error, "segsites is not a number");
    }
    self->num_replicates++;
    self->next_site = 0;
    spoor_bit_matrix_reset(&self->matrix, (size_t) count, 1);
    if (count == 0) {
        return SPOOR_OK;
    }
    saw_mark = true;
    if (!seek(self, "positions:", &saw_mark, error)) {
        return lines->status
                   ? lines->status
                   : spoor_lines_fail(lines, error,
                                      "replicate %zu has no positions; is the file truncated?",
                                      self->num_replicates);
    }
    const int status = read_positions(source, (size_t) count, error);
    return status != SPOOR_OK ? status : read_haplotypes(self, error);
}

/* Name the demes pop1, pop2 ... if they divide the individuals. */
static bool assign_demes(spoor_source *source)
{
    const ms_reader *self = source->state;
    size_t sample = 0;
    bool assigned = true;
    for (size_t deme = 0; deme < self->num_demes; deme++) {
        char name[3 + SPOOR_NUMBER_WIDTH + 1] = "pop";
        *spoor_format_integer(name + 3, (int64_t) deme + 1) = '\0';
        const size_t end = sample + (size_t) self->deme_sizes[deme] / self->ploidy;
        for (; sample < SPOOR_MIN(end, source->samples.names.count); sample++) {
            assigned &= spoor_sample_list_assign(&source->samples, sample, name);
        }
    }
    return assigned;
}

static int open_ms(spoor_source *source, spoor_error *error)
{
    ms_reader *self = source->state;
    self->lines = spoor_lines_of(&source->stream);
    int status = spoor_lines_next(&self->lines, error) ? SPOOR_OK : self->lines.status;
    self->holds_line = status == SPOOR_OK && (starts_with(self->lines.line, "//") ||
                                              starts_with(self->lines.line, "segsites:"));
    if (status == SPOOR_OK && !self->holds_line) {
        status = read_command(source, error);
    }
    if (status == SPOOR_OK && source->length == 0) {
        return spoor_fail(
            error, SPOOR_ERR_USAGE,
            "%s is ms output, whose positions are fractions; give the length in bp with --length",
            source->stream.name);
    }
    /* Without a command line, the sample size shows only in a replicate that has sites. */
    while (status == SPOOR_OK && !source->finished && self->num_haplotypes == 0) {
        status = read_replicate(source, error);
    }
    if (status == SPOOR_OK &&
        (self->num_haplotypes == 0 || self->num_haplotypes > MOST_HAPLOTYPES)) {
        return spoor_lines_fail(&self->lines, error, "no haplotypes, or over %d", MOST_HAPLOTYPES);
    }
    size_t divisor = (size_t) self->num_haplotypes;
    divisor |= self->has_odd_ancients && source->settings->ploidy == 0;
    for (size_t deme = 0; deme < self->num_demes && source->settings->ploidy == 0; deme++) {
        divisor |= (size_t) self->deme_sizes[deme] & 1;
    }
    if (status != SPOOR_OK || spoor_source_ploidy(source, divisor, &self->ploidy, error) ||
        spoor_source_number_samples(source, (size_t) self->num_haplotypes / self->ploidy, error)) {
        return error->status;
    }
    return assign_demes(source) ? SPOOR_OK : spoor_no_memory(error);
}

static int add_site(ms_reader *self, spoor_batch *batch, spoor_span name, spoor_error *error)
{
    spoor_site *site = spoor_batch_start(batch);
    const uint64_t *column = spoor_bit_matrix_column(&self->matrix, self->next_site, 0);
    if (site == NULL || column == NULL || !spoor_calls_start(&batch->calls, self->ploidy)) {
        return spoor_no_memory(error);
    }
    site->contig = name;
    site->position = site->last = self->positions[self->next_site++];
    memcpy(site->bases, "01", 2);
    spoor_calls_copy(&batch->calls, SPOOR_CALL_ALT, column);
    return SPOOR_KERNEL(spoor_batch_add)(batch, error);
}

static int read_ms(spoor_source *source, spoor_batch *batches, size_t num_batches,
                   spoor_error *error)
{
    (void) num_batches;
    ms_reader *self = source->state;
    int status = SPOOR_OK;
    if (self->num_announced == self->num_replicates && self->next_site == self->matrix.num_sites) {
        status = read_replicate(source, error);
    }
    if (status != SPOOR_OK || source->finished) {
        return status;
    }
    if (self->num_announced < self->num_replicates) {
        *spoor_format_integer(self->name,
                              (int64_t) (source->contigs_before + ++self->num_announced)) = '\0';
        status = spoor_batch_announce(batches, spoor_span_of(self->name), self->ploidy, error);
    }
    const spoor_span name = spoor_span_of(self->name);
    while (status == SPOOR_OK && self->num_announced == self->num_replicates &&
           self->next_site < self->matrix.num_sites && batches->num_sites < SPOOR_SITES_PER_BATCH) {
        status = add_site(self, batches, name, error);
    }
    return status;
}

static void close_ms(spoor_source *source)
{
    ms_reader *self = source->state;
    spoor_lines_close(&self->lines);
    spoor_bit_matrix_free(&self->matrix);
    free(self->positions);
    free(self->deme_sizes);
}

const spoor_input_format spoor_ms_input = {
    "ms output",
    SPOOR_ZERO_IS_ANCESTRAL | SPOOR_REPEATS_POSITIONS | SPOOR_HAS_NO_HOLES |
        SPOOR_NAMELESS_CONTIGS | SPOOR_COVERS_ITS_LENGTH,
    is_ms,
    sizeof(ms_reader),
    open_ms,
    read_ms,
    close_ms,
};
