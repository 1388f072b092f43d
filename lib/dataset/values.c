/* From what the user typed to values, and to groups of rows. */
#include <stdlib.h>
#include <string.h>

#include "dataset/edit.h"
#include "kernel/sort/sort.h"

vr_status vri_split_assignment(vr_context *ctx, vri_span clause, const char **name,
                               const char **source)
{
    vri_span right = clause, left = clause;
    vri_next_clause(&right, "=", &left);
    const bool assigns = right.length && left.length && *right.start != '=' &&
                         !strchr("<>!", left.start[left.length - 1]);
    *name = assigns ? vri_span_copy(ctx, &ctx->scratch, left) : NULL;
    *source = vri_span_copy(ctx, &ctx->scratch, assigns ? vri_trim(right) : clause);
    VRI_ALLOCATED(*source && (*name || !assigns));
    if (assigns && **name == '`') {
        vri_syntax syntax;
        VRI_TRY(vri_parse(ctx, *name, &syntax));
        if (syntax.count > 1)
            return vri_fail(ctx, VR_ERROR_FORMULA, "%.120s is not one name", *name);
        *name = syntax.nodes->word;
    }
    return VR_OK;
}

vr_status vri_dataset_values(vr_context *ctx, const vr_dataset *data, const char *source,
                             vri_values *out)
{
    VRI_REQUIRE(ctx, data);
    VRI_REQUIRE(ctx, source);
    const vri_scope scope = vri_dataset_scope(data);
    vri_syntax syntax;
    *out = (vri_values){.name = source};
    size_t place;
    if (vr_dataset_find(ctx, data, source, &place) == VR_OK)
        source = vri_quote_name(ctx, source);
    VRI_ALLOCATED(source);
    VRI_TRY(vri_parse(ctx, source, &syntax));
    VRI_TRY(vri_bind(ctx, &syntax, syntax.root, &scope, &out->program));
    if (out->program.binding.summary_count)
        VRI_TRY(vri_require_unweighted(ctx, data, NULL));
    const vri_operand *column = vri_program_column(&out->program);
    if (column && syntax.count == 1)
        VRI_TRY(vri_dataset_column(ctx, data, column->name, &out->column));
    out->name = out->column ? out->column->name : out->name;
    out->meaning = vri_program_meaning(&out->program);
    return vri_evaluate_all(ctx, &out->program, NULL, data->rows, &out->x);
}

vr_status vri_require_finite(vr_context *ctx, const vr_dataset *data, const vri_values *values)
{
    if (values->column && values->column->is_text)
        return vri_fail(ctx, VR_ERROR_DATA, "'%.120s' is text, but numbers are needed",
                        values->name);
    for (size_t row = 0; row < data->rows; row++) {
        const double x = values->x[row];
        if (isinf(x) || (isnan(x) && !vri_reads_missing_value(&values->program, row)))
            return vri_fail(ctx, VR_ERROR_DATA,
                            "'%.120s' is %s in row %zu; to make such rows missing, write "
                            "ifelse(condition, value, NA)",
                            values->name, isnan(x) ? "undefined" : "infinite",
                            vri_row_number(data, row));
    }
    return VR_OK;
}

vr_status vri_dataset_add_values(vr_context *ctx, vr_dataset *data, const char *name,
                                 const vri_values *values, const size_t *rows)
{
    const vri_column computed = {.values = values->x, .meaning = values->meaning};
    return vri_dataset_add_copy(ctx, data, name, values->column ? values->column : &computed, rows);
}

typedef struct coded_text {
    const char *text;
    size_t code;
} coded_text;

static int compare_texts(const void *a, const void *b)
{
    return strcmp(((const coded_text *)a)->text, ((const coded_text *)b)->text);
}

