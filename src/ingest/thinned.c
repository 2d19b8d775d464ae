#include "ingest/thinned.h"

#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"
#include "base/random.h"

/* Half of this is left at least, at which the sampling error of relatedness is 0.02. */
#define MOST_SNPS 16384
/* Relatives share stretches of about this length, and the unrelated hardly ever. */
#define SEGMENT_MORGANS 0.5

static bool is_taken(const spoor_thinned *thinned, uint64_t hash)
{
    return hash <= UINT64_MAX >> thinned->halvings;
}

static void halve(spoor_thinned *thinned)
{
    thinned->halvings++;
    size_t kept = 0;
    for (size_t index = 0; index < thinned->count; index++) {
        if (is_taken(thinned, thinned->snps[index].hash)) {
            memmove(spoor_thinned_row(thinned, kept), spoor_thinned_row(thinned, index),
                    thinned->words_per_snp * sizeof(*thinned->rows));
            thinned->snps[kept] = thinned->snps[index];
            thinned->snps[kept].row = kept;
            kept++;
        }
    }
    thinned->count = kept;
}

static spoor_genotype_count count_row(const spoor_thinned *thinned, size_t row)
{
    return SPOOR_KERNEL(spoor_count_dosages)(spoor_thinned_row(thinned, row),
                                             thinned->words_per_snp);
}

/* Collapsed paralogues make everyone heterozygous, and so alike. F is then three standard errors
 * under zero. */
static bool has_excess_heterozygotes(spoor_genotype_count counts)
{
    const double called = counts.with_dosage[0] + counts.with_dosage[1] + counts.with_dosage[2];
    const double derived = counts.with_dosage[1] + 2.0 * counts.with_dosage[2];
    const double expected = derived * (1 - derived / (2 * called));
    return counts.with_dosage[1] > expected * (1 + 3 / sqrt(called));
}

static void count_rare_alleles(spoor_thinned *thinned, const spoor_panel *panel, size_t site)
{
    const spoor_count count = panel->counts[site];
    spoor_genotype_word *row = spoor_thinned_row(thinned, thinned->count);
    SPOOR_KERNEL(spoor_site_genotypes)(panel, site, row);
    for (size_t word = 0; word < thinned->words_per_snp; word++) {
        const uint64_t heterozygous = row[word].ancestral & row[word].derived;
        uint64_t carriers =
            2 * count.derived <= count.called ? row[word].derived : row[word].ancestral;
        for (; carriers != 0; carriers &= carriers - 1) {
            const int bit = __builtin_ctzll(carriers);
            thinned->rare_dosage[64 * word + bit] += 2 - (heterozygous >> bit & 1);
        }
    }
}

int spoor_thinned_add(spoor_thinned *thinned, const spoor_contig *contig, const spoor_panel *panel,
                      spoor_error *error)
{
    if (thinned->snps == NULL) {
        thinned->num_individuals = panel->num_individuals;
        thinned->words_per_snp = spoor_words_for(panel->num_individuals);
        thinned->snps = SPOOR_NEW(&thinned->arena, spoor_thinned_snp, MOST_SNPS + 1);
        thinned->rare_dosage = SPOOR_NEW(&thinned->arena, uint64_t, panel->num_individuals);
        thinned->scratch = spoor_scratch_like(&contig->scratch);
        const size_t bytes = (MOST_SNPS + 1) * thinned->words_per_snp * sizeof(*thinned->rows);
        if (spoor_scratch_allocate(&thinned->scratch, &thinned->arena, &thinned->rows, bytes,
                                   error)) {
            return error->status;
        }
    }
    const char *name = spoor_arena_copy_text(&thinned->arena, contig->name);
    if (thinned->arena.failed) {
        return spoor_no_memory(error);
    }
    uint64_t seed = 0;
    for (const char *letter = name; *letter != '\0'; letter++) {
        seed = spoor_mix(seed + (unsigned char) *letter);
    }
    for (size_t site = 0; site < contig->num_sites; site++) {
        /* Positions may repeat, so the site's number stands for its place. */
        const uint64_t hash = spoor_mix(seed + site + 1);
        const bool common = spoor_is_informative(panel, site, 2);
        if (!contig->sex_linked && common) {
            thinned->num_common++;
        } else if (!contig->sex_linked && 2 * panel->counts[site].called >= panel->num_haplotypes) {
            count_rare_alleles(thinned, panel, site);
        }
        if (!common || !is_taken(thinned, hash)) {
            continue;
        }
        const size_t row = thinned->count;
        SPOOR_KERNEL(spoor_site_genotypes)(panel, site, spoor_thinned_row(thinned, row));
        if (panel->ploidy <= 2 && has_excess_heterozygotes(count_row(thinned, row))) {
            continue;
        }
        thinned->snps[thinned->count++] =
            (spoor_thinned_snp){name, contig->position[site], contig->genetic[site],
                                hash, panel->ploidy,          contig->sex_linked,
                                row};
        while (thinned->count > MOST_SNPS) {
            halve(thinned);
        }
    }
    return SPOOR_OK;
}

