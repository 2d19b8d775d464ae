#include "ingest/builder.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/numeric.h"
#include "io/map_file.h"

static int enter_name(spoor_contig_builder *self, const spoor_site *site, spoor_error *error)
{
    const char *name = self->contig.name;
    const size_t count = self->contigs.count;
    const int64_t index = spoor_names_add(&self->contigs, name);
    if (index < 0 || !SPOOR_RESERVE(self->last_positions, self->capacity, count + 1)) {
        return spoor_no_memory(error);
    }
    if (self->contigs.count > count) {
        return SPOOR_OK;
    }
    if ((size_t) index == count - 1) {
        return spoor_fail(
            error, SPOOR_ERR_DATA,
            "contig %s is in the file before too; only a named contig may go on "
            "from one file to the next, and only with the same samples in the same order",
            name);
    }
    return spoor_fail(
        error, SPOOR_ERR_DATA,
        "%s:%" PRId64 " comes after contig %s, but its own contig ended at %s:%" PRId64
        "; sort the records, or give each contig once",
        name, site->position, self->contigs.items[count - 1], name, self->last_positions[index]);
}

static bool may_hide_haploids(const spoor_contig *contig)
{
    return contig->sex_linked && contig->data.kind == SPOOR_CALLS && contig->trees == NULL;
}

int spoor_contig_builder_start(spoor_contig_builder *builder, const spoor_source *source,
                               const spoor_batch *batch, const spoor_site *site, unsigned holds,
                               spoor_error *error)
{
    spoor_contig *contig = &builder->contig;
    const spoor_data_kind kind = source->data.kind;
    const unsigned offered = SPOOR_LABELS | (spoor_has_reads(kind) ? SPOOR_CELLS_OF_READS : 0) |
                             (spoor_has_individuals(kind) ? ~(unsigned) SPOOR_CELLS_OF_READS : 0);
    *contig = (spoor_contig){.name = strndup(site->contig.start, site->contig.length),
                             .start = SPOOR_MAX(source->start, 1),
                             .trees = source->trees,
                             .holds = holds & offered,
                             .data = source->data,
                             .nameless = source->traits & SPOOR_NAMELESS_CONTIGS,
                             .end_is_known = source->traits & SPOOR_COVERS_ITS_LENGTH,
                             .scratch = builder->scratch};
    if (contig->name == NULL) {
        return spoor_no_memory(error);
    }
    if (site->contig.length == 0 || strlen(contig->name) < site->contig.length) {
        spoor_fail(error, SPOOR_ERR_DATA, "the contig has no name, or a damaged one");
        return spoor_source_fail_at(source, batch, site, error);
    }
    if (enter_name(builder, site, error) != SPOOR_OK) {
        return spoor_source_fail_at(source, batch, site, error);
    }
    contig->end = spoor_source_length(source, contig->name);
    const double length_ratio =
        (double) contig->end / (double) SPOOR_MAX(builder->previous_length, 1);
    builder->expected_sites =
        (size_t) (1.2 * (double) builder->previous_sites * fmin(length_ratio, 1));
    builder->holds = contig->holds;
    builder->inheritance = spoor_inheritance_of(source, contig->name);
    contig->sex_linked = builder->inheritance != SPOOR_AUTOSOME;
    contig->holds |= may_hide_haploids(contig) ? SPOOR_HAPLOTYPES : 0;
    builder->may_be_pseudo_haploid =
        kind == SPOOR_CALLS && source->settings->ploidy != 1 && !source->settings->by_snp &&
        !contig->sex_linked && contig->trees == NULL &&
        !(source->traits & (SPOOR_ZERO_IS_ANCESTRAL | SPOOR_LISTS_ALL_SITES));
    builder->name_length = site->contig.length;
    builder->traits = source->traits;
    builder->position = builder->farthest = builder->uneven_end = 0;
    builder->tolerates_disorder =
        source->format == &spoor_vcf_input || source->format == &spoor_bcf_input;
    builder->has_disorder = false;
    builder->repeated.count = 0;
    builder->state = SPOOR_ADDED_NOTHING;
    int status = spoor_scope_enter(&builder->scope, contig, source->traits, error);
    if (contig->has_map || !isnan(source->settings->recombination_rate)) {
        builder->traits &= ~(unsigned) SPOOR_CARRIES_MAP;
    }
    builder->polarity.genome_contig = -1;
    if (status == SPOOR_OK && builder->scope.is_wanted) {
        status = spoor_polarity_enter(&builder->polarity, contig, source->traits, error);
    }
    if (status == SPOOR_OK) {
        status = spoor_panels_start(&builder->panels, batch->membership, &source->samples, contig,
                                    error);
    }
    return status == SPOOR_OK && site->stride > 1
               ? spoor_panels_widen(&builder->panels, site->stride, contig, error)
               : status;
}

