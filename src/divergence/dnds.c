#include "divergence/dnds.h"

#include <stdlib.h>
#include <string.h>

#include "base/parallel.h"
#include "divergence/distance.h"

/* Yang and Nielsen's kappa for a pair that says nothing of it. */
#define USUAL_KAPPA 4.6

enum {
    MOST_SEQUENCES = 10000,
    CODONS_PER_TASK = 1 << 17,
    /* Steps are counted in sixtieths, which any number of paths divides. */
    STEP_UNIT = 60,
};

enum {
    GENE,
    FIRST,
    SECOND,
    CODONS,
    S_SITES,
    N_SITES,
    T,
    KAPPA,
    OMEGA,
    DN,
    DN_SE,
    DS,
    DS_SE
};

const spoor_column spoor_dnds_columns[] = {
    {"gene", SPOOR_TEXT, "The file's name, and the alignment's number if it has several"},
    {"seq1", SPOOR_TEXT, "One sequence"},
    {"seq2", SPOOR_TEXT, "The other"},
    {"codons", SPOOR_INTEGER, "Codons compared"},
    {"s_sites", SPOOR_REAL, "Synonymous sites"},
    {"n_sites", SPOOR_REAL, "Nonsynonymous sites"},
    {"t", SPOOR_REAL, "Substitutions per codon"},
    {"kappa", SPOOR_REAL, "Transition/transversion rate ratio (yn00)"},
    {"omega", SPOOR_REAL, "dn/ds; NA if ds is 0"},
    {"dn", SPOOR_REAL, "Nonsynonymous substitutions per nonsynonymous site; NA if saturated"},
    {"dn_se", SPOOR_REAL, "Its standard error"},
    {"ds", SPOOR_REAL, "Synonymous substitutions per synonymous site; NA if saturated"},
    {"ds_se", SPOOR_REAL, "Its standard error"},
    {"note", SPOOR_TEXT, "Why a gene has no result"},
    {0},
};

const spoor_option spoor_dnds_options[] = {
    {"method", SPOOR_OPTION_CHOICE, offsetof(spoor_dnds_settings, method), "NAME", "yn00",
     "Nei-Gojobori, or Yang-Nielsen, which allows for transition bias and codon usage",
     .choices = (const char *const[]){"ng86", "yn00", NULL}},
    {"code", SPOOR_OPTION_GROUP, offsetof(spoor_dnds_settings, code), .group = spoor_code_options},
    {"pairwise-deletion", SPOOR_OPTION_FLAG, offsetof(spoor_dnds_settings, pairwise_deletion), NULL,
     NULL, "Drop a gapped or ambiguous codon only from the pairs that have it, not from all"},
    {"pairwise-kappa", SPOOR_OPTION_FLAG, offsetof(spoor_dnds_settings, pairwise_kappa), NULL, NULL,
     "Give each pair its own kappa, not the mean over the alignment's pairs"},
    {"kappa", SPOOR_OPTION_REAL, offsetof(spoor_dnds_settings, kappa), "X", NULL,
     "Use this transition/transversion rate ratio", .low = 1e-3, .high = 1e3},
    {0},
};

/* A sense codon one base away from another. */
typedef struct {
    uint8_t codon;
    uint8_t replaced_base;
    bool nonsynonymous;
    bool transversion;
} neighbour;

typedef struct {
    neighbour neighbours[9];
    int num_neighbours;
    uint8_t nondegenerate; /* A bit for each position with no synonymous change. */
    bool fourfold;
} codon_facts;

struct spoor_dnds {
    spoor_dnds_settings settings;
    spoor_code code;
    codon_facts facts[SPOOR_NUM_CODONS];
    spoor_codon_path mean_path[SPOOR_NUM_CODONS][SPOOR_NUM_CODONS]; /* In STEP_UNIT. */

    /* The alignment in hand. */
    spoor_codons codons;
    size_t num_sequences;
    size_t rows_per_task;
    spoor_cell *cells;
};

#define NUM_COLUMNS (SPOOR_COUNT(spoor_dnds_columns) - 1)

