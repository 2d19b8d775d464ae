#include "sim/smc/age_list.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

enum {
    PAGE = SPOOR_AGE_PAGE
};

static spoor_dated_node *home_of(const spoor_age_list *ages, size_t page)
{
    return ages->room + 2 * PAGE * page + PAGE / 2;
}

bool spoor_age_list_reset(spoor_age_list *ages, size_t most)
{
    const size_t num_pages = most / PAGE + 1;
    ages->count = 0;
    if (!SPOOR_RESERVE(ages->pages, ages->page_capacity, num_pages) ||
        !SPOOR_RESERVE(ages->room, ages->room_capacity, 2 * PAGE * num_pages)) {
        return false;
    }
    for (size_t page = 0; page < num_pages; page++) {
        ages->pages[page] = home_of(ages, page);
    }
    return true;
}

void spoor_age_list_free(spoor_age_list *ages)
{
    free(ages->pages);
    free(ages->room);
}

/* Move an empty place within one page. From end to end, the page slides instead. */
static void move_gap(spoor_age_list *ages, size_t from, size_t to)
{
    spoor_dated_node *gap = spoor_age_list_at(ages, from);
    const size_t count = from < to ? to - from : from - to;
    if (count < PAGE - 1) {
        spoor_dated_node *first = from < to ? gap : gap - count;
        memmove(first + (to < from), first + (from < to), count * sizeof(*gap));
        return;
    }
    spoor_dated_node **page = &ages->pages[from / PAGE];
    spoor_dated_node *home = home_of(ages, from / PAGE);
    *page += from < to ? 1 : -1;
    if (labs(*page - home) == PAGE / 2) {
        *page = memmove(home, *page, PAGE * sizeof(*gap));
    }
}

void spoor_age_list_change(spoor_age_list *ages, size_t rank, double time)
{
    const spoor_dated_node changed = {time, spoor_age_list_at(ages, rank)->node};
    size_t target = spoor_age_list_count_older(ages, time);
    target -= target > rank;
    while (rank / PAGE != target / PAGE) {
        const size_t edge = rank / PAGE * PAGE + (rank < target ? PAGE - 1 : 0);
        move_gap(ages, rank, edge);
        rank = rank < target ? edge + 1 : edge - 1;
        *spoor_age_list_at(ages, edge) = *spoor_age_list_at(ages, rank);
    }
    move_gap(ages, rank, target);
    *spoor_age_list_at(ages, target) = changed;
}
