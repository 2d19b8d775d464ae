#include "ingest/phase_file.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"
#include "base/order.h"
#include "base/parallel.h"
#include "io/vcf_genotypes.h"
#include "model/biology.h"
#include "phase/phase.h"

/* A heterozygote whose phase is given. The key of its set is 0 if it names none. */
typedef struct {
    uint64_t key;
    uint32_t column;
} given_phase;

typedef struct {
    given_phase *items;
    size_t count, capacity;
    bool has_unphased;
} given_phases;

typedef struct {
    const spoor_phase_request *request;
    spoor_vcf_genotypes file;
    spoor_names contigs;
    size_t num_unmapped;
    /* The contig at hand. */
    const spoor_map *map;
    int64_t position;
    spoor_diploids diploids;
    given_phases *given; /* By individual. */
    spoor_phase_account latest;
    size_t latest_words; /* Its alleles, which follow those of `firsts`. */
    /* Of all contigs so far, each from a new block: the alleles of the first haplotypes. */
    uint64_t *firsts;
    size_t num_words, word_capacity;
    spoor_phase_account account;
} phasing;

/* Where no call differs from another, nothing is to be phased or learnt. */
static size_t columns_of_record(const spoor_vcf_genotypes *file)
{
    int32_t seen = SPOOR_UNCALLED_ALLELE;
    for (const spoor_diploid_call *call = file->calls; call < file->calls + file->num_samples;
         call++) {
        seen = seen == SPOOR_UNCALLED_ALLELE ? call->alleles[0] : seen;
        if (call->alleles[0] != SPOOR_UNCALLED_ALLELE &&
            (call->alleles[0] != seen || call->alleles[1] != seen)) {
            return (size_t) file->num_alleles - 1;
        }
    }
    return 0;
}

/* Two ALTs of one call lie on different haplotypes, so they are a set even if it is unphased. */
static bool link_call(given_phases *given, const spoor_diploid_call *call, size_t first)
{
    const int32_t low = SPOOR_MIN(call->alleles[0], call->alleles[1]);
    const int32_t high = SPOOR_MAX(call->alleles[0], call->alleles[1]);
    given->has_unphased |= !call->is_phased;
    if (!call->is_phased && low == 0) {
        return true;
    }
    if (!SPOOR_RESERVE(given->items, given->capacity, given->count + 2)) {
        return false;
    }
    const uint64_t key = call->is_phased ? (uint64_t) (call->set + 1) : (uint64_t) 1 << 63 | first;
    if (low > 0) {
        given->items[given->count++] = (given_phase){key, (uint32_t) first + (uint32_t) low - 1};
    }
    given->items[given->count++] = (given_phase){key, (uint32_t) first + (uint32_t) high - 1};
    return true;
}

static bool add_record(phasing *self)
{
    spoor_diploids *diploids = &self->diploids;
    const size_t first = diploids->num_columns, count = columns_of_record(&self->file);
    bool added = spoor_diploids_extend(diploids, count);
    for (size_t column = first; added && column < first + count; column++) {
        diploids->morgans[column] = spoor_map_morgans(self->map, (double) self->position);
        uint64_t *alleles = spoor_block_alleles(diploids, column / 64);
        uint64_t *missing = spoor_block_missing(diploids, column / 64);
        for (size_t sample = 0; sample < diploids->num_individuals; sample++) {
            const int32_t *own = self->file.calls[sample].alleles;
            alleles[2 * sample] |= (uint64_t) (own[0] == (int32_t) (column - first + 1))
                                   << column % 64;
            alleles[2 * sample + 1] |= (uint64_t) (own[1] == (int32_t) (column - first + 1))
                                       << column % 64;
            missing[sample] |= (uint64_t) (own[0] == SPOOR_UNCALLED_ALLELE) << column % 64;
        }
    }
    for (size_t sample = 0; added && count > 0 && sample < diploids->num_individuals; sample++) {
        const spoor_diploid_call *call = &self->file.calls[sample];
        added =
            call->alleles[0] == call->alleles[1] || link_call(&self->given[sample], call, first);
    }
    return added;
}

