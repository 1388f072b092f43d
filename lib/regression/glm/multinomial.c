/* Multinomial logistic regression. A row's information is the sum over its possible classes of
 * p s s', where s is the score that the class would give; so each row is read once for each class,
 * and the step is an ordinary weighted regression. */
#include <string.h>

#include "regression/glm/glm.h"

enum { MAX_CLASSES = 100 };

struct vr_multinomial {
    vri_likelihood_model core;
    vri_levels classes;
    vri_crossprod design_sums; /* these two tell which new rows the data determine */
    vri_least_squares design_fit;
    double *classification; /* observed classes down, predicted across */
};

typedef struct problem {
    vri_scoring s;
    const vr_multinomial *model;
    const vri_design_rows *rows;
    const int32_t *classes;
} problem;

/* Parameter 0 is the unused constant; then each class but the first has the design's columns. */
static size_t parameter_of(const vri_design *design, size_t class, size_t column)
{
    const size_t first = !design->intercept;
    return 1 + (class - 1) * (design->p - first) + column - first;
}

/* Fills a strip for each class with its linear predictor. Two more strips follow as room. */
static void combine_classes(const vr_context *ctx, const vr_multinomial *model,
                            const vri_block *block, const vri_dd *parameters, double *room)
{
    const vri_design *design = &model->core.design;
    const size_t first = !design->intercept;
    const vri_block used = {block->rows, block->columns + first};
    memset(room, 0, block->rows * sizeof *room);
    for (size_t k = 1; k < model->classes.count; k++) {
        const vri_dd *own = parameters + parameter_of(design, k, first);
        double *eta = vri_strip_at(room, k);
        VRI_BEST(ctx, vri_combine)(&used, own, design->p - first, eta, eta + VRI_STRIP);
    }
}

/* Turns row i of those strips into probabilities, and returns the most probable class. */
static size_t to_probabilities(double *room, size_t classes, size_t i)
{
    double *x = room + i, sum = 0;
    size_t best = 0;
    for (size_t k = 1; k < classes; k++)
        best = x[k * VRI_STRIP] > x[best * VRI_STRIP] ? k : best;
    const double largest = x[best * VRI_STRIP];
    for (size_t k = 0; k < classes; k++)
        sum += x[k * VRI_STRIP] = exp(fmax(x[k * VRI_STRIP] - largest, -200));
    for (size_t k = 0; k < classes; k++)
        x[k * VRI_STRIP] /= sum;
    return best;
}

/* (1 if j is the class, else 0) - p[j], without cancelling. */
static double score_of(const double *probabilities, size_t classes, size_t class, size_t j)
{
    double others = 0;
    for (size_t k = 0; j == class && k < classes; k++)
        others += k == j ? 0 : probabilities[k * VRI_STRIP];
    return j == class ? others : -probabilities[j * VRI_STRIP];
}

static void read_block(const vri_source *self, size_t virtual_first, vri_block *block)
{
    const problem *q = (const problem *)self;
    const vri_design *design = &q->model->core.design;
    const size_t classes = q->model->classes.count, number = virtual_first / VRI_BLOCK;
    const size_t class = number % classes, first = number / classes * VRI_BLOCK,
                 last = self->columns - 1;
    double *p = vri_strip_at(block->room, q->rows->source.strips),
           *weights = vri_strip_at(p, classes + 2);
    double *working = vri_strip_at(weights, 1), *scores = vri_strip_at(weights, 2),
           *products = vri_strip_at(weights, 3);
    vri_block x = {0, block->columns, NULL, block->room};
    vri_block_read(&q->rows->source, first, &x);
    block->rows = x.rows;

    vri_tally tally = {0};
    if (q->s.step)
        combine_classes(q->s.ctx, q->model, &x, q->s.step, p);
    for (size_t i = 0; q->s.step && i < x.rows; i++) {
        const double towards =
            vri_strip_at(p, (size_t)q->classes[first + i])[i] - vri_strip_at(p, class)[i];
        tally.gain = fmax(tally.gain, towards), tally.loss = fmax(tally.loss, -towards);
    }
    combine_classes(q->s.ctx, q->model, &x, q->s.beta, p);
    for (size_t i = 0; i < x.rows; i++) {
        to_probabilities(p, classes, i);
        const double prior = vri_or(x.weights, i, 1), chance = vri_strip_at(p, class)[i];
        const bool observed = (size_t)q->classes[first + i] == class;
        weights[i] = prior * chance;
        working[i] = observed ? score_of(p + i, classes, class, class) / chance : -1;
        tally.deviance -= observed ? 2 * prior * log(chance) : 0;
        tally.pearson += weights[i] * working[i] * working[i];
        tally.magnitude += weights[i];
    }
    /* Backwards, because a parameter's place is never before that of its column in the design. */
    for (size_t k = classes; k-- > 1;) {
        for (size_t i = 0; i < x.rows; i++)
            scores[i] = score_of(p + i, classes, class, k);
        for (size_t j = design->p; j-- > !design->intercept;) {
            const size_t to = parameter_of(design, k, j);
            double *hi = vri_strip_at(products, 2 * to);
            block->columns[to] =
                q->s.masked && q->s.masked[j]
                    ? (vri_strip){vri_zero_strip, NULL}
                    : VRI_BEST(q->s.ctx, vri_multiply_strips)(
                          x.columns[j], (vri_strip){scores, NULL}, x.rows, hi, hi + VRI_STRIP);
        }
    }
    block->columns[last] = (vri_strip){working, NULL};
    block->weights = weights;
    q->s.tallies[number] = tally;
}

