/* The charts of samples, tests and models. Expected values are R's, from the calls beside them. */
#include "support.h"

static const vr_dataset *cars(void)
{
    return file("examples/data/mtcars.csv");
}

static const vr_chart *chart_named(const vr_report *report, const char *name)
{
    const vr_chart *chart;
    for (size_t i = 0; (chart = vr_report_chart(report, i)); i++)
        if (!strcmp(vr_chart_name(chart), name))
            return chart;
    fail_at(__FILE__, __LINE__, "no chart '%s'", name);
}

static vr_chart_layer layer_at(const vr_report *report, const char *name, size_t place)
{
    vr_chart_layer layer = {.size = sizeof layer};
    assert_ok(vr_chart_get_layer(ctx, chart_named(report, name), place, &layer));
    return layer;
}

TEST(a_sample_has_its_histogram_box_and_qq)
{
    const vr_report *r = run("describe", cars(), "mpg", "charts");
    const vr_chart_layer bars = layer_at(r, "histogram-mpg", 0); /* hist(mpg) */
    require(bars.count == 5 && bars.x[0] == 10 && bars.x2[4] == 35);
    assert_near(bars.y2[0], 0.037499999999999999, 1e-15);
    const vr_chart_layer kernel = layer_at(r, "histogram-mpg", 1);
    /* mean(dnorm(10.4 - 2 * h, mpg, h)), with h = bw.nrd0(mpg) */
    assert_relative(kernel.y[0], 0.001418412764598624, 2e-3);
    assert_relative(layer_at(r, "histogram-mpg", 2).y[0], 0.0034581403312313641, 1e-12);
    assert_near(layer_at(r, "qq-mpg", 0).x[0], -2.1538746940614555, 1e-14); /* qqnorm, qqline */
    assert_near(layer_at(r, "qq-mpg", 1).y[0], 7.3370609632427044, 1e-12);
    assert_near(layer_at(r, "box-plot-mpg", 0).y[0], 15.425, 1e-13);
    require(layer_at(r, "box-plot-mpg", 1).y2[1] == 32.4);
    require(layer_at(r, "box-plot-mpg", 3).y[0] == 33.9);
    r = run("describe", cars(), "mpg ~ am", "charts");
    assert_near(layer_at(r, "box-plot-mpg", 5).y[0], 22.8, 1e-13); /* the second median */
}

TEST(frequencies_are_repeated_rows)
{
    const vr_report *a =
        run("describe", csv("x,f\n1,3\n2,1\n7,2\n"), "x", "frequencies=f", "charts");
    const vr_report *b = run("describe", csv("x\n1\n1\n1\n2\n7\n7\n"), "x", "charts");
    const vr_chart *chart;
    for (size_t c = 0; (chart = vr_report_chart(b, c)); c++)
        for (size_t k = 0; k < vr_chart_layer_count(chart); k++) {
            const vr_chart_layer got = layer_at(a, vr_chart_name(chart), k);
            const vr_chart_layer wanted = layer_at(b, vr_chart_name(chart), k);
            require(got.count == wanted.count);
            for (size_t i = 0; i < got.count; i++) {
                assert_near(got.x[i], wanted.x[i], 1e-13);
                assert_near((got.y2 ? got.y2 : got.y)[i], (wanted.y2 ? wanted.y2 : wanted.y)[i],
                            1e-13);
            }
        }
    const vr_chart_layer qq = layer_at(
        run("describe", csv("x,f\n1,999999999\n2,1\n"), "x", "frequencies=f", "charts"), "qq-x", 0);
    require(qq.y[qq.count - 1] == 2);
}

TEST(counts_and_correlations)
{
    require(layer_at(run("frequencies", cars(), "cyl", "charts"), "bars-cyl", 0).y2[2] == 14);
    const vr_report *r = run("crosstab", cars(), "cyl + am", "charts");
    require(layer_at(r, "bars-cyl", 1).y2[0] == 8); /* table(cyl, am) */
    assert_near(layer_at(r, "null-distribution", 1).x[0], 5.9914645471079799, 1e-12);
    assert_near(layer_at(run("chisq-test", cars(), "cyl", "charts"), "bars-cyl", 1).y2[0], 32.0 / 3,
                1e-13);
    r = run("correlate", cars(), "mpg + wt + hp", "charts");
    assert_near(layer_at(r, "heat-map", 2).shades[0], -0.8676593765172278, 1e-14);
    const vr_chart_layer panel = layer_at(r, "scatter-matrix", 3); /* mpg against wt */
    assert_near(panel.x[15], 1.4, 1e-14); /* the heaviest car is the thirstiest */
    assert_near(panel.y[15], 0.4, 1e-14);
}