/* Number the sets in the order of their keys. Check the arena. */
static spoor_phase_links number_sets(const given_phases *given, spoor_arena *arena)
{
    bool is_whole = !given->has_unphased;
    for (size_t index = 1; index < given->count; index++) {
        is_whole &= given->items[index].key == given->items[0].key;
    }
    if (is_whole) {
        return (spoor_phase_links){.is_whole = true};
    }
    spoor_phase_links links = {SPOOR_NEW(arena, spoor_phase_link, given->count), given->count};
    spoor_keyed_row *order = calloc(2 * given->count + 1, sizeof(*order));
    arena->failed |= order == NULL;
    if (order != NULL && !arena->failed) {
        for (size_t index = 0; index < given->count; index++) {
            order[index] = (spoor_keyed_row){given->items[index].key, (int32_t) index};
        }
        spoor_order_rows(order, order + given->count, given->count);
        for (uint32_t place = 0, set = 0; place < given->count; place++) {
            set += place > 0 && order[place].key != order[place - 1].key;
            links.items[order[place].row] =
                (spoor_phase_link){given->items[order[place].row].column, set};
        }
    }
    free(order);
    return links;
}

static void forget_given(phasing *self)
{
    for (size_t sample = 0; self->given != NULL && sample < self->file.num_samples; sample++) {
        free(self->given[sample].items);
        self->given[sample] = (given_phases){0};
    }
}

static int phase_contig(void *context, spoor_error *error)
{
    phasing *self = context;
    spoor_diploids *diploids = &self->diploids;
    const size_t count = diploids->num_individuals, words = spoor_diploids_blocks(diploids) * count;
    spoor_arena arena = {0};
    spoor_phase_links *links = SPOOR_NEW(&arena, spoor_phase_links, count);
    for (size_t sample = 0; links != NULL && sample < count; sample++) {
        links[sample] = number_sets(&self->given[sample], &arena);
    }
    forget_given(self);
    diploids->links = links;
    const int status =
        arena.failed || !SPOOR_RESERVE(self->firsts, self->word_capacity, self->num_words + words)
            ? spoor_no_memory(error)
            : spoor_phase(diploids, self->request->seed, self->request->log, &self->latest, error);
    for (size_t word = 0; status == SPOOR_OK && word < words; word++) {
        self->firsts[self->num_words + self->latest_words++] = diploids->alleles[2 * word];
    }
    spoor_arena_free(&arena);
    return status;
}

static void carry_contig(void *context, spoor_parcel *parcel)
{
    phasing *self = context;
    spoor_parcel_carry(parcel, &self->latest, sizeof(self->latest));
    spoor_parcel_carry(parcel, &self->latest_words, sizeof(self->latest_words));
    parcel->bytes.failed |=
        !SPOOR_RESERVE(self->firsts, self->word_capacity, self->num_words + self->latest_words + 1);
    if (!parcel->bytes.failed) {
        spoor_parcel_carry(parcel, self->firsts + self->num_words,
                           self->latest_words * sizeof(uint64_t));
    }
}

static int finish_contig(phasing *self, spoor_error *error)
{
    if (self->contigs.count == 0) {
        return SPOOR_OK;
    }
    self->latest = (spoor_phase_account){0};
    self->latest_words = 0;
    const int status =
        spoor_step_run(self->request->steps, (spoor_step_id){0, self->contigs.count - 1},
                       phase_contig, carry_contig, self, error);
    self->account.heterozygotes += self->latest.heterozygotes;
    self->account.unsteady += self->latest.unsteady;
    self->num_words += spoor_steps_are_partial(self->request->steps) ? 0 : self->latest_words;
    self->diploids.num_columns = 0;
    forget_given(self);
    return status;
}

static bool needs_calls(const phasing *self)
{
    const spoor_steps *steps = self->request->steps;
    return steps == NULL || (steps->role != SPOOR_STEPS_MERGE &&
                             spoor_steps_include(steps, self->contigs.count - 1, 1));
}

static int start_contig(phasing *self, spoor_error *error)
{
    static const spoor_map even = {.rate = SPOOR_USUAL_RATE};
    const spoor_vcf_genotypes *file = &self->file;
    const size_t before = self->contigs.count;
    if (spoor_names_add(&self->contigs, file->contig) < 0) {
        return spoor_no_memory(error);
    }
    if (self->contigs.count == before) {
        return spoor_fail(error, SPOOR_ERR_DATA,
                          "%s: the records of contig %s are not together; sort the file",
                          file->path, file->contig);
    }
    const spoor_map_set *maps = self->request->maps;
    self->map = spoor_map_set_find(maps, file->contig);
    if (self->map == NULL || spoor_map_mean_rate(self->map) == 0) {
        self->map = &even;
        self->num_unmapped++;
    }
    self->position = 0;
    return SPOOR_OK;
}

