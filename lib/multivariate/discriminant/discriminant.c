/* Discriminant analysis: Fisher (1936), "The use of multiple measurements in taxonomic problems";
 * Rao (1948) for several classes. */
#include "multivariate/discriminant/discriminant.h"

#include <string.h>

#include "multivariate/footprint.h"

static vr_status check_class_sizes(vr_context *ctx, const vri_factor *classes,
                                   const vri_scatter *groups)
{
    for (size_t k = 0; k < classes->levels.count; k++)
        if (groups[k].n < 2)
            return vri_fail(ctx, VR_ERROR_DATA,
                            "the class '%.120s' of '%.120s' has only one row; filter it out, or "
                            "join it to another",
                            classes->levels.names[k], classes->name);
    return VR_OK;
}

static vr_status read_priors(vr_context *ctx, const char *text, size_t count, double *priors)
{
    vri_span rest = vri_span_of(text), item;
    size_t given = 0;
    double prior, sum = 0;
    for (; vri_next_item(&rest, ',', &item); given++) {
        if (!vri_parse_number(item, '.', &prior) || !(prior > 0 && prior < 1))
            return vri_fail(ctx, VR_ERROR_ARGUMENT,
                            "priors must be 'proportional', 'equal' or numbers between 0 and 1, "
                            "not '%.*s'",
                            VRI_QUOTED(item));
        if (given < count)
            priors[given] = prior;
        sum += prior;
    }
    if (given != count)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "there are %zu priors for %zu classes", given,
                        count);
    if (fabs(sum - 1) > 0.011) /* room for 0.33, 0.33, 0.33 */
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "the priors must sum to 1, not %.6g", sum);
    for (size_t k = 0; k < count; k++)
        priors[k] /= sum;
    return VR_OK;
}

static vr_status find_priors(vr_context *ctx, vr_discriminant *d)
{
    const char *text = vri_discriminant_options(d)->priors;
    const size_t count = d->classes.count;
    const bool equal = text && !strcmp(text, "equal");
    d->priors = VRI_NEW(ctx, &d->model.pool, double, count);
    VRI_ALLOCATED(d->priors);
    if (text && !equal && strcmp(text, "proportional") != 0)
        return read_priors(ctx, text, count, d->priors);
    for (size_t k = 0; k < count; k++)
        d->priors[k] = equal ? 1 / (double)count : d->scatter.groups[k].n / d->scatter.total.n;
    return VR_OK;
}

static vr_status place_classes(vr_context *ctx, vr_discriminant *d)
{
    vri_pool *pool = &d->model.pool;
    const size_t p = d->scatter.within.p, count = d->classes.count;
    VRI_TRY(vri_matrix_new(ctx, pool, p, count, &d->class_offsets));
    VRI_TRY(vri_matrix_new(ctx, pool, p, count, &d->whitened_means));
    VRI_TRY(vri_matrix_new(ctx, pool, count, count, &d->separations));
    for (size_t k = 0; k < count; k++) {
        for (size_t j = 0; j < p; j++)
            VRI_AT(d->class_offsets, j, k) =
                vri_dd_sub(d->scatter.groups[k].means[j], d->scatter.total.means[j]).hi;
        vri_whiten_row(&d->pooled, &VRI_AT(d->class_offsets, 0, k),
                       &VRI_AT(d->whitened_means, 0, k));
        for (size_t other = 0; other < k; other++) {
            double sum = 0;
            for (size_t j = 0; j < p; j++)
                sum +=
                    pow(VRI_AT(d->whitened_means, j, k) - VRI_AT(d->whitened_means, j, other), 2);
            VRI_AT(d->separations, k, other) = VRI_AT(d->separations, other, k) = sum;
        }
    }
    return VR_OK;
}

/* Class k's function is mean' S^-1 x - mean' S^-1 mean / 2 + log(prior). */
static vr_status find_classifiers(vr_context *ctx, vr_discriminant *d)
{
    const size_t p = d->scatter.within.p;
    const double df = d->scatter.within.df;
    vri_dd *b = VRI_SCRATCH(ctx, vri_dd, p);
    VRI_ALLOCATED(b);
    VRI_TRY(vri_matrix_new(ctx, &d->model.pool, p + 1, d->classes.count, &d->classifiers));
    for (size_t k = 0; k < d->classes.count; k++) {
        memcpy(b, d->scatter.groups[k].means, p * sizeof *b);
        vri_solve_transposed(ctx, d->pooled.root, p, b);
        VRI_AT(d->classifiers, p, k) =
            log(d->priors[k]) - df * VRI_BEST(ctx, vri_dd_dot)(b, b, p).hi / 2;
        vri_solve_upper(ctx, d->pooled.root, p, b);
        for (size_t j = 0; j < p; j++)
            VRI_AT(d->classifiers, j, k) = df * b[j].hi;
    }
    return VR_OK;
}

