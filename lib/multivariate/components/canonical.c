/* Hotelling (1936), "Relations between two sets of variates". */
#include "multivariate/components/canonical.h"

#include "multivariate/footprint.h"

enum { LEFT, RIGHT, SIDES };

/* The covariances between the two whitened sides, in double-double until the last step. */
static vr_status whitened_covariances(vr_context *ctx, const vri_scatter *all,
                                      const vri_canonical_side *sides,
                                      const vri_whitening *whitening, vri_matrix *out)
{
    const size_t p = sides[LEFT].scatter.p, q = sides[RIGHT].scatter.p;
    vri_dd *half = VRI_SCRATCH(ctx, vri_dd, (p + 1) * q);
    VRI_ALLOCATED(half);
    VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, p, q, out));
    vri_dd *row = half + p * q;
    for (size_t j = 0; j < q; j++) {
        for (size_t i = 0; i < p; i++)
            half[j * p + i] = all->products[vri_upper(sides[LEFT].first + i, j)];
        vri_solve_transposed(ctx, whitening[LEFT].root, p, half + j * p);
        VRI_TRY(vri_progress(ctx, "relating the sides", (double)(j + 1) / (double)(p + q)));
    }
    for (size_t i = 0; i < p; i++) {
        for (size_t j = 0; j < q; j++)
            row[j] = half[j * p + i];
        vri_solve_transposed(ctx, whitening[RIGHT].root, q, row);
        for (size_t j = 0; j < q; j++)
            VRI_AT(*out, i, j) = row[j].hi;
        VRI_TRY(vri_progress(ctx, "relating the sides", (double)(q + i + 1) / (double)(p + q)));
    }
    return VR_OK;
}

/* Signs each pair by its left standardised coefficients, and sets the weights for scores. */
static vr_status finish_variates(vr_context *ctx, vr_canonical *c)
{
    vri_scoring_model *m = &c->scoring;
    vri_pool *pool = &m->model.pool;
    VRI_TRY(vri_matrix_new(ctx, pool, m->design.p - 1, SIDES * c->count, &m->weights));
    m->score_names = VRI_NEW(ctx, pool, const char *, SIDES * c->count);
    VRI_ALLOCATED(m->score_names);
    for (size_t k = 0; k < c->count; k++) {
        double sign = 1;
        for (size_t which = 0; which < SIDES; which++) {
            vri_canonical_side *s = &c->sides[which];
            for (size_t j = 0; j < s->raw.rows; j++)
                VRI_AT(s->standardised, j, k) =
                    VRI_AT(s->raw, j, k) * vri_scatter_sd(&s->scatter, j);
            sign = which == LEFT ? vri_column_sign(s->standardised, k) : sign;
            vri_scale_column(s->standardised, k, sign);
            vri_scale_column(s->raw, k, sign);
            const size_t score = which * c->count + k;
            for (size_t j = 0; j < s->raw.rows; j++)
                VRI_AT(m->weights, s->first + j, score) = VRI_AT(s->raw, j, k);
            m->score_names[score] =
                vri_print(ctx, pool, "%s%zu", which == LEFT ? "left" : "right", k + 1);
            VRI_ALLOCATED(m->score_names[score]);
        }
    }
    return VR_OK;
}

static vr_status require_memory(vr_context *ctx, const vri_frame *frame, const vr_canonical *c)
{
    const size_t columns = c->scoring.design.p - 1;
    const double p = (double)columns, left = (double)frame->formula.response_count,
                 right = p - left;
    const double pairs = fmin(left, right), sides = left * left + right * right;
    const vri_footprint footprint = {
        .summed = columns,
        .by_row = vri_codes_footprint(frame),
        .fit = 2 * p * p + 3 * sides + 4 * left * right + (6 * p + right) * pairs,
        .report = sides + p * pairs + vri_tables_footprint(3, left, pairs) +
                  vri_tables_footprint(3, right, pairs)};
    return vri_require_footprint(ctx, frame, &c->scoring.model, footprint);
}

