/* runtime/topology: who is bound, and where their memory goes. */
#include "runtime/settings/settings.h"
#include "runtime/topology/topology.h"
#include "tests/harness/check.h"

#include <linux/mempolicy.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>

static cpu_set_t at_start, after;

/* `differ` makes it look as if a launcher had bound the last rank. */
static bool place(int count, int index, bool differ)
{
    topology_crowd_t crowd = {0};
    topology_cpus_t cpus;

    CHECK_OK(sched_setaffinity(0, sizeof at_start, &at_start));
    CHECK_OK(topology_start());
    topology_own_cpus(&cpus);
    for (int i = 0; i < count; i++) {
        cpus.words[15] ^= differ && i == count - 1;
        topology_crowd_add(&crowd, &cpus);
    }
    topology_place_rank(topology_crowd_fit(&crowd), count, index);
    CHECK_OK(sched_getaffinity(0, sizeof after, &after));
    return topology_crowd_fit(&crowd) == TOPOLOGY_CROWDED;
}

static void check_shares(int count)
{
    cpu_set_t taken, both;

    CPU_ZERO(&taken);
    for (int index = 0; index < count; index++) {
        CHECK(!place(count, index, false));
        CPU_AND(&both, &taken, &after);
        CHECK(CPU_COUNT(&after) > 0 && CPU_COUNT(&both) == 0);
        CPU_OR(&taken, &taken, &after);
        topology_stop();
    }
    CHECK(CPU_EQUAL(&taken, &at_start));
}

static void check_unbound(int count, bool differ, bool crowded)
{
    CHECK_EQ(place(count, 0, differ), crowded);
    CHECK(CPU_EQUAL(&after, &at_start));
    topology_stop();
}

/* hwloc is told of two NUMA nodes, of which the first is real. */
static void check_memory(void)
{
    void *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    unsigned long nodes[16] = {0};
    int policy = MPOL_DEFAULT;

    if (!CPU_ISSET(0, &at_start) || !CPU_ISSET(1, &at_start) ||
        syscall(SYS_get_mempolicy, &policy, NULL, 0, NULL, 0) != 0 || policy != MPOL_DEFAULT)
        check_skip("it needs processors 0 and 1, and a kernel with memory policies");
    setenv("HWLOC_SYNTHETIC", "node:2 core:1 pu:1", 1);
    setenv("HWLOC_THISSYSTEM", "1", 1);
    place(2, 0, false);
    topology_place_memory(page, 4096);
    CHECK_OK(syscall(SYS_get_mempolicy, &policy, nodes, sizeof nodes * 8, page, MPOL_F_ADDR));
    CHECK(policy != MPOL_DEFAULT && policy != MPOL_BIND);
    CHECK_EQ(nodes[0], 1);
    topology_stop();
}

int main(int argc, char **argv)
{
    CHECK_OK(sched_getaffinity(0, sizeof at_start, &at_start));
    int processors = CPU_COUNT(&at_start);
    char **environment = environ;

    if (processors < 2)
        check_skip("it needs two processors");
    settings.bind = true;
    if (argc > 1 && strcmp(argv[1], "memory") == 0) {
        check_memory();
        return 0;
    }
    check_shares(2);
    check_shares(processors);
    check_unbound(1, false, false);
    check_unbound(processors + 1, false, true);
    check_unbound(2, true, false);
    settings.bind = false;
    check_unbound(2, false, false);
    CHECK(environ == environment);
    return 0;
}
