/* Adding rows, merging, and reading the sums. Values from R are R 4.2.2's. */
#include "streams.h"

enum { ROWS = 1000 };

/* Whole numbers below 1009 that are skewed, and the same in R. */
static double draw(size_t i, size_t multiplier)
{
    const size_t k = i * multiplier % 1009;
    return floor((double)(k * k) / 1009);
}

/* R: psych::describe(floor(((0:999 * 37) %% 1009)^2 / 1009), type = 2) */
TEST(moments_lose_nothing_to_a_large_mean_or_to_reading_each_row)
{
    vr_accumulator *buffered = new_moments("x");
    vr_accumulator *watched = new_moments("x");
    for (size_t i = 0; i < ROWS; i++) {
        const double x = 1e15 + draw(i, 37);
        assert_ok(vr_accumulator_add(ctx, buffered, &x));
        assert_ok(vr_accumulator_add(ctx, watched, &x));
        require(moments_of(watched).n == (double)i + 1);
    }

    const vr_moments_result m = moments_of(buffered);
    assert_relative(m.mean, 1e15 + 332.22000000000003, 2e-16);
    assert_relative(m.variance, 89928.86846846847, 1e-15);
    assert_relative(m.skewness, 0.66044405439596587, 1e-14);
    assert_relative(m.kurtosis, -0.82178688070721195, 1e-14);

    const vr_moments_result each = moments_of(watched);
    require(each.mean == m.mean && each.min == m.min && each.max == m.max);
    assert_relative(each.sd, m.sd, 1e-15);
    assert_relative(each.skewness, m.skewness, 1e-14);
    assert_relative(each.kurtosis, m.kurtosis, 1e-14);
}

/* mpmath, at 50 digits, on the same doubles. */
TEST(moments_merge_across_offsets_and_scales)
{
    static const struct {
        double offsets[2]; /* of the two parts */
        double scales[2];
        double mean;
        double sd;
        double skewness;
        double kurtosis;
    } cases[] = {
        {.offsets = {0, 1e12},
         .scales = {1, 1},
         .mean = 700000000332.22,
         .sd = 458486870268.65966,
         .skewness = -0.87418338276549482,
         .kurtosis = -1.238283990247295},
        {.offsets = {1e9, 1e9},
         .scales = {1, 3},
         .mean = 1000000795.87,
         .sd = 827.11746106245055,
         .skewness = 1.0955819851548018,
         .kurtosis = 0.100325340061075},
        {.offsets = {0, 0},
         .scales = {1e200, 1e203},
         .mean = 2.31925395e+205,
         .sd = 2.9304682770249103e+205,
         .skewness = 1.1246893001649211,
         .kurtosis = -0.008833337046842277},
        {.offsets = {0, 0},
         .scales = {1e-200, 1e-197},
         .mean = 2.31925395e-195,
         .sd = 2.9304682770249103e-195,
         .skewness = 1.1246893001649211,
         .kurtosis = -0.0088333370468422852},
        {.offsets = {0, 0},
         .scales = {1e46, 1e48},
         .mean = 2.3282895000000001e+50,
         .sd = 2.9233901562955425e+50,
         .skewness = 1.1292750470003169,
         .kurtosis = 0.00029860720216921297},
        {.offsets = {0, 0},
         .scales = {0, 1e-300},
         .mean = 2.3182500000000001e-298,
         .sd = 2.9312623110592195e-298,
         .skewness = 1.1241616306534969,
         .kurtosis = -0.0098566014179266791},
        {.offsets = {0, 0},
         .scales = {1e300, 1e-300},
         .mean = 1.00395e+302,
         .sd = 2.249458103468313e+302,
         .skewness = 2.4093237746461762,
         .kurtosis = 4.844529221523252},
    };

    for (size_t k = 0; k < VRI_COUNT_OF(cases); k++) {
        vr_accumulator *parts[] = {new_moments("x"), new_moments("x")};
        vr_accumulator *total = new_moments("x");
        for (size_t i = 0; i < ROWS; i++) {
            const size_t part = i >= 300;
            const double x = cases[k].offsets[part] + cases[k].scales[part] * draw(i, 37);
            assert_ok(vr_accumulator_add(ctx, parts[part], &x));
        }

        assert_ok(vr_accumulator_merge(ctx, total, parts[0]));
        assert_ok(vr_accumulator_merge(ctx, total, new_moments("x")));
        assert_ok(vr_accumulator_merge(ctx, total, parts[1]));

        const vr_moments_result m = moments_of(total);
        assert_relative(m.mean, cases[k].mean, 1e-15);
        assert_relative(m.sd, cases[k].sd, 1e-14);
        assert_relative(m.skewness, cases[k].skewness, 1e-14);
        assert_relative(m.kurtosis + 3, cases[k].kurtosis + 3, 1e-14); /* the excess may be 0 */
    }
}

