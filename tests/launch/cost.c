/* cost [next|all]: starts, meets at a barrier and ends. With an argument it also allocates, talks
 * to the next rank or to all, and prints what the median rank then holds. WITH_MPI makes it an MPI
 * program, which is measured after the barrier alone. */
#include "tests/harness/check.h"

#include <dirent.h>

enum { RESIDENT, PROPORTIONAL, PRIVATE, DESCRIPTORS, MAPPINGS, FIGURES, MAX_RANKS = 4096 };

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
    out[PROPORTIONAL] = read_figure("/proc/self/smaps_rollup", "Pss:");
    out[PRIVATE] = read_figure("/proc/self/smaps_rollup", "Anonymous:");
    out[MAPPINGS] = read_figure("/proc/self/maps", NULL);
}

static int compare(const void *a, const void *b)
{
    return (*(const long *)a > *(const long *)b) - (*(const long *)a < *(const long *)b);
}

static void print_medians(int size)
{
    static long column[MAX_RANKS];

    for (int figure = 0; figure < FIGURES; figure++) {
        for (int rank = 0; rank < size; rank++)
            column[rank] = figures[rank][figure];
        qsort(column, (size_t)size, sizeof *column, compare);
        printf("%ld%c", column[size / 2], figure + 1 < FIGURES ? ' ' : '\n');
    }
}

#ifdef WITH_MPI
#include <mpi.h>

static void run(const char *mode)
{
    long mine[FIGURES];
    int rank, size;

    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Barrier(MPI_COMM_WORLD);
    if (mode) {
        measure(mine);
        MPI_Gather(mine, FIGURES, MPI_LONG, figures, FIGURES, MPI_LONG, 0, MPI_COMM_WORLD);
        if (rank == 0)
            print_medians(size);
    }
    MPI_Finalize();
}
#else
#include <yonder.h>

static void talk(int rank, int size, int peers)
{
    const yd_attr_t notify = {.flags = YD_NOTIFY};
    yd_ptr_t word;

    CHECK_OK(yd_alloc(YD_WORLD, sizeof rank, NULL, &word));
    for (int i = 1; i <= peers; i++)
        CHECK_OK(yd_put(yd_ptr_on(word, (rank + i) % size), &rank, sizeof rank, &notify, NULL));
    CHECK_OK(yd_notice_take_many(YD_ANY_RANK, 0, (size_t)peers, NULL, NULL));
    CHECK_OK(yd_complete(YD_WORLD));
}

static void run(const char *mode)
{
    long mine[FIGURES];

    CHECK_OK(yd_init());
    CHECK_OK(yd_barrier(YD_WORLD, NULL));
    if (mode) {
        CHECK(yd_size() <= MAX_RANKS);
        talk(yd_rank(), yd_size(), strcmp(mode, "all") == 0 ? yd_size() - 1 : 1);
        measure(mine);
        CHECK_OK(yd_allgather(YD_WORLD, figures, mine, sizeof mine, NULL));
        if (yd_rank() == 0)
            print_medians(yd_size());
    }
    CHECK_OK(yd_finalize());
}
#endif

int main(int argc, char **argv)
{
    run(argc > 1 ? argv[1] : NULL);
    return 0;
}
