#include "runtime/node/bell.h"

#include "runtime/base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static int read_end = -1;
static int *write_ends; /* by index; -1 until needed */

yd_status_t bell_start(void)
{
    int ends[2];

    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK))
        return ERROR(YD_ERR_SYSTEM, "can't create a pipe: %s. Raise `ulimit -n`.", strerror(errno));
    write_ends = must_calloc((size_t)node.count, sizeof *write_ends);
    for (int i = 0; i < node.count; i++)
        write_ends[i] = -1;
    read_end = ends[0];
    write_ends[node.index] = node_own_part()->pipe_fd = ends[1];
    return YD_OK;
}

void bell_stop(void)
{
    if (!write_ends)
        return;
    for (int i = 0; i < node.count; i++)
        if (write_ends[i] >= 0)
            close(write_ends[i]);
    close(read_end);
    free(write_ends);
    write_ends = NULL;
}

/* Opened for reading too, so that a write to a dead neighbour raises no SIGPIPE. */
static bool open_pipe(int index)
{
    node_rank_t *part = &node.parts[index];
    yd_status_t status = node_open_fd(index, part->pipe_fd, &write_ends[index]);

    /* A rank that has left may have given the descriptor's number to something else. */
    if (part->left || part->dead) {
        if (status == YD_OK)
            close(write_ends[index]);
        write_ends[index] = -1;
    } else if (status == YD_ERR_SYSTEM) {
        error_fatal("%s", error_detail());
    }
    return write_ends[index] >= 0;
}

void bell_wake_thread(int index)
{
    if (write_ends[index] < 0 && !open_pipe(index))
        return;
    /* It fails only if the pipe is full, and then the thread has reason enough to wake. */
    ssize_t written = write(write_ends[index], "", 1);
    (void)written;
}

void bell_wake_program(int index)
{
    atomic_fetch_add(&node.parts[index].bell, 1);
    syscall(SYS_futex, &node.parts[index].bell, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}

/* Whoever clears the bit makes the system call. A thread of the program is preferred, since it will
 * serve the news and may be waiting for it. */
void bell_ring_sleeper(int index, unsigned asleep)
{
    unsigned bit = asleep & ASLEEP_PROGRAM ? ASLEEP_PROGRAM : ASLEEP_THREAD;

    if (!(atomic_fetch_and(&node.parts[index].asleep, ~bit) & bit))
        return;
    if (bit == ASLEEP_PROGRAM)
        bell_wake_program(index);
    else
        bell_wake_thread(index);
}

unsigned bell_announce(unsigned bit)
{
    unsigned ticket = atomic_load(&node_own_part()->bell);

    atomic_fetch_or(&node_own_part()->asleep, bit);
    bell_fence();
    return ticket;
}

void bell_withdraw(unsigned bit)
{
    if (atomic_load_explicit(&node_own_part()->asleep, memory_order_relaxed) & bit)
        atomic_fetch_and(&node_own_part()->asleep, ~bit);
    bell_fence();
}

static struct timespec duration(uint64_t nanoseconds)
{
    return (struct timespec){(time_t)(nanoseconds / SECOND), (long)(nanoseconds % SECOND)};
}

bool bell_sleep_program(unsigned ticket, uint64_t nanoseconds)
{
    struct timespec timeout = duration(nanoseconds);

    syscall(SYS_futex, &node_own_part()->bell, FUTEX_WAIT, ticket, &timeout, NULL, 0);
    return atomic_load(&node_own_part()->bell) != ticket;
}

void bell_sleep_thread(int timer, int network, uint64_t nanoseconds)
{
    struct pollfd watched[] = {{read_end, POLLIN, 0}, {timer, POLLIN, 0}, {network, POLLIN, 0}};
    struct timespec timeout = duration(nanoseconds);
    char rings[64];

    if (ppoll(watched, COUNT_OF(watched), &timeout, NULL) > 0 && watched[0].revents)
        while (read(read_end, rings, sizeof rings) == (ssize_t)sizeof rings)
            continue;
}
