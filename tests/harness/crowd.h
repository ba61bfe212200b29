/* A crowded core on any machine, for one file of a program. It replaces sched_yield, to count the
 * calling thread's yields and make each as slow as beside a process that computes. */
#ifndef TESTS_HARNESS_CROWD_H
#define TESTS_HARNESS_CROWD_H

#include "tests/harness/check.h"

#include <sched.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static _Thread_local bool crowd_is_counting;
static _Thread_local int crowd_yields;

int sched_yield(void)
{
    if (!crowd_is_counting)
        return (int)syscall(SYS_sched_yield);
    crowd_yields++;
    return nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
}

/* Before the job starts: leaves this process the first of its processors. */
static inline void crowd_one_core(void)
{
    cpu_set_t cpus;
    size_t first = 0;

    CHECK_OK(sched_getaffinity(0, sizeof cpus, &cpus));
    while (!CPU_ISSET(first, &cpus))
        first++;
    CPU_ZERO(&cpus);
    CPU_SET(first, &cpus);
    CHECK_OK(sched_setaffinity(0, sizeof cpus, &cpus));
}

/* A call that finds nothing keeps yielding, but does so in few of its turns. */
static inline void crowd_check_yields(void (*fruitless)(void))
{
    enum { YIELDS = 10, FEWEST_TURNS_EACH = 32 };
    long turns = 0;

    crowd_is_counting = true;
    for (crowd_yields = 0; crowd_yields < YIELDS; turns++)
        fruitless();
    crowd_is_counting = false;
    CHECK(turns > (long)YIELDS * FEWEST_TURNS_EACH);
}

#endif
