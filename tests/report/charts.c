#include <stdio.h>

#include "report/chart.h"
#include "support.h"

static vr_report *report;

static vr_chart *new_chart(vri_axis x, vri_axis y)
{
    assert_ok(vri_report_new(ctx, "test", "Test", &report));
    return vri_report_add_chart(report, "../A <b>", "<script>&", x, y);
}

/* The attribute of the tick label that has this class and text. */
static double tick_at(const char *svg, const char *class, const char *label, const char *attribute)
{
    char ending[64];
    snprintf(ending, sizeof ending, ">%s</text>", label);
    for (const char *at = strstr(svg, ending); at; at = strstr(at + 1, ending)) {
        const char *tag = at;
        while (*tag != '<')
            tag--;
        const char *found = strstr(tag, class);
        const char *value = strstr(tag, attribute);
        if (found && found < at && value)
            return strtod(value + strlen(attribute), NULL);
    }
    fail_at(__FILE__, __LINE__, "no tick '%s' in:\n%s", label, svg);
}

TEST(points_land_where_the_axes_say)
{
    vr_chart *chart = new_chart((vri_axis){"x"}, (vri_axis){"y"});
    vri_chart_add(
        report, chart,
        (vri_layer){VR_MARK_POINTS, 3, (double[]){20, 3, 97}, (double[]){0.4, -0.11, 0.93}});
    const char *page = rendered(report, VR_FORMAT_HTML);
    const char *points = strstr(page, "class=\"points\"");
    require(points);
    char *rest;
    const double x = strtod(strchr(points, 'M') + 1, &rest);
    const double y = strtod(rest, NULL);
    require(x == tick_at(page, "class=\"x\"", "20", " x=\""));
    require(y == tick_at(page, "class=\"y\"", "0.4", " y=\""));
    require(!strstr(page, "<script>"));
    assert_string_equal(vr_chart_name(chart), "a-b");
}

TEST(dates_get_calendar_ticks)
{
    vr_chart *chart = new_chart((vri_axis){"day", .meaning = VRI_DATE}, (vri_axis){"y"});
    vri_chart_add(report, chart,
                  (vri_layer){VR_MARK_LINE, 2, (double[]){0, 3653}, (double[]){1, 2}});
    assert_contains(rendered(report, VR_FORMAT_HTML), ">1976</text>");
}

TEST(extreme_and_constant_values_give_finite_pixels)
{
    const double pairs[][2] = {{1e-300, 2e-300}, {-1.7e308, 1.7e308}, {5, 5},     {0, 0},
                               {NAN, INFINITY},  {1e15, 1e15 + 1},    {5e-324, 0}};
    for (size_t i = 0; i < VRI_COUNT_OF(pairs); i++) {
        vr_chart *chart = new_chart((vri_axis){"x", .meaning = VRI_DATE_TIME}, (vri_axis){"y"});
        for (vr_mark mark = VR_MARK_POINTS; mark <= VR_MARK_VERTICAL; mark++)
            vri_chart_add(report, chart,
                          (vri_layer){mark, 2, pairs[i], pairs[i], pairs[i], pairs[i], NULL,
                                      (const char *[]){"a", "b"}});
        const char *svg = strstr(rendered(report, VR_FORMAT_HTML), "<svg");
        require(svg && !strstr(svg, "nan") && !strstr(svg, "inf"));
    }
}

TEST(a_crowd_is_thinned_but_keeps_its_outlier)
{
    enum { N = 1000000 };
    vri_random random = vri_random_seeded(7);
    double *y = doubles(N);
    for (size_t i = 0; i < N; i++)
        y[i] = i == 654321 ? 1.5 : vri_random_uniform(&random);
    vr_chart *chart = new_chart((vri_axis){"x"}, (vri_axis){"y"});
    for (vr_mark mark = VR_MARK_POINTS; mark <= VR_MARK_LINE; mark++) {
        vr_chart_layer layer = {.size = sizeof layer};
        bool found = false;
        vri_chart_add(report, chart, (vri_layer){mark, N, NULL, y});
        assert_ok(vr_chart_get_layer(ctx, chart, mark, &layer));
        for (size_t i = 0; i < layer.count; i++)
            found = found || (layer.x[i] == 654322 && layer.y[i] == 1.5);
        require(found);
    }
    require(strlen(rendered(report, VR_FORMAT_HTML)) < 500000);
}

TEST(crowded_series_share_the_place_where_they_overlap)
{
    enum { N = 50000 };
    vri_random random = vri_random_seeded(3);
    vr_chart *chart = new_chart((vri_axis){"x"}, (vri_axis){"y"});
    double *y = doubles(N);
    double shown[2] = {0, 0};
    for (size_t i = 0; i < N; i++)
        y[i] = vri_random_uniform(&random);
    for (size_t k = 0; k < 2; k++)
        vri_chart_add(report, chart,
                      (vri_layer){VR_MARK_POINTS, N, NULL, y, .series = k ? "b" : "a"});
    const char *at = rendered(report, VR_FORMAT_HTML);
    for (size_t k = 0; k < 2; k++)
        for (at = strstr(at, "class=\"points\""); *at != '>'; at++)
            shown[k] += *at == 'M';
    require(shown[0] > 0.9 * shown[1] && shown[1] > 0.9 * shown[0]);
}

TEST(charts_are_made_only_when_asked_for)
{
    const vr_dataset *data = csv("x,g,y\n1,a,0\n2,b,1\n3,a,1\n4,b,0\n5,a,1\n");
    require(!vr_report_chart(run("lm", data, "y ~ x"), 0));
    assert_string_equal(vr_chart_name(vr_report_chart(run("glm", data, "y ~ x", "charts"), 0)),
                        "roc");
    assert_survives_faults("lm", data, "y ~ x + g", "charts");
    assert_survives_faults("curves", data, "y ~ x", "charts", "by=g", "models=linear");
}

RUN_TESTS(CASE(points_land_where_the_axes_say), CASE(dates_get_calendar_ticks),
          CASE(extreme_and_constant_values_give_finite_pixels),
          CASE(a_crowd_is_thinned_but_keeps_its_outlier),
          CASE(crowded_series_share_the_place_where_they_overlap),
          CASE(charts_are_made_only_when_asked_for))
