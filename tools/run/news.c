#include "tools/run/news.h"

#include "tools/run/process.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static int ends[2];

void news_start(void)
{
    if (pipe2(ends, O_CLOEXEC) != 0 || fcntl(ends[0], F_SETFL, O_NONBLOCK) != 0)
        process_fail("can't make a pipe: %s. Raise `ulimit -n`.", strerror(errno));
}

void news_post(news_kind_t kind, int rank, int value)
{
    news_t news = {kind, rank, value};

    while (write(ends[1], &news, sizeof news) < 0 && errno == EINTR)
        continue;
}

bool news_take(news_t *out) { return read(ends[0], out, sizeof *out) == sizeof *out; }
int news_descriptor(void) { return ends[0]; }