static bool add_labels(spoor_contig *contig, spoor_span id, spoor_alleles alleles)
{
    const size_t site = contig->num_sites - 1;
    contig->alleles[site] = alleles;
    contig->id_offset[site] = 0;
    if (contig->ids.length == 0) {
        spoor_text_append(&contig->ids, ".", 2);
    }
    if (id.length > 1 || (id.length == 1 && id.start[0] != '.')) {
        contig->id_offset[site] = contig->ids.length;
        spoor_text_append(&contig->ids, id.start, id.length);
        spoor_text_append(&contig->ids, "", 1);
    }
    return !contig->ids.failed;
}

static int add_to_map(spoor_map *map, const spoor_site *site, spoor_error *error)
{
    const double position = (double) site->position;
    if (map->count > 0 && site->morgans < map->morgans[map->count - 1]) {
        return spoor_fail(error, SPOOR_ERR_DATA, "the genetic position decreases");
    }
    return (map->count > 0 && map->position[map->count - 1] == position) ||
                   spoor_map_add(map, position, site->morgans)
               ? SPOOR_OK
               : spoor_no_memory(error);
}

static int pass_cells_on(spoor_contig_builder *self, const void *cells, bool flipped,
                         spoor_error *error)
{
    const spoor_contig *contig = &self->contig;
    const size_t size = spoor_cells_bytes(&contig->data);
    if (contig->cells == NULL && self->watched_cells == NULL &&
        (self->watched_cells = malloc(size)) == NULL) {
        return spoor_no_memory(error);
    }
    void *own =
        contig->cells ? spoor_site_cells(contig, contig->num_sites - 1) : self->watched_cells;
    memcpy(own, cells, size);
    if (flipped) {
        spoor_cells_flip(&contig->data, own);
    }
    return self->watcher.meet ? self->watcher.meet(self->watcher.context, contig, own, error)
                              : SPOOR_OK;
}

static inline int add_biallelic(spoor_contig_builder *self, const spoor_batch *batch,
                                const spoor_site *site, spoor_orientation orientation,
                                spoor_error *error)
{
    spoor_contig *contig = &self->contig;
    if ((contig->num_sites == contig->site_capacity &&
         spoor_contig_reserve(contig, SPOOR_MAX(contig->num_sites, self->expected_sites) + 64,
                              error) != SPOOR_OK) ||
        (self->traits & SPOOR_CARRIES_MAP && add_to_map(&contig->map, site, error) != SPOOR_OK)) {
        return error->status;
    }
    contig->position[contig->num_sites] = site->position;
    contig->flags[contig->num_sites++] = (orientation.polarised ? SPOOR_SITE_POLARISED : 0) |
                                         (site->is_indel ? SPOOR_SITE_INDEL : 0);
    if (contig->holds & SPOOR_LABELS && !add_labels(contig, site->id, orientation.alleles)) {
        return spoor_no_memory(error);
    }
    self->state = site->is_indel ? SPOOR_ADDED_NOTHING : SPOOR_ADDED_SITE;
    const int status =
        spoor_panels_add(&self->panels, batch, site, orientation.flipped, contig, error);
    return status != SPOOR_OK || !spoor_has_reads(contig->data.kind)
               ? status
               : pass_cells_on(self, spoor_batch_cells(batch, site), orientation.flipped, error);
}

