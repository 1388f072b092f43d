#include "probability/family.h"
#include "support.h"

#define DIST(which, ...)                                                                           \
    {                                                                                              \
        sizeof(vr_distribution), {__VA_ARGS__}, VR_DIST_##which, 0                                 \
    }

static double at(vr_distribution d, vr_distribution_function function, double x)
{
    assert_ok(vr_distribution_apply(ctx, &d, function, &x, 1, &x));
    return x;
}

static const vr_distribution examples[] = {
    DIST(NORMAL, 3, 2),    DIST(T, 2.5),        DIST(CHISQ, 7),          DIST(F, 3, 16),
    DIST(BETA, 0.7, 4),    DIST(GAMMA, 0.3, 2), DIST(EXPONENTIAL, 1.5),  DIST(LOGNORMAL, 1, 0.5),
    DIST(WEIBULL, 1.7, 3), DIST(UNIFORM, 0, 8), DIST(BINOMIAL, 90, 0.1), DIST(POISSON, 42.5)};

/* R 4.2.2: the d, p and q functions of each example, at its x and at p = 0.2. */
TEST(every_function_agrees_with_r)
{
    const double x[] = {-9, 40, 95, 4.2, 0.99, 1e-5, 30, 90, 20, 1, 31, 12};
    const double wanted[][8] = {
        {3.037941424911643e-09, -19.612085713764618, 9.8658764503769809e-10, 0.9999999990134123,
         -20.736768949974707, -9.8658764552437559e-10, 1.3167575328541716, 4.6832424671458286},
        {4.4307524144915302e-06, -12.326941143071622, 0.99992902182854748, 7.0978171452466926e-05,
         -7.0980690522078456e-05, -9.5531381725251059, -1.0101638747222383, 1.0101638747222383},
        {5.497179643294429e-18, -39.742296505305532, 1, 1.1591473333951257e-17,
         -1.1591473333951272e-17, -38.99626190348566, 3.822321907766137, 9.8032499002408375},
        {0.017841304212634933, -4.0262390484129913, 0.97732125784374302, 0.022678742156256988,
         -0.022939860268729108, -3.7863272621430712, 0.33532284195030826, 1.735549686209378},
        {1.987332985001784e-06, -13.128717026652374, 0.99999999503467207, 4.9653279201129789e-09,
         -4.9653279324402282e-09, -19.120786495283213, 0.023663674224075854, 0.25781668069320718},
        {1301.3714967476581, 7.1711739848290676, 0.043379717267390212, 0.95662028273260979,
         -3.1377632911844038, -0.044348745020504565, 0.0016351697623424729, 0.23003694349392553},
        {4.2937778708240908e-20, -44.594534891891833, 1, 2.8625185805493937e-20,
         -2.8625185805493937e-20, -45, 0.1487623675428065, 1.0729586082894},
        {2.0353539375821276e-13, -29.222936480049469, 0.99999999999871669, 1.2832943972785913e-12,
         -1.2832943972794147e-12, -27.381590596540143, 1.7845912246608711, 4.1404754191452477},
        {2.5402089909470645e-11, -24.396189665388444, 0.99999999998812028, 1.1879705198979958e-11,
         -1.1879705199050522e-11, -25.156189617202621, 1.2414681229497315, 3.9691209176634228},
        {0.125, -2.0794415416798357, 0.125, 0.875, -2.0794415416798357, -0.13353139262452263,
         1.6000000000000001, 6.4000000000000004},
        {2.6013481470975598e-10, -22.06982110118264, 0.99999999993394839, 6.6051528990901767e-11,
         -6.6051528993083107e-11, -23.440585936236449, 7, 11},
        {2.5282191445525092e-08, -17.493165584497433, 3.481573627854891e-08, 0.99999996518426371,
         -17.17319636046161, -3.4815736884616667e-08, 37, 48}};
    for (size_t k = 0; k < VRI_COUNT_OF(examples); k++)
        for (vr_distribution_function f = VR_DENSITY; f <= VR_UPPER_QUANTILE; f++)
            assert_relative(at(examples[k], f, f < VR_LOWER_QUANTILE ? x[k] : 0.2), wanted[k][f],
                            1e-13);
}

