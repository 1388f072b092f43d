/* A factor with a level for nearly every row is refused by name; designs that resemble one fit. */
#include <stdio.h>
#include <unistd.h>

#include "core/text.h"
#include "procedure/procedure.h"
#include "support.h"

/* Rows whose `id` runs through that many levels, over and over. */
static const char *rows_with_levels(size_t rows, size_t levels)
{
    const char *text = "id,x,y,event,count,n\n";
    for (size_t i = 0; i < rows; i++) {
        text = vri_print(ctx, &ctx->scratch, "%sP%zu,%zu,%zu,%zu,%zu,9\n", text, i % levels,
                         i * i % 17, i * i * i % 23, i % 3 % 2, 1 + i % 7);
        require(text);
    }
    return text;
}

TEST(every_model_refuses_an_identifier_by_name)
{
    const char *const calls[][2] = {
        {"lm", "y ~ x + id"},       {"lm", "y ~ ."},
        {"lm", "y ~ x:factor(id)"}, {"anova", "y ~ id + x"},
        {"glm", "event ~ x + id"},  {"multinomial", "count ~ x + id"},
        {"stepwise", "y ~ ."},      {"subsets", "y ~ x + id"},
        {"ridge", "y ~ x + id"},    {"discriminant", "event ~ x + id"},
        {"manova", "x + y ~ id"},
    };
    const vr_dataset *files[] = {
        csv(rows_with_levels(12, 12)),
        csv(rows_with_levels(100, 100)),
        csv(rows_with_levels(100, 91)),
    };

    for (size_t f = 0; f < VRI_COUNT_OF(files); f++)
        for (size_t i = 0; i < VRI_COUNT_OF(calls); i++)
            assert_refused(attempt(calls[i][0], files[f], calls[i][1]), VR_ERROR_DATA, "'id' has");
}

TEST(pairs_and_aggregated_rows_fit)
{
    const vr_report *pairs = run("anova", csv(rows_with_levels(60, 30)), "y ~ id");
    assert_near(cell(pairs, "anova", "Residual", "df"), 60 - 30, 0);

    const vr_report *counted =
        run("anova", csv(rows_with_levels(40, 40)), "y ~ id", "frequencies=n");
    assert_near(cell(counted, "anova", "Residual", "df"), 9 * 40 - 40, 0);
}

/* A saturated model fits each cell exactly: P0 has a count of 1, and P1 a count of 2, out of 9. */
TEST(a_table_of_counts_may_be_saturated)
{
    const vr_dataset *table = csv(rows_with_levels(40, 40));

    const vr_report *poisson = run("glm", table, "count ~ id", "family=poisson");
    assert_relative(cell(poisson, "coefficients", "id[P1]", "estimate"), log(2), 1e-8);

    const double log_odds_ratio = log((2.0 / 7) / (1.0 / 8));
    const vr_report *counts = run("glm", table, "count ~ id", "trials=n");
    assert_relative(cell(counts, "coefficients", "id[P1]", "estimate"), log_odds_ratio, 1e-8);

    const vr_report *shares = run("glm", table, "I(count / n) ~ id", "weights=n");
    assert_relative(cell(shares, "coefficients", "id[P1]", "estimate"), log_odds_ratio, 1e-8);
}

TEST(a_model_of_counts_still_refuses_an_identifier)
{
    assert_refused(
        attempt("glm", csv(rows_with_levels(40, 40)), "count ~ x + id", "family=poisson"),
        VR_ERROR_DATA, "'id' has");
    assert_refused(attempt("glm", csv(rows_with_levels(201, 201)), "count ~ id", "family=poisson"),
                   VR_ERROR_DATA, "'id' has");
}

/* Fits y ~ x + id from a file, a few rows at a time. */
static vr_status stream(const char *text)
{
    enum { BYTES_IN_BATCH = 200 };
    char path[] = "/tmp/variate-identifiers-XXXXXX";
    FILE *out = fdopen(mkstemp(path), "w");
    require(out && fputs(text, out) >= 0 && fclose(out) == 0);

    vr_report *report = NULL;
    const vri_call call = {
        .procedure = "lm",
        .path = path,
        .window = BYTES_IN_BATCH,
        .formula = "y ~ x + id",
        .report = &report,
    };
    const vr_status status = vri_call_by_name(ctx, &call);

    vr_report_free(report);
    unlink(path);
    return status;
}

TEST(a_streamed_model_judges_by_the_whole_file)
{
    assert_refused(stream(rows_with_levels(60, 60)), VR_ERROR_DATA, "'id' has 60 levels in 60");

    /* The first half of this file has no level twice. */
    assert_ok(stream(rows_with_levels(60, 30)));
}

RUN_TESTS(CASE(every_model_refuses_an_identifier_by_name), CASE(pairs_and_aggregated_rows_fit),
          CASE(a_table_of_counts_may_be_saturated),
          CASE(a_model_of_counts_still_refuses_an_identifier),
          CASE(a_streamed_model_judges_by_the_whole_file))
