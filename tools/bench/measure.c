/* Timing a row, and printing it. */
#include "tools/bench/bench.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { SAMPLES = 5 };

double bench_now(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static int compare_seconds(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

/* Every rank that takes part must choose the same count, so all go by the origin's clock. */
static bool is_long_enough(const bench_row_t *row, size_t count)
{
    double start = bench_now();

    row->run(row->bytes, count);
    bool enough = bench_now() - start >= bench.seconds / SAMPLES / 2;
    if (row->collective)
        yd_broadcast(YD_WORLD, &enough, sizeof enough, 0, NULL);
    return enough;
}

static double median_seconds(const bench_row_t *row)
{
    double samples[SAMPLES];
    size_t count = 1;

    row->run(row->bytes, 1); /* connects, and touches the pages */
    while (!is_long_enough(row, count))
        count *= 2;
    for (int i = 0; i < SAMPLES; i++)
        samples[i] = row->run(row->bytes, count) / (double)(count * row->operations);
    qsort(samples, SAMPLES, sizeof *samples, compare_seconds);
    return samples[SAMPLES / 2];
}

static const char *describe_path(void)
{
    if (bench.target == 0)
        return "itself";
    return yd_ptr_local(bench.remote) ? "by shared memory" : "through UCX";
}

void bench_print_heading(void)
{
    if (bench.csv) {
        puts("name,bytes,microseconds,million_per_second,gigabytes_per_second");
        return;
    }
    printf("Yonder %s, %d rank%s: from rank 0 to rank %d, %s\n\n", yd_version(), yd_size(),
           yd_size() == 1 ? "" : "s", bench.target, describe_path());
    printf("%-26s %9s %12s %11s %9s\n", "", "bytes", "us each", "million/s", "GB/s");
}

void bench_measure(const bench_row_t *row)
{
    double each = row->collective || yd_rank() == 0 ? median_seconds(row) : 0;

    if (yd_rank() == 0) {
        printf(bench.csv ? "%s,%zu,%.5g,%.5g,%.5g\n" : "%-26s %9zu %12.4f %11.4f %9.3f\n",
               row->name, row->bytes, each * 1e6, 1e-6 / each, (double)row->bytes * 1e-9 / each);
        (void)fflush(stdout);
    }
    yd_complete(YD_WORLD);
}
