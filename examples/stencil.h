/* The stencil's arithmetic: Jacobi steps on a cylinder that is cut into one band of rows for each
 * rank. A band has a halo row above and below, and a column of zeros at either side. It starts as
 * one wave, which each step shrinks by a known factor. */
#ifndef EXAMPLES_STENCIL_H
#define EXAMPLES_STENCIL_H

#include "example.h"

#include <math.h>

#define PI 3.14159265358979323846

typedef struct {
    int rank, ranks;
    size_t rows, width; /* without the halos, and with the zeros */
    size_t cells;       /* with both */
    size_t steps;
} band_t;

static inline band_t band_from_arguments(int argc, char **argv, int rank, int ranks)
{
    size_t side = count_argument(argc, argv, 1, 128);
    return (band_t){
        rank, ranks, side, side + 2, (side + 2) * (side + 2), count_argument(argc, argv, 2, 200)};
}

static inline double row_angle(band_t band) { return 2 * PI / (double)band.rows / band.ranks; }
static inline double column_angle(band_t band) { return PI / (double)(band.width - 1); }

static inline double wave(band_t band, size_t cell)
{
    size_t row = (size_t)band.rank * band.rows + cell / band.width, column = cell % band.width;
    return cos(row_angle(band) * (double)row) * sin(column_angle(band) * (double)column);
}

/* `grids` is two bands: the even steps' input, then the odd steps'. */
static inline void band_start(band_t band, double *grids)
{
    for (size_t cell = 0; cell < band.cells; cell++)
        grids[cell] = grids[band.cells + cell] = wave(band, cell);
}

static inline void band_relax(band_t band, double *restrict next, const double *restrict now,
                              size_t first_row, size_t last_row)
{
    for (size_t row = first_row; row <= last_row; row++)
        for (size_t i = row * band.width + 1; i < (row + 1) * band.width - 1; i++)
            next[i] = (now[i - band.width] + now[i - 1] + now[i + 1] + now[i + band.width]) / 4;
}

static inline int64_t band_errors(band_t band, const double *grids)
{
    double factor = pow((cos(row_angle(band)) + cos(column_angle(band))) / 2, (double)band.steps);
    const double *last = grids + band.steps % 2 * band.cells;
    int64_t errors = 0;

    for (size_t cell = 0; cell < band.cells; cell++)
        errors += !(fabs(last[cell] - factor * wave(band, cell)) < 1e-10);
    return errors;
}

#endif
