/* Given the common normal factor and the estimated SD, the statistics are independent. Both
 * integrands are smooth and vanish fast, so the trapezoidal rule converges geometrically. */
#include "probability/dunnett.h"

#include "kernel/optimise/search.h"
#include "probability/distributions.h"

/* P(max |Z| > c), when the SD is known. */
static double normal_upper(const vri_dunnett *d, double c)
{
    if (c > 39)
        return 0;
    double narrowest = 1, sum = 0;
    for (size_t i = 0; i < d->count; i++)
        narrowest = fmin(narrowest, sqrt(1 - d->loadings[i] * d->loadings[i]));
    const double step = fmax(narrowest, 0.01) / (1.5 + log((double)d->count) / 3);
    for (int k = 0; k * step < c + 7; k++) {
        const double z = k * step;
        double any = 0, one = 0;
        for (size_t i = 0; i < d->count; i++) {
            const double loading = d->loadings[i];
            if (!i || loading != d->loadings[i - 1]) {
                const double scale = sqrt(2 * (1 - loading * loading));
                one = (erfc((c - loading * z) / scale) + erfc((c + loading * z) / scale)) / 2;
            }
            any += (1 - any) * one;
        }
        sum += (k ? 2 : 1) * exp(-z * z / 2) * any;
    }
    return sum * step / sqrt(2 * M_PI);
}

/* Integrates over x = log(s / sigma), outwards from about the peak. The density lacks its
 * constant, which t = 0 gives. */
static double integrate_over_sd(const vri_dunnett *d, double t)
{
    const double step = fmin(0.4 / sqrt(d->df), 0.08), peak = -log(hypot(1, t / sqrt(d->df)));
    double sum = 0;
    for (int direction = -1; direction <= 1; direction += 2)
        for (int k = direction > 0; k < 2000; k++) {
            const double x = peak + direction * k * step;
            const double term =
                exp(d->df * (x - expm1(2 * x) / 2)) * (t > 0 ? normal_upper(d, t * exp(x)) : 1);
            sum += term;
            if (term <= 1e-13 * sum)
                break;
        }
    return sum;
}

double vri_dunnett_upper(const vri_dunnett *distribution, double t)
{
    if (isnan(t) || !distribution->count || !(distribution->df > 0))
        return NAN;
    if (isinf(t))
        return t < 0;
    return fmin(integrate_over_sd(distribution, t) / integrate_over_sd(distribution, 0), 1);
}

typedef struct target {
    const vri_dunnett *distribution;
    double p;
} target;

static double excess(double t, void *user)
{
    const target *wanted = user;
    return log(vri_dunnett_upper(wanted->distribution, t) / wanted->p);
}

double vri_dunnett_critical(const vri_dunnett *distribution, double p)
{
    const double df = distribution->df, count = (double)distribution->count;
    const double single = vri_t_quantile(p / 2, df, VRI_UPPER);
    const double bonferroni = vri_t_quantile(p / (2 * count), df, VRI_UPPER);
    return vri_find_root(excess, &(target){distribution, p}, 0.99 * single, 1.01 * bonferroni);
}
