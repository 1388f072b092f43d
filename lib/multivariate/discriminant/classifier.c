/* Bayes' rule for normal classes. But for a constant, the log posterior of class k at x is
 *
 *     log prior_k - ((x - mean_k)' S^-1 (x - mean_k) + log|S|) / 2,
 *
 * where S is the pooled covariance matrix, or if the fit is quadratic, the class's own. */
#include "multivariate/discriminant/classifier.h"

#include "multivariate/distances.h"

/* The level's place by name; their count if it is not among them. */
static size_t find_level(const vri_levels *levels, const char *name)
{
    size_t k = 0;
    while (k < levels->count && strcmp(levels->names[k], name) != 0)
        k++;
    return k;
}

static void append_level(vri_levels *to, const vri_levels *from, size_t k)
{
    to->names[to->count] = from->names[k];
    to->values[to->count] = from->values ? from->values[k] : NAN;
    to->texts[to->count] = from->texts ? from->texts[k] : from->names[k];
    to->count++;
}

/* Lists, after the known levels, those of `seen` that are not among them. */
static vr_status extend_levels(vr_context *ctx, vri_levels *known, const vri_levels *seen)
{
    const size_t room = known->count + seen->count;
    vri_levels all = {
        .names = VRI_SCRATCH(ctx, const char *, room),
        .values = VRI_SCRATCH(ctx, double, room),
        .texts = VRI_SCRATCH(ctx, const char *, room),
    };
    VRI_ALLOCATED(all.names && all.values && all.texts);

    for (size_t k = 0; k < known->count; k++)
        append_level(&all, known, k);
    for (size_t k = 0; k < seen->count; k++)
        if (find_level(known, seen->names[k]) == known->count)
            append_level(&all, seen, k);

    if (!known->values)
        all.values = NULL;
    if (!known->texts)
        all.texts = NULL;
    *known = all;
    return VR_OK;
}

/* Rows that were left out of the fit may have levels that it lacks. This copy of the design lists
 * those after its own, so that such rows can be passed over instead of refused. */
static vr_status admit_unseen_levels(vr_context *ctx, const vri_frame *frame, vri_design *design)
{
    design->variables = VRI_COPY(ctx, &ctx->scratch, design->variables, design->variable_count);
    VRI_ALLOCATED(design->variables);

    for (size_t v = 0; v < design->variable_count; v++) {
        if (!design->variables[v].is_factor)
            continue;

        vri_factor seen;
        VRI_TRY(vri_frame_factor(ctx, frame, &frame->formula.variables[v], &seen));
        VRI_TRY(extend_levels(ctx, &design->variables[v].levels, &seen.levels));
    }
    return VR_OK;
}

vr_status vri_classifier_open(vr_context *ctx, const vr_discriminant *fit, const vri_frame *frame,
                              bool is_new, vri_classifier *classifier)
{
    const size_t p = fit->raw.rows;
    const size_t count = fit->classes.count;
    *classifier = (vri_classifier){
        .fit = fit,
        .design = fit->design,
        .x = VRI_SCRATCH(ctx, double, p),
        .deviations = VRI_SCRATCH(ctx, double, p),
        .whitened = VRI_SCRATCH(ctx, double, p),
        .log_priors = VRI_SCRATCH(ctx, double, count),
        .pooled_distances = VRI_SCRATCH(ctx, double, count),
        .distances = VRI_SCRATCH(ctx, double, count),
        .log_posteriors = VRI_SCRATCH(ctx, double, count),
    };
    VRI_ALLOCATED(classifier->x && classifier->deviations && classifier->whitened);
    VRI_ALLOCATED(classifier->log_priors && classifier->pooled_distances);
    VRI_ALLOCATED(classifier->distances && classifier->log_posteriors);

    for (size_t k = 0; k < count; k++)
        classifier->log_priors[k] = log(fit->priors[k]);

    if (!is_new)
        VRI_TRY(admit_unseen_levels(ctx, frame, &classifier->design));
    return vri_row_reader_open(ctx, &classifier->design, frame, fit->centre, &classifier->reader);
}

static bool can_classify(const vri_classifier *classifier)
{
    const vri_row_reader *reader = &classifier->reader;
    const vri_design *fitted = &classifier->fit->design;

    for (size_t v = 0; v < fitted->variable_count; v++) {
        const int32_t *codes = reader->rows.codes[v];
        const bool is_missing_or_unseen =
            codes && (size_t)codes[reader->row] >= fitted->variables[v].levels.count;
        if (is_missing_or_unseen)
            return false;
    }
    return reader->complete;
}

static double distance_by_own_covariances(const vri_classifier *classifier, size_t k)
{
    const vr_discriminant *fit = classifier->fit;
    const size_t p = fit->raw.rows;

    for (size_t j = 0; j < p; j++)
        classifier->deviations[j] = classifier->x[j] - VRI_AT(fit->class_offsets, j, k);
    vri_whiten_row(&fit->separate[k], classifier->deviations, classifier->whitened);

    double square = 0;
    for (size_t j = 0; j < p; j++)
        square += classifier->whitened[j] * classifier->whitened[j];
    return square;
}

static void measure_row(const vri_classifier *classifier)
{
    const vr_discriminant *fit = classifier->fit;
    const size_t p = fit->raw.rows;
    for (size_t j = 0; j < p; j++)
        classifier->x[j] = classifier->reader.x[fit->chosen[j]];

    vri_whiten_row(&fit->pooled, classifier->x, classifier->whitened);
    for (size_t k = 0; k < fit->classes.count; k++) {
        const double *mean = vri_matrix_column(fit->whitened_means, k);
        classifier->pooled_distances[k] = vri_squared_distance(classifier->whitened, mean, p);
    }

    for (size_t k = 0; k < fit->classes.count; k++) {
        double distance = classifier->pooled_distances[k];
        double log_det = 0; /* the pooled one is part of the constant */
        if (fit->separate) {
            distance = distance_by_own_covariances(classifier, k);
            log_det = fit->separate[k].log_det;
        }

        classifier->distances[k] = distance;
        classifier->log_posteriors[k] = classifier->log_priors[k] - (distance + log_det) / 2;
    }
}

bool vri_classifier_next(vri_classifier *classifier)
{
    while (vri_row_reader_next(&classifier->reader)) {
        if (can_classify(classifier)) {
            measure_row(classifier);
            return true;
        }
    }
    return false;
}

size_t vri_best_class(const double *values, size_t count)
{
    size_t best = 0;
    for (size_t k = 1; k < count; k++)
        best = values[k] > values[best] ? k : best;
    return best;
}

/* Classes are matched by name, since the model has only those with a complete row. */
vr_status vri_actual_classes(vr_context *ctx, const vr_discriminant *fit, const vri_frame *frame,
                             int32_t **classes)
{
    vri_factor factor;
    VRI_TRY(vri_frame_factor(ctx, frame, frame->formula.variables, &factor));

    int32_t *places = VRI_SCRATCH(ctx, int32_t, factor.levels.count);
    VRI_ALLOCATED(places);
    for (size_t k = 0; k < factor.levels.count; k++)
        places[k] = (int32_t)find_level(&fit->classes, factor.levels.names[k]);

    const int32_t no_class = (int32_t)fit->classes.count;
    for (size_t i = 0; i < frame->n; i++)
        factor.codes[i] = factor.codes[i] < 0 ? no_class : places[factor.codes[i]];

    *classes = factor.codes;
    return VR_OK;
}
