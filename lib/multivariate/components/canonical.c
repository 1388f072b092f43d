/* Hotelling (1936), "Relations between two sets of variates".
 *
 * Each side is whitened. The singular values of the covariances between the whitened sides are the
 * canonical correlations, and the singular vectors give the variates. */
#include "multivariate/components/canonical.h"

#include "multivariate/common_store.h"
#include "multivariate/whitening.h"

#define PERFECT_CORRELATION (1 - 1e-15) /* above this it is 1, but for rounding */

/* R_left^-T S R_right^-1, where S has the sums of products between the sides and R is a side's
 * root. It is in double-double until the last step. */
static vr_status whitened_covariances(vr_context *ctx, const vri_scatter *all,
                                      const vri_canonical_side *sides,
                                      const vri_whitening *whitening, vri_matrix *out)
{
    const vri_canonical_side *left = &sides[VRI_LEFT_SIDE];
    const size_t p = left->scatter.p;
    const size_t q = sides[VRI_RIGHT_SIDE].scatter.p;

    vri_dd *left_whitened = VRI_SCRATCH(ctx, vri_dd, p * q);
    vri_dd *row = VRI_SCRATCH(ctx, vri_dd, q);
    VRI_ALLOCATED(left_whitened && row);
    VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, p, q, out));

    for (size_t j = 0; j < q; j++) {
        vri_dd *column = left_whitened + j * p;
        for (size_t i = 0; i < p; i++)
            column[i] = all->products[vri_upper(left->first + i, j)];
        vri_solve_transposed(ctx, whitening[VRI_LEFT_SIDE].root, p, column);

        VRI_TRY(vri_progress(ctx, "relating the sides", (double)(j + 1) / (double)(p + q)));
    }

    for (size_t i = 0; i < p; i++) {
        for (size_t j = 0; j < q; j++)
            row[j] = left_whitened[j * p + i];
        vri_solve_transposed(ctx, whitening[VRI_RIGHT_SIDE].root, q, row);
        for (size_t j = 0; j < q; j++)
            VRI_AT(*out, i, j) = row[j].hi;

        VRI_TRY(vri_progress(ctx, "relating the sides", (double)(q + i + 1) / (double)(p + q)));
    }
    return VR_OK;
}

/* Gives a side the `count` variables from its first. */
static vr_status take_variables(vr_context *ctx, vri_pool *pool, const vri_scatter *all,
                                size_t count, vri_canonical_side *side)
{
    size_t *places = VRI_SCRATCH(ctx, size_t, count);
    VRI_ALLOCATED(places);
    for (size_t j = 0; j < count; j++)
        places[j] = side->first + j;

    return vri_scatter_part(ctx, pool, all, places, count, &side->scatter);
}

/* `axes` are the side's variates in terms of its whitened variables. */
static vr_status find_coefficients(vr_context *ctx, vri_pool *pool, vri_matrix whitening,
                                   vri_matrix axes, vri_canonical_side *side)
{
    VRI_TRY(vri_multiply(ctx, whitening, VRI_AS_IS, axes, VRI_AS_IS, &side->raw));
    VRI_TRY(vri_matrix_keep(ctx, pool, &side->raw));

    side->standardised = side->raw;
    VRI_TRY(vri_matrix_keep(ctx, pool, &side->standardised));
    for (size_t k = 0; k < side->raw.columns; k++)
        for (size_t j = 0; j < side->raw.rows; j++)
            VRI_AT(side->standardised, j, k) *= vri_scatter_sd(&side->scatter, j);
    return VR_OK;
}

static vr_status find_variates(vr_context *ctx, vr_canonical *fit, const vri_scatter *all,
                               size_t right_count)
{
    vri_pool *pool = &fit->scoring.model.pool;
    const size_t counts[] = {
        [VRI_LEFT_SIDE] = all->p - right_count, [VRI_RIGHT_SIDE] = right_count};
    fit->sides[VRI_LEFT_SIDE] = (vri_canonical_side){.name = "left", .first = right_count};
    fit->sides[VRI_RIGHT_SIDE] = (vri_canonical_side){.name = "right", .first = 0};

    vri_whitening whitening[VRI_SIDES];
    for (size_t side = 0; side < VRI_SIDES; side++) {
        VRI_TRY(take_variables(ctx, pool, all, counts[side], &fit->sides[side]));
        VRI_TRY(vri_scatter_whiten(ctx, &ctx->scratch, &fit->sides[side].scatter, "",
                                   &whitening[side]));
    }

    vri_matrix between;
    vri_matrix axes[VRI_SIDES];
    double *singular_values;
    VRI_TRY(whitened_covariances(ctx, all, fit->sides, whitening, &between));
    VRI_TRY(vri_svd(ctx, between, &singular_values, &axes[VRI_LEFT_SIDE], &axes[VRI_RIGHT_SIDE]));

    fit->count = vri_min_size(counts[VRI_LEFT_SIDE], counts[VRI_RIGHT_SIDE]);
    fit->correlations = VRI_NEW(ctx, pool, double, fit->count);
    VRI_ALLOCATED(fit->correlations);
    for (size_t k = 0; k < fit->count; k++)
        fit->correlations[k] = singular_values[k] > PERFECT_CORRELATION ? 1 : singular_values[k];

    for (size_t side = 0; side < VRI_SIDES; side++)
        VRI_TRY(
            find_coefficients(ctx, pool, whitening[side].weights, axes[side], &fit->sides[side]));
    return VR_OK;
}

