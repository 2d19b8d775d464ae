#include "divergence/rates/lineage.h"

enum {
    UNPLACED = -1
};

static void place_nodes(const spoor_phylogeny *model, int32_t stem, int32_t *places,
                        spoor_taxon *nodes)
{
    const spoor_taxon *old = model->nodes;
    const int32_t count = (int32_t) model->num_nodes, first = spoor_clade_start(model, stem);
    for (int32_t node = 0; node < count; node++) {
        places[node] = node >= first && node <= stem ? node - first : UNPLACED;
    }
    for (int32_t node = old[stem].parent, place = count; node >= 0; node = old[node].parent) {
        places[node] = --place;
    }
    for (int32_t node = 0, place = stem - first + 1; node < count; node++) {
        places[node] = places[node] == UNPLACED ? place++ : places[node];
    }
    for (int32_t node = 0; node + 1 < count; node++) {
        nodes[places[node]] = old[node];
        nodes[places[node]].parent = places[old[node].parent];
    }
    /* The path from the stem to the old root is turned round. */
    nodes[count - 1] = (spoor_taxon){NULL, -1, -1};
    for (int32_t node = old[stem].parent; old[node].parent >= 0; node = old[node].parent) {
        nodes[places[old[node].parent]] = (spoor_taxon){NULL, places[node], -1, old[node].length};
    }
}

int spoor_tested_lineage_prepare(spoor_phylogeny *model, const bool *clade, bool stem_only,
                                 spoor_tested_lineage *lineage_out, spoor_error *error)
{
    spoor_tested_lineage *self = lineage_out;
    *self = (spoor_tested_lineage){model, .nodes = model->nodes};
    SPOOR_KERNEL(spoor_rate_series_fill)((const double(*)[4]) model->rates, 0, &self->series);
    size_t num_outside = 0;
    for (size_t node = 0; node < model->num_nodes; node++) {
        const int32_t species = model->nodes[node].species;
        if (species >= 0) {
            self->is_inside[species] = clade != NULL && clade[species];
            num_outside += self->is_outside[species] = !self->is_inside[species];
        }
    }
    const int32_t stem = clade == NULL ? -1 : spoor_phylogeny_ancestor(model, clade);
    if (clade != NULL && stem < 0) {
        return spoor_fail(error, SPOOR_ERR_DATA, "no species of --branch has neutral columns");
    }
    if (num_outside < 2) {
        return spoor_fail(
            error, SPOOR_ERR_DATA, "an element's usual rate takes two species%s, and there %s",
            clade != NULL ? " outside --branch" : "", num_outside == 1 ? "is one" : "are none");
    }
    if (clade == NULL) {
        return SPOOR_OK;
    }
    int32_t *places = SPOOR_NEW(&model->arena, int32_t, model->num_nodes);
    self->nodes = SPOOR_NEW(&model->arena, spoor_taxon, model->num_nodes);
    if (model->arena.failed) {
        return spoor_no_memory(error);
    }
    place_nodes(model, stem, places, self->nodes);
    self->num_inside = (size_t) places[stem] + 1;
    self->first_chosen = stem_only ? self->num_inside - 1 : 0;
    for (size_t node = self->first_chosen; node < self->num_inside; node++) {
        self->length += self->nodes[node].length;
    }
    return SPOOR_OK;
}

void spoor_tested_lineage_with_gc(const spoor_tested_lineage *lineage, double share,
                                  spoor_phylogeny *model_out, spoor_tested_lineage *lineage_out)
{
    *model_out = *lineage->model;
    const double usual = model_out->frequencies[1] + model_out->frequencies[2];
    for (int to = 0; to < 4; to++) {
        const double factor = spoor_gc_gain(0, to) ? share / usual : (1 - share) / (1 - usual);
        model_out->frequencies[to] *= factor;
        for (int from = 0; from < 4; from++) {
            model_out->rates[from][to] *= factor;
        }
    }
    spoor_phylogeny_scale_rates(model_out);
    *lineage_out = *lineage;
    lineage_out->model = model_out;
    SPOOR_KERNEL(spoor_rate_series_fill)
    ((const double(*)[4]) model_out->rates, 0, &lineage_out->series);
}
