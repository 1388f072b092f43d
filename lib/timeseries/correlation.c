/* The procedure `acf`: autocorrelations, partial autocorrelations and cross-correlations. Box and
 * Jenkins (1976), "Time Series Analysis". */
#include <string.h>

#include "timeseries/results.h"
#include "timeseries/series.h"

enum { MOST_PARTIAL_LAGS = 5000 };

/* Durbin (1960). With the autocorrelations r, and the autoregression a of order k - 1 that leaves
 * a share v of the variance, the partial at lag k is (r[k] - sum a[j] r[k - j]) / v.
 * `a` has room for the autoregression of order `lags`. */
static void find_partials(const double *r, size_t lags, double *a, double *partials)
{
    double variance = 1;

    for (size_t k = 1; k <= lags; k++) {
        double unexplained = r[k];
        for (size_t j = 1; j < k; j++)
            unexplained -= a[j] * r[k - j];

        const double partial = unexplained / variance;
        if (!(fabs(partial) <= 1))
            return; /* gaps can leave correlations that no series could have */
        partials[k] = partial;

        a[k] = partial;
        for (size_t j = 1; 2 * j <= k; j++) {
            const double near = a[j];
            const double far = a[k - j];

            a[j] = near - partial * far;
            a[k - j] = far - partial * near;
        }
        variance *= 1 - partial * partial;
    }
}

/* From lag 0. */
typedef struct by_lag {
    double *r; /* NaN where there are no pairs of values */
    double *pairs;
} by_lag;

typedef struct correlations {
    vri_extent extent;
    size_t lags;
    by_lag forward;   /* of x[t + k] with y[t] */
    by_lag backward;  /* of x[t - k] with y[t] */
    double *partials; /* from lag 0; NULL for two series */
} correlations;

/* Cuts both series down to the stretch that they share. */
static vr_status overlap(vr_context *ctx, vri_series *x, vri_series *y)
{
    const vri_clock *clock = &x->extent.clock;
    const double lead = round((y->extent.clock.origin - clock->origin) / clock->spacing);
    vri_series *early = lead > 0 ? x : y;
    vri_series *late = lead > 0 ? y : x;

    const size_t skipped = (size_t)fabs(lead);
    if (skipped + 2 > early->n)
        return vri_fail(ctx, VR_ERROR_DATA, "'%.120s' and '%.120s' overlap too little in time",
                        x->name, y->name);

    const size_t n = vri_min_size(early->n - skipped, late->n);
    early->values += skipped;
    early->n = n;
    late->n = n;

    vri_extent shared = {.clock = late->extent.clock, .n = n};
    for (size_t t = 0; t < n; t++)
        if (isnan(x->values[t]) || isnan(y->values[t]))
            shared.gaps++;

    x->extent = shared;
    y->extent = shared;
    return VR_OK;
}

/* A series with a mean of 0 and a mean square of 1, which is 0 in its gaps. */
typedef struct scores {
    double *values;
    double *present; /* 1 or 0 at each step; NULL if no series has a gap */
} scores;

/* The scores take the place of the series' values. */
static vr_status standardise(vr_context *ctx, const vri_series *x, scores *out)
{
    *out = (scores){.values = x->values};
    double count = (double)x->n;

    if (x->extent.gaps) {
        out->present = VRI_SCRATCH(ctx, double, x->n);
        VRI_ALLOCATED(out->present);

        for (size_t t = 0; t < x->n; t++) {
            if (isnan(x->values[t]))
                count--;
            else
                out->present[t] = 1;
        }
    }

    const double sd = sqrt(vri_centre_series(x->values, x->n, false, x->values) / count);
    if (!(sd > 0))
        return vri_fail(ctx, VR_ERROR_DATA, "'%.120s' is constant in the steps used", x->name);

    for (size_t t = 0; t < x->n; t++)
        x->values[t] /= sd;
    return VR_OK;
}

/* r[k] = sum x[t + k] y[t] / (pairs + k). Without gaps that divisor is n at every lag. */
static vr_status correlate_lags(vr_context *ctx, scores x, scores y, size_t n, size_t lags,
                                by_lag *out)
{
    out->r = VRI_SCRATCH(ctx, double, lags + 1);
    out->pairs = VRI_SCRATCH(ctx, double, lags + 1);
    VRI_ALLOCATED(out->r && out->pairs);

    VRI_TRY(vri_lagged_products(ctx, x.values, y.values, n, lags, out->r));
    if (x.present)
        VRI_TRY(vri_lagged_products(ctx, x.present, y.present, n, lags, out->pairs));

    for (size_t k = 0; k <= lags; k++) {
        const double pairs = x.present ? round(out->pairs[k]) : (double)(n - k);
        const double r = out->r[k] / (pairs + (double)k);

        out->pairs[k] = pairs;
        out->r[k] = pairs > 0 ? fmax(-1, fmin(1, r)) : NAN;
    }
    return VR_OK;
}