/* mpmath at 30 digits; the last two from R 4.2.2. */
TEST(extreme_tails_keep_their_digits)
{
    assert_relative(vri_tails_of(vri_gamma_tail(1e-12, vri_dd_of(0.3))).upper,
                    9.0567665167600873e-13, 1e-14);
    assert_relative(at((vr_distribution)DIST(BETA, 1e-10, 3), VR_UPPER_TAIL, 0.2),
                    4.8943791245284288e-11, 1e-14);
    assert_relative(at((vr_distribution)DIST(GAMMA, 5, 1), VR_LOG_UPPER_TAIL, 5000),
                    -4969.1084809047044, 1e-15);
    assert_relative(at((vr_distribution)DIST(NORMAL, 0, 1), VR_LOG_LOWER_TAIL, -300),
                    -45006.622732118663, 1e-15);
    assert_relative(vri_binomial_tails(2e9 + 1e5, 4e9, 0.5).upper, 0.00078265862663702687, 1e-11);
    assert_relative(at((vr_distribution)DIST(POISSON, 1e12), VR_LOWER_TAIL, 1e12),
                    0.50000026596152025, 1e-12);
}

/* mpmath's quadrature and sums; for the range, 1600 x 1800 Gauss-Legendre points in NumPy. */
TEST(mixtures_agree_with_brute_force)
{
    assert_relative(vri_noncentral_t_tails(2, 10, 1).upper, 0.19238843746962474, 1e-13);
    assert_relative(vri_noncentral_t_tails(-2, 5, 8).lower, 1.2823205005174102e-19, 1e-13);
    assert_relative(vri_noncentral_t_tails(50, 30, 2).upper, 2.1122746503291596e-26, 1e-13);
    assert_relative(vri_noncentral_f_tails(3, 4, 20, 6).upper, 0.35273186454109848, 1e-13);
    assert_relative(vri_noncentral_f_tails(0.01, 3, 12, 80).lower, 8.2397417548337922e-21, 1e-13);
    assert_relative(vri_noncentral_f_tails(2000, 2, 50, 300).upper, 1.5443363096535599e-18, 1e-13);
    assert_relative(vri_range_tails(3.5, 3, 12).upper, 0.0699954852751862, 1e-12);
    assert_relative(vri_range_tails(25, 10, 40).upper, 7.421627957970323e-19, 1e-12);
    assert_relative(vri_range_tails(0.5, 20, 8).lower, 5.984856585256902e-11, 1e-12);
    assert_relative(vri_range_tails(6, 200, 3).upper, 0.5245051178304323, 1e-12);
    assert_relative(vri_range_quantile(0.0699954852751862, 3, 12, VRI_UPPER), 3.5, 1e-12);
}

/* The range of two is a t; a t with no shift is central; the square of a t is an F. */
TEST(mixtures_reduce_to_one_another)
{
    assert_relative(vri_noncentral_t_tails(1e250, 1, 0).upper, 1e-250 / M_PI, 1e-12);
    vri_random random = vri_random_seeded(2);
    for (int i = 0; i < 150; i++) {
        const double df = pow(10, 10 * pow(vri_random_uniform(&random), 3) - 0.5);
        const double ncp = pow(10, 5 * vri_random_uniform(&random) - 2);
        const double t = pow(10, 3.5 * vri_random_uniform(&random) - 2);
        const double far =
            ncp * exp(vri_random_normal(&random) / sqrt(fmin(df + 1, 1 + ncp * ncp)));
        assert_relative(vri_noncentral_t_tails(t, df, 0).upper, vri_t_tails(t, df).upper, 1e-12);
        assert_relative(vri_noncentral_t_tails(far, df, ncp).upper +
                            vri_noncentral_t_tails(-far, df, ncp).lower,
                        vri_noncentral_f_tails(far * far, 1, df, ncp * ncp).upper, 1e-11);
        if (i % 3 == 0) {
            const vri_tails range = vri_range_tails(M_SQRT2 * t, 2, df),
                            f = vri_f_tails(t * t, 1, df);
            assert_relative(range.lower, f.lower, 1e-12);
            assert_relative(range.upper, f.upper, 1e-12);
        }
    }
}