static vr_status maximise(problem *q, vri_pool *pool, const bool *masked)
{
    q->s.masked = masked;
    VRI_TRY(vri_scoring_open(&q->s));
    return vri_scoring_maximise(&q->s, pool);
}

static vr_status refit(void *user, const bool *dropped, double *objective, size_t *rank)
{
    problem q = *(const problem *)user;
    VRI_TRY(maximise(&q, &q.s.ctx->scratch, dropped));
    *objective = q.s.objective, *rank = q.s.fit.rank;
    return VR_OK;
}

static vr_status name_parameters(vr_context *ctx, vr_multinomial *model, size_t count)
{
    const vri_design *design = &model->core.design;
    const char **names = model->core.names =
        VRI_NEW(ctx, &model->core.model.pool, const char *, count);
    VRI_ALLOCATED(names);
    names[0] = design->names[0];
    for (size_t k = 1; k < model->classes.count; k++)
        for (size_t j = !design->intercept; j < design->p; j++) {
            names[parameter_of(design, k, j)] = vri_print(
                ctx, &model->core.model.pool, "%s: %s", model->classes.names[k], design->names[j]);
            VRI_ALLOCATED(names[parameter_of(design, k, j)]);
        }
    return VR_OK;
}

/* Calls back with each row's probabilities, a strip apart; not for a row that is undetermined. */
typedef vr_status (*row_visitor)(void *user, size_t i, size_t best, const double *probabilities);

static vr_status visit_rows(vr_context *ctx, const vr_multinomial *model, const vri_source *source,
                            row_visitor visit, void *user)
{
    const size_t classes = model->classes.count;
    double *room = VRI_SCRATCH(ctx, double, (classes + 2) * VRI_STRIP);
    vri_block block;
    VRI_ALLOCATED(room);
    VRI_TRY(vri_block_new(ctx, source, &block));
    for (size_t first = 0; vri_block_read(source, first, &block); first += VRI_BLOCK) {
        combine_classes(ctx, model, &block, model->core.beta, room);
        if (model->design_fit.p)
            vri_least_squares_strike(ctx, &model->design_fit, &model->design_sums, &block,
                                     vri_strip_at(room, classes), room);
        for (size_t i = 0; i < block.rows; i++)
            if (!isnan(room[i]))
                VRI_TRY(visit(user, first + i, to_probabilities(room, classes, i), room + i));
    }
    return VR_OK;
}

static vr_status count_classification(void *user, size_t i, size_t best,
                                      const double *probabilities)
{
    const problem *q = user;
    (void)probabilities;
    q->model->classification[best * q->model->classes.count + (size_t)q->classes[i]] +=
        vri_or(q->rows->weights, i, 1);
    return VR_OK;
}

/* The design with a column of zeros as its response. */
static void read_design(const vri_source *self, size_t first, vri_block *block)
{
    const vri_source *design = &((const problem *)self)->rows->source;
    design->read(design, first, block);
    block->columns[design->columns] = (vri_strip){vri_zero_strip, NULL};
}

