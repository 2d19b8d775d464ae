#include "model/standardise.h"

int spoor_standardise(const spoor_standardisation *rule, spoor_table *rows, spoor_error *error)
{
    (void) rule;
    (void) rows;
    (void) error;
    return SPOOR_OK;
}
