/* Finds the factors that vary within subjects, sorts the rows by subject and condition, and keeps
 * the subjects who have a row in every condition. */
#include "regression/anova/subjects.h"

#include "dataset/key_index.h"
#include "formula/terms.h"

/* Each factor at least doubles them, so this also keeps the factors fewer than VRI_MAX_ORDER. */
enum { MOST_CONDITIONS = 1000 };

typedef struct long_data {
    vr_context *ctx;
    const vri_frame *frame;
    vri_design_rows rows;
    vri_factor subject;
    size_t *one_row_of; /* by subject */
    size_t conditions;
} long_data;

static const char *subject_name(const long_data *data, size_t row)
{
    return data->subject.levels.names[data->subject.codes[row]];
}

/* The row that stands for the subject of this one. */
static size_t representative_of(const long_data *data, size_t row)
{
    return data->one_row_of[data->subject.codes[row]];
}

static vr_status find_subjects(long_data *data)
{
    const vri_frame *frame = data->frame;
    VRI_TRY(vri_frame_factor(data->ctx, frame, vri_frame_extra(frame, "subject"), &data->subject));

    data->one_row_of = VRI_SCRATCH(data->ctx, size_t, data->subject.levels.count);
    VRI_ALLOCATED(data->one_row_of);
    for (size_t i = 0; i < frame->n; i++)
        data->one_row_of[data->subject.codes[i]] = i;
    return VR_OK;
}

static vr_status check_constant_within_subjects(const long_data *data,
                                                const vri_variable *covariate)
{
    const vri_variable base = vri_without_powers(*covariate);
    vri_sample x;
    VRI_TRY(vri_frame_sample(data->ctx, data->frame, &base, &x));

    for (size_t i = 0; i < x.n; i++)
        if (x.values[i] != x.values[representative_of(data, i)])
            return vri_fail(data->ctx, VR_ERROR_DATA,
                            "the covariate '%.120s' varies within the subject '%.120s'; write "
                            "factor(%.120s) if it is the repeated factor",
                            covariate->name, subject_name(data, i), covariate->base_name);
    return VR_OK;
}

static bool varies_within_a_subject(const long_data *data, const int32_t *codes)
{
    for (size_t i = 0; i < data->frame->n; i++)
        if (codes[i] != codes[representative_of(data, i)])
            return true;
    return false;
}

/* Lists the repeated factors, and counts the conditions that they make. */
static vr_status find_repeated_factors(long_data *data, vri_term *within)
{
    const vri_design *design = data->rows.design;
    data->conditions = 1;

    for (size_t v = design->response_count; v < design->variable_count; v++) {
        if (!design->variables[v].is_factor) {
            VRI_TRY(check_constant_within_subjects(data, &data->frame->formula.variables[v]));
            continue;
        }
        if (!varies_within_a_subject(data, data->rows.codes[v]))
            continue;

        data->conditions *= design->variables[v].levels.count;
        if (data->conditions > MOST_CONDITIONS)
            return vri_fail(data->ctx, VR_ERROR_LIMIT,
                            "the factors that vary within subjects have more than %d combinations",
                            MOST_CONDITIONS);
        within->variables[within->order++] = (uint32_t)v;
    }

    if (!within->order)
        return vri_fail(data->ctx, VR_ERROR_DATA,
                        "no factor varies within '%.120s'; repeated measures need a row for each "
                        "measurement, and the occasion in the formula",
                        data->subject.name);
    return VR_OK;
}

/* Groups the rows by their subject, and then by their level of each repeated factor. */
static vr_status index_measurements(const long_data *data, const vri_term *within,
                                    vri_key_index *out)
{
    vr_context *ctx = data->ctx;
    const size_t key_count = (size_t)within->order + 1;
    vri_key *keys = VRI_SCRATCH(ctx, vri_key, key_count);
    VRI_ALLOCATED(keys);

    keys[0] = (vri_key){.codes = data->subject.codes, .level_count = data->subject.levels.count};
    for (uint32_t k = 0; k < within->order; k++) {
        const uint32_t v = within->variables[k];
        keys[k + 1].codes = data->rows.codes[v];
        keys[k + 1].level_count = data->rows.design->variables[v].levels.count;
    }
    return vri_key_index_new(ctx, &ctx->scratch, keys, key_count, data->frame->n, out);
}

