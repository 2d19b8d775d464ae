#include "infer/series/data.h"

#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"
#include "ingest/single_alleles.h"

enum {
    ENOUGH_SITES = 40000, /* To tell which samples lack heterozygotes. */
    LONGEST_SPAN = 10000000
};

#define UNLISTED SIZE_MAX

const spoor_column spoor_series_columns[] = {
    {"chrom", SPOOR_TEXT, "Contig"},
    {"pos", SPOOR_INTEGER, "The SNP"},
    {"id", SPOOR_TEXT, "Its name"},
    {"allele", SPOOR_TEXT, "The allele that s describes: the derived one if known, or else ALT"},
    {"freq", SPOOR_REAL, "Its frequency over all dates", 4},
    {"called", SPOOR_REAL, "The alleles sampled; of pools, the effective number", 5},
    {"log_lr", SPOOR_REAL, "Natural log of the likelihood ratio against s = 0", 6},
    {"p_value", SPOOR_REAL, "Of s = 0, from twice that as chi-squared", 5},
    {"s", SPOOR_REAL, "Advantage of the allele's homozygote; with --ploidy 1, of the allele", 4},
    {"s_low", SPOOR_REAL, "Lower end of its interval", 4},
    {"s_high", SPOOR_REAL, "Upper end", 4},
    {"status", SPOOR_TEXT,
     "ok; at_bound, if the likelihood still rises at --max-s; or one_date, if there is no "
     "estimate"},
    {0},
};

typedef struct {
    int64_t position;
    size_t offset;
} watched_site;

typedef struct {
    const spoor_series_request *request;
    const spoor_log *log;
    spoor_series_data *data;
    spoor_table *table;
    size_t *date_rows;                    /* By sample. */
    spoor_heterozygosity *heterozygosity; /* Likewise. */
    size_t num_sites_seen;
    uint32_t *sample_of; /* Of the latest contig. */
    size_t num_members;
    spoor_reader *reader;
    watched_site *watched; /* Of the contig that is being read. */
    size_t num_watched, watched_capacity;
} series_reader;

/* The table's name for a column, if it calls them pool1, pool2 and so on; else NULL. */
static const char *name_of_pool(const spoor_names *listed, size_t column, size_t num_pools)
{
    const char *name = NULL;
    for (size_t row = 0; row < listed->count; row++) {
        const int64_t number = spoor_pool_number(listed->items[row]);
        if (number < 1 || number > (int64_t) num_pools) {
            return NULL;
        }
        name = number == (int64_t) column + 1 ? listed->items[row] : name;
    }
    return name;
}

/* The columns of a sync file or of ms output have no names. They are the table's rows in order,
 * unless it calls them by number. */
static int find_date(const series_reader *self, const spoor_panel *panel, size_t member,
                     size_t *row_out, spoor_error *error)
{
    const spoor_dates *dates = self->data->dates;
    const spoor_sample_list *all = spoor_reader_samples(self->reader);
    if (member < panel->individuals.count) {
        const char *name = panel->individuals.items[member];
        *row_out = UNLISTED;
        return self->request->counts_from_present && dates->counts_back &&
                       spoor_names_find(&dates->samples, name) < 0
                   ? SPOOR_OK
                   : spoor_dates_find(dates, name, row_out, error);
    }
    if (panel->samples == NULL && panel->name != NULL) {
        return spoor_fail(error, SPOOR_ERR_UNSUITED,
                          "the input's samples have no names, so series cannot take --pops");
    }
    const size_t column = panel->samples != NULL ? panel->samples[member] : member;
    if (!all->nameless || spoor_names_find(&dates->samples, all->names.items[0]) >= 0) {
        return spoor_dates_find(dates, all->names.items[column], row_out, error);
    }
    const char *pool = name_of_pool(&dates->samples, column, all->names.count);
    if (pool != NULL) {
        return spoor_dates_find(dates, pool, row_out, error);
    }
    return all->names.count == dates->samples.count
               ? spoor_dates_find(dates, dates->samples.items[column], row_out, error)
               : spoor_fail(error, SPOOR_ERR_DATA,
                            "the input's %zu samples have no names, so %s must have a date for "
                            "each, in order, and it has %zu",
                            all->names.count, dates->path, dates->samples.count);
}

