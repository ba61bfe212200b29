/* The subcommands of `yonder`. Each gets its own name as argv[0], and returns the exit status. */
#ifndef TOOLS_COMMANDS_H
#define TOOLS_COMMANDS_H

/* The status for a command line that makes no sense. */
enum { EXIT_USAGE = 2 };

int run_main(int argc, char **argv);
int info_main(int argc, char **argv);
int bench_main(int argc, char **argv);

#endif
