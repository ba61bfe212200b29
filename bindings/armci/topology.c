/* Domains. Global Arrays dereferences the addresses of the ranks in its domain, and merges mirrored
 * arrays as if a domain's memory were one block. Both hold only for a domain of one rank. */
#include "bindings/armci/group.h"

static void require_domain(const char *call, armci_domain_t domain)
{
    require_running(call);
    if (domain != ARMCI_DOMAIN_SMP)
        fail(call, "%d is not a kind of domain. Give ARMCI_DOMAIN_SMP.", domain);
}

static int domain_of(const char *call, armci_domain_t domain, int proc)
{
    require_domain(call, domain);
    require_rank(call, proc);
    return proc;
}

static int only_rank_of(const char *call, armci_domain_t domain, int id)
{
    require_domain(call, domain);
    if (id >= job.size)
        fail(call, "there is no domain %d. Give one from 0 to %d.", id, job.size - 1);
    return id < 0 ? job.rank : id;
}

int armci_domain_count(armci_domain_t domain)
{
    require_domain(__func__, domain);
    return job.size;
}

int armci_domain_my_id(armci_domain_t domain) { return domain_of(__func__, domain, job.rank); }
int armci_domain_id(armci_domain_t domain, int proc) { return domain_of(__func__, domain, proc); }

int armci_domain_same_id(armci_domain_t domain, int proc)
{
    return domain_of(__func__, domain, proc) == job.rank;
}

int armci_domain_nprocs(armci_domain_t domain, int id)
{
    only_rank_of(__func__, domain, id);
    return 1;
}

int armci_domain_glob_proc_id(armci_domain_t domain, int id, int local_rank)
{
    if (local_rank != 0)
        fail(__func__, "there is no rank %d in a domain of 1. Give 0.", local_rank);
    return only_rank_of(__func__, domain, id);
}

int ARMCI_Same_node(int proc) { return domain_of(__func__, ARMCI_DOMAIN_SMP, proc) == job.rank; }
int armci_sameclusnode(int proc) { return domain_of(__func__, ARMCI_DOMAIN_SMP, proc) == job.rank; }
int ARMCI_Uses_shm(void) { return 0; }

int ARMCI_Uses_shm_grp(ARMCI_Group *group)
{
    require_pointer(__func__, "the group", group);
    return 0;
}
