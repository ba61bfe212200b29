/* Random updates, each of them one MPI_Accumulate that nobody waits for. */
#include "examples/random_updates.h"
#include "tests/bench/programs/job.h"

int main(int argc, char **argv)
{
    uint64_t items[LOOK_AHEAD];
    MPI_Win window;

    job_start();
    problem_t problem = problem_from_arguments(argc, argv, own_rank, job_size);
    uint64_t *part = window_open(problem.words, &window);

    double start = job_start_clock();
    for (size_t first = 0; first < problem.updates; first += LOOK_AHEAD) {
        for (size_t i = 0; i < LOOK_AHEAD; i++) {
            items[i] = stream_item(own_rank, first + i);
            MPI_Accumulate(&items[i], 1, MPI_UINT64_T, owner_of(items[i], job_size),
                           (MPI_Aint)word_of(problem, items[i]), 1, MPI_UINT64_T, MPI_BXOR, window);
        }
        MPI_Win_flush_local_all(window);
    }
    MPI_Win_flush_all(window);
    double elapsed = job_stop_clock(start);

    MPI_Win_sync(window);
    int64_t errors = table_errors(problem, part);
    window_close(&window);
    return job_end("random_updates", errors, elapsed);
}
