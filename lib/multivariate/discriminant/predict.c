/* Each row's class by four rules, its canonical scores, and its standing with each class. */
#include "multivariate/discriminant/classifier.h"
#include "probability/distributions.h"

enum { BY_PROBABILITY, BY_SCORES, BY_FUNCTIONS, BY_DISTANCE, RULES };
enum { POSTERIOR, TYPICALITY, DISTANCE, FUNCTION, MEASURES };

typedef struct column_kind {
    const char *name;
    const char *label;
    bool is_probability;
} column_kind;

static const column_kind rule_kinds[RULES] = {
    [BY_PROBABILITY] = {.name = "predicted", .label = "Most probable"},
    [BY_SCORES] = {.name = "by_scores", .label = "By scores"},
    [BY_FUNCTIONS] = {.name = "by_functions", .label = "By functions"},
    [BY_DISTANCE] = {.name = "by_distance", .label = "By distance"},
};

static const column_kind measure_kinds[MEASURES] = {
    [POSTERIOR] = {.name = "posterior", .label = "Posterior", .is_probability = true},
    [TYPICALITY] = {.name = "typicality", .label = "Typicality", .is_probability = true},
    [DISTANCE] = {.name = "distance", .label = "D²"},
    [FUNCTION] = {.name = "function", .label = "Function"},
};

/* The values of the columns that are being filled. */
typedef struct results {
    double *rules[RULES];
    double **scores;             /* a column a canonical function */
    double **measures[MEASURES]; /* a column a class */
    double *merits;              /* room for what a rule maximises over the classes */
} results;

/* A text column whose codes are the places of the classes. It starts as missing. */
static vr_status add_class_column(vr_context *ctx, const vr_discriminant *fit, vr_dataset *out,
                                  const column_kind *kind, double **codes)
{
    vri_column *column;
    VRI_TRY(vri_dataset_add(ctx, out, kind->name, kind->label, &column));

    column->is_text = true;
    for (size_t k = 0; k < fit->classes.count; k++) {
        size_t place;
        VRI_TRY(vri_string_set_add(ctx, &column->pool, &column->texts,
                                   vri_span_of(fit->classes.names[k]), &place));
    }

    for (size_t i = 0; i < out->rows; i++)
        column->owned[i] = NAN;
    *codes = column->owned;
    return VR_OK;
}

static vr_status add_measure_columns(vr_context *ctx, const vr_discriminant *fit, vr_dataset *out,
                                     const column_kind *kind, double ***columns)
{
    *columns = VRI_SCRATCH(ctx, double *, fit->classes.count);
    VRI_ALLOCATED(*columns);

    for (size_t k = 0; k < fit->classes.count; k++) {
        const char *level = fit->classes.names[k];
        const char *name = vri_print(ctx, &ctx->scratch, "%s_%s", kind->name, level);
        const char *label = vri_print(ctx, &ctx->scratch, "%s %s", kind->label, level);
        VRI_ALLOCATED(name && label);

        VRI_TRY(vri_dataset_add_blank(ctx, out, name, label, &(*columns)[k]));
        out->columns[out->count - 1]->is_probability = kind->is_probability;
    }
    return VR_OK;
}

static vr_status add_results(vr_context *ctx, const vr_discriminant *fit, vr_dataset *out,
                             results *columns)
{
    columns->scores = VRI_SCRATCH(ctx, double *, fit->raw.columns);
    columns->merits = VRI_SCRATCH(ctx, double, fit->classes.count);
    VRI_ALLOCATED(columns->scores && columns->merits);

    for (size_t rule = 0; rule < RULES; rule++)
        VRI_TRY(add_class_column(ctx, fit, out, &rule_kinds[rule], &columns->rules[rule]));
    for (size_t m = 0; m < fit->raw.columns; m++)
        VRI_TRY(vri_dataset_add_blank(ctx, out, fit->function_names[m], NULL, &columns->scores[m]));
    for (size_t m = 0; m < MEASURES; m++)
        VRI_TRY(add_measure_columns(ctx, fit, out, &measure_kinds[m], &columns->measures[m]));
    return VR_OK;
}

/* By scores, the class is the one with the nearest centroid on the functions in use. */
static void store_scores(const vri_classifier *classifier, const results *columns, size_t row)
{
    const vr_discriminant *fit = classifier->fit;
    const size_t count = fit->classes.count;
    const size_t in_use = (size_t)vri_discriminant_options(fit)->functions; /* 0 for all */
    memset(columns->merits, 0, count * sizeof *columns->merits);

    for (size_t m = 0; m < fit->raw.columns; m++) {
        double score = 0;
        for (size_t j = 0; j < fit->raw.rows; j++)
            score += classifier->x[j] * VRI_AT(fit->raw, j, m);
        columns->scores[m][row] = score;

        if (in_use == 0 || m < in_use)
            for (size_t k = 0; k < count; k++)
                columns->merits[k] -= pow(score - VRI_AT(fit->centroids, k, m), 2);
    }
    columns->rules[BY_SCORES][row] = (double)vri_best_class(columns->merits, count);
}

