/* Auto- and cross-correlation: Box and Jenkins (1976), "Time Series Analysis". */
#include <string.h>

#include "timeseries/series.h"

enum { MOST_PARTIAL_LAGS = 5000 };

/* Durbin (1960). r[0] is 1. `a` has room for the autoregression of order `lags`. */
static void find_partials(const double *r, size_t lags, double *a, double *partials)
{
    double variance = 1;
    for (size_t k = 1; k <= lags; k++) {
        double unexplained = r[k];
        for (size_t j = 1; j < k; j++)
            unexplained -= a[j] * r[k - j];
        const double partial = a[k] = unexplained / variance;
        if (!(fabs(partial) <= 1))
            return; /* gaps can leave correlations that no series could have */
        partials[k] = partial;
        for (size_t j = 1; 2 * j <= k; j++) {
            const double near = a[j], far = a[k - j];
            a[j] = near - partial * far, a[k - j] = far - partial * near;
        }
        variance *= 1 - partial * partial;
    }
}

/* From lag 0. A correlation with no pairs of values is NaN. */
typedef struct by_lag {
    double *r, *pairs;
} by_lag;

typedef struct correlations {
    vri_extent extent;
    size_t lags;
    by_lag forward, backward;
    double *partials;
} correlations;

/* The stretch that both series cover. */
static vr_status overlap(vr_context *ctx, vri_series *x, vri_series *y)
{
    const vri_clock *clock = &x->extent.clock;
    const double lead = round((y->extent.clock.origin - clock->origin) / clock->spacing);
    vri_series *early = lead > 0 ? x : y, *late = lead > 0 ? y : x;
    const size_t skipped = (size_t)fabs(lead);
    if (skipped + 2 > early->n)
        return vri_fail(ctx, VR_ERROR_DATA, "'%.120s' and '%.120s' overlap too little in time",
                        x->name, y->name);
    early->values += skipped;
    late->n = late->extent.n = early->n = vri_min_size(early->n - skipped, late->n);
    late->extent.gaps = 0;
    for (size_t t = 0; t < late->n; t++)
        late->extent.gaps += isnan(x->values[t]) || isnan(y->values[t]);
    early->extent = late->extent;
    return VR_OK;
}

/* A series with a mean of 0 and a mean square of 1, which is 0 in its gaps. */
typedef struct scores {
    double *values;
    double *present; /* 1 or 0 at each step; NULL if no series has a gap */
} scores;

static vr_status standardise(vr_context *ctx, const vri_series *x, scores *out)
{
    double count = (double)x->n;
    *out = (scores){x->values, NULL};
    if (x->extent.gaps) {
        out->present = VRI_SCRATCH(ctx, double, x->n);
        VRI_ALLOCATED(out->present);
        for (size_t t = 0; t < x->n; t++)
            count -= 1 - (out->present[t] = !isnan(x->values[t]));
    }
    const double norm = sqrt(vri_centre_series(x->values, x->n, false, x->values) / count);
    if (!(norm > 0))
        return vri_fail(ctx, VR_ERROR_DATA, "'%.120s' is constant in the steps used", x->name);
    for (size_t t = 0; t < x->n; t++)
        x->values[t] /= norm;
    return VR_OK;
}

/* Without gaps the divisor, pairs + lag, is n at every lag. */
static vr_status correlate_lags(vr_context *ctx, scores x, scores y, size_t n, size_t lags,
                                by_lag *out)
{
    *out = (by_lag){VRI_SCRATCH(ctx, double, lags + 1), VRI_SCRATCH(ctx, double, lags + 1)};
    VRI_ALLOCATED(out->r && out->pairs);
    VRI_TRY(vri_lagged_products(ctx, x.values, y.values, n, lags, out->r));
    if (x.present)
        VRI_TRY(vri_lagged_products(ctx, x.present, y.present, n, lags, out->pairs));
    for (size_t k = 0; k <= lags; k++) {
        const double pairs = out->pairs[k] = x.present ? round(out->pairs[k]) : (double)(n - k);
        out->r[k] = pairs > 0 ? fmax(-1, fmin(1, out->r[k] / (pairs + (double)k))) : NAN;
    }
    return VR_OK;
}

static vr_status correlate(vr_context *ctx, const vri_frame *frame, size_t lags, bool with_partials,
                           correlations *out)
{
    const size_t count = frame->shape == VRI_PAIR ? 2 : 1;
    vri_series s[2];
    scores z[2];
    for (size_t v = 0; v < count; v++) {
        VRI_TRY(vri_series_read(ctx, frame, v, &s[v]));
        VRI_TRY(vri_series_varies(ctx, &s[v], 3, "a correlation"));
    }
    if (count == 2)
        VRI_TRY(overlap(ctx, &s[0], &s[1]));
    for (size_t v = 0; v < count; v++)
        VRI_TRY(standardise(ctx, &s[v], &z[v]));
    const size_t n = s[0].n;
    if (lags >= n)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "the series is too short for %zu lags: it has %zu steps", lags, n);
    lags = lags ? lags : vri_min_size((size_t)(10 * log10((double)n)), n - 1);

    *out = (correlations){.extent = s[0].extent, .lags = lags};
    VRI_TRY(correlate_lags(ctx, z[0], z[count - 1], n, lags, &out->forward));
    if (count == 2)
        return correlate_lags(ctx, z[1], z[0], n, lags, &out->backward);
    out->backward = out->forward;
    double *room = out->partials = VRI_SCRATCH(ctx, double, 2 * (lags + 1));
    VRI_ALLOCATED(room);
    for (size_t k = 0; k <= lags; k++)
        out->partials[k] = NAN;
    if (with_partials)
        find_partials(out->forward.r, vri_min_size(lags, MOST_PARTIAL_LAGS), room + lags + 1,
                      out->partials);
    return VR_OK;
}

