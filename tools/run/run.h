/* `yonder run`: starts a job on this machine, as its PMIx server.
 *
 * It is two processes. The guard is the one that the user started; its child, the supervisor, runs
 * the job. Whichever is killed, the other ends the ranks and removes their files. */
#ifndef TOOLS_RUN_H
#define TOOLS_RUN_H

/* argv[0] is "run". Returns the job's status. */
int run_main(int argc, char **argv);

#endif
