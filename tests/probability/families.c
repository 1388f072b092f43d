/* The families of distributions, through the public calls. */
#include "probability/family.h"
#include "support.h"

/* clang-format off */
#define DISTRIBUTION(which, ...) \
    {.size = sizeof(vr_distribution), .name = VR_DIST_##which, .parameters = {__VA_ARGS__}}

/* One of each family, in the order of vr_distribution_name. */
static const vr_distribution examples[] = {
    DISTRIBUTION(NORMAL, 3, 2),
    DISTRIBUTION(T, 2.5),
    DISTRIBUTION(CHISQ, 7),
    DISTRIBUTION(F, 3, 16),
    DISTRIBUTION(BETA, 0.7, 4),
    DISTRIBUTION(GAMMA, 0.3, 2),
    DISTRIBUTION(EXPONENTIAL, 1.5),
    DISTRIBUTION(LOGNORMAL, 1, 0.5),
    DISTRIBUTION(WEIBULL, 1.7, 3),
    DISTRIBUTION(UNIFORM, 0, 8),
    DISTRIBUTION(BINOMIAL, 90, 0.1),
    DISTRIBUTION(POISSON, 42.5),
    DISTRIBUTION(RANGE, 4, 9),
    DISTRIBUTION(NONCENTRAL_T, 5, 2),
    DISTRIBUTION(NONCENTRAL_F, 2, 7, 3),
};
/* clang-format on */

enum {
    FAMILY_COUNT = VRI_COUNT_OF(examples),
    FAMILIES_WITH_DENSITY = VR_DIST_POISSON + 1,
    FUNCTION_COUNT = VR_UPPER_QUANTILE + 1
};

static double value_of(vr_distribution distribution, vr_distribution_function function, double x)
{
    double result;
    assert_ok(vr_distribution_apply(ctx, &distribution, function, &x, 1, &result));
    return result;
}

/* R 4.2.2: the d, p and q functions of each example, at its x and at p = 0.2. */
TEST(every_function_agrees_with_r)
{
    static const struct {
        double x;
        double by_function[FUNCTION_COUNT];
    } from_r[FAMILIES_WITH_DENSITY] = {
        [VR_DIST_NORMAL] = {.x = -9,
                            .by_function = {3.037941424911643e-09, -19.612085713764618,
                                            9.8658764503769809e-10, 0.9999999990134123,
                                            -20.736768949974707, -9.8658764552437559e-10,
                                            1.3167575328541716, 4.6832424671458286}},
        [VR_DIST_T] = {.x = 40,
                       .by_function = {4.4307524144915302e-06, -12.326941143071622,
                                       0.99992902182854748, 7.0978171452466926e-05,
                                       -7.0980690522078456e-05, -9.5531381725251059,
                                       -1.0101638747222383, 1.0101638747222383}},
        [VR_DIST_CHISQ] = {.x = 95,
                           .by_function = {5.497179643294429e-18, -39.742296505305532, 1,
                                           1.1591473333951257e-17, -1.1591473333951272e-17,
                                           -38.99626190348566, 3.822321907766137,
                                           9.8032499002408375}},
        [VR_DIST_F] = {.x = 4.2,
                       .by_function = {0.017841304212634933, -4.0262390484129913,
                                       0.97732125784374302, 0.022678742156256988,
                                       -0.022939860268729108, -3.7863272621430712,
                                       0.33532284195030826, 1.735549686209378}},
        [VR_DIST_BETA] = {.x = 0.99,
                          .by_function = {1.987332985001784e-06, -13.128717026652374,
                                          0.99999999503467207, 4.9653279201129789e-09,
                                          -4.9653279324402282e-09, -19.120786495283213,
                                          0.023663674224075854, 0.25781668069320718}},
        [VR_DIST_GAMMA] = {.x = 1e-5,
                           .by_function = {1301.3714967476581, 7.1711739848290676,
                                           0.043379717267390212, 0.95662028273260979,
                                           -3.1377632911844038, -0.044348745020504565,
                                           0.0016351697623424729, 0.23003694349392553}},
        [VR_DIST_EXPONENTIAL] = {.x = 30,
                                 .by_function = {4.2937778708240908e-20, -44.594534891891833, 1,
                                                 2.8625185805493937e-20, -2.8625185805493937e-20,
                                                 -45, 0.1487623675428065, 1.0729586082894}},
        [VR_DIST_LOGNORMAL] = {.x = 90,
                               .by_function = {2.0353539375821276e-13, -29.222936480049469,
                                               0.99999999999871669, 1.2832943972785913e-12,
                                               -1.2832943972794147e-12, -27.381590596540143,
                                               1.7845912246608711, 4.1404754191452477}},
        [VR_DIST_WEIBULL] = {.x = 20,
                             .by_function = {2.5402089909470645e-11, -24.396189665388444,
                                             0.99999999998812028, 1.1879705198979958e-11,
                                             -1.1879705199050522e-11, -25.156189617202621,
                                             1.2414681229497315, 3.9691209176634228}},
        [VR_DIST_UNIFORM] = {.x = 1,
                             .by_function = {0.125, -2.0794415416798357, 0.125, 0.875,
                                             -2.0794415416798357, -0.13353139262452263,
                                             1.6000000000000001, 6.4000000000000004}},
        [VR_DIST_BINOMIAL] = {.x = 31,
                              .by_function = {2.6013481470975598e-10, -22.06982110118264,
                                              0.99999999993394839, 6.6051528990901767e-11,
                                              -6.6051528993083107e-11, -23.440585936236449, 7, 11}},
        [VR_DIST_POISSON] = {.x = 12,
                             .by_function = {2.5282191445525092e-08, -17.493165584497433,
                                             3.481573627854891e-08, 0.99999996518426371,
                                             -17.17319636046161, -3.4815736884616667e-08, 37, 48}},
    };

    for (size_t family = 0; family < FAMILIES_WITH_DENSITY; family++) {
        for (vr_distribution_function function = VR_DENSITY; function <= VR_UPPER_QUANTILE;
             function++) {
            const bool is_quantile = function >= VR_LOWER_QUANTILE;
            const double argument = is_quantile ? 0.2 : from_r[family].x;

            assert_relative(value_of(examples[family], function, argument),
                            from_r[family].by_function[function], 1e-13);
        }
    }
}

/* mpmath at 30 digits. */
TEST(extreme_tails_keep_their_digits)
{
    const vri_tails tiny_gamma = vri_tails_of(vri_gamma_tail(1e-12, vri_dd_of(0.3)));
    const vr_distribution tiny_beta = DISTRIBUTION(BETA, 1e-10, 3);
    const vr_distribution gamma = DISTRIBUTION(GAMMA, 5, 1);
    const vr_distribution normal = DISTRIBUTION(NORMAL, 0, 1);

    assert_relative(tiny_gamma.upper, 9.0567665167600873e-13, 1e-14);
    assert_relative(value_of(tiny_beta, VR_UPPER_TAIL, 0.2), 4.8943791245284288e-11, 1e-14);
    assert_relative(value_of(gamma, VR_LOG_UPPER_TAIL, 5000), -4969.1084809047044, 1e-15);
    assert_relative(value_of(normal, VR_LOG_LOWER_TAIL, -300), -45006.622732118663, 1e-15);
}

/* R 4.2.2: pbinom and ppois. */
TEST(vast_counts_keep_their_digits)
{
    const vr_distribution poisson = DISTRIBUTION(POISSON, 1e12);

    assert_relative(vri_binomial_tails(2e9 + 1e5, 4e9, 0.5).upper, 0.00078265862663702687, 1e-11);
    assert_relative(value_of(poisson, VR_LOWER_TAIL, 1e12), 0.50000026596152025, 1e-12);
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

/* With 1 df, t is Cauchy, whose far tail is 1 / (pi t). */
TEST(a_vast_noncentral_t_keeps_its_tail)
{
    assert_relative(vri_noncentral_t_tails(1e250, 1, 0).upper, 1e-250 / M_PI, 1e-12);
}

static void assert_t_without_shift_is_central(double t, double df)
{
    assert_relative(vri_noncentral_t_tails(t, df, 0).upper, vri_t_tails(t, df).upper, 1e-12);
}

static void assert_square_of_t_is_f(double t, double df, double ncp)
{
    const double above = vri_noncentral_t_tails(t, df, ncp).upper;
    const double below = vri_noncentral_t_tails(-t, df, ncp).lower;

    assert_relative(above + below, vri_noncentral_f_tails(t * t, 1, df, ncp * ncp).upper, 1e-11);
}

static void assert_range_of_two_is_t(double t, double df)
{
    const vri_tails range = vri_range_tails(M_SQRT2 * t, 2, df);
    const vri_tails square_of_t = vri_f_tails(t * t, 1, df);

    assert_relative(range.lower, square_of_t.lower, 1e-12);
    assert_relative(range.upper, square_of_t.upper, 1e-12);
}

TEST(mixtures_reduce_to_one_another)
{
    vri_random random = vri_random_seeded(2);

    for (int trial = 0; trial < 150; trial++) {
        const double df = pow(10, 10 * pow(vri_random_uniform(&random), 3) - 0.5);
        const double ncp = pow(10, 5 * vri_random_uniform(&random) - 2);
        const double t = pow(10, 3.5 * vri_random_uniform(&random) - 2);

        const double precision = sqrt(fmin(df + 1, 1 + ncp * ncp));
        const double t_near_ncp = ncp * exp(vri_random_normal(&random) / precision);

        assert_t_without_shift_is_central(t, df);
        assert_square_of_t_is_f(t_near_ncp, df, ncp);
        if (trial % 3 == 0) /* the range is slow */
            assert_range_of_two_is_t(t, df);
    }
}

static double random_parameter(vri_random *random, const vri_parameter *parameter)
{
    const double size = pow(10, 5 * vri_random_uniform(random) - 1);
    if (parameter->whole)
        return ceil(size) + 1;

    const bool is_probability = parameter->range.high == 1;
    return is_probability ? 1 / (1 + size) : size;
}

static vr_distribution random_distribution(vri_random *random, int32_t name)
{
    const vri_family *family = &vri_families[name];
    vr_distribution distribution = {.size = sizeof distribution, .name = name};

    for (size_t i = 0; i < vri_parameter_count(family); i++)
        distribution.parameters[i] = random_parameter(random, &family->parameters[i]);

    if (name == VR_DIST_UNIFORM) /* the maximum must pass the minimum */
        distribution.parameters[1] += distribution.parameters[0];
    return distribution;
}

/* The tails a few bits either side of the quantile must straddle p. */
static void assert_quantile_inverts_tail(vr_distribution distribution, double p, bool is_upper)
{
    const double tolerance = 1e-11;
    const double x = value_of(distribution, is_upper ? VR_UPPER_QUANTILE : VR_LOWER_QUANTILE, p);

    const double step = tolerance * fabs(x) + 1e-300;
    const double below = isinf(x) ? fmin(x, 1e308) : x - step;
    const double above = isinf(x) ? fmax(x, -1e308) : x + step;

    const vr_distribution_function tail = is_upper ? VR_UPPER_TAIL : VR_LOWER_TAIL;
    const double smaller = value_of(distribution, tail, is_upper ? above : below);
    const double larger = value_of(distribution, tail, is_upper ? below : above);

    const bool straddles = smaller <= p * (1 + tolerance) && larger >= p * (1 - tolerance);
    if (!straddles)
        fail_at(__FILE__, __LINE__, "%s(%g, %g, %g) at %g gave %g: %g %g",
                vri_families[distribution.name].title, distribution.parameters[0],
                distribution.parameters[1], distribution.parameters[2], p, x, smaller, larger);
}

TEST(quantiles_invert_their_tails)
{
    enum { TRIALS = 1500, TRIALS_WITH_RANGE = 60 }; /* the range is slow */
    vri_random random = vri_random_seeded(3);

    for (int trial = 0; trial < TRIALS; trial++) {
        int32_t name = trial % FAMILY_COUNT;
        if (name == VR_DIST_RANGE && trial > TRIALS_WITH_RANGE)
            name = VR_DIST_T;

        const vr_distribution distribution = random_distribution(&random, name);
        const double p = pow(10, -100 * pow(vri_random_uniform(&random), 5));
        assert_quantile_inverts_tail(distribution, p, trial % 2 == 1);
    }
}

TEST(a_count_is_the_quantile_of_its_own_tail)
{
    const vr_distribution binomial = DISTRIBUTION(BINOMIAL, 30, 0.4);

    for (int count = 0; count < 28; count++) {
        const double tail = value_of(binomial, VR_LOWER_TAIL, count);
        require(value_of(binomial, VR_LOWER_QUANTILE, tail) == count);
    }
}

static void assert_tails_rise_to_one(vr_distribution distribution)
{
    const double x[] = {-INFINITY, -1.7e308, -1, 0, 5e-324, 1e-300, 1, 1e155, 1.7e308, INFINITY};
    const bool has_density = distribution.name < FAMILIES_WITH_DENSITY;
    double previous = 0;

    for (size_t i = 0; i < VRI_COUNT_OF(x); i++) {
        const double lower = value_of(distribution, VR_LOWER_TAIL, x[i]);
        const double upper = value_of(distribution, VR_UPPER_TAIL, x[i]);
        const double density = has_density ? value_of(distribution, VR_DENSITY, x[i]) : 0;

        const bool rises = lower >= previous * (1 - 1e-13);
        const bool sums_to_one = fabs(lower + upper - 1) < 1e-15;
        if (!(rises && sums_to_one && upper >= 0 && density >= 0))
            fail_at(__FILE__, __LINE__, "%s at %g: %g, %g", vri_families[distribution.name].title,
                    x[i], lower, upper);
        previous = lower;
    }
    require(previous == 1);
}

TEST(the_ends_of_the_line_give_probabilities)
{
    for (size_t family = 0; family < FAMILY_COUNT; family++) {
        const vr_distribution example = examples[family];

        assert_tails_rise_to_one(example);
        require(isnan(value_of(example, VR_UPPER_TAIL, NAN)));
        require(value_of(example, VR_LOWER_QUANTILE, 0) == value_of(example, VR_UPPER_QUANTILE, 1));
    }
}

/* The share of draws up to each of three quantiles is within four standard errors. */
static void assert_draws_follow(vr_distribution distribution, uint64_t seed)
{
    enum { DRAWS = 3000 };
    const double levels[] = {0.05, 0.5, 0.95};

    double *draws = doubles(DRAWS);
    double first_again;
    assert_ok(vr_distribution_draw(ctx, &distribution, seed, DRAWS, draws));
    assert_ok(vr_distribution_draw(ctx, &distribution, seed, 1, &first_again));
    require(first_again == draws[0]);

    for (size_t level = 0; level < VRI_COUNT_OF(levels); level++) {
        const double quantile = value_of(distribution, VR_LOWER_QUANTILE, levels[level]);
        const double p = value_of(distribution, VR_LOWER_TAIL, quantile);

        double count = 0;
        for (size_t i = 0; i < DRAWS; i++)
            if (draws[i] <= quantile)
                count++;

        assert_near(count / DRAWS, p, 4 * sqrt(p * (1 - p) / DRAWS));
    }
}

TEST(draws_follow_their_distribution)
{
    const vr_distribution other_counts[] = {
        DISTRIBUTION(BINOMIAL, 4e9, 0.3),
        DISTRIBUTION(POISSON, 5e9),
        DISTRIBUTION(POISSON, 2),
    };
    uint64_t seed = 0;

    for (size_t family = 0; family < FAMILIES_WITH_DENSITY; family++)
        assert_draws_follow(examples[family], seed++);
    for (size_t i = 0; i < VRI_COUNT_OF(other_counts); i++)
        assert_draws_follow(other_counts[i], seed++);
}

/* R 4.2.2: qchisq(ppoints(3), 7) */
TEST(qq_points_pair_values_with_quantiles)
{
    const double x[] = {9, NAN, 1, 5};
    const double sorted[] = {1, 5, 9};
    const double quantiles[] = {3.7534906160159438, 6.3458111955215166, 9.93464047956817};
    double theoretical[4];
    double observed[4];

    assert_ok(vr_qq_points(ctx, &examples[VR_DIST_CHISQ], x, 4, theoretical, observed));

    for (int i = 0; i < 3; i++) {
        assert_relative(theoretical[i], quantiles[i], 1e-14);
        require(observed[i] == sorted[i]);
    }
    require(isnan(theoretical[3]) && isnan(observed[3]));
}

static void assert_parameters_refused(const char *name, const char *parameters, const char *words)
{
    assert_refused(attempt("distribution", NULL, NULL, name, parameters), VR_ERROR_ARGUMENT, words);
}

TEST(bad_parameters_are_refused_by_name)
{
    const vr_distribution t_with_two = DISTRIBUTION(T, 3, 1);
    const double p = 2;
    double out;

    assert_refused(vr_distribution_apply(ctx, NULL, VR_LOWER_QUANTILE, &p, 1, &out),
                   VR_ERROR_ARGUMENT, "'p'");
    assert_refused(vr_distribution_draw(ctx, &t_with_two, 1, 1, &out), VR_ERROR_ARGUMENT,
                   "2 were given");

    assert_parameters_refused("name=t", "parameters=0", "'df' must be positive");
    assert_parameters_refused("name=f", "parameters=3", "'df1,df2'");
    assert_parameters_refused("name=binomial", "parameters=2.5,0.1", "whole");
    assert_parameters_refused("name=uniform", "parameters=2,2", "below 'max'");
}

TEST(results_may_overwrite_their_arguments)
{
    double x = 1;
    assert_ok(vr_distribution_apply(ctx, &examples[VR_DIST_UNIFORM], VR_LOWER_TAIL, &x, 1, &x));

    require(x == 1.0 / 8);
}

/* R 4.2.2: qt(0.975, 7) and pt(2.3, 7, lower.tail = FALSE) */
TEST(the_procedure_reports_tails_and_critical_values)
{
    const vr_report *report = run("distribution", NULL, NULL, "name=t", "parameters=7", "x=2.3");

    assert_relative(cell(report, "critical", "Two-sided", "high"), 2.3646242515927844, 1e-14);
    assert_relative(cell(report, "tails", NULL, "upper"), 0.027495547602185769, 1e-14);
}

TEST(the_procedure_survives_faults)
{
    assert_survives_faults("distribution", NULL, NULL, "x=1", "p=0.5");
}

RUN_TESTS(CASE(every_function_agrees_with_r), CASE(extreme_tails_keep_their_digits),
          CASE(vast_counts_keep_their_digits), CASE(mixtures_agree_with_brute_force),
          CASE(a_vast_noncentral_t_keeps_its_tail), CASE(mixtures_reduce_to_one_another),
          CASE(quantiles_invert_their_tails), CASE(a_count_is_the_quantile_of_its_own_tail),
          CASE(the_ends_of_the_line_give_probabilities), CASE(draws_follow_their_distribution),
          CASE(qq_points_pair_values_with_quantiles), CASE(bad_parameters_are_refused_by_name),
          CASE(results_may_overwrite_their_arguments),
          CASE(the_procedure_reports_tails_and_critical_values),
          CASE(the_procedure_survives_faults))
