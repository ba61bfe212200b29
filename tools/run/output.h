/* Forwards the ranks' output in whole lines. A thread does it, so that a slow reader holds up the
 * ranks that print, and never the ending of the job. */
#ifndef TOOLS_RUN_OUTPUT_H
#define TOOLS_RUN_OUTPUT_H

#include "runtime/base/base.h"

void output_start(int size);

/* Makes the descriptors that become a rank's standard output and error, or sets errno. */
bool output_open(int out[2]);

/* Prints "yonder run: ..." on standard error, after what the ranks have printed so far. */
PRINTF_LIKE(1, 2) void output_say(const char *format, ...);

/* Asks the thread to forward what is left and then post NEWS_OUTPUT_ENDED. */
void output_finish(void);
bool output_is_finished(void);

#endif