static bool starts_contig(const phasing *self, size_t num_started)
{
    return num_started == 0 || strcmp(self->contigs.items[num_started - 1], self->file.contig) != 0;
}

static int phase_contigs(phasing *self, spoor_error *error)
{
    const spoor_vcf_genotypes *file = &self->file;
    int status = SPOOR_OK;
    while (spoor_vcf_genotypes_next(&self->file, &status, error)) {
        if (starts_contig(self, self->contigs.count) &&
            (finish_contig(self, error) || start_contig(self, error))) {
            return error->status;
        }
        if (file->position < self->position) {
            return spoor_fail(error, SPOOR_ERR_DATA,
                              "%s: %s:%" PRId64 " comes after position %" PRId64 "; sort the file",
                              file->path, file->contig, file->position, self->position);
        }
        self->position = file->position;
        status = !needs_calls(self) || add_record(self) ? spoor_check_cancelled(error)
                                                        : spoor_no_memory(error);
    }
    if (status == SPOOR_OK && self->request->maps->contigs.count > 0 && self->num_unmapped > 0) {
        if (self->num_unmapped == self->contigs.count) {
            return spoor_fail(error, SPOOR_ERR_DATA,
                              "the map has none of the contigs of %s, such as %s", file->path,
                              self->contigs.items[0]);
        }
        spoor_log_note(self->request->log,
                       "contigs without a map, whose rate is taken to be even: %zu",
                       self->num_unmapped);
    }
    return status ? status : finish_contig(self, error);
}

static int write_records(phasing *self, spoor_output *output, spoor_error *error)
{
    spoor_vcf_genotypes *file = &self->file;
    int status = spoor_vcf_genotypes_start_writing(file, self->request->command, output, error);
    size_t first = 0, num_started = 0;
    while (output->failure == 0 && spoor_vcf_genotypes_next(file, &status, error)) {
        if (num_started < self->contigs.count && starts_contig(self, num_started)) {
            num_started++;
            first = 64 * spoor_words_for(first);
        }
        const size_t count = columns_of_record(file);
        if (spoor_words_for(first + count) * file->num_samples > self->num_words) {
            return spoor_fail(error, SPOOR_ERR_IO, "%s changed while it was read", file->path);
        }
        for (size_t sample = 0; count > 0 && sample < file->num_samples; sample++) {
            int32_t *alleles = file->calls[sample].alleles;
            if (alleles[0] != alleles[1]) {
                const int32_t low = SPOOR_MIN(alleles[0], alleles[1]),
                              high = SPOOR_MAX(alleles[0], alleles[1]);
                const size_t column = first + (size_t) high - 1;
                const bool high_is_first =
                    self->firsts[column / 64 * file->num_samples + sample] >> column % 64 & 1;
                alleles[!high_is_first] = high;
                alleles[high_is_first] = low;
            }
        }
        first += count;
        status = spoor_check_cancelled(error);
        status = status ? status : spoor_vcf_genotypes_write(file, output, error);
    }
    return status;
}

int spoor_phase_file(const spoor_phase_request *request, spoor_error *error)
{
    phasing self = {request};
    spoor_output output = {0};
    const bool writes = !spoor_steps_are_partial(request->steps);
    int status = spoor_vcf_genotypes_open(&self.file, request->input, error);
    const size_t count = self.diploids.num_individuals = self.file.num_samples;
    self.given = calloc(count + 1, sizeof(*self.given));
    status = status               ? status
             : self.given == NULL ? spoor_no_memory(error)
             : !writes            ? SPOOR_OK
                                  : spoor_output_open(&output, request->output, error);
    status = status ? status : phase_contigs(&self, error);
    spoor_diploids_free(&self.diploids);
    status = status || !writes ? status : write_records(&self, &output, error);
    status = spoor_output_close(&output, status, error);
    if (status == SPOOR_OK && writes) {
        spoor_phase_account_tell(&self.account, request->log);
    }
    forget_given(&self);
    free(self.given);
    free(self.firsts);
    spoor_names_free(&self.contigs);
    spoor_vcf_genotypes_close(&self.file);
    return status;
}
