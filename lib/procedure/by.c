/* Runs a procedure on each group of rows that the `by` variables make, and gathers the reports. */
#include "analysis/reading_notes.h"
#include "dataset/key_index.h"
#include "procedure/procedure.h"

enum { MAX_LEVELS = 100000 }; /* of one `by` variable */

typedef struct grouping {
    vri_frame frame; /* its extras are the `by` variables */
    vri_key_index index;

    /* By variable. */
    vri_factor *factors;
    const char **names;
    const char **levels; /* room for those of one group */
} grouping;

static vr_status find_groups(vr_context *ctx, const vr_dataset *data, const char *by, grouping *out)
{
    vri_frame *frame = &out->frame;
    *frame = (vri_frame){.data = data};
    VRI_TRY(vri_frame_add_extras(ctx, frame, "by", by));
    VRI_TRY(vri_frame_select(ctx, frame, false));

    const size_t count = frame->extra_count;
    vri_key *keys = VRI_SCRATCH(ctx, vri_key, count);
    out->factors = VRI_SCRATCH(ctx, vri_factor, count);
    out->names = VRI_SCRATCH(ctx, const char *, count);
    out->levels = VRI_SCRATCH(ctx, const char *, count);
    VRI_ALLOCATED(keys && out->factors && out->names && out->levels);

    for (size_t v = 0; v < count; v++) {
        vri_factor *factor = &out->factors[v];
        VRI_TRY(vri_frame_factor(ctx, frame, &frame->extras[v], factor));
        if (factor->levels.count > MAX_LEVELS)
            return vri_fail(ctx, VR_ERROR_LIMIT, "'%.120s' makes more than %d groups", by,
                            MAX_LEVELS);

        out->names[v] = factor->name;
        keys[v] = (vri_key){.codes = factor->codes, .level_count = factor->levels.count};
    }

    if (!frame->n)
        return vri_fail(ctx, VR_ERROR_DATA, "no row has a value for '%.120s'", by);
    return vri_key_index_new(ctx, &ctx->scratch, keys, count, frame->n, &out->index);
}

/* Adds an empty report for the group, headed by its levels. */
static vr_status add_group_report(const grouping *groups, size_t group, vr_report *report,
                                  vr_report **out)
{
    const size_t count = groups->frame.extra_count;
    const size_t row = vri_group_first_row(&groups->index, group);

    for (size_t v = 0; v < count; v++) {
        const vri_factor *factor = &groups->factors[v];
        groups->levels[v] = factor->levels.names[factor->codes[row]];
    }
    return vri_report_add_group(report, groups->names, groups->levels, count, out);
}

/* The group's rows, in which the `by` columns are marked so that '.' passes them over. */
static vr_status view_group(vr_context *ctx, const grouping *groups, size_t group,
                            const vr_dataset **out)
{
    const vri_frame *frame = &groups->frame;
    const size_t *members = vri_group_members(&groups->index, group);
    const size_t size = vri_group_size(&groups->index, group);

    size_t *data_rows = VRI_SCRATCH(ctx, size_t, size);
    VRI_ALLOCATED(data_rows);
    for (size_t i = 0; i < size; i++)
        data_rows[i] = vri_frame_row(frame, members[i]);

    const vr_dataset *view;
    VRI_TRY(vri_dataset_view(ctx, frame->data, data_rows, size, &view));

    for (size_t v = 0; v < frame->extra_count; v++) {
        const vri_column *column = frame->extras[v].column;
        if (!column)
            continue;

        const size_t place = vri_string_set_find(&view->names, vri_span_of(column->name));
        view->columns[place]->is_passed_over = true;
    }

    *out = view;
    return VR_OK;
}

/* Replaces whatever a group's report has by the reason why it could not be finished. */
static vr_status report_refusal(const vr_context *ctx, vr_report *group_report)
{
    group_report->table_count = 0;
    group_report->note_count = 0;
    group_report->chart_count = 0;

    vri_report_lead(group_report, "refused", "No result: %s.", ctx->error);
    return group_report->status;
}

static vr_status report_each_group(vr_context *ctx, const vri_request *request,
                                   const grouping *groups, vr_report *report)
{
    const vri_key_index *index = &groups->index;
    bool has_any_result = false;

    for (size_t group = 0; group < index->group_count; group++) {
        const vri_mark mark = vri_scratch_mark(ctx);
        vr_report *group_report;
        VRI_TRY(add_group_report(groups, group, report, &group_report));

        const vr_dataset *part;
        VRI_TRY(view_group(ctx, groups, group, &part));

        /* One group that is too small should not cost the user all the others. */
        const vr_status status = vri_report_on(ctx, request, vri_input_of_rows(part), group_report);
        const bool is_fault_of_group = status == VR_ERROR_DATA || status == VR_ERROR_CONVERGENCE;
        const bool others_may_succeed = has_any_result || group + 1 < index->group_count;

        if (status == VR_OK)
            has_any_result = true;
        else if (is_fault_of_group && others_may_succeed)
            VRI_TRY(report_refusal(ctx, group_report));
        else
            return status;
        vri_scratch_release(ctx, mark);

        const double share_of_rows = (double)index->starts[group + 1] / (double)groups->frame.n;
        VRI_TRY(vri_progress(ctx, "going through the groups", share_of_rows));
    }
    return VR_OK;
}

vr_status vri_report_by(vr_context *ctx, const vri_request *request, const vr_dataset *data,
                        const char *by, vr_report *report)
{
    grouping groups;
    VRI_TRY(find_groups(ctx, data, by, &groups));
    VRI_TRY(vri_report_reading(ctx, &groups.frame, false, report));

    vri_request of_each = *request;
    if (request->procedure->prepare)
        VRI_TRY(request->procedure->prepare(ctx, data, request->options, &of_each.shared));
    VRI_TRY(report_each_group(ctx, &of_each, &groups, report));

    const double missing = groups.frame.counts.missing;
    if (missing > 0)
        vri_report_note(report, "no-group", "Rows in no group, for a missing value of %s: %.0f.",
                        by, missing);
    return report->status;
}
