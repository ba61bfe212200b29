#include "bindings/caf/base/convert.h"

#include "bindings/caf/base/numbers.h"

#include <string.h>

/* Any number, exactly, so that a conversion rounds once. Only real(16) pays for software. */
typedef struct {
    enum { WHOLE, EXTENDED, QUAD } form;
    caf_int128_t whole;
    long double extended;
    caf_real16_t quad;
} number_t;

typedef struct {
    void (*load)(number_t *number, const char *src);
    void (*store)(char *dst, const number_t *number);
} codec_t;

#define DEFINE_CODEC(name, T, FORM)                                                                \
    static void load_##name(number_t *number, const char *src)                                     \
    {                                                                                              \
        T value;                                                                                   \
        memcpy(&value, src, sizeof value);                                                         \
        number->form = (FORM);                                                                     \
        if (number->form == WHOLE)                                                                 \
            number->whole = (caf_int128_t)value;                                                   \
        else if (number->form == EXTENDED)                                                         \
            number->extended = (long double)value;                                                 \
        else                                                                                       \
            number->quad = (caf_real16_t)value;                                                    \
    }                                                                                              \
    static void store_##name(char *dst, const number_t *number)                                    \
    {                                                                                              \
        T value;                                                                                   \
        if (number->form == WHOLE)                                                                 \
            value = (T)number->whole;                                                              \
        else if (number->form == EXTENDED)                                                         \
            value = (T)number->extended;                                                           \
        else                                                                                       \
            value = (T)number->quad;                                                               \
        memcpy(dst, &value, sizeof value);                                                         \
    }
#define DEFINE_INTEGER(kind, T) DEFINE_CODEC(integer##kind, T, WHOLE)
#define DEFINE_REAL(kind, T) DEFINE_CODEC(real##kind, T, (kind) == 16 ? QUAD : EXTENDED)
#define LIST_INTEGER(kind, T) [kind] = {load_integer##kind, store_integer##kind},
#define LIST_REAL(kind, T) [kind] = {load_real##kind, store_real##kind},

CAF_INTEGER_KINDS(DEFINE_INTEGER)
CAF_REAL_KINDS(DEFINE_REAL)

static const codec_t integers[] = {CAF_INTEGER_KINDS(LIST_INTEGER)};
static const codec_t reals[] = {CAF_REAL_KINDS(LIST_REAL)};

/* For a complex number, that of each part. NULL for what is no number. */
static const codec_t *codec_of(caf_element_t element)
{
    const codec_t *codec = NULL;

    if (element.kind < 1 || element.kind > CAF_LARGEST_KIND)
        return NULL;
    if (element.type == CAF_INTEGER || element.type == CAF_LOGICAL)
        codec = &integers[element.kind];
    else if (element.type == CAF_REAL || element.type == CAF_COMPLEX)
        codec = &reals[element.kind];
    return codec && codec->load ? codec : NULL;
}

static bool convert_numbers(char *dst, caf_element_t to, const char *src, caf_element_t from,
                            size_t count)
{
    const codec_t *reader = codec_of(from);
    const codec_t *writer = codec_of(to);
    number_t number;
    number_t imaginary = {.form = WHOLE};

    if (!reader || !writer)
        return false;
    for (size_t i = 0; i < count; i++, dst += to.bytes, src += from.bytes) {
        reader->load(&number, src);
        if (to.type == CAF_LOGICAL && number.form == WHOLE)
            number.whole = number.whole != 0;
        writer->store(dst, &number);
        if (to.type != CAF_COMPLEX)
            continue;
        if (from.type == CAF_COMPLEX)
            reader->load(&imaginary, src + from.bytes / 2);
        writer->store(dst + to.bytes / 2, &imaginary);
    }
    return true;
}

static uint32_t load_character(const char *string, int kind, size_t i)
{
    uint32_t code;

    if (kind == 1)
        return (unsigned char)string[i];
    memcpy(&code, string + i * sizeof code, sizeof code);
    return code;
}

static void store_character(char *string, int kind, size_t i, uint32_t code)
{
    if (kind == 1)
        string[i] = (char)(code > UINT8_MAX ? '?' : code);
    else
        memcpy(string + i * sizeof code, &code, sizeof code);
}

static void convert_strings(char *dst, caf_element_t to, const char *src, caf_element_t from,
                            size_t count)
{
    size_t dst_length = to.bytes / (size_t)to.kind;
    size_t src_length = from.bytes / (size_t)from.kind;

    for (size_t i = 0; i < count; i++, dst += to.bytes, src += from.bytes)
        for (size_t c = 0; c < dst_length; c++)
            store_character(dst, to.kind, c,
                            c < src_length ? load_character(src, from.kind, c) : ' ');
}

bool caf_convert(void *dst, caf_element_t to, const void *src, caf_element_t from, size_t count)
{
    if (to.type != CAF_CHARACTER || from.type != CAF_CHARACTER)
        return convert_numbers(dst, to, src, from, count);
    convert_strings(dst, to, src, from, count);
    return true;
}
