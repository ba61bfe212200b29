/* fault SEED VICTIM PHASE MICROSECONDS [survive]: a mixed workload, in which VICTIM is killed that
 * long into PHASE, which is `start`, `work` or `end`. Survivors check that nothing among them was
 * lost. */
#include "tests/harness/check.h"

#include <signal.h>
#include <time.h>
#include <yonder.h>

enum { MAX_RANKS = 8, BLOCK_WORDS = 16384, STEPS_PER_ROUND = 12, ROUNDS_BEFORE_END = 3 };

/* How often one rank has done each thing to another. */
typedef struct {
    int64_t accumulated, added, called, locked;
} tally_t;

typedef struct {
    int64_t lock, guarded[2]; /* the victim counts in the second */
    int64_t added[MAX_RANKS], sums[MAX_RANKS][BLOCK_WORDS], blocks[MAX_RANKS][BLOCK_WORDS];
} board_t;

static int rank, size, victim;
static uint64_t random_state;
static yd_ptr_t board;
static yd_method_t count_method;
static tally_t sent[MAX_RANKS];
static _Atomic int64_t calls_from[MAX_RANKS];
static int64_t ones[BLOCK_WORDS], block[BLOCK_WORDS], echo[BLOCK_WORDS];

#define AT(target, field) yd_ptr_add(yd_ptr_on(board, target), (ptrdiff_t)offsetof(board_t, field))
#define ROW(target, field) yd_ptr_add(AT(target, field), rank *(ptrdiff_t)sizeof block)
#define TRY(target, call) succeeded(__LINE__, (target) == victim, (call))
/* For a call that can report the loss of an earlier transfer to the victim. */
#define TRY_ANY(call) succeeded(__LINE__, true, (call))

static bool succeeded(int line, bool may_fail, yd_status_t status)
{
    if (status != YD_OK && !(may_fail && status == YD_ERR_PEER))
        check_fail(__FILE__, line, "%s", yd_last_error());
    return status == YD_OK;
}

static size_t random_below(size_t limit)
{
    random_state = random_state * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(random_state >> 33) % limit;
}

static void arm_timer(long microseconds)
{
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL};
    struct itimerspec when = {
        .it_value = {microseconds / 1000000, microseconds % 1000000 * 1000 + 1}};
    timer_t timer;

    CHECK_OK(timer_create(CLOCK_MONOTONIC, &event, &timer));
    CHECK_OK(timer_settime(timer, 0, &when, NULL));
}

static void count_call(yd_call_t *call, const void *args, size_t bytes, void *user)
{
    (void)user;
    calls_from[yd_call_source(call)]++;
    TRY(yd_call_source(call), yd_reply(call, args, bytes));
}

static void put_and_get(int target, size_t words)
{
    block[0] = block[words - 1] = (int64_t)random_state;
    if (TRY(target, yd_put(ROW(target, blocks), block, words * sizeof *block, NULL, NULL)) &&
        TRY(target, yd_get(echo, ROW(target, blocks), words * sizeof *echo, NULL, NULL)))
        CHECK_OK(memcmp(block, echo, words * sizeof *echo));
}

static void call(int target, size_t words)
{
    size_t room = sizeof echo;

    if (TRY(target,
            yd_call(target, count_method, ones, words * sizeof *ones, echo, &room, NULL, NULL)))
        CHECK(room == words * sizeof *ones && echo[words - 1] == 1);
    sent[target].called++;
}

static void count_under_lock(int target)
{
    yd_ptr_t counter = rank == victim ? AT(target, guarded[1]) : AT(target, guarded[0]);
    int64_t value;

    if (!TRY(target, yd_lock(AT(target, lock), YD_LOCK_EXCLUSIVE, NULL)))
        return;
    if (TRY(target, yd_get(&value, counter, sizeof value, NULL, NULL)))
        TRY(target, yd_put(counter, &(int64_t){value + 1}, sizeof value, NULL, NULL));
    TRY_ANY(yd_unlock(AT(target, lock), NULL));
    sent[target].locked++;
}

static void step(void)
{
    int target = (int)random_below((size_t)size);
    size_t words = 1 + random_below(random_below(4) ? 16 : BLOCK_WORDS);

    switch (random_below(5)) {
    case 0:
        put_and_get(target, words);
        break;
    case 1:
        TRY(target, yd_acc(ROW(target, sums), ones, words, YD_INT64, YD_SUM, NULL, NULL));
        sent[target].accumulated++;
        break;
    case 2:
        TRY(target, yd_atomic(yd_ptr_add(AT(target, added), rank * (ptrdiff_t)sizeof *ones), ones,
                              NULL, YD_INT64, YD_SUM, NULL, NULL));
        sent[target].added++;
        break;
    case 3:
        call(target, words);
        break;
    default:
        count_under_lock(target);
    }
}

