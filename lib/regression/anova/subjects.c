#include "regression/anova/subjects.h"

#include "formula/terms.h"
#include "kernel/sort/sort.h"

enum { MOST_CELLS = 1000 };

typedef struct reshaper {
    vr_context *ctx;
    const vri_frame *frame;
    vri_design_rows rows;
    vri_factor subject;
    size_t *members; /* by subject: one of its rows */
    size_t cells;
} reshaper;

static vr_status check_covariate(const reshaper *r, const vri_variable *variable)
{
    const vri_variable base = vri_without_powers(*variable);
    vri_sample x;
    VRI_TRY(vri_frame_sample(r->ctx, r->frame, &base, &x));
    for (size_t i = 0; i < x.n; i++)
        if (x.values[i] != x.values[r->members[r->subject.codes[i]]])
            return vri_fail(r->ctx, VR_ERROR_DATA,
                            "the covariate '%.120s' varies within the subject '%.120s'; write "
                            "factor(%.120s) if it is the repeated factor",
                            variable->name, r->subject.levels.names[r->subject.codes[i]],
                            variable->base_name);
    return VR_OK;
}

static vr_status find_within(reshaper *r, vri_repeated *out)
{
    for (uint32_t v = 1; v < out->design.variable_count; v++) {
        const int32_t *codes = r->rows.codes[v];
        if (!codes)
            VRI_TRY(check_covariate(r, &r->frame->formula.variables[v]));
        bool varies = false;
        for (size_t i = 0; codes && i < r->frame->n && !varies; i++)
            varies = codes[i] != codes[r->members[r->subject.codes[i]]];
        if (!varies)
            continue;
        r->cells *= out->design.variables[v].levels.count;
        if (r->cells > MOST_CELLS) /* which also keeps them fewer than VRI_MAX_ORDER */
            return vri_fail(r->ctx, VR_ERROR_LIMIT,
                            "the factors that vary within subjects have more than %d combinations",
                            MOST_CELLS);
        out->within.variables[out->within.order++] = v;
    }
    if (!out->within.order)
        return vri_fail(r->ctx, VR_ERROR_DATA,
                        "no factor varies within '%.120s'; repeated measures need a row for each "
                        "measurement, and the occasion in the formula",
                        r->subject.name);
    return VR_OK;
}

/* The rows by subject, and within each by cell. */
static vr_status sort_rows(const reshaper *r, const vri_repeated *out, size_t **order)
{
    const size_t n = r->frame->n;
    double *keys = VRI_SCRATCH(r->ctx, double, n);
    VRI_ALLOCATED(keys);
    for (size_t i = 0; i < n; i++) {
        keys[i] = r->subject.codes[i];
        for (uint32_t k = 0; k < out->within.order; k++) {
            const uint32_t v = out->within.variables[k];
            keys[i] = keys[i] * (double)out->design.variables[v].levels.count + r->rows.codes[v][i];
        }
    }
    VRI_TRY(vri_order(r->ctx, keys, n, order));
    for (const size_t *i = *order + 1; i < *order + n; i++)
        if (keys[i[0]] == keys[i[-1]])
            return vri_fail(r->ctx, VR_ERROR_DATA,
                            "rows %zu and %zu measure the subject '%.120s' in the same condition; "
                            "average them, add the factor that tells them apart, or give each "
                            "subject its own name",
                            vri_frame_row_number(r->frame, i[-1]),
                            vri_frame_row_number(r->frame, i[0]),
                            r->subject.levels.names[r->subject.codes[*i]]);
    return VR_OK;
}

static vr_status widen(const reshaper *r, const size_t *order, vri_repeated *out)
{
    vr_context *ctx = r->ctx;
    const size_t n = r->frame->n;
    const int32_t *subjects = r->subject.codes;
    size_t *starts = VRI_SCRATCH(ctx, size_t, n / r->cells), count = 0;
    size_t *rows = VRI_SCRATCH(ctx, size_t, n / r->cells);
    VRI_ALLOCATED(starts && rows);
    for (size_t i = 0; i + r->cells <= n; i++)
        if (subjects[order[i]] == subjects[order[i + r->cells - 1]])
            starts[count++] = i;
    if (count < 2)
        return vri_fail(
            ctx, VR_ERROR_DATA,
            "too few subjects: %zu with a value in each of the %zu conditions within "
            "'%.120s'; check too that no name is shared by subjects of different groups",
            count, r->cells, r->subject.name);

    vri_sample y;
    VRI_TRY(vri_frame_sample(ctx, r->frame, &r->frame->formula.variables[0], &y));
    VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, count, r->cells, &out->measures));
    for (size_t s = 0; s < count; s++) {
        rows[s] = vri_frame_row(r->frame, order[starts[s]]);
        for (size_t c = 0; c < r->cells; c++)
            VRI_AT(out->measures, s, c) = y.values[order[starts[s] + c]];
    }
    out->frame = *r->frame;
    out->frame.n = count;
    out->frame.rows = rows;
    out->frame.counts.used = (double)count;
    out->incomplete = r->subject.levels.count - count;
    return VR_OK;
}

vr_status vri_repeated_of(vr_context *ctx, const vri_frame *frame, vri_repeated *out)
{
    reshaper r = {.ctx = ctx, .frame = frame, .cells = 1};
    *out = (vri_repeated){0};
    VRI_TRY(vri_design_new(ctx, &ctx->scratch, frame, 0, &out->design));
    VRI_TRY(vri_design_rows_open(ctx, &out->design, frame, &r.rows));
    VRI_TRY(vri_frame_factor(ctx, frame, vri_frame_extra(frame, "subject"), &r.subject));
    r.members = VRI_SCRATCH(ctx, size_t, r.subject.levels.count);
    VRI_ALLOCATED(r.members);
    for (size_t i = 0; i < frame->n; i++)
        r.members[r.subject.codes[i]] = i;
    size_t *order;
    VRI_TRY(find_within(&r, out));
    VRI_TRY(sort_rows(&r, out, &order));
    return widen(&r, order, out);
}
