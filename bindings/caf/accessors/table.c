#include "bindings/caf/accessors/table.h"

#include "bindings/caf/base/report.h"

caf_accessor_t *caf_accessors;
static int count, room;

void _gfortran_caf_register_accessor(int hash, caf_function_t *accessor)
{
    if (count == room) {
        room = 2 * room + 1;
        caf_accessors = caf_reallocate(caf_accessors, (size_t)room * sizeof *caf_accessors);
    }
    caf_accessors[count++] = (caf_accessor_t){hash, accessor};
}

/* The table is never sorted, so that an index stays valid when a library registers more. */
void _gfortran_caf_register_accessors_finish(void) {}

static int find(int hash, int from)
{
    while (from < count && caf_accessors[from].hash != hash)
        from++;
    return from;
}

/* The program asks once for each reference. */
int _gfortran_caf_get_remote_function_index(int hash)
{
    caf_report_t report = caf_report(CAF_REFERENCE, NULL, NULL, 0);
    int index = find(hash, 0);

    if (index == count)
        caf_fail(&report, CAF_STAT_ERROR,
                 "the compiler registered no accessor %d. Move the statement into a module.", hash);
    for (int other = find(hash, index + 1); other < count; other = find(hash, other + 1))
        if (caf_accessors[other].function != caf_accessors[index].function)
            caf_fail(&report, CAF_STAT_ERROR,
                     "the compiler gave two references the same hash, %d. Rename the coarray, or "
                     "put the procedures into modules.",
                     hash);
    return index;
}

caf_function_t *caf_accessor_find(int hash, int index)
{
    if (index >= count || caf_accessors[index].hash != hash)
        index = find(hash, 0);
    return index < count ? caf_accessors[index].function : NULL;
}