typedef struct lag_row {
    double acf, ccf, pacf, band, statistic, df, p_value;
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
    double r, pairs, divisor;
} lagged;

/* Places count from the most negative lag. */
static lagged at_place(const correlations *c, size_t place)
{
    const by_lag *side = place < c->lags ? &c->backward : &c->forward;
    const size_t k = place < c->lags ? c->lags - place : place - c->lags;
    return (lagged){side->r[k], side->pairs[k], side->pairs[k] + (double)k};
}

static vr_status run(vr_context *ctx, const vri_frame *frame, const void *options,
                     vr_report *report)
{
    const vr_acf_options *opt = options;
    correlations c;
    VRI_TRY(correlate(ctx, frame, (size_t)opt->lags, true, &c));
    const double z = vri_t_critical(INFINITY, opt->conf_level, VR_TWO_SIDED);
    lag_row row = {0};
    vri_report_extent(report, &c.extent);
    vri_report_note(report, "band",
                    "For white noise, %.10g%% of correlations lie within the band about zero.",
                    100 * opt->conf_level);
    if (frame->shape == VRI_PAIR) {
        vri_report_lead(report, "lag", "Lag k pairs %s at step t + k with %s at step t",
                        frame->formula.variables[0].name, frame->formula.variables[1].name);
        for (size_t place = 0; place <= 2 * c.lags; place++) {
            const lagged at = at_place(&c, place);
            row.ccf = at.r, row.band = at.pairs > 0 ? z / sqrt(at.divisor) : NAN;
            vri_report_add_row(report, &cross_table,
                               vri_number_exact((double)place - (double)c.lags).text, &row);
        }
        return VR_OK;
    }
    for (size_t k = 1; k <= c.lags; k++) {
        const lagged at = at_place(&c, c.lags + k);
        row.acf = at.r, row.pacf = c.partials[k], row.band = NAN;
        if (at.pairs > 0) {
            row.band = z / sqrt(at.divisor);
            row.statistic += at.divisor * (at.divisor + 2) * at.r * at.r / at.pairs;
            row.df++;
        }
        row.p_value = row.df ? vri_chisq_tails(row.statistic, row.df).upper : NAN;
        vri_report_add_row(report, &auto_table, vri_number_exact((double)k).text, &row);
    }
    if (c.lags > MOST_PARTIAL_LAGS)
        vri_report_note(report, "partials", "Partial autocorrelations stop at lag %d.",
                        MOST_PARTIAL_LAGS);
    return VR_OK;
}

static const vri_options option_rows = VRI_OPTION_ROWS(
    vr_acf_options,
    VRI_INTEGER(vr_acf_options, lags, 0, VRI_AT_LEAST(1), "the last lag; by default 10 log10(n)"),
    VRI_CONF_LEVEL(vr_acf_options), VRI_TIME_ROW(vr_acf_options), VRI_FILTER(vr_acf_options));

const vri_procedure vri_acf_procedure = {.name = "acf",
                                         .title = "Serial correlation",
                                         .summary = "autocorrelation and cross-correlation",
                                         .usage = "'x' or 'x + y'",
                                         .options = &option_rows,
                                         .shapes = VRI_ONE | VRI_PAIR,
                                         .keeps_missing = true,
                                         .run = run};

vr_status vr_acf(vr_context *ctx, const vr_dataset *data, const char *formula,
                 const vr_acf_options *options, vr_report **report)
{
    return vri_analyse(ctx, &vri_acf_procedure, data, formula, options, report);
}

static vr_status correlate_arrays(vr_context *ctx, const double *x, const double *y, size_t n,
                                  size_t lags, double *result, double *pacf)
{
    const void *options = NULL;
    vri_frame frame;
    correlations c;
    VRI_REQUIRE(ctx, result);
    if (!lags)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "'lags' must be at least 1");
    VRI_TRY(vri_series_frame(ctx, &vri_acf_procedure, x, y, n, &options, &frame));
    VRI_TRY(correlate(ctx, &frame, lags, pacf != NULL, &c));
    for (size_t place = 0; place < (y ? 2 * lags + 1 : lags); place++)
        result[place] = y ? at_place(&c, place).r : c.forward.r[place + 1];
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
