/* The sections of `yonder info`. Each prints its lines, or fails with the error's detail set. */
#ifndef TOOLS_INFO_SECTIONS_H
#define TOOLS_INFO_SECTIONS_H

#include "runtime/base/error.h"

/* Prints one line of a section: a label and its value, in columns. */
PRINTF_LIKE(2, 3) void info_row(const char *label, const char *format, ...);

yd_status_t info_versions(void);
yd_status_t info_topology(void);
yd_status_t info_spaces(void);
yd_status_t info_devices(void);
yd_status_t info_transports(void);
yd_status_t info_settings(void);

#endif
