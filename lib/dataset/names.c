/* The names that SPSS and Stata accept, and the tidying of others into such names.
 *
 * The rules are those of "Variable names" in the SPSS Command Syntax Reference, and of "[U] 11.3
 * Naming conventions" in the Stata manuals. */
#include "dataset/names.h"

#include <string.h>
#include <wctype.h>

#include "dataset/edit.h"

enum {
    SPSS_NAME_BYTES = 64,
    STATA_NAME_CHARACTERS = 32,
    TIDY_NAME_BYTES = 32, /* which is within both */
    FIRST_NON_ASCII = 0x80
};

static const char spss_keywords[] = "all and by eq ge gt le lt ne not or to with";
static const char stata_keywords[] = "_all _b byte _coef _cons double float if in int long _n _N "
                                     "_pi _pred _rc _skip strL using with";

/* The controls, spaces and punctuation beyond ASCII that turn up in the headers of tables. */
static const struct {
    uint32_t first;
    uint32_t last;
} punctuation[] = {
    {0x0080, 0x00A1}, {0x00A7, 0x00A7}, {0x00AB, 0x00AB}, {0x00AD, 0x00AD}, /* Latin-1 */
    {0x00B6, 0x00B7}, {0x00BB, 0x00BB}, {0x00BF, 0x00BF}, {0x037E, 0x037E},
    {0x0387, 0x0387},                                                       /* Greek */
    {0x05BE, 0x05BE}, {0x05F3, 0x05F4},                                     /* Hebrew */
    {0x060C, 0x060D}, {0x061B, 0x061F}, {0x066A, 0x066D}, {0x06D4, 0x06D4}, /* Arabic */
    {0x0964, 0x0965},                                                       /* Devanagari */
    {0x2000, 0x206F},                                                       /* dashes, quotes */
    {0x3000, 0x3003}, {0x3008, 0x3011}, {0x3014, 0x301F}, {0x30FB, 0x30FB}, /* East Asian */
    {0xFE10, 0xFE6F}, {0xFEFF, 0xFF0F}, {0xFF1A, 0xFF20}, {0xFF3B, 0xFF3F}, /* full width */
    {0xFF5B, 0xFF65},
};

static bool is_digit(uint32_t c)
{
    return c >= '0' && c <= '9';
}

/* A letter; or beyond ASCII, anything but punctuation. SPSS takes signs such as ° and €. */
static bool is_letter_or_sign(uint32_t c)
{
    if (c < FIRST_NON_ASCII)
        return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');

    for (size_t i = 0; i < VRI_COUNT_OF(punctuation); i++)
        if (c >= punctuation[i].first && c <= punctuation[i].last)
            return false;
    return true;
}

static bool is_letter(uint32_t c)
{
    const bool is_latin_sign = (c >= FIRST_NON_ASCII && c < 0xC0) || c == 0xD7 || c == 0xF7;
    const bool is_in_block_of_signs = (c >= 0x2000 && c <= 0x303F) || c >= 0xFE00;

    return is_letter_or_sign(c) && !is_latin_sign && !is_in_block_of_signs;
}

/* Besides letters, a name may begin with one of `first`, and go on with digits and `later`. */
static bool is_well_spelt(const char *name, const char *first, const char *later)
{
    vri_span rest = vri_span_of(name);

    while (rest.length > 0) {
        const bool is_first = rest.start == name;
        const uint32_t c = vri_next_code_point(&rest);
        const bool is_listed = c < FIRST_NON_ASCII && strchr(is_first ? first : later, (int)c);

        if (!is_letter_or_sign(c) && !is_listed && (is_first || !is_digit(c)))
            return false;
    }
    return true;
}

static bool is_among(vri_span name, const char *words, bool in_any_case)
{
    vri_span rest = vri_span_of(words);
    vri_span word;

    while (vri_next_item(&rest, ' ', &word)) {
        if (word.length != name.length)
            continue;
        if (in_any_case ? vri_equal_ignoring_case(word, name)
                        : memcmp(word.start, name.start, name.length) == 0)
            return true;
    }
    return false;
}