static int add_sample(const series_reader *self, const spoor_panel *panel, size_t member,
                      uint32_t *sample_out, spoor_error *error)
{
    spoor_series_data *data = self->data;
    size_t row = 0;
    if (find_date(self, panel, member, &row, error)) {
        return error->status;
    }
    const int64_t sample =
        spoor_names_add(&data->names, row == UNLISTED ? "" : data->dates->samples.items[row]);
    if (sample < 0) {
        return spoor_no_memory(error);
    }
    self->date_rows[sample] = row;
    if (data->kind.kind == SPOOR_POOLED_READS) {
        data->pool_sizes[sample] =
            spoor_reader_samples(self->reader)->pool_sizes[panel->samples[member]];
    }
    *sample_out = (uint32_t) sample;
    return SPOOR_OK;
}

static int match_samples(series_reader *self, const spoor_contig *contig, spoor_error *error)
{
    spoor_series_data *data = self->data;
    size_t count = 0;
    for (size_t panel = 0; panel < data->num_panels; panel++) {
        count += spoor_panel_members(&contig->panels[panel]);
    }
    spoor_arena scratch = {0};
    uint32_t *sample_of = SPOOR_NEW(&scratch, uint32_t, count);
    if (sample_of == NULL) {
        return spoor_no_memory(error);
    }
    int status = SPOOR_OK;
    for (size_t index = 0, next = 0; index < data->num_panels; index++) {
        const spoor_panel *panel = &contig->panels[index];
        for (size_t member = 0; status == SPOOR_OK && member < spoor_panel_members(panel);
             member++) {
            status = add_sample(self, panel, member, &sample_of[next++], error);
        }
    }
    if (self->sample_of == NULL || count != self->num_members ||
        memcmp(sample_of, self->sample_of, count * sizeof(uint32_t)) != 0) {
        self->sample_of = sample_of;
        self->num_members = count;
        spoor_arena_adopt(&data->arena, &scratch);
    }
    spoor_arena_free(&scratch);
    return status;
}

/* Cells go straight to their spool, as a contig's would not fit in memory. */
static int watch(void *context, const spoor_contig *contig, const void *cells, spoor_error *error)
{
    series_reader *self = context;
    self->num_watched = contig->num_sites == 1 ? 0 : self->num_watched;
    if (!SPOOR_RESERVE(self->watched, self->watched_capacity, self->num_watched + 1)) {
        return spoor_no_memory(error);
    }
    self->watched[self->num_watched++] = (watched_site){
        contig->position[contig->num_sites - 1],
        spoor_spool_add(&self->data->cells, cells, spoor_cells_bytes(&contig->data))};
    return SPOOR_OK;
}

static int compare_watched(const void *first, const void *second)
{
    const watched_site *one = first, *other = second;
    return SPOOR_COMPARE(one->position, other->position);
}

static const size_t *place_cells(const series_reader *self, const spoor_contig *contig)
{
    size_t *offsets = SPOOR_NEW(&self->data->arena, size_t, contig->num_sites);
    qsort(self->watched, self->num_watched, sizeof(watched_site), compare_watched);
    const watched_site *watched = self->watched;
    for (size_t site = 0; offsets != NULL && site < contig->num_sites; site++) {
        while (watched->position < contig->position[site]) {
            watched++;
        }
        offsets[site] = watched->offset;
    }
    return offsets;
}

static bool add_snp(spoor_series_snps *snps, spoor_series_snp snp)
{
    const bool added = SPOOR_RESERVE(snps->items, snps->capacity, snps->count + 1);
    if (added) {
        snps->items[snps->count++] = snp;
    }
    return added;
}

static bool add_row(spoor_table *table, const spoor_contig *contig, const char *chrom, size_t site)
{
    spoor_series_row *row = (spoor_series_row *) spoor_table_add_rows(table, 1);
    if (row != NULL) {
        const char *id = spoor_site_id(contig, site);
        const char letter[2] = {
            (char) (contig->alleles != NULL ? contig->alleles[site].derived : 0)};
        row->chrom = chrom;
        row->pos = contig->position[site];
        row->id = strcmp(id, ".") == 0 ? NULL : spoor_table_intern(table, id);
        row->allele = letter[0] == 0 ? NULL : spoor_table_intern(table, letter);
    }
    return row != NULL;
}

static spoor_count count_in_series(const spoor_series_data *data, const spoor_contig *contig,
                                   size_t site)
{
    spoor_count count = {0};
    for (size_t panel = 0; panel < data->num_panels; panel++) {
        count.called += contig->panels[panel].counts[site].called;
        count.derived += contig->panels[panel].counts[site].derived;
    }
    return count;
}

