/* Contig by contig, the cohorts' records at each position become one record of all their samples.
 * Polarity, masks, callable bases and populations are then settled once, as for a single file. */
#include "ingest/join.h"

#include <stdlib.h>

#include "base/numeric.h"
#include "ingest/cohort.h"
#include "ingest/contig_match.h"
#include "ingest/recognition.h"

typedef struct {
    spoor_cohort *cohorts;
    size_t num_cohorts;
    bool has_started;
    spoor_names contigs; /* So far; the last is at hand. */
    spoor_text name;
    spoor_arena ids; /* Of the batch. */
} join;

static bool is_on(const spoor_cohort *cohort, const char *contig)
{
    return cohort->next != NULL && strcmp(cohort->contig, contig) == 0;
}

/* Whether some file's header lists `contig` after the one that the file has reached. */
static bool is_awaited(const join *self, const char *contig)
{
    bool awaited = false;
    for (size_t index = 0; !awaited && index < self->num_cohorts; index++) {
        const spoor_cohort *cohort = &self->cohorts[index];
        const spoor_names *listed = &cohort->source->contigs;
        const int64_t reached = cohort->next ? spoor_names_find(listed, cohort->contig) : -1;
        awaited = reached >= 0 && spoor_names_find(listed, contig) > reached;
    }
    return awaited;
}

/* Where the cohorts have reached different contigs, one of them lacks a contig. Those outside the
 * regions go first, since an index skips them; then the headers decide, and last the names. */
static bool precedes(const spoor_source *source, const char *first, const char *second)
{
    const spoor_mask_set *regions = source->regions;
    int order = regions == NULL ? 0
                                : (spoor_mask_set_find(regions, first) != NULL) -
                                      (spoor_mask_set_find(regions, second) != NULL);
    order = order ? order : is_awaited(source->state, first) - is_awaited(source->state, second);
    return (order ? order : strverscmp(first, second)) < 0;
}

static int check_shared_contigs(const join *self, spoor_error *error)
{
    int status = SPOOR_OK;
    for (size_t index = 1; status == SPOOR_OK && index < self->num_cohorts; index++) {
        const spoor_cohort *cohort = &self->cohorts[index];
        const spoor_contig_matcher other = {cohort->source->stream.name, &cohort->contigs};
        if (cohort->contigs.count > 0 &&
            spoor_contig_matcher_check(&other, &self->cohorts->contigs, error) != SPOOR_OK) {
            status = spoor_fail_within(error, "files with different samples are joined by site");
        }
    }
    return status;
}

static int turn_to_next_contig(spoor_source *source, spoor_error *error)
{
    join *self = source->state;
    const spoor_cohort *first = NULL;
    for (size_t index = 0; index < self->num_cohorts; index++) {
        spoor_cohort *cohort = &self->cohorts[index];
        cohort->record.site.fate = SPOOR_NO_RECORD;
        if (cohort->next != NULL &&
            (first == NULL ||
             (!is_on(first, cohort->contig) && precedes(source, cohort->contig, first->contig)))) {
            first = cohort;
        }
    }
    if (first == NULL) {
        source->finished = true;
        return check_shared_contigs(self, error);
    }
    if (spoor_names_find(&self->contigs, first->contig) >= 0) {
        return spoor_fail(error, SPOOR_ERR_DATA,
                          "%s has contig %s later than another file has; files to be joined must "
                          "have their contigs in one order, that of their ##contig lines",
                          first->source->stream.name, first->contig);
    }
    source->contig = first->contig;
    return spoor_names_add(&self->contigs, first->contig) < 0 ? spoor_no_memory(error) : SPOOR_OK;
}

static int find_base(const char *bases, char base)
{
    const char *found = memchr(bases, base, SPOOR_NUM_BASES);
    return found == NULL ? -1 : (int) (found - bases);
}

/* Within a block, and for a REF such as N, a record has only "the reference". */
static bool spells_bases(const spoor_site *own, int64_t position)
{
    return own->position == position && (!own->lacks_alt || spoor_base_index(own->bases[0]) >= 0);
}

/* Add a record's bases to the site's. False unless its REF is the same, or swapped with an ALT:
 * anything else means another strand or build. */
static bool add_bases(const spoor_site *own, spoor_site *site)
{
    const bool has_own = find_base(site->bases, own->bases[0]) >= 0;
    const bool has_joint = find_base(own->bases, site->bases[0]) >= 0;
    bool agrees = site->bases[0] == '\0' || (has_own && (has_joint || own->lacks_alt)) ||
                  (has_joint && site->bases[1] == '\0');
    for (size_t kind = 0; agrees && kind < SPOOR_NUM_BASES && own->bases[kind] != '\0'; kind++) {
        if (find_base(site->bases, own->bases[kind]) < 0) {
            const int vacant = find_base(site->bases, '\0');
            agrees = vacant >= 0;
            site->bases[SPOOR_MAX(vacant, 0)] = own->bases[kind];
        }
    }
    return agrees;
}