/* The rows by subject, and within each by condition. */
static vr_status sort_rows(const long_data *data, const vri_term *within, size_t **order)
{
    vri_key_index index;
    VRI_TRY(index_measurements(data, within, &index));

    for (size_t group = 0; group < index.group_count; group++) {
        const size_t *rows = vri_group_members(&index, group);

        if (vri_group_size(&index, group) > 1)
            return vri_fail(data->ctx, VR_ERROR_DATA,
                            "rows %zu and %zu measure the subject '%.120s' in the same condition; "
                            "average them, add the factor that tells them apart, or give each "
                            "subject its own name",
                            vri_frame_row_number(data->frame, rows[0]),
                            vri_frame_row_number(data->frame, rows[1]),
                            subject_name(data, rows[1]));
    }

    *order = index.rows;
    return VR_OK;
}

/* Fills `starts` with the place in `order` where each complete subject begins, and counts them. No
 * condition comes twice, so a subject is complete if it has as many rows as there are of those. */
static size_t find_complete_subjects(const long_data *data, const size_t *order, size_t *starts)
{
    const int32_t *subjects = data->subject.codes;
    size_t count = 0;

    for (size_t first = 0; first + data->conditions <= data->frame->n; first++) {
        const size_t last = first + data->conditions - 1;
        if (subjects[order[first]] == subjects[order[last]])
            starts[count++] = first;
    }
    return count;
}

static vr_status widen(const long_data *data, const size_t *order, vri_repeated *out)
{
    vr_context *ctx = data->ctx;
    const vri_frame *frame = data->frame;
    const size_t most_subjects = frame->n / data->conditions;
    size_t *starts = VRI_SCRATCH(ctx, size_t, most_subjects);
    size_t *rows = VRI_SCRATCH(ctx, size_t, most_subjects);
    VRI_ALLOCATED(starts && rows);

    const size_t count = find_complete_subjects(data, order, starts);
    if (count < 2)
        return vri_fail(
            ctx, VR_ERROR_DATA,
            "too few subjects: %zu with a value in each of the %zu conditions within "
            "'%.120s'; check too that no name is shared by subjects of different groups",
            count, data->conditions, data->subject.name);

    vri_sample y;
    VRI_TRY(vri_frame_sample(ctx, frame, &frame->formula.variables[0], &y));
    VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, count, data->conditions, &out->measures));

    for (size_t s = 0; s < count; s++) {
        const size_t *own_rows = order + starts[s];
        rows[s] = vri_frame_row(frame, own_rows[0]);
        for (size_t c = 0; c < data->conditions; c++)
            VRI_AT(out->measures, s, c) = y.values[own_rows[c]];
    }

    out->frame = *frame;
    out->frame.n = count;
    out->frame.rows = rows;
    out->frame.counts.used = (double)count;
    out->incomplete = data->subject.levels.count - count;
    return VR_OK;
}

vr_status vri_repeated_of(vr_context *ctx, const vri_frame *frame, vri_repeated *out)
{
    long_data data = {.ctx = ctx, .frame = frame};
    *out = (vri_repeated){0};
    VRI_TRY(vri_design_new(ctx, &ctx->scratch, frame, 0, &out->design));
    VRI_TRY(vri_design_rows_open(ctx, &out->design, frame, &data.rows));

    VRI_TRY(find_subjects(&data));
    VRI_TRY(find_repeated_factors(&data, &out->within));

    size_t *order;
    VRI_TRY(sort_rows(&data, &out->within, &order));
    return widen(&data, order, out);
}
