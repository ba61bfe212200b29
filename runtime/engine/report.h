/* What waits tell the user: the hang report, and the time spent in each call. */
#ifndef RUNTIME_REPORT_H
#define RUNTIME_REPORT_H

#include "runtime/engine/wait.h"

/* One wait's progress toward its report. */
typedef struct {
    uint64_t began, due;
    unsigned signals;
} report_t;

/* Takes SIGUSR2, unless the program has. */
void report_start(void);
void report_stop(void);

void report_begin(report_t *report, uint64_t now);
uint64_t report_due_in(const report_t *report, uint64_t now);
void report_if_due(report_t *report, const wait_t *wait, uint64_t now);

typedef struct {
    const char *call;
    uint64_t waits, nanoseconds;
} report_time_t;

void report_waited(const char *call, uint64_t nanoseconds);
/* The calls that have waited so far. */
const report_time_t *report_times(size_t *count);

#endif
