/* The library's jobs, as external pointers. .run frees each, so they need no finalizer. */
#include <R_ext/Rdynload.h>
#include <R_ext/Utils.h>

#include "glue.h"

static SEXP outcome(int status, const spoor_error *error)
{
    if (status == SPOOR_OK) {
        return R_NilValue;
    }
    SEXP message = PROTECT(Rf_mkString(error->message));
    SEXP name = Rf_install("status");
    Rf_setAttrib(message, name, Rf_ScalarInteger(status));
    UNPROTECT(1);
    return message;
}

static const char *text_of(SEXP text)
{
    return text == R_NilValue ? NULL : Rf_translateChar(STRING_ELT(text, 0));
}

static SEXP describe(SEXP part)
{
    spoor_error error;
    spoor_table *table = NULL;
    if (spoor_describe(text_of(part), &table, &error) != SPOOR_OK) {
        Rf_error("%s", error.message);
    }
    SEXP frame = as_frame(table);
    spoor_table_free(table);
    return frame;
}

static SEXP create(SEXP command)
{
    spoor_error error;
    spoor_job *job = NULL;
    const int status = spoor_job_create(text_of(command), &job, &error);
    return status ? outcome(status, &error) : R_MakeExternalPtr(job, R_NilValue, R_NilValue);
}

static SEXP set(SEXP job, SEXP option, SEXP value)
{
    spoor_error error;
    return outcome(spoor_job_set(R_ExternalPtrAddr(job), text_of(option), text_of(value), &error),
                   &error);
}

static SEXP keep(SEXP job, SEXP option)
{
    spoor_error error;
    return outcome(spoor_job_keep(R_ExternalPtrAddr(job), text_of(option), &error), &error);
}

static SEXP add_input(SEXP job, SEXP path)
{
    spoor_error error;
    return outcome(spoor_job_add_input(R_ExternalPtrAddr(job), text_of(path), &error), &error);
}

static SEXP add_arrays(SEXP job, SEXP given)
{
    spoor_error error;
    spoor_arrays arrays;
    SEXP room = lay_out_arrays(given, &arrays);
    R_SetExternalPtrProtected(job, Rf_list3(room, given, R_ExternalPtrProtected(job)));
    return outcome(spoor_job_add_arrays(R_ExternalPtrAddr(job), &arrays, &error), &error);
}

static SEXP start(SEXP job)
{
    spoor_error error;
    return outcome(spoor_job_start(R_ExternalPtrAddr(job), &error), &error);
}

static SEXP await(SEXP job)
{
    spoor_error error;
    spoor_news news;
    const int status = spoor_job_wait(R_ExternalPtrAddr(job), 0.1, &news, &error);
    R_CheckUserInterrupt();
    const char *names[] = {"finished", "notes", "progress", "failure", ""};
    SEXP list = PROTECT(Rf_mkNamed(VECSXP, names));
    SET_VECTOR_ELT(list, 0, Rf_ScalarLogical(news.finished));
    SET_VECTOR_ELT(list, 1, Rf_mkString(news.notes));
    SET_VECTOR_ELT(list, 2, Rf_mkString(news.progress));
    SET_VECTOR_ELT(list, 3, outcome(status, &error));
    UNPROTECT(1);
    return list;
}

static SEXP tables(SEXP pointer)
{
    const spoor_job *job = R_ExternalPtrAddr(pointer);
    int count = 0;
    while (spoor_job_table_name(job, count) != NULL) {
        count++;
    }
    SEXP list = PROTECT(Rf_allocVector(VECSXP, count));
    SEXP names = PROTECT(Rf_allocVector(STRSXP, count));
    for (int index = 0; index < count; index++) {
        const char *name = spoor_job_table_name(job, index);
        SET_STRING_ELT(names, index, Rf_mkChar(name));
        SET_VECTOR_ELT(list, index, as_frame(spoor_job_table(job, name)));
    }
    Rf_setAttrib(list, R_NamesSymbol, names);
    UNPROTECT(2);
    return list;
}

static SEXP release(SEXP job)
{
    spoor_job_free(R_ExternalPtrAddr(job));
    R_ClearExternalPtr(job);
    return R_NilValue;
}

#define ROUTINE(name, num_arguments)                           \
    {                                                          \
#name, (DL_FUNC) (void (*)(void))(name), num_arguments \
    }

void R_init_spoor(DllInfo *library)
{
    static const R_CallMethodDef routines[] = {
        ROUTINE(describe, 1),  ROUTINE(create, 1),     ROUTINE(set, 3),        ROUTINE(keep, 2),
        ROUTINE(add_input, 2), ROUTINE(add_arrays, 2), ROUTINE(start, 1),      ROUTINE(await, 1),
        ROUTINE(tables, 1),    ROUTINE(release, 1),    ROUTINE(pack_calls, 4), {0},
    };
    R_registerRoutines(library, NULL, routines, NULL, NULL);
    R_useDynamicSymbols(library, FALSE);
}
