#include "tests/api/support/support.h"

#include <sys/resource.h>

void *zeros(size_t bytes)
{
    void *memory = calloc(bytes ? bytes : 1, 1);

    CHECK(memory != NULL);
    return memory;
}

size_t peak_resident_bytes(void)
{
    struct rusage usage;

    CHECK_EQ(getrusage(RUSAGE_SELF, &usage), 0);
    return (size_t)usage.ru_maxrss * KIB;
}

region_t region_make(region_kind_t kind, size_t bytes)
{
    const yd_mem_attr_t zeroed = {.flags = YD_MEM_ZERO};
    region_t region = {.kind = kind, .at = zeros((size_t)ranks * sizeof(yd_ptr_t))};
    yd_ptr_t own;

    if (kind == REGION_SYMMETRIC)
        CHECK_OK(yd_alloc(YD_WORLD, bytes, &zeroed, &own));
    else if (kind == REGION_LOCAL)
        CHECK_OK(yd_alloc_local(bytes, &zeroed, &own));
    else
        CHECK_OK(yd_expose(zeros(bytes), bytes, NULL, &own));
    region.mine = yd_ptr_local(own);
    CHECK(region.mine != NULL);
    CHECK_OK(yd_allgather(YD_WORLD, region.at, &own, sizeof own, NULL));
    return region;
}

void region_free(region_t *region)
{
    settle();
    if (region->kind == REGION_SYMMETRIC) {
        CHECK_OK(yd_free(YD_WORLD, region->at[me]));
    } else if (region->kind == REGION_LOCAL) {
        CHECK_OK(yd_free_local(region->at[me]));
    } else {
        CHECK_OK(yd_unexpose(region->at[me]));
        free(region->mine);
    }
    free(region->at);
    *region = (region_t){0};
}

yd_ptr_t region_at(const region_t *region, int rank, size_t offset)
{
    return yd_ptr_add(region->at[rank], (ptrdiff_t)offset);
}
