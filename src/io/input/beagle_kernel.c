#include "io/input/beagle.h"

#include "base/vector_math.h"
#include "io/input/vcf_columns.h"

enum {
    LANES = SPOOR_LANES(float),
    USUAL_WIDTH = 9
};

/* Six decimals round all that is smaller to 0, which then stands for anything. */
static const float least_likelihood = 1e-13F;

/* ANGSD writes A, C, G and T as 0 to 3. Returns 0 for what is no base. */
static char base_of(spoor_span word)
{
    const char letter = word.length == 1 ? spoor_upper(*word.start) : '\0';
    return letter >= '0' && letter <= '3'  ? "ACGT"[letter - '0']
           : spoor_base_index(letter) >= 0 ? letter
                                           : '\0';
}

/* The usual number is "0.123456". Read whole vectors of those, each followed by one parting, up to
 * `most`. Returns how many were read. */
static size_t read_usual(const char **text, size_t most, float *values_out)
{
    typedef float half_floats
        __attribute__((vector_size(SPOOR_VECTOR_BYTES / 2), aligned(1), may_alias));
    typedef int32_t half_ints __attribute__((vector_size(SPOOR_VECTOR_BYTES / 2)));
    const size_t lanes = SPOOR_LANES(uint64_t);
    const char *at = *text;
    const char parting = at[USUAL_WIDTH - 1];
    size_t count = 0;
    for (; spoor_parts_words(parting) && count + lanes <= most;
         count += lanes, at += USUAL_WIDTH * lanes) {
        spoor_words words = {0};
        int strays = 0;
        for (size_t lane = 0; lane < lanes; lane++) {
            uint64_t word = 0;
            memcpy(&word, at + USUAL_WIDTH * lane, sizeof(word));
            words[lane] = word;
            strays |= at[USUAL_WIDTH * lane + sizeof(word)] ^ parting;
        }
        words ^= 0x3030303030302e30U;
        const spoor_words faults = (words | (words + 0x0606060606060f06U)) & 0xf0f0f0f0f0f0f0f0U;
        if (strays != 0 || spoor_byte_mask((spoor_bytes) (faults != 0)) != 0) {
            break;
        }
        /* Drop the point, then join the digits in pairs. */
        words = (words & ~0xffULL) | (words & 0xff) << 8;
        words = (10 * words + (words >> 8)) & 0x00ff00ff00ff00ffU;
        words = (100 * words + (words >> 16)) & 0x0000ffff0000ffffU;
        const half_ints digits = __builtin_convertvector(10000 * words + (words >> 32), half_ints);
        *(half_floats *) (values_out + count) = __builtin_convertvector(digits, half_floats) / 1e6F;
    }
    *text = spoor_skip_partings(at);
    return count;
}

static int decode_individuals(const char **text, spoor_batch *batch, const spoor_site *site,
                              spoor_error *error)
{
    const size_t count = batch->data.num_samples;
    float *values = batch->scratch;
    const char *at = *text;
    for (size_t index = read_usual(&at, 3 * count, values); index < 3 * count; index++) {
        const char *end = spoor_scan_real(at, &values[index]);
        if (*at == '\n') {
            return spoor_fail(error, SPOOR_ERR_DATA,
                              "the line has %zu likelihoods, and the header's %zu individuals need "
                              "three each",
                              index, count);
        }
        if (!(values[index] >= 0 && values[index] < 1e30F) || !spoor_ends_word(*end)) {
            const spoor_span word = spoor_take_word(&at);
            return spoor_fail(error, SPOOR_ERR_DATA,
                              "'%.*s' is no likelihood; they must be linear, and not logarithms",
                              (int) SPOOR_MIN(word.length, 40), word.start);
        }
        at = spoor_skip_partings(end);
    }
    if (*at != '\n') {
        return spoor_fail(error, SPOOR_ERR_DATA,
                          "the line has more than three numbers for each of the header's %zu "
                          "individuals, or decimal commas",
                          count);
    }
    *text = at + 1;
    for (size_t first = 0; first < 3 * count; first += LANES) {
        spoor_floats *lanes = (spoor_floats *) (values + first);
        *lanes = (float) (-10 * M_LN2 / M_LN10) *
                 spoor_log2_floats(spoor_max_floats(*lanes, (spoor_floats){0} + least_likelihood));
    }
    spoor_likelihoods *cells = spoor_batch_cells(batch, site);
    /* rintf, unlike lrintf, lets the loop use vectors. */
#pragma omp simd
    for (size_t sample = 0; sample < count; sample++) {
        const float *own = values + 3 * sample;
        cells[sample] = spoor_likelihoods_of_phred((int32_t) rintf(own[0] - own[1]), 0,
                                                   (int32_t) rintf(own[2] - own[1]));
    }
    return SPOOR_KERNEL(spoor_batch_add_cells)(batch, error);
}

static int read_marker(const char **text, spoor_site *site, spoor_error *error)
{
    const spoor_span marker = spoor_take_word(text);
    const char *end = marker.start + marker.length;
    const char *digits = end;
    while (digits > marker.start && digits[-1] != '_' && digits[-1] != ':') {
        digits--;
    }
    if (digits < marker.start + 2 ||
        !spoor_parse_position((spoor_span){digits, (size_t) (end - digits)}, &site->position)) {
        return spoor_fail(error, SPOOR_ERR_DATA, "the marker '%.*s' is not CONTIG_POSITION",
                          (int) SPOOR_MIN(marker.length, 60), marker.start);
    }
    site->contig = (spoor_span){marker.start, (size_t) (digits - 1 - marker.start)};
    site->last = site->position;
    site->reference = site->bases[0] = base_of(spoor_take_word(text));
    site->bases[1] = base_of(spoor_take_word(text));
    const bool is_snp =
        site->bases[0] != '\0' && site->bases[1] != '\0' && site->bases[0] != site->bases[1];
    site->fate = is_snp ? SPOOR_USED : SPOOR_NOT_SNP;
    return SPOOR_OK;
}

int SPOOR_DEFINE_KERNEL(spoor_beagle_decode)(const spoor_source *source, spoor_span text,
                                             spoor_batch *batch, spoor_error *error)
{
    if (batch->scratch == NULL &&
        !(batch->scratch = SPOOR_NEW(&batch->scratch_arena, float,
                                     3 * (size_t) batch->data.num_samples + LANES))) {
        return spoor_no_memory(error);
    }
    int status = SPOOR_OK;
    for (const char *at = text.start; status == SPOOR_OK && at < text.start + text.length;) {
        batch->num_lines++;
        at = spoor_skip_partings(at);
        /* Files of several contigs are often joined with cat. */
        if (*at == '\n' || *at == '#' ||
            (strncmp(at, "marker", 6) == 0 && spoor_ends_word(at[6]))) {
            at = (const char *) rawmemchr(at, '\n') + 1;
            continue;
        }
        spoor_site *site = spoor_batch_start(batch);
        if (site == NULL) {
            return spoor_no_memory(error);
        }
        status = read_marker(&at, site, error);
        if (status == SPOOR_OK && spoor_source_passes_over(source, batch, site)) {
            site->fate = SPOOR_OUTSIDE_REGION;
            at = (const char *) rawmemchr(at, '\n') + 1;
        } else if (status == SPOOR_OK) {
            status = decode_individuals(&at, batch, site, error);
        }
    }
    return status;
}
