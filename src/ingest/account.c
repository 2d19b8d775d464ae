#include "ingest/account.h"

#include <inttypes.h>
#include <math.h>

static const char *const fate_names[SPOOR_NUM_FATES] = {
    [SPOOR_USED] = "used",
    [SPOOR_UNPLACED] = "without a position",
    [SPOOR_OUTSIDE_REGION] = "outside the region",
    [SPOOR_MASKED] = "masked",
    [SPOOR_FILTERED] = "failed FILTER",
    [SPOOR_NOT_SNP] = "not a SNP",
    [SPOOR_UNCALLED] = "without calls",
    [SPOOR_INVARIANT] = "invariant",
    [SPOOR_MONOMORPHIC] = "monomorphic",
    [SPOOR_REPEATED] = "at a repeated position",
    [SPOOR_UNCALLABLE] = "where a population lacks calls",
    [SPOOR_POORLY_CALLED] = "in a poorly called stretch",
    [SPOOR_UNSHARED] = "absent from another file",
    [SPOOR_MISMATCHED] = "with other alleles in another file",
    [SPOOR_JOINED] = "joined to another record",
};

/* Of the SNPs of joined files. Diversity is too low by about the share that is lost. */
#define MOST_LOST_SHARE 0.05

uint64_t spoor_account_total(const spoor_contig_builder *builder)
{
    uint64_t count = 0;
    for (int fate = 0; fate < SPOOR_NUM_FATES; fate++) {
        count += builder->fates[fate];
    }
    return count;
}

int spoor_account_table(const spoor_contig_builder *builder, spoor_table **table_out,
                        spoor_error *error)
{
    static const spoor_column columns[] = {{"fate", SPOOR_TEXT}, {"records", SPOOR_INTEGER}, {0}};
    spoor_table *table = spoor_table_create(columns);
    spoor_cell *cells = table == NULL ? NULL : spoor_table_add_rows(table, 1 + SPOOR_NUM_FATES);
    if (cells == NULL) {
        spoor_table_free(table);
        return spoor_no_memory(error);
    }
    cells++->text = "read";
    cells++->integer = (int64_t) spoor_account_total(builder);
    for (int fate = 0; fate < SPOOR_NUM_FATES; fate++) {
        cells++->text = fate_names[fate];
        cells++->integer = (int64_t) builder->fates[fate];
    }
    *table_out = table;
    return SPOOR_OK;
}

int spoor_account_check_names(const spoor_contig_builder *builder, const spoor_names *contigs,
                              spoor_error *error)
{
    const int status = spoor_scope_check(&builder->scope, contigs, error);
    return status != SPOOR_OK
               ? status
               : spoor_contig_matcher_check(&builder->polarity.genome_use, contigs, error);
}

static int check_all_names(const spoor_contig_builder *builder, const spoor_names *contigs,
                           spoor_error *error)
{
    const int status = spoor_contig_matcher_check(&builder->scope.regions_use, contigs, error);
    return status != SPOOR_OK ? status : spoor_account_check_names(builder, contigs, error);
}

/* A file of one chromosome often has a header that lists them all, and so fits the map or the
 * ancestor of any other. */
static int check_served(const spoor_contig_builder *builder, spoor_error *error)
{
    const spoor_scope *scope = &builder->scope;
    const int status =
        spoor_contig_matcher_check(&builder->polarity.genome_use, &builder->contigs, error);
    return status != SPOOR_OK || !isnan(scope->settings->recombination_rate)
               ? status
               : spoor_contig_matcher_check(&scope->maps_use, &builder->contigs, error);
}

static int fail_empty(const spoor_contig_builder *builder, const spoor_source *last,
                      spoor_error *error)
{
    const spoor_input_settings *settings = last->settings;
    const spoor_data_kind kind = last->data.kind;
    spoor_text reasons = {0};
    for (int fate = 0; fate < SPOOR_NUM_FATES; fate++) {
        if (builder->fates[fate] > 0) {
            spoor_text_printf(&reasons, ", %" PRIu64 " %s", builder->fates[fate],
                              fate == SPOOR_OUTSIDE_REGION && settings->regions.count == 0
                                  ? "with a POS of 0, as in Stacks's haplotypes of whole loci "
                                    "(give its file of SNPs)"
                                  : fate_names[fate]);
        }
    }
    if (builder->fields != 0) {
        spoor_text_add(&reasons,
                       kind == SPOOR_POOLED_READS  ? "; pools need read counts (AD) in FORMAT"
                       : kind == SPOOR_LIKELIHOODS ? "; likelihoods need PL, GL or AD in FORMAT"
                       : builder->fields & (SPOOR_HAS_READS | SPOOR_HAS_LIKELIHOODS)
                           ? "; FORMAT has no GT, so give --data likelihoods or --pool-size"
                       : builder->fields & SPOOR_HAS_GT
                           ? ""
                           : "; FORMAT has posteriors or dosages (GP or DS) and no GT, so call "
                             "genotypes first");
    }
    spoor_fail(error, SPOOR_ERR_DATA, "%s%s: no SNP to use%s: %" PRIu64 " records read%s",
               settings->paths.items[0], settings->paths.count > 1 ? " ..." : "",
               settings->regions.count > 0 ? " in the region" : "", spoor_account_total(builder),
               spoor_text_string(&reasons));
    spoor_text_free(&reasons);
    return SPOOR_ERR_DATA;
}

