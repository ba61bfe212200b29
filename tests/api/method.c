/* Remote methods: arguments and replies of any size, kept calls, order, and registration. */
#include "tests/api/support/support.h"

enum { THREADS = 3, EACH = 300, KEPT = 20 };

static yd_method_t answer, silent, keep, sequence;

/* The arguments begin with the size of the reply wanted, if they have room for it. */
static void answer_fn(yd_call_t *call, const void *args, size_t bytes, void *user)
{
    size_t wanted = bytes >= sizeof wanted ? *(const size_t *)args : bytes;
    size_t head = bytes >= sizeof wanted ? sizeof wanted : 0;
    char *reply = zeros(wanted);

    CHECK(user == &answer && (uintptr_t)args % 8 == 0);
    CHECK_EQ(yd_call_source(call), previous);
    CHECK(bytes == 0 || pattern_holds((const char *)args + head, bytes - head, bytes));
    pattern_fill(reply, wanted, wanted + (size_t)me);
    CHECK_OK(yd_reply(call, reply, wanted));
    memset(reply, 0, wanted);
    CHECK_REFUSED(yd_reply(call, reply, wanted), YD_ERR_ARG, "yd_reply");
    free(reply);
}

static void test_sizes(size_t bytes, size_t wanted)
{
    size_t head = bytes >= sizeof wanted ? sizeof wanted : 0, room = wanted + 5;
    char *args = zeros(bytes), *reply = zeros(room);

    memcpy(args, &wanted, head);
    pattern_fill(args + head, bytes - head, bytes);
    CHECK_OK(yd_call(next, answer, args, bytes, reply, &room, NULL, NULL));
    CHECK_EQ(room, wanted);
    CHECK(pattern_holds(reply, wanted, wanted + (size_t)next));
    CHECK(all_bytes_are(reply + wanted, 5, 0));
    if (wanted > 0) {
        memset(reply, 0, wanted);
        room = wanted - 1;
        CHECK_REFUSED(yd_call(next, answer, args, bytes, reply, &room, NULL, NULL), YD_ERR_BOUNDS,
                      "yd_call");
        CHECK(room == wanted && all_bytes_are(reply, wanted, 0));
    }
    free(args);
    free(reply);
}

static void silent_fn(yd_call_t *call, const void *args, size_t bytes, void *user)
{
    (void)call, (void)args, (void)bytes;
    pause_for(0.002);
    ++*(atomic_int *)user;
}

static atomic_int silent_runs;

static void test_completion_means_returned(void)
{
    size_t room = 8;
    char reply[8];

    CHECK_OK(yd_call(next, silent, NULL, 0, reply, &room, NULL, NULL));
    CHECK_EQ(room, 0);
    CHECK_OK(yd_call(next, silent, NULL, 0, NULL, NULL, NULL, NULL));
    CHECK_OK(yd_send(next, silent, NULL, 0, FLAGS(YD_REMOTE), NULL));
    CHECK_OK(yd_barrier(YD_WORLD, NULL));
    CHECK(silent_runs >= 3);
    CHECK_OK(yd_send(next, silent, NULL, 0, NOTIFY(0, 1), NULL));
    CHECK_OK(yd_notice_take(previous, 1, NULL, NULL));
    CHECK(silent_runs >= 4);
    CHECK_OK(yd_send(next, silent, NULL, 0, NULL, NULL));
    settle();
    CHECK_EQ(silent_runs, 5);
}

static void hasty_fn(yd_call_t *call, const void *args, size_t bytes, void *user)
{
    CHECK_OK(yd_reply(call, args, bytes));
    pause_for(0.002);
    __atomic_store_n((uint64_t *)user, bytes, __ATOMIC_RELEASE);
}

/* With YD_REMOTE a call is complete once its method has returned, however early it replies. */
static void test_remote_call_outlasts_its_reply(void)
{
    static const size_t sizes[] = {8, 0, 300 * KIB};
    region_t region = region_make(REGION_SYMMETRIC, 8);
    yd_method_t hasty = method_define("hasty", hasty_fn, region.mine, 0);
    char *args = zeros(300 * KIB), *reply = zeros(300 * KIB);

    settle();
    for (size_t i = 0; i < COUNT(sizes); i++) {
        size_t room = sizes[i];
        uint64_t seen = 1;

        pattern_fill(args, room, i);
        CHECK_OK(yd_call(next, hasty, args, room, reply, &room, FLAGS(YD_REMOTE), NULL));
        CHECK_OK(yd_atomic(region.at[next], NULL, &seen, YD_UINT64, YD_NO_OP, NULL, NULL));
        CHECK(seen == sizes[i] && room == sizes[i] && pattern_holds(reply, room, i));
    }
    CHECK_STATUS(yd_call(next, hasty, args, 9, reply, &(size_t){8}, FLAGS(YD_REMOTE), NULL),
                 YD_ERR_BOUNDS);
    region_free(&region);
    free(args);
    free(reply);
}

