/* The file holds every rank's part, then every rank's board area, then a link for every ordered
 * pair. It is sparse, and links are mapped one by one, so a rank pays for those that it uses. */
#include "runtime/node/node.h"

#include "runtime/base/job.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* The largest page of any supported machine. */
#define PAGE_MAX (64 * KIB)

node_t node;
static int file = -1;

static size_t parts_bytes(void)
{
    return round_up((size_t)node.count * sizeof(node_rank_t), PAGE_MAX);
}

static size_t mapped_bytes(void) { return parts_bytes() + (size_t)node.count * NODE_BOARD_BYTES; }

static size_t link_offset(int from, int to)
{
    return mapped_bytes() + ((size_t)from * (size_t)node.count + (size_t)to) * NODE_LINK_BYTES;
}

yd_status_t node_prepare(node_key_t *mine)
{
    file = memfd_create("yonder-node", MFD_CLOEXEC);
    if (file < 0 || fchmod(file, S_IRUSR | S_IWUSR))
        return ERROR(YD_ERR_SYSTEM, "can't create shared memory: %s. Raise `ulimit -n`.",
                     strerror(errno));
    *mine = (node_key_t){getpid(), file};
    return YD_OK;
}

static yd_status_t open_through_proc(int rank, int pid, int fd, int *out)
{
    char path[64];

    snprintf(path, sizeof path, "/proc/%d/fd/%d", pid, fd);
    *out = open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK);
    if (*out >= 0)
        return YD_OK;
    if (errno == ENOENT || errno == ESRCH)
        return ERROR(YD_ERR_PEER, "rank %d has died. Look for its last output.", rank);
    return ERROR(YD_ERR_SYSTEM, "can't open rank %d's memory as %s: %s. %s", rank, path,
                 strerror(errno),
                 errno == EMFILE || errno == ENFILE
                     ? "Raise `ulimit -n`."
                     : "Run every rank as one user and not set-user-ID, or set "
                       "YONDER_TRANSPORT=ucx.");
}

yd_status_t node_open_fd(int index, int fd, int *out)
{
    yd_status_t status = open_through_proc(node.ranks[index], node.parts[index].pid, fd, out);

    /* The kernel also refuses the descriptors of a process that nobody has reaped yet. */
    if (status == YD_ERR_SYSTEM && node_is_gone(index))
        return ERROR(YD_ERR_PEER, "rank %d has died. Look for its last output.", node.ranks[index]);
    return status;
}

static yd_status_t list_ranks(void)
{
    for (int rank = 0; rank < job.size; rank++)
        node.count += job_is_neighbour(rank);
    if (node.count > NODE_MAX_RANKS)
        return ERROR(YD_ERR_UNSUPPORTED,
                     "this node has %d ranks, and the limit is %d. Split it with YONDER_NODES.",
                     node.count, NODE_MAX_RANKS);
    node.ranks = must_calloc((size_t)node.count, sizeof *node.ranks);
    for (int rank = 0, index = 0; rank < job.size; rank++)
        if (job_is_neighbour(rank))
            node.ranks[index++] = rank;
    node.index = node_index_of(job.rank);
    return YD_OK;
}

/* Every rank sets the same size, so none has to wait for the first. */
static yd_status_t size_file(void)
{
    size_t bytes = link_offset(node.count, 0);
    struct rlimit limit;

    if (!getrlimit(RLIMIT_FSIZE, &limit) && limit.rlim_cur < bytes)
        return ERROR(YD_ERR_NOMEM,
                     "the node's shared memory is a sparse file of %zu KiB, but files are limited "
                     "to %zu KiB. Raise `ulimit -f`.",
                     bytes / KIB, (size_t)limit.rlim_cur / KIB);
    if (ftruncate(file, (off_t)bytes))
        return ERROR(YD_ERR_SYSTEM, "can't size shared memory to %zu KiB: %s. Raise `ulimit -f`.",
                     bytes / KIB, strerror(errno));
    return YD_OK;
}

static yd_status_t map_file(size_t offset, size_t bytes, void **out)
{
    void *mapping = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, (off_t)offset);

    if (mapping == MAP_FAILED)
        return ERROR(YD_ERR_NOMEM, "can't map %zu KiB of shared memory: %s. Raise `ulimit -v`.",
                     bytes / KIB, strerror(errno));
    *out = mapping;
    return YD_OK;
}

yd_status_t node_join(node_key_t first)
{
    yd_status_t status = list_ranks();
    void *parts = NULL;

    if (status == YD_OK && node.index != 0) {
        close(file);
        status = open_through_proc(node.ranks[0], first.pid, first.fd, &file);
    }
    if (status == YD_OK)
        status = size_file();
    if (status == YD_OK)
        status = map_file(0, mapped_bytes(), &parts);
    if (status != YD_OK)
        return status;
    node.parts = parts;
    node.own = &node.parts[node.index];
    node_own_part()->pid = getpid();
    return YD_OK;
}

void node_stop(void)
{
    if (node.parts)
        munmap(node.parts, mapped_bytes());
    if (file >= 0)
        close(file);
    file = -1;
    free(node.ranks);
    node = (node_t){0};
}

int node_index_of(int rank)
{
    int low = 0, high = node.count - 1, guess = rank - node.ranks[0];

    if (guess >= 0 && guess <= high && node.ranks[guess] == rank)
        return guess;
    while (low < high) {
        int middle = (low + high) / 2;
        if (node.ranks[middle] < rank)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool node_is_gone(int index)
{
    char path[64], line[512];

    if (node.parts[index].dead)
        return true;
    snprintf(path, sizeof path, "/proc/%d/stat", node.parts[index].pid);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return errno == ENOENT || errno == ESRCH;
    ssize_t length = read(fd, line, sizeof line - 1);
    close(fd);
    if (length <= 0)
        return true;
    line[length] = '\0';

    /* The state follows the name, which may hold anything. A process whose first thread alone has
     * ended looks like a zombie too, so the count of threads, 17 fields on, decides. */
    const char *field = strrchr(line, ')');
    if (!field || (field[2] != 'Z' && field[2] != 'X'))
        return false;
    for (int i = 0; field && i < 18; i++)
        field = strchr(field + 1, ' ');
    return !field || strtol(field, NULL, 10) <= 1;
}

char *node_board_area(int index)
{
    return (char *)node.parts + parts_bytes() + (size_t)index * NODE_BOARD_BYTES;
}

yd_status_t node_map_link(int from, int to, void **out)
{
    return map_file(link_offset(from, to), NODE_LINK_BYTES, out);
}

void node_unmap_link(void *link) { munmap(link, NODE_LINK_BYTES); }