/* What the record shows of a file that cannot be used. */
static void add_evidence(const spoor_site *own, spoor_site *site)
{
    site->fields |= own->fields;
    site->uneven_blocks = SPOOR_MAX(site->uneven_blocks, own->uneven_blocks);
}

/* Settle the site's alleles, extent and fate. */
static void describe(const join *self, spoor_site *site)
{
    bool is_shared = true;
    bool agrees = true;
    bool carries_alt = false;
    bool is_disputed = false;
    site->lacks_alt = site->has_depth = true;
    site->last = SPOOR_FARTHEST_POSITION;
    for (size_t index = 0; index < self->num_cohorts; index++) {
        const spoor_record *record = &self->cohorts[index].record;
        const spoor_site *own = &record->site;
        if (!spoor_record_covers(record, site->position)) {
            is_shared = false;
            continue;
        }
        site->lacks_alt &= own->lacks_alt;
        site->last = SPOOR_MIN(site->last, own->last);
        site->fate = site->fate == SPOOR_USED ? own->fate : site->fate;
        carries_alt |= record->carries_alt;
        if (own->position == site->position) {
            add_evidence(own, site);
        }
        /* A mean depth over only some of the files would be on another scale. */
        site->has_depth &= own->has_depth;
        site->depth += own->depth / (float) self->num_cohorts;
        if (own->fate == SPOOR_USED && spells_bases(own, site->position)) {
            site->morgans = site->bases[0] == '\0' ? own->morgans : site->morgans;
            agrees &= add_bases(own, site);
        }
        const char base = spoor_upper(own->ancestral);
        if (own->position == site->position && spoor_is_state(base)) {
            is_disputed |= site->ancestral != '\0' && spoor_upper(site->ancestral) != base;
            site->ancestral = site->ancestral != '\0' ? site->ancestral : own->ancestral;
        }
    }
    site->ancestral = is_disputed ? '\0' : site->ancestral;
    if (site->fate == SPOOR_USED && !is_shared) {
        site->fate = carries_alt       ? SPOOR_UNSHARED
                     : site->lacks_alt ? SPOOR_INVARIANT
                                       : SPOOR_MONOMORPHIC;
    } else if (site->fate == SPOOR_USED && !agrees) {
        site->fate = SPOOR_MISMATCHED;
    }
    /* One all-sites file does not show which bases the others looked at. */
    site->thin = !is_shared;
    site->has_depth &= is_shared;
    site->depth = site->has_depth ? site->depth : 0;
    site->lacks_alt &= is_shared;
    site->last = site->lacks_alt ? site->last : site->position;
}

static bool add_calls(spoor_cohort *cohort, const spoor_site *site, spoor_batch *batch)
{
    spoor_record *record = &cohort->record;
    uint8_t kinds[SPOOR_NUM_BASES] = {SPOOR_CALL_REF};
    for (size_t kind = 0; spells_bases(&record->site, site->position) && kind < SPOOR_NUM_BASES &&
                          record->site.bases[kind] != '\0';
         kind++) {
        kinds[kind] = (uint8_t) find_base(site->bases, record->site.bases[kind]);
    }
    spoor_calls_insert(&batch->calls, cohort->first_sample, &record->calls, kinds);
    bool added = true;
    for (size_t index = 0; added && index < record->num_phase_sets; index++) {
        const spoor_phase_set set = record->phase_sets[index];
        added = spoor_batch_add_phase_set(batch, cohort->first_sample + set.sample, set.value);
    }
    return added;
}

static bool gather(join *self, spoor_site *site, spoor_batch *batch)
{
    uint32_t stride = 1;
    for (size_t index = 0; index < self->num_cohorts; index++) {
        const spoor_record *record = &self->cohorts[index].record;
        stride = SPOOR_MAX(stride, record->calls.stride);
        if (site->id.length == 0 && record->id.length > 0 && !record->site.lacks_alt &&
            strcmp(record->id.data, ".") != 0) {
            site->id =
                (spoor_span){spoor_arena_copy_text(&self->ids, record->id.data), record->id.length};
        }
    }
    bool gathered = !self->ids.failed && spoor_calls_start(&batch->calls, stride);
    for (size_t index = 0; gathered && index < self->num_cohorts; index++) {
        gathered = add_calls(&self->cohorts[index], site, batch);
    }
    return gathered;
}

