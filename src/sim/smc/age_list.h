/* The inner nodes of a tree, oldest first. They lie in pages that can slide, so that moving one
 * costs a step for each page that it passes, and not for each node. Start from {0}. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/numeric.h"

enum {
    SPOOR_AGE_PAGE = 2048
};

typedef struct {
    double time;
    int32_t node;
} spoor_dated_node;

typedef struct {
    spoor_dated_node **pages; /* Each somewhere within twice its room. */
    spoor_dated_node *room;
    size_t count;
    size_t page_capacity, room_capacity;
} spoor_age_list;

/* An empty list with room for `most`. False if memory ran out. */
bool spoor_age_list_reset(spoor_age_list *ages, size_t most);
void spoor_age_list_free(spoor_age_list *ages);

/* Give the entry at `rank` a new time, and put it before all others that are no older. */
void spoor_age_list_change(spoor_age_list *ages, size_t rank, double time);

static inline spoor_dated_node *spoor_age_list_at(const spoor_age_list *ages, size_t rank)
{
    return ages->pages[rank / SPOOR_AGE_PAGE] + rank % SPOOR_AGE_PAGE;
}

/* Of a list that is not empty. The searches do not branch, since their turns are pure chance. */
static inline size_t spoor_age_list_count_older(const spoor_age_list *ages, double time)
{
    size_t page = 0;
    for (size_t count = (ages->count - 1) / SPOOR_AGE_PAGE + 1; count > 1; count -= count / 2) {
        page += (ages->pages[page + count / 2]->time > time) * (count / 2);
    }
    const size_t first = page * SPOOR_AGE_PAGE;
    const spoor_dated_node *age = ages->pages[page];
    for (size_t count = SPOOR_MIN(ages->count - first, SPOOR_AGE_PAGE); count > 1;
         count -= count / 2) {
        age = age[count / 2].time > time ? age + count / 2 : age;
    }
    return first + (size_t) (age - ages->pages[page]) + (age->time > time);
}
