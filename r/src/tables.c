/* The library's tables, as data frames. */
#include <limits.h>
#include <stdbool.h>

#include "glue.h"

static SEXP reals(const spoor_table *table, size_t column, R_xlen_t count)
{
    SEXP vector = Rf_allocVector(REALSXP, count);
    double *values = REAL(vector);
    spoor_table_numbers(table, column, values);
    for (R_xlen_t row = 0; row < count; row++) {
        values[row] = ISNAN(values[row]) ? NA_REAL : values[row];
    }
    return vector;
}

/* R's integers have 32 bits, so a column with a larger one is real. */
static SEXP integers(const spoor_table *table, size_t column, R_xlen_t count, int64_t *scratch)
{
    spoor_table_integers(table, column, scratch);
    SEXP vector = Rf_allocVector(INTSXP, count);
    int *values = INTEGER(vector);
    for (R_xlen_t row = 0; row < count; row++) {
        const bool is_missing = scratch[row] == SPOOR_NA_INTEGER;
        if (!is_missing && (scratch[row] > INT_MAX || scratch[row] < -INT_MAX)) {
            return reals(table, column, count);
        }
        values[row] = is_missing ? NA_INTEGER : (int) scratch[row];
    }
    return vector;
}

static SEXP texts(const spoor_table *table, size_t column, R_xlen_t count, const char **scratch)
{
    spoor_table_texts(table, column, scratch);
    SEXP vector = PROTECT(Rf_allocVector(STRSXP, count));
    SEXP text = NA_STRING;
    for (R_xlen_t row = 0; row < count; row++) {
        if (row == 0 || scratch[row] != scratch[row - 1]) {
            text = scratch[row] == NULL ? NA_STRING : Rf_mkChar(scratch[row]);
        }
        SET_STRING_ELT(vector, row, text);
    }
    UNPROTECT(1);
    return vector;
}

SEXP as_frame(const spoor_table *table)
{
    const R_xlen_t count = (R_xlen_t) spoor_table_num_rows(table);
    const int width = (int) spoor_table_num_columns(table);
    if (count > INT_MAX) {
        Rf_error("the table has more rows than a data frame can hold");
    }
    void *scratch = R_alloc(count, sizeof(int64_t));
    SEXP frame = PROTECT(Rf_allocVector(VECSXP, width));
    SEXP names = PROTECT(Rf_allocVector(STRSXP, width));
    for (int column = 0; column < width; column++) {
        const spoor_column_type type = spoor_table_column_type(table, column);
        SET_STRING_ELT(names, column, Rf_mkChar(spoor_table_column_name(table, column)));
        SET_VECTOR_ELT(frame, column,
                       type == SPOOR_REAL      ? reals(table, column, count)
                       : type == SPOOR_INTEGER ? integers(table, column, count, scratch)
                                               : texts(table, column, count, scratch));
    }
    /* R's compact form of the row names 1 to `count`. */
    SEXP rows = PROTECT(Rf_allocVector(INTSXP, 2));
    INTEGER(rows)[0] = NA_INTEGER;
    INTEGER(rows)[1] = (int) -count;
    Rf_setAttrib(frame, R_NamesSymbol, names);
    Rf_setAttrib(frame, R_RowNamesSymbol, rows);
    Rf_setAttrib(frame, R_ClassSymbol, Rf_mkString("data.frame"));
    UNPROTECT(3);
    return frame;
}
