/* Single transfers of many pipeline stages, from rank 0 to the last. Given "huge", above 4 GiB. */
#include "tests/api/support/support.h"

#include <stdio.h>

/* ThreadSanitizer keeps four bytes of its own for each of the program's. */
#ifdef __SANITIZE_THREAD__
enum { FOOTPRINT = 5 };
#else
enum { FOOTPRINT = 1 };
#endif

static size_t available_bytes(void)
{
    FILE *file = fopen("/proc/meminfo", "r");
    const char label[] = "MemAvailable:";
    size_t bytes = 0;
    char line[128];

    CHECK(file != NULL);
    while (fgets(line, sizeof line, file))
        if (strncmp(line, label, strlen(label)) == 0)
            bytes = strtoull(line + strlen(label), NULL, 10) * KIB;
    fclose(file);
    return bytes;
}

/* Adding a word to its own complement leaves all ones. */
static void accumulate_complement(yd_ptr_t remote, uint64_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        words[i] = ~words[i];
    CHECK_OK(yd_acc(remote, words, count, YD_UINT64, YD_SUM, NOTIFY(0, 2), NULL));
}

static void take_all_of(uint64_t tag, size_t bytes)
{
    yd_notice_t notice;

    CHECK_OK(yd_notice_take(0, tag, &notice, NULL));
    CHECK_EQ(notice.bytes, bytes);
}

static void exchange(yd_ptr_t remote, void *buffer, size_t bytes)
{
    const void *target = me == ranks - 1 ? yd_ptr_local(remote) : NULL;

    if (buffer) {
        pattern_fill(buffer, bytes, 7);
        CHECK_OK(yd_put(remote, buffer, bytes, NOTIFY(0, 1), NULL));
        memset(buffer, 0, bytes);
        CHECK_OK(yd_get(buffer, remote, bytes, NULL, NULL));
        CHECK(pattern_holds(buffer, bytes, 7));
    }
    if (target) {
        take_all_of(1, bytes);
        CHECK(pattern_holds(target, bytes, 7));
    }
    settle();
    if (buffer)
        accumulate_complement(remote, buffer, bytes / sizeof(uint64_t));
    if (target) {
        take_all_of(2, bytes);
        CHECK(all_bytes_are(target, bytes, 0xff));
    }
    settle();
}

/* Returns false, on every rank, if the memory can't be had. */
static bool test_heap(size_t bytes)
{
    yd_ptr_t remote = {0};

    if (me == ranks - 1 && available_bytes() > FOOTPRINT * (2 * bytes + bytes / 2)) {
        yd_status_t status = yd_alloc_local(2 * bytes, NULL, &remote);

        /* The origin's buffer is private memory, so only this probe meets the cgroup's limit. */
        CHECK(status == YD_OK || status == YD_ERR_NOMEM);
        if (status == YD_OK) {
            CHECK_OK(yd_free_local(remote));
            CHECK_OK(yd_alloc_local(bytes, NULL, &remote));
        }
    }
    CHECK_OK(yd_broadcast(YD_WORLD, &remote, sizeof remote, ranks - 1, NULL));
    if (remote.bits == 0)
        return false;
    void *buffer = me == 0 ? zeros(bytes) : NULL;

    exchange(remote, buffer, bytes);
    if (me == ranks - 1)
        CHECK_OK(yd_free_local(remote));
    free(buffer);
    return true;
}

static void test_exposed(size_t bytes)
{
    region_t region = region_make(REGION_EXPOSED, bytes);
    void *buffer = me == 0 ? zeros(bytes) : NULL;

    exchange(region.at[ranks - 1], buffer, bytes);
    region_free(&region);
    free(buffer);
}

static void nothing(yd_call_t *call, const void *args, size_t bytes, void *user)
{
    (void)call, (void)args, (void)bytes, (void)user;
}

/* Behind a fence, a put within reach becomes a message. One this long first waits for its target,
 * which ends the fence's work; the next put to its bytes must follow it all the same. */
static void test_order_as_a_fence_ends(size_t bytes)
{
    yd_method_t method = method_define("nothing", nothing, NULL, 0);
    region_t region = region_make(REGION_SYMMETRIC, bytes);
    yd_ptr_t last = region_at(&region, ranks - 1, bytes - 1);
    char *buffer = zeros(bytes), seen = 0;

    if (me == 0) {
        CHECK_OK(yd_send(ranks - 1, method, NULL, 0, NULL, NULL));
        CHECK_OK(yd_fence(ranks - 1));
        CHECK_OK(yd_put(region.at[ranks - 1], buffer, bytes, FLAGS(YD_DEFER), NULL));
        CHECK_OK(yd_put(last, "x", 1, NULL, NULL));
        CHECK_OK(yd_flush(ranks - 1));
        CHECK_OK(yd_get(&seen, last, 1, NULL, NULL));
        CHECK_EQ(seen, 'x');
    }
    region_free(&region);
    free(buffer);
}

int main(int argc, char **argv)
{
    job_start();
    if (argc > 1 && strcmp(argv[1], "huge") == 0) {
        if (!test_heap(4096 * MIB + 4104)) {
            job_end();
            check_skip(
                "a transfer above 4 GiB needs 10 GiB of free memory, or 50 under ThreadSanitizer");
        }
    } else {
        CHECK(test_heap(33 * MIB + 8));
        test_exposed(9 * MIB - 8);
        test_order_as_a_fence_ends(64 * MIB + 1);
    }
    return job_end();
}
