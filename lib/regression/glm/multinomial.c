/* The procedure multinomial: its fit, report, predictions and saved form. */
#include "regression/glm/multinomial.h"

#include <string.h>

#include "regression/glm/response.h"

typedef struct fitting {
    vr_context *ctx;
    vr_multinomial *model;
    vri_design_rows rows;
    const int32_t *classes; /* each row's */
} fitting;

/* Hears each row's chances, unless the data do not determine them. */
typedef vr_status (*row_visitor)(void *user, size_t i, const vri_class_chances *row);

static vr_status visit_rows(vr_context *ctx, const vr_multinomial *model, const vri_source *source,
                            row_visitor visit, void *user)
{
    const size_t classes = model->classes.count;
    double *strips = VRI_SCRATCH(ctx, double, (classes + 2) * VRI_STRIP);
    VRI_ALLOCATED(strips);
    vri_block block;
    VRI_TRY(vri_block_new(ctx, source, &block));

    for (size_t first = 0; vri_block_read(source, first, &block); first += VRI_BLOCK) {
        vri_class_predictors(ctx, model, true, &block, model->core.beta, strips);
        if (model->design_factor.p)
            vri_blank_inestimable_rows(ctx, &model->design_factor, &model->design_products, &block,
                                       vri_strip_at(strips, classes), strips);

        for (size_t i = 0; i < block.rows; i++) {
            if (isnan(strips[i]))
                continue;

            vri_class_chances row;
            vri_class_chances_of(strips, classes, i, &row);
            VRI_TRY(visit(user, first + i, &row));
        }
    }
    return VR_OK;
}

/* For a vri_refitter that holds whole terms, and so the same columns in every class. */
static vr_status refit(void *user, vri_restriction restriction, vri_restricted_fit *out)
{
    const fitting *f = user;
    const vri_design *design = &f->model->core.design;
    const size_t unused = !design->intercept;
    bool *is_held = VRI_SCRATCH(f->ctx, bool, design->p);
    VRI_ALLOCATED(is_held);
    memcpy(is_held + unused, restriction.is_held, (design->p - unused) * sizeof *is_held);

    vri_multinomial_maximum maximum;
    VRI_TRY(vri_multinomial_maximise(f->ctx, f->model, &f->rows, f->classes, is_held, &maximum));

    *out = (vri_restricted_fit){
        .objective = maximum.deviance,
        .rank = (double)maximum.information.rank,
    };
    return VR_OK;
}

static vr_status read_classes(fitting *f, const vri_frame *frame)
{
    vri_factor response;
    VRI_TRY(vri_frame_factor(f->ctx, frame, frame->formula.variables, &response));

    const size_t count = response.levels.count;
    if (count < 2 || count > VRI_MAX_CLASSES)
        return vri_fail(f->ctx, count < 2 ? VR_ERROR_DATA : VR_ERROR_LIMIT,
                        "the response must have from 2 to %d classes, but '%.120s' has %zu",
                        VRI_MAX_CLASSES, response.name, count);

    f->classes = response.codes;
    return vri_levels_copy(f->ctx, &f->model->core.model.pool, &response.levels,
                           &f->model->classes);
}

static vr_status name_parameters(vr_context *ctx, vr_multinomial *model)
{
    const vri_design *design = &model->core.design;
    vri_pool *pool = &model->core.model.pool;
    const size_t count = vri_multinomial_parameters(model);
    if (count < 2 || count > VRI_MAX_DESIGN_COLUMNS)
        return vri_fail(ctx, VR_ERROR_LIMIT,
                        "the model has %zu coefficients, and must have from 1 to %d", count - 1,
                        VRI_MAX_DESIGN_COLUMNS - 1);

    const char **names = VRI_NEW(ctx, pool, const char *, count);
    VRI_ALLOCATED(names);
    names[0] = design->names[0];

    for (size_t k = 1; k < model->classes.count; k++) {
        for (size_t j = !design->intercept; j < design->p; j++) {
            const char *name =
                vri_print(ctx, pool, "%s: %s", model->classes.names[k], design->names[j]);
            VRI_ALLOCATED(name);
            names[vri_class_parameter(design, k, j)] = name;
        }
    }

    model->core.names = names;
    model->core.first = 1;
    return VR_OK;
}

static vr_status keep_aliases(vr_context *ctx, vr_multinomial *model,
                              const vri_multinomial_maximum *maximum)
{
    vri_pool *pool = &model->core.model.pool;
    const vri_crossprod *products = &maximum->design_products;

    VRI_TRY(vri_crossprod_new(ctx, pool, products->columns, &model->design_products));
    vri_crossprod_merge(&model->design_products, products);
    return vri_basis_copy(ctx, pool, &maximum->design_factor, &model->design_factor);
}

