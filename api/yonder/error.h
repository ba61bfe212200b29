/* Errors. Include <yonder.h>.
 *
 * By default an error prints its message and ends the whole job. Otherwise the call returns it,
 * having changed no data, and the job stays usable.
 *
 * An error that only the target can see is returned by the call or request that waits for the
 * target, and otherwise by the next flush to that rank.
 */
#ifndef YONDER_ERROR_H
#define YONDER_ERROR_H

#include <yonder/types.h>

YD_BEGIN_DECLS

typedef enum { YD_ERRORS_ABORT, YD_ERRORS_RETURN } yd_error_mode_t;

/** Sets the mode of the whole process, at any time, and returns the previous one. */
yd_error_mode_t yd_set_error_mode(yd_error_mode_t mode);

/**
 * Between these two, the calling thread's calls return their errors whatever the mode, so that a
 * library can handle its own errors and leave the program's mode alone. Pairs nest. Methods that
 * run meanwhile are outside the pair. Valid at any time.
 */
void yd_errors_return_begin(void);
void yd_errors_return_end(void);

/** The message of this thread's latest error, or "". Valid until the thread's next error. */
const char *yd_last_error(void);

/** The name of a status, such as "YD_ERR_ARG". */
const char *yd_status_name(yd_status_t status);

YD_END_DECLS

#endif
