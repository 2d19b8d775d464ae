/* Haplotype sharing, from the differences between every two haplotypes. Those of a block of bins
 * are a matrix of bytes that stop at 255, as only small ones matter. */
#include <math.h>
#include <string.h>

#include "base/bit_lanes.h"
#include "base/numeric.h"
#include "infer/detector/markers.h"

enum {
    NUM_LEVELS = SPOOR_NUM_SCALES - 2,
    KEPT_BLOCKS = 4,
    MOST_MARKERS = 255, /* In a bin, so that its bytes cannot wrap. */
    ROW_VECTORS = 64 * SPOOR_MARKER_WORDS / SPOOR_VECTOR_BYTES,
};

/* Two haplotypes are alike if they have at most these shares of the window's mean differences:
 * relative, so that a stretch that lost SNPs at random looks ordinary. */
static const float degrees[SPOOR_NUM_DEGREES] = {0.04F, 0.15F, 0.4F};

typedef struct {
    spoor_octets *differences; /* In strips a vector wide, each with a row for every haplotype. */
    float mean;
} block;

typedef struct {
    spoor_bins *bins;
    size_t num_rows, row_vectors;
    block blocks[NUM_LEVELS][KEPT_BLOCKS]; /* The latest, by their number modulo KEPT_BLOCKS. */
} sharing;

/* A byte of 0 or 1 for each bit. */
static inline void spread_bits(const uint64_t *bits, size_t num_vectors, spoor_octets *bytes_out)
{
    for (size_t part = 0; part < num_vectors; part++) {
        bytes_out[part] = spoor_bytes_of_row(bits, part) & 1;
    }
}

static inline void add_to_rows(const sharing *self, const uint64_t *rows,
                               const spoor_octets *change, spoor_octets *matrix)
{
    const size_t width = self->row_vectors;
    const size_t height = self->num_rows;
    for (size_t word = 0; 64 * word < height; word++) {
        for (uint64_t left = rows[word]; left != 0; left &= left - 1) {
            spoor_octets *row = matrix + 64 * word + __builtin_ctzll(left);
            for (size_t part = 0; part < width; part++) {
                row[part * height] += change[part];
            }
        }
    }
}

static void clear(const sharing *self, block *cleared)
{
    memset(cleared->differences, 0, self->num_rows * self->row_vectors * sizeof(spoor_octets));
    cleared->mean = 0;
}

/* Most haplotypes have the major allele, so every row is given the differences of such a one, and
 * the others are put right. */
static void compare_in_bin(const sharing *self, const spoor_marker *markers, size_t count,
                           block *filled)
{
    const size_t width = self->row_vectors;
    spoor_octets from_major[ROW_VECTORS] = {0};
    uint64_t everyone[SPOOR_MARKER_WORDS] = {0};
    for (size_t word = 0; 64 * word < self->num_rows; word++) {
        everyone[word] = spoor_last_word_mask(SPOOR_MIN(self->num_rows - 64 * word, 64));
    }
    clear(self, filled);
    for (const spoor_marker *marker = markers; marker < markers + count; marker++) {
        spoor_octets minor[ROW_VECTORS];
        spoor_octets change[ROW_VECTORS];
        spread_bits(marker->minor, width, minor);
        spread_bits(marker->major, width, change);
        for (size_t part = 0; part < width; part++) {
            from_major[part] += minor[part];
            change[part] -= minor[part];
        }
        add_to_rows(self, marker->minor, change, filled->differences);
        if ((size_t) marker->num_called < self->num_rows) {
            uint64_t missing[SPOOR_MARKER_WORDS];
            for (size_t word = 0; word < SPOOR_MARKER_WORDS; word++) {
                missing[word] = everyone[word] & ~(marker->minor[word] | marker->major[word]);
            }
            for (size_t part = 0; part < width; part++) {
                change[part] = -minor[part];
            }
            add_to_rows(self, missing, change, filled->differences);
        }
        const float called = (float) marker->num_called / (float) self->num_rows;
        filled->mean += marker->differences * called * called;
    }
    const size_t height = self->num_rows;
    for (size_t part = 0; part < width; part++) {
        const spoor_octets added = from_major[part];
        spoor_octets *strip = filled->differences + part * height;
        for (size_t row = 0; row < height; row++) {
            strip[row] += added;
        }
    }
}