/* By functions, the class is the one whose linear classification function is greatest. */
static void store_functions(const vri_classifier *classifier, const results *columns, size_t row)
{
    const vr_discriminant *fit = classifier->fit;
    const size_t p = fit->raw.rows;

    for (size_t k = 0; k < fit->classes.count; k++) {
        double value = VRI_AT(fit->classifiers, p, k);
        for (size_t j = 0; j < p; j++) {
            const double x = classifier->x[j] + fit->centre[fit->chosen[j]].hi;
            value += x * VRI_AT(fit->classifiers, j, k);
        }
        columns->measures[FUNCTION][k][row] = value;

        /* The same less a term that all classes share, which large means cannot swamp. */
        columns->merits[k] = classifier->log_priors[k] - classifier->pooled_distances[k] / 2;
    }
    columns->rules[BY_FUNCTIONS][row] = (double)vri_best_class(columns->merits, fit->classes.count);
}

static void store_posteriors(const vri_classifier *classifier, const results *columns, size_t row)
{
    const size_t count = classifier->fit->classes.count;
    const double *logs = classifier->log_posteriors;
    const size_t best = vri_best_class(logs, count);

    double total = 0;
    for (size_t k = 0; k < count; k++)
        total += exp(logs[k] - logs[best]);

    for (size_t k = 0; k < count; k++)
        columns->measures[POSTERIOR][k][row] = exp(logs[k] - logs[best]) / total;
    columns->rules[BY_PROBABILITY][row] = (double)best;
}

/* Typicality is the chance that a member of the class lies farther from its mean. */
static void store_distances(const vri_classifier *classifier, const results *columns, size_t row)
{
    const size_t count = classifier->fit->classes.count;
    const double df = (double)classifier->fit->raw.rows;

    for (size_t k = 0; k < count; k++) {
        const double distance = classifier->distances[k];
        columns->measures[DISTANCE][k][row] = distance;
        columns->measures[TYPICALITY][k][row] = vri_chisq_tails(distance, df).upper;
        columns->merits[k] = -distance;
    }
    columns->rules[BY_DISTANCE][row] = (double)vri_best_class(columns->merits, count);
}

/* `out` has a row for each row of new data, but only for the frame's rows of the model's own. */
static vr_status classify(vr_context *ctx, const vr_discriminant *fit, const vri_frame *frame,
                          bool is_new, vr_dataset *out)
{
    results columns;
    vri_classifier classifier;
    VRI_TRY(add_results(ctx, fit, out, &columns));
    VRI_TRY(vri_classifier_open(ctx, fit, frame, is_new, &classifier));

    while (vri_classifier_next(&classifier)) {
        VRI_TRY(vri_row_reader_progress(ctx, &classifier.reader, "classifying rows"));

        const bool is_too_far = !isfinite(classifier.pooled_distances[0] + classifier.distances[0]);
        if (is_too_far)
            continue;

        const size_t row =
            is_new ? vri_frame_row(frame, classifier.reader.row) : classifier.reader.row;
        store_scores(&classifier, &columns, row);
        store_functions(&classifier, &columns, row);
        store_posteriors(&classifier, &columns, row);
        store_distances(&classifier, &columns, row);
    }
    return VR_OK;
}

vr_status vri_discriminant_predict(vr_context *ctx, const vr_model *model, const vr_dataset *data,
                                   vr_dataset *out)
{
    const vr_discriminant *fit = (const vr_discriminant *)model;
    vri_frame frame;
    VRI_TRY(vri_design_frame(ctx, &fit->design, data, &frame));
    return classify(ctx, fit, &frame, true, out);
}

vr_status vri_discriminant_cases(vr_context *ctx, const vr_model *model, const vri_frame *frame,
                                 vr_dataset *out)
{
    static const column_kind actual_kind = {.name = "actual", .label = "Actual"};
    const vr_discriminant *fit = (const vr_discriminant *)model;
    VRI_TRY(vri_require_same_data(ctx, frame, fit->fingerprint));

    vri_frame complete = *frame;
    VRI_TRY(vri_frame_select(ctx, &complete, false));
    VRI_TRY(vri_require_same_means(ctx, &complete, &fit->design, fit->centre));

    int32_t *classes;
    double *actual;
    VRI_TRY(vri_actual_classes(ctx, fit, frame, &classes));
    VRI_TRY(add_class_column(ctx, fit, out, &actual_kind, &actual));
    for (size_t i = 0; i < frame->n; i++)
        if ((size_t)classes[i] < fit->classes.count)
            actual[i] = classes[i];

    return classify(ctx, fit, frame, false, out);
}
