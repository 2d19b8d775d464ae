/* Print the least diverse 50 kb window of a VCF. */
#include <math.h>
#include <stdio.h>

#include <spoor/spoor.h>

static void print_lowest(const spoor_table *windows)
{
    const int pi = spoor_table_find(windows, "pi");
    const int start = spoor_table_find(windows, "start");
    size_t lowest = 0;
    double lowest_pi = INFINITY;
    for (size_t row = 0; row < spoor_table_num_rows(windows); row++) {
        if (spoor_table_number(windows, row, pi) < lowest_pi) {
            lowest_pi = spoor_table_number(windows, row, pi);
            lowest = row;
        }
    }
    if (isfinite(lowest_pi)) {
        printf("%s:%.0f pi=%g\n", spoor_table_text(windows, lowest, 0),
               spoor_table_number(windows, lowest, start), lowest_pi);
    }
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: diversity FILE.vcf\n", stderr);
        return 2;
    }
    spoor_error error;
    spoor_job *job = NULL;
    spoor_table *windows = NULL;
    const int failed =
        spoor_job_create("stats", &job, &error) || spoor_job_set(job, "stat", "pi", &error) ||
        spoor_job_set(job, "window", "50kb", &error) || spoor_job_add_input(job, argv[1], &error) ||
        spoor_job_run(job, &windows, &error);
    if (failed) {
        fprintf(stderr, "%s\n", error.message);
    } else {
        print_lowest(windows);
    }
    spoor_table_free(windows);
    spoor_job_free(job);
    return failed;
}
