/* The hash table's problem, and one rank's part of the table. Each rank inserts its own stream of
 * keys, and then looks up the next rank's, where every eighth key is replaced by an absent one. */
#ifndef EXAMPLES_HASH_TABLE_H
#define EXAMPLES_HASH_TABLE_H

#include "example.h"

#include <string.h>

typedef struct {
    uint64_t key, value; /* both 0 in an empty slot */
} entry_t;

typedef struct {
    int rank, ranks;
    size_t keys, batch; /* of each rank, and how many it may have under way */
    size_t slots;       /* a power of two */
} problem_t;

/* One batch, sorted by owner. The entries for `rank` start at entries[rank * batch]. */
typedef struct {
    entry_t *entries;
    size_t *count;
} buckets_t;

static inline problem_t problem_from_arguments(int argc, char **argv, int rank, int ranks)
{
    problem_t problem = {rank, ranks, count_argument(argc, argv, 1, 20000),
                         count_argument(argc, argv, 2, 256), 1024};

    while (problem.slots < 2 * problem.keys)
        problem.slots *= 2;
    return problem;
}

static inline uint64_t value_of(uint64_t key) { return key % 1000003 + 1; }

/* The key's slot, or the empty one where it belongs. */
static inline entry_t *slot_of(entry_t *part, size_t slots, uint64_t key)
{
    size_t slot = key & (slots - 1);

    while (part[slot].key != key && part[slot].key != 0)
        slot = (slot + 1) & (slots - 1);
    return &part[slot];
}

static inline buckets_t buckets_make(problem_t problem)
{
    size_t ranks = (size_t)problem.ranks;
    return (buckets_t){zeros(ranks * problem.batch, sizeof(entry_t)), zeros(ranks, sizeof(size_t))};
}

static inline void buckets_free(buckets_t buckets)
{
    free(buckets.entries);
    free(buckets.count);
}

static inline entry_t *bucket_of(problem_t problem, buckets_t buckets, int rank)
{
    return buckets.entries + (size_t)rank * problem.batch;
}

/* Sorts the batch that starts at key number `first`. Each entry has the value that it must find. */
static inline void buckets_fill(problem_t problem, buckets_t buckets, size_t first, bool to_look_up)
{
    int stream = (problem.rank + to_look_up) % problem.ranks;

    memset(buckets.count, 0, (size_t)problem.ranks * sizeof *buckets.count);
    for (size_t i = first; i < first + problem.batch && i < problem.keys; i++) {
        bool absent = to_look_up && i % 8 == 0;
        uint64_t key = stream_item(stream, absent ? problem.keys + i : i);
        int owner = owner_of(key, problem.ranks);

        bucket_of(problem, buckets, owner)[buckets.count[owner]++] =
            (entry_t){key, absent ? 0 : value_of(key)};
    }
}

/* `found` is laid out as the buckets' entries are. */
static inline int64_t buckets_errors(problem_t problem, buckets_t buckets, const uint64_t *found)
{
    int64_t errors = 0;

    for (int rank = 0; rank < problem.ranks; rank++, found += problem.batch)
        for (size_t i = 0; i < buckets.count[rank]; i++)
            errors += found[i] != bucket_of(problem, buckets, rank)[i].value;
    return errors;
}

#endif
