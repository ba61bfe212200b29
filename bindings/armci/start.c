/* Starting and ending. */
#include "bindings/armci/group.h"
#include "bindings/armci/parts.h"
#include "bindings/armci/pending.h"
#include "bindings/armci/region.h"

static int starts;
/* Yonder can't start twice, and ARMCI can. So Yonder runs on these ranks until MPI_Finalize. */
static MPI_Comm lifelong = MPI_COMM_NULL;

static int host_allgather(void *all, const void *mine, size_t bytes, void *comm)
{
    int status =
        MPI_Allgather(mine, (int)bytes, MPI_BYTE, all, (int)bytes, MPI_BYTE, *(MPI_Comm *)comm);

    settle_mpi(*(MPI_Comm *)comm);
    return status != MPI_SUCCESS;
}

static void host_abort(int status, void *comm)
{
    (void)comm;
    MPI_Abort(MPI_COMM_WORLD, status);
}

static void stop(const char *call)
{
    pending_fence_all(call);
    AWAIT(call, yd_barrier(group_world(call)->team, &req));
    gpc_stop();
    notify_stop(call);
    mutex_stop(call);
    region_stop(call);
    group_stop(call);
    MPI_Comm_free(&job.messages);
    job.size = 0;
    starts = 0;
}

/* MPI_Finalize deletes the attributes of MPI_COMM_SELF first, while MPI still works. */
static int detach(MPI_Comm self, int key, void *value, void *user)
{
    (void)self, (void)key, (void)value, (void)user;
    if (starts > 0)
        stop("MPI_Finalize");
    settle_mpi(lifelong);
    MPI_Comm_free(&lifelong);
    REQUIRE_OK("MPI_Finalize", yd_finalize());
    return MPI_SUCCESS;
}

static void attach(const char *call, MPI_Comm comm)
{
    yd_host_t host = {.allgather = host_allgather, .abort = host_abort, .user = &lifelong};
    int key;

    MPI_Comm_dup(comm, &lifelong);
    MPI_Comm_rank(comm, &host.rank);
    MPI_Comm_size(comm, &host.size);
    REQUIRE_OK(call, yd_init_hosted(&host));
    flag_attach(call);
    gpc_attach(call);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, detach, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    MPI_Comm_free_keyval(&key);
}

static void require_comm(const char *call, MPI_Comm comm)
{
    int likeness = MPI_CONGRUENT;

    require_mpi(call);
    if (comm == MPI_COMM_NULL)
        fail(call, "the communicator is MPI_COMM_NULL. Call it on the members alone.");
    if (lifelong != MPI_COMM_NULL)
        MPI_Comm_compare(comm, lifelong, &likeness);
    if (likeness != MPI_CONGRUENT)
        fail(call, "ARMCI first started on other ranks. Give the same communicator each time.");
}

static int start(const char *call, int level, MPI_Comm comm)
{
    if (level < MPI_THREAD_SINGLE || level > MPI_THREAD_MULTIPLE)
        fail(call, "%d is not a thread level. Give an MPI_THREAD_ constant.", level);
    if (starts++ > 0)
        return 0;
    require_comm(call, comm);
    if (lifelong == MPI_COMM_NULL)
        attach(call, comm);
    job.rank = yd_rank();
    job.size = yd_size();
    job.networked = yd_team_size(YD_NODE) < job.size;
    MPI_Comm_dup(comm, &job.messages);
    MPI_Comm_set_errhandler(job.messages, MPI_ERRORS_RETURN);
    region_start(call);
    group_start(call, comm);
    notify_start(call);
    return 0;
}

static void start_mpi(int *argc, char ***argv)
{
    int started;

    MPI_Initialized(&started);
    if (!started)
        MPI_Init(argc, argv);
}

int ARMCI_Init(void) { return start(__func__, MPI_THREAD_SINGLE, MPI_COMM_WORLD); }
int ARMCI_Init_thread(int level) { return start(__func__, level, MPI_COMM_WORLD); }
int ARMCI_Init_thread_comm(int level, MPI_Comm comm) { return start(__func__, level, comm); }
int ARMCI_Initialized(void) { return starts > 0; }

int ARMCI_Init_args(int *argc, char ***argv)
{
    start_mpi(argc, argv);
    return start(__func__, MPI_THREAD_SINGLE, MPI_COMM_WORLD);
}

/* One call too many is no error: TCGMSG makes it after Global Arrays has. */
int ARMCI_Finalize(void)
{
    if (starts > 0 && --starts == 0)
        stop(__func__);
    return 0;
}

void ARMCI_Cleanup(void) {}

void armci_msg_init(int *argc, char ***argv) { start_mpi(argc, argv); }

void armci_msg_finalize(void)
{
    int ended;

    MPI_Finalized(&ended);
    if (!ended)
        MPI_Finalize();
}

PROFILED(ARMCI_Finalize, PARMCI_Finalize);
PROFILED(ARMCI_Init, PARMCI_Init);
PROFILED(ARMCI_Init_args, PARMCI_Init_args);
PROFILED(ARMCI_Init_thread, PARMCI_Init_thread);
PROFILED(ARMCI_Init_thread_comm, PARMCI_Init_thread_comm);
PROFILED(ARMCI_Initialized, PARMCI_Initialized);