/* Two sequences, as the codons that they share and the columns where they differ. */
typedef struct {
    uint32_t shared[SPOOR_NUM_CODONS + 1];
    uint32_t (*differing)[2];
    size_t num_differing;
} codon_pair;

static codon_facts describe_codon(const spoor_code *code, unsigned codon)
{
    codon_facts facts = {0};
    for (int position = 0; position < 3; position++) {
        const unsigned own = spoor_codon_base(codon, position);
        int synonymous = 0;
        for (unsigned base = 0; base < 4; base++) {
            const unsigned other = spoor_codon_with(codon, position, base);
            if (other != codon && !spoor_is_stop(code, other)) {
                const bool changes = spoor_is_nonsynonymous(code, codon, other);
                facts.neighbours[facts.num_neighbours++] =
                    (neighbour){other, own, changes, spoor_is_transversion(own, base)};
                synonymous += !changes;
            }
        }
        facts.nondegenerate |= (synonymous == 0) << position;
        facts.fourfold = synonymous == 3;
    }
    return facts;
}

static spoor_codon_path average_paths(const spoor_code *code, unsigned from, unsigned to)
{
    spoor_codon_path paths[SPOOR_MOST_PATHS];
    spoor_codon_path mean = {0};
    const int count = spoor_codon_paths(code, from, to, paths);
    for (int path = 0; path < count; path++) {
        for (int kind = 0; kind < 4; kind++) {
            mean.steps[kind / 2][kind % 2] +=
                paths[path].steps[kind / 2][kind % 2] * (STEP_UNIT / count);
        }
    }
    return mean;
}

int spoor_dnds_create(const spoor_dnds_settings *settings, spoor_dnds **dnds_out,
                      spoor_error *error)
{
    spoor_code code;
    const int status = spoor_code_init(&code, settings->code, error);
    if (status != SPOOR_OK) {
        return status;
    }
    spoor_dnds *dnds = calloc(1, sizeof(*dnds));
    if (dnds == NULL) {
        return spoor_no_memory(error);
    }
    dnds->settings = *settings;
    dnds->code = code;
    for (unsigned from = 0; from < SPOOR_NUM_CODONS; from++) {
        dnds->facts[from] = describe_codon(&code, from);
        for (unsigned to = 0; to < from; to++) {
            dnds->mean_path[from][to] = dnds->mean_path[to][from] = average_paths(&code, from, to);
        }
    }
    *dnds_out = dnds;
    return SPOOR_OK;
}

/* Add `count` columns of two codons to the nondegenerate and the fourfold sites. */
static inline void classify_sites(const spoor_dnds *dnds, unsigned first, unsigned second,
                                  uint32_t count, uint32_t base_pairs[2][4][4])
{
    const codon_facts *a = &dnds->facts[first];
    const codon_facts *b = &dnds->facts[second];
    for (int position = 0; position < 3; position++) {
        base_pairs[0][spoor_codon_base(first, position)][spoor_codon_base(second, position)] +=
            count * ((a->nondegenerate & b->nondegenerate) >> position & 1);
    }
    base_pairs[1][spoor_codon_base(first, 2)][spoor_codon_base(second, 2)] +=
        count * (a->fourfold & b->fourfold & !spoor_is_nonsynonymous(&dnds->code, first, second));
}

static double estimate_kappa(const spoor_dnds *dnds, const codon_pair *pair)
{
    uint32_t base_pairs[2][4][4] = {0};
    for (unsigned codon = 0; codon < SPOOR_NUM_CODONS; codon++) {
        classify_sites(dnds, codon, codon, pair->shared[codon], base_pairs);
    }
    for (size_t index = 0; index < pair->num_differing; index++) {
        classify_sites(dnds, pair->differing[index][0], pair->differing[index][1], 1, base_pairs);
    }
    double sum = 0;
    double sites = 0;
    for (int kind = 0; kind < 2; kind++) {
        spoor_site_class seen = {0};
        for (unsigned from = 0; from < 4; from++) {
            for (unsigned to = 0; to < 4; to++) {
                const double count = base_pairs[kind][from][to];
                seen.sites += count;
                seen.bases[from] += count;
                seen.bases[to] += count;
                seen.transitions += (from ^ to) == 1 ? count : 0;
                seen.transversions += spoor_is_transversion(from, to) ? count : 0;
            }
        }
        const double kappa = spoor_f84(&seen).kappa;
        if (kappa > 0) {
            sum += kappa * seen.sites;
            sites += seen.sites;
        }
    }
    return sites > 0 ? sum / sites : USUAL_KAPPA;
}

