#include "tools/run/debris.h"

#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static struct timespec began;

/* Files get their times from this clock. */
void debris_start(void) { clock_gettime(CLOCK_REALTIME_COARSE, &began); }

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place)
{
    (void)facts, (void)kind, (void)place;
    remove(path);
    return 0;
}

/* The kernel grants the lease only if no other process has the file open or mapped. It would
 * announce a new one by SIGIO, which kills. */
static void remove_if_abandoned(const char *path)
{
    struct stat facts;
    int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);

    if (fd < 0)
        return;
    if (fstat(fd, &facts) == 0 && facts.st_uid == geteuid() && facts.st_ctime >= began.tv_sec &&
        fcntl(fd, F_SETSIG, SIGURG) == 0 && fcntl(fd, F_SETLEASE, F_WRLCK) == 0)
        unlink(path);
    close(fd);
}

/* UCX unlinks each of its files only after it has filled it, and the name doesn't say whose it is.
 */
static void remove_ucx_files(void)
{
    glob_t found = {0};

    glob("/dev/shm/ucx_shm_posix_*", GLOB_NOSORT, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        remove_if_abandoned(found.gl_pathv[i]);
    globfree(&found);
}

void debris_remove(const plan_t *plan)
{
    struct stat facts;

    if (lstat(plan->scratch, &facts) == 0 && facts.st_uid == geteuid())
        nftw(plan->scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
    remove_ucx_files();
}
