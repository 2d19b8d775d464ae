#include "arg/strip.h"

#include <string.h>

#include "base/numeric.h"

/* A step takes columns until their heterozygosities add up to this, so rare SNPs share one. */
#define STEP_HETEROZYGOSITY 0.3F

static uint64_t *transpose(const spoor_strip *strip, const uint64_t *site_rows, spoor_arena *arena)
{
    const spoor_panel *panel = &strip->variants->panel;
    const size_t row_words = panel->words_per_site;
    uint64_t *words = SPOOR_NEW(arena, uint64_t, strip->num_blocks * strip->num_ranks);
    uint64_t *rows = SPOOR_NEW(arena, uint64_t, SPOOR_BLOCK * row_words);
    uint64_t *by_haplotype = SPOOR_NEW(arena, uint64_t, panel->num_haplotypes);
    for (size_t block = 0; block < strip->num_blocks && !arena->failed; block++) {
        memset(rows, 0, SPOOR_BLOCK * row_words * sizeof(*rows));
        const size_t end = SPOOR_MIN(strip->num_columns, (block + 1) * SPOOR_BLOCK);
        for (size_t column = block * SPOOR_BLOCK; column < end; column++) {
            const size_t site = spoor_strip_column(strip, column)->site;
            if (site != SPOOR_NO_SITE) {
                memcpy(rows + column % SPOOR_BLOCK * row_words, site_rows + site * row_words,
                       row_words * sizeof(*rows));
            }
        }
        SPOOR_KERNEL(spoor_transpose_bits)(rows, SPOOR_BLOCK, panel->num_haplotypes, by_haplotype);
        for (uint32_t rank = 0; rank < strip->num_ranks; rank++) {
            words[spoor_word_of(strip, block, rank)] = by_haplotype[strip->order[rank]];
        }
    }
    return words;
}

/* The first haplotype has none to copy from, so it takes the first allele that is called. */
static void impute_first(const spoor_strip *strip)
{
    for (size_t block = 0; block < strip->num_blocks; block++) {
        uint64_t *words = &strip->alleles[spoor_word_of(strip, block, 0)];
        uint64_t unknown = ~spoor_called_in(strip, block, 0);
        for (uint32_t rank = 1; unknown != 0 && rank < strip->num_ranks; rank++) {
            words[0] |= words[rank] & unknown;
            unknown &= ~spoor_called_in(strip, block, rank);
        }
    }
}

/* A bit for each column at which an edge or a migration begins or ends. */
static uint64_t *list_changes(const spoor_strip *strip, const spoor_trees *given,
                              spoor_arena *arena)
{
    uint64_t *changes = SPOOR_NEW(arena, uint64_t, strip->num_blocks + 1);
    for (size_t row = 0; changes != NULL && given != NULL && row < given->num_edges; row++) {
        spoor_set_bit(changes, (size_t) given->edges[row].left);
        spoor_set_bit(changes, (size_t) given->edges[row].right);
    }
    for (size_t row = 0; changes != NULL && given != NULL && row < given->num_migrations; row++) {
        spoor_set_bit(changes, (size_t) given->migrations[row].left);
        spoor_set_bit(changes, (size_t) given->migrations[row].right);
    }
    return changes;
}

static void group_columns(spoor_strip *strip, const uint64_t *changes)
{
    const size_t focal = strip->variants->focal_column - strip->first_column;
    const bool has_focal =
        strip->variants->focal_column != SPOOR_NO_SITE && focal < strip->num_columns;
    spoor_strip_step *step = NULL;
    for (size_t column = 0; column < strip->num_columns; column++) {
        if (column % SPOOR_BLOCK == 0) {
            strip->first_step[column / SPOOR_BLOCK] = (uint32_t) strip->num_steps;
        }
        if (column % SPOOR_BLOCK == 0 || spoor_bit(changes, column) ||
            step->heterozygosity >= STEP_HETEROZYGOSITY ||
            (has_focal && (column == focal || column == focal + 1))) {
            step = &strip->steps[strip->num_steps++];
            step->first_column = (uint32_t) column;
        }
        step->columns |= (uint64_t) 1 << column % SPOOR_BLOCK;
        step->heterozygosity += spoor_strip_column(strip, column)->heterozygosity;
        strip->step_of_column[column] = (uint32_t) strip->num_steps - 1;
    }
    strip->steps[strip->num_steps].first_column = (uint32_t) strip->num_columns;
    strip->first_step[strip->num_blocks] = (uint32_t) strip->num_steps;
    strip->step_of_column[strip->num_columns] = (uint32_t) strip->num_steps;
    strip->focal_step = has_focal ? strip->step_of_column[focal] : SPOOR_NO_SITE;
}

static void measure_steps(spoor_strip *strip)
{
    const spoor_column_border *borders = strip->variants->borders + strip->first_column;
    double last_middle = borders[0].recombination;
    for (spoor_strip_step *step = strip->steps; step < strip->steps + strip->num_steps; step++) {
        const spoor_column_border left = borders[step[0].first_column];
        const spoor_column_border right = borders[step[1].first_column];
        const double middle = (left.recombination + right.recombination) / 2;
        step->mutation = (float) (right.mutation - left.mutation);
        step->recombination = (float) (middle - last_middle);
        last_middle = middle;
    }
}

spoor_strip spoor_strip_lay(const spoor_variants *variants, spoor_strip_plan plan,
                            spoor_arena *arena)
{
    spoor_strip strip = {
        .variants = variants,
        .first_column = plan.first_column,
        .num_columns = plan.num_columns,
        .order = plan.order,
        .num_ranks = plan.num_ranks,
        .num_blocks = spoor_words_for(plan.num_columns),
        .steps = SPOOR_NEW(arena, spoor_strip_step, plan.num_columns + 1),
        .step_of_column = SPOOR_NEW(arena, uint32_t, plan.num_columns + 1),
    };
    strip.first_step = SPOOR_NEW(arena, uint32_t, strip.num_blocks + 1);
    strip.alleles = transpose(&strip, variants->panel.derived, arena);
    if (variants->panel.missing != NULL) {
        strip.uncalled = transpose(&strip, variants->panel.missing, arena);
    }
    const uint64_t *changes = list_changes(&strip, plan.given, arena);
    if (!arena->failed) {
        impute_first(&strip);
        group_columns(&strip, changes);
        measure_steps(&strip);
    }
    return strip;
}