TEST(a_regression_of_merged_parts_is_accurate)
{
    const vr_dataset *longley = file("examples/data/longley.csv");
#define LONGLEY                                                                                    \
    NAMES("GNP.deflator", "GNP", "Unemployed", "Armed.Forces", "Population", "Year", "Employed")
    vr_accumulator *total = new_regression(LONGLEY);
    vr_accumulator *part = new_regression(LONGLEY);

    for (size_t i = 0; i < 16; i++) {
        double row[7];
        for (size_t j = 0; j < 7; j++)
            row[j] = vr_dataset_numbers(longley, j)[i];
        vr_accumulator_reset(part);
        assert_ok(vr_accumulator_add(ctx, part, row));
        assert_ok(vr_accumulator_merge(ctx, total, part));
    }

    double b[7];
    double se[7];
    vr_lm_summary s = {.size = sizeof s};
    assert_ok(vr_accumulator_get_regression(ctx, total, b, se, &s));

    /* NIST StRD, Longley: the certified values, in this file's units. */
    assert_relative(b[0], -3482.25863459582, 1e-13);
    assert_relative(b[6], 1.82915146461355, 1e-13);
    assert_relative(se[6], 0.455478499142212, 1e-13);
    assert_relative(s.r_squared, 0.995479004577296, 1e-14);
}

/* R: lm(y ~ a + b, weights = w) and cov(cbind(a, b, y)), before the offset is added to a. */
TEST(shards_far_apart_merge_to_the_one_pass_result)
{
    vr_accumulator *fits[3];
    vr_accumulator *spreads[3];
    for (size_t k = 0; k < 3; k++) {
        fits[k] = new_regression(NAMES("a", "b", "y"));
        spreads[k] = new_covariance(NAMES("a", "b", "y"));
    }

    for (size_t i = 0; i < ROWS; i++) {
        const size_t k = i / 400;
        const double a = draw(i, 37);
        const double b = draw(i, 101) + 1e5 * (double)k;
        const double row[] = {1e14 + a, b, 2 * a - b + draw(i, 211)};
        assert_ok(vr_accumulator_add_weighted(ctx, fits[k], row, 0.5 + (double)(i % 7), 1));
        assert_ok(vr_accumulator_add(ctx, spreads[k], row));
    }

    for (size_t k = 1; k < 3; k++) {
        assert_ok(vr_accumulator_merge(ctx, fits[0], fits[k]));
        assert_ok(vr_accumulator_merge(ctx, spreads[0], spreads[k]));
    }

    double b[3];
    double se[3];
    double means[3];
    double covariances[9];
    vr_lm_summary s = {.size = sizeof s};
    assert_ok(vr_accumulator_get_regression(ctx, fits[0], b, se, &s));
    assert_relative(b[1], 2.0022693374979714, 1e-12);
    assert_relative(se[2], 0.00012728064455567293, 1e-12);
    assert_relative(s.aic, 14518.681101513019, 1e-13);

    assert_ok(vr_accumulator_get_covariance(ctx, spreads[0], means, covariances));
    assert_relative(means[1], 80335.485000000001, 1e-15);
    assert_relative(covariances[0], 89928.86846846847, 1e-15);
    assert_relative(covariances[2], -74882.292672672673, 1e-14);
    require(covariances[6] == covariances[2]);
    assert_refused(vr_accumulator_get_covariance(ctx, fits[0], means, NULL), VR_ERROR_ARGUMENT,
                   "weights");
}

