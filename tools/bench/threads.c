/* The rows of two threads that use different memory. Each shows one thread's time for an operation,
 * so it equals the row of one thread if neither slows the other. */
#include "tools/bench/bench.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

/* Larger transfers are accumulates. */
enum { WORD = 8, APART = 1 << 20 };

typedef struct {
    size_t bytes, count;
    ptrdiff_t offset;
    atomic_int *absent; /* threads that have yet to reach the start */
    double seconds;
} work_t;

static void *work(void *argument)
{
    work_t *own = argument;
    const yd_attr_t remote = {.flags = YD_REMOTE};
    yd_ptr_t to = yd_ptr_add(bench.remote, own->offset);
    const char *from = bench.local + own->offset;

    for (--*own->absent; *own->absent > 0;)
        sched_yield();
    double start = bench_now();
    for (size_t left = own->count, bytes = own->bytes; left > 0; left--) {
        if (bytes == WORD)
            yd_put(to, from, WORD, &remote, NULL);
        else
            yd_acc(to, from, bytes / WORD, YD_DOUBLE, YD_SUM, &remote, NULL);
    }
    own->seconds = bench_now() - start;
    return NULL;
}

/* A launcher may have bound this rank to one core, where two threads would only take turns. The
 * kernel refuses the others if the job has none. */
static void *work_on_other_cores(void *argument)
{
    cpu_set_t cores;

    if (sched_getaffinity(0, sizeof cores, &cores) == 0 && CPU_COUNT(&cores) == 1) {
        cpu_set_t others;

        CPU_ZERO(&others);
        for (size_t core = 0; core < CPU_SETSIZE; core++)
            if (!CPU_ISSET(core, &cores))
                CPU_SET(core, &others);
        (void)sched_setaffinity(0, sizeof others, &others);
    }
    return work(argument);
}

static double one_thread(size_t bytes, size_t count)
{
    atomic_int absent = 1;
    work_t only = {bytes, count, 0, &absent, 0};

    work(&only);
    return only.seconds;
}

static double two_threads(size_t bytes, size_t count)
{
    atomic_int absent = 2;
    work_t first = {bytes, count, 0, &absent, 0}, second = {bytes, count, APART, &absent, 0};
    pthread_t thread;

    if (pthread_create(&thread, NULL, work_on_other_cores, &second) != 0)
        yd_abort(1, "yonder bench can't start a second thread. Raise the limit of `ulimit -u`.");
    work(&first);
    pthread_join(thread, NULL);
    return first.seconds > second.seconds ? first.seconds : second.seconds;
}

void bench_threads(void)
{
    bench_measure(&(bench_row_t){"put_one_thread", one_thread, WORD, 1, false});
    bench_measure(&(bench_row_t){"put_two_threads", two_threads, WORD, 1, false});
    bench_measure(&(bench_row_t){"accumulate_one_thread", one_thread, 512, 1, false});
    bench_measure(&(bench_row_t){"accumulate_two_threads", two_threads, 512, 1, false});
}