/* Join the records at the next position, or turn to the next contig. */
static int advance(spoor_source *source, spoor_batch *batch, spoor_error *error)
{
    join *self = source->state;
    int64_t position = INT64_MAX;
    for (size_t index = 0; source->contig != NULL && index < self->num_cohorts; index++) {
        const spoor_cohort *cohort = &self->cohorts[index];
        position = is_on(cohort, source->contig) ? SPOOR_MIN(position, cohort->position) : position;
    }
    if (position == INT64_MAX) {
        return turn_to_next_contig(source, error);
    }
    for (size_t index = 0; index < self->num_cohorts; index++) {
        spoor_cohort *cohort = &self->cohorts[index];
        if (cohort->position == position && is_on(cohort, source->contig) &&
            spoor_cohort_take(cohort, batch, error) != SPOOR_OK) {
            return error->status;
        }
    }
    spoor_site *site = spoor_batch_start(batch);
    if (site == NULL) {
        return spoor_no_memory(error);
    }
    batch->num_joined--; /* The site stands for one of the records. */
    site->contig = spoor_span_of(source->contig);
    site->position = position;
    describe(self, site);
    return site->fate != SPOOR_USED || gather(self, site, batch)
               ? SPOOR_KERNEL(spoor_batch_add)(batch, error)
               : spoor_no_memory(error);
}

static int read_joined(spoor_source *source, spoor_batch *batch, size_t num_batches,
                       spoor_error *error)
{
    (void) num_batches;
    join *self = source->state;
    spoor_arena_free(&self->ids);
    int status = SPOOR_OK;
    for (size_t index = 0; !self->has_started && status == SPOOR_OK && index < self->num_cohorts;
         index++) {
        status = spoor_cohort_look(&self->cohorts[index], batch, error);
    }
    self->has_started = true;
    while (status == SPOOR_OK && !source->finished && batch->num_sites < SPOOR_SITES_PER_BATCH) {
        status = advance(source, batch, error);
    }
    return status;
}

static void close_joined(spoor_source *source)
{
    join *self = source->state;
    for (size_t index = 0; index < self->num_cohorts; index++) {
        spoor_cohort_free(&self->cohorts[index]);
    }
    free(self->cohorts);
    spoor_names_free(&self->contigs);
    spoor_text_free(&self->name);
    spoor_arena_free(&self->ids);
}

/* The file's name, or its path where two have one name. */
static const char *population_name(const join *self, const spoor_source *file)
{
    if (strcmp(file->settings->paths.items[file->number], "-") == 0) {
        return "stdin";
    }
    size_t num_alike = 0;
    for (size_t index = 0; index < self->num_cohorts; index++) {
        num_alike += strcmp(self->cohorts[index].source->stem, file->stem) == 0;
    }
    return num_alike > 1 ? file->stream.name : file->stem;
}

static int add_samples(spoor_source *source, spoor_cohort *cohort, spoor_error *error)
{
    const spoor_sample_list *own = &cohort->source->samples;
    const char *population = population_name(source->state, cohort->source);
    cohort->first_sample = source->samples.names.count;
    int status =
        own->nameless ? spoor_source_number_samples(source, own->names.count, error) : SPOOR_OK;
    for (size_t sample = 0; status == SPOOR_OK && sample < own->names.count; sample++) {
        if (!own->nameless) {
            status = spoor_source_add_sample(source, own->names.items[sample], error);
        }
        if (status == SPOOR_OK &&
            !spoor_sample_list_assign(&source->samples, cohort->first_sample + sample,
                                      population)) {
            status = spoor_no_memory(error);
        }
    }
    return status;
}

int spoor_join_open(spoor_source *source, spoor_file_list *list, spoor_error *error)
{
    static const spoor_input_format format = {
        .name = "joined files", .read = read_joined, .close = close_joined};
    join *self = source->state = calloc(1, sizeof(join));
    if (self == NULL || (self->cohorts = calloc(list->num_cohorts, sizeof(spoor_cohort))) == NULL) {
        return spoor_no_memory(error);
    }
    source->format = &format;
    source->length = source->settings->length;
    unsigned in_all = SPOOR_CARRIES_MAP;
    while (self->num_cohorts < list->num_cohorts) {
        const size_t number = self->num_cohorts++;
        if (spoor_cohort_open(&self->cohorts[number], list, number, source, error) != SPOOR_OK) {
            return error->status;
        }
        spoor_source *file = self->cohorts[number].source;
        if (spoor_recognise_data(file, error) != SPOOR_OK) {
            return error->status;
        }
        if (spoor_has_reads(file->data.kind)) {
            return spoor_fail(error, SPOOR_ERR_UNSUITED,
                              "%s has %s, and only calls can be joined; call the populations "
                              "together%s",
                              file->stream.name, spoor_data_kinds[file->data.kind].name,
                              file->data.kind == SPOOR_LIKELIHOODS ? ", or see --data" : "");
        }
        in_all &= file->traits;
        source->traits |= file->traits & SPOOR_PLACED_BY_MAP;
        spoor_text_printf(&self->name, "%s%s", number > 0 ? " with " : "", file->stream.name);
    }
    source->traits |= in_all;
    source->samples.by_file = true;
    source->stream.name = spoor_text_string(&self->name);
    int status = SPOOR_OK;
    for (size_t index = 0; status == SPOOR_OK && index < self->num_cohorts; index++) {
        status = add_samples(source, &self->cohorts[index], error);
    }
    return status;
}