TEST(rows_and_blocks_give_the_same_bits)
{
    double *x = doubles(ROWS);
    double *y = doubles(ROWS);
    double *w = doubles(ROWS);
    for (size_t i = 0; i < ROWS; i++) {
        x[i] = i == 900 ? NAN : sqrt(draw(i, 37));
        y[i] = 1e6 + draw(i, 101) / 7;
        w[i] = (double)(i % 3);
    }

    for (int weighted = 0; weighted < 2; weighted++) {
        vr_accumulator *rows = new_regression(NAMES("x", "y"));
        vr_accumulator *blocks = new_regression(NAMES("x", "y"));
        for (size_t i = 0; i < ROWS; i++)
            assert_ok(vr_accumulator_add_weighted(ctx, rows, (double[]){x[i], y[i]},
                                                  weighted ? w[i] : 1, 1));
        for (size_t i = 0, n = 100; i < ROWS; i += n, n += 100)
            assert_ok(vr_accumulator_add_block(ctx, blocks, (const double *[]){x + i, y + i}, n,
                                               weighted ? w + i : NULL, NULL));

        const image wanted = image_of(rows);
        assert_image(blocks, &wanted);

        vr_accumulator_rows counts = {.size = sizeof counts};
        assert_ok(vr_accumulator_get_rows(ctx, rows, &counts));
        require(counts.missing == 1 && counts.unweighted == 333 * weighted);
        require(counts.used == 999 - counts.unweighted);
    }
}

/* R: rep(c(1, 2, 7, 11), c(3, 1, 2, 4)) */
TEST(frequencies_repeat_rows)
{
    const vr_dataset *data = csv("x,y,f\n1,2,3\n2,0,1\n,1,5\n7,9,2\n50,1,0\n11,3,4\n3,3,\n");
    const vr_moments_result m = moments_of(filled(new_moments("x"), data, NULL, "f"));
    require(m.n == 10 && m.missing == 6 && m.max == 11);
    assert_relative(m.kurtosis, -2.1061934514768637, 1e-14);

    double b[2];
    double se[2];
    vr_accumulator *fit = filled(new_regression(NAMES("x", "y")), data, NULL, "f");
    assert_ok(vr_accumulator_get_regression(ctx, fit, b, se, NULL));
    assert_relative(se[1], 0.2182406998985523, 1e-14);
}

TEST(a_refused_call_changes_nothing)
{
    vr_accumulator *a = filled(new_regression(NAMES("wt", "mpg")), file(MTCARS), NULL, NULL);
    const image before = image_of(a);
    const double good[] = {1, 2};
    const double bad[] = {3, INFINITY};

    assert_refused(vr_accumulator_add(ctx, a, bad), VR_ERROR_DATA, "'mpg' is inf");
    assert_refused(vr_accumulator_add(ctx, a, (double[]){NAN, -1e101}), VR_ERROR_DATA, "1e100");
    assert_refused(vr_accumulator_add_block(ctx, a, (const double *[]){bad, good}, 2, NULL, NULL),
                   VR_ERROR_DATA, "'wt' is inf in row 2");
    assert_refused(vr_accumulator_add_block(ctx, a, (const double *[]){good, good}, 2, bad, NULL),
                   VR_ERROR_DATA, "'weight'");
    assert_refused(vr_accumulator_add_block(ctx, a, (const double *[]){good, NULL}, 2, NULL, NULL),
                   VR_ERROR_ARGUMENT, "'mpg' is NULL");
    assert_refused(vr_accumulator_add_weighted(ctx, a, good, -1, 1), VR_ERROR_DATA, "'weight'");
    assert_refused(vr_accumulator_add_weighted(ctx, a, good, 1, 1.5), VR_ERROR_DATA, "whole");
    assert_refused(vr_accumulator_add_weighted(ctx, a, good, 1, 1e16), VR_ERROR_LIMIT, "2^53");

    assert_refused(vr_accumulator_merge(ctx, a, a), VR_ERROR_ARGUMENT, "itself");
    assert_refused(vr_accumulator_merge(ctx, a, new_moments("wt")), VR_ERROR_ARGUMENT, "moments");
    assert_refused(vr_accumulator_merge(ctx, a, new_regression(NAMES("mpg", "wt"))),
                   VR_ERROR_ARGUMENT, "has 'wt' where the other has 'mpg'");
    assert_refused(vr_accumulator_merge(ctx, a, new_regression(NAMES("wt"))), VR_ERROR_ARGUMENT,
                   "variables");
    assert_image(a, &before);

    vr_accumulator_reset(a);
    const image fresh = image_of(new_regression(NAMES("wt", "mpg")));
    assert_image(a, &fresh);
}

