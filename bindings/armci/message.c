/* Two-sided messages, which MPI carries, and broadcasts. */
#include "bindings/armci/group.h"
#include "bindings/armci/scope.h"

#include <time.h>

static int ask_mpi(const char *call, int (*query)(MPI_Comm, int *))
{
    int answer;

    require_mpi(call);
    query(MPI_COMM_WORLD, &answer);
    return answer;
}

int armci_msg_me(void) { return job.size ? job.rank : ask_mpi(__func__, MPI_Comm_rank); }
int armci_msg_nproc(void) { return job.size ? job.size : ask_mpi(__func__, MPI_Comm_size); }

double armci_timer(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void require_sent(const char *call, int status, int tag, int bytes)
{
    char reason[MPI_MAX_ERROR_STRING];
    int length;

    if (status == MPI_SUCCESS)
        return;
    MPI_Error_string(status, reason, &length);
    fail(call, "tag %d with a buffer of %d bytes failed: %s. Check the tag and both sizes.", tag,
         bytes, reason);
}

void armci_msg_snd(int tag, void *buffer, int bytes, int to)
{
    require_rank(__func__, to);
    require_buffer(__func__, buffer, bytes);
    require_sent(__func__, MPI_Send(buffer, bytes, MPI_BYTE, to, tag, job.messages), tag, bytes);
}

static int receive(const char *call, int tag, void *buffer, int room, int *received, int from)
{
    MPI_Status status;

    require_buffer(call, buffer, room);
    require_sent(call, MPI_Recv(buffer, room, MPI_BYTE, from, tag, job.messages, &status), tag,
                 room);
    if (received)
        MPI_Get_count(&status, MPI_BYTE, received);
    return status.MPI_SOURCE;
}

void armci_msg_rcv(int tag, void *buffer, int room, int *received, int from)
{
    require_rank(__func__, from);
    receive(__func__, tag, buffer, room, received, from);
}

int armci_msg_rcvany(int tag, void *buffer, int room, int *received)
{
    require_running(__func__);
    return receive(__func__, tag, buffer, room, received, MPI_ANY_SOURCE);
}

void armci_msg_bintree(int scope, int *root, int *up, int *left, int *right)
{
    bool wide = scope_is_wide(__func__, scope);
    int first_child = 2 * job.rank + 1;

    require_running(__func__);
    if (!root || !up || !left || !right)
        fail(__func__, "a result's address is NULL. Give all four.");
    *root = wide ? 0 : job.rank;
    *up = wide && job.rank > 0 ? (job.rank - 1) / 2 : -1;
    *left = wide && first_child < job.size ? first_child : -1;
    *right = wide && first_child + 1 < job.size ? first_child + 1 : -1;
}

static void broadcast(const char *call, int scope, void *buffer, int bytes, int root,
                      const group_t *group)
{
    size_t size = require_buffer(call, buffer, bytes);

    if (scope_is_wide(call, scope))
        AWAIT(call,
              yd_broadcast(group->team, buffer, size, group_rank_of(call, group, root), &req));
}

void armci_msg_bcast(void *buffer, int bytes, int root)
{
    broadcast(__func__, SCOPE_ALL, buffer, bytes, root, group_world(__func__));
}

void armci_msg_brdcst(void *buffer, int bytes, int root)
{
    broadcast(__func__, SCOPE_ALL, buffer, bytes, root, group_world(__func__));
}

void armci_msg_bcast_scope(int scope, void *buffer, int bytes, int root)
{
    broadcast(__func__, scope, buffer, bytes, root, group_world(__func__));
}

void armci_msg_group_bcast_scope(int scope, void *buffer, int bytes, int root, ARMCI_Group *group)
{
    broadcast(__func__, scope, buffer, bytes, root, group_of(__func__, group));
}

void armci_msg_clus_brdcst(void *buffer, int bytes)
{
    broadcast(__func__, SCOPE_NODE, buffer, bytes, job.rank, group_world(__func__));
}

void armci_grp_clus_brdcst(void *buffer, int bytes, int first, int count, ARMCI_Group *group)
{
    const group_t *parent = group_of(__func__, group);
    size_t size = require_buffer(__func__, buffer, bytes);
    int me = parent->handle.rank;
    yd_team_t team;

    if (first < 0 || first > me || count <= me - first || count > parent->count - first)
        fail(__func__,
             "%d ranks from %d must lie in the group of %d and include the caller, rank %d.", count,
             first, parent->count, me);
    REQUIRE_OK(__func__, yd_team_create(parent->world_rank + first, count, ARMCI_TAG, &team));
    AWAIT(__func__, yd_broadcast(team, buffer, size, 0, &req));
    REQUIRE_OK(__func__, yd_team_free(&team));
}
