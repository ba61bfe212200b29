#include "tests/api/support/support.h"

#include <pthread.h>
#include <stdio.h>
#include <time.h>

int me, ranks, next, previous;

void job_start(void)
{
    CHECK_OK(yd_init());
    job_started();
}

void job_started(void)
{
    yd_set_error_mode(YD_ERRORS_RETURN);
    me = yd_rank();
    ranks = yd_size();
    CHECK(me >= 0 && me < ranks);
    next = (me + 1) % ranks;
    previous = (me + ranks - 1) % ranks;
}

int job_end(void)
{
    CHECK_OK(yd_finalize());
    return EXIT_SUCCESS;
}

void settle(void) { CHECK_OK(yd_complete(YD_WORLD)); }

yd_method_t method_define(const char *name, yd_method_fn *fn, void *user, uint32_t flags)
{
    yd_method_t method = NULL;

    CHECK_OK(yd_method_register(name, fn, user, &(yd_method_attr_t){.flags = flags}, &method));
    return method;
}

void check_status(const char *file, int line, const char *call, yd_status_t status,
                  yd_status_t wanted)
{
    if (status != wanted)
        check_fail(file, line, "%s is %s, and should be %s. The last error: %s", call,
                   yd_status_name(status), yd_status_name(wanted), yd_last_error());
}

void check_message(const char *file, int line, const char *text)
{
    char rank[32] = "";

    if (yd_rank() >= 0)
        snprintf(rank, sizeof rank, "rank %d: ", me);
    if (!strstr(yd_last_error(), rank) || !strstr(yd_last_error(), text))
        check_fail(file, line, "the message lacks \"%s\" or \"%s\": %s", rank, text,
                   yd_last_error());
}

void pause_for(double seconds)
{
    time_t whole = (time_t)seconds;
    struct timespec left = {whole, (long)((seconds - (double)whole) * 1e9)};

    while (nanosleep(&left, &left) != 0)
        continue;
}

double clock_seconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

void await_word(const uint64_t *word, uint64_t value)
{
    double deadline = clock_seconds() + PATIENCE_SECONDS;

    while (__atomic_load_n(word, __ATOMIC_ACQUIRE) < value) {
        CHECK(clock_seconds() < deadline);
        pause_for(100e-6);
    }
}

typedef struct {
    pthread_t id;
    int number;
    thread_fn *fn;
    void *user;
} thread_t;

static void *thread_main(void *argument)
{
    const thread_t *thread = argument;

    thread->fn(thread->number, thread->user);
    return NULL;
}

void threads_run(int count, thread_fn *fn, void *user)
{
    thread_t *threads = zeros((size_t)count * sizeof *threads);

    for (int i = 0; i < count; i++) {
        threads[i] = (thread_t){.number = i, .fn = fn, .user = user};
        CHECK_EQ(pthread_create(&threads[i].id, NULL, thread_main, &threads[i]), 0);
    }
    for (int i = 0; i < count; i++)
        CHECK_EQ(pthread_join(threads[i].id, NULL), 0);
    free(threads);
}