TEST(misuse_is_refused_by_name)
{
    vr_accumulator *a;
    vr_accumulator *table = new_table("a", 2, "b", 3);
    vr_moments_result m = {.size = sizeof m};
    double values[6];

    assert_refused(vr_accumulator_new_covariance(ctx, NAMES("x", "x"), &a), VR_ERROR_ARGUMENT,
                   "already a variable 'x'");
    assert_refused(vr_accumulator_new_regression(ctx, (const char *[]){"x"}, 5001, &a),
                   VR_ERROR_LIMIT, "5000");
    assert_refused(vr_accumulator_new_moments(ctx, NULL, &a), VR_ERROR_ARGUMENT, "NULL");
    assert_refused(vr_accumulator_new_contingency(ctx, "a", 0, "b", 2, &a), VR_ERROR_ARGUMENT,
                   "level");
    assert_refused(vr_accumulator_new_contingency(ctx, "a", SIZE_MAX, "b", 2, &a), VR_ERROR_LIMIT,
                   "cells");
    require(!a);

    assert_refused(vr_accumulator_add(ctx, table, (double[]){2, 2}), VR_ERROR_DATA, "from 0 to 1");
    assert_refused(vr_accumulator_add(ctx, table, (double[]){1, 0.5}), VR_ERROR_DATA, "'b' is 0.5");
    assert_refused(vr_accumulator_add_weighted(ctx, table, (double[]){1, 1}, 2, 1),
                   VR_ERROR_ARGUMENT, "no weights");
    assert_refused(vr_accumulator_merge(ctx, table, new_table("a", 3, "b", 2)), VR_ERROR_ARGUMENT,
                   "levels");

    assert_refused(vr_accumulator_get_moments(ctx, table, &m), VR_ERROR_ARGUMENT,
                   "needs a moments");
    assert_refused(vr_accumulator_get_moments(ctx, new_moments("x"), &m), VR_ERROR_DATA, "too few");
    assert_refused(vr_accumulator_get_covariance(
                       ctx,
                       filled(new_covariance(NAMES("x")), csv("x\n1e-170\n3e-170\n"), NULL, NULL),
                       NULL, values),
                   VR_ERROR_DATA, "too small");
}

TEST(a_perfect_fit_and_a_repeated_column_are_recognised)
{
    const vr_dataset *data =
        csv("x,twice,level,y\n1,2,5,3\n2,4,5,5\n3,6,5,7\n5,10,5,11\n9,18,5,19\n");
    double b[3];
    double se[3];
    vr_accumulator *a = filled(new_regression(NAMES("x", "level", "y")), data, NULL, NULL);
    assert_ok(vr_accumulator_get_regression(ctx, a, b, se, NULL));
    require(b[0] == 1 && b[1] == 2 && isnan(b[2]) && se[0] == 0 && se[1] == 0);

    a = filled(new_regression(NAMES("x", "twice", "y")), data, NULL, NULL);
    assert_ok(vr_accumulator_get_regression(ctx, a, b, se, NULL));
    require(b[0] == 1 && b[1] == 2 && isnan(b[2]) && se[1] == 0);

    /* A residual in the twelfth digit is neither measured nor called zero. */
    a = filled(new_regression(NAMES("x", "y")), csv("x,y\n1,3\n2,5.00000000002\n3,7\n"), NULL,
               NULL);
    assert_refused(vr_accumulator_get_regression(ctx, a, b, se, NULL), VR_ERROR_DATA,
                   "predictors give 'y'");
    assert_ok(vr_accumulator_get_regression(ctx, a, b, NULL, NULL));
    assert_relative(b[1], 2, 1e-15);
}

/* NIST StRD, Wampler1 and Wampler2: y is the sum of (x / scale)^k for k = 0 to 5, with no error. */
TEST(wamplers_polynomials_are_perfect_fits)
{
    for (int scale = 1; scale <= 10; scale += 9) {
        vr_accumulator *a = new_regression(NAMES("x1", "x2", "x3", "x4", "x5", "y"));
        for (int x = 0; x <= 20; x++) {
            double row[6];
            double sum = pow(scale, 5);
            for (int k = 1; k <= 5; k++) {
                row[k - 1] = pow(x, k);
                sum += row[k - 1] * pow(scale, 5 - k);
            }
            row[5] = sum / pow(scale, 5);
            assert_ok(vr_accumulator_add(ctx, a, row));
        }

        double b[6];
        double se[6];
        assert_ok(vr_accumulator_get_regression(ctx, a, b, se, NULL));
        for (int k = 0; k <= 5; k++) {
            assert_relative(b[k], pow(scale, -k), 1e-13);
            require(se[k] == 0);
        }
    }
}

