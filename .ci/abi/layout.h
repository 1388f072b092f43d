/* Written by .ci/check-abi --update. Each pair of numbers is for 32 bits and for 64. A field counts
 * its size only if it is at its offset, and the sizes must fill the struct: there is no padding. */
#include <variate/variate.h>

/* clang-format off */
#define PICK(narrow, wide) (sizeof(void *) == 4 ? (narrow) : (wide))
#define AT(field, ...) (offsetof(T, field) == PICK(__VA_ARGS__)) * sizeof(((T *)0)->field)
#define PIN(narrow, wide, fields) \
    _Static_assert(sizeof(T) == PICK(narrow, wide) && sizeof(T) == (fields), "moved or padded")

#define T vr_accumulator_rows
PIN(32, 32, AT(size, 0, 0) + AT(used, 8, 8) + AT(missing, 16, 16) + AT(unweighted, 24, 24));
#undef T

#define T vr_acf_options
PIN(32, 40, AT(size, 0, 0) + AT(conf_level, 8, 8) + AT(time, 16, 16) + AT(filter, 20, 24) +
    AT(lags, 24, 32) + AT(reserved, 28, 36));
#undef T

#define T vr_anova_options
PIN(48, 72, AT(size, 0, 0) + AT(conf_level, 8, 8) + AT(subject, 16, 16) + AT(weights, 20, 24) +
    AT(frequencies, 24, 32) + AT(filter, 28, 40) + AT(reference, 32, 48) + AT(reserved, 36, 56) +
    AT(type, 40, 64) + AT(post_hoc, 44, 68));
#undef T

#define T vr_arima_options
PIN(56, 80, AT(size, 0, 0) + AT(conf_level, 8, 8) + AT(order, 16, 16) + AT(seasonal, 24, 32) +
    AT(time, 32, 48) + AT(filter, 36, 56) + AT(period, 40, 64) + AT(horizon, 44, 68) +
    AT(drift, 48, 72) + AT(reserved, 52, 76));
#undef T

#define T vr_arima_summary
PIN(80, 80, AT(size, 0, 0) + AT(n, 8, 8) + AT(sigma2, 16, 16) + AT(log_likelihood, 24, 24) +
    AT(aic, 32, 32) + AT(aicc, 40, 40) + AT(bic, 48, 48) + AT(order, 56, 56) +
    AT(seasonal, 68, 68));
#undef T

#define T vr_bin_options
PIN(32, 40, AT(size, 0, 0) + AT(cuts, 8, 8) + AT(bins, 16, 24) + AT(equal_counts, 20, 28) +
    AT(closed_left, 24, 32) + AT(reserved, 28, 36));
#undef T

#define T vr_buffer
PIN(12, 24, AT(bytes, 0, 0) + AT(capacity, 4, 8) + AT(length, 8, 16));
#undef T

#define T vr_calibrate_options
PIN(56, 80, AT(size, 0, 0) + AT(conf_level, 8, 8) + AT(response_weight, 16, 16) +
    AT(response, 24, 24) + AT(model, 32, 40) + AT(weights, 36, 48) + AT(frequencies, 40, 56) +
    AT(filter, 44, 64) + AT(weighting, 48, 72) + AT(replicates, 52, 76));
#undef T

#define T vr_canonical_options
PIN(24, 32, AT(size, 0, 0) + AT(conf_level, 8, 8) + AT(frequencies, 16, 16) + AT(filter, 20, 24));
#undef T

#define T vr_chart_layer
PIN(48, 80, AT(size, 0, 0) + AT(count, 8, 8) + AT(x, 12, 16) + AT(y, 16, 24) + AT(x2, 20, 32) +
    AT(y2, 24, 40) + AT(shades, 28, 48) + AT(texts, 32, 56) + AT(series, 36, 64) + AT(mark, 40, 72)
    + AT(tone, 44, 76));
#undef T

#define T vr_chisq_test_options
PIN(32, 48, AT(size, 0, 0) + AT(conf_level, 8, 8) + AT(expected, 16, 16) + AT(frequencies, 24, 32)
    + AT(filter, 28, 40));
#undef T

#define T vr_code
PIN(32, 40, AT(size, 0, 0) + AT(low, 8, 8) + AT(high, 16, 16) + AT(text, 24, 24) +
    AT(label, 28, 32));
#undef T

