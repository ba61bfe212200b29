/* Shared harness for the comparisons with peers.
 *
 * A program defines HAVE_* for what its model offers, includes this header,
 * implements the primitives declared below and calls bench_run().  Every
 * operation is therefore timed and checked by the same code for every model.
 *
 * Rank 0 is the origin and rank 1 the target.  Unless a test says otherwise
 * the target waits inside the library's barrier, where it may make progress.
 *
 *   usage:  prog [operation ...]      (default: all of them)
 *   output: name value unit           (or "name WRONG -", and exit status 1)
 */
#ifndef BENCH_H
#define BENCH_H

#include <stdalign.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    REPEATS = 5,
    MIB = 1 << 20,
    BULK = MIB / 8,      /* doubles in put1m */
    ACC = 64 * 1024 / 8, /* doubles in acc64k */
    BATCH = 1024,        /* operations per flush in the rate tests */
    ROWS = 128,          /* strided shape, in doubles, on both sides: */
    COLS = 8,            /*   128 rows of 64 B, 320 B apart */
    PITCH = 40,
};
#define REPEAT_SECONDS 0.04
#define BUSY_SECONDS 0.2
#define BUSY_ISSUE_SECONDS 0.01

/* The remotely accessible memory of each rank. */
struct segment {
    int64_t word, pad0[15];
    int64_t signal, pad1[15];
    double bulk[BULK];
};
#define AT(field) offsetof(struct segment, field)

static int rank, nranks;
static struct segment *mine;
static alignas(4096) double source[BULK];

/* ---- Primitives.  "at" is an offset in the segment of rank 1 - rank. ---- */

static void barrier(void);         /* the model's plain barrier */
static void sync_all(void);        /* barrier that also orders local accesses */
static double allreduce(double x); /* sum */
static void put(size_t at, const void *from, size_t bytes); /* non-blocking */
static void put_2d(size_t at, const double *from);          /* non-blocking */
static void flush(void);                                    /* remote completion */
static void get(void *to, size_t at, size_t bytes);         /* blocking */
static int64_t fetch_add(size_t at, int64_t n);             /* blocking */
static void put_signal(int64_t n);                          /* word = n, and only then signal = n */
static void wait_signal(int64_t n);
#ifdef HAVE_ACC
static void acc(size_t at, const double *from, int count); /* non-blocking */
static void acc_2d(size_t at, const double *from);         /* non-blocking */
#endif
#ifdef HAVE_ALLOC
static void alloc_free(size_t bytes); /* collective */
#endif

/* ---- Timing and reporting ---- */

static bool wrong, any_wrong;
static long done; /* iterations run so far in the current test */
static char **selection;

static inline double now(void)
{
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return (double)t.tv_sec + 1e-9 * (double)t.tv_nsec;
}

static inline void spin_until(double t)
{
    while (now() < t)
        ;
}

static inline void check(bool ok)
{
    if (!ok)
        wrong = true;
}

