/* A later library may leave the table of today's inline paths zeroed. So this program's inline
 * paths read a table that nobody fills, and it must still work. */
#define yd_abi_v1 abandoned_table
#include "tests/package/hello.c" // NOLINT(bugprone-suspicious-include)

yd_abi_v1_t abandoned_table;

/* Binaries have these numbers compiled in. */
_Static_assert(YD_ABI_OFFSET_BITS == 40 && YD_ABI_RANK_SHIFT == 44, "the pointer's fields");
_Static_assert(offsetof(yd_abi_v1_t, first) == 32768 && offsetof(yd_abi_v1_t, base) == 65536 &&
                   offsetof(yd_abi_v1_t, ranks) == 98304 &&
                   offsetof(yd_abi_v1_t, settled) == 98308 && sizeof(yd_abi_v1_t) == 98312,
               "the table's layout");
_Static_assert(sizeof(yd_attr_t) == 32 && sizeof(yd_mem_attr_t) == 64 &&
                   sizeof(yd_layout_t) == 80 && sizeof(yd_xfer_t) == 176 &&
                   sizeof(yd_strided_t) == 40 && sizeof(yd_notice_t) == 32,
               "a public structure's size");
