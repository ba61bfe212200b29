/* Work stealing. All tasks start on rank 0, and differ greatly in length. A rank's queue is a range
 * of task numbers in one word, so its owner and its thieves need only compare-and-swap, and a
 * victim is never interrupted.
 *
 *     work_stealing [TASKS]
 */
#include "example.h"

#include <yonder.h>

typedef struct {
    uint32_t first, end;
} range_t;

/* Takes the first task of a queue or, for a thief, the later half. It may be empty. */
static range_t take(yd_ptr_t queue, bool stealing)
{
    range_t seen, before;

    yd_atomic(queue, NULL, &seen, YD_UINT64, YD_NO_OP, NULL, NULL);
    while (seen.first < seen.end) {
        uint32_t cut = seen.first + (stealing ? (seen.end - seen.first) / 2 : 1);
        range_t front = {seen.first, cut}, back = {cut, seen.end};

        yd_cas(queue, &seen, stealing ? &front : &back, &before, YD_UINT64, NULL, NULL);
        if (before.first == seen.first && before.end == seen.end)
            return stealing ? back : front;
        seen = before;
    }
    return seen;
}

/* Refills this rank's empty queue. If every queue is empty, what work remains has an owner. */
static bool steal(yd_ptr_t queues)
{
    for (int i = 1; i < yd_size(); i++) {
        range_t loot = take(yd_ptr_on(queues, (yd_rank() + i) % yd_size()), true);

        if (loot.first < loot.end) {
            yd_atomic(queues, &loot, NULL, YD_UINT64, YD_REPLACE, NULL, NULL);
            return true;
        }
    }
    return false;
}

/* Searches for a number that ends in up to 15 zero bits. */
static uint64_t run_task(uint32_t task)
{
    uint64_t found = stream_item(0, task), mask = ((uint64_t)1 << found % 16) - 1;

    for (uint64_t tries = 0; found & mask; tries++)
        found = scramble(found + tries);
    return found;
}

int main(int argc, char **argv)
{
    uint32_t tasks = (uint32_t)count_argument(argc, argv, 1, 2000);
    uint64_t sum = 0;
    yd_ptr_t queue;

    yd_init();
    int rank = yd_rank(), ranks = yd_size();
    yd_alloc(YD_WORLD, sizeof(range_t), NULL, &queue);
    yd_put(queue, &(range_t){0, rank == 0 ? tasks : 0}, sizeof(range_t), NULL, NULL);
    yd_complete(YD_WORLD);

    double start = seconds();
    do {
        for (range_t own = take(queue, false); own.first < own.end; own = take(queue, false))
            sum += run_task(own.first);
    } while (steal(queue));
    yd_allreduce(YD_WORLD, &sum, &sum, 1, YD_UINT64, YD_SUM, NULL);
    double elapsed = seconds() - start;
    yd_finalize();

    /* A task that was lost, or run twice, shows in the sum. */
    for (uint32_t task = 0; rank == 0 && task < tasks; task++)
        sum -= run_task(task);
    return report("work_stealing", rank, ranks, rank == 0 && sum != 0, elapsed);
}
