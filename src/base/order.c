#include "base/order.h"

enum {
    DIGIT_BITS = 11,
    DIGITS = 1 << DIGIT_BITS,
    FEW_ROWS = 48
};

static void order_by_insertion(spoor_keyed_row *rows, size_t count)
{
    for (size_t next = 1; next < count; next++) {
        const spoor_keyed_row moved = rows[next];
        size_t place = next;
        for (; place > 0 && rows[place - 1].key > moved.key; place--) {
            rows[place] = rows[place - 1];
        }
        rows[place] = moved;
    }
}

static void order_by_digit(const spoor_keyed_row *rows, size_t count, int shift,
                           spoor_keyed_row *rows_out)
{
    uint32_t place[DIGITS] = {0};
    for (size_t index = 0; index < count; index++) {
        place[rows[index].key >> shift & (DIGITS - 1)]++;
    }
    uint32_t total = 0;
    for (size_t digit = 0; digit < DIGITS; digit++) {
        const uint32_t own = place[digit];
        place[digit] = total;
        total += own;
    }
    for (size_t index = 0; index < count; index++) {
        rows_out[place[rows[index].key >> shift & (DIGITS - 1)]++] = rows[index];
    }
}

void spoor_order_rows(spoor_keyed_row *rows, spoor_keyed_row *spare, size_t count)
{
    if (count <= FEW_ROWS) {
        order_by_insertion(rows, count);
        return;
    }
    uint64_t varying = 0;
    bool ordered = true;
    for (size_t index = 1; index < count; index++) {
        varying |= rows[index].key ^ rows[0].key;
        ordered &= rows[index - 1].key <= rows[index].key;
    }
    spoor_keyed_row *from = rows;
    spoor_keyed_row *to = spare;
    while (!ordered && varying != 0) {
        const int shift = __builtin_ctzll(varying);
        order_by_digit(from, count, shift, to);
        varying &= ~((uint64_t) (DIGITS - 1) << shift);
        spoor_keyed_row *const emptied = from;
        from = to;
        to = emptied;
    }
    if (from != rows) {
        memcpy(rows, from, count * sizeof(*rows));
    }
}
