/* Static data, the stack and malloc's memory as targets. */
#include "tests/alloc/support.h"

enum { WORDS = 500 };

static void test_target(uint64_t *words)
{
    const uint64_t one = 1;
    uint64_t data[WORDS], old;
    yd_ptr_t mine;

    CHECK_OK(yd_expose(words, sizeof data, NULL, &mine));
    CHECK(yd_ptr_local(mine) == words);
    CHECK(yd_ptr_global(&words[7]).bits == yd_ptr_add(mine, 56).bits);
    check_usable(mine, sizeof data);
    memset(words, 0, sizeof data);
    yd_ptr_t theirs = from_next(mine);
    CHECK((yd_ptr_local(theirs) != NULL) == (next == me));

    for (int i = 0; i < WORDS; i++)
        data[i] = (uint64_t)i + 1;
    CHECK_OK(yd_acc(theirs, data, WORDS, YD_UINT64, YD_SUM, NULL, NULL));
    CHECK_OK(yd_atomic(theirs, &one, &old, YD_UINT64, YD_SUM, NULL, NULL));
    CHECK_EQ(old, 1);
    CHECK_REFUSED(yd_put(yd_ptr_add(theirs, 1), data, sizeof data, FLAGS(YD_REMOTE), NULL),
                  YD_ERR_BOUNDS, "past the end");
    CHECK_REFUSED(yd_get(&old, yd_ptr_add(theirs, -1), 8, NULL, NULL), YD_ERR_BOUNDS, "outside");
    settle();
    CHECK(words[0] == 2 && words[WORDS - 1] == WORDS);

    CHECK_REFUSED(yd_unexpose(yd_ptr_add(mine, 8)), YD_ERR_ARG, "isn't the start");
    CHECK_REFUSED(yd_free_local(mine), YD_ERR_ARG, "yd_unexpose");
    CHECK_OK(yd_unexpose(mine));
    CHECK_REFUSED(yd_unexpose(mine), YD_ERR_ARG, "once");
    CHECK(yd_ptr_global(words).bits == 0);

    /* The old pointer stays refused although the same memory is exposed again. */
    CHECK_OK(yd_expose(words, sizeof data, NULL, &mine));
    settle();
    CHECK_REFUSED(yd_get(&old, theirs, 8, NULL, NULL), YD_ERR_BOUNDS, "unexposed");
    settle();
    CHECK_OK(yd_unexpose(mine));
}

static void test_overlap(void)
{
    char bytes[100] = {0};
    yd_ptr_t whole, part, nothing;

    CHECK_OK(yd_expose(bytes, 100, NULL, &whole));
    CHECK_OK(yd_expose(bytes + 33, 10, NULL, &part));
    CHECK_OK(yd_expose(NULL, 0, NULL, &nothing));
    yd_ptr_t their_whole = from_next(whole), their_part = from_next(part);
    CHECK_OK(yd_put(yd_ptr_add(their_whole, 33), "ab", 2, NULL, NULL));
    CHECK_OK(yd_put(their_part, "c", 1, NULL, NULL));
    settle();
    CHECK(strcmp(bytes + 33, "cb") == 0);
    CHECK_OK(yd_unexpose(whole));
    CHECK_OK(yd_unexpose(part));
    CHECK_OK(yd_unexpose(nothing));
}

static void test_bad_input(void)
{
    _Alignas(8) char bytes[16];
    yd_ptr_t ptr;

    CHECK_REFUSED(yd_expose(NULL, 8, NULL, &ptr), YD_ERR_ARG, "NULL");
    CHECK_REFUSED(yd_expose(bytes, 8, NULL, NULL), YD_ERR_ARG, "`out`");
    CHECK_REFUSED(yd_expose(bytes, SIZE_MAX, NULL, &ptr), YD_ERR_ARG, "1 TiB");
    CHECK_REFUSED(yd_expose(bytes, 8, ATTR(.flags = YD_MEM_ZERO), &ptr), YD_ERR_ARG, "flags");
    CHECK_REFUSED(yd_expose(bytes + 1, 8, ATTR(.alignment = 8), &ptr), YD_ERR_ARG, "aligned");
    CHECK_REFUSED(yd_expose(bytes, 8, ATTR(.space = YD_SPACE_PINNED), &ptr), YD_ERR_ARG, "space");
}

int main(void)
{
    static uint64_t in_data[WORDS];
    uint64_t on_stack[WORDS], *on_heap = zeros(sizeof on_stack);

    job_start();
    test_target(in_data);
    test_target(on_stack);
    test_target(on_heap);
    test_overlap();
    test_bad_input();
    free(on_heap);
    return job_end();
}
