/* ending HOW [NUMBER]: rank 1 ends in the given way while the others wait for it. */
#include "tests/harness/check.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <yonder.h>

static bool is(const char *how, const char *name) { return strcmp(how, name) == 0; }

static void say_caught(int number)
{
    static const char text[] = "the program's own handler ran\n";

    if (write(STDOUT_FILENO, text, sizeof text - 1) < 0 || number != SIGUSR1)
        _exit(number);
}

static _Noreturn void compute_for_ever(void)
{
    for (;;)
        pause();
}

static _Noreturn void end(const char *how, int number)
{
    printf("last words\n");
    if (is(how, "exit"))
        exit(number);
    if (is(how, "abort"))
        yd_abort(number, NULL);
    if (is(how, "segment") && shmget(IPC_PRIVATE, 4096, 0600) >= 0)
        raise(number);
    if (is(how, "signal") || is(how, "stubborn") || is(how, "handled"))
        raise(number);
    FAIL("rank 1 has outlived \"%s\"", how);
}

/* The others must be left to finish, however long they take. */
static int leave_early(const char *how, int number, yd_ptr_t memory)
{
    int rank = yd_rank();

    /* A barrier may fail where it is still under way when a member resigns. */
    if (is(how, "resign") && rank == 1)
        CHECK_OK(yd_notice_take_many(YD_ANY_RANK, 1, (size_t)yd_size() - 1, NULL, NULL));
    else if (is(how, "resign"))
        CHECK_OK(yd_put(yd_ptr_on(memory, 1), NULL, 0, &(yd_attr_t){.flags = YD_NOTIFY, .tag = 1},
                        NULL));
    CHECK_OK(rank == 1 && is(how, "resign") ? yd_resign() : yd_finalize());
    if (rank == 1)
        return number;
    usleep(300000);
    printf("rank %d has finished\n", rank);
    return 0;
}

int main(int argc, char **argv)
{
    CHECK(argc >= 2);
    const char *how = argv[1];
    int number = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 0;
    yd_ptr_t memory;

    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    if (is(how, "handled") || is(how, "catch"))
        signal(number, say_caught);
    if (is(how, "stubborn"))
        signal(SIGTERM, SIG_IGN);
    CHECK_OK(yd_init());
    CHECK_OK(yd_alloc(YD_WORLD, 1 << 20, NULL, &memory));
    CHECK_OK(yd_barrier(YD_WORLD, NULL));

    if (is(how, "finalize") || is(how, "resign"))
        return leave_early(how, number, memory);
    if (is(how, "never") || is(how, "catch")) {
        printf("ready %d %d\n", yd_rank(), (int)getpid());
        fflush(stdout);
        compute_for_ever();
    }
    if (yd_rank() == 1)
        end(how, number);
    if (yd_rank() == 0 && !is(how, "stubborn"))
        yd_barrier(YD_WORLD, NULL);
    compute_for_ever();
}
