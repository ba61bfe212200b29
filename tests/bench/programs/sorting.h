/* Random updates that are sorted by owner, who applies them. */
#ifndef TESTS_BENCH_PROGRAMS_SORTING_H
#define TESTS_BENCH_PROGRAMS_SORTING_H

#include "examples/random_updates.h"

#include <string.h>

static inline void sort_updates(problem_t problem, size_t first, uint64_t (*out)[LOOK_AHEAD],
                                size_t *count)
{
    memset(count, 0, (size_t)problem.ranks * sizeof *count);
    for (size_t i = first; i < first + LOOK_AHEAD; i++) {
        uint64_t item = stream_item(problem.rank, i);
        int owner = owner_of(item, problem.ranks);
        out[owner][count[owner]++] = item;
    }
}

static inline void apply_updates(problem_t problem, uint64_t *part, const uint64_t *items,
                                 size_t count)
{
    for (size_t i = 0; i < count; i++)
        part[word_of(problem, items[i])] ^= items[i];
}

#endif
