/* From a file to a regression report: regression FILE FORMULA */
#include <variate/variate.h>

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("usage: regression FILE FORMULA\n", stderr);
        return 2;
    }
    vr_context *ctx = vr_context_new(NULL);
    vr_dataset *data = NULL;
    vr_lm *lm = NULL;
    vr_report *report = NULL;

    const int failed =
        vr_dataset_read(ctx, argv[1], NULL, &data) ||
        vr_lm_fit(ctx, data, argv[2], VR_OPTIONS(vr_lm_options, .conf_level = 0.99), &lm) ||
        vr_lm_report(ctx, lm, &report) || vr_report_print(ctx, report, VR_FORMAT_TEXT, stdout);
    if (failed)
        fprintf(stderr, "%s\n", vr_context_error(ctx));

    vr_report_free(report);
    vr_lm_free(lm);
    vr_dataset_free(data);
    vr_context_free(ctx);
    return failed;
}
