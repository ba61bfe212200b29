#ifndef BINDINGS_GASNET_EXIT_H
#define BINDINGS_GASNET_EXIT_H

/* Collective. After it, returning from main is a gasnet_exit. */
void exit_start(const char *call);

#endif
