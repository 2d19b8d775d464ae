/* What `plot` knows of the columns of methods' tables. */
#include <string.h>

#include "commands/plot/parts.h"
#include "io/table_file.h"
#include "report/figures/terms.h"
#include "report/figures/view.h"
#include "run/methods.h"

/* The signals of all methods in turn, and NULL past the last. */
static const spoor_signal *signal_at(size_t index)
{
    const spoor_method *method;
    for (size_t at = 0; (method = spoor_method_at(at)) != NULL; at++) {
        for (const spoor_signal *signal = method->signals; signal != NULL && signal->column != NULL;
             signal++) {
            if (index-- == 0) {
                return signal;
            }
        }
    }
    return NULL;
}

static const spoor_signal *find_signal(const char *column)
{
    size_t index = 0;
    while (signal_at(index) != NULL && strcmp(signal_at(index)->column, column) != 0) {
        index++;
    }
    return signal_at(index);
}

/* Columns that are drawn by default though they are not signals. */
typedef struct {
    const char *column, *label;
    const char *key; /* Columns that have one share a chart. */
} usual_column;

static const usual_column *find_usual(const char *column)
{
    static const usual_column usual[] = {
        {"unfolded", "Sites, unfolded"},
        {"folded", "Sites, folded"},
        {"f_dm", "f_dM"},
        {"u", "U"},
        {"q95", "Q95"},
        {"chi2", "PCA scan, χ²"},
        {"log_lr", "ln likelihood ratio"},
        {"probability", "Probability"},
        {"ehh1", "EHH, derived", "Derived (or minor) allele"},
        {"ehh0", "EHH, other", "Other allele"},
    };
    for (size_t index = 0; index < SPOOR_COUNT(usual); index++) {
        if (strcmp(usual[index].column, column) == 0) {
            return &usual[index];
        }
    }
    return NULL;
}

static bool has_values(const spoor_table *table, size_t column)
{
    size_t row = 0;
    while (row < table->num_rows && isnan(spoor_table_number(table, row, column))) {
        row++;
    }
    return row < table->num_rows;
}

bool spoor_plot_usual_columns(const spoor_table *table, spoor_strings *columns, spoor_arena *arena)
{
    int last = -1;
    for (int column = 0; column < (int) table->num_columns; column++) {
        const char *name = table->columns[column].name;
        const bool is_position = spoor_list_has("pos,start,end", name);
        last = spoor_is_numeric(table, column) && !is_position ? column : last;
        if (last == column && (find_signal(name) != NULL || find_usual(name) != NULL) &&
            has_values(table, (size_t) column) && !spoor_strings_add(columns, name, arena)) {
            return false;
        }
    }
    return columns->count > 0 || last < 0 ||
           spoor_strings_add(columns, table->columns[last].name, arena);
}

spoor_frame spoor_plot_frame_for(const char *column, spoor_axis x, size_t num_charts)
{
    const spoor_signal *signal = find_signal(column);
    const usual_column *usual = find_usual(column);
    return (spoor_frame){.x = x,
                         .y = {signal != NULL  ? spoor_column_label(column, signal->label)
                               : usual != NULL ? usual->label
                                               : column},
                         .height = num_charts == 1 ? 130 : 60,
                         .stacked = true};
}

/* Signals are read as numbers, so that a stray word is an error and does not hide its column. */
int spoor_plot_read_table(const char *path, spoor_arena *arena, spoor_table **table_out,
                          spoor_error *error)
{
    static const spoor_column keys[] = {{"pos"},
                                        {"start"},
                                        {"end"},
                                        {"k"},
                                        {"unfolded"},
                                        {"folded"},
                                        {"population", SPOOR_TEXT},
                                        {"versus", SPOOR_TEXT},
                                        {"third", SPOOR_TEXT},
                                        {"group", SPOOR_TEXT},
                                        {"p1", SPOOR_TEXT},
                                        {"p2", SPOOR_TEXT},
                                        {"p3", SPOOR_TEXT}};
    size_t num_signals = 0;
    while (signal_at(num_signals) != NULL) {
        num_signals++;
    }
    spoor_column *known = SPOOR_NEW(arena, spoor_column, num_signals + SPOOR_COUNT(keys) + 1);
    if (known == NULL) {
        return spoor_no_memory(error);
    }
    for (size_t index = 0; index < num_signals; index++) {
        known[index].name = signal_at(index)->column;
    }
    memcpy(known + num_signals, keys, sizeof(keys));
    return spoor_table_read(path, known, table_out, error);
}

const char *spoor_plot_key_for(const char *column)
{
    const usual_column *usual = find_usual(column);
    return usual != NULL ? usual->key : NULL;
}
