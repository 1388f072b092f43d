/* From a file to a regression report: regression FILE FORMULA */
#include <variate/variate.h>

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("usage: regression FILE FORMULA\n", stderr);
        return 2;
    }
    const char *path = argv[1];
    const char *formula = argv[2];

    vr_context *ctx = vr_context_new(NULL);
    vr_dataset *data = NULL;
    vr_lm *lm = NULL;
    vr_report *report = NULL;

    vr_status status = vr_dataset_read(ctx, path, NULL, &data);
    if (status == VR_OK)
        status = vr_lm_fit(ctx, data, formula, VR_OPTIONS(vr_lm_options, .conf_level = 0.99), &lm);
    if (status == VR_OK)
        status = vr_lm_report(ctx, lm, &report);
    if (status == VR_OK)
        status = vr_report_print(ctx, report, VR_FORMAT_TEXT, stdout);

    if (status != VR_OK)
        fprintf(stderr, "%s\n", vr_context_error(ctx));

    vr_report_free(report);
    vr_lm_free(lm);
    vr_dataset_free(data);
    vr_context_free(ctx);
    return status == VR_OK ? 0 : 1;
}
