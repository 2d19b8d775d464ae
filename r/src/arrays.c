/* R's matrices, which are stored by column, as the library's arrays, which are stored by site. */
#include <endian.h>
#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "glue.h"

enum {
    BLOCK = 512, /* Sites whose rows stay in the cache while every column is visited. */
    SLOTS_PER_WORD = 4,
    MOST_ALLELES = 4
};

/* BLOCK calls, of which those past `count` are 0. NA is negative, and a fraction is too high. */
static const int *read_block(SEXP values, R_xlen_t sites, R_xlen_t first, R_xlen_t count,
                             int *scratch)
{
    /* The next column is too far away for the processor to foresee. */
    const R_xlen_t next = first + sites < XLENGTH(values) ? first + sites : first;
    memset(scratch + count, 0, (BLOCK - count) * sizeof(int));
    if (TYPEOF(values) != REALSXP) {
        const int *calls = INTEGER_RO(values);
        for (R_xlen_t site = 0; site < count; site += 16) {
            __builtin_prefetch(calls + next + site);
        }
        return count == BLOCK ? calls + first : memcpy(scratch, calls + first, count * sizeof(int));
    }
    const double *reals = REAL_RO(values) + first;
    const double *ahead = REAL_RO(values) + next;
    for (R_xlen_t site = 0; site < count; site++) {
        __builtin_prefetch(ahead + site);
        const double value = reals[site];
        scratch[site] = fabs(value) < INT_MAX && value == (int) value ? (int) value
                        : isnan(value)                                ? -1
                                                                      : INT_MAX;
    }
    return scratch;
}

/* Put each call in a byte of its site's word; if `least` is not 0, whether the call reaches that.
 * False if a call is above `highest`. The loop has a fixed length so that it is vectorised. */
static bool add_slot(const int *restrict calls, int least, int highest, int byte,
                     uint32_t *restrict words)
{
    int is_too_high = 0;
    for (int site = 0; site < BLOCK; site++) {
        const int call = calls[site];
        is_too_high |= call > highest;
        words[site] |= (uint32_t) (call < 0 ? 0xFF : least > 0 ? call >= least : call) << 8 * byte;
    }
    return !is_too_high;
}

/* `shape` is the sites, columns and copies of the result. Dosages are spread over the copies.
 * Returns a raw vector, or NULL if a value is not whole or is above `most`. */
SEXP pack_calls(SEXP values, SEXP shape, SEXP most, SEXP is_dosage)
{
    const R_xlen_t sites = INTEGER(shape)[0], columns = INTEGER(shape)[1];
    const int copies = INTEGER(shape)[2], highest = Rf_asInteger(most);
    const bool spreads = Rf_asLogical(is_dosage);
    const R_xlen_t width = columns * copies;
    SEXP packed = PROTECT(Rf_allocVector(RAWSXP, sites * width));
    bool is_good = true;
    for (R_xlen_t first = 0; is_good && first < sites; first += BLOCK) {
        const R_xlen_t count = sites - first < BLOCK ? sites - first : BLOCK;
        for (R_xlen_t slot = 0; slot < width; slot += SLOTS_PER_WORD) {
            const int num_bytes =
                width - slot < SLOTS_PER_WORD ? (int) (width - slot) : SLOTS_PER_WORD;
            uint32_t words[BLOCK] = {0};
            for (int byte = 0; byte < num_bytes; byte++) {
                const int copy = (int) ((slot + byte) % copies);
                const R_xlen_t column = (slot + byte) / copies + (spreads ? 0 : copy * columns);
                int scratch[BLOCK];
                const int *calls =
                    read_block(values, sites, column * sites + first, count, scratch);
                is_good &= add_slot(calls, spreads ? copies - copy : 0, highest, byte, words);
            }
            Rbyte *out = RAW(packed) + first * width + slot;
            for (R_xlen_t site = 0; site < count; site++, out += width) {
                const uint32_t word = htole32(words[site]);
                if (num_bytes == SLOTS_PER_WORD) {
                    memcpy(out, &word, sizeof(word)); /* One store. */
                } else {
                    memcpy(out, &word, num_bytes);
                }
            }
        }
    }
    UNPROTECT(1);
    return is_good ? packed : R_NilValue;
}

/* The library reads by address, and a user may have changed the list since it was made. */
static SEXP field(SEXP given, const char *name, int type, R_xlen_t length, bool is_optional)
{
    SEXP names = Rf_getAttrib(given, R_NamesSymbol);
    SEXP found = R_NilValue;
    for (int index = 0; index < Rf_length(names); index++) {
        found =
            strcmp(CHAR(STRING_ELT(names, index)), name) == 0 ? VECTOR_ELT(given, index) : found;
    }
    if (found == R_NilValue ? !is_optional : TYPEOF(found) != type || XLENGTH(found) != length) {
        Rf_error("the %s of these genotypes have been changed; make them anew", name);
    }
    return found;
}

static const char *const *list_names(SEXP names, const char **room)
{
    for (R_xlen_t index = 0; index < Rf_xlength(names); index++) {
        SEXP name = STRING_ELT(names, index);
        room[index] = name == NA_STRING || LENGTH(name) == 0 ? NULL : CHAR(name);
    }
    return names == R_NilValue ? NULL : room;
}

SEXP lay_out_arrays(SEXP given, spoor_arrays *arrays_out)
{
    const int *shape = INTEGER(field(given, "shape", INTSXP, 3, false));
    const R_xlen_t sites = shape[0], samples = shape[1];
    const double *reals = REAL_RO(field(given, "positions", REALSXP, sites, false));
    SEXP alleles = field(given, "alleles", RAWSXP, MOST_ALLELES * sites, true);
    SEXP room = PROTECT(Rf_allocVector(RAWSXP, (sites + 2 * samples) * (R_xlen_t) sizeof(int64_t)));
    int64_t *positions = (int64_t *) RAW(room);
    const char **names = (const char **) (positions + sites);
    for (R_xlen_t site = 0; site < sites; site++) {
        positions[site] = (int64_t) reals[site];
    }
    *arrays_out = (spoor_arrays){
        .contig = CHAR(STRING_ELT(field(given, "contig", STRSXP, 1, false), 0)),
        .length = (int64_t) Rf_asReal(field(given, "length", REALSXP, 1, false)),
        .num_sites = sites,
        .num_samples = samples,
        .ploidy = shape[2],
        .phased = Rf_asLogical(field(given, "phased", LGLSXP, 1, false)),
        .positions = positions,
        .genotypes =
            (int8_t *) RAW(field(given, "calls", RAWSXP, sites * samples * shape[2], false)),
        .alleles = alleles == R_NilValue ? NULL : (const char *) RAW(alleles),
        .samples = list_names(field(given, "samples", STRSXP, samples, true), names),
        .populations =
            list_names(field(given, "populations", STRSXP, samples, true), names + samples),
    };
    UNPROTECT(1);
    return room;
}
