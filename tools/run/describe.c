#include "tools/run/describe.h"

#include "runtime/base/error.h"

#include <limits.h>
#include <pmix_server.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void add_number(void *list, const char *key, int number)
{
    uint32_t value = (uint32_t)number;
    PMIx_Info_list_add(list, key, &value, PMIX_UINT32);
}

static pmix_status_t close_list(void *list, pmix_data_array_t *out)
{
    pmix_status_t status = PMIx_Info_list_convert(list, out);

    PMIx_Info_list_release(list);
    return status;
}

static pmix_status_t add_rank(void *job, const plan_t *plan, int rank)
{
    void *list = PMIx_Info_list_start();
    pmix_rank_t global = (pmix_rank_t)rank;
    uint16_t local = (uint16_t)rank;
    pmix_data_array_t facts;

    PMIx_Info_list_add(list, PMIX_RANK, &global, PMIX_PROC_RANK);
    PMIx_Info_list_add(list, PMIX_LOCAL_RANK, &local, PMIX_UINT16);
    PMIx_Info_list_add(list, PMIX_NODE_RANK, &local, PMIX_UINT16);
    add_number(list, PMIX_APPNUM, (int)(plan_program_of(plan, rank) - plan->programs));
    add_number(list, PMIX_NODEID, 0);

    pmix_status_t status = close_list(list, &facts);
    if (status == PMIX_SUCCESS) {
        status = PMIx_Info_list_add(job, PMIX_PROC_DATA, &facts, PMIX_DATA_ARRAY);
        PMIX_DATA_ARRAY_DESTRUCT(&facts);
    }
    return status;
}

/* From the two maps PMIx works out the local peers, and each rank's host. */
static pmix_status_t add_maps(void *job, int size)
{
    char host[HOST_NAME_MAX + 1] = "", *nodes = NULL, *places = NULL;
    size_t room = (size_t)size * sizeof "4096,", used = 0;
    char *ranks = must_alloc(room);

    gethostname(host, sizeof host - 1);
    for (int rank = 0; rank < size; rank++)
        used += (size_t)snprintf(ranks + used, room - used, "%s%d", rank ? "," : "", rank);
    pmix_status_t status = PMIx_generate_regex(host, &nodes);
    if (status == PMIX_SUCCESS)
        status = PMIx_generate_ppn(ranks, &places);
    if (status == PMIX_SUCCESS) {
        PMIx_Info_list_add(job, PMIX_NODE_MAP, nodes, PMIX_REGEX);
        PMIx_Info_list_add(job, PMIX_PROC_MAP, places, PMIX_REGEX);
    }
    free(ranks);
    free(nodes);
    free(places);
    return status;
}

pmix_status_t describe_job(const plan_t *plan, pmix_data_array_t *out)
{
    static const char *const sizes[] = {PMIX_JOB_SIZE, PMIX_UNIV_SIZE, PMIX_MAX_PROCS,
                                        PMIX_LOCAL_SIZE};
    void *job = PMIx_Info_list_start();
    bool yes = true;

    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        add_number(job, sizes[i], plan->size);
    add_number(job, PMIX_JOB_NUM_APPS, plan->program_count);
    PMIx_Info_list_add(job, PMIX_JOBID, plan->name, PMIX_STRING);
    PMIx_Info_list_add(job, PMIX_TMPDIR, plan->scratch, PMIX_STRING);
    PMIx_Info_list_add(job, PMIX_NSDIR, plan->scratch, PMIX_STRING);
    PMIx_Info_list_add(job, PMIX_TDIR_RMCLEAN, &yes, PMIX_BOOL);

    pmix_status_t status = add_maps(job, plan->size);
    for (int rank = 0; rank < plan->size && status == PMIX_SUCCESS; rank++)
        status = add_rank(job, plan, rank);
    if (status == PMIX_SUCCESS)
        return close_list(job, out);
    PMIx_Info_list_release(job);
    return status;
}
