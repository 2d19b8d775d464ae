#include "model/serialise.h"

void spoor_sfs_carry(spoor_sfs *sfs, spoor_parcel *parcel)
{
    size_t capacity = sfs->num_classes;
    spoor_parcel_carry_array(parcel, &sfs->classes, &sfs->num_classes, &capacity,
                             sizeof(*sfs->classes));
    spoor_parcel_carry(parcel, &sfs->most_called, sizeof(sfs->most_called));
    spoor_parcel_carry(parcel, &sfs->callable_bases, sizeof(sfs->callable_bases));
}

void spoor_demography_carry(spoor_demography *demography, spoor_parcel *parcel)
{
    spoor_arena *arena = &demography->arena;
    spoor_parcel_carry_string(parcel, &demography->description, arena);
    spoor_parcel_carry_array(parcel, &demography->demes, &demography->num_demes,
                             &demography->deme_capacity, sizeof(spoor_deme));
    spoor_parcel_carry_array(parcel, &demography->migrations, &demography->num_migrations,
                             &demography->migration_capacity, sizeof(spoor_migration));
    spoor_parcel_carry_array(parcel, &demography->pulses, &demography->num_pulses,
                             &demography->pulse_capacity, sizeof(spoor_pulse));
    for (size_t index = 0; index < demography->num_demes; index++) {
        spoor_deme *deme = &demography->demes[index];
        spoor_parcel_carry_string(parcel, &deme->name, arena);
        spoor_parcel_carry_string(parcel, &deme->description, arena);
        spoor_parcel_carry_new(parcel, &deme->epochs, deme->num_epochs, sizeof(spoor_epoch), arena);
        spoor_parcel_carry_new(parcel, &deme->ancestors, deme->num_ancestors,
                               sizeof(spoor_ancestor), arena);
    }
    for (size_t index = 0; index < demography->num_pulses; index++) {
        spoor_pulse *pulse = &demography->pulses[index];
        spoor_parcel_carry_new(parcel, &pulse->sources, pulse->num_sources, sizeof(spoor_ancestor),
                               arena);
    }
}

void spoor_b_map_carry(spoor_b_map *map, spoor_parcel *parcel)
{
    spoor_arena arena = {0};
    size_t count = map->contigs.count;
    spoor_parcel_carry(parcel, &count, sizeof(count));
    for (size_t index = 0; index < count && !parcel->bytes.failed; index++) {
        const char *name = parcel->unpacking ? NULL : map->contigs.items[index];
        spoor_b_track *track = spoor_parcel_carry_string(parcel, &name, &arena) && name != NULL
                                   ? spoor_b_map_open(map, name)
                                   : NULL;
        parcel->bytes.failed |= track == NULL;
        if (track != NULL) {
            spoor_parcel_carry_array(parcel, &track->runs, &track->count, &track->capacity,
                                     sizeof(*track->runs));
        }
    }
    spoor_arena_free(&arena);
}

void spoor_names_carry(spoor_names *names, spoor_parcel *parcel)
{
    spoor_arena arena = {0};
    size_t count = names->count;
    spoor_parcel_carry(parcel, &count, sizeof(count));
    for (size_t index = 0; index < count && !parcel->bytes.failed; index++) {
        const char *name = parcel->unpacking ? NULL : names->items[index];
        if (spoor_parcel_carry_string(parcel, &name, &arena) && parcel->unpacking) {
            parcel->bytes.failed = name == NULL || spoor_names_add(names, name) < 0;
        }
    }
    spoor_arena_free(&arena);
}

static void carry_columns(spoor_table *table, spoor_parcel *parcel)
{
    size_t count = table->num_columns;
    spoor_parcel_carry(parcel, &count, sizeof(count));
    for (size_t index = 0; index < count && !parcel->bytes.failed; index++) {
        spoor_column column = parcel->unpacking ? (spoor_column){0} : table->columns[index];
        spoor_parcel_carry(parcel, &column.type, sizeof(column.type));
        if (spoor_parcel_carry_string(parcel, &column.name, &table->texts.arena) &&
            parcel->unpacking) {
            parcel->bytes.failed = spoor_table_add_column(table, column) < 0;
        }
    }
}

void spoor_table_carry(spoor_table **table, spoor_parcel *parcel)
{
    spoor_table *self = parcel->unpacking ? (*table = spoor_table_create(NULL)) : *table;
    parcel->bytes.failed |= self == NULL;
    if (self != NULL) {
        carry_columns(self, parcel);
    }
    if (self == NULL || self->num_columns == 0) {
        return;
    }
    spoor_parcel_carry_array(parcel, &self->cells, &self->num_rows, &self->row_capacity,
                             self->num_columns * sizeof(spoor_cell));
    for (size_t cell = 0; cell < self->num_rows * self->num_columns; cell++) {
        if (self->columns[cell % self->num_columns].type == SPOOR_TEXT) {
            spoor_parcel_carry_string(parcel, &self->cells[cell].text, &self->texts.arena);
        }
    }
}

static void carry_text_cell(spoor_table *table, spoor_cell *cell, spoor_parcel *parcel)
{
    spoor_arena arena = {0};
    const char *text = cell->text;
    if (spoor_parcel_carry_string(parcel, &text, &arena) && parcel->unpacking) {
        cell->text = text != NULL ? spoor_table_intern(table, text) : NULL;
        parcel->bytes.failed |= text != NULL && cell->text == NULL;
    }
    spoor_arena_free(&arena);
}

void spoor_rows_carry(spoor_table *table, size_t first_row, size_t count, size_t first_column,
                      spoor_parcel *parcel)
{
    for (size_t row = first_row; row < first_row + count; row++) {
        spoor_cell *cells = spoor_table_row(table, row);
        for (size_t column = first_column; column < table->num_columns; column++) {
            if (table->columns[column].type == SPOOR_TEXT) {
                carry_text_cell(table, &cells[column], parcel);
            } else {
                spoor_parcel_carry(parcel, &cells[column], sizeof(spoor_cell));
            }
        }
    }
}