static int by_place(const void *first, const void *second)
{
    const spoor_thinned_snp *a = first;
    const spoor_thinned_snp *b = second;
    const int order = a->contig == b->contig ? 0 : strverscmp(a->contig, b->contig);
    return order != 0                   ? order
           : a->position != b->position ? SPOOR_COMPARE(a->position, b->position)
                                        : SPOOR_COMPARE(a->hash, b->hash);
}

static size_t kind_of(const spoor_thinned_snp *snp)
{
    return 2 * SPOOR_MIN(snp->ploidy, UINT8_MAX) + snp->sex_linked;
}

/* Take the SNPs of the commonest kind, which leaves out sex chromosomes and organelles. */
static void choose_snps(const spoor_thinned *thinned, spoor_dosage_matrix *matrix)
{
    size_t of_kind[2 * (UINT8_MAX + 1)] = {0};
    for (size_t index = 0; index < thinned->count; index++) {
        of_kind[kind_of(&thinned->snps[index])]++;
    }
    size_t commonest = 0;
    for (size_t kind = 0; kind < SPOOR_COUNT(of_kind); kind++) {
        commonest = of_kind[kind] > of_kind[commonest] ? kind : commonest;
    }
    for (size_t index = 0; index < thinned->count; index++) {
        if (kind_of(&thinned->snps[index]) == commonest) {
            matrix->snps[matrix->num_snps++] = thinned->snps[index];
            matrix->ploidy = thinned->snps[index].ploidy;
        }
    }
    qsort(matrix->snps, matrix->num_snps, sizeof(*matrix->snps), by_place);
    matrix->num_words = spoor_words_for(matrix->num_snps);
}

/* A segment ends with its contig or after SEGMENT_MORGANS, once it has its share of the SNPs. */
static void cut_segments(spoor_dosage_matrix *matrix)
{
    const size_t least = matrix->num_words / SPOOR_MOST_SEGMENTS + 1;
    size_t start = 0;
    for (size_t word = 1; word + least <= matrix->num_words; word++) {
        const spoor_thinned_snp *here = &matrix->snps[64 * word];
        const spoor_thinned_snp *first = &matrix->snps[64 * start];
        const bool ends =
            here->contig != here[-64].contig ||
            (here->contig == first->contig && here->morgans - first->morgans > SEGMENT_MORGANS);
        if (ends && word - start >= least) {
            matrix->segment_start[++matrix->num_segments] = start = word;
        }
    }
    matrix->segment_start[++matrix->num_segments] = matrix->num_words;
}

static double mean_squared_distance(spoor_genotype_count counts)
{
    const double none = counts.with_dosage[0];
    const double one = counts.with_dosage[1];
    const double two = counts.with_dosage[2];
    const double called = none + one + two;
    return called < 2 ? 0 : 2 * (one * (none + two) + 4 * none * two) / (called * (called - 1));
}

/* Room for the 64 SNPs of a word, by SNP and by individual. */
typedef struct {
    spoor_genotype_word *by_snp;
    uint64_t *by_individual;
} tile;

static size_t count_in_word(const spoor_dosage_matrix *matrix, size_t word)
{
    return SPOOR_MIN(64, matrix->num_snps - 64 * word);
}

static void load_tile(const spoor_thinned *thinned, const spoor_dosage_matrix *matrix, size_t word,
                      tile *self)
{
    for (size_t index = 0; index < count_in_word(matrix, word); index++) {
        memcpy(self->by_snp + index * thinned->words_per_snp,
               spoor_thinned_row(thinned, matrix->snps[64 * word + index].row),
               thinned->words_per_snp * sizeof(*self->by_snp));
    }
    SPOOR_KERNEL(spoor_transpose_bits)
    (&self->by_snp->ancestral, count_in_word(matrix, word), 128 * thinned->words_per_snp,
     self->by_individual);
}

