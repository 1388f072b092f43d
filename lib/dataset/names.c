/* Names that both SPSS and Stata accept. */
#include <string.h>

#include "dataset/edit.h"

enum { NAME_BYTES = 32 }; /* Stata's limit */

typedef struct name {
    char text[NAME_BYTES + 1];
} name;

static bool is_keyword(vri_span text)
{
    vri_span list = vri_span_of("all and by eq ge gt le lt ne not or to with "
                                "byte double float if in int long strl using");
    for (vri_span word; vri_next_item(&list, ' ', &word);)
        if (vri_equal_ignoring_case(word, text))
            return true;
    return false;
}

/* Beyond ASCII, all but the blocks of signs such as °, × and €. */
static bool is_letter(uint32_t c)
{
    return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') ||
           (c >= 0xC0 && c != 0xD7 && c != 0xF7 && (c < 0x2000 || c > 0x303F) && c < 0xFE00);
}

/* The runs of letters and digits, joined by underscores, that fit before the suffix. */
static name tidied(const char *old, const char *suffix)
{
    name out = {""};
    size_t length = 0;
    bool apart = false;
    if (is_keyword(vri_trim(vri_span_of(old))))
        out.text[length++] = 'v', apart = true;
    for (vri_span rest = vri_span_of(old); rest.length;) {
        const char *start = rest.start;
        const uint32_t c = vri_next_code_point(&rest);
        const size_t bytes = (size_t)(rest.start - start);
        if (!is_letter(c) && (c < '0' || c > '9')) {
            apart = length > 0;
            continue;
        }
        if (length + apart + bytes + strlen(suffix) > NAME_BYTES)
            break;
        if (apart || (!length && !is_letter(c)))
            out.text[length++] = apart ? '_' : 'v';
        memcpy(out.text + length, start, bytes);
        length += bytes, apart = false;
    }
    vri_format(out.text + length, sizeof out.text - length, "%s%s", length ? "" : "v", suffix);
    return out;
}

/* Adds the name to `taken` in lower case, since SPSS does not tell the cases apart. */
static vr_status claim(vr_context *ctx, vri_string_set *taken, name wanted, bool *granted)
{
    for (char *c = wanted.text; *c; c++)
        *c = (char)(*c >= 'A' && *c <= 'Z' ? *c + ('a' - 'A') : *c);
    size_t place;
    const size_t before = taken->count;
    VRI_TRY(vri_string_set_add(ctx, &ctx->scratch, taken, vri_span_of(wanted.text), &place));
    *granted = place == before && !is_keyword(vri_span_of(wanted.text));
    return VR_OK;
}

static vr_status tidy_names(vr_context *ctx, vr_dataset *data)
{
    VRI_REQUIRE(ctx, data);
    vri_string_set taken = {0}, names = {0};
    bool *settled = VRI_SCRATCH(ctx, bool, data->count);
    const char **labels = VRI_SCRATCH(ctx, const char *, data->count);
    VRI_ALLOCATED(settled && labels);
    for (size_t j = 0; j < data->count; j++) { /* a good name is not lost to a tidied one */
        const name same = tidied(data->columns[j]->name, "");
        if (!strcmp(same.text, data->columns[j]->name))
            VRI_TRY(claim(ctx, &taken, same, &settled[j]));
    }
    for (size_t j = 0, place; j < data->count; j++) {
        vri_column *column = data->columns[j];
        labels[j] = column->label;
        if (!settled[j] && !labels[j]) {
            labels[j] = vri_text_copy(ctx, &column->pool, column->name);
            VRI_ALLOCATED(labels[j]);
        }
        name chosen = tidied(column->name, "");
        for (size_t number = j + 1; !settled[j]; number += data->count) {
            char suffix[24];
            VRI_TRY(claim(ctx, &taken, chosen, &settled[j]));
            vri_format(suffix, sizeof suffix, "_%zu", number);
            chosen = settled[j] ? chosen : tidied(column->name, suffix);
        }
        VRI_TRY(vri_string_set_add(ctx, &data->pool, &names, vri_span_of(chosen.text), &place));
    }
    data->names = names;
    for (size_t j = 0; j < data->count; j++)
        data->columns[j]->name = names.items[j], data->columns[j]->label = labels[j];
    return VR_OK;
}

vr_status vr_dataset_tidy_names(vr_context *ctx, vr_dataset *data)
{
    VRI_RETURN_SCOPED(ctx, tidy_names(ctx, data));
}