/* Partials that are not wanted, or are past the limit, are NaN. */
static vr_status add_partials(vr_context *ctx, bool are_wanted, correlations *c)
{
    double *autoregression = VRI_SCRATCH(ctx, double, c->lags + 1);
    c->partials = VRI_SCRATCH(ctx, double, c->lags + 1);
    VRI_ALLOCATED(autoregression && c->partials);

    for (size_t k = 0; k <= c->lags; k++)
        c->partials[k] = NAN;

    if (are_wanted)
        find_partials(c->forward.r, vri_min_size(c->lags, MOST_PARTIAL_LAGS), autoregression,
                      c->partials);
    return VR_OK;
}

/* `lags` is 0 for the default. */
static vr_status correlate(vr_context *ctx, const vri_frame *frame, size_t lags, bool with_partials,
                           correlations *out)
{
    const bool is_pair = frame->shape == VRI_PAIR;
    const size_t count = is_pair ? 2 : 1;

    vri_series series[2];
    for (size_t v = 0; v < count; v++) {
        VRI_TRY(vri_series_read(ctx, frame, v, &series[v]));
        VRI_TRY(vri_series_varies(ctx, &series[v], 3, "a correlation"));
    }
    if (is_pair)
        VRI_TRY(overlap(ctx, &series[0], &series[1]));

    scores z[2];
    for (size_t v = 0; v < count; v++)
        VRI_TRY(standardise(ctx, &series[v], &z[v]));

    const size_t n = series[0].n;
    if (lags >= n)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "the series is too short for %zu lags: it has %zu steps", lags, n);
    if (!lags)
        lags = vri_min_size((size_t)(10 * log10((double)n)), n - 1);

    *out = (correlations){.extent = series[0].extent, .lags = lags};
    VRI_TRY(correlate_lags(ctx, z[0], z[count - 1], n, lags, &out->forward));
    if (is_pair)
        return correlate_lags(ctx, z[1], z[0], n, lags, &out->backward);

    out->backward = out->forward;
    return add_partials(ctx, with_partials, out);
}

typedef struct lag_row {
    double acf;
    double ccf;
    double pacf;
    double band;
    double statistic;
    double df;
    double p_value;
} lag_row;

#define COLUMN(field, heading, kind) VRI_COLUMN(lag_row, field, heading, kind)
static const vri_table auto_table =
    VRI_TABLE("acf", "Autocorrelations, by lag", COLUMN(acf, "ACF", VRI_FRACTION),
              COLUMN(pacf, "PACF", VRI_FRACTION), COLUMN(band, "Band", VRI_FRACTION),
              COLUMN(statistic, "Ljung-Box Q", VRI_STATISTIC), COLUMN(df, "df", VRI_COUNT),
              COLUMN(p_value, "p", VRI_PROBABILITY));
static const vri_table cross_table =
    VRI_TABLE("ccf", "Cross-correlations, by lag", COLUMN(ccf, "Correlation", VRI_FRACTION),
              COLUMN(band, "Band", VRI_FRACTION));

typedef struct lagged {
    double r;
    double pairs;
    double divisor; /* pairs + lag, which stands for n */
} lagged;

/* Places count from the most negative lag. */
static lagged at_place(const correlations *c, size_t place)
{
    const bool is_negative = place < c->lags;
    const by_lag *side = is_negative ? &c->backward : &c->forward;
    const size_t k = is_negative ? c->lags - place : place - c->lags;

    return (lagged){
        .r = side->r[k], .pairs = side->pairs[k], .divisor = side->pairs[k] + (double)k};
}

/* Bartlett (1946): a correlation of white noise has a variance of about 1 / n. */
static double white_noise_band(lagged at, double z)
{
    return at.pairs > 0 ? z / sqrt(at.divisor) : NAN;
}

static void report_cross_correlations(const correlations *c, double z, vr_report *report)
{
    for (size_t place = 0; place <= 2 * c->lags; place++) {
        const lagged at = at_place(c, place);
        const lag_row row = {.ccf = at.r, .band = white_noise_band(at, z)};
        const double lag = (double)place - (double)c->lags;

        vri_report_add_row(report, &cross_table, vri_number_exact(lag).text, &row);
    }
}

/* Each row has Ljung and Box's (1978) test of the lags so far: Q = sum n (n + 2) r^2 / pairs. */
static void report_autocorrelations(const correlations *c, double z, vr_report *report)
{
    double q = 0;
    double df = 0;

    for (size_t k = 1; k <= c->lags; k++) {
        const lagged at = at_place(c, c->lags + k);
        if (at.pairs > 0) {
            q += at.divisor * (at.divisor + 2) * at.r * at.r / at.pairs;
            df++;
        }

        const lag_row row = {
            .acf = at.r,
            .pacf = c->partials[k],
            .band = white_noise_band(at, z),
            .statistic = q,
            .df = df,
            .p_value = df > 0 ? vri_chisq_tails(q, df).upper : NAN,
        };
        vri_report_add_row(report, &auto_table, vri_number_exact((double)k).text, &row);
    }

    if (c->lags > MOST_PARTIAL_LAGS)
        vri_report_note(report, "partials", "Partial autocorrelations stop at lag %d.",
                        MOST_PARTIAL_LAGS);
}

