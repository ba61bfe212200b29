/* `yonder info`: what a job would find on this machine. */
#include "runtime/settings/settings.h"
#include "tools/commands.h"
#include "tools/info/sections.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *name;
    yd_status_t (*print)(void);
    const char *summary;
    const char *title; /* NULL if it is the name */
} section_t;

static const section_t sections[] = {
    {"versions", info_versions, "of Yonder and the libraries that it has loaded"},
    {"topology", info_topology, "this machine's processors, memory and vector instructions"},
    {"spaces", info_spaces, "the memory spaces, and why any is missing", "memory spaces"},
    {"devices", info_devices, "the GPUs, and the one that a rank would use"},
    {"transports", info_transports, "the paths between ranks, and what UCX offers here"},
    {"settings", info_settings, "each YONDER_* setting, with its value and meaning"},
};

void info_row(const char *label, const char *format, ...)
{
    va_list arguments;

    printf("  %-22s", label);
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    putchar('\n');
}

static void print_usage(FILE *out)
{
    fputs("Usage: yonder info [SECTION...]\n"
          "Shows what a job would find on this machine: the sections named, or all of them.\n\n"
          "Sections:\n",
          out);
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        fprintf(out, "  %-12s%s\n", sections[i].name, sections[i].summary);
}

static const section_t *find_section(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        if (strcmp(name, sections[i].name) == 0)
            return &sections[i];
    return NULL;
}

static bool succeeded(yd_status_t status)
{
    fflush(stdout);
    if (status != YD_OK)
        fprintf(stderr, "yonder info: %s\n", error_detail());
    return status == YD_OK;
}

int info_main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0) {
            print_usage(stdout);
            return EXIT_SUCCESS;
        }
        if (!find_section(argv[i])) {
            fprintf(stderr, "yonder info: there is no section `%s`.\n\n", argv[i]);
            print_usage(stderr);
            return EXIT_USAGE;
        }
    }

    /* One failure doesn't stop the rest: this is the command that people run to find its cause. */
    bool good = succeeded(settings_load(true));
    size_t count = argc > 1 ? (size_t)argc - 1 : COUNT_OF(sections);
    for (size_t i = 0; i < count; i++) {
        const section_t *section = argc > 1 ? find_section(argv[i + 1]) : &sections[i];
        printf("%s%s\n", i > 0 ? "\n" : "", section->title ? section->title : section->name);
        good &= succeeded(section->print());
    }
    return good ? EXIT_SUCCESS : EXIT_FAILURE;
}
