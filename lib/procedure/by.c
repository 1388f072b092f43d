/* One report for each group of rows. */

#include "analysis/reading_notes.h"
#include "kernel/sort/sort.h"
#include "procedure/procedure.h"

enum { MAX_GROUPS = 100000 };

typedef struct grouping {
    vri_frame frame; /* its extras are the `by` variables */
    vri_factor *factors;
    double *keys; /* a row's group, as a number that sorts as the levels do */
    const char **names, **values;
} grouping;

static vr_status find_groups(vr_context *ctx, const vr_dataset *data, const char *by, grouping *g)
{
    g->frame = (vri_frame){.data = data};
    VRI_TRY(vri_frame_add_extras(ctx, &g->frame, "by", by));
    VRI_TRY(vri_frame_select(ctx, &g->frame, false));
    const size_t count = g->frame.extra_count;
    g->factors = VRI_SCRATCH(ctx, vri_factor, count);
    g->keys = VRI_SCRATCH(ctx, double, g->frame.n);
    g->names = VRI_SCRATCH(ctx, const char *, count);
    g->values = VRI_SCRATCH(ctx, const char *, count);
    VRI_ALLOCATED(g->factors && g->keys && g->names && g->values);
    double combinations = 1;
    for (size_t v = 0; v < count; v++) {
        vri_factor *factor = &g->factors[v];
        VRI_TRY(vri_frame_factor(ctx, &g->frame, &g->frame.extras[v], factor));
        g->names[v] = factor->name;
        combinations *= (double)factor->levels.count;
        for (size_t i = 0; i < g->frame.n; i++)
            g->keys[i] = g->keys[i] * (double)factor->levels.count + factor->codes[i];
        if (factor->levels.count > MAX_GROUPS || combinations > 0x1p53)
            return vri_fail(ctx, VR_ERROR_LIMIT, "'%.120s' makes more than %d groups", by,
                            MAX_GROUPS);
    }
    if (!g->frame.n)
        return vri_fail(ctx, VR_ERROR_DATA, "no row has a value for '%.120s'", by);
    return VR_OK;
}

/* The group's rows, in which the `by` columns are marked so that '.' passes them over. */
static vr_status view_group(vr_context *ctx, const grouping *g, size_t *members, size_t count,
                            const vr_dataset **view)
{
    for (size_t i = 0; i < count; i++)
        members[i] = vri_frame_row(&g->frame, members[i]);
    VRI_TRY(vri_dataset_view(ctx, g->frame.data, members, count, view));
    for (size_t v = 0; v < g->frame.extra_count; v++) {
        const vri_column *column = g->frame.extras[v].column;
        if (column)
            (*view)
                ->columns[vri_string_set_find(&(*view)->names, vri_span_of(column->name))]
                ->is_passed_over = true;
    }
    return VR_OK;
}

vr_status vri_report_by(vr_context *ctx, const vri_request *request, const vr_dataset *data,
                        const char *by, vr_report *report)
{
    grouping g;
    size_t *order, answered = 0;
    VRI_TRY(find_groups(ctx, data, by, &g));
    VRI_TRY(vri_report_reading(ctx, &g.frame, false, report));
    VRI_TRY(vri_order(ctx, g.keys, g.frame.n, &order));
    const void *shared = NULL;
    if (request->procedure->prepare)
        VRI_TRY(request->procedure->prepare(ctx, data, request->options, &shared));
    for (size_t start = 0, end; start < g.frame.n; start = end) {
        for (end = start; end < g.frame.n && g.keys[order[end]] == g.keys[order[start]];)
            end++;
        for (size_t v = 0; v < g.frame.extra_count; v++)
            g.values[v] = g.factors[v].levels.names[g.factors[v].codes[order[start]]];
        const vri_mark mark = vri_scratch_mark(ctx);
        const vr_dataset *view;
        vr_report *group;
        VRI_TRY(vri_report_add_group(report, g.names, g.values, g.frame.extra_count, &group));
        VRI_TRY(view_group(ctx, &g, order + start, end - start, &view));
        vr_dataset part = *view;
        part.shared = shared;
        const vr_status status = vri_report_on(ctx, request, &part, group);
        /* One group that is too small should not cost the user all the others. */
        if (status == VR_ERROR_DATA || status == VR_ERROR_CONVERGENCE) {
            if (!answered && end == g.frame.n)
                return status;
            group->table_count = group->note_count = group->chart_count = 0;
            vri_report_lead(group, "refused", "No result: %s.", ctx->error);
            VRI_TRY(group->status);
        } else {
            VRI_TRY(status);
            answered++;
        }
        vri_scratch_release(ctx, mark);
        VRI_TRY(vri_progress(ctx, "going through the groups", (double)end / (double)g.frame.n));
    }
    if (g.frame.counts.missing > 0)
        vri_report_note(report, "no-group", "Rows in no group, for a missing value of %s: %.0f.",
                        by, g.frame.counts.missing);
    return report->status;
}
