#include "config.h"
#include "tools/info/sections.h"

#include <hwloc.h>
#include <jemalloc/jemalloc.h>
#include <pmix.h>
#include <ucp/api/ucp.h>

yd_status_t info_versions(void)
{
    const char *jemalloc = "unknown";
    size_t bytes = sizeof(const char *);
    unsigned hwloc = hwloc_get_api_version();

    je_mallctl("version", &jemalloc, &bytes, NULL, 0);
    info_row("Yonder", "%s", PACKAGE_VERSION);
    info_row("UCX", "%s (built with %d.%d)", ucp_get_version_string(), UCP_API_MAJOR,
             UCP_API_MINOR);
    info_row("PMIx", "%s", PMIx_Get_version());
    info_row("hwloc", "interface %u.%u (built with %s)", hwloc >> 16, hwloc >> 8 & 0xff,
             HWLOC_VERSION);
    info_row("jemalloc", "%s", jemalloc);
    return YD_OK;
}