/* Codon frequencies as the product of the base frequencies at each position, on any scale. */
static void expect_codons(uint32_t counts[2][SPOOR_NUM_CODONS], double *frequencies_out)
{
    double bases[3][4] = {0};
    for (unsigned codon = 0; codon < SPOOR_NUM_CODONS; codon++) {
        for (int position = 0; position < 3; position++) {
            bases[position][spoor_codon_base(codon, position)] +=
                counts[0][codon] + counts[1][codon];
        }
    }
    for (unsigned codon = 0; codon < SPOOR_NUM_CODONS; codon++) {
        frequencies_out[codon] = bases[0][spoor_codon_base(codon, 0)] *
                                 bases[1][spoor_codon_base(codon, 1)] *
                                 bases[2][spoor_codon_base(codon, 2)];
    }
}

/* The weight of each sequence's neighbours, as [sequence][nonsynonymous][base replaced]. */
static void weigh_neighbours(const spoor_dnds *dnds, uint32_t counts[2][SPOOR_NUM_CODONS],
                             double kappa, double weights[2][2][4])
{
    const bool weighted = dnds->settings.method == SPOOR_YN00;
    const double rate[2] = {kappa, 1};
    double frequencies[SPOOR_NUM_CODONS];
    expect_codons(counts, frequencies);
    for (unsigned codon = 0; codon < SPOOR_NUM_CODONS; codon++) {
        const codon_facts *facts = &dnds->facts[codon];
        const double copies[2] = {counts[0][codon], counts[1][codon]};
        for (int index = 0; index < facts->num_neighbours; index++) {
            const neighbour other = facts->neighbours[index];
            const double weight =
                weighted ? frequencies[other.codon] * rate[other.transversion] : 1;
            weights[0][other.nonsynonymous][other.replaced_base] += weight * copies[0];
            weights[1][other.nonsynonymous][other.replaced_base] += weight * copies[1];
        }
    }
}

/* Share a pair's bases between synonymous and nonsynonymous sites. Nei and Gojobori pool the two
 * sequences' neighbours; Yang and Nielsen average the two sequences' shares. */
static void count_sites(const spoor_dnds *dnds, uint32_t counts[2][SPOOR_NUM_CODONS],
                        double num_bases, double kappa, spoor_site_class classes[2])
{
    double weights[2][2][4] = {0};
    double totals[2][2];
    weigh_neighbours(dnds, counts, kappa, weights);
    for (int sequence = 0; sequence < 2; sequence++) {
        for (int kind = 0; kind < 2; kind++) {
            const double *by_base = weights[sequence][kind];
            totals[sequence][kind] = by_base[0] + by_base[1] + by_base[2] + by_base[3];
        }
    }
    const double pooled = totals[0][0] + totals[0][1] + totals[1][0] + totals[1][1];
    for (int sequence = 0; sequence < 2; sequence++) {
        const double whole = dnds->settings.method == SPOOR_YN00
                                 ? 2 * (totals[sequence][0] + totals[sequence][1])
                                 : pooled;
        for (int kind = 0; kind < 2; kind++) {
            classes[kind].sites += num_bases * totals[sequence][kind] / whole;
            for (int base = 0; base < 4; base++) {
                classes[kind].bases[base] += weights[sequence][kind][base] / totals[sequence][kind];
            }
        }
    }
}