static int add_multiallelic(spoor_contig_builder *self, const spoor_batch *batch,
                            const spoor_site *site, spoor_error *error)
{
    spoor_contig *contig = &self->contig;
    const size_t index = contig->num_multiallelic;
    const int status = spoor_contig_reserve_multiallelic(contig, index + 1, error);
    if (status != SPOOR_OK) {
        return status;
    }
    contig->multiallelic_position[contig->num_multiallelic++] = site->position;
    for (size_t panel = 0; panel < contig->num_panels; panel++) {
        contig->panels[panel].multiallelic[index] = spoor_batch_shares(batch, site)[panel].alleles;
    }
    self->state = SPOOR_ADDED_MULTIALLELIC;
    return SPOOR_OK;
}

/* SNPs that share a position all go, so that their order does not matter. */
static bool take_back(spoor_contig_builder *self)
{
    if (self->state != SPOOR_ADDED_TOO_MUCH) {
        if (self->state == SPOOR_ADDED_SITE) {
            spoor_panels_take_back(&self->panels, &self->contig);
        }
        self->contig.num_multiallelic -= self->state == SPOOR_ADDED_MULTIALLELIC;
        self->fates[SPOOR_USED]--;
        self->fates[SPOOR_REPEATED]++;
        spoor_callable_bases_retract(&self->callable_bases, self->position);
    }
    self->state = SPOOR_ADDED_TOO_MUCH;
    return spoor_mask_insert(&self->repeated, self->position, self->position);
}

/* Orient a biallelic site, and judge whether it is informative. */
static inline int judge_counts(spoor_contig_builder *self, const spoor_batch *batch,
                               const spoor_site *site, spoor_orientation *orientation_out,
                               spoor_fate *fate_out, spoor_error *error)
{
    const spoor_panel_counts *shares = spoor_batch_shares(batch, site);
    spoor_count total = shares[0].count;
    for (size_t panel = 1; panel < self->contig.num_panels; panel++) {
        total.called += shares[panel].count.called;
        total.derived += shares[panel].count.derived;
    }
    if (spoor_polarity_orient(&self->polarity, site, total, orientation_out, error) != SPOOR_OK) {
        return error->status;
    }
    const uint32_t derived =
        orientation_out->flipped ? total.called - total.derived : total.derived;
    const bool says_something =
        derived > 0 && (derived < total.called || orientation_out->polarised);
    if (total.called == 0) {
        *fate_out = SPOOR_UNCALLED;
    } else if (!says_something && self->contig.data.kind == SPOOR_CALLS &&
               (site->lacks_alt || !self->scope.settings->keep_monomorphic)) {
        *fate_out = site->lacks_alt ? SPOOR_INVARIANT : SPOOR_MONOMORPHIC;
    }
    return SPOOR_OK;
}

/* Each column of an alignment counts as a record, even within a run. */
static void count_columns(spoor_contig_builder *self, const spoor_site *run, spoor_fate fate)
{
    const spoor_scope *scope = &self->scope;
    const int64_t all = run->last - run->position + 1;
    const int64_t within = scope->region != NULL
                               ? spoor_mask_bases(scope->region, run->position, run->last)
                               : all * scope->is_wanted;
    const int64_t allowed = spoor_mask_bases(&scope->allowed, run->position, run->last);
    self->fates[SPOOR_OUTSIDE_REGION] += (uint64_t) (all - within);
    self->fates[SPOOR_MASKED] += (uint64_t) (within - allowed);
    self->fates[fate] += (uint64_t) allowed;
}

static inline void count_record(spoor_contig_builder *self, const spoor_site *site, spoor_fate fate)
{
    if (self->traits & SPOOR_LISTS_ALL_SITES) {
        count_columns(self, site, fate);
    } else {
        self->fates[fate]++;
    }
}

