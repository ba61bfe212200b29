/* cut_link COMMAND: rank 0 runs COMMAND, which cuts the link between the two ranks. One of them
 * then has a message in flight, and the other only waits. */
#include "tests/harness/check.h"

#include <yonder.h>

int main(int argc, char **argv)
{
    yd_ptr_t word;
    int64_t value;
    int dead;
    size_t count;

    CHECK_OK(yd_init());
    CHECK(argc == 2 && yd_size() == 2);
    int rank = yd_rank();
    CHECK_OK(yd_alloc(YD_WORLD, sizeof value, NULL, &word));
    yd_set_error_mode(YD_ERRORS_RETURN);

    /* A rank that computes for longer than the deadline isn't taken for dead. */
    if (rank == 1)
        sleep(2);
    CHECK_OK(yd_barrier(YD_WORLD, NULL));

    if (rank == 0) {
        CHECK_OK(yd_notice_take(1, 1, NULL, NULL));
        CHECK_OK(system(argv[1]));
        CHECK_EQ(yd_get(&value, yd_ptr_on(word, 1), sizeof value, NULL, NULL), YD_ERR_PEER);
    } else {
        CHECK_OK(
            yd_put(yd_ptr_on(word, 0), NULL, 0, &(yd_attr_t){.flags = YD_NOTIFY, .tag = 1}, NULL));
        CHECK_EQ(yd_notice_take(0, 1, NULL, NULL), YD_ERR_PEER);
    }
    printf("%s\n", yd_last_error());
    CHECK_OK(yd_dead_ranks(&dead, 1, &count));
    CHECK_EQ(count, 1);
    CHECK_EQ(dead, 1 - rank);
    CHECK_OK(yd_finalize());
    return 0;
}
