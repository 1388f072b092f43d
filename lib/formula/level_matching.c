/* A level has a code, which is its number or text, and may have a label. Two files may code the
 * same labels differently, so where both have labels, those decide; otherwise the codes do.
 * Throughout, level k of `seen` is looked for among the `known` levels. */
#include "formula/level_matching.h"

#include <string.h>

enum { NO_MATCH = -1 };

static const char *text_or_name(const vri_levels *levels, size_t i)
{
    return levels->texts ? levels->texts[i] : levels->names[i];
}

/* Whether a name ends in " (code)", as it does when an earlier level has the same label. */
static bool ends_with_code(const char *name, const char *code)
{
    const size_t code_length = strlen(code);
    const size_t suffix_length = code_length + strlen(" ()");
    if (strlen(name) <= suffix_length)
        return false;

    const char *suffix = name + strlen(name) - suffix_length;
    return !strncmp(suffix, " (", 2) && !strncmp(suffix + 2, code, code_length) &&
           suffix[suffix_length - 1] == ')';
}

/* A level's label, without any code that was added to its name; empty if it has none. */
static vri_span label_of(const vri_levels *levels, size_t i)
{
    vri_number_text room;
    const char *name = levels->names[i];
    const char *code =
        levels->texts ? levels->texts[i] : vri_value_name(NULL, levels->values[i], &room);

    vri_span label = vri_span_of(name);
    if (!strcmp(name, code))
        label.length = 0;
    else if (ends_with_code(name, code))
        label.length -= strlen(code) + strlen(" ()");
    return label;
}

static bool has_label(const vri_levels *levels, size_t i)
{
    return label_of(levels, i).length > 0;
}

/* Text matches a level's text or label; a number matches its value, or text that spells it. */
static int32_t match_by_code(const vri_levels *known, const vri_levels *seen, size_t k)
{
    const char *text = text_or_name(seen, k);
    const bool both_are_numeric = known->values && seen->values;

    /* The two lists are often the same, so the search starts at the same place. */
    for (size_t step = 0; step < known->count; step++) {
        const size_t i = (k + step) % known->count;
        const bool matches = both_are_numeric ? known->values[i] == seen->values[k]
                                              : !strcmp(text_or_name(known, i), text);
        if (matches)
            return (int32_t)i;
    }

    if (!seen->texts)
        return NO_MATCH;

    for (size_t i = 0; i < known->count; i++)
        if (!strcmp(known->names[i], text))
            return (int32_t)i;
    return NO_MATCH;
}

static int32_t match_by_label_or_code(const vri_levels *known, const vri_levels *seen, size_t k)
{
    const int32_t by_code = match_by_code(known, seen, k);
    if (by_code != NO_MATCH && !strcmp(known->names[by_code], seen->names[k]))
        return by_code;

    const vri_span label = label_of(seen, k);
    if (!label.length)
        return by_code;

    /* Among levels that share the label, only the code can choose. */
    int32_t by_label = NO_MATCH;
    size_t sharing = 0;
    for (size_t i = 0; i < known->count; i++) {
        const bool shares_label = !strncmp(known->names[i], label.start, label.length) &&
                                  label_of(known, i).length == label.length;
        if (!shares_label)
            continue;
        if ((int32_t)i == by_code)
            return by_code;

        by_label = (int32_t)i;
        sharing++;
    }
    if (sharing)
        return sharing == 1 ? by_label : NO_MATCH;

    const bool code_has_other_label = by_code != NO_MATCH && has_label(known, (size_t)by_code);
    return code_has_other_label ? NO_MATCH : by_code;
}

/* A number with no label may be meant as a label: 8 for the level that is labelled "8". */
static int32_t match_by_spelling(const vri_levels *known, const vri_levels *seen, size_t k)
{
    if (!known->values || !seen->values || has_label(seen, k))
        return NO_MATCH;

    for (size_t i = 0; i < known->count; i++) {
        double number;
        const bool is_number = vri_parse_number(vri_span_of(known->names[i]), '.', &number);
        if (is_number && number == seen->values[k] && has_label(known, i))
            return (int32_t)i;
    }
    return NO_MATCH;
}

vr_status vri_match_to_known_levels(vr_context *ctx, const char *factor, const vri_levels *known,
                                    const vri_levels *seen, int32_t *places)
{
    for (size_t k = 0; k < seen->count; k++) {
        const int32_t direct = match_by_label_or_code(known, seen, k);
        const int32_t spelt = match_by_spelling(known, seen, k);

        if (direct == NO_MATCH && spelt == NO_MATCH)
            return vri_fail(ctx, VR_ERROR_DATA,
                            "the model was fitted with no level '%.120s' of '%.120s'",
                            seen->names[k], factor);
        if (direct != NO_MATCH && spelt != NO_MATCH && direct != spelt)
            return vri_fail(ctx, VR_ERROR_DATA,
                            "%.120s in '%.120s' is the label of one level and the code of another, "
                            "'%.120s'; give labels as text, as with the option text",
                            seen->names[k], factor, known->names[direct]);

        places[k] = direct != NO_MATCH ? direct : spelt;
    }
    return VR_OK;
}