static void fill_row(const spoor_dnds *dnds, const codon_pair *pair, spoor_cell *row)
{
    uint32_t counts[2][SPOOR_NUM_CODONS];
    uint64_t steps[2][2] = {0};
    size_t length = pair->num_differing;
    for (unsigned codon = 0; codon < SPOOR_NUM_CODONS; codon++) {
        counts[0][codon] = counts[1][codon] = pair->shared[codon];
        length += pair->shared[codon];
    }
    for (size_t index = 0; index < pair->num_differing; index++) {
        const uint32_t *codons = pair->differing[index];
        const spoor_codon_path *path = &dnds->mean_path[codons[0]][codons[1]];
        counts[0][codons[0]]++;
        counts[1][codons[1]]++;
        for (int kind = 0; kind < 2; kind++) {
            steps[kind][0] += path->steps[kind][0];
            steps[kind][1] += path->steps[kind][1];
        }
    }
    spoor_site_class classes[2] = {0};
    spoor_distance found[2];
    count_sites(dnds, counts, 3.0 * (double) length, row[KAPPA].real, classes);
    for (int kind = 0; kind < 2; kind++) {
        classes[kind].transitions = (double) steps[kind][0] / STEP_UNIT;
        classes[kind].transversions = (double) steps[kind][1] / STEP_UNIT;
        found[kind] = dnds->settings.method == SPOOR_YN00 ? spoor_f84(&classes[kind])
                                                          : spoor_jukes_cantor(&classes[kind]);
    }
    const double ds = found[0].distance;
    const double dn = found[1].distance;
    row[CODONS].integer = (int64_t) length;
    row[S_SITES].real = classes[0].sites;
    row[N_SITES].real = classes[1].sites;
    row[T].real = (classes[0].sites * ds + classes[1].sites * dn) / (double) length;
    row[OMEGA].real = ds > 0 ? dn / ds : NAN;
    row[DN].real = dn;
    row[DN_SE].real = found[1].standard_error;
    row[DS].real = ds;
    row[DS_SE].real = found[0].standard_error;
}

static void compare(const spoor_codons *codons, size_t first, size_t second, codon_pair *pair)
{
    const uint8_t *a = spoor_codons_row(codons, first);
    const uint8_t *b = spoor_codons_row(codons, second);
    size_t num_differing = 0;
    memset(pair->shared, 0, sizeof(pair->shared));
    for (size_t column = 0, length = codons->length; column < length; column++) {
        const unsigned x = a[column];
        const unsigned y = b[column];
        pair->shared[x] += x == y;
        pair->differing[num_differing][0] = x;
        pair->differing[num_differing][1] = y;
        num_differing += (x != y) & ((x | y) < SPOOR_NO_CODON);
    }
    pair->num_differing = num_differing;
}

/* One pass over an alignment's pairs. */
typedef struct {
    const spoor_dnds *dnds;
    bool estimates_kappa;
    bool fills_rows;
} pair_pass;

/* Compare some sequences each with all those before it. */
static int compare_with_earlier(void *context, size_t task, int worker, spoor_error *error)
{
    (void) worker;
    const pair_pass *pass = context;
    const spoor_dnds *dnds = pass->dnds;
    codon_pair pair = {.differing = malloc(dnds->codons.length * sizeof(*pair.differing))};
    if (pair.differing == NULL) {
        return spoor_no_memory(error);
    }
    for (size_t second = task * dnds->rows_per_task;
         second < (task + 1) * dnds->rows_per_task && second < dnds->num_sequences; second++) {
        for (size_t first = 0; first < second; first++) {
            spoor_cell *row = dnds->cells + (second * (second - 1) / 2 + first) * NUM_COLUMNS;
            compare(&dnds->codons, first, second, &pair);
            if (pass->estimates_kappa) {
                row[KAPPA].real = estimate_kappa(dnds, &pair);
            }
            if (pass->fills_rows) {
                fill_row(dnds, &pair, row);
            }
        }
    }
    free(pair.differing);
    return SPOOR_OK;
}

static int run_pass(pair_pass pass, spoor_error *error)
{
    const size_t num_tasks = (pass.dnds->num_sequences - 1) / pass.dnds->rows_per_task + 1;
    return num_tasks == 1 ? compare_with_earlier(&pass, 0, 0, error)
                          : spoor_parallel_for(num_tasks, compare_with_earlier, &pass, error);
}

