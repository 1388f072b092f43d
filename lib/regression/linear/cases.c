/* Residuals and influence: Belsley, Kuh and Welsch (1980), "Regression diagnostics", chapter 2. */
#include <float.h>

#include "regression/linear/cursor.h"

/* A difference of sums of squares that is a smaller part of them than this has lost its digits. */
#define CANCELLED_SHARE 1e-5
#define NEGLIGIBLE_SHIFT 1e-12 /* of a coefficient, in units of its error */

enum {
    FITTED,
    RESIDUAL,
    STANDARDIZED,
    STUDENTIZED,
    DELETED,
    EXTERNALLY_STUDENTIZED,
    LEVERAGE,
    HIGH_LEVERAGE,
    COOKS_D,
    DFFITS,
    DFBETAS /* the first of them; there is a place for each column of the design */
};

static const char *const names_and_labels[DFBETAS][2] = {
    [FITTED] = {"fitted", "Fitted"},
    [RESIDUAL] = {"residual", "Residual"},
    [STANDARDIZED] = {"standardized", "Standardised"},
    [STUDENTIZED] = {"studentized", "Studentised"},
    [DELETED] = {"deleted", "Deleted"},
    [EXTERNALLY_STUDENTIZED] = {"externally_studentized", "Ext. studentised"},
    [LEVERAGE] = {"leverage", "Leverage"},
    [HIGH_LEVERAGE] = {"high_leverage", "High"},
    [COOKS_D] = {"cooks_d", "Cook's D"},
    [DFFITS] = {"dffits", "DFFITS"},
};

static vr_status add_columns(vr_context *ctx, const vr_lm *lm, vr_dataset *out, double **columns)
{
    VRI_TRY(vri_dataset_add_results(ctx, out, names_and_labels, DFBETAS, columns));

    for (size_t j = 0; j < lm->fit.p; j++) {
        if (!lm->fit.kept[j])
            continue;

        const char *name = vri_print(ctx, &ctx->scratch, "dfbetas %s", lm->design.names[j]);
        const char *label = vri_print(ctx, &ctx->scratch, "DFBETAS %s", lm->design.names[j]);
        VRI_ALLOCATED(name && label);
        VRI_TRY(vri_dataset_add_blank(ctx, out, name, label, &columns[DFBETAS + j]));
    }
    return VR_OK;
}

/* How large a residual, as a norm over the rows, the rounding of the data could leave. */
static double rounding_of_data(const vr_lm *lm)
{
    const size_t response = lm->fit.p;

    double size = 0;
    for (size_t j = 0; j <= response; j++) {
        const double multiple = j < response ? fabs(lm->fit.coefficients[j].hi) : 1;
        size += multiple * sqrt(vri_crossprod_raw(&lm->sums, j, j).hi);
    }
    return DBL_EPSILON / 2 * size;
}

/* Sums the squares of the other rows' residuals, once row i is left out. That adds h(k, i) d to
 * the residual of row k, where h is the hat matrix and d is row i's deleted residual. */
static vr_status sum_other_rows(const vri_lm_cursor *cursor, size_t i, double deleted, double *rss)
{
    const vr_lm *lm = cursor->lm;
    const double weight = vri_lm_weight(cursor, i);
    const vri_mark mark = vri_scratch_mark(cursor->at.ctx);

    vri_lm_cursor other;
    VRI_TRY(vri_lm_cursor_open(cursor->at.ctx, lm, cursor->rows.frame, &other));

    *rss = 0;
    while (vri_lm_cursor_next(&other)) {
        for (size_t k = 0; k < other.at.block.rows; k++) {
            double hat = 0;
            for (size_t j = 0; j < lm->fit.p; j++)
                hat += weight * vri_lm_q(cursor, i, j) * vri_lm_q(&other, k, j);

            const bool is_left_out = other.at.first + k == cursor->at.first + i;
            const double copies = vri_lm_frequency(&other, k) - is_left_out;
            const double residual = other.residual[k] + hat * deleted;
            *rss += copies * vri_lm_weight(&other, k) * residual * residual;
        }
    }

    vri_scratch_release(cursor->at.ctx, mark);
    return other.at.status;
}

/* The residual sum of squares without row i is RSS - w e^2 / (1 - h), for its weight w, residual e
 * and leverage h. If the row holds nearly all of RSS, that leaves only rounding. */
static vr_status find_rss_without(const vri_lm_cursor *cursor, size_t i, double *rss)
{
    const vr_lm *lm = cursor->lm;
    const double weight = vri_lm_weight(cursor, i);
    const double one_minus_leverage = vri_lm_one_minus_leverage(cursor, i);
    const double deleted = cursor->residual[i] / one_minus_leverage;

    const bool leaves_df = lm->summary.df_residual > 1;
    *rss = leaves_df ? lm->fit.rss - weight * cursor->residual[i] * deleted : NAN;

    const bool has_cancelled = *rss < CANCELLED_SHARE * lm->fit.rss;
    if (!has_cancelled)
        return VR_OK;

    VRI_TRY(sum_other_rows(cursor, i, deleted, rss));

    const double rounding_of_update =
        8 * DBL_EPSILON * fabs(deleted) * sqrt(weight / one_minus_leverage);
    if (sqrt(*rss) <= rounding_of_data(lm) + rounding_of_update)
        *rss = 0;
    return VR_OK;
}

