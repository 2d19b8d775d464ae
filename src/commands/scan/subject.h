/* A scan under way. Each population, their comparison and each environmental variable is a subject
 * that is scanned by itself; their regions are then ranked together. Where the user chose the
 * methods, each contrast of two or three populations is a subject in place of the comparison. */
#pragma once

#include "commands/scan/populations.h"
#include "commands/scan/scan.h"
#include "infer/comparison/direction.h"
#include "infer/finemap/finemap.h"
#include "infer/null/calibration.h"

/* The populations that are compared, with the largest sample first, so that the order in which they
 * were named does not matter. */
typedef struct {
    spoor_scanned_population **members;
    size_t count;
    spoor_sample sample;
    const spoor_contig *smaller; /* The same, with as many of each as the detector takes. */
    spoor_distances distances;
    spoor_comparison comparison;
    spoor_tracks measures;
    spoor_usual_diversity diversity;
} spoor_compared;

typedef struct {
    const char *name;                     /* NULL if no populations were named. */
    spoor_scanned_population *population; /* Its one population; or else */
    spoor_compared *compared;             /* those compared; or neither, in a contrast. */
    size_t test;                          /* See spoor_population_axis. */
    double weight; /* Its share of the run's false discoveries, in any unit. */
    spoor_sample sample;
    spoor_sfs sfs;
    spoor_study study;
    spoor_input_traits traits;

    spoor_battery_settings methods;
    spoor_battery battery;
    spoor_tracks tracks;

    bool by_detector;
    spoor_tracks detected;
    spoor_differentiation differentiation;

    spoor_sample null_sample; /* What the null imitates. */
    spoor_b_map fitted_b;     /* From the annotation, if no B map was given. */
    spoor_calibration calibration;

    spoor_scores scores;
    spoor_features features;           /* Of the methods' signals, which are cited as evidence. */
    const spoor_individuals *together; /* All the populations, for their inversions. */
    spoor_region *regions;
    size_t num_regions;
    spoor_arena arena;
} spoor_subject;

typedef struct {
    const spoor_scan_request *request;
    spoor_findings *findings;
    spoor_dataset data;
    spoor_count_priors priors; /* Where it has reads. */
    spoor_battery_settings battery;
    spoor_populations populations;
    spoor_compared compared;
    size_t num_contrasts;
    spoor_subject *subjects;
    size_t num_subjects;
    double weight;             /* Of all the subjects that have a verdict. */
    spoor_region *regions;     /* Of all subjects, in order of rank. */
    spoor_fine_map *fine_maps; /* For each of them; without `variants` if it has none. */
    size_t num_regions;
    spoor_arena arena;
} spoor_scanner;

/* Each scans the next subject: it runs the methods, scores the windows, calibrates, and finds the
 * regions. A comparison, in subject_comparison.c, adds a subject for each variable too. */
int spoor_scan_population(spoor_scanner *scanner, spoor_scanned_population *population,
                          double weight, spoor_error *error);
int spoor_scan_contrast(spoor_scanner *scanner, const spoor_contrast *contrast, double weight,
                        spoor_error *error);
int spoor_scan_comparison(spoor_scanner *scanner, spoor_error *error);

/* Their steps. The first starts a subject on contigs that lie in `spool`. */
int spoor_subject_run_methods(spoor_scanner *scanner, const spoor_contig *contigs,
                              const spoor_spool *spool, spoor_error *error);
int spoor_subject_lay_out(const spoor_sample *sample, spoor_tracks *tracks, spoor_error *error);

/* The last, in subject_verdict.c, for so many subjects from the one at hand, which share a null. */
int spoor_subjects_judge(spoor_scanner *scanner, size_t count, spoor_error *error);

/* Whether the windows are scored by the detector and by comparison, and not by chosen methods. */
static inline bool spoor_scan_is_by_default(const spoor_scanner *scanner)
{
    const spoor_battery_settings *asked = &scanner->battery;
    return asked->alone == NULL && asked->methods.count == 0 && asked->model_path == NULL;
}

/* Why some or all of its regions have no verdict, or NULL. */
static inline const char *spoor_subject_caveat(const spoor_subject *subject)
{
    return subject->calibration.lacks_power
               ? "Even strong sweeps would seldom show in these data, so finding none means "
                 "nothing; more individuals, denser SNPs or phase would help."
               : subject->calibration.refusal;
}

static inline spoor_subject *spoor_subject_at_hand(const spoor_scanner *scanner)
{
    return &scanner->subjects[scanner->num_subjects - 1];
}

void spoor_subject_free(spoor_subject *subject);
