#include "tools/run/lines.h"

#include "runtime/base/error.h"
#include "tools/run/news.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* By descriptor. Standard output and error share a line if they are one file. */
static const line_source_t *line_owners[STDERR_FILENO + 1];
static bool failed[STDERR_FILENO + 1];
static bool one_file;

void lines_start(void)
{
    struct stat out, error;

    one_file = fstat(STDOUT_FILENO, &out) == 0 && fstat(STDERR_FILENO, &error) == 0 &&
               out.st_dev == error.st_dev && out.st_ino == error.st_ino;
}

static void give_up(int sink, int error)
{
    failed[sink] = true;
    if (error != EPIPE)
        dprintf(STDERR_FILENO, "yonder run: can't write the job's output: %s.\n", strerror(error));
    news_post(NEWS_OUTPUT_FAILED, -1, error);
}

static void write_all(int sink, const char *data, size_t bytes)
{
    while (bytes > 0 && !failed[sink]) {
        ssize_t written = write(sink, data, bytes);
        if (written >= 0) {
            data += written;
            bytes -= (size_t)written;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){sink, POLLOUT, 0}, 1, -1);
        } else if (errno != EINTR) {
            give_up(sink, errno);
        }
    }
}

/* The only byte ever added is a newline, between one source's unfinished line and another's. */
static void emit(const line_source_t *source, const char *data, size_t bytes)
{
    const line_source_t **owner = &line_owners[one_file ? STDOUT_FILENO : source->sink];

    if (bytes == 0)
        return;
    if (*owner && *owner != source)
        write_all(source->sink, "\n", 1);
    write_all(source->sink, data, bytes);
    *owner = data[bytes - 1] == '\n' ? NULL : source;
}

void lines_flush(line_source_t *source)
{
    emit(source, source->held, source->held_bytes);
    free(source->held);
    source->held = NULL;
    source->held_bytes = 0;
}

static void hold(line_source_t *source, const char *data, size_t bytes)
{
    if (bytes == 0)
        return;
    source->held = must_realloc(source->held, source->held_bytes + bytes);
    memcpy(source->held + source->held_bytes, data, bytes);
    source->held_bytes += bytes;
}

lines_result_t lines_copy(line_source_t *source)
{
    static char chunk[64 * KIB];
    ssize_t got = read(source->fd, chunk, sizeof chunk);

    if (got < 0 && (errno == EAGAIN || errno == EINTR))
        return LINES_NONE_YET;
    if (got <= 0)
        return LINES_END;

    const char *last = memrchr(chunk, '\n', (size_t)got);
    size_t whole = last ? (size_t)(last - chunk) + 1 : 0;
    if (whole > 0) {
        hold(source, chunk, whole);
        lines_flush(source);
    }
    hold(source, chunk + whole, (size_t)got - whole);
    if (source->held_bytes > LINE_MAX_BYTES)
        lines_flush(source);
    return LINES_MORE;
}