#define T vr_coefficient
PIN(56, 56, AT(size, 0, 0) + AT(estimate, 8, 8) + AT(std_error, 16, 16) + AT(statistic, 24, 24) +
    AT(p_value, 32, 32) + AT(conf_low, 40, 40) + AT(conf_high, 48, 48));
#undef T

#define T vr_context_options
PIN(40, 56, AT(size, 0, 0) + AT(memory_limit, 8, 8) + AT(allocate, 16, 16) + AT(release, 20, 24) +
    AT(progress, 24, 32) + AT(user, 28, 40) + AT(threads, 32, 48) + AT(portable, 36, 52));
#undef T

#define T vr_control_chart_options
PIN(64, 88, AT(size, 0, 0) + AT(lambda, 8, 8) + AT(sigma, 16, 16) + AT(center, 24, 24) +
    AT(time, 32, 40) + AT(filter, 36, 48) + AT(baseline_when, 40, 56) + AT(reserved, 44, 64) +
    AT(baseline, 48, 72) + AT(chart, 52, 76) + AT(rules, 56, 80) + AT(reserved2, 60, 84));
#undef T

#define T vr_control_point
PIN(72, 72, AT(size, 0, 0) + AT(n, 8, 8) + AT(value, 16, 16) + AT(statistic, 24, 24) +
    AT(lower, 32, 32) + AT(upper, 40, 40) + AT(lower_sum, 48, 48) + AT(upper_sum, 56, 56) +
    AT(signals, 64, 64) + AT(reserved, 68, 68));
#undef T

#define T vr_convert_options
PIN(48, 80, AT(size, 0, 0) + AT(output, 8, 8) + AT(rename, 12, 16) + AT(compute, 16, 24) +
    AT(recode, 20, 32) + AT(standardize, 24, 40) + AT(filter, 28, 48) + AT(sort, 32, 56) +
    AT(reserved, 36, 64) + AT(value_labels, 40, 72) + AT(keep_missing_codes, 44, 76));
#undef T

#define T vr_correlate_options
PIN(48, 64, AT(size, 0, 0) + AT(conf_level, 8, 8) + AT(control, 16, 16) + AT(frequencies, 20, 24) +
    AT(filter, 24, 32) + AT(reserved, 28, 40) + AT(method, 32, 48) + AT(missing, 36, 52) +
    AT(alternative, 40, 56) + AT(reserved2, 44, 60));
#undef T

#define T vr_correlation_options
PIN(24, 24, AT(size, 0, 0) + AT(conf_level, 8, 8) + AT(method, 16, 16) + AT(alternative, 20, 20));
#undef T

#define T vr_correlation_result
PIN(80, 80, AT(size, 0, 0) + AT(n, 8, 8) + AT(estimate, 16, 16) + AT(conf_low, 24, 24) +
    AT(conf_high, 32, 32) + AT(statistic, 40, 40) + AT(df, 48, 48) + AT(p_value, 56, 56) +
    AT(critical, 64, 64) + AT(covariance, 72, 72));
#undef T

#define T vr_crosstab_options
PIN(48, 64, AT(size, 0, 0) + AT(conf_level, 8, 8) + AT(frequencies, 16, 16) + AT(filter, 20, 24) +
    AT(reference, 24, 32) + AT(reserved, 28, 40) + AT(alternative, 32, 48) + AT(exact, 36, 52) +
    AT(paired, 40, 56) + AT(reserved2, 44, 60));
#undef T

#define T vr_curve_inverse
PIN(48, 48, AT(size, 0, 0) + AT(estimate, 8, 8) + AT(std_error, 16, 16) + AT(conf_low, 24, 24) +
    AT(conf_high, 32, 32) + AT(extrapolated, 40, 40) + AT(reserved, 44, 44));
#undef T

#define T vr_curve_point
PIN(56, 56, AT(size, 0, 0) + AT(fitted, 8, 8) + AT(std_error, 16, 16) + AT(conf_low, 24, 24) +
    AT(conf_high, 32, 32) + AT(pred_low, 40, 40) + AT(pred_high, 48, 48));
#undef T

#define T vr_curve_summary
PIN(80, 80, AT(size, 0, 0) + AT(n, 8, 8) + AT(df_residual, 16, 16) + AT(rss, 24, 24) +
    AT(residual_sd, 32, 32) + AT(r_squared, 40, 40) + AT(correlation_index, 48, 48) +
    AT(bandwidth, 56, 56) + AT(detection_limit, 64, 64) + AT(quantification_limit, 72, 72));
