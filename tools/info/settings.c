#include "runtime/settings/table.h"
#include "tools/info/sections.h"

#include <stdio.h>
#include <string.h>

enum { TEXT_COLUMNS = 74 };

static void print_wrapped(const char *text)
{
    while (*text) {
        const char *space = strlen(text) > TEXT_COLUMNS ? memrchr(text, ' ', TEXT_COLUMNS) : NULL;
        size_t length = space ? (size_t)(space - text) : strlen(text);
        printf("      %.*s\n", (int)length, text);
        text += length + (space ? 1 : 0);
    }
}

yd_status_t info_settings(void)
{
    for (const setting_t *setting = setting_table; setting->name; setting++) {
        char value[SETTING_TEXT_BYTES], values[SETTING_TEXT_BYTES];
        setting_format(setting, value);
        setting_describe_values(setting, values);
        printf("  %s=%s\n", setting->name, value);
        print_wrapped(setting->meaning);
        printf("      Takes %s. Default: %s.\n", values, setting->preset);
    }
    return YD_OK;
}
