/* The `yonder` command, which hands its arguments to a subcommand. */
#include "config.h"
#include "tools/commands.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *name;
    int (*main)(int argc, char **argv);
    const char *summary;
} command_t;

static const command_t commands[] = {
    {"run", run_main, "start a job on this machine"},
    {"info", info_main, "show versions, topology, transports and settings"},
    {"bench", bench_main, "measure latency, rate and bandwidth"},
    {NULL, NULL, NULL},
};

static void print_usage(FILE *out)
{
    fputs("Usage: yonder COMMAND [ARGUMENTS]\n"
          "Yonder is a one-sided communication runtime for PGAS languages.\n\n"
          "Commands:\n",
          out);
    for (const command_t *command = commands; command->name; command++)
        fprintf(out, "  %-12s%s\n", command->name, command->summary);
    fputs("\nOptions:\n"
          "  -h, --help  print this help\n"
          "  --version   print the version\n\n"
          "`yonder COMMAND --help` describes a command, and `man yonder` all of them.\n",
          out);
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_usage(stderr);
        return EXIT_USAGE;
    }
    const char *word = argv[1];
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
        print_usage(stdout);
        return EXIT_SUCCESS;
    }
    if (strcmp(word, "--version") == 0) {
        puts("yonder " PACKAGE_VERSION);
        return EXIT_SUCCESS;
    }
    for (const command_t *command = commands; command->name; command++)
        if (strcmp(word, command->name) == 0)
            return command->main(argc - 1, argv + 1);

    fprintf(stderr, "yonder: there is no %s `%s`.\n\n", word[0] == '-' ? "option" : "command",
            word);
    print_usage(stderr);
    return EXIT_USAGE;
}

int main(int argc, char **argv)
{
    int status = dispatch(argc, argv);

    if ((fflush(stdout) == 0 && !ferror(stdout)) || status != EXIT_SUCCESS)
        return status;
    fputs("yonder: can't write to standard output, so some of the output is lost.\n", stderr);
    return EXIT_FAILURE;
}