static vr_status fit(vr_context *ctx, const vri_frame *frame, vr_model *model)
{
    vr_canonical *c = (vr_canonical *)model;
    vri_pool *pool = &model->pool;
    vri_scatter all;
    size_t first_response;
    if (!frame->formula.intercept || !frame->formula.term_count)
        return vri_fail(ctx, VR_ERROR_FORMULA,
                        "canonical needs one term or more after '~', and no '0 +' or '- 1'");

    VRI_TRY(vri_scoring_remember_data(ctx, frame, &c->scoring));
    VRI_TRY(vri_joint_design(ctx, pool, frame, &c->scoring.design, &first_response));
    VRI_TRY(require_memory(ctx, frame, c));
    VRI_TRY(vri_scatter_of(ctx, pool, &c->scoring.design, frame, VRI_DOUBLE_DOUBLE, &all));
    if (all.df < (double)all.p)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "too few rows: with %.0f for %zu variables, a correlation of 1 is certain",
                        all.n, all.p);
    c->scoring.centre = all.means;
    c->sides[LEFT].first = first_response - 1;

    const size_t sizes[SIDES] = {all.p - c->sides[LEFT].first, c->sides[LEFT].first};
    vri_whitening whitening[SIDES];
    for (size_t which = 0; which < SIDES; which++) {
        vri_canonical_side *s = &c->sides[which];
        VRI_TRY(vri_scatter_part(ctx, pool, &all, NULL, s->first, sizes[which], &s->scatter));
        VRI_TRY(vri_scatter_whiten(ctx, &ctx->scratch, &s->scatter, "", &whitening[which]));
    }
    vri_matrix between, axes[SIDES];
    double *roots;
    VRI_TRY(whitened_covariances(ctx, &all, c->sides, whitening, &between));
    VRI_TRY(vri_svd(ctx, between, &roots, &axes[LEFT], &axes[RIGHT]));
    c->count = vri_min_size(sizes[LEFT], sizes[RIGHT]);
    c->correlations = VRI_NEW(ctx, pool, double, c->count);
    VRI_ALLOCATED(c->correlations);
    for (size_t k = 0; k < c->count; k++)
        c->correlations[k] = roots[k] > 1 - 1e-15 ? 1 : roots[k];
    for (size_t which = 0; which < SIDES; which++) {
        vri_canonical_side *s = &c->sides[which];
        VRI_TRY(vri_multiply(ctx, whitening[which].weights, VRI_AS_IS, axes[which], VRI_AS_IS,
                             &s->raw));
        VRI_TRY(vri_matrix_keep(ctx, pool, &s->raw));
        VRI_TRY(vri_matrix_new(ctx, pool, sizes[which], c->count, &s->standardised));
    }
    return finish_variates(ctx, c);
}

typedef struct pair_row {
    vri_test test;
    double correlation, eigenvalue, wilks_lambda, chi_square;
} pair_row;

#define PAIR(field, heading, kind) VRI_COLUMN(pair_row, field, heading, kind)
static const vri_table pair_table =
    VRI_TABLE("correlations", "Canonical correlations, each tested with those after it",
              PAIR(correlation, "r", VRI_FRACTION), PAIR(eigenvalue, "Eigenvalue", VRI_REAL),
              PAIR(wilks_lambda, "Wilks' Λ", VRI_FRACTION), VRI_F_COLUMNS,
              PAIR(chi_square, "Chi-square", VRI_STATISTIC));

static pair_row test_pairs_from(const vr_canonical *c, size_t first, double conf_level)
{
    const double p = (double)c->sides[LEFT].scatter.p, q = (double)c->sides[RIGHT].scatter.p;
    const double multiplier = c->sides[LEFT].scatter.df - (p + q + 1) / 2;
    const double r = c->correlations[first];
    double minus_log_lambda = 0;
    for (size_t k = first; k < c->count; k++)
        minus_log_lambda -= log1p(-c->correlations[k] * c->correlations[k]);
    const vri_rao_f f =
        vri_rao_f_of(minus_log_lambda, p - (double)first, q - (double)first, multiplier);
    return (pair_row){.test = vri_f_test(f.statistic, f.df, f.df2, conf_level),
                      .correlation = r,
                      .eigenvalue = r * r / ((1 - r) * (1 + r)),
                      .wilks_lambda = exp(-minus_log_lambda),
                      .chi_square = multiplier * minus_log_lambda};
}