static int admit_late_record(spoor_contig_builder *self, const spoor_site *site, spoor_error *error)
{
    if (!self->tolerates_disorder || self->farthest - site->position > SPOOR_MOST_BASES_LATE ||
        ++self->num_late > SPOOR_MOST_RECORDS_LATE) {
        return spoor_fail(error, SPOOR_ERR_DATA,
                          "%s:%" PRId64 " comes after %s:%" PRId64 "; sort the records by position",
                          self->contig.name, site->position, self->contig.name, self->farthest);
    }
    self->has_disorder = true;
    self->scope.next_allowed = spoor_mask_seek(&self->scope.allowed, site->position);
    return SPOOR_OK;
}

/* A later record leaves out the samples whose blocks go on, and they would count as missing. */
static int follow_uneven_blocks(spoor_contig_builder *self, const spoor_site *site,
                                spoor_error *error)
{
    if (site->position > self->uneven_start && site->position <= self->uneven_end) {
        return spoor_fail(error, SPOOR_ERR_DATA,
                          "%s:%" PRId64
                          " lies within a reference block (LEN) that only some samples "
                          "have; split the blocks so that all samples share them, or give a joint "
                          "call set",
                          self->contig.name, site->position);
    }
    self->uneven_start = site->position;
    self->uneven_end = SPOOR_MAX(self->uneven_end, site->position + site->uneven_blocks - 1);
    return SPOOR_OK;
}

static inline int move_to(spoor_contig_builder *self, const spoor_site *site, spoor_error *error)
{
    if (site->position != self->position || self->traits & SPOOR_REPEATS_POSITIONS) {
        self->position = site->position;
        self->state = SPOOR_ADDED_NOTHING;
    }
    if (site->position < self->farthest) {
        return admit_late_record(self, site, error);
    }
    self->num_late = site->position > self->farthest ? 0 : self->num_late;
    self->farthest = site->position;
    return site->uneven_blocks > 0 || site->position <= self->uneven_end
               ? follow_uneven_blocks(self, site, error)
               : SPOOR_OK;
}

static inline int add_record(spoor_contig_builder *self, const spoor_batch *batch,
                             const spoor_site *site, spoor_error *error)
{
    spoor_contig *contig = &self->contig;
    if (move_to(self, site, error) != SPOOR_OK) {
        return error->status;
    }
    spoor_fate fate = spoor_scope_judge(&self->scope, site);
    /* An index skips most such records, so they must leave no trace. */
    if (fate == SPOOR_OUTSIDE_REGION) {
        count_record(self, site, fate);
        return SPOOR_OK;
    }
    const bool is_allowed = fate == SPOOR_USED;
    fate = is_allowed ? site->fate : fate;
    spoor_orientation orientation = {0};
    int status = SPOOR_OK;
    if (fate == SPOOR_USED && site->lacks_alt && spoor_has_reads(contig->data.kind)) {
        fate = SPOOR_INVARIANT;
    } else if (fate == SPOOR_USED && !site->multiallelic) {
        status = judge_counts(self, batch, site, &orientation, &fate, error);
    }
    /* A contig may end without a SNP, and still has a ploidy. */
    if (site->stride > self->panels.stride && status == SPOOR_OK &&
        (fate == SPOOR_USED || contig->num_sites == 0)) {
        status = spoor_panels_widen(&self->panels, site->stride, contig, error);
    }
    if (fate == SPOOR_USED && self->state != SPOOR_ADDED_NOTHING && !site->is_indel) {
        status = take_back(self) ? status : spoor_no_memory(error);
        fate = SPOOR_REPEATED;
    } else if (fate == SPOOR_USED && status == SPOOR_OK) {
        status = site->multiallelic ? add_multiallelic(self, batch, site, error)
                                    : add_biallelic(self, batch, site, orientation, error);
    }
    count_record(self, site, fate);
    self->fields |= site->fate == SPOOR_UNCALLED ? site->fields : 0;
    const bool is_read = fate == SPOOR_USED || fate == SPOOR_INVARIANT || fate == SPOOR_MONOMORPHIC;
    const bool observed = is_read && (!site->thin || contig->data.kind == SPOOR_ALLELE_COUNTS) &&
                          self->state != SPOOR_ADDED_TOO_MUCH;
    const bool noted = spoor_callable_bases_add(&self->callable_bases, site, observed) &&
                       (!is_allowed || self->traits & SPOOR_HAS_NO_HOLES ||
                        spoor_callable_bases_track(&self->callable_bases, site, self->farthest,
                                                   fate, &contig->quality)) &&
                       (is_read || !is_allowed || !(contig->holds & SPOOR_LABELS) ||
                        spoor_mask_insert(&contig->dropped, site->position, site->last));
    return noted ? status : spoor_no_memory(error);
}