/* Both of a pair take their sign from the left's standardised coefficients. */
static void sign_variates(vr_canonical *fit)
{
    for (size_t k = 0; k < fit->count; k++) {
        const double sign = vri_column_sign(fit->sides[VRI_LEFT_SIDE].standardised, k);
        for (size_t side = 0; side < VRI_SIDES; side++) {
            vri_scale_column(fit->sides[side].standardised, k, sign);
            vri_scale_column(fit->sides[side].raw, k, sign);
        }
    }
}

/* The scores are the left's variates, and then the right's. */
static vr_status set_score_weights(vr_context *ctx, vr_canonical *fit)
{
    vri_scoring_model *scoring = &fit->scoring;
    vri_pool *pool = &scoring->model.pool;
    const size_t scores = VRI_SIDES * fit->count;

    VRI_TRY(vri_matrix_new(ctx, pool, scoring->design.p - 1, scores, &scoring->weights));
    scoring->score_names = VRI_NEW(ctx, pool, const char *, scores);
    VRI_ALLOCATED(scoring->score_names);

    for (size_t which = 0; which < VRI_SIDES; which++) {
        vri_canonical_side *side = &fit->sides[which];
        side->variate_names = vri_numbered_names(ctx, pool, side->name, fit->count);
        VRI_ALLOCATED(side->variate_names);

        for (size_t k = 0; k < fit->count; k++) {
            const size_t score = which * fit->count + k;
            scoring->score_names[score] = side->variate_names[k];
            for (size_t j = 0; j < side->raw.rows; j++)
                VRI_AT(scoring->weights, side->first + j, score) = VRI_AT(side->raw, j, k);
        }
    }
    return VR_OK;
}

static vr_status fit_canonical(vr_context *ctx, const vri_frame *frame, vr_model *model)
{
    vr_canonical *fit = (vr_canonical *)model;
    vri_design *design = &fit->scoring.design;
    if (!frame->formula.intercept || !frame->formula.term_count)
        return vri_fail(ctx, VR_ERROR_FORMULA,
                        "canonical needs one term or more after '~', and no '0 +' or '- 1'");

    size_t first_response;
    VRI_TRY(vri_scoring_remember_data(ctx, frame, &fit->scoring));
    VRI_TRY(vri_joint_design(ctx, &model->pool, frame, design, &first_response));
    VRI_TRY(vri_require_matrix_room(ctx, design->p, design->p)); /* the sums of products */

    vri_scatter all;
    VRI_TRY(vri_scatter_of(ctx, &model->pool, design, frame, VRI_DOUBLE_DOUBLE, &all));
    if (all.df < (double)all.p)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "too few rows: with %.0f for %zu variables, a correlation of 1 is certain",
                        all.n, all.p);
    fit->scoring.centre = all.means;

    VRI_TRY(find_variates(ctx, fit, &all, first_response - 1));
    sign_variates(fit);
    return set_score_weights(ctx, fit);
}

static vr_status store_canonical(vri_store *store, vr_model *model)
{
    vr_canonical *fit = (vr_canonical *)model;
    VRI_TRY(vri_store_scoring(store, &fit->scoring));

    const size_t pairs = fit->scoring.weights.columns / VRI_SIDES;
    VRI_TRY(vri_store_count(store, "pairs", &fit->count, pairs, pairs));
    return vri_store_numbers(store, "correlations", &fit->correlations, pairs);
}

static const vri_options option_rows =
    VRI_OPTION_ROWS(vr_canonical_options, VRI_CONF_LEVEL(vr_canonical_options),
                    VRI_FREQUENCIES(vr_canonical_options), VRI_FILTER(vr_canonical_options));

static const vri_model_type model_type = {
    .handle = "canonical",
    .size = sizeof(vr_canonical),
    .fit = fit_canonical,
    .report = vri_canonical_report,
    .predict = vri_score_new_rows,
    .cases = vri_score_cases,
    .store = store_canonical,
};

const vri_procedure vri_canonical_procedure = {
    .name = "canonical",
    .title = "Canonical correlation",
    .summary = "relate two sets of variables",
    .usage = "'y1 + y2 ~ x1 + x2'",
    .options = &option_rows,
    .shapes = VRI_LIST_MODEL,
    .needs_rows = vri_never_needs_rows,
    .model = &model_type,
};

VRI_DEFINE_HANDLE(canonical)
VRI_DEFINE_ROWS(canonical, predict)
VRI_DEFINE_ROWS(canonical, cases)
VRI_DEFINE_LOADING(canonical, &vri_canonical_procedure)

vr_numbers vr_canonical_correlations(const vr_canonical *model)
{
    model = VRI_IF_KIND(model, canonical);
    if (!model)
        return (vr_numbers){0};
    return (vr_numbers){.values = model->correlations, .count = model->count};
}
