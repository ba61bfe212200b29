/* yd_exit saves the output and skips exit handlers, while other threads go on using Yonder. */
#include "tests/api/support/support.h"

enum { THREADS = 3, STATUS = 5 };

static region_t region;

static void must_not_run(void) { abort(); }

static void run(int thread, void *user)
{
    uint64_t word = 1;

    (void)user;
    if (thread == 0) {
        pause_for(0.01);
        printf("the last word of rank %d\n", me);
        yd_exit(STATUS);
    }
    /* The last transfers may find their target gone. */
    for (;; word++) {
        (void)yd_put(region_at(&region, next, (size_t)thread * sizeof word), &word, sizeof word,
                     FLAGS(YD_REMOTE), NULL);
        (void)yd_poll(0);
    }
}

int main(void)
{
    job_start();
    region = region_make(REGION_SYMMETRIC, THREADS * sizeof(uint64_t));
    atexit(must_not_run);
    setvbuf(stdout, NULL, _IOFBF, BUFSIZ);
    threads_run(THREADS, run, NULL);
    return EXIT_FAILURE;
}
