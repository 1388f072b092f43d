/* An accumulator as the input of an analysis, which then runs as it always does. */
#include "accumulators/accumulator.h"
#include "descriptives/correlation.h"
#include "hypothesis/hypothesis.h"
#include "model/model.h"
#include "multivariate/common.h"
#include "regression/linear/lm.h"
#include "regression/selection/selection.h"

/* Sums of products */

vr_status vri_input_of_products(vr_context *ctx, vr_accumulator *a, vri_analysis_input *out)
{
    VRI_TRY(vri_accumulator_open(ctx, a, VRI_COVARIANCE));
    return vri_input_of_sums(ctx, &a->sums, a->names + 1, out);
}

static vr_status fit(vr_context *ctx, const vri_procedure *procedure, vr_accumulator *a,
                     const char *formula, const void *options, void *model)
{
    VRI_REQUIRE(ctx, model);
    vri_give_handle(model, NULL);

    vri_analysis_input input;
    VRI_TRY(vri_input_of_products(ctx, a, &input));
    return vri_fit(ctx, procedure, input, formula, options, model);
}

static vr_status correlate(vr_context *ctx, vr_accumulator *a, const char *formula,
                           const vr_correlate_options *options, vr_report **report)
{
    VRI_REQUIRE_OUT(ctx, report);

    vri_analysis_input input;
    VRI_TRY(vri_input_of_products(ctx, a, &input));
    return vri_analyse_input(ctx, &vri_correlate_procedure, input, formula, options, report);
}

vr_status vr_accumulator_lm(vr_context *ctx, vr_accumulator *accumulator, const char *formula,
                            const vr_lm_options *options, vr_lm **lm)
{
    VRI_RETURN_SCOPED(ctx, fit(ctx, &vri_lm_procedure, accumulator, formula, options, lm));
}

vr_status vr_accumulator_stepwise(vr_context *ctx, vr_accumulator *accumulator, const char *formula,
                                  const vr_stepwise_options *options, vr_lm **lm)
{
    VRI_RETURN_SCOPED(ctx, fit(ctx, &vri_stepwise_procedure, accumulator, formula, options, lm));
}

vr_status vr_accumulator_pca(vr_context *ctx, vr_accumulator *accumulator, const char *formula,
                             const vr_pca_options *options, vr_pca **model)
{
    VRI_RETURN_SCOPED(ctx, fit(ctx, &vri_pca_procedure, accumulator, formula, options, model));
}

vr_status vr_accumulator_correlate(vr_context *ctx, vr_accumulator *accumulator,
                                   const char *formula, const vr_correlate_options *options,
                                   vr_report **report)
{
    VRI_RETURN_SCOPED(ctx, correlate(ctx, accumulator, formula, options, report));
}

/* Tables */

vr_status vri_rows_of_table(vr_context *ctx, vr_accumulator *a, vr_dataset **out,
                            const char **frequencies)
{
    VRI_TRY(vri_accumulator_open(ctx, a, VRI_CONTINGENCY));

    /* This name cannot be that of either variable. */
    *frequencies = vri_print(ctx, &ctx->scratch, "count of %s by %s", a->names[1], a->names[2]);
    VRI_ALLOCATED(*frequencies);

    const size_t cells = vri_accumulator_cells(a);
    VRI_TRY(vri_dataset_new(ctx, cells + 1, out));
    double *first = vri_dataset_add_result(ctx, *out, a->names[1], NULL);
    double *second = vri_dataset_add_result(ctx, *out, a->names[2], NULL);
    double *counts = vri_dataset_add_result(ctx, *out, *frequencies, NULL);
    VRI_ALLOCATED(first && second && counts);

    for (size_t j = 0; j < a->levels[1]; j++) {
        for (size_t i = 0; i < a->levels[0]; i++) {
            const size_t cell = j * a->levels[0] + i;
            first[cell] = (double)i;
            second[cell] = (double)j;
            counts[cell] = a->cells[cell];
        }
    }

    counts[cells] = a->sums.counts.missing; /* the last row's levels stay missing */
    return VR_OK;
}

static vr_status crosstab(vr_context *ctx, vr_accumulator *a, const vr_crosstab_options *given,
                          vr_report **report)
{
    VRI_REQUIRE_OUT(ctx, report);

    vr_dataset *rows;
    const char *frequencies;
    VRI_TRY(vri_rows_of_table(ctx, a, &rows, &frequencies));

    vr_crosstab_options options;
    VRI_TRY(vri_options_resolve(ctx, vri_crosstab_procedure.options, given, &options));
    if (options.frequencies)
        return vri_refuse_without_rows(ctx, &a->sums, "frequencies");
    options.frequencies = frequencies;

    const char *first = vri_quote_name(ctx, a->names[1]);
    const char *second = vri_quote_name(ctx, a->names[2]);
    VRI_ALLOCATED(first && second);
    const char *formula = vri_print(ctx, &ctx->scratch, "%s + %s", first, second);
    VRI_ALLOCATED(formula);

    return vr_crosstab(ctx, rows, formula, &options, report);
}

vr_status vr_accumulator_crosstab(vr_context *ctx, vr_accumulator *accumulator,
                                  const vr_crosstab_options *options, vr_report **report)
{
    VRI_RETURN_SCOPED(ctx, crosstab(ctx, accumulator, options, report));
}
