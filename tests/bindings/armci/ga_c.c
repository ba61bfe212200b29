/* Debian's Global Arrays, from C. */
#include "tests/harness/check.h"

#include <ga.h>
#include <macdecls.h>
#include <mpi.h>

enum { N = 37 };

static int me, ranks, first[] = {0, 0}, last[] = {N - 1, N - 1}, pitch[] = {N};
static double whole[N][N];

static double entry(int row, int column) { return 100 * row + column + 1; }

static int new_matrix(void)
{
    int matrix = NGA_Create(C_DBL, 2, (int[]){N, N}, (char[]){"matrix"}, NULL);

    CHECK(matrix != 0);
    GA_Zero(matrix);
    return matrix;
}

/* Each rank writes some columns, which cross the other ranks' blocks. */
static void fill(int matrix)
{
    for (int column = GA_Nodeid(); column < N; column += GA_Nnodes()) {
        double values[N];
        for (int row = 0; row < N; row++)
            values[row] = entry(row, column);
        NGA_Put(matrix, (int[]){0, column}, (int[]){N - 1, column}, values, (int[]){1});
    }
    GA_Sync();
}

static void check_multiple(int matrix, double factor)
{
    ga_nbhdl_t handle;

    GA_Sync();
    NGA_NbGet(matrix, first, last, whole, pitch, &handle);
    NGA_NbWait(&handle);
    for (int row = 0; row < N; row++)
        for (int column = 0; column < N; column++)
            CHECK(whole[row][column] == factor * entry(row, column));
    GA_Sync();
}

static void test_patches_and_accumulate(void)
{
    int matrix = new_matrix(), members = GA_Nnodes(), index[2];
    double patch[20][30], scale = GA_Nodeid() + 1, most;

    fill(matrix);
    NGA_Get(matrix, (int[]){9, 3}, (int[]){28, 32}, patch, (int[]){30});
    CHECK(patch[0][0] == entry(9, 3) && patch[19][29] == entry(28, 32));
    NGA_Select_elem(matrix, (char[]){"max"}, &most, index);
    CHECK(most == entry(N - 1, N - 1) && index[0] == N - 1 && index[1] == N - 1);
    check_multiple(matrix, 1);
    NGA_Acc(matrix, first, last, whole, pitch, &scale);
    check_multiple(matrix, 1 + members * (members + 1) / 2.0);
    GA_Destroy(matrix);
}

static void test_scatter_and_gather(void)
{
    int matrix = new_matrix(), places[N][2], *subscripts[N];
    double values[N], two = 2;

    for (int i = 0; i < N; i++) {
        places[i][0] = i * 5 % N;
        places[i][1] = i * 11 % N;
        subscripts[i] = places[i];
        values[i] = i;
    }
    if (me == ranks - 1)
        NGA_Scatter(matrix, values, subscripts, N);
    GA_Sync();
    NGA_Scatter_acc(matrix, values, subscripts, N, &two);
    GA_Sync();
    NGA_Gather(matrix, values, subscripts, N);
    for (int i = 0; i < N; i++)
        CHECK(values[i] == i * (1 + 2 * ranks));
    GA_Destroy(matrix);
}

static void test_counter_and_mutex(void)
{
    int counters = NGA_Create(C_LONG, 1, (int[]){2}, (char[]){"counters"}, NULL), one[] = {1};
    long sum = 0, total = 30L * ranks, count;

    GA_Zero(counters);
    CHECK(GA_Create_mutexes(1));
    for (int i = 0; i < 30; i++) {
        sum += NGA_Read_inc(counters, first, 1);
        GA_Lock(0);
        NGA_Get(counters, one, one, &count, one);
        count++;
        NGA_Put(counters, one, one, &count, one);
        GA_Unlock(0);
    }
    GA_Sync();
    GA_Lgop(&sum, 1, (char[]){"+"});
    CHECK_EQ(sum, total * (total - 1) / 2);
    CHECK_EQ(NGA_Read_inc(counters, one, 0), total);
    CHECK(GA_Destroy_mutexes());
    GA_Destroy(counters);
}

static void test_processor_groups(void)
{
    int world = GA_Pgroup_get_world(), half = GA_Pgroup_split(world, ranks > 1 ? 2 : 1), word = me;

    GA_Pgroup_set_default(half);
    test_patches_and_accumulate();
    GA_Brdcst(&word, sizeof word, GA_Nnodes() - 1);
    CHECK_EQ(word, GA_Pgroup_absolute_id(half, GA_Nnodes() - 1));
    GA_Pgroup_set_default(world);
    CHECK(GA_Pgroup_destroy(half));
}

static void test_ghosts(void)
{
    int matrix =
        NGA_Create_ghosts(C_DBL, 2, (int[]){N, N}, (int[]){2, 2}, (char[]){"ghosts"}, NULL);
    int low[2], high[2], dims[2], stride[1];
    double *cells;

    fill(matrix);
    GA_Update_ghosts(matrix);
    NGA_Distribution(matrix, me, low, high);
    NGA_Access_ghosts(matrix, dims, &cells, stride);
    for (int row = 0; row < dims[0]; row++)
        for (int column = 0; column < dims[1]; column++)
            CHECK(cells[row * stride[0] + column] ==
                  entry((low[0] + row - 2 + N) % N, (low[1] + column - 2 + N) % N));
    GA_Destroy(matrix);
}

static void test_dgemm(void)
{
    int matrix = new_matrix(), product = new_matrix();

    fill(matrix);
    GA_Dgemm('N', 'T', N, N, N, 1, matrix, matrix, 0, product);
    NGA_Get(product, first, last, whole, pitch);
    for (int row = 0; row < N; row++) {
        for (int column = 0; column < N; column++) {
            double wanted = 0;
            for (int k = 0; k < N; k++)
                wanted += entry(row, k) * entry(column, k);
            CHECK(whole[row][column] == wanted);
        }
    }
    GA_Destroy(product);
    GA_Destroy(matrix);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    GA_Initialize();
    CHECK(MA_init(C_DBL, 1 << 20, 1 << 20));
    me = GA_Nodeid();
    ranks = GA_Nnodes();
    test_patches_and_accumulate();
    test_scatter_and_gather();
    test_counter_and_mutex();
    test_processor_groups();
    test_ghosts();
    test_dgemm();
    GA_Terminate();
    MPI_Finalize();
    return 0;
}