/* The canonical functions are the principal axes of the whitened class means. */
static vr_status find_functions(vr_context *ctx, vr_discriminant *d)
{
    vri_pool *pool = &d->model.pool;
    const vri_scatter *within = &d->scatter.within;
    const size_t count = vri_min_size(within->p, d->classes.count - 1);
    if ((size_t)vri_discriminant_options(d)->functions > count)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "functions is %d, but there are only %zu",
                        (int)vri_discriminant_options(d)->functions, count);
    vri_matrix between, axes, standardised;
    double *roots;
    VRI_TRY(vri_matrix_copy(ctx, d->whitened_means, &between));
    for (size_t k = 0; k < d->classes.count; k++)
        vri_scale_column(between, k, sqrt(d->scatter.groups[k].n / within->df));
    VRI_TRY(vri_svd(ctx, between, &roots, &axes, NULL));
    axes.columns = count;
    VRI_TRY(vri_multiply(ctx, d->pooled.weights, VRI_AS_IS, axes, VRI_AS_IS, &d->raw));
    VRI_TRY(vri_matrix_copy(ctx, d->raw, &standardised));
    d->eigenvalues = VRI_NEW(ctx, pool, double, count);
    d->function_names = vri_numbered_names(ctx, pool, "LD", count);
    VRI_ALLOCATED(d->eigenvalues && d->function_names);
    for (size_t m = 0; m < count; m++) {
        d->eigenvalues[m] = roots[m] * roots[m];
        for (size_t j = 0; j < within->p; j++) /* so that the sign does not depend on units */
            VRI_AT(standardised, j, m) *= vri_scatter_sd(within, j);
        vri_scale_column(d->raw, m, vri_column_sign(standardised, m));
    }
    VRI_TRY(vri_multiply(ctx, d->class_offsets, VRI_TRANSPOSED, d->raw, VRI_AS_IS, &d->centroids));
    VRI_TRY(vri_matrix_keep(ctx, pool, &d->raw));
    return vri_matrix_keep(ctx, pool, &d->centroids);
}

static vr_status whiten_each_class(vr_context *ctx, vr_discriminant *d)
{
    d->separate = VRI_NEW(ctx, &d->model.pool, vri_whitening, d->classes.count);
    VRI_ALLOCATED(d->separate);
    for (size_t k = 0; k < d->classes.count; k++) {
        char where[160];
        vri_format(where, sizeof where, " in the class '%.120s'", d->classes.names[k]);
        VRI_TRY(
            vri_scatter_whiten(ctx, &d->model.pool, &d->scatter.groups[k], where, &d->separate[k]));
    }
    return VR_OK;
}

static vr_status require_memory(vr_context *ctx, const vri_frame *frame, const vr_discriminant *d)
{
    const vr_discriminant_options *opt = vri_discriminant_options(d);
    const double p = (double)d->design.p, classes = (double)d->classes.count;
    const double codes = vri_codes_footprint(frame);
    const double squares = 2 * classes + 9 + (opt->quadratic ? 2 * classes : 0) +
                           (opt->method == VR_DISCRIMINANT_ENTER ? 0 : classes + 2);
    const vri_footprint footprint = {
        .summed = d->design.p - 1,
        .groups = d->classes.count,
        .by_row = opt->confusion == VR_NO ? codes : 3 * codes + 0.5,
        .fit = squares * p * p + classes * (16 * p + 3 * classes + 150),
        .report = 5 * p * (p + classes) + vri_tables_footprint(4, p, p) +
                  vri_tables_footprint(6, p, classes) +
                  vri_tables_footprint(3, classes + 1, classes + p),
        .reads_rows = opt->confusion != VR_NO};
    return vri_require_footprint(ctx, frame, &d->model, footprint);
}