static int compare_doubles(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static double median(double t[REPEATS])
{
    qsort(t, REPEATS, sizeof *t, compare_doubles);
    return t[REPEATS / 2];
}

enum who { ORIGIN, EVERYONE };
typedef void loop_fn(long n);

/* Runs n iterations; every rank gets the time that rank 0 measured. */
static double time_loop(loop_fn *loop, enum who who, long n)
{
    sync_all();
    double t = now();
    if (who == EVERYONE || rank == 0)
        loop(n);
    t = now() - t;
    done += n;
    sync_all();
    return allreduce(rank == 0 ? t : 0);
}

/* Median seconds per iteration.  Finding the count doubles as the warm-up. */
static double measure(loop_fn *loop, enum who who)
{
    double t[REPEATS], trial;
    long n = 1;

    time_loop(loop, who, 1);
    while ((trial = time_loop(loop, who, n)) < REPEAT_SECONDS / 2)
        n *= 2;
    n = (long)((double)n * REPEAT_SECONDS / trial) + 1;
    for (int r = 0; r < REPEATS; r++)
        t[r] = time_loop(loop, who, n) / (double)n;
    return median(t);
}

/* Median seconds for one iteration while the target stays out of the library.
 * The clock starts when the operation is due, so a barrier that the busy
 * target left unfinished counts against the library too. */
static double measure_busy(loop_fn *loop)
{
    double t[REPEATS];

    time_loop(loop, ORIGIN, 1);
    for (int r = 0; r < REPEATS; r++, done++) {
        sync_all();
        double start = now();
        barrier();
        spin_until(start + (rank == 0 ? BUSY_ISSUE_SECONDS : BUSY_SECONDS));
        if (rank == 0)
            loop(1);
        t[r] = now() - start - BUSY_ISSUE_SECONDS;
    }
    sync_all();
    return median(t);
}

/* True if the command line selects this test; then also clears the segment. */
static bool begin(const char *name)
{
    bool selected = !*selection;
    for (char **s = selection; *s; s++)
        selected |= !strcmp(*s, name);
    if (selected) {
        sync_all();
        memset(mine, 0, sizeof *mine);
        done = 0;
        wrong = false;
        sync_all();
    }
    return selected;
}

static void report(const char *name, double value, const char *unit)
{
    bool bad = allreduce(wrong) != 0;
    any_wrong |= bad;
    if (rank == 0 && bad)
        printf("%s WRONG -\n", name);
    else if (rank == 0)
        printf("%s %.5g %s\n", name, value, unit);
    fflush(stdout);
}

/* A "Key: n kB" line of /proc/self/smaps_rollup, in MiB. */
static double memory_mib(const char *key)
{
    FILE *f = fopen("/proc/self/smaps_rollup", "r");
    char line[256];
    double kib = 0;

    while (f && fgets(line, sizeof line, f))
        if (!strncmp(line, key, strlen(key)))
            kib = strtod(line + strlen(key), NULL);
    if (f)
        fclose(f);
    return kib / 1024;
}

/* ---- The timed loops ---- */

enum { GET_VALUE = 0x5eed };

static void loop_put8(long n)
{
    for (int64_t v = done + 1, last = done + n; v <= last; v++) {
        put(AT(word), &v, 8);
        flush();
    }
}

static void loop_get8(long n)
{
    while (n--) {
        int64_t v = 0;
        get(&v, AT(word), 8);
        check(v == GET_VALUE);
    }
}

static void loop_fadd8(long n)
{
    for (int64_t v = done, end = done + n; v < end; v++)
        check(fetch_add(AT(word), 1) == v);
}

static void loop_put8_rate(long n)
{
    while (n--) {
        for (int i = 0; i < BATCH; i++)
            put(AT(bulk) + 8 * i, &source[i], 8);
        flush();
    }
}

static void loop_put1m(long n)
{
    while (n--) {
        put(AT(bulk), source, MIB);
        flush();
    }
}

static void loop_put_strided(long n)
{
    while (n--) {
        put_2d(AT(bulk), source);
        flush();
    }
}

#ifdef HAVE_ACC
static inline void loop_acc(long n, int count)
{
    while (n--) {
        acc(AT(bulk), source, count);
        flush();
    }
}

static void loop_acc8(long n) { loop_acc(n, 1); }
static void loop_acc64k(long n) { loop_acc(n, ACC); }

static void loop_acc_strided(long n)
{
    while (n--) {
        acc_2d(AT(bulk), source);
        flush();
    }
}
#endif

static void loop_notify(long n)
{
    for (int64_t v = done + 1, last = done + n; v <= last && rank < 2; v++) {
        if (rank == 0)
            put_signal(v);
        wait_signal(v);
        check(*(volatile int64_t *)&mine->word == v);
        if (rank == 1)
            put_signal(v);
    }
}

static void loop_barrier(long n)
{
    while (n--)
        barrier();
}

static void loop_allreduce8(long n)
{
    while (n--) {
        long sum = n * nranks + nranks * (nranks - 1) / 2;
        check(allreduce((double)(n + rank)) == (double)sum);
    }
}

#ifdef HAVE_ALLOC
static void loop_alloc_free(long n)
{
    while (n--)
        alloc_free(MIB);
}
#endif

/* The target's rows x cols block must be times * source, and the rest zero. */
static void check_block(int rows, int cols, int pitch, long times)
{
    for (int i = 0; i < BULK && rank == 1; i++) {
        bool inside = i / pitch < rows && i % pitch < cols;
        check(mine->bulk[i] == (inside ? (double)times * source[i] : 0));
    }
}

static inline void check_prefix(int count, long times) { check_block(1, count, BULK, times); }

static inline void bench_init(char **argv)
{
    selection = argv + 1;
    for (int i = 0; i < BULK; i++)
        source[i] = i + 1;
}

/* Runs the selected tests and returns the exit status. */
static int bench_run(char **argv)
{
    double rss = memory_mib("Rss:"), pss = memory_mib("Pss:"), t;

    bench_init(argv);
    if (begin("rss")) {
        report("rss", allreduce(rss) / nranks, "MiB");
        report("pss", allreduce(pss) / nranks, "MiB");
    }
    if (begin("put8")) {
        t = measure(loop_put8, ORIGIN);
        check(rank != 1 || mine->word == done);
        report("put8", t * 1e9, "ns");
    }
    if (begin("get8")) {
        mine->word = rank == 1 ? GET_VALUE : 0;
        report("get8", measure(loop_get8, ORIGIN) * 1e9, "ns");
    }
    if (begin("fadd8")) {
        t = measure(loop_fadd8, ORIGIN);
        check(rank != 1 || mine->word == done);
        report("fadd8", t * 1e9, "ns");
    }
    if (begin("put8_rate")) {
        t = measure(loop_put8_rate, ORIGIN);
        check_prefix(BATCH, 1);
        report("put8_rate", BATCH / t / 1e6, "M/s");
    }
    if (begin("put1m")) {
        t = measure(loop_put1m, ORIGIN);
        check_prefix(BULK, 1);
        report("put1m", MIB / t / 1e9, "GB/s");
    }
    if (begin("put_strided")) {
        t = measure(loop_put_strided, ORIGIN);
        check_block(ROWS, COLS, PITCH, 1);
        report("put_strided", t * 1e6, "us");
    }
#ifdef HAVE_ACC
    if (begin("acc8")) {
        t = measure(loop_acc8, ORIGIN);
        check_prefix(1, done);
        report("acc8", t * 1e9, "ns");
    }
    if (begin("acc64k")) {
        t = measure(loop_acc64k, ORIGIN);
        check_prefix(ACC, done);
        report("acc64k", ACC * 8 / t / 1e9, "GB/s");
    }
    if (begin("acc_strided")) {
        t = measure(loop_acc_strided, ORIGIN);
        check_block(ROWS, COLS, PITCH, done);
        report("acc_strided", t * 1e6, "us");
    }
#endif
    if (begin("notify"))
        report("notify", measure(loop_notify, EVERYONE) / 2 * 1e9, "ns");
    if (begin("barrier"))
        report("barrier", measure(loop_barrier, EVERYONE) * 1e9, "ns");
    if (begin("allreduce8"))
        report("allreduce8", measure(loop_allreduce8, EVERYONE) * 1e9, "ns");
    if (begin("busy_get")) {
        mine->word = rank == 1 ? GET_VALUE : 0;
        report("busy_get", measure_busy(loop_get8) * 1e6, "us");
    }
#ifdef HAVE_ACC
    if (begin("busy_acc")) {
        t = measure_busy(loop_acc8);
        check_prefix(1, done);
        report("busy_acc", t * 1e6, "us");
    }
#endif
#ifdef HAVE_ALLOC
    if (begin("alloc_free"))
        report("alloc_free", measure(loop_alloc_free, EVERYONE) * 1e6, "us");
#endif
    return any_wrong;
}

#endif
