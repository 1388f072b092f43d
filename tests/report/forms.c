#include "report/report.h"
#include "support.h"

static vr_report *awkward_report(void)
{
    const char *const rows[] = {"体重", "e\xCC\x81t", "=<b>|\"\033["};
    vr_report *report;
    assert_ok(vri_report_new(ctx, "test", "Test", &report));
    vri_report_add_matrix(report, "m", "M", rows, 3, NULL, 2,
                          (double[]){1.5, -20.25, 0.1 + 0.2, NAN, INFINITY, 3}, VRI_REAL);
    return report;
}

TEST(text_is_aligned_in_any_script_and_holds_no_controls)
{
    const char *text = rendered(awkward_report(), VR_FORMAT_TEXT);
    assert_contains(text, "  体重        1.5000\n");
    assert_contains(text, "  e\xCC\x81t        -20.2500  inf\n");
    assert_contains(text, "  =<b>|\"?[    0.3000    3\n");
}

TEST(users_text_stays_text_and_numbers_keep_their_bits)
{
    const vr_report *report = awkward_report();
    assert_contains(rendered(report, VR_FORMAT_MARKDOWN), "| =&lt;b&gt;\\|\"?\\[ | 0.3000 |");
    assert_contains(rendered(report, VR_FORMAT_JSON), "\"=\\u003cb>|\\\"\\u001b[\"");
    assert_contains(rendered(report, VR_FORMAT_JSON),
                    "[1.5, null],\n    [-20.25, \"inf\"],\n    [0.30000000000000004, 3]");
    assert_contains(rendered(report, VR_FORMAT_CSV), "m,\"'=<b>|\"\"\033[\",2,3\n");
}

static int refuse_output(void *user, const char *bytes, size_t count)
{
    return !user && bytes && count;
}

TEST(a_failed_write_and_a_wrong_name_are_errors)
{
    const vr_report *report = awkward_report();
    double value;
    assert_refused(vr_report_write(ctx, report, VR_FORMAT_JSON, refuse_output, NULL), VR_ERROR_FILE,
                   "written");
    assert_refused(vr_report_number(ctx, report, "m", "height", "1", &value), VR_ERROR_ARGUMENT,
                   "no row");
}

RUN_TESTS(CASE(text_is_aligned_in_any_script_and_holds_no_controls),
          CASE(users_text_stays_text_and_numbers_keep_their_bits),
          CASE(a_failed_write_and_a_wrong_name_are_errors))
