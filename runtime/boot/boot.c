/* Finds out who started this process. */
#include "runtime/base/error.h"
#include "runtime/boot/source.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Up to here, a lookup for each pair of ranks is quicker than a second exchange. */
enum { FEW_RANKS = 8 };

static const boot_source_t *_Atomic source;
static int own_rank, job_size;

static int allgather_alone(void *all, const void *mine, size_t bytes, void *user)
{
    (void)user;
    memcpy(all, mine, bytes);
    return 0;
}

static long number_in(const char *variable)
{
    const char *text = getenv(variable);
    return text ? strtol(text, NULL, 10) : 0;
}

/* Such a launcher would start N jobs of one, each sure that it is the only one. */
static yd_status_t refuse_launcher_without_pmix(void)
{
    long tasks = number_in("SLURM_STEP_NUM_TASKS"), ranks = number_in("PMI_SIZE");

    if (tasks > 1)
        return ERROR(YD_ERR_SYSTEM,
                     "srun started %ld tasks without PMIx, so they can't find each other. Use "
                     "`srun --mpi=pmix`; `srun --mpi=list` shows whether this Slurm has it.",
                     tasks);
    if (ranks > 1)
        return ERROR(YD_ERR_SYSTEM,
                     "a launcher that speaks only PMI started %ld processes, so they can't find "
                     "each other. Use a PMIx launcher, such as `yonder run` or Open MPI's mpirun, "
                     "or start Yonder from MPI with yd_init_hosted.",
                     ranks);
    return YD_OK;
}

static yd_status_t start_hosted(const yd_host_t *host, int *rank, int *size)
{
    if (host->rank < 0 || host->rank >= host->size)
        return ERROR(YD_ERR_ARG,
                     "the host gives rank %d in a job of %d. Give a size of at least 1, and a rank "
                     "from 0 to the size less 1.",
                     host->rank, host->size);
    if (!host->allgather)
        return ERROR(YD_ERR_ARG, "the host's allgather is NULL. Give a function.");
    boot_host_start(host);
    *rank = host->rank;
    *size = host->size;
    source = &boot_host_source;
    return YD_OK;
}

yd_status_t boot_start(const yd_host_t *host, void (*on_death)(int rank), int *rank, int *size)
{
    static const yd_host_t alone = {.rank = 0, .size = 1, .allgather = allgather_alone};
    yd_status_t status;

    if (host)
        return start_hosted(host, rank, size);
    if (getenv("PMIX_NAMESPACE")) {
        status = boot_pmix_start(on_death, rank, size);
        if (status == YD_OK) {
            own_rank = *rank;
            job_size = *size;
            source = &boot_pmix_source;
        }
        return status;
    }
    status = refuse_launcher_without_pmix();
    return status == YD_OK ? start_hosted(&alone, rank, size) : status;
}

void boot_stop(void)
{
    const boot_source_t *stopped = atomic_exchange(&source, NULL);

    if (stopped)
        stopped->stop();
}

yd_status_t boot_exchange(const char *key, const void *data, size_t bytes)
{
    return source->exchange(key, data, bytes);
}

yd_status_t boot_conclude(const char *key, boot_judge_fn *judge, const void *subject,
                          void **verdict, size_t *bytes)
{
    if (source != &boot_pmix_source || job_size <= FEW_RANKS) {
        *verdict = judge(subject, bytes);
        return YD_OK;
    }
    char name[128];
    size_t length = 0;
    void *own = own_rank == 0 ? judge(subject, &length) : NULL;

    snprintf(name, sizeof name, "%s.verdict", key);
    yd_status_t status = boot_exchange(name, own, length);
    free(own);
    return status == YD_OK ? boot_lookup(name, 0, verdict, bytes) : status;
}

yd_status_t boot_lookup(const char *key, int rank, void **data, size_t *bytes)
{
    return source->lookup(key, rank, data, bytes);
}

void boot_abort(int status)
{
    const boot_source_t *running = source;

    if (running)
        running->abort(status);
}
