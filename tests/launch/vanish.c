/* A rank that is killed just as it has greeted the launcher, whose answer then finds nobody. */
#include "tests/harness/check.h"

#include <signal.h>
#include <sys/socket.h>
#include <yonder.h>

/* It stands in for the C library's, inside PMIx. The greeting is held back until the socket closes.
 */
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's names are reserved
__attribute__((visibility("default"))) ssize_t send(int fd, const void *data, size_t bytes,
                                                    int flags)
{
    sendto(fd, data, bytes, flags | MSG_MORE, NULL, 0);
    close(fd);
    return raise(SIGKILL);
}

int main(void)
{
    yd_init();
    FAIL("PMIx should have called send");
}
