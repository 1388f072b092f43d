/* Finds a row or a cell by name. Labels may repeat, so a row has up to three addresses:
 *
 *   g          its label
 *   g/Wilks    its label and its key
 *   #2         its number
 *
 * They are worked out from the table alone, so the tables of a saved report have them too. */
#include <string.h>

#include "core/number.h"
#include "report/report.h"

enum { KEY_SEPARATOR = '/', NUMBER_SIGN = '#', ADDRESS_ROOM = 256 };

/* Gives the label of a row or the name of a column; NULL past the last. */
typedef const char *(*name_getter)(const vr_table *table, size_t place);

/* The rows, or columns, that an address fits. */
typedef struct matches {
    size_t count;
    size_t last;
} matches;

static void add_match(matches *found, size_t place)
{
    found->count++;
    found->last = place;
}

static matches match_names(const vr_table *table, name_getter name_at, const char *address)
{
    matches found = {0};
    for (size_t i = 0; name_at(table, i); i++)
        if (!strcmp(name_at(table, i), address))
            add_match(&found, i);
    return found;
}

/* A number has more signs before it than any name has, so that neither is taken for the other. */
static size_t signs_before_number(const vr_table *table, name_getter name_at)
{
    size_t most = 0;
    for (size_t i = 0; name_at(table, i); i++)
        most = vri_max_size(most, strspn(name_at(table, i), "#"));
    return most + 1;
}

static matches match_number(const vr_table *table, name_getter name_at, const char *address)
{
    matches found = {0};
    const size_t signs = strspn(address, "#");
    const char *digits = address + signs;
    if (signs < signs_before_number(table, name_at) || digits[strspn(digits, "0123456789")])
        return found;

    double number;
    const bool is_place =
        vri_parse_number(vri_span_of(digits), '.', &number) && number >= 1 && number <= INT32_MAX;
    if (is_place && name_at(table, (size_t)number - 1))
        add_match(&found, (size_t)number - 1);
    return found;
}

static size_t spell_number(const vr_table *table, name_getter name_at, size_t place, char *buffer,
                           size_t size)
{
    const size_t signs = signs_before_number(table, name_at);
    const size_t length = vri_format(buffer, size, "%*s%zu", (int)signs, "", place + 1);
    if (size)
        memset(buffer, NUMBER_SIGN, vri_min_size(signs, size - 1));
    return length;
}

/* The column that tells apart the rows of one label: a test's name, or a quantile's probability. */
static size_t key_column(const vr_table *table)
{
    for (size_t j = 0; j < table->column_count; j++)
        if (table->columns[j].kind == VRI_WORDS)
            return j;
    return 0;
}

static bool cell_is(const vr_table *table, size_t row, size_t column, const char *key)
{
    const char *text = vr_table_text(table, row, column);
    if (text)
        return !strcmp(text, key);

    double number;
    return vri_parse_number(vri_span_of(key), '.', &number) &&
           number == vr_table_number(table, row, column);
}

static matches match_labels_and_keys(const vr_table *table, const char *address)
{
    const size_t column = key_column(table);
    matches found = {0};

    for (size_t i = 0; i < table->row_count; i++) {
        const size_t length = strlen(table->labels[i]);
        const bool has_label =
            !strncmp(address, table->labels[i], length) && address[length] == KEY_SEPARATOR;
        if (has_label && cell_is(table, i, column, address + length + 1))
            add_match(&found, i);
    }
    return found;
}

static matches match_rows(const vr_table *table, const char *address)
{
    matches found = match_names(table, vr_table_row_label, address);
    if (!found.count)
        found = match_labels_and_keys(table, address);
    if (!found.count)
        found = match_number(table, vr_table_row_label, address);
    return found;
}

static bool is_address_of(const vr_table *table, size_t row, const char *address)
{
    const matches found = match_rows(table, address);
    return found.count == 1 && found.last == row;
}

/* False if they do not fit in the room. */
static bool spell_label_and_key(const vr_table *table, size_t row, char address[ADDRESS_ROOM])
{
    const size_t column = key_column(table);
    const char *text = vr_table_text(table, row, column);
    const vri_number_text number = vri_number_exact(vr_table_number(table, row, column));

    return vri_format(address, ADDRESS_ROOM, "%s%c%s", table->labels[row], KEY_SEPARATOR,
                      text ? text : number.text) < ADDRESS_ROOM;
}

