/* Durbin and Watson (1950, 1971), "Testing for serial correlation in least squares regression".
 *
 * For residuals e the statistic is d = e'Ae / e'e, where A = D'D and D takes first differences. Its
 * distribution depends on the design through M = I - Q Q', where Q is the orthonormal basis. */
#include "regression/linear/durbin_watson.h"

#include "kernel/linalg/matrix.h"
#include "probability/quadratic_form.h"
#include "regression/linear/cursor.h"

_Static_assert((int)VRI_DURBIN_WATSON_EXACT_BELOW <= (int)VRI_BLOCK,
               "the exact test takes its rows from one block");

/* Element (i, j) of M. */
static double residual_projection(const vri_lm_cursor *cursor, size_t i, size_t j)
{
    double hat = 0;
    for (size_t k = 0; k < cursor->lm->fit.p; k++)
        hat += vri_lm_q(cursor, i, k) * vri_lm_q(cursor, j, k);

    const double identity = i == j;
    return identity - hat * sqrt(vri_lm_weight(cursor, i) * vri_lm_weight(cursor, j));
}

/* The chance of a statistic below d is the chance that sum (v - d) z^2 is negative, where v runs
 * through the non-zero eigenvalues of M A M and each z is standard normal. */
static vr_status find_exact_p(vr_context *ctx, const vri_lm_cursor *cursor, double d,
                              double *p_value)
{
    const size_t n = cursor->at.block.rows;
    const size_t df = n - cursor->lm->fit.rank;

    vri_matrix dm;
    VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, n - 1, n, &dm));
    for (size_t j = 0; j < n; j++) {
        double previous = residual_projection(cursor, 0, j);

        for (size_t i = 1; i < n; i++) {
            const double element = residual_projection(cursor, i, j);
            VRI_AT(dm, i - 1, j) = element - previous;
            previous = element;
        }
    }

    vri_matrix mam;
    double *eigenvalues;
    VRI_TRY(vri_multiply(ctx, dm, VRI_TRANSPOSED, dm, VRI_AS_IS, &mam));
    VRI_TRY(vri_eigen(ctx, mam, &eigenvalues, NULL));

    for (size_t i = 0; i < df; i++)
        eigenvalues[i] -= d;
    *p_value = df > 1 ? vri_quadratic_form_negative(eigenvalues, df) : NAN;
    return VR_OK;
}

/* Sums over the rows so far, from which the traces of M A and its square follow. */
typedef struct trace_sums {
    size_t p;
    double *last_row;        /* of Q */
    double *last_difference; /* between that and the row before */
    double *qaq;             /* the upper triangle of Q'AQ */
    double qaaq;             /* the trace of Q'AAQ, but for the last row's part */
} trace_sums;

static void add_to_traces(trace_sums *sums, const vri_lm_cursor *cursor, size_t i)
{
    const double root_weight = sqrt(vri_lm_weight(cursor, i));
    const bool is_first = cursor->at.first + i == 0;

    for (size_t j = 0; j < sums->p; j++) {
        const double value = root_weight * vri_lm_q(cursor, i, j);
        const double difference = is_first ? 0 : value - sums->last_row[j];
        const double second_difference = difference - sums->last_difference[j];

        sums->qaaq += second_difference * second_difference;
        sums->last_row[j] = value;
        sums->last_difference[j] = difference;

        double *column = sums->qaq + vri_upper(0, j);
        for (size_t k = 0; k <= j; k++)
            column[k] += sums->last_difference[k] * difference;
    }
}

/* The normal approximation, with the exact mean and variance of d. They follow from
 *     tr(MA)   = 2 (n - 1) - tr(Q'AQ),
 *     tr(MAMA) = 2 (3n - 4) - 2 tr(Q'AAQ) + tr(Q'AQ Q'AQ). */
static double approximate_p(const trace_sums *sums, double n, double df, double d)
{
    if (df <= 1)
        return NAN;

    double trace = 2 * (n - 1);
    double trace_of_square = 2 * (3 * n - 4) - 2 * sums->qaaq;
    for (size_t j = 0; j < sums->p; j++) {
        trace -= sums->qaq[vri_upper(j, j)];
        trace_of_square -= 2 * sums->last_difference[j] * sums->last_difference[j];

        for (size_t i = 0; i < sums->p; i++)
            trace_of_square += sums->qaq[vri_upper(i, j)] * sums->qaq[vri_upper(i, j)];
    }

    const double mean = trace / df;
    const double variance = 2 * (trace_of_square - trace * mean) / (df * (df + 2));
    return vri_normal_tails((d - mean) / sqrt(variance)).lower;
}

vr_status vri_lm_durbin_watson(vr_context *ctx, const vr_lm *lm, const vri_frame *frame,
                               vri_test *out)
{
    const size_t p = lm->fit.p;
    trace_sums sums = {
        .p = p,
        .last_row = VRI_SCRATCH(ctx, double, p),
        .last_difference = VRI_SCRATCH(ctx, double, p),
        .qaq = VRI_SCRATCH(ctx, double, vri_triangle_size(p)),
    };
    VRI_ALLOCATED(sums.last_row && sums.last_difference && sums.qaq);

    vri_lm_cursor cursor;
    VRI_TRY(vri_lm_cursor_open(ctx, lm, frame, &cursor));

    double previous = 0;
    double squared_differences = 0;
    while (vri_lm_cursor_next(&cursor)) {
        for (size_t i = 0; i < cursor.at.block.rows; i++) {
            const double residual = sqrt(vri_lm_weight(&cursor, i)) * cursor.residual[i];
            if (cursor.at.first + i > 0)
                squared_differences += (residual - previous) * (residual - previous);

            previous = residual;
            add_to_traces(&sums, &cursor, i);
        }
    }
    VRI_TRY(cursor.at.status);

    const double d = squared_differences / lm->fit.rss;
    *out = (vri_test){.statistic = d, .df = NAN, .df2 = NAN, .critical = NAN};

    if (frame->n < VRI_DURBIN_WATSON_EXACT_BELOW) {
        cursor.at.first = 0; /* the cursor still holds its only block */
        return find_exact_p(ctx, &cursor, d, &out->p_value);
    }

    out->p_value = approximate_p(&sums, lm->summary.n, lm->summary.df_residual, d);
    return VR_OK;
}