static vr_status hash_classes(const fitting *f)
{
    const size_t n = f->rows.source.rows;
    double *codes = VRI_SCRATCH(f->ctx, double, n);
    VRI_ALLOCATED(codes);
    for (size_t i = 0; i < n; i++)
        codes[i] = f->classes[i];

    vri_likelihood_hash(&f->model->core, codes, n);
    vri_likelihood_hash(&f->model->core, f->rows.weights, n);
    return VR_OK;
}

static vr_status classify_row(void *user, size_t i, const vri_class_chances *row)
{
    const fitting *f = user;
    const size_t cell = row->likeliest * f->model->classes.count + (size_t)f->classes[i];

    f->model->classification[cell] += vri_or(f->rows.weights, i, 1);
    return VR_OK;
}

/* The null model gives each class its share; or with no intercept, equal chances. */
static void summarise(vr_multinomial *model)
{
    const size_t classes = model->classes.count;
    const bool has_intercept = model->core.design.intercept;
    vr_glm_summary *s = &model->core.summary;

    double sizes[VRI_MAX_CLASSES] = {0};
    double total = 0;
    for (size_t cell = 0; cell < classes * classes; cell++) {
        sizes[cell % classes] += model->classification[cell];
        total += model->classification[cell];
    }
    for (size_t k = 0; k < classes; k++) {
        const double chance = has_intercept ? sizes[k] / total : 1 / (double)classes;
        s->null_deviance -= 2 * sizes[k] * log(chance);
    }

    const double equations = (double)classes - 1;
    const double rank = (double)model->core.information.rank;
    s->df_model = rank - (has_intercept ? equations : 0);
    s->df_residual = s->n * equations - rank;
    s->log_likelihood = -s->deviance / 2;

    const vri_null_model null = {
        .objective_fall = s->null_deviance - s->deviance,
        .log_likelihood = -s->null_deviance / 2,
        .trials = total,
    };
    vri_likelihood_summarise(&model->core, null);
}

static vr_status fit(vr_context *ctx, const vri_frame *frame, vr_model *base)
{
    vr_multinomial *model = (vr_multinomial *)base;
    vri_likelihood_model *m = &model->core;
    const vr_multinomial_options *options = base->options;

    fitting f = {.ctx = ctx, .model = model};
    VRI_TRY(read_classes(&f, frame));
    VRI_TRY(vri_design_new(ctx, &base->pool, frame, VRI_WITHOUT_RESPONSES, &m->design));
    VRI_TRY(vri_design_rows_open(ctx, &m->design, frame, &f.rows));
    VRI_TRY(name_parameters(ctx, model));

    vri_multinomial_maximum maximum;
    VRI_TRY(vri_multinomial_maximise(ctx, model, &f.rows, f.classes, NULL, &maximum));
    const vri_likelihood_fit result = {
        .beta = maximum.beta,
        .information = &maximum.information,
        .deviance = maximum.deviance,
        .pearson = maximum.pearson,
        .steps = maximum.steps,
    };
    VRI_TRY(vri_likelihood_adopt(ctx, m, result));
    VRI_TRY(hash_classes(&f));
    m->conf_level = options->conf_level;

    const size_t cells = model->classes.count * model->classes.count;
    model->classification = VRI_NEW(ctx, &base->pool, double, cells);
    VRI_ALLOCATED(model->classification);
    VRI_TRY(visit_rows(ctx, model, &f.rows.source, classify_row, &f));
    summarise(model);

    if (m->information.rank + m->first < m->information.p)
        VRI_TRY(keep_aliases(ctx, model, &maximum));

    const vri_refitter refitter = {
        .model = base,
        .coefficients = m->beta + m->first,
        .full = {.objective = maximum.deviance, .rank = (double)m->information.rank},
        .dispersion = 1,
        .user = &f,
        .refit = refit,
    };
    return vri_likelihood_test_terms(ctx, m, &refitter, frame->n, options->term_tests);
}

static vr_status report_on(vr_context *ctx, const vr_model *base, vr_report *report)
{
    const vr_multinomial *model = (const vr_multinomial *)base;
    const vri_levels *classes = &model->classes;
    (void)ctx;

    vri_report_lead(report, "baseline", "Each class is compared with %s = %s",
                    model->core.design.variables[0].name, classes->names[0]);
    vri_likelihood_report(&model->core, "Odds ratios", report);
    vri_report_add_matrix(report, "classification", "Observed (rows) and most probable (columns)",
                          classes->names, classes->count, classes->names, classes->count,
                          model->classification, VRI_COUNT);
    return VR_OK;
}