static bool meet(uint64_t round)
{
    size_t words = round % 8 == 1 ? BLOCK_WORDS : 1;
    yd_ptr_t memory;

    switch (round % 4) {
    case 0:
        return TRY_ANY(yd_barrier(YD_WORLD, NULL));
    case 1:
        if (!TRY_ANY(yd_allreduce(YD_WORLD, echo, ones, words, YD_INT64, YD_SUM, NULL)))
            return false;
        CHECK_EQ(echo[words - 1], size);
        return true;
    case 2:
        return TRY_ANY(yd_broadcast(YD_WORLD, block, 4096, (int)(round / 4) % size, NULL));
    default:
        return TRY_ANY(yd_alloc(YD_WORLD, 4096, NULL, &memory)) &&
               TRY_ANY(yd_free(YD_WORLD, memory));
    }
}

/* The notice is awaited after the collective, which shows that its sender hasn't given up. */
static bool work_a_round(uint64_t round)
{
    int left = (rank + size - 1) % size, right = (rank + 1) % size;

    for (int i = 0; i < STEPS_PER_ROUND; i++)
        step();
    TRY(right, yd_put(ROW(right, blocks), block, sizeof *block,
                      &(yd_attr_t){.flags = YD_NOTIFY, .tag = round}, NULL));
    return meet(round) && TRY(left, yd_notice_take(left, round, NULL, NULL));
}

static void check_tallies(yd_team_t team, const int *members, int count)
{
    const board_t *mine = yd_ptr_local(board);
    tally_t out[MAX_RANKS], in[MAX_RANKS];
    int64_t locked = 0;

    for (int i = 0; i < count; i++) {
        count_under_lock(members[i]);
        out[i] = sent[members[i]];
        CHECK_OK(yd_flush(members[i]));
    }
    CHECK_OK(yd_alltoall(team, in, out, sizeof *in, NULL));
    yd_membar();
    for (int i = 0; i < count; i++) {
        CHECK_EQ(mine->sums[members[i]][0], in[i].accumulated);
        CHECK_EQ(mine->added[members[i]], in[i].added);
        CHECK_EQ(calls_from[members[i]], in[i].called);
        locked += in[i].locked;
    }
    CHECK_EQ(mine->guarded[0], locked);
}

static void recover(void)
{
    int members[MAX_RANKS], count = 0, dead = -1;
    size_t dead_count = 0;
    yd_team_t team;

    while (yd_dead_ranks(&dead, 1, &dead_count) == YD_OK && dead_count == 0)
        CHECK_OK(yd_poll(0.001));
    CHECK_EQ(dead_count, 1);
    CHECK_EQ(dead, victim);
    for (int i = 0; i < size; i++)
        if (i != victim)
            members[count++] = i;
    CHECK_OK(yd_team_create(members, count, 0, &team));
    check_tallies(team, members, count);
    CHECK_OK(yd_team_free(&team));
    printf("recovered\n");
}

static bool set_up(void)
{
    if (!TRY_ANY(yd_init()))
        return false;
    rank = yd_rank();
    size = yd_size();
    CHECK(size <= MAX_RANKS);
    random_state = random_state * MAX_RANKS + (uint64_t)rank;
    for (int i = 0; i < BLOCK_WORDS; i++)
        ones[i] = 1;
    CHECK_OK(yd_method_register("count", count_call, NULL, NULL, &count_method));
    return TRY_ANY(
        yd_alloc(YD_WORLD, sizeof(board_t), &(yd_mem_attr_t){.flags = YD_MEM_ZERO}, &board));
}

/* The victim's timer starts only when everybody is known to have got this far. */
static void line_up(void)
{
    if (rank == victim)
        CHECK_OK(yd_notice_take_many(YD_ANY_RANK, UINT32_MAX, (size_t)size - 1, NULL, NULL));
    else
        TRY(victim, yd_put(AT(victim, blocks), NULL, 0,
                           &(yd_attr_t){.flags = YD_NOTIFY, .tag = UINT32_MAX}, NULL));
}

int main(int argc, char **argv)
{
    const char *own_rank = getenv("PMIX_RANK");

    CHECK(argc >= 5 && own_rank);
    random_state = strtoull(argv[1], NULL, 10);
    victim = (int)strtol(argv[2], NULL, 10);
    bool at_start = strcmp(argv[3], "start") == 0, at_end = strcmp(argv[3], "end") == 0;
    bool doomed = strtol(own_rank, NULL, 10) == victim;
    long delay = strtol(argv[4], NULL, 10);

    if (argc > 5)
        yd_set_error_mode(YD_ERRORS_RETURN);
    if (doomed && at_start)
        arm_timer(delay);
    if (set_up()) {
        for (uint64_t round = 0; at_end && round < ROUNDS_BEFORE_END; round++)
            CHECK(work_a_round(round));
        if (!at_start)
            line_up();
        if (doomed && !at_start)
            arm_timer(delay);
        /* At the start a survivor may have given up, which the others would see as a second death.
         */
        while (at_start && TRY_ANY(yd_barrier(YD_WORLD, NULL)))
            continue;
        for (uint64_t round = 0; !at_start && !at_end; round++)
            if (!work_a_round(round)) {
                recover();
                break;
            }
    }
    if (yd_size() > 0)
        TRY_ANY(yd_finalize());
    if (doomed)
        pause();
    return 0;
}