static inline bool lies_on(const spoor_contig_builder *self, const spoor_site *site)
{
    bool same = site->contig.length == self->name_length;
    for (size_t index = 0; same && index < self->name_length; index++) {
        same = site->contig.start[index] == self->contig.name[index];
    }
    return same;
}

int spoor_contig_builder_add(spoor_contig_builder *builder, const spoor_source *source,
                             const spoor_batch *batch, size_t *next, spoor_error *error)
{
    const spoor_site *site = batch->sites + *next;
    for (const spoor_site *end = batch->sites + batch->num_sites;
         site < end && lies_on(builder, site); site++) {
        if (site->fate != SPOOR_NO_RECORD && add_record(builder, batch, site, error) != SPOOR_OK) {
            return spoor_source_fail_at(source, batch, site, error);
        }
    }
    *next = (size_t) (site - batch->sites);
    return SPOOR_OK;
}

static void note_lost_phase(spoor_contig_builder *self)
{
    const spoor_contig *contig = &self->contig;
    for (size_t panel = 0; self->first_unphased.length == 0 && panel < contig->num_panels;
         panel++) {
        const spoor_panel_draft *draft = &self->panels.drafts[panel];
        if (draft->num_unphased > 0 && !contig->panels[panel].phased) {
            spoor_text_printf(&self->first_unphased,
                              "the first unphased heterozygote is at %s:%" PRId64, contig->name,
                              draft->first_unphased);
        }
    }
    if (self->first_unphased.length == 0 && self->panels.has_phase_blocks) {
        spoor_text_printf(&self->first_unphased, "on contig %s it holds only within PS blocks",
                          contig->name);
    }
}

static bool doubt_haplotypes(spoor_contig_builder *self)
{
    spoor_contig *contig = &self->contig;
    for (size_t index = 0; index < contig->num_panels; index++) {
        spoor_panel *panel = &contig->panels[index];
        if (self->may_be_pseudo_haploid && !self->is_pseudo_haploid && panel->phased &&
            panel->derived != NULL &&
            !spoor_find_pseudo_haploids(contig, panel, self->panels.drafts[index].num_heterozygotes,
                                        &self->linkage, &self->is_pseudo_haploid)) {
            return false;
        }
    }
    if (self->is_pseudo_haploid) {
        spoor_take_as_pseudo_haploid(contig, 1);
    }
    return true;
}

static int settle_panels(spoor_contig_builder *self, spoor_error *error)
{
    spoor_contig *contig = &self->contig;
    size_t num_haploids = 0;
    if ((may_hide_haploids(contig) && spoor_find_haploids(self->inheritance, &self->panels, contig,
                                                          &num_haploids, error) != SPOOR_OK) ||
        spoor_panels_finish(&self->panels, contig, error) != SPOOR_OK) {
        return error->status;
    }
    if (num_haploids > 0) {
        spoor_text_printf(&self->haploids_found, "%s%zu on %s",
                          self->haploids_found.length > 0 ? ", " : "", num_haploids, contig->name);
    }
    if (!(self->holds & SPOOR_HAPLOTYPES)) {
        spoor_contig_drop_haplotypes(contig);
    }
    contig->sex_linked |= spoor_mixes_ploidy(contig);
    self->stray_unphased += self->panels.stray_unphased;
    note_lost_phase(self);
    return doubt_haplotypes(self) && spoor_diagnoses_add(&self->diagnoses, contig)
               ? SPOOR_OK
               : spoor_no_memory(error);
}

