#include "tools/run/process.h"

#include "tools/run/plan.h"

#include <dirent.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Fields of /proc/PID/stat, numbered as in proc(5), and the kernel's PF_EXITING. */
enum { FIELD_NAME = 2, FIELD_PARENT = 4, FIELD_FLAGS = 9, FLAG_EXITING = 4 };

static sigset_t original_mask;

void process_take_signals(sigset_t *taken)
{
    static const int wanted[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};

    /* While SIGCHLD is ignored, children leave no status. */
    signal(SIGCHLD, SIG_DFL);
    sigemptyset(taken);
    sigaddset(taken, SIGCHLD);
    sigaddset(taken, SIGPIPE);
    for (size_t i = 0; i < COUNT_OF(wanted); i++) {
        struct sigaction action;
        if (sigaction(wanted[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(taken, wanted[i]);
    }
    sigprocmask(SIG_BLOCK, taken, &original_mask);
}

void process_return_signals(void) { sigprocmask(SIG_SETMASK, &original_mask, NULL); }

/* 0 if there is no such process. */
static long stat_field(long pid, int field)
{
    char path[40], text[512];

    snprintf(path, sizeof path, "/proc/%ld/stat", pid);
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);

    const char *place = strrchr(text, ')');
    for (int i = FIELD_NAME; place && i < field; i++)
        place = strchr(place + 1, ' ');
    return place ? strtol(place, NULL, 10) : 0;
}

bool process_is_dying(pid_t pid) { return stat_field(pid, FIELD_FLAGS) & FLAG_EXITING; }

/* Only this process can reap its children, so their ids can't be reused meanwhile. */
static int kill_children(void)
{
    DIR *all = opendir("/proc");
    int killed = 0;

    if (!all)
        return 0;
    for (const struct dirent *entry; (entry = readdir(all));) {
        long pid = strtol(entry->d_name, NULL, 10);
        if (pid > 0 && stat_field(pid, FIELD_PARENT) == getpid() && kill((pid_t)pid, SIGKILL) == 0)
            killed++;
    }
    closedir(all);
    return killed;
}

/* Each generation becomes this process's children as the one before it dies. */
void process_kill_descendants(void)
{
    for (pid_t reaped; (reaped = waitpid(-1, NULL, WNOHANG)) >= 0;) {
        if (reaped > 0)
            continue;
        int killed = kill_children();
        if (killed == 0)
            return;
        while (killed-- > 0)
            wait(NULL);
    }
}

const char *process_signal_name(int number)
{
    static char name[96];
    const char *brief = sigabbrev_np(number);

    if (brief)
        snprintf(name, sizeof name, "SIG%s (%s)", brief, strsignal(number));
    else
        snprintf(name, sizeof name, "signal %d", number);
    return name;
}

void process_fail(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    fputs("yonder run: ", stderr);
    vfprintf(stderr, format, arguments);
    fputs("\n", stderr);
    va_end(arguments);
    _exit(STATUS_LAUNCHER_FAILED);
}
