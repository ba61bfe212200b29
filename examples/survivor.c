/* Counts primes with workers, one of which is killed. Rank 0 gives its task to another.
 *
 *     yonder run --survive -n 4 survivor
 */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <yonder.h>

enum { TASKS = 100, TASK_SIZE = 10000, PRIMES_BELOW_A_MILLION = 78498, MAX_RANKS = 64 };

typedef struct {
    int task;
    long primes;
    size_t reply_bytes;
} assignment_t;

static bool is_prime(int number)
{
    for (int divisor = 2; divisor * divisor <= number; divisor++)
        if (number % divisor == 0)
            return false;
    return number > 1;
}

static void count_primes(yd_call_t *call, const void *args, size_t bytes, void *user)
{
    int first = *(const int *)args * TASK_SIZE;
    long primes = 0;

    (void)bytes, (void)user;
    if (yd_rank() == 1)
        raise(SIGKILL);
    for (int number = first; number < first + TASK_SIZE; number++)
        primes += is_prime(number);
    yd_reply(call, &primes, sizeof primes);
}

/* Rank 0's books. The first three are by the worker's rank. */
static assignment_t assignments[MAX_RANKS];
static yd_req_t requests[MAX_RANKS];
static bool lost[MAX_RANKS];
static int waiting[TASKS], waiting_count, done, lost_count;
static long total;

static void settle(int worker, yd_status_t status)
{
    if (status == YD_OK) {
        total += assignments[worker].primes;
        done++;
        return;
    }
    if (status != YD_ERR_PEER || ++lost_count == yd_size() - 1)
        yd_abort(EXIT_FAILURE, yd_last_error());
    printf("survivor: rank %d has died; task %d goes to another\n", worker,
           assignments[worker].task);
    lost[worker] = true;
    waiting[waiting_count++] = assignments[worker].task;
}

static void assign(int worker, yd_method_t method)
{
    assignment_t *job = &assignments[worker];

    *job = (assignment_t){.task = waiting[--waiting_count], .reply_bytes = sizeof job->primes};
    yd_status_t status = yd_call(worker, method, &job->task, sizeof job->task, &job->primes,
                                 &job->reply_bytes, NULL, &requests[worker]);
    if (!requests[worker])
        settle(worker, status);
}

static void manage(yd_method_t method)
{
    size_t ranks = (size_t)yd_size(), finished;

    for (; waiting_count < TASKS; waiting_count++)
        waiting[waiting_count] = waiting_count;
    while (done < TASKS) {
        for (int worker = 1; worker < yd_size() && waiting_count > 0; worker++)
            if (!lost[worker] && !requests[worker])
                assign(worker, method);
        yd_status_t status = yd_wait_any(requests, ranks, &finished, YD_FOREVER);
        if (finished < ranks)
            settle((int)finished, status);
    }
}

int main(void)
{
    yd_method_t method;
    bool right = true;

    yd_init();
    if (yd_size() < 3 || yd_size() > MAX_RANKS)
        yd_abort(EXIT_FAILURE, "survivor needs 3 to 64 ranks: yonder run --survive -n 4 survivor");
    yd_method_register("count_primes", count_primes, NULL, NULL, &method);

    /* Rank 0 starts only when every worker has the method and expects a death. */
    yd_set_error_mode(YD_ERRORS_RETURN);
    yd_barrier(YD_WORLD, NULL);

    if (yd_rank() == 0) {
        manage(method);
        right = total == PRIMES_BELOW_A_MILLION;
        printf("survivor: %ld primes below a million: %s\n", total, right ? "right" : "WRONG");
    }
    /* The workers serve their calls in here. */
    yd_finalize();
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
