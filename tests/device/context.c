/* Contexts and their queue with no device, and with the header just as a program includes it. */
#include "tests/alloc/support.h"

#include <pthread.h>
#include <yonder/device.h>

/* More than the queue has slots. */
enum { THREADS = 300 };

static yd_kernel_t context = YD_KERNEL_INIT;
static yd_ptr_t words;

static void test_opening(void)
{
    yd_kernel_t other = YD_KERNEL_INIT, zeroed = {0};
    uint64_t features;

    CHECK_OK(yd_kernel_features(&features));
    CHECK(features == YD_KERNEL_QUEUE && context.features == features);
    CHECK(context.rank == me && context.ranks == ranks && context.slot_count < THREADS);
    CHECK_REFUSED(yd_kernel_open(&context), YD_ERR_STATE, "open already");
    CHECK_REFUSED(yd_kernel_open(&zeroed), YD_ERR_ARG, "YD_KERNEL_INIT");
    CHECK_REFUSED(yd_kernel_open(NULL), YD_ERR_ARG, "`context`");
    CHECK_REFUSED(yd_kernel_close(&other), YD_ERR_ARG, "isn't open");
    CHECK_OK(yd_kernel_open(&other));
    CHECK_OK(yd_kernel_close(&other));
    CHECK_REFUSED(yd_kernel_close(&other), YD_ERR_ARG, "once");
    other.version++;
    other.size += 8;
    CHECK_REFUSED(yd_kernel_open(&other), YD_ERR_UNSUPPORTED, "version 2 of <yonder/device.h>");
}

static void post_at_once(int thread, void *gate)
{
    uint64_t value = (uint64_t)thread + 1;

    pthread_barrier_wait(gate);
    CHECK_OK(yd_kernel_put(
        &context, YD_THREAD,
        yd_kernel_ptr_add(yd_kernel_ptr_on(&context, words, next), 8 * (ptrdiff_t)thread), &value,
        8));
}

static void test_full_queue(void)
{
    pthread_barrier_t gate;

    pthread_barrier_init(&gate, NULL, THREADS);
    threads_run(THREADS, post_at_once, &gate);
    pthread_barrier_destroy(&gate);
    settle();
    for (int i = 0; i < THREADS; i++)
        CHECK_EQ(((uint64_t *)yd_ptr_local(words))[i], i + 1);
}

/* A kernel that outruns its target is slowed down, and its puts stay in order. */
static void test_stream(void)
{
    uint64_t *last = yd_ptr_local(words);

    settle();
    for (uint64_t value = 1001; value <= 1600; value++)
        CHECK_OK(yd_kernel_put(&context, YD_WARP, yd_ptr_on(words, next), &value, 8));
    await_word(last, 1600);
    settle();
    CHECK_EQ(*last, 1600);
}

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "fatal") == 0) {
        yd_init();
        yd_kernel_open(&context);
        yd_kernel_put(&context, YD_THREAD, words, &words, 8);
        FAIL("the job went on");
    }
    job_start();
    words = allocate(true, THREADS * sizeof(uint64_t), NULL);
    CHECK_OK(yd_kernel_open(&context));
    test_opening();
    test_full_queue();
    test_stream();
    /* It is left open, for the end of the job to close. */
    return job_end();
}
