/* Whether an image is active, stopped or failed.
 *
 * An image that stops tells nobody, which would cost every job N * N messages at its end. It sets a
 * word in its own memory, and whoever waits for it long enough to wonder reads that word. */
#ifndef CAF_STATUS_H
#define CAF_STATUS_H

#include "bindings/caf/images/team.h"

/* Each image's symmetric record. Only its owner writes it, with release; others use atomics. */
typedef struct {
    caf_board_t board; /* in the initial team */
    int32_t status;    /* 0, CAF_STAT_STOPPED_IMAGE or CAF_STAT_FAILED_IMAGE */
} caf_record_t;

extern yd_ptr_t caf_records;

/* Seconds for which to wait before asking after an image; each later wait is twice as long. */
#define CAF_FIRST_PATIENCE 0.005
static inline double caf_more_patience(double seconds) { return seconds < 0.5 ? 2 * seconds : 1; }

void caf_status_publish(caf_stat_t status);

/* 0 for an active image, and otherwise CAF_STAT_STOPPED_IMAGE or CAF_STAT_FAILED_IMAGE. */
int caf_status_of(int rank);

/* The image that a statement is to blame. One that stopped goes before one that failed. */
typedef struct {
    int status; /* 0 while there is none */
    int image;
} caf_absent_t;

void caf_absent_note(caf_absent_t *absent, int status, int image);
/* True if there is none. */
bool caf_absent_report(caf_absent_t absent, const caf_report_t *report);

#endif
