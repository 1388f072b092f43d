/* Every procedure, in the order of the help. list.c reads this twice, with different macros.
 *
 *   SECTION(title)         heads the procedures below it
 *   PROCEDURE(name)        lists vri_NAME_procedure
 *   CHARTED(name, charts)  does so too, with the vri_painting that draws its charts
 *
 * Charts are joined to their analysis here and nowhere else, so a typed caller links none. */

SECTION("Datasets")
PROCEDURE(info)
PROCEDURE(convert)
PROCEDURE(sample)

SECTION("Descriptives")
CHARTED(describe, vri_describe_charts)
CHARTED(frequencies, vri_frequencies_charts)
CHARTED(correlate, vri_correlate_charts)
PROCEDURE(estimate)
CHARTED(distribution, vri_distribution_charts)

SECTION("Hypothesis tests")
CHARTED(z_test, vri_z_test_charts)
CHARTED(t_test, vri_t_test_charts)
CHARTED(variance_test, vri_variance_test_charts)
CHARTED(proportion_test, vri_proportion_test_charts)
CHARTED(wilcoxon, vri_boxes_charts)
CHARTED(mann_whitney, vri_boxes_charts)
CHARTED(kruskal_wallis, vri_rank_anova_charts)
CHARTED(friedman, vri_rank_anova_charts)
CHARTED(normality, vri_shape_charts)
CHARTED(ks_test, vri_boxes_charts)
CHARTED(chisq_test, vri_chisq_test_charts)
CHARTED(crosstab, vri_crosstab_charts)
CHARTED(grubbs, vri_shape_charts)
PROCEDURE(power)

SECTION("Linear models")
CHARTED(lm, vri_lm_charts)
CHARTED(stepwise, vri_lm_charts)
PROCEDURE(subsets)
CHARTED(ridge, vri_ridge_charts)
CHARTED(anova, vri_anova_charts)

SECTION("Generalised linear models")
CHARTED(glm, vri_glm_charts)
PROCEDURE(multinomial)

SECTION("Curve fitting")
CHARTED(curves, vri_curve_charts)
CHARTED(nls, vri_curve_charts)
CHARTED(piecewise, vri_curve_charts)
CHARTED(smooth, vri_curve_charts)
CHARTED(calibrate, vri_curve_charts)

SECTION("Multivariate analysis")
PROCEDURE(hotelling)
PROCEDURE(manova)
CHARTED(discriminant, vri_discriminant_charts)
CHARTED(canonical, vri_canonical_charts)
CHARTED(pca, vri_pca_charts)
CHARTED(factor_analysis, vri_factor_charts)
PROCEDURE(reliability)
CHARTED(hclust, vri_hclust_charts)
CHARTED(kmeans, vri_kmeans_charts)
CHARTED(mds, vri_mds_charts)

SECTION("Time series")
CHARTED(acf, vri_acf_charts)
CHARTED(trend, vri_forecaster_charts)
CHARTED(decompose, vri_decompose_charts)
CHARTED(holt_winters, vri_forecaster_charts)
CHARTED(arima, vri_forecaster_charts)
CHARTED(stationarity, vri_stationarity_charts)
CHARTED(spectrum, vri_spectrum_charts)
CHARTED(control_chart, vri_control_chart_charts)

SECTION("Saved models")
PROCEDURE(predict)
