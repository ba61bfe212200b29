/* Every rank talks to a few others by each kind of message. Rank 0 prints the shape of the job. */
#include "tests/harness/check.h"

#include <yonder.h>

enum { WORDS = 20000, TAG = 7 };

typedef struct {
    int64_t sum, from_left[WORDS];
} board_t;

static void answer(yd_call_t *call, const void *args, size_t bytes, void *user)
{
    int rank = yd_rank();

    (void)args, (void)bytes, (void)user;
    CHECK_OK(yd_reply(call, &rank, sizeof rank));
}

static void pass_right(yd_ptr_t board, int rank, int size)
{
    static int64_t words[WORDS];
    const board_t *mine = yd_ptr_local(board);
    int left = (rank + size - 1) % size;
    yd_ptr_t slot = yd_ptr_add(yd_ptr_on(board, (rank + 1) % size), offsetof(board_t, from_left));

    for (int i = 0; i < WORDS; i++)
        words[i] = (int64_t)rank * WORDS + i;
    CHECK_OK(yd_put(slot, words, sizeof words, &(yd_attr_t){.flags = YD_NOTIFY, .tag = TAG}, NULL));
    CHECK_OK(yd_notice_take(left, TAG, NULL, NULL));
    for (int i = 0; i < WORDS; i++)
        CHECK_EQ(mine->from_left[i], (int64_t)left * WORDS + i);
    memset(words, 0, sizeof words);
    CHECK_OK(yd_get(words, slot, sizeof words, NULL, NULL));
    CHECK_EQ(words[WORDS - 1], (int64_t)rank * WORDS + WORDS - 1);
}

static void count_at_rank_0(yd_ptr_t board, int size)
{
    int64_t one = 1, seen;

    CHECK_OK(yd_atomic(yd_ptr_on(board, 0), &one, &seen, YD_INT64, YD_SUM, NULL, NULL));
    CHECK(seen >= 0 && seen < size);
    CHECK_OK(yd_complete(YD_WORLD));
    CHECK_OK(yd_get(&seen, yd_ptr_on(board, 0), sizeof seen, NULL, NULL));
    CHECK_EQ(seen, size);
}

static void call_across(yd_method_t method, int rank, int size)
{
    int opposite = (rank + size / 2) % size, reply = -1;
    size_t room = sizeof reply;

    CHECK_OK(yd_call(opposite, method, NULL, 0, &reply, &room, NULL, NULL));
    CHECK_EQ(reply, opposite);
}

static void print_shape(yd_ptr_t board, int rank, int size)
{
    yd_place_t here, next;
    int last[2];

    CHECK_OK(yd_rank_place(rank, &here));
    CHECK_OK(yd_rank_place((rank + 1) % size, &next));
    CHECK_EQ(yd_ptr_local(yd_ptr_on(board, (rank + 1) % size)) != NULL, here.node == next.node);
    CHECK_OK(
        yd_allreduce(YD_WORLD, last, (int[]){here.machine, here.node}, 2, YD_INT32, YD_MAX, NULL));
    if (rank == 0)
        printf("ranks=%d machines=%d nodes=%d\n", size, last[0] + 1, last[1] + 1);
}

int main(void)
{
    yd_method_t method;
    yd_ptr_t board;

    CHECK_OK(yd_init());
    int rank = yd_rank(), size = yd_size();
    CHECK_OK(yd_method_register("answer", answer, NULL, NULL, &method));
    CHECK_OK(yd_alloc(YD_WORLD, sizeof(board_t), &(yd_mem_attr_t){.flags = YD_MEM_ZERO}, &board));
    pass_right(board, rank, size);
    count_at_rank_0(board, size);
    call_across(method, rank, size);
    print_shape(board, rank, size);
    CHECK_OK(yd_free(YD_WORLD, board));
    CHECK_OK(yd_finalize());
    return 0;
}