size_t vr_table_row_address(const vr_table *table, size_t row, char *buffer, size_t size)
{
    VRI_USE_DEFAULT_FLOATING_POINT();
    if (!buffer)
        size = 0;

    const char *label = vr_table_row_label(table, row);
    if (!label)
        return vri_format(buffer, size, "%s", "");

    if (*label && is_address_of(table, row, label))
        return vri_format(buffer, size, "%s", label);

    char with_key[ADDRESS_ROOM];
    if (*label && spell_label_and_key(table, row, with_key) && is_address_of(table, row, with_key))
        return vri_format(buffer, size, "%s", with_key);

    return spell_number(table, vr_table_row_label, row, buffer, size);
}

static vr_status refuse_unknown(vr_context *ctx, const vr_table *table, const char *what,
                                name_getter name_at, const char *address)
{
    vri_suggestion suggestion = {.wanted = vri_span_of(address)};
    for (size_t i = 0; name_at(table, i); i++)
        vri_suggestion_offer(&suggestion, name_at(table, i));

    return vri_fail(ctx, VR_ERROR_ARGUMENT, "the table '%s' has no %s '%.120s'%s", table->name,
                    what, address, vri_suggestion_phrase(&suggestion));
}

static vr_status refuse_ambiguous_row(vr_context *ctx, const vr_table *table, const char *address,
                                      matches found)
{
    char example[ADDRESS_ROOM];
    vr_table_row_address(table, found.last, example, sizeof example);

    return vri_fail(ctx, VR_ERROR_ARGUMENT,
                    "the table '%s' has %zu rows '%.120s'; address one as 'label/key' or by its "
                    "number, such as '%s' for the last of them",
                    table->name, found.count, address, example);
}

vr_status vr_table_find_row(vr_context *ctx, const vr_table *table, const char *address,
                            size_t *row)
{
    VRI_USE_DEFAULT_FLOATING_POINT();
    VRI_REQUIRE(ctx, table);
    VRI_REQUIRE(ctx, address);
    VRI_REQUIRE(ctx, row);

    const matches found = match_rows(table, address);
    if (found.count == 0)
        return refuse_unknown(ctx, table, "row", vr_table_row_label, address);
    if (found.count > 1)
        return refuse_ambiguous_row(ctx, table, address, found);

    *row = found.last;
    return VR_OK;
}

/* Columns that are named after the user's values may repeat too, as a level called "Total" can. */
static vr_status find_column(vr_context *ctx, const vr_table *table, const char *address,
                             size_t *column)
{
    VRI_USE_DEFAULT_FLOATING_POINT();
    matches found = match_names(table, vr_table_column_name, address);
    if (!found.count)
        found = match_number(table, vr_table_column_name, address);

    if (found.count == 0)
        return refuse_unknown(ctx, table, "column", vr_table_column_name, address);
    if (found.count > 1) {
        char example[ADDRESS_ROOM];
        spell_number(table, vr_table_column_name, found.last, example, sizeof example);
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "the table '%s' has %zu columns '%.120s'; address one by its number, such "
                        "as '%s' for the last of them",
                        table->name, found.count, address, example);
    }

    *column = found.last;
    return VR_OK;
}

vr_status vr_report_number(vr_context *ctx, const vr_report *report, const char *table,
                           const char *row, const char *column, double *value)
{
    VRI_REQUIRE(ctx, report);
    VRI_REQUIRE(ctx, table);
    VRI_REQUIRE(ctx, column);
    VRI_REQUIRE(ctx, value);

    const vr_table *found = vri_report_find(report, table);
    if (!found)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "the report has no table '%.120s'%s", table,
                        report->group_count ? "; with 'by', ask a vr_report_group() of it" : "");

    size_t i = 0;
    if (row || found->row_count != 1) {
        VRI_REQUIRE(ctx, row);
        VRI_TRY(vr_table_find_row(ctx, found, row, &i));
    }

    size_t j = 0;
    VRI_TRY(find_column(ctx, found, column, &j));
    if (found->columns[j].kind == VRI_WORDS)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "the column '%s' holds text; see vr_table_text()",
                        column);

    *value = vr_table_number(found, i, j);
    return VR_OK;
}
