/* A self-scheduled tiled contraction in Global Arrays, as a coupled-cluster code does it:
 *
 *     R(ij, ab) += 1/2 * sum over cd of T(ij, cd) * V(cd, ab)
 *
 * A task is one tile of R and one tile of the sum. A rank draws a task from a shared counter, gets
 * two tiles, multiplies them and accumulates the product, so the ranks that own the data are busy
 * with tasks of their own. Nothing here names Yonder: it comes in when the program is linked.
 *
 *     mpirun -n 4 contraction [ORDER [TILE]]
 */
#include <ga.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

/* The last two arguments are the lengths of Fortran's strings. */
void dgemm_(const char *transpose_a, const char *transpose_b, const int *m, const int *n,
            const int *k, const double *alpha, const double *a, const int *lda, const double *b,
            const int *ldb, const double *beta, double *c, const int *ldc, size_t, size_t);

static int order = 768, tile = 64;

/* Small integers, so that the sums are exact in any order. */
static double amplitude(int ij, int cd) { return (ij + 2 * cd) % 7 - 3; }
static double integral(int cd, int ab) { return (3 * cd + ab) % 5 - 2; }

static double residual(int ij, int ab)
{
    double sum = 0;

    for (int cd = 0; cd < order; cd++)
        sum += amplitude(ij, cd) * integral(cd, ab);
    return sum / 2;
}

/* Sets this rank's block to `formula`, or counts the elements that differ from it. */
static long visit_block(int array, double (*formula)(int, int), bool sets)
{
    int low[2], high[2], pitch;
    double *block;
    long wrong = 0;

    NGA_Distribution(array, GA_Nodeid(), low, high);
    if (low[0] < 0 || high[0] < low[0])
        return 0;
    NGA_Access(array, low, high, &block, &pitch);
    for (int row = low[0]; row <= high[0]; row++, block += pitch) {
        for (int column = low[1]; column <= high[1]; column++) {
            if (sets)
                block[column - low[1]] = formula(row, column);
            else
                wrong += block[column - low[1]] != formula(row, column);
        }
    }
    NGA_Release_update(array, low, high);
    return wrong;
}

typedef struct {
    int low[2], high[2];
} patch_t;

static patch_t tile_at(long row, long column)
{
    int top = (int)row * tile, left = (int)column * tile;
    return (patch_t){{top, left}, {top + tile - 1, left + tile - 1}};
}

static void contract(int r, int t, int v, int counter)
{
    size_t area = (size_t)tile * (size_t)tile;
    double *t_tile = malloc(3 * area * sizeof *t_tile), one = 1, zero = 0, half = 0.5;
    long tiles = order / tile, task;

    if (!t_tile)
        GA_Error((char[]){"no memory for tiles of this size"}, tile);
    double *v_tile = t_tile + area, *r_tile = v_tile + area;
    while ((task = NGA_Read_inc(counter, (int[]){0}, 1)) < tiles * tiles * tiles) {
        long ij = task % tiles, ab = task / tiles % tiles, cd = task / tiles / tiles;
        patch_t t_patch = tile_at(ij, cd), v_patch = tile_at(cd, ab), r_patch = tile_at(ij, ab);

        NGA_Get(t, t_patch.low, t_patch.high, t_tile, &tile);
        NGA_Get(v, v_patch.low, v_patch.high, v_tile, &tile);
        /* The tiles are in row order, so BLAS sees the transposes. */
        dgemm_("N", "N", &tile, &tile, &tile, &one, v_tile, &tile, t_tile, &tile, &zero, r_tile,
               &tile, 1, 1);
        NGA_Acc(r, r_patch.low, r_patch.high, r_tile, &tile, &half);
    }
    free(t_tile);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    GA_Initialize();
    if (argc > 1)
        order = (int)strtol(argv[1], NULL, 10);
    if (argc > 2)
        tile = (int)strtol(argv[2], NULL, 10);
    if (order <= 0 || tile <= 0 || order % tile != 0)
        GA_Error((char[]){"ORDER must be a positive multiple of TILE"}, 1);

    int t = NGA_Create(C_DBL, 2, (int[]){order, order}, (char[]){"T"}, NULL);
    int v = GA_Duplicate(t, (char[]){"V"}), r = GA_Duplicate(t, (char[]){"R"});
    int counter = NGA_Create(C_LONG, 1, (int[]){1}, (char[]){"next task"}, NULL);
    visit_block(t, amplitude, true);
    visit_block(v, integral, true);
    GA_Zero(r);
    GA_Zero(counter);

    double seconds = GA_Wtime();
    contract(r, t, v, counter);
    GA_Sync();
    seconds = GA_Wtime() - seconds;

    long wrong = visit_block(r, residual, false);
    GA_Lgop(&wrong, 1, (char[]){"+"});
    if (GA_Nodeid() == 0)
        printf("order %d, tile %d, %d ranks: %.4f s, %ld wrong\n", order, tile, GA_Nnodes(),
               seconds, wrong);
    GA_Terminate();
    MPI_Finalize();
    return wrong != 0;
}