/* The matrix is symmetric, so those alike are counted down its columns. */
static inline __attribute__((always_inline)) void
summarise(const sharing *self, int level, size_t last, size_t num_blocks, float *sharing_out)
{
    const spoor_octets *parts[KEPT_BLOCKS];
    float mean = 0;
    for (size_t back = 0; back < num_blocks; back++) {
        const block *part = &self->blocks[level][(last - back) % KEPT_BLOCKS];
        parts[back] = part->differences;
        mean += part->mean;
    }
    spoor_octets most[SPOOR_NUM_DEGREES];
    spoor_octets alike[SPOOR_NUM_DEGREES][ROW_VECTORS];
    for (int degree = 0; degree < SPOOR_NUM_DEGREES; degree++) {
        most[degree] = (spoor_octets){0} + (uint8_t) fminf(degrees[degree] * mean, 254);
    }
    const size_t width = self->row_vectors;
    const size_t height = self->num_rows;
    for (size_t column = 0; column < width; column++) {
        spoor_octets counts[SPOOR_NUM_DEGREES] = {0};
        for (size_t at = column * height; at < (column + 1) * height; at++) {
            spoor_octets total = parts[0][at];
            for (size_t back = 1; back < num_blocks; back++) {
                total = spoor_add_saturating(total, parts[back][at]);
            }
            for (int degree = 0; degree < SPOOR_NUM_DEGREES; degree++) {
                counts[degree] = spoor_count_where_at_most(counts[degree], total, most[degree]);
            }
        }
        for (int degree = 0; degree < SPOOR_NUM_DEGREES; degree++) {
            alike[degree][column] = counts[degree];
        }
    }
    const float size = (float) self->num_rows;
    for (int degree = 0; degree < SPOOR_NUM_DEGREES; degree++) {
        const uint8_t *counts = (const uint8_t *) alike[degree];
        uint32_t pairs = 0;
        uint8_t largest = 0;
        for (size_t haplotype = 0; haplotype < self->num_rows; haplotype++) {
            pairs += counts[haplotype];
            largest = SPOOR_MAX(largest, counts[haplotype]);
        }
        sharing_out[2 * degree] =
            sqrtf(fmaxf((float) pairs - size, 0) / fmaxf(size * (size - 1), 1));
        sharing_out[2 * degree + 1] = (float) (largest - 1) / size;
    }
}

static void add_matrices(const spoor_octets *first, const spoor_octets *second, size_t size,
                         spoor_octets *sum_out)
{
    for (size_t at = 0; at < size; at++) {
        sum_out[at] = spoor_add_saturating(first[at], second[at]);
    }
}

/* A block is complete: finish the windows that end with it, and the wider blocks that do. */
static void finish_block(sharing *self, int level, size_t number)
{
    const spoor_bins *bins = self->bins;
    if (level == 0 && number < bins->count) {
        summarise(self, 0, number, 1, bins->sharing[0][number]);
    }
    if (level == 0 && number <= bins->count) {
        summarise(self, 0, number, 2, bins->sharing[1][number]);
    }
    for (;; level++, number /= 2) {
        summarise(self, level, number, KEPT_BLOCKS, bins->sharing[level + 2][number]);
        if (level + 1 == NUM_LEVELS || number % 2 == 0 ||
            number / 2 > (bins->count - 1) >> (level + 1)) {
            return;
        }
        const block *first = &self->blocks[level][(number - 1) % KEPT_BLOCKS];
        const block *second = first + 1;
        block *wider = &self->blocks[level + 1][number / 2 % KEPT_BLOCKS];
        wider->mean = first->mean + second->mean;
        add_matrices(first->differences, second->differences, self->num_rows * self->row_vectors,
                     wider->differences);
    }
}

bool SPOOR_DEFINE_KERNEL(spoor_measure_sharing)(const spoor_markers *markers, spoor_bins *bins)
{
    sharing self = {bins, markers->num_haplotypes,
                    (markers->num_haplotypes + SPOOR_VECTOR_BYTES - 1) / SPOOR_VECTOR_BYTES};
    const size_t matrix = self.num_rows * self.row_vectors;
    spoor_arena arena = {0};
    spoor_octets *room = SPOOR_NEW(&arena, spoor_octets, matrix * NUM_LEVELS * KEPT_BLOCKS);
    if (room == NULL) {
        return false;
    }
    for (size_t slot = 0; slot < (size_t) NUM_LEVELS * KEPT_BLOCKS; slot++) {
        self.blocks[slot / KEPT_BLOCKS][slot % KEPT_BLOCKS].differences = room + slot * matrix;
    }
    for (size_t bin = 0, first = 0, end = 0; bin < bins->count; bin++, first = end) {
        while (end < markers->num_shared && markers->shared[end].place < (float) (bin + 1)) {
            end++;
        }
        compare_in_bin(&self, markers->shared + first, SPOOR_MIN(end - first, MOST_MARKERS),
                       &self.blocks[0][bin % KEPT_BLOCKS]);
        finish_block(&self, 0, bin);
    }
    for (int level = 0; level < NUM_LEVELS; level++) {
        const size_t num_blocks = ((bins->count - 1) >> level) + 1;
        for (size_t number = num_blocks; number < num_blocks + KEPT_BLOCKS - 1; number++) {
            clear(&self, &self.blocks[level][number % KEPT_BLOCKS]);
            finish_block(&self, level, number);
        }
    }
    spoor_arena_free(&arena);
    return true;
}
