/* ABC's table of simulations: made for a site. */
#include <inttypes.h>
#include <string.h>

#include "base/numeric.h"
#include "infer/abc/abc.h"
#include "infer/training/training_set.h"
#include "learn/familiarity.h"
#include "model/naming.h"

enum {
    STANDING = SPOOR_TRUTH_INITIAL_FREQUENCY + 1, /* The truths before it are parameters too. */
    NUM_PARAMETERS
};

static const char *const parameter_names[NUM_PARAMETERS] = {"s", "onset_time", "initial_frequency",
                                                            "standing_variation"};

static const char *const parameter_labels[NUM_PARAMETERS] = {
    "Selection coefficient, s", "Onset (generations ago)", "Initial frequency",
    "Standing variation"};

static int find_site(const spoor_design *design, const char *site, size_t *contig_out,
                     int64_t *position_out, spoor_error *error)
{
    const spoor_sample *sample = &design->sample;
    spoor_typed_site typed;
    if (!spoor_parse_site(site, &typed) || (typed.contig_length == 0 && sample->num_contigs > 1)) {
        return spoor_fail(error, SPOOR_ERR_USAGE, "--site takes CHROM:POS, or POS for one contig");
    }
    for (size_t index = 0; index < sample->num_contigs; index++) {
        const spoor_contig *contig = &sample->contigs[index];
        if (spoor_site_may_lie_on(typed, contig->name) && typed.position >= contig->start &&
            typed.position <= contig->end) {
            *position_out = typed.position;
            *contig_out = index;
            return SPOOR_OK;
        }
    }
    return spoor_fail(error, SPOOR_ERR_DATA, "the site %s is not within the input", site);
}

/* Every example lies at the site, and takes its map, mask and missing calls. */
typedef struct {
    spoor_design design;
    spoor_layout layout;
    spoor_training_set set;
} locus;

static void gather(const spoor_training_set *set, spoor_abc_table *table, spoor_arena *arena)
{
    const size_t count = set->rows.num_rows - 1;
    table->features = spoor_matrix_columns(set->rows, 0, spoor_shape_size(table->shape), arena);
    table->values = SPOOR_NEW(arena, const double *, NUM_PARAMETERS);
    double *values = SPOOR_NEW(arena, double, NUM_PARAMETERS *count);
    for (size_t parameter = 0; !arena->failed && parameter < NUM_PARAMETERS; parameter++) {
        table->values[parameter] = values;
        for (const spoor_truths *truths = set->truths; truths < set->truths + count; truths++) {
            *values++ = parameter == STANDING ? truths->class == SPOOR_CLASS_SOFT
                                              : truths->values[parameter];
        }
    }
}

/* Learned summaries can look ordinary for data that are not, so the novelty statistics are
 * tested too. */
static int measure_familiarity(const spoor_training_set *set, spoor_abc_table *table,
                               spoor_arena *arena, spoor_error *error)
{
    const size_t count = set->rows.num_rows - 1;
    const spoor_matrix novelty = spoor_matrix_columns(set->rows, table->features.num_columns,
                                                      SPOOR_NUM_NOVELTY_STATISTICS, arena);
    const uint8_t *labels = SPOOR_NEW(arena, uint8_t, count);
    if (arena->failed) {
        return spoor_no_memory(error);
    }
    const spoor_labelled halves[] = {{spoor_matrix_rows(novelty, 0, count / 2), labels, 1},
                                     {spoor_matrix_rows(novelty, count / 2, count / 2), labels, 1}};
    spoor_archive archive = {0};
    spoor_unpacker from = {&archive};
    spoor_familiarity familiarity;
    int status = spoor_familiarity_fit(&halves[0], &halves[1], &archive, error);
    spoor_familiarity_open(&familiarity, &from, SPOOR_NUM_NOVELTY_STATISTICS, 1);
    status = status ? status : spoor_unpacker_status(&from, error);
    if (status == SPOOR_OK) {
        float scratch[2 * SPOOR_NUM_NOVELTY_STATISTICS];
        table->familiarity = spoor_familiarity_of(&familiarity, spoor_matrix_row(novelty, count),
                                                  &(float){1}, scratch);
    }
    spoor_archive_free(&archive);
    return status;
}

static int observe(locus *self, const char *site, float *row, spoor_error *error)
{
    spoor_design *design = &self->design;
    int status = find_site(design, site, &design->site_contig, &design->site, error);
    status =
        status ? status
               : spoor_layout_describe(&self->layout, &design->sample.contigs[design->site_contig],
                                       (design->site - 1) / design->sample.window, 1, row, error);
    if (status == SPOOR_OK && !spoor_layout_row_is_usable(&self->layout, row)) {
        status = spoor_fail(error, SPOOR_ERR_UNSUITED,
                            "too little is callable around %s for windows of %" PRId64
                            " bp; lower --window or --flanks",
                            site, design->sample.window);
    }
    return status;
}

int spoor_abc_simulate(const spoor_abc_settings *settings, uint64_t seed, const spoor_steps *steps,
                       const spoor_log *log, spoor_arena *arena, spoor_abc_table *table_out,
                       spoor_error *error)
{
    static const spoor_class classes[] = {SPOOR_CLASS_HARD, SPOOR_CLASS_SOFT};
    locus self = {0};
    spoor_design *design = &self.design;
    int status = spoor_layout_check(settings->features, error);
    status =
        status ? status : spoor_design_open(design, &settings->design, seed, steps, log, error);
    status =
        status ? status
               : spoor_layout_open(&self.layout, settings->features, design->sample.window,
                                   design->flanks, spoor_design_study(design), design, seed, error);
    design->all_partial = settings->design.priors[SPOOR_DESIGN_FINAL_FREQUENCY] != NULL;
    const size_t width = spoor_layout_width(&self.layout);
    float *observed = SPOOR_NEW(arena, float, width);
    status = status || observed != NULL ? status : spoor_no_memory(error);
    status = status ? status : observe(&self, settings->site, observed, error);
    if (status == SPOOR_OK && !design->sample.contigs[design->site_contig].has_map &&
        isnan(settings->design.input.recombination_rate)) {
        spoor_log_note(log, "warning: s scales with the rate of recombination, which was guessed "
                            "from LD; give --map or --recombination-rate");
    }
    const spoor_replicates run = {2 * (size_t) settings->examples, spoor_mix(seed), .log = log,
                                  steps};
    status = status ? status
                    : spoor_training_set_simulate(&self.set, &self.layout, design, classes, 2, run,
                                                  error);
    status = status || spoor_training_set_grow(&self.set, 1) ? status : spoor_no_memory(error);
    if (status == SPOOR_OK && !spoor_steps_are_partial(steps)) {
        memcpy(spoor_matrix_row(self.set.rows, run.count), observed, width * sizeof(float));
        *table_out = (spoor_abc_table){.shape = self.layout.shape,
                                       .names = parameter_names,
                                       .labels = parameter_labels,
                                       .num_parameters = NUM_PARAMETERS};
        gather(&self.set, table_out, arena);
        status = measure_familiarity(&self.set, table_out, arena, error);
    }
    spoor_training_set_free(&self.set);
    spoor_layout_free(&self.layout);
    spoor_design_free(design);
    return status;
}