static spoor_genotype_word word_of(const tile *self, uint32_t individual)
{
    const uint64_t *own = self->by_individual + 128 * (individual / 64) + individual % 64;
    return (spoor_genotype_word){own[0], own[64]};
}

typedef struct {
    uint64_t hash;
    const char *name;
    uint32_t index;
} keyed_individual;

static int by_hash(const void *first, const void *second)
{
    const keyed_individual *a = first;
    const keyed_individual *b = second;
    const int order =
        a->hash != b->hash ? SPOOR_COMPARE(a->hash, b->hash) : strcmp(a->name, b->name);
    return order != 0 ? order : SPOOR_COMPARE(a->index, b->index);
}

/* The order is known only once all words are seen, so they are turned twice, which spares a second
 * matrix. */
static void fill_matrix(const spoor_thinned *thinned, const spoor_names *names, tile *turned,
                        keyed_individual *keys, spoor_dosage_matrix *matrix)
{
    const uint32_t size = matrix->num_individuals;
    for (uint32_t index = 0; index < size; index++) {
        keys[index] = (keyed_individual){0, names->count == size ? names->items[index] : "", index};
    }
    for (size_t word = 0; word < matrix->num_words; word++) {
        load_tile(thinned, matrix, word, turned);
        for (uint32_t index = 0; index < size; index++) {
            const spoor_genotype_word own = word_of(turned, index);
            keys[index].hash = spoor_mix(spoor_mix(keys[index].hash + own.ancestral) + own.derived);
        }
    }
    qsort(keys, size, sizeof(*keys), by_hash);
    for (uint32_t index = 0; index < size; index++) {
        matrix->panel_index[index] = keys[index].index;
        matrix->rare_alleles[index] = (double) thinned->rare_dosage[keys[index].index] /
                                      fmax(2 * (double) thinned->num_common, 1);
    }
    for (size_t word = 0; word < matrix->num_words; word++) {
        load_tile(thinned, matrix, word, turned);
        for (uint32_t index = 0; index < size; index++) {
            spoor_individual_row(matrix, index)[word] = word_of(turned, matrix->panel_index[index]);
        }
        const size_t count = count_in_word(matrix, word);
        for (size_t snp = 64 * word; snp < 64 * word + count; snp++) {
            matrix->mean_distance[word] +=
                mean_squared_distance(count_row(thinned, matrix->snps[snp].row)) / count;
        }
    }
}

int spoor_thinned_matrix(const spoor_thinned *thinned, const spoor_names *names, spoor_arena *arena,
                         spoor_dosage_matrix *matrix_out, spoor_error *error)
{
    const uint32_t size = thinned->num_individuals;
    const size_t most_words = spoor_words_for(thinned->count);
    spoor_dosage_matrix *matrix = matrix_out;
    *matrix = (spoor_dosage_matrix){.num_individuals = size,
                                    .panel_index = SPOOR_NEW(arena, uint32_t, size),
                                    .snps = SPOOR_NEW(arena, spoor_thinned_snp, thinned->count),
                                    .scratch = spoor_scratch_like(&thinned->scratch),
                                    .rare_alleles = SPOOR_NEW(arena, double, size),
                                    .mean_distance = SPOOR_NEW(arena, double, most_words)};
    spoor_arena own = {0};
    tile turned = {SPOOR_NEW(&own, spoor_genotype_word, 64 * thinned->words_per_snp),
                   SPOOR_NEW(&own, uint64_t, 128 * thinned->words_per_snp)};
    keyed_individual *keys = SPOOR_NEW(&own, keyed_individual, size);
    const int status =
        arena->failed || own.failed
            ? spoor_no_memory(error)
            : spoor_scratch_allocate(&matrix->scratch, arena, &matrix->rows,
                                     size * most_words * sizeof(*matrix->rows), error);
    if (status == SPOOR_OK) {
        choose_snps(thinned, matrix);
        cut_segments(matrix);
        fill_matrix(thinned, names, &turned, keys, matrix);
    }
    spoor_arena_free(&own);
    return status;
}
