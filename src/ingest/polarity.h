/* Which allele is ancestral, by each kind of --ancestral. */
#pragma once

#include "ingest/contig_match.h"
#include "io/genome.h"
#include "io/input/source.h"

typedef enum {
    SPOOR_FOLDED,
    SPOOR_BY_REF,
    SPOOR_BY_TAG,
    SPOOR_BY_OUTGROUP,
    SPOOR_BY_GENOME
} spoor_polarity_rule;

/* Start from {0}. */
typedef struct {
    const spoor_input_settings *settings;
    spoor_polarity_rule rule;
    spoor_genome *genome;
    spoor_contig_matcher genome_use;
    int64_t genome_contig; /* -1 if it lacks the contig at hand. */
    /* Variable sites: all, those with a base given, and those where it is one of the alleles. */
    uint64_t num_variable, num_given, num_polarised;
    bool expects_tags; /* None has been seen yet, but the run counts as polarised. */
} spoor_polarity;

/* What the ancestral state makes of a biallelic site. */
typedef struct {
    spoor_alleles alleles;
    bool polarised;
    bool flipped; /* The site's bits are those of the ancestral allele. */
} spoor_orientation;

int spoor_polarity_open(spoor_polarity *polarity, const spoor_input_settings *settings,
                        unsigned traits, const spoor_names *listed, spoor_error *error);

/* Turn to a contig that has its name and, if known, its end. */
int spoor_polarity_enter(spoor_polarity *polarity, const spoor_contig *contig, unsigned traits,
                         spoor_error *error);

/* Orient a site, given its counts over all panels. */
static inline int spoor_polarity_orient(spoor_polarity *polarity, const spoor_site *site,
                                        spoor_count total, spoor_orientation *orientation_out,
                                        spoor_error *error)
{
    char given = '\0';
    if (polarity->rule == SPOOR_BY_REF && !site->folded) {
        given = site->reference;
    } else if (site->is_indel && polarity->rule != SPOOR_BY_OUTGROUP) {
        given = '\0'; /* One base does not say which of two lengths is ancestral. */
    } else if (polarity->rule == SPOOR_BY_TAG || polarity->rule == SPOOR_BY_OUTGROUP) {
        given = site->ancestral;
    } else if (polarity->genome_contig >= 0 &&
               spoor_genome_base(polarity->genome, (size_t) polarity->genome_contig, site->position,
                                 &given, error) != SPOOR_OK) {
        return error->status;
    }
    /* Lower case marks a state of low confidence. */
    char base = spoor_upper(given);
    if ((base != given && polarity->settings->confident_ancestral) ||
        (polarity->rule != SPOOR_BY_REF && spoor_base_index(base) < 0 &&
         (base < '0' || base > '9'))) {
        base = '\0';
    }
    const char *bases = site->bases;
    const bool varies = spoor_segregates(total);
    const bool is_allele = base != '\0' && (base == bases[0] || base == bases[1]);
    /* A base that the sample lacks marks a substitution, if the record could have had it. */
    const bool is_lost = base != '\0' && !is_allele && !varies && site->last == site->position &&
                         (base == bases[2] || base == bases[3] ||
                          (site->lacks_alt && spoor_base_index(bases[0]) >= 0));
    const bool flipped = is_lost ? total.derived == 0 : is_allele && base == bases[1];
    const bool polarised = is_allele || is_lost;
    *orientation_out = (spoor_orientation){
        {polarised ? base : bases[0], bases[!flipped], site->reference}, polarised, flipped};
    polarity->num_variable += varies;
    polarity->num_given += varies && base != '\0';
    polarity->num_polarised += varies && polarised;
    return SPOOR_OK;
}

/* Whether the header's AA tag is in force although no SNP has had one. Some programs strip the
 * tag and leave its declaration, so the reader must then find out and call the next function. */
bool spoor_polarity_is_in_doubt(const spoor_polarity *polarity);
void spoor_polarity_settle(spoor_polarity *polarity, bool expects_tags);

/* Whether contigs count as polarised. */
bool spoor_polarity_holds(const spoor_polarity *polarity);

/* After the last site: say where the states came from, or fail if they cannot be right. */
int spoor_polarity_report(const spoor_polarity *polarity, const spoor_log *log, spoor_error *error);

void spoor_polarity_free(spoor_polarity *polarity);
