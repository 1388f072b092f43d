/* Mauchly's (1940) test of sphericity, and the corrections of Greenhouse and Geisser (1959) and of
 * Huynh and Feldt (1976), the latter as Lecoutre (1991) corrected it.
 *
 * There are p contrasts and n error df. The r are the eigenvalues of the error's sums of products,
 * each divided by their mean. Then
 *
 *     W  = product of r
 *     GG = p / sum of r^2
 *     HF = ((n + 1) p GG - 2) / (p (n - p GG)) */
#include "regression/anova/sphericity.h"

/* An eigenvalue that is a smaller share than this of the mean is 0, but for rounding. */
static const double negligible_root = 1e-13;

typedef struct corrected_row {
    double statistic;
    double gg_df;
    double gg_df2;
    double gg_p_value;
    double hf_df;
    double hf_df2;
    double hf_p_value;
} corrected_row;

/* clang-format off */
static const vri_table sphericity_table = VRI_TABLE(
    "sphericity", "Sphericity",
    VRI_COLUMN(vri_sphericity, mauchly_w, "Mauchly's W", VRI_FRACTION),
    VRI_COLUMN(vri_sphericity, statistic, "χ²", VRI_STATISTIC),
    VRI_COLUMN(vri_sphericity, df, "df", VRI_COUNT),
    VRI_COLUMN(vri_sphericity, p_value, "p", VRI_PROBABILITY),
    VRI_COLUMN(vri_sphericity, greenhouse_geisser, "GG ε", VRI_FRACTION),
    VRI_COLUMN(vri_sphericity, huynh_feldt, "HF ε", VRI_FRACTION));

static const vri_table corrected_table = VRI_TABLE(
    "corrected", "Tests corrected by Greenhouse-Geisser (GG) and Huynh-Feldt (HF)",
    VRI_COLUMN(corrected_row, statistic, "F", VRI_STATISTIC),
    VRI_COLUMN(corrected_row, gg_df, "GG df", VRI_STATISTIC),
    VRI_COLUMN(corrected_row, gg_df2, "GG df2", VRI_STATISTIC),
    VRI_COLUMN(corrected_row, gg_p_value, "GG p", VRI_PROBABILITY),
    VRI_COLUMN(corrected_row, hf_df, "HF df", VRI_STATISTIC),
    VRI_COLUMN(corrected_row, hf_df2, "HF df2", VRI_STATISTIC),
    VRI_COLUMN(corrected_row, hf_p_value, "HF p", VRI_PROBABILITY));
/* clang-format on */

/* Box's (1949) expansion. The statistic is -m log W, with m just under n. Its tail is that of
 * chi-square, moved a small share of the way to the tail on 4 more df. */
static void set_mauchly_test(double log_w, double p, double n, vri_sphericity *out)
{
    const double m = n - (2 * p * p + p + 2) / (6 * p);
    const double statistic = fabs(m * log_w);
    const double df = p * (p + 1) / 2 - 1;

    const double cubic = 2 * p * p * p + 6 * p * p + 3 * p + 2;
    const double share = (p + 2) * (p - 1) * (p - 2) * cubic / (288 * p * p * m * m);

    const double tail = vri_chisq_tails(statistic, df).upper;
    const double wider_tail = vri_chisq_tails(statistic, df + 4).upper;
    const double p_value = tail + share * (wider_tail - tail);

    out->mauchly_w = exp(log_w);
    out->statistic = statistic;
    out->df = df;
    out->p_value = p_value > 1 ? 1 : p_value; /* unlike fmin(), this keeps a NaN */
}

static double huynh_feldt_epsilon(double greenhouse_geisser, double p, double n)
{
    /* With one error df the formula is 0 / 0. */
    if (n <= 1)
        return greenhouse_geisser;
    return ((n + 1) * p * greenhouse_geisser - 2) / (p * fmax(n - p * greenhouse_geisser, 0));
}

vr_status vri_test_sphericity(vr_context *ctx, const vri_hypothesis *error, double trace,
                              vri_sphericity *out)
{
    const double p = (double)error->sums.rows;
    const double n = error->df;

    double *roots;
    VRI_TRY(vri_eigen(ctx, error->sums, &roots, NULL));

    double sum_of_squares = 0;
    double log_w = 0;
    for (size_t j = 0; j < error->sums.rows; j++) {
        const double r = p * roots[j] / trace;
        sum_of_squares += r * r;
        log_w += r > negligible_root ? log(r) : -INFINITY;
    }

    /* With fewer error df than contrasts, W is 0 whatever the data. It passes 1 only by rounding.
     */
    set_mauchly_test(n < p ? NAN : fmin(log_w, 0), p, n, out);

    out->greenhouse_geisser = p / sum_of_squares;
    out->huynh_feldt = huynh_feldt_epsilon(out->greenhouse_geisser, p, n);
    return VR_OK;
}

void vri_report_sphericity(vr_report *report, const char *stratum, const vri_sphericity *sphericity)
{
    vri_report_add_row(report, &sphericity_table, stratum, sphericity);

    if (isnan(sphericity->mauchly_w))
        vri_report_note(report, "few-subjects",
                        "There are too few subjects for Mauchly's test of %s.", stratum);
}

void vri_report_corrected_test(vr_report *report, const char *effect, vri_test f,
                               const vri_sphericity *sphericity)
{
    const double gg = sphericity->greenhouse_geisser;
    const double hf = fmin(sphericity->huynh_feldt, 1);

    const corrected_row row = {
        .statistic = f.statistic,
        .gg_df = gg * f.df,
        .gg_df2 = gg * f.df2,
        .gg_p_value = vri_f_tails(f.statistic, gg * f.df, gg * f.df2).upper,
        .hf_df = hf * f.df,
        .hf_df2 = hf * f.df2,
        .hf_p_value = vri_f_tails(f.statistic, hf * f.df, hf * f.df2).upper,
    };
    vri_report_add_row(report, &corrected_table, effect, &row);
}