typedef struct prediction {
    vr_context *ctx;
    const vri_levels *classes;
    vri_frame frame;
    vr_dataset *out; /* the class, and then each one's chance */
} prediction;

static vr_status store_prediction(void *user, size_t i, const vri_class_chances *chances)
{
    const prediction *p = user;
    const size_t row = vri_frame_row(&p->frame, i);

    for (size_t k = 0; k < p->classes->count; k++)
        p->out->columns[1 + k]->owned[row] = chances->chances[k];

    const char *likeliest = p->classes->names[chances->likeliest];
    return vri_column_set_text(p->ctx, p->out->columns[0], row, vri_span_of(likeliest));
}

static vr_status add_prediction_columns(vr_context *ctx, const vri_levels *classes, vr_dataset *out)
{
    VRI_ALLOCATED(vri_dataset_add_result(ctx, out, "class", "Class"));
    out->columns[0]->is_text = true;

    for (size_t k = 0; k < classes->count; k++) {
        const char *name = vri_print(ctx, &ctx->scratch, "probability %s", classes->names[k]);
        VRI_ALLOCATED(name);

        double *values;
        VRI_TRY(vri_dataset_add_blank(ctx, out, name, classes->names[k], &values));
    }
    return VR_OK;
}

static vr_status predict(vr_context *ctx, const vr_model *base, const vr_dataset *data,
                         vr_dataset *out)
{
    const vr_multinomial *model = (const vr_multinomial *)base;
    prediction p = {.ctx = ctx, .classes = &model->classes, .out = out};
    VRI_TRY(add_prediction_columns(ctx, &model->classes, out));

    vri_design_rows rows;
    VRI_TRY(vri_design_frame(ctx, &model->core.design, data, &p.frame));
    VRI_TRY(vri_design_rows_open(ctx, &model->core.design, &p.frame, &rows));
    return visit_rows(ctx, model, &rows.source, store_prediction, &p);
}

static vr_status list_records(vri_store *store, vr_model *base)
{
    vr_multinomial *model = (vr_multinomial *)base;
    vri_design *design = &model->core.design;
    VRI_TRY(vri_store_design(store, design));
    VRI_TRY(vri_store_levels(store, &model->classes));
    VRI_TRY(vri_store_require(store, "levels", model->classes.count <= VRI_MAX_CLASSES));

    const size_t count = vri_multinomial_parameters(model);
    VRI_TRY(vri_store_require(store, "levels", count <= VRI_MAX_DESIGN_COLUMNS));
    VRI_TRY(vri_store_likelihood(store, &model->core, count));

    bool has_aliases = model->design_factor.p > 0;
    VRI_TRY(vri_store_flag(store, "has_aliases", &has_aliases));
    if (!has_aliases)
        return VR_OK;

    VRI_TRY(vri_store_crossprod(store, &model->design_products, design->p + 1));
    return vri_store_least_squares(store, &model->design_factor, design->p);
}

static const vri_options option_rows =
    VRI_OPTION_ROWS(vr_multinomial_options,
                    VRI_SWITCH(vr_multinomial_options, term_tests,
                               "refit without each term; by default, unless that is slow"),
                    VRI_CONF_LEVEL(vr_multinomial_options), VRI_WEIGHTS(vr_multinomial_options),
                    VRI_FREQUENCIES(vr_multinomial_options), VRI_FILTER(vr_multinomial_options),
                    VRI_REFERENCE(vr_multinomial_options));

static const vri_model_type model_type = {
    .handle = "multinomial",
    .size = sizeof(vr_multinomial),
    .fit = fit,
    .report = report_on,
    .predict = predict,
    .estimates = vri_likelihood_estimates,
    .require_comparable = vri_likelihood_require_same_data,
    .store = list_records,
};

const vri_procedure vri_multinomial_procedure = {
    .name = "multinomial",
    .title = "Multinomial logistic regression",
    .summary = "logistic regression for more than two classes",
    .usage = "'class ~ a + b'",
    .options = &option_rows,
    .shapes = VRI_MODEL,
    .model = &model_type};

VRI_DEFINE_HANDLE(multinomial)
VRI_DEFINE_ROWS(multinomial, predict)
VRI_DEFINE_LOADING(multinomial, &vri_multinomial_procedure)
VRI_DEFINE_COEFFICIENTS(multinomial)

vr_status vr_multinomial_get_summary(vr_context *ctx, const vr_multinomial *model,
                                     vr_glm_summary *summary)
{
    VRI_REQUIRE_KIND(ctx, model, multinomial);
    VRI_REQUIRE(ctx, model);
    return vri_result_store(ctx, summary, &model->core.summary, sizeof model->core.summary);
}
