/* Sets of flags and the shapes of transfers, as text. */
#include <gasnet_vis.h>
#include <stdarg.h>

/* The most that an address and a number take with their punctuation, and that the words take. */
enum { ITEM_BYTES = 48, WORDS_BYTES = 160 };

/* Only counts if `text` is NULL. */
typedef struct {
    char *text;
    size_t length;
} writer_t;

__attribute__((format(printf, 2, 3))) static void add(writer_t *writer, const char *format, ...)
{
    char piece[WORDS_BYTES];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(piece, sizeof piece, format, arguments);
    va_end(arguments);
    if (writer->text)
        memcpy(writer->text + writer->length, piece, strlen(piece) + 1);
    writer->length += strlen(piece);
}

/* `names` has a word for each bit, from the lowest. */
static size_t format_bits(char *text, uint32_t bits, const char *prefix, const char *names)
{
    writer_t writer = {text, 0};

    for (uint32_t bit = 1; *names; bit <<= 1) {
        size_t length = strcspn(names, " ");
        if (bits & bit)
            add(&writer, "%s%s%.*s", writer.length ? "|" : "", prefix, (int)length, names);
        bits &= ~bit;
        names += length + (names[length] == ' ');
    }
    if (bits || writer.length == 0)
        add(&writer, "%s%#x", writer.length ? "|" : "", bits);
    return writer.length + 1;
}

size_t gasnett_format_ti(char *text, gex_TI_t fields)
{
    return format_bits(text, fields, "GEX_TI_", "SRCRANK EP ENTRY IS_REQ IS_LONG");
}

size_t gasnett_format_dt(char *text, gex_DT_t types)
{
    return format_bits(text, types, "GEX_DT_", "I32 U32 I64 U64 FLT DBL USER");
}

size_t gasnett_format_op(char *text, gex_OP_t ops)
{
    return format_bits(
        text, ops, "GEX_OP_",
        "AND OR XOR ADD SUB MULT MIN MAX INC DEC SET CAS "
        "FAND FOR FXOR FADD FSUB FMULT FMIN FMAX FINC FDEC SWAP FCAS GET USER USER_NC");
}

size_t gasnett_format_memveclist_bufsz(size_t count) { return WORDS_BYTES + count * ITEM_BYTES; }
size_t gasnett_format_addrlist_bufsz(size_t count) { return WORDS_BYTES + count * ITEM_BYTES; }
size_t gasnett_format_putsgets_bufsz(size_t levels)
{
    return WORDS_BYTES + levels * 2 * ITEM_BYTES;
}

void gasnett_format_memveclist(char *text, size_t count, const gex_Memvec_t list[])
{
    writer_t writer = {text, 0};

    add(&writer, "%zu blocks:", count);
    for (size_t i = 0; i < count; i++)
        add(&writer, " %zu at %p", list[i].gex_len, list[i].gex_addr);
}

void gasnett_format_addrlist(char *text, size_t count, void *const list[], size_t bytes)
{
    writer_t writer = {text, 0};

    add(&writer, "%zu blocks of %zu bytes:", count, bytes);
    for (size_t i = 0; i < count; i++)
        add(&writer, " %p", list[i]);
}

void gasnett_format_putsgets(char *text, void *statistics, gex_TM_t tm, gex_Rank_t rank, void *dst,
                             const ptrdiff_t dst_strides[], void *src,
                             const ptrdiff_t src_strides[], size_t element_bytes,
                             const size_t count[], size_t levels)
{
    writer_t writer = {text, 0};

    (void)statistics, (void)tm;
    add(&writer, "rank %u, elements of %zu bytes from %p to %p", rank, element_bytes, src, dst);
    for (size_t i = 0; i < levels; i++)
        add(&writer, "; %zu, %td and %td apart", count[i], src_strides[i], dst_strides[i]);
}