static vr_status find_aliases(vr_context *ctx, vr_multinomial *model, problem q)
{
    vri_pool *pool = &model->core.model.pool;
    q.s.source = (vri_source){q.rows->source.rows, q.rows->source.columns + 1,
                              q.rows->source.strips, read_design};
    VRI_TRY(vri_crossprod_of(ctx, pool, &q.s.source, VRI_DOUBLE_DOUBLE, &model->design_sums));
    return vri_least_squares_solve(
        ctx, pool,
        &(vri_regression){&model->design_sums, &q.s.source, model->core.design.intercept, NULL},
        &model->design_fit);
}

static void summarise(vr_multinomial *model)
{
    const size_t classes = model->classes.count;
    const bool intercept = model->core.design.intercept;
    const double rank = (double)model->core.information.rank;
    vr_glm_summary *s = &model->core.summary;
    double total = 0;
    for (size_t i = 0; i < classes * classes; i++)
        total += model->classification[i];
    for (size_t k = 0; k < classes; k++) {
        double size = 0;
        for (size_t j = 0; j < classes; j++)
            size += model->classification[j * classes + k];
        s->null_deviance -= 2 * size * log(intercept ? size / total : 1 / (double)classes);
    }
    s->df_model = rank - (intercept ? (double)classes - 1 : 0);
    s->df_residual = s->n * ((double)classes - 1) - rank;
    s->log_likelihood = -s->deviance / 2;
    vri_likelihood_summarise(&model->core, s->null_deviance - s->deviance, rank,
                             -s->null_deviance / 2, total);
}

static vr_status fit(vr_context *ctx, const vri_frame *frame, vr_model *base)
{
    vr_multinomial *model = (vr_multinomial *)base;
    vri_likelihood_model *m = &model->core;
    const vr_multinomial_options *opt = base->options;
    vri_factor factor;
    vri_design_rows rows;
    VRI_TRY(vri_frame_factor(ctx, frame, frame->formula.variables, &factor));
    const size_t classes = factor.levels.count;
    if (classes < 2 || classes > MAX_CLASSES)
        return vri_fail(ctx, classes < 2 ? VR_ERROR_DATA : VR_ERROR_LIMIT,
                        "the response must have from 2 to %d classes, but '%.120s' has %zu",
                        MAX_CLASSES, factor.name, classes);
    VRI_TRY(vri_levels_copy(ctx, &base->pool, &factor.levels, &model->classes));
    VRI_TRY(vri_design_new(ctx, &base->pool, frame, VRI_WITHOUT_RESPONSES, &m->design));
    VRI_TRY(vri_design_rows_open(ctx, &m->design, frame, &rows));
    const size_t count = parameter_of(&m->design, classes, !m->design.intercept);
    if (count < 2 || count > VRI_MAX_DESIGN_COLUMNS)
        return vri_fail(ctx, VR_ERROR_LIMIT,
                        "the model has %zu coefficients, and must have from 1 to %d", count - 1,
                        VRI_MAX_DESIGN_COLUMNS - 1);
    VRI_TRY(name_parameters(ctx, model, count));

    const vri_source source = {vri_divide_up(frame->n, VRI_BLOCK) * VRI_BLOCK * classes, count + 1,
                               rows.source.strips + classes + 5 + 2 * count, read_block};
    problem q = {{source, ctx, m->names}, model, &rows, factor.codes};
    VRI_TRY(maximise(&q, &base->pool, NULL));
    VRI_TRY(vri_likelihood_adopt(m, &q.s));
    m->conf_level = opt->conf_level;
    model->classification = VRI_NEW(ctx, &base->pool, double, classes *classes);
    VRI_ALLOCATED(model->classification);
    VRI_TRY(visit_rows(ctx, model, &rows.source, count_classification, &q));
    if (m->information.rank + 1 < count)
        VRI_TRY(find_aliases(ctx, model, q));
    summarise(model);
    return vri_likelihood_test_terms(ctx, m, &q.s, opt->term_tests, refit, &q);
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
    vr_dataset *out;
} prediction;