/* Stata's types of text are str1, str2 and so on. ReadStat refuses whatever begins like one. */
static bool begins_like_text_type(vri_span name)
{
    return name.length > 3 && memcmp(name.start, "str", 3) == 0 &&
           is_digit((unsigned char)name.start[3]);
}

vri_name_fault vri_spss_name_fault(const char *name)
{
    if (strlen(name) > SPSS_NAME_BYTES)
        return VRI_NAME_TOO_LONG;
    if (!is_well_spelt(name, "@", "_.@#$"))
        return VRI_NAME_MISSPELT;

    return is_among(vri_span_of(name), spss_keywords, true) ? VRI_NAME_RESERVED : VRI_NAME_LEGAL;
}

vri_name_fault vri_stata_name_fault(const char *name)
{
    const vri_span whole = vri_span_of(name);

    size_t characters = 0;
    for (vri_span rest = whole; rest.length > 0; vri_next_code_point(&rest))
        characters++;

    if (characters > STATA_NAME_CHARACTERS)
        return VRI_NAME_TOO_LONG;
    if (!is_well_spelt(name, "_", "_"))
        return VRI_NAME_MISSPELT;

    const bool is_reserved = is_among(whole, stata_keywords, false) || begins_like_text_type(whole);
    return is_reserved ? VRI_NAME_RESERVED : VRI_NAME_LEGAL;
}

/* Sets of names. */

static void free_locale(void *locale)
{
    freelocale(locale);
}

/* On a system with no Unicode locale, only ASCII has letter case. */
static vr_status to_upper_case(vr_context *ctx, vri_name_set *set, uint32_t *c)
{
    if (*c < FIRST_NON_ASCII) {
        if (*c >= 'a' && *c <= 'z')
            *c -= 'a' - 'A';
        return VR_OK;
    }

    if (!set->unicode) {
        set->unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
        if (!set->unicode)
            return VR_OK;
        VRI_TRY(vri_defer(ctx, free_locale, set->unicode));
    }
    *c = towupper_l(*c, set->unicode);
    return VR_OK;
}

vr_status vri_name_set_add(vr_context *ctx, vri_name_set *set, const char *name, bool *is_new)
{
    enum { SHARP_S = 0xDF, KEY_BYTES_A_CHARACTER = 8 };

    /* The key lists the code points in upper case, where ß is SS. */
    char key[SPSS_NAME_BYTES * KEY_BYTES_A_CHARACTER] = "";
    size_t length = 0;
    for (vri_span rest = vri_span_of(name); rest.length > 0;) {
        uint32_t c = vri_next_code_point(&rest);
        VRI_TRY(to_upper_case(ctx, set, &c));

        if (c == SHARP_S)
            length += vri_format(key + length, sizeof key - length, "SS");
        else if (c < FIRST_NON_ASCII)
            key[length++] = (char)c;
        else
            length += vri_format(key + length, sizeof key - length, "<%X>", (unsigned)c);
    }

    const size_t earlier = set->folded.count;
    size_t number;
    VRI_TRY(vri_string_set_add(ctx, &ctx->scratch, &set->folded,
                               (vri_span){.start = key, .length = length}, &number));
    *is_new = number == earlier;
    return VR_OK;
}

/* Tidying. */

typedef struct tidy_name {
    char text[TIDY_NAME_BYTES + 1];
} tidy_name;

static bool is_keyword(vri_span name)
{
    return is_among(name, spss_keywords, true) || is_among(name, stata_keywords, true) ||
           begins_like_text_type(name);
}

/* The runs of letters and digits in a name, joined by underscores, that fit before the suffix.
 * A "v" goes before a digit, and before any name if `needs_prefix` is set. */
