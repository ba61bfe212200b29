/* The smallest host: forked processes, whose allgather is a shared page. */
#ifndef TESTS_API_FORKS_H
#define TESTS_API_FORKS_H

#include "tests/api/support/support.h"

#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>

typedef struct {
    pthread_barrier_t barrier;
    uint64_t step; /* for ranks to tell each other, with no help from Yonder */
    char cards[MIB];
} board_t;

static board_t *board;
static yd_host_t host;

static inline void barrier(void) { pthread_barrier_wait(&board->barrier); }

static inline void announce(uint64_t step)
{
    __atomic_store_n(&board->step, step, __ATOMIC_RELEASE);
}

static inline int allgather(void *all, const void *mine, size_t bytes, void *user)
{
    CHECK(user == &host && bytes * (size_t)host.size <= sizeof board->cards);
    memcpy(board->cards + (size_t)host.rank * bytes, mine, bytes);
    barrier();
    memcpy(all, board->cards, bytes * (size_t)host.size);
    barrier();
    return 0;
}

/* Returns 0 in each of TEST_RANKS ranks, and the last one's process in their parent. */
static inline pid_t fork_ranks(void)
{
    const char *size = getenv("TEST_RANKS");
    pthread_barrierattr_t shared;
    pid_t child = -1;

    host = (yd_host_t){
        .size = size ? (int)strtol(size, NULL, 10) : 2, .allgather = allgather, .user = &host};
    board = mmap(NULL, sizeof *board, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(board != MAP_FAILED);
    pthread_barrierattr_init(&shared);
    pthread_barrierattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
    pthread_barrier_init(&board->barrier, &shared, (unsigned)host.size);
    for (host.rank = 0; host.rank < host.size; host.rank++) {
        child = fork();
        CHECK(child >= 0);
        if (child == 0) {
            prctl(PR_SET_PDEATHSIG, SIGKILL);
            break;
        }
    }
    return child;
}

#endif