static int compare_pairs(const spoor_dnds *dnds, size_t num_pairs, spoor_error *error)
{
    const bool weighted = dnds->settings.method == SPOOR_YN00;
    double kappa = weighted ? dnds->settings.kappa : NAN;
    if (weighted && isnan(kappa)) {
        const bool own_kappa = dnds->settings.pairwise_kappa || num_pairs == 1;
        const int status = run_pass((pair_pass){dnds, true, own_kappa}, error);
        if (own_kappa || status != SPOOR_OK) {
            return status;
        }
        kappa = 0;
        for (size_t pair = 0; pair < num_pairs; pair++) {
            kappa += dnds->cells[pair * NUM_COLUMNS + KAPPA].real / (double) num_pairs;
        }
    }
    for (size_t pair = 0; pair < num_pairs; pair++) {
        dnds->cells[pair * NUM_COLUMNS + KAPPA].real = kappa;
    }
    return run_pass((pair_pass){dnds, false, true}, error);
}

/* Blank, in every sequence, the columns that any sequence lacks. */
static void drop_incomplete_columns(const spoor_codons *codons, size_t num_sequences)
{
    for (size_t sequence = 0; sequence < num_sequences; sequence++) {
        const uint8_t *row = spoor_codons_row(codons, sequence);
        const uint8_t *end = row + codons->length;
        for (const uint8_t *gap = row; (gap = memchr(gap, SPOOR_NO_CODON, end - gap)); gap++) {
            const size_t column = gap - row;
            if (sequence > 0 && codons->codons[column] == SPOOR_NO_CODON) {
                continue;
            }
            for (size_t other = 0; other < num_sequences; other++) {
                spoor_codons_row(codons, other)[column] = SPOOR_NO_CODON;
            }
        }
    }
}

static int name_pairs(const spoor_alignment *alignment, spoor_table *rows, spoor_cell *cells,
                      spoor_error *error)
{
    const char *gene = spoor_table_intern(rows, spoor_text_string(&alignment->name));
    const char *earlier = NULL;
    for (size_t second = 0; second < alignment->count; second++) {
        const char *name = spoor_table_intern(rows, alignment->sequences[second].name.data);
        if (gene == NULL || name == NULL) {
            return spoor_no_memory(error);
        }
        for (size_t first = 0; first < second; first++, cells += NUM_COLUMNS) {
            cells[GENE].text = gene;
            cells[FIRST].text =
                first + 1 == second ? earlier : (cells - (second - 1) * NUM_COLUMNS)[FIRST].text;
            cells[SECOND].text = name;
        }
        earlier = name;
    }
    return SPOOR_OK;
}

int spoor_dnds_add(spoor_dnds *dnds, const spoor_alignment *alignment, spoor_table *rows,
                   spoor_error *error)
{
    if (alignment->count > MOST_SEQUENCES) {
        return spoor_fail(error, SPOOR_ERR_DATA, "has %zu sequences, and the limit is %d",
                          alignment->count, MOST_SEQUENCES);
    }
    int status = spoor_codons_read(&dnds->codons, &dnds->code, alignment, error);
    if (status != SPOOR_OK) {
        return status;
    }
    if (dnds->codons.num_internal_stops > 0) {
        return spoor_codons_fail_at_stop(&dnds->codons, alignment, error);
    }
    if (!dnds->settings.pairwise_deletion) {
        drop_incomplete_columns(&dnds->codons, alignment->count);
    }
    const size_t num_pairs = alignment->count * (alignment->count - 1) / 2;
    dnds->num_sequences = alignment->count;
    dnds->rows_per_task = CODONS_PER_TASK / (alignment->count * dnds->codons.length) + 1;
    dnds->cells = spoor_table_add_rows(rows, num_pairs);
    if (dnds->cells == NULL) {
        return spoor_no_memory(error);
    }
    status = name_pairs(alignment, rows, dnds->cells, error);
    return status == SPOOR_OK ? compare_pairs(dnds, num_pairs, error) : status;
}

void spoor_dnds_free(spoor_dnds *dnds)
{
    if (dnds != NULL) {
        spoor_codons_free(&dnds->codons);
        free(dnds);
    }
}