static int add_snps(series_reader *self, const spoor_contig *contig, spoor_error *error)
{
    spoor_series_data *data = self->data;
    const char *chrom = spoor_table_intern(self->table, contig->name);
    spoor_arena arena = {0};
    bool *is_kept = SPOOR_NEW(&arena, bool, contig->num_sites);
    bool *is_named = SPOOR_NEW(&arena, bool, contig->num_sites);
    bool added = chrom != NULL && !arena.failed;
    for (size_t site = 0; added && site < contig->num_sites; site++) {
        const spoor_count count = count_in_series(data, contig, site);
        is_kept[site] =
            self->request->counts_from_present ? count.called > 0 : spoor_segregates(count);
    }
    added = added && spoor_named_snps_mark(&data->named, contig, is_kept, is_named);
    for (size_t site = 0; added && site < contig->num_sites; site++) {
        if (!is_kept[site]) {
            continue;
        }
        const spoor_count count = count_in_series(data, contig, site);
        const spoor_series_snp snp = {(uint32_t) data->store.count, (uint32_t) site};
        const double minor = SPOOR_MIN(count.derived, count.called - count.derived);
        added = add_snp(&data->varying, snp);
        if (minor >= self->request->least_frequency * count.called &&
            (data->named.count > 0 ? is_named[site] : spoor_site_is_in_focus(contig, site))) {
            added =
                added && add_snp(&data->tested, snp) && add_row(self->table, contig, chrom, site);
        }
    }
    spoor_arena_free(&arena);
    return added ? SPOOR_OK : spoor_no_memory(error);
}

static int add_contig(series_reader *self, spoor_contig *contig, spoor_error *error)
{
    spoor_series_data *data = self->data;
    if (contig->data.kind == SPOOR_ALLELE_COUNTS) {
        return spoor_fail(error, SPOOR_ERR_UNSUITED,
                          "series needs samples to date, and the input has only allele counts");
    }
    if (!SPOOR_RESERVE(data->layouts, data->layout_capacity, data->store.count + 1)) {
        return spoor_no_memory(error);
    }
    if (match_samples(self, contig, error) || add_snps(self, contig, error)) {
        return error->status;
    }
    const bool has_reads = spoor_has_reads(data->kind.kind);
    const uint32_t *sample_of = self->sample_of;
    data->layouts[data->store.count] =
        (spoor_series_layout){sample_of, has_reads ? place_cells(self, contig) : NULL};
    if (data->arena.failed) {
        return spoor_no_memory(error);
    }
    size_t seen = 0;
    for (size_t index = 0;
         !has_reads && index < data->num_panels && self->num_sites_seen < ENOUGH_SITES; index++) {
        seen = spoor_heterozygosity_add(contig, &contig->panels[index], sample_of,
                                        self->heterozygosity);
        sample_of += contig->panels[index].num_individuals;
    }
    self->num_sites_seen += contig->sex_linked ? 0 : seen;
    contig->trees = NULL;
    contig->focus = NULL;
    return spoor_contig_store_copy(&data->store, contig, error);
}

static int open_reader(series_reader *self, const spoor_input_settings *input, bool reads_all,
                       spoor_error *error)
{
    spoor_series_data *data = self->data;
    if (spoor_reader_open(input, self->log, &self->reader, error) ||
        (reads_all && input->regions.count > 0 && spoor_reader_widen(self->reader, true, error))) {
        return error->status;
    }
    data->kind = spoor_reader_data(self->reader);
    data->num_sources = input->versus.count;
    data->num_panels = spoor_reader_num_panels(self->reader) - data->num_sources;
    spoor_reader_watch(self->reader, (spoor_cell_watcher){watch, self});
    return spoor_has_reads(data->kind.kind) ? spoor_spool_open(&data->cells, NULL, error)
                                            : SPOOR_OK;
}

static int read_contigs(series_reader *self, bool reads_all, spoor_error *error)
{
    spoor_series_data *data = self->data;
    spoor_input_settings input = self->request->input;
    input.versus = self->request->sources;
    input.takes_reads = input.by_snp = true;
    int status = open_reader(self, &input, reads_all, error);
    const bool has_reads = spoor_has_reads(data->kind.kind);
    for (bool found = true; status == SPOOR_OK && found;) {
        spoor_contig contig = {0};
        status = spoor_reader_next(self->reader, SPOOR_LABELS | (has_reads ? 0 : SPOOR_HAPLOTYPES),
                                   &contig, &found, error);
        status =
            status || !found || contig.num_sites == 0 ? status : add_contig(self, &contig, error);
        spoor_contig_free(&contig);
    }
    status = status ? status : spoor_log_account(self->log, self->reader, error);
    spoor_reader_close(self->reader);
    free(self->watched);
    status = status || data->cells.size == 0 ? status : spoor_spool_map(&data->cells, error);
    return status ? status : spoor_contig_store_seal(&data->store, error);
}

