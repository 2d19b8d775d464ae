#include "io/ms_write.h"

#include <math.h>
#include <string.h>

#include "base/numeric.h"
#include "io/bit_text.h"

int spoor_ms_decimals(const spoor_contig *contig)
{
    return SPOOR_MAX(4, (int) ceil(log10((double) (contig->end - contig->start + 1))) + 1);
}

void spoor_ms_print_positions(const spoor_contig *contig, const double *offsets, int decimals,
                              spoor_text *text)
{
    spoor_text_printf(text, "segsites: %zu\n", contig->num_sites);
    if (contig->num_sites == 0) {
        return;
    }
    spoor_text_add(text, "positions: ");
    char *out = spoor_text_reserve(text, contig->num_sites * (decimals + 3) + SPOOR_NUMBER_WIDTH);
    if (out == NULL) {
        return;
    }
    const double unit = pow(10, decimals);
    const double scale = unit / (double) (contig->end - contig->start + 1);
    for (size_t site = 0; site < contig->num_sites; site++) {
        const double offset =
            offsets ? offsets[site] : contig->position[site] - contig->start + 0.5;
        /* Printed as 10 more, for the leading zeros: 10xxxx becomes 0.xxxx. */
        char *end =
            spoor_format_integer(out, 10 * (int64_t) unit + (int64_t) (offset * scale + 0.5));
        out[0] = out[1];
        out[1] = '.';
        *end = ' ';
        out = end + 1;
    }
    *out = '\n';
    spoor_text_commit(text, out + 1);
}

size_t spoor_ms_count_blocks(const spoor_contig *contig)
{
    size_t count = 0;
    for (size_t index = 0; contig->num_sites > 0 && index < contig->num_panels; index++) {
        count += contig->panels[index].words_per_site;
    }
    return count;
}

/* Sites are turned into haplotypes this many at a time. */
enum {
    TILE_SITES = 1024,
    TILE_WORDS = TILE_SITES / 64
};

static void print_tile(const uint64_t *rows, size_t stride, size_t num_sites, size_t num_lines,
                       size_t line_length, char *out)
{
    uint64_t column[TILE_SITES];
    uint64_t lines[64 * TILE_WORDS];
    char digits[TILE_SITES];
    void (*spell)(const uint64_t *, size_t, char *) = SPOOR_KERNEL(spoor_spell_bits);
    for (size_t site = 0; site < num_sites; site++) {
        column[site] = rows[site * stride];
    }
    SPOOR_KERNEL(spoor_transpose_bits)(column, num_sites, num_lines, lines);
    for (size_t line = 0; line < num_lines; line++) {
        spell(lines + line * spoor_words_for(num_sites), num_sites, digits);
        memcpy(out + line * line_length, digits, num_sites);
    }
}

void spoor_ms_print_block(const spoor_contig *contig, size_t block, spoor_text *text)
{
    const spoor_panel *panel = contig->panels;
    for (; block >= panel->words_per_site; panel++) {
        block -= panel->words_per_site;
    }
    const size_t num_lines = SPOOR_MIN(64, panel->num_haplotypes - 64 * block);
    const size_t line_length = contig->num_sites + 1;
    char *out = spoor_text_reserve(text, num_lines * line_length);
    if (out == NULL) {
        return;
    }
    for (size_t site = 0; site < contig->num_sites; site += TILE_SITES) {
        print_tile(spoor_derived_row(panel, site) + block, panel->words_per_site,
                   SPOOR_MIN(TILE_SITES, contig->num_sites - site), num_lines, line_length,
                   out + site);
    }
    for (size_t line = 1; line <= num_lines; line++) {
        out[line * line_length - 1] = '\n';
    }
    spoor_text_commit(text, out + num_lines * line_length);
}