static yd_call_t *kept[KEPT];

static void keep_fn(yd_call_t *call, const void *args, size_t bytes, void *user)
{
    (void)bytes, (void)user;
    CHECK_OK(yd_call_keep(call));
    kept[*(const int *)args] = call;
}

/* Kept calls hold up neither later methods nor a flush, and can be answered in any order. */
static void test_kept_calls(void)
{
    int numbers[KEPT], replies[KEPT];
    size_t rooms[KEPT], index = 0;
    yd_req_t reqs[KEPT];

    for (int i = 0; i < KEPT; i++) {
        numbers[i] = i;
        rooms[i] = sizeof(int);
        CHECK_OK(
            yd_call(next, keep, &numbers[i], sizeof(int), &replies[i], &rooms[i], NULL, &reqs[i]));
    }
    settle();
    CHECK_OK(yd_test_any(reqs, KEPT, &index));
    CHECK_EQ(index, KEPT);
    settle();
    for (int i = KEPT; i-- > 0;) {
        CHECK_EQ(yd_call_source(kept[i]), previous);
        CHECK_OK(yd_reply(kept[i], &(int){i * i}, sizeof(int)));
    }
    CHECK_EQ(yd_call_source(kept[0]), -1);
    CHECK_REFUSED(yd_reply(kept[0], NULL, 0), YD_ERR_ARG, "yd_reply");
    CHECK_OK(yd_wait_all(reqs, KEPT, PATIENCE_SECONDS));
    for (int i = 0; i < KEPT; i++)
        CHECK_EQ(replies[i], i * i);
}

typedef struct {
    int thread, number;
} ticket_t;

static void sequence_fn(yd_call_t *call, const void *args, size_t bytes, void *user)
{
    static atomic_int running;
    const ticket_t *ticket = args;
    int *counts = user;

    (void)bytes;
    CHECK_EQ(running++, 0);
    CHECK_EQ(counts[yd_call_source(call) * THREADS + ticket->thread]++, ticket->number);
    running--;
}

/* Now and then the arguments are long, which must not let the next ones overtake. */
static void send_sequence(int thread, void *user)
{
    ticket_t *ticket = zeros(100 * KIB);

    (void)user;
    for (*ticket = (ticket_t){thread, 0}; ticket->number < EACH; ticket->number++)
        for (int rank = 0; rank < ranks; rank++)
            CHECK_OK(yd_send(rank, sequence, ticket,
                             ticket->number % 150 == 9 ? 100 * KIB : sizeof *ticket, NULL, NULL));
    free(ticket);
}

static void test_registration(void)
{
    char name[YD_MAX_NAME_BYTES + 2] = {0};
    yd_method_t method;

    CHECK(method_define("answer", NULL, NULL, 0) == answer);
    CHECK_REFUSED(yd_method_register("answer", silent_fn, NULL, NULL, &method), YD_ERR_ARG,
                  "answer");
    CHECK_REFUSED(yd_method_register(NULL, silent_fn, NULL, NULL, &method), YD_ERR_ARG, "name");
    memset(name, 'n', YD_MAX_NAME_BYTES);
    method = method_define(name, NULL, NULL, 0);
    CHECK(method_define(name, silent_fn, &silent_runs, 0) == method);
    settle();
    CHECK_OK(yd_call(next, method, NULL, 0, NULL, NULL, NULL, NULL));
    name[YD_MAX_NAME_BYTES] = 'n';
    CHECK_REFUSED(yd_method_register(name, silent_fn, NULL, NULL, &method), YD_ERR_ARG, "255");
}

int main(void)
{
    job_start();
    int *counts = zeros((size_t)ranks * THREADS * sizeof *counts);

    answer = method_define("answer", answer_fn, &answer, 0);
    silent = method_define("silent", silent_fn, &silent_runs, 0);
    keep = method_define("keep", keep_fn, NULL, 0);
    sequence = method_define("sequence", sequence_fn, counts, 0);
    settle();
    for (size_t bytes = 0; bytes < MIB; bytes += 1 + bytes / 2)
        test_sizes(bytes, bytes);
    test_sizes(8, 5 * MIB / (size_t)ranks);
    test_sizes(5 * MIB / (size_t)ranks, 0);
    test_completion_means_returned();
    test_remote_call_outlasts_its_reply();
    test_kept_calls();
    threads_run(THREADS, send_sequence, NULL);
    settle();
    for (int i = 0; i < ranks * THREADS; i++)
        CHECK_EQ(counts[i], EACH);
    test_registration();
    free(counts);
    return job_end();
}