/* The rounding of decimals and of many additions must not pass for a residual. */
TEST(a_long_stream_of_rounded_rows_is_still_a_perfect_fit)
{
    vr_accumulator *a = new_regression(NAMES("a", "b", "sum", "y"));
    for (size_t i = 0; i < 200000; i++) {
        const double x = 50 + 30 * sin((double)i);
        const double z = exp(cos(3.0 * (double)i));
        const double row[] = {x, z, x + z, 0.1 + 0.7 * x - 1.3 * z};
        assert_ok(vr_accumulator_add_weighted(ctx, a, row, 0.1 + (double)(i % 7), 1));
    }

    double b[4];
    double se[4];
    assert_ok(vr_accumulator_get_regression(ctx, a, b, se, NULL));
    assert_relative(b[2], -1.3, 1e-14);
    require(isnan(b[3]) && se[1] == 0);
}

static void *counted(void *user, size_t bytes)
{
    ++*(size_t *)user;
    return malloc(bytes);
}

static void release(void *user, void *memory)
{
    (void)user;
    free(memory);
}

TEST(nothing_is_allocated_after_creation)
{
    size_t calls = 0;
    size_t size;
    vr_context *own = vr_context_new(
        VR_OPTIONS(vr_context_options, .allocate = counted, .release = release, .user = &calls));

    vr_accumulator *all[2][4];
    for (size_t k = 0; k < 2; k++) {
        require(!vr_accumulator_new_moments(own, "x", &all[k][0]));
        require(!vr_accumulator_new_covariance(own, NAMES("x", "y"), &all[k][1]));
        require(!vr_accumulator_new_regression(own, NAMES("x", "y"), &all[k][2]));
        require(!vr_accumulator_new_contingency(own, "x", 2, "y", 3, &all[k][3]));
    }

    const size_t at_creation = calls;
    unsigned char bytes[1024];
    for (size_t kind = 0; kind < 4; kind++) {
        for (size_t i = 0; i < ROWS; i++)
            require(!vr_accumulator_add(own, all[i > 600][kind],
                                        (double[]){(double)(i % 2), (double)(i % 3)}));
        require(!vr_accumulator_merge(own, all[0][kind], all[1][kind]));
        require(!vr_accumulator_save_bytes(own, all[0][kind], bytes, sizeof bytes, &size));
        vr_accumulator_reset(all[1][kind]);
    }

    double first[6];
    double second[6];
    vr_moments_result m = {.size = sizeof m};
    vr_lm_summary s = {.size = sizeof s};
    require(!vr_accumulator_get_moments(own, all[0][0], &m));
    require(!vr_accumulator_get_covariance(own, all[0][1], first, second));
    require(!vr_accumulator_get_regression(own, all[0][2], first, second, &s));
    require(!vr_accumulator_get_counts(own, all[0][3], first));

    require(at_creation > 0 && calls == at_creation);
    require(first[0] == 167 && first[1] == 167 && first[2] == 166 && s.n == ROWS);

    for (size_t k = 0; k < 8; k++)
        vr_accumulator_free(all[k / 4][k % 4]);
    vr_context_free(own);
}

RUN_TESTS(CASE(moments_lose_nothing_to_a_large_mean_or_to_reading_each_row),
          CASE(moments_merge_across_offsets_and_scales),
          CASE(a_regression_of_merged_parts_is_accurate),
          CASE(shards_far_apart_merge_to_the_one_pass_result),
          CASE(rows_and_blocks_give_the_same_bits), CASE(frequencies_repeat_rows),
          CASE(a_refused_call_changes_nothing), CASE(misuse_is_refused_by_name),
          CASE(a_perfect_fit_and_a_repeated_column_are_recognised),
          CASE(wamplers_polynomials_are_perfect_fits),
          CASE(a_long_stream_of_rounded_rows_is_still_a_perfect_fit),
          CASE(nothing_is_allocated_after_creation))
