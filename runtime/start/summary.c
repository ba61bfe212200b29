#include "runtime/start/summary.h"

#include "runtime/base/job.h"
#include "runtime/collective/collective.h"
#include "runtime/engine/report.h"
#include "runtime/transfer/stats.h"

#include <inttypes.h>
#include <stdio.h>

enum { PAIRS = 5, CALLS = 48, NAME_BYTES = 24 };

typedef struct {
    uint64_t count, bytes, nanoseconds;
} row_t;

typedef struct {
    int from, to;
    uint64_t count, bytes;
} pair_t;

typedef struct {
    row_t transfers[STATS_KINDS][PATH_COUNT];
    struct {
        char name[NAME_BYTES];
        row_t row;
    } calls[CALLS];
    pair_t pairs[PAIRS]; /* most bytes first */
} summary_t;

static void add_row(row_t *to, row_t row)
{
    *to = (row_t){to->count + row.count, to->bytes + row.bytes, to->nanoseconds + row.nanoseconds};
}

static void add_call(summary_t *summary, const char *name, row_t row)
{
    for (size_t i = 0; i < CALLS && row.count; i++) {
        char *known = summary->calls[i].name;

        if (!known[0] || strncmp(known, name, NAME_BYTES - 1) == 0) {
            snprintf(known, NAME_BYTES, "%.*s", NAME_BYTES - 1, name);
            add_row(&summary->calls[i].row, row);
            return;
        }
    }
}

static void add_pair(summary_t *summary, pair_t pair)
{
    for (size_t i = 0; i < PAIRS && pair.count; i++) {
        if (pair.bytes > summary->pairs[i].bytes || !summary->pairs[i].count) {
            pair_t displaced = summary->pairs[i];

            summary->pairs[i] = pair;
            pair = displaced;
        }
    }
}

static void merge(void *inout, const void *in, size_t count, void *user)
{
    const summary_t *other = in;
    summary_t *summary = inout;

    (void)count, (void)user;
    for (int kind = 0; kind < STATS_KINDS; kind++)
        for (int path = 0; path < PATH_COUNT; path++)
            add_row(&summary->transfers[kind][path], other->transfers[kind][path]);
    for (size_t i = 0; i < CALLS; i++)
        add_call(summary, other->calls[i].name, other->calls[i].row);
    for (size_t i = 0; i < PAIRS; i++)
        add_pair(summary, other->pairs[i]);
}

static void summarise_rank(summary_t *summary)
{
    size_t calls;
    const report_time_t *times = report_times(&calls);

    for (int kind = 0; kind < STATS_KINDS; kind++)
        for (int path = 0; path < PATH_COUNT; path++)
            summary->transfers[kind][path] =
                (row_t){stats.by_kind[kind][path].count, stats.by_kind[kind][path].bytes,
                        stats.waited[kind][path]};
    for (size_t i = 0; i < calls; i++)
        add_call(summary, times[i].call, (row_t){times[i].waits, 0, times[i].nanoseconds});
    for (int rank = 0; rank < job.size; rank++)
        add_pair(summary,
                 (pair_t){job.rank, rank, stats.by_rank[rank].count, stats.by_rank[rank].bytes});
}

static double seconds(row_t row) { return (double)row.nanoseconds / SECOND; }

static void print(const summary_t *summary)
{
    static const char *const kinds[STATS_KINDS] = {"put",    "get", "acc",  "get_acc",
                                                   "atomic", "cas", "send", "call"};
    static const char *const paths[PATH_COUNT] = {"direct", "ring", "ucx"};

    fprintf(stderr, "yonder: statistics of %d ranks\n%-12s%-8s%14s%18s%14s\n", job.size, "transfer",
            "path", "count", "bytes", "seconds");
    for (int kind = 0; kind < STATS_KINDS; kind++) {
        for (int path = 0; path < PATH_COUNT; path++) {
            row_t row = summary->transfers[kind][path];

            if (row.count)
                fprintf(stderr, "%-12s%-8s%14" PRIu64 "%18" PRIu64 "%14.6f\n", kinds[kind],
                        paths[path], row.count, row.bytes, seconds(row));
        }
    }
    fprintf(stderr, "%-20s%14s%32s\n", "waiting in", "count", "seconds");
    for (size_t i = 0; i < CALLS && summary->calls[i].name[0]; i++)
        fprintf(stderr, "%-20s%14" PRIu64 "%32.6f\n", summary->calls[i].name,
                summary->calls[i].row.count, seconds(summary->calls[i].row));
    fprintf(stderr, "%-20s%14s%18s\n", "busiest pairs", "count", "bytes");
    for (const pair_t *pair = summary->pairs; pair < summary->pairs + PAIRS && pair->count;
         pair++) {
        char name[40];

        snprintf(name, sizeof name, "rank %d -> rank %d", pair->from, pair->to);
        fprintf(stderr, "%-20s%14" PRIu64 "%18" PRIu64 "\n", name, pair->count, pair->bytes);
    }
}

void summary_print(team_t *world)
{
    static summary_t summary;
    const operation_t merger = {.element = sizeof summary, .fn = merge};

    summarise_rank(&summary);
    yd_status_t status = collective_run(world,
                                        &(collective_args_t){.call = "yd_finalize",
                                                             .kind = COLLECTIVE_FINALIZE,
                                                             .does = COLLECTIVE_ALLREDUCE,
                                                             .dst = &summary,
                                                             .src = &summary,
                                                             .count = 1,
                                                             .bytes = sizeof summary,
                                                             .operation = &merger},
                                        NULL);
    if (status == YD_OK && job.rank == 0)
        print(&summary);
}