#undef T

#define T vr_curves_options
PIN(40, 56, AT(size, 0, 0) + AT(conf_level, 8, 8) + AT(models, 16, 16) + AT(weights, 20, 24) +
    AT(frequencies, 24, 32) + AT(filter, 28, 40) + AT(refine, 32, 48) + AT(reserved, 36, 52));
#undef T

#define T vr_decompose_options
PIN(32, 40, AT(size, 0, 0) + AT(time, 8, 8) + AT(filter, 12, 16) + AT(period, 16, 24) +
    AT(method, 20, 28) + AT(window, 24, 32) + AT(reserved, 28, 36));
#undef T

#define T vr_describe_options
PIN(48, 72, AT(size, 0, 0) + AT(conf_level, 8, 8) + AT(quantiles, 16, 16) + AT(parameters, 24, 32)
    + AT(frequencies, 32, 48) + AT(filter, 36, 56) + AT(quantile_type, 40, 64) + AT(qq, 44, 68));
#undef T

#define T vr_discriminant_options
PIN(64, 80, AT(size, 0, 0) + AT(f_in, 8, 8) + AT(f_out, 16, 16) + AT(conf_level, 24, 24) +
    AT(priors, 32, 32) + AT(frequencies, 36, 40) + AT(filter, 40, 48) + AT(reference, 44, 56) +
    AT(method, 48, 64) + AT(quadratic, 52, 68) + AT(functions, 56, 72) + AT(confusion, 60, 76));
#undef T

#define T vr_distribution
PIN(40, 40, AT(size, 0, 0) + AT(parameters, 8, 8) + AT(name, 32, 32) + AT(reserved, 36, 36));
#undef T

#define T vr_distribution_options
PIN(48, 72, AT(size, 0, 0) + AT(conf_level, 8, 8) + AT(parameters, 16, 16) + AT(x, 24, 32) +
    AT(p, 32, 48) + AT(name, 40, 64) + AT(reserved, 44, 68));
#undef T

#define T vr_estimate_options
PIN(40, 64, AT(size, 0, 0) + AT(conf_level, 8, 8) + AT(strata, 16, 16) + AT(cluster, 20, 24) +
    AT(population, 24, 32) + AT(sampling_weights, 28, 40) + AT(frequencies, 32, 48) +
    AT(filter, 36, 56));
#undef T

#define T vr_factor_analysis_options
PIN(56, 64, AT(size, 0, 0) + AT(seed, 8, 8) + AT(conf_level, 16, 16) + AT(frequencies, 24, 24) +
    AT(filter, 28, 32) + AT(factors, 32, 40) + AT(method, 36, 44) + AT(rotation, 40, 48) +
    AT(parallel, 44, 52) + AT(n, 48, 56) + AT(reserved, 52, 60));
#undef T

#define T vr_forecast
PIN(32, 32, AT(forecast, 0, 0) + AT(std_error, 8, 8) + AT(pred_low, 16, 16) +
    AT(pred_high, 24, 24));
#undef T

#define T vr_frequencies_options
PIN(24, 32, AT(size, 0, 0) + AT(frequencies, 8, 8) + AT(filter, 12, 16) + AT(bins, 16, 24) +
    AT(reserved, 20, 28));
#undef T

#define T vr_glm_comparison
PIN(32, 32, AT(size, 0, 0) + AT(statistic, 8, 8) + AT(df, 16, 16) + AT(p_value, 24, 24));
#undef T

#define T vr_glm_options
PIN(72, 96, AT(size, 0, 0) + AT(conf_level, 8, 8) + AT(offset, 16, 16) + AT(trials, 20, 24) +
    AT(weights, 24, 32) + AT(frequencies, 28, 40) + AT(filter, 32, 48) + AT(reference, 36, 56) +
    AT(family, 40, 64) + AT(link, 44, 68) + AT(firth, 48, 72) + AT(term_tests, 52, 76) +
    AT(classification, 56, 80) + AT(reserved, 60, 84) + AT(intervals, 64, 88) +
    AT(reserved2, 68, 92));
#undef T