static vr_status store_prediction(void *user, size_t i, size_t best, const double *probabilities)
{
    const prediction *p = user;
    const size_t row = vri_frame_row(&p->frame, i);
    for (size_t k = 0; k < p->classes->count; k++)
        p->out->columns[1 + k]->owned[row] = probabilities[k * VRI_STRIP];
    return vri_column_set_text(p->ctx, p->out->columns[0], row,
                               vri_span_of(p->classes->names[best]));
}

static vr_status predict(vr_context *ctx, const vr_model *base, const vr_dataset *data,
                         vr_dataset *out)
{
    const vr_multinomial *model = (const vr_multinomial *)base;
    prediction p = {ctx, &model->classes, .out = out};
    VRI_ALLOCATED(vri_dataset_add_result(ctx, out, "class", "Class"));
    out->columns[0]->is_text = true;
    for (size_t k = 0; k < model->classes.count; k++) {
        const char *name = vri_print(ctx, &ctx->scratch, "probability %s", model->classes.names[k]);
        double *values;
        VRI_ALLOCATED(name);
        VRI_TRY(vri_dataset_add_blank(ctx, out, name, model->classes.names[k], &values));
    }
    vri_design_rows rows;
    VRI_TRY(vri_design_frame(ctx, &model->core.design, data, &p.frame));
    VRI_TRY(vri_design_rows_open(ctx, &model->core.design, &p.frame, &rows));
    return visit_rows(ctx, model, &rows.source, store_prediction, &p);
}

static vr_status list_records(vri_store *store, vr_model *base)
{
    vr_multinomial *model = (vr_multinomial *)base;
    vri_design *design = &model->core.design;
    bool has_aliases = model->design_fit.p;
    VRI_TRY(vri_store_design(store, design));
    VRI_TRY(vri_store_levels(store, &model->classes));
    VRI_TRY(vri_store_require(store, "levels", model->classes.count <= MAX_CLASSES));
    const size_t count = parameter_of(design, model->classes.count, !design->intercept);
    VRI_TRY(vri_store_require(store, "levels", count <= VRI_MAX_DESIGN_COLUMNS));
    VRI_TRY(vri_store_likelihood(store, &model->core, count));
    VRI_TRY(vri_store_flag(store, "has_aliases", &has_aliases));
    if (!has_aliases)
        return VR_OK;
    VRI_TRY(vri_store_crossprod(store, &model->design_sums, design->p + 1));
    return vri_store_least_squares(store, &model->design_fit, design->p);
}

static const vri_options option_rows =
    VRI_OPTION_ROWS(vr_multinomial_options,
                    VRI_SWITCH(vr_multinomial_options, term_tests,
                               "refit without each term; by default, unless that is slow"),
                    VRI_CONF_LEVEL(vr_multinomial_options), VRI_WEIGHTS(vr_multinomial_options),
                    VRI_FREQUENCIES(vr_multinomial_options), VRI_FILTER(vr_multinomial_options),
                    VRI_REFERENCE(vr_multinomial_options));

static const vri_model_type model_type = {.size = sizeof(vr_multinomial),
                                          .fit = fit,
                                          .report = report_on,
                                          .predict = predict,
                                          .store = list_records};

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

vr_status vr_multinomial_get_summary(vr_context *ctx, const vr_multinomial *model,
                                     vr_glm_summary *summary)
{
    VRI_REQUIRE(ctx, model);
    return vri_result_store(ctx, summary, &model->core.summary, sizeof model->core.summary);
}

size_t vr_multinomial_coefficient_count(const vr_multinomial *model)
{
    return vri_likelihood_count((const vri_likelihood_model *)model);
}

const char *vr_multinomial_coefficient_name(const vr_multinomial *model, size_t place)
{
    return vri_likelihood_name((const vri_likelihood_model *)model, place);
}

vr_status vr_multinomial_get_coefficient(vr_context *ctx, const vr_multinomial *model, size_t place,
                                         vr_coefficient *coefficient)
{
    return vri_likelihood_get(ctx, (const vri_likelihood_model *)model, place, coefficient);
}

vr_status vr_multinomial_get_covariance(vr_context *ctx, const vr_multinomial *model,
                                        double *covariance)
{
    return vri_likelihood_covariance(ctx, (const vri_likelihood_model *)model, covariance);
}