/* A step of a few bits either side of the quantile must straddle p. */
TEST(quantiles_invert_their_tails)
{
    vri_random random = vri_random_seeded(3);
    for (int i = 0; i < 1500; i++) {
        const int32_t name = i % 15 == VR_DIST_RANGE && i > 60 ? VR_DIST_T : i % 15;
        vr_distribution d = {.size = sizeof d, .name = name};
        for (size_t k = 0; k < VRI_MAX_PARAMETERS && vri_families[name].parameters[k].name; k++) {
            const vri_parameter *parameter = &vri_families[name].parameters[k];
            const double size = pow(10, 5 * vri_random_uniform(&random) - 1);
            d.parameters[k] = parameter->whole             ? ceil(size) + 1
                              : parameter->range.high == 1 ? 1 / (1 + size)
                                                           : size;
        }
        if (name == VR_DIST_UNIFORM)
            d.parameters[1] += d.parameters[0];
        const bool upper = i % 2;
        const double p = pow(10, -100 * pow(vri_random_uniform(&random), 5));
        const double x = at(d, upper ? VR_UPPER_QUANTILE : VR_LOWER_QUANTILE, p);
        const double step = 1e-11 * fabs(x) + 1e-300;
        const double before =
            at(d, upper ? VR_UPPER_TAIL : VR_LOWER_TAIL, isinf(x) ? fmin(x, 1e308) : x - step);
        const double after =
            at(d, upper ? VR_UPPER_TAIL : VR_LOWER_TAIL, isinf(x) ? fmax(x, -1e308) : x + step);
        if (!((upper ? after : before) <= p * (1 + 1e-11) &&
              (upper ? before : after) >= p * (1 - 1e-11)))
            fail_at(__FILE__, __LINE__, "%s(%g, %g, %g) at %g gave %g: %g %g",
                    vri_families[name].title, d.parameters[0], d.parameters[1], d.parameters[2], p,
                    x, before, after);
    }
    const vr_distribution coin = DIST(BINOMIAL, 30, 0.4);
    for (int k = 0; k < 28; k++)
        require(at(coin, VR_LOWER_QUANTILE, at(coin, VR_LOWER_TAIL, k)) == k);
}

TEST(the_ends_of_the_line_give_probabilities)
{
    const double x[] = {-INFINITY, -1.7e308, -1, 0, 5e-324, 1e-300, 1, 1e155, 1.7e308, INFINITY};
    const vr_distribution mixtures[] = {DIST(RANGE, 4, 9), DIST(NONCENTRAL_T, 5, 2),
                                        DIST(NONCENTRAL_F, 2, 7, 3)};
    for (size_t k = 0; k < 15; k++) {
        const vr_distribution d = k < 12 ? examples[k] : mixtures[k - 12];
        double before = 0;
        for (size_t i = 0; i < VRI_COUNT_OF(x); i++) {
            const double lower = at(d, VR_LOWER_TAIL, x[i]), upper = at(d, VR_UPPER_TAIL, x[i]);
            if (!(lower >= before * (1 - 1e-13) && upper >= 0 && fabs(lower + upper - 1) < 1e-15 &&
                  (k >= 12 || at(d, VR_DENSITY, x[i]) >= 0)))
                fail_at(__FILE__, __LINE__, "%s at %g: %g, %g", vri_families[k].title, x[i], lower,
                        upper);
            before = lower;
        }
        require(before == 1 && isnan(at(d, VR_UPPER_TAIL, NAN)));
        require(at(d, VR_LOWER_QUANTILE, 0) == at(d, VR_UPPER_QUANTILE, 1));
    }
}