#define T vr_glm_summary
PIN(144, 144, AT(size, 0, 0) + AT(n, 8, 8) + AT(df_model, 16, 16) + AT(df_residual, 24, 24) +
    AT(deviance, 32, 32) + AT(null_deviance, 40, 40) + AT(pearson, 48, 48) +
    AT(dispersion, 56, 56) + AT(statistic, 64, 64) + AT(p_value, 72, 72) +
    AT(log_likelihood, 80, 80) + AT(aic, 88, 88) + AT(bic, 96, 96) + AT(cox_snell, 104, 104) +
    AT(nagelkerke, 112, 112) + AT(mcfadden, 120, 120) + AT(auc, 128, 128) +
    AT(iterations, 136, 136));
#undef T

#define T vr_grubbs_options
PIN(32, 40, AT(size, 0, 0) + AT(conf_level, 8, 8) + AT(frequencies, 16, 16) + AT(filter, 20, 24) +
    AT(alternative, 24, 32) + AT(reserved, 28, 36));
#undef T

#define T vr_hclust_options
PIN(48, 64, AT(size, 0, 0) + AT(variable_weights, 8, 8) + AT(filter, 16, 24) + AT(label, 20, 32) +
    AT(linkage, 24, 40) + AT(metric, 28, 44) + AT(standardize, 32, 48) + AT(distances, 36, 52) +
    AT(clusters, 40, 56) + AT(reserved2, 44, 60));
#undef T

#define T vr_holt_winters_options
PIN(72, 104, AT(size, 0, 0) + AT(conf_level, 8, 8) + AT(alpha, 16, 16) + AT(beta, 24, 32) +
    AT(gamma, 32, 48) + AT(time, 40, 64) + AT(filter, 44, 72) + AT(trend, 48, 80) +
    AT(seasonal, 52, 84) + AT(period, 56, 88) + AT(horizon, 60, 92) + AT(use_trend, 64, 96) +
    AT(reserved, 68, 100));
#undef T

#define T vr_hotelling_options
PIN(40, 64, AT(size, 0, 0) + AT(conf_level, 8, 8) + AT(mu, 16, 16) + AT(frequencies, 24, 32) +
    AT(filter, 28, 40) + AT(reference, 32, 48) + AT(reserved, 36, 56));
#undef T

#define T vr_kmeans_options
PIN(48, 64, AT(size, 0, 0) + AT(seed, 8, 8) + AT(variable_weights, 16, 16) + AT(filter, 24, 32) +
    AT(reserved, 28, 40) + AT(clusters, 32, 48) + AT(init, 36, 52) + AT(restarts, 40, 56) +
    AT(standardize, 44, 60));
#undef T

#define T vr_ks_test_options
PIN(48, 72, AT(size, 0, 0) + AT(parameters, 8, 8) + AT(frequencies, 16, 24) + AT(filter, 20, 32) +
    AT(reference, 24, 40) + AT(reserved, 28, 48) + AT(distribution, 32, 56) +
    AT(alternative, 36, 60) + AT(exact, 40, 64) + AT(reserved2, 44, 68));
#undef T

#define T vr_likelihood
PIN(48, 48, AT(size, 0, 0) + AT(n, 8, 8) + AT(parameters, 16, 16) + AT(log_likelihood, 24, 24) +
    AT(aic, 32, 32) + AT(bic, 40, 40));
#undef T

#define T vr_lm_arrays_options
PIN(16, 16, AT(size, 0, 0) + AT(intercept, 8, 8) + AT(by_rows, 12, 12));
#undef T

#define T vr_lm_coefficient
PIN(80, 80, AT(size, 0, 0) + AT(estimate, 8, 8) + AT(std_error, 16, 16) + AT(statistic, 24, 24) +
    AT(p_value, 32, 32) + AT(conf_low, 40, 40) + AT(conf_high, 48, 48) + AT(beta, 56, 56) +
    AT(tolerance, 64, 64) + AT(vif, 72, 72));
#undef T

#define T vr_lm_comparison
PIN(56, 56, AT(size, 0, 0) + AT(sum_sq, 8, 8) + AT(df, 16, 16) + AT(df_residual, 24, 24) +
    AT(statistic, 32, 32) + AT(p_value, 40, 40) + AT(r_squared_change, 48, 48));
#undef T