TEST(tests_show_their_critical_regions)
{
    const vr_report *r = run("t-test", cars(), "mpg", "mu=18", "alternative=greater", "charts");
    assert_near(layer_at(r, "null-distribution", 1).x[0], 1.6955187825458651, 1e-12); /* qt, dt */
    assert_near(layer_at(r, "null-distribution", 1).y2[0], 0.095757071678269773, 1e-12);
    assert_near(layer_at(r, "null-distribution", 3).x[0], 1.9622470300280197, 1e-12);
    r = run("variance-test", cars(), "mpg ~ am", "charts");
    assert_near(layer_at(r, "null-distribution", 2).x[0], 0.36115668192012595, 1e-12); /* qf */
    r = run("distribution", NULL, NULL, "name=binomial", "parameters=10,0.5", "charts");
    const vr_chart_layer tails = layer_at(r, "density", 1);
    require(tails.count == 4); /* 0, 1, 9 and 10 */
    assert_near(tails.y2[1], 10.0 / 1024, 1e-15);
}

TEST(means_and_ridge_traces)
{
    const vr_report *r = run("anova", cars(), "mpg ~ factor(am) * factor(cyl)", "charts");
    const char *name = "interaction-cyl-am";
    assert_near(layer_at(r, name, 3).y[0], 28.075, 1e-12); /* tapply(mpg, list(am, cyl), mean) */
    assert_near(layer_at(r, name, 0).y[2], 15.05, 1e-12);
    r = run("anova", cars(), "mpg ~ factor(cyl)", "charts"); /* confint(lm(mpg ~ factor(cyl))) */
    assert_near(layer_at(r, "means-cyl", 1).y[0], 24.676080495795958, 1e-11);
    r = run("ridge", cars(), "mpg ~ wt", "lambda=32,0", "charts");
    const double correlation = -0.8676593765172278; /* shrunk by n / (n + lambda) */
    assert_near(layer_at(r, "ridge-trace", 0).y[0], correlation, 1e-13);
    assert_near(layer_at(r, "ridge-trace", 0).y[1], correlation / 2, 1e-13);
    r = run("stepwise", cars(), "mpg ~ drat + wt", "charts");
    require(layer_at(r, "residuals-wt", 0).count == 32);
    for (size_t i = 0; vr_report_chart(r, i); i++)
        require(!strstr(vr_chart_name(vr_report_chart(r, i)), "drat"));
}

TEST(curves_have_their_bands)
{
    const vr_report *lines[] = {run("curves", cars(), "mpg ~ hp", "models=linear", "charts"),
                                run("nls", cars(), "mpg ~ a + b*hp", "start=a=1,b=1", "charts"),
                                run("calibrate", cars(), "mpg ~ hp", "charts")};
    for (size_t k = 0; k < 3; k++) { /* predict(lm(mpg ~ hp), list(hp = 52), interval = ...) */
        assert_near(layer_at(lines[k], "curve", 1).y[0], 26.550990079901176, 1e-9);
        assert_near(layer_at(lines[k], "curve", 2).y[0], 24.148023993021511, 1e-9);
        assert_near(layer_at(lines[k], "curve", 3).y2[0], 34.798053764203267, 1e-9);
        assert_near(layer_at(lines[k], "residuals", 0).y[0], -1.5937499517505345, 1e-9);
    }
    require(
        layer_at(run("piecewise", cars(), "mpg ~ hp", "breaks=140", "charts"), "curve", 4).x[0] ==
        140);
    const vr_report *r = run("smooth", cars(), "mpg", "bandwidth=2", "charts");
    /* mean(dnorm(6.4, mpg, 2)) */
    assert_relative(layer_at(r, "density", 1).y[0], 0.0017088330588567232, 1e-9);
}

TEST(awkward_data_lose_charts_and_not_the_analysis)
{
    const vr_dataset *data = csv("one,same,tiny,huge,g\n1,2,1e-300,1e300,a\n,2,3e-300,-1e300,b\n"
                                 ",2,4e-300,5e299,b\n,2,9e-300,0,\n");
    require(!vr_report_chart(run("describe", data, "one + same", "charts"), 0));
    assert_contains(rendered(run("describe", data, "tiny + huge", "charts"), VR_FORMAT_HTML),
                    "Histogram of huge");
    require(layer_at(run("describe", data, "one ~ g", "charts"), "box-plot-one", 2).y[0] == 1);
    require(layer_at(run("frequencies", data, "g", "charts"), "bars-g", 0).count == 2);
}

TEST(painters_survive_faults)
{
    const vr_dataset *data = csv("x,y,z,g\n1,1,5,a\n2,3,1,a\n4,4,2,b\n5,7,2,b\n");
    assert_survives_faults("describe", data, "x", "charts");
    assert_survives_faults("t-test", data, "x ~ g", "charts");
    assert_survives_faults("crosstab", data, "z + g", "charts");
    assert_survives_faults("correlate", data, "x + y + z", "charts");
    assert_survives_faults("anova", data, "y ~ g", "charts");
    assert_survives_faults("ridge", data, "y ~ x", "lambda=1,2", "charts");
    assert_survives_faults("nls", data, "y ~ a * x", "start=a=1", "charts");
}

RUN_TESTS(CASE(a_sample_has_its_histogram_box_and_qq), CASE(frequencies_are_repeated_rows),
          CASE(counts_and_correlations), CASE(tests_show_their_critical_regions),
          CASE(means_and_ridge_traces), CASE(curves_have_their_bands),
          CASE(awkward_data_lose_charts_and_not_the_analysis), CASE(painters_survive_faults))