/* Numbers that sort as the values do: text by code point. */
static vr_status sort_key(vr_context *ctx, const vri_values *values, size_t rows,
                          const double **key)
{
    *key = values->x;
    if (!values->column || !values->column->is_text || values->column->is_ordered)
        return VR_OK;
    const vri_string_set *set = &values->column->texts;
    coded_text *texts = VRI_SCRATCH(ctx, coded_text, set->count);
    double *places = VRI_SCRATCH(ctx, double, set->count), *ranks = VRI_SCRATCH(ctx, double, rows);
    VRI_ALLOCATED(texts && places && ranks);
    for (size_t code = 0; code < set->count; code++)
        texts[code] = (coded_text){set->items[code], code};
    qsort(texts, set->count, sizeof *texts, compare_texts);
    for (size_t k = 0; k < set->count; k++)
        places[texts[k].code] = (double)k;
    for (size_t row = 0; row < rows; row++)
        ranks[row] = isnan(values->x[row]) ? NAN : places[(size_t)values->x[row]];
    *key = ranks;
    return VR_OK;
}

/* A stable sort of the rows as they stand in `order`. */
static vr_status reorder(vr_context *ctx, const vri_values *values, double sign, size_t n,
                         size_t *order)
{
    const vri_mark mark = vri_scratch_mark(ctx);
    const double *key;
    size_t *moves;
    VRI_TRY(sort_key(ctx, values, n, &key));
    double *arranged = VRI_SCRATCH(ctx, double, n);
    const size_t *before = VRI_COPY(ctx, &ctx->scratch, order, n);
    VRI_ALLOCATED(arranged && before);
    for (size_t i = 0; i < n; i++)
        arranged[i] = isnan(key[order[i]]) ? NAN : sign * key[order[i]];
    VRI_TRY(vri_order(ctx, arranged, n, &moves));
    for (size_t i = 0; i < n; i++)
        order[i] = before[moves[i]];
    vri_scratch_release(ctx, mark);
    return VR_OK;
}

static bool same_group(const vri_row_groups *groups, size_t row, size_t other)
{
    for (size_t k = 0; k < groups->key_count; k++) {
        const double a = groups->keys[k].x[row], b = groups->keys[k].x[other];
        if (a != b && !(isnan(a) && isnan(b)))
            return false;
    }
    return true;
}

/* A '-' before a bare name works for text too; before anything more, it is arithmetic. */
static vr_status read_key(vr_context *ctx, const vr_dataset *data, vri_span item, vri_values *key,
                          double *sign)
{
    const char *text = vri_span_copy(ctx, &ctx->scratch, item);
    VRI_ALLOCATED(text);
    if (*text == '-') {
        const vr_status status = vri_dataset_values(ctx, data, text + 1, key);
        *sign = -1;
        if (status == VR_ERROR_MEMORY || (status == VR_OK && key->column))
            return status;
    }
    *sign = 1;
    return vri_dataset_values(ctx, data, text, key);
}

vr_status vri_group_rows(vr_context *ctx, const vr_dataset *data, const char *list,
                         vri_row_groups *out)
{
    VRI_REQUIRE(ctx, data);
    const size_t n = data->rows;
    double *signs = NULL;
    *out = (vri_row_groups){.order = VRI_SCRATCH(ctx, size_t, n),
                            .starts = VRI_SCRATCH(ctx, size_t, n + 2)};
    VRI_ALLOCATED(out->order && out->starts);
    vri_span rest = list ? vri_span_of(list) : (vri_span){0}, item;
    size_t count = 0;
    for (; vri_next_clause(&rest, ",", &item); count++) {
        VRI_TRY(VRI_GROW(ctx, &ctx->scratch, out->keys, count + 1));
        VRI_TRY(VRI_GROW(ctx, &ctx->scratch, signs, count + 1));
        VRI_TRY(read_key(ctx, data, item, &out->keys[count], &signs[count]));
    }
    out->key_count = count;
    for (size_t i = 0; i < n; i++)
        out->order[i] = i;
    for (size_t k = count; k-- > 0;)
        VRI_TRY(reorder(ctx, &out->keys[k], signs[k], n, out->order));
    out->count = n || !list;
    for (size_t i = 1; i < n; i++)
        if (!same_group(out, out->order[i - 1], out->order[i]))
            out->starts[out->count++] = i;
    out->starts[out->count] = n;
    return VR_OK;
}