#define T vr_lm_options
PIN(48, 64, AT(size, 0, 0) + AT(conf_level, 8, 8) + AT(weights, 16, 16) + AT(frequencies, 20, 24) +
    AT(filter, 24, 32) + AT(reference, 28, 40) + AT(covariance, 32, 48) + AT(diagnostics, 36, 52)
    + AT(n, 40, 56) + AT(reserved, 44, 60));
#undef T

#define T vr_lm_summary
PIN(120, 120, AT(size, 0, 0) + AT(n, 8, 8) + AT(df_model, 16, 16) + AT(df_residual, 24, 24) +
    AT(model_sum_sq, 32, 32) + AT(rss, 40, 40) + AT(residual_sd, 48, 48) + AT(r, 56, 56) +
    AT(r_squared, 64, 64) + AT(adjusted_r_squared, 72, 72) + AT(statistic, 80, 80) +
    AT(p_value, 88, 88) + AT(log_likelihood, 96, 96) + AT(aic, 104, 104) + AT(bic, 112, 112));
#undef T

#define T vr_manova_options
PIN(32, 40, AT(size, 0, 0) + AT(conf_level, 8, 8) + AT(frequencies, 16, 16) + AT(filter, 20, 24) +
    AT(type, 24, 32) + AT(reserved, 28, 36));
#undef T

#define T vr_mds_options
PIN(48, 64, AT(size, 0, 0) + AT(variable_weights, 8, 8) + AT(filter, 16, 24) + AT(label, 20, 32) +
    AT(method, 24, 40) + AT(dimensions, 28, 44) + AT(metric, 32, 48) + AT(standardize, 36, 52) +
    AT(distances, 40, 56) + AT(ties, 44, 60));
#undef T

#define T vr_model_comparison
PIN(40, 40, AT(size, 0, 0) + AT(statistic, 8, 8) + AT(df, 16, 16) + AT(df_residual, 24, 24) +
    AT(p_value, 32, 32));
#undef T

#define T vr_moments_result
PIN(88, 88, AT(size, 0, 0) + AT(n, 8, 8) + AT(missing, 16, 16) + AT(sum, 24, 24) + AT(mean, 32, 32) +
    AT(min, 40, 40) + AT(max, 48, 48) + AT(variance, 56, 56) + AT(sd, 64, 64) + AT(skewness, 72, 72)
    + AT(kurtosis, 80, 80));
#undef T

#define T vr_multinomial_options
PIN(40, 56, AT(size, 0, 0) + AT(conf_level, 8, 8) + AT(weights, 16, 16) + AT(frequencies, 20, 24) +
    AT(filter, 24, 32) + AT(reference, 28, 40) + AT(term_tests, 32, 48) + AT(reserved, 36, 52));
#undef T

#define T vr_nls_options
PIN(64, 104, AT(size, 0, 0) + AT(conf_level, 8, 8) + AT(start, 16, 16) + AT(lower, 20, 24) +
    AT(upper, 24, 32) + AT(model, 28, 40) + AT(weights, 32, 48) + AT(frequencies, 36, 56) +
    AT(filter, 40, 64) + AT(function, 44, 72) + AT(user, 48, 80) + AT(reserved, 52, 88) +
    AT(has_gradient, 56, 96) + AT(max_iterations, 60, 100));
#undef T

#define T vr_normality_options
PIN(24, 32, AT(size, 0, 0) + AT(frequencies, 8, 8) + AT(filter, 12, 16) + AT(shapiro_wilk, 16, 24)
    + AT(cases, 20, 28));
#undef T

#define T vr_numbers
PIN(8, 16, AT(values, 0, 0) + AT(count, 4, 8));
#undef T

#define T vr_pacer
PIN(24, 32, AT(interval, 0, 0) + AT(due, 8, 8) + AT(progress, 16, 16) + AT(user, 20, 24));
#undef T

#define T vr_pca_options
PIN(32, 40, AT(size, 0, 0) + AT(frequencies, 8, 8) + AT(filter, 12, 16) + AT(matrix, 16, 24) +
    AT(components, 20, 28) + AT(n, 24, 32) + AT(reserved, 28, 36));
#undef T

#define T vr_piecewise_options
PIN(48, 72, AT(size, 0, 0) + AT(conf_level, 8, 8) + AT(breaks, 16, 16) + AT(weights, 24, 32) +
    AT(frequencies, 28, 40) + AT(filter, 32, 48) + AT(reserved, 36, 56) + AT(count, 40, 64) +
    AT(continuous, 44, 68));