static int check_found(const series_reader *self, spoor_error *error)
{
    const spoor_named_snps *named = &self->data->named;
    if (self->request->counts_from_present && named->count > 0 && self->data->varying.count > 0) {
        return SPOOR_OK;
    }
    for (size_t index = 0; index < self->request->sites.count; index++) {
        if (!spoor_named_snp_was_found(named, &named->items[index])) {
            return spoor_fail(error, SPOOR_ERR_DATA,
                              "--site %s is not among the SNPs that vary in the dated samples%s",
                              self->request->sites.items[index],
                              self->request->input.regions.count > 0 ? " within --region" : "");
        }
    }
    return self->data->tested.count > 0
               ? SPOOR_OK
               : spoor_fail(error, SPOOR_ERR_DATA, "no SNP %s",
                            self->data->varying.count == 0 ? "varies among the dated samples"
                                                           : "passes --min-maf and --region");
}

static spoor_date_row date_of(const series_reader *self, size_t sample)
{
    const size_t row = self->date_rows[sample];
    return row == UNLISTED ? (spoor_date_row){0} : self->data->dates->rows[row];
}

static int time_samples(const series_reader *self, spoor_error *error)
{
    spoor_series_data *data = self->data;
    const spoor_dates *dates = data->dates;
    const size_t count = data->names.count;
    double last = -INFINITY, span = 0;
    size_t listed = 0;
    data->first_date = INFINITY;
    for (size_t sample = 0; sample < count; sample++) {
        data->first_date = fmin(data->first_date, date_of(self, sample).date);
        last = fmax(last, date_of(self, sample).date);
        listed += self->date_rows[sample] != UNLISTED;
    }
    for (size_t sample = 0; sample < count; sample++) {
        const spoor_date_row row = date_of(self, sample);
        const double time = self->request->counts_from_present
                                ? fmax((dates->counts_back ? 0 : last) - row.date, 0)
                                : row.date - data->first_date;
        data->samples[sample] = (spoor_timed_sample){time / data->generation, row.replicate};
        span = fmax(span, data->samples[sample].time);
    }
    data->num_single = spoor_find_single_alleles(self->heterozygosity, count, data->is_single);
    if (listed == 0) {
        return spoor_fail(error, SPOOR_ERR_DATA, "%s names none of the input's samples",
                          dates->path);
    }
    if (listed < dates->samples.count && data->num_sources == 0) {
        spoor_log_note(self->log, "%s: %zu of its %zu samples are not among those in use",
                       dates->path, dates->samples.count - listed, dates->samples.count);
    }
    if (span == 0) {
        return spoor_fail(error, SPOOR_ERR_DATA, "%s gives all samples the same date", dates->path);
    }
    return span >= 0.5 && span <= LONGEST_SPAN
               ? SPOOR_OK
               : spoor_fail(error, SPOOR_ERR_DATA,
                            "the samples span %.3g generations, where 0.5 to %d are allowed; check "
                            "%s and --generation-time",
                            span, LONGEST_SPAN, dates->path);
}

int spoor_series_read(const spoor_series_request *request, bool reads_all, const spoor_log *log,
                      spoor_table *table, spoor_series_data *data_out, spoor_error *error)
{
    spoor_series_data *data = data_out;
    *data = (spoor_series_data){request->dates.content};
    data->is_cut = !reads_all && request->input.regions.count > 0;
    const size_t most = data->dates->samples.count + 1;
    data->samples = SPOOR_NEW(&data->arena, spoor_timed_sample, most);
    data->is_single = SPOOR_NEW(&data->arena, bool, most);
    data->pool_sizes = SPOOR_NEW(&data->arena, double, most);
    series_reader self = {request,
                          log,
                          data,
                          table,
                          SPOOR_NEW(&data->arena, size_t, most),
                          SPOOR_NEW(&data->arena, spoor_heterozygosity, most)};
    if (data->arena.failed ||
        !spoor_named_snps_list(&data->named, request->sites, request->listed)) {
        return spoor_no_memory(error);
    }
    const bool failed =
        spoor_dates_generation(data->dates, request->generation_time, &data->generation, error) ||
        read_contigs(&self, reads_all, error) || check_found(&self, error) ||
        time_samples(&self, error);
    return failed ? error->status : SPOOR_OK;
}

void spoor_series_data_free(spoor_series_data *data)
{
    spoor_contig_store_free(&data->store);
    spoor_spool_close(&data->cells);
    free(data->layouts);
    spoor_named_snps_free(&data->named);
    spoor_names_free(&data->names);
    free(data->varying.items);
    free(data->tested.items);
    spoor_arena_free(&data->arena);
}
