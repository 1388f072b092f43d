/* The deviance, scores and weights of a block of rows in a logistic regression. */
#include "kernel/logistic.h"

#include "kernel/simd/vector.h"

enum { FRACTION_BITS = 52, EXPONENT_BIAS = 1023 };

#define LARGEST_EXPONENT 700.0 /* that exponential() takes */

/* log(2), in two parts. The first has so few bits that its product with a whole number is exact. */
#define LOG_2_HI 0x1.62e42feep-1
#define LOG_2_LO 0x1.a39ef35793c76p-33

/* To an ulp: exp(x) = 2^k exp(r), where |r| is at most log(2) / 2 and exp(r) is Taylor's series. */
static inline vec exponential(vec x)
{
    static const double factorials[] = {
        1, 1, 2, 6, 24, 120, 720, 5040, 40320, 362880, 3628800, 39916800, 479001600, 6227020800};

    /* Adding this constant rounds to a whole number, and leaves it in the low bits. */
    const vec rounder = splat(0x1.8p52);
    const vec shifted = multiply_add(x, splat(M_LOG2E), rounder);
    const vec k = shifted - rounder;
    const vec r = (x - k * LOG_2_HI) - k * LOG_2_LO;

    /* The even and odd terms are summed apart, so that neither waits for the other. */
    const vec square = r * r;
    vec even = splat(1 / factorials[12]);
    vec odd = splat(1 / factorials[13]);
    UNROLLED for (size_t n = 10; n >= 2; n -= 2)
    {
        even = multiply_add(even, square, splat(1 / factorials[n]));
        odd = multiply_add(odd, square, splat(1 / factorials[n + 1]));
    }

    const vec power = (vec)(((word)shifted - (word)rounder + EXPONENT_BIAS) << FRACTION_BITS);
    return (multiply_add(multiply_add(odd, r, even), square, r) + 1) * power;
}

/* With t the log odds against what happened, and e = exp(-|t|), a row's deviance is
 * 2 (max(t, 0) + log(1 + e)). Nothing in that overflows, and one logarithm of a product serves the
 * whole block. */
vri_logistic_sums VRI_BUILD(vri_weigh_logistic)(const double *y, const double *eta, size_t count,
                                                double *scores, double *weights)
{
    /* The exponentials come first, in a loop of their own, and wait in the strip of weights. */
    for (size_t i = 0; i < count; i += LANES) {
        const vec x = load_part(eta + i, count - i, 0);
        const vec distance = lesser(splat(LARGEST_EXPONENT), greater(-x, x));
        store(weights + i, exponential(-distance));
    }

    const vec zero = {0};
    const vec one = splat(1);
    vec product = one;
    vec excess = zero;
    vec pearson = zero;
    vec magnitude = zero;
    vec faint_rows = zero;

    for (size_t i = 0; i < count; i += LANES) {
        /* A lane past the last row has a sign of 0, and adds nothing. */
        const vec sign = 2 * load_part(y + i, count - i, 0.5) - 1;
        const vec present = sign * sign;
        const vec x = load_part(eta + i, count - i, 0);
        const vec against = -sign * x;
        const mask is_mispredicted = (mask)(against > zero);

        const vec e = load(weights + i) * present;
        const vec larger_chance = 1 / (1 + e);
        const vec smaller_chance = e * larger_chance;
        const vec miss = choose(is_mispredicted, larger_chance, smaller_chance);
        const vec weight = greater(miss * VRI_LEAST_WEIGHT_SHARE, larger_chance * smaller_chance);
        store(scores + i, sign * miss);
        store(weights + i, weight);

        const mask overflows = (mask)(against > splat(LARGEST_EXPONENT));
        const vec odds = choose(is_mispredicted, 1 / choose(is_mispredicted, e, one), e);
        product *= 1 + e;
        excess += greater(zero, against);
        pearson += choose(overflows, splat(INFINITY), odds);
        magnitude += weight * (x * x + 1);
        faint_rows += choose((mask)(weight < splat(VRI_FAINT_WEIGHT)), present, zero);
    }

    double whole_product = 1; /* at most 2^count */
    for (size_t lane = 0; lane < LANES; lane++)
        whole_product *= product[lane];

    return (vri_logistic_sums){
        .deviance = 2 * (lane_sum(excess) + log(whole_product)),
        .pearson = lane_sum(pearson),
        .magnitude = lane_sum(magnitude),
        .faint_rows = lane_sum(faint_rows),
    };
}