#undef T

#define T vr_power_options
PIN(56, 56, AT(size, 0, 0) + AT(effect, 8, 8) + AT(n, 16, 16) + AT(power, 24, 24) + AT(alpha, 32, 32)
    + AT(test, 40, 40) + AT(groups, 44, 44) + AT(alternative, 48, 48) + AT(reserved, 52, 52));
#undef T

#define T vr_power_result
PIN(72, 72, AT(size, 0, 0) + AT(effect, 8, 8) + AT(n, 16, 16) + AT(power, 24, 24) +
    AT(type_2_error, 32, 32) + AT(n_whole, 40, 40) + AT(n_total, 48, 48) + AT(alpha, 56, 56) +
    AT(critical, 64, 64));
#undef T

#define T vr_proportion_test_options
PIN(48, 64, AT(size, 0, 0) + AT(p, 8, 8) + AT(conf_level, 16, 16) + AT(frequencies, 24, 24) +
    AT(filter, 28, 32) + AT(reference, 32, 40) + AT(reserved, 36, 48) + AT(alternative, 40, 56) +
    AT(reserved2, 44, 60));
#undef T

#define T vr_rank_anova_options
PIN(24, 32, AT(size, 0, 0) + AT(conf_level, 8, 8) + AT(frequencies, 16, 16) + AT(filter, 20, 24));
#undef T

#define T vr_rank_test_options
PIN(56, 72, AT(size, 0, 0) + AT(mu, 8, 8) + AT(conf_level, 16, 16) + AT(frequencies, 24, 24) +
    AT(filter, 28, 32) + AT(reference, 32, 40) + AT(reserved, 36, 48) + AT(alternative, 40, 56) +
    AT(exact, 44, 60) + AT(estimate, 48, 64) + AT(reserved2, 52, 68));
#undef T

#define T vr_read_options
PIN(88, 112, AT(size, 0, 0) + AT(encoding, 8, 8) + AT(sheet, 12, 16) + AT(missing_codes, 16, 24) +
    AT(text, 20, 32) + AT(catalog, 24, 40) + AT(reserved, 28, 48) + AT(separator, 32, 56) +
    AT(decimal, 36, 60) + AT(header, 40, 64) + AT(skip, 44, 68) + AT(skip_end, 48, 72) +
    AT(units_row, 52, 76) + AT(totals_row, 56, 80) + AT(date_order, 60, 84) +
    AT(first_year, 64, 88) + AT(empty_rows, 68, 92) + AT(unweighted, 72, 96) +
    AT(reserved2, 76, 100) + AT(header_rows, 80, 104) + AT(reserved3, 84, 108));
#undef T

#define T vr_reliability_options
PIN(24, 32, AT(size, 0, 0) + AT(conf_level, 8, 8) + AT(frequencies, 16, 16) + AT(filter, 20, 24));
#undef T

#define T vr_ridge_options
PIN(32, 56, AT(size, 0, 0) + AT(lambda, 8, 8) + AT(weights, 16, 24) + AT(frequencies, 20, 32) +
    AT(filter, 24, 40) + AT(reference, 28, 48));
#undef T

#define T vr_sample_options
PIN(48, 64, AT(size, 0, 0) + AT(seed, 8, 8) + AT(strata, 16, 16) + AT(cluster, 20, 24) +
    AT(filter, 24, 32) + AT(output, 28, 40) + AT(n, 32, 48) + AT(replace, 36, 52) +
    AT(allocation, 40, 56) + AT(stage2, 44, 60));
#undef T

#define T vr_smooth_options
PIN(56, 80, AT(size, 0, 0) + AT(bandwidth, 8, 8) + AT(conf_level, 16, 16) + AT(at, 24, 24) +
    AT(weights, 32, 40) + AT(frequencies, 36, 48) + AT(filter, 40, 56) + AT(reserved, 44, 64) +
    AT(kernel, 48, 72) + AT(degree, 52, 76));
#undef T

#define T vr_spectrum_options
PIN(16, 24, AT(size, 0, 0) + AT(time, 8, 8) + AT(filter, 12, 16));
#undef T