/* The frame has the rows with missing values too, so that those with no class can be given one. */
static vr_status fit(vr_context *ctx, const vri_frame *frame, vr_model *model)
{
    vr_discriminant *d = (vr_discriminant *)model;
    const vr_discriminant_options *opt = model->options;
    vri_frame complete = *frame;
    vri_factor classes;
    vri_design_rows rows;
    if (!frame->formula.intercept || !frame->formula.term_count)
        return vri_fail(ctx, VR_ERROR_FORMULA,
                        "discriminant needs one term or more after '~', and no '0 +' or '- 1'");
    VRI_TRY(vri_fingerprint_of(ctx, frame, SIZE_MAX, &d->fingerprint));

    VRI_TRY(vri_frame_select(ctx, &complete, false));
    model->counts = complete.counts;
    VRI_TRY(vri_frame_factor(ctx, &complete, complete.formula.variables, &classes));
    if (classes.levels.count < 2)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "'%.120s' needs two classes or more, but has %zu in the complete rows",
                        classes.name, classes.levels.count);
    VRI_TRY(vri_levels_copy(ctx, &model->pool, &classes.levels, &d->classes));
    VRI_TRY(vri_design_new(ctx, &model->pool, &complete, VRI_WITHOUT_RESPONSES, &d->design));
    if (classes.levels.count <= VRI_MAX_GROUPS) /* or they are refused for that */
        VRI_TRY(require_memory(ctx, frame, d));
    VRI_TRY(vri_design_rows_open(ctx, &d->design, &complete, &rows));
    VRI_TRY(vri_scatter_by_group(ctx, &model->pool, &rows.source, d->design.names + 1, &classes,
                                 &d->scatter));
    VRI_TRY(check_class_sizes(ctx, &classes, d->scatter.groups));
    d->centre = d->scatter.total.means;

    VRI_TRY(find_priors(ctx, d));
    VRI_TRY(vri_discriminant_select(ctx, d));
    VRI_TRY(
        vri_scatter_whiten(ctx, &model->pool, &d->scatter.within, " within classes", &d->pooled));
    if (opt->quadratic)
        VRI_TRY(whiten_each_class(ctx, d));
    VRI_TRY(place_classes(ctx, d));
    VRI_TRY(find_classifiers(ctx, d));
    VRI_TRY(find_functions(ctx, d));
    return opt->confusion == VR_NO ? VR_OK : vri_discriminant_count_hits(ctx, d, frame);
}

static const vri_options option_rows = VRI_OPTION_ROWS(
    vr_discriminant_options,
    VRI_CHOICE(vr_discriminant_options, method, "enter|forward|backward|stepwise",
               "how variables are chosen"),
    VRI_NUMBER(vr_discriminant_options, f_in, 0, VRI_POSITIVE,
               "the least F with which a variable enters; default 3.84"),
    VRI_NUMBER(vr_discriminant_options, f_out, 0, VRI_POSITIVE,
               "the F below which a variable leaves; default 2.71"),
    VRI_TEXT(vr_discriminant_options, priors,
             "proportional (the default), equal, or a list in the order of the classes"),
    VRI_FLAG(vr_discriminant_options, quadratic, "classify with each class's own covariances"),
    VRI_INTEGER(vr_discriminant_options, functions, 0, VRI_AT_LEAST(1),
                "how many canonical functions classify by scores; default all"),
    VRI_SWITCH(vr_discriminant_options, confusion,
               "count the rows classified rightly, in a second pass; default yes"),
    VRI_CONF_LEVEL(vr_discriminant_options), VRI_FREQUENCIES(vr_discriminant_options),
    VRI_FILTER(vr_discriminant_options), VRI_REFERENCE(vr_discriminant_options));

static const vri_model_type model_type = {.size = sizeof(vr_discriminant),
                                          .fit = fit,
                                          .report = vri_discriminant_report,
                                          .predict = vri_discriminant_predict,
                                          .cases = vri_discriminant_cases,
                                          .store = vri_discriminant_store};

const vri_procedure vri_discriminant_procedure = {.name = "discriminant",
                                                  .title = "Discriminant analysis",
                                                  .summary =
                                                      "tell classes apart, and classify new rows",
                                                  .usage = "'g ~ a + b'",
                                                  .options = &option_rows,
                                                  .shapes = VRI_MODEL,
                                                  .keeps_missing = true,
                                                  .model = &model_type};

VRI_DEFINE_HANDLE(discriminant)
VRI_DEFINE_ROWS(discriminant, predict)
VRI_DEFINE_ROWS(discriminant, cases)

vr_numbers vr_discriminant_eigenvalues(const vr_discriminant *model)
{
    return model ? (vr_numbers){model->eigenvalues, model->raw.columns} : (vr_numbers){0};
}
