#include "model/findings.h"

#include "base/numeric.h"

_Static_assert(sizeof(const char *) == sizeof(spoor_cell), "row structs lie over cells");

const char *const spoor_kind_names[SPOOR_NUM_KINDS] = {"sweep", "partial_sweep", "balancing",
                                                       "differentiation"};

const spoor_column spoor_set_columns[] = {
    {"set", SPOOR_TEXT, "Its name"},
    {"genes", SPOOR_INTEGER, "Its genes, or features, where regions could lie"},
    {"regions", SPOOR_INTEGER, "Regions tested, once neighbours are merged"},
    {"observed", SPOOR_INTEGER, "Those that touch the set"},
    {"expected", SPOOR_REAL, "The mean of that when they are moved to like places", 4},
    {"ratio", SPOOR_REAL, "Observed over expected", 4},
    {"p_value", SPOOR_REAL, "Of so many or so few", 4},
    {"q_value", SPOOR_REAL, "The false discovery rate among the sets", 4},
    {"control_p_value", SPOOR_REAL, "The p-value of regions that were placed at random", 4},
    {"control_q_value", SPOOR_REAL, "Their q-value", 4},
    {"hits", SPOOR_TEXT, "The set's genes that the regions touch"},
    {0},
};

/* clang-format off */
#define TEXT(name) {#name, SPOOR_TEXT}
#define INTEGER(name) {#name, SPOOR_INTEGER}
#define REAL(name) {#name, SPOOR_REAL}
#define ROUGH(name) {#name, SPOOR_REAL, .digits = 4}
#define COLUMNS(...) (const spoor_column[]){__VA_ARGS__, {NULL}}