typedef struct redundancy_row {
    double share, redundancy;
} redundancy_row;

static const vri_table redundancy_table =
    VRI_TABLE("redundancy", "Share of each side's variance explained",
              VRI_COLUMN(redundancy_row, share, "By its variate", VRI_FRACTION),
              VRI_COLUMN(redundancy_row, redundancy, "By the partner", VRI_FRACTION));

static vr_status describe_side(vr_context *ctx, const vr_canonical *c, size_t which,
                               vr_report *report)
{
    const vri_canonical_side *s = &c->sides[which];
    const char *const *variates = c->scoring.score_names + which * c->count;
    const char *word = which == LEFT ? "left" : "right";
    vri_matrix correlations, loadings;
    VRI_TRY(vri_scatter_matrix(ctx, &s->scatter, vri_scatter_correlation, &correlations));
    VRI_TRY(vri_multiply(ctx, correlations, VRI_AS_IS, s->standardised, VRI_AS_IS, &loadings));
    const vri_matrix matrices[] = {s->raw, s->standardised, loadings};
    const char *const tables[][2] = {{"coefficients", "Raw coefficients"},
                                     {"standardized", "Standardised coefficients"},
                                     {"loadings", "Loadings"}};
    for (size_t t = 0; t < VRI_COUNT_OF(tables); t++)
        vri_report_matrix(report, vri_report_text(report, "%s_%s", word, tables[t][0]),
                          vri_report_text(report, "%s, %s side", tables[t][1], word),
                          s->scatter.names, variates, matrices[t], t ? VRI_FRACTION : VRI_REAL);
    for (size_t k = 0; k < c->count; k++) {
        const double share = vri_column_sum_sq(loadings, k) / (double)loadings.rows;
        vri_report_add_row(report, &redundancy_table, variates[k],
                           &(redundancy_row){share, share * pow(c->correlations[k], 2)});
    }
    return VR_OK;
}

static vr_status describe(vr_context *ctx, const vr_model *model, vr_report *report)
{
    const vr_canonical *c = (const vr_canonical *)model;
    const vr_canonical_options *opt = model->options;
    for (size_t k = 0; k < c->count; k++) {
        const pair_row row = test_pairs_from(c, k, opt->conf_level);
        vri_report_add_row(report, &pair_table, vri_report_text(report, "%zu", k + 1), &row);
    }
    if (c->correlations[0] == 1)
        vri_report_note(report, "perfect-fit",
                        "A combination of the left side is exactly one of the right side.");
    VRI_TRY(describe_side(ctx, c, LEFT, report));
    return describe_side(ctx, c, RIGHT, report);
}

static const vri_options option_rows =
    VRI_OPTION_ROWS(vr_canonical_options, VRI_CONF_LEVEL(vr_canonical_options),
                    VRI_FREQUENCIES(vr_canonical_options), VRI_FILTER(vr_canonical_options));

static const vri_model_type model_type = {.size = sizeof(vr_canonical),
                                          .fit = fit,
                                          .report = describe,
                                          .predict = vri_score_new_rows,
                                          .cases = vri_score_cases,
                                          .store = vri_canonical_store};

const vri_procedure vri_canonical_procedure = {.name = "canonical",
                                               .title = "Canonical correlation",
                                               .summary = "relate two sets of variables",
                                               .usage = "'y1 + y2 ~ x1 + x2'",
                                               .options = &option_rows,
                                               .shapes = VRI_LIST_MODEL,
                                               .model = &model_type};

VRI_DEFINE_HANDLE(canonical)
VRI_DEFINE_ROWS(canonical, predict)
VRI_DEFINE_ROWS(canonical, cases)

vr_numbers vr_canonical_correlations(const vr_canonical *model)
{
    return model ? (vr_numbers){model->correlations, model->count} : (vr_numbers){0};
}
