#include "tools/run/output.h"

#include "runtime/base/error.h"
#include "tools/run/lines.h"
#include "tools/run/news.h"
#include "tools/run/process.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

enum {
    PROMPT_MILLISECONDS = 100, /* of silence, before a terminal is shown unfinished lines */
    BACKLOG_READS = 32         /* enough to empty a pipe or a pseudo-terminal */
};

/* The main thread fills in a source, then releases `opened`; from then on it is the thread's. */
static line_source_t *sources;
static atomic_int opened;
static line_source_t own_source;
static int own_pipe, poller;
static atomic_bool finished;
/* PMIx's thread may have something to say while the main thread closes `own_pipe`. */
static pthread_mutex_t own_lock = PTHREAD_MUTEX_INITIALIZER;

static void close_source(line_source_t *source)
{
    lines_flush(source);
    epoll_ctl(poller, EPOLL_CTL_DEL, source->fd, NULL);
    close(source->fd);
    source->fd = -1;
}

static void serve(line_source_t *source, int reads)
{
    lines_result_t result = LINES_MORE;

    while (source->fd >= 0 && result == LINES_MORE && reads-- > 0)
        result = lines_copy(source);
    if (result == LINES_END)
        close_source(source);
}

static void serve_own(void)
{
    for (int i = 0; i < opened; i++)
        serve(&sources[i], BACKLOG_READS);
    serve(&own_source, BACKLOG_READS);
}

/* The ranks' last bytes may have arrived since serve_own looked. */
static void drain(void)
{
    for (int i = 0; i < opened; i++) {
        serve(&sources[i], BACKLOG_READS);
        lines_flush(&sources[i]);
    }
}

static void show_prompts(void)
{
    for (int i = 0; i < opened; i++)
        if (sources[i].held && isatty(sources[i].sink))
            lines_flush(&sources[i]);
}

static void *forward(void *unused)
{
    for (int timeout = -1; own_source.fd >= 0;) {
        struct epoll_event ready[64];
        int count = epoll_wait(poller, ready, COUNT_OF(ready), timeout), known = opened;

        if (count == 0)
            show_prompts();
        timeout = count == 0 ? -1 : PROMPT_MILLISECONDS;
        for (int i = 0; i < count; i++) {
            if (ready[i].data.fd < 0)
                serve_own();
            else if (ready[i].data.fd < known)
                serve(&sources[ready[i].data.fd], 1);
        }
    }
    drain();
    finished = true;
    news_post(NEWS_OUTPUT_ENDED, -1, 0);
    return unused;
}

static bool watch(int fd, int index)
{
    struct epoll_event event = {.events = EPOLLIN, .data.fd = index};
    return fcntl(fd, F_SETFL, O_NONBLOCK) == 0 && epoll_ctl(poller, EPOLL_CTL_ADD, fd, &event) == 0;
}

void output_start(int size)
{
    pthread_t thread;
    int ends[2];

    lines_start();
    sources = must_calloc(2 * (size_t)size, sizeof *sources);
    poller = epoll_create1(EPOLL_CLOEXEC);
    if (poller < 0 || pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0 || !watch(ends[0], -1))
        process_fail("can't make a pipe: %s. Raise `ulimit -n`.", strerror(errno));
    own_source = (line_source_t){.fd = ends[0], .sink = STDERR_FILENO};
    own_pipe = ends[1];

    int error = pthread_create(&thread, NULL, forward, NULL);
    if (error)
        process_fail("can't start a thread: %s. Raise `ulimit -u` or `ulimit -v`.",
                     strerror(error));
    pthread_detach(thread);
}

/* To a terminal the C library writes each line at once, so a rank that is killed has lost none. */
static bool open_terminal(int ends[2])
{
    struct termios modes;

    ends[0] = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    if (ends[0] < 0)
        return false;
    if (unlockpt(ends[0]) == 0 && tcgetattr(ends[0], &modes) == 0) {
        cfmakeraw(&modes);
        tcsetattr(ends[0], TCSANOW, &modes);
        ends[1] = ioctl(ends[0], TIOCGPTPEER, O_WRONLY | O_NOCTTY | O_CLOEXEC);
        if (ends[1] >= 0)
            return true;
    }
    close(ends[0]);
    return false;
}

static int open_source(int sink)
{
    int ends[2], index = opened;

    if (!(sink == STDOUT_FILENO && open_terminal(ends)) && pipe2(ends, O_CLOEXEC) != 0)
        return -1;
    sources[index] = (line_source_t){.fd = ends[0], .sink = sink};
    if (!watch(ends[0], index))
        return -1;
    opened = index + 1;
    return ends[1];
}

bool output_open(int out[2])
{
    out[0] = open_source(STDOUT_FILENO);
    out[1] = out[0] < 0 ? -1 : open_source(STDERR_FILENO);
    return out[1] >= 0;
}

/* A full pipe means that nobody reads standard error. The job matters more than the message. */
void output_say(const char *format, ...)
{
    char text[ERROR_TEXT_BYTES];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    pthread_mutex_lock(&own_lock);
    if (own_pipe >= 0)
        dprintf(own_pipe, "yonder run: %s\n", text);
    pthread_mutex_unlock(&own_lock);
}

void output_finish(void)
{
    pthread_mutex_lock(&own_lock);
    close(own_pipe);
    own_pipe = -1;
    pthread_mutex_unlock(&own_lock);
}

bool output_is_finished(void) { return finished; }