const spoor_found_layout spoor_found_layouts[SPOOR_NUM_FOUND] = {
    [SPOOR_FOUND_REGIONS] = {"regions.tsv",
        COLUMNS(INTEGER(rank), TEXT(chrom), INTEGER(start), INTEGER(end), INTEGER(peak), TEXT(type),
                REAL(p_value), REAL(q_value), TEXT(significant), TEXT(evidence), REAL(score),
                TEXT(population), TEXT(genes), TEXT(flags), TEXT(selected_in), INTEGER(peak_low), INTEGER(peak_high),
                INTEGER(best_snp), ROUGH(p_missing), ROUGH(s), ROUGH(s_low), ROUGH(s_high),
                ROUGH(age), ROUGH(age_low), ROUGH(age_high))},
    [SPOOR_FOUND_WINDOWS] = {"windows.tsv",
        COLUMNS(TEXT(chrom), INTEGER(start), INTEGER(end), TEXT(population), INTEGER(callable))},
    [SPOOR_FOUND_SIGNALS] = {"details/signals.tsv",
        COLUMNS(TEXT(column), TEXT(label), TEXT(tail), TEXT(kinds), TEXT(method))},
    [SPOOR_FOUND_CONTIGS] = {"details/contigs.tsv",
        COLUMNS(TEXT(chrom), INTEGER(start), INTEGER(end))},
    [SPOOR_FOUND_METHODS] = {"details/methods.tsv",
        COLUMNS(TEXT(method), TEXT(population), TEXT(status), TEXT(reason))},
    [SPOOR_FOUND_ACCOUNT] = {"details/account.tsv",
        COLUMNS(TEXT(fate), INTEGER(records))},
    [SPOOR_FOUND_GENES] = {"details/genes.tsv",
        COLUMNS(TEXT(chrom), INTEGER(start), INTEGER(end), TEXT(strand), TEXT(name))},
    [SPOOR_FOUND_HAPLOTYPES] = {"details/haplotypes.tsv",
        COLUMNS(INTEGER(rank), INTEGER(pos), TEXT(alleles))},
    [SPOOR_FOUND_TREES] = {"details/trees.tsv",
        COLUMNS(INTEGER(rank), INTEGER(pos), INTEGER(node), INTEGER(parent), REAL(time),
                INTEGER(carrier))},
    [SPOOR_FOUND_STRENGTHS] = {"details/strengths.tsv",
        COLUMNS(INTEGER(rank), INTEGER(pos), ROUGH(s), ROUGH(s_low), ROUGH(s_high))},
    [SPOOR_FOUND_VARIANTS] = {"details/variants.tsv",
        COLUMNS(INTEGER(rank), INTEGER(pos), REAL(freq), ROUGH(probability), TEXT(credible))},
    [SPOOR_FOUND_RECOMBINATION] = {"details/recombination.tsv",
        COLUMNS(REAL(rate), REAL(diversity), REAL(low), REAL(high))},
    [SPOOR_FOUND_LINKED_SELECTION] = {"details/linked_selection.tsv",
        COLUMNS(INTEGER(blocks), REAL(share), REAL(slope), REAL(low), REAL(high), REAL(p_value),
                TEXT(reading))},
    [SPOOR_FOUND_RATES] = {"details/rates.tsv",
        COLUMNS(TEXT(chrom), INTEGER(start), INTEGER(end), REAL(rate), REAL(b))},
    [SPOOR_FOUND_SETS] = {"details/sets.tsv", spoor_set_columns},
    [SPOOR_FOUND_HISTORY] = {"details/history.tsv",
        COLUMNS(TEXT(population), REAL(generation), REAL(size))},
    [SPOOR_FOUND_FIT] = {"details/fit.tsv",
        COLUMNS(TEXT(population), TEXT(panel), REAL(x), REAL(observed), REAL(simulated), REAL(low),
                REAL(high))},
    [SPOOR_FOUND_QQ] = {"details/qq.tsv",
        COLUMNS(TEXT(population), TEXT(kind), REAL(expected), REAL(observed))},
    [SPOOR_FOUND_CONTROL] = {"details/control.tsv",
        COLUMNS(TEXT(population), INTEGER(genome), INTEGER(regions_called))},
    [SPOOR_FOUND_POWER] = {"details/power.tsv",
        COLUMNS(TEXT(population), TEXT(kind), REAL(s), REAL(age), REAL(power))},
    [SPOOR_FOUND_THRESHOLDS] = {"details/thresholds.tsv",
        COLUMNS(TEXT(population), TEXT(kind), REAL(score))},
    [SPOOR_FOUND_SAMPLES] = {"details/samples.tsv",
        COLUMNS(TEXT(sample), TEXT(group), TEXT(scanned_in), TEXT(status), TEXT(relative),
                REAL(relatedness), REAL(inbreeding))},
    [SPOOR_FOUND_FLAGGED] = {"details/flagged.tsv",
        COLUMNS(TEXT(chrom), INTEGER(start), INTEGER(end), TEXT(population), TEXT(flags))},
    [SPOOR_FOUND_POPULATIONS] = {"details/populations.tsv",
        COLUMNS(INTEGER(rank), TEXT(population), INTEGER(start), INTEGER(end), REAL(fst), REAL(pi),
                REAL(homozygosity))},
    [SPOOR_FOUND_MEMBERS] = {"details/members.tsv",
        COLUMNS(INTEGER(rank), TEXT(figure), INTEGER(index), TEXT(sample), TEXT(population))},
};
/* clang-format on */

int spoor_findings_init(spoor_findings *findings, spoor_error *error)
{
    *findings =
        (spoor_findings){.run = json_pack("{si}", "format_version", SPOOR_FINDINGS_VERSION)};
    bool failed = findings->run == NULL;
    for (int part = 0; part < SPOOR_NUM_FOUND; part++) {
        findings->tables[part] = spoor_table_create(spoor_found_layouts[part].columns);
        failed |= findings->tables[part] == NULL;
    }
    return failed ? spoor_no_memory(error) : SPOOR_OK;
}

void spoor_findings_free(spoor_findings *findings)
{
    for (int part = 0; part < SPOOR_NUM_FOUND; part++) {
        spoor_table_free(findings->tables[part]);
    }
    json_decref(findings->run);
    *findings = (spoor_findings){0};
}

void spoor_region_view(const spoor_region_row *region, int64_t *start_out, int64_t *end_out)
{
    const int64_t least_flank = 50000;
    const int64_t flank = SPOOR_MAX(region->end - region->start + 1, least_flank);
    *start_out = region->start - flank;
    *end_out = region->end + flank;
}
