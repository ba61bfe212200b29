/* Reads the settings from the environment. */
#include "runtime/base/error.h"
#include "runtime/settings/table.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SPACES " \t\r\n"
enum { MAX_NAME_BYTES = 64 };

/* The number of letters to add, drop or change. Only the start of an overlong name counts. */
static size_t edit_distance(const char *name, size_t length, const char *known)
{
    size_t row[MAX_NAME_BYTES + 1];

    length = min_size(length, MAX_NAME_BYTES);
    for (size_t i = 0; i <= length; i++)
        row[i] = i;
    for (; *known; known++) {
        size_t diagonal = row[0]++;
        for (size_t i = 1; i <= length; i++) {
            size_t changed = diagonal + (toupper((unsigned char)name[i - 1]) != *known);
            diagonal = row[i];
            row[i] = min_size(changed, min_size(row[i], row[i - 1]) + 1);
        }
    }
    return row[length];
}

static void warn_if_unknown(const char *name, size_t length)
{
    const char *nearest = "";
    size_t least = SIZE_MAX;

    for (const setting_t *setting = setting_table; setting->name; setting++) {
        bool is_prefix = strncmp(setting->name, name, length) == 0;
        if (is_prefix && setting->name[length] == '\0')
            return;
        /* YONDER_HANG is nearer to YONDER_HANG_SECONDS than to YONDER_BIND. */
        size_t distance = is_prefix ? 1 : edit_distance(name, length, setting->name);
        if (distance < least) {
            least = distance;
            nearest = setting->name;
        }
    }
    error_warn("%.*s is not a setting, and is ignored. Did you mean %s? `yonder info settings` "
               "lists them all.",
               (int)length, name, nearest);
}

/* An empty value counts as none. */
static bool load(const setting_t *setting, const char *given)
{
    char *text = must_strdup(given + strspn(given, SPACES));
    size_t length = strlen(text);

    while (length > 0 && strchr(SPACES, text[length - 1]))
        text[--length] = '\0';
    bool valid = length == 0 || setting_parse(setting, text);
    free(text);
    return valid;
}

yd_status_t settings_load(bool warn)
{
    yd_status_t status = YD_OK;

    for (char **entry = environ; warn && entry && *entry; entry++)
        if (strncmp(*entry, SETTING_PREFIX, strlen(SETTING_PREFIX)) == 0)
            warn_if_unknown(*entry, strcspn(*entry, "="));

    for (const setting_t *setting = setting_table; setting->name; setting++) {
        const char *given = getenv(setting->name);
        char values[SETTING_TEXT_BYTES];

        setting_parse(setting, setting->preset);
        if (!given || load(setting, given) || status != YD_OK)
            continue;
        setting_describe_values(setting, values);
        status = ERROR(YD_ERR_ARG, "%s can't be \"%.100s\". Use %s, or unset it for %s.",
                       setting->name, given, values, setting->preset);
    }
    return status;
}