/* The sites that lie in the stretches which were taken out. */
static size_t count_poorly_called(const spoor_contig *contig, const int64_t *positions,
                                  size_t count)
{
    size_t sum = 0;
    for (size_t index = 0; index < contig->quality.num_stretches; index++) {
        const spoor_poor_stretch *stretch = &contig->quality.stretches[index];
        sum += spoor_lower_bound(positions, count, stretch->end + 1) -
               spoor_lower_bound(positions, count, stretch->start);
    }
    return sum;
}

static int settle(spoor_contig_builder *self, spoor_error *error)
{
    spoor_contig *contig = &self->contig;
    const int64_t reach = self->callable_bases.reach;
    self->num_overlong += contig->end > 0 && reach > contig->end;
    /* Where the input gives no length, a mask shows that the contig goes at least so far. */
    const int64_t known_end =
        contig->end > 0 ? contig->end : SPOOR_MAX(self->scope.mask_end, self->locus_length);
    contig->end = SPOOR_MAX(known_end, reach);
    if (self->traits & SPOOR_CARRIES_MAP) {
        contig->has_map = spoor_map_mean_rate(&contig->map) > 0;
        contig->map.count = contig->has_map ? contig->map.count : 0;
        contig->map.rate = contig->has_map ? spoor_map_mean_rate(&contig->map) : contig->map.rate;
    }
    size_t repeats = 0;
    if ((self->has_disorder && spoor_restore_order(contig, &self->callable_bases, &self->repeated,
                                                   &repeats, error) != SPOOR_OK) ||
        settle_panels(self, error) != SPOOR_OK ||
        spoor_scope_leave(&self->scope, contig, error) != SPOOR_OK ||
        spoor_callable_bases_apply(&self->callable_bases, self->scope.settings->callable,
                                   self->traits, contig, error) != SPOOR_OK) {
        return error->status;
    }
    /* Whatever other records it has, a base whose SNPs were dropped was not read. */
    const bool has_repeats =
        contig->callable_source == SPOOR_CALLABLE_ALL_SITES && self->repeated.count > 0;
    if (has_repeats && !spoor_mask_subtract(&contig->callable, &self->repeated)) {
        return spoor_no_memory(error);
    }
    const size_t poor =
        count_poorly_called(contig, contig->position, contig->num_sites) +
        count_poorly_called(contig, contig->multiallelic_position, contig->num_multiallelic);
    const size_t removed = spoor_contig_keep_callable(contig);
    self->fates[SPOOR_USED] -= removed + repeats;
    self->fates[SPOOR_REPEATED] += repeats;
    self->fates[SPOOR_POORLY_CALLED] += poor;
    self->fates[SPOOR_UNCALLABLE] += removed - poor;
    return contig->callable.count == 0 ? SPOOR_OK : spoor_contig_finish(contig, error);
}

int spoor_contig_builder_finish(spoor_contig_builder *builder, spoor_contig *contig_out,
                                bool *found_out, spoor_error *error)
{
    builder->last_positions[builder->contigs.count - 1] = builder->farthest;
    const int status = settle(builder, error);
    builder->previous_sites = builder->contig.num_sites;
    builder->previous_length = builder->contig.end;
    *found_out = status == SPOOR_OK && builder->contig.callable.count > 0;
    builder->num_handed_over += *found_out;
    if (*found_out) {
        *contig_out = builder->contig;
        builder->contig = (spoor_contig){0};
    }
    spoor_contig_free(&builder->contig);
    return status;
}

void spoor_contig_builder_free(spoor_contig_builder *builder)
{
    spoor_scope_free(&builder->scope);
    spoor_polarity_free(&builder->polarity);
    spoor_callable_bases_free(&builder->callable_bases);
    spoor_diagnoses_free(&builder->diagnoses);
    spoor_names_free(&builder->contigs);
    free(builder->last_positions);
    free(builder->watched_cells);
    spoor_mask_free(&builder->repeated);
    spoor_text_free(&builder->first_unphased);
    spoor_text_free(&builder->haploids_found);
    spoor_contig_free(&builder->contig);
    spoor_arena_free(&builder->panels.arena);
}
