/* Formatting, widths and letter case. The C library does these by the locale, so each function
 * here puts the calling thread alone in a fixed one, and then puts it back. */
#include <locale.h>
#include <stdio.h>
#include <wchar.h>
#include <wctype.h>

#include "core/text.h"

typedef struct locale_switch {
    locale_t ours; /* 0 if the system lacks it, and then the host's stays in use */
    locale_t hosts;
} locale_switch;

static locale_switch enter_locale(int categories, const char *name)
{
    const locale_t ours = newlocale(categories, name, (locale_t)0);
    return (locale_switch){.ours = ours, .hosts = uselocale(ours)};
}

static locale_switch enter_unicode(void)
{
    return enter_locale(LC_CTYPE_MASK, "C.UTF-8");
}

static void leave_locale(locale_switch locales)
{
    uselocale(locales.hosts);
    if (locales.ours)
        freelocale(locales.ours);
}

size_t vri_vformat(char *buffer, size_t size, const char *format, va_list arguments)
{
    const locale_switch locales = enter_locale(LC_ALL_MASK, "C");
    const int length = vsnprintf(buffer, size, format, arguments);
    leave_locale(locales);

    return length < 0 ? 0 : (size_t)length;
}

size_t vri_format(char *buffer, size_t size, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const size_t length = vri_vformat(buffer, size, format, arguments);
    va_end(arguments);

    return length;
}

static bool is_ascii(char c)
{
    return (unsigned char)c < 0x80;
}

static bool is_all_ascii(vri_span text)
{
    for (size_t i = 0; i < text.length; i++)
        if (!is_ascii(text.start[i]))
            return false;
    return true;
}

size_t vri_display_width(vri_span text)
{
    if (is_all_ascii(text))
        return text.length;

    const locale_switch locales = enter_unicode();
    size_t width = 0;
    while (text.length) {
        const int columns = wcwidth((wchar_t)vri_next_code_point(&text));
        width += columns < 0 ? 1 : (size_t)columns; /* one that cannot be printed becomes '?' */
    }
    leave_locale(locales);

    return width;
}

static bool equal_in_upper_case(vri_span a, vri_span b)
{
    const locale_switch locales = enter_unicode();
    bool equal = true;
    while (equal && a.length && b.length)
        equal = towupper(vri_next_code_point(&a)) == towupper(vri_next_code_point(&b));
    leave_locale(locales);

    return equal && a.length == b.length;
}

bool vri_equal_ignoring_case(vri_span a, vri_span b)
{
    /* Most names are ASCII, which needs no locale. */
    const size_t shorter = vri_min_size(a.length, b.length);
    size_t i = 0;
    for (; i < shorter && is_ascii(a.start[i]) && is_ascii(b.start[i]); i++)
        if (vri_ascii_lower(a.start[i]) != vri_ascii_lower(b.start[i]))
            return false;

    if (i == shorter)
        return a.length == b.length;

    const vri_span rest_of_a = {.start = a.start + i, .length = a.length - i};
    const vri_span rest_of_b = {.start = b.start + i, .length = b.length - i};
    return equal_in_upper_case(rest_of_a, rest_of_b);
}
