/* GASNet's tools on Yonder. They need no job, and this header can be used without <gasnetex.h>. */
#ifndef GEXY_GASNET_TOOLS_H
#define GEXY_GASNET_TOOLS_H

#include <gexy/platform.h>
#include <gexy/threads.h>

/* Clients count on GASNet's headers to bring these. */
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/types.h>

GASNETT_BEGIN_EXTERNC

/* The release of GASNet whose specification these headers follow. */
#define GASNET_RELEASE_VERSION_MAJOR 2025
#define GASNET_RELEASE_VERSION_MINOR 8
#define GASNET_RELEASE_VERSION_PATCH 0
#define GASNETT_RELEASE_VERSION_MAJOR GASNET_RELEASE_VERSION_MAJOR
#define GASNETT_RELEASE_VERSION_MINOR GASNET_RELEASE_VERSION_MINOR
#define GASNETT_RELEASE_VERSION_PATCH GASNET_RELEASE_VERSION_PATCH
#define GASNETT_SPEC_VERSION_MAJOR 1
#define GASNETT_SPEC_VERSION_MINOR 20
#define gasnett_release_version()                                                                  \
    ((uint64_t)GASNET_RELEASE_VERSION_MAJOR * 1000000 +                                            \
     (uint64_t)GASNET_RELEASE_VERSION_MINOR * 10000 + GASNET_RELEASE_VERSION_PATCH)
#define gasnett_release_version_str()                                                              \
    _STRINGIFY(GASNET_RELEASE_VERSION_MAJOR)                                                       \
    "." _STRINGIFY(GASNET_RELEASE_VERSION_MINOR) "." _STRINGIFY(GASNET_RELEASE_VERSION_PATCH)
#define GASNETT_CONFIG_STRING "RELEASE=" gasnett_release_version_str() ",PTR=64bit,nodebug"
#define gasnett_performance_warning_str() ""

/* ---- Time. A tick is a nanosecond of the monotonic clock. ---- */

typedef uint64_t gasnett_tick_t;
#define GASNETT_TICK_MIN ((gasnett_tick_t)0)
#define GASNETT_TICK_MAX ((gasnett_tick_t)UINT64_MAX)

gasnett_tick_t gasnett_ticks_now(void);
GEXY_INLINE uint64_t gasnett_ticks_to_ns(gasnett_tick_t ticks) { return ticks; }
GEXY_INLINE uint64_t gasnett_ticks_to_us(gasnett_tick_t ticks) { return ticks / 1000; }
double gasnett_tick_granularityus(void);
double gasnett_tick_overheadus(void);
uint64_t gasnett_gettimeofday_us(void);
int gasnett_nsleep(uint64_t nanoseconds);

/* ---- The machine and the process ---- */

#define GASNETT_SET_AFFINITY_SUPPORT 1
typedef void (*gasnett_sighandlerfn_t)(int);

int gasnett_cpu_count(void);
uint64_t gasnett_getPhysMemSz(int failure_is_fatal);
const char *gasnett_gethostname(void);
const char *gasnett_exe_name(void);
int gasnett_set_affinity(int cpu);
void gasnett_sched_yield(void);
/** Raises the soft limits on memory and time to the hard ones. @return 0 if any was refused. */
int gasnett_maximize_rlimits(void);
gasnett_sighandlerfn_t gasnett_reghandler(int signal_number, gasnett_sighandlerfn_t handler);
void gasnett_flush_streams(void);
GASNETT_NORETURN void gasnett_killmyprocess(int status);
GASNETT_NORETURN GASNETT_FORMAT_PRINTF(, 1, 2, void gasnett_fatalerror(const char *format, ...));
#define gasnett_fatalerror_nopos gasnett_fatalerror

/** A client's own way to print a backtrace, which GASNET_BACKTRACE_TYPE selects by its name. */
typedef struct {
    const char *name;
    int (*fnp)(int fd);
    int threadsupport;
} gasnett_backtrace_type_t;
extern gasnett_backtrace_type_t gasnett_backtrace_user;

#define gasnett_backtrace_init(program) ((void)(program))
int gasnett_print_backtrace(int fd);

/* ---- The environment. A value that can't be parsed ends the process. ---- */

char *gasnett_getenv(const char *name);
char *gasnett_getenv_withdefault(const char *name, const char *fallback);
int gasnett_getenv_yesno_withdefault(const char *name, int fallback);
int64_t gasnett_getenv_int_withdefault(const char *name, int64_t fallback, uint64_t unit_bytes);
double gasnett_getenv_dbl_withdefault(const char *name, double fallback);
void gasnett_setenv(const char *name, const char *value);
void gasnett_unsetenv(const char *name);
int gasnett_verboseenv(void);

/** With `unit_bytes` the text is a size, such as "1.5 GB", and that is the unit if it names none.
 */
int64_t gasnett_parse_int(const char *text, uint64_t unit_bytes);
char *gasnett_format_number(int64_t value, char *text, size_t room, int is_size);

/* ---- Bytes ---- */

uint64_t gasnett_checksum(const void *data, int bytes);
size_t gasnett_count0s(const void *data, size_t bytes);
size_t gasnett_count0s_copy(void *dst, const void *src, size_t bytes);
int gasnett_count0s_uint32_t(uint32_t word);
int gasnett_count0s_uint64_t(uint64_t word);
#define gasnett_count0s_uintptr_t gasnett_count0s_uint64_t

/* ---- Tracing and statistics are off, as in a build of GASNet without them. ---- */

#define GASNETT_TRACE_ENABLED 0
#define GASNETT_TRACE_PRINTF(...) ((void)0)
#define GASNETT_TRACE_PRINTF_FORCE(...) ((void)0)
#define GASNETT_TRACE_GETMASK() ""
#define GASNETT_TRACE_SETMASK(mask) ((void)0)
#define GASNETT_TRACE_GET_TRACELOCAL() 0
#define GASNETT_TRACE_SET_TRACELOCAL(enable) ((void)0)
#define GASNETT_TRACE_GETSOURCELINE(file_p, line_p) ((void)0)
#define GASNETT_TRACE_SETSOURCELINE(file, line) ((void)0)
#define GASNETT_TRACE_FREEZESOURCELINE() ((void)0)
#define GASNETT_TRACE_UNFREEZESOURCELINE() ((void)0)
#define GASNETT_STATS_PRINTF(...) ((void)0)
#define GASNETT_STATS_PRINTF_FORCE(...) ((void)0)
#define GASNETT_STATS_GETMASK() ""
#define GASNETT_STATS_SETMASK(mask) ((void)0)
#define GASNETT_STATS_DUMP(reset) ((void)0)

GASNETT_END_EXTERNC

#endif
