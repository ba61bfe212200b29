/* What the examples share. None of it communicates. */
#ifndef EXAMPLES_EXAMPLE_H
#define EXAMPLES_EXAMPLE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* The command line's word number `index`, or `otherwise` if there is none. */
static inline size_t count_argument(int argc, char **argv, int index, size_t otherwise)
{
    char *end;

    if (index >= argc)
        return otherwise;
    long long count = strtoll(argv[index], &end, 10);
    if (*end || count < 1 || count > 1 << 30) {
        (void)fprintf(stderr, "%s: \"%s\" is not a count from 1 to %d.\n", argv[0], argv[index],
                      1 << 30);
        exit(2);
    }
    return (size_t)count;
}

/* Every page is touched, so that no timing includes its first use. */
static inline void *zeros(size_t count, size_t bytes)
{
    void *memory = calloc(count, bytes);

    if (!memory) {
        (void)fprintf(stderr, "No memory for %zu items of %zu bytes. Use a smaller size.\n", count,
                      bytes);
        exit(2);
    }
    for (size_t i = 0; i < count * bytes; i += 4096)
        ((volatile char *)memory)[i] = 0;
    return memory;
}

static inline double seconds(void)
{
    struct timespec now;

    (void)timespec_get(&now, TIME_UTC);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* A random-looking number that is different for each `x`, and 0 only for 0. */
static inline uint64_t scramble(uint64_t x)
{
    x *= 0xd6e8feb86659fd93U;
    x = (x ^ x >> 32) * 0xd6e8feb86659fd93U;
    return x ^ x >> 32;
}

/* The item number `i` of a rank's own stream of such numbers. */
static inline uint64_t stream_item(int rank, size_t i)
{
    return scramble(((uint64_t)rank << 40) + i + 1);
}

/* Spreads random numbers evenly over the ranks. */
static inline int owner_of(uint64_t item, int ranks)
{
    return (int)((item >> 32) * (uint64_t)ranks >> 32);
}

/* Prints the verdict on rank 0, and returns the exit status. */
static inline int report(const char *name, int rank, int ranks, int64_t errors, double elapsed)
{
    if (rank == 0 && errors == 0)
        printf("%s: correct on %d rank%s in %.6f s\n", name, ranks, ranks == 1 ? "" : "s", elapsed);
    else if (rank == 0)
        printf("%s: WRONG in %lld places\n", name, (long long)errors);
    return errors != 0;
}

#endif
