/* cost [next|all|barrier]: starts, meets at a barrier and ends. With `next` or `all` it talks to
 * those ranks, and prints what the median rank then holds; with `barrier`, the microseconds that
 * one takes. WITH_MPI makes it an MPI program. */
#include "tests/harness/check.h"

#include <dirent.h>
#include <time.h>
#ifdef WITH_MPI
#include <mpi.h>
#else
#include <yonder.h>
#endif

enum { RESIDENT, PRIVATE, DESCRIPTORS, MAPPINGS, FIGURES, MAX_RANKS = 4096 };
enum { ROUNDS = 9, BARRIERS = 1000 };

static int rank, size;
static long figures[MAX_RANKS][FIGURES];

/* With no label, the number of lines. */
static long read_figure(const char *path, const char *label)
{
    FILE *file = fopen(path, "r");
    char line[4096];
    long total = 0;

    CHECK(file != NULL);
    while (fgets(line, sizeof line, file))
        if (!label || strncmp(line, label, strlen(label)) == 0)
            total += label ? strtol(line + strlen(label), NULL, 10) : 1;
    fclose(file);
    return total;
}

static void measure(long out[FIGURES])
{
    DIR *folder = opendir("/proc/self/fd");

    CHECK(folder != NULL);
    out[DESCRIPTORS] = -3; /* ".", ".." and the folder's own */
    while (readdir(folder))
        out[DESCRIPTORS]++;
    closedir(folder);
    out[RESIDENT] = read_figure("/proc/self/smaps_rollup", "Rss:");
    out[PRIVATE] = read_figure("/proc/self/smaps_rollup", "Anonymous:");
    out[MAPPINGS] = read_figure("/proc/self/maps", NULL);
}

static int compare(const void *a, const void *b)
{
    return (*(const long *)a > *(const long *)b) - (*(const long *)a < *(const long *)b);
}

static long median(long *values, int count)
{
    qsort(values, (size_t)count, sizeof *values, compare);
    return values[count / 2];
}

#ifdef WITH_MPI
static void start(void)
{
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
}

static void barrier(void) { MPI_Barrier(MPI_COMM_WORLD); }
static void end(void) { MPI_Finalize(); }

static void talk(int peers)
{
    for (int i = 1, word; i <= peers; i++)
        MPI_Sendrecv(&rank, 1, MPI_INT, (rank + i) % size, 0, &word, 1, MPI_INT,
                     (rank + size - i) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    barrier();
}

static void gather(const long *mine)
{
    MPI_Gather(mine, FIGURES, MPI_LONG, figures, FIGURES, MPI_LONG, 0, MPI_COMM_WORLD);
}
#else
static void start(void)
{
    yd_init();
    rank = yd_rank();
    size = yd_size();
}

static void barrier(void) { yd_barrier(YD_WORLD, NULL); }
static void end(void) { yd_finalize(); }

static void talk(int peers)
{
    const yd_attr_t notify = {.flags = YD_NOTIFY};
    yd_ptr_t word;

    yd_alloc(YD_WORLD, sizeof rank, NULL, &word);
    for (int i = 1; i <= peers; i++)
        yd_put(yd_ptr_on(word, (rank + i) % size), &rank, sizeof rank, &notify, NULL);
    yd_notice_take_many(YD_ANY_RANK, 0, (size_t)peers, NULL, NULL);
    yd_complete(YD_WORLD);
}

static void gather(const long *mine)
{
    yd_allgather(YD_WORLD, figures, mine, FIGURES * sizeof *mine, NULL);
}
#endif

static void print_holdings(int peers)
{
    static long column[MAX_RANKS];
    long mine[FIGURES];

    CHECK(size <= MAX_RANKS);
    talk(peers);
    measure(mine);
    gather(mine);
    for (int figure = 0; rank == 0 && figure < FIGURES; figure++) {
        for (int i = 0; i < size; i++)
            column[i] = figures[i][figure];
        printf("%ld%c", median(column, size), figure + 1 < FIGURES ? ' ' : '\n');
    }
}

static long nanoseconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

static void print_barrier_time(void)
{
    long times[ROUNDS];

    for (int round = 0; round < ROUNDS; round++) {
        long began = nanoseconds();

        for (int i = 0; i < BARRIERS; i++)
            barrier();
        times[round] = nanoseconds() - began;
    }
    if (rank == 0)
        printf("%.1f\n", (double)median(times, ROUNDS) / BARRIERS / 1000);
}

int main(int argc, char **argv)
{
    start();
    barrier();
    if (argc > 1 && strcmp(argv[1], "barrier") == 0)
        print_barrier_time();
    else if (argc > 1)
        print_holdings(strcmp(argv[1], "all") == 0 ? size - 1 : 1);
    end();
    return 0;
}