#define T vr_stationarity_options
PIN(40, 56, AT(size, 0, 0) + AT(conf_level, 8, 8) + AT(lags, 16, 16) + AT(time, 24, 32) +
    AT(filter, 28, 40) + AT(deterministic, 32, 48) + AT(reserved, 36, 52));
#undef T

#define T vr_stationarity_result
PIN(72, 72, AT(size, 0, 0) + AT(n, 8, 8) + AT(lags, 16, 16) + AT(adf, 24, 24) +
    AT(adf_p_value, 32, 32) + AT(adf_critical, 40, 40) + AT(kpss, 48, 48) +
    AT(kpss_p_value, 56, 56) + AT(kpss_critical, 64, 64));
#undef T

#define T vr_stepwise_options
PIN(88, 120, AT(size, 0, 0) + AT(p_in, 8, 8) + AT(p_out, 16, 16) + AT(conf_level, 24, 24) +
    AT(blocks, 32, 32) + AT(force, 40, 48) + AT(weights, 44, 56) + AT(frequencies, 48, 64) +
    AT(filter, 52, 72) + AT(reference, 56, 80) + AT(reserved, 60, 88) + AT(method, 64, 96) +
    AT(criterion, 68, 100) + AT(covariance, 72, 104) + AT(diagnostics, 76, 108) + AT(n, 80, 112) +
    AT(reserved2, 84, 116));
#undef T

#define T vr_subsets_options
PIN(32, 48, AT(size, 0, 0) + AT(weights, 8, 8) + AT(frequencies, 12, 16) + AT(filter, 16, 24) +
    AT(force, 20, 32) + AT(best, 24, 40) + AT(reserved, 28, 44));
#undef T

#define T vr_t_test_options
PIN(56, 72, AT(size, 0, 0) + AT(mu, 8, 8) + AT(conf_level, 16, 16) + AT(frequencies, 24, 24) +
    AT(filter, 28, 32) + AT(reference, 32, 40) + AT(reserved, 36, 48) + AT(alternative, 40, 56) +
    AT(variance, 44, 60) + AT(paired, 48, 64) + AT(reserved2, 52, 68));
#undef T

#define T vr_test_result
PIN(96, 96, AT(size, 0, 0) + AT(n, 8, 8) + AT(estimate, 16, 16) + AT(std_error, 24, 24) +
    AT(statistic, 32, 32) + AT(df, 40, 40) + AT(p_value, 48, 48) + AT(critical, 56, 56) +
    AT(conf_low, 64, 64) + AT(conf_high, 72, 72) + AT(effect_size, 80, 80) + AT(exact, 88, 88) +
    AT(reserved, 92, 92));
#undef T

#define T vr_trend_options
PIN(48, 56, AT(size, 0, 0) + AT(conf_level, 8, 8) + AT(time, 16, 16) + AT(filter, 20, 24) +
    AT(model, 24, 32) + AT(degree, 28, 36) + AT(period, 32, 40) + AT(window, 36, 44) +
    AT(horizon, 40, 48) + AT(sen, 44, 52));
#undef T

#define T vr_variable
PIN(40, 56, AT(size, 0, 0) + AT(name, 8, 8) + AT(label, 12, 16) + AT(value_labels, 16, 24) +
    AT(missing_codes, 20, 32) + AT(type, 24, 40) + AT(level, 28, 44) + AT(display, 32, 48) +
    AT(decimals, 36, 52));
#undef T

#define T vr_variance_test_options
PIN(40, 56, AT(size, 0, 0) + AT(conf_level, 8, 8) + AT(frequencies, 16, 16) + AT(filter, 20, 24) +
    AT(reference, 24, 32) + AT(reserved, 28, 40) + AT(alternative, 32, 48) +
    AT(reserved2, 36, 52));
#undef T

#define T vr_write_options
PIN(24, 24, AT(size, 0, 0) + AT(separator, 8, 8) + AT(decimal, 12, 12) + AT(value_labels, 16, 16) +
    AT(keep_missing_codes, 20, 20));
#undef T

#define T vr_z_test_options
PIN(56, 80, AT(size, 0, 0) + AT(mu, 8, 8) + AT(conf_level, 16, 16) + AT(sigma, 24, 24) +
    AT(frequencies, 32, 40) + AT(filter, 36, 48) + AT(reference, 40, 56) + AT(reserved, 44, 64) +
    AT(alternative, 48, 72) + AT(reserved2, 52, 76));
#undef T