static tidy_name joined_words(const char *name, bool needs_prefix, const char *suffix)
{
    const size_t room = TIDY_NAME_BYTES - strlen(suffix);
    tidy_name tidy = {.text = ""};
    size_t length = 0;
    bool needs_underscore = needs_prefix;
    if (needs_prefix)
        tidy.text[length++] = 'v';

    for (vri_span rest = vri_span_of(name); rest.length > 0;) {
        const char *character = rest.start;
        const uint32_t c = vri_next_code_point(&rest);
        const size_t bytes = (size_t)(rest.start - character);

        if (!is_letter(c) && !is_digit(c)) {
            needs_underscore = length > 0;
            continue;
        }
        if (length + (needs_underscore ? 1 : 0) + bytes > room)
            break;

        if (needs_underscore)
            tidy.text[length++] = '_';
        else if (length == 0 && is_digit(c))
            tidy.text[length++] = 'v';

        memcpy(tidy.text + length, character, bytes);
        length += bytes;
        needs_underscore = false;
    }

    if (length == 0)
        tidy.text[length++] = 'v';
    vri_format(tidy.text + length, sizeof tidy.text - length, "%s", suffix);
    return tidy;
}

static tidy_name tidied(const char *name, const char *suffix)
{
    const tidy_name plain = joined_words(name, false, "");
    const bool needs_prefix =
        is_keyword(vri_trim(vri_span_of(name))) || begins_like_text_type(vri_span_of(plain.text));

    return joined_words(name, needs_prefix, suffix);
}

static vr_status take_if_free(vr_context *ctx, vri_name_set *taken, const char *name,
                              bool *was_free)
{
    VRI_TRY(vri_name_set_add(ctx, taken, name, was_free));
    if (is_keyword(vri_span_of(name)))
        *was_free = false;

    return VR_OK;
}

/* Variable j's name, tidied. If that is taken it gets the variable's number, as in weight_3. */
static vr_status take_new_name(vr_context *ctx, const vr_dataset *data, size_t j,
                               vri_name_set *taken, tidy_name *name)
{
    char suffix[24] = "";

    /* No two variables try the same number. */
    for (size_t number = j + 1;; number += data->count) {
        bool was_free;
        *name = tidied(data->columns[j]->name, suffix);
        VRI_TRY(take_if_free(ctx, taken, name->text, &was_free));
        if (was_free)
            return VR_OK;

        vri_format(suffix, sizeof suffix, "_%zu", number);
    }
}

static vr_status tidy_names(vr_context *ctx, vr_dataset *data)
{
    VRI_REQUIRE(ctx, data);
    bool *keeps_name = VRI_SCRATCH(ctx, bool, data->count);
    const char **labels = VRI_SCRATCH(ctx, const char *, data->count);
    VRI_ALLOCATED(keeps_name && labels);

    /* Good names are taken first, so that none is lost to a tidied one. */
    vri_name_set taken = {0};
    for (size_t j = 0; j < data->count; j++) {
        const char *name = data->columns[j]->name;
        const tidy_name tidy = tidied(name, "");
        if (strcmp(tidy.text, name) == 0)
            VRI_TRY(take_if_free(ctx, &taken, name, &keeps_name[j]));
    }

    vri_string_set names = {0};
    for (size_t j = 0; j < data->count; j++) {
        vri_column *column = data->columns[j];
        tidy_name name = tidied(column->name, "");
        labels[j] = column->label;

        if (!keeps_name[j])
            VRI_TRY(take_new_name(ctx, data, j, &taken, &name));
        if (!keeps_name[j] && !column->label) {
            labels[j] = vri_text_copy(ctx, &column->pool, column->name);
            VRI_ALLOCATED(labels[j]);
        }

        size_t number;
        VRI_TRY(vri_string_set_add(ctx, &data->pool, &names, vri_span_of(name.text), &number));
    }

    /* The dataset changes only here, where nothing can fail. */
    data->names = names;
    for (size_t j = 0; j < data->count; j++) {
        data->columns[j]->name = names.items[j];
        data->columns[j]->label = labels[j];
    }
    return VR_OK;
}

vr_status vr_dataset_tidy_names(vr_context *ctx, vr_dataset *data)
{
    VRI_RETURN_SCOPED(ctx, tidy_names(ctx, data));
}
