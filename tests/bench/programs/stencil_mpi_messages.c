/* The stencil with non-blocking messages, which travel while the inside is computed. */
#include "examples/stencil.h"
#include "tests/bench/programs/job.h"

enum { GOING_UP, GOING_DOWN };

int main(int argc, char **argv)
{
    job_start();
    band_t band = band_from_arguments(argc, argv, own_rank, job_size);
    int up = (own_rank + job_size - 1) % job_size, down = (own_rank + 1) % job_size;
    int width = (int)band.width;
    double *grids = zeros(2 * band.cells, sizeof *grids);

    band_start(band, grids);
    double start = job_start_clock();
    for (size_t step = 0; step < band.steps; step++) {
        double *now = grids + step % 2 * band.cells, *next = grids + (step + 1) % 2 * band.cells;
        double *last_row = next + band.rows * band.width;
        MPI_Request halos[4];

        MPI_Irecv(next, width, MPI_DOUBLE, up, GOING_DOWN, MPI_COMM_WORLD, &halos[0]);
        MPI_Irecv(last_row + width, width, MPI_DOUBLE, down, GOING_UP, MPI_COMM_WORLD, &halos[1]);
        band_relax(band, next, now, 1, 1);
        band_relax(band, next, now, band.rows, band.rows);
        MPI_Isend(next + width, width, MPI_DOUBLE, up, GOING_UP, MPI_COMM_WORLD, &halos[2]);
        MPI_Isend(last_row, width, MPI_DOUBLE, down, GOING_DOWN, MPI_COMM_WORLD, &halos[3]);
        band_relax(band, next, now, 2, band.rows - 1);
        MPI_Waitall(4, halos, MPI_STATUSES_IGNORE);
    }
    double elapsed = job_stop_clock(start);

    int64_t errors = band_errors(band, grids);
    free(grids);
    return job_end("stencil", errors, elapsed);
}