/* One series shows the lags from 1, and two show all. */
static size_t first_place_shown(const correlations *c)
{
    return c->partials ? c->lags + 1 : 0;
}

static void copy_correlations(const correlations *c, double *out)
{
    const size_t first = first_place_shown(c);

    for (size_t place = first; place <= 2 * c->lags; place++)
        out[place - first] = at_place(c, place).r;
}

static vr_status keep_results(vr_context *ctx, const correlations *c, double z, vr_report *report)
{
    vri_correlogram *results = VRI_NEW(ctx, &report->pool, vri_correlogram, 1);
    VRI_ALLOCATED(results);

    const size_t first = first_place_shown(c);
    results->first_lag = (double)first - (double)c->lags;
    results->count = 2 * c->lags + 1 - first;
    results->band = white_noise_band(at_place(c, first), z);

    results->correlations = VRI_NEW(ctx, &report->pool, double, results->count);
    VRI_ALLOCATED(results->correlations);
    copy_correlations(c, results->correlations);

    if (c->partials) {
        results->partials = VRI_COPY(ctx, &report->pool, c->partials + 1, c->lags);
        VRI_ALLOCATED(results->partials);
    }

    report->results = results;
    return VR_OK;
}

static vr_status run(vr_context *ctx, const vri_frame *frame, const void *options,
                     vr_report *report)
{
    const vr_acf_options *opt = options;
    const double z = vri_t_critical(INFINITY, opt->conf_level, VR_TWO_SIDED);

    correlations c;
    VRI_TRY(correlate(ctx, frame, (size_t)opt->lags, true, &c));

    vri_report_extent(report, &c.extent);
    vri_report_note(report, "band",
                    "For white noise, %.10g%% of correlations lie within the band about zero.",
                    100 * opt->conf_level);

    if (c.partials) {
        report_autocorrelations(&c, z, report);
    } else {
        vri_report_lead(report, "lag", "Lag k pairs %s at step t + k with %s at step t",
                        frame->formula.variables[0].name, frame->formula.variables[1].name);
        report_cross_correlations(&c, z, report);
    }
    return keep_results(ctx, &c, z, report);
}

static const vri_options option_rows = VRI_OPTION_ROWS(
    vr_acf_options,
    VRI_INTEGER(vr_acf_options, lags, 0, VRI_AT_LEAST(1), "the last lag; by default 10 log10(n)"),
    VRI_CONF_LEVEL(vr_acf_options), VRI_TIME_ROW(vr_acf_options), VRI_FILTER(vr_acf_options));

const vri_procedure vri_acf_procedure = {
    .name = "acf",
    .title = "Serial correlation",
    .summary = "autocorrelation and cross-correlation",
    .usage = "'x' or 'x + y'",
    .options = &option_rows,
    .shapes = VRI_ONE | VRI_PAIR,
    .keeps_missing = true,
    .run = run,
};

vr_status vr_acf(vr_context *ctx, const vr_dataset *data, const char *formula,
                 const vr_acf_options *options, vr_report **report)
{
    return vri_analyse(ctx, &vri_acf_procedure, data, formula, options, report);
}

static vr_status correlate_arrays(vr_context *ctx, const double *x, const double *y, size_t n,
                                  size_t lags, double *result, double *pacf)
{
    VRI_REQUIRE(ctx, result);
    if (!lags)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "'lags' must be at least 1");

    const void *options = NULL;
    vri_frame frame;
    correlations c;
    VRI_TRY(vri_series_frame(ctx, &vri_acf_procedure, x, y, n, &options, &frame));
    VRI_TRY(correlate(ctx, &frame, lags, pacf != NULL, &c));

    copy_correlations(&c, result);

    if (pacf)
        memcpy(pacf, c.partials + 1, lags * sizeof *pacf);
    return VR_OK;
}

vr_status vr_acf_array(vr_context *ctx, const double *x, size_t n, size_t lags, double *acf,
                       double *pacf)
{
    VRI_RETURN_SCOPED(ctx, correlate_arrays(ctx, x, NULL, n, lags, acf, pacf));
}

vr_status vr_ccf_array(vr_context *ctx, const double *x, const double *y, size_t n, size_t lags,
                       double *ccf)
{
    VRI_RETURN_SCOPED(ctx, y ? correlate_arrays(ctx, x, y, n, lags, ccf, NULL)
                             : vri_fail(ctx, VR_ERROR_ARGUMENT, "the argument 'y' is NULL"));
}
