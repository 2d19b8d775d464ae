#include "ingest/diagnosis.h"

#include <stdlib.h>

#include "base/numeric.h"
#include "model/totals.h"

static inline void add_count(spoor_diagnosis *diagnosis, spoor_count count, bool has_reads)
{
    const uint32_t minor = SPOOR_MIN(count.derived, count.called - count.derived);
    diagnosis->num_sites += minor > 0;
    diagnosis->called += (uint64_t) (minor > 0) * count.called;
    /* It takes up to five reads to show a SNP at all. Filters by frequency cut well above 3%. */
    diagnosis->singletons +=
        has_reads ? minor > 0 && (minor <= 5 || 33 * minor < count.called) : minor == 1;
    diagnosis->doubletons += minor == 2;
}

static void count_rare_variants(spoor_contig *contig, spoor_diagnosis *pooled)
{
    const bool has_reads = spoor_has_reads(contig->data.kind);
    for (size_t index = 0; index < contig->num_panels; index++) {
        spoor_panel *panel = &contig->panels[index];
        spoor_diagnosis own = panel->diagnosis;
        for (size_t site = 0; site < contig->num_sites; site++) {
            add_count(&own, panel->counts[site], has_reads);
        }
        panel->diagnosis = own;
    }
    for (size_t site = 0; contig->num_panels > 1 && site < contig->num_sites; site++) {
        add_count(pooled, spoor_contig_count(contig, site), has_reads);
    }
}

bool spoor_diagnoses_add(spoor_diagnoses *diagnoses, spoor_contig *contig)
{
    if (diagnoses->of_panel == NULL &&
        (diagnoses->of_panel = calloc(contig->num_panels, sizeof(spoor_diagnosis))) == NULL) {
        return false;
    }
    diagnoses->num_panels = contig->num_panels;
    count_rare_variants(contig, &diagnoses->pooled);
    bool added = true;
    bool is_inbred = true;
    for (size_t index = 0; added && index < contig->num_panels; index++) {
        const spoor_panel *panel = &contig->panels[index];
        spoor_diagnosis_merge(&diagnoses->of_panel[index], &panel->diagnosis);
        is_inbred &= spoor_diagnosis_traits(&panel->diagnosis).inbred;
        added = contig->num_panels == 1 || spoor_names_add(&diagnoses->names, panel->name) >= 0;
    }
    spoor_text *first = &diagnoses->inbred_contig;
    if (is_inbred &&
        (diagnoses->num_inbred_contigs++ == 0 || strverscmp(contig->name, first->data) < 0)) {
        spoor_text_clear(first);
        spoor_text_add(first, contig->name);
    }
    return added && !first->failed;
}

/* Heterozygotes are expected within populations, but SNPs were chosen for an array, or filtered,
 * by their frequency in all. */
static spoor_diagnosis whole_input(const spoor_diagnoses *diagnoses)
{
    spoor_diagnosis whole = diagnoses->num_panels == 1 ? diagnoses->of_panel[0] : diagnoses->pooled;
    for (size_t panel = 0; diagnoses->num_panels > 1 && panel < diagnoses->num_panels; panel++) {
        whole.heterozygotes += diagnoses->of_panel[panel].heterozygotes;
        whole.expected_heterozygotes += diagnoses->of_panel[panel].expected_heterozygotes;
    }
    return whole;
}

spoor_input_traits spoor_diagnoses_traits(const spoor_diagnoses *diagnoses)
{
    const spoor_diagnosis whole = whole_input(diagnoses);
    return spoor_diagnosis_traits(&whole);
}

static void report_populations(const spoor_diagnoses *diagnoses, bool of_inbreeding,
                               const char *finding, const spoor_log *log)
{
    spoor_text names = {0};
    for (size_t panel = 0; panel < diagnoses->names.count; panel++) {
        const spoor_input_traits own = spoor_diagnosis_traits(&diagnoses->of_panel[panel]);
        if (of_inbreeding ? own.inbred : own.lacks_rare_variants) {
            spoor_text_printf(&names, "%s%s", names.length > 0 ? ", " : "",
                              diagnoses->names.items[panel]);
        }
    }
    if (names.length > 0) {
        spoor_log_note(log, "%s in %s", finding, spoor_text_string(&names));
    }
    spoor_text_free(&names);
}

void spoor_diagnoses_report(const spoor_diagnoses *diagnoses, const spoor_log *log)
{
    const spoor_diagnosis whole = whole_input(diagnoses);
    const spoor_input_traits traits = spoor_diagnosis_traits(&whole);
    if (traits.inbred) {
        spoor_log_note(log,
                       "heterozygotes are %.0f%% of those expected; for haploids or inbred lines "
                       "written as diploids, give --haploid",
                       100 * (1 - spoor_diagnosis_inbreeding(&whole)));
    } else {
        report_populations(diagnoses, true, "heterozygotes are nearly absent", log);
    }
    if (!traits.inbred && diagnoses->num_inbred_contigs > 0) {
        spoor_log_note(log,
                       "heterozygotes are nearly absent on %zu contigs, such as %s; if those are "
                       "haploid, name them with --sex-linked",
                       diagnoses->num_inbred_contigs, diagnoses->inbred_contig.data);
    }
    if (traits.lacks_rare_variants) {
        spoor_log_note(log, "rare variants are lacking, as in array or MAF-filtered data: "
                            "diversity, the spectrum and tests on it mislead; haplotype statistics "
                            "and Fst remain valid");
    } else {
        report_populations(diagnoses, false, "rare variants are lacking", log);
    }
}

void spoor_diagnoses_free(spoor_diagnoses *diagnoses)
{
    free(diagnoses->of_panel);
    spoor_names_free(&diagnoses->names);
    spoor_text_free(&diagnoses->inbred_contig);
}
