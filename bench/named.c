/* An analysis by its name, with its whole report. The answer is one cell of that report.
 * usage: named PATH COLUMNS COPIES PROCEDURE FORMULA TABLE ROW COLUMN [KEY=VALUE...] */
#include "harness.h"

static const char *procedure, *formula, *table, *row, *column, *const *options;

static double run_by_name(vr_context *ctx, const input *in)
{
    vr_report *report;
    double cell;
    must(ctx, vr_run(ctx, procedure, in->data, formula, options, &report));
    must(ctx, vr_report_number(ctx, report, table, *row ? row : NULL, column, &cell));
    vr_report_free(report);
    return cell;
}

int main(int argc, char **argv)
{
    require(argc >= 9, "usage: named PATH COLUMNS COPIES PROCEDURE FORMULA TABLE ROW COLUMN ...");
    procedure = argv[4];
    formula = argv[5];
    table = argv[6];
    row = argv[7];
    column = argv[8];
    options = (const char *const *)argv + 9;
    const input in = load(argv + 1);
    measure("vr_run", run_by_name, &in);
    return 0;
}