/* For the row x, DFBETAS j = c t / (u sqrt(1 - h)), where c is element j of (X'X)^-1 x, t is the
 * externally studentised residual, and u^2 is element (j, j) of (X'X)^-1. */
static void measure_dfbetas(const vri_lm_cursor *cursor, size_t i, double external,
                            const double *unit_errors, double **columns)
{
    const vri_least_squares *fit = &cursor->lm->fit;
    const size_t row = cursor->at.first + i;
    const double root_weight = sqrt(vri_lm_weight(cursor, i));
    const double one_minus_leverage = vri_lm_one_minus_leverage(cursor, i);

    for (size_t j = 0; j < fit->p; j++) {
        if (!fit->kept[j])
            continue;

        double shift = 0;
        for (size_t m = j; m < fit->p; m++)
            shift += fit->basis[vri_upper(j, m)].hi * vri_lm_q(cursor, i, m);
        shift *= root_weight / unit_errors[j];

        /* No change, over an error of 0, is undefined. */
        if (isinf(external) && fabs(shift) < NEGLIGIBLE_SHIFT)
            shift = NAN;
        columns[DFBETAS + j][row] = shift * external / sqrt(one_minus_leverage);
    }
}

static void measure_row(const vri_lm_cursor *cursor, size_t i, double rss_without,
                        const double *unit_errors, double **columns)
{
    const vr_lm *lm = cursor->lm;
    const size_t row = cursor->at.first + i;
    const double rank = (double)lm->fit.rank;

    const double one_minus_leverage = vri_lm_one_minus_leverage(cursor, i);
    const double leverage = isnan(one_minus_leverage) ? 1 : vri_lm_leverage(cursor, i);
    const double twice_mean_leverage = 2 * rank / lm->summary.n;

    const double sd = lm->summary.residual_sd;
    const double sd_without = sqrt(rss_without / (lm->summary.df_residual - 1));
    const double weighted = sqrt(vri_lm_weight(cursor, i)) * cursor->residual[i];
    const double studentized = weighted / (sd * sqrt(one_minus_leverage));
    const double external = weighted / (sd_without * sqrt(one_minus_leverage));

    columns[FITTED][row] = cursor->at.fitted[i];
    columns[RESIDUAL][row] = cursor->residual[i];
    columns[STANDARDIZED][row] = weighted / sd;
    columns[STUDENTIZED][row] = studentized;
    columns[DELETED][row] = cursor->residual[i] / one_minus_leverage;
    columns[EXTERNALLY_STUDENTIZED][row] = external;

    columns[LEVERAGE][row] = leverage;
    columns[HIGH_LEVERAGE][row] = leverage > twice_mean_leverage;
    columns[COOKS_D][row] = studentized * studentized * leverage / (rank * one_minus_leverage);
    columns[DFFITS][row] = external * sqrt(leverage / one_minus_leverage);
    measure_dfbetas(cursor, i, external, unit_errors, columns);
}

vr_status vri_lm_cases(vr_context *ctx, const vr_model *model, const vri_frame *frame,
                       vr_dataset *out)
{
    const vr_lm *lm = (const vr_lm *)model;
    vri_frame narrowed = *frame;
    VRI_TRY(vri_lm_narrow_frame(ctx, lm, &narrowed));

    double **columns = VRI_SCRATCH(ctx, double *, DFBETAS + lm->fit.p);
    double *unit_errors = VRI_SCRATCH(ctx, double, lm->fit.p);
    VRI_ALLOCATED(columns && unit_errors);

    VRI_TRY(add_columns(ctx, lm, out, columns));
    for (size_t j = 0; j < lm->fit.p; j++)
        unit_errors[j] = vri_least_squares_unit_error(&lm->fit, j);

    vri_lm_cursor cursor;
    VRI_TRY(vri_lm_cursor_open(ctx, lm, &narrowed, &cursor));

    double rss = 0;
    while (vri_lm_cursor_next(&cursor)) {
        for (size_t i = 0; i < cursor.at.block.rows; i++) {
            double rss_without;
            VRI_TRY(find_rss_without(&cursor, i, &rss_without));
            measure_row(&cursor, i, rss_without, unit_errors, columns);

            const double weight = vri_lm_weight(&cursor, i) * vri_lm_frequency(&cursor, i);
            rss += weight * cursor.residual[i] * cursor.residual[i];
        }
    }
    VRI_TRY(cursor.at.status);

    return vri_lm_has_rss(lm, rss) ? VR_OK : vri_refuse_other_data(ctx);
}
