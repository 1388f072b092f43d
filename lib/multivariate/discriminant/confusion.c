/* Counting the rows of each class by the class that they are given: by the fit, and by a fit that
 * leaves the row out. That needs no refit, but only the rank-one update of Lachenbruch and Mickey
 * (1968), "Estimation of error rates in discriminant analysis". */
#include "multivariate/discriminant/classifier.h"

/* If less of the determinant remains, the fit without the row is singular. */
#define LEAST_REMAINING 1e-10

/* Turns the log posteriors into those of a fit without this row, whose class is `own`. False if
 * that fit would be singular.
 *
 * Let the class have n rows, S have df degrees of freedom, and c = n / (n - 1). Leaving the row out
 * multiplies the determinant of the sums of products by h = 1 - c D_own / df, and the squared
 * distances D become
 *
 *     (df - 1) / df * c^2 D_own / h                  for its own class,
 *     (df - 1) / df * (D_k + c P_k^2 / (df h))       for another, if S is pooled,
 *
 * where P_k = (x - mean_own)' S^-1 (x - mean_k). */
static bool leave_row_out(vri_classifier *classifier, size_t own)
{
    const vr_discriminant *fit = classifier->fit;
    const double n = fit->scatter.groups[own].n;
    const double df = fit->separate ? n - 1 : fit->scatter.within.df;
    const double c = n / (n - 1);
    const double own_distance = classifier->distances[own];

    const double remaining = 1 - c * own_distance / df;
    if (!(remaining > LEAST_REMAINING))
        return false;

    const double df_ratio = (df - 1) / df;
    double own_deviance = df_ratio * c * c * own_distance / remaining;
    if (fit->separate) {
        const double p = (double)fit->raw.rows;
        own_deviance += fit->separate[own].log_det + log(remaining) - p * log(df_ratio);
    } else {
        for (size_t k = 0; k < fit->classes.count; k++) {
            const double distance = classifier->distances[k];
            const double product = (own_distance + distance - VRI_AT(fit->separations, own, k)) / 2;
            const double deviance =
                df_ratio * (distance + c * product * product / (df * remaining));
            classifier->log_posteriors[k] = classifier->log_priors[k] - deviance / 2;
        }
    }

    classifier->log_posteriors[own] = classifier->log_priors[own] - own_deviance / 2;
    return true;
}

static void count_row(const vri_classifier *classifier, size_t actual, vri_matrix confusion)
{
    const size_t predicted = vri_best_class(classifier->log_posteriors, confusion.columns);
    VRI_AT(confusion, actual, predicted) += classifier->reader.weight;
}

vr_status vri_discriminant_count_hits(vr_context *ctx, vr_discriminant *fit, const vri_frame *frame)
{
    const size_t count = fit->classes.count;
    VRI_TRY(vri_matrix_new(ctx, &fit->model.pool, count + 1, count, &fit->confusion));
    VRI_TRY(vri_matrix_new(ctx, &fit->model.pool, count, count, &fit->cross_validated));

    int32_t *classes;
    vri_classifier classifier;
    VRI_TRY(vri_actual_classes(ctx, fit, frame, &classes));
    VRI_TRY(vri_classifier_open(ctx, fit, frame, false, &classifier));

    while (vri_classifier_next(&classifier)) {
        const size_t actual = (size_t)classes[classifier.reader.row];
        count_row(&classifier, actual, fit->confusion);

        const bool was_fitted = actual < count;
        if (was_fitted && leave_row_out(&classifier, actual))
            count_row(&classifier, actual, fit->cross_validated);

        VRI_TRY(vri_row_reader_progress(ctx, &classifier.reader, "classifying rows"));
    }
    return VR_OK;
}
