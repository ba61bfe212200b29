/* Makes the mistake that its argument names. tests.cmake has the message that each must give. */
#include "tests/bindings/armci/common.h"

#include <gpc.h>

int me, ranks, next, previous;
static const char *mistake;

static bool is(const char *name) { return strcmp(mistake, name) == 0; }

static void misuse_transfers(char *remote)
{
    double data[16] = {1};
    void *sources[] = {data, data}, *targets[] = {remote, (void *)0x2000};

    ARMCI_Put(data, remote, 8, next); /* so that a fast path has to refuse too */
    if (is("address"))
        ARMCI_Get((void *)0x1000, data, 8, next);
    if (is("overrun"))
        ARMCI_Put(data, remote + 60, 8, next);
    if (is("overrun-deferred"))
        ARMCI_NbPut(data, remote + 60, 8, next, NULL);
    if (is("strides"))
        ARMCI_PutS(data, (int[]){8}, remote, (int[]){32}, (int[]){8, 3}, 1, next);
    if (is("flagged"))
        ARMCI_PutS_flag(data, (int[]){8}, remote, (int[]){32}, (int[]){8, 3}, 1, (int *)remote, 1,
                        next);
    if (is("levels"))
        ARMCI_GetS(remote, (int[]){8}, data, (int[]){8}, (int[]){8, 1}, 16, next);
    if (is("vector"))
        ARMCI_PutV(&(armci_giov_t){sources, targets, 8, 2}, 1, next);
    if (is("size"))
        ARMCI_NbPut(data, remote, -8, next, NULL);
    if (is("rank"))
        ARMCI_Put(data, remote, 8, 99);
    if (is("null"))
        ARMCI_Get(remote, NULL, 8, next);
    if (is("type"))
        ARMCI_Acc(38, data, data, remote, 8, next);
    if (is("elements"))
        ARMCI_Acc(ARMCI_ACC_DCP, data, data, remote, 8, next);
    if (is("rmw"))
        ARMCI_Rmw(12, data, remote, 1, next);
    if (is("alignment"))
        ARMCI_Rmw(ARMCI_SWAP_LONG, data, remote + 4, 0, next);
}

static void misuse_memory(shared_t shared)
{
    shared_t other = shared_new(8);

    if (is("freed")) {
        ARMCI_GetValueInt(other.base[next], next);
        shared_free(&other);
        ARMCI_GetValueInt(other.base[next], next);
    }
    if (is("free-inside"))
        ARMCI_Free((char *)shared.base[me] + 8);
    if (is("free-mixed"))
        shared_free(me == 0 ? &shared : &other);
    if (is("free-partly"))
        ARMCI_Free(me == 0 ? shared.base[me] : NULL);
    if (is("free-local"))
        ARMCI_Free_local(shared.base[me]);
    if (is("huge"))
        ARMCI_Malloc(other.base, 1L << 60);
}

static void misuse_segments(void)
{
    armci_meminfo_t mine, copy, theirs;

    ARMCI_Memget(64, &mine, 0);
    MPI_Sendrecv(&mine, sizeof mine, MPI_BYTE, next, 0, &theirs, sizeof theirs, MPI_BYTE, next, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    char *address = ARMCI_Memat(&theirs, 0);
    ARMCI_Memdt(&theirs, 0);
    if (is("detached"))
        ARMCI_PutValueInt(1, address, next);
    if (is("segment"))
        ARMCI_Memat(&(armci_meminfo_t){.size = 64}, 0);
    copy = mine;
    ARMCI_Memctl(&mine);
    if (is("free-segment"))
        ARMCI_Memctl(&copy);
}

static void misuse_others(void)
{
    ARMCI_Group group, copy;
    int words[2] = {0};

    ARMCI_Create_mutexes(1);
    if (is("mutex"))
        ARMCI_Lock(3, next);
    for (int i = 0; i < 2 && is("relock"); i++)
        ARMCI_Lock(0, me);
    if (is("unlock"))
        ARMCI_Unlock(0, me);
    if (is("operation"))
        armci_msg_igop(words, 1, (char[]){"mean"});
    if (is("mismatch"))
        armci_msg_igop(words, 1 + me, (char[]){"+"});
    if (is("procedure"))
        ARMCI_Gpc_exec(5, next, NULL, 0, NULL, 0, NULL, 0, NULL, 0, NULL);
    if (is("error"))
        ARMCI_Error("no convergence", 0);
    ARMCI_Group_create(1, &me, &group);
    copy = group;
    ARMCI_Group_free(&group);
    if (is("group"))
        armci_msg_group_barrier(&copy);
}

int main(int argc, char **argv)
{
    CHECK_EQ(argc, 2);
    mistake = argv[1];
    MPI_Init(&argc, &argv);
    if (is("early"))
        ARMCI_AllFence();
    ARMCI_Init();
    me = armci_msg_me();
    next = (me + 1) % armci_msg_nproc();
    shared_t shared = shared_new(64);
    misuse_transfers(shared.base[next]);
    misuse_memory(shared);
    misuse_segments();
    misuse_others();
    MPI_Finalize();
    return 0;
}