/* The share of draws up to each of three quantiles is within four standard errors. */
TEST(draws_follow_their_distribution)
{
    enum { N = 3000 };
    const vr_distribution large[] = {DIST(BINOMIAL, 4e9, 0.3), DIST(POISSON, 5e9),
                                     DIST(POISSON, 2)};
    double *x = doubles(N), again;
    for (size_t k = 0; k < 15; k++) {
        const vr_distribution d = k < 12 ? examples[k] : large[k - 12];
        assert_ok(vr_distribution_draw(ctx, &d, k, N, x));
        assert_ok(vr_distribution_draw(ctx, &d, k, 1, &again));
        require(again == x[0]);
        for (int cut = 0; cut < 3; cut++) {
            const double q = at(d, VR_LOWER_QUANTILE, 0.05 + 0.45 * cut),
                         p = at(d, VR_LOWER_TAIL, q);
            double count = 0;
            for (size_t i = 0; i < N; i++)
                count += x[i] <= q;
            assert_near(count / N, p, 4 * sqrt(p * (1 - p) / N));
        }
    }
}

/* R 4.2.2: qchisq(ppoints(3), 7) */
TEST(qq_points_pair_values_with_quantiles)
{
    const double wanted[] = {3.7534906160159438, 6.3458111955215166, 9.93464047956817};
    double theoretical[4], observed[4];
    assert_ok(vr_qq_points(ctx, &examples[VR_DIST_CHISQ], (double[]){9, NAN, 1, 5}, 4, theoretical,
                           observed));
    for (int i = 0; i < 3; i++) {
        assert_relative(theoretical[i], wanted[i], 1e-14);
        require(observed[i] == 1 + 4 * i);
    }
    require(isnan(theoretical[3]) && isnan(observed[3]));
}

TEST(bad_parameters_are_refused_by_name)
{
    double x = 2;
    assert_refused(vr_distribution_apply(ctx, NULL, VR_LOWER_QUANTILE, &x, 1, &x),
                   VR_ERROR_ARGUMENT, "'p'");
    assert_refused(vr_distribution_draw(ctx, &(vr_distribution)DIST(T, 3, 1), 1, 1, &x),
                   VR_ERROR_ARGUMENT, "2 were given");
    assert_refused(attempt("distribution", NULL, NULL, "name=t", "parameters=0"), VR_ERROR_ARGUMENT,
                   "'df' must be positive");
    assert_refused(attempt("distribution", NULL, NULL, "name=f", "parameters=3"), VR_ERROR_ARGUMENT,
                   "'df1,df2'");
    assert_refused(attempt("distribution", NULL, NULL, "name=binomial", "parameters=2.5,0.1"),
                   VR_ERROR_ARGUMENT, "whole");
    assert_refused(attempt("distribution", NULL, NULL, "name=uniform", "parameters=2,2"),
                   VR_ERROR_ARGUMENT, "below 'max'");
}

/* R 4.2.2: qt(0.975, 7) and pt(2.3, 7, lower.tail = FALSE) */
TEST(the_procedure_reports_tails_and_critical_values)
{
    const vr_report *r = run("distribution", NULL, NULL, "name=t", "parameters=7", "x=2.3");
    assert_relative(cell(r, "critical", "Two-sided", "high"), 2.3646242515927844, 1e-14);
    assert_relative(cell(r, "tails", NULL, "upper"), 0.027495547602185769, 1e-14);
    assert_survives_faults("distribution", NULL, NULL, "x=1", "p=0.5");
}

RUN_TESTS(CASE(every_function_agrees_with_r), CASE(extreme_tails_keep_their_digits),
          CASE(mixtures_agree_with_brute_force), CASE(mixtures_reduce_to_one_another),
          CASE(quantiles_invert_their_tails), CASE(the_ends_of_the_line_give_probabilities),
          CASE(draws_follow_their_distribution), CASE(qq_points_pair_values_with_quantiles),
          CASE(bad_parameters_are_refused_by_name),
          CASE(the_procedure_reports_tails_and_critical_values))
