#include "infer/strength/named_snps.h"

#include <ctype.h>
#include <math.h>

#include "arg/nearby.h"
#include "model/naming.h"

static const char *fold_case(spoor_named_snps *self, const char *id)
{
    spoor_text_clear(&self->folded);
    spoor_text_add(&self->folded, id);
    for (size_t place = 0; place < self->folded.length; place++) {
        self->folded.data[place] = (char) tolower((unsigned char) id[place]);
    }
    return spoor_text_string(&self->folded);
}

static void add_typed(spoor_named_snps *self, const char *typed)
{
    char *text = spoor_arena_copy_text(&self->arena, typed);
    spoor_typed_site site;
    if (text != NULL && spoor_parse_site(text, &site)) {
        text[site.contig_length] = '\0';
        self->items[self->count++] =
            (spoor_named_snp){site.contig_length > 0 ? text : NULL, .position = site.position};
    } else if (text != NULL) {
        const int64_t number = spoor_names_add(&self->ids, fold_case(self, text));
        self->items[self->count++] = (spoor_named_snp){NULL, text, SPOOR_NA_INTEGER, number};
        self->arena.failed |= number < 0;
    }
}

bool spoor_named_snps_list(spoor_named_snps *self, spoor_strings typed, const spoor_table *listed)
{
    const size_t num_listed = listed == NULL ? 0 : listed->num_rows;
    self->items = SPOOR_NEW(&self->arena, spoor_named_snp, typed.count + num_listed);
    for (size_t index = 0; !self->arena.failed && index < typed.count; index++) {
        add_typed(self, typed.items[index]);
    }
    for (size_t row = 0; !self->arena.failed && row < num_listed; row++) {
        self->items[self->count++] =
            (spoor_named_snp){spoor_table_text(listed, row, 0), NULL,
                              (int64_t) rint(spoor_table_number(listed, row, 1))};
    }
    self->id_found = SPOOR_NEW(&self->arena, bool, self->ids.count);
    return !self->arena.failed && !self->folded.failed;
}

static bool may_be_chosen(const spoor_contig *contig, const bool *eligible, size_t site)
{
    return (eligible == NULL || eligible[site]) && spoor_site_is_in_focus(contig, site);
}

bool spoor_named_snps_mark(spoor_named_snps *self, const spoor_contig *contig, const bool *eligible,
                           bool *chosen)
{
    for (size_t site = 0; self->ids.count > 0 && site < contig->num_sites; site++) {
        const int64_t id =
            spoor_names_find(&self->ids, fold_case(self, spoor_site_id(contig, site)));
        if (id >= 0 && may_be_chosen(contig, eligible, site)) {
            chosen[site] = self->id_found[id] = true;
        }
    }
    for (spoor_named_snp *snp = self->items; snp < self->items + self->count; snp++) {
        if (snp->id == NULL &&
            (snp->chrom == NULL || spoor_same_contig(snp->chrom, contig->name))) {
            const size_t site = spoor_site_at(contig, snp->position);
            if (site != SPOOR_NO_SITE && may_be_chosen(contig, eligible, site)) {
                chosen[site] = snp->found = true;
            }
        }
    }
    return !self->folded.failed;
}

void spoor_named_snps_free(spoor_named_snps *self)
{
    spoor_names_free(&self->ids);
    spoor_text_free(&self->folded);
    spoor_arena_free(&self->arena);
}