/* Where all files list every site, a base that one lacks is not callable, so biases nothing. */
static int check_join(const spoor_contig_builder *builder, const spoor_source *source,
                      spoor_error *error)
{
    const uint64_t *fates = builder->fates;
    const uint64_t unshared = builder->callable_bases.lists_all_sites ? 0 : fates[SPOOR_UNSHARED];
    const uint64_t mismatched = fates[SPOOR_MISMATCHED];
    const uint64_t lost = unshared + mismatched;
    const uint64_t total = lost + fates[SPOOR_USED];
    if ((double) lost <= MOST_LOST_SHARE * (double) total) {
        if (lost > 0) {
            spoor_log_note(source->log,
                           "%" PRIu64 " of %" PRIu64 " SNPs are not in every file with the same "
                           "alleles, so are left out; diversity is a little too low",
                           lost, total);
        }
        return SPOOR_OK;
    }
    if (mismatched > unshared) {
        return spoor_fail(error, SPOOR_ERR_DATA,
                          "at %" PRIu64 " of %" PRIu64 " SNPs the files disagree on REF, and not "
                          "by a swap with ALT; put them on one build and strand",
                          mismatched, total);
    }
    return spoor_fail(error, SPOOR_ERR_DATA,
                      "%" PRIu64 " of %" PRIu64
                      " SNPs are absent from one of the files, so unknown "
                      "there, and dropping them would bias diversity and Fst; call the populations "
                      "together, or give all-sites VCFs or gVCFs, or -r for a part that all files "
                      "cover; if absent does mean REF, use bcftools merge -0",
                      unshared, total);
}

static void report(const spoor_contig_builder *builder, const spoor_log *log)
{
    spoor_scope_report(&builder->scope, log);
    spoor_callable_bases_report(&builder->callable_bases, log);
    if (!builder->scope.settings->by_snp) {
        spoor_diagnoses_report(&builder->diagnoses, log);
    }
    if (builder->is_pseudo_haploid) {
        spoor_log_note(log, "phase: unknown; the input has " SPOOR_PSEUDO_HAPLOID_CALLS);
    }
    if (builder->haploids_found.length > 0) {
        spoor_log_note(log,
                       "samples without heterozygotes are read as haploid: %s; --sex-linked none "
                       "keeps them diploid",
                       builder->haploids_found.data);
    }
    if (builder->stray_unphased > 0) {
        spoor_log_note(log, "phase: stray unphased heterozygotes, taken as written: %" PRIu64,
                       builder->stray_unphased);
    }
    if (builder->first_unphased.length > 0) {
        spoor_log_note(log, "phase: unknown; %s", builder->first_unphased.data);
    }
    if (builder->dropped_calls > 0) {
        spoor_log_note(log, "calls that have no reads or fail FT, taken as missing: %" PRIu64,
                       builder->dropped_calls);
    }
    if (builder->num_overlong > 0) {
        spoor_log_note(log, "%zu contigs have records beyond their stated length",
                       builder->num_overlong);
    }
}

int spoor_account_close(const spoor_contig_builder *builder, const spoor_source *last,
                        spoor_error *error)
{
    /* An index leads to few contigs or none, so those of the header count too. */
    const bool fits_header =
        last->contigs.count > 0 && check_all_names(builder, &last->contigs, error) == SPOOR_OK;
    const spoor_names *contigs = builder->contigs.count > 0 ? &builder->contigs : &last->contigs;
    if (!fits_header && check_all_names(builder, contigs, error) != SPOOR_OK) {
        return error->status;
    }
    if (check_join(builder, last, error) != SPOOR_OK ||
        spoor_callable_bases_check(&builder->callable_bases, error) != SPOOR_OK) {
        return error->status;
    }
    const bool may_be_empty =
        builder->callable_bases.lists_all_sites || builder->traits & SPOOR_HAS_NO_HOLES;
    if (builder->num_handed_over == 0 || (builder->fates[SPOOR_USED] == 0 && !may_be_empty)) {
        return fail_empty(builder, last, error);
    }
    int status = check_served(builder, error);
    status = status ? status : spoor_polarity_report(&builder->polarity, last->log, error);
    if (status == SPOOR_OK) {
        report(builder, last->log);
    }
    return status;
}
