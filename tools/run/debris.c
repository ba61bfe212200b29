#include "tools/run/debris.h"

#include "runtime/base/map.h"

#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <sys/shm.h>
#include <time.h>
#include <unistd.h>

static struct timespec began;
static map_t suspects;

/* Files get their times from this clock. */
void debris_start(void) { clock_gettime(CLOCK_REALTIME_COARSE, &began); }

void debris_suspect(pid_t pid)
{
    if (!map_find(&suspects, (uint64_t)pid))
        map_insert(&suspects, (uint64_t)pid, &suspects);
}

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

/* UCX marks each of its System V segments for removal only after it has attached it. */
static void remove_segments(void)
{
    struct shmid_ds facts;
    int last = suspects.count ? shmctl(0, SHM_INFO, &facts) : -1;

    for (int index = 0; index <= last; index++) {
        int id = shmctl(index, SHM_STAT, &facts);

        if (id >= 0 && facts.shm_perm.__key == IPC_PRIVATE && facts.shm_nattch == 0 &&
            facts.shm_ctime >= began.tv_sec && map_find(&suspects, (uint64_t)facts.shm_cpid))
            shmctl(id, IPC_RMID, NULL);
    }
}

void debris_remove(const plan_t *plan)
{
    struct stat facts;

    if (lstat(plan->scratch, &facts) == 0 && facts.st_uid == geteuid())
        nftw(plan->scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
    remove_ucx_files();
    remove_segments();
}
